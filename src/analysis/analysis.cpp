#include "analysis/analysis.hpp"

#include "analysis/report.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "analysis/wording.hpp"
#include "base/messages.hpp"

namespace droves::analysis {
namespace {

std::string rate_line(const std::string& label, const Rate& rate) {
  std::string line = label + ": " + count_text(rate.count) + " of " + worlds_text(rate.worlds);
  if (rate.worlds > 1) {
    line += ", " + percent_text(rate.estimate) + " (95% interval " + percent_text(rate.estimate.interval) + ")";
  }
  return line + '\n';
}

std::string unsettled_lines(const Study& study, const std::optional<UnsettledSteps>& unsettled) {
  if (!unsettled || unsettled->worlds == 0) return "";
  return "unsettled: " + steps_text(unsettled->steps) + " in " + count_text(unsettled->worlds) + " of " +
         worlds_text(study.rows.worlds()) + ", at most " + count_text(unsettled->most_in_a_world) + " in one\n  " +
         meaning_of_unsettled_steps + '\n';
}

std::string outcome_lines(const Study& study, const Statistics& statistics) {
  if (!statistics.failure) return "";
  const Estimate& estimate = statistics.failure->rate.estimate;
  std::string text = study.search ? "failure rate: " + percent_text(estimate) + " (95% interval " +
                                        percent_text(estimate.interval) + "), from a search of " +
                                        worlds_text(study.rows.worlds()) + '\n'
                                  : rate_line("failed", statistics.failure->rate);
  if (statistics.numerical_failures.count > 0) {
    text += rate_line("failed, counting numerical failures too", statistics.failure->at_worst);
  }
  if (statistics.success && !study.search) text += rate_line("succeeded", *statistics.success);

  constexpr std::size_t most_named = 3;
  std::vector<std::string> causes;
  for (const Effect& effect : statistics.rankings.front().effects) {
    if (effect.is_clear && causes.size() < most_named) causes.push_back(quote(study.columns[effect.parameter].name));
  }
  if (!causes.empty()) text += "failure depends most on " + join(causes) + '\n';
  for (const Interaction& pair : statistics.rankings.front().interactions) {
    if (pair.is_only_together)
      return text + quote(study.columns[pair.parameters[0]].name) + " and " +
             quote(study.columns[pair.parameters[1]].name) + " matter only together\n";
  }
  return text;
}

}  // namespace

Findings analyse(const Study& study) {
  const Statistics statistics = statistics_of(study);
  return {.summary = summary_json(study, statistics),
          .report = valid_utf8(report_html(study, statistics, read_facts(study.facts))),
          .headline = valid_utf8(outcome_lines(study, statistics) + unsettled_lines(study, statistics.unsettled))};
}

}  // namespace droves::analysis
