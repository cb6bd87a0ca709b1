#include "simulator/state_layouts.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "droves/error.hpp"
#include "simulator/state_records.hpp"

namespace droves {
namespace {

bool is_external_force(const State::Part& part) { return part.name == part_name::external_force; }

/// Zeros are right for these in a state that lacks them, such as one of format 1.
bool may_be_absent(std::string_view part) {
  return part == "roundoff" || part == "euler_error" || part == "flights" || part == "unsettled_steps" ||
         part == part_name::external_force;
}

/// A part's name, and its index among those of that name.
using PartKey = std::pair<std::string_view, int>;

struct PlacedPart {
  PartKey key;
  std::int64_t first_word;
  std::int64_t words;
};

std::vector<PlacedPart> place_parts(const State::Layout& layout) {
  std::vector<PlacedPart> placed;
  std::map<std::string_view, int> seen;
  std::int64_t first_word = 0;
  for (const State::Part& part : layout.parts) {
    placed.push_back({{part.name, seen[part.name]++}, first_word, part.words});
    first_word += part.words;
  }
  return placed;
}

/// Null if there is none.
const PlacedPart* find_part(const std::vector<PlacedPart>& parts, const PartKey& key) {
  const auto found = std::ranges::find(parts, key, &PlacedPart::key);
  return found == parts.end() ? nullptr : &*found;
}

void expect_counterparts(const std::vector<PlacedPart>& parts, const std::vector<PlacedPart>& others) {
  for (const PlacedPart& part : parts) {
    const std::string_view name = part.key.first;
    const PlacedPart* other = find_part(others, part.key);
    const bool has_any_size = name == part_name::warm_starts || name == part_name::external_force;
    if (other != nullptr ? has_any_size || other->words == part.words : may_be_absent(name)) continue;
    throw InputError("the state differs from this simulator's in its \"" + std::string(name) +
                     "\"; it needs the same shapes, delays, sensors and parameters, and that of an Env the same task");
  }
}

}  // namespace

bool has_external_force(const State::Layout& layout) { return std::ranges::any_of(layout.parts, is_external_force); }

void expect_alike(const State::Layout& theirs, const State::Layout& ours) {
  if (theirs.precision != ours.precision) {
    throw InputError(std::string("the state is in ") + (theirs.precision == DataType::f32 ? "f32" : "f64") +
                     ", and this simulator is not");
  }
  if (theirs.names != ours.names) {
    throw InputError("the state is of another scene: the names of its links, joints or randomised numbers differ");
  }
  if (theirs.parts == ours.parts) return;
  const std::vector<PlacedPart> their_parts = place_parts(theirs);
  const std::vector<PlacedPart> our_parts = place_parts(ours);
  expect_counterparts(our_parts, their_parts);
  expect_counterparts(their_parts, our_parts);
}

State::Layout layout_to_restore(const State::Layout& theirs, const State::Layout& ours) {
  State::Layout layout = ours;
  std::erase_if(layout.parts, is_external_force);
  std::ranges::copy_if(theirs.parts, std::back_inserter(layout.parts), is_external_force);
  return layout;
}

State rearranged(const State& state, const State::Layout& layout) {
  const std::int64_t from_words = state.layout().words();
  const std::int64_t to_words = layout.words();
  const Array rows = Array::zeros(DataType::u32, {state.worlds(), to_words}, {});
  const auto* from = static_cast<const std::uint32_t*>(state.rows().data());
  auto* to = static_cast<std::uint32_t*>(rows.data());
  const std::vector<PlacedPart> sources = place_parts(state.layout());
  for (const PlacedPart& part : place_parts(layout)) {
    const PlacedPart* source = find_part(sources, part.key);
    for (std::int64_t world = 0; source != nullptr && world < state.worlds(); ++world) {
      std::copy_n(from + world * from_words + source->first_word, std::min(source->words, part.words),
                  to + world * to_words + part.first_word);
    }
  }
  return {layout, rows};
}

}  // namespace droves
