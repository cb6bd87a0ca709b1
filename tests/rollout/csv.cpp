#include "rollout/csv.hpp"

#include <limits>
#include <vector>

#include "support/catch.hpp"

using namespace droves;
using namespace droves::rollout;

TEST_CASE("names are quoted only where they need it") {
  const std::vector<std::string> names{"plain name", "a,b", R"(joints."j.0".kp)", "two\nlines"};
  CHECK(csv_header(names) == "world,plain name,\"a,b\",\"joints.\"\"j.0\"\".kp\",\"two\nlines\",status\n");
  CHECK(csv_header({}) == "world,status\n");
}

TEST_CASE("numbers have the fewest digits of their precision") {
  const std::vector<double> values{0.1F, -2, 0};
  const Row row{.world = 1'000'000, .values = values, .status = 4};
  CHECK(csv_line(row, Precision::f32) == "1000000,0.1,-2,0,4\n");
  CHECK(csv_line(row, Precision::f64) == "1000000,0.10000000149011612,-2,0,4\n");
}

TEST_CASE("the longest numbers fit in a line") {
  const std::vector<double> values(2, -std::numeric_limits<double>::min());
  const Row row{.world = std::numeric_limits<std::int64_t>::max(), .values = values, .status = 0xffffffff};
  CHECK(csv_line(row, Precision::f64) ==
        "9223372036854775807,-2.2250738585072014e-308,-2.2250738585072014e-308,4294967295\n");
}
