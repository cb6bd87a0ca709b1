#pragma once

#include <string>
#include <string_view>
#include <vector>

// A message reads `place: cause`. The place is `file:line`, a file alone, or a `--set` argument.
namespace droves {

using Warnings = std::vector<std::string>;

std::string place_in(std::string_view file, int line);

/// Throws InputError.
[[noreturn]] void refuse(std::string_view place, std::string_view cause);
/// Refuses a name or a value that has bytes which `decode_text` could not read.
void expect_decoded(std::string_view text, std::string_view place);
/// Adds a warning unless it is already there, as it is when two robots share a URDF.
void warn(Warnings& warnings, std::string_view place, std::string_view cause);

/// `text` in double quotes, on one line, and cut short if it is very long.
std::string quote(std::string_view text);
/// `a, b and c`; a list of more than `most` ends with the number left out.
std::string join(const std::vector<std::string>& items, std::string_view last_word = "and", std::size_t most = 24);
/// `link "a"` or `links "a" and "b"`.
std::string name_all(std::string_view noun, const std::vector<std::string>& names);

}  // namespace droves
