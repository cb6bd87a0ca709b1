#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace droves::scene {

/// A job that a Python package does for the loader, in `src/python/droves/_helpers`. It runs in a process of its own,
/// so the command line, the C API and the Python package all get it in one way, and a crash in it is only an error.
struct Helper {
  std::string module;
  std::string job;        ///< for messages, as in `reading MJCF`
  std::string way_out{};  ///< ends a message about what is not installed

  /// Throws InputError, which starts with `subject`, if it finds a fault or cannot run.
  [[nodiscard]] nlohmann::json ask(const nlohmann::json& request, const std::string& subject) const;
};

}  // namespace droves::scene
