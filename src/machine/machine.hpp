#pragma once

#include <string>
#include <vector>

// What this process may use of its machine.
namespace droves {

/// The numbers of the logical processors that it may run on.
std::vector<int> allowed_processors();
/// The cores behind those, of which each may have several.
int physical_cores();

/// The number of this process among those that Slurm, Open MPI or MPICH started on its node; 0 without a launcher.
int task_on_node();
/// The GPU of that task among the `gpus` that it sees, if `asked` leaves the choice open.
std::string device_for_task(const std::string& asked, int task, int gpus);

std::string host_name();
/// What must be the same for two devices to give the same bits: `cpu (x86_64)` or `cuda (NVIDIA H200)`.
std::string device_kind(const std::string& device_name);

}  // namespace droves
