#include "config/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/messages.hpp"
#include "config/generate_terrain.hpp"
#include "formats/heights/heights.hpp"

namespace droves::scene {
namespace {

constexpr int default_levels = 10;
constexpr double default_tile_size = 8;  ///< [m]
constexpr double default_platform = 2;   ///< [m]

/// Reads an entry of `tiles` at one difficulty, from 0 for the easiest to 1 for the hardest.
class TileReader {
 public:
  TileReader(const Value& entry, double difficulty, double cell, int size)
      : entry_(entry), difficulty_(difficulty), cell_(cell), size_(size) {}

  [[nodiscard]] Tile read() const {
    const Value* type = entry_.find("type");
    if (type == nullptr) entry_.fail("has no `type`; write {type: stairs}, or flat, slope, steps or rough");
    const std::string& kind = type->as_choice({"flat", "slope", "stairs", "steps", "rough"});
    if (kind == "slope") {
      entry_.allow_keys({"type", "slope", "platform", "direction"});
      return {TileKind::slope, size_, platform(default_platform), 1, sign() * cell_ * number("slope", 0, 0.4)};
    }
    if (kind == "stairs") {
      entry_.allow_keys({"type", "step_height", "step_width", "platform", "direction"});
      return with_room_for_a_step({TileKind::stairs, size_, platform(default_platform), width("step_width", 0.3),
                                   sign() * number("step_height", 0.05, 0.2)},
                                  0);
    }
    if (kind == "steps") {
      entry_.allow_keys({"type", "step_height", "step_width", "platform"});
      return with_room_for_a_step({TileKind::steps, size_, platform(default_platform), width("step_width", 0.5),
                                   number("step_height", 0.02, 0.1)},
                                  1);
    }
    if (kind == "rough") {
      entry_.allow_keys({"type", "height", "spacing", "platform"});
      return {TileKind::rough, size_, platform(0), width("spacing", 0.2), number("height", 0.01, 0.06)};
    }
    entry_.allow_keys({"type"});
    return {TileKind::flat, size_};
  }

 private:
  [[nodiscard]] double number(std::string_view key, double easiest, double hardest,
                              const Range& range = range::not_negative) const {
    std::array<double, 2> ends{easiest, hardest};
    if (const Value* value = entry_.find(key)) {
      if (value->kind == Value::Kind::scalar) return value->as_number(range);
      value->read_vector({"easiest", "hardest"}, range, ends);
    }
    return ends[0] + difficulty_ * (ends[1] - ends[0]);
  }

  [[nodiscard]] int width(std::string_view key, double usual) const {
    const double cells = std::round(number(key, usual, usual, range::positive) / cell_);
    if (const Value* value = entry_.find(key); value != nullptr && cells < 1) {
      value->fail("is less than a cell of " + short_text(cell_) + " m; use a smaller `cell`");
    }
    return static_cast<int>(std::clamp<double>(cells, 1, size_));
  }

  /// By default it takes no more than half of a small tile's side.
  [[nodiscard]] int platform(double usual) const {
    constexpr double rounding = 1e-6;
    usual = std::min(usual, size_ * cell_ / 2);
    const double cells = std::ceil(number("platform", usual, usual) / cell_ - rounding);
    if (cells > size_ - 2 && cells > 0)
      entry_.fail("has no room around its platform; lower `platform`, or raise `tile_size`");
    return static_cast<int>(cells);
  }

  /// The outermost step is level with the ground, and `more` cells must lie between it and the platform.
  [[nodiscard]] Tile with_room_for_a_step(const Tile& tile, int more) const {
    if (2 * (tile.width + more) + tile.platform > size_) {
      entry_.fail("has no room for a step; lower `step_width` or `platform`, or raise `tile_size`");
    }
    return tile;
  }

  [[nodiscard]] double sign() const {
    const Value* direction = entry_.find("direction");
    return direction != nullptr && direction->as_choice({"up", "down"}) == "down" ? -1 : 1;
  }

  const Value& entry_;
  double difficulty_;
  double cell_;
  int size_;
};

double read_cells_per_tile(const Value& terrain, double cell) {
  const Value* given = terrain.find("tile_size");
  const double size = given != nullptr ? given->as_number(range::positive) : default_tile_size;
  const double cells = std::round(size / cell);
  if (std::abs(cells * cell - size) > 1e-6 * size) {
    refuse((given != nullptr ? *given : terrain).place, "terrain.tile_size is " + short_text(size) +
                                                            " m, which is no whole number of cells of " +
                                                            short_text(cell) + " m");
  }
  return cells;
}

void stamp(const Tile& tile, int level, int row, Terrain& terrain) {
  for (int y = 0; y < tile.size; ++y) {
    for (int x = 0; x < tile.size; ++x) {
      terrain.cells[(row * tile.size + y) * terrain.columns + level * tile.size + x] = tile_cell(tile, x, y);
    }
  }
}

}  // namespace

int read_tiles(const Value& terrain, Terrain& result) {
  const Value& list = *terrain.find("tiles");
  if (list.as_list().empty()) list.fail("is empty; list some generators, as in [{type: stairs}]");
  if (!list.entries.empty()) list.entries.front().fail("cannot be set; set the list");
  const int rows = static_cast<int>(list.items.size());
  int levels = default_levels;
  if (const Value* value = terrain.find("levels"))
    levels = static_cast<int>(value->as_whole_number(1, most_cells_along_side));
  std::uint64_t seed = 0;
  if (const Value* value = terrain.find("seed"))
    seed = value->as_whole_number(0, std::numeric_limits<std::uint64_t>::max());

  const double cells = read_cells_per_tile(terrain, result.cell);
  check_cell_counts(cells * levels, cells * rows, terrain.place + ": terrain");
  const int size = static_cast<int>(cells);
  result.levels = levels;
  result.columns = size * levels;
  result.rows = size * rows;
  result.cells.resize(result.columns * result.rows);
  for (int row = 0; row < rows; ++row) {
    for (int level = 0; level < levels; ++level) {
      const double difficulty = levels == 1 ? 1 : static_cast<double>(level) / (levels - 1);
      Tile tile = TileReader(list.items[row], difficulty, result.cell, size).read();
      tile.seed = mixed(mixed(seed, row), level);
      stamp(tile, level, row, result);
    }
  }
  return size;
}

}  // namespace droves::scene
