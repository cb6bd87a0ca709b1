#pragma once

#include "kernels/core/spatial.hpp"

// A team is the lanes that work on one world: a plain loop on the CPU, part of a warp on the GPU (warp_team.cuh).
//
// Teams that share a warp stay in step: every lane of all of them must make the same sequence of calls to the
// functions of a team. A loop that holds such a call, and whose length differs by world, therefore runs `most(length)`
// times, and a world with less to do idles through the rest. No result may depend on that padding.
namespace droves::kernels {

/// A team of one. It documents what every team offers.
struct SerialTeam {
  static constexpr int lanes = 1;
  /// Whether the fast scratch is sure to be a GPU's shared memory. Such a team gets no world with parallel rows.
  static constexpr bool in_shared_memory = false;

  [[nodiscard]] static DROVES_INLINE int lane() { return 0; }
  /// Makes each lane's earlier writes visible to the others. No other call does.
  static DROVES_INLINE void sync() {}
  /// A hint that other teams which run the same code nearby should catch up. It orders nothing that matters.
  static DROVES_INLINE void let_others_catch_up() {}
  /// The sum over the lanes, with the same bits in all of them.
  template <class Real>
  [[nodiscard]] static DROVES_INLINE Real sum(Real x) {
    return x;
  }
  template <class Real>
  [[nodiscard]] static DROVES_INLINE Real largest(Real x) {
    return x;
  }
  /// Hands out `count` consecutive slots to each lane, in lane order from `used`, and advances `used` in all lanes.
  static DROVES_INLINE int claim(int count, int& used) {
    used += count;
    return used - count;
  }
  /// The same for one slot or none.
  static DROVES_INLINE int claim_if(bool wanted, int& used) { return claim(wanted ? 1 : 0, used); }
  /// Whether it holds in any lane of this team.
  [[nodiscard]] static DROVES_INLINE bool any(bool condition) { return condition; }
  /// At least the largest `count` of the teams that are in step with this one, and the same for them all.
  [[nodiscard]] static DROVES_INLINE int most(int count) { return count; }
  /// Whether it holds in any lane of any team in step with this one.
  [[nodiscard]] static DROVES_INLINE bool any_in_step(bool condition) { return condition; }
};

/// `team.sum` of each part.
template <class Team, class Real>
DROVES_INLINE Vec3<Real> sum_over(const Team& team, Vec3<Real> part) {
  return {team.sum(part.x), team.sum(part.y), team.sum(part.z)};
}

template <class Team, class Real>
DROVES_INLINE Sym3<Real> sum_over(const Team& team, Sym3<Real> part) {
  return {team.sum(part.xx), team.sum(part.yy), team.sum(part.zz),
          team.sum(part.xy), team.sum(part.xz), team.sum(part.yz)};
}

template <class Team, class Real>
DROVES_INLINE Spatial<Real> sum_over(const Team& team, const Spatial<Real>& part) {
  return {sum_over(team, part.linear), sum_over(team, part.angular)};
}

template <class Team, class Real>
DROVES_INLINE RigidInertia<Real> sum_over(const Team& team, const RigidInertia<Real>& part) {
  return {team.sum(part.mass), sum_over(team, part.moment), sum_over(team, part.rotational)};
}

/// Calls `work(i)` for i in [0, count), each on lane i mod lanes. It does not sync, and `work` must not use the team.
template <class Team, class Work>
DROVES_INLINE void for_each(Team team, int count, Work work) {
  DROVES_DO_NOT_UNROLL
  for (int i = team.lane(); i < count; i += Team::lanes) work(i);
}

/// As `for_each`, but all lanes call `work(i, i < count)` equally often, so that it may use the team.
/// `padded_count` is the same in all teams that are in step.
template <class Team, class Work>
DROVES_INLINE void for_each_together(Team team, int count, int padded_count, Work work) {
  DROVES_DO_NOT_UNROLL
  for (int first = 0; first < padded_count; first += Team::lanes) {
    const int i = first + team.lane();
    work(i, i < count);
  }
}

}  // namespace droves::kernels
