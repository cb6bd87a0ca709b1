#pragma once

#include "kernels/dynamics/cholesky.hpp"

// Y = L^-T J^T is not zero only on the path from a body to its root. It is found by carrying unit impulses up that
// path: each dof takes its share, and passes the rest on.
namespace droves::kernels {

/// Unit impulses, as they reach a body: the six parts of one, or of three side by side if a Part is a Vec3.
template <class Part>
struct Impulses {
  Part parts[6];

  DROVES_INLINE Part& operator[](int k) { return parts[k]; }
};

template <class Real>
using UnitImpulses = Impulses<Vec3<Real>>;

template <class Real>
DROVES_INLINE UnitImpulses<Real> side_by_side(Spatial<Real> first, Spatial<Real> second, Spatial<Real> third) {
  UnitImpulses<Real> impulses;
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) impulses[k] = {first[k], second[k], third[k]};
  return impulses;
}

/// A joint's part of Y: `y` for a torque on the joint itself, and its share of the impulses that reach its body.
template <class Real, class Part>
DROVES_INLINE Part add_share(Part y, JointFactor<Real> factor, Impulses<Part> f) {
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) y = y + f[k] * factor.S[k];
  return y;
}

/// Leaves of the impulses what a joint with that part passes on to its parent.
template <class Real, class Part>
DROVES_INLINE void pass_on(Part y, JointFactor<Real> factor, Impulses<Part>& f) {
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) f[k] = f[k] - y * factor.U[k];
}

/// Along the three axes, at a point that is taken from the tree's origin.
template <class Real>
DROVES_INLINE UnitImpulses<Real> impulses_at(Vec3<Real> point, const Mat3<Real>& axes, Real sign) {
  const auto along = [&](Vec3<Real> axis) { return Spatial<Real>{axis * sign, cross(point, axis * sign)}; };
  return side_by_side<Real>(along(axes.x), along(axes.y), along(axes.z));
}

/// About the three axes.
template <class Real>
DROVES_INLINE UnitImpulses<Real> impulses_about(const Mat3<Real>& axes, Real sign) {
  return side_by_side<Real>({{}, axes.x * sign}, {{}, axes.y * sign}, {{}, axes.z * sign});
}

/// Calls `take(dof, y)` for each dof from `body` to its root. The first impulse also puts `torque` on the body's joint.
template <class Real, class Take>
DROVES_INLINE void carry_to_root(const Model<Real>& model, const World<Real>& world, int body, Real torque,
                                 UnitImpulses<Real> f, Take take) {
  Vec3<Real> y{torque == 0 ? 0 : torque * world.inverse_pivot(body), 0, 0};
  DROVES_DO_NOT_UNROLL
  for (; !model.is_root(body); body = model.bodies[body].parent) {
    const JointFactor<Real> factor = fetch(world.factor(body));
    y = add_share(y, factor, f);
    pass_on(y, factor, f);
    take(body, y);
    y = {};
  }
  const TreeInfo<Real> tree = fetch(model.trees[body - model.joints]);
  if (!tree.free()) return;
  const RootFactor<Real> factor = fetch(world.root_factor(body - model.joints));
  f = solve_transposed(factor.L, f);
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) take(tree.first_dof + k, f[k]);
}

/// The entries that a row needs for one of its bodies.
DROVES_INLINE int entries_towards(const BodyInfo& body, const Coupling& tree) {
  return tree.equalities > 0 && body.depth > 0 ? tree.dofs : body.depth;
}

}  // namespace droves::kernels
