#pragma once

#include <tinyxml2.h>

#include <filesystem>

#include "droves/error.hpp"

// Xacro elements that makers leave in a URDF.
namespace droves::scene {

/// A file that declares xacro cannot be read as it is.
struct NeedsExpanding : InputError {
  using InputError::InputError;
};

bool is_xacro(const tinyxml2::XMLElement& element);

/// What expanding an element would do to the links and joints, in rising order.
enum class Bearing { none, unknown, some };

/// `file` holds the element.
Bearing bearing_of(const tinyxml2::XMLElement& element, const std::filesystem::path& file);

}  // namespace droves::scene
