#pragma once

#include "kernels/solver/row_share.hpp"

namespace droves::kernels {

/// Goes through a world's rows, one in each turn. A turn must wait for the w that the one before leaves, but for
/// nothing else: a row's entries are read a turn ahead, and their number two. They lie in the order of the rows, with
/// no gaps, and every row has some.
template <Residence residence, class Team, class Real>
class RowTurns {
 public:
  DROVES_INLINE RowTurns(Team team, const World<Real>& world, int rows)
      : rows_(rows),
        entries_passed_(count_of(world, 0)),
        next_count_(count_of(world, 1)),
        spare_(world.template entries<residence>(0, entries_passed_)),
        share_(team, spare_, entries_passed_, spare_) {}

  /// Calls `work(i, row, share)` for the turns before `end`. A team that has run out of rows gets one that holds
  /// nonsense, with no entries. Returns synced.
  template <class Work>
  DROVES_INLINE void take(Team team, const World<Real>& world, int end, Work work) {
    DROVES_DO_NOT_UNROLL
    for (; turn_ < end; ++turn_) {
      share_.read_w(world.w());
      const Share next(team, world.template entries<residence>(entries_passed_, next_count_), next_count_, spare_);
      entries_passed_ += next_count_;
      next_count_ = count_of(world, turn_ + 2);
      work(turn_, world.template row<residence>(turn_), share_);
      share_ = next;
      team.sync();
    }
  }

 private:
  using Share = RowShare<Team, Real>;

  [[nodiscard]] DROVES_INLINE int count_of(const World<Real>& world, int i) const {
    return i < rows_ ? world.template row<residence>(i).core.entries : 0;
  }

  int rows_;
  int turn_ = 0;
  int entries_passed_;
  int next_count_;
  const Entry<Real>* spare_;
  Share share_;
};

}  // namespace droves::kernels
