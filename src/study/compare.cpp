#include <algorithm>

#include "analysis/comparison.hpp"
#include "backend/threads.hpp"
#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "base/pending_file.hpp"
#include "study/csv.hpp"
#include "study/run.hpp"
#include "study/stored_rows.hpp"

namespace droves::study {
namespace {

namespace fs = std::filesystem;
using Role = ResultColumn::Role;

constexpr std::string_view differences_name = "differences.csv";

Manifest comparable_manifest(const fs::path& folder) {
  Manifest manifest = manifest_in(folder);
  if (!is_finished(folder))
    refuse(folder.string(), "the study is not finished; finish it with --resume, or merge its shards");
  if (manifest.replayed_world) refuse(folder.string(), "is a replay, not a study");
  if (manifest.is_search())
    refuse(folder.string(),
           "is a search for rare failures, whose worlds depend on its controller, so they cannot be paired");
  return manifest;
}

void expect_free(const CompareSettings& settings) {
  if (settings.folder.empty()) throw InputError("the name of the result folder is empty");
  if (fs::exists(settings.folder / file_name::manifest))
    refuse(settings.folder.string(), "holds a study; a comparison needs a folder of its own");
  for (const std::string_view name : {file_name::summary, file_name::report, differences_name}) {
    if (fs::exists(settings.folder / name) && !settings.overwrite)
      refuse(settings.folder.string(), "already holds results (" + std::string(name) +
                                           "); pass --overwrite to replace them, or choose another folder");
  }
}

/// Throws InputError unless the parameters that both have are the same in each world. A start that was drawn again may
/// differ. Of A's others, only those that both had before they began can explain a difference, so the rest cease to be
/// parameters.
void match_draws(analysis::Study& a, const analysis::Study& b, const std::string& place,
                 std::vector<std::string>& warnings) {
  const auto was_redrawn = [](const analysis::Study& study, std::int64_t row) {
    const auto column = analysis::column_like(study, {std::string(ResultColumn::redraws), Role::note});
    return column && study.rows.columns[*column][row] > 0;
  };
  std::vector<std::string> unshared;
  for (const int column : analysis::columns_with(b, Role::parameter)) {
    if (!analysis::column_like(a, b.columns[column])) unshared.push_back(b.columns[column].name);
  }
  for (const int column : analysis::columns_with(a, Role::parameter)) {
    ResultColumn& own = a.columns[column];
    const std::optional<int> other = analysis::column_like(b, own);
    if (!other) unshared.push_back(own.name);
    if (own.name.ends_with(ResultColumn::at_outcome)) own.role = Role::echo;
    for (std::int64_t row = 0; other && own.role == Role::parameter && row < std::min(a.rows.worlds(), b.rows.worlds());
         ++row) {
      const double in_a = a.rows.columns[column][row];
      const double in_b = b.rows.columns[*other][row];
      constexpr double rounding = 1e-6;  // between precisions
      if (std::abs(in_a - in_b) <= rounding * (std::abs(in_a) + 1) || was_redrawn(a, row) || was_redrawn(b, row))
        continue;
      refuse(place, "are not on the same draws: " + own.name + " of world " + std::to_string(row) + " is " +
                        short_text(in_a) + " and " + short_text(in_b) +
                        "; give both the same `randomize`, `sampling` and seed");
    }
  }
  if (!unshared.empty()) warnings.push_back("only one of the studies draws " + join(unshared));
}

/// That keep a difference from being the controllers' alone.
void note_other_differences(const Manifest& a, const Manifest& b, std::vector<std::string>& warnings) {
  const Json in_a = studied_json(a.studied);
  const Json in_b = studied_json(b.studied);
  for (const char* heading : {"duration", "failure", "success", "early_stop", "measured"}) {
    if (a.format == b.format && in_a.value(heading, "") != in_b.value(heading, ""))
      warnings.push_back(std::string("the studies are not judged alike: they differ in `") + heading + "`");
  }
  if (a.format != b.format) warnings.emplace_back("the studies were made by releases of droves with other physics");
  if (a.worlds != b.worlds)
    warnings.push_back("only the first " + std::to_string(std::min(a.worlds, b.worlds)) +
                       " worlds are in both studies");
}

std::string differences_text(const analysis::Comparison& comparison, const analysis::Study& a, Precision precision) {
  std::vector<std::string> names{"world", "failed_a", "failed_b"};
  const std::vector<int> parameters = analysis::columns_with(a, Role::parameter);
  for (const int column : parameters) names.push_back(a.columns[column].name);
  std::vector<std::pair<std::int64_t, int>> differing;
  for (int side = 0; side < 2 && comparison.failure; ++side) {
    for (const std::int64_t row : comparison.failure->only_rows.at(side)) differing.emplace_back(row, side);
  }
  std::ranges::sort(differing);
  std::string text = csv_header(names);
  for (const auto& [row, side] : differing) {
    std::vector<double> values{side == 0 ? 1.0 : 0.0, side == 1 ? 1.0 : 0.0};
    for (const int column : parameters) values.push_back(a.rows.columns[column][row]);
    text += csv_trajectory({row, values}, values.size(), precision);
  }
  return text;
}

}  // namespace

Outcome compare(const CompareSettings& settings, const Hooks& hooks) {
  const std::array manifests{comparable_manifest(settings.a), comparable_manifest(settings.b)};
  const std::string both = settings.a.string() + " and " + settings.b.string();
  if (manifests[0].seed != manifests[1].seed)
    refuse(both, "are not on the same draws, as their seeds are " + std::to_string(manifests[0].seed) + " and " +
                     std::to_string(manifests[1].seed));
  expect_free(settings);
  expect_room_for_rows(manifests[0].worlds + manifests[1].worlds, manifests[0].columns.size(), 0, both);
  const auto read = [threads = backend::thread_count(settings.threads)](const fs::path& folder,
                                                                        const Manifest& manifest) {
    return study_of(folder, manifest, read_results(folder, manifest, /*with_trajectories=*/false, threads).rows,
                    threads);
  };
  analysis::Study a = read(settings.a, manifests[0]);
  const analysis::Study b = read(settings.b, manifests[1]);
  std::vector<std::string> warnings;
  match_draws(a, b, both, warnings);
  note_other_differences(manifests[0], manifests[1], warnings);
  const analysis::Comparison comparison = analysis::compare(a, b);
  if (!comparison.failure && comparison.metrics.empty()) refuse(both, "have neither an outcome nor a metric in common");
  std::ranges::for_each(warnings, hooks.warn);

  const auto side = [](const fs::path& folder, const Manifest& manifest) -> Json {
    return {{"folder", full_path(folder).string()}, {"studied", studied_json(manifest.studied)}};
  };
  const Json facts{{"format_version", format_version},    {"droves_version", version()},
                   {"a", side(settings.a, manifests[0])}, {"b", side(settings.b, manifests[1])},
                   {"seed", manifests[0].seed},           {"warnings", warnings}};
  const analysis::Findings findings = analysis::present(comparison, a, b, json_text(facts));
  std::error_code reported_on_writing;
  fs::create_directories(settings.folder, reported_on_writing);
  PendingFile::expect_writable(settings.folder / file_name::summary);
  write_whole_file(settings.folder / differences_name, differences_text(comparison, a, manifests[0].precision));
  write_whole_file(settings.folder / file_name::report, findings.report);
  write_whole_file(settings.folder / file_name::summary, findings.summary);
  return {.worlds = comparison.worlds, .summary = findings.summary, .headline = findings.headline};
}

}  // namespace droves::study
