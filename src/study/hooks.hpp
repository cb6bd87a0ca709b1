#pragma once

#include <functional>
#include <string>

#include "simulator/plugins.hpp"

namespace droves::study {

/// What the command line, or Python, lends to a study. All are called on the thread that began it.
struct Hooks {
  /// Told what share of the simulating is done, about ten times a second. It may throw to stop the work.
  std::function<void(double share)> progress = [](double /*share*/) {};
  std::function<void(const std::string& message)> warn = [](const std::string& /*message*/) {};
  /// The input is accepted and the folder is ready. From here on, whatever stops a study leaves it fit to be resumed.
  std::function<void(const std::string& device)> started = [](const std::string& /*device*/) {};
  /// The config has code in Python. Nothing has been done yet, so the process may become another.
  std::function<void()> needs_python = [] {};

  Plugins plugins{};
  std::string given_controller{};  ///< names the controller that is used in the place of the config's file, if any
};

}  // namespace droves::study
