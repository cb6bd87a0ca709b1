#pragma once

#include "kernels/dynamics/kinematics.hpp"
#include "kernels/solver/gap.hpp"
#include "kernels/solver/path.hpp"

// What mimic joints and closed loops ask of the velocities, as rows Y . w + bias = 0.
namespace droves::kernels {

/// A position error is taken back by at most this much in a step [rad or m].
template <class Real>
inline constexpr Real largest_equality_correction = Real(0.05);

/// How fast a mimic is parting from its leader, its error included [rad/s].
template <class Real>
DROVES_INLINE Real mimic_bias(const Model<Real>& model, const World<Real>& world, const Mimic<Real>& mimic) {
  // Gears may have turned for hours.
  const auto position = [&](int j) { return double{world.joint(j).position} + world.joint_roundoff(j).position; };
  const auto error =
      static_cast<Real>(position(mimic.follower) - (mimic.multiplier * position(mimic.leader) + mimic.offset));
  const Real most = largest_equality_correction<Real>;
  return world.joint(mimic.follower).velocity - mimic.multiplier * world.joint(mimic.leader).velocity +
         clamp(correction_share<Real> * error, -most, most) * model.inverse_h;
}

template <class Real, class BiasOf>
DROVES_INLINE void open_mimic(const Model<Real>& model, const World<Real>& world, const Coupling& tree, int e,
                              BiasOf bias_of) {
  const Mimic<Real> mimic = model.mimics[tree.first_mimic + e];
  Real* Y = world.basis(tree, e);
  for (int i = 0; i < tree.dofs; ++i) Y[i] = 0;
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < 2; ++side) {
    carry_to_root<Real>(model, world, side == 0 ? mimic.follower : mimic.leader, side == 0 ? 1 : -mimic.multiplier, {},
                        [&](int dof, Vec3<Real> y) { Y[tree.place_of(dof)] += y.x; });
  }
  Y[tree.dofs] = bias_of(mimic);
}

/// Notes where each loop is to close and how it is moving, while the bodies' motions are there. Does not sync.
template <class Team, class Real>
DROVES_INLINE void measure_loops(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, model.loops.size, [&](int l) {
    const Loop<Real> loop = model.loops[l];
    const int tree = model.bodies[loop.body].tree;
    struct Path {
      Vec3<Real> position, velocity;  ///< the mean over the step
    };
    const auto path_of = [&](int body, Vec3<Real> point) {
      const BodyMotion<Real>& motion = world.body(body).motion;
      const Vec3<Real> p = motion.pose * point;
      return Path{p, at_point(motion.velocity, p) + path_curvature(model, world, body, p) * (model.h / 2)};
    };
    const RootState<Real>& root = world.root(tree);
    const Path first = path_of(loop.body, loop.point);
    const Vec3<Real> in_world =
        loop.anchor == none ? loop.other_point : world.root(loop.anchor).X_WB * loop.other_point;
    const Path second = loop.other_body == none ? Path{in_world - root.X_WB.position, -root.velocity.linear}
                                                : path_of(loop.other_body, loop.other_point);
    const Vec3<Real> error = first.position - second.position;
    const Real share = smaller(
        Real(0.8), Real(0.1) * largest_equality_correction<Real> * inverse_sqrt(dot(error, error) + Real(1e-30)));
    world.closure(l) = {{world.body(loop.body).motion.pose.rotation, first.position},
                        first.velocity - second.velocity + error * (share * model.inverse_h)};
  });
}

/// The same for loops that are to open as fast as dv opens them. Does not sync.
template <class Team, class Real>
DROVES_INLINE void measure_loops_by_dv(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, model.loops.size, [&](int l) {
    const Loop<Real> loop = model.loops[l];
    const Pose<Real> pose = world.body(loop.body).motion.pose;
    const Vec3<Real> p = pose * loop.point;
    const Spatial<Real> other = loop.other_body == none ? Spatial<Real>{} : motion_by_dv(model, world, loop.other_body);
    world.closure(l) = {{pose.rotation, p}, at_point(other - motion_by_dv(model, world, loop.body), p)};
  });
}

/// Its three rows are along the first body's axes, in one of whose planes a flat linkage mostly lies.
template <class Real>
DROVES_INLINE void open_loop(const Model<Real>& model, const World<Real>& world, const Coupling& tree, int index) {
  const Loop<Real>& loop = model.loops[tree.first_loop + index];
  const Closure<Real> closure = world.closure(tree.first_loop + index);
  const Mat3<Real> axes = matrix(conjugate(closure.frame.rotation));
  Real* Y = world.basis(tree, tree.mimics + 3 * index);
  const int stride = tree.dofs + 1;
  const auto add = [&](int place, Vec3<Real> y) {
    Y[place] += y.x;
    Y[stride + place] += y.y;
    Y[2 * stride + place] += y.z;
  };
  for (int i = 0; i < 3 * stride; ++i) Y[i] = 0;
  add(tree.dofs, axes * closure.bias);
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < (loop.other_body == none ? 1 : 2); ++side) {
    carry_to_root<Real>(model, world, side == 0 ? loop.body : loop.other_body, 0,
                        impulses_at<Real>(closure.frame.position, axes, side == 0 ? 1 : -1),
                        [&](int dof, Vec3<Real> y) { add(tree.place_of(dof), y); });
  }
}

}  // namespace droves::kernels
