#pragma once

#include "kernels/dynamics/kinematics.hpp"
#include "kernels/solver/gap.hpp"
#include "kernels/solver/path.hpp"

// Equalities, of mimic joints and closed loops, are solved exactly and take no part in the sweeps, which would not get
// a gripper's light links to agree. Each asks that Y . w + bias = 0. Made orthonormal, they are met by projecting w
// once; every other row's Y is projected too, so no impulse can upset them, and each row feels the inertia of the whole
// mechanism.
namespace droves::kernels {

/// A position error is taken back by at most this much in a step [rad or m].
template <class Real>
inline constexpr Real largest_equality_correction = Real(0.05);

template <class Real>
DROVES_INLINE void open_mimic(const Model<Real>& model, const World<Real>& world, const Coupling& tree, int e) {
  const Mimic<Real> mimic = model.mimics[tree.first_mimic + e];
  Real* Y = world.basis(tree, e);
  for (int i = 0; i < tree.dofs; ++i) Y[i] = 0;
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < 2; ++side) {
    carry_to_root<Real>(model, world, side == 0 ? mimic.follower : mimic.leader, side == 0 ? 1 : -mimic.multiplier, {},
                        [&](int dof, Vec3<Real> y) { Y[tree.place_of(dof)] += y.x; });
  }
  const JointState<Real> follower = world.joint(mimic.follower);
  const JointState<Real> leader = world.joint(mimic.leader);
  const Real error = follower.position - (mimic.multiplier * leader.position + mimic.offset);
  const Real most = largest_equality_correction<Real>;
  Y[tree.dofs] = follower.velocity - mimic.multiplier * leader.velocity +
                 clamp(correction_share<Real> * error, -most, most) * model.inverse_h;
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
    const Path second = loop.other_body == none ? Path{loop.other_point - root.X_WB.position, -root.velocity.linear}
                                                : path_of(loop.other_body, loop.other_point);
    const Vec3<Real> error = first.position - second.position;
    const Real share = smaller(
        Real(0.8), Real(0.1) * largest_equality_correction<Real> * inverse_sqrt(dot(error, error) + Real(1e-30)));
    world.closure(l) = {{world.body(loop.body).motion.pose.rotation, first.position},
                        first.velocity - second.velocity + error * (share * model.inverse_h)};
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

template <class Team, class Real>
DROVES_INLINE Real product(Team team, const Coupling& tree, const Real* a, const Real* b) {
  Real part = 0;
  for_each(team, tree.dofs, [&](int i) { part += a[i] * b[i]; });
  return team.sum(part);
}

/// One step of modified Gram-Schmidt, and the projection of w. A lane keeps to its own parts, so none needs a sync.
template <class Team, class Real>
DROVES_INLINE void impose_equality(Team team, const World<Real>& world, const Coupling& tree, int e, Real noise) {
  Real* Y = world.basis(tree, e);
  for (int earlier = 0; earlier < e; ++earlier) {
    const Real* unit = world.basis(tree, earlier);
    const Real along = product(team, tree, Y, unit);
    for_each(team, tree.dofs + 1, [&](int i) { Y[i] -= along * unit[i]; });
  }

  // One that the others imply is left out.
  const Real square = product(team, tree, Y, Y);
  const Real scale = square > noise ? inverse_sqrt(square) : 0;
  Real part = 0;
  for_each(team, tree.dofs + 1, [&](int i) {
    Y[i] *= scale;
    part += i < tree.dofs ? Y[i] * world.w()[tree.dof_at(i)] : Y[i];
  });
  const Real excess = team.sum(part);
  for_each(team, tree.dofs, [&](int i) { world.w()[tree.dof_at(i)] -= excess * Y[i]; });
}

/// Reads the factor; writes the trees' bases, and projects w. Returns synced.
template <class Team, class Real>
DROVES_INLINE void impose_equalities(Team team, const Model<Real>& model, const World<Real>& world) {
  if (model.equalities == 0) return;
  for (int t = 0; t < model.trees.size; ++t) {
    const Coupling tree = model.couplings[t];
    for_each(team, tree.mimics, [&](int e) { open_mimic(model, world, tree, e); });
    for_each(team, tree.loops(), [&](int loop) { open_loop(model, world, tree, loop); });
    team.sync();
    Real noise = 0;
    for (int e = 0; e < tree.equalities; ++e) {
      // A flat linkage cannot leave its plane, so one of its loop's three rows is nothing but the others' rounding.
      if (e < tree.mimics) {
        noise = 1000 * epsilon<Real> * epsilon<Real> * product(team, tree, world.basis(tree, e), world.basis(tree, e));
      } else if ((e - tree.mimics) % 3 == 0) {
        noise = 0;
        for (int k = e; k < e + 3; ++k)
          noise += Real(1e-7) * product(team, tree, world.basis(tree, k), world.basis(tree, k));
      }
      impose_equality(team, world, tree, e, noise);
    }
  }
  team.sync();
}

/// Takes from a row's entries for a whole tree what its equalities forbid, by one lane.
template <class Real>
DROVES_INLINE void project_entries(const World<Real>& world, const Coupling& tree, Entry<Real>* entries,
                                   Response<Real>& response) {
  for (int e = 0; e < tree.equalities; ++e) {
    const Real* unit = world.basis(tree, e);
    Vec3<Real> along{};
    for (int i = 0; i < tree.dofs; ++i) along = along + fetch(entries[i]).y * unit[i];
    for (int i = 0; i < tree.dofs; ++i) entries[i].y = fetch(entries[i]).y - along * unit[i];
    response.offset = response.offset - along * unit[tree.dofs];
    response.noise += 1000 * epsilon<Real> * epsilon<Real> * dot(along, along);
  }
}

}  // namespace droves::kernels
