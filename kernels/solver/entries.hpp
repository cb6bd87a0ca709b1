#pragma once

#include "kernels/core/world.hpp"

// A row's Y, as one lane uses it alone.
namespace droves::kernels {

/// A joint's three impulses all act along its one direction.
template <class Real>
DROVES_INLINE Vec3<Real> along_directions(RowKind kind, Vec3<Real> impulse) {
  return {kind == RowKind::joint ? impulse.x + impulse.y + impulse.z : impulse.x, impulse.y, impulse.z};
}

/// Y^T w.
template <class Real>
DROVES_INLINE Vec3<Real> velocity_change(const Entry<Real>* entries, int count, const Real* w) {
  Vec3<Real> change{};
  DROVES_UNROLL_BY_4
  for (int e = 0; e < count; ++e) {
    const Entry<Real>& entry = fetch(entries[e]);
    change = change + entry.y * w[entry.dof];
  }
  return change;
}

template <class Real>
DROVES_INLINE Vec3<Real> velocity_change(const World<Real>& world, const RowCore<Real>& core) {
  return velocity_change(world.entries(core.first_entry, core.entries), core.entries, world.w());
}

/// w + y . push, in three fused multiply-adds.
template <class Real>
DROVES_INLINE Real pushed(Real w, const Entry<Real>& entry, Vec3<Real> push) {
  return w + entry.y.x * push.x + entry.y.y * push.y + entry.y.z * push.z;
}

/// w += Y push.
template <class Real>
DROVES_INLINE void apply_push(const Entry<Real>* entries, int count, Vec3<Real> push, Real* w) {
  for (int e = 0; e < count; ++e) {
    const Entry<Real>& entry = fetch(entries[e]);
    w[entry.dof] = pushed(w[entry.dof], entry, push);
  }
}

template <class Real>
DROVES_INLINE void apply_impulse(const World<Real>& world, const RowCore<Real>& core, Vec3<Real> impulse) {
  apply_push(world.entries(core.first_entry, core.entries), core.entries, along_directions(core.kind, impulse),
             world.w());
}

}  // namespace droves::kernels
