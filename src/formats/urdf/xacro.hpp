#pragma once

#include <tinyxml2.h>

#include <filesystem>

// Xacro elements that makers leave in a URDF.
namespace droves::scene {

inline constexpr const char* run_xacro = "; expand the file first: xacro FILE > robot.urdf";

bool is_xacro(const tinyxml2::XMLElement& element);

/// What expanding an element would do to the links and joints, in rising order.
enum class Bearing { none, unknown, some };

/// `file` holds the element.
Bearing bearing_of(const tinyxml2::XMLElement& element, const std::filesystem::path& file);

}  // namespace droves::scene
