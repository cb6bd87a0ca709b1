#pragma once

#include <algorithm>

namespace droves {

/// How many steps to take before the next look at progress and Ctrl-C, if the last `steps` took `seconds`. Growth is
/// bounded because a quick stretch, such as one before any contact, says little about the next.
inline int next_stretch(int steps, double seconds) {
  constexpr double wanted_seconds = 0.1;
  constexpr double most_growth = 4;
  constexpr double most_steps = 1e6;
  const double growth = std::min(wanted_seconds / std::max(seconds, 1e-9), most_growth);
  return static_cast<int>(std::clamp(steps * growth, 1.0, most_steps));
}

}  // namespace droves
