#include "formats/robot_file.hpp"

#include "base/file.hpp"
#include "formats/mjcf/mjcf.hpp"
#include "formats/urdf/urdf.hpp"
#include "formats/xml.hpp"

namespace droves::scene {
namespace {

std::filesystem::path anchored(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path.empty() ? "." : path, ignored);
}

}  // namespace

// A URDF may hold an element <mujoco> too, and a broken file has no top element to ask for.
bool seems_to_be_mjcf(const std::filesystem::path& file) {
  if (file.extension() == converted_extension) return true;
  const std::string text = decode_xml(read_file(file, {}));
  tinyxml2::XMLDocument document;
  document.Parse(text.data(), text.size());
  const tinyxml2::XMLElement* top = document.RootElement();
  return top != nullptr ? std::string_view(top->Name()).starts_with("mujoco")
                        : text.find("<mujoco") < text.find("<robot");
}

RobotDescription read_robot_file(const RobotFile& file, Warnings& warnings) {
  return file.is_mjcf ? read_mjcf(file, warnings) : read_urdf(file, warnings);
}

std::string converted_text(const RobotFile& file, const MoveMesh& move_mesh) {
  return file.is_mjcf ? converted_mjcf(file) : converted_urdf(file, move_mesh);
}

VisualFiles::VisualFiles(const RobotFile& robot, const RobotDescription& described)
    : name(described.tree.file),
      file(anchored(robot.path)),
      folder(anchored(mesh_folder_of(robot.path, described))),
      packages(robot.packages),
      is_mjcf(robot.is_mjcf),
      expanded(described.expanded) {
  for (auto& entry : packages.by_name) entry.second = anchored(entry.second);
  for (std::filesystem::path& place : packages.to_search) place = anchored(place);
}

std::filesystem::path mesh_folder_of(const std::filesystem::path& file, const RobotDescription& described) {
  std::error_code ignored;
  if (!std::filesystem::is_symlink(file, ignored)) return file.parent_path();
  // An installed package links to each of its files, meshes included; a lone link leaves them behind.
  for (const ShapeSources& sources : described.shapes) {
    for (const ShapeSource& source : sources) {
      if (std::filesystem::is_regular_file(file.parent_path() / source.mesh, ignored)) return file.parent_path();
    }
  }
  return std::filesystem::canonical(file, ignored).parent_path();
}

std::map<std::string, LinkVisuals> read_visuals(const VisualFiles& files) {
  return files.is_mjcf ? read_mjcf_visuals(files) : read_urdf_visuals(files);
}

}  // namespace droves::scene
