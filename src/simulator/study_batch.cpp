#include "simulator/study_batch.hpp"

#include <chrono>

#include "base/pace.hpp"
#include "simulator/parts.hpp"
#include "simulator/study_bank.hpp"
#include "simulator/task_description.hpp"
#include "simulator/timetable.hpp"

namespace droves {

struct StudyBatch::Parts {
  Simulator simulator;
  std::vector<ResultColumn> columns;
  std::vector<std::string> trajectory_names{"time"};
  std::variant<std::monostate, StudyBank<float>, StudyBank<double>> bank{};
  std::unique_ptr<Controller> controller{};
  Array actions{};
  int stretch = 1;  ///< steps between two reports of progress

  [[nodiscard]] const scene::Scene& scene() const { return simulator.config().scene(); }

  template <class Real>
  void make_controller(const ControllerFactory& factory, int threads) {
    const scene::Task& task = scene().study.task;
    if (!factory) throw std::logic_error("the config needs a controller, and nothing can make one");
    const Array& observations = std::get<StudyBank<Real>>(bank).observations();
    actions =
        Array::zeros(observations.type(), {simulator.worlds(), std::ssize(task.action_clips)}, simulator.device());
    controller = factory({.control = scene().control,
                          .device = simulator.device(),
                          .type = observations.type(),
                          .threads = threads,
                          .most_worlds = simulator.worlds(),
                          .observation_size = static_cast<int>(observations.shape()[1]),
                          .action_size = static_cast<int>(actions.shape()[1]),
                          .period = task.settings.step_duration,
                          .description = describe_task(scene(), task)});
  }

  /// Does all that is due before a step, or at the end.
  template <class Real>
  void attend(Engine<Real>& engine, const Timetable& timetable, std::int64_t step, std::int64_t worlds) {
    const auto& typed = std::get<StudyBank<Real>>(bank);
    if (const std::optional<kernels::Instant> instant = timetable.instant(step)) {
      engine.backend().run(kernels::StudyJob<Real>{typed.task(), typed.study(), *instant});
    }
    if (!timetable.starts_action(step)) return;
    if (controller) {
      const double time = static_cast<double>(step) * scene().timestep;
      controller->act(typed.observations().rows(0, worlds), time, actions.rows(0, worlds));
    }
    engine.backend().run(kernels::ActJob<Real>{typed.task(), reals<Real>(actions)});
  }

  [[nodiscard]] bool have_all_stopped(std::int64_t worlds) const {
    return scene().study.early_stop && std::ranges::count(simulator.status().rows(0, worlds).values(), 0) == 0;
  }

  template <class Real>
  Rows run(Engine<Real>& engine, std::int64_t first_world, std::int64_t worlds, const Progress& progress) {
    using Clock = std::chrono::steady_clock;
    auto& typed = std::get<StudyBank<Real>>(bank);
    engine.restart(static_cast<std::uint32_t>(first_world), static_cast<int>(worlds), simulator.seed());
    typed.begin(first_world, worlds);
    if (controller) controller->reset(first_world, worlds);
    const Timetable timetable(scene(), typed.study().records != nullptr ? typed.record().every : 0);

    attend(engine, timetable, 0, worlds);
    for (std::int64_t step = 0; step < timetable.end() && !have_all_stopped(worlds);) {
      const Clock::time_point start = Clock::now();
      const std::int64_t stop = std::min(step + stretch, timetable.end());
      const auto length = static_cast<int>(stop - step);
      while (step < stop) {
        const std::int64_t next = std::min(timetable.next(step), stop);
        const StepsAround around = timetable.around(step, next);
        engine.step(static_cast<int>(next - step), /*with_control=*/true, around.before, around.after);
        attend(engine, timetable, step = next, worlds);
      }
      engine.backend().synchronize();
      stretch = next_stretch(length, std::chrono::duration<double>(Clock::now() - start).count());
      if (progress) progress(step);
    }
    return typed.rows();
  }
};

StudyBatch::StudyBatch(const Config& config, const Options& options, const StudyBatchSettings& settings)
    : parts_(new Parts{Simulator(config, options), result_columns(config)}) {
  static_cast<void>(config.steps());
  scene::Record record = lay_out_record(parts_->scene(), settings.record_everything);
  parts_->trajectory_names.insert(parts_->trajectory_names.end(), record.names.begin(), record.names.end());
  std::visit(
      [&]<class Real>(Engine<Real>& engine) {
        parts_->bank.emplace<StudyBank<Real>>(parts_->scene(), std::move(record), engine);
        // They are sized for the worlds that there are at their first use, and a first chunk may be a short one.
        engine.backend().get_ready(kernels::StudyJob<Real>{});
        engine.backend().get_ready(kernels::ActJob<Real>{});
        if (parts_->scene().control.acts()) parts_->make_controller<Real>(settings.make_controller, options.threads);
      },
      parts_->simulator.parts_->engine);
}

StudyBatch::StudyBatch(StudyBatch&&) noexcept = default;
StudyBatch& StudyBatch::operator=(StudyBatch&&) noexcept = default;
StudyBatch::~StudyBatch() = default;

const Simulator& StudyBatch::simulator() const { return parts_->simulator; }
const std::vector<ResultColumn>& StudyBatch::columns() const { return parts_->columns; }
const std::vector<std::string>& StudyBatch::trajectory_names() const { return parts_->trajectory_names; }

Rows StudyBatch::run(std::int64_t first_world, std::int64_t worlds, const Progress& progress) {
  constexpr std::int64_t world_indices = std::int64_t{1} << 32U;
  if (worlds < 1 || worlds > simulator().worlds()) throw std::logic_error("a chunk is empty, or larger than its room");
  if (first_world < 0 || first_world > world_indices - worlds) {
    throw InputError(parts_->scene().worlds_origin + ": the indices of all worlds must be from 0 to 2^32 - 1");
  }
  return std::visit([&](auto& engine) { return parts_->run(engine, first_world, worlds, progress); },
                    parts_->simulator.parts_->engine);
}

}  // namespace droves
