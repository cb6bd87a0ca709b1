#pragma once

#include "kernels/solver/contact_row.hpp"
#include "kernels/solver/equalities.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/path.hpp"
#include "kernels/solver/warm_start.hpp"

namespace droves::kernels {

/// A + y y^T.
template <class Real>
DROVES_INLINE Sym3<Real> add_square(const Sym3<Real>& A, Vec3<Real> y) {
  return A + Sym3<Real>{y.x * y.x, y.y * y.y, y.z * y.z, y.x * y.y, y.x * y.z, y.y * y.z};
}

template <Tier tier, class Real>
DROVES_INLINE int count_entries(const Model<Real>& model, int body, int other_body) {
  if constexpr (tier == Tier::walker) return model.bodies[body].depth;
  const auto towards = [&](int b) { return entries_towards(model.bodies[b], model.couplings[model.bodies[b].tree]); };
  return towards(body) + (other_body == none ? 0 : towards(other_body));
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

/// Writes the entries of any row. The first body is pushed along the axes, and the other against them.
template <class Real>
DROVES_INLINE Response<Real> write_paths(const Model<Real>& model, const World<Real>& world, const Row<Real>& row,
                                         const Mat3<Real>& axes, Vec3<Real> point, Real torque) {
  Entry<Real>* const entries = world.entries(row.core.first_entry, row.core.entries);
  const Vec3<Real> origin = world.root(model.bodies[row.body].tree).X_WB.position;
  Response<Real> response{};
  Entry<Real>* side_entries = entries;
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < (row.other_body == none ? 1 : 2); ++side) {
    const int body = side == 0 ? row.body : row.other_body;
    const BodyInfo info = model.bodies[body];
    const Coupling tree = model.couplings[info.tree];
    const bool dense = tree.equalities > 0 && info.depth > 0;
    for (int i = 0; i < (dense ? tree.dofs : 0); ++i) side_entries[i] = {{}, tree.dof_at(i)};

    int along_path = 0;
    const Vec3<Real> at = side == 0 ? point : point + row.core.impulse + (origin - world.root(info.tree).X_WB.position);
    carry_to_root<Real>(model, world, body, torque, impulses_at<Real>(at, axes, side == 0 ? 1 : -1),
                        [&](int dof, Vec3<Real> y) {
                          side_entries[dense ? tree.place_of(dof) : along_path++] = {y, dof};
                        });
    if (dense) project_entries(world, tree, side_entries, response);
    side_entries += entries_towards(info, tree);
  }
  for (int e = 0; e < row.core.entries; ++e) response.A = add_square(response.A, fetch(entries[e]).y);
  return response;
}

template <Tier tier, class Real>
DROVES_INLINE void build_row(const Model<Real>& model, const World<Real>& world, int warm_starts, Row<Real>& row) {
  const bool is_contact = row.core.kind == RowKind::contact;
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
    complete_contact_row(model, response, axes, warm, least + response.noise, row);
  } else {
    complete_joint_row(response, warm, row);
  }
  row.core.earlier_impulse = row.core.impulse;
}

/// Completes the opened rows, a lane for each. Reads the factor; overwrites the bodies' scratch. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE void build_rows(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                              int warm_starts) {
  int used_entries = 0;
  for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
    Row<Real> row = mine ? fetch(world.row(i)) : Row<Real>{};
    const int entries = mine ? count_entries<tier>(model, row.body, row.other_body) : 0;
    row.core.first_entry = team.claim(entries, used_entries);
    row.core.entries = static_cast<std::uint16_t>(entries);
    if (!mine) return;
    build_row<tier>(model, world, warm_starts, row);
    world.row(i) = row;
  });
  team.sync();
}

}  // namespace droves::kernels
