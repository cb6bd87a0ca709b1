#include "config/parts.hpp"

#include <algorithm>

#include "base/messages.hpp"

namespace droves::scene {
namespace {

std::vector<int> pick(const Value& value, const std::vector<Part>& parts, const std::string& noun) {
  const std::string& pattern = value.as_text();
  const bool qualified = pattern.find('/') != std::string::npos;
  const auto matches = [&](const std::string& name) { return matches_glob(pattern, name); };
  std::vector<int> named;
  std::vector<int> matched;
  Names all;
  for (const Part& part : parts) {
    if (contains(part.names, pattern)) named.push_back(part.index);
    if (qualified ? std::ranges::any_of(part.names, matches) : matches(part.names[0])) matched.push_back(part.index);
    all.push_back(qualified ? part.names.back() : part.names[0]);
  }
  std::vector<int> picks = named.empty() ? matched : named;
  const auto is_other = [&](int index) { return !std::ranges::find(parts, index, &Part::index)->preferred; };
  if (!qualified && !std::ranges::all_of(picks, is_other)) std::erase_if(picks, is_other);
  if (!picks.empty()) return picks;
  refuse(value.place, quote(pattern) + " matches no " + noun +
                          (all.empty() ? "; there are none" : "; the nearest is " + quote(nearest_name(pattern, all))));
}

}  // namespace

std::vector<int> pick_all(const Value& value, const std::vector<Part>& parts, const std::string& noun) {
  if (value.kind != Value::Kind::list) return pick(value, parts, noun);
  if (value.items.empty()) value.fail("is empty, expected at least one " + noun);
  std::vector<int> picks;
  for (const Value& pattern : value.items) {
    for (const int index : pick(pattern, parts, noun)) {
      if (std::ranges::find(picks, index) == picks.end()) picks.push_back(index);
    }
  }
  return picks;
}

int pick_one(const Value& value, const std::vector<Part>& parts, const std::string& noun) {
  const std::vector<int> picks = pick(value, parts, noun);
  if (picks.size() > 1) {
    value.fail("matches " + std::to_string(picks.size()) + " " + noun + "s, expected one; name it as robot/" + noun);
  }
  return picks.front();
}

}  // namespace droves::scene
