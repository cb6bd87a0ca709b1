#pragma once

#include "scene/scene.hpp"
#include "simulator/study_batch.hpp"

// The columns of a study's rows and trajectories, and where their numbers come from.
namespace droves {

struct ResultSource {
  enum class Kind { sample, q, v, tally, condition, succeeded, failed, time, command, redraws, later, search };

  ResultColumn column;
  Kind kind = Kind::sample;
  int index = 0;  ///< on the second axis of that array
};

/// Throws InputError if two have one name.
std::vector<ResultSource> lay_out_results(const scene::Scene& scene);

/// The scene's record with the poses in front; or for `everything`, all steps of all worlds with contact forces.
scene::Record lay_out_record(const scene::Scene& scene, bool everything);

/// That a record can have of one world.
inline std::int64_t most_instants(const scene::Scene& scene, const scene::Record& record) {
  return (scene.steps_in(scene.duration) - 1) / record.every + 2;
}

}  // namespace droves
