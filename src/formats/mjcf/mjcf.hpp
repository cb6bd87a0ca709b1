#pragma once

#include "formats/robot_file.hpp"

// MJCF, and the converted models that stand for it where there is no Python.
namespace droves::scene {

RobotDescription read_mjcf(const RobotFile& file, Warnings& warnings);
std::map<std::string, LinkVisuals> read_mjcf_visuals(const VisualFiles& files);
/// The text of a converted model, with its visuals.
std::string converted_mjcf(const RobotFile& file);

}  // namespace droves::scene
