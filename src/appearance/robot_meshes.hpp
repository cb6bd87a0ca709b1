#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "appearance/triangles.hpp"
#include "base/messages.hpp"
#include "formats/robot_file.hpp"

namespace droves::appearance {

/// Reads each mesh file once.
class Surfaces {
 public:
  /// Throws InputError, with a message that starts with `subject`.
  const Mesh& of(const std::filesystem::path& file, const std::string& subject);

  const std::map<std::string, scene::LinkVisuals>& visuals_of(const scene::VisualFiles& files);

  std::vector<std::string> faults;  ///< of all that could not be read, as its users have noted them

 private:
  std::map<std::pair<std::filesystem::path, std::string>, std::map<std::string, scene::LinkVisuals>> visuals_;
  std::map<std::filesystem::path, Mesh> by_file_;
};

/// What each link of a robot, and of those attached to it, is drawn as.
std::vector<std::vector<Mesh>> robot_meshes(const scene::Tree& tree, Surfaces& surfaces, Warnings& warnings);
/// The same from the collision shapes alone.
std::vector<std::vector<Mesh>> stand_ins(const scene::Tree& tree);

}  // namespace droves::appearance
