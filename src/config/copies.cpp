#include "config/copies.hpp"

#include <algorithm>

namespace droves::scene {
namespace {

constexpr std::uint64_t most_copies = 1024;

std::size_t count_values(const Value& value) {
  std::size_t count = 1;
  for (const Value& item : value.items) count += count_values(item);
  for (const Value& entry : value.entries) count += count_values(entry);
  return count;
}

/// `copied` counts the values that all copies have.
void append_copies(const Value& entry, std::vector<Value>& objects, std::size_t& copied) {
  constexpr std::size_t most_values = 500'000;
  const Value* count = entry.find("count");
  const Value* name = entry.find("name");
  if (count == nullptr || name == nullptr) return objects.push_back(entry);
  const std::uint64_t copies = count->as_whole_number(1, most_copies);
  copied += copies * count_values(entry);
  if (copied > most_values) count->fail("makes the config too large once its objects are copied");
  for (std::uint64_t i = 0; i < copies; ++i) {
    Value& copy = objects.emplace_back(entry);
    std::erase_if(copy.entries, [](const Value& value) { return value.key == "count"; });
    for (Value& value : copy.entries) {
      if (value.key == "name") value.text = name->as_text() + std::to_string(i);
    }
  }
}

}  // namespace

void expand_copies(Value& config) {
  assign_paths(config);  // for the messages about a count
  for (Value& list : config.entries) {
    if (list.key != "objects") continue;
    std::vector<Value> objects;
    std::size_t copied = 0;
    for (const Value& entry : list.items) append_copies(entry, objects, copied);
    list.items = std::move(objects);
  }
}

bool names_only_copies(const std::string& pattern, const Value& config) {
  const Value* list = config.find("objects");
  const auto fits = [&](const Value& entry) {
    const Value* name = entry.find("name");
    return name != nullptr && (pattern == name->text || matches_glob(pattern, name->text));
  };
  return list != nullptr && std::none_of(list->items.begin(), list->items.end(), fits);
}

}  // namespace droves::scene
