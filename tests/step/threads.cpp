#include "backend/threads.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "step/helpers.hpp"

namespace droves::test {
namespace {

using namespace std::chrono_literals;
using Moment = backend::ThreadLedger::Clock::time_point;
using Span = backend::ThreadLedger::Clock::duration;

/// A caller of loops, by a clock of its own.
struct LoopCaller {
  backend::ThreadLedger ledger{};
  Moment now = Moment() + 1h;

  /// Returns the mean time of a loop.
  Span repeat(int loops, Span alone, Span shared) {
    const Moment begun = now;
    for (int loop = 0; loop < loops; ++loop) {
      const bool shares = alone >= ledger.patience(now);
      if (shares) ledger.note(alone, now, now + shared);
      now += shares ? shared : alone;
    }
    return (now - begun) / loops;
  }
};

TEST_CASE("short loops run alone while threads stall, and are shared again afterwards") {
  LoopCaller caller;
  CHECK(caller.repeat(100'000, 200us, 8ms) < 220us);
  CHECK(caller.repeat(1, 1s, 100ms) == 100ms);
  caller.repeat(1000, 200us, 50us);
  CHECK(caller.repeat(1000, 200us, 50us) == 50us);
}

TEST_CASE("threads that pay are not given up over one stall") {
  LoopCaller caller;
  caller.repeat(1000, 2ms, 100us);
  caller.repeat(1, 2ms, 10ms);
  CHECK(caller.repeat(1000, 2ms, 100us) == 100us);
}

TEST_CASE("a process that was suspended still shares its long loops") {
  LoopCaller caller;
  caller.repeat(1, 1ms, 1h);
  CHECK(caller.ledger.patience(caller.now) < 100ms);
  CHECK(caller.ledger.patience(caller.now + 1s) == 0s);
}

TEST_CASE("a shared loop visits each index once, whether it runs alone, on threads, or first one and then the other") {
  // Threads lose time on the short loops, so the long ones begin alone.
  constexpr int threads = 4;
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::atomic<int>> visits(round % 100 == 99 ? 200'000 : round % 7);
    backend::share_among_threads(threads, std::ssize(visits), 2, [&](std::int64_t index, int thread) {
      visits[index] += thread >= 0 && thread < threads ? 1 : 2;
    });
    REQUIRE(std::ranges::all_of(visits, [](const std::atomic<int>& count) { return count == 1; }));
  }
}

}  // namespace
}  // namespace droves::test
