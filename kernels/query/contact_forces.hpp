#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// Sums by link the impulses that the last step left as warm starts.
template <class Real>
struct ContactForcesJob {
  Real* forces;  ///< (worlds, links, 3)

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    for_each(team, world.present() ? model.listed_links.size : 0, [&](int listed) {
      const int link = model.listed_links[listed];
      Vec3<Real> impulse{};
      for (int i = 0; i < world.counters().warm_starts; ++i) {
        const WarmStart<Real> warm = world.warm()[i];
        const RowId id{warm.id};
        if (!id.is_contact()) continue;
        if (model.shapes[id.shape()].link == link) impulse = impulse + warm.impulse;
        if (id.other_shape() != none && model.shapes[id.other_shape()].link == link) impulse = impulse - warm.impulse;
      }
      (impulse * model.inverse_h).store(world.slice(forces, 3 * model.listed_links.size) + 3 * listed);
    });
  }
};

}  // namespace droves::kernels
