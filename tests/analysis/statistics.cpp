#include "analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/wording.hpp"
#include "support/catch.hpp"

using namespace droves;
using namespace droves::analysis;
using Method = scene::Sampling::Method;
using Role = ResultColumn::Role;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A study of made-up rows.
struct Made : Study {
  explicit Made(std::int64_t worlds) {
    rows.status.resize(worlds);
    threads = 1;
  }

  /// Returns the values, for later columns to depend on.
  std::vector<double> add(const ResultColumn& column, const std::function<double(int world)>& value) {
    columns.push_back(column);
    std::vector<double>& values = rows.columns.emplace_back();
    for (int world = 0; world < rows.worlds(); ++world) values.push_back(value(world));
    return values;
  }

  std::vector<double> add_uniform(const std::string& name) {
    return add({name, Role::parameter}, [&](int /*world*/) { return uniform(); });
  }

  double uniform() { return std::ldexp(static_cast<double>(random()), -32); }

  std::mt19937 random{1};
};

Distribution distribution_of(const std::vector<double>& values, scene::Sampling sampling = {}, bool is_time = false) {
  Made study(std::ssize(values));
  study.sampling = sampling;
  study.add({"x", Role::metric, is_time}, [&](int world) { return values[world]; });
  return statistics_of(study).columns[0];
}

Estimate rate_of(const std::vector<double>& counts, std::int64_t worlds_each) {
  std::vector<Tally> tallies(counts.size());
  for (std::size_t index = 0; index < counts.size(); ++index) tallies[index] = {worlds_each, counts[index]};
  return estimate_rate(tallies);
}

void check_interval(Interval interval, double low, double high) {
  CHECK_THAT(interval.low, WithinRel(low, 1e-9));
  CHECK_THAT(interval.high, WithinRel(high, 1e-9));
}

bool covers(const Estimate& estimate, double truth) {
  return estimate.interval.low <= truth && truth <= estimate.interval.high;
}

const Effect& effect_of(const Ranking& ranking, int parameter) {
  return *std::find_if(ranking.effects.begin(), ranking.effects.end(),
                       [&](const Effect& effect) { return effect.parameter == parameter; });
}

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("the formulas give SciPy's values") {
  // binomtest(k, n).proportion_ci(method="wilson")
  check_interval(rate_of({0}, 10).interval, 0, 0.27753279986288926);
  check_interval(rate_of({81}, 263).interval, 0.2552885198782742, 0.36620957698280004);
  check_interval(rate_of({1}, 1000000).interval, 1.765245767453709e-07, 5.664911804311442e-06);
  check_interval(rate_of({50}, 50).interval, 0.9286524008666412, 1);

  // ttest_1samp(x, 0).confidence_interval(), and t.ppf(0.975, 999999)
  check_interval(distribution_of({1, 2, 4, 8, 16}).mean.interval, -1.3731325632789044, 13.773132563278905);
  check_interval(estimate_mean(0, 1000, std::array{Tally{1000000, 0}}).interval, -1.9599663568164791,
                 1.9599663568164791);

  // quantile_test(arange(n), p=level).confidence_interval()
  const auto ends = [](double level, std::int64_t count) {
    return std::vector{index_below_quantile(level, count), index_above_quantile(level, count)};
  };
  using Ends = std::vector<std::int64_t>;
  CHECK(ends(0.5, 5) == Ends{-1, 5});
  CHECK(ends(0.5, 6) == Ends{0, 5});
  CHECK(ends(0.95, 100) == Ends{89, 99});
  CHECK(ends(0.01, 1000) == Ends{3, 17});
  CHECK(ends(0.99, 1000000) == Ends{989804, 990195});

  const double ratio = 1.9234795862724747 * 19 / 980;  // f.isf(0.01, 19, 980)
  CHECK_THAT(share_by_chance(20, 1000, 0.01), WithinRel(ratio / (1 + ratio), 1e-9));
}

TEST_CASE("a world's replicate follows from its index, whatever is left out") {
  Made study(8);
  study.sampling = {Method::sobol, 4};
  study.rows.first_world = 3;
  study.rows.status[1] = status::diverged;
  const std::array values{1.0, 1e9, 2.0, 4.0, 3.0, 7.0, 8.0, 10.0};
  study.add({"x", Role::metric}, [&](int world) { return values[world]; });

  // The mean is 5. The replicates {1, 3}, {7}, {2, 8} and {4, 10} exceed their share of it by -6, 2, 0 and 4.
  const Estimate mean = statistics_of(study).columns[0].mean;
  const double half = 3.1824463052837078 * std::sqrt((36 + 4 + 16) * 4.0 / 3) / 7;
  CHECK(mean.method == "replicates");
  check_interval(mean.interval, 5 - half, 5 + half);

  study.sampling.has_fixed_cases = true;
  CHECK(statistics_of(study).columns[0].mean.method == "t");
  CHECK(has(analyse(study).summary, "are not random"));
}

TEST_CASE("replicates that agree do not give an interval without width") {
  CHECK(rate_of({0, 0, 0, 0}, 25).method == "wilson");
  CHECK(rate_of({0, 0, 0, 0}, 25).interval.high == rate_of({0}, 100).interval.high);

  const Estimate same = rate_of(std::vector<double>(16, 20), 64);
  CHECK(covers(same, 19.85 / 64));
  CHECK(covers(same, 20.15 / 64));
  CHECK_FALSE(covers(same, 20.5 / 64));

  const Estimate mean = distribution_of({1, 1, 2, 2, 3, 3}, {Method::sobol, 2}).mean;
  CHECK(mean.method == "t");
  CHECK(covers(mean, 2.5));
  CHECK(std::isnan(distribution_of({0.1, 0.1, 0.1}).mean.interval.low));
}

TEST_CASE("where every replicate counts k or k + 1, the interval covers the truth at any chance of k + 1") {
  for (const int replicates : {4, 8, 16, 32}) {
    std::vector<Estimate> estimates;
    for (int extra = 0; extra <= replicates; ++extra) {
      std::vector<double> counts(replicates, 20);
      std::fill_n(counts.begin(), extra, 21);
      estimates.push_back(rate_of(counts, 64));
    }
    for (int percent = 1; percent < 100; ++percent) {
      const double chance = percent / 100.0;
      double coverage = 0;
      double binomial = std::pow(1 - chance, replicates);
      for (int extra = 0; extra <= replicates; ++extra) {
        if (covers(estimates[extra], (20 + chance) / 64)) coverage += binomial;
        binomial *= chance / (1 - chance) * (replicates - extra) / (extra + 1);
      }
      CAPTURE(replicates, chance);
      CHECK(coverage > 0.945);
    }
  }
}

TEST_CASE("a first time that never came is later than all that did") {
  const Distribution times = distribution_of({3, unknown, 1, unknown, 2}, {}, true);
  CHECK(times.finite.count == 3);
  CHECK(times.mean.value == 2);
  CHECK(times.quantiles[2].value == 2);  // 25%
  CHECK(times.quantiles[3].value == 3);
  CHECK(times.quantiles[4].value == infinity);
}

TEST_CASE("moments keep their digits far from zero, and leave out infinities") {
  const Distribution far = distribution_of({1e12 + 1, 1e12 + 2, infinity, 1e12 + 3});
  CHECK(far.finite.count == 3);
  CHECK(far.mean.value == 1e12 + 2);
  CHECK(far.deviation == 1);
}

TEST_CASE("times that come in steps fill a histogram evenly") {
  std::vector<double> times(6000);
  for (int world = 0; world < 6000; ++world) times[world] = 0.005F * (1 + world % 60);
  CHECK(distribution_of(times).histogram.counts == std::vector<std::int64_t>(30, 200));
}

TEST_CASE("numerical failures are counted apart, and bound the failure rate") {
  Made study(10);
  study.rows.first_world = 100;
  study.rows.status[0] = status::diverged | status::crowded;
  study.rows.status[9] = status::diverged;
  study.add({"failed", Role::failed}, [](int world) { return world < 4; });
  study.add({"time", Role::time}, [](int world) { return world == 2 ? 1 : 5; });
  const Statistics statistics = statistics_of(study);
  CHECK(statistics.numerical_failures.by_bit == std::array<std::int64_t, 5>{0, 0, 2, 1, 0});
  CHECK(statistics.failure->rate.estimate.value == 3.0 / 8);
  CHECK(statistics.failure->at_worst.estimate.value == 5.0 / 10);
  CHECK(statistics.failure->earliest_rows == std::vector<std::int64_t>{2, 1, 3});
  CHECK(has(analyse(study).report, "World 109"));
}

TEST_CASE("unsettled steps are counted, and told in the summary, the report and the terminal") {
  Made study(4);
  study.rows.first_world = 100;
  study.add({"x", Role::metric}, [](int world) { return world; });
  CHECK(has(analyse(study).summary, R"("unsettled_steps": null)"));
  CHECK(has(analyse(study).report, "did not count unsettled steps"));

  study.rows.unsettled_steps = {0, 0, 0, 0};
  CHECK(analyse(study).headline.empty());
  CHECK(has(analyse(study).report, "finished every step"));

  study.rows.unsettled_steps = {3, 0, 4'000'000'000, 3};
  const UnsettledSteps unsettled = *statistics_of(study).unsettled;
  CHECK((unsettled.worlds == 3 && unsettled.steps == 4'000'000'006 && unsettled.most_in_a_world == 4'000'000'000));
  CHECK(unsettled.worst_rows == std::vector<std::int64_t>{2, 0, 3});
  const Findings findings = analyse(study);
  CHECK(has(findings.headline, "unsettled: 4,000,000,006 steps in 3 of 4 worlds, at most 4,000,000,000 in one"));
  CHECK(has(findings.report, "<b>World 102</b>: 4,000,000,000 steps"));
  CHECK(has(findings.summary, R"("steps": 4000000006)"));
}

TEST_CASE("an outcome that was settled before a numerical failure stands") {
  Made study(10);
  study.rows.status[0] = study.rows.status[9] = status::bad_command;
  study.add({"failed", Role::failed}, [](int world) { return world < 4; });
  study.add({"failure.fell", Role::condition}, [](int world) { return world < 4; });
  study.add({"x", Role::metric}, [](int world) { return world; });
  const Statistics statistics = statistics_of(study);
  CHECK(statistics.failure->rate.estimate.value == 4.0 / 9);
  CHECK(statistics.failure->at_worst.estimate.value == 5.0 / 10);
  CHECK((statistics.numerical_failures.count == 2 && statistics.columns[2].extremes.low == 1));
}

TEST_CASE("effects are the shares of variance, whatever their shape") {
  Made study(20000);
  const auto line = study.add_uniform("line");
  const auto bowl = study.add_uniform("bowl");
  const auto choice = study.add({"choice", Role::parameter}, [&](int /*world*/) { return study.uniform() < 0.5; });
  const auto rare = study.add({"rare", Role::parameter}, [&](int /*world*/) {
    return study.uniform() < 0.97 ? 0 : 1 + study.uniform();  // nearly all are tied
  });
  study.add_uniform("decoy");
  study.add({"constant", Role::parameter}, [](int /*world*/) { return 1; });
  study.add({"y", Role::metric}, [&](int w) {
    return -6 * line[w] + 18 * std::pow(bowl[w] - 0.5, 2) + 2 * choice[w] + (rare[w] > 0 ? 4 : 0);
  });
  const std::array variances{36.0 / 12, 324.0 / 180, 1.0, 16 * 0.97 * 0.03};
  const std::array directions{"falling", "mixed", "rising", "rising"};

  const Ranking ranking = statistics_of(study).rankings[0];
  for (int rank = 0; rank < 4; ++rank) {
    CHECK(ranking.effects[rank].parameter == rank);
    CHECK_THAT(ranking.effects[rank].share, WithinAbs(variances[rank] / (3 + 1.8 + 1 + variances[3]), 0.015));
    CHECK(ranking.effects[rank].direction == directions[rank]);
  }
  CHECK_FALSE(effect_of(ranking, 4).is_clear);
  CHECK(effect_of(ranking, 5).share == 0);
}

TEST_CASE("a choice that decides the outcome explains all of it, in one direction") {
  Made study(997);
  const auto level = study.add({"level", Role::parameter}, [](int world) { return world * world % 7; });
  study.add({"failed", Role::failed}, [&](int world) { return level[world] < 1; });
  const Effect effect = statistics_of(study).rankings[0].effects[0];
  CHECK_THAT(effect.share, WithinAbs(1, 1e-9));
  CHECK(effect.direction == "falling");
}

TEST_CASE("in about one study of twenty, a decoy passes the noise level") {
  int fooled = 0;
  for (int seed = 0; seed < 400; ++seed) {
    Made study(300);
    study.random.seed(seed);
    for (int decoy = 0; decoy < 5; ++decoy) study.add_uniform("decoy");
    study.add({"failed", Role::failed}, [&](int /*world*/) { return study.uniform() < 0.2; });
    fooled += statistics_of(study).rankings[0].effects[0].is_clear ? 1 : 0;
  }
  CHECK(fooled >= 8);
  CHECK(fooled <= 32);
}

TEST_CASE("odd rows give a page without broken numbers") {
  const int worlds = GENERATE(0, 1, 2, 3, 50);
  const int broken = GENERATE(0, 1, 50);
  Made study(worlds);
  study.sampling = {GENERATE(Method::random, Method::sobol), 16};
  std::fill_n(study.rows.status.begin(), std::min(broken, worlds), status::diverged);
  for (const Role role : {Role::parameter, Role::metric}) {
    study.add({"constant", role}, [](int /*world*/) { return 0.1; });
    study.add({"endless", role}, [](int world) { return std::array{infinity, 1.0, -infinity, 2.0}[world % 4]; });
    study.add({"huge", role}, [](int world) { return world % 2 == 0 ? 1e308 : -1e308; });
    study.add({"tiny", role}, [](int world) { return 5e-324 * world; });
    study.add({"close", role}, [](int world) { return 1 + 2e-16 * (world % 3); });
  }
  study.add({"never", Role::metric, true}, [](int /*world*/) { return unknown; });
  study.add({"once", Role::metric, true}, [](int world) { return world == 1 ? 1 : unknown; });
  if (GENERATE(false, true)) study.add({"failed", Role::failed}, [](int world) { return world % 2; });

  CAPTURE(worlds, broken);
  const std::string page = analyse(study).report;
  CHECK(page.ends_with("</html>\n"));
  for (const std::string start : {" d=\"", " x=\"", " y=\"", " style=\""}) {
    for (auto at = page.find(start); at != std::string::npos; at = page.find(start, at + 1)) {
      const std::string value = page.substr(at, page.find('"', at + start.size()) - at);
      if (has(value, "n/a") || has(value, "inf")) FAIL(value);
    }
  }
}

TEST_CASE("the findings are the same on any number of threads, and small for many parameters") {
  Made study(3000);
  study.sampling = {Method::sobol, 7};
  for (int index = 0; index < 200; ++index) study.add_uniform("robots.dog.joints.j" + std::to_string(index) + ".kp");
  study.add({"y", Role::metric}, [&](int world) { return study.rows.columns[5][world] + study.uniform(); });
  study.add({"failed", Role::failed}, [&](int world) { return study.rows.columns[150][world] < 0.2; });
  const Findings one = analyse(study);
  study.threads = 3;
  const Findings three = analyse(study);
  CHECK((one.summary == three.summary));
  CHECK((one.report == three.report));
  CHECK(one.report.size() < 700000);
  CHECK(has(one.headline, "depends most on \"robots.dog.joints.j150.kp\""));
}

TEST_CASE("names stay text, whatever bytes they hold") {
  const std::string name = "<i>\"&\x1B\xE9";
  Made study(100);
  study.title = name;
  study.replay_command = [&](std::int64_t /*world*/) { return "replay " + name; };
  const auto x = study.add_uniform(name);
  study.add({name + "m", Role::metric}, [&](int world) { return x[world]; });
  study.add({name + "c", Role::condition}, [&](int world) { return x[world] < 0.5; });
  study.add({"failed", Role::failed}, [&](int world) { return x[world] < 0.5; });
  const Findings findings = analyse(study);
  CHECK(has(findings.report, "replay &#60;i&#62;&#34;&#38;\xEF\xBF\xBD\xEF\xBF\xBD</code>"));
  CHECK_FALSE(has(findings.report, "<i>"));
  for (const std::string& text : {findings.report, findings.summary, findings.headline}) {
    CHECK(text.find_first_of("\x1B\xE9") == std::string::npos);
  }
}

TEST_CASE("figures have enough digits to tell the ends of an interval apart") {
  CHECK(range_text({1000.00074, 1000.00076}) == "1000.00074 to 1000.00076");
  CHECK(percent_text(Interval{0.100612, 0.101794}) == "10.06% to 10.18%");
  CHECK(number_text(123456.7) == "123457");
  CHECK(count_text(1234567) == "1,234,567");
}
