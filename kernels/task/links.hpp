#pragma once

#include "kernels/episode/tile.hpp"
#include "kernels/sensors/motion.hpp"
#include "kernels/task/task.hpp"

// Where links are, and the numbers that a vector or a rotation gives as signals. All of it reads the bodies' motions.
namespace droves::kernels {

/// X_WL.
template <class Real, class Source>
DROVES_INLINE Pose<Real> link_pose(const Model<Real>& model, const Source& world, int index) {
  const LinkFrame<Real>& link = model.links[index];
  const Pose<Real> pose = world.motion(link.body).pose * link.X_BL;
  return {pose.rotation, world.root(model.bodies[link.body].tree).X_WB.position + pose.position};
}

template <class Real>
DROVES_INLINE Real height_above_ground(const Model<Real>& model, Vec3<Real> p_W) {
  return p_W.z - model.terrain.height_at(p_W.x, p_W.y);
}

template <class Real>
DROVES_INLINE Real part_of(Vec3<Real> vector, int part) {
  if (part < length_part) return part == 0 ? vector.x : part == 1 ? vector.y : vector.z;
  return norm(Vec3<Real>{vector.x, vector.y, part == length_part ? vector.z : 0});
}

template <class Real>
DROVES_INLINE Real part_of(Quat<Real> rotation, int part) {
  if (rotation.w < 0) rotation = rotation * Real(-1);
  if (part < RotationPart::axes) return part == 3 ? rotation.w : part_of(rotation.xyz, part);
  if (part >= RotationPart::vector) return part_of(logarithm(rotation), part - RotationPart::vector);
  const bool is_first = part < RotationPart::axes + 3;
  return part_of(rotate(rotation, Vec3<Real>{is_first ? Real(1) : 0, is_first ? 0 : Real(1), 0}),
                 (part - RotationPart::axes) % 3);
}

/// What a task's positions in the world count from.
template <class Real, class Source>
DROVES_INLINE Vec3<Real> task_origin(const Episode<Real, Source>& episode) {
  if (episode.model.terrain.starts.size == 0) return {};
  return tile_centre(episode.model, episode.world, episode.samples());
}

/// X_WO of a signal's frame: a link, or none for the world's axes at the task's origin.
template <class Real, class Source>
DROVES_INLINE Pose<Real> frame_pose(const Episode<Real, Source>& episode, int link) {
  return link == none ? Pose<Real>{{{}, 1}, task_origin(episode)} : link_pose(episode.model, episode.world, link);
}

template <class Real, class Source>
DROVES_INLINE int tree_of_link(const Episode<Real, Source>& episode, int link) {
  return episode.model.bodies[episode.model.links[link].body].tree;
}

}  // namespace droves::kernels
