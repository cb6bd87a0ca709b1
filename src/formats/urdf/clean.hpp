#pragma once

#include <tinyxml2.h>

#include <Eigen/Geometry>
#include <string>

#include "base/messages.hpp"

namespace droves::scene {

/// Parses `text` into `document` and returns its <robot>, checked and reduced to what matters for physics. Required
/// elements and attributes are then present, and numbers are spelt as urdfdom needs them.
/// urdfdom alone would turn many of these faults into zeros, or drop shapes, and it knows no line numbers.
tinyxml2::XMLElement& parse_and_clean(const std::string& text, const std::string& file, tinyxml2::XMLDocument& document,
                                      Warnings& warnings);

/// The `quat_xyzw` of a cleaned <origin> that has one, at its own length.
Eigen::Quaterniond quaternion_in(const tinyxml2::XMLElement& origin);

}  // namespace droves::scene
