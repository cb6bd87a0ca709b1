#include "simulator/study_batch.hpp"

#include "base/pace.hpp"
#include "base/stopwatch.hpp"
#include "simulator/contact_conditions.hpp"
#include "simulator/parts.hpp"

namespace droves {

struct StudyBatch::Parts {
  Simulator simulator;
  std::vector<ResultColumn> columns;
  std::vector<std::string> trajectory_names{"time"};
  AnyControlLoop loop{};
  int stretch = 1;  ///< steps between two reports of progress

  [[nodiscard]] const scene::Scene& scene() const { return simulator.config().scene(); }

  [[nodiscard]] bool have_all_stopped(std::int64_t worlds) const {
    return scene().study.early_stop && std::ranges::count(simulator.status().rows(0, worlds).values(), 0) == 0;
  }

  template <class Real>
  Rows run(ControlLoop<Real>& typed, std::int64_t first_world, std::int64_t worlds, const Progress& progress,
           const SteeredWorlds* steered) {
    typed.bank().begin(first_world, worlds, simulator.seed(), steered);
    typed.begin();
    const std::int64_t end = simulator.config().steps();
    while (typed.step() < end && !have_all_stopped(worlds)) {
      const Stopwatch watch;
      const auto length = static_cast<int>(std::min<std::int64_t>(stretch, end - typed.step()));
      typed.advance(length);
      simulator.synchronize();
      stretch = next_stretch(length, watch.seconds());
      if (progress) progress(typed.step());
    }
    return typed.bank().rows();
  }
};

StudyBatch::StudyBatch(const Config& config, const Options& options, const StudyBatchSettings& settings)
    : parts_(new Parts{Simulator(config.as_study(), options), {}}) {
  const Config& study = simulator().config();
  static_cast<void>(study.steps());
  expect_possible_contacts(study.scene());
  parts_->columns = result_columns(study);
  scene::Record record = lay_out_record(study.scene(), settings.record_everything);
  parts_->trajectory_names.insert(parts_->trajectory_names.end(), record.names.begin(), record.names.end());
  std::visit(
      [&]<class Real>(Engine<Real>& engine) {
        parts_->loop = std::make_unique<ControlLoop<Real>>(study, std::move(record), engine, settings.plugins,
                                                           options.threads, &parts_->simulator);
      },
      parts_->simulator.parts_->engine);
}

StudyBatch::StudyBatch(StudyBatch&&) noexcept = default;
StudyBatch& StudyBatch::operator=(StudyBatch&&) noexcept = default;
StudyBatch::~StudyBatch() = default;

const Simulator& StudyBatch::simulator() const { return parts_->simulator; }
const std::vector<ResultColumn>& StudyBatch::columns() const { return parts_->columns; }
const std::vector<std::string>& StudyBatch::trajectory_names() const { return parts_->trajectory_names; }

Controller::Provenance StudyBatch::provenance() const {
  return std::visit([](const auto& loop) { return loop->provenance(); }, parts_->loop);
}

Rows StudyBatch::run(std::int64_t first_world, std::int64_t worlds, const Progress& progress,
                     const SteeredWorlds* steered) {
  constexpr std::int64_t world_indices = std::int64_t{1} << 32U;
  if (worlds < 1 || worlds > simulator().worlds()) throw std::logic_error("a chunk is empty, or larger than its room");
  if (first_world < 0 || first_world > world_indices - worlds) {
    throw InputError(parts_->scene().worlds_origin + ": the indices of all worlds must be from 0 to 2^32 - 1");
  }
  return std::visit([&](auto& loop) { return parts_->run(*loop, first_world, worlds, progress, steered); },
                    parts_->loop);
}

}  // namespace droves
