#include "simulator/control_loop.hpp"

#include "simulator/task_description.hpp"

namespace droves {

template <class Real>
ControlLoop<Real>::ControlLoop(Config config, std::optional<scene::Record> record, Engine<Real>& engine,
                               const ControllerFactory& factory, int threads)
    : config_(std::move(config)),
      engine_(engine),
      is_study_(record.has_value()),
      bank_(config_.scene(), std::move(record), engine) {
  // They are sized for the worlds that there are at their first use, and a first chunk may be a short one.
  engine.backend().get_ready(kernels::StudyJob<Real>{});
  engine.backend().get_ready(kernels::ActJob<Real>{});
  const scene::Scene& scene = config_.scene();
  if (!scene.control.acts()) return;
  const scene::Task& task = scene.study.task;
  const Array& observations = bank_.observations();
  actions_ = Array::zeros(observations.type(), {observations.shape()[0], std::ssize(task.action_clips)},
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
  const kernels::Instant instant{.step = step_,
                                 .begins = true,
                                 .observes = controller_ != nullptr,
                                 .chosen = static_cast<const std::uint8_t*>(mask.data())};
  engine_.backend().run(kernels::StudyJob<Real>{bank_.tables(), instant});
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
  if (instant.begins || instant.ends_action || instant.watches || instant.observes || instant.follows)
    engine_.run(kernels::StudyJob<Real>{bank_.tables(), instant});
  if (!acts) return;
  if (controller_) {
    const int worlds = engine_.context().batch.worlds;
    controller_->act(bank_.observations().rows(0, worlds), static_cast<double>(step_) * config_.timestep(),
                     actions_.rows(0, worlds));
  }
  engine_.backend().run(kernels::ActJob<Real>{bank_.tables().task, static_cast<const Real*>(actions_.data())});
}

template class ControlLoop<float>;
template class ControlLoop<double>;

}  // namespace droves
