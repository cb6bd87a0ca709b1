#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "study/manifest.hpp"

namespace droves::study {

/// The files in which an unfinished study keeps its rows. Each appears whole or not at all, and has a checksum that
/// also ties it to its study. Two of them may overlap, and then agree.
class ChunkStore {
 public:
  ChunkStore(const std::filesystem::path& result_folder, const Manifest& manifest);

  /// Those that a result folder has, in order, going by their names.
  static std::vector<WorldRange> list(const std::filesystem::path& result_folder);
  /// Removes those that have any of these worlds, and their folder if that leaves it empty and `and_folder` is set.
  static void remove(const std::filesystem::path& result_folder, WorldRange worlds, bool and_folder);

  [[nodiscard]] std::filesystem::path file(WorldRange chunk) const;
  /// `seconds` is how long they took to simulate.
  void write(const Rows& rows, double seconds) const;
  [[nodiscard]] bool is_intact(WorldRange chunk) const;

  struct Rest {
    double seconds = 0;
    std::vector<Trajectory> trajectories;
  };
  /// Copies the worlds of `part` to their places in `rows`, and returns what else it has of them. Throws if it is
  /// damaged.
  Rest read(WorldRange chunk, WorldRange part, Rows& rows) const;

 private:
  [[nodiscard]] std::uint64_t checksum(WorldRange chunk, std::string_view bytes) const;
  [[nodiscard]] bool is_intact(WorldRange chunk, std::string_view bytes) const;

  std::filesystem::path folder_;
  std::uint64_t run_;
  Precision precision_;
  std::size_t trajectory_width_;
};

struct StoredChunk {
  const ChunkStore* store;
  WorldRange worlds;
};

struct Gathered {
  Rows rows;
  double simulation_seconds = 0;  ///< summed over the chunks
};

/// Some rows of a study, from chunks that cover them. `poll` is called between chunks, and may throw.
Gathered gather(const Manifest& manifest, WorldRange whole, std::vector<StoredChunk> chunks, int threads,
                const std::function<void()>& poll);

}  // namespace droves::study
