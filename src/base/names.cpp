#include "base/names.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <clocale>
#include <limits>
#include <numeric>

#include "base/messages.hpp"
#include "droves/error.hpp"

namespace droves {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

char lower_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Edits from `word` to `name`, ignoring case. Swapping two neighbours is one edit, and a `*` stands for any run.
std::size_t edit_distance(std::string_view word, std::string_view name) {
  constexpr std::size_t longest = 200;  // the cost is quadratic
  word = word.substr(0, longest);
  name = name.substr(0, longest);
  const auto same = [&](std::size_t i, std::size_t j) {
    return lower_letter(word[i - 1]) == lower_letter(name[j - 1]);
  };

  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= word.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    const std::size_t gap = word[i - 1] == '*' ? 0 : 1;
    row[0] = above[0] + gap;
    for (std::size_t j = 1; j <= name.size(); ++j) {
      row[j] = std::min({above[j] + gap, row[j - 1] + gap, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

template <class Test>
std::vector<int> indices_where(const Names& names, Test test) {
  std::vector<int> indices;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (test(names[i])) indices.push_back(static_cast<int>(i));
  }
  return indices;
}

}  // namespace

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool contains(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string lower_case(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), lower_letter);
  return text;
}

std::vector<std::string_view> split_at_spaces(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  std::vector<std::string_view> words;
  for (std::size_t start = text.find_first_not_of(spaces); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(spaces, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(spaces, end);
  }
  return words;
}

bool matches_glob(const std::string& pattern, const std::string& name) {
  // What `?` matches depends on the locale, which the calling program may have set.
  static const locale_t utf8 = newlocale(LC_ALL_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const bool matches = fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
  uselocale(before);
  return matches;
}

int index_of(std::string_view name, const Names& names, const std::string& noun) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  const std::string nearest = nearest_name(name, names);
  throw InputError("there is no " + noun + " \"" + std::string(name) + "\"" +
                   (nearest.empty() ? "" : "; the nearest name is \"" + nearest + "\""));
}

std::vector<int> pick_names(const std::string& pattern, const Names& names, std::string_view noun,
                            std::string_view place, const std::string& owner) {
  const bool qualified = !owner.empty() && pattern.find('/') != nowhere;
  std::vector<int> picks = indices_where(
      names, [&](const std::string& name) { return name == pattern || (qualified && owner + "/" + name == pattern); });
  if (!picks.empty()) return picks;
  picks = indices_where(names, [&](const std::string& name) {
    return matches_glob(pattern, name) || (qualified && matches_glob(pattern, owner + "/" + name));
  });
  if (!picks.empty()) return picks;

  const std::string cause =
      quote(pattern) + " matches no " + std::string(noun) + (owner.empty() ? "" : " of " + quote(owner));
  if (names.empty()) refuse(place, cause + "; there are none");
  const std::string nearest = nearest_name(pattern, names);
  const bool cut_at_dot = nearest.starts_with(pattern + ".");
  refuse(place, cause + "; the nearest is " + quote(nearest) +
                    (cut_at_dot ? " (in a path, a name with a dot needs quotes)" : ""));
}

std::string nearest_name(std::string_view word, const Names& names) {
  std::string nearest;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const std::string& name : names) {
    // A part of a name, like "iter" for "iterations", is nearer than its many missing letters suggest.
    const bool is_part = word.size() >= 3 && name.find(word) != nowhere;
    const std::size_t edits = edit_distance(word, name);
    const std::size_t score = is_part ? std::min(100 * edits, 150 + edits) : 100 * edits;
    if (score < least) {
      least = score;
      nearest = name;
    }
  }
  return nearest;
}

bool is_misspelling(std::string_view word, std::string_view name) {
  return edit_distance(word, name) <= (name.size() < 8 ? 1U : 2U);
}

}  // namespace droves
