#include "machine/installation.hpp"

#include <dlfcn.h>

namespace droves {
namespace {

namespace fs = std::filesystem;

/// Of the program or the Python module that this code is in.
fs::path own_folder() {
  static const char anchor = 0;
  std::error_code ignored;
  Dl_info module{};
  dladdr(&anchor, &module);
  const fs::path library = module.dli_fname != nullptr ? module.dli_fname : "";
  return (library.extension() == ".so" ? library : fs::read_symlink("/proc/self/exe", ignored)).parent_path();
}

/// Beside this code, in the folder that `cmake --install` puts it in, or at the top of the build tree.
fs::path find_installed(const char* name, const char* installed_folder) {
  std::error_code ignored;
  for (const char* folder : {".", installed_folder, "../.."}) {
    const fs::path file = own_folder() / folder / name;
    if (fs::exists(file, ignored)) return file.lexically_normal();
  }
  return {};
}

}  // namespace

fs::path mpi_plugin_file() { return find_installed("libdroves_mpi.so", "../lib/droves"); }

std::optional<std::string> why_no_mpi() {
  if (!mpi_plugin_file().empty()) return std::nullopt;
  return "this droves has no libdroves_mpi.so. Install an MPI, such as libopenmpi-dev, and build again";
}

fs::path examples_folder() { return find_installed("bundled", "../share/droves"); }

}  // namespace droves
