#include "study/mpi_plugin.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

// No call is checked, as MPI ends the job at any error.
namespace droves::study {
namespace {

using Clock = std::chrono::steady_clock;

/// MPI's own waiting spins, which would take cores from the ranks that still work. Returns whether it is done.
bool wait_for(MPI_Request& request, Clock::duration patience = Clock::duration::max()) {
  const Clock::time_point start = Clock::now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > patience) return false;
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 20, std::chrono::milliseconds(5)));
  }
  return true;
}

MPI_Comm leaving_ranks;

/// MPI_Finalize waits for all ranks. One that fails alone must go without it, so that the launcher ends the others; if
/// all fail, it lets the first say why.
void finalize(int exit_code, void* /*unused*/) {
  int is_finalized = 0;
  MPI_Finalized(&is_finalized);
  if (is_finalized != 0) return;
  MPI_Request request{};
  MPI_Ibarrier(leaving_ranks, &request);
  if (exit_code == 0 ? wait_for(request) : wait_for(request, std::chrono::seconds(5))) MPI_Finalize();
}

class RealMpi final : public Mpi {
 public:
  RealMpi() {
    int is_started = 0;
    MPI_Initialized(&is_started);
    if (is_started == 0) {
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
      MPI_Comm_dup(MPI_COMM_WORLD, &leaving_ranks);
      on_exit(finalize, nullptr);
    }
    // A Python program may send messages of its own.
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  std::vector<std::string> exchange(const std::string& message) override {
    const int length = static_cast<int>(message.size());
    std::vector<int> lengths(size_);
    MPI_Request request{};
    MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, ranks_, &request);
    wait_for(request);

    std::vector<int> starts(size_);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string all(starts.back() + lengths.back(), '\0');
    MPI_Iallgatherv(message.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, ranks_,
                    &request);
    wait_for(request);

    constexpr int tags = 32768;  // that every MPI has
    round_ = (round_ + 1) % tags;
    std::vector<std::string> messages(size_);
    for (int rank = 0; rank < size_; ++rank) messages[rank] = all.substr(starts[rank], lengths[rank]);
    return messages;
  }

  void alert() override {
    for (int rank = 0; rank < size_; ++rank) {
      if (rank == rank_) continue;
      MPI_Request request{};
      MPI_Isend(nullptr, 0, MPI_CHAR, rank, round_, ranks_, &request);
      MPI_Request_free(&request);
    }
  }

  bool is_alerted() override {
    int has_message = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, round_, ranks_, &has_message, MPI_STATUS_IGNORE);
    return has_message != 0;
  }

 private:
  MPI_Comm ranks_{};
  int rank_ = 0;
  int size_ = 1;
  int round_ = 0;  ///< counts the exchanges, and tags the alerts
};

}  // namespace
}  // namespace droves::study

droves::study::Mpi* droves_start_mpi() {
  static droves::study::RealMpi mpi;
  return &mpi;
}
