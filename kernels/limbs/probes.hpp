#pragma once

#include "kernels/collision/ground.hpp"
#include "kernels/limbs/dynamics.hpp"

// The limb mapping's spheres, capsules and boxes against the plane.
namespace droves::kernels {

/// A whole number of so many bits fits a float.
inline constexpr int bits_in_a_real = 24;

/// How many contacts a lane has listed in its scratch.
template <class Real>
struct ContactCounts {
  Real own = 0;
  Real sole = 0;
  Real shared = 0;
};

/// Tells quickly which balls on a body come near the plane: `OverGround::ahead`, with the vertical turned into B.
template <class Real>
class HeightGauge {
 public:
  DROVES_INLINE HeightGauge(const ConstantsFor<Real>& model, const OverGround<Real>& body, Real margin) {
    const Mat3<Real> R_WB = matrix(body.R_WB);
    const Real time = look_ahead<Real> * model.h;
    up_ = R_WB.z;
    up_ahead_ = up_ + R_WB.y * (body.velocity.angular.x * time) - R_WB.x * (body.velocity.angular.y * time);
    height_ = body.height - margin;
    height_ahead_ = height_ + body.velocity.linear.z * time;
  }

  [[nodiscard]] DROVES_INLINE MaskOf<Real> is_near(Vec3<Real> p, Real radius) const {
    return smaller(height_ + up_.x * p.x + up_.y * p.y + up_.z * p.z,
                   height_ahead_ + up_ahead_.x * p.x + up_ahead_.y * p.y + up_ahead_.z * p.z) < radius;
  }
  [[nodiscard]] DROVES_INLINE MaskOf<Real> is_near(const LimbBound<Real>& bound) const {
    return any_holds(is_near(bound.from, bound.radius), is_near(bound.to, bound.radius));
  }

 private:
  Vec3<Real> up_, up_ahead_;
  Real height_, height_ahead_;
};

/// Lists the contacts of a body's probes that come within `margin` of the plane.
template <class Robot, class Real>
DROVES_INLINE void probe_ground(const Robot& robot, MaskOf<Real> running, int body, const OverGround<Real>& over,
                                Real margin, ContactCounts<Real>& counts) {
  const auto& pack = robot.pack;
  const TableRange probes = robot.tables.probes_of[body];
  const HeightGauge<Real> gauge(robot.model, over, margin);
  const MaskOf<Real> near = all_hold(running, gauge.is_near(robot.bound(body)));
  if (!anywhere(near)) return;

  DROVES_DO_NOT_UNROLL
  for (int first = probes.first; first < probes.first + probes.count; first += bits_in_a_real) {
    Real hits = 0;
    DROVES_UNROLL_BY_2
    for (int i = smaller(first + bits_in_a_real, probes.first + probes.count) - 1; i >= first; --i) {
      const GroundProbe<Real>& probe = robot.probe(i);
      hits = 2 * hits + choose(gauge.is_near(probe.centre, probe.radius), Real(1), Real(0));
    }
    pack.for_bits(choose(near, hits, Real(0)), [&](MaskOf<Real> live, auto bit_of) {
      const auto probe_of = [&](int k) -> auto& { return robot.probe(first + bit_of(k), k); };
      const GroundProbe<Real> probe = pack.template gather<GroundProbe>(probe_of);
      Surface<Real> surface{probe.friction, probe.restitution, 0, 0};
      if (robot.model.values.geometry.varies()) {
        surface = pack.template gather<Surface>([&](int k) -> auto& {
          return robot.world(k).value(robot.model.values.geometry, static_cast<int>(probe_of(k).shape)).against_ground;
        });
      }
      const LimbContact<Real> contact{over.contact(rotate(over.R_WB, probe.centre), probe.radius, surface), Real(body),
                                      probe.shape, none, probe.feature};
      if (body > Robot::spine) {
        const MaskOf<Real> on_sole = Robot::may_have_soles && robot.sole == Real(body);
        pack.append(robot.scratch().contacts, counts.own, live && !on_sole, contact);
        if constexpr (Robot::may_have_soles)
          pack.append(robot.scratch().sole_contacts, counts.sole, live && on_sole, contact);
      } else {
        pack.append(robot.scratch().shared_contacts, counts.shared, live, contact);
      }
    });
  }
}

}  // namespace droves::kernels
