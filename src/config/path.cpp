#include "config/path.hpp"

#include "base/messages.hpp"

namespace droves::scene {
namespace {

constexpr std::size_t no_place = std::string_view::npos;

bool is_quote(char letter) { return letter == '"' || letter == '\''; }

std::string unquote(std::string_view key, std::string_view whole, std::string_view place) {
  if (!key.empty() && is_quote(key.front())) {
    if (key.find(key.front(), 1) != key.size() - 1) {
      refuse(place, "in the path " + quote(whole) + ", quotes must enclose one whole key");
    }
    key = key.substr(1, key.size() - 2);
  }
  if (key.empty()) refuse(place, "the path " + quote(whole) + " has an empty key");
  return std::string(key);
}

}  // namespace

std::size_t find_unquoted(std::string_view text, char mark) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == mark) return i;
    const bool opens_quote = is_quote(text[i]) && (i == 0 || text[i - 1] == '.');
    const std::size_t close = opens_quote ? text.find(text[i], i + 1) : no_place;
    if (close != no_place) i = close;
  }
  return no_place;
}

Path parse_path(std::string_view text, std::string_view place) {
  constexpr std::size_t most_keys = 32;
  Path path;
  for (std::string_view rest = text; path.size() < most_keys;) {
    const std::size_t dot = find_unquoted(rest, '.');
    path.push_back(unquote(rest.substr(0, dot), text, place));
    if (dot == no_place) return path;
    rest.remove_prefix(dot + 1);
  }
  refuse(place, "the path " + quote(text) + " has too many keys");
}

std::string extend_path(const std::string& path, const std::string& key) {
  const std::string start = path.empty() ? "" : path + ".";
  if (!key.empty() && !is_quote(key.front()) && key.find_first_of(".=") == no_place) return start + key;
  const char mark = key.find('"') == no_place ? '"' : '\'';
  return start + mark + key + mark;
}

}  // namespace droves::scene
