#include "config/json.hpp"

#include <cmath>
#include <optional>
#include <vector>

namespace droves::scene {
namespace {

std::string json_string(const std::string& text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string json = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= ' ' && letter != '"' && letter != '\\';
    json += is_plain ? std::string{letter} : std::string("\\u00") + digits[code / 16] + digits[code % 16];
  }
  return json + '"';
}

/// A whole number keeps all its digits. JSON has no infinity, but its readers take 1e999 for it.
std::string json_number(const Value& value, double number) {
  if (std::isnan(number)) value.fail("is not a number");
  if (std::isinf(number)) return number > 0 ? "1e999" : "-1e999";
  const std::string& text = value.text;
  const std::size_t first_digit = text.find_first_not_of("+-0");
  if (first_digit == std::string::npos) return "0";
  if (text.find_first_not_of("0123456789", first_digit) == std::string::npos) {
    return (number < 0 ? "-" : "") + text.substr(first_digit);
  }
  const std::string exact = exact_text(number);
  return exact.find_first_of(".e") == std::string::npos ? exact + ".0" : exact;
}

std::string joined(const std::vector<Value>& parts, bool with_keys) {
  std::string json;
  for (const Value& part : parts) {
    json.append(json.empty() ? "" : ", ").append(with_keys ? json_string(part.key) + ": " : "").append(json_of(part));
  }
  return json;
}

}  // namespace

std::string json_of(const Value& value) {
  if (value.kind == Value::Kind::empty) return "null";
  if (value.kind == Value::Kind::scalar) {
    std::string word = lower_case(value.text);
    if (!value.is_quoted && (word == "true" || word == "false")) return word;
    const std::optional<double> number = parse_number(value.text);
    return number && !value.is_quoted ? json_number(value, *number) : json_string(value.text);
  }
  if (value.kind == Value::Kind::map) return "{" + joined(value.entries, true) + "}";
  const std::string list = "[" + joined(value.items, false) + "]";
  return value.entries.empty() ? list : "{\"list\": " + list + ", " + joined(value.entries, true) + "}";
}

}  // namespace droves::scene
