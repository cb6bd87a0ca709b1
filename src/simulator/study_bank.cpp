#include "simulator/study_bank.hpp"

#include "backend/threads.hpp"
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
StudyBank<Real>::StudyBank(const scene::Scene& scene, const std::optional<scene::Record>& record, Engine<Real>& engine)
    : scene_(scene),
      engine_(engine),
      storage_(engine.backend().device(), engine.arrays().q.shape()[0]),
      record_(record.value_or(scene::Record{})) {
  const scene::Study& study = scene.study;
  const bool is_study = record.has_value();
  const bool is_rare = scene.sampling.method == scene::Sampling::Method::rare;
  kernels::Task<Real>& task = tables_.task = place_task(study.task, engine, storage_, arrays_);
  kernels::Study<Real>& placed = tables_.study;
  placed = {.cadence = {.end = is_study ? scene.steps_in(scene.duration) : std::numeric_limits<std::int64_t>::max(),
                        .timestep = scene.timestep,
                        .action = study.task.settings.steps_per_action,
                        .measurement = is_study && !study.gauges.empty() ? study.measure_every : 0},
            .gauges = storage_.upload(study.gauges),
            .failures = study.failures,
            .first_success_step = study.first_success_step,
            .stops_at_failure = study.early_stop,
            .stops_at_success = study.early_stop && !is_rare,  // its margin is how well it goes on to succeed
            .hides_status = is_study,
            .recorded = storage_.upload(record_.signals),
            .followed = storage_.upload(scene.control.columns),
            .times = storage_.upload(scene.control.times),
            .trajectory = storage_.upload(scene.control.commands),
            .interpolates = scene.control.interpolates,
            .most_instants = most_instants(scene, record_)};
  states_ = storage_.reserve(placed.states, {});
  tallies_ = storage_.reserve(placed.tallies, {std::ssize(study.task.reward_names)});
  commands_ = storage_.reserve(placed.commands, {2, task.command_ranges.size + 1});
  slots_ = storage_.reserve(placed.slots, {});
  redraws_ = Array::zeros(DataType::u32, slots_.shape(), slots_.device());
  if (is_study && is_rare) {
    const SteeredDimensions dimensions(scene);
    task.steered.dimensions = storage_.upload(dimensions.of_events);
    storage_.reserve(event_counts_, {kernels::SteeredEvents::kinds});
    steered_numbers_ = Array::zeros(DataType::f64, {slots_.shape()[0], std::ssize(dimensions.names)}, slots_.device());
    steered_keys_ = Array::zeros(DataType::u32, slots_.shape(), slots_.device());
  }
  on_device_ = storage_.upload(std::vector{tables_});
}

template <class Real>
kernels::Steering StudyBank<Real>::place(const SteeredWorlds& steered) {
  const auto copy = [&](const Array& to, const auto& from) {
    if (to.rows(0, worlds_).size() != from.size()) throw std::logic_error("the steering does not fit the chunk");
    if (!from.empty()) backend::copy(to.data(), to.device(), from.data(), {}, from.size() * sizeof(from[0]));
  };
  copy(steered_numbers_, steered.numbers);
  copy(steered_keys_, steered.keys);
  return {static_cast<const double*>(steered_numbers_.data()), static_cast<const std::uint32_t*>(steered_keys_.data()),
          static_cast<int>(steered_numbers_.shape()[1])};
}

template <class Real>
void StudyBank<Real>::begin(std::int64_t first_world, std::int64_t worlds, std::uint64_t seed,
                            const SteeredWorlds* steered) {
  first_world_ = first_world;
  worlds_ = worlds;
  kernels::SteeredEvents& events = tables_.task.steered;
  events.counts = steered != nullptr ? event_counts_ : nullptr;
  events.steering = steered != nullptr ? place(*steered) : kernels::Steering{};
  make_room_for_records();
  tables_.study.cadence.record = recorded_worlds_.empty() ? 0 : record_.every;
  storage_.overwrite(on_device_, std::vector{tables_});
  engine_.restart(static_cast<std::uint32_t>(first_world), static_cast<int>(worlds), seed, events.steering,
                  static_cast<std::uint32_t*>(redraws_.data()));
}

template <class Real>
void StudyBank<Real>::make_room_for_records() {
  kernels::Study<Real>& study = tables_.study;
  recorded_worlds_.clear();
  std::vector<double> slots(worlds_);
  for (std::int64_t world = first_world_; world < first_world_ + worlds_; ++world) {
    if (world >= record_.first_worlds && !std::ranges::binary_search(record_.worlds, world)) continue;
    recorded_worlds_.push_back(world);
    slots[world - first_world_] = static_cast<double>(recorded_worlds_.size());
  }
  records_ = {};
  study.records = nullptr;
  if (recorded_worlds_.empty()) return;

  const Array::Shape shape{std::ssize(recorded_worlds_), study.most_instants, std::max(study.recorded.size, 1)};
  const double bytes = static_cast<double>(shape[0] * shape[2] * sizeof(Real)) * static_cast<double>(shape[1]);
  // The host gets them in double, beside the copy that they are made from.
  const std::size_t room = std::min(backend::available_bytes(slots_.device()), backend::available_bytes({}) / 4);
  if (bytes > static_cast<double>(room) || study.most_instants > std::numeric_limits<int>::max()) {
    throw InputError(scene_.file + ": the trajectories of " + std::to_string(shape[0]) + " worlds would take " +
                     backend::describe_bytes(bytes) + "; record fewer worlds or signals, or raise record.every");
  }
  records_ = Array::zeros(engine_.real_type, shape, slots_.device());
  study.records = static_cast<Real*>(records_.data());
  slots_.rows(0, worlds_).assign(slots);
}

template <class Real>
double StudyBank<Real>::metric(int m, double tally, const StudyState& state) const {
  const scene::Study& study = scene_.study;
  const kernels::Gauge& gauge = study.gauges[study.task.settings.terminations + m];
  if (gauge.reduction == Reduction::integral || gauge.reduction == Reduction::first_time) return seconds(tally);
  if (gauge.reduction != Reduction::mean) return static_cast<Real>(tally);
  const bool is_at_end = state.measured_at == tables_.study.cadence.end;
  const std::int64_t steps = state.measured_at - (is_at_end ? 0 : state.measured_at % gauge.every) - gauge.first_step;
  return steps > 0 ? static_cast<Real>(tally / static_cast<double>(steps)) : NAN;
}

template <class Real>
std::vector<Trajectory> StudyBank<Real>::trajectories(std::span<const StudyState> states) const {
  std::vector<Trajectory> all;
  for (const std::int64_t world : recorded_worlds_) {
    const Fetched<Real> numbers(records_.rows(std::ssize(all), 1), 1);
    const StudyState& state = states[world - first_world_];
    const bool has_stopped = state.outcome == Outcome::failed
                                 ? tables_.study.stops_at_failure
                                 : state.outcome == Outcome::succeeded && tables_.study.stops_at_success;
    const std::int64_t end = has_stopped ? state.settled_at : scene_.steps_in(scene_.duration);
    std::vector<double>& values = all.emplace_back(Trajectory{world, {}}).values;
    for (std::int64_t instant = 0; instant < state.recorded; ++instant) {
      values.push_back(seconds(static_cast<double>(std::min(instant * record_.every, end))));
      const std::span<const Real> row =
          numbers.all().subspan(instant * tables_.study.recorded.size, tables_.study.recorded.size);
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
  const Fetched<Real> commands(commands_, worlds_);
  const Fetched<std::uint32_t> redraws(redraws_, worlds_);
  const auto bits_of = [&](std::int64_t world) {
    return status(world) >= kernels::stopped ? failures(world) : status(world);
  };
  const bool needs_success = scene_.study.task.settings.terminations > scene_.study.failures;
  const auto value_of = [&](const ResultSource& source, std::int64_t world) -> double {
    const StudyState& state = states(world);
    const bool has_outcome = state.outcome != Outcome::open || bits_of(world) == 0;
    if (!has_outcome && (source.kind == Kind::failed || source.kind == Kind::succeeded)) return NAN;
    // clang-format off
    switch (source.kind) {
      case Kind::sample:    return samples(world, source.index);
      case Kind::q:         return q(world, source.index);
      case Kind::v:         return v(world, source.index);
      case Kind::tally:     return metric(source.index, tallies(world, source.index), state);
      case Kind::condition: return conditions(world, source.index);
      case Kind::succeeded: return state.outcome == Outcome::succeeded ? 1 : 0;
      case Kind::failed:    return state.outcome == Outcome::failed || (needs_success && state.outcome == Outcome::open) ? 1 : 0;
      case Kind::time:      return seconds(static_cast<double>(state.settled_at));
      case Kind::command:   return commands(world, source.index);
      case Kind::redraws:   return redraws(world);
      case Kind::later:     return state.failed_later ? 1 : 0;
      default:              return NAN;
    }
    // clang-format on
  };

  const std::vector<ResultSource> sources = lay_out_results(scene_);
  Rows rows{first_world_, std::vector<std::vector<double>>(sources.size()), {}, {}, trajectories(states.all())};
  for (std::vector<double>& column : rows.columns) column.reserve(worlds_);
  // A GPU waits meanwhile.
  const int threads = slots_.device() == Device{} ? 1 : backend::thread_count(0);
  backend::share_among_threads(threads, std::ssize(sources), 1, [&](std::int64_t c, int /*thread*/) {
    rows.columns[c].resize(worlds_);
    for (std::int64_t world = 0; world < worlds_; ++world) rows.columns[c][world] = value_of(sources[c], world);
  });
  for (std::int64_t world = 0; world < worlds_; ++world) {
    rows.hashes.push_back(Hash().add(q.bytes_of(world)).add(v.bytes_of(world)).value());
    rows.status.push_back(bits_of(world));
    rows.unsettled_steps.push_back(unsettled_steps(world));
  }
  return rows;
}

template class StudyBank<float>;
template class StudyBank<double>;

}  // namespace droves
