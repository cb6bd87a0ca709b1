#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace droves {

/// The random numbers of a scene that the search for rare failures may choose: those of its draws, pushes and commands.
struct SteeredDimensions {
  std::vector<std::string> names;
  std::vector<int> of_events;  ///< as in kernels::SteeredEvents

  explicit SteeredDimensions(const scene::Scene& scene);
};

/// Such numbers for consecutive worlds; see kernels::Steering.
struct SteeredWorlds {
  std::vector<double> numbers;  ///< (worlds, dimensions), between 0 and 1
  std::vector<std::uint32_t> keys;
};

}  // namespace droves
