#include "study/runner.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <sstream>

#include "backend/threads.hpp"
#include "base/in_order.hpp"
#include "base/messages.hpp"
#include "base/stopwatch.hpp"
#include "scene/scene.hpp"
#include "study/stored_rows.hpp"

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

/// The rows' range of worlds and then their scores, as bytes for the other ranks.
std::string packed_scores(const Rows& rows, const std::vector<ResultColumn>& columns) {
  const WorldRange range{rows.first_world, rows.worlds()};
  const std::vector<double> scores = scores_of(rows, columns);
  return std::string(reinterpret_cast<const char*>(&range), sizeof(range))
      .append(reinterpret_cast<const char*>(scores.data()), scores.size() * sizeof(double));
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
    // Each rank looks under its own --out, so one that was given another is found out.
    const std::string within =
        ranks_.on_first([&] { return folder_->path().lexically_relative(settings_.folder).string(); });
    place_ = within == "." ? settings_.folder : settings_.folder / within;
    ranks_.together([&] {
      store_.emplace(place_, shared_manifest());
      hooks_.started(manifest_.device +
                     (ranks_.size() > 1 ? ", first of " + std::to_string(ranks_.size()) + " ranks" : ""));
      return std::string();
    });
    done_ = missing_from(worlds_, missing);
    total_ = count_worlds(missing);
    const bool was_finished = !ranks_.on_first([&] { return is_finished(place_) ? "yes" : ""; }).empty();
    if (manifest_.is_search() && !was_finished) {
      searched_ = search::search(problem_of(loaded_.config, settings_.options.threads),
                                 [&](const search::Batch& batch) { return score(batch); });
    } else {
      ranks_.together([&] { return simulate(missing, nullptr); });
    }
    batch_.reset();

    Outcome outcome{.worlds = worlds_.count, .steps = loaded_.config.steps()};
    if (!is_shard()) {
      outcome.summary = ranks_.on_first([&] {
        outcome = finish();
        return outcome.summary;
      });
    }
    outcome.simulated = count_worlds(added_);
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
      if (ranks_.rank() == 0)
        expect_room_for_rows(worlds_.count, result_columns(config).size(), recorded_numbers(config, worlds_), place);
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
      if (ranks_.rank() == 0) std::ranges::for_each(batch_->provenance().warnings, hooks_.warn);
      return std::string();
    });
  }

  [[nodiscard]] int threads() const { return backend::thread_count(settings_.options.threads); }

  /// Returns the worlds that are still to be simulated.
  std::vector<WorldRange> open_folder() {
    folder_.emplace(settings_.folder, manifest_, settings_.if_used, is_shard() ? std::optional(worlds_) : std::nullopt,
                    hooks_);
    if (is_finished(folder_->path()) || worlds_.count == 0) return {};

    std::vector<WorldRange> found = ChunkStore::list(folder_->path());
    std::erase_if(found, [&](WorldRange chunk) { return !chunk.overlaps(worlds_); });
    const ChunkStore store(folder_->path(), folder_->manifest());
    const auto check = [&](std::size_t index) { return std::pair(found[index], store.is_intact(found[index])); };
    in_order(found.size(), threads(), check, [&](std::pair<WorldRange, bool> checked) {
      const auto [chunk, is_intact] = checked;
      if (is_intact) return kept_.push_back(chunk);
      hooks_.warn(store.file(chunk).string() + ": is damaged, so its worlds are simulated again");
      std::filesystem::remove(store.file(chunk));
    });
    if (const auto& earlier = folder_->grows_from(); earlier && !missing_from(earlier->rows(), kept_).empty()) {
      const Gathered stored = read_results(folder_->home(), *earlier, /*with_trajectories=*/true, threads());
      store.write(stored.rows, stored.simulation_seconds);
      kept_.push_back(earlier->rows());
    }
    return missing_from(worlds_, kept_);
  }

  /// The first rank's, which the others must find in the folder and agree with.
  [[nodiscard]] Manifest shared_manifest() const {
    if (folder_) return folder_->manifest();
    if (!std::filesystem::exists(place_ / file_name::manifest)) {
      refuse(settings_.folder.string(),
             "is not the folder that rank 0 made; all ranks need the same --out, on a "
             "file system that they share");
    }
    Manifest stored = manifest_in(place_);
    if (const auto cause = difference(stored, manifest_)) throw InputError("does not agree with rank 0: " + *cause);
    return stored;
  }

  /// The ranks take the chunks in turn. Each is written while the next is simulated. In a search, it returns the scores
  /// of this rank's.
  std::string simulate(const std::vector<WorldRange>& worlds, const search::Batch* steering) {
    const std::vector<WorldRange> chunks =
        cut(worlds, settings_.chunk ? chunk_size_ : even_chunk(count_worlds(worlds), chunk_size_, ranks_.size()));
    std::vector<WorldRange> own;
    for (std::size_t index = ranks_.rank(); index < chunks.size(); index += ranks_.size()) own.push_back(chunks[index]);
    const auto before = static_cast<double>(count_worlds(added_));
    added_.insert(added_.end(), chunks.begin(), chunks.end());

    std::string scores;
    double done = 0;
    std::future<void> writing;
    for (const WorldRange chunk : own) {
      const auto progress = [&](std::int64_t steps) {
        if (writing.valid() && writing.wait_for(std::chrono::seconds(0)) == std::future_status::ready) writing.get();
        const double share = (done + static_cast<double>(steps) * static_cast<double>(chunk.count) /
                                         static_cast<double>(manifest_.steps)) /
                             static_cast<double>(count_worlds(own));
        hooks_.progress((before + share * static_cast<double>(count_worlds(worlds))) / static_cast<double>(total_));
        ranks_.check_others();
      };
      progress(0);
      const Stopwatch watch;
      const SteeredWorlds steered = steering != nullptr ? steer(*steering, chunk) : SteeredWorlds{};
      Rows rows = batch_->run(chunk.first, chunk.count, progress, steering != nullptr ? &steered : nullptr);
      const double seconds = watch.seconds();
      if (steering != nullptr) scores += packed_scores(rows, manifest_.columns);
      if (writing.valid()) writing.get();
      writing =
          std::async(std::launch::async, [this, seconds, rows = std::move(rows)] { store_->write(rows, seconds); });
      done += static_cast<double>(chunk.count);
    }
    if (writing.valid()) writing.get();
    return scores;
  }

  /// Every rank follows the whole search. It takes a resumed one through the same batches, whose scores the first rank
  /// reads.
  std::vector<double> score(const search::Batch& batch) {
    const WorldRange range{batch.first, std::ssize(batch.origins)};
    const std::vector<WorldRange> missing = missing_from(range, done_);
    const auto own_part = [&] {
      std::string scores = simulate(missing, &batch);
      for (const WorldRange part : folder_ ? missing_from(range, missing) : std::vector<WorldRange>())
        scores += packed_scores(gather(manifest_, part, stored(kept_), threads(), [] {}).rows, manifest_.columns);
      return scores;
    };
    const std::size_t width = 1 + loaded_.config.scene().study.margins.size();
    std::vector<double> scores(range.count * width);
    for (const std::string& message : ranks_.together(own_part)) {
      for (std::string_view rest = message; !rest.empty();) {
        WorldRange part;
        std::memcpy(&part, rest.data(), sizeof(part));
        const std::size_t bytes = part.count * width * sizeof(double);
        std::memcpy(&scores[(part.first - range.first) * width], rest.data() + sizeof(part), bytes);
        rest.remove_prefix(sizeof(part) + bytes);
      }
    }
    return scores;
  }

  [[nodiscard]] std::vector<StoredChunk> stored(const std::vector<WorldRange>& ranges) const {
    std::vector<StoredChunk> chunks(ranges.size());
    std::ranges::transform(ranges, chunks.begin(), [&](WorldRange chunk) { return StoredChunk{&*store_, chunk}; });
    return chunks;
  }

  /// The new chunks are not listed, since a network file system may be slow to show what other nodes wrote.
  Outcome finish() {
    if (is_finished(place_)) return earlier_results(*folder_);
    kept_.insert(kept_.end(), added_.begin(), added_.end());
    const Manifest& manifest = folder_->manifest();
    const WorldRange whole = searched_ ? WorldRange{0, std::ssize(searched_->origins)} : manifest.rows();
    Gathered gathered = gather(manifest, whole, stored(kept_), threads(), [&] { hooks_.progress(1); });
    Searched searched =
        searched_ ? conclude(std::move(*searched_), loaded_.config, manifest, gathered.rows) : Searched{};
    return write_results(*folder_, loaded_.config, std::move(gathered), threads(), hooks_, {}, std::move(searched));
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
  std::filesystem::path place_;         ///< where the chunks go
  std::optional<ChunkStore> store_;
  std::vector<WorldRange> done_;   ///< the worlds that the folder had
  std::vector<WorldRange> added_;  ///< the chunks that all ranks have simulated, or are simulating
  std::int64_t total_ = 0;         ///< the most worlds that those will have
  std::optional<search::Result> searched_;
};

}  // namespace

Outcome run_loaded(const RunSettings& settings, const Hooks& hooks, const Ranks& ranks, Loaded loaded) {
  return Runner(settings, hooks, ranks, std::move(loaded)).run();
}

}  // namespace droves::study
