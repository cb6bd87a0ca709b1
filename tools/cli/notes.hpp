#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "droves/simulator.hpp"
#include "rollout/failures.hpp"

/// What the commands tell the user on standard error, which leaves standard output to results.
namespace droves::cli {

void note_warnings(const std::vector<std::string>& warnings);
/// Says which device was taken, and why if `auto` found no GPU.
void note_device(const Simulator& simulator, const Options& options);
void note_failures(const rollout::Failures& failures, std::int64_t worlds);

}  // namespace droves::cli
