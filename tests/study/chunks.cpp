#include "study/chunks.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("overlapping chunks give each world its own status and unsettled steps") {
  using namespace droves::study;
  const droves::test::Folder folder;
  Manifest manifest;
  manifest.worlds = 3;
  const ChunkStore store(folder.path(), manifest);
  store.write({0, {}, {1, 2}, {0, 4}, {}, {7, 0}}, 1);
  store.write({1, {}, {2, 3}, {4, 0}, {}, {0, 4'000'000'000}}, 1);
  const droves::Rows rows = gather(manifest, {0, 3}, {{&store, {0, 2}}, {&store, {1, 2}}}, 1, [] {}).rows;
  CHECK(rows.status == std::vector<std::uint32_t>{0, 4, 0});
  CHECK(rows.unsettled_steps == std::vector<std::uint32_t>{7, 0, 4'000'000'000});
}
