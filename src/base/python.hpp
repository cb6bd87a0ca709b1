#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace droves {

/// A Python that can import the droves package.
struct Python {
  std::string program;
  std::filesystem::path package_folder{};  ///< to be searched first; empty if the program finds the package itself

  /// For the package, which runs its own. Others get the one that `DROVES_PYTHON` names, the one beside their
  /// executable, the one that its build tree was configured for, or the one on the PATH.
  static Python& chosen();

  /// The arguments that run a module of the package. If that cannot be imported, they say that `needer` needs it, and
  /// what pip should install.
  [[nodiscard]] std::vector<std::string> command(const std::string& module, const std::string& needer,
                                                 const std::string& requirement) const;
};

/// The pointers that `exec` takes, into the words.
std::vector<char*> argument_pointers(std::vector<std::string>& words);

}  // namespace droves
