#pragma once

#include <string>
#include <vector>

#include "config/path.hpp"
#include "config/properties.hpp"

namespace droves::scene {

/// One number that a path leads to.
struct Target {
  Quantity quantity;
  Range range;
  std::string name;  ///< its full path, without patterns
  /// The full path of what the user named, where that is more than this number: a whole vector, or a robot's surface or
  /// delay.
  std::string group;
  bool is_named = true;    ///< false for a joint that a wildcard picked
  bool is_part = false;    ///< of a vector
  bool is_shared = false;  ///< its group has one random number, as the config asks
};

/// The numbers that a path leads to, in the order of trees, links or joints, and parts. Refuses a path that leads to
/// none, or to something that cannot vary by world.
std::vector<Target> find_targets(const Path& path, const Scene& scene, const std::string& place);

}  // namespace droves::scene
