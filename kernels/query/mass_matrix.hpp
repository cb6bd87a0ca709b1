#pragma once

#include "kernels/query/common.hpp"

namespace droves::kernels {

/// Writes M, or its factor L, as a dense matrix. In both, a joint's row is S_a . U_k along its ancestors a; for M, U_k
/// is the momentum that joint k gives to all below it, taken as one rigid body.
template <class Real>
struct MassMatrixJob {
  Real* matrices;  ///< (worlds, nv, nv)
  bool factor;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    if (factor) {
      factorize_mass<Team, Real>(team, model, world, 0, [](int /*v_index*/) { return Real(0); });
    } else {
      body_loads(team, model, world, /*stepping=*/false);
      sum_composite_bodies(team, model, world);
    }
    Real* matrix = cleared(team, world, matrices, model.nv * model.nv);
    if (!world.present()) return;

    const auto put = [&](int row, int column, Real value) {
      matrix[row * model.nv + column] = value;
      if (!factor) matrix[column * model.nv + row] = value;
    };
    for_each(team, model.joints, [&](int joint) { write_joint_row(model, world, joint, put); });
    for_each(team, model.trees.size, [&](int t) {
      const TreeInfo<Real> tree = model.trees[t];
      const Triangle6<Real>& block = world.root_factor(t).L;
      for (int i = 0; i < (tree.free() ? 6 : 0); ++i) {
        for (int j = 0; j < i; ++j) put(tree.v_index + i, tree.v_index + j, block(i, j));
        put(tree.v_index + i, tree.v_index + i, factor ? 1 / block(i, i) : block(i, i));
      }
    });
  }

 private:
  /// Leaves each joint's U, its `diagonal` entry, and each root's block.
  template <class Team>
  static DROVES_INLINE void sum_composite_bodies(Team team, const Model<Real>& model, const World<Real>& world) {
    leaves_to_root<Team, Real>(
        team, model, world, 0,
        [&](int joint, const ArticulatedBody<Real>& subtree) {
          JointFactor<Real>& row = world.factor(joint);
          row.U = subtree.inertia * row.S;
          world.diagonal(joint) = dot(row.S, row.U) + world.value(model.values.settings, joint).armature;
        },
        [&](int tree, int /*first_dof*/, const ArticulatedBody<Real>& whole) {
          world.root_factor(tree) = {whole.inertia};
        });
  }

  template <class Put>
  DROVES_INLINE void write_joint_row(const Model<Real>& model, const World<Real>& world, int joint, Put put) const {
    const int row = model.frames[joint].v_index;
    Spatial<Real> U = world.factor(joint).U;
    put(row, row, factor ? 1 / world.inverse_pivot(joint) : world.diagonal(joint));
    for (int a = model.bodies[joint].parent; !model.is_root(a); a = model.bodies[a].parent) {
      const Real product = dot(world.factor(a).S, U);
      put(row, model.frames[a].v_index, factor ? product / world.inverse_pivot(a) : product);
    }
    const TreeInfo<Real> tree = model.trees[model.bodies[joint].tree];
    if (!tree.free()) return;
    DROVES_UNROLL
    for (int k = 0; k < 6; ++k) put(row, tree.v_index + k, U[k]);
  }
};

}  // namespace droves::kernels
