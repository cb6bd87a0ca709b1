#pragma once

#include "kernels/limbs/split_velocities.hpp"

namespace droves::kernels {

/// A sole is a body with many shapes, and so with many contacts. A Y for each would not fit the cache. They share the
/// Y of the body's six directions, and are relaxed against the body's own response, which gives the same result.
template <class Robot>
class LimbSole {
 public:
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;

  DROVES_INLINE explicit LimbSole(const Robot& robot) : robot_(robot) {}

  /// Writes Y and the response, about a point of the sole. In lanes that are not `live` both are zero.
  DROVES_INLINE void build(Mask live, Vec3<Real> origin, const LimbFactor<Robot>& factor,
                           const SplitVelocities<Robot>& velocities) const {
    const auto& pack = robot_.pack;
    const Mat3<Real> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    DROVES_DO_NOT_UNROLL
    for (int half = 0; half < 2; ++half) {
      const Real sign = choose(live, Real(1), Real(0));
      auto&& path = pack.blank(robot_.scratch().sole_paths[half]);
      factor.carry_to_root(
          robot_.sole, half == 0 ? impulses_at(origin, axes, sign) : impulses_about(axes, sign),
          [](int /*j*/) { return Vec3<Real>{}; }, path.y);
      pack.store(robot_.scratch().sole_paths[half], path);
    }
    const auto& linear = pack.load(robot_.scratch().sole_paths[0]);
    const auto& angular = pack.load(robot_.scratch().sole_paths[1]);
    SoleResponse<Real> response{};
    DROVES_UNROLL
    for (int d = 0; d < Robot::dofs; ++d) {
      Spatial<Real> y{linear.y[d], angular.y[d]};
      Spatial<Real> split = y * velocities.sharers(d);
      DROVES_UNROLL
      for (int i = 0; i < 6; ++i) {
        DROVES_UNROLL
        for (int j = 0; j <= i; ++j) response.mobility(i, j) += y[i] * split[j];
      }
    }
    pack.store(robot_.scratch().sole_response, response);
  }

  /// The change of the sole's velocity for an impulse on it, as the sweeps see it.
  [[nodiscard]] DROVES_INLINE Triangle6<Real> mobility() const {
    return robot_.pack.load(robot_.scratch().sole_response).mobility;
  }

  /// The change of its velocity so far.
  [[nodiscard]] DROVES_INLINE Spatial<Real> change(const SplitVelocities<Robot>& velocities) const {
    return {velocities.change(robot_.pack.load(robot_.scratch().sole_paths[0]).y),
            velocities.change(robot_.pack.load(robot_.scratch().sole_paths[1]).y)};
  }

  DROVES_INLINE void apply(const Spatial<Real>& impulse, SplitVelocities<Robot>& velocities) const {
    velocities.template apply<true>(robot_.pack.load(robot_.scratch().sole_paths[0]).y, impulse.linear);
    velocities.template apply<true>(robot_.pack.load(robot_.scratch().sole_paths[1]).y, impulse.angular);
  }

  /// Y^T Y for one impulse, with the whole trunk's mass.
  [[nodiscard]] DROVES_INLINE Real whole_mobility(const Spatial<Real>& impulse) const {
    const auto& linear = robot_.pack.load(robot_.scratch().sole_paths[0]);
    const auto& angular = robot_.pack.load(robot_.scratch().sole_paths[1]);
    Real sum = 0;
    DROVES_UNROLL
    for (int d = 0; d < Robot::dofs; ++d) {
      const Real y = dot(linear.y[d], impulse.linear) + dot(angular.y[d], impulse.angular);
      sum += y * y;
    }
    return sum;
  }

 private:
  const Robot& robot_;
};

/// A change of a sole's velocity, along the axes of one of its contacts.
template <class Real>
DROVES_INLINE Vec3<Real> change_at(const SoleRow<Real>& row, const Spatial<Real>& change) {
  return axes_along(row.normal) * at_point(change, row.lever);
}

/// An impulse along those axes, as it acts on the sole.
template <class Real>
DROVES_INLINE Spatial<Real> impulse_from(const SoleRow<Real>& row, Vec3<Real> impulse) {
  const Vec3<Real> in_world = axes_along(row.normal).transposed_times(impulse);
  return {in_world, cross(row.lever, in_world)};
}

/// The contact's response, from the sole's `mobility`.
template <class Real>
DROVES_INLINE Sym3<Real> response_at(const SoleRow<Real>& row, const Triangle6<Real>& mobility) {
  const Mat3<Real> axes = axes_along(row.normal);
  const auto along = [&](Vec3<Real> axis) {
    return axes * at_point(mobility * Spatial<Real>{axis, cross(row.lever, axis)}, row.lever);
  };
  const Vec3<Real> x = along(axes.x);
  const Vec3<Real> y = along(axes.y);
  return {x.x, y.y, along(axes.z).z, x.y, x.z, y.z};
}

}  // namespace droves::kernels
