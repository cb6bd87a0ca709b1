#include "config/value.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/messages.hpp"
#include "config/path.hpp"

namespace droves::scene {
namespace {

constexpr std::size_t most_listed = 64;  ///< enough for all keys and words of the format

std::string describe(const Value& value) {
  switch (value.kind) {
    case Value::Kind::empty:
      return "empty";
    case Value::Kind::scalar:
      return parse_number(value.text) ? value.text : quote(value.text);
    case Value::Kind::list:
      return "a list of " + std::to_string(value.items.size());
    default:
      return "a map";
  }
}

[[noreturn]] void expected(const Value& value, const std::string& what) {
  value.fail("is " + describe(value) + ", expected " + what);
}

/// Digits are read exactly, since a seed may not fit a double; `1e6` and `8.0` are whole numbers too.
std::optional<std::uint64_t> parse_whole_number(const std::string& text) {
  std::uint64_t whole = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, whole);
  if (error == std::errc() && stop == end) return whole;
  const std::optional<double> number = parse_number(text);
  if (!number || *number != std::floor(*number) || *number < 0 || *number > 0x1p53) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

}  // namespace

void Value::fail(const std::string& cause) const { refuse(place, (path.empty() ? "the config" : path) + " " + cause); }

const std::vector<Value>& Value::as_map() const {
  if (kind != Kind::map && kind != Kind::empty) expected(*this, "keys with values, as in {key: value}");
  return entries;
}

const std::vector<Value>& Value::as_list() const {
  if (kind != Kind::list && kind != Kind::empty) expected(*this, "a list, with a dash before each entry");
  return items;
}

void Value::allow_keys(const Names& keys) const {
  for (const Value& entry : as_map()) {
    if (!contains(keys, entry.key)) refuse_unknown_key(entry.place, entry.key, keys, path);
  }
}

const Value* Value::find(std::string_view name) const {
  const auto found =
      std::find_if(entries.begin(), entries.end(), [&](const Value& entry) { return entry.key == name; });
  return found == entries.end() ? nullptr : &*found;
}

const std::string& Value::as_text() const {
  if (kind != Kind::scalar || text.empty()) expected(*this, "some text");
  return text;
}

const std::string& Value::as_choice(const Names& choices) const {
  if (!contains(choices, text)) expected(*this, join(choices, "or", most_listed));
  return text;
}

bool Value::as_flag() const {
  if (contains({"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"}, text)) return true;
  if (is_false()) return false;
  expected(*this, "true or false");
}

bool Value::is_false() const {
  return contains({"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"}, text);
}

double Value::as_number(const Range& range) const {
  const std::optional<double> number = parse_number(text);
  if (!number) expected(*this, std::string(range.description) + advice_on_number(text));
  if (!range.holds(*number)) fail("is " + text + ", " + range.expectation(*number));
  return *number;
}

std::uint64_t Value::as_whole_number(std::uint64_t lowest, std::uint64_t highest) const {
  const std::optional<std::uint64_t> whole = parse_whole_number(text);
  if (whole && *whole >= lowest && *whole <= highest) return *whole;
  const bool too_large = parse_number(text).value_or(0) >= static_cast<double>(highest);
  expected(*this, "a whole number, " +
                      (too_large ? "at most " + std::to_string(highest) : "at least " + std::to_string(lowest)));
}

void Value::read_vector(const Names& parts, const Range& range, std::span<double> numbers) const {
  if (kind != Kind::map && items.size() != parts.size()) {
    expected(*this, "a list of " + std::to_string(parts.size()) + " numbers: " + join(parts));
  }
  for (std::size_t i = 0; i < items.size(); ++i) numbers[i] = items[i].as_number(range);
  for (const Value& entry : entries) {
    const auto part = std::find(parts.begin(), parts.end(), entry.key);
    if (part == parts.end()) refuse_unknown_key(entry.place, entry.key, parts, path);
    numbers[part - parts.begin()] = entry.as_number(range);
  }
}

const Value& required(const Value& map, const std::string& key) {
  const Value* value = map.find(key);
  if (value == nullptr) map.fail("has no " + key + "; add `" + key + "`");
  return *value;
}

const Value* section(const Value& map, std::string_view key) {
  const Value* value = map.find(key);
  return value == nullptr || value->is_false() ? nullptr : value;
}

std::span<const Value> one_or_many(const Value& value) {
  if (value.kind == Value::Kind::list && value.items.empty()) value.fail("is empty, expected at least one");
  return value.kind == Value::Kind::list ? std::span(value.items) : std::span(&value, 1);
}

double number_or(const Value& map, std::string_view key, double otherwise, const Range& range) {
  const Value* value = map.find(key);
  return value != nullptr ? value->as_number(range) : otherwise;
}

void refuse_unknown_key(std::string_view place, const std::string& key, const Names& keys, const std::string& owner) {
  const std::string cause = "unknown key " + quote(key) + (owner.empty() ? "" : " in " + owner);
  // YAML splits {friction: 0,8} into two entries, and reads {friction:0.8} as one long key.
  if (parse_number(key)) refuse(place, cause + "; write decimals with a point, and a list in [brackets]");
  if (contains(keys, key.substr(0, key.find(':')))) refuse(place, cause + "; put a space after the colon");
  const std::string nearest = nearest_name(key, keys);
  refuse(place, cause + "; the nearest is " + quote(nearest) +
                    (is_misspelling(key, nearest) ? "" : " (the keys are " + join(keys, "and", most_listed) + ")"));
}

void assign_paths(Value& value) {
  for (Value& entry : value.entries) {
    entry.path = extend_path(value.path, entry.key);
    assign_paths(entry);
  }
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    Value& item = value.items[i];
    const Value* name = item.find("name");
    const bool is_named = name != nullptr && !name->text.empty();
    item.path = is_named ? extend_path(value.path, name->text) : value.path + "[" + std::to_string(i) + "]";
    assign_paths(item);
  }
}

}  // namespace droves::scene
