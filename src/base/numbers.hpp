#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

// Numbers to and from text, the same in every locale.
namespace droves {

/// The values that make sense for a number; both ends are included.
struct Range {
  double lowest;
  double highest;
  std::string_view description;

  [[nodiscard]] bool holds(double value) const { return value >= lowest && value <= highest; }
  /// The end of a message about a `value` that is outside: `expected a positive number`.
  [[nodiscard]] std::string expectation(double value) const;
};

namespace range {
/// The product of two numbers between these sizes is still a normal f32.
inline constexpr double smallest = 1e-15;
inline constexpr double largest = 1e15;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline constexpr Range finite{-largest, largest, "a finite number"};
inline constexpr Range positive{smallest, largest, "a positive number"};
inline constexpr Range not_negative{0, largest, "zero or a positive number"};
inline constexpr Range fraction{0, 1, "a number from 0 to 1"};
inline constexpr Range any{-infinity, infinity, "a number"};
inline constexpr Range positive_limit{smallest, infinity, "a positive number, or .inf for no limit"};
inline constexpr Range not_negative_limit{0, infinity, "zero or a positive number, or .inf for no limit"};
}  // namespace range

/// The value of `text` if all of it is one decimal number. Infinity and NaN count, also as YAML spells them.
std::optional<double> parse_number(std::string_view text);
/// Advice to append to a message about `text` that is not a number; empty if there is none.
std::string advice_on_number(std::string_view text);

/// The shortest text that reads back as the same value.
std::string exact_text(double value);
/// Six significant digits, for messages.
std::string short_text(double value);

}  // namespace droves
