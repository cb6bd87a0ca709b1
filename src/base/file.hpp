#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace droves {

/// Absolute, and without links or dots as far as it exists. An empty path is the working folder.
std::filesystem::path full_path(const std::filesystem::path& path);

/// The files that a shell's pattern picks from a folder on, in the order of their bytes. A name picks itself.
std::vector<std::filesystem::path> matching_files(const std::filesystem::path& folder, const std::string& pattern);

/// `place` is where the file was asked for; without it, a message about a missing file starts with the file's name.
std::string read_file(const std::filesystem::path& name, std::string_view place, std::size_t most_mebibytes = 64);

/// UTF-8, or any Unicode with a byte-order mark, as UTF-8 with `\n` line ends. Other bytes, such as those of Latin-1,
/// become U+FFFD; that is harmless in a comment, and `expect_decoded` refuses it in a name.
std::string decode_text(std::string_view bytes);
/// The same, less the NUL bytes that some exporters leave after the last tag.
std::string decode_xml(std::string_view bytes);

/// Refuses a file that is not text.
std::string read_text_file(const std::filesystem::path& file, std::string_view place = {},
                           std::size_t most_mebibytes = 64);

}  // namespace droves
