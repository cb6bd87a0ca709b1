#include "simulator/control_loop.hpp"

#include "base/messages.hpp"
#include "policy/controllers.hpp"
#include "simulator/task_description.hpp"

namespace droves {
namespace {

std::unique_ptr<UserFunctions> make_functions(const UserFunctions::Setting& setting, const FunctionFactory& factory,
                                              const std::string& file) {
  for (const scene::CustomTerm& term : setting.task.customs) {
    const std::string subject = std::string("the custom ") + term.role_name() + " " + quote(term.name);
    if (term.file.empty()) refuse(file, subject + " needs a `file`, as only an Env can be given its function");
    if (!factory) refuse(file, subject + " is in Python, so only the command line or the Python package can run it");
  }
  return setting.task.customs.empty() ? nullptr : factory(setting);
}

}  // namespace

template <class Real>
ControlLoop<Real>::ControlLoop(Config config, std::optional<scene::Record> record, Engine<Real>& engine,
                               const Plugins& plugins, int threads, Simulator* simulator)
    : config_(std::move(config)),
      engine_(engine),
      is_study_(record.has_value()),
      bank_(config_.scene(), std::move(record), engine) {
  // They are sized for the worlds that there are at their first use, and a first chunk may be a short one.
  engine.backend().get_ready(kernels::StudyJob<Real>{});
  engine.backend().get_ready(kernels::ActJob<Real>{});
  const scene::Scene& scene = config_.scene();
  const scene::Task& task = scene.study.task;
  const TaskArrays& arrays = bank_.arrays();
  functions_ =
      make_functions({simulator, task, arrays.commands, arrays.episode_steps, arrays.terminated, arrays.random},
                     plugins.make_functions, scene.file);
  if (!scene.control.acts()) return;
  const ControllerFactory factory = plugins.make_controller ? plugins.make_controller : policy::make_controller;
  const Array& observations = bank_.observations();
  actions_ = Array::zeros(observations.type(), {observations.shape()[0], std::ssize(task.action_filters)},
                          observations.device());
  controller_ = factory({.control = scene.control,
                         .device = observations.device(),
                         .type = observations.type(),
                         .threads = threads,
                         .most_worlds = observations.shape()[0],
                         .observation_size = static_cast<int>(observations.shape()[1]),
                         .action_size = static_cast<int>(actions_.shape()[1]),
                         .period = task.settings.step_duration,
                         .description = describe_task(scene, task)});
}

template <class Real>
Controller::Provenance ControlLoop<Real>::provenance() const {
  Controller::Provenance all = controller_ ? controller_->provenance() : Controller::Provenance{};
  if (functions_) std::ranges::copy(functions_->files(), std::back_inserter(all.files));
  return all;
}

template <class Real>
Timetable ControlLoop<Real>::timetable() const {
  return {config_.scene(), bank_.tables().study.cadence, engine_.backend().watches_within_launch()};
}

template <class Real>
void ControlLoop<Real>::begin() {
  step_ = 0;
  const kernels::Batch<Real>& batch = engine_.context().batch;
  if (controller_) controller_->reset(batch.first_world, batch.worlds);
  attend(timetable(), /*arrives=*/true, /*departs=*/false);
}

template <class Real>
void ControlLoop<Real>::begin(const Array& mask) {
  if (controller_) controller_->reset_some(mask);
  const auto* const chosen = static_cast<const std::uint8_t*>(mask.data());
  run({.step = step_, .begins = true, .chosen = chosen});
  if (controller_) run({.step = step_, .observes = true, .chosen = chosen});  // after the cameras
}

template <class Real>
void ControlLoop<Real>::advance(std::int64_t steps) {
  const Timetable due = timetable();
  const std::int64_t stop = step_ + steps;
  attend(due, /*arrives=*/false, /*departs=*/true);
  while (step_ < stop) {
    const std::int64_t next = std::min(due.next(step_), stop);
    const StepsAround around = due.around(step_, next);
    const bool shows_sensors = !is_study_ && next == stop;
    engine_.step(static_cast<int>(next - step_), /*with_control=*/true, around.before, shows_sensors ? 0 : around.after,
                 {}, due.watched(bank_.tables_on_device(), step_, next));
    step_ = next;
    attend(due, /*arrives=*/true, /*departs=*/step_ < stop);
  }
}

template <class Real>
void ControlLoop<Real>::attend(const Timetable& timetable, bool arrives, bool departs) {
  kernels::Instant instant{.step = step_};
  if (arrives) timetable.arrive(instant);
  const bool acts = departs && timetable.depart(instant);
  if (instant.begins || instant.ends_action || instant.watches || instant.observes || instant.follows) run(instant);
  if (!acts) return;
  if (controller_) {
    const int worlds = engine_.context().batch.worlds;
    controller_->act(bank_.observations().rows(0, worlds), static_cast<double>(step_) * config_.timestep(),
                     actions_.rows(0, worlds));
  }
  engine_.backend().run(kernels::ActJob<Real>{bank_.tables().task, static_cast<const Real*>(actions_.data())});
  call(scene::CustomTerm::Role::action);
}

template <class Real>
void ControlLoop<Real>::call(scene::CustomTerm::Role role) const {
  const std::vector<scene::CustomTerm>& terms = config_.scene().study.task.customs;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].role == role) functions_->call(i, bank_.arrays().customs[i], engine_.context().batch.first_world);
  }
}

template <class Real>
void ControlLoop<Real>::run(kernels::Instant instant) {
  using kernels::Instant;
  using Role = scene::CustomTerm::Role;
  if (!functions_) return engine_.run(kernels::StudyJob<Real>{bank_.tables(), instant});
  instant.counts = instant.measures = instant.departs = false;
  const auto run_part = [&](bool Instant::*part) {
    Instant alone = instant;
    alone.*part = true;
    engine_.run(kernels::StudyJob<Real>{bank_.tables(), alone});
  };
  const auto renew_commands = [&] {
    call(Role::command);
    run_part(&Instant::takes_commands);
  };
  const bool arrives = instant.begins || instant.ends_action;
  if (arrives) run_part(&Instant::counts);
  if (instant.begins) {
    call(Role::event);
    renew_commands();
  }
  if (arrives || instant.step == bank_.tables().study.cadence.end) {
    call(Role::termination);
    call(Role::reward);
  }
  run_part(&Instant::measures);
  if (instant.ends_action) renew_commands();
  if (instant.observes) call(Role::observation);
  if (instant.observes || instant.follows) run_part(&Instant::departs);
}

template class ControlLoop<float>;
template class ControlLoop<double>;

}  // namespace droves
