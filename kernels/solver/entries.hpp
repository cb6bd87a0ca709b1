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
DROVES_INLINE Vec3<Real> velocity_change(const World<Real>& world, const RowCore<Real>& core) {
  const Entry<Real>* entries = world.entries(core.first_entry, core.entries);
  Vec3<Real> change{};
  for (int e = 0; e < core.entries; ++e) {
    const Entry<Real> entry = fetch(entries[e]);
    change = change + entry.y * world.w()[entry.dof];
  }
  return change;
}

/// w += Y impulse.
template <class Real>
DROVES_INLINE void apply_impulse(const World<Real>& world, const RowCore<Real>& core, Vec3<Real> impulse) {
  const Entry<Real>* entries = world.entries(core.first_entry, core.entries);
  const Vec3<Real> along = along_directions(core.kind, impulse);
  for (int e = 0; e < core.entries; ++e) {
    const Entry<Real> entry = fetch(entries[e]);
    world.w()[entry.dof] += dot(entry.y, along);
  }
}

}  // namespace droves::kernels
