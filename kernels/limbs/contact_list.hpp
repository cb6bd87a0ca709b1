#pragma once

#include <cstring>

#include "kernels/collision/piece_sharing.hpp"

namespace droves::kernels {

/// What collision detection hands to the limb mapping's solver. Indices are whole Reals, so that lanes can carry them.
template <class Real>
struct alignas(record_alignment<Real>) LimbContact {
  ContactPoint<Real> at;
  Real body;  ///< the lane's own, if the contact is with the ground
  Real shape;
  Real other_shape;  ///< none for the ground
  Real feature;
};

/// One lane's list, for scalar code. The words of a contact lie in groups of 16 bytes.
template <class Real>
struct ContactList {
  static constexpr int group = 16 / sizeof(Real);

  Real* first;
  int word_stride, group_stride;
  int room;
  int count;  ///< goes on beyond the room

  DROVES_INLINE void add(RowId id, int body, const ContactPoint<Real>& at) {
    constexpr int words = sizeof(LimbContact<Real>) / sizeof(Real);
    const LimbContact<Real> contact{at, Real(body), Real(id.shape()), Real(id.other_shape()), Real(id.feature())};
    Real numbers[words];
    memcpy(numbers, &contact, sizeof(contact));
    if (count < room) {
      DROVES_UNROLL
      for (int i = 0; i < words; ++i)
        first[(count * (words / group) + i / group) * group_stride + i % group * word_stride] = numbers[i];
    }
    ++count;
  }
};

/// Where one world's robot is, for the narrow phase.
template <class Real>
struct RobotPlace {
  const Model<Real>& model;
  const Batch<Real>& batch;
  int world;
  RootState<Real> root;
  bool surged;
};

template <class Real>
struct MovingBody {
  BodyMotion<Real> motion;
  Spatial<Real> surge;  ///< see surge.hpp
};

template <class Real>
DROVES_INLINE MovingShape<Real> moving_shape(const RobotPlace<Real>& robot, int shape, const MovingBody<Real>& moving) {
  MovingShape<Real> placed(robot.model, WorldData<Real>(robot.batch, robot.world), shape, moving.motion, robot.root);
  placed.surge = at_point(moving.surge, placed.pose.position);
  return placed;
}

/// Shapes of any of a pack's lanes, as a group for piece_sharing.hpp.
template <class Team, class Real>
struct TerrainWork {
  static constexpr int most = most_in_group<Team>;

  MovingShape<Real> shapes[most];
  TerrainContacts<Real> found[most];
  int queue[ScratchLayout::queue_length];
  PostedPoint<Real> posted[32];
};

// The narrow phase is scalar code, and is compiled once for all sizes and packs (narrow_phase.hpp). A function that
// takes a list adds to it, and returns its new count.

/// Finds the contacts of the first `count` shapes. The whole team calls it, and it returns synced.
template <class Team, class Real>
DROVES_SEPARATE void collide_with_pieces(const Model<Real>& model, TerrainWork<Team, Real>& work, int count);

/// A shape of a body that is the lane's `body`, against the plane.
template <class Real>
DROVES_SEPARATE int collide_with_plane(const RobotPlace<Real>& robot, int shape, int body,
                                       const MovingBody<Real>& moving, ContactList<Real> list);

/// The pairs of shapes between two bodies, of which the first is the model's `body`.
template <class Real>
DROVES_SEPARATE int collide_bodies(const RobotPlace<Real>& robot, TableRange pairs, int body,
                                   const MovingBody<Real>& moving, const MovingBody<Real>& other,
                                   ContactList<Real> list);

}  // namespace droves::kernels
