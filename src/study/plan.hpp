#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "droves/simulator.hpp"

// Which worlds go in which chunk.
namespace droves::study {

struct WorldRange {
  std::int64_t first = 0;
  std::int64_t count = 0;

  [[nodiscard]] std::int64_t end() const { return first + count; }
  [[nodiscard]] bool holds(std::int64_t world) const { return world >= first && world < end(); }
  [[nodiscard]] bool overlaps(WorldRange other) const { return holds(other.first) || other.holds(first); }
  bool operator==(const WorldRange&) const = default;
};

/// One of several even parts of a study.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  [[nodiscard]] WorldRange of(std::int64_t worlds) const;
};

/// `world 3` or `worlds 0 to 9 and 20 to 29`.
std::string describe(const std::vector<WorldRange>& ranges);
std::int64_t count_worlds(const std::vector<WorldRange>& ranges);
/// The parts of `whole` that are in none of `done`.
std::vector<WorldRange> missing_from(WorldRange whole, std::vector<WorldRange> done);
/// Pieces of `size` worlds, and a smaller one at the end of each range.
std::vector<WorldRange> cut(const std::vector<WorldRange>& ranges, std::int64_t size);

/// The most worlds that a chunk should have: on a GPU enough to fill it, and on the CPU a few seconds of work.
std::int64_t largest_chunk(const Config& config, const Options& options);
/// The size, up to `largest`, with which every rank gets the same number of chunks, and all are about full.
std::int64_t even_chunk(std::int64_t worlds, std::int64_t largest, int ranks);

/// The numbers that the trajectories of these worlds have together.
double recorded_numbers(const Config& config, WorldRange worlds);
/// Throws InputError unless the results of so many worlds fit in memory. `place` begins the message.
void expect_room_for_rows(std::int64_t worlds, std::size_t columns, double recorded_numbers, const std::string& place);

}  // namespace droves::study
