#pragma once

#include "formats/robot_file.hpp"

// URDF, and the xacro that expands to it.
namespace droves::scene {

RobotDescription read_urdf(const RobotFile& file, Warnings& warnings);
std::map<std::string, LinkVisuals> read_urdf_visuals(const VisualFiles& files);
/// Plain URDF, in which each mesh has the address that `move_mesh` gives for its own.
std::string converted_urdf(const RobotFile& file, const MoveMesh& move_mesh);

}  // namespace droves::scene
