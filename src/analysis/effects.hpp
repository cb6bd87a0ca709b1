#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/intervals.hpp"

// How much of an outcome each parameter explains by itself.
namespace droves::analysis {

/// Worlds, grouped by their value of one parameter. Equal values share a group.
struct Grouping {
  std::vector<std::uint8_t> group;  ///< (worlds)
  std::vector<Interval> ranges;     ///< the least and greatest value in each group, rising
  std::vector<double> centres;      ///< the mean value in each
};

/// A group for each value if there are few, and else groups of equal size. A category may have more values.
Grouping group_worlds(std::span<const double> parameter, bool is_category = false);

/// The values of something that parameters may affect. Worlds whose value is not finite take no part.
struct Response {
  std::vector<double> values;  ///< (worlds)
  double mean = 0;
  bool is_event = false;            ///< the values are 0 or 1
  bool is_change_of_event = false;  ///< they are -1, 0 or 1
};

/// The mean response in one group.
struct CurvePoint {
  Interval range;  ///< of the parameter
  double centre = 0;
  std::int64_t worlds = 0;
  Estimate response;
};

struct Effect {
  int parameter = 0;        ///< its column
  double share = 0;         ///< of the response's variance, corrected for bias
  double noise = 1;         ///< the share that chance explains; unknown if the events are so few that `chance` decides
  double chance = unknown;  ///< that they would crowd so along a parameter without an effect
  bool is_clear = false;
  std::string_view direction =
      "none";  ///< as the parameter grows: `rising`, `falling`, `mixed`, or `none` if not clear
  std::vector<CurvePoint> curve{};
};

/// `parameters` is the number that are tried, each of which is a chance to mistake noise for an effect.
Effect measure_effect(const Grouping& grouping, const Response& response, std::int64_t parameters);

/// Of events with these weights, by the third of a parameter's worlds in which they lie.
std::string_view direction_of_events(const std::array<double, 3>& thirds);

}  // namespace droves::analysis
