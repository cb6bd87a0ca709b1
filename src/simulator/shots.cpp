#include "simulator/shots.hpp"

#include "model/meshes.hpp"
#include "scene/colours.hpp"
#include "scene/properties.hpp"

namespace droves {

std::array<kernels::Varying<double>, 3> varying_vector(const scene::Scene& scene, scene::Field field, int item) {
  return {varying(scene, {field, 0, item, 0}), varying(scene, {field, 0, item, 1}),
          varying(scene, {field, 0, item, 2})};
}

template <class Real>
kernels::Lighting<Real> lighting_of(const scene::Scene& scene) {
  const auto field = [](const char* name) { return field_named(scene::Section::light, name); };
  return {narrowed<Real>(varying_vector(scene, field("direction"))),
          narrowed<Real>(varying(scene, {field("intensity")})), narrowed<Real>(varying(scene, {field("ambient")})),
          narrowed<Real>(varying_vector(scene, field("sky"))),
          narrowed<Real>(varying_vector(scene, scene::Field::ground_color))};
}

template <class Real>
kernels::RayMesh<Real> PlacedMeshes<Real>::of(const scene::SeenMesh& mesh, Storage& storage) {
  const auto [entry, is_new] = placed_.try_emplace(&mesh);
  if (!is_new) return entry->second;
  if constexpr (std::is_same_v<Real, float>) {
    entry->second = {storage.upload(mesh.nodes).data, storage.upload(mesh.triangles).data,
                     storage.upload(mesh.normals).data};
  } else {
    model::FlatMeshes<Real> flat;
    flat.add({Eigen::AlignedBox3d(Eigen::Vector3d::Zero()), mesh.triangles, mesh.nodes});
    std::vector<kernels::Vec3<Real>> normals(mesh.normals.size());
    std::ranges::transform(mesh.normals, normals.begin(), model::converted<Real>);
    entry->second = {storage.upload(flat.nodes).data, storage.upload(flat.triangles).data,
                     storage.upload(normals).data};
  }
  return entry->second;
}

template kernels::Lighting<float> lighting_of(const scene::Scene&);
template kernels::Lighting<double> lighting_of(const scene::Scene&);
template class PlacedMeshes<float>;
template class PlacedMeshes<double>;

}  // namespace droves
