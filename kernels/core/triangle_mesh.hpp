#pragma once

#include "kernels/core/shape.hpp"

// Fixed meshes that collide as their triangles. Both sides of a triangle are solid, so its winding does not matter.
namespace droves::kernels {

/// Points are in S, for a scale of 1.
template <class Real>
struct alignas(16) MeshTriangle {
  static constexpr float edge_end = 0.02F;   ///< the fraction of an edge at each end that `beside` does not speak of
  static constexpr float clearance = 4e-4F;  ///< [m]

  Vec3<Real> corner[3];
  Vec3<Real> normal;  ///< unit; the corners go anticlockwise around it
  int folds;          ///< bit i is set unless the surface goes on flat beyond the edge from corner i
  /// For each edge, the only other triangle within the clearance of it, or none, or `anything` if that is not known.
  int beside[3] = {anything, anything, anything};

  [[nodiscard]] DROVES_INLINE Vec3<Real> edge(int i) const { return corner[i == 2 ? 0 : i + 1] - corner[i]; }

  /// Whether p lies over it, seen along the normal, or within `slack` of each edge's line.
  [[nodiscard]] DROVES_INLINE bool lies_under(Vec3<Real> p, Real slack) const {
    bool inside = true;
    DROVES_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Real room = dot(cross(normal, edge(i)), p - corner[i]);
      inside = inside && (room >= 0 || room * room <= slack * slack * dot(edge(i), edge(i)));
    }
    return inside;
  }
};

/// A box of a bounding volume hierarchy. Nodes are numbered from their root, and two siblings lie side by side.
template <class Real>
struct alignas(16) MeshNode {
  Vec3<Real> centre;
  int after;  ///< the next node of a depth-first walk that skips this one's children, or none; so that needs no stack
  Vec3<Real> half_sizes;
  int content;  ///< the triangle of a leaf, or else minus the number of its first child
};

template <class Real>
struct MeshInfo {
  int root;
  Real inverse_size;  ///< 1 over the length of the half sizes of the box around it
};

template <class Real>
struct Meshes {
  Table<MeshInfo<Real>> infos;
  Table<MeshNode<Real>> nodes;
  Table<MeshTriangle<Real>> triangles;
  Table<int> shapes;       ///< that are such a mesh in some world
  Table<ShapePair> pairs;  ///< whose second shape is one of those

  [[nodiscard]] DROVES_INLINE Real scale_of(const ShapeGeometry<Real>& shape) const {
    return norm(shape.half_sizes) * infos[shape.hull].inverse_size;
  }
};

/// Goes through the triangles of one mesh, and can pause.
template <class Real>
class MeshWalk {
 public:
  MeshWalk() = default;
  DROVES_INLINE MeshWalk(const Meshes<Real>& meshes, int mesh)
      : nodes_(&meshes.nodes[meshes.infos[mesh].root]), node_(0) {}

  /// The next triangle for all of whose boxes `matters(node)` holds, or none.
  template <class Matters>
  DROVES_INLINE int next(Matters matters) {
    DROVES_DO_NOT_UNROLL
    while (node_ != none) {
      const MeshNode<Real> node = fetch(nodes_[node_]);
      const bool enters = matters(node);
      node_ = enters && node.content < 0 ? -node.content : node.after;
      if (enters && node.content >= 0) return node.content;
    }
    return none;
  }

  /// The same for the boxes that overlap another.
  DROVES_INLINE int next_within(Vec3<Real> centre, Vec3<Real> half_sizes) {
    return next([&](const MeshNode<Real>& node) {
      const Vec3<Real> apart = node.centre - centre;
      const Vec3<Real> room = node.half_sizes + half_sizes;
      return abs(apart.x) <= room.x && abs(apart.y) <= room.y && abs(apart.z) <= room.z;
    });
  }

 private:
  const MeshNode<Real>* nodes_ = nullptr;
  int node_ = none;
};

}  // namespace droves::kernels
