#pragma once

#include <map>

#include "kernels/camera/tables.hpp"
#include "scene/scene.hpp"
#include "simulator/storage.hpp"

// The parts of a kernels::Shot that cameras and the Renderer make alike.
namespace droves {

template <class Real>
kernels::Varying<Real> narrowed(const kernels::Varying<double>& number) {
  return {static_cast<Real>(number.base), static_cast<Real>(number.factor), number.sample};
}

template <class Real>
kernels::VaryingVector<Real> narrowed(const std::array<kernels::Varying<double>, 3>& parts) {
  return {{narrowed<Real>(parts[0]), narrowed<Real>(parts[1]), narrowed<Real>(parts[2])}};
}

/// The three parts of a property.
std::array<kernels::Varying<double>, 3> varying_vector(const scene::Scene& scene, scene::Field field, int item = 0);

template <class Real>
kernels::Lighting<Real> lighting_of(const scene::Scene& scene);

/// Uploads each mesh once. The meshes must outlive it.
template <class Real>
class PlacedMeshes {
 public:
  kernels::RayMesh<Real> of(const scene::SeenMesh& mesh, Storage& storage);

 private:
  std::map<const scene::SeenMesh*, kernels::RayMesh<Real>> placed_;
};

/// Calls `reserve(pointer, count)` for each array that a shot's launches pass on, with its length for one world.
template <class Real, class Reserve>
void for_each_scratch(kernels::Shot<Real>& shot, Reserve reserve) {
  const int count = shot.drawables.size;
  reserve(shot.views, 1);
  reserve(shot.placed.data, shot.placed.stride = count);
  reserve(shot.covers.data, shot.covers.stride = 2 * count);
  reserve(shot.shades.data, shot.shades.stride = shot.lens.shadows ? count : 0);
}

}  // namespace droves
