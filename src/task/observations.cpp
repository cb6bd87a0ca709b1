#include "base/messages.hpp"
#include "task/signals.hpp"

namespace droves::scene {
namespace {

/// A column's place keys its errors, and sizes are ints.
constexpr std::int64_t most_numbers = 1 << 24;

Signals read_custom(const Value& entry, TaskReader& reader) {
  const int size = read_custom_size(entry);
  kernels::Signal signal = reader.add_custom(entry, CustomTerm::Role::observation, size);
  Signals signals;
  for (; signal.part < size; ++signal.part) signals.list.push_back(signal);
  return signals;
}

const std::vector<SignalType>& observation_types() {
  static const std::vector<SignalType> types = [] {
    std::vector<SignalType> all = signal_types();
    all.push_back({"custom", Names{"size"} + function_keys, read_custom});
    return all;
  }();
  return types;
}

/// What the robot would measure of it.
kernels::Signal with_encoder(kernels::Signal signal) {
  using Kind = kernels::SignalKind;
  if (signal.kind == Kind::joint_position) signal.kind = Kind::joint_encoder;
  if (signal.kind == Kind::joint_error && signal.part == kernels::JointPart::position)
    signal.part = kernels::JointPart::encoder;
  return signal;
}

void read_delay(const Value& delay, TaskReader& reader, std::span<kernels::Column> columns) {
  constexpr int longest = 1000;
  const kernels::Span seconds = read_span(delay, range::not_negative);
  const int most = reader.actions_in(seconds.high);
  if (most > longest || reader.task.settings.memory.size + std::ssize(columns) * (most + 1) > most_numbers)
    delay.fail("is too long for this term; it may be at most " + std::to_string(longest) + " actions");
  if (most == 0 && seconds.high > 0) {
    delay.fail("would have no effect, as it is rounded to whole actions of " +
               short_text(reader.task.settings.step_duration) + " s; a sensor's delay is in steps");
  }
  for (kernels::Column& column : columns) {
    column.least_delay = reader.actions_in(seconds.low);
    column.most_delay = most;
    if (most > 0) column.ring = reader.take_memory(most + 1);
  }
}

Slice read_term(const Value& entry, bool exact, TaskReader& reader) {
  const SignalType& type = type_of(observation_types(), entry);
  entry.allow_keys(Names{"type", "scale", "offset", "noise", "gaussian_noise", "bias", "delay", "history"} + type.keys);
  const Signals signals = type.read(entry, reader);
  const std::size_t size = signals.list.size();
  std::vector<double> scales(size, 1);
  std::vector<double> offsets(size);
  std::vector<double> noises(size);
  std::vector<double> deviations(size);
  std::vector<double> biases(size);
  for (std::size_t i = 0; i < size && signals.count_from_rest; ++i) offsets[i] = reader.rest(signals.joints[i]);
  reader.read_numbers(entry, "scale", range::finite, signals.joints, scales);
  reader.read_numbers(entry, "offset", range::finite, signals.joints, offsets);
  reader.read_numbers(entry, "noise", range::not_negative, signals.joints, noises);
  reader.read_numbers(entry, "gaussian_noise", range::not_negative, signals.joints, deviations);
  reader.read_numbers(entry, "bias", range::not_negative, signals.joints, biases);

  std::vector<kernels::Column>& columns = reader.task.columns;
  const auto first = static_cast<int>(columns.size());
  for (std::size_t i = 0; i < size; ++i) {
    columns.push_back({.signal = exact ? signals.list[i] : with_encoder(signals.list[i]),
                       .scale = scales[i],
                       .offset = offsets[i],
                       .noise = exact ? 0 : noises[i],
                       .bias = exact ? 0 : biases[i],
                       .term = first,
                       .gaussian_noise = exact ? 0 : deviations[i]});
  }
  if (const Value* delay = entry.find("delay"); delay != nullptr && !exact)
    read_delay(*delay, reader, std::span(columns).subspan(first));
  Slice slice{entry.key, type.name, first, static_cast<int>(size), signals.joints, signals.links, signals.frame};
  slice.ahead = signals.ahead;
  if (type.name == "sensor" && size > 0 && entry.find("parts") == nullptr) {
    const Sensor& sensor = reader.scene.sensors[signals.list.front().subject];
    if (sensor.is_camera()) slice.image = sensor.shape;
  }
  if (const Value* form = entry.find("as")) slice.form = form->text;
  if (const Value* parts = entry.find("parts")) {
    for (const Value& part : one_or_many(*parts)) slice.parts.push_back(part.text);
  }
  return slice;
}

int history_of(const Value& entry, int otherwise) {
  const Value* history = entry.find("history");
  return history != nullptr ? static_cast<int>(history->as_whole_number(1, 1000)) : otherwise;
}

/// Gives the columns their places in the observation, and returns its size.
int lay_out(const Value& entry, Task& task) {
  const std::vector<const Value*> terms = entries_of(entry.find("terms"));
  const std::vector<Slice>& slices = task.observations.back();
  History& history = task.histories.emplace_back(History{history_of(entry, 1)});
  const auto own = std::ranges::find_if(terms, [](const Value* term) { return term->find("history") != nullptr; });
  if (const Value* order = entry.find("history_order")) history.order = order->as_choice({"time", "term"});
  if (own != terms.end() && history.order == "time")
    (*own)->fail("has a history of its own, which needs `history_order: term`");
  if (own != terms.end()) history.order = "term";

  const bool by_term = history.order == "term";
  const int first_column = slices.front().first;
  std::int64_t size = 0;
  for (std::size_t t = 0; t < terms.size(); ++t) {
    const Slice& slice = slices[t];
    const int length = history_of(*terms[t], history.length);
    for (int i = 0; i < slice.size; ++i) {
      kernels::Column& column = task.columns[slice.first + i];
      column.oldest = (by_term ? static_cast<int>(size) : slice.first - first_column) + i;
      column.stride = by_term ? slice.size : static_cast<int>(task.columns.size()) - first_column;
      column.history = length;
    }
    size += std::int64_t{slice.size} * length;
    if (first_column + size > most_numbers)
      entry.fail("is too large: the observations may have at most " + std::to_string(most_numbers) + " numbers");
  }
  return static_cast<int>(size);
}

}  // namespace

void read_group(const Value& entry, TaskReader& reader) {
  entry.allow_keys({"terms", "history", "history_order", "clip", "exact"});
  Task& task = reader.task;
  kernels::Group group{.first_column = static_cast<int>(task.columns.size())};
  const Value* exact = entry.find("exact");
  std::vector<Slice>& slices = task.observations.emplace_back();
  for (const Value* term : entries_of(&required(entry, "terms"))) {
    slices.push_back(read_term(*term, exact != nullptr && exact->as_flag(), reader));
  }
  group.columns = static_cast<int>(task.columns.size()) - group.first_column;
  if (group.columns == 0) entry.fail("has no terms");
  group.size = lay_out(entry, task);
  group.clip = std::min(number_or(entry, "clip", group.clip, range::positive_limit), range::largest);
  task.groups.push_back(group);
  task.group_names.push_back(entry.key);
}

void read_observations(const Value& section, TaskReader& reader) {
  for (const Value* entry : entries_of(&section)) read_group(*entry, reader);
  if (reader.task.groups.empty())
    section.fail("is empty, expected a group such as {policy: {terms: {joint_position: }}}");
}

}  // namespace droves::scene
