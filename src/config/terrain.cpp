#include "config/sections.hpp"
#include "config/tiles.hpp"
#include "formats/heights/heights.hpp"

namespace droves::scene {
namespace {

Heights read_rows(const Value& list) {
  Heights heights;
  for (const Value& entry : list.as_list()) {
    if (entry.kind != Value::Kind::list) entry.fail("is no row; write rows of numbers, as in [[0, 0], [0, 0.1]]");
    std::vector<double> row;
    row.reserve(entry.items.size());
    for (const Value& item : entry.items) row.push_back(item.as_number(range::finite));
    heights.append_row(row, entry.place + ": " + entry.path);
  }
  return heights;
}

void read_given_cells(const Value& terrain, const std::filesystem::path& folder, Terrain& result, Warnings& warnings) {
  const Value& source = *terrain.find("heights");
  const bool is_file = source.kind == Value::Kind::scalar;
  const std::string subject = source.place + ": " + source.path + (is_file ? " " + quote(source.text) : "");
  const Value* factor = terrain.find("height");
  const Value* steps = terrain.find("steps");
  fill_cells(is_file ? read_heights(folder / source.as_text(), subject, warnings) : read_rows(source),
             factor != nullptr ? factor->as_number(range::finite) : 1, steps != nullptr && steps->as_flag(), subject,
             result);
}

void read_origin(const Value& terrain, Terrain& result) {
  result.origin = -result.cell / 2 * Eigen::Vector2d(result.columns, result.rows);
  if (const Value* origin = terrain.find("origin"))
    origin->read_vector({"x", "y"}, range::finite, {result.origin.data(), 2});
}

/// `size` is a tile's side in cells.
void start_on_tiles(int size, Terrain& terrain) {
  for (int y = 0; y < terrain.rows; y += size) {
    for (int x = 0; x < terrain.columns; x += size) {
      terrain.starts.emplace_back(terrain.origin + terrain.cell * Eigen::Vector2d(x + size / 2.0, y + size / 2.0));
    }
  }
}

/// Returns whether the terrain is of tiles.
bool check_keys(const Value& terrain) {
  const Names for_tiles{"levels", "tile_size", "seed"};
  const Names for_heights{"heights", "height", "steps"};
  terrain.allow_keys({"tiles", "levels", "tile_size", "seed", "heights", "height", "steps", "cell", "origin", "spawn"});
  const bool has_tiles = terrain.find("tiles") != nullptr;
  if (!has_tiles && terrain.find("heights") == nullptr) terrain.fail("needs `tiles` or `heights`");
  for (const std::string& key : has_tiles ? for_heights : for_tiles) {
    if (const Value* value = terrain.find(key))
      value->fail(has_tiles ? "does not go with `tiles`" : "does not go with `heights`");
  }
  return has_tiles;
}

}  // namespace

void read_terrain(const Value& terrain, const std::filesystem::path& folder, Scene& scene) {
  if (terrain.is_false()) return;
  const bool has_tiles = check_keys(terrain);
  const Value* spawn = terrain.find("spawn");
  const bool spawns_on_tiles = spawn != nullptr ? spawn->as_choice({"tiles", "origin"}) == "tiles" : has_tiles;
  if (spawns_on_tiles && !has_tiles) spawn->fail("is tiles, but a terrain of `heights` has none");

  Terrain result;
  if (const Value* cell = terrain.find("cell")) result.cell = cell->as_number(range::positive);
  const int tile_size = has_tiles ? read_tiles(terrain, result) : 0;
  if (!has_tiles) read_given_cells(terrain, folder, result, scene.warnings);
  read_origin(terrain, result);
  if (spawns_on_tiles) start_on_tiles(tile_size, result);
  scene.terrain = std::make_shared<const Terrain>(std::move(result));
  if (!scene.ground) scene.ground.emplace();
}

}  // namespace droves::scene
