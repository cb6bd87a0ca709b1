#pragma once

#include "kernels/core/rotation.hpp"

namespace droves::kernels {

/// The poses from which an image is made, as a row of numbers. Positions are from a point near the camera, which keeps
/// f32 accurate far from the world's origin.
template <class Real>
struct Snapshot {
  static constexpr int frame_at = 0, origin_at = 1, poses_at = 4, pose_size = 7;
  static constexpr std::uint32_t frames = 1U << 24U;  ///< their count wraps around, so that f32 holds it exactly

  Real* numbers;

  static DROVES_INLINE int size(int poses) { return poses_at + pose_size * poses; }

  [[nodiscard]] DROVES_INLINE std::uint32_t frame() const {
    return numbers[frame_at] > 0 && numbers[frame_at] < frames ? static_cast<std::uint32_t>(numbers[frame_at]) : 0;
  }
  [[nodiscard]] DROVES_INLINE Vec3<Real> origin() const {
    const Vec3<Real> point = Vec3<Real>::load(numbers + origin_at);
    if (within(point, boundless<Real>)) return point;
    return {};
  }
  [[nodiscard]] DROVES_INLINE Pose<Real> pose(int index) const {
    return {Quat<Real>::load(numbers + size(index) + 3), Vec3<Real>::load(numbers + size(index))};
  }

  DROVES_INLINE void set_head(std::uint32_t frame, Vec3<Real> origin) const {
    numbers[frame_at] = static_cast<Real>(frame % frames);
    origin.store(numbers + origin_at);
  }
  DROVES_INLINE void set_pose(int index, const Pose<Real>& pose) const {
    pose.position.store(numbers + size(index));
    pose.rotation.store(numbers + size(index) + 3);
  }
};

}  // namespace droves::kernels
