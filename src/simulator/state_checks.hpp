#pragma once

#include <cstdint>
#include <vector>

#include "droves/state.hpp"
#include "model/flat_model.hpp"

namespace droves {

/// What the kernels of a scene have room for. A state of a scene that only looks alike may go beyond it, though its
/// layout and its checksum are right.
struct StateBounds {
  int bodies = 0;
  int trees = 0;
  int hulls = 0;
  int meshes = 0;
  int longest_delay = 0;
  int warm_starts = 0;
  bool spin_friction = false;
  std::vector<unsigned> shape_kinds;  ///< for each shape, a bit for each kind that it may be
  std::uint64_t hash = 0;             ///< of all the above

  template <class Real>
  static StateBounds of(const model::FlatModel<Real>& flat);

  /// Refuses a state on the host that goes beyond them. Its layout must be the scene's. `subject` starts the message.
  void check(const State& state, const std::string& subject) const;
};

}  // namespace droves
