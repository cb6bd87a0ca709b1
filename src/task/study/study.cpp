#include <numeric>

#include "base/messages.hpp"
#include "task/compile.hpp"
#include "task/study/sections.hpp"

namespace droves::scene {
namespace {

using Kind = kernels::SignalKind;

/// Of a signal among others of its entry, all of one kind.
std::string label_of(std::size_t place, const Signals& signals, const TaskReader& reader) {
  if (!signals.labels.empty()) return signals.labels[place];
  const kernels::Signal& signal = signals.list[place];
  if (!signals.joints.empty()) return reader.joint_name(signal.subject);
  if (signal.kind == Kind::command) return reader.task.command_names[signal.part];
  if (signal.kind == Kind::sample) return reader.scene.draws[signal.part].name;
  return std::to_string(signal.part - (signal.kind == Kind::memory ? reader.task.settings.memory.actions : 0));
}

/// Some signals have a value only at the end of an action.
void set_periods(const Value& config, Study& study) {
  const int period = study.task.settings.steps_per_action;
  for (std::size_t t = 0; t < study.gauges.size(); ++t) {
    const auto items = std::span(study.task.items).subspan(study.task.terms[t].first_item, study.task.terms[t].items);
    const bool needs_actions = std::ranges::any_of(items, is_per_action, &kernels::Item::value);
    study.has_periods |= needs_actions;
    const std::int64_t every = std::lcm<std::int64_t>(study.measure_every, needs_actions ? period : 1);
    study.gauges[t].every = static_cast<int>(std::min<std::int64_t>(every, std::numeric_limits<int>::max()));
  }
  if (std::ranges::none_of(study.record.signals, is_per_action)) return;
  study.has_periods = true;
  if (study.record.every % period == 0) return;
  config.fail("records joint_acceleration or a signal of the motion, so its record.every must be a multiple of the " +
              std::to_string(period) + " steps of an action");
}

void check_period(const Value& control, const Value& task, const Scene& scene) {
  const Value* own = control.find("every");
  if (own == nullptr || task.find("every") == nullptr || !scene.control.acts()) return;
  const int period = scene.task.value().settings.steps_per_action;
  if (own->as_count() != period)
    own->fail("differs from task.every, which is " + std::to_string(period) + "; give only that");
}

void check_trajectory(const Value& control, const TaskReader& reader) {
  const auto acts = [&](const kernels::FollowedCommand& column) {
    return column.command == kernels::JointCommand::force ||
           has_gain(reader, column.joint, column.command == kernels::JointCommand::target ? Field::kp : Field::kd);
  };
  const Control& given = reader.scene.control;
  if (given.type != Control::Type::trajectory || std::ranges::any_of(given.columns, acts)) return;
  control.fail("would have no effect: a target needs kp, and a velocity target kd; set it under the robot's `joints`");
}

void check_random_control(const Value& control, const TaskReader& reader, Warnings& warnings) {
  if (reader.scene.control.type != Control::Type::random || reader.joint_parts().empty()) return;
  for (int joint = 0; joint < std::ssize(reader.joint_parts()); ++joint) {
    if (has_gain(reader, joint, Field::kp)) return;
  }
  warn(warnings, control.place, "random targets have no effect, as no joint has a kp; set it under a robot's `joints`");
}

}  // namespace

void refuse_customs(const Value& entry, const TaskReader& reader) {
  for (const CustomTerm& term : reader.task.customs) {
    if (term.role > CustomTerm::Role::observation || !term.file.empty()) continue;
    entry.fail("needs the custom term " + quote(term.name) +
               ", which only an Env can be given, unless it names a `file`");
  }
}

std::int64_t read_first_step(const Value& entry, const Scene& scene) {
  const Value* when = entry.find("when");
  const bool at_end = when != nullptr && when->as_choice({"ever", "end"}) == "end";
  const Value* after = entry.find("after");
  if (at_end && after != nullptr) after->fail("does not go with `when: end`");
  if (after == nullptr) return at_end ? scene.steps_in(scene.duration) : 0;
  const double seconds = after->as_number(range::not_negative);
  if (seconds > scene.duration) after->fail("is later than the end, at " + short_text(scene.duration) + " s");
  return scene.steps_in(seconds);
}

Names column_names(const Value& entry, const Signals& signals, const TaskReader& reader) {
  if (signals.list.size() == 1) return {entry.key};
  Names names;
  for (std::size_t i = 0; i < signals.list.size(); ++i) names.push_back(entry.key + "." + label_of(i, signals, reader));
  return names;
}

void read_record(const Value& section, int every, TaskReader& reader, Study& study) {
  section.allow_keys({"worlds", "every", "signals"});
  Record& record = study.record;
  const Value& worlds = required(section, "worlds");
  constexpr std::uint64_t most_worlds = std::uint64_t{1} << 32U;
  if (worlds.kind == Value::Kind::map) {
    worlds.allow_keys({"first"});
    record.first_worlds = static_cast<std::int64_t>(required(worlds, "first").as_whole_number(0, most_worlds));
  } else {
    for (const Value& world : one_or_many(worlds)) {
      record.worlds.push_back(static_cast<std::int64_t>(world.as_whole_number(0, most_worlds - 1)));
    }
    std::ranges::sort(record.worlds);
  }
  const Value* given = section.find("every");
  record.every = given != nullptr ? given->as_count() : every;
  for (const Value* entry : entries_of(section.find("signals"))) {
    const SignalType& type = type_of(signal_types(), *entry);
    entry->allow_keys(Names{"type"} + type.keys);
    const Signals signals = type.read(*entry, reader);
    if (signals.list.empty()) entry->fail("has nothing to record in this scene, under this `control`");
    record.signals.insert(record.signals.end(), signals.list.begin(), signals.list.end());
    record.names = record.names + column_names(*entry, signals, reader);
  }
}

void read_study(const Value& config, Scene& scene) {
  const Value nothing{.place = scene.file};
  const auto part = [&](std::string_view key) -> const Value& {
    const Value* found = section(config, key);
    return found != nullptr ? *found : nothing;
  };
  const Value& task = part("task");
  const bool acts = scene.control.acts();
  check_period(part("control"), task, scene);

  Study study;
  study.has_periods = acts || scene.task;
  study.task.tree = choose_robot(task, scene);
  TaskReader reader(scene, study.task);
  const Value* every = config.find("measure_every");
  if (every != nullptr) study.measure_every = every->as_count();
  read_task_settings(task, study.has_periods ? scene.control.every : study.measure_every, reader);

  check_trajectory(part("control"), reader);
  check_random_control(part("control"), reader, scene.warnings);
  if (acts) add_actions(part("control"), task, reader);
  read_events(task, reader);
  if (study.task.motion && required(required(task, "commands"), "motion").find("starts") == nullptr)
    study.task.settings.motion.starts = kernels::MotionStarts::beginning;
  if (acts) add_observations(part("control"), task, reader);
  read_conditions(config, task, reader, study);
  read_metrics(section(config, "metrics"), task, reader, study);
  if (scene.sampling.method == Sampling::Method::rare) {
    if (study.task.settings.terminations == 0) part("sampling").fail("`rare` needs `failure` or `success`");
    add_margins(reader, study);
  }
  if (const Value* record = section(config, "record"))
    read_record(*record, every != nullptr ? study.measure_every : study.task.settings.steps_per_action, reader, study);
  set_periods(config, study);
  note_doubts(config, part("control"), reader, study, scene.warnings);

  if (const Value* flag = config.find("early_stop")) {
    study.early_stop = flag->as_flag();
    if (study.early_stop && study.task.settings.terminations == 0) flag->fail("needs `failure` or `success`");
  }
  if (!study.record.worlds.empty() && study.record.worlds.back() >= scene.worlds) {
    warn(scene.warnings, part("record").place,
         "record.worlds has " + std::to_string(study.record.worlds.back()) + ", and the last world is " +
             std::to_string(scene.worlds - 1));
  }
  scene.study = std::move(study);
}

}  // namespace droves::scene
