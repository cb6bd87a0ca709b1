#pragma once

#include "task/terms.hpp"

namespace droves::scene {

/// The rewards for moving on legs: those of the base and of the feet.
std::vector<TermType> walking_rewards();

/// 1 while the velocity command asks for motion, or while it does not.
kernels::Item while_moving(const Value& entry, const TaskReader& reader, bool moving = true);

}  // namespace droves::scene
