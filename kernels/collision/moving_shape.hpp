#pragma once

#include "kernels/collision/contact.hpp"
#include "kernels/collision/narrow.hpp"

namespace droves::kernels {

/// A shape where its body's motion has it. Points are taken from the origin of its tree.
template <class Real>
struct MovingShape {
  ShapeInfo info;
  const ShapeGeometry<Real>* geometry;
  Pose<Real> pose;
  Spatial<Real> velocity;
  Vec3<Real> origin;  ///< of its tree, in the world
  Vec3<Real> surge;   ///< of its centre; see surge.hpp [m/s]

  /// With no surge.
  DROVES_INLINE MovingShape(const Model<Real>& model, const WorldData<Real>& world, int shape,
                            const BodyMotion<Real>& motion, const RootState<Real>& root)
      : info(fetch(model.shapes[shape])),
        geometry(&world.value(model.values.geometry, shape)),
        pose(motion.pose * geometry->X_BS),
        velocity{motion.velocity.linear + root.velocity.linear, motion.velocity.angular},
        origin(root.X_WB.position),
        surge{} {}

  /// From a team's scratch.
  DROVES_INLINE MovingShape(const Model<Real>& model, const World<Real>& world, int shape)
      : MovingShape(model, world, shape, fetch(world.body(model.shapes[shape].body).motion),
                    fetch(world.root(model.shapes[shape].tree))) {
    if (world.surged()) surge = at_point(world.body_surge(info.body), pose.position);
  }

  /// With its centre at `centre`.
  [[nodiscard]] DROVES_INLINE Convex<Real> convex(Vec3<Real> centre) const {
    return Convex<Real>::of(*geometry, {pose.rotation, centre});
  }
  [[nodiscard]] DROVES_INLINE bool is_round() const {
    return geometry->kind != ShapeKind::box && geometry->kind < ShapeKind::hull;
  }
  /// How a motion moves the space that it takes up: without a round shape's spin about its own axis.
  [[nodiscard]] DROVES_INLINE Spatial<Real> sweep_of(Spatial<Real> motion) const {
    if (!is_round()) return motion;
    const Vec3<Real> axis = rotate(pose.rotation, Vec3<Real>{0, 0, 1});
    const Vec3<Real> spin = geometry->kind == ShapeKind::sphere ? motion.angular : axis * dot(axis, motion.angular);
    return {add_cross(motion.linear, spin, pose.position), motion.angular - spin};
  }
  /// How far its turning may move its surface in a step, with half a step to spare.
  [[nodiscard]] DROVES_INLINE Real rotation_margin(const Model<Real>& model) const {
    return look_ahead<Real> * model.h * norm(velocity.angular) * norm(geometry->half_sizes);
  }
};

}  // namespace droves::kernels
