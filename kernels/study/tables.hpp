#pragma once

#include <cstdint>

// In a study each world lives through one episode. It is judged and measured by the terms of a task: first the
// conditions of failure, then those of success, and then the metrics.
namespace droves::kernels {

/// How the values of a metric's term at all measured instants become one number.
enum class Reduction : int { final, min, max, mean, integral, first_time };

/// What a study does with a term.
struct Gauge {
  Reduction reduction = Reduction::final;
  std::int64_t first_step = 0;  ///< at which it counts
};

enum class Outcome : int { open, failed, succeeded };

/// Times are in steps.
struct StudyState {
  std::int64_t settled_at;   ///< or the last measured instant, while it is open
  std::int64_t measured_at;  ///< last
  Outcome outcome;
  int recorded;  ///< instants
};

enum class JointCommand : int { target, velocity_target, force };

/// A column of a trajectory to be followed.
struct FollowedCommand {
  int joint = 0;
  JointCommand command = JointCommand::target;

  bool operator==(const FollowedCommand&) const = default;
};

}  // namespace droves::kernels
