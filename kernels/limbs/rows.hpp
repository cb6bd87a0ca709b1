#pragma once

#include "kernels/limbs/collision.hpp"
#include "kernels/limbs/sole.hpp"

namespace droves::kernels {

/// A lane's rows. Those of its joints, its sole's contacts and its limb's other contacts with the ground are its own. A
/// contact of the trunk, or between two bodies, is shared: each lane has the whole trunk's part of Y, and its own
/// limb's.
template <class Robot>
class LimbRows {
 public:
  using Scalar = typename Robot::Scalar;
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;
  using ContactRow = LimbContactRow<Real, Robot::dofs>;

  /// What a pass does to the rows in memory.
  enum class Access { read, relax, rewrite, create };

  Real joint_count = 0;
  ContactCounts<Real> counts;

  DROVES_INLINE explicit LimbRows(const Robot& robot) : robot_(robot) {}

  /// Calls `work(i, live, row, impulse)` for the own contacts of the worlds that are `wanted`, as the pack's `where`.
  template <Access access, class Work>
  DROVES_INLINE void for_each_contact(Mask wanted, Work work, int first = 0) {
    auto& scratch = robot_.scratch();
    robot_.pack.for_slots(first, choose(wanted, counts.own, Real(0)), [&](int i, Mask live) {
      visit<access>(scratch.rows[i], scratch.impulses[i],
                    [&](auto& row, auto& impulse) { work(i, live, row, impulse); });
    });
  }

  /// The same for the sole's.
  template <Access access, class Work>
  DROVES_INLINE void for_each_of_sole(Mask wanted, Work work) {
    auto& scratch = robot_.scratch();
    robot_.pack.for_slots(0, choose(wanted, counts.sole, Real(0)), [&](int i, Mask live) {
      visit<access>(scratch.sole_rows[i], scratch.sole_impulses[i],
                    [&](auto& row, auto& impulse) { work(i, live, row, impulse); });
    });
  }

  /// As the pack's `where`, for the lanes that have contacts on a sole.
  template <class Work>
  DROVES_INLINE void with_sole(Mask wanted, Work work) const {
    if constexpr (Robot::may_have_soles)
      robot_.pack.where(wanted && counts.sole > 0, [&](Mask live) { work(live, LimbSole<Robot>(robot_)); });
  }

  /// Calls `work(live, listed, row, impulse, change)` for all own contacts, with the cell of the LimbContact and Y^T w.
  template <Access access, class Work>
  DROVES_INLINE void for_each_own(Mask wanted, const SplitVelocities<Robot>& velocities, Work work) {
    auto& scratch = robot_.scratch();
    for_each_contact<access>(wanted, [&](int i, Mask live, auto& row, auto& impulse) {
      work(live, scratch.contacts[i], row, impulse, velocities.change(row.y));
    });
    with_sole(wanted, [&](Mask has_some, const LimbSole<Robot>& sole) {
      const Spatial<Real> change = sole.change(velocities);
      for_each_of_sole<access>(has_some, [&](int i, Mask live, auto& row, auto& impulse) {
        work(live, scratch.sole_contacts[i], row, impulse, change_at(row, change));
      });
    });
  }

  /// The same as `for_each_contact` with `work(live, terms, y, impulse)` for the joints.
  template <Access access, class Work>
  DROVES_INLINE void for_each_joint(Mask wanted, Work work) {
    const auto& pack = robot_.pack;
    auto& scratch = robot_.scratch();
    pack.for_slots(0, choose(wanted, joint_count, Real(0)), [&](int i, Mask live) {
      auto&& own = pack.load(scratch.joint_terms[i]);
      visit<access>(scratch.joint_paths[i], scratch.joint_impulses[i],
                    [&](auto& path, auto& impulse) { work(live, own, path.y, impulse); });
      if (access >= Access::rewrite) pack.store(scratch.joint_terms[i], own);
    });
  }

  /// As `for_each_contact` for the shared ones, but all lanes call `work`, so that it may use the pack.
  template <Access access, class Work>
  DROVES_INLINE void for_each_shared(Mask wanted, Work work) {
    auto& scratch = robot_.scratch();
    const Real count = choose(wanted, counts.shared, Real(0));
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < most_shared_; ++i) {
      visit<access>(scratch.shared_rows[i], scratch.shared_impulses[i],
                    [&](auto& row, auto& impulse) { work(i, count > Real(i), row, impulse); });
    }
  }

  /// Called once the counts are known. Returns the worlds whose contacts do not fit; those then have none.
  DROVES_INLINE Mask close_lists() {
    const Mask crowded = robot_.pack.any(larger(counts.own, counts.sole) > Real(Robot::Scratch::most_own) ||
                                         counts.shared > Real(Robot::Scratch::most_shared));
    counts = choose(crowded, ContactCounts<Real>{}, counts);
    for (most_shared_ = 0; robot_.pack.any_in_step(counts.shared > Real(most_shared_));) ++most_shared_;
    return crowded;
  }

  /// Y^T w of a shared row.
  [[nodiscard]] DROVES_INLINE Vec3<Real> shared_change(const SplitVelocities<Robot>& velocities,
                                                       const ContactRow& row) const {
    return velocities.template change_over<0, Robot::trunk_dofs>(row.y) +
           sum_over(robot_.pack, velocities.template change_over<Robot::trunk_dofs, Robot::dofs>(row.y));
  }

 private:
  template <Access access, class RowCell, class ImpulseCell, class Work>
  DROVES_INLINE void visit(RowCell& row_place, ImpulseCell& impulse_place, Work work) const {
    const auto& pack = robot_.pack;
    auto&& row = access == Access::create ? pack.blank(row_place) : pack.load(row_place);
    auto&& impulse = access == Access::create ? pack.blank(impulse_place) : pack.load(impulse_place);
    work(row, impulse);
    if (access >= Access::relax) pack.store(impulse_place, impulse);
    if (access >= Access::rewrite) pack.store(row_place, row);
  }

  const Robot& robot_;
  int most_shared_ = 0;  ///< of any world in the pack
};

}  // namespace droves::kernels
