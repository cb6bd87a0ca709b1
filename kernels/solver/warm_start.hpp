#pragma once

#include "kernels/solver/contact_row.hpp"
#include "kernels/solver/entries.hpp"

namespace droves::kernels {

/// What the last step left under this id, in the slots from `first` to `end`, or zeros.
template <class Real>
DROVES_INLINE WarmStart<Real> recall(const WorldData<Real>& world, int end, RowId id, int first = 0) {
  const WarmStart<Real>* warm = world.warm();
  int found = none;
#ifdef __CUDA_ARCH__
  // Four loads at a time, which do not wait for each other.
  DROVES_DO_NOT_UNROLL
  for (; first < end && found == none; first += 4) {
    DROVES_UNROLL
    for (int k = 0; k < 4; ++k) {
      const int slot = smaller(first + k, end - 1);
      found = warm[slot].id == id.bits ? slot : found;
    }
  }
#else
  for (; first < end; ++first) {
    if (warm[first].id == id.bits) return warm[first];
  }
#endif
  return found == none ? WarmStart<Real>{} : fetch(warm[found]);
}

/// Puts a warm start in its slot, if there is room, and with it the place of its contact if a sensor needs that.
template <class Real>
DROVES_INLINE void keep_warm_start(const WorldData<Real>& world, int slot, const WarmStart<Real>& warm,
                                   const ContactSite<Real>& site) {
  const Batch<Real>& batch = world.batch();
  if (slot >= batch.warm_capacity) return;
  world.warm()[slot] = warm;
  if (batch.contact_sites != nullptr) world.slice(batch.contact_sites, batch.warm_capacity)[slot] = site;
}

/// Keeps the rows that pushed, and returns how many. Does not sync.
template <class Team, class Real>
DROVES_INLINE int remember(Team team, const World<Real>& world, int rows) {
  int kept = 0;
  for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
    WarmStart<Real> warm{};
    ContactSite<Real> site{};
    if (mine) {
      const Row<Real> row = fetch(world.row(i));
      warm.id = row.id.bits;
      warm.impulse = row.core.impulse;
      if (row.core.kind != RowKind::joint) {
        const Vec3<Real> impulse = axes_along(row.place.normal).transposed_times(row.core.impulse);
        warm = {row.id.bits, {row.place.slip[0], row.place.slip[1]}, impulse};
        site = {row.place.point, row.place.normal};
      }
    }
    const bool pushed = !within(warm.impulse, Real(0));
    const int slot = team.claim_if(pushed, kept);
    if (pushed) keep_warm_start(world, slot, warm, site);
  });
  return kept;
}

}  // namespace droves::kernels
