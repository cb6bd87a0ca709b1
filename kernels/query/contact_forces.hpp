#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

template <class Real>
struct ContactLoad {
  Vec3<Real> force;  ///< net, in world axes [N]
  Real pressing;  ///< the sum of the normal forces, which do not cancel in a pinch; 0 unless the batch keeps sites [N]
};

/// What `other`, which may also be the ground (none) or anything, did to a link in the last step. It is the sum of the
/// impulses that the step left as warm starts.
template <class Real>
DROVES_INLINE ContactLoad<Real> contact_load_on(const Model<Real>& model, const WorldData<Real>& world, int link,
                                                int other = anything) {
  const Batch<Real>& batch = world.batch();
  ContactLoad<Real> sum{};
  for (int i = 0; i < world.counters().warm_starts; ++i) {
    const WarmStart<Real> warm = fetch(world.warm()[i]);
    const RowId id{warm.id};
    if (!id.is_contact()) continue;
    const TouchingLinks links = links_of(model, id);
    const bool is_first = links.first == link;
    if ((!is_first && links.second != link) || (other != anything && other != (is_first ? links.second : links.first)))
      continue;
    sum.force = sum.force + (is_first ? warm.impulse : -warm.impulse);
    if (batch.contact_sites != nullptr)
      sum.pressing += dot(warm.impulse, world.slice(batch.contact_sites, batch.warm_capacity)[i].normal);
  }
  return {sum.force * model.inverse_h, sum.pressing * model.inverse_h};
}

template <class Real>
struct ContactForcesJob {
  Real* forces;  ///< (worlds, links, 3)

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    for_each(team, world.present() ? model.listed_links.size : 0, [&](int listed) {
      contact_load_on(model, world, model.listed_links[listed])
          .force.store(world.slice(forces, 3 * model.listed_links.size) + 3 * listed);
    });
  }
};

}  // namespace droves::kernels
