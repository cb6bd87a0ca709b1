#pragma once

#include "kernels/solver/tolerance.hpp"

namespace droves::kernels {

/// What a sweep changed.
template <class Real>
struct SweepChange {
  Real squares = 0;   ///< the sum of those of the impulses' changes
  Real residual = 0;  ///< [m/s or rad/s]
};

/// Nesterov's momentum, which restarts whenever a sweep changes more than the one before.
template <class Real>
class Momentum {
 public:
  /// The multiple of a sweep's change by which the next one starts ahead. It is 0 after the first sweep of a run.
  DROVES_INLINE Real after_sweep(Real squares) {
    run_ = choose(squares > squares_, Real(0), run_ + 1);
    squares_ = squares;
    return quick_quotient(larger(run_ - 1, Real(0)), run_ + 2);
  }

 private:
  Real run_ = 0;  ///< sweeps since the last restart
  Real squares_ = boundless<Real>;
};

/// Follows a world's sweeps, and says when they end. All lanes keep the same.
template <class Real>
class Settling {
 public:
  /// `tolerance` may be 0, for what the activity allows. The automatic solver stops after `most_sweeps`.
  DROVES_INLINE Settling(const ConstantsFor<Real>& model, MaskOf<Real> has_rows, Activity<Real> activity,
                         ScalarOf<Real> tolerance, int most_sweeps)
      : automatic_(model.solver == Solver::automatic),
        last_sweep_(automatic_ ? most_sweeps : (model.solver == Solver::pgs ? model.iterations : 0)),
        residual_(choose(has_rows, boundless<Real>, Real(0))),
        sweeping_(has_rows && last_sweep_ > 0) {
    // A stack at rest may stand beside something that moves. The sweeps do not tell them apart, but the islands will.
    const bool has_stacks = automatic_ && activity.stacked_rows > 0 && model.moving_trees > 2;
    if (has_stacks) activity = {0, 0, 0, activity.stacked_rows, false};
    usual_sweeps_ = activity.limbs_only ? 6 : 8;
    aim_ = tolerance > 0 ? Real(tolerance) : activity.aim();
    tolerance_ = tolerance > 0 ? Real(tolerance) : activity.tolerance();
    // Among many trees a sweep costs little beside the second stage.
    ends_on_stall_ = has_stacks && !model.parallel_rows;
  }

  [[nodiscard]] DROVES_INLINE MaskOf<Real> sweeping() const { return sweeping_; }
  [[nodiscard]] DROVES_INLINE MaskOf<Real> settled() const { return residual_ <= tolerance_; }

  DROVES_INLINE void after_sweep(Real residual) {
    ++sweeps_;
    const MaskOf<Real> stalled = ends_on_stall_ && sweeps_ > 3 && residual > Real(0.8) * earlier_residual_;
    const MaskOf<Real> enough = residual <= (sweeps_ < usual_sweeps_ ? aim_ : tolerance_);
    earlier_residual_ = residual_;
    residual_ = choose(sweeping_, residual, residual_);
    sweeping_ = sweeping_ && sweeps_ < last_sweep_ && !(automatic_ && (enough || stalled));
  }

 private:
  bool automatic_;
  int last_sweep_;
  Real residual_;
  MaskOf<Real> sweeping_;
  int usual_sweeps_ = 0;  ///< until then only the aim is enough
  Real aim_ = 0;
  Real tolerance_ = 0;
  bool ends_on_stall_ = false;
  int sweeps_ = 0;
  Real earlier_residual_ = 0;
};

}  // namespace droves::kernels
