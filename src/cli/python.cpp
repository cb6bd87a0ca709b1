#include "base/python.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "cli/commands.hpp"

namespace droves::cli {

void become_python(const Program& program, const std::string& needer, const std::string& package) {
  std::vector<std::string> words = Python::chosen().command("droves", needer, package);
  words.insert(words.end(), program.arguments.begin(), program.arguments.end());
  execvp(words.front().c_str(), argument_pointers(words).data());
  throw std::runtime_error(needer + " needs Python, but " + words.front() + " cannot be run: " + std::strerror(errno) +
                           "; set DROVES_PYTHON to a Python that has the droves package");
}

}  // namespace droves::cli
