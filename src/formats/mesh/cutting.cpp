#include "formats/mesh/cutting.hpp"

#include <cstdlib>
#include <sstream>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/numbers.hpp"
#include "base/pending_file.hpp"
#include "formats/helper.hpp"
#include "formats/mesh/indexed.hpp"

namespace droves::scene {
namespace {

namespace fs = std::filesystem;

/// Empty if the user has no home.
fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("DROVES_CACHE", ""), {"XDG_CACHE_HOME", "droves"}, {"HOME", ".cache/droves"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') return fs::path(value) / below;
  }
  return {};
}

std::string file_name_for(const Points& corners) {
  std::ostringstream name;
  name.imbue(std::locale::classic());
  name << std::hex
       << Hash().add({reinterpret_cast<const char*>(corners.data()), corners.size() * sizeof(corners[0])}).value()
       << parts_extension;
  return name.str();
}

std::vector<Points> parse_parts(const std::string& text, const std::string& place) {
  const std::string damaged = "it is damaged; delete it, so that the mesh is cut again";
  std::vector<Points> parts;
  try {
    for (const auto& numbers : nlohmann::json::parse(text).at("parts").get<std::vector<std::vector<double>>>()) {
      Points& part = parts.emplace_back();
      for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) part.emplace_back(&numbers[i]);
      if (part.empty() || std::ranges::any_of(numbers, [](double x) { return std::abs(x) > range::largest; }))
        refuse(place, damaged);
    }
  } catch (const nlohmann::json::exception&) {
    refuse(place, damaged);
  }
  return parts;
}

/// Solids that overlap are no manifold together, and CoACD would first thicken them on a grid, which takes long.
std::vector<Points> pieces_of(const Points& corners) {
  constexpr std::size_t most_pieces = 16;
  const auto runs = closed_runs(corners);
  const auto is_wound_alike = [&](std::span<const Eigen::Vector3d> run) {
    return volume_within(run) * volume_within(runs.front()) > 0;
  };
  if (runs.empty() || runs.size() > most_pieces || !std::ranges::all_of(runs, is_wound_alike)) return {corners};
  std::vector<Points> pieces;
  for (const auto run : runs) pieces.emplace_back(run.begin(), run.end());
  return pieces;
}

std::string ask_coacd(const Points& corners, const std::string& name, const std::string& subject) {
  nlohmann::json pieces;
  for (const Points& piece : pieces_of(corners)) {
    IndexedMesh mesh = IndexedMesh::welded(piece);
    std::erase_if(mesh.faces, [&](const IndexedMesh::Face& face) { return mesh.area_of(face).isZero(0); });
    if (volume_within(piece) < 0) std::ranges::for_each(mesh.faces, std::ranges::reverse);
    const double* numbers = mesh.vertices.front().data();
    pieces.push_back({{"vertices", std::vector(numbers, numbers + 3 * mesh.vertices.size())}, {"faces", mesh.faces}});
  }
  const Helper helper{"convex_parts", "cutting a concave mesh into convex parts",
                      "; `meshes: hull` fills its cavity instead"};
  return helper.ask({{"name", name}, {"pieces", pieces}}, subject).dump();
}

}  // namespace

std::vector<Points> cut_into_parts(const Points& corners, const std::string& name, const fs::path& folder,
                                   const std::string& subject, Warnings& warnings) {
  const std::string file_name = file_name_for(corners);
  const fs::path cache = cache_folder();
  std::error_code ignored;
  const auto read = [&](const fs::path& place) {
    return parse_parts(read_file(place / file_name, subject), place / file_name);
  };
  for (const fs::path& place : {folder, cache}) {
    if (!place.empty() && fs::exists(place / file_name, ignored)) return read(place);
  }

  const std::string text = ask_coacd(corners, name, subject);
  try {
    if (cache.empty()) throw std::runtime_error("there is no home folder");
    fs::create_directories(cache);
    write_whole_file(cache / file_name, text);
  } catch (const std::exception& error) {
    warn(warnings, subject,
         std::string("its parts cannot be kept, so it is cut each time: ") + error.what() +
             "; set DROVES_CACHE to a folder");
    return parse_parts(text, subject);
  }
  return read(cache);  // which makes the file one of a study's inputs
}

}  // namespace droves::scene
