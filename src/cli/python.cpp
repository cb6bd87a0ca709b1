#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "cli/commands.hpp"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

/// `python -m droves`, but without the working folder on the path, and with advice if there is no package.
constexpr const char* launcher = R"(
import sys
sys.path[:] = filter(None, sys.path)
needer, package = sys.argv.pop(1), sys.argv.pop(1)
try:
    from droves.__main__ import main
except ModuleNotFoundError as error:
    sys.exit(
        f"error: {needer} needs the droves package, but {sys.executable} has no module {error.name}; "
        f"run `pip install {package}` in the checkout, or set DROVES_PYTHON to a Python that has it"
    )
sys.exit(main())
)";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

/// `folder` holds this program.
std::string choose_python(const fs::path& folder) {
  if (std::string named = variable("DROVES_PYTHON"); !named.empty()) return named;
  if (is_program(folder / "python3")) return folder / "python3";
  std::string built_for;
  std::getline(std::ifstream(folder / "python" / "interpreter.txt"), built_for);
  return is_program(built_for) ? built_for : "python3";
}

void prefer_built_package(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_directory(folder / "python" / "droves", ignored)) return;
  const std::string rest = variable("PYTHONPATH");
  setenv("PYTHONPATH", ((folder / "python").string() + (rest.empty() ? "" : ":" + rest)).c_str(), 1);
}

}  // namespace

void become_python(const Program& program, const std::string& needer, const std::string& package) {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  prefer_built_package(folder);
  std::vector<std::string> words{choose_python(folder), "-c", launcher, needer, package};
  words.insert(words.end(), program.arguments.begin(), program.arguments.end());
  std::vector<char*> pointers(words.size() + 1, nullptr);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execvp(pointers.front(), pointers.data());
  throw std::runtime_error(needer + " needs Python, but " + words.front() + " cannot be run: " + std::strerror(errno) +
                           "; set DROVES_PYTHON to a Python that has the droves package");
}

}  // namespace droves::cli
