#pragma once

#include <string>
#include <vector>

#include "inspect/posture.hpp"

namespace droves::inspection {

struct BaseChoice {
  bool floating = false;
  std::string reason;  ///< completes "because ..."
};

/// A URDF does not say whether its robot is mobile, so this looks for wheels and legs.
BaseChoice choose_base(const scene::Tree& robot, const Posture& posture);

/// The bodies that a floating robot would stand on: its lowest moving ones, at most one in a limb.
std::vector<int> find_feet(const Posture& posture);

/// The height of the root link's origin at which nothing is in the ground [m].
double choose_height(const Posture& posture, bool floating);

}  // namespace droves::inspection
