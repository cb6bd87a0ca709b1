#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

// The metadata that mjlab's exporter gives a policy: lists with commas between their entries, and three decimals.
namespace droves::policy {

using Metadata = std::map<std::string, std::string>;

bool is_from_mjlab(const Metadata& metadata);

/// Throws InputError at the first thing in which a task, as Env::describe has it with one group of observations,
/// differs: the joints and their order, gains, rest angles, scales, and the order and history of the observations.
void compare_with_mjlab(const Metadata& metadata, const nlohmann::json& task, bool has_history);

}  // namespace droves::policy
