#pragma once

#include "kernels/limbs/dynamics.hpp"

// The limbs relax their rows at the same time. So that this converges, each sees only its share of the trunk's mass;
// the solution is still that of the whole (Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel
// Rigid Body Simulation", 2012).
namespace droves::kernels {

/// A lane's view of w = L dv. Between two `merge`s it sees only its own rows' impulses, and those act on its share of
/// the trunk's mass.
template <class Robot>
class SplitVelocities {
 public:
  using Real = typename Robot::Real;

  Real w[Robot::dofs];

  /// Shares the trunk out among the lanes that are `active`, and takes w as agreed.
  DROVES_INLINE void split(const Robot& robot, MaskOf<Real> active) {
    DROVES_UNROLL
    for (int level = 0; level <= Robot::spine; ++level) {
      const MaskOf<Real> reaches = level == 0 ? active : active && robot.attachment >= Real(level);
      sharers_[level] = larger(robot.pack.sum(choose(reaches, Real(1), Real(0))), Real(1));
      shares_[level] = quick_quotient(Real(1), sharers_[level]);
    }
    agree();
  }

  /// All lanes have the same w for the trunk.
  DROVES_INLINE void agree() {
    DROVES_UNROLL
    for (int d = 0; d < Robot::trunk_dofs; ++d) agreed_[d] = w[d];
  }

  /// Adds up what the lanes have done to the trunk since they agreed.
  DROVES_INLINE void merge(const Robot& robot) {
    if constexpr (Robot::Pack::limbs > 1) {
      DROVES_UNROLL
      for (int d = 0; d < Robot::trunk_dofs; ++d)
        w[d] = agreed_[d] + robot.pack.sum(w[d] - agreed_[d]) * shares_[level_of(d)];
    }
  }

  /// Y^T w over the dofs from `first` to `end`.
  template <int first, int end, class Part>
  [[nodiscard]] DROVES_INLINE Part change_over(const Part* y) const {
    Part sum = y[first] * w[first];
    DROVES_UNROLL
    for (int d = first + 1; d < end; ++d) sum = sum + y[d] * w[d];
    return sum;
  }

  /// Y^T w, in two sums that need not wait for each other.
  template <class Part>
  [[nodiscard]] DROVES_INLINE Part change(const Part* y) const {
    return change_over<0, Robot::trunk_dofs>(y) + change_over<Robot::trunk_dofs, Robot::dofs>(y);
  }

  /// w += Y impulse. A row that is not `split` acts on the whole trunk, and all lanes apply it.
  template <bool is_split, class Part>
  DROVES_INLINE void apply(const Part* y, Part impulse) {
    DROVES_UNROLL
    for (int d = 0; d < Robot::dofs; ++d) {
      const Part own = is_split && d < Robot::trunk_dofs ? impulse * sharers(d) : impulse;
      if constexpr (std::is_same_v<Part, Real>) {
        w[d] = w[d] + y[d] * own;
      } else {
        w[d] = w[d] + y[d].x * own.x + y[d].y * own.y + y[d].z * own.z;
      }
    }
  }

  /// How many times lighter than it is a dof seems to this lane's own rows.
  [[nodiscard]] DROVES_INLINE Real sharers(int dof) const {
    return Robot::Pack::limbs == 1 || dof >= Robot::trunk_dofs ? Real(1) : sharers_[level_of(dof)];
  }

 private:
  static constexpr DROVES_INLINE int level_of(int dof) { return dof < 6 ? 0 : dof - 5; }

  Real agreed_[Robot::trunk_dofs];
  Real shares_[1 + Robot::spine];   ///< the inverses of `sharers_`
  Real sharers_[1 + Robot::spine];  ///< of the root, and of each joint of the spine
};

}  // namespace droves::kernels
