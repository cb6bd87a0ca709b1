#pragma once

#include <chrono>
#include <filesystem>

namespace droves::study {

/// While it lives, no other process decides what a result folder holds. It uses no lock, as those may hold only within
/// a node: the turn is a hidden file, which only one process can create on any file system.
class FolderTurn {
 public:
  /// Waits for the turn. It takes over from a process on this host that has ended, and from any that keeps one turn for
  /// longer than `patience`.
  explicit FolderTurn(const std::filesystem::path& folder,
                      std::chrono::milliseconds patience = std::chrono::minutes(1));
  FolderTurn(const FolderTurn&) = delete;
  FolderTurn& operator=(const FolderTurn&) = delete;
  ~FolderTurn();

 private:
  std::filesystem::path file_;
};

}  // namespace droves::study
