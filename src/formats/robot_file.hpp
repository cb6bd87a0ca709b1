#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.hpp"
#include "base/names.hpp"
#include "formats/mesh/packages.hpp"
#include "robot/description.hpp"

// The way in to a robot's file. No other folder sees which format it has.
namespace droves::scene {

/// Of an MJCF model that `droves convert` has compiled.
inline constexpr std::string_view converted_extension = ".model";

using XacroArguments = std::map<std::string, std::string>;

/// A file, and how to read it.
struct RobotFile {
  std::filesystem::path path;
  bool is_mjcf = false;
  std::string place{};  ///< where it was asked for, if anywhere
  Packages packages{};
  std::optional<XacroArguments> arguments{};
  std::string body{};                     ///< the root of the tree to read from an MJCF; empty for its robot
  std::optional<std::string> keyframe{};  ///< empty for none; unset for the file's usual one
  Names without{};                        ///< of `mjcf_features`
};

bool seems_to_be_mjcf(const std::filesystem::path& file);
/// The words for what an MJCF may have and droves cannot simulate.
Names mjcf_features();

RobotDescription read_robot_file(const RobotFile& file, Warnings& warnings);
/// The folder that really holds a file, which its relative paths start from even if a symbolic link led to it.
std::filesystem::path mesh_folder_of(const std::filesystem::path& file, const RobotDescription& described);

/// Gives a mesh a new address. The folder is where its old one starts.
using MoveMesh = std::function<std::string(const std::string& address, const std::filesystem::path& folder)>;
/// The text of a file that gives the same robot without Python.
std::string converted_text(const RobotFile& file, const MoveMesh& move_mesh);

/// What it takes to find a robot's visuals later, from any working folder.
struct VisualFiles {
  VisualFiles(const RobotFile& robot, const RobotDescription& described);

  std::string name;  ///< of the file, as messages give it
  std::filesystem::path file;
  std::filesystem::path folder;  ///< where its relative paths start
  Packages packages;
  bool is_mjcf;
  std::string expanded;  ///< as in RobotDescription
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
