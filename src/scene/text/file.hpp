#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace droves::scene {

/// The text of a file that was saved as UTF-8, UTF-16 or Latin-1, as UTF-8 with `\n` line ends and no byte-order mark.
/// `place` is where the file was asked for; without it, a message about a missing file starts with the file's name.
std::string read_text_file(const std::filesystem::path& file, std::string_view place = {});

}  // namespace droves::scene
