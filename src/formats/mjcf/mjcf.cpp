#include "formats/mjcf/mjcf.hpp"

#include <algorithm>

#include "formats/mjcf/compiled.hpp"
#include "formats/mjcf/parts.hpp"
#include "formats/mjcf/unsupported.hpp"

namespace droves::scene {
namespace {

using nlohmann::json;

template <class Read>
auto unless_damaged(const std::string& file, Read read) {
  const char* const cause = "it is damaged, or has a number that is out of range";
  try {
    return read();
  } catch (const json::exception&) {
    refuse(file, cause);
  } catch (const mjcf::Damaged&) {
    refuse(file, cause);
  }
}

int choose(const std::string& wanted, const Names& names, const std::string& noun, const RobotFile& file) {
  const auto found = std::ranges::find(names, wanted);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  Names quoted = names;
  for (std::string& name : quoted) name = quote(name);
  refuse(file.place.empty() ? file.path.string() : file.place, file.path.string() + " has no " + noun + " " +
                                                                   quote(wanted) + "; it has " +
                                                                   (names.empty() ? "none" : join(quoted)));
}

/// 0 is `qpos0`, and the keyframes follow.
int choose_start(const Names& keyframes, const RobotFile& file) {
  if (file.keyframe) return file.keyframe->empty() ? 0 : 1 + choose(*file.keyframe, keyframes, "keyframe", file);
  return keyframes.empty() ? 0 : 1 + (contains(keyframes, "home") ? choose("home", keyframes, "keyframe", file) : 0);
}

RobotDescription describe(const json& model, const RobotFile& file, Warnings& warnings) {
  check_features(model.at("unsupported"), file);
  for (const std::string warning : model.at("warnings")) warn(warnings, file.path.string(), "MuJoCo warns: " + warning);
  FileScene scene{.timestep = mjcf::number_in(model.at("timestep"), 1e-12),
                  .gravity = mjcf::vector_in(model.at("gravity")),
                  .has_keyframes = !model.at("keyframes").empty()};
  for (const json& tree : model.at("trees"))
    scene.trees.push_back({tree.at("links").at(0).at("name"), !tree.at("joints").empty()});
  if (scene.trees.empty()) refuse(file.path.string(), "it has no bodies; name the file that includes this one");

  mjcf::ModelReader reader(model, file.path);
  if (!model.at("ground").is_null()) scene.floor = reader.geom(model.at("ground"), /*tree=*/-1);
  const int number = file.body.empty() ? 0 : choose(file.body, names_of(scene.trees), "tree whose root is", file);
  RobotDescription described = reader.tree(number, choose_start(model.at("keyframes"), file));
  const bool is_robot = number == 0 && file.body.empty();
  described.tree.name = is_robot ? model.at("name").get<std::string>() : scene.trees[number].name;
  described.scene = std::move(scene);
  return described;
}

}  // namespace

RobotDescription read_mjcf(const RobotFile& file, Warnings& warnings) {
  return unless_damaged(file.path, [&] {
    return describe(*compiled_mjcf(file.path, file.place, /*with_visuals=*/false), file, warnings);
  });
}

std::map<std::string, LinkVisuals> read_mjcf_visuals(const VisualFiles& files) {
  return unless_damaged(files.name, [&] {
    const std::shared_ptr<const json> model = compiled_mjcf(files.file, {}, /*with_visuals=*/true);
    mjcf::ModelReader reader(*model, files.name);
    std::map<std::string, LinkVisuals> links;
    for (const json& tree : model->at("trees")) {
      for (const json& link : tree.at("links")) {
        for (const json& visual : link.value("visuals", json::array()))
          links[link.at("name")].visuals.push_back({reader.shape(visual), visual.at("colour").get<Colour>()});
      }
    }
    return links;
  });
}

std::string converted_mjcf(const RobotFile& file) {
  json model = *compiled_mjcf(file.path, file.place, /*with_visuals=*/true);
  model.erase("files");
  return model.dump() + '\n';
}

}  // namespace droves::scene
