#include "model/shapes.hpp"

#include <map>
#include <span>

#include "droves/error.hpp"
#include "model/convert.hpp"

namespace droves::model {
namespace {

using kernels::none;

struct FlatHull {
  int index;
  Eigen::AlignedBox3d box;
};

/// Shapes that share a mesh share its hull, or its triangles.
using HullIndex = std::map<const void*, FlatHull>;

kernels::ShapeKind flat_kind(scene::ShapeKind kind) {
  using Flat = kernels::ShapeKind;
  // clang-format off
  switch (kind) {
    case scene::ShapeKind::sphere:   return Flat::sphere;
    case scene::ShapeKind::capsule:  return Flat::capsule;
    case scene::ShapeKind::box:      return Flat::box;
    case scene::ShapeKind::cylinder: return Flat::cylinder;
    case scene::ShapeKind::ellipsoid: return Flat::ellipsoid;
    case scene::ShapeKind::hull:     break;
  }
  // clang-format on
  return Flat::hull;
}

/// Of a face with too many corners, those go that cut off the least area.
template <class Real>
kernels::HullFace<Real> flatten_face(const scene::Hull& hull, std::vector<int> corners,
                                     const Eigen::AlignedBox3d& box) {
  const auto at = [&](std::size_t i) -> Eigen::Vector3d {
    return hull.vertices[corners[i % corners.size()]] - box.center();
  };
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (std::size_t i = 0; i < corners.size(); ++i) normal += (at(i) - at(0)).cross(at(i + 1) - at(0));
  normal.normalize();
  const auto area_at = [&](std::size_t i) {
    return (at(i + 1) - at(i)).cross(at(i + corners.size() - 1) - at(i)).norm();
  };
  while (corners.size() > kernels::HullFace<Real>::most_corners) {
    std::size_t least = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) least = area_at(i) < area_at(least) ? i : least;
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(least));
  }
  kernels::HullFace<Real> face{to_vector<Real>(normal),
                               to_real<Real>(normal.dot(at(0)) / (box.sizes().norm() / 2)),
                               {},
                               static_cast<int>(corners.size())};
  std::ranges::copy(corners, std::begin(face.corner));
  return face;
}

template <class Real>
const FlatHull& add_hull(const scene::Hull& hull, HullIndex& known, FlatModel<Real>& flat) {
  const auto [found, is_new] = known.try_emplace(&hull, FlatHull{static_cast<int>(flat.hulls.size()), {}});
  if (!is_new) return found->second;
  Eigen::AlignedBox3d& box = found->second.box;
  for (const Eigen::Vector3d& vertex : hull.vertices) box.extend(vertex);
  if (flat.hulls.size() == std::numeric_limits<std::int16_t>::max())
    throw InputError("a scene may have 32767 different meshes at most");
  flat.hulls.push_back({static_cast<int>(flat.hull_vertices.size()), static_cast<int>(hull.vertices.size()),
                        static_cast<int>(flat.hull_faces.size()), static_cast<int>(hull.faces.size())});
  for (const std::vector<int>& face : hull.faces) flat.hull_faces.push_back(flatten_face<Real>(hull, face, box));
  const auto add_vertex = [&](const Eigen::Vector3d& vertex) {
    flat.hull_vertices.push_back({to_vector<Real>(2 * (vertex - box.center()).cwiseQuotient(box.sizes()))});
  };
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& vertex : hull.vertices) {
    add_vertex(vertex);
    sum += vertex;
  }
  add_vertex(sum / static_cast<double>(hull.vertices.size()));
  return found->second;
}

template <class Real>
kernels::ShapeParameters<Real> parameters_of(const scene::Shape& shape, const Weld& weld, HullIndex& hulls,
                                             FlatModel<Real>& flat) {
  Eigen::Isometry3d X_BS = weld.X_BL * shape.X_LS;
  Eigen::Vector3d size = shape.size;
  int hull = none;
  if (shape.triangles) {
    const auto [known, is_new] =
        hulls.try_emplace(shape.triangles.get(), FlatHull{static_cast<int>(flat.meshes.infos.size()), {}});
    if (is_new) flat.meshes.add(*shape.triangles);
    X_BS.translate(shape.triangles->bounds.center());
    size = FlatMeshes<Real>::sizes_of(*shape.triangles);
    hull = known->second.index;
  } else if (shape.kind == scene::ShapeKind::hull) {
    const FlatHull& added = add_hull(*shape.hull, hulls, flat);
    X_BS.translate(added.box.center());
    size = added.box.sizes();
    hull = added.index;
  }
  const auto [x, y, z] = to_vector<Real>(size);
  return {to_pose<Real>(X_BS),
          {{x}, {y}, {z}},
          shape.triangles ? kernels::ShapeKind::triangles : flat_kind(shape.kind),
          hull};
}

/// A place for one shape in a world, which each variant of an object fills in its own way.
struct Slot {
  const scene::Tree* tree;
  const scene::Link* link;
  std::size_t index;

  [[nodiscard]] std::optional<scene::Geom> geom() const {
    return index < link->shapes.size() ? link->shapes[index].geom : std::nullopt;
  }
};

/// The shapes are in this order.
enum class Reach { ground, air, fixed };

template <class Real>
void add_slots(Reach wanted, const scene::Scene& scene, const std::vector<Weld>& welds, std::vector<Slot>& slots,
               FlatModel<Real>& flat) {
  int l = 0;
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Link& link : tree.links) {
      const int body = welds[l++].body;

      std::size_t count = link.shapes.size();
      for (const scene::Link& variant : tree.variants) count = std::max(count, variant.shapes.size());
      for (std::size_t i = 0; i < count; ++i) {
        const Slot slot{&tree, &link, i};
        const bool lands = scene::GeomPair(slot.geom(), scene.ground_geom, false).may_collide();
        if (wanted != (flat.bodies[body].depth == 0 ? Reach::fixed : lands ? Reach::ground : Reach::air)) continue;
        flat.shapes.push_back({body, flat.bodies[body].tree, l - 1});
        slots.push_back(slot);
      }
    }
  }
}

}  // namespace

template <class Real>
Geoms add_shapes(const scene::Scene& scene, const std::vector<Weld>& welds, FlatModel<Real>& flat) {
  std::vector<Slot> slots;
  add_slots(Reach::ground, scene, welds, slots, flat);
  flat.constants.ground_shapes = scene.ground ? static_cast<int>(slots.size()) : 0;
  add_slots(Reach::air, scene, welds, slots, flat);
  add_slots(Reach::fixed, scene, welds, slots, flat);

  HullIndex hulls;
  const auto fill = [&](std::size_t s, const scene::Link& link) {
    const kernels::ShapeParameters<Real> absent{{{{}, 1}, {}}, {}, kernels::ShapeKind::absent, none};
    const std::size_t i = slots[s].index;
    flat.shape_parameters.push_back(
        i < link.shapes.size() ? parameters_of(link.shapes[i], welds[flat.shapes[s].link], hulls, flat) : absent);
  };
  for (std::size_t s = 0; s < slots.size(); ++s) fill(s, *slots[s].link);
  for (std::size_t s = 0; s < slots.size(); ++s) {
    if (slots[s].tree->variants.empty()) continue;
    flat.shape_parameters[s].first_variant = static_cast<int>(flat.shape_parameters.size());
    for (const scene::Link& variant : slots[s].tree->variants) fill(s, variant);
  }

  Geoms geoms(slots.size());
  std::ranges::transform(slots, geoms.begin(), &Slot::geom);
  for (int s = 0; s < std::ssize(slots); ++s) {
    const int first = flat.shape_parameters[s].first_variant;
    const auto own = std::span(flat.shape_parameters)
                         .subspan(first == none ? s : first, std::max<std::size_t>(slots[s].tree->variants.size(), 1));
    if (std::ranges::count(own, kernels::ShapeKind::triangles, &kernels::ShapeParameters<Real>::kind) > 0)
      flat.meshes.shapes.push_back(s);
    for (kernels::ShapeParameters<Real>& shape : own.first(s < flat.constants.ground_shapes ? own.size() : 0))
      shape.unset_ground = flat.unset_surface(scene::GeomPair(geoms[s], scene.ground_geom, false).friction());
  }
  return geoms;
}

template Geoms add_shapes(const scene::Scene&, const std::vector<Weld>&, FlatModel<float>&);
template Geoms add_shapes(const scene::Scene&, const std::vector<Weld>&, FlatModel<double>&);

}  // namespace droves::model
