#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "droves/error.hpp"

namespace droves::test {
namespace {

std::filesystem::path from_environment(const char* name, const std::filesystem::path& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::filesystem::absolute(value) : fallback;
}

}  // namespace

std::filesystem::path source_folder() { return from_environment("DROVES_SOURCE", DROVES_SOURCE_DIR); }

std::filesystem::path shared_folder() {
  return from_environment("DROVES_SHARED", (source_folder() / ".." / "shared").lexically_normal());
}

Folder::Folder() {
  std::string pattern = (std::filesystem::temp_directory_path() / "droves-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Folder::write(const std::filesystem::path& name, const std::string& content) {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace droves::test
