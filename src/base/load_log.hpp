#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace droves {

struct InputFile {
  std::filesystem::path path;  ///< absolute
  std::uint64_t hash = 0;      ///< of its bytes
};

/// While it lives, it is told what its thread loads.
class LoadLog {
 public:
  LoadLog() : outer_(std::exchange(current(), this)) {}
  LoadLog(const LoadLog&) = delete;
  LoadLog& operator=(const LoadLog&) = delete;
  ~LoadLog() { current() = outer_; }

  /// Null if there is none.
  static LoadLog*& current() {
    thread_local LoadLog* log = nullptr;
    return log;
  }

  std::vector<InputFile> files;  ///< each once, in the order of reading
  std::string config;            ///< as from resolved_text
  std::filesystem::path folder;  ///< where the config's paths start; absolute

 private:
  LoadLog* outer_;
};

}  // namespace droves
