#include "analysis/crowding.hpp"

#include <algorithm>
#include <cmath>

namespace droves::analysis {
namespace {

/// The fractions of all worlds whose parameter is below an event's, and at most as large.
using Place = Interval;

std::vector<Place> places_of(std::span<const double> parameter, std::span<const std::int64_t> events) {
  std::vector<double> values;
  for (const std::int64_t event : events) values.push_back(parameter[event]);
  std::ranges::sort(values);
  std::vector<Place> places(values.size() + 1, {0, 0});
  const double each = 1 / static_cast<double>(parameter.size());
  for (const double value : parameter) {
    places[std::ranges::upper_bound(values, value) - values.begin()].low += each;
    places[std::ranges::lower_bound(values, value) - values.begin()].high += each;
  }
  places.pop_back();
  for (std::size_t i = 1; i < places.size(); ++i)
    places[i] = {places[i].low + places[i - 1].low, places[i].high + places[i - 1].high};
  return places;
}

/// Fisher's test, of events that each lie in a `tail` that holds so large a fraction of the worlds.
template <class Tail>
double chance_of_tails(const std::vector<Place>& places, Tail tail) {
  double log_sum = 0;
  for (const Place& place : places) log_sum -= std::log(std::clamp(tail(place), 1e-300, 1.0));
  return chance_of_product(std::ssize(places), log_sum);
}

/// A bound on the chance of the densest run of events, wherever it lies: any event may begin one of any length.
double chance_of_band(const std::vector<Place>& places) {
  const std::int64_t count = std::ssize(places);
  double least = 1;
  for (std::int64_t first = 0; first < count; ++first) {
    for (std::int64_t last = first + 2; last < count; ++last)
      least = std::min(least, chance_of_at_least(last - first, count - 1,
                                                 std::clamp(places[last].high - places[first].low, 0.0, 1.0)));
  }
  return count < 3 ? 1 : least * static_cast<double>(count * (count - 2));
}

}  // namespace

std::vector<std::int64_t> few_events_of(const Response& response) {
  constexpr std::size_t most = 40;
  constexpr std::size_t least_worlds_for_each = 20;
  if (!response.is_event && !response.is_change_of_event) return {};
  const double usual = response.is_event ? std::round(response.mean) : 0;
  std::vector<std::int64_t> events;
  for (std::int64_t world = 0; world < std::ssize(response.values) && events.size() <= most; ++world) {
    if (std::isfinite(response.values[world]) && response.values[world] != usual) events.push_back(world);
  }
  const bool are_few = events.size() <= most && events.size() * least_worlds_for_each <= response.values.size();
  return are_few ? events : std::vector<std::int64_t>();
}

void judge_by_crowding(std::span<const double> parameter, std::span<const std::int64_t> events,
                       const Response& response, std::int64_t parameters, Effect& effect) {
  constexpr std::size_t fewest_events = 5;
  const std::vector<Place> places = places_of(parameter, events);
  const std::array chances{chance_of_tails(places, [](Place place) { return place.high; }),
                           chance_of_tails(places, [](Place place) { return 1 - place.low; }),
                           chance_of_tails(places, [](Place place) { return 2 * std::min(place.high, 1 - place.low); }),
                           chance_of_band(places)};
  effect.noise = unknown;
  effect.chance = std::min(std::ranges::min(chances) * chances.size(), 1.0);
  effect.is_clear = effect.chance * static_cast<double>(parameters) < 1 - confidence && events.size() >= fewest_events;
  std::array<double, 3> thirds{};
  for (const Place& place : places)
    ++thirds.at(std::min<std::size_t>(static_cast<std::size_t>(1.5 * (place.low + place.high)), 2));
  if (response.is_event ? response.mean > 0.5 : response.mean < 0)
    std::swap(thirds[0], thirds[2]);  // they lower the response
  effect.direction = effect.is_clear ? direction_of_events(thirds) : "none";
}

}  // namespace droves::analysis
