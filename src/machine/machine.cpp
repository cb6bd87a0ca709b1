#include "machine/machine.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "backend/cpu/instructions.hpp"

namespace droves {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::vector<int> allowed_processors() {
  std::vector<int> processors;
  // With OMP_PROC_BIND this thread is already bound to one place, and only OpenMP knows the others.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = processors.size();
    processors.resize(known + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data() + known);
  }
  if (!processors.empty()) return processors;
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  for (int number = 0; number < (is_known ? CPU_SETSIZE : omp_get_num_procs()); ++number) {
    if (!is_known || CPU_ISSET(number, &allowed)) processors.push_back(number);
  }
  return processors;
}

int physical_cores() {
  std::map<int, std::string> core_of;
  std::ifstream processors("/proc/cpuinfo");
  int processor = 0;
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("processor\t")) processor = std::stoi(line.substr(line.find(':') + 1));
    if (line.starts_with("physical id") || line.starts_with("core id")) core_of[processor] += line;
  }
  std::set<std::string> cores;
  for (const int number : allowed_processors()) {
    cores.insert(core_of.contains(number) ? core_of[number] : std::to_string(number));
  }
  return static_cast<int>(cores.size());
}

int task_on_node() {
  // Slurm's comes last, as `mpirun` in a job passes on that of its own task.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    if (const char* value = std::getenv(name)) return std::max(std::atoi(value), 0);
  }
  return 0;
}

std::string device_for_task(const std::string& asked, int task, int gpus) {
  return gpus > 0 && (asked == "auto" || asked == "cuda") ? "cuda:" + std::to_string(task % gpus) : asked;
}

std::string host_name() { return static_cast<const char*>(system_names().nodename); }

std::string device_kind(const std::string& device_name) {
  if (device_name.starts_with("cuda")) return "cuda" + device_name.substr(device_name.find(' '));
  const backend::Instructions instructions = backend::best_instructions();
  return "cpu (" + std::string(static_cast<const char*>(system_names().machine)) +
         (instructions == backend::Instructions::baseline ? ")" : ", " + name_of(instructions) + ")");
}

}  // namespace droves
