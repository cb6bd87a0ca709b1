#include "study/results.hpp"

#include <algorithm>
#include <fstream>
#include <future>
#include <list>

#include "analysis/analysis.hpp"
#include "analysis/status_bits.hpp"
#include "analysis/wording.hpp"
#include "backend/threads.hpp"
#include "base/file.hpp"
#include "base/in_order.hpp"
#include "base/json.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/pending_file.hpp"
#include "base/shell.hpp"
#include "droves/simulator.hpp"
#include "study/csv.hpp"
#include "study/pictures.hpp"
#include "study/stored_rows.hpp"

namespace droves::study {
namespace {

namespace fs = std::filesystem;

/// Of what the figures do not show by themselves.
std::vector<std::string> warnings_from(const Manifest& manifest, const Rows& rows) {
  std::vector<std::string> warnings;
  const auto note = [&](std::string_view name, const char* meaning) {
    const auto column = std::ranges::find(manifest.columns, name, &ResultColumn::name);
    if (column == manifest.columns.end() || column->role != ResultColumn::Role::note) return;
    const auto count =
        std::ranges::count_if(rows.columns[column - manifest.columns.begin()], [](double value) { return value > 0; });
    if (count > 0)
      warnings.push_back(analysis::count_text(count) + " of " + analysis::worlds_text(rows.worlds()) + meaning +
                         "; see the column " + std::string(name));
  };
  note(ResultColumn::redraws,
       " had their start drawn again, as bodies overlapped, so the starts do not have quite the distribution that "
       "`randomize` gives");
  note(ResultColumn::failed_later,
       " met a condition of failure after they had succeeded, and count as successes; with `when: end` on the success "
       "they would not");
  return warnings;
}

std::string facts(const Manifest& manifest, const analysis::Study& study, double seconds,
                  const std::vector<std::string>& warnings, std::optional<std::uint64_t> stored_hash) {
  const Rows& rows = study.rows;
  const double steps = static_cast<double>(manifest.steps) * static_cast<double>(rows.worlds());
  Json json{
      {"format_version", manifest.format},
      {"droves_version", manifest.droves_version},
      {"device", manifest.device},
      {"precision", precision_name(manifest.precision)},
      {"worlds", rows.worlds()},
      {"seed", manifest.seed},
      {"steps", manifest.steps},
      {"timestep", manifest.timestep},
      {"studied", studied_json(manifest.studied)},
      {"rows_hash", hash_text(hash_of(rows, study.threads))},
      {"timing", {{"simulation_seconds", seconds}, {"steps_per_second", steps / seconds}}},
      {"warnings", manifest.warnings + warnings},
  };
  if (stored_hash) {
    json["replay"] = {{"world", rows.first_world},
                      {"state_hash", hash_text(rows.hashes.front())},
                      {"stored_hash", hash_text(*stored_hash)},
                      {"matches", rows.hashes.front() == *stored_hash}};
  }
  return json_text(json);
}

/// With full paths, so that it works from any folder.
std::string replay_command(const fs::path& folder, const Manifest& manifest, std::int64_t world) {
  const std::string number = std::to_string(world);
  const fs::path out = folder / (std::string(file_name::replay_prefix) + number);
  if (manifest.inputs.given_controller.empty()) {
    return shell_command({"droves", "replay", folder, "--world", number, "--out", out});
  }
  const auto quoted = [](const fs::path& path) {
    return Json(path.string()).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  return "droves.replay(" + quoted(folder) + ", " + number + ", " + quoted(out) + ", controller=...)";
}

/// Formats the parts on many threads, while this one writes them.
template <class Format>
void write_table(PendingFile& file, const std::vector<std::string>& names, std::size_t parts, const Format& format,
                 int threads, const Hooks& hooks) {
  file.write(csv_header(names));
  in_order(parts, threads, format, [&](const std::string& text) {
    file.write(text);
    file.start_flushing();
    hooks.progress(1);
  });
}

void write_rows(PendingFile& file, const Manifest& manifest, const Rows& rows, int threads, const Hooks& hooks) {
  std::vector<std::string> names{"world"};
  for (const ResultColumn& column : manifest.columns) names.push_back(column.name);
  names.insert(names.end(), {"status", "unsettled_steps"});

  constexpr std::size_t cells_in_a_part = 1U << 18U;
  const std::size_t length = cells_in_a_part / names.size() + 1;
  const std::size_t count = rows.status.size();
  const auto format = [&](std::size_t part) {
    return csv_rows(rows, part * length, std::min(length, count - part * length), manifest.precision);
  };
  write_table(file, names, (count + length - 1) / length, format, threads, hooks);
}

void write_trajectories(PendingFile& file, const Manifest& manifest, const Rows& rows, int threads,
                        const Hooks& hooks) {
  std::vector<std::string> names = manifest.trajectory_names;
  names.insert(names.begin(), "world");
  const auto format = [&](std::size_t index) {
    return csv_trajectory(rows.trajectories[index], manifest.trajectory_names.size(), manifest.precision);
  };
  write_table(file, names, rows.trajectories.size(), format, threads, hooks);
}

void warn_of_status(const Rows& rows, const Hooks& hooks) {
  for (const analysis::StatusBit& status : analysis::status_bits) {
    const auto count = std::ranges::count_if(rows.status, [&](std::uint32_t bits) { return (bits & status.bit) != 0; });
    if (count == 0) continue;
    hooks.warn(std::to_string(count) + " of " + std::to_string(rows.worlds()) + " worlds stopped with status " +
               std::to_string(status.bit) + " (" + std::string(status.name) + "): " + std::string(status.advice));
  }
}

}  // namespace

analysis::Study study_of(const fs::path& folder, const Manifest& manifest, Rows rows, int threads) {
  analysis::Study study;
  study.columns = manifest.columns;
  study.rows = std::move(rows);
  study.sampling = manifest.sampling;
  study.threads = backend::thread_count(threads);
  study.title = manifest.inputs.title;
  study.config = manifest.inputs.config;
  study.replay_command = [place = full_path(folder), manifest](std::int64_t world) {
    return replay_command(place, manifest, world);
  };
  return study;
}

Outcome write_results(const ResultFolder& folder, const std::optional<Config>& config, Gathered gathered, int threads,
                      const Hooks& hooks, std::optional<std::uint64_t> stored_hash, Searched searched) {
  const Manifest& manifest = folder.manifest();
  analysis::Study study = study_of(folder.home(), manifest, std::move(gathered.rows), threads);
  threads = study.threads;
  if (config) add_pictures(study, *config);
  study.search = std::move(searched.figures);
  if (!study.search && manifest.is_search()) study.sampling.method = scene::Sampling::Method::random;
  const std::vector<std::string> warnings = searched.warnings + warnings_from(manifest, study.rows);
  auto analysing = std::async(std::launch::async, [&] {
    study.facts = facts(manifest, study, gathered.simulation_seconds, warnings, stored_hash);
    return analysis::analyse(study);
  });

  const Rows& rows = study.rows;
  std::list<PendingFile> files;
  const auto next_file = [&](std::string_view name) -> PendingFile& {
    return files.emplace_back(folder.path() / name);
  };
  write_rows(next_file(file_name::worlds), manifest, rows, threads, hooks);
  if (!manifest.trajectory_names.empty()) {
    write_trajectories(next_file(file_name::trajectories), manifest, rows, threads, hooks);
  }
  next_file(file_name::hashes)
      .write({reinterpret_cast<const char*>(rows.hashes.data()), rows.hashes.size() * sizeof(std::uint64_t)});
  if (manifest.is_search()) next_file(file_name::lineage).write(searched.lineage);
  for (PendingFile& file : files) file.close();

  const analysis::Findings findings = analysing.get();
  for (PendingFile& file : files) file.commit();
  write_whole_file(folder.path() / file_name::report, findings.report);
  write_whole_file(folder.path() / file_name::summary, findings.summary);
  folder.remove_chunks();
  folder.move_home();
  std::ranges::for_each(warnings, hooks.warn);
  warn_of_status(rows, hooks);
  return {.worlds = rows.worlds(), .steps = manifest.steps, .summary = findings.summary, .headline = findings.headline};
}

Outcome earlier_results(const ResultFolder& folder) {
  constexpr std::size_t most_mebibytes = 4096;
  for (const std::string_view name : {file_name::worlds, file_name::hashes, file_name::report}) {
    if (fs::exists(folder.path() / name)) continue;
    refuse(folder.path().string(),
           "the study was finished, but " + std::string(name) + " is gone; put it back, or run again with --overwrite");
  }
  folder.remove_chunks();
  return {.worlds = stored_worlds(folder.path(), folder.manifest()).count,
          .steps = folder.manifest().steps,
          .summary = read_file(folder.path() / file_name::summary, {}, most_mebibytes)};
}

WorldRange stored_worlds(const fs::path& folder, const Manifest& manifest) {
  std::error_code missing;
  const std::uintmax_t bytes = fs::file_size(folder / file_name::hashes, missing);
  return manifest.is_search() && !missing ? WorldRange{0, static_cast<std::int64_t>(bytes / sizeof(std::uint64_t))}
                                          : manifest.rows();
}

std::uint64_t stored_hash(const fs::path& folder, const Manifest& manifest, std::int64_t world) {
  const fs::path file = folder / file_name::hashes;
  std::uint64_t hash = 0;
  std::error_code error;
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>((world - manifest.rows().first) * sizeof(hash)));
  stream.read(reinterpret_cast<char*>(&hash), sizeof(hash));
  if (stream && fs::file_size(file, error) == stored_worlds(folder, manifest).count * sizeof(hash)) return hash;
  refuse(file.string(), "is missing or damaged, so a replay cannot be checked");
}

}  // namespace droves::study
