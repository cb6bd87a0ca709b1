// The summary, the report and the headline of a comparison.

#include "analysis/charts.hpp"
#include "analysis/comparison.hpp"
#include "analysis/figures_json.hpp"
#include "analysis/report_parts.hpp"
#include "analysis/summary.hpp"

namespace droves::analysis {
namespace {

constexpr std::size_t most_listed_differences = 10;

class ComparisonReport {
 public:
  ComparisonReport(const Comparison& comparison, const Study& a, const Study& b, const std::string& facts)
      : comparison_(comparison), a_(a), b_(b), facts_(Json::parse(facts)) {}

  [[nodiscard]] std::string summary() const {
    Json json = facts_;
    json["worlds"] = comparison_.worlds;
    json["failure"] = comparison_.failure ? failure_json(*comparison_.failure) : Json();
    Json& metrics = json["metrics"] = Json::object();
    for (const MetricComparison& metric : comparison_.metrics) {
      metrics[metric.name] = {{"a", metric.means[0]},
                              {"b", metric.means[1]},
                              {"of", metric.worlds},
                              {"difference", metric.difference.value},
                              {"interval", interval_json(metric.difference.interval)},
                              {"method", metric.difference.method},
                              {"effects", effects_json(a_, metric.effects)}};
    }
    return json_text(json);
  }

  [[nodiscard]] std::string headline() const {
    if (!comparison_.failure) return "";
    const OutcomeComparison& failure = *comparison_.failure;
    return "failed: A " + percent_text(failure.rates[0].estimate) + ", B " + percent_text(failure.rates[1].estimate) +
           "; B - A is " + percent_text(failure.difference) + " (95% interval " +
           percent_text(failure.difference.interval) + ")\n" + conclusion(failure) + '\n';
  }

  [[nodiscard]] std::string report() const {
    std::string body = html::note("A is " + folder("a") + " and B is " + folder("b") + ", on the same " +
                                  worlds_text(comparison_.worlds) + ". A difference is B less A.");
    for (const Json& warning : facts_.at("warnings"))
      body += element("p", element("b", "Warning: ") + html::escaped(warning.get<std::string>()));
    const auto& failure = comparison_.failure;
    body += element("section", (failure ? answer(*failure) : "") + metric_table(), "answer") + studied();
    if (failure) body += regions(*failure) + differing_worlds(*failure);
    std::string curves_of_metrics;
    for (const MetricComparison& metric :
         std::span(comparison_.metrics).first(std::min(comparison_.metrics.size(), most_unfolded))) {
      const std::string cards = curves(metric.effects, metric.difference.value, /*is_rate=*/false, most_in_a_sentence);
      if (!cards.empty()) curves_of_metrics += element("h3", html::name(metric.name)) + cards;
    }
    return page("Comparison", body + html::section("Where the metrics differ", curves_of_metrics));
  }

 private:
  [[nodiscard]] std::string folder(const char* side) const {
    return html::name(facts_.at(side).at("folder").get<std::string>());
  }
  [[nodiscard]] const std::string& name(int column) const { return a_.columns[column].name; }

  /// Nothing if the interval holds 0.
  static std::optional<bool> b_is_better(const OutcomeComparison& failure) {
    const Interval interval = failure.difference.interval;
    return interval.high < 0 || interval.low > 0 ? std::optional(interval.high < 0) : std::nullopt;
  }

  static std::string conclusion(const OutcomeComparison& failure) {
    const std::optional<bool> better = b_is_better(failure);
    return std::string(!better   ? "Neither fails clearly less"
                       : *better ? "B fails less"
                                 : "A fails less") +
           ": " + count_text(std::ssize(failure.only_rows[0])) + " failed only under A, and " +
           count_text(std::ssize(failure.only_rows[1])) + " only under B.";
  }

  [[nodiscard]] Json failure_json(const OutcomeComparison& failure) const {
    const auto only = [&](std::span<const std::int64_t> rows) -> Json {
      const auto listed = rows.first(std::min(rows.size(), most_listed_differences));
      return {{"count", rows.size()}, {"first_worlds", std::vector(listed.begin(), listed.end())}};
    };
    Json regions = Json::array();
    for (const Region& region : failure.regions) {
      regions.push_back({{"parameter", name(region.parameter)},
                         {"range", interval_json(region.range)},
                         {"better", region.b_is_better ? "b" : "a"},
                         {"a", region.rates[0]},
                         {"b", region.rates[1]}});
    }
    const std::optional<bool> better = b_is_better(failure);
    return {{"a", rate_json(failure.rates[0])},
            {"b", rate_json(failure.rates[1])},
            {"difference", failure.difference.value},
            {"interval", interval_json(failure.difference.interval)},
            {"method", failure.difference.method},
            {"p_value", failure.chance},
            {"better", better ? Json(*better ? "b" : "a") : Json()},
            {"only_a", only(failure.only_rows[0])},
            {"only_b", only(failure.only_rows[1])},
            {"regions", regions},
            {"effects", effects_json(a_, failure.effects)}};
  }

  [[nodiscard]] std::string answer(const OutcomeComparison& failure) const {
    const std::int64_t left_out = comparison_.worlds - failure.rates[0].worlds;
    return html::cards(rate_card("A failed", failure.rates[0], "failure") +
                       rate_card("B failed", failure.rates[1], "failure") +
                       answer_card("Difference", percent_text(failure.difference),
                                   "95% interval " + percent_text(failure.difference.interval), "")) +
           element("p", conclusion(failure) + (left_out > 0 ? " This leaves out " + worlds_text(left_out) +
                                                                  " that failed numerically under either."
                                                            : ""));
  }

  [[nodiscard]] std::string metric_table() const {
    const auto row = [&](std::size_t index) {
      const MetricComparison& metric = comparison_.metrics[index];
      const Interval interval = metric.difference.interval;
      return html::row({html::name(metric.name), number_text(metric.means[0]), number_text(metric.means[1]),
                        number_text(metric.difference.value), std::isnan(interval.low) ? "n/a" : range_text(interval),
                        count_text(metric.worlds)});
    };
    return long_list(comparison_.metrics.size(), row, [](const std::string& rows) {
      return html::table({"Metric", "A", "B", "Difference", "95% interval", "Worlds"}, rows);
    });
  }

  [[nodiscard]] std::string studied() const {
    const Json& a = facts_.at("a").at("studied");
    const Json& b = facts_.at("b").at("studied");
    Json keys = a;
    keys.update(b);
    std::string rows;
    for (const auto& item : keys.items()) {
      const std::string in_a = a.value(item.key(), "");
      const std::string in_b = b.value(item.key(), "");
      rows += html::row({html::escaped(item.key()), html::name(in_a), in_a == in_b ? "the same" : html::name(in_b)},
                        "pairs");
    }
    const auto config = [](const char* label, const Study& study) {
      return html::folded(label, element("code", html::escaped(study.config)));
    };
    return html::section("What was studied", html::table({"", "A", "B"}, rows) + config("The config of A", a_) +
                                                 config("The config of B", b_));
  }

  /// Of the clear effects.
  [[nodiscard]] std::string curves(const std::vector<Effect>& effects, double mean, bool is_rate,
                                   std::size_t most) const {
    std::vector<Effect> clear(effects.begin(), std::ranges::find(effects, false, &Effect::is_clear));
    clear.resize(std::min(clear.size(), most));
    ResponseScale scale = scale_for(clear, mean, is_rate);
    scale.range = {std::min(scale.range.low, 0.0), std::max(scale.range.high, 0.0)};
    scale.mean = 0;
    std::string cards;
    for (const Effect& effect : clear)
      cards += figure(html::name(name(effect.parameter)), verdict(effect),
                      curve_svg(effect.curve, scale, a_.columns[effect.parameter].is_logarithmic));
    return html::cards(cards);
  }

  [[nodiscard]] std::string regions(const OutcomeComparison& failure) const {
    std::string rows;
    for (const Region& region : failure.regions) {
      rows += html::row({html::name(name(region.parameter)), value_or_range(region.range),
                         region.b_is_better ? "B" : "A", percent_text(region.rates[0]), percent_text(region.rates[1])});
    }
    const std::string cards = curves(failure.effects, failure.difference.value, /*is_rate=*/true, most_unfolded / 2);
    const std::string note = cards.empty() ? "The difference depends clearly on no parameter."
                                           : "Each point is the difference of the failure rates in a group of worlds, "
                                             "with its 95% interval. Below the dashed line B fails less.";
    return html::section(
        "Where each is better",
        html::table({"Parameter", "Range", "Better", "A failed", "B failed"}, rows) + html::note(note) + cards);
  }

  [[nodiscard]] std::string differing_worlds(const OutcomeComparison& failure) const {
    std::string cards;
    for (const std::size_t side : {0, 1}) {
      const std::span rows(failure.only_rows.at(side));
      for (const std::int64_t row : rows.first(std::min(rows.size(), most_listed_differences / 2))) {
        std::string content =
            element("b", "World " + std::to_string(row)) + ": failed only under " + (side == 0 ? "A" : "B");
        for (const Effect& effect :
             std::span(failure.effects).first(std::min(failure.effects.size(), most_in_a_sentence))) {
          if (effect.is_clear)
            content += element("small", html::name(name(effect.parameter)) + " = " +
                                            number_text(a_.rows.columns[effect.parameter][row]));
        }
        for (const Study* study : {&a_, &b_}) content += element("code", html::escaped(study->replay_command(row)));
        cards += element("div", content, "card world");
      }
    }
    if (cards.empty()) return "";
    return html::section(
        "Worlds in which they differ",
        html::note("The first of each kind, with the commands that replay them. differences.csv has all.") +
            html::cards(cards, "cards wide"));
  }

  const Comparison& comparison_;
  const Study& a_;
  const Study& b_;
  Json facts_;
};

}  // namespace

Findings present(const Comparison& comparison, const Study& a, const Study& b, const std::string& facts) {
  const ComparisonReport report(comparison, a, b, facts);
  return {report.summary(), valid_utf8(report.report()), report.headline()};
}

}  // namespace droves::analysis
