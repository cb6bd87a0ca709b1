#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace droves {

/// As it can be pasted into a shell.
inline std::string shell_word(const std::string& text) {
  if (!text.empty() && text.find_first_of(" \t\n'\"\\$`&|;<>()[]{}*?!#~") == std::string::npos) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

inline std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

/// Sixteen hexadecimal digits. Hashes are text in JSON, whose readers round integers of 64 bits.
inline std::string hash_text(std::uint64_t hash) {
  std::string text;
  for (unsigned bits = 64; bits > 0; bits -= 4) text += "0123456789abcdef"[(hash >> (bits - 4)) % 16];
  return text;
}

}  // namespace droves
