#include "base/numbers.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace droves {
namespace {

template <class... Format>
std::string to_text(double value, Format... format) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...).ptr};
}

}  // namespace

std::string Range::expectation(double value) const {
  std::string text = "expected " + std::string(description);
  if (highest == range::largest && std::isfinite(value) && std::abs(value) > highest) {
    return text + ", at most " + short_text(highest) + " in size";
  }
  if (value > 0 && value < lowest) return text + ", at least " + short_text(lowest);
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return std::nullopt;
  if (text.size() == 4 && text[0] == '.' && text[1] > '9') text.remove_prefix(1);  // .inf and .nan

  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return negative ? -value : value;
}

std::string advice_on_number(std::string_view text) {
  if (text.find(',') == std::string_view::npos) return "";
  return "; write decimals with a point, and no commas";
}

std::string exact_text(double value) { return to_text(value); }

std::string short_text(double value) { return to_text(value, std::chars_format::general, 6); }

}  // namespace droves
