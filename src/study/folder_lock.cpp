#include "study/folder_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

// Each process shares byte 0, which keeps the file in place, and holds byte k + 1 for world k. A length of 0 reaches to
// the end.
namespace droves::study {
namespace {

struct flock bytes(short type, std::int64_t start, std::int64_t length) {
  struct flock range {};
  range.l_type = type;
  range.l_start = start;
  range.l_len = length;
  return range;
}

bool has_name(int descriptor, const std::filesystem::path& file) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(file.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : file_(folder / ".droves.lock") {
  while (true) {
    descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      const std::string message = folder.string() + ": cannot be written: " + std::generic_category().message(errno);
      if (errno == ENOSPC || errno == EDQUOT) throw std::runtime_error(message);
      throw InputError(message);
    }
    set(F_OFD_SETLKW, F_RDLCK, 0, 1);
    // The process before this one may have removed the file while this one waited.
    if (!works_ || has_name(descriptor_, file_)) return;
    close(descriptor_);
  }
}

FolderLock::~FolderLock() {
  // Its own locks go first, or two that leave together would each leave the file to the other.
  set(F_OFD_SETLK, F_UNLCK, 0, 0);
  if (set(F_OFD_SETLK, F_WRLCK, 0, 0) && has_name(descriptor_, file_)) unlink(file_.c_str());
  close(descriptor_);
}

bool FolderLock::claim(WorldRange worlds) {
  return worlds.count == 0 || set(F_OFD_SETLK, F_WRLCK, worlds.first + 1, worlds.count);
}

bool FolderLock::is_shared() const {
  struct flock range = bytes(F_WRLCK, 1, 0);
  return works_ && fcntl(descriptor_, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

bool FolderLock::set(int command, short type, std::int64_t start, std::int64_t length) {
  struct flock range = bytes(type, start, length);
  while (works_ && fcntl(descriptor_, command, &range) != 0) {
    if (errno == EAGAIN || errno == EACCES) return false;
    works_ = errno == EINTR;
  }
  return true;
}

}  // namespace droves::study
