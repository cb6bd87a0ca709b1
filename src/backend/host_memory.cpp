#include "backend/host_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace droves::backend {
namespace {

using Path = std::filesystem::path;

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// The number after the word `key` in a file of the kernel's, or its first number if there is no key.
std::optional<std::size_t> read_number(const Path& file, const std::string& key = "", std::size_t unit = 1) {
  std::ifstream stream(file);
  stream.imbue(std::locale::classic());
  std::string word;
  while (!key.empty() && stream >> word && word != key) {
  }
  std::size_t value = 0;
  return stream >> value ? std::optional(value * unit) : std::nullopt;
}

std::size_t left_of(std::size_t limit, std::size_t used) { return limit - std::min(used, limit); }

/// The names in one version of the kernel's control groups.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* used;  ///< in memory.stat; it leaves out cached files, which the kernel drops when it needs to
};
constexpr GroupFiles version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"};
constexpr GroupFiles version_2{"sys/fs/cgroup", "memory.max", "anon"};

/// A limit may stand on the group or on any above it: Slurm puts it on the job, and the process in a task of a step.
std::size_t left_in_group(const Path& root, const GroupFiles& files, Path group) {
  std::size_t bytes = no_limit;
  for (;; group = group.parent_path()) {
    const Path folder = root / files.mount / group;
    if (const auto limit = read_number(folder / files.limit))
      bytes = std::min(bytes, left_of(*limit, read_number(folder / "memory.stat", files.used).value_or(0)));
    if (group.empty()) return bytes;
  }
}

std::size_t left_in_groups(const Path& root) {
  std::size_t bytes = no_limit;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    bytes =
        std::min(bytes, left_in_group(root, controllers.empty() ? version_2 : version_1, Path(group).relative_path()));
  }
  return bytes;
}

std::size_t left_of_address_space(const Path& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return no_limit;
  return left_of(limit.rlim_cur, read_number(root / "proc/self/status", "VmSize:", 1024).value_or(0));
}

}  // namespace

std::size_t available_host_bytes(const Path& root) {
  return std::min({read_number(root / "proc/meminfo", "MemAvailable:", 1024).value_or(no_limit),
                   static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), left_in_groups(root),
                   left_of_address_space(root)});
}

}  // namespace droves::backend
