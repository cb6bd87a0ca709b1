#pragma once

#include "task/terms.hpp"

// The signals and rewards for handling objects.
namespace droves::scene {

std::vector<SignalType> goal_signals();
std::vector<TermType> handling_rewards();

}  // namespace droves::scene
