#pragma once

#include "kernels/dynamics/cholesky.hpp"

// Y = L^-T J^T is not zero only on the path from a body to its root. It is found by carrying unit impulses up that
// path: each dof takes its share, and passes the rest on.
namespace droves::kernels {

/// Three unit impulses, as they reach a body.
template <class Real>
struct UnitImpulses {
  Spatial<Real> along[3];
};

/// Along the three axes, at a point that is taken from the tree's origin.
template <class Real>
DROVES_INLINE UnitImpulses<Real> impulses_at(Vec3<Real> point, const Mat3<Real>& axes, Real sign) {
  const auto along = [&](Vec3<Real> axis) { return Spatial<Real>{axis * sign, cross(point, axis * sign)}; };
  return {{along(axes.x), along(axes.y), along(axes.z)}};
}

/// Calls `take(dof, y)` for each dof from `body` to its root. The first impulse also puts `torque` on the body's joint.
template <class Real, class Take>
DROVES_INLINE void carry_to_root(const Model<Real>& model, const World<Real>& world, int body, Real torque,
                                 UnitImpulses<Real> impulses, Take take) {
  Spatial<Real>* f = impulses.along;
  Real own_share = torque == 0 ? 0 : torque * world.pivot(body);
  DROVES_DO_NOT_UNROLL
  for (; !model.is_root(body); body = model.bodies[body].parent) {
    const JointFactor<Real> factor = fetch(world.factor(body));
    const Vec3<Real> y{dot(factor.S, f[0]) + own_share, dot(factor.S, f[1]), dot(factor.S, f[2])};
    f[0] = f[0] - factor.U * y.x;
    f[1] = f[1] - factor.U * y.y;
    f[2] = f[2] - factor.U * y.z;
    take(body, y);
    own_share = 0;
  }

  const TreeInfo<Real> tree = fetch(model.trees[body - model.joints]);
  if (!tree.free()) return;
  const RootFactor<Real> factor = fetch(world.root_factor(body - model.joints));
  Spatial<Real> first = solve_transposed(factor.L, f[0]);
  Spatial<Real> second = solve_transposed(factor.L, f[1]);
  Spatial<Real> third = solve_transposed(factor.L, f[2]);
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) take(tree.first_dof + k, Vec3<Real>{first[k], second[k], third[k]});
}

/// The entries that a row needs for one of its bodies.
DROVES_INLINE int entries_towards(const BodyInfo& body, const Coupling& tree) {
  return tree.equalities > 0 && body.depth > 0 ? tree.dofs : body.depth;
}

}  // namespace droves::kernels
