#pragma once

#include "kernels/collision/over_terrain.hpp"

// The triangles of a fixed mesh around a shape. Points are in the mesh's axes, from the shape's centre.
namespace droves::kernels {

template <class Real>
struct ShapeAtMesh {
  const Meshes<Real>& meshes;
  MovingShape<Real> shape;
  int mesh;
  Real scale;
  Quat<Real> R_WM;
  Vec3<Real> centre;  ///< from the mesh's
  Convex<Real> convex;
  Spatial<Real> velocity;
  Vec3<Real> surge;
  Approach<Real> approach;
  Real rounding;  ///< of a point of the mesh [m]

  /// `origin` is that of the mesh's tree, from the shape's.
  DROVES_INLINE ShapeAtMesh(const Model<Real>& model, const MovingShape<Real>& moving, const MovingShape<Real>& fixed,
                            Vec3<Real> origin)
      : meshes(model.meshes),
        shape(moving),
        mesh(fixed.geometry->hull),
        scale(fixed.geometry->kind == ShapeKind::triangles ? meshes.scale_of(*fixed.geometry) : 1),
        R_WM(fixed.pose.rotation) {
    const Quat<Real> R_MW = conjugate(R_WM);
    centre = rotate(R_MW, shape.pose.position - origin - fixed.pose.position);
    convex = Convex<Real>::of(*shape.geometry, {R_MW * shape.pose.rotation, {}});
    velocity = {rotate(R_MW, at_point(shape.velocity, shape.pose.position)), rotate(R_MW, shape.velocity.angular)};
    surge = rotate(R_MW, shape.surge);
    const Real rotation_margin = shape.rotation_margin(model) + look_ahead<Real> * model.h * norm(surge);
    approach = {model.contact_margin + rotation_margin, velocity.linear * (look_ahead<Real> * model.h),
                rotation_margin};
    // The mesh was stored in f32, whatever the precision of the step.
    rounding = Real(2e-5) + Real(1e-6) * norm(centre);
  }

  /// How far the box around the shape reaches along a unit direction.
  [[nodiscard]] DROVES_INLINE Real reach_along(Vec3<Real> direction) const {
    const Vec3<Real> own = scaled(convex.R.transposed_times(direction), convex.half_sizes);
    return abs(own.x) + abs(own.y) + abs(own.z) + convex.radius;
  }

  /// Half the sizes of the box that the shape stays in, about the middle of its path. A body that has gone wild must
  /// not search the whole mesh.
  [[nodiscard]] DROVES_INLINE Vec3<Real> extent() const {
    const auto along = [&](Vec3<Real> axis) {
      return reach_along(axis) + smaller(approach.margin + abs(dot(approach.drift, axis)) / 2, Real(2));
    };
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
  }

  [[nodiscard]] DROVES_INLINE MeshTriangle<Real> triangle(int index) const {
    MeshTriangle<Real> placed = fetch(meshes.triangles[index]);
    DROVES_UNROLL
    for (Vec3<Real>& corner : placed.corner) corner = corner * scale - centre;
    return placed;
  }

  /// The index of the next triangle that the shape may touch in this step, or none.
  DROVES_INLINE int next_near(MeshWalk<Real>& walk) const {
    const Vec3<Real> middle = (centre + approach.drift * Real(0.5)) * (1 / scale);
    const Vec3<Real> half_sizes = extent() * (1 / scale);
    const auto is_beyond = [&](Vec3<Real> outwards, Vec3<Real> point) {
      return smaller(dot(approach.drift, outwards), Real(0)) - dot(point, outwards) >
             reach_along(outwards) + approach.margin;
    };
    DROVES_DO_NOT_UNROLL
    for (int index = none; (index = walk.next_within(middle, half_sizes)) != none;) {
      const MeshTriangle<Real> found = triangle(index);
      bool apart = is_beyond(found.normal, found.corner[0]) || is_beyond(-found.normal, found.corner[0]);
      DROVES_UNROLL
      for (int i = 0; i < 3 && !apart; ++i) {
        const Vec3<Real> outwards = cross(found.edge(i), found.normal);
        apart = is_beyond(outwards * inverse_sqrt(dot(outwards, outwards)), found.corner[i]);
      }
      if (!apart) return index;
    }
    return none;
  }

  /// Whether a triangle that holds p rises above the plane through p, by more than a `slope`.
  [[nodiscard]] DROVES_INLINE bool rises(const MeshTriangle<Real>& triangle, Vec3<Real> p, Vec3<Real> normal,
                                         Real slope) const {
    bool found = false;
    DROVES_UNROLL
    for (const Vec3<Real>& corner : triangle.corner) {
      const Real height = dot(corner - p, normal) - 2 * rounding;
      found = found || (height > 0 && height * height > slope * slope * dot(corner - p, corner - p));
    }
    return found;
  }

  /// Whether the mesh falls away all around a point on an edge of a triangle, as the normal says. It looks at all
  /// triangles that pass through the point, so they need not share their corners.
  [[nodiscard]] DROVES_INLINE bool exposed(const MeshTriangle<Real>& own, int edge, Vec3<Real> p, Vec3<Real> normal,
                                           Real slope) const {
    using Triangle = MeshTriangle<Real>;
    if (rises(own, p, normal, slope)) return false;
    const Real near = 2 * rounding + Real(1e-4);
    const Vec3<Real> along = own.edge(edge);
    const Real place = dot(p - own.corner[edge], along) / dot(along, along);
    const bool is_known = own.beside[edge] != anything && abs(place - Real(0.5)) < Real(0.5) - Triangle::edge_end &&
                          near + rounding < Triangle::clearance * scale;
    MeshWalk<Real> walk = is_known ? MeshWalk<Real>() : MeshWalk<Real>(meshes, mesh);
    DROVES_DO_NOT_UNROLL
    for (int index = is_known ? own.beside[edge] : none;; index = none) {
      if (index == none) index = walk.next_within((centre + p) * (1 / scale), Vec3<Real>{1, 1, 1} * (near / scale));
      if (index == none) return true;
      const Triangle other = triangle(index);
      if (abs(dot(p - other.corner[0], other.normal)) < near && other.lies_under(p, near) &&
          rises(other, p, normal, slope))
        return false;
    }
  }
};

}  // namespace droves::kernels
