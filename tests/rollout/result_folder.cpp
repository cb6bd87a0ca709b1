#include "rollout/result_folder.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace droves::rollout;
using droves::test::Folder;
namespace fs = std::filesystem;

TEST_CASE("a file replaces the old one only when it is committed") {
  Folder folder;
  const fs::path path = folder.write("file", "old");
  PendingFile file(path);
  file.write("the new text");
  file.close();
  CHECK(fs::file_size(path) == 3);
  file.commit();
  CHECK(fs::file_size(path) == 12);
}

TEST_CASE("an abandoned file leaves nothing behind") {
  const Folder folder;
  PendingFile(folder.path() / "file").write("half");
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("preparing a folder creates it and leaves it empty") {
  const Folder folder;
  prepare_result_folder(folder.path() / "a" / "b", false);
  CHECK(fs::is_empty(folder.path() / "a" / "b"));
}
