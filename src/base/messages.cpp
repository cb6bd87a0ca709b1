#include "base/messages.hpp"

#include <algorithm>

#include "droves/error.hpp"

namespace droves {
namespace {

constexpr std::string_view undecoded = "\uFFFD";

std::string message(std::string_view place, std::string_view cause) {
  return std::string(place).append(": ").append(cause);
}

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

std::string place_in(std::string_view file, int line) {
  return line > 0 ? std::string(file) + ":" + std::to_string(line) : std::string(file);
}

void refuse(std::string_view place, std::string_view cause) {
  std::string text = message(place, cause);
  if (text.find(undecoded) != std::string::npos) {
    text.append(". The bytes shown as ").append(undecoded);
    text.append(
        " are not UTF-8, so there is no telling which letters they mean; save the file as UTF-8, and give files and "
        "folders UTF-8 names");
  }
  throw InputError(text);
}

void expect_decoded(std::string_view text, std::string_view place) {
  if (text.find(undecoded) != std::string_view::npos) refuse(place, quote(text) + " cannot be read");
}

void warn(Warnings& warnings, std::string_view place, std::string_view cause) {
  std::string text = message(place, cause);
  if (std::find(warnings.begin(), warnings.end(), text) == warnings.end()) warnings.push_back(std::move(text));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string result = "\"";
  for (const char letter : text) {
    if (result.size() > longest && !continues_a_character(letter)) return result + "...\"";
    result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return result + "\"";
}

std::string join(const std::vector<std::string>& items, std::string_view last_word, std::size_t most) {
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == most) return result + " and " + std::to_string(items.size() - most) + " more";
    if (i > 0) result += i + 1 < items.size() ? ", " : " " + std::string(last_word) + " ";
    result += items[i];
  }
  return result;
}

std::string name_all(std::string_view noun, const std::vector<std::string>& names) {
  std::vector<std::string> items(names.size());
  std::transform(names.begin(), names.end(), items.begin(), quote);
  return std::string(noun) + (names.size() == 1 ? " " : "s ") + join(items);
}

}  // namespace droves
