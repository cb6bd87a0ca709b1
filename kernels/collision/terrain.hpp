#pragma once

#include "kernels/collision/piece.hpp"

// Shapes against terrain. Each shape near the ground is kept by one lane, which lists the pieces that it may meet.
// Those are shared out evenly, as a box may lie on a dozen while a foot has one. The points that are found go back to
// the keeper in the order of its list, so the result does not depend on how the work was shared.
namespace droves::kernels {

/// A shape's contacts with all pieces, thinned to a few that are deep and spread out.
template <class Real>
struct TerrainContacts {
  static constexpr int most = 8;

  TerrainPoint<Real> points[most + 1];
  int count = 0;

  DROVES_INLINE void add(const TerrainPoint<Real>& point) {
    points[count++] = point;
    // Each is worth its distance from the nearest deeper one that pushes the same way, less what it lacks in depth.
    int least_useful = none;
    Real least = count > most ? boundless<Real> : Real(1e-3);
    DROVES_DO_NOT_UNROLL
    for (int i = count > most ? 1 : count - 1; i < count; ++i) {
      DROVES_DO_NOT_UNROLL
      for (int j = 0; j < i; ++j) {
        const Real distance = norm(points[i].at - points[j].at) + Real(0.1) * norm(points[i].normal - points[j].normal);
        const int shallower = points[j].gap > points[i].gap + clearly_lower<Real> ? j : i;
        const Real worth = count > most ? distance - 50 * larger(points[shallower].gap, Real(0)) : distance;
        least_useful = worth < least ? shallower : least_useful;
        least = smaller(least, worth);
      }
    }
    if (least_useful != none) points[least_useful] = points[count - 1];
    if (least_useful != none || count > most) --count;
  }
};

/// Some of the candidates. Number i is kept by lane i mod lanes.
template <class Team>
struct ShapeGroup {
  static constexpr int per_lane = Team::lanes == 1 ? 1 : 2;
  static constexpr int most = per_lane * Team::lanes;

  const std::uint16_t* shapes;
  int count;
  int padded_count;  ///< the same in all teams that are in step

  [[nodiscard]] DROVES_INLINE int shape(int i) const { return i < count ? shapes[i] : 0; }
};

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
  static constexpr unsigned keepers = ShapeGroup<Team>::most;
  static_assert(keepers <= 64);
};

/// Goes through the pieces beneath a group's shapes, and can pause.
template <class Team, class Real>
class PieceScout {
 public:
  /// Queues those that may be met. Returns false if it paused for want of room, in all teams in step. Does not sync.
  DROVES_INLINE bool fill(Team team, const Model<Real>& model, const World<Real>& world, const ShapeGroup<Team>& group,
                          PieceQueue<Team>& queue) {
    DROVES_DO_NOT_UNROLL
    for (; first_ < group.padded_count; first_ += Team::lanes, paused_ = false) {
      const int keeper = first_ + team.lane();
      const ShapeOverTerrain<Real> over(model, world, group.shape(keeper));
      if (!paused_) walk_ = {keeper < group.count ? over.cells : CellRange{0, 0, 0, -1}};
      DROVES_DO_NOT_UNROLL
      while (team.any_in_step(walk_.has_more())) {
        paused_ = team.any_in_step(!queue.has_room());
        if (paused_) return false;
        TerrainPiece<Real> piece;
        const int index = walk_.next(model.terrain, piece);
        const bool near =
            index != none && ShapeOverPiece<Real>{model, over, over.column_of(piece), index}.may_meet(piece.lean);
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
template <class Team, class Real>
DROVES_INLINE void hand_back(Team team, const World<Real>& world, const PieceContacts<Real>& own, int keeper,
                             TerrainContacts<Real>* found) {
  constexpr int room = ScratchLayout::posted_points;
  int total = 0;
  const int first = team.claim(own.count, total);
  DROVES_DO_NOT_UNROLL
  for (int done = 0; team.any_in_step(done < total); done += room) {
    DROVES_DO_NOT_UNROLL
    for (int slot = larger(first, done); slot < smaller(first + own.count, done + room); ++slot) {
      world.posted(slot - done) = {own.points[slot - first], keeper};
    }
    team.sync();
    // Lanes look for their points apart, and add them together.
    std::uint32_t mine = 0;
    DROVES_UNROLL
    for (int i = 0; i < room; ++i) {
      if (done + i < total && world.posted(i).keeper % Team::lanes == team.lane()) mine |= 1U << i;
    }
    DROVES_DO_NOT_UNROLL
    for (; mine != 0; mine &= mine - 1) {
      const PostedPoint<Real> posted = world.posted(lowest_bit(mine));
      found[posted.keeper / Team::lanes].add(posted.point);
    }
    team.sync();
  }
}

/// Finds the contacts of the shapes that this lane keeps. Returns synced.
template <class Team, class Real>
DROVES_INLINE void meet_terrain(Team team, const Model<Real>& model, const World<Real>& world,
                                const ShapeGroup<Team>& group, TerrainContacts<Real>* found) {
  PieceScout<Team, Real> scout;
  DROVES_DO_NOT_UNROLL
  for (bool finished = false; !finished;) {
    PieceQueue<Team> queue{world.queue()};
    finished = scout.fill(team, model, world, group, queue);
    team.sync();
    for_each_together(team, queue.size(), team.most(queue.size()), [&](int i, bool mine) {
      const auto item = mine ? queue[i] : typename PieceQueue<Team>::Item{};
      const ShapeOverTerrain<Real> over(model, world, group.shape(item.keeper));
      const Convex<Real> column = over.column_of(fetch(model.terrain.pieces[item.piece]));
      const ShapeOverPiece<Real> pair{model, over, column, item.piece};
      PieceContacts<Real> own;
      const bool searches = mine && !pair.settle_by_balls(own);
      if (team.any_in_step(searches) && searches) pair.search(own);
      hand_back(team, world, own, item.keeper, found);
    });
    team.sync();  // the queue may be written again
  }
}

/// All lanes call it. Does not sync.
template <class Team, class Real>
DROVES_INLINE void open_terrain_rows(Team team, const Model<Real>& model, const World<Real>& world, int index,
                                     const TerrainContacts<Real>& found, int& rows) {
  const MovingShape<Real> shape(model, world, index);
  const Surface<Real> surface = shape.geometry->against_ground;
  int slot = team.claim(found.count * rows_for<Tier::scene>(surface), rows);
  DROVES_DO_NOT_UNROLL
  for (int k = 0; k < found.count; ++k) {
    const Vec3<Real> point = shape.pose.position + found.points[k].at;
    const Vec3<Real> normal = found.points[k].normal;
    slot +=
        open_contact_rows<Tier::scene>(model, world, slot,
                                       Contact<Real>{.id = RowId::of_contact(index, none, found.points[k].feature),
                                                     .body = shape.info.body,
                                                     .other_body = none,
                                                     .point = point,
                                                     .normal = normal,
                                                     .gap = found.points[k].gap,
                                                     .velocity = axes_along(normal) * at_point(shape.velocity, point),
                                                     .surface = surface,
                                                     .spin = shape.velocity.angular});
  }
}

/// Reads the bodies' motions, and opens rows where shapes are near the terrain. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_with_terrain(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                        int& rows) {
  int candidates = 0;
  for_each_together(team, model.ground_shapes, model.ground_shapes, [&](int shape, bool mine) {
    const bool near = mine && running && ShapeOverTerrain<Real>(model, world, shape).low_enough();
    const int slot = team.claim_if(near, candidates);
    if (near) world.candidates()[slot] = static_cast<std::uint16_t>(shape);
  });
  team.sync();

  using Group = ShapeGroup<Team>;
  const int padded = team.most(candidates);
  DROVES_DO_NOT_UNROLL
  for (int first = 0; first < padded; first += Group::most) {
    const Group group{world.candidates() + first, smaller(candidates - first, int{Group::most}),
                      smaller(padded - first, int{Group::most})};
    TerrainContacts<Real> found[Group::per_lane];
    meet_terrain(team, model, world, group, found);
    for_each_together(team, group.count, group.padded_count, [&](int i, bool /*mine*/) {
      open_terrain_rows(team, model, world, group.shape(i), found[i / Team::lanes], rows);
    });
  }
}

}  // namespace droves::kernels
