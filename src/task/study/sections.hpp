#pragma once

#include "task/terms.hpp"

// The parts of a study, in the order in which they are read. `task` is the config's, or an empty value.
namespace droves::scene {

/// The task's, or else one command for each joint.
void add_actions(const Value& control, const Value& task, TaskReader& reader);
/// A group of the task's, or else the sensors' readings, or else q and v.
void add_observations(const Value& control, const Value& task, TaskReader& reader);

void read_conditions(const Value& config, const Value& task, TaskReader& reader, Study& study);
void read_metrics(const Value* section, const Value& task, TaskReader& reader, Study& study);
/// Appends the metrics by which the search for rare failures steers.
void add_margins(TaskReader& reader, Study& study);
/// Unless the section says otherwise, an instant is recorded `every` so many steps.
void read_record(const Value& section, int every, TaskReader& reader, Study& study);
/// Warns of what can hardly be meant: in `warnings`, or in the study's own if it only matters there.
void note_doubts(const Value& config, const Value& control, const TaskReader& reader, Study& study, Warnings& warnings);

/// Refuses a term of the task that has a custom part without a file, and was read for `entry`.
void refuse_customs(const Value& entry, const TaskReader& reader);
/// The step from which an entry counts, by its `after` or `when`.
std::int64_t read_first_step(const Value& entry, const Scene& scene);
/// A name for each of an entry's signals: the entry's own, with what tells it from the others.
Names column_names(const Value& entry, const Signals& signals, const TaskReader& reader);

}  // namespace droves::scene
