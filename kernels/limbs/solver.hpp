#pragma once

#include "kernels/limbs/build_rows.hpp"
#include "kernels/solver/push_out.hpp"
#include "kernels/solver/relax.hpp"
#include "kernels/solver/settling.hpp"

namespace droves::kernels {

/// What the solved rows of a world amount to.
template <class Real>
struct RowSummary {
  MaskOf<Real> touched;       ///< the ground has pushed it
  Real impact;                ///< as `before_impact`
  Real first_slot, end_slot;  ///< of this lane's warm starts
  Real warm_starts;
};

/// Block Gauss-Seidel with momentum (gauss_seidel.hpp) within each limb, and what follows from its solution. If it
/// `steps_aside`, other packs do not wait for a long solve.
template <class Robot, bool steps_aside>
class LimbSolver {
 public:
  using Scalar = typename Robot::Scalar;
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;
  using Access = typename LimbRows<Robot>::Access;

  LimbRows<Robot> rows;
  SplitVelocities<Robot> velocities;

  DROVES_INLINE explicit LimbSolver(const Robot& robot) : rows(robot), robot_(robot) {}

  /// Sweeps the worlds that are `wanted`, and returns which have settled. `tolerance` is as for Settling.
  DROVES_STAGE Mask solve(Mask wanted, const Activity<Real>& activity, Scalar tolerance) {
    // More than a team takes, as these cost far less than handing the step over for its second stage.
    constexpr int most_sweeps = 96;
    const auto& pack = robot_.pack;
    Settling<Real> settling(robot_.model, wanted, activity, tolerance, most_sweeps);
    Momentum<Real> momentum;
    Real factor = 0;
    Real earlier[Robot::dofs]{};
    HeldRow held = hold_first_row(wanted);
    constexpr int many_sweeps = 16;
    int sweeps = 0;
    DROVES_DO_NOT_UNROLL
    while (pack.any_in_step(settling.sweeping())) {
      if (steps_aside && ++sweeps == many_sweeps) pack.step_aside();
      DROVES_UNROLL
      for (int d = 0; d < Robot::dofs; ++d) {
        const Real now = velocities.w[d];
        velocities.w[d] = now + (now - earlier[d]) * factor;
        earlier[d] = now;
      }
      const SweepChange<Real> changed = sweep(settling.sweeping(), factor, held);
      factor = momentum.after_sweep(changed.squares);
      settling.after_sweep(changed.residual);
      factor = choose(settling.sweeping(), factor, Real(0));
    }
    if (sweeps >= many_sweeps) pack.step_back();
    if constexpr (holds_a_row) {
      if (wanted && rows.counts.own > 0) pack.store(robot_.scratch().impulses[0], held.impulse);
    }
    return settling.settled();
  }

  /// `shifted` is whether the world has overlaps to push out.
  DROVES_INLINE RowSummary<Real> summarise(Mask shifted) {
    const auto& pack = robot_.pack;
    Mask touched = false;
    Real impact = boundless<Real>;
    Real count = 0;
    const auto include = [&](Mask live, Mask with_ground, const auto& row, const RowImpulse<Real>& impulse) {
      const Mask pushes = live && impulse.now.x > 0;
      touched = touched || (with_ground && (pushes || (live && shifted)));
      if (robot_.model.bouncy) impact = choose(pushes, smaller(impact, row.impact), impact);
      count += choose(pushes, Real(1), Real(0));
    };
    rows.template for_each_joint<Access::read>(true, [&](Mask live, auto& /*own*/, Real* /*y*/, auto& impulse) {
      count += choose(live && !within(impulse.now, Real(0)), Real(1), Real(0));
    });
    rows.template for_each_own<Access::read>(
        true, velocities, [&](Mask live, auto& /*listed*/, auto& row, auto& impulse, Vec3<Real> /*change*/) {
          include(live, true, row, impulse);
        });
    rows.template for_each_shared<Access::read>(true, [&](int i, Mask live, auto& row, auto& impulse) {
      include(live && robot_.is_limb(0), pack.load(robot_.scratch().shared_contacts[i]).other_shape < 0, row, impulse);
    });
    if (robot_.model.bouncy) impact = -pack.largest(-impact);
    const Real own_count = count;
    const Real first_slot = sum_before(count);
    return {pack.any(touched), choose(impact < boundless<Real>, impact, Real(0)), first_slot, first_slot + own_count,
            count};
  }

  /// Writes the warm starts of the worlds that are `wanted`, from `slot` on. Returns this lane's residual if it is
  /// asked for.
  DROVES_STAGE Real remember(Mask wanted, Real slot, bool with_residual) {
    const auto& pack = robot_.pack;
    auto& scratch = robot_.scratch();
    Real residual = 0;
    const auto keep = [&](Mask pushes, auto warm_of, const ContactSite<Real>& site) {
      pack.each(pushes, [&](int k) {
        keep_warm_start(robot_.world(k), static_cast<int>(pack.at(slot, k)), warm_of(k), pack.at(site, k));
      });
      slot += choose(pushes, Real(1), Real(0));
    };
    const auto keep_contact = [&](Mask live, const LimbContact<Real>& contact, const auto& row, Vec3<Real> impulse,
                                  Vec3<Real> change) {
      if (with_residual)
        residual = choose(
            live, larger(residual, speed_of(row.terms, relax_contact(row.terms, impulse, change) - impulse)), residual);
      Recalled<Real> warm{axes_along(contact.at.normal).transposed_times(impulse), {row.slip[0], row.slip[1]}};
      move_anchor(robot_.model, row.terms, impulse, change, warm.slip);
      keep(live && impulse.x > 0,
           [&](int k) {
             const Recalled<Scalar> own = pack.at(warm, k);
             return WarmStart<Scalar>{id_of(pack, contact, k).bits, {own.slip[0], own.slip[1]}, own.impulse};
           },
           {contact.at.point, contact.at.normal});
    };
    pack.sync();  // all lanes have recalled theirs
    rows.template for_each_joint<Access::read>(wanted, [&](Mask live, auto& own, Real* y, auto& impulse) {
      if (with_residual) {
        const Vec3<Real> step = relax_joint(own.terms, own.range, impulse.now, velocities.change(y)) - impulse.now;
        residual = choose(live, larger(residual, speed_of_joint_step(own.terms, step)), residual);
      }
      keep(live && !within(impulse.now, Real(0)),
           [&](int k) {
             return WarmStart<Scalar>{
                 RowId::of_joint(static_cast<int>(pack.at(own.joint, k))).bits, {0, 0}, pack.at(impulse.now, k)};
           },
           {});
    });
    rows.template for_each_own<Access::read>(wanted, velocities,
                                             [&](Mask live, auto& listed, auto& row, auto& impulse, Vec3<Real> change) {
                                               keep_contact(live, pack.load(listed), row, impulse.now, change);
                                             });
    rows.template for_each_shared<Access::read>(wanted, [&](int i, Mask live, auto& row, auto& impulse) {
      keep_contact(live && robot_.is_limb(0), pack.load(scratch.shared_contacts[i]), row, impulse.now,
                   rows.shared_change(velocities, row));
    });
    pack.sync();
    return residual;
  }

  /// Solves the rows of the worlds that are `wanted` once more (push_out.hpp), and writes each joint's
  /// shift. Returns the root's. The rows are spent.
  DROVES_STAGE Spatial<Real> push_out(Mask wanted, const LimbFactor<Robot>& factor, const Activity<Real>& activity) {
    const auto& model = robot_.model;
    rows.template for_each_joint<Access::rewrite>(wanted, [&](Mask /*live*/, auto& own, Real* y, auto& impulse) {
      turn_to_push_out(model, velocities.change(y), own.terms, own.range);
      impulse = {};
    });
    rows.template for_each_own<Access::rewrite>(
        wanted, velocities, [&](Mask /*live*/, auto& /*listed*/, auto& row, auto& impulse, Vec3<Real> change) {
          turn_to_push_out(model, change.x, row.overlap, row.terms);
          impulse = {};
        });
    rows.template for_each_shared<Access::rewrite>(wanted, [&](int /*i*/, Mask /*live*/, auto& row, auto& impulse) {
      turn_to_push_out(model, rows.shared_change(velocities, row).x, row.overlap, row.terms);
      impulse = {};
    });
    DROVES_UNROLL
    for (Real& w : velocities.w) w = 0;
    solve(wanted, activity, push_out_tolerance(model));

    Real fastest_dof = 0;
    const auto shift_of = [&](int j) -> Real& {
      return robot_.pack.field(robot_.fast().pivot(j), &LimbPivot<Real>::shift);
    };
    Spatial<Real> of_root = factor.back_substitute(
        velocities.w, [&](int j, Real speed, Real /*inverse_pivot*/, const Spatial<Real>& /*change*/) {
          shift_of(j) = speed;
          fastest_dof = larger(fastest_dof, abs(speed));
        });
    DROVES_UNROLL
    for (int d = 0; d < 6; ++d) fastest_dof = larger(fastest_dof, abs(of_root[d]));
    const Real time = push_out_time(model, robot_.pack.largest(fastest_dof));
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) shift_of(j) = choose(wanted, shift_of(j) * time, Real(0));
    return choose(wanted, of_root * time, Spatial<Real>{});
  }

 private:
  static constexpr bool holds_a_row = Robot::Pack::has_many_registers && Robot::joints <= 3;

  /// The first contact's row, which stays in registers during the sweeps if it fits there. It is all
  /// zeros in a lane that has none.
  struct FirstRow {
    typename LimbRows<Robot>::ContactRow row;
    RowImpulse<Real> impulse;
  };
  struct NoRow {};
  using HeldRow = std::conditional_t<holds_a_row, FirstRow, NoRow>;

  [[nodiscard]] DROVES_INLINE HeldRow hold_first_row([[maybe_unused]] Mask wanted) const {
    if constexpr (holds_a_row) {
      if (wanted && rows.counts.own > 0)
        return {robot_.pack.load(robot_.scratch().rows[0]), robot_.pack.load(robot_.scratch().impulses[0])};
    }
    return {};
  }
  static DROVES_INLINE Real speed_of(const ContactTerms<Real>& terms, Vec3<Real> step) {
    return speed_of_contact_step(terms.normal_mass, terms.tangent_mass, step);
  }

  /// Returns the sum of `count` over the limbs before this one, and replaces it by that over all.
  DROVES_INLINE Real sum_before(Real& count) const {
    const auto& pack = robot_.pack;
    Real before = 0;
    const auto add = [&](Real other, unsigned later_limbs) {
      before += choose(pack.is_among(later_limbs), other, Real(0));
      count += other;
    };
    if constexpr (Robot::Pack::limbs > 1) add(pack.template beside<1>(count), 0b10101010);
    if constexpr (Robot::Pack::limbs > 2) add(pack.template beside<2>(count), 0b11001100);
    if constexpr (Robot::Pack::limbs > 4) add(pack.template beside<4>(count), 0b11110000);
    return before;
  }

  /// One pass over the rows, with the same result in all lanes. w has been moved ahead by `factor` times the last
  /// sweep's change, and each impulse follows when its turn comes.
  DROVES_INLINE SweepChange<Real> sweep(Mask sweeping, Real factor, HeldRow& held) {
    SweepChange<Real> changed;
    const auto relax = [&](Mask live, RowImpulse<Real>& impulse, auto next_of) {
      const Vec3<Real> ahead = impulse.now + (impulse.now - impulse.earlier) * factor;
      const Vec3<Real> next = choose(live, next_of(ahead), ahead);
      impulse = {next, impulse.now};
      const Vec3<Real> step = next - ahead;
      changed.squares = changed.squares + step.x * step.x + step.y * step.y + step.z * step.z;
      return step;
    };
    velocities.agree();
    rows.template for_each_joint<Access::relax>(sweeping, [&](Mask live, auto& own, Real* y, auto& impulse) {
      const Vec3<Real> step = relax(live, impulse, [&](Vec3<Real> ahead) {
        return relax_joint(own.terms, own.range, ahead, velocities.change(y));
      });
      changed.residual = larger(changed.residual, speed_of_joint_step(own.terms, step));
      velocities.template apply<true>(y, step.x + step.y + step.z);
    });
    const auto relax_own = [&](int /*i*/, Mask live, auto& row, auto& impulse) {
      const Vec3<Real> step = relax(
          live, impulse, [&](Vec3<Real> ahead) { return relax_contact(row.terms, ahead, velocities.change(row.y)); });
      changed.residual = larger(changed.residual, speed_of(row.terms, step));
      velocities.template apply<true>(row.y, step);
    };
    if constexpr (holds_a_row) relax_own(0, sweeping, held.row, held.impulse);
    rows.template for_each_contact<Access::relax>(sweeping, relax_own, holds_a_row ? 1 : 0);
    rows.with_sole(sweeping, [&](Mask has_some, const LimbSole<Robot>& sole) {
      const Triangle6<Real> mobility = sole.mobility();
      Spatial<Real> change = sole.change(velocities);
      Spatial<Real> sum{};
      rows.template for_each_of_sole<Access::relax>(has_some, [&](int /*i*/, Mask live, auto& row, auto& impulse) {
        const Vec3<Real> step = relax(
            live, impulse, [&](Vec3<Real> ahead) { return relax_contact(row.terms, ahead, change_at(row, change)); });
        changed.residual = larger(changed.residual, speed_of(row.terms, step));
        const Spatial<Real> on_sole = impulse_from(row, step);
        change = change + mobility * on_sole;
        sum = sum + on_sole;
      });
      sole.apply(sum, velocities);
    });
    velocities.merge(robot_);
    changed = {robot_.pack.sum(changed.squares), robot_.pack.largest(changed.residual)};
    rows.template for_each_shared<Access::relax>(sweeping, [&](int /*i*/, Mask live, auto& row, auto& impulse) {
      const Vec3<Real> change = rows.shared_change(velocities, row);
      const Vec3<Real> step =
          relax(live, impulse, [&](Vec3<Real> ahead) { return relax_contact(row.terms, ahead, change); });
      changed.residual = larger(changed.residual, speed_of(row.terms, step));
      velocities.template apply<false>(row.y, step);
    });
    return changed;
  }

  const Robot& robot_;
};

}  // namespace droves::kernels
