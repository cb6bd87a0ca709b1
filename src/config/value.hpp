#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "base/numbers.hpp"

namespace droves::scene {

/// A node of the config that knows where it came from. Each reading refuses a value of the wrong kind.
struct Value {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string place{};           ///< `file:line`, or the `--set` argument
  std::string key{};             ///< in the map that holds it
  std::string path{};            ///< from the top of the config, for messages
  std::string text{};            ///< of a scalar
  bool is_quoted = false;        ///< which matters only where a value of any type will do
  std::vector<Value> items{};    ///< of a list
  std::vector<Value> entries{};  ///< of a map, in order; of a list, the parts that overrides set by name

  /// Refuses with `place: path cause`.
  [[noreturn]] void fail(const std::string& cause) const;

  /// The entries of a map. An empty value counts as an empty map, and as an empty list.
  [[nodiscard]] const std::vector<Value>& as_map() const;
  [[nodiscard]] const std::vector<Value>& as_list() const;
  /// Refuses anything but a map with only these keys.
  void allow_keys(const Names& keys) const;
  /// Null if there is no such entry.
  [[nodiscard]] const Value* find(std::string_view name) const;

  [[nodiscard]] const std::string& as_text() const;
  [[nodiscard]] const std::string& as_choice(const Names& choices) const;
  [[nodiscard]] bool as_flag() const;
  /// Whether it is the flag `false`, with which an override switches off what it cannot remove.
  [[nodiscard]] bool is_false() const;
  [[nodiscard]] double as_number(const Range& range) const;
  [[nodiscard]] std::uint64_t as_whole_number(std::uint64_t lowest, std::uint64_t highest) const;
  /// A whole number from 1 to 1e9.
  [[nodiscard]] int as_count() const { return static_cast<int>(as_whole_number(1, 1'000'000'000)); }
  /// Overwrites `numbers`: all of them from a list, or those that a map names by their `parts`.
  void read_vector(const Names& parts, const Range& range, std::span<double> numbers) const;
};

/// Refuses a map that has no such entry.
const Value& required(const Value& map, const std::string& key);
/// The entry under `key`; null if there is none, or if `false` has switched it off.
const Value* section(const Value& map, std::string_view key);
/// The items of a list, or else the value itself.
std::span<const Value> one_or_many(const Value& value);
/// The number under `key`, or `otherwise` if the map has no such entry.
double number_or(const Value& map, std::string_view key, double otherwise, const Range& range);

/// Refuses `key`, which is not among `keys`. `owner` is the path of the map that was to hold it.
[[noreturn]] void refuse_unknown_key(std::string_view place, const std::string& key, const Names& keys,
                                     const std::string& owner);

/// Fills in `path` throughout a finished config.
void assign_paths(Value& value);

}  // namespace droves::scene
