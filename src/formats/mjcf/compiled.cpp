#include "formats/mjcf/compiled.hpp"

#include <deque>
#include <mutex>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "formats/helper.hpp"
#include "formats/robot_file.hpp"

namespace droves::scene {
namespace {

using nlohmann::json;

constexpr std::size_t most_mebibytes = 1024;

/// Reading them also makes them inputs of a study. Nothing if one is gone.
std::optional<std::uint64_t> hash_of_files(const json& model, const std::string& place) {
  Hash hash;
  for (const std::string name : model.value("files", json::array())) {
    std::error_code ignored;
    if (!std::filesystem::exists(name, ignored)) return std::nullopt;
    hash.add(read_file(name, place, most_mebibytes));
  }
  return hash.value();
}

json parse_converted(const std::string& bytes, const std::string& name) {
  json model = json::parse(bytes, nullptr, /*allow_exceptions=*/false);
  if (!model.is_object() || model["format"] != "droves model")
    refuse(name, "it is damaged, or `droves convert` did not write it");
  if (model["version"] != 1) refuse(name, "it was written by a later release of droves; convert the model again");
  model.erase("files");
  return model;
}

struct Known {
  std::filesystem::path file;
  std::uint64_t own_hash;
  std::optional<std::uint64_t> hash;
  std::shared_ptr<const json> model;
};

std::mutex known_mutex;
std::deque<Known> known_models;  // the latest first

}  // namespace

std::shared_ptr<const json> compiled_mjcf(const std::filesystem::path& file, std::string_view place,
                                          bool with_visuals) {
  const std::string bytes = read_file(file, place, most_mebibytes);
  const std::uint64_t own_hash = Hash().add(bytes).value();
  // Links are kept, as the file's own paths start from where it seems to be.
  const std::filesystem::path path = std::filesystem::absolute(file);
  std::deque<Known> candidates;
  if (!with_visuals) {
    const std::scoped_lock lock(known_mutex);
    candidates = known_models;
  }
  for (const Known& known : candidates) {
    if (known.file == path && known.own_hash == own_hash && known.hash == hash_of_files(*known.model, file))
      return known.model;
  }

  const auto model = std::make_shared<const json>(
      file.extension() == converted_extension
          ? parse_converted(bytes, file)
          : Helper{"mjcf", "reading MJCF"}.ask({{"file", path}, {"visuals", with_visuals}}, file));
  if (with_visuals) return model;
  Known known{path, own_hash, hash_of_files(*model, file), model};
  constexpr std::size_t most_known = 4;
  const std::scoped_lock lock(known_mutex);
  known_models.push_front(std::move(known));
  known_models.resize(std::min(known_models.size(), most_known));
  return model;
}

}  // namespace droves::scene
