#pragma once

#include <string>
#include <string_view>
#include <vector>

// Finding names: by pattern, and by likeness when one is misspelt.
namespace droves {

using Names = std::vector<std::string>;

/// The names of a list of links, joints or trees.
template <class Item>
Names names_of(const std::vector<Item>& items) {
  Names names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(item.name);
  return names;
}

bool contains(const Names& names, std::string_view name);
Names operator+(Names first, const Names& second);

/// Of ASCII letters only, so the same in every locale.
std::string lower_case(std::string text);
std::vector<std::string_view> split_at_spaces(std::string_view text);

/// `*` is any run of characters, `?` any one, `[a-c]` one of a set and `[!a-c]` one outside it.
bool matches_glob(const std::string& pattern, const std::string& name);

/// The place of a name in a list. Throws InputError, with the nearest name, if there is no `noun` called so.
int index_of(std::string_view name, const Names& names, const std::string& noun);

/// The indices of the names that a pattern picks, in order. A name that equals the pattern is the only pick, whatever
/// characters it holds. If there is an `owner`, a pattern with a slash is also tried on `owner/name`.
/// Refuses a pattern that picks nothing, and calls the names `noun`s when it does.
std::vector<int> pick_names(const std::string& pattern, const Names& names, std::string_view noun,
                            std::string_view place, const std::string& owner = "");

/// The name most like `word`; empty if there are no names.
std::string nearest_name(std::string_view word, const Names& names);
/// Whether `word` is so like `name` that it was surely meant to be it.
bool is_misspelling(std::string_view word, std::string_view name);

}  // namespace droves
