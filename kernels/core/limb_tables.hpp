#pragma once

#include "kernels/core/records.hpp"

// A robot as a trunk with limbs. The trunk is the root and a chain of joints from it, the spine; a limb is a chain that
// hangs from a body of the trunk. Each limb has a lane, which numbers what it sees in its own way: joints are those of
// the spine and then its own, body 0 is the root, and body j + 1 is the one that joint j moves. Spine and limbs are
// padded to their size with joints that cannot move and bodies that weigh nothing.
namespace droves::kernels {

/// A size of robot for which the limb mapping is compiled.
struct LimbSize {
  int limbs;   ///< lanes for a world
  int spine;   ///< joints in the trunk
  int length;  ///< joints in a limb
};

/// A robot takes the first that holds it.
inline constexpr LimbSize limb_sizes[]{{4, 0, 3}, {1, 0, 7}, {4, 1, 6}, {4, 3, 7}, {8, 3, 7}};
inline constexpr int limb_size_count = sizeof(limb_sizes) / sizeof(LimbSize);
inline constexpr int most_limb_bodies = 11;
/// For each limb. The shapes that would need more are solids.
inline constexpr int most_ground_probes = 192;

/// Whether its limbs are long enough to gain from a sole (limbs/sole.hpp).
constexpr bool has_soles(LimbSize size) { return size.limbs > 1 && size.length > 3; }

/// A range of a table.
struct TableRange {
  int first, count;
};

/// Its first two are as in JointCoupling.
template <class Real>
struct alignas(record_alignment<Real>) LimbJoint {
  Real hanging;
  Real safe_turn;
  IntegerOf<Real> index;       ///< of the body in the model, or none for padding
  IntegerOf<Real> attachment;  ///< the body of the trunk from which the limb hangs
  IntegerOf<Real> sole;        ///< the body that is the limb's, or none
};

/// A capsule, in B, that holds one shape or all of a body's.
template <class Real>
struct alignas(record_alignment<Real>) LimbBound {
  Vec3<Real> from;
  Real radius;  ///< hugely negative if there is nothing
  Vec3<Real> to;
  Real shape;  ///< or none
};

/// A sphere, an end of a capsule or a corner of a box: all of that shape that can touch the plane.
template <class Real>
struct alignas(record_alignment<Real>) GroundProbe {
  Vec3<Real> centre;  ///< in B
  Real radius;        ///< hugely negative if there is nothing
  Real shape;
  Real feature;
  Real friction, restitution;  ///< unless they vary by world
};

/// All that a lane knows of one of its bodies, and of the joint that moves it.
template <class Real>
struct alignas(16) LimbBody {
  JointFrame<Real> frame;
  JointSettings<Real> settings;  ///< unless they vary by world
  BodyInertia<Real> inertia;     ///< likewise
  LimbBound<Real> bound;
  LimbJoint<Real> coupling;
};

/// Each of some limbs looks whether its `body` comes near the `other_body` of limb number (its own xor `flip`).
struct alignas(16) BodyPairTest {
  int body, other_body;
  int flip;
  unsigned limbs;  ///< a bit for each that does
};

/// Which lane has a shape's body, and as which of its own.
struct alignas(8) LimbPlace {
  int limb, body;
};

/// Those with a width of `limbs` have an entry for each limb, side by side.
template <class Real>
struct LimbTables {
  int size = none;  ///< in `limb_sizes`; none if the team mapping takes every step

  bool floating = false;
  bool has_narrow_phase = false;  ///< there are solids or pairs
  JointRole role = JointRole::coupled;
  Real least_mobility = 0;  ///< as in TreeInfo
  Real weight_share = 1;
  unsigned branchings = 0;  ///< a bit for each body of the trunk from which a limb hangs
  int trunk_limb = 0;       ///< hangs from the trunk's last body, and stands for the trunk where one lane must

  TableRange probes_of[most_limb_bodies]{};  ///< by body
  TableRange solids_of[most_limb_bodies]{};  ///< by body

  Table<LimbBody<Real>> bodies;     ///< (bodies, limbs)
  Table<GroundProbe<Real>> probes;  ///< (any, limbs); all limbs have the trunk's
  Table<LimbBound<Real>>
      solids;  ///< (any, limbs): the other shapes that can touch the ground; the trunk's are dealt out
  Table<BodyPairTest> tests;
  Table<TableRange> tested_pairs;  ///< (tests, limbs), in `pairs`
  Table<ShapePair> pairs;          ///< the model's, in that order
  Table<LimbPlace> places;         ///< (shapes)
};

}  // namespace droves::kernels
