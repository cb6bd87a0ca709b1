#include <cmath>
#include <utility>

#include "base/messages.hpp"
#include "config/properties.hpp"
#include "task/compile.hpp"
#include "task/reader.hpp"

namespace droves::scene {
namespace {

/// The returns come last, as the rewards that size them refer to the other parts.
void lay_out_memory(const Scene& scene, Task& task) {
  int joints = 0;
  for (const Tree& tree : scene.trees) joints += static_cast<int>(tree.joints.size());
  kernels::TaskMemory& memory = task.settings.memory;
  const auto take = [&](std::size_t count) {
    return std::exchange(memory.size, memory.size + static_cast<int>(count));
  };
  memory.actions = take(3 * task.action_clips.size());
  memory.earlier_velocities = take(joints);
  memory.encoder_biases = take(joints);
  memory.feet = take(task.feet.size() * kernels::FootMemory::size);
  memory.start = take(2);
  memory.commanded_distance = take(1);
  memory.heading = take(1);
  memory.steering = take(1);
  memory.steered = take(1);
  memory.held_orientations = take(4 * task.effectors.size());
  memory.returns = memory.size;
}

void read_command(const Value& entry, Task& task) {
  const bool is_velocity = entry.key == "velocity";
  const Names parts{"x", "y", is_velocity ? "yaw" : "z"};
  entry.allow_keys(parts + (is_velocity ? Names{"every", "standing", "heading", "heading_gain"} : Names{"every"}));
  kernels::CommandGroup group{static_cast<int>(task.command_ranges.size()),
                              3,
                              read_interval(entry, task),
                              number_or(entry, "standing", 0, range::fraction),
                              {}};
  for (const std::string& part : parts) {
    const Value* given = entry.find(part);
    task.command_ranges.push_back(given != nullptr ? read_span(*given, range::finite) : kernels::Span{});
    task.command_names.push_back(entry.key + "." + part);
  }
  if (const Value* heading = entry.find("heading"); heading != nullptr && !heading->is_false()) {
    if (entry.find("yaw") == nullptr) heading->fail("needs `yaw`, the range of rates at which it is steered to");
    group.heading = read_span(*heading, range::finite);
    group.heading_gain = number_or(entry, "heading_gain", 0.5, range::positive);
  }
  if (is_velocity) task.settings.velocity_command = group.first;
  task.command_groups.push_back(group);
}

void read_pushes(const Value& entry, TaskReader& reader) {
  entry.allow_keys({"every", "velocity", "angular_velocity", "scale"});
  kernels::TaskSettings& settings = reader.task.settings;
  const std::vector<int> own = reader.robot_links([&](int link) { return link == settings.base; });
  if (!reader.scene.trees[reader.task.tree].floating || own.empty()) entry.fail("need a robot with a floating base");
  required(entry, "every");
  settings.push_interval = read_interval(entry, reader.task);
  const std::span push(settings.push);
  if (const Value* given = entry.find("velocity"))
    given->read_vector({"x", "y", "z"}, range::not_negative, push.first(3));
  if (const Value* given = entry.find("angular_velocity")) {
    given->read_vector({"x", "y", "z"}, range::not_negative, push.last(3));
  }
  const std::vector<Draw>& draws = reader.scene.draws;
  const auto drawn = std::ranges::find(draws, Quantity{Field::push_scale}, &Draw::quantity);
  if (drawn != draws.end()) {
    settings.push_scale = static_cast<int>(drawn - draws.begin());
  } else {
    for (double& part : push) part *= reader.scene.push_scale.value();
  }
}

void read_curriculum(const Value& entry, const Scene& scene, Task& task) {
  if (entry.kind != Value::Kind::scalar || !entry.as_flag()) entry.allow_keys({"start_levels", "distance"});
  const Terrain* terrain = scene.terrain.get();
  if (terrain == nullptr || terrain->starts.empty()) entry.fail("needs a `terrain` of tiles, on which worlds start");
  const Value* levels = entry.find("start_levels");
  task.start_levels = levels != nullptr ? static_cast<int>(levels->as_whole_number(1, terrain->levels)) : 1;
  const double tile_size = terrain->cell * terrain->columns / terrain->levels;
  task.settings.promotion = number_or(entry, "distance", tile_size / 2, range::positive);
}

}  // namespace

int choose_robot(const Value& config, const Scene& scene) {
  const Value* name = config.find("robot");
  if (name == nullptr) return 0;
  const std::vector<int> picks = pick_names(name->as_text(), names_of(scene.trees), "robot", name->place);
  if (picks.size() > 1) name->fail("matches several robots, expected one");
  return picks.front();
}

void read_task_settings(const Value& config, int every, TaskReader& reader) {
  constexpr double most_actions = 2e9;
  const Scene& scene = reader.scene;
  kernels::TaskSettings& settings = reader.task.settings;
  const Value* base = config.find("base");
  settings.base = base != nullptr ? reader.pick_link(*base) : reader.robot_links([](int) { return true; }).front();
  const Value* given = config.find("every");
  settings.steps_per_action = given != nullptr ? static_cast<int>(given->as_whole_number(1, 10'000)) : every;
  settings.step_duration = settings.steps_per_action * scene.timestep;
  const double actions = number_or(config, "episode", 20, range::positive_limit) / settings.step_duration;
  settings.max_episode_steps = static_cast<int>(std::min(std::ceil(actions * (1 - 1e-12)), most_actions));
  settings.clock_period = number_or(config, "clock", 0, range::positive);
  settings.contact_threshold = number_or(config, "contact_threshold", 1, range::not_negative);
  settings.encoder_bias = number_or(config, "encoder_bias", 0, range::not_negative);
  if (const Value* flag = config.find("only_positive")) settings.only_positive = flag->as_flag();
  if (const Value* feet = config.find("feet")) {
    reader.task.feet = reader.pick_links(*feet);
    for (const int foot : reader.task.feet) {
      if (!reader.link(foot).shapes.empty()) continue;
      feet->fail("picks " + quote(reader.link(foot).name) + ", which has no collision shape, so it would never touch");
    }
  }
}

void read_events(const Value& config, TaskReader& reader) {
  lay_out_memory(reader.scene, reader.task);
  if (const Value* commands = section(config, "commands")) commands->allow_keys({"velocity", "goal"});
  for (const Value* entry : entries_of(section(config, "commands"))) read_command(*entry, reader.task);
  if (const Value* pushes = section(config, "pushes")) read_pushes(*pushes, reader);
}

void read_push_scale(const Value& config, Scene& scene) {
  const Value* task = section(config, "task");
  const Value* pushes = task != nullptr ? section(*task, "pushes") : nullptr;
  scene.push_scale.reset();
  if (pushes == nullptr) return;
  scene.push_scale = 1;
  read_properties(*pushes, properties_in({Section::pushes}), scene);
}

void read_task(const Value& config, Scene& scene) {
  if (config.is_false()) return;
  config.allow_keys({"robot", "base", "every", "episode", "feet", "clock", "contact_threshold", "encoder_bias",
                     "only_positive", "actions", "commands", "observations", "rewards", "terminations", "pushes",
                     "curriculum"});
  Task task;
  task.tree = choose_robot(config, scene);
  TaskReader reader(scene, task);
  read_task_settings(config, scene.control.every, reader);
  if (const Value* actions = section(config, "actions")) read_actions(*actions, reader);
  read_events(config, reader);
  read_terminations(section(config, "terminations"), reader);
  read_rewards(section(config, "rewards"), reader);
  task.settings.memory.size += static_cast<int>(task.reward_names.size());
  if (const Value* observations = section(config, "observations")) read_observations(*observations, reader);
  if (const Value* curriculum = section(config, "curriculum")) read_curriculum(*curriculum, scene, task);
  scene.task = std::move(task);
}

}  // namespace droves::scene
