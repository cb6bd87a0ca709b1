#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.hpp"
#include "formats/mesh/packages.hpp"
#include "robot/description.hpp"

// The way in to a robot's file. No other folder sees which format it has.
namespace droves::scene {

/// `place` is where the file was asked for, if anywhere.
RobotDescription read_robot_file(const std::filesystem::path& file, Warnings& warnings, std::string_view place = {});

/// What it takes to find a robot's visuals later, from any working folder.
struct VisualFiles {
  /// `mesh_folder` is where the file's relative paths start.
  VisualFiles(const std::filesystem::path& robot_file, const std::filesystem::path& mesh_folder, Packages known);

  std::string name;  ///< of the file, as messages give it
  std::filesystem::path file;
  std::filesystem::path folder;
  Packages packages;
};

using Colour = std::array<float, 4>;

struct Visual {
  ShapeSource source;
  std::optional<Colour> colour;
};

struct LinkVisuals {
  std::vector<Visual> visuals;
  std::string fault;  ///< why they cannot be read; empty if they can
};

/// Only a viewer reads the visuals, so no fault in them keeps a robot from loading. They are given by the name of each
/// link that has any. Throws InputError only if the file as a whole cannot be read.
std::map<std::string, LinkVisuals> read_visuals(const VisualFiles& files);

}  // namespace droves::scene
