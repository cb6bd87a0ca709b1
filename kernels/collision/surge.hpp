#pragma once

#include "kernels/collision/contact.hpp"
#include "kernels/dynamics/kinematics.hpp"

// Contacts are foreseen from the velocities before a step. If the solve then sends a body somewhere else, as when it is
// struck, bounces or is driven hard from rest, the step is solved again with the contacts of both velocities. The
// difference between the two is its surge.
namespace droves::kernels {

/// So many attempts at a step look for surges.
inline constexpr int most_surges = 4;

/// How far a velocity is from those that were foreseen with another: its own direction, at up to `look_ahead` times its
/// speed.
template <class Real>
DROVES_INLINE Real unforeseen_part(Vec3<Real> velocity, Vec3<Real> foreseen) {
  const Real along = dot(velocity, foreseen) / (dot(foreseen, foreseen) + Real(1e-20));
  return norm(velocity - foreseen * clamp(along, Real(0), look_ahead<Real>));
}

template <class Real>
DROVES_INLINE Real unforeseen_part(Real velocity, Real foreseen) {
  return abs(velocity - clamp(velocity, smaller(look_ahead<Real> * foreseen, Real(0)),
                              larger(look_ahead<Real> * foreseen, Real(0))));
}

/// Whether a joint whose velocity is now this leaves the path that was `foreseen`.
template <class Real>
DROVES_INLINE MaskOf<Real> joint_strays(const ConstantsFor<Real>& model, Real velocity, Real foreseen, Real safe_turn) {
  return model.h * unforeseen_part(velocity, foreseen) > safe_turn;
}

/// The same for the origin of a free tree.
template <class Real>
DROVES_INLINE MaskOf<Real> root_strays(const ConstantsFor<Real>& model, Vec3<Real> velocity, Vec3<Real> foreseen) {
  return model.h * unforeseen_part(velocity, foreseen) > model.contact_margin;
}

/// Whether a velocity `strays_from` all that was foreseen: the one `before` the step, and that with its last surge.
template <class Mask, class Velocity, class Strays>
DROVES_INLINE Mask is_new_surge(Mask surged, Velocity before, Velocity surge, Strays strays_from) {
  return strays_from(before) && (!surged || strays_from(before + surge));
}

/// Notes dv as the world's surge if it takes something off the foreseen paths, and returns that in all lanes.
/// Returns synced.
template <class Team, class Real>
DROVES_INLINE bool watch_surges(Team team, const Model<Real>& model, const World<Real>& world, bool running) {
  const bool surged = world.surged();
  bool found = false;
  for_each(team, running ? model.joints : 0, [&](int j) {
    const Real before = world.joint(j).velocity;
    const auto strays_from = [&](Real foreseen) {
      return joint_strays(model, before + world.dv()[j], foreseen, model.joint_couplings[j].safe_turn);
    };
    found |= is_new_surge(surged, before, world.surge()[j], strays_from);
  });
  for_each(team, running ? model.trees.size : 0, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    const Vec3<Real> before = world.root(t).velocity.linear;
    const auto strays_from = [&](Vec3<Real> foreseen) {
      return root_strays(model, before + Vec3<Real>::load(world.dv() + tree.first_dof), foreseen);
    };
    found |= is_new_surge(surged, before, Vec3<Real>::load(world.surge() + tree.first_dof), strays_from);
  });
  found = team.any(found);
  team.sync();  // all lanes have read the last surge
  for_each(team, found ? model.nv : 0, [&](int dof) { world.surge()[dof] = world.dv()[dof]; });
  if (found && team.lane() == 0) world.surged() = true;
  team.sync();
  return found;
}

/// Writes each body's surge, if the world has any. Reads each joint's S. Returns synced.
template <class Team, class Real>
DROVES_INLINE void move_by_surges(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, world.surged() ? model.bodies.size : 0,
           [&](int b) { world.body_surge(b) = motion_by(model, world, b, world.surge()); });
  team.sync();
}

}  // namespace droves::kernels
