#pragma once

#include "kernels/dynamics/kinematics.hpp"

namespace droves::kernels {

/// A world as the batch holds it, for looking at it where there is no team's scratch. It works out a body's motion
/// each time that it is asked, so it suits shallow trees.
template <class Real>
class StoredWorld : public WorldData<Real> {
 public:
  DROVES_INLINE StoredWorld(const WorldData<Real>& data, const Model<Real>& model)
      : WorldData<Real>(data),
        model_(model),
        q_(data.slice(data.batch().q, model.nq)),
        v_(data.slice(data.batch().v, model.nv)) {}

  [[nodiscard]] DROVES_INLINE JointState<Real> joint(int j) const {
    return {q_[model_.bodies[j].q_index], v_[model_.frames[j].v_index]};
  }

  [[nodiscard]] DROVES_INLINE RootState<Real> root(int t) const {
    const TreeInfo<Real>& tree = model_.trees[t];
    if (!tree.free()) return {this->value(model_.values.placements, t), {}};
    return {{Quat<Real>::load(q_ + tree.q_index + 3), Vec3<Real>::load(q_ + tree.q_index)},
            Spatial<Real>::load(v_ + tree.v_index)};
  }

  /// As `forward_kinematics` gives it, but for gravity's part in the acceleration.
  [[nodiscard]] DROVES_INLINE BodyMotion<Real> motion(int body) const {
    const int tree = model_.bodies[body].tree;
    BodyMotion<Real> motion = root_motion(root(tree), Vec3<Real>{});
    DROVES_DO_NOT_UNROLL
    for (int reached = model_.root_of(tree); reached != body;) {
      int child = body;
      while (model_.bodies[child].parent != reached) child = model_.bodies[child].parent;
      cross_joint(fetch(model_.frames[child]), joint(child), motion);
      reached = child;
    }
    return motion;
  }

 private:
  const Model<Real>& model_;
  const Real* q_;
  const Real* v_;
};

}  // namespace droves::kernels
