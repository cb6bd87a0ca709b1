#include "simulator/result_layout.hpp"

#include <map>
#include <set>

#include "base/messages.hpp"
#include "model/numbering.hpp"

namespace droves {
namespace {

using Kind = ResultSource::Kind;
using Role = ResultColumn::Role;

/// Numbers that come from one draw, or from one axis of a grid, are one parameter. Those of a group that are all alike,
/// such as a robot's delays, also have one column.
void add_parameters(const std::vector<scene::Draw>& draws, std::vector<ResultSource>& sources) {
  const auto is_grid = [](const scene::Draw& draw) { return draw.distribution == scene::Draw::Distribution::grid; };
  std::map<std::string, std::vector<const scene::Draw*>> groups;
  for (const scene::Draw& draw : draws) groups[draw.group].push_back(&draw);
  std::set<const void*> seen;
  for (int d = 0; d < std::ssize(draws); ++d) {
    const scene::Draw& draw = draws[d];
    const std::vector<const scene::Draw*>& group = groups[draw.group];
    const auto is_alike = [&](const scene::Draw* other) {
      return other->base() == draw.base() && other->factor() == draw.factor() &&
             other->quantity.part == draw.quantity.part;
    };
    const bool has_one_column = !draw.group.empty() && std::ranges::all_of(group, is_alike);
    if (has_one_column && group.front() != &draw) continue;
    const void* const source = is_grid(draw)        ? static_cast<const void*>(draw.values.get())
                               : draw.group.empty() ? &draw
                                                    : group.front();
    const Role role = seen.insert(source).second ? Role::parameter : Role::echo;
    const bool is_logarithmic = draw.distribution == scene::Draw::Distribution::log_uniform && draw.base() == 0;
    sources.push_back({{.name = has_one_column ? draw.group : draw.name,
                        .role = role,
                        .is_logarithmic = is_logarithmic,
                        .is_category = draw.is_index()},
                       Kind::sample,
                       d});
  }
}

/// A command that is drawn again on the way also has the value that it had when the outcome was settled.
void add_commands(const scene::Scene& scene, std::vector<ResultSource>& sources) {
  const scene::Task& task = scene.study.task;
  const auto count = static_cast<int>(task.command_ranges.size());
  for (const kernels::CommandGroup& group : task.command_groups) {
    const bool is_goal = group.kind == kernels::CommandKind::goal;
    const bool changes =
        group.kind == kernels::CommandKind::motion || (is_goal && task.settings.goal.redraws) ||
        (group.interval.high != 0 && group.interval.low * task.settings.step_duration < scene.duration);
    const auto add = [&](const std::string& name, int index, kernels::Span span) {
      const bool has_range = group.kind == kernels::CommandKind::velocity || (is_goal && index < group.first + 3);
      if (has_range && span.low == span.high && (group.standing == 0 || span.low == 0)) return;
      const bool is_clip = index == task.settings.motion.command;
      sources.push_back(
          {{.name = "task.commands." + name, .role = Role::parameter, .is_category = is_clip}, Kind::command, index});
      if (!changes || is_clip) return;
      sources.push_back({{"task.commands." + name + std::string(ResultColumn::at_outcome), Role::parameter},
                         Kind::command,
                         count + 1 + index});
    };
    const bool steers = group.heading_gain != 0;
    for (int i = group.first; i < group.first + group.size - (steers ? 1 : 0); ++i)
      add(task.command_names[i], i, task.command_ranges[i]);
    if (steers) add("velocity.heading", count, group.heading);
  }
}

bool may_redraw(const scene::Scene& scene) {
  const auto may_overlap = [&](const scene::Draw& draw) {
    const scene::Field field = draw.quantity.field;
    if (!draw.at_reset || draw.distribution == scene::Draw::Distribution::grid) return false;
    if (scene.trees.size() > 1) return draw.quantity.is_pose() || field == scene::Field::joint_position;
    return field == scene::Field::joint_position &&
           (scene.trees.front().collides_with_itself() || !scene.added_pairs.empty());
  };
  return std::ranges::any_of(scene.draws, may_overlap);
}

void add_notes(const scene::Scene& scene, std::vector<ResultSource>& sources) {
  const auto add = [&](std::string_view name, Kind kind) {
    sources.push_back({{std::string(name), Role::note}, kind});
  };
  const scene::Study& study = scene.study;
  if (may_redraw(scene)) add(ResultColumn::redraws, Kind::redraws);
  if (study.failures > 0 && study.task.settings.terminations > study.failures && !study.early_stop)
    add(ResultColumn::failed_later, Kind::later);
  if (scene.sampling.method != scene::Sampling::Method::rare) return;
  add(ResultColumn::level, Kind::search);
  add(ResultColumn::weight, Kind::search);
}

void add_state(const scene::Scene& scene, std::vector<ResultSource>& sources) {
  const auto add = [&](const std::string& name, std::string_view parts, Kind kind, int index) {
    for (const char part : parts) sources.push_back({{name + '.' + part, Role::state}, kind, index++});
  };
  const std::vector<model::TreeStart> starts = model::number_trees(scene);
  for (std::size_t t = 0; t < scene.trees.size(); ++t) {
    if (!scene.trees[t].floating) continue;
    const std::string& name = scene.trees[t].name;
    add(name + ".position", "xyz", Kind::q, starts[t].q);
    add(name + ".orientation", "xyzw", Kind::q, starts[t].q + 3);
    add(name + ".velocity", "xyz", Kind::v, starts[t].v);
    add(name + ".angular_velocity", "xyz", Kind::v, starts[t].v + 3);
  }
  const model::Names joints = model::Names::of_joints(scene);
  for (std::size_t t = 0; t < scene.trees.size(); ++t) {
    for (int j = 0; j < std::ssize(scene.trees[t].joints); ++j) {
      sources.push_back(
          {{joints.listed()[starts[t].joint + j] + ".position", Role::state}, Kind::q, starts[t].joint_q + j});
    }
  }
}

void add_outcome(const scene::Study& study, std::vector<ResultSource>& sources) {
  const int conditions = study.task.settings.terminations;
  if (conditions == 0) return;
  sources.push_back({{"failed", Role::failed}, Kind::failed});
  if (conditions > study.failures) sources.push_back({{"succeeded", Role::succeeded}, Kind::succeeded});
  for (int c = 0; c < study.failures; ++c) {
    sources.push_back({{"failure." + study.task.termination_names[c], Role::condition}, Kind::condition, c});
  }
  sources.push_back({{"outcome_time", Role::time}, Kind::time});
}

void expect_new_name(const std::string& name, std::set<std::string>& taken, const std::string& file, const char* noun) {
  if (taken.insert(name).second) return;
  refuse(file, "two columns of the results would be called " + quote(name) + "; rename the " + noun);
}

void add_contact_forces(const scene::Scene& scene, scene::Record& record) {
  const model::Names links = model::Names::of_links(scene);
  auto name = links.listed().begin();
  int index = 0;
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Link& link : tree.links) {
      for (int part = 0; part < 3 && !link.hidden && !link.shapes.empty(); ++part) {
        record.signals.push_back({kernels::SignalKind::contact_force, index, part, kernels::anything});
        record.names.push_back(*name + ".contact_force." + "xyz"[part]);
      }
      ++index;
      if (!link.hidden) ++name;
    }
  }
}

}  // namespace

std::vector<ResultSource> lay_out_results(const scene::Scene& scene) {
  const scene::Study& study = scene.study;
  std::vector<ResultSource> sources;
  add_parameters(scene.draws, sources);
  add_commands(scene, sources);
  add_outcome(study, sources);
  for (int m = 0; m < std::ssize(study.task.reward_names); ++m) {
    const bool is_time = study.gauges[study.task.settings.terminations + m].reduction == kernels::Reduction::first_time;
    const bool is_margin = m >= std::ssize(study.task.reward_names) - std::ssize(study.margins);
    sources.push_back({{study.task.reward_names[m], is_margin ? Role::margin : Role::metric, is_time}, Kind::tally, m});
  }
  add_state(scene, sources);
  add_notes(scene, sources);

  std::set<std::string> taken{"world", "status", "unsettled_steps"};
  for (const ResultSource& source : sources) {
    expect_new_name(source.column.name, taken, scene.file, "metric, robot or object");
  }
  return sources;
}

scene::Record lay_out_record(const scene::Scene& scene, bool everything) {
  const scene::Record& asked = scene.study.record;
  scene::Record record{asked.first_worlds, asked.worlds, asked.every};
  if (everything) record = {.first_worlds = std::numeric_limits<std::int64_t>::max()};
  std::vector<ResultSource> state;
  add_state(scene, state);
  for (const ResultSource& source : state) {
    if (source.kind != Kind::q) continue;
    record.signals.push_back({kernels::SignalKind::q, 0, source.index});
    record.names.push_back(source.column.name);
  }
  if (everything) add_contact_forces(scene, record);

  std::set<std::string> taken(record.names.begin(), record.names.end());
  taken.insert({"world", "time"});
  for (std::size_t i = 0; i < asked.signals.size(); ++i) {
    const bool lacks_values =
        scene::is_per_action(asked.signals[i]) && record.every % scene.study.task.settings.steps_per_action != 0;
    if (everything && (lacks_values || taken.contains(asked.names[i]))) continue;
    expect_new_name(asked.names[i], taken, scene.file, "recorded signal");
    record.signals.push_back(asked.signals[i]);
    record.names.push_back(asked.names[i]);
  }
  return record;
}

std::vector<ResultColumn> result_columns(const Config& config) {
  const Config study = config.as_study();
  std::vector<ResultColumn> columns;
  for (const ResultSource& source : lay_out_results(study.scene())) columns.push_back(source.column);
  return columns;
}

}  // namespace droves
