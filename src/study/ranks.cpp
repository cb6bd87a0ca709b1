#include "study/ranks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <exception>

#include "backend/cuda/runtime.hpp"
#include "machine/installation.hpp"
#include "machine/machine.hpp"
#include "study/mpi_plugin.hpp"

namespace droves::study {
namespace {

/// The first letter of a rank's message.
enum Ending : char { done = 'd', bad_input = 'i', failed = 'f', stopped = 's' };

struct AnotherRankFailed {};

Mpi* started_mpi = nullptr;

/// By the word of Open MPI, of MPICH and its kin, or of Slurm.
int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return 1;
}

[[noreturn]] void refuse_ranks(int ranks, const std::string& cause) {
  throw InputError(std::to_string(ranks) + " ranks were started, but " + cause +
                   "; without MPI, give each process its own --shard I/N");
}

Mpi* start_mpi(int ranks) {
  if (const auto reason = why_no_mpi()) refuse_ranks(ranks, *reason);
  void* const plugin =
      dlopen(mpi_plugin_file().c_str(), RTLD_NOW | RTLD_GLOBAL);  // MPI's own plug-ins need its symbols
  void* const start = plugin != nullptr ? dlsym(plugin, "droves_start_mpi") : nullptr;
  if (start == nullptr) refuse_ranks(ranks, "MPI cannot be loaded: " + std::string(dlerror()));
  Mpi* const mpi = reinterpret_cast<decltype(&droves_start_mpi)>(start)();
  if (mpi->size() != ranks) {
    refuse_ranks(ranks, "MPI sees " + std::to_string(mpi->size()) +
                            ". Use the launcher of the MPI that droves was built with, or srun --mpi=pmix");
  }
  return mpi;
}

}  // namespace

Ranks Ranks::launched() {
  Ranks ranks;
  const int count = launched_ranks();
  if (count <= 1) return ranks;
  if (started_mpi == nullptr) started_mpi = start_mpi(count);
  ranks.mpi_ = started_mpi;

  const std::vector<std::string> hosts = ranks.mpi_->exchange(host_name());
  ranks.rank_on_node_ = static_cast<int>(std::count(hosts.begin(), hosts.begin() + ranks.rank(), host_name()));

  // A launcher may bind several ranks to the same cores, or none at all.
  const std::vector<int> processors = allowed_processors();
  std::string place = host_name();
  for (const int number : processors) place += ' ' + std::to_string(number);
  const auto sharers = std::ranges::count(ranks.mpi_->exchange(place), place);
  ranks.threads_ = std::max(static_cast<int>(std::ssize(processors) / sharers), 1);
  return ranks;
}

Ranks Ranks::alone() {
  Ranks ranks;
  ranks.rank_on_node_ = task_on_node();
  return ranks;
}

int Ranks::rank() const { return mpi_ != nullptr ? mpi_->rank() : 0; }

int Ranks::size() const { return mpi_ != nullptr ? mpi_->size() : 1; }

Options Ranks::placed(Options options) const {
  if (options.threads == 0 && std::getenv("OMP_NUM_THREADS") == nullptr) options.threads = threads_;
  if (rank_on_node_ > 0 && options.device != "cpu")
    options.device = device_for_task(options.device, rank_on_node_, backend::cuda::gpu_count());
  return options;
}

std::vector<std::string> Ranks::together(const std::function<std::string()>& work) const {
  if (mpi_ == nullptr) return {work()};
  std::string message;
  std::exception_ptr own_failure;
  try {
    message = static_cast<char>(done) + work();
  } catch (const AnotherRankFailed&) {
    message = static_cast<char>(stopped);
  } catch (const std::exception& error) {
    own_failure = std::current_exception();
    message = static_cast<char>(dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed);
    message += error.what();
    if (!mpi_->is_alerted()) mpi_->alert();
  }

  std::vector<std::string> messages = mpi_->exchange(message);
  if (own_failure) std::rethrow_exception(own_failure);
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    const char ending = messages[rank].front();
    messages[rank].erase(0, 1);
    if (ending == bad_input) throw InputError("rank " + std::to_string(rank) + ": " + messages[rank]);
    if (ending == failed) throw std::runtime_error("rank " + std::to_string(rank) + ": " + messages[rank]);
  }
  return messages;
}

std::string Ranks::on_first(const std::function<std::string()>& work) const {
  return together([&] { return rank() == 0 ? work() : std::string(); }).front();
}

void Ranks::check_others() const {
  if (mpi_ != nullptr && mpi_->is_alerted()) throw AnotherRankFailed();
}

bool speaks_for_ranks() { return started_mpi == nullptr || started_mpi->rank() == 0; }

}  // namespace droves::study
