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
  int every = 1;                ///< it is evaluated at the multiples of this step, and at the end
};

enum class Outcome : int { open, failed, succeeded };

/// Times are in steps.
struct StudyState {
  std::int64_t settled_at;   ///< or the last measured instant, while it is open
  std::int64_t measured_at;  ///< last
  std::int64_t began_at;     ///< not 0 only if a simulator has reset it alone
  Outcome outcome;
  int recorded;           ///< instants
  bool began_in_success;  ///< its conditions held from the start, so they count only at the end
  bool failed_later;      ///< a condition of failure held after it had succeeded
};

enum class JointCommand : int { target, velocity_target, force };

/// A column of a trajectory to be followed.
struct FollowedCommand {
  int joint = 0;
  JointCommand command = JointCommand::target;

  bool operator==(const FollowedCommand&) const = default;
};

}  // namespace droves::kernels
