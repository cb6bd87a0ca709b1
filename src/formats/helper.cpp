#include "formats/helper.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <system_error>

#include "base/messages.hpp"
#include "base/python.hpp"

namespace droves::scene {
namespace {

constexpr const char* requirement = "'.[models]'";

/// Unlike a pipe, it never makes either side wait.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("droves", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

/// Returns 0, or else why it could not start.
int run_to_end(std::vector<std::string> words, const MemoryFile& in, const MemoryFile& out, int& status) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words.front().c_str(), &actions, nullptr, argument_pointers(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return error;
}

}  // namespace

nlohmann::json Helper::ask(const nlohmann::json& request, const std::string& subject) const {
  const MemoryFile in;
  const MemoryFile out;
  std::ofstream(in.path()) << request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const Python& python = Python::chosen();
  std::vector<std::string> words = python.command("droves._helpers", job, requirement);
  words.push_back(module);
  const std::string remedy = std::string("run `pip install ") + requirement +
                             "` in the checkout, set DROVES_PYTHON to a Python that has it, or use the files that "
                             "`droves convert` writes on another machine" +
                             way_out;
  int status = 0;
  if (const int error = run_to_end(words, in, out, status))
    refuse(subject,
           job + " needs Python, but " + python.program + " cannot be run: " + std::strerror(error) + "; " + remedy);

  nlohmann::json answer = nlohmann::json::parse(std::ifstream(out.path()), nullptr, /*allow_exceptions=*/false);
  if (WIFSIGNALED(status)) refuse(subject, job + " was stopped by a signal: " + strsignal(WTERMSIG(status)) + way_out);
  if (!answer.is_object()) refuse(subject, job + " failed in " + python.program + ", which has printed why" + way_out);
  if (answer.contains("missing")) {
    refuse(subject, job + " needs the Python package " + answer.at("missing").get<std::string>() + ", which " +
                        answer.at("python").get<std::string>() + " lacks; " + remedy);
  }
  if (answer.contains("error")) refuse(subject, answer.at("error").get<std::string>());
  return answer;
}

}  // namespace droves::scene
