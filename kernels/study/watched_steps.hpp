#pragma once

#include <cstdint>

#include "kernels/core/table.hpp"

namespace droves::kernels {

template <class Real>
struct Watch;

/// The steps of a launch after which a study looks at its worlds (watch.hpp). They are counted from the launch's start.
template <class Real>
struct WatchedSteps {
  const Watch<Real>* tables = nullptr;  ///< on the device; null if no step is watched
  std::int64_t steps_before = 0;        ///< in the study
  int every = 1;
  int phase = 0;        ///< `steps_before` mod `every`
  int added = none;     ///< is watched out of turn
  int left_out = none;  ///< is not watched

  [[nodiscard]] DROVES_INLINE bool has(int done) const {
    return tables != nullptr && done != left_out &&
           (done == added || (static_cast<unsigned>(phase) + done) % every == 0);
  }

  /// Those of a launch that starts so many steps later.
  [[nodiscard]] WatchedSteps after(int steps) const {
    return {tables,        steps_before + steps, every, static_cast<int>((steps_before + steps) % every),
            added - steps, left_out - steps};
  }
};

}  // namespace droves::kernels
