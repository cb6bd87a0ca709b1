#pragma once

#include "kernels/collision/terrain_contacts.hpp"

// Shapes against terrain. Each shape near the ground is kept by one lane, which lists the pieces that it may meet.
// Those are shared out evenly, as a box may lie on a dozen while a foot has one. The points that are found go back to
// the keeper in the order of its list, so the result does not depend on how the work was shared.
//
// A `group` has `count` shapes, and `padded_count` is the most of the teams in step. Number i is `shape(i)`, also
// beyond the count; it is kept by lane i mod lanes, which adds its contacts to `found(i)`. The group also lends a
// `queue()`, and room for `posted_points` at `posted(i)`.
namespace droves::kernels {

template <class Team>
inline constexpr int most_in_group = Team::lanes == 1 ? 1 : 2 * Team::lanes;

/// Pieces that wait for a closer look, each with its shape's number in the group. Those that may need the search come
/// first, so that few turns have one; they fill the queue from its front, and the others from its back.
template <class Team>
struct PieceQueue {
  static constexpr int length = ScratchLayout::queue_length;

  struct Item {
    int piece, keeper;
  };

  int* slots;
  int solids = 0;
  int balls = 0;

  [[nodiscard]] DROVES_INLINE int size() const { return solids + balls; }
  [[nodiscard]] DROVES_INLINE bool has_room() const { return size() + Team::lanes <= length; }

  /// All lanes call it.
  DROVES_INLINE void push_if(Team team, bool wanted, bool solid, Item item) {
    const int front = team.claim_if(wanted && solid, solids);
    const int back = length - 1 - team.claim_if(wanted && !solid, balls);
    // The largest terrain has just over 2^25 pieces.
    if (wanted) slots[solid ? front : back] = static_cast<int>(unsigned(item.piece) * keepers + item.keeper);
  }

  DROVES_INLINE Item operator[](int i) const {
    const auto packed = static_cast<unsigned>(slots[i < solids ? i : length - 1 - (i - solids)]);
    return {static_cast<int>(packed / keepers), static_cast<int>(packed % keepers)};
  }

 private:
  static constexpr unsigned keepers = most_in_group<Team>;
  static_assert(keepers <= 64);
};

/// Goes through the pieces beneath a group's shapes, and can pause.
template <class Team, class Real>
class PieceScout {
 public:
  /// Queues those that may be met. Returns false if it paused for want of room, in all teams in step. Does not sync.
  template <class Group>
  DROVES_INLINE bool fill(Team team, const Model<Real>& model, const Group& group, PieceQueue<Team>& queue) {
    DROVES_DO_NOT_UNROLL
    for (; first_ < group.padded_count; first_ += Team::lanes, paused_ = false) {
      const int keeper = first_ + team.lane();
      const ShapeOverTerrain<Real> over(model, group.shape(keeper));
      if (!paused_) walk_ = {keeper < group.count ? over.cells : CellRange{0, 0, 0, -1}};
      DROVES_DO_NOT_UNROLL
      while (team.any_in_step(walk_.has_more())) {
        paused_ = team.any_in_step(!queue.has_room());
        if (paused_) return false;
        TerrainPiece<Real> piece;
        const int index = walk_.next(model.terrain, piece);
        const bool near = index != none &&
                          ShapeOverPiece<Real>{model, over, over.column_of(piece), index}.may_touch_piece(piece.lean);
        queue.push_if(team, near, !over.capsule.exact, {index, keeper});
      }
    }
    return true;
  }

 private:
  int first_ = 0;  ///< of the shapes that the lanes are at
  bool paused_ = false;
  PieceWalk<Real> walk_{};
};

/// Adds each lane's points to what their keeper has `found`, in the order of the lanes. Returns synced.
template <class Team, class Group, class Points>
DROVES_INLINE void hand_back(Team team, const Group& group, const Points& own, int keeper) {
  constexpr int room = Group::posted_points;
  int total = 0;
  const int first = team.claim(own.count, total);
  DROVES_DO_NOT_UNROLL
  for (int done = 0; team.any_in_step(done < total); done += room) {
    DROVES_DO_NOT_UNROLL
    for (int slot = larger(first, done); slot < smaller(first + own.count, done + room); ++slot) {
      group.posted(slot - done) = {own.points[slot - first], keeper};
    }
    team.sync();
    // Lanes look for their points apart, and add them together.
    std::uint32_t mine = 0;
    DROVES_UNROLL_BY_4
    for (int i = 0; i < smaller(total - done, int{room}); ++i) {
      if (group.posted(i).keeper % Team::lanes == team.lane()) mine |= 1U << i;
    }
    DROVES_DO_NOT_UNROLL
    for (; mine != 0; mine &= mine - 1) {
      const auto posted = group.posted(lowest_bit(mine));
      group.found(posted.keeper).add(posted.point);
    }
    team.sync();
  }
}

/// Finds the contacts of the shapes that this lane keeps. Returns synced.
template <class Team, class Real, class Group>
DROVES_INLINE void find_terrain_contacts(Team team, const Model<Real>& model, const Group& group) {
  PieceScout<Team, Real> scout;
  DROVES_DO_NOT_UNROLL
  for (bool finished = false; !finished;) {
    PieceQueue<Team> queue{group.queue()};
    finished = scout.fill(team, model, group, queue);
    team.sync();
    for_each_together(team, queue.size(), team.most(queue.size()), [&](int i, bool mine) {
      const auto item = mine ? queue[i] : typename PieceQueue<Team>::Item{};
      const ShapeOverTerrain<Real> over(model, group.shape(item.keeper));
      const Convex<Real> column = over.column_of(fetch(model.terrain.pieces[item.piece]));
      const ShapeOverPiece<Real> pair{model, over, column, item.piece};
      PieceContacts<Real> own;
      const bool searches = mine && !pair.settle(own);
      if (team.any_in_step(searches) && searches) pair.search(own);
      hand_back(team, group, own, item.keeper);
    });
    team.sync();  // the queue may be written again
  }
}

}  // namespace droves::kernels
