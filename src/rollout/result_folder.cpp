#include "rollout/result_folder.hpp"

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "droves/error.hpp"

namespace droves::rollout {

namespace fs = std::filesystem;

PendingFile::PendingFile(fs::path path)
    : path_(std::move(path)), partial_path_(path_.string() + ".partial"), stream_(partial_path_, std::ios::binary) {
  check();
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  fs::remove(partial_path_, ignored);
}

void PendingFile::write(std::string_view text) {
  stream_.write(text.data(), static_cast<std::streamsize>(text.size()));
  check();
}

void PendingFile::close() {
  stream_.close();
  check();
}

void PendingFile::commit() { fs::rename(partial_path_, path_); }

void PendingFile::check() const {
  if (stream_) return;
  const std::string cause = std::generic_category().message(errno);
  throw std::runtime_error(path_.string() + ": cannot be written: " + cause);
}

namespace {

void check_replaceable(const fs::path& file, bool overwrite) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(file, absent);
  if (fs::is_directory(status)) throw InputError(file.string() + ": is a folder, so results cannot take its name");
  if (fs::exists(status) && !overwrite) {
    throw InputError(file.parent_path().string() + ": already holds results (" + file.filename().string() +
                     "); pass --overwrite to replace them, or choose another folder");
  }
}

/// Permission bits do not tell of read-only mounts and quotas; only trying does.
void check_writable(const fs::path& file) {
  try {
    const PendingFile trial(file);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

void prepare_result_folder(const fs::path& folder, bool overwrite) {
  if (folder.empty()) throw InputError("the name of the result folder is empty");
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(folder.string() + ": cannot be the result folder: " + error.message());
  for (const std::string_view name : {summary_file_name, worlds_file_name}) {
    check_replaceable(folder / name, overwrite);
    check_writable(folder / name);
  }
}

void commit_results(PendingFile& worlds, PendingFile& summary) {
  worlds.close();
  summary.close();
  fs::remove(summary.path());
  worlds.commit();
  summary.commit();
}

}  // namespace droves::rollout
