#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

// OpenMP's threads spin while they wait. Where two processes do that on the same cores, a loop of microseconds takes
// two of the scheduler's time slices. Short loops therefore run on the calling thread while threads are losing time.
namespace droves::backend {

/// Keeps account of the time that threads have lately saved or lost.
class ThreadLedger {
 public:
  using Clock = std::chrono::steady_clock;

  /// A loop that takes less than this is better run alone. Zero while threads pay.
  [[nodiscard]] Clock::duration patience(Clock::time_point now) const;
  /// Threads took from `start` to `end` over a loop that one would have done in `work`.
  void note(Clock::duration work, Clock::time_point start, Clock::time_point end);

 private:
  Clock::duration balance_{};
  Clock::duration last_loss_{};
  Clock::time_point next_try_{};
};

/// `asked`, or if that is 0, OpenMP's choice.
int thread_count(int asked);

using LoopBody = std::function<void(std::int64_t index, int thread)>;

/// Calls `body` for each index in [0, count), on up to `threads` threads that take `piece` indices at a time. What it
/// computes must not depend on the thread, and it must not throw.
void share_among_threads(int threads, std::int64_t count, int piece, const LoopBody& body);

}  // namespace droves::backend
