#pragma once

#include <string>
#include <string_view>
#include <vector>

// The paths of `--set` and `randomize`: keys joined by dots, with quotes around a key that holds a dot.
namespace droves::scene {

using Path = std::vector<std::string>;

Path parse_path(std::string_view text, std::string_view place);

/// `path.key`, with quotes if the key needs them.
std::string extend_path(const std::string& path, const std::string& key);

/// The position of the first `mark` that is not inside a quoted key, or npos.
std::size_t find_unquoted(std::string_view text, char mark);

}  // namespace droves::scene
