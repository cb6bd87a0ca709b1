#pragma once

#include "kernels/core/triangle_mesh.hpp"
#include "kernels/sensors/ray_shapes.hpp"

namespace droves::kernels {

/// How far a ray, given in S, goes before it meets a triangle of a mesh; at most `range`.
template <class Real>
DROVES_INLINE Real distance_to_mesh(const Meshes<Real>& meshes, const ShapeGeometry<Real>& shape, Ray<Real> ray,
                                    Real range) {
  const Real scale = meshes.scale_of(shape);
  ray.origin = ray.origin * (1 / scale);
  // No ray may slip between two triangles.
  const Real slack = 8 * epsilon<Real> * (norm(ray.origin) + norm(shape.half_sizes) / scale);
  const auto pace_of = [](Real speed) { return 1 / (abs(speed) < Real(1e-12) ? Real(1e-12) : speed); };
  const Vec3<Real> pace{pace_of(ray.direction.x), pace_of(ray.direction.y), pace_of(ray.direction.z)};
  Real nearest = range / scale;
  bool hits = false;
  const auto is_on_the_way = [&](const MeshNode<Real>& node) {
    const Vec3<Real> middle = scaled(node.centre - ray.origin, pace);
    const Vec3<Real> half =
        scaled(node.half_sizes + Vec3<Real>{slack, slack, slack}, {abs(pace.x), abs(pace.y), abs(pace.z)});
    const Vec3<Real> enters = middle - half;
    const Vec3<Real> leaves = middle + half;
    return larger(larger(enters.x, enters.y), larger(enters.z, Real(0))) <=
           smaller(smaller(leaves.x, leaves.y), smaller(leaves.z, nearest));
  };
  MeshWalk<Real> walk(meshes, shape.hull);
  DROVES_DO_NOT_UNROLL
  for (int index = none; (index = walk.next(is_on_the_way)) != none;) {
    const MeshTriangle<Real> triangle = fetch(meshes.triangles[index]);
    const Real distance =
        dot(triangle.corner[0] - ray.origin, triangle.normal) * pace_of(dot(ray.direction, triangle.normal));
    if (!(distance >= 0 && distance < nearest && triangle.lies_under(ray.at(distance), slack))) continue;
    nearest = distance;
    hits = true;
  }
  return hits ? nearest * scale : range;
}

}  // namespace droves::kernels
