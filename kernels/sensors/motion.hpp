#pragma once

#include "kernels/dynamics/kinematics.hpp"
#include "kernels/sensors/tables.hpp"

// Sensors of how bodies move. All read what `forward_kinematics` writes.
namespace droves::kernels {

/// The acceleration of a lone body that `coast` gives it, and that dv therefore lacks: Euler's equation,
/// I alpha = -w x I w, about a centre of mass that goes straight.
template <class Real>
DROVES_INLINE Spatial<Real> coasting_acceleration(const BodyInertia<Real>& inertia, const BodyMotion<Real>& motion) {
  const Quat<Real> R_WB = motion.pose.rotation;
  const Vec3<Real> w_B = rotate(conjugate(R_WB), motion.velocity.angular);
  const Vec3<Real> alpha_B = inverse(inertia.rotational) * cross(inertia.rotational * w_B, w_B);
  const Vec3<Real> com_acceleration = add_cross(cross(alpha_B, inertia.com), w_B, cross(w_B, inertia.com));
  return {rotate(R_WB, -com_acceleration), rotate(R_WB, alpha_B)};
}

/// What the last step's change of `v` adds to a body's acceleration.
template <class Real>
DROVES_INLINE Spatial<Real> stepped_acceleration(const Model<Real>& model, const World<Real>& world, int body) {
  const Spatial<Real> acceleration = motion_by_dv(model, world, body) * model.inverse_h;
  if (!model.trees[model.bodies[body].tree].lone()) return acceleration;
  return acceleration + coasting_acceleration(world.value(model.values.inertias, body), world.body(body).motion);
}

/// Zero if there is no gravity.
template <class Real>
DROVES_INLINE Vec3<Real> gravity_direction(const Model<Real>& model, const WorldData<Real>& world) {
  const Vec3<Real> gravity = world.value(model.values.environment).gravity;
  return gravity * inverse_sqrt(dot(gravity, gravity) + Real(1e-30));
}

/// Specific force, angular velocity and the direction of gravity, in the sensor's axes. Until the world has `stepped`,
/// `v` counts as steady.
template <class Real>
DROVES_INLINE void measure_imu(const Model<Real>& model, const World<Real>& world, const SensorInfo<Real>& sensor,
                               bool stepped, Real* out) {
  const BodyMotion<Real> motion = fetch(world.body(sensor.body).motion);
  const Pose<Real> X_WS = motion.pose * sensor.X_BS;
  Spatial<Real> acceleration = motion.acceleration;
  if (stepped) acceleration = acceleration + stepped_acceleration(model, world, sensor.body);
  // A spatial acceleration lacks the w x v of a point that moves with the body.
  const Vec3<Real> specific_force = add_cross(at_point(acceleration, X_WS.position), motion.velocity.angular,
                                              at_point(motion.velocity, X_WS.position));
  const Mat3<Real> R_WS = matrix(X_WS.rotation);
  R_WS.transposed_times(specific_force).store(out);
  R_WS.transposed_times(motion.velocity.angular).store(out + 3);
  R_WS.transposed_times(gravity_direction(model, world)).store(out + 6);
}

/// The velocity of a link's origin, and its angular velocity.
template <class Real, class Source>
DROVES_INLINE Spatial<Real> link_velocity(const Model<Real>& model, const Source& world, int index, bool link_axes) {
  const LinkFrame<Real>& link = model.links[index];
  const BodyMotion<Real>& motion = world.motion(link.body);
  const Pose<Real> X_WL = motion.pose * link.X_BL;
  const Vec3<Real> v_WL =
      world.root(model.bodies[link.body].tree).velocity.linear + at_point(motion.velocity, X_WL.position);
  if (!link_axes) return {v_WL, motion.velocity.angular};
  const Quat<Real> R_LW = conjugate(X_WL.rotation);
  return {rotate(R_LW, v_WL), rotate(R_LW, motion.velocity.angular)};
}

/// The frame that a height scan follows: at a link's origin, level, and turned as the link's x axis is.
template <class Real>
struct LevelFrame {
  Vec3<Real> origin;
  SinCos<Real> yaw;

  DROVES_INLINE Vec3<Real> operator*(Vec3<Real> p) const {
    return origin + Vec3<Real>{yaw.cos * p.x - yaw.sin * p.y, yaw.sin * p.x + yaw.cos * p.y, p.z};
  }
};

template <class Real>
DROVES_INLINE LevelFrame<Real> level_frame(const Model<Real>& model, const World<Real>& world,
                                           const SensorInfo<Real>& sensor) {
  const Pose<Real> X_WS = world.body(sensor.body).motion.pose * sensor.X_BS;
  const Vec3<Real> origin = world.root(model.bodies[sensor.body].tree).X_WB.position + X_WS.position;
  const Vec3<Real> ahead = rotate(X_WS.rotation, Vec3<Real>{1, 0, 0});
  const Real level_part = ahead.x * ahead.x + ahead.y * ahead.y;
  if (level_part < Real(1e-10)) return {origin, {0, 1}};  // an upright axis has no heading
  return {origin, {ahead.y * inverse_sqrt(level_part), ahead.x * inverse_sqrt(level_part)}};
}

}  // namespace droves::kernels
