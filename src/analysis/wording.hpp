#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "analysis/intervals.hpp"
#include "scene/sampling.hpp"

// Figures and methods in words, the same in the report, the summary and the terminal.
namespace droves::analysis {

inline std::string number_text(double value, int digits = 4) {
  if (std::isnan(value)) return "n/a";
  // Whole numbers of a usual size keep their digits, which read better than an exponent.
  const double size = std::abs(value);
  if (size >= 1 && size < 1e7) digits = std::max(digits, static_cast<int>(std::log10(size + 0.5)) + 1);
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value + 0.0, std::chars_format::general, digits).ptr};
}

/// `1,000,000`
inline std::string count_text(std::int64_t count) {
  std::string text = std::to_string(count);
  for (auto place = std::ssize(text) - 3; place > 0; place -= 3) text.insert(place, ",");
  return text;
}

inline std::string worlds_text(std::int64_t count) { return count_text(count) + (count == 1 ? " world" : " worlds"); }

inline std::string steps_text(std::int64_t count) { return count_text(count) + (count == 1 ? " step" : " steps"); }

inline constexpr const char* meaning_of_unsettled_steps =
    "In such a step the contact solver stopped before it was done, so bodies may have sunk in or slipped.";

/// Enough significant digits to tell the ends apart, and at least `fewest`.
inline int digits_for(Interval interval, int fewest = 3) {
  const double ratio = 3 * std::max(std::abs(interval.low), std::abs(interval.high)) / (interval.high - interval.low);
  if (!std::isfinite(ratio) || ratio < 1) return fewest;
  return std::clamp(static_cast<int>(std::log10(ratio)) + 2, fewest, 15);
}

inline std::string range_text(Interval range, int fewest_digits = 3) {
  const int digits = digits_for(range, fewest_digits);
  return number_text(range.low, digits) + " to " + number_text(range.high, digits);
}

/// A very small share reads better as a plain number.
inline bool is_tiny(double share) { return share != 0 && std::abs(share) < 1e-4; }

inline std::string tiny_text(double share, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), share, std::chars_format::scientific, digits - 1).ptr};
}

inline std::string percent_text(double share, int digits = 3) {
  if (is_tiny(share)) return tiny_text(share, digits);
  return std::isnan(share) ? "n/a" : number_text(100 * share, digits) + "%";
}

inline std::string percent_text(const Estimate& rate) { return percent_text(rate.value, digits_for(rate.interval)); }

inline std::string percent_text(Interval range) {
  if (std::isnan(range.low)) return "n/a";
  if (is_tiny(range.low) && std::abs(range.high) < 0.01)
    return tiny_text(range.low, digits_for(range)) + " to " + tiny_text(range.high, digits_for(range));
  return percent_text(range.low, digits_for(range)) + " to " + percent_text(range.high, digits_for(range));
}

inline std::string meaning_of_intervals(const scene::Sampling& sampling) {
  if (sampling.has_fixed_cases) {
    return "Some values come from a grid or from your own rows, and are not random. Rates and means describe these "
           "cases, each with the same weight. The 95% intervals take the worlds as independent draws: they say "
           "something of other cases only if these are a random sample of them, and do not bound what happens "
           "between or beyond them.";
  }
  if (sampling.method == scene::Sampling::Method::rare) {
    return "The 95% confidence intervals of the failure rates come from the spread of the weights of the search's "
           "independent failures. "
           "They "
           "cover the failures that the margins lead to. All other figures are of the plain random worlds, those of "
           "level 0.";
  }
  if (sampling.method == scene::Sampling::Method::random) {
    return "The intervals are 95% confidence intervals for worlds that are drawn independently.";
  }
  if (sampling.replicates == 1) {
    return "A single design shows nothing of its own error, so the 95% confidence intervals take the worlds as "
           "independent and tend to be too wide. With replicates they would be narrower.";
  }
  return "The 95% confidence intervals of rates and means come from the spread between " +
         std::to_string(sampling.replicates) +
         " independent replicates of the design. Those of quantiles and of the points of a curve take the worlds as "
         "independent, so they tend to be too wide.";
}

}  // namespace droves::analysis
