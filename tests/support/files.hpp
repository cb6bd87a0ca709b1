#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace droves::test {

/// The checkout: `DROVES_SOURCE` if that is set, or else where the tests were built.
std::filesystem::path source_folder();
/// The public robots and scenes: `DROVES_SHARED` if that is set, or else `shared` beside the checkout.
std::filesystem::path shared_folder();

/// A temporary folder that removes itself.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Writes a file, and the folders above it, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, const std::string& content);

 private:
  std::filesystem::path path_;
};

/// The message of the InputError that `action` throws, or "no error".
std::string refusal(const std::function<void()>& action);

}  // namespace droves::test

#define NEEDS_SHARED_FOLDER()                                             \
  if (!std::filesystem::exists(droves::test::shared_folder())) {          \
    SKIP("the folder " << droves::test::shared_folder() << " is absent"); \
  }
