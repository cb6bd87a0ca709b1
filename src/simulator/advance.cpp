#include "simulator/parts.hpp"

#include <algorithm>
#include <limits>

#include "base/pace.hpp"
#include "base/stopwatch.hpp"

namespace droves {
namespace {

/// A cautious guess, since nothing has been timed yet. On a GPU it covers the calls of a control loop, which must not
/// wait, and a captured graph cannot.
int first_launch_length(const Simulator& simulator) {
  constexpr int never_waited_for = 256;
  if (is_capturing(simulator.device())) return std::numeric_limits<int>::max();
  if (simulator.device().kind == Device::Kind::cuda) return never_waited_for;
  return static_cast<int>(std::max<std::int64_t>(4096 / simulator.worlds(), 1));
}

/// Counted up to a bound that keeps their sum within an int.
StepsAround around(std::int64_t before, std::int64_t after) {
  constexpr std::int64_t most = 500'000'000;
  return {static_cast<int>(std::min(before, most)), static_cast<int>(std::min(after, most))};
}

}  // namespace

void Simulator::advance(std::int64_t steps, bool with_control, const std::function<void(std::int64_t)>& progress) {
  const auto turn = parts_->take_turn();
  const auto launch = [&](int count, StepsAround others) {
    with_control ? step_with_control(count, others) : step(count, others);
  };
  int length = first_launch_length(*this);
  std::int64_t done = 0;
  while (steps - done > length) {
    const Stopwatch watch;
    launch(length, around(done, steps - done - length));
    synchronize();
    done += length;
    length = next_stretch(length, watch.seconds());
    progress(done);
  }
  if (done < steps) launch(static_cast<int>(steps - done), around(done, 0));
}

}  // namespace droves
