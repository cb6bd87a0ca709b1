#pragma once

#include "kernels/sensors/ray_mesh.hpp"
#include "kernels/sensors/ray_terrain.hpp"
#include "kernels/sensors/tables.hpp"

namespace droves::kernels {

/// Whether a ray, given in the shape's body, comes within the ball around its bound. Never for an absent shape.
template <class Real>
DROVES_INLINE bool may_hit(const ShapeBound<Real>& bound, const Ray<Real>& ray, Real range) {
  const Vec3<Real> centre = (bound.from + bound.to) * Real(0.5);
  const Real closest = clamp(dot(centre - ray.origin, ray.direction), Real(0), range);
  return norm(ray.at(closest) - centre) <= bound.radius + norm(bound.to - centre);
}

/// How far one of a sensor's rays goes. Reads the bodies' motions.
template <class Real>
DROVES_INLINE Real cast_ray(const Model<Real>& model, const World<Real>& world, const SensorInfo<Real>& sensor,
                            const Probe<Real>& probe, bool ground) {
  // From the origin of the sensor's tree, which keeps f32 accurate far from the world's.
  const Pose<Real> X_WB = world.body(sensor.body).motion.pose;
  const Vec3<Real> tree_origin = world.root(model.bodies[sensor.body].tree).X_WB.position;
  const Ray<Real> ray{X_WB * probe.origin, rotate(X_WB.rotation, probe.direction)};

  Real distance = sensor.highest;
  if (ground) distance = hit_ground(model.terrain, {tree_origin + ray.origin, ray.direction}, distance).distance;
  int body = none;
  Ray<Real> in_body{};
  DROVES_DO_NOT_UNROLL
  for (int s = 0; s < model.shapes.size; ++s) {
    const ShapeBound<Real> bound = fetch(world.value(model.values.bounds, s));
    if (bound.radius < 0 || bound.body == sensor.body) continue;
    if (bound.body != body) {  // a body's shapes mostly follow each other
      body = bound.body;
      const Pose<Real> pose = world.body(body).motion.pose;
      in_body = ray.seen_from({pose.rotation, world.root(bound.tree).X_WB.position - tree_origin + pose.position});
    }
    if (!may_hit(bound, in_body, distance)) continue;
    const ShapeGeometry<Real>& shape = world.value(model.values.geometry, s);
    const Ray<Real> in_shape = in_body.seen_from(shape.X_BS);
    distance = shape.kind == ShapeKind::triangles ? distance_to_mesh(model.meshes, shape, in_shape, distance)
                                                  : distance_to_shape(model.hulls, shape, in_shape, distance);
  }
  return distance;
}

/// How far a point of the world is above the meshes of triangles, or `otherwise` if that is less or none is there. It
/// looks down from a little higher, so it sees the stairs ahead but no ceiling.
template <class Real>
DROVES_INLINE Real height_over_meshes(const Model<Real>& model, const World<Real>& world, Vec3<Real> point,
                                      Real otherwise) {
  constexpr Real headroom = 1;  // [m]
  const Real range = smaller(headroom + otherwise, Real(1e4));
  const Ray<Real> ray{point + Vec3<Real>{0, 0, headroom}, {0, 0, -1}};
  Real distance = range;
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < model.meshes.shapes.size; ++i) {
    const ShapeInfo info = fetch(model.shapes[model.meshes.shapes[i]]);
    const ShapeGeometry<Real>& shape = world.value(model.values.geometry, model.meshes.shapes[i]);
    if (shape.kind != ShapeKind::triangles) continue;
    distance = distance_to_mesh(model.meshes, shape, ray.seen_from(world.root(info.tree).X_WB * shape.X_BS), distance);
  }
  return distance < range ? distance - headroom : otherwise;
}

}  // namespace droves::kernels
