#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "droves/array.hpp"
#include "droves/error.hpp"
#include "scene/control.hpp"

namespace droves {

/// The code under test in a study: a policy, or the user's own. It serves one chunk of worlds after another.
class Controller {
 public:
  /// What its actions depend on besides the config and the file that this names, and any doubts about it.
  struct Provenance {
    std::vector<std::filesystem::path> files{};
    std::string libraries{};  ///< with their versions
    std::vector<std::string> warnings{};
  };

  Controller() = default;
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  [[nodiscard]] virtual Provenance provenance() const { return {}; }
  /// The worlds from `first_world` on begin their episodes. There are at most ControllerSetting::most_worlds.
  virtual void reset(std::int64_t first_world, std::int64_t worlds) = 0;
  /// Those that a mask of bytes on the device chooses begin anew. A study never does that, but a simulator may.
  virtual void reset_some(const Array& /*mask*/) {
    throw InputError("this controller can only be reset in all worlds at once; call `reset` without a mask");
  }
  /// Fills (worlds, action_size) from (worlds, observation_size). On a GPU the work goes on the current stream.
  virtual void act(const Array& observations, double time, const Array& actions) = 0;
};

/// What a controller is made for.
struct ControllerSetting {
  scene::Control control;
  Device device;
  DataType type = DataType::f32;  ///< of observations and actions
  int threads = 0;                ///< on the CPU; 0 leaves the choice to OpenMP
  std::int64_t most_worlds = 0;
  int observation_size = 0;
  int action_size = 0;
  double period = 0;          ///< between two actions [s]
  std::string description{};  ///< of the task, as from Env::describe; it has one group of observations

  [[nodiscard]] bool is_in_python() const { return control.type == scene::Control::Type::python; }
};

using ControllerFactory = std::function<std::unique_ptr<Controller>(const ControllerSetting&)>;

}  // namespace droves
