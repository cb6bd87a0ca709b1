#include "droves/env.hpp"

#include "backend/array_checks.hpp"
#include "backend/choose_device.hpp"
#include "base/names.hpp"
#include "simulator/parts.hpp"
#include "simulator/room.hpp"
#include "simulator/task_bank.hpp"
#include "simulator/task_description.hpp"

namespace droves {
namespace {

using CustomRole = scene::CustomTerm::Role;

const Config& with_task(const Config& config) {
  const std::optional<scene::Task>& task = config.scene().task;
  const char* missing = !task                   ? "task"
                        : task->actions.empty() ? "task.actions"
                        : task->groups.empty()  ? "task.observations"
                                                : nullptr;
  if (missing != nullptr) throw InputError(config.scene().file + ": has no `" + missing + "`, which an Env needs");
  return config;
}

/// A simulator would count only the memory of the physics, so that of a whole world is measured on a batch of one.
Simulator simulator_for_task(const Config& config, const Options& options) {
  const scene::Scene& scene = with_task(config).scene();
  if (const std::int64_t worlds = options.worlds.value_or(scene.worlds); worlds > 1) {
    Env one(config, {.worlds = 1, .device = "cpu", .precision = options.precision});
    expect_room(worlds, one.simulator().bytes_per_world(), choose_device(options.device),
                options.worlds ? scene.file : scene.worlds_origin);
  }
  return Simulator(config, options);
}

}  // namespace

struct Env::Parts {
  Simulator simulator;
  std::variant<kernels::Task<float>, kernels::Task<double>> placed{};
  TaskArrays arrays{};
  std::vector<std::string> custom_names{};
  std::vector<Term> terms{};
  std::optional<Array> actions{};  ///< room on the device for those from the host

  [[nodiscard]] const scene::Task& task() const { return *simulator.config().scene().task; }

  [[nodiscard]] auto take_turn() const { return simulator.parts_->take_turn(); }

  /// Calls `work(engine, task)`.
  template <class Work>
  void visit(Work work) {
    std::visit([&]<class Real>(Engine<Real>& engine) { work(engine, std::get<kernels::Task<Real>>(placed)); },
               simulator.parts_->engine);
  }

  void run(kernels::TaskStages stages, const std::uint8_t* was_reset = nullptr) {
    visit([&]<class Real>(Engine<Real>& engine, const kernels::Task<Real>& on_device) {
      const kernels::TaskJob<Real> job{on_device, stages, was_reset, engine.reset_job(was_reset)};
      // Only the user's code can have written a parameter since the step took them.
      const bool follows_user = stages.renewal || (stages.reset && !terms.empty());
      follows_user ? engine.run(job) : engine.run_as_is(job);
    });
  }

  [[nodiscard]] bool has_custom(CustomRole role) const {
    return std::ranges::find(task().customs, role, &scene::CustomTerm::role) != task().customs.end();
  }

  /// Their images are made between two launches.
  [[nodiscard]] bool has_cameras() const { return simulator.config().scene().looks != nullptr; }

  void call_customs(CustomRole role) const {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (task().customs[i].role == role && terms[i]) terms[i](arrays.customs[i]);
    }
  }

  void expect_terms() const {
    const auto missing = std::ranges::find_if(terms, [](const Term& term) { return !term; });
    if (missing == terms.end()) return;
    throw InputError("the custom term \"" + custom_names[missing - terms.begin()] + "\" has no function yet");
  }

  /// All that follows an action's physics.
  void finish_step() {
    call_customs(CustomRole::termination);
    const bool apart = has_custom(CustomRole::reward) || has_custom(CustomRole::observation);
    if (apart) {
      run({.terminations = true, .after_action = true});
      call_customs(CustomRole::reward);
      call_customs(CustomRole::observation);
    }
    go_on({.terminations = !apart, .rewards = true, .reset = true, .after_action = true},
          static_cast<const std::uint8_t*>(arrays.done.data()));
  }

  /// Does some stages, and then those from the commands on.
  void go_on(kernels::TaskStages stages, const std::uint8_t* was_reset) {
    const bool has_events = has_custom(CustomRole::event);
    const bool has_commands = has_custom(CustomRole::command);
    const bool has_observations = has_custom(CustomRole::observation);
    stages.commands = true;
    stages.observations = !has_events && !has_commands && !has_observations && !has_cameras();
    run(stages, was_reset);
    if (stages.observations) return;
    call_customs(CustomRole::event);
    call_customs(CustomRole::command);
    observe({.renewal = has_events, .custom_commands = has_commands, .after_action = stages.after_action});
  }

  /// Does some stages, and then the observations.
  void observe(kernels::TaskStages stages) {
    if (has_custom(CustomRole::observation) || has_cameras()) {
      if (stages.renewal || stages.custom_commands) run(stages);
      call_customs(CustomRole::observation);
      stages = {.after_action = stages.after_action};
    }
    stages.observations = true;
    run(stages);
  }

  /// Worlds are dealt over the rows of tiles first, and then over the easiest levels.
  void deal_levels(std::span<const std::uint8_t> mask) const {
    if (!task().start_levels) return;
    const scene::Terrain& terrain = *simulator.config().scene().terrain;
    const std::int64_t rows = std::ssize(terrain.starts) / terrain.levels;
    std::vector<double> levels = mask.empty() ? std::vector<double>(simulator.worlds()) : arrays.terrain_level.values();
    for (std::int64_t i = 0; i < simulator.worlds(); ++i) {
      if (!mask.empty() && mask[i] == 0) continue;
      levels[i] = static_cast<double>((simulator.parts_->settings.first_world + i) / rows % *task().start_levels);
    }
    arrays.terrain_level.assign(levels);
  }
};

Env::Env(const Config& config, const Options& options)
    : parts_(std::make_unique<Parts>(Parts{simulator_for_task(config, options)})) {
  std::visit(
      [&]<class Real>(Engine<Real>& engine) {
        const kernels::Task<Real> placed = place_task(parts_->task(), engine, engine.storage(), parts_->arrays);
        parts_->placed = placed;
        engine.follow_curriculum(placed.terrain_levels);
        engine.backend().get_ready(kernels::ActJob<Real>{});
      },
      simulator().parts_->engine);
  parts_->custom_names = names_of(parts_->task().customs);
  parts_->terms.resize(parts_->custom_names.size());
  simulator().parts_->before_reseed = [parts = parts_.get()](auto mask) { parts->deal_levels(mask); };
  simulator().parts_->after_reset = [parts = parts_.get()](const std::uint8_t* mask) { parts->go_on({}, mask); };
  reseed(simulator().seed());
  simulator().synchronize();  // so that any stream may go on
}

Env::Env(Env&&) noexcept = default;
Env& Env::operator=(Env&&) noexcept = default;
Env::~Env() = default;

Simulator& Env::simulator() { return parts_->simulator; }
int Env::action_size() const {
  const auto turn = parts_->take_turn();
  return static_cast<int>(parts_->task().action_filters.size());
}
double Env::step_duration() const {
  const auto turn = parts_->take_turn();
  return parts_->task().settings.step_duration;
}
int Env::max_episode_steps() const {
  const auto turn = parts_->take_turn();
  return parts_->task().settings.max_episode_steps;
}
std::vector<std::string> Env::group_names() const {
  const auto turn = parts_->take_turn();
  return parts_->task().group_names;
}
std::vector<std::string> Env::command_names() const {
  const auto turn = parts_->take_turn();
  return parts_->task().command_names;
}
std::vector<std::string> Env::reward_names() const {
  const auto turn = parts_->take_turn();
  return parts_->task().reward_names;
}
std::vector<std::string> Env::termination_names() const {
  const auto turn = parts_->take_turn();
  return parts_->task().termination_names;
}
std::vector<std::string> Env::custom_names() const { return parts_->custom_names; }

std::vector<Env::Clip> Env::clips() const {
  const auto turn = parts_->take_turn();
  const scene::Task& task = parts_->task();
  const kernels::Motion& motion = task.settings.motion;
  const bool has_root = parts_->simulator.config().scene().trees[task.tree].floating;
  const auto gather = [&](kernels::Clip clip, int of_root, int root_size, int of_joints) {
    std::vector<double> values;
    for (int frame = clip.first_frame; frame < clip.first_frame + clip.frames; ++frame) {
      const auto numbers = task.motion->frames.begin() + std::int64_t{frame} * motion.frame_size;
      if (has_root) std::copy_n(numbers + of_root, root_size, std::back_inserter(values));
      std::copy_n(numbers + kernels::Motion::link_size + of_joints, motion.joints, std::back_inserter(values));
    }
    Array array = Array::zeros(DataType::f64, {clip.frames, std::ssize(values) / clip.frames}, {});
    array.assign(values);
    return array;
  };
  std::vector<Clip> all;
  for (std::size_t c = 0; task.motion && c < task.motion->clips.size(); ++c) {
    const kernels::Clip clip = task.motion->clips[c];
    all.push_back({task.motion->names[c], gather(clip, 0, 7, 0), gather(clip, 7, 6, motion.joints)});
  }
  return all;
}

std::string Env::describe() const {
  const auto turn = parts_->take_turn();
  return describe_task(parts_->simulator.config().scene(), parts_->task());
}

void Env::set_term(std::string_view name, Term term) {
  const auto turn = parts_->take_turn();
  parts_->terms[index_of(name, parts_->custom_names, "custom term")] = std::move(term);
}

void Env::change(const std::vector<std::string>& overrides) {
  const auto turn = parts_->take_turn();
  Config& config = simulator().parts_->config;
  const Config changed = with_task(config.changed(overrides));
  const scene::Scene& scene = changed.scene();
  expect_same_form(parts_->task(), *scene.task);
  parts_->visit([&](auto& engine, const auto& placed) {
    engine.change_draws(scene);
    change_task(*scene.task, engine.storage(), placed);
  });
  config = changed;
}

void Env::step(const Array& actions) {
  const auto turn = parts_->take_turn();
  const Array& like = parts_->arrays.reward;
  const Array::Shape shape{simulator().worlds(), action_size()};
  const bool from_host = actions.device() == Device{};
  expect_array(actions, "actions", like.type(), shape, from_host ? Device{} : like.device());
  parts_->expect_terms();
  const void* on_device = actions.data();
  if (actions.device() != like.device()) {
    if (!parts_->actions) parts_->actions = Array::zeros(like.type(), shape, like.device());
    parts_->actions->copy_from(actions);
    on_device = parts_->actions->data();
  }
  parts_->visit([&]<class Real>(Engine<Real>& engine, const kernels::Task<Real>& task) {
    engine.backend().run(kernels::ActJob<Real>{task, static_cast<const Real*>(on_device)});
    parts_->call_customs(CustomRole::action);
    engine.step(parts_->task().settings.steps_per_action, /*with_control=*/false);
  });
  parts_->finish_step();
}

void Env::reset() { simulator().reset(); }
void Env::reset(const Array& mask) { simulator().reset(mask); }
void Env::reseed(std::uint64_t seed) { simulator().reseed(seed); }

void Env::observe() {
  const auto turn = parts_->take_turn();
  parts_->observe({.renewal = true});
}

Array Env::observations(std::string_view group) const {
  const auto turn = parts_->take_turn();
  return parts_->arrays.observations[index_of(group, parts_->task().group_names, "group of observations")];
}

Array Env::final_observations(std::string_view group) const {
  const auto turn = parts_->take_turn();
  return parts_->arrays.final_observations[index_of(group, parts_->task().group_names, "group of observations")];
}

Array Env::reward() const { return parts_->arrays.reward; }
Array Env::terminated() const { return parts_->arrays.terminated; }
Array Env::truncated() const { return parts_->arrays.truncated; }
Array Env::done() const { return parts_->arrays.done; }
Array Env::failure() const { return parts_->arrays.failure; }
Array Env::reward_terms() const { return parts_->arrays.reward_terms; }
Array Env::termination_terms() const { return parts_->arrays.termination_terms; }
Array Env::last_returns() const { return parts_->arrays.last_returns; }
Array Env::last_episode_steps() const { return parts_->arrays.last_episode_steps; }
Array Env::last_successes() const { return parts_->arrays.last_successes; }
Array Env::random() const { return parts_->arrays.random; }
Array Env::commands() const { return parts_->arrays.commands; }
Array Env::episode_steps() const { return parts_->arrays.episode_steps; }
Array Env::terrain_level() const { return parts_->arrays.terrain_level; }

}  // namespace droves
