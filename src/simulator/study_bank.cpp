#include "simulator/study_bank.hpp"

#include "base/hash.hpp"
#include "droves/error.hpp"

namespace droves {
namespace {

using kernels::Outcome;
using kernels::Reduction;
using kernels::StudyState;

/// The first worlds of an array, on the host.
template <class T>
class Fetched {
 public:
  Fetched(const Array& array, std::int64_t worlds)
      : width_(static_cast<std::int64_t>(array.bytes() / sizeof(T)) / array.shape()[0]), entries_(worlds * width_) {
    if (!entries_.empty())
      backend::copy(entries_.data(), {}, array.data(), array.device(), entries_.size() * sizeof(T));
  }

  [[nodiscard]] const T& operator()(std::int64_t world, int index = 0) const {
    return entries_[world * width_ + index];
  }
  [[nodiscard]] std::span<const T> all() const { return entries_; }
  [[nodiscard]] std::string_view bytes_of(std::int64_t world) const {
    return {reinterpret_cast<const char*>(entries_.data() + world * width_), width_ * sizeof(T)};
  }

 private:
  std::int64_t width_;
  std::vector<T> entries_;
};

}  // namespace

template <class Real>
StudyBank<Real>::StudyBank(const scene::Scene& scene, scene::Record record, Engine<Real>& engine)
    : scene_(scene), engine_(engine), record_(std::move(record)), sources_(lay_out_results(scene)) {
  const scene::Study& study = scene.study;
  Storage& storage = engine.storage();
  task_ = place_task(study.task, engine, arrays_);
  study_ = {.gauges = storage.upload(study.gauges),
            .failures = study.failures,
            .early_stop = study.early_stop,
            .recorded = storage.upload(record_.signals),
            .followed = storage.upload(scene.control.columns),
            .trajectory = storage.upload(scene.control.commands),
            .most_instants = (scene.steps_in(scene.duration) - 1) / record_.every + 2};
  states_ = storage.reserve(study_.states, {});
  tallies_ = storage.reserve(study_.tallies, {std::ssize(study.task.reward_names)});
  slots_ = storage.reserve(study_.slots, {});
}

template <class Real>
void StudyBank<Real>::begin(std::int64_t first_world, std::int64_t worlds) {
  first_world_ = first_world;
  worlds_ = worlds;
  recorded_worlds_.clear();
  std::vector<double> slots(worlds);
  for (std::int64_t world = first_world; world < first_world + worlds; ++world) {
    if (world >= record_.first_worlds && !std::ranges::binary_search(record_.worlds, world)) continue;
    recorded_worlds_.push_back(world);
    slots[world - first_world] = static_cast<double>(recorded_worlds_.size());
  }
  records_ = {};
  study_.records = nullptr;
  if (recorded_worlds_.empty()) return;

  const Array::Shape shape{std::ssize(recorded_worlds_), study_.most_instants, std::max(study_.recorded.size, 1)};
  const double bytes = static_cast<double>(shape[0] * shape[2] * sizeof(Real)) * static_cast<double>(shape[1]);
  // The host gets them in double, beside the copy that they are made from.
  const std::size_t room = std::min(backend::available_bytes(slots_.device()), backend::available_bytes({}) / 4);
  if (bytes > static_cast<double>(room) || study_.most_instants > std::numeric_limits<int>::max()) {
    throw InputError(scene_.file + ": the trajectories of " + std::to_string(shape[0]) + " worlds would take " +
                     backend::describe_bytes(bytes) + "; record fewer worlds or signals, or raise record.every");
  }
  records_ = Array::zeros(engine_.real_type, shape, slots_.device());
  study_.records = static_cast<Real*>(records_.data());
  slots_.rows(0, worlds).assign(slots);
}

template <class Real>
double StudyBank<Real>::metric(int m, double tally, const StudyState& state) const {
  const scene::Study& study = scene_.study;
  const kernels::Gauge& gauge = study.gauges[study.task.settings.terminations + m];
  if (gauge.reduction == Reduction::integral || gauge.reduction == Reduction::first_time) return seconds(tally);
  if (gauge.reduction != Reduction::mean) return static_cast<Real>(tally);
  const std::int64_t steps = state.measured_at - gauge.first_step;
  return steps > 0 ? static_cast<Real>(tally / static_cast<double>(steps)) : NAN;
}

template <class Real>
std::vector<Trajectory> StudyBank<Real>::trajectories(std::span<const StudyState> states) const {
  std::vector<Trajectory> all;
  for (const std::int64_t world : recorded_worlds_) {
    const Fetched<Real> numbers(records_.rows(std::ssize(all), 1), 1);
    const StudyState& state = states[world - first_world_];
    const bool has_stopped = scene_.study.early_stop && state.outcome != Outcome::open;
    const std::int64_t end = has_stopped ? state.settled_at : scene_.steps_in(scene_.duration);
    std::vector<double>& values = all.emplace_back(Trajectory{world, {}}).values;
    for (std::int64_t instant = 0; instant < state.recorded; ++instant) {
      values.push_back(seconds(static_cast<double>(std::min(instant * record_.every, end))));
      const std::span<const Real> row = numbers.all().subspan(instant * study_.recorded.size, study_.recorded.size);
      values.insert(values.end(), row.begin(), row.end());
    }
  }
  return all;
}

template <class Real>
Rows StudyBank<Real>::rows() const {
  using Kind = ResultSource::Kind;
  const StateArrays& arrays = engine_.arrays();
  const Fetched<Real> samples(arrays.samples, worlds_);
  const Fetched<Real> q(arrays.q, worlds_);
  const Fetched<Real> v(arrays.v, worlds_);
  const Fetched<std::uint32_t> status(arrays.status, worlds_);
  const Fetched<std::uint32_t> unsettled_steps(arrays.unsettled_steps, worlds_);
  const Fetched<std::uint32_t> failures(arrays_.failure, worlds_);
  const Fetched<std::uint8_t> conditions(arrays_.termination_terms, worlds_);
  const Fetched<double> tallies(tallies_, worlds_);
  const Fetched<StudyState> states(states_, worlds_);
  const bool needs_success = scene_.study.task.settings.terminations > scene_.study.failures;
  const auto value_of = [&](const ResultSource& source, std::int64_t world) -> double {
    const StudyState& state = states(world);
    // clang-format off
    switch (source.kind) {
      case Kind::sample:    return samples(world, source.index);
      case Kind::q:         return q(world, source.index);
      case Kind::v:         return v(world, source.index);
      case Kind::tally:     return metric(source.index, tallies(world, source.index), state);
      case Kind::condition: return conditions(world, source.index);
      case Kind::succeeded: return state.outcome == Outcome::succeeded ? 1 : 0;
      case Kind::failed:    return state.outcome == Outcome::failed || (needs_success && state.outcome == Outcome::open) ? 1 : 0;
      default:              return seconds(static_cast<double>(state.settled_at));
    }
    // clang-format on
  };

  Rows rows{first_world_, {sources_.size(), std::vector<double>(worlds_)}, {}, {}, trajectories(states.all())};
  for (std::int64_t world = 0; world < worlds_; ++world) {
    for (std::size_t c = 0; c < sources_.size(); ++c) rows.columns[c][world] = value_of(sources_[c], world);
    rows.hashes.push_back(Hash().add(q.bytes_of(world)).add(v.bytes_of(world)).value());
    rows.status.push_back(status(world) >= kernels::stopped ? failures(world) : status(world));
    rows.unsettled_steps.push_back(unsettled_steps(world));
  }
  return rows;
}

template class StudyBank<float>;
template class StudyBank<double>;

}  // namespace droves
