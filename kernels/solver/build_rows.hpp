#pragma once

#include "kernels/solver/contact_row.hpp"
#include "kernels/solver/equalities.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/path.hpp"
#include "kernels/solver/spin_row.hpp"
#include "kernels/solver/tolerance.hpp"
#include "kernels/solver/warm_start.hpp"

namespace droves::kernels {

/// A + y y^T.
template <class Real>
DROVES_INLINE Sym3<Real> add_square(const Sym3<Real>& A, Vec3<Real> y) {
  return A + Sym3<Real>{y.x * y.x, y.y * y.y, y.z * y.z, y.x * y.y, y.x * y.z, y.y * y.z};
}

/// The dofs that two bodies have in common on their ways to the world.
template <class Real>
DROVES_INLINE int shared_dofs(const Model<Real>& model, int first, int second) {
  if (model.bodies[first].tree != model.bodies[second].tree) return 0;
  const Coupling& tree = model.couplings[model.bodies[first].tree];
  if (tree.equalities > 0)
    return smaller(entries_towards(model.bodies[first], tree), entries_towards(model.bodies[second], tree));
  while (first != second) {
    int& deeper = model.bodies[first].depth > model.bodies[second].depth ? first : second;
    deeper = model.bodies[deeper].parent;
  }
  return model.bodies[first].depth;
}

template <Tier tier, class Real>
DROVES_INLINE int count_entries(const Model<Real>& model, int body, int other_body) {
  if constexpr (tier == Tier::walker) return model.bodies[body].depth;
  const auto towards = [&](int b) { return entries_towards(model.bodies[b], model.couplings[model.bodies[b].tree]); };
  return towards(body) + (other_body == none ? 0 : towards(other_body) - shared_dofs(model, body, other_body));
}

/// Writes the entries of a row with one path.
template <class Real>
DROVES_INLINE Response<Real> write_path(const Model<Real>& model, const World<Real>& world, const Row<Real>& row,
                                        const Mat3<Real>& axes, Vec3<Real> point, Real torque) {
  Entry<Real>* next = world.entries(row.core.first_entry, row.core.entries);
  Response<Real> response{};
  carry_to_root<Real>(model, world, row.body, torque, impulses_at<Real>(point, axes, 1), [&](int dof, Vec3<Real> y) {
    *next++ = {y, dof};
    response.A = add_square(response.A, y);
  });
  return response;
}

/// Writes the entries of any row. The first body is pushed along the axes, and the other against them. The dofs that
/// they share are the last of the first body's, and get one entry for both.
template <class Real>
DROVES_INLINE Response<Real> write_paths(const Model<Real>& model, const World<Real>& world, const Row<Real>& row,
                                         const Mat3<Real>& axes, Vec3<Real> point, Real torque) {
  Entry<Real>* const entries = world.entries(row.core.first_entry, row.core.entries);
  const int first_tree = model.bodies[row.body].tree;
  const int first_count = count_entries<Tier::mesh>(model, row.body, none);
  Response<Real> response{};
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < (row.other_body == none ? 1 : 2); ++side) {
    const int body = side == 0 ? row.body : row.other_body;
    const BodyInfo info = model.bodies[body];
    if (info.depth == 0) continue;
    const Coupling tree = model.couplings[info.tree];
    const bool dense = tree.equalities > 0;
    const int start = side == 0 ? 0 : first_count;
    const int own = side == 0 ? first_count : row.core.entries - first_count;
    Entry<Real>* const block = entries + (own > 0 ? start : 0);
    for (int i = 0; i < (dense ? own : 0); ++i) block[i] = {{}, tree.dof_at(i)};

    const Vec3<Real> shift = row.core.impulse + world.between_origins(info.tree, first_tree);
    const Real sign = side == 0 ? 1 : -1;
    const UnitImpulses<Real> impulses = row.core.kind == RowKind::spin
                                            ? impulses_about(axes, sign)
                                            : impulses_at<Real>(side == 0 ? point : point + shift, axes, sign);
    int passed = 0;
    carry_to_root<Real>(model, world, body, torque, impulses, [&](int dof, Vec3<Real> y) {
      const bool is_new = !dense && passed < own;
      Entry<Real>& entry =
          dense ? block[tree.place_of(dof)] : entries[(is_new ? start : first_count - info.depth) + passed];
      entry = {is_new ? y : fetch(entry).y + y, dof};
      ++passed;
    });
    const bool more_to_come = side == 0 && row.other_body != none && model.bodies[row.other_body].tree == first_tree &&
                              model.bodies[row.other_body].depth > 0;
    if (dense && !more_to_come) project_entries(world, tree, block, response);
  }
  for (int e = 0; e < row.core.entries; ++e) response.A = add_square(response.A, fetch(entries[e]).y);
  return response;
}

template <Tier tier, class Real>
DROVES_INLINE void build_row(const Model<Real>& model, const World<Real>& world, int warm_starts, Real allowance,
                             Row<Real>& row) {
  const bool is_contact = row.core.kind != RowKind::joint;
  const WarmStart<Real> warm = recall(world, warm_starts, row.id);
  const Mat3<Real> axes = is_contact ? axes_along(row.place.normal) : Mat3<Real>{};
  const Vec3<Real> point = is_contact ? row.place.point : Vec3<Real>{};
  const Real torque = is_contact ? 0 : 1;
  const Response<Real> response = tier == Tier::walker ? write_path(model, world, row, axes, point, torque)
                                                       : write_paths(model, world, row, axes, point, torque);
  if (is_contact) {
    const auto least_mobility = [&](int body) { return model.trees[model.bodies[body].tree].least_mobility; };
    const Real least =
        smaller(least_mobility(row.body), least_mobility(row.other_body == none ? row.body : row.other_body));
    if (tier >= Tier::mesh && row.core.kind == RowKind::spin) {
      complete_spin_row(response, axes, warm, least + response.noise, row);
    } else {
      complete_contact_row(model, response, axes, warm, least + response.noise, allowance, row);
    }
  } else {
    complete_joint_row(model, response, warm, allowance, row);
  }
  row.core.earlier_impulse = row.core.impulse;
}

template <class Real>
struct BuiltRows {
  int first_plain;  ///< from here on all are contacts, and no longer than a walker's
  Activity<Real> activity;
  bool overlaps;  ///< some row has that event
};

/// Completes the opened rows, a lane for each. Reads the factor; overwrites the bodies' scratch. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE BuiltRows<Real> build_rows(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                                         int warm_starts) {
  int used_entries = 0;
  int first_plain = 0;
  Activity<Real> activity;
  bool overlaps = false;
  for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
    Row<Real> row = mine ? fetch(world.row(i)) : Row<Real>{};
    const int entries = mine ? count_entries<tier>(model, row.body, row.other_body) : 0;
    row.core.first_entry = team.claim(entries, used_entries);
    row.core.entries = static_cast<std::uint16_t>(entries);
    if (!mine) return;
    if (row.core.kind != RowKind::contact || entries > walker_row_length) first_plain = i + 1;
    Activity<Real> own = Activity<Real>::template of_bodies<tier>(model, world, row);
    build_row<tier>(model, world, warm_starts, own.parting_allowance(model, world, row, warm_starts > 0), row);
    world.row(i) = row;
    own.include_speeds(row);
    activity.include(own);
    overlaps |= row.core.event == RowEvent::overlap;
  });
  team.sync();
  return {team.largest(first_plain), activity.template of_all_lanes<tier>(team), team.any(overlaps)};
}

}  // namespace droves::kernels
