#pragma once

#include "kernels/limbs/rows.hpp"
#include "kernels/solver/contact_row.hpp"
#include "kernels/solver/tolerance.hpp"
#include "kernels/solver/warm_start.hpp"

namespace droves::kernels {

/// A WarmStart without its id.
template <class Real>
struct Recalled {
  Vec3<Real> impulse;
  Real slip[2];
};

/// `recall` of `id_of(k)` in the lanes where it is `wanted`, and zeros in the others. A row that is the lane's `own`
/// was so in the last step too.
template <class Robot, class IdOf>
DROVES_INLINE Recalled<typename Robot::Real> recall_where(const Robot& robot, const LimbState<Robot>& state,
                                                          typename Robot::Mask wanted, bool own, IdOf id_of) {
  const auto& pack = robot.pack;
  Recalled<typename Robot::Real> result{};
  pack.each(wanted, [&](int k) {
    const int first = own ? static_cast<int>(pack.at(state.first_own_warm_start, k)) : 0;
    const int end = static_cast<int>(own ? pack.at(state.own_warm_starts_end, k) : pack.at(state.warm_starts, k));
    const auto warm = recall(robot.world(k), end, id_of(k), first);
    pack.put(result, k, Recalled<typename Robot::Scalar>{warm.impulse, {warm.slip[0], warm.slip[1]}});
  });
  return result;
}

template <class Pack, class Real>
DROVES_INLINE RowId id_of(const Pack& pack, const LimbContact<Real>& contact, int k) {
  const auto whole = [&](const Real& number) { return static_cast<int>(pack.at(number, k)); };
  return RowId::of_contact(whole(contact.shape), whole(contact.other_shape), whole(contact.feature));
}

/// Makes rows of the listed contacts and joints, and applies the last step's impulses. A slot that is not live gets a
/// row that has no Y and no mass, and so takes no impulse.
template <class Robot>
class RowBuilder {
 public:
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;
  using Rows = LimbRows<Robot>;
  using ContactRow = typename Rows::ContactRow;

  Activity<Real> activity;  ///< of the world
  Mask has_rows = false;    ///< the world does
  Real deepest_body = 0;    ///< of this lane's that have a contact
  Mask overlaps = false;    ///< one of this lane's rows has something to push out

  DROVES_STAGE RowBuilder(const Robot& robot, const LimbState<Robot>& state, const LimbFactor<Robot>& factor,
                          Vec3<Real> gravity, Rows& rows, SplitVelocities<Robot>& velocities)
      : robot_(robot), state_(state), factor_(factor), gravity_(gravity), velocities_(velocities) {
    const auto& pack = robot.pack;
    const Mask active = rows.counts.own + rows.counts.sole + rows.joint_count > 0;
    has_rows = pack.any(active) || rows.counts.shared > 0;
    velocities.split(robot, active);
    rows.template for_each_joint<Rows::Access::create>(
        true, [&](Mask live, auto& own, Real* y, auto& impulse) { build_joint(live, own, y, impulse); });
    rows.template for_each_contact<Rows::Access::create>(
        true, [&](int i, Mask live, auto& row, auto& impulse) { build_contact(i, live, row, impulse); });
    rows.with_sole(true, [&](Mask live, const LimbSole<Robot>& sole) { build_sole(live, sole, rows); });
    velocities.merge(robot);
    rows.template for_each_shared<Rows::Access::create>(
        true, [&](int i, Mask live, auto& row, auto& impulse) { build_shared(i, live, row, impulse); });
    activity = {pack.largest(activity.hit_speed), pack.largest(activity.sliding_speed),
                pack.largest(activity.joint_speed)};
  }

 private:
  /// Of the fastest joint that moves a body.
  [[nodiscard]] DROVES_INLINE Real path_speed(Real body) const {
    Real speed = 0;
    DROVES_UNROLL
    for (int j = 0; j < Robot::joints; ++j) {
      const Real velocity = robot_.pack.field(robot_.fast().states[j], &LimbJointState<Real>::velocity);
      speed = choose(robot_.moves(j, body), larger(speed, abs(velocity)), speed);
    }
    return speed;
  }

  /// As `Activity::parting_allowance`.
  [[nodiscard]] DROVES_INLINE Real allowance(Real joint_speed) const {
    return choose(state_.warm_starts > 0, limb_allowance(joint_speed), Real(0));
  }

  DROVES_INLINE void build_joint(Mask live, LimbJointTerms<Real>& own, Real* y, RowImpulse<Real>& impulse) {
    own = choose(live, own, LimbJointTerms<Real>{});
    const Recalled<Real> warm = recall_where(robot_, state_, live, /*own=*/true, [&](int k) {
      return RowId::of_joint(static_cast<int>(robot_.pack.at(own.joint, k)));
    });
    factor_.carry_to_root(
        own.body, Impulses<Real>{},
        [&](int j) {
          const Real inverse_pivot = robot_.pack.field(robot_.fast().pivot(j), &LimbPivot<Real>::inverse_pivot);
          return choose(own.body == Real(j + 1), inverse_pivot, Real(0));
        },
        y);
    Real mobility = 0;
    DROVES_UNROLL
    for (int d = 0; d < Robot::dofs; ++d) mobility += y[d] * velocities_.sharers(d) * y[d];
    set_mobility(mobility, own.terms, own.range);
    impulse.now = impulse.earlier = first_impulse(own.terms, warm.impulse);

    const Real speed = path_speed(own.body);
    if (anywhere(own.range.overlap != 0)) [[unlikely]] {
      Real whole_mobility = 0;
      DROVES_UNROLL
      for (int d = 0; d < Robot::dofs; ++d) whole_mobility += y[d] * y[d];
      recover(robot_.model, own.terms, warm.impulse.z * whole_mobility, allowance(speed), own.range);
      overlaps = overlaps || own.range.overlap != 0;
    }
    activity.joint_speed = larger(activity.joint_speed, speed);
    activity.include_speeds(own.terms, own.range);
    velocities_.template apply<true>(y, impulse.now.x + impulse.now.y + impulse.now.z);
  }

  /// A listed contact, or for a slot that is not live one that does nothing.
  template <class Cell>
  [[nodiscard]] DROVES_INLINE LimbContact<Real> listed(Cell& place, Mask live) const {
    return choose(live, robot_.pack.load(place), LimbContact<Real>{{{}, 0, {0, 0, 1}, 0, {}, 0}, 0, 0, none, 0});
  }

  /// Y for a contact that pushes `body` with `sign`.
  DROVES_INLINE void carry(Real body, const ContactPoint<Real>& at, Real sign, Vec3<Real>* y) const {
    factor_.carry_to_root(
        body, impulses_at(at.point, axes_along(at.normal), sign), [](int /*j*/) { return Vec3<Real>{}; }, y);
  }

  /// Y^T Y over some dofs.
  template <int first, int end>
  static DROVES_INLINE Sym3<Real> response_over(const Vec3<Real>* y) {
    Sym3<Real> A{};
    DROVES_UNROLL
    for (int d = first; d < end; ++d) A = add_square(A, y[d]);
    return A;
  }

  DROVES_INLINE void build_contact(int i, Mask live, ContactRow& row, RowImpulse<Real>& impulse) {
    const LimbContact<Real> contact = listed(robot_.scratch().contacts[i], live);
    const Recalled<Real> warm =
        recall_where(robot_, state_, live, /*own=*/true, [&](int k) { return id_of(robot_.pack, contact, k); });
    deepest_body = larger(deepest_body, contact.body);
    carry(contact.body, contact.at, choose(live, Real(1), Real(0)), row.y);
    const Sym3<Real> of_root = response_over<0, 6>(row.y);
    const Sym3<Real> of_limb = response_over<Robot::trunk_dofs, Robot::dofs>(row.y);
    Sym3<Real> A = of_limb + of_root * velocities_.sharers(0);
    Real whole_mobility = of_limb.xx + of_root.xx;
    DROVES_UNROLL
    for (int d = 6; d < Robot::trunk_dofs; ++d) {
      A = A + add_square({}, row.y[d]) * velocities_.sharers(d);
      whole_mobility += row.y[d].x * row.y[d].x;
    }
    complete(
        contact, warm, A, [&] { return whole_mobility; }, path_speed(contact.body), row, impulse);
    velocities_.template apply<true>(row.y, impulse.now);
  }

  DROVES_INLINE void build_sole(Mask has_some, const LimbSole<Robot>& sole, Rows& rows) {
    auto& scratch = robot_.scratch();
    const Vec3<Real> origin = listed(scratch.sole_contacts[0], has_some).at.point;
    sole.build(has_some, origin, factor_, velocities_);
    const Real body = choose(has_some, robot_.sole, Real(0));
    deepest_body = larger(deepest_body, body);
    const Real speed = path_speed(body);
    const Triangle6<Real> mobility = sole.mobility();
    Spatial<Real> sum{};
    rows.template for_each_of_sole<Rows::Access::create>(
        has_some, [&](int i, Mask live, SoleRow<Real>& row, auto& impulse) {
          const LimbContact<Real> contact = listed(scratch.sole_contacts[i], live);
          const Recalled<Real> warm =
              recall_where(robot_, state_, live, /*own=*/true, [&](int k) { return id_of(robot_.pack, contact, k); });
          row.lever = contact.at.point - origin;
          row.normal = contact.at.normal;
          complete(
              contact, warm, choose(live, response_at(row, mobility), Sym3<Real>{}),
              [&] {
                return sole.whole_mobility(impulse_from<Real>(row, {1, 0, 0}));
              },
              speed, row, impulse);
          sum = sum + impulse_from(row, impulse.now);
        });
    sole.apply(sum, velocities_);
  }

  DROVES_INLINE void build_shared(int i, Mask live, ContactRow& row, RowImpulse<Real>& impulse) {
    const auto& pack = robot_.pack;
    const LimbContact<Real> contact = listed(robot_.scratch().shared_contacts[i], live);
    const Recalled<Real> warm =
        recall_where(robot_, state_, live, /*own=*/false, [&](int k) { return id_of(pack, contact, k); });
    DROVES_UNROLL
    for (Vec3<Real>& y : row.y) y = {};
    Real speed = 0;
    DROVES_DO_NOT_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Real shape = side == 0 ? contact.shape : contact.other_shape;
      Real body = none;
      pack.each(live && shape >= 0, [&](int k) {
        const LimbPlace place = robot_.tables.places[static_cast<int>(pack.at(shape, k))];
        if (place.limb == pack.limb(k)) pack.put(body, k, static_cast<typename Robot::Scalar>(place.body));
      });
      Vec3<Real> y[Robot::dofs];
      carry(body, contact.at, choose(body >= 0, Real(side == 0 ? 1 : -1), Real(0)), y);
      DROVES_UNROLL
      for (int d = 0; d < Robot::dofs; ++d) row.y[d] = row.y[d] + y[d];
      speed = larger(speed, path_speed(body));
      deepest_body = larger(deepest_body, body);
    }
    DROVES_UNROLL
    for (int d = 0; d < Robot::trunk_dofs; ++d) row.y[d] = sum_over(pack, row.y[d]);
    const Sym3<Real> A = response_over<0, Robot::trunk_dofs>(row.y) +
                         sum_over(pack, response_over<Robot::trunk_dofs, Robot::dofs>(row.y));
    complete(
        contact, warm, A, [&] { return A.xx; }, pack.largest(speed), row, impulse);
    velocities_.template apply<false>(row.y, impulse.now);
  }

  /// `A` is the response that the sweeps see, and `whole_mobility()` the true one along the normal.
  template <class WholeMobility, class Row>
  DROVES_INLINE void complete(const LimbContact<Real>& contact, const Recalled<Real>& warm, const Sym3<Real>& A,
                              WholeMobility whole_mobility, Real joint_speed, Row& row, RowImpulse<Real>& impulse) {
    const auto& model = robot_.model;
    const Landing<Real> landing =
        landing_of(model, contact.at, gravity_, choose(contact.other_shape < 0, Real(1), Real(0)));
    Vec3<Real> velocity = contact.at.velocity;
    velocity.x -= landing.parting_speed;
    row.terms = contact_terms(model, velocity, contact.at.friction, warm.slip, A, Real(robot_.tables.least_mobility));
    impulse.now = impulse.earlier = first_impulse(row.terms, axes_along(contact.at.normal) * warm.impulse);
    row.slip[0] = warm.slip[0];
    row.slip[1] = warm.slip[1];
    row.impact = landing.impact;
    row.overlap = 0;
    if (anywhere(landing.overlap > 0)) {
      const Real allowed = allowance(joint_speed);
      const bool needs_load = anywhere(correction_share<Real> * landing.overlap * model.inverse_h > allowed);
      row.overlap =
          recover(model, landing.overlap, needs_load ? impulse.now.x * whole_mobility() : Real(0), allowed, row.terms);
      overlaps = overlaps || row.overlap > 0;
    }
    activity.joint_speed = larger(activity.joint_speed, joint_speed);
    activity.include_speeds(row.terms);
  }

  const Robot& robot_;
  const LimbState<Robot>& state_;
  const LimbFactor<Robot>& factor_;
  Vec3<Real> gravity_;
  SplitVelocities<Robot>& velocities_;
};

}  // namespace droves::kernels
