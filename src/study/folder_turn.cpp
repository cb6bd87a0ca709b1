#include "study/folder_turn.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <string>
#include <system_error>
#include <thread>

#include "machine/machine.hpp"

namespace droves::study {
namespace {

/// As the file has it: a host, a process, and the time at which its turn began.
struct Holder {
  std::string host;
  pid_t process = 0;
  std::string since;

  bool operator==(const Holder&) const = default;
  [[nodiscard]] bool has_ended() const {
    return process > 0 && host == host_name() && kill(process, 0) != 0 && errno == ESRCH;
  }
};

Holder holder_in(const std::filesystem::path& file) {
  Holder holder;
  std::ifstream stream(file);
  stream.imbue(std::locale::classic());
  // A line that is still being written names nobody.
  return stream >> holder.host >> holder.process >> holder.since ? holder : Holder{};
}

}  // namespace

FolderTurn::FolderTurn(const std::filesystem::path& folder, std::chrono::milliseconds patience)
    : file_(folder / ".droves.turn") {
  using Clock = std::chrono::steady_clock;
  Holder seen;
  Clock::time_point first_seen = Clock::now();
  int descriptor = -1;
  while ((descriptor = open(file_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0) {
    if (errno != EEXIST)
      throw std::system_error(errno, std::generic_category(), folder.string() + ": cannot be written");
    if (const Holder holder = holder_in(file_); holder != seen) {
      seen = holder;
      first_seen = Clock::now();
    }
    // A holder that has ended in good order has removed the file, which another may have made again since.
    if ((seen.has_ended() || Clock::now() - first_seen > patience) && holder_in(file_) == seen) unlink(file_.c_str());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  const std::string line =
      host_name() + ' ' + std::to_string(getpid()) + ' ' + std::to_string(Clock::now().time_since_epoch().count());
  [[maybe_unused]] const ssize_t written =
      write(descriptor, line.data(), line.size());  // without it, others only wait longer
  close(descriptor);
}

FolderTurn::~FolderTurn() { unlink(file_.c_str()); }

}  // namespace droves::study
