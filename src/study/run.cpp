#include "study/run.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>

#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "scene/scene.hpp"
#include "study/runner.hpp"

namespace droves::study {
namespace {

void expect_fitting_options(const RunSettings& settings, const scene::Scene& scene) {
  using Method = scene::Sampling::Method;
  const bool is_shard = settings.shard && settings.shard->count > 1;
  const bool is_search = scene.sampling.method == Method::rare;
  if (is_shard && is_search)
    refuse(scene.file,
           "`sampling: rare` goes level by level, so it has no shards; share it among ranks with mpirun or srun");
  if (settings.if_used != IfUsed::grow && !settings.until) return;
  if (is_shard) throw InputError("a study cannot grow in shards; share it among ranks with mpirun or srun");
  if (is_search || scene.sampling.method == Method::latin_hypercube)
    refuse(scene.file, std::string("`sampling: ") + scene.sampling.name() +
                           "` is planned for its number of worlds, so it cannot grow; use `random` or `sobol`");
  if (settings.until && scene.study.task.settings.terminations == 0)
    refuse(scene.file, "has no `failure` or `success`, so there is no interval to narrow");
}

/// Nothing once the interval is narrow enough. Its width falls with the root of the number of worlds, or faster.
std::optional<std::int64_t> worlds_to_come(const Outcome& outcome, const Precise& until,
                                           const scene::Sampling& sampling) {
  const Json failure = Json::parse(outcome.summary).at("failure");
  if (failure.at("rate").is_null()) return std::nullopt;  // all failed numerically
  const double width = failure.at("interval").at(1).get<double>() - failure.at("interval").at(0).get<double>();
  const double wanted = until.width * (until.is_relative ? failure.at("rate").get<double>() : 1);
  if (width <= wanted) return std::nullopt;
  const double worlds = static_cast<double>(outcome.worlds) * std::clamp(1.1 * std::pow(width / wanted, 2), 1.25, 8.0);
  const std::int64_t group = std::lcm(sampling.cases, std::int64_t{sampling.replicates});
  return std::llround(std::ceil(worlds / static_cast<double>(group))) * group;
}

/// Each size is a finished study, so nothing is lost wherever it stops.
Outcome run_until(RunSettings settings, const Precise& until, Hooks hooks, const Ranks& ranks, const Loaded& first) {
  const scene::Sampling& sampling = first.config.scene().sampling;
  const bool goes_on = settings.if_used == IfUsed::resume || settings.if_used == IfUsed::grow;
  if (goes_on) settings.if_used = IfUsed::grow;
  std::int64_t worlds = std::stoll(ranks.on_first([&] {
    const std::filesystem::path newest = newest_in(settings.folder);
    const bool has_study = goes_on && std::filesystem::exists(newest / file_name::manifest);
    return std::to_string(std::max(first.config.worlds(), has_study ? manifest_in(newest).worlds : 0));
  }));
  for (std::int64_t simulated = 0;;) {
    settings.options.worlds = worlds;
    std::optional<Loaded> loaded;
    ranks.together([&] {
      loaded = load(with_batch(settings.source, settings.options), hooks);
      return std::string();
    });
    Outcome outcome = run_loaded(settings, hooks, ranks, std::move(*loaded));
    outcome.simulated = simulated += outcome.simulated;
    const std::optional<std::int64_t> more = worlds_to_come(outcome, until, sampling);
    if (more && worlds >= settings.most_worlds && ranks.rank() == 0)
      hooks.warn("with " + std::to_string(worlds) +
                 " worlds, which is the most allowed, the interval is still wider than asked");
    if (!more || worlds >= settings.most_worlds) return outcome;
    worlds = std::min(*more, settings.most_worlds);
    settings.if_used = IfUsed::grow;
    hooks.started = [](const std::string& /*device*/) {};
  }
}

}  // namespace

Precise Precise::parse(const std::string& text, const std::string& option) {
  const bool is_relative = text.ends_with('%');
  const double number = parse_number(text.substr(0, text.size() - (is_relative ? 1 : 0))).value_or(0);
  if (number > 0 && (is_relative ? std::isfinite(number) : number < 1))
    return {is_relative ? number / 100 : number, is_relative};
  throw InputError(option + " is " + quote(text) +
                   ", expected a width such as 0.01, or a part of the rate such as 20%");
}

ConfigSource with_batch(ConfigSource source, const Options& options) {
  if (options.worlds) source.overrides.push_back("worlds=" + std::to_string(*options.worlds));
  if (options.seed) source.overrides.push_back("seed=" + std::to_string(*options.seed));
  return source;
}

StudyBatch make_batch(const Config& config, Options options, std::int64_t worlds, const Hooks& hooks,
                      bool record_everything) {
  options.worlds = worlds;
  return {config, options, {hooks.plugins, record_everything}};
}

Loaded load_study(const ConfigSource& source, const Hooks& hooks) {
  Loaded loaded = load(source, hooks);
  if (loaded.config.scene().needs_python()) hooks.needs_python();
  return loaded;
}

Outcome run(const RunSettings& settings, const Hooks& hooks) {
  // MPI must not start before the process may have become Python, and a rank that cannot load must still tell the
  // others.
  auto loading = std::async(std::launch::deferred, load_study, with_batch(settings.source, settings.options), hooks);
  loading.wait();
  const Ranks ranks = settings.shard ? Ranks::alone() : Ranks::launched();
  std::optional<Loaded> loaded;
  ranks.together([&] {
    loaded = loading.get();
    expect_fitting_options(settings, loaded->config.scene());
    return std::string();
  });
  if (ranks.rank() == 0) std::ranges::for_each(loaded->config.warnings(), hooks.warn);
  return settings.until ? run_until(settings, *settings.until, hooks, ranks, *loaded)
                        : run_loaded(settings, hooks, ranks, std::move(*loaded));
}

}  // namespace droves::study
