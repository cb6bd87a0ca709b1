#include <algorithm>
#include <cmath>

#include "workspace.hpp"

namespace droves::test {
namespace {

using namespace std::string_literals;
using scene::Terrain;

std::string with_terrain(const std::string& keys) { return "objects: [{name: a, sphere: 1}]\nterrain: {" + keys + "}"; }

Terrain terrain(const std::string& keys) { return *Workspace().load(with_terrain(keys)).terrain; }

std::string terrain_fault(const std::string& keys) { return Workspace().error(with_terrain(keys)); }

const Terrain::Corners& cell(const Terrain& ground, int x, int y) { return ground.cells.at(y * ground.columns + x); }

bool is_level(const Terrain::Corners& corners) { return std::count(corners.begin(), corners.end(), corners[0]) == 4; }

std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return bytes;
}

std::string npy(const std::string& type, const std::string& by_columns, const std::string& data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + by_columns + ", 'shape': (2, 2), }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + from_hex(data);
}

struct File {
  std::string name;
  std::string bytes;
  std::string height;
};

/// Each holds the heights 0, 1, 3 and 5 once they are multiplied by its `height`.
std::vector<File> binary_files() {
  return {
      {"grey8.png",
       from_hex("89504e470d0a1a0a0000000d494844520000000200000002080000000057dd52f80000000e49444154789c6398f99f81c118"
                "00073201cc362b37c10000000049454e44ae426082"),
       "5"},
      {"grey16.png",
       from_hex("89504e470d0a1a0a0000000d4948445200000002000000021000000000074d8ebb0000001249444154789c639839f3ff7f06"
                "060663630017bf0397cd78b3ab0000000049454e44ae426082"),
       "5"},
      {"colour.PNG",
       from_hex("89504e470d0a1a0a0000000d494844520000000200000002080600000072b60d240000001649444154789c6398397326e77f"
                "20600081990c0cff014e7507691a647ebe0000000049454e44ae426082"),
       "5"},
      {"8.pgm", "P5 2 2 5\n\3\5\0\1"s, "5"},
      {"16.pgm", "P5\n2 2\n1280\n\3\0\5\0\0\0\1\0"s, "5"},
      {"float.npy", npy("<f4", "False", "000000000000803f000040400000a040"), "1"},
      {"short.npy", npy(">i2", "True", "0000fffdfffffffb"), "-1"}};
}

}  // namespace

TEST_CASE("heights are corners, or with steps level cells") {
  const scene::Scene scene = Workspace().load(with_terrain("heights: [[0, 1, 2], [3, 4, 5]], cell: 0.5"));
  const Terrain& smooth = *scene.terrain;
  CHECK((scene.ground.has_value() && smooth.starts.empty() && smooth.origin == Eigen::Vector2d(-0.5, -0.25)));
  CHECK(smooth.cells == std::vector<Terrain::Corners>{{0, 1, 3, 4}, {1, 2, 4, 5}});
  const Terrain blocks = terrain("heights: [[1, 2]], steps: true, height: 2, origin: [3, 4]");
  CHECK(blocks.cells == std::vector<Terrain::Corners>{{2, 2, 2, 2}, {4, 4, 4, 4}});
  CHECK((blocks.columns == 2 && blocks.origin == Eigen::Vector2d(3, 4)));
}

TEST_CASE("every file format gives the same heights") {
  std::vector<File> files = binary_files();
  files.insert(files.end(), {{"plain.pgm", "P2\r\n# a note\r\n2 2 5\r\n3 5\r\n0 1", "5"},
                             {"plain.csv", "0, 1\n3, 5\n", "1"},
                             {"sheet.csv",
                              "\xEF\xBB\xBF"
                              "0;\"0,5\";\r\n1,5;2,5;\r\n;;\r\n",
                              "2"},
                             {"titled.csv",
                              "Site 4; west,\n,\n\xC3\x9C"
                              "berblick\n0,1\n3,5\n",
                              "1"},
                             {"titled_blanks.csv", "Heights, in metres\n0 1\n3 5\n", "1"},
                             {"blanks.csv", "# a note, with a comma\n0 1\n3\t5e0", "1"}});
  for (const File& file : files) {
    INFO(file.name);
    Workspace workspace;
    workspace.write(file.name, file.bytes);
    CHECK(workspace.load(with_terrain("heights: " + file.name + ", height: " + file.height)).terrain->cells ==
          std::vector<Terrain::Corners>{{0, 1, 3, 5}});
  }
}

TEST_CASE("a header or a damaged first row is not taken for a title") {
  const std::string text = GENERATE("x,y,z\n0,0,1\n0,1,2", "x y z\n0 0 1\n0 1 2", "V1 V2\n1 0 0\n2 0 0", "x\n0\n1",
                                    "NA,0\n0,0,0,0\n0,0,0,0", "#N/A,,\n0,0,0\n0,0,0", "Only a title");
  INFO(text);
  Workspace workspace;
  workspace.write("a.csv", text);
  const std::string error = workspace.error(with_terrain("heights: a.csv, steps: true"));
  CHECK((error.find("line 1: ") != std::string::npos && error.find("is not a number") != std::string::npos));
}

TEST_CASE("a file that is cut short is refused") {
  Workspace workspace;
  for (const File& file : binary_files()) {
    const std::size_t needless_end = file.bytes.substr(1, 3) == "PNG" ? 20 : 0;
    for (std::size_t size = 0; size + needless_end < file.bytes.size(); size += 3) {
      workspace.write(file.name, file.bytes.substr(0, size));
      CHECK_STARTS(workspace.error(with_terrain("heights: " + file.name)),
                   "scene.yaml:2: terrain.heights \"" + file.name);
    }
  }
}

TEST_CASE("stairs rise in level steps to a platform, and get harder along x") {
  const Terrain stairs = terrain(
      "levels: 2, tile_size: 4, tiles: [{type: stairs, step_height: [0.125, 0.25]}, {type: stairs, direction: down}]");
  CHECK(std::all_of(stairs.cells.begin(), stairs.cells.end(), is_level));
  for (int x = 0; x < 20; ++x) CHECK(cell(stairs, x, 20)[0] == 0.125F * static_cast<float>(std::min(x / 3, 3)));
  CHECK((cell(stairs, 60, 20)[0] == 0.75F && cell(stairs, 60, 60)[0] == -0.6F));
  REQUIRE(stairs.starts.size() == 4);
  CHECK(stairs.starts[1].isApprox(Eigen::Vector2d(2, -2)));
  CHECK(terrain("tiles: [{type: flat}], spawn: origin").starts.empty());
}

TEST_CASE("a slope's faces are planes") {
  const Terrain hill = terrain("levels: 1, tiles: [{type: slope, slope: 0.3}]");
  for (int x = 0; x < 40; ++x) {
    CHECK_THAT(cell(hill, x, 40)[1], WithinAbs(0.03 * std::min(x + 1, 30), 1e-7));
    CHECK(cell(hill, x, 40)[1] == cell(hill, x, 40)[3]);
  }
}

TEST_CASE("tiles meet at zero, and random ones follow their seed alone") {
  const std::string keys =
      "levels: 1, tile_size: 4, tiles: [{type: " + GENERATE("rough"s, "steps"s) + ", platform: 1}]";
  const Terrain ground = terrain(keys);
  for (int i = 0; i < 40; ++i) {
    CHECK((cell(ground, i, 0)[0] == 0 && cell(ground, 0, i)[0] == 0 && cell(ground, i, 39)[3] == 0 &&
           cell(ground, 39, i)[3] == 0));
  }
  CHECK(cell(ground, 15, 24) == Terrain::Corners{});
  const auto [lowest, highest] = std::minmax_element(ground.cells.begin(), ground.cells.end());
  CHECK((lowest->front() < -0.04 && lowest->front() >= -0.1 && highest->front() > 0.04 && highest->front() <= 0.1));
  CHECK(Workspace().load(with_terrain(keys), {"seed=5"}).terrain->cells == ground.cells);
  CHECK(terrain(keys + ", seed: 1").cells != ground.cells);
}

TEST_CASE("faulty terrains are refused") {
  CHECK(terrain_fault("") == "scene.yaml:2: terrain needs `tiles` or `heights`");
  CHECK(terrain_fault("heights: [[0, 0], [0]]") ==
        "scene.yaml:2: terrain.heights[1]: this row has 1 heights, but the first has 2");
  CHECK(terrain_fault("heights: [[0, 0]]").ends_with("at least 2 x 2; or set `steps: true`"));
  CHECK(terrain_fault("heights: [[0]], levels: 2") == "scene.yaml:2: terrain.levels does not go with `heights`");
  CHECK_STARTS(terrain_fault("tiles: [{type: flat}], cell: 0.01"),
               "scene.yaml:2: terrain: it has 8000 x 800 cells, but a terrain has at most 4096 x 4096");
  CHECK(terrain_fault("tiles: [{type: flat}], cell: 0.3").ends_with("no whole number of cells of 0.3 m"));
  CHECK_STARTS(terrain_fault("tiles: [{type: stairs, step_width: 5}]"),
               "scene.yaml:2: terrain.tiles[0] has no room for a step");
  Workspace workspace;
  workspace.write("a.csv", "#DIV/0!,0\n0,0\n0,0\n");
  CHECK(workspace.error(with_terrain("heights: a.csv")).find(R"(line 1: "#DIV/0!" is not)") != std::string::npos);
  workspace.write("a.csv", "0,0\n0,nan\n");
  CHECK(workspace.error(with_terrain("heights: a.csv")).ends_with("row 2, column 2 is nan, expected a finite number"));
}

}  // namespace droves::test
