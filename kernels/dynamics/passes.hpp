#pragma once

#include "kernels/core/model.hpp"
#include "kernels/core/team.hpp"

namespace droves::kernels {

enum class Towards { leaves, roots };

/// Calls `work(visit)` for each joint, on the lane and in the tick that the schedule says. The lanes sync after each
/// tick, as a chain that starts in the next may read what they wrote.
template <Towards towards, class Team, class Work>
DROVES_INLINE void pass_over_joints(Team team, const Schedule& schedule, Work work) {
  constexpr int way = towards == Towards::leaves ? 1 : -1;
  if (schedule.ticks == 0) return;
  const bool takes_part = team.lane() < schedule.width;
  const Visit* place = &schedule.at(way > 0 ? 0 : schedule.ticks - 1, takes_part ? team.lane() : 0);
  Visit next = *place;  // read a tick ahead, as all else in a tick waits for it
  DROVES_DO_NOT_UNROLL
  for (int left = schedule.ticks; left > 0; --left) {
    const Visit visit = next;
    if (left > 1) next = *(place += way * schedule.width);
    if (takes_part && visit.body != none) work(visit);
    team.sync();
  }
}

}  // namespace droves::kernels
