#include "analysis/summary.hpp"

#include <cmath>

#include "analysis/figures_json.hpp"
#include "analysis/wording.hpp"
#include "base/numbers.hpp"

namespace droves::analysis {
namespace {

using Role = ResultColumn::Role;

/// A number that is not finite becomes null, and an odd name cannot cost a finished study.
std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

Json moments_json(const Distribution& column) {
  return {{"mean", column.mean.value},         {"mean_interval", interval_json(column.mean.interval)},
          {"mean_method", column.mean.method}, {"std", column.deviation},
          {"min", column.extremes.low},        {"max", column.extremes.high}};
}

Json column_json(const ResultColumn& column, const Distribution& distribution) {
  // The mean of the times that came is not the mean time, so it does not go by that name.
  const bool is_whole = distribution.finite.count == distribution.finite.worlds;
  Json json = moments_json(is_whole ? distribution : Distribution{});
  if (column.is_first_time || !is_whole) {
    Json part = rate_json(distribution.finite);
    part.update(moments_json(distribution));
    json[column.is_first_time ? "came" : "finite"] = std::move(part);
  }
  for (const Quantile& quantile : distribution.quantiles) {
    json["quantiles"][exact_text(quantile.level)] = {{"value", quantile.value},
                                                     {"interval", interval_json(quantile.interval)}};
  }
  return json;
}

Json sampling_json(const scene::Sampling& sampling) {
  return {{"method", sampling.name()},
          {"replicates", sampling.replicates},
          {"has_fixed_cases", sampling.has_fixed_cases},
          {"confidence", confidence},
          {"quantile_method", "order_statistics"},
          {"note", meaning_of_intervals(sampling)}};
}

Json worlds_json(const Study& study, const std::vector<std::int64_t>& rows) {
  Json worlds = Json::array();
  for (const std::int64_t row : rows) worlds.push_back(study.rows.first_world + row);
  return worlds;
}

Json numerical_failures_json(const Study& study, const NumericalFailures& failures) {
  Json by_status;
  for (std::size_t index = 0; index < status_bits.size(); ++index) {
    by_status[std::string(status_bits[index].name)] = failures.by_bit[index];
  }
  return {
      {"count", failures.count}, {"by_status", by_status}, {"first_worlds", worlds_json(study, failures.first_rows)}};
}

Json unsettled_json(const Study& study, const std::optional<UnsettledSteps>& unsettled) {
  if (!unsettled) return nullptr;
  return {{"worlds", unsettled->worlds},
          {"steps", unsettled->steps},
          {"most_in_a_world", unsettled->most_in_a_world},
          {"worst_worlds", worlds_json(study, unsettled->worst_rows)}};
}

Json failure_json(const Study& study, const Statistics& statistics) {
  if (!statistics.failure) return nullptr;
  Json json = rate_json(statistics.failure->rate);
  json["with_numerical_failures"] = rate_json(statistics.failure->at_worst);
  json["conditions"] = Json::object();
  for (const int column : columns_with(study, Role::condition)) {
    json["conditions"][study.columns[column].name] = rate_json(*statistics.columns[column].event);
  }
  json["earliest_worlds"] = worlds_json(study, statistics.failure->earliest_rows);
  return json;
}

Json interactions_json(const Study& study, const std::vector<Interaction>& interactions) {
  Json json = Json::array();
  for (const Interaction& pair : interactions) {
    json.push_back(
        {{"parameters", Json::array({study.columns[pair.parameters[0]].name, study.columns[pair.parameters[1]].name})},
         {"effect", pair.share},
         {"only_together", pair.is_only_together},
         {"highest_at", Json::array({interval_json(pair.where[0]), interval_json(pair.where[1])})},
         {"highest", pair.response}});
  }
  return json;
}

Json search_json(const Study& study, const Failure& failure) {
  Json ways = Json::array();
  for (const Way& way : failure.ways) {
    Json conditions = Json::array();
    for (const int column : way.conditions) conditions.push_back(study.columns[column].name);
    Json causes = Json::array();
    for (const Way::Cause& cause : way.causes)
      causes.push_back({{"name", cause.name}, {"deviations", cause.deviations}, {"quantile", cause.quantile}});
    ways.push_back(
        {{"share", way.share}, {"conditions", conditions}, {"typical_world", way.typical_row}, {"causes", causes}});
  }
  return {{"estimate", study.search->is_by_importance ? "importance_sampling" : "subset_simulation"},
          {"plain_worlds", study.search->plain_worlds},
          {"levels", study.search->probabilities},
          {"effective_failures", failure.lineages},
          {"ways", ways}};
}

void add_entries(const std::string& path, const Json& json, Facts& facts) {
  if (json.is_structured()) {
    for (const auto& item : json.items())
      add_entries(path + (path.empty() ? "" : ".") + item.key(), item.value(), facts);
  } else if (json.is_string()) {
    facts.entries.emplace_back(path, json.get<std::string>());
  } else if (!json.is_null()) {
    facts.entries.emplace_back(path, json.is_number_float() ? short_text(json.get<double>()) : text_of(json));
  }
}

}  // namespace

std::string summary_json(const Study& study, const Statistics& statistics) {
  Json json = Json::parse(study.facts);
  json["sampling"] = sampling_json(study.sampling);
  json["valid_worlds"] = statistics.valid_worlds;
  json["numerical_failures"] = numerical_failures_json(study, statistics.numerical_failures);
  json["unsettled_steps"] = unsettled_json(study, statistics.unsettled);
  json["failure"] = failure_json(study, statistics);
  json["success"] = statistics.success ? rate_json(*statistics.success) : Json();
  if (study.search) json["search"] = search_json(study, statistics.failure.value());
  json["effects"] = Json::object();
  json["interactions"] = Json::object();
  for (const Ranking& ranking : statistics.rankings) {
    const std::string name = study.columns[ranking.column].name + (ranking.is_of_coming ? ".came" : "");
    json["effects"][name] = effects_json(study, ranking.effects);
    json["interactions"][name] = interactions_json(study, ranking.interactions);
  }
  Json& columns = json["columns"] = Json::object();
  for (std::size_t index = 0; index < study.columns.size(); ++index) {
    columns[study.columns[index].name] = column_json(study.columns[index], statistics.columns[index]);
  }
  return text_of(json) + '\n';
}

Facts read_facts(const std::string& json) {
  Json object = Json::parse(json);
  Facts facts;
  facts.warnings = object.value("warnings", facts.warnings);
  object.erase("warnings");
  add_entries("", object.value("studied", Json::object()), facts);
  facts.studied = std::exchange(facts.entries, {});
  object.erase("studied");
  add_entries("", object, facts);
  return facts;
}

std::string valid_utf8(const std::string& bytes) { return Json::parse(text_of(bytes)).get<std::string>(); }

}  // namespace droves::analysis
