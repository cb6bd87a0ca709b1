#pragma once

#include <string>
#include <vector>

namespace droves::study {

/// All that droves needs of MPI. It is in a library of its own, which is loaded only under a launcher, so that the
/// program starts as fast without it, and where MPI is not installed.
class Mpi {
 public:
  Mpi() = default;
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  virtual ~Mpi() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// Gives each rank the messages of all. It waits for them without keeping a core busy.
  virtual std::vector<std::string> exchange(const std::string& message) = 0;
  /// Makes `is_alerted` true on the other ranks, until the next exchange.
  virtual void alert() = 0;
  virtual bool is_alerted() = 0;
};

}  // namespace droves::study

/// Starts MPI unless the process has, and then also ends it at exit.
extern "C" droves::study::Mpi* droves_start_mpi();
