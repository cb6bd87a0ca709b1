#include "base/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "base/shell.hpp"
#include "droves/error.hpp"

namespace droves {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view pending_suffix = ".partial";

std::string random_word() {
  std::random_device source;
  return hash_text(std::uniform_int_distribution<std::uint64_t>()(source));
}

}  // namespace

bool PendingFile::is_pending(std::string_view name, std::string_view final_name) {
  return name.starts_with(std::string(final_name) + '.') && name.ends_with(pending_suffix);
}

PendingFile::PendingFile(fs::path path)
    : path_(std::move(path)),
      partial_path_(path_.string() + '.' + random_word() + std::string(pending_suffix)),
      descriptor_(open(partial_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!is_committed_) unlink(partial_path_.c_str());
}

void PendingFile::expect_writable(const fs::path& path) {
  std::error_code absent;
  if (fs::is_directory(path, absent) || !path.has_filename())
    throw InputError(path.string() + ": is a folder, expected a file's name");
  // Permission bits do not tell of read-only mounts and quotas; only trying does.
  try {
    const PendingFile trial(path);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

void PendingFile::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) text.remove_prefix(written);
  }
}

void PendingFile::start_flushing() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void PendingFile::close() {
  // EINVAL comes from file systems that have nothing to flush to.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void PendingFile::commit() {
  if (rename(partial_path_.c_str(), path_.c_str()) != 0) fail();
  is_committed_ = true;
  // The new name is in the folder, which not every file system can flush.
  const int folder = open((path_.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  ::close(folder);
}

void write_whole_file(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  file.write(text);
  file.close();
  file.commit();
}

void PendingFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw std::runtime_error(path_.string() + ": cannot be written: " + cause);
}

}  // namespace droves
