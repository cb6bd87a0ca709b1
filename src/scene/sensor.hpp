#pragma once

#include <string>

namespace droves::scene {

struct Sensor {
  std::string name;
};

}  // namespace droves::scene
