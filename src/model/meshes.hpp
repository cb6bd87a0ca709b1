#pragma once

#include <vector>

#include "kernels/core/triangle_mesh.hpp"
#include "model/convert.hpp"
#include "robot/triangles.hpp"

namespace droves::model {

template <class Real>
kernels::Vec3<Real> converted(kernels::Vec3<float> p) {
  return {p.x, p.y, p.z};
}

/// See kernels::Meshes.
template <class Real>
struct FlatMeshes {
  std::vector<kernels::MeshInfo<Real>> infos;
  std::vector<kernels::MeshNode<Real>> nodes;
  std::vector<kernels::MeshTriangle<Real>> triangles;
  std::vector<int> shapes;
  std::vector<kernels::ShapePair> pairs;

  /// A flat mesh still needs a box with a size.
  static Eigen::Vector3d sizes_of(const scene::Triangles& mesh) { return mesh.bounds.sizes().cwiseMax(1e-6); }

  void add(const scene::Triangles& mesh) {
    const auto first_node = static_cast<int>(nodes.size());
    const auto first_triangle = static_cast<int>(triangles.size());
    infos.push_back({first_node, to_real<Real>(2 / sizes_of(mesh).norm())});
    nodes.reserve(nodes.size() + mesh.nodes.size());
    for (const auto& [centre, after, half_sizes, content] : mesh.nodes) {
      nodes.push_back({converted<Real>(centre), after, converted<Real>(half_sizes),
                       content < 0 ? content : first_triangle + content});
    }
    triangles.reserve(triangles.size() + mesh.triangles.size());
    for (const auto& [corner, normal, folds, beside] : mesh.triangles) {
      const kernels::Vec3<Real> direction = converted<Real>(normal);
      triangles.push_back({{converted<Real>(corner[0]), converted<Real>(corner[1]), converted<Real>(corner[2])},
                           direction * (1 / norm(direction)),
                           folds});
      for (int i = 0; i < 3; ++i) triangles.back().beside[i] = beside[i] + (beside[i] < 0 ? 0 : first_triangle);
    }
  }

  template <class Place>
  [[nodiscard]] kernels::Meshes<Real> view(Place place) const {
    return {place(infos), place(nodes), place(triangles), place(shapes), place(pairs)};
  }
};

}  // namespace droves::model
