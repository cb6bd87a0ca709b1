// The commands that start from result folders: merge and replay.

#include <algorithm>
#include <list>

#include "backend/threads.hpp"
#include "base/messages.hpp"
#include "base/stopwatch.hpp"
#include "machine/machine.hpp"
#include "study/format_1.hpp"
#include "study/run.hpp"

namespace droves::study {
namespace {

namespace fs = std::filesystem;

bool is_same_folder(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

void expect_whole(const Manifest& manifest, const std::vector<StoredChunk>& chunks, const fs::path& place) {
  std::vector<WorldRange> done(chunks.size());
  std::ranges::transform(chunks, done.begin(), &StoredChunk::worlds);
  const std::vector<WorldRange> missing = missing_from(manifest.rows(), done);
  if (missing.empty()) return;
  refuse(place.string(), "no shard has " + describe(missing) + " of " + std::to_string(manifest.worlds) +
                             "; name the folders of all shards, and finish those that stopped with --resume");
}

/// With the inputs that such a study had, among which are no convex parts.
Loaded load_format_1(const fs::path& file, const Hooks& hooks) {
  Loaded loaded = load_study({.file = file, .overrides = {format_1_meshes}}, hooks);
  const std::string added = "\nmeshes: hull";
  if (const std::size_t at = loaded.inputs.config.find(added); at != std::string::npos)
    loaded.inputs.config.erase(at, added.size());
  return loaded;
}

Loaded load_stored(const fs::path& folder, const Manifest& manifest, std::int64_t world, const Hooks& hooks) {
  const fs::path file = folder / file_name::config;
  Loaded loaded = [&] {
    try {
      return manifest.format == 1 ? load_format_1(file, hooks) : load_study({.file = file}, hooks);
    } catch (const InputError& error) {
      throw InputError(error.what() + (". If the project has moved, change `folder` in " + file.string()));
    }
  }();
  if (const auto cause = difference(manifest.inputs, loaded.inputs)) {
    refuse(folder.string(), "cannot be replayed: " + *cause);
  }
  if (manifest.format == 1) loaded = load({.file = file, .overrides = format_1_defaults(loaded.config, world)}, hooks);
  loaded.inputs.title = manifest.inputs.title;
  loaded.inputs.overrides = manifest.inputs.overrides;
  return loaded;
}

/// Shards can be merged on a machine that lacks the robots' files.
std::optional<Config> config_at_hand(const fs::path& shard, const Hooks& hooks) {
  try {
    return load({.file = shard / file_name::config}, hooks).config;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string why_it_differs(const Manifest& then, const Manifest& now) {
  if (then.device_kind != now.device_kind)
    return "the study was on " + then.device_kind + ", and this on " + now.device_kind;
  if (!then.libraries.empty() && then.libraries != now.libraries)
    return "the study used " + then.libraries + ", and this " + now.libraries;
  if (then.droves_version != now.droves_version) return "the study was made by droves " + then.droves_version;
  if (then.format != now.format) return "the study was made by an earlier release of droves, with other physics";
  return "the study was made by another build of droves, or its controller depends on more than its own world";
}

}  // namespace

Outcome merge(const MergeSettings& settings, const Hooks& hooks) {
  // Shards that are to replace a finished study lie apart from it.
  const auto chunks_of = [](const fs::path& shard) {
    return ChunkStore::list(newest_in(shard)).empty() ? shard : newest_in(shard);
  };
  const Manifest manifest = manifest_in(chunks_of(settings.shards.front()));
  const auto is_out = [&](const fs::path& shard) { return is_same_folder(shard, settings.folder); };
  const bool in_place = std::ranges::any_of(settings.shards, is_out);
  if (in_place && is_finished(chunks_of(settings.folder))) {
    return earlier_results(ResultFolder(settings.folder, manifest, IfUsed::resume, {}, hooks));
  }

  std::list<ChunkStore> stores;
  std::vector<StoredChunk> chunks;
  for (const fs::path& given : settings.shards) {
    const fs::path shard = chunks_of(given);
    const Manifest own = manifest_in(shard);
    if (own.is_search())
      refuse(given.string(), "holds a search for rare failures, which has no shards; finish it with --resume");
    if (is_finished(shard)) refuse(shard.string(), "holds a finished study, not shards");
    if (const auto cause = difference(manifest, own)) {
      refuse(shard.string(), "is not of the same study as " + settings.shards.front().string() + ": " + *cause);
    }
    stores.emplace_back(shard, own);
    for (const WorldRange chunk : ChunkStore::list(shard)) chunks.push_back({&stores.back(), chunk});
  }
  expect_whole(manifest, chunks, settings.shards.front());
  double recorded = 0;  // at most: all that the chunks hold beyond their rows
  for (const StoredChunk& chunk : chunks)
    recorded += static_cast<double>(fs::file_size(chunk.store->file(chunk.worlds))) /
                    (manifest.precision == Precision::f32 ? 4 : 8) -
                static_cast<double>(chunk.worlds.count * std::ssize(manifest.columns));
  expect_room_for_rows(manifest.worlds, manifest.columns.size(), manifest.trajectory_names.empty() ? 0 : recorded,
                       settings.shards.front().string());

  const int threads = backend::thread_count(settings.threads);
  Gathered gathered = gather(manifest, manifest.rows(), chunks, threads, [&] { hooks.progress(0); });
  const std::optional<Config> config = config_at_hand(chunks_of(settings.shards.front()), hooks);
  const IfUsed if_used = in_place ? IfUsed::resume : settings.overwrite ? IfUsed::overwrite : IfUsed::refuse;
  return write_results(ResultFolder(settings.folder, manifest, if_used, {}, hooks), config, std::move(gathered),
                       threads, hooks);
}

Outcome replay(const ReplaySettings& settings, const Hooks& hooks) {
  const Manifest then = manifest_in(settings.run);
  const std::string world = "world " + std::to_string(settings.world);
  if (!is_finished(settings.run)) {
    refuse(settings.run.string(), "the study is not finished; finish it with --resume, or merge its shards");
  }
  if (const WorldRange stored = stored_worlds(settings.run, then); !stored.holds(settings.world)) {
    refuse(settings.run.string(), "has no " + world + ", only " + describe({stored}));
  }
  if (is_same_folder(settings.run, settings.folder)) {
    refuse(settings.folder.string(), "is the study itself; a replay needs a folder of its own");
  }
  const std::uint64_t expected = stored_hash(settings.run, then, settings.world);
  const Loaded loaded = load_stored(settings.run, then, settings.world, hooks);

  const bool wants_cpu = settings.device == "auto" && then.device_kind.starts_with("cpu");
  const Options options{.device = wants_cpu ? "cpu" : settings.device, .precision = then.precision, .threads = 1};
  StudyBatch batch = make_batch(loaded.config, options, 1, hooks, /*record_everything=*/true);
  Manifest now = describe_study(loaded, batch, settings.world);
  if (const auto cause = then.format == now.format ? difference(then.inputs, now.inputs) : std::nullopt)
    refuse(settings.run.string(), "cannot be replayed: " + *cause);
  std::optional<SteeredWorlds> steered;
  if (then.sampling.method == scene::Sampling::Method::rare)
    steered = steer(settings.run, loaded.config, settings.world);
  const ResultFolder folder(settings.folder, std::move(now), settings.overwrite ? IfUsed::overwrite : IfUsed::refuse,
                            {}, hooks);
  hooks.started(folder.manifest().device);

  const Stopwatch watch;
  Rows rows = batch.run(
      settings.world, 1,
      [&](std::int64_t steps) { hooks.progress(static_cast<double>(steps) / static_cast<double>(then.steps)); },
      steered ? &*steered : nullptr);
  const bool matches = rows.hashes.front() == expected;
  Outcome outcome = write_results(folder, loaded.config, {std::move(rows), watch.seconds()}, 1, hooks, expected);
  outcome.simulated = 1;
  if (matches) return outcome;
  throw std::runtime_error(world +
                           " ended in another state than in the study: " + why_it_differs(then, folder.manifest()) +
                           ". What it did this time is in " + settings.folder.string());
}

}  // namespace droves::study
