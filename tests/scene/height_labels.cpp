#include "formats/heights/heights.hpp"
#include "workspace.hpp"

namespace droves::test {
namespace {

struct ReadHeights {
  scene::Heights heights;
  Warnings warnings;
};

ReadHeights heights_in(const std::string& text) {
  ReadHeights read;
  read.heights = scene::read_csv(text, "h.csv", read.warnings);
  return read;
}

}  // namespace

TEST_CASE("the labels that pandas writes are not heights") {
  const std::string rows = "0.5,0.5,0.5\n0.25,0.5,0.0\n1.0,0.5,0.5\n";
  const std::string indexed = "0,0.5,0.5,0.5\n1,0.25,0.5,0.0\n2,1.0,0.5,0.5\n";
  const ReadHeights clean = heights_in(rows);
  CHECK(clean.warnings.empty());
  for (const std::string& text :
       {"0,1,2\n" + rows, "1,2,3\n" + rows, indexed, ",0,1,2\n" + indexed, "0,1,2\n" + indexed}) {
    CAPTURE(text);
    const scene::Heights heights = heights_in(text).heights;
    CHECK((heights.columns == 3 && heights.values == clean.heights.values));
  }
  CHECK(heights_in("0,1,2,3,4,5,6,7\n9,9,9,9,9,9,9,9\n").heights.rows == 1);
}

TEST_CASE("heights that only look like labels are kept") {
  const ReadHeights ramp = heights_in("0,1,2\n0,1,2\n0,1,2.5\n");
  CHECK((ramp.heights.rows == 3 && ramp.warnings.empty()));
  CHECK(heights_in("0,1,2,3,4,5,6,7\n1,2,3,4,5,6,7,8\n").heights.values.size() == 16);
  const ReadHeights small = heights_in("0,1,2\n3,4,5\n");
  CHECK((small.heights.rows == 2 && small.warnings.size() == 1));
  CHECK(heights_in("0.0,1,2\n0.5,0.5,0.5\n").heights.rows == 2);
}

}  // namespace droves::test
