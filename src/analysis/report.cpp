#include "analysis/report.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/charts.hpp"
#include "analysis/report_parts.hpp"

namespace droves::analysis {
namespace {

using Role = ResultColumn::Role;

std::string histogram_figure(const std::string& title, std::string remark, const Histogram& histogram,
                             const std::string& classes = "") {
  if (histogram.counts.empty()) return "";
  if (histogram.outside > 0) remark += "; " + count_text(histogram.outside) + " far outside";
  return figure(title, remark, histogram_svg(histogram), classes);
}

std::string mean_text(const Estimate& mean) { return number_text(mean.value, digits_for(mean.interval, 4)); }

std::string interval_text(Interval interval) {
  return std::isnan(interval.low) && std::isnan(interval.high) ? "n/a" : range_text(interval, 4);
}

/// Which worlds a column's mean and histogram are of; empty if it is all of them.
std::string finite_text(const ResultColumn& column, const Rate& finite) {
  if (finite.count == finite.worlds) return "";
  return (column.is_first_time ? "came in " : "finite in ") + count_text(finite.count) + " of " +
         worlds_text(finite.worlds);
}

class Report {
 public:
  Report(const Study& study, const Statistics& statistics) : study_(study), statistics_(statistics) {}

  [[nodiscard]] std::string details() const {
    if (study_.rows.worlds() == 1) return single_world() + unsettled_steps();
    return ways() + distributions() + failure_curves() + failure_ranking() + interactions() + metric_curves() +
           worst_worlds() + numerical_failures() + unsettled_steps();
  }

  [[nodiscard]] std::string answer() const {
    std::string cards;
    if (statistics_.failure)
      cards += study_.search ? search_card() : rate_card("Failed", statistics_.failure->rate, "failure");
    if (statistics_.success && !study_.search) cards += rate_card("Succeeded", *statistics_.success, "success");
    if (const std::int64_t count = statistics_.numerical_failures.count; count > 0) {
      std::string remark = "left out of the other figures, but for outcomes that were settled before";
      if (statistics_.failure) {
        const Estimate& at_worst = statistics_.failure->at_worst.estimate;
        remark += "; with the others as failures, the rate would be " + percent_text(at_worst) + " (" +
                  percent_text(at_worst.interval) + ")";
      }
      cards += answer_card("Failed numerically", count_text(count), element("small", remark), "numerical");
    }
    if (const auto& unsettled = statistics_.unsettled; unsettled && unsettled->worlds > 0) {
      const std::string remark = "in " + count_text(unsettled->worlds) + " of " + worlds_text(study_.rows.worlds());
      cards += answer_card("Unsettled steps", count_text(unsettled->steps), element("small", remark), "numerical");
    }
    std::string markup = html::cards(cards);
    if (study_.rows.worlds() > 1) {
      markup += main_causes() + conditions() + column_table(Role::metric, "Metric") +
                html::note(meaning_of_intervals(study_.sampling));
    }
    return element("section", markup, "answer") + '\n';
  }

 private:
  [[nodiscard]] std::string name(int column) const { return html::name(study_.columns[column].name); }

  /// None if no world failed, or all did.
  [[nodiscard]] std::span<const Effect> effects_on_failure() const {
    return statistics_.failure ? statistics_.rankings.front().effects : std::span<const Effect>();
  }

  [[nodiscard]] std::string search_card() const {
    const Failure& failure = statistics_.failure.value();
    const Estimate& rate = failure.rate.estimate;
    const std::string worth = rate.value == 0
                                  ? "found no failure"
                                  : "is as precise as " + number_text(failure.lineages / rate.value, 2) + " plain ones";
    return answer_card("Failure rate", percent_text(rate),
                       "95% interval " + percent_text(rate.interval) +
                           element("small", "This search of " + worlds_text(study_.rows.worlds()) + " " + worth),
                       "failure");
  }

  [[nodiscard]] std::string ways() const {
    std::string cards;
    for (const Way& way : statistics_.failure ? statistics_.failure->ways : std::vector<Way>()) {
      std::string heading = percent_text(way.share, 2) + " of the failures";
      for (const int column : way.conditions) heading += ", " + name(column);
      std::string rows;
      for (const Way::Cause& cause : way.causes) {
        const std::string side = cause.deviations > 0 ? "highest " : "lowest ";
        rows += html::row({html::name(cause.name),
                           "among the " + side + percent_text(std::min(cause.quantile, 1 - cause.quantile), 2)});
      }
      cards += element("div",
                       element("b", heading) + html::table({}, rows) + world_content(way.typical_row, "a typical one"),
                       "card world");
    }
    if (cards.empty()) return "";
    return html::section("The likeliest ways to fail",
                         html::note("Each lists the random numbers that are unusual in its worlds, and how rare their "
                                    "typical value is otherwise.") +
                             html::cards(cards, "cards wide"),
                         "failure");
  }

  [[nodiscard]] std::string interactions() const {
    std::string rows;
    for (const Ranking& ranking : statistics_.rankings) {
      const bool is_rate = ranking.is_of_coming || study_.columns[ranking.column].role == Role::failed;
      for (const Interaction& pair :
           std::span(ranking.interactions).first(std::min(ranking.interactions.size(), most_in_a_sentence))) {
        const auto side = [&](int i) {
          return name(pair.parameters.at(i)) + element("small", value_or_range(pair.where.at(i)));
        };
        rows += html::row(
            {name(ranking.column), side(0), side(1), is_rate ? percent_text(pair.response) : number_text(pair.response),
             percent_text(pair.share, 2) + (pair.is_only_together ? element("small", "only together") : "")});
      }
    }
    if (rows.empty()) return "";
    return html::section(
        "Parameters that act together",
        html::note("The effect is the share of the variance that a pair explains beyond what each of the two does by "
                   "itself. Under each name is the range in which the outcome is highest.") +
            html::table({"Outcome", "Parameter", "With", "Highest", "Effect"}, rows));
  }

  [[nodiscard]] std::string main_causes() const {
    const std::span<const Effect> effects = effects_on_failure();
    if (effects.empty()) return "";
    if (!effects.front().is_clear) {
      const std::vector<Interaction>& pairs = statistics_.rankings.front().interactions;
      const std::string but = pairs.empty() ? ""
                                            : " But " + name(pairs[0].parameters[0]) + " and " +
                                                  name(pairs[0].parameters[1]) + " have one together.";
      return element("p", "No single parameter has a clear effect on failure." + but);
    }
    const auto by_rate = [](const CurvePoint& a, const CurvePoint& b) { return a.response.value < b.response.value; };
    // Of groups with equal rates, those at the ends are named.
    std::vector<CurvePoint> curve = effects.front().curve;
    if (effects.front().direction == "falling") std::reverse(curve.begin(), curve.end());
    const auto [best, worst] = std::minmax_element(curve.begin(), curve.end(), by_rate);
    const auto where = [](const CurvePoint& point) {
      const bool is_one_value = point.range.low == point.range.high;
      return element("b", percent_text(point.response.value)) + " where it is " +
             (is_one_value ? number_text(point.centre) : range_text(point.range));
    };
    std::string text = "Failure depends most on " + name(effects.front().parameter) + ": the rate is " + where(*worst) +
                       ", and " + where(*best) + ".";
    for (std::size_t rank = 1; rank < std::min(effects.size(), most_in_a_sentence) && effects[rank].is_clear; ++rank) {
      text += (rank == 1 ? " Next comes " : " Then ") + name(effects[rank].parameter) + ".";
    }
    return element("p", text);
  }

  [[nodiscard]] std::string conditions() const {
    std::string rows;
    for (const int column : columns_with(study_, Role::condition)) {
      const Rate& rate = *statistics_.columns[column].event;
      rows += html::row(
          {name(column), percent_text(rate.estimate), percent_text(rate.estimate.interval), count_text(rate.count)});
    }
    return html::table({"Failure condition", "Rate", "95% interval", "Worlds"}, rows);
  }

  [[nodiscard]] std::string column_table(Role role, const std::string& heading) const {
    const std::vector<int> columns = columns_with(study_, role);
    const auto row = [&](std::size_t index) {
      const Distribution& values = statistics_.columns[columns[index]];
      const std::string part = finite_text(study_.columns[columns[index]], values.finite);
      const int digits = digits_for(values.extremes, 4);
      return html::row({name(columns[index]) + (part.empty() ? "" : element("small", part + "; figures are of those")),
                        mean_text(values.mean), interval_text(values.mean.interval), number_text(values.deviation),
                        number_text(values.extremes.low, digits), number_text(values.extremes.high, digits)});
    };
    return long_list(columns.size(), row, [&](const std::string& rows) {
      return html::table({heading, "Mean", "95% interval", "Std", "Min", "Max"}, rows);
    });
  }

  [[nodiscard]] std::string quantile_table(const std::vector<int>& columns) const {
    if (columns.empty()) return "";
    std::vector<std::string> headings{"Quantile, and its 95% interval"};
    for (const Quantile& quantile : statistics_.columns[columns.front()].quantiles) {
      headings.push_back(percent_text(quantile.level));
    }
    const auto row = [&](std::size_t index) {
      std::vector<std::string> cells{name(columns[index])};
      for (const Quantile& quantile : statistics_.columns[columns[index]].quantiles) {
        const auto text = [&](double value) {
          const bool is_never = study_.columns[columns[index]].is_first_time && std::isinf(value);
          return is_never ? "never" : number_text(value, digits_for(quantile.interval, 4));
        };
        cells.push_back(text(quantile.value) +
                        element("small", text(quantile.interval.low) + " to<br>" + text(quantile.interval.high)));
      }
      return html::row(cells);
    };
    return long_list(columns.size(), row, [&](const std::string& rows) { return html::table(headings, rows); });
  }

  [[nodiscard]] std::string distributions() const {
    if (statistics_.valid_worlds == 0) return "";
    std::vector<int> columns = columns_with(study_, Role::metric);
    if (columns.empty() && !statistics_.failure) {
      columns = columns_with(study_, Role::state);
      std::erase_if(columns, [&](int column) { return !statistics_.columns[column].varies(); });
    }
    const std::size_t before = statistics_.failure && statistics_.failure->rate.count > 0 ? 1 : 0;
    const auto histogram = [&](std::size_t index) {
      if (index < before) {
        const Failure& failure = *statistics_.failure;
        return histogram_figure("Time of failure [s]", worlds_text(failure.rate.count), failure.times, "failure");
      }
      const int column = columns[index - before];
      const Distribution& values = statistics_.columns[column];
      const std::string part = finite_text(study_.columns[column], values.finite);
      return histogram_figure(name(column), part.empty() ? "mean " + mean_text(values.mean) : part, values.histogram);
    };
    return html::section("Distributions", long_list(before + columns.size(), histogram, as_cards) +
                                              html::folded("Quantiles", quantile_table(columns)) +
                                              html::folded("Parameters", column_table(Role::parameter, "Parameter")) +
                                              html::folded("Final state", column_table(Role::state, "State")));
  }

  /// Of the first `count` parameters of a ranking.
  [[nodiscard]] std::string curves(const Ranking& ranking, std::size_t count) const {
    const Distribution& values = statistics_.columns[ranking.column];
    const double mean = ranking.is_of_coming ? values.finite.estimate.value : values.mean.value;
    const ResponseScale scale = scale_for(ranking.effects, mean, ranking.is_of_coming || values.event);
    const auto curve = [&](std::size_t rank) {
      const Effect& effect = ranking.effects[rank];
      if (effect.curve.empty()) return std::string();
      return figure(name(effect.parameter), verdict(effect),
                    curve_svg(effect.curve, scale, study_.columns[effect.parameter].is_logarithmic),
                    effect.is_clear ? "" : "noise");
    };
    return long_list(std::min(count, ranking.effects.size()), curve, as_cards);
  }

  [[nodiscard]] std::string failure_curves() const {
    if (effects_on_failure().empty()) return "";
    return html::section(
        "Failure against each parameter",
        html::note("Each point is the failure rate of a group of worlds with like values, with its 95% "
                   "interval. The dashed line is the rate of all worlds.") +
            curves(statistics_.rankings.front(), effects_on_failure().size()),
        "failure");
  }

  [[nodiscard]] std::string failure_ranking() const {
    const std::span<const Effect> effects = effects_on_failure();
    if (effects.empty()) return "";
    double longest = std::numeric_limits<double>::min();
    for (const Effect& effect : effects) longest = std::max(longest, effect.share);
    longest = std::fmax(longest, effects.front().noise);
    const bool by_chance = std::isnan(effects.front().noise);
    const auto length = [&](double share) {
      return percent_text(std::min(std::round(500 * share / longest) / 500, 1.0));
    };
    const auto row = [&](std::size_t rank) {
      const Effect& effect = effects[rank];
      const std::string bar = "<i style=\"width:" + length(effect.share) + "\"></i>" +
                              (by_chance ? "" : "<b style=\"left:" + length(effect.noise) + "\"></b>");
      return html::row(
          {name(effect.parameter), element("span", bar, "share"), percent_text(effect.share, 2),
           direction_text(effect) + (by_chance ? element("small", "p = " + number_text(effect.chance, 2)) : "")},
          effect.is_clear ? "" : "noise");
    };
    const auto table = [](const std::string& rows) { return html::table({"Parameter", "", "Effect", "Trend"}, rows); };
    return html::section(
        "Parameters, by their effect on failure",
        html::note(
            std::string("The effect is the share of the outcome's variance that a parameter explains by itself. ") +
            (by_chance ? "With so few events, the order is by the chance p that they would crowd so along a parameter "
                         "without an effect."
                       : "Chance alone can reach the upright mark.")) +
            long_list(effects.size(), row, table),
        "failure");
  }

  [[nodiscard]] std::string metric_curves() const {
    std::vector<const Ranking*> rankings;
    for (const Ranking& ranking : statistics_.rankings) {
      if (study_.columns[ranking.column].role == Role::metric && !ranking.effects.empty()) rankings.push_back(&ranking);
    }
    if (rankings.empty()) return "";
    // Where there are no failures to explain, the metrics share the room that those would take.
    const std::size_t each =
        effects_on_failure().empty() ? std::max(most_rows / rankings.size(), most_in_a_sentence) : most_in_a_sentence;
    const auto group = [&](std::size_t index) {
      const Ranking& ranking = *rankings[index];
      std::string heading = ranking.is_of_coming ? "How often " + name(ranking.column) + " came" : name(ranking.column);
      if (study_.columns[ranking.column].is_first_time && !ranking.is_of_coming) heading += ", where it came";
      return element("h3", heading) + curves(ranking, each);
    };
    return html::section("Metrics against parameters",
                         html::note("Each point is the mean of a group of worlds with like values, with its 95% "
                                    "interval. The parameters that explain most of a metric's variance come first.") +
                             long_list(rankings.size(), group, [](const std::string& groups) { return groups; }));
  }

  [[nodiscard]] std::string value_text(int column, std::int64_t row, int digits) const {
    const double value = study_.rows.columns[column][row];
    return study_.columns[column].is_first_time && std::isnan(value) ? "never" : number_text(value, digits);
  }

  [[nodiscard]] std::string values_table(std::int64_t row, std::initializer_list<Role> roles) const {
    std::vector<int> columns;
    for (const Role role : roles) {
      for (const int column : columns_with(study_, role)) columns.push_back(column);
    }
    std::string rows;
    for (std::size_t index = 0; index < std::min(columns.size(), most_rows); ++index) {
      rows += html::row({name(columns[index]), value_text(columns[index], row, 6)});
    }
    if (columns.size() > most_rows)
      rows += html::row({count_text(columns.size() - most_rows) + " others", "in worlds.csv"});
    return html::table({}, rows);
  }

  /// How a world ended; empty if there is nothing to say.
  [[nodiscard]] std::string fate(std::int64_t row) const {
    std::string text;
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
    const auto holds = [&](int column) { return study_.rows.columns[column][row] == 1; };
    for (const int column : columns_with(study_, Role::condition)) {
      if (holds(column)) add(name(column));
    }
    for (const int column : columns_with(study_, Role::time)) {
      if (!text.empty()) text += " at " + value_text(column, row, 6) + " s";
    }
    for (const StatusBit& bit : status_bits) {
      if ((study_.rows.status[row] & bit.bit) != 0) add(html::name(bit.name));
    }
    if (text.empty() && std::ranges::any_of(columns_with(study_, Role::failed), holds)) return "did not succeed";
    return text;
  }

  [[nodiscard]] std::string world_heading(std::int64_t row, const std::string& why) const {
    return element("b", "World " + std::to_string(study_.rows.first_world + row)) + (why.empty() ? "" : ": " + why);
  }

  [[nodiscard]] std::string replay_command(std::int64_t row) const {
    if (!study_.replay_command) return "";
    return element("code", html::escaped(study_.replay_command(study_.rows.first_world + row)));
  }

  [[nodiscard]] std::string world_card(std::int64_t row, const std::string& why) const {
    const std::string address = study_.picture ? study_.picture(row) : "";
    const std::string picture = address.empty() ? "" : R"(<img alt="The world at its end" src=")" + address + "\">";
    return element("div", picture + world_content(row, why), "card world");
  }

  [[nodiscard]] std::string world_content(std::int64_t row, const std::string& why) const {
    const std::span<const Effect> effects = effects_on_failure();
    std::string causes;
    for (std::size_t rank = 0; rank < std::min(effects.size(), most_in_a_sentence) && effects[rank].is_clear; ++rank) {
      causes += element("small", name(effects[rank].parameter) + " = " + value_text(effects[rank].parameter, row, 4));
    }
    return world_heading(row, why) + causes + replay_command(row) +
           html::folded("Parameters and metrics", values_table(row, {Role::parameter, Role::metric}));
  }

  [[nodiscard]] std::string worst_worlds() const {
    std::string cards;
    if (statistics_.failure && !statistics_.failure->earliest_rows.empty()) {
      for (const std::int64_t row : statistics_.failure->earliest_rows) cards += world_card(row, fate(row));
      return html::section("The worst worlds",
                           html::note("Those that failed first, each with the command that replays it.") +
                               html::cards(cards, "cards wide"));
    }
    std::vector<int> columns = columns_with(study_, Role::metric);
    if (columns.empty()) columns = columns_with(study_, Role::state);
    std::erase_if(columns, [&](int column) { return !statistics_.columns[column].varies(); });
    columns.resize(std::min(columns.size(), most_unfolded / 2));
    for (const int column : columns) {
      const auto card = [&](const char* which, std::int64_t row) {
        return world_card(row, which + name(column) + ", " + value_text(column, row, 6));
      };
      const Distribution& values = statistics_.columns[column];
      cards += card("lowest ", values.row_of_least) + card("highest ", values.row_of_greatest);
    }
    return html::section("The most extreme worlds", html::cards(cards, "cards wide"));
  }

  [[nodiscard]] std::string status_advice() const {
    std::string markup;
    for (std::size_t index = 0; index < status_bits.size(); ++index) {
      const std::int64_t count = statistics_.numerical_failures.by_bit[index];
      if (count == 0) continue;
      markup += element("p", html::name(status_bits[index].name) + " in " + worlds_text(count) + ": " +
                                 std::string(status_bits[index].advice) + ".");
    }
    return markup;
  }

  [[nodiscard]] std::string numerical_failures() const {
    const NumericalFailures& failures = statistics_.numerical_failures;
    if (failures.count == 0) return "";
    std::string cards;
    for (const std::int64_t row : failures.first_rows) cards += world_card(row, fate(row));
    const bool is_cut = failures.count > std::ssize(failures.first_rows);
    return html::section("Worlds that failed numerically",
                         status_advice() + html::cards(cards, "cards wide") +
                             (is_cut ? html::note("The others have a status in worlds.csv.") : ""),
                         "numerical");
  }

  [[nodiscard]] std::string unsettled_steps() const {
    const std::optional<UnsettledSteps>& unsettled = statistics_.unsettled;
    if (!unsettled) return html::note("The release that made this study did not count unsettled steps.");
    if (unsettled->worlds == 0) return html::note("The contact solver finished every step of every world.");
    const std::string text = count_text(unsettled->worlds) + " of " + worlds_text(study_.rows.worlds()) + " had " +
                             steps_text(unsettled->steps) + " that ended unsettled. " + meaning_of_unsettled_steps +
                             " These worlds count in all figures. A few such steps in a hard impact do little harm; "
                             "if there are many, shorten the timestep, or remove <code>solver</code> from the config "
                             "if it limits the iterations.";
    std::string cards;
    for (const std::int64_t row : unsettled->worst_rows) {
      cards += world_card(row, steps_text(study_.rows.unsettled_steps[row]));
    }
    return html::section("Steps that the solver did not finish",
                         element("p", text) + (study_.rows.worlds() > 1 ? html::cards(cards, "cards wide") : ""),
                         "numerical");
  }

  [[nodiscard]] std::string single_world() const {
    return element("div", world_heading(0, fate(0)) + replay_command(0), "card world") + status_advice() +
           html::section("Metrics", values_table(0, {Role::metric})) +
           html::section("Parameters", values_table(0, {Role::parameter, Role::echo})) +
           html::section("Final state", values_table(0, {Role::state}));
  }

  const Study& study_;
  const Statistics& statistics_;
};

std::string pairs_table(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string rows;
  for (const auto& [key, value] : entries) rows += html::row({html::escaped(key), html::name(value)});
  return html::table({}, rows);
}

}  // namespace

std::string report_html(const Study& study, const Statistics& statistics, const Facts& facts) {
  std::string warnings;
  for (const std::string& warning : facts.warnings)
    warnings += element("p", element("b", "Warning: ") + html::escaped(warning));
  const Report report(study, statistics);
  const std::string config = study.config.empty() ? "" : element("code", html::escaped(study.config));
  return page(study.title,
              html::note(worlds_text(study.rows.worlds()) + ", simulated by droves") + warnings + report.answer() +
                  html::section("What was studied",
                                pairs_table(facts.studied) + html::folded("The whole config", config) +
                                    html::folded("Version, device and timing", pairs_table(facts.entries))) +
                  report.details());
}

}  // namespace droves::analysis
