#pragma once

#include <functional>

#include <string>
#include <vector>

#include "droves/simulator.hpp"

namespace droves::study {

class Mpi;

/// The processes that share a study.
class Ranks {
 public:
  /// This process by itself, though a launcher may have started others beside it, whose GPUs it leaves to them.
  static Ranks alone();
  /// Those that `mpirun` or `srun` started, if there are several. Throws InputError if they cannot reach each other.
  static Ranks launched();

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  /// With this rank's GPU, or its share of the cores, where the options leave the choice.
  [[nodiscard]] Options placed(Options options) const;

  /// All ranks call this. It returns what `work` returned on each. If that throws on any rank, this does on all.
  std::vector<std::string> together(const std::function<std::string()>& work) const;
  /// The same for work that only the first rank does.
  std::string on_first(const std::function<std::string()>& work) const;
  /// Long work calls this often, to stop soon after another rank has failed.
  void check_others() const;

 private:
  Ranks() = default;
  Mpi* mpi_ = nullptr;
  int rank_on_node_ = 0;
  int threads_ = 0;
};

/// Whether this process tells the user what happens. Of several ranks, the first does that for all.
bool speaks_for_ranks();

}  // namespace droves::study
