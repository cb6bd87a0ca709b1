#include "tools/cli/notes.hpp"

#include <iostream>

namespace droves::cli {

void note_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
}

void note_device(const Simulator& simulator, const Options& options) {
  std::cerr << "device: " << simulator.device_name();
  if (options.device == "auto") {
    if (const auto reason = why_no_gpu()) std::cerr << "; no GPU: " << *reason;
  }
  std::cerr << '\n';
}

void note_failures(const rollout::Failures& failures, std::int64_t worlds) {
  for (std::size_t index = 0; index < rollout::status_bits.size(); ++index) {
    if (failures.by_bit[index] == 0) continue;
    const rollout::StatusBit& status = rollout::status_bits[index];
    std::cerr << "warning: " << failures.by_bit[index] << " of " << worlds << " worlds stopped with status "
              << status.bit << " (" << status.name << "): " << status.advice << '\n';
  }
}

}  // namespace droves::cli
