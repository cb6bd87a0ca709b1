#include <cmath>
#include <locale>

#include "base/file.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "config/path.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

TEST_CASE("numbers are read whole or not at all") {
  CHECK(parse_number("1e-3") == 0.001);
  CHECK(parse_number(".5") == 0.5);
  CHECK(parse_number("+5.") == 5.0);
  CHECK(parse_number("-.inf") == -unlimited);
  CHECK(std::isnan(parse_number(".NaN").value_or(0)));
  for (const char* text : {"", "2,5", "1.5m", "--1", "+-1", "0x10", "1 2", "1e999"}) {
    INFO(text);
    CHECK_FALSE(parse_number(text).has_value());
  }
}

TEST_CASE("globs match whole names") {
  CHECK(matches_glob("*", "a/b"));
  CHECK(matches_glob("*hip*", "hip"));
  CHECK(matches_glob("F?_*_joint", "FL_hip_joint_joint"));
  CHECK(matches_glob("[FR]L[0-3]", "RL2"));
  CHECK(matches_glob("a[b", "a[b"));
  CHECK(matches_glob("a\\*", "a\\b"));
  CHECK_FALSE(matches_glob("[!F]L", "FL"));
  CHECK_FALSE(matches_glob("hip", "hip_joint"));
  CHECK_FALSE(matches_glob("*a*a*a*a*a*a*a*a*a*a*b", std::string(200, 'a')));
}

TEST_CASE("the nearest name allows for swaps, case, parts and stars") {
  CHECK(nearest_name("dk", {"damping", "kp", "kd"}) == "kd");
  CHECK(nearest_name("Worlds", {"words", "worlds"}) == "worlds");
  CHECK(nearest_name("iter", {"type", "iterations"}) == "iterations");
  CHECK(nearest_name("*tihgh*", {"hip", "FL_thigh_joint"}) == "FL_thigh_joint");
}

TEST_CASE("any key survives a trip through a path") {
  const std::string key = GENERATE("kp", "joint_0.0", "a=b", "it's", "'a'", "say \"a.b\"");
  CHECK(parse_path(extend_path("top", key) + ".end", "here") == Path{"top", key, "end"});
}

TEST_CASE("files read the same in any usual encoding") {
  using namespace std::string_literals;
  const std::string bytes = GENERATE("a\xC3\xA9\n"s, "\xEF\xBB\xBF\x61\xC3\xA9\r\n"s, "a\xC3\xA9\r"s,
                                     "\xFF\xFE\x61\0\xE9\0\n\0"s, "\xFE\xFF\0a\0\xE9\0\n"s);
  Folder folder;
  CHECK(read_text_file(folder.write("file", bytes)) == "a\xC3\xA9\n");
}

TEST_CASE("a locale with decimal commas changes nothing") {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  Workspace workspace(robot({link("a", inertial("2.500"))}));
  const std::locale usual = std::locale::global(std::locale(std::locale::classic(), new Commas));
  const Scene scene = workspace.load("timestep: 0.125\n" + with_robot(""));
  std::locale::global(usual);
  CHECK(scene.timestep == 0.125);
  CHECK(scene.trees[0].links[0].mass == 2.5);
}

}  // namespace droves::test
