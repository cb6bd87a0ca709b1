#include <cmath>

#include "base/messages.hpp"
#include "config/properties.hpp"
#include "task/compile.hpp"
#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

/// Saved states depend on this order. What only some tasks have comes after it.
void lay_out_memory(TaskReader& reader) {
  const Task& task = reader.task;
  const std::size_t joints = reader.joint_parts().size();
  kernels::TaskMemory& memory = reader.task.settings.memory;
  memory.actions = reader.take_memory(3 * task.action_filters.size());
  memory.earlier_velocities = reader.take_memory(joints);
  memory.encoder_biases = reader.take_memory(joints);
  memory.feet = reader.take_memory(task.feet.size() * kernels::FootMemory::size);
  memory.start = reader.take_memory(2);
  memory.commanded_distance = reader.take_memory(1);
  memory.heading = reader.take_memory(1);
  memory.steering = reader.take_memory(1);
  memory.steered = reader.take_memory(1);
  memory.held_orientations = reader.take_memory(4 * task.effectors.size());
  if (std::ranges::any_of(task.action_filters, [](const kernels::ActionFilter& own) { return own.smoothing > 0; }))
    memory.smoothed_actions = reader.take_memory(task.action_filters.size());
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
  settings.settle = reader.actions_in(number_or(config, "settle", 0, range::not_negative));
  if (const Value* count = config.find("random"))
    settings.random_numbers = static_cast<int>(count->as_whole_number(0, 4096));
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
  lay_out_memory(reader);
  read_commands(section(config, "commands"), reader);
  if (const Value* actions = section(config, "actions")) check_reference_actions(*actions, reader);
  reader.task.pushed_links = {reader.base()};  // so that a change can switch pushes on
  if (const Value* pushes = section(config, "pushes")) read_pushes(*pushes, reader);
  for (const Value* entry : entries_of(section(config, "events"))) {
    entry->allow_keys(function_keys);
    reader.add_custom(*entry, CustomTerm::Role::event);
  }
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
                     "curriculum", "settle", "random", "events"});
  Task task;
  task.tree = choose_robot(config, scene);
  TaskReader reader(scene, task);
  read_task_settings(config, scene.control.every, reader);
  if (const Value* actions = section(config, "actions")) read_actions(*actions, reader);
  read_events(config, reader);
  read_terminations(section(config, "terminations"), reader);
  read_rewards(section(config, "rewards"), reader);
  task.settings.memory.returns = reader.take_memory(task.reward_names.size());
  if (const Value* observations = section(config, "observations")) read_observations(*observations, reader);
  if (const Value* curriculum = section(config, "curriculum")) read_curriculum(*curriculum, scene, task);
  scene.motion = task.motion;
  scene.task = std::move(task);
}

}  // namespace droves::scene
