#include "rollout/failures.hpp"

namespace droves::rollout {

Failures count_failures(const Simulator& simulator) {
  Failures failures;
  for (const double value : simulator.status().values()) {
    const auto bits = static_cast<std::uint32_t>(value);
    if (bits == 0) continue;
    ++failures.total;
    for (std::size_t index = 0; index < status_bits.size(); ++index) {
      if ((bits & status_bits[index].bit) != 0) ++failures.by_bit[index];
    }
  }
  return failures;
}

}  // namespace droves::rollout
