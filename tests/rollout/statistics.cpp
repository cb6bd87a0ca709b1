#include "rollout/statistics.hpp"

#include "support/catch.hpp"

using droves::rollout::Statistics;

TEST_CASE("a small spread survives a large mean") {
  Statistics statistics;
  for (const double offset : {7, 4, 16, 13}) statistics.add(1e9 + offset);
  CHECK_THAT(statistics.mean(), WithinAbs(1e9 + 10, 1e-6));
  CHECK_THAT(statistics.standard_deviation(), WithinRel(std::sqrt(30.0), 1e-7));
  CHECK(statistics.min() == 1e9 + 4);
  CHECK(statistics.max() == 1e9 + 16);
}

TEST_CASE("figures of too few numbers are undefined") {
  Statistics statistics;
  CHECK(std::isnan(statistics.mean()));
  CHECK(std::isnan(statistics.min()));
  statistics.add(-3);
  CHECK(statistics.mean() == -3);
  CHECK(statistics.max() == -3);
  CHECK(std::isnan(statistics.standard_deviation()));
}
