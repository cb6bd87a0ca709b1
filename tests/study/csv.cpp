#include "study/csv.hpp"

#include <limits>
#include <vector>

#include "support/catch.hpp"

using namespace droves;
using namespace droves::study;

TEST_CASE("names are quoted only where they need it") {
  const std::vector<std::string> names{"plain name", "a,b", R"(joints."j.0".kp)", "two\nlines", "a;b"};
  CHECK(csv_header(names) == "plain name,\"a,b\",\"joints.\"\"j.0\"\".kp\",\"two\nlines\",\"a;b\"\n");
}

TEST_CASE("names stay text in a spreadsheet") {
  const std::vector<std::string> names{"=1+1", " @sum", "-x", "+a,b", "1e5", "a-b=c"};
  CHECK(csv_header(names) == "'=1+1,' @sum,'-x,\"'+a,b\",'1e5,a-b=c\n");
}

TEST_CASE("numbers have the fewest digits of their precision, and NaN has none") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Rows rows{999'999, {{7, 0.1F}, {7, nan}, {7, -2}}, {}, {0, 4}, {}, {0, 3}};
  CHECK(csv_rows(rows, 1, 1, Precision::f32) == "1000000,0.1,,-2,4,3\n");
  CHECK(csv_rows(rows, 0, 2, Precision::f64) == "999999,7,7,7,0,0\n1000000,0.10000000149011612,,-2,4,3\n");
}

TEST_CASE("unsettled steps that were not counted are an empty cell") {
  CHECK(csv_rows({5, {{7}}, {}, {0}, {}}, 0, 1, Precision::f32) == "5,7,0,\n");
}

TEST_CASE("the longest numbers fit in a line") {
  const double longest = -std::numeric_limits<double>::min();
  const Rows rows{std::numeric_limits<std::int64_t>::max(), {{longest}, {longest}}, {}, {0xffffffff}, {}, {0xffffffff}};
  CHECK(csv_rows(rows, 0, 1, Precision::f64) ==
        "9223372036854775807,-2.2250738585072014e-308,-2.2250738585072014e-308,4294967295,4294967295\n");
}
