#include "config/distributions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/messages.hpp"

namespace droves::scene {
namespace {

using Distribution = Draw::Distribution;

const Names distributions{"uniform", "log_uniform", "normal", "truncated_normal", "choice", "grid"};

/// The one entry of `map` besides `when` and `shared`.
const Value& only_choice(const Value& map, const Names& choices) {
  const Value* chosen = nullptr;
  for (const Value& entry : map.entries) {
    if (entry.key == "when" || entry.key == "shared") continue;
    if (chosen != nullptr) entry.fail("stands beside " + chosen->key + "; give only one of " + join(choices));
    chosen = &entry;
  }
  if (chosen == nullptr) map.fail("needs " + join(choices, "or") + ", as in {uniform: [0.5, 1.5]}");
  return *chosen;
}

/// All of `parts`, from a list or a map.
std::vector<double> read_numbers(const Value& value, const Names& parts, const Range& range) {
  if (value.kind == Value::Kind::map && value.entries.size() != parts.size()) value.fail("needs " + join(parts));
  std::vector<double> numbers(parts.size());
  value.read_vector(parts, range, numbers);
  return numbers;
}

void read_interval(const Value& value, Draw& draw) {
  const bool is_plain = value.key == "uniform";
  const std::vector<double> ends = read_numbers(value, {"low", "high"}, is_plain ? range::finite : range::positive);
  draw.distribution = is_plain ? Distribution::uniform : Distribution::log_uniform;
  draw.lowest = draw.first = ends[0];
  draw.highest = draw.second = ends[1];
}

void read_normal(const Value& value, Draw& draw) {
  const bool is_plain = value.key == "normal";
  const std::vector<double> numbers = is_plain ? read_numbers(value, {"mean", "deviation"}, range::finite)
                                               : read_numbers(value, {"mean", "deviation", "low", "high"}, range::any);
  draw.distribution = Distribution::normal;
  draw.first = numbers[0];
  draw.second = numbers[1];
  if (!range::finite.holds(draw.first) || !range::finite.holds(draw.second)) {
    value.fail("needs a finite mean and deviation");
  }
  if (draw.second < 0) value.fail("has a negative standard deviation");
  if (is_plain) return;
  constexpr double most_deviations = 30;  // further out, probabilities are too small for a double
  draw.lowest = numbers[2];
  draw.highest = numbers[3];
  const double distance = std::max(draw.lowest - draw.first, draw.first - draw.highest);
  if (draw.lowest <= draw.highest && distance > most_deviations * draw.second) {
    value.fail("has its mean more than 30 standard deviations outside its bounds");
  }
}

std::vector<double> read_steps(const Value& value) {
  value.allow_keys({"from", "to", "count"});
  const double from = required(value, "from").as_number(range::finite);
  const double to = required(value, "to").as_number(range::finite);
  std::vector<double> values(required(value, "count").as_whole_number(2, 10'000'000));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = std::lerp(from, to, static_cast<double>(i) / static_cast<double>(values.size() - 1));
  }
  return values;
}

void read_values(const Value& value, Draw& draw) {
  std::vector<double> values;
  if (value.kind == Value::Kind::map) {
    values = read_steps(value);
  } else {
    for (const Value& item : value.as_list()) values.push_back(item.as_number(range::finite));
    if (!value.entries.empty()) value.entries.front().fail("cannot be set; set the list");
  }
  if (values.empty()) value.fail("is empty, expected a list of numbers");
  draw.distribution = value.key == "grid" ? Distribution::grid : Distribution::choice;
  draw.lowest = std::ranges::min(values);
  draw.highest = std::ranges::max(values);
  draw.values = std::make_shared<const std::vector<double>>(std::move(values));
}

}  // namespace

bool is_at_reset(const Value& entry) {
  const Value* when = entry.find("when");
  return when == nullptr || when->as_choice({"reset", "startup"}) == "reset";
}

Draw read_recipe(const Value& entry) {
  const Names choices = distributions + Names{"add", "scale"};
  entry.allow_keys(choices + Names{"when", "shared"});
  Draw draw;
  draw.at_reset = is_at_reset(entry);
  const Value* chosen = &only_choice(entry, choices);
  if (!contains(distributions, chosen->key)) {
    draw.operation = chosen->key == "add" ? Draw::Operation::add : Draw::Operation::scale;
    chosen->allow_keys(distributions);
    chosen = &only_choice(*chosen, distributions);
  }
  (chosen->key.ends_with("uniform")  ? read_interval
   : chosen->key.ends_with("normal") ? read_normal
                                     : read_values)(*chosen, draw);
  if (draw.lowest > draw.highest) chosen->fail("has its low end above its high end");
  return draw;
}

void bound_draw(Draw& draw, const Range& range, const std::string& place) {
  const auto check = [&](double value, const char* words) {
    if (!range.holds(value)) refuse(place, draw.name + words + short_text(value) + ", " + range.expectation(value));
  };
  const bool is_normal = draw.distribution == Distribution::normal;
  if (is_normal) check(draw.outcome(std::clamp(draw.first, draw.lowest, draw.highest)), " would have the mean ");
  const std::array ends{draw.outcome(draw.lowest), draw.outcome(draw.highest)};
  for (const double end : ends) {
    if (!is_normal) check(end, " could be drawn as ");
  }
  draw.lowest = std::max(std::ranges::min(ends), range.lowest);
  draw.highest = std::min(std::ranges::max(ends), range.highest);
}

}  // namespace droves::scene
