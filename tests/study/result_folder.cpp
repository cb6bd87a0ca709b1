#include "study/result_folder.hpp"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "base/file.hpp"
#include "base/pending_file.hpp"
#include "machine/machine.hpp"
#include "study/folder_turn.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace droves::study;
using droves::PendingFile;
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

TEST_CASE("a lock keeps others from its worlds, and leaves nothing behind") {
  const Folder folder;
  {
    FolderLock first(folder.path());
    CHECK(first.claim({0, 10}));
    CHECK_FALSE(first.is_shared());

    FolderLock second(folder.path());
    CHECK(second.is_shared());
    CHECK_FALSE(second.claim({9, 5}));
    CHECK(second.claim({10, 5}));
  }
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("two writers of one file do not disturb each other") {
  const Folder folder;
  PendingFile first(folder.path() / "file");
  first.write("first");
  droves::write_whole_file(folder.path() / "file", "second");
  first.close();
  first.commit();
  CHECK(droves::read_text_file(folder.path() / "file") == "first");
}

TEST_CASE("turns at a folder do not overlap") {
  const Folder folder;
  std::atomic<int> inside = 0;
  std::atomic<int> overlaps = 0;
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const FolderTurn turn(folder.path());
        overlaps += inside++;
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
        --inside;
      });
    }
  }
  CHECK(overlaps == 0);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("a turn is taken over at once from a process that has ended, and from others when patience ends") {
  using namespace std::chrono_literals;
  const auto wait_for = [](const std::string& holder, std::chrono::milliseconds patience) {
    Folder folder;
    folder.write(".droves.turn", holder);
    const auto start = std::chrono::steady_clock::now();
    const FolderTurn turn(folder.path(), patience);
    return std::chrono::steady_clock::now() - start;
  };
  const std::string no_process = " 2000000000 1";
  CHECK(wait_for(droves::host_name() + no_process, 20s) < 10s);
  CHECK(wait_for("another-node" + no_process, 300ms) >= 300ms);
  CHECK(wait_for(droves::host_name() + " " + std::to_string(getpid()) + " 1", 300ms) >= 300ms);
  CHECK(wait_for("", 300ms) >= 300ms);
}

TEST_CASE("what is missing is found among chunks that overlap, and cut to size") {
  using Ranges = std::vector<WorldRange>;
  const Ranges missing = missing_from({10, 20}, {{20, 3}, {5, 7}, {21, 1}, {40, 5}});
  CHECK(missing == Ranges{{12, 8}, {23, 7}});
  CHECK(cut(missing, 7) == Ranges{{12, 7}, {19, 1}, {23, 7}});
  CHECK(missing_from({0, 4}, {{0, 4}}).empty());
}

TEST_CASE("shards and ranks get even shares") {
  CHECK(Shard{0, 3}.of(11) == WorldRange{0, 4});
  CHECK(Shard{1, 3}.of(11) == WorldRange{4, 4});
  CHECK(Shard{2, 3}.of(11) == WorldRange{8, 3});
  CHECK(Shard{2, 3}.of(2).count == 0);
  CHECK(even_chunk(1'000'000, 262'144, 1) == 250'000);
  CHECK(even_chunk(1'000'000, 262'144, 3) == 166'667);
  CHECK(even_chunk(2, 100, 3) == 1);
}
