#pragma once

#include <vector>

#include "kernels/episode/draw.hpp"
#include "scene/scene.hpp"

namespace droves::model {

/// A scene's draws and their design, on the host.
struct FlatDraws {
  std::vector<kernels::Draw> list;
  kernels::Design design;  ///< without its tables
  std::vector<std::uint32_t> directions;
  std::vector<double> values;
  std::vector<kernels::Blend> blends;

  /// `place(vector)` returns a table with that content.
  template <class Place>
  [[nodiscard]] kernels::Design placed_design(Place place) const {
    return {design.kind, design.worlds, design.groups, place(directions), place(values), place(blends)};
  }
};

/// The design is laid over the scene's worlds. Throws InputError if it cannot have that many dimensions.
FlatDraws flatten_draws(const scene::Scene& scene);

}  // namespace droves::model
