#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// Of some bodies, about one point and in world axes.
template <class Real>
struct MomentumSum {
  Real mass = 0;
  Vec3<Real> moment{};
  Spatial<Real> momentum{};

  /// Reads the body's motion.
  template <class Source>
  DROVES_INLINE void add(const Model<Real>& model, const Source& world, int body, Vec3<Real> point) {
    const BodyMotion<Real>& motion = world.motion(body);
    const RootState<Real>& root = world.root(model.bodies[body].tree);
    const RigidInertia<Real> I = inertia_at(motion.pose, world.value(model.values.inertias, body));
    const Spatial<Real> own = I * Spatial<Real>{motion.velocity.linear + root.velocity.linear, motion.velocity.angular};
    const Vec3<Real> shift = root.X_WB.position - point;
    mass += I.mass;
    moment = moment + I.moment + shift * I.mass;
    momentum = momentum + Spatial<Real>{own.linear, add_cross(own.angular, shift, own.linear)};
  }

  /// From that point.
  [[nodiscard]] DROVES_INLINE Vec3<Real> center() const { return moment * (mass > 0 ? 1 / mass : 0); }
  [[nodiscard]] DROVES_INLINE Spatial<Real> about_center() const {
    return {momentum.linear, momentum.angular - cross(center(), momentum.linear)};
  }
};

}  // namespace droves::kernels
