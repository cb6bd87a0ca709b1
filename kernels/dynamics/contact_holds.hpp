#pragma once

#include "kernels/dynamics/kinematics.hpp"

// In substeps a contact's impulse stays what the Euler step found, while the forces that it balances change. A top on
// its tip would then nutate as if it were free. So each contact that pushes also holds its body, with a large mass at
// the point of contact, whose velocity changes as the Euler step said.
namespace droves::kernels {

/// What holds a body. Reads the solved rows, the bodies' motions and the Euler step's dv. Its tree's origin has
/// `moved` since the rows were made.
template <class Real>
DROVES_INLINE BodyLoad<Real> hold_of(const Model<Real>& model, const World<Real>& world, int rows, int body,
                                     Vec3<Real> moved) {
  constexpr Real times_own_mass = 5;
  const int tree = model.bodies[body].tree;
  BodyLoad<Real> hold{};
  for (int i = 0; i < rows; ++i) {
    const Row<Real>& row = world.row(i);
    if (row.core.kind != RowKind::contact || (row.body != body && row.other_body != body)) continue;
    // The mass holds along every direction, which a contact without friction must not.
    if (row.core.impulse.x <= 0 || row.core.contact.friction == 0) continue;
    const int first_tree = model.bodies[row.body].tree;
    if (row.other_body != none && model.bodies[row.other_body].tree == first_tree) continue;

    const BodyMotion<Real> motion = fetch(world.body(body).motion);
    const Vec3<Real> p = row.place.point + world.between_origins(tree, first_tree) - moved;
    const Spatial<Real> unforced = motion.acceleration - world.body(model.root_of(tree)).motion.acceleration;
    // How the velocity at that fixed point changes if `v` stays as it is, less how it should.
    const Vec3<Real> excess = at_point(unforced - motion_by_dv(model, world, body) * model.inverse_h, p) -
                              cross(motion.velocity.angular, world.root(tree).velocity.linear);
    const Real mass = times_own_mass * row.core.contact.normal_mass;
    hold = {hold.inertia + RigidInertia<Real>{mass, p * mass, point_inertia(mass, p)},
            hold.bias + Spatial<Real>{excess, cross(p, excess)} * mass};
  }
  return hold;
}

}  // namespace droves::kernels
