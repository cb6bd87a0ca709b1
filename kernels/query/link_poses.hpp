#pragma once

#include "kernels/query/common.hpp"

namespace droves::kernels {

template <class Real>
struct LinkPosesJob {
  Real* poses;  ///< (worlds, links, 7)

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    for_each(team, world.present() ? model.listed_links.size : 0, [&](int l) {
      const LinkFrame<Real> link = model.links[model.listed_links[l]];
      const Pose<Real> pose = world.body(link.body).motion.pose * link.X_BL;
      Real* out = world.slice(poses, 7 * model.listed_links.size) + 7 * l;
      (world.root(model.bodies[link.body].tree).X_WB.position + pose.position).store(out);
      pose.rotation.store(out + 3);
    });
  }
};

}  // namespace droves::kernels
