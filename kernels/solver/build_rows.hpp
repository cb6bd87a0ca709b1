#pragma once

#include "kernels/dynamics/cholesky.hpp"
#include "kernels/solver/contact_row.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/warm_start.hpp"

// Y = L^-T J^T is not zero only on the path from a row's body to the root. It is found by carrying the row's unit
// impulses up that path: each joint takes its share, and passes the rest on.
namespace droves::kernels {

/// A row's three unit impulses, as they reach a body.
template <class Real>
struct UnitImpulses {
  Spatial<Real> along[3];
};

/// Collects a row's entries, and A = Y^T Y.
template <class Real>
struct EntryWriter {
  Entry<Real>* next;
  Sym3<Real> A;

  DROVES_INLINE void add(int dof, Vec3<Real> y) {
    *next++ = {y, dof};
    A = A + Sym3<Real>{y.x * y.x, y.y * y.y, y.z * y.z, y.x * y.y, y.x * y.z, y.y * y.z};
  }
};

/// Carries the impulses across one joint, on which the first of them also puts `torque`.
template <class Real>
DROVES_INLINE void pass_joint(const World<Real>& world, int joint, Real torque, UnitImpulses<Real>& impulses,
                              EntryWriter<Real>& writer) {
  const JointFactor<Real> factor = fetch(world.factor(joint));
  Spatial<Real>* f = impulses.along;
  const Vec3<Real> y{dot(factor.S, f[0]) + torque, dot(factor.S, f[1]), dot(factor.S, f[2])};
  f[0] = f[0] - factor.U * y.x;
  f[1] = f[1] - factor.U * y.y;
  f[2] = f[2] - factor.U * y.z;
  writer.add(joint, y);
}

template <class Real>
DROVES_INLINE void pass_root(const World<Real>& world, int tree, int first_dof, const UnitImpulses<Real>& impulses,
                             EntryWriter<Real>& writer) {
  const RootFactor<Real> factor = fetch(world.root_factor(tree));
  Spatial<Real> first = solve_transposed(factor.L, impulses.along[0]);
  Spatial<Real> second = solve_transposed(factor.L, impulses.along[1]);
  Spatial<Real> third = solve_transposed(factor.L, impulses.along[2]);
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) writer.add(first_dof + k, {first[k], second[k], third[k]});
}

template <class Real>
DROVES_INLINE UnitImpulses<Real> impulses_at(Vec3<Real> point, const Mat3<Real>& axes, Real sign) {
  const auto along = [&](Vec3<Real> axis) { return Spatial<Real>{axis * sign, cross(point, axis * sign)}; };
  return {{along(axes.x), along(axes.y), along(axes.z)}};
}

template <class Real>
DROVES_INLINE int count_entries(const Model<Real>& model, int body, int other_body) {
  return model.bodies[body].depth + (other_body == none ? 0 : model.bodies[other_body].depth);
}

template <class Real>
DROVES_INLINE void build_row(const Model<Real>& model, const World<Real>& world, int warm_starts, Row<Real>& row) {
  const bool is_contact = row.core.kind == RowKind::contact;
  const WarmStart<Real> warm = recall(world, warm_starts, row.id);
  const Mat3<Real> axes = is_contact ? axes_along(row.place.normal) : Mat3<Real>{};
  EntryWriter<Real> writer{world.entries(row.core.first_entry, row.core.entries), {}};
  Real least_mobility = boundless<Real>;

  // The first body is pushed along the axes, and the other against them.
  const Vec3<Real> origin = world.root(model.bodies[row.body].tree).X_WB.position;
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < (row.other_body == none ? 1 : 2); ++side) {
    int body = side == 0 ? row.body : row.other_body;
    const int t = model.bodies[body].tree;
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    const Vec3<Real> point = is_contact ? row.place.point + (origin - world.root(t).X_WB.position) : Vec3<Real>{};
    UnitImpulses<Real> impulses = impulses_at(point, axes, Real(side == 0 ? 1 : -1));
    Real torque = is_contact ? 0 : world.pivot(body);
    DROVES_DO_NOT_UNROLL
    for (; !model.is_root(body); body = model.bodies[body].parent) {
      pass_joint(world, body, torque, impulses, writer);
      torque = 0;
    }
    if (tree.free()) pass_root(world, t, tree.first_dof, impulses, writer);
    least_mobility = smaller(least_mobility, tree.least_mobility);
  }

  if (is_contact) {
    complete_contact_row(model, writer.A, axes, warm, least_mobility, row);
  } else {
    complete_joint_row(writer.A.xx, warm, row);
  }
  row.core.earlier_impulse = row.core.impulse;
}

/// Completes the opened rows, a lane for each. Reads the factor; overwrites the bodies' scratch. Returns synced.
template <class Team, class Real>
DROVES_INLINE void build_rows(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                              int warm_starts) {
  int used_entries = 0;
  for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
    Row<Real> row = mine ? fetch(world.row(i)) : Row<Real>{};
    const int entries = mine ? count_entries(model, row.body, row.other_body) : 0;
    row.core.first_entry = team.claim(entries, used_entries);
    row.core.entries = static_cast<std::uint16_t>(entries);
    if (!mine) return;
    build_row(model, world, warm_starts, row);
    world.row(i) = row;
  });
  team.sync();
}

}  // namespace droves::kernels
