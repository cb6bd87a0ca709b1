#pragma once

#include "task/terms.hpp"

// Tracking a reference motion: its command, and the signals and terms that compare the robot with it.
namespace droves::scene {

/// Loads the clips of the command `motion`, for the task's tracked links.
std::shared_ptr<const MotionLibrary> load_motion(const Value& entry, const TaskReader& reader);
/// That command. Its two numbers are the next that the task gets.
void read_motion(const Value& entry, TaskReader& reader);
/// Refuses an action that is added to a reference which the task lacks.
void check_reference_actions(const Value& section, const TaskReader& reader);

std::vector<SignalType> motion_signals();
std::vector<TermType> motion_rewards();
std::vector<TermType> motion_terminations();

}  // namespace droves::scene
