#include "base/python.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace droves {
namespace {

namespace fs = std::filesystem;

/// As `python -m`, but without the working folder on the path, and with advice if there is no package.
constexpr const char* launcher = R"(
import importlib, sys
folder, module, needer, requirement = sys.argv[1:5]
del sys.argv[1:5]
sys.path[:] = filter(None, sys.path if folder in sys.path else [folder, *sys.path])
try:
    main = importlib.import_module(module + ".__main__").main
except ModuleNotFoundError as error:
    sys.exit(
        f"error: {needer} needs the droves package, but {sys.executable} has no module {error.name}; "
        f"run `pip install {requirement}` in the checkout, or set DROVES_PYTHON to a Python that has it"
    )
sys.exit(main())
)";

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

/// `folder` holds this program.
std::string choose_program(const fs::path& folder) {
  if (const char* named = std::getenv("DROVES_PYTHON"); named != nullptr && *named != '\0') return named;
  if (is_program(folder / "python3")) return folder / "python3";
  std::string built_for;
  std::getline(std::ifstream(folder / "python" / "interpreter.txt"), built_for);
  return is_program(built_for) ? built_for : "python3";
}

}  // namespace

Python& Python::chosen() {
  static Python python = [] {
    std::error_code ignored;
    const fs::path folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
    const bool is_built_here = fs::is_directory(folder / "python" / "droves", ignored);
    return Python{choose_program(folder), is_built_here ? folder / "python" : fs::path()};
  }();
  return python;
}

std::vector<std::string> Python::command(const std::string& module, const std::string& needer,
                                         const std::string& requirement) const {
  return {program, "-c", launcher, package_folder, module, needer, requirement};
}

std::vector<char*> argument_pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace droves
