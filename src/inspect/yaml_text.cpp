#include "inspect/yaml_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/file.hpp"
#include "config/yaml.hpp"

namespace droves::inspection {
namespace {

namespace fs = std::filesystem;

fs::path path_from(const fs::path& folder, const fs::path& target) {
  constexpr int most_steps_up = 3;
  std::error_code ignored;
  const fs::path relative = target.lexically_relative(fs::weakly_canonical(fs::absolute(folder), ignored));
  const bool is_near = std::count(relative.begin(), relative.end(), fs::path("..")) <= most_steps_up;
  return !relative.empty() && is_near ? relative : target;
}

/// Symbolic links are kept, since meshes are looked for around the path as it is given.
fs::path absolute_without_detours(const fs::path& path) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(path, ignored);
  return fs::equivalent(whole, whole.lexically_normal(), ignored) ? whole.lexically_normal() : whole;
}

}  // namespace

std::string yaml_string(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      quoted += {'\\', 'x', digits[code / 16], digits[code % 16]};
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

std::string yaml_number(double value) {
  if (value == 0) return "0";
  constexpr int significant_digits = 3;
  const int decimals = significant_digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  std::array<char, 400> buffer{};  // enough for any double
  char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::fixed,
                                  std::max(decimals, 0))
                        .ptr;
  std::string text(buffer.data(), end);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string yaml_path(const fs::path& path, const std::optional<fs::path>& folder) {
  const fs::path target = absolute_without_detours(path);
  const std::string text = folder ? path_from(*folder, target) : target;
  return folder && decode_text(text) != text ? scene::yaml_binary(text) : yaml_string(text);
}

std::string yaml_packages(const ModelOptions& options, const std::optional<fs::path>& folder) {
  std::string entries;
  for (const auto& [name, path] : options.packages) {
    entries += (entries.empty() ? "" : ", ") + yaml_string(name) + ": " + yaml_path(path, folder);
  }
  return "{" + entries + "}";
}

}  // namespace droves::inspection
