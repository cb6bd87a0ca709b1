#include "formats/urdf/expand.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "formats/helper.hpp"

namespace droves::scene {
namespace {

std::filesystem::path folder_of_package(const std::string& name, const RobotFile& file) {
  const Paths places = places_of_package(name, file.path.parent_path(), file.packages);
  std::error_code ignored;
  const auto found =
      std::ranges::find_if(places, [&](const auto& place) { return std::filesystem::is_directory(place, ignored); });
  if (found != places.end()) return full_path(*found);
  refuse(file.path.string(), "there is no package for $(find " + name + "); say where it is with `packages: {" + name +
                                 ": FOLDER}` in the config or with ROS_PACKAGE_PATH");
}

}  // namespace

std::string expand_xacro(const RobotFile& file) {
  const Helper helper{"xacro_file", "expanding xacro"};
  nlohmann::json request{{"file", std::filesystem::absolute(file.path)},
                         {"arguments", file.arguments.value_or(XacroArguments{})},
                         {"packages", nlohmann::json::object()}};
  nlohmann::json answer = helper.ask(request, file.path);
  while (answer.contains("needs")) {
    const std::string package = answer.at("needs");
    request["packages"][package] = folder_of_package(package, file);
    answer = helper.ask(request, file.path);
  }
  // Reading them makes them inputs of a study.
  for (const std::string included : answer.at("files")) read_file(included, file.path.string());
  return answer.at("text");
}

}  // namespace droves::scene
