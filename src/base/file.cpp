#include "base/file.hpp"

#include <glob.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <fstream>

#include "base/hash.hpp"
#include "base/load_log.hpp"
#include "base/messages.hpp"
#include "droves/error.hpp"

namespace droves {
namespace {

std::string with_plain_line_ends(std::string_view text) {
  std::string result;
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') result += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return result;
}

[[noreturn]] void refuse_file(const std::filesystem::path& file, std::string_view place, const std::string& reason) {
  if (place.empty()) refuse(file.string(), "cannot read the file: " + reason);
  refuse(place, "cannot read \"" + file.string() + "\": " + reason);
}

void log_file(const std::filesystem::path& file, std::string_view bytes, LoadLog& log) {
  const std::filesystem::path path = full_path(file);
  if (std::ranges::find(log.files, path, &InputFile::path) != log.files.end()) return;
  log.files.push_back({path, Hash().add(bytes).value()});
}

}  // namespace

std::filesystem::path full_path(const std::filesystem::path& path) {
  const std::filesystem::path absolute = std::filesystem::absolute(path.empty() ? "." : path);
  std::error_code error;
  const std::filesystem::path canonical = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : canonical;
}

std::vector<std::filesystem::path> matching_files(const std::filesystem::path& folder, const std::string& pattern) {
  std::error_code ignored;
  if (std::filesystem::exists(folder / pattern, ignored)) return {folder / pattern};
  std::string literal_folder;
  for (const char letter : folder.string()) literal_folder.append(letter == '/' ? "" : "\\").push_back(letter);
  glob_t found{};
  glob((std::filesystem::path(literal_folder) / pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::filesystem::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(files);
  return files;
}

std::string read_file(const std::filesystem::path& file, std::string_view place, std::size_t most_mebibytes) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) refuse_file(file, place, "it is a folder");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse_file(file, place, errno == ENOENT ? "no such file" : std::generic_category().message(errno));

  const auto check_size = [&](std::size_t size) {
    if (size > most_mebibytes << 20U)
      refuse_file(file, place, "it is larger than " + std::to_string(most_mebibytes) + " MiB");
  };
  std::string bytes;
  if (const auto size = std::filesystem::file_size(file, ignored); !ignored) {
    check_size(size);
    bytes.reserve(size);
  }
  // Read in pieces, since a pipe has no size to ask for.
  std::array<char, 16384> piece{};
  while (stream.read(piece.data(), piece.size()).gcount() > 0) {
    check_size(bytes.size() + stream.gcount());
    bytes.append(piece.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.bad()) refuse_file(file, place, "reading failed part of the way through");
  if (LoadLog* log = LoadLog::current()) log_file(file, bytes, *log);
  return bytes;
}

std::string decode_text(std::string_view bytes) {
  if (bytes.size() > INT32_MAX) throw InputError("a text file can have at most 2 GiB");
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
  const icu::UnicodeString unicode(bytes.data(), size, marked != nullptr ? marked : "UTF-8");
  std::string text;
  return with_plain_line_ends(unicode.tempSubString(marked != nullptr ? 1 : 0).toUTF8String(text));
}

std::string decode_xml(std::string_view bytes) {
  std::string text = decode_text(bytes);
  text.erase(text.find_last_not_of(std::string_view("\0\n\t ", 4)) + 1);
  return text;
}

std::string read_text_file(const std::filesystem::path& file, std::string_view place, std::size_t most_mebibytes) {
  std::string text = decode_text(read_file(file, place, most_mebibytes));
  if (text.find('\0') != std::string::npos) refuse_file(file, place, "it is not text; save it as UTF-8");
  return text;
}

}  // namespace droves
