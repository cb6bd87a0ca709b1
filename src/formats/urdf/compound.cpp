#include "formats/urdf/compound.hpp"

namespace droves::scene {
namespace {

Joint part_of(Joint whole, JointKind kind, int named_axis, const Eigen::Vector3d& axis) {
  whole.name += kind == JointKind::revolute ? "_r" : "_";
  whole.name += "xyz"[named_axis];
  whole.kind = kind;
  whole.axis = axis;
  return whole;
}

}  // namespace

std::vector<Joint> planar_parts(const Joint& whole) {
  // A slanted plane takes the names of the nearest upright one.
  const Eigen::Vector3d& normal = whole.axis;
  int nearest = 0;
  normal.cwiseAbs().maxCoeff(&nearest);
  const int first = nearest == 0 ? 1 : 0;
  const int second = nearest == 2 ? 1 : 2;
  const Eigen::Vector3d along = (Eigen::Vector3d::Unit(first) - normal[first] * normal).normalized();
  Eigen::Vector3d across = normal.cross(along);
  if (across[second] < 0) across = -across;
  return {part_of(whole, JointKind::prismatic, first, along), part_of(whole, JointKind::prismatic, second, across),
          part_of(whole, JointKind::revolute, nearest, normal)};
}

std::vector<Joint> floating_parts(const Joint& whole) {
  std::vector<Joint> parts;
  for (const JointKind kind : {JointKind::prismatic, JointKind::revolute}) {
    for (int axis = 0; axis < 3; ++axis) parts.push_back(part_of(whole, kind, axis, Eigen::Vector3d::Unit(axis)));
  }
  return parts;
}

}  // namespace droves::scene
