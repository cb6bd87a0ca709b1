#pragma once

#include "kernels/query/common.hpp"

namespace droves::kernels {

/// The centre of mass and the momentum of the bodies that can move, in one tree or in all.
template <class Real>
struct MomentumJob {
  Real* centers;  ///< (worlds, 3), or null
  Real* momenta;  ///< (worlds, 6), or null: linear, then angular about the centre of mass
  int tree;       ///< none for all

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    // Sums are taken about a tree's origin, which is near, and not about the world's.
    const Vec3<Real> origin = world.root(larger(tree, 0)).X_WB.position;
    Real mass = 0;
    Vec3<Real> moment{};
    Spatial<Real> momentum{};
    for_each(team, model.bodies.size, [&](int b) {
      const BodyInfo body = model.bodies[b];
      if (body.depth == 0 || (tree != none && body.tree != tree)) return;
      const BodyMotion<Real>& motion = world.body(b).motion;
      const RootState<Real>& root = world.root(body.tree);
      const RigidInertia<Real> I = inertia_at(motion.pose, world.value(model.values.inertias, b));
      const Spatial<Real> own =
          I * Spatial<Real>{motion.velocity.linear + root.velocity.linear, motion.velocity.angular};
      const Vec3<Real> shift = root.X_WB.position - origin;
      mass += I.mass;
      moment = moment + I.moment + shift * I.mass;
      momentum = momentum + Spatial<Real>{own.linear, add_cross(own.angular, shift, own.linear)};
    });

    mass = team.sum(mass);
    const Vec3<Real> center = sum_over(team, moment) * (mass > 0 ? 1 / mass : 0);
    const Vec3<Real> linear = sum_over(team, momentum.linear);
    const Vec3<Real> angular = sum_over(team, momentum.angular) - cross(center, linear);
    if (!world.present() || team.lane() != 0) return;
    if (centers != nullptr) (origin + center).store(world.slice(centers, 3));
    if (momenta != nullptr) Spatial<Real>{linear, angular}.store(world.slice(momenta, 6));
  }
};

}  // namespace droves::kernels
