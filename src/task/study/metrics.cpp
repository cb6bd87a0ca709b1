#include "base/messages.hpp"
#include "config/yaml.hpp"
#include "task/study/sections.hpp"

namespace droves::scene {
namespace {

using kernels::Finish;
using kernels::Reduction;

/// In the order of Reduction.
const Names reductions{"final", "min", "max", "mean", "integral", "first_time"};

/// One column of the results.
struct Metric {
  std::string name;
  Formula formula;
  double weight = 1;
};

const Value& find_reduction(const Value& entry) {
  const Value* found = nullptr;
  for (const Value& part : entry.as_map()) {
    if (!contains(reductions, part.key)) continue;
    if (found != nullptr) part.fail("stands beside " + found->key + "; make a metric of each");
    found = &part;
  }
  if (found == nullptr) entry.fail("needs " + join(reductions, "or") + ", as in {min: height}");
  return *found;
}

Metric read_reward_metric(const Value& entry, const Value& reduction, const Value& task, TaskReader& reader) {
  entry.allow_keys({reduction.key, "after", "term"});
  const Value* rewards = section(task, "rewards");
  if (entries_of(rewards).empty()) entry.fail("needs a task with `rewards`");
  const Value& term = *rewards->find(required(entry, "term").as_choice(reader.scene.task.value().reward_names));
  Metric metric{entry.key, read_reward(term, reader)};
  refuse_customs(entry, reader);
  const auto ends_episode = [](const kernels::Item& item) {
    return item.value.kind == kernels::SignalKind::terminated;
  };
  if (std::ranges::any_of(metric.formula.items, ends_episode)) entry.fail("is the outcome itself; use `failure`");
  return metric;
}

/// Without bounds, the time at which any signal is not 0.
Metric read_first_time(const Value& entry, const Signals& signals) {
  if (read_bounds(entry) || entry.find("within") != nullptr) return {entry.key, beyond_bounds(entry, signals.list)};
  return {entry.key, each(signals.list, kernels::Shape::absolute)};
}

std::vector<Metric> read_amounts(const Value& entry, const Signals& signals, const TaskReader& reader) {
  const Value* given = entry.find("over");
  const std::string over = given != nullptr ? given->as_choice({"each", "sum", "mean", "min", "max", "norm"}) : "each";
  const Value* absolute = entry.find("absolute");
  Formula all = each(signals.list, over == "norm"                               ? kernels::Shape::square
                                   : absolute != nullptr && absolute->as_flag() ? kernels::Shape::absolute
                                                                                : kernels::Shape::plain);
  std::vector<double> targets(signals.list.size());
  reader.read_numbers(entry, "target", range::finite, signals.joints, targets);
  for (std::size_t i = 0; i < targets.size(); ++i) all.items[i].offset = targets[i];
  if (over != "each") {
    all.finish = over == "norm"  ? Finish::root
                 : over == "min" ? Finish::least
                 : over == "max" ? Finish::greatest
                                 : Finish::sum;
    return {{entry.key, all, over == "mean" ? 1 / static_cast<double>(targets.size()) : 1}};
  }
  std::vector<Metric> metrics;
  for (const std::string& name : column_names(entry, signals, reader))
    metrics.push_back({name, {{all.items[metrics.size()]}}});
  return metrics;
}

std::vector<Metric> read_metric(const Value& entry, const Value& reduction, const Value& task, TaskReader& reader) {
  if (reduction.as_choice(names_of(signal_types()) + Names{"reward"}) == "reward") {
    return {read_reward_metric(entry, reduction, task, reader)};
  }
  const SignalType& type = type_named(signal_types(), reduction);
  const bool is_time = reduction.key == "first_time";
  entry.allow_keys(Names{reduction.key, "after"} + type.keys +
                   (is_time ? Names{"below", "above", "within"} : Names{"over", "absolute", "target"}));
  const Signals signals = type.read(entry, reader);
  if (signals.list.empty()) entry.fail("has nothing to measure in this scene, under this `control`");
  return is_time ? std::vector{read_first_time(entry, signals)} : read_amounts(entry, signals, reader);
}

/// Before the first step, no contact has a force.
bool needs_a_step(const Formula& formula, const Scene& scene) {
  return std::ranges::any_of(formula.items, [&](const kernels::Item& item) {
    using Kind = kernels::SignalKind;
    if (item.value.kind != Kind::sensor)
      return item.value.kind == Kind::contact_force || item.value.kind == Kind::touching ||
             item.value.kind == Kind::self_contacts;
    const SensorKind kind = scene.sensors[item.value.subject].kind;
    return kind == SensorKind::contact_force || kind == SensorKind::contact_list || kind == SensorKind::joint_torque;
  });
}

/// The step from which a formula counts.
std::int64_t first_step_of(const Value& entry, const Formula& formula, const Scene& scene) {
  return std::max<std::int64_t>(read_first_step(entry, scene), needs_a_step(formula, scene));
}

/// The entry on one line, with what it leaves to a default.
std::string text_of_condition(const Value& entry, const Formula& formula, const TaskReader& reader) {
  std::string text = entry.key + ":";
  const std::string yaml = entry.kind == Value::Kind::map ? yaml_text(entry) : "";
  for (const std::string_view word : split_at_spaces(yaml)) text.append(" ").append(word);
  const kernels::Item& first = formula.items.front();
  if (first.value.kind == kernels::SignalKind::gravity && entry.find("of") == nullptr && entry.find("angle") == nullptr)
    text += " (beyond " + short_text(std::acos(-first.high)) + " rad)";
  if (first.value.kind == kernels::SignalKind::touching)
    text += " (a force above " + short_text(reader.task.settings.contact_threshold) + " N)";
  return text;
}

Formula add_condition(const Value& entry, TaskReader& reader, Study& study) {
  Formula formula = read_condition(entry, reader, {"after", "when", "time_out"});
  if (const Value* time_out = entry.find("time_out"); time_out != nullptr && time_out->as_flag()) {
    time_out->fail("is only for a task's `terminations`; the duration ends a study's worlds");
  }
  add_term(formula, reader.task);
  refuse_customs(entry, reader);
  study.gauges.push_back({.first_step = first_step_of(entry, formula, reader.scene)});
  reader.task.termination_names.push_back(entry.key);
  study.condition_texts.push_back(text_of_condition(entry, formula, reader));
  study.condition_places.push_back(entry.place);
  return formula;
}

/// A time-out is no failure, and a study cannot call a custom term that names no file.
bool is_failure(const Value& termination) {
  const Value* time_out = termination.find("time_out");
  const Value* type = termination.find("type");
  return (time_out == nullptr || !time_out->as_flag()) &&
         ((type != nullptr ? type->text : termination.key) != "custom" || termination.find("file") != nullptr);
}

}  // namespace

void read_conditions(const Value& config, const Value& task, TaskReader& reader, Study& study) {
  for (const Value* entry : entries_of(section(config, "failure"))) add_condition(*entry, reader, study);
  for (const Value* entry : entries_of(section(task, "terminations"))) {
    if (config.find("failure") != nullptr || !is_failure(*entry)) continue;
    add_condition(*entry, reader, study);
    const std::int64_t settling = std::int64_t{reader.task.settings.settle} * reader.task.settings.steps_per_action;
    if (settling > 0) study.gauges.back().first_step = std::max(study.gauges.back().first_step, settling + 1);
  }
  study.failures = static_cast<int>(study.gauges.size());
  for (const Value* entry : entries_of(section(config, "success"))) {
    if (needs_a_step(add_condition(*entry, reader, study), reader.scene))
      study.first_success_step = study.measure_every;
  }
  reader.task.settings.terminations = static_cast<int>(study.gauges.size());
}

void read_metrics(const Value* section, const Value& task, TaskReader& reader, Study& study) {
  for (const Value* entry : entries_of(section)) {
    if (entry->key.empty()) refuse(entry->place, "a metric needs a name");
    const Value& reduction = find_reduction(*entry);
    const auto kind = static_cast<Reduction>(std::ranges::find(reductions, reduction.key) - reductions.begin());
    for (const Metric& metric : read_metric(*entry, reduction, task, reader)) {
      add_term(metric.formula, reader.task).weight = metric.weight;
      const bool weighs_by_time =
          kind == Reduction::mean || kind == Reduction::integral;  // so the start counts nothing
      study.gauges.push_back({kind, first_step_of(*entry, weighs_by_time ? Formula{} : metric.formula, reader.scene)});
      reader.task.reward_names.push_back(metric.name);
    }
  }
}

}  // namespace droves::scene
