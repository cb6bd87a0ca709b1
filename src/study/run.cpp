#include "study/run.hpp"

#include <algorithm>
#include <exception>
#include <future>
#include <sstream>

#include "backend/threads.hpp"
#include "base/in_order.hpp"
#include "base/messages.hpp"
#include "base/stopwatch.hpp"
#include "policy/controllers.hpp"
#include "scene/scene.hpp"
#include "study/ranks.hpp"

namespace droves::study {
namespace {

constexpr std::int64_t most_worlds = std::int64_t{1} << 32U;

std::string ranges_text(const std::vector<WorldRange>& ranges) {
  std::string text;
  for (const WorldRange range : ranges) text += std::to_string(range.first) + ' ' + std::to_string(range.count) + ' ';
  return text;
}

std::vector<WorldRange> ranges_from(const std::string& text) {
  std::vector<WorldRange> ranges;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  for (WorldRange range; stream >> range.first >> range.count;) ranges.push_back(range);
  return ranges;
}

/// One rank's part in a study. Every rank takes the same stages, and all end each of them together.
class Runner {
 public:
  Runner(const RunSettings& settings, const Hooks& hooks, const Ranks& ranks, Loaded loaded)
      : settings_(settings),
        hooks_(hooks),
        ranks_(ranks),
        loaded_(std::move(loaded)),
        worlds_(settings.shard.value_or(Shard{}).of(loaded_.config.worlds())) {}

  Outcome run() {
    make_batch_for_chunks();
    const std::vector<WorldRange> missing = ranges_from(ranks_.on_first([&] { return ranges_text(open_folder()); }));
    const std::int64_t count = count_worlds(missing);
    const std::vector<WorldRange> chunks =
        cut(missing, settings_.chunk ? chunk_size_ : even_chunk(count, chunk_size_, ranks_.size()));
    ranks_.together([&] {
      simulate(chunks);
      return std::string();
    });

    Outcome outcome{.worlds = worlds_.count, .steps = loaded_.config.steps()};
    if (!is_shard()) {
      outcome.summary = ranks_.on_first([&] {
        outcome = finish(chunks);
        return outcome.summary;
      });
    }
    outcome.simulated = count;
    return outcome;
  }

 private:
  [[nodiscard]] bool is_shard() const { return settings_.shard && settings_.shard->count > 1; }

  void make_batch_for_chunks() {
    const Config& config = loaded_.config;
    Options options;
    chunk_size_ = std::max<std::int64_t>(worlds_.count, 1);
    const auto propose = [&] {
      const std::string& place = config.scene().worlds_origin;
      if (ranks_.rank() == 0) expect_room_for_rows(worlds_.count, result_columns(config).size(), place);
      if (config.worlds() > most_worlds) refuse(place, "a study can have at most 2^32 worlds");
      options = ranks_.placed(settings_.options);
      if (settings_.chunk) return std::to_string(*settings_.chunk);
      return std::to_string(even_chunk(worlds_.count, largest_chunk(config, options), ranks_.size()));
    };
    for (const std::string& size : ranks_.together(propose)) {
      chunk_size_ = std::min<std::int64_t>(chunk_size_, std::stoll(size));
    }
    ranks_.together([&] {
      batch_.emplace(make_batch(config, options, chunk_size_, hooks_));
      manifest_ = describe_study(loaded_, *batch_);
      return std::string();
    });
  }

  /// Returns the worlds that are still to be simulated.
  std::vector<WorldRange> open_folder() {
    folder_.emplace(settings_.folder, manifest_, settings_.if_used, is_shard() ? std::optional(worlds_) : std::nullopt,
                    hooks_);
    if (is_finished(settings_.folder) || worlds_.count == 0) return {};

    std::vector<WorldRange> found = ChunkStore::list(settings_.folder);
    std::erase_if(found, [&](WorldRange chunk) { return !chunk.overlaps(worlds_); });
    const ChunkStore store(settings_.folder, folder_->manifest());
    const auto check = [&](std::size_t index) { return std::pair(found[index], store.is_intact(found[index])); };
    in_order(found.size(), backend::thread_count(settings_.options.threads), check,
             [&](std::pair<WorldRange, bool> checked) {
               const auto [chunk, is_intact] = checked;
               if (is_intact) return kept_.push_back(chunk);
               hooks_.warn(store.file(chunk).string() + ": is damaged, so its worlds are simulated again");
               std::filesystem::remove(store.file(chunk));
             });
    return missing_from(worlds_, kept_);
  }

  /// The first rank's, which the others must find in the folder and agree with.
  [[nodiscard]] Manifest shared_manifest() const {
    if (folder_) return folder_->manifest();
    if (!std::filesystem::exists(settings_.folder / file_name::manifest)) {
      refuse(settings_.folder.string(),
             "is not the folder that rank 0 made; all ranks need the same --out, on a "
             "file system that they share");
    }
    Manifest stored = manifest_in(settings_.folder);
    if (const auto cause = difference(stored, manifest_)) throw InputError("does not agree with rank 0: " + *cause);
    return stored;
  }

  /// The ranks take the chunks in turn. Each is written while the next is simulated.
  void simulate(const std::vector<WorldRange>& chunks) {
    const ChunkStore store(settings_.folder, shared_manifest());
    hooks_.started(manifest_.device +
                   (ranks_.size() > 1 ? ", first of " + std::to_string(ranks_.size()) + " ranks" : ""));
    std::vector<WorldRange> own;
    for (std::size_t index = ranks_.rank(); index < chunks.size(); index += ranks_.size()) own.push_back(chunks[index]);

    const auto total = static_cast<double>(count_worlds(own));
    double done = 0;
    std::future<void> writing;
    for (const WorldRange chunk : own) {
      const auto progress = [&](std::int64_t steps) {
        if (writing.valid() && writing.wait_for(std::chrono::seconds(0)) == std::future_status::ready) writing.get();
        const double share = static_cast<double>(steps) / static_cast<double>(manifest_.steps);
        hooks_.progress((done + share * static_cast<double>(chunk.count)) / total);
        ranks_.check_others();
      };
      progress(0);
      const Stopwatch watch;
      Rows rows = batch_->run(chunk.first, chunk.count, progress);
      const double seconds = watch.seconds();
      if (writing.valid()) writing.get();
      writing =
          std::async(std::launch::async, [&store, seconds, rows = std::move(rows)] { store.write(rows, seconds); });
      done += static_cast<double>(chunk.count);
    }
    batch_.reset();
    if (writing.valid()) writing.get();
  }

  /// The new chunks are not listed, since a network file system may be slow to show what other nodes wrote.
  Outcome finish(const std::vector<WorldRange>& new_chunks) {
    if (is_finished(settings_.folder)) return earlier_results(*folder_);
    const ChunkStore store(settings_.folder, folder_->manifest());
    std::vector<StoredChunk> chunks;
    for (const auto* list : {&std::as_const(kept_), &new_chunks}) {
      for (const WorldRange chunk : *list) chunks.push_back({&store, chunk});
    }
    const int threads = backend::thread_count(settings_.options.threads);
    return write_results(*folder_, gather(folder_->manifest(), chunks, threads, [&] { hooks_.progress(1); }), threads,
                         hooks_);
  }

  const RunSettings& settings_;
  const Hooks& hooks_;
  const Ranks& ranks_;
  Loaded loaded_;
  WorldRange worlds_;
  std::int64_t chunk_size_ = 1;
  std::optional<StudyBatch> batch_;
  Manifest manifest_;
  std::optional<ResultFolder> folder_;  ///< on the first rank
  std::vector<WorldRange> kept_;        ///< the chunks that it had
};

}  // namespace

ConfigSource with_batch(ConfigSource source, const Options& options) {
  if (options.worlds) source.overrides.push_back("worlds=" + std::to_string(*options.worlds));
  if (options.seed) source.overrides.push_back("seed=" + std::to_string(*options.seed));
  return source;
}

StudyBatch make_batch(const Config& config, Options options, std::int64_t worlds, const Hooks& hooks,
                      bool record_everything) {
  options.worlds = worlds;
  return {
      config, options, {hooks.make_controller ? hooks.make_controller : policy::make_controller, record_everything}};
}

Loaded load_study(const ConfigSource& source, const Hooks& hooks) {
  Loaded loaded = load(source, hooks);
  if (loaded.config.scene().control.type == scene::Control::Type::python) hooks.needs_python();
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
    return std::string();
  });
  if (ranks.rank() == 0) std::ranges::for_each(loaded->config.warnings(), hooks.warn);
  return Runner(settings, hooks, ranks, std::move(*loaded)).run();
}

}  // namespace droves::study
