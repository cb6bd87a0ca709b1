#pragma once

#include "kernels/query/stored_world.hpp"
#include "kernels/study/measure.hpp"

// What a study does to look at a world, in a launch of its own or between two steps of one.
namespace droves::kernels {

/// A world that has failed is stopped, with its status put by, so that nothing that a controller does later adds to
/// that.
template <class Team, class Real, class Source>
DROVES_INLINE bool is_live(Team team, const Episode<Real, Source>& episode, const Study<Real>& study) {
  const Source& world = episode.world;
  const std::uint32_t bits = world.present() ? world.batch().status[world.index()] : stopped;
  team.sync();
  if (bits != 0 && bits < stopped && team.lane() == 0 && study.hides_status) {
    episode.task.failure[world.index()] = bits;
    world.batch().status[world.index()] = stopped;
  }
  return bits == 0;
}

/// Adds an instant to the record of a world that is `wanted` and has one. Returns synced.
template <class Team, class Real, class Source>
DROVES_INLINE void record(Team team, const Episode<Real, Source>& episode, const Study<Real>& study, bool wanted) {
  const std::int64_t slot = wanted ? study.slots[episode.world.index()] : 0;
  int& count = study.states[episode.world.index()].recorded;
  for_each(team, slot > 0 ? study.recorded.size : 0, [&](int i) {
    study.records[((slot - 1) * study.most_instants + count) * study.recorded.size + i] =
        read(episode, fetch(study.recorded[i]));
  });
  team.sync();
  if (slot > 0 && team.lane() == 0) ++count;
}

/// Records a world if that is due or it stops, and stops it if its outcome asks for that. Does not sync.
template <class Team, class Real, class Source>
DROVES_INLINE void record_and_stop(Team team, const Episode<Real, Source>& episode, const Study<Real>& study,
                                   std::int64_t step, bool live) {
  const Outcome outcome = live ? study.states[episode.world.index()].outcome : Outcome::open;
  const bool stops =
      outcome == Outcome::failed ? study.stops_at_failure : outcome == Outcome::succeeded && study.stops_at_success;
  if (study.records != nullptr)
    record(team, episode, study, stops || (live && study.cadence.is_due(step, study.cadence.record)));
  if (stops && team.lane() == 0) episode.world.batch().status[episode.world.index()] = stopped;
}

/// Looks at a world whose state after this step is in the batch. Returns synced.
template <class Team, class Real>
DROVES_INLINE void watch(Team team, const Model<Real>& model, const WorldData<Real>& data, const Watch<Real>& tables,
                         std::int64_t step) {
  const StoredWorld<Real> world(data, model);
  const auto episode = tables.episode(model, world, step);
  const Study<Real>& study = tables.study;
  const bool live = is_live(team, episode, study);
  if (team.any_in_step(live)) {
    if (study.cadence.is_due(step, study.cadence.measurement)) measure(team, episode, study, step, live);
    record_and_stop(team, episode, study, step, live);
  }
  team.sync();
}

}  // namespace droves::kernels
