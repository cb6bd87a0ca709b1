#pragma once

#include "kernels/core/joint_coefficients.hpp"
#include "kernels/core/rotation.hpp"
#include "kernels/core/shape.hpp"
#include "kernels/core/table.hpp"

// The records in the flat model's tables.
//
// A body is a link with all that is welded to it. Body j, for j < joints, is the one that joint j moves; body
// joints + t is the root of tree t. Frames: W is the world, B a body, P its parent body, L a link, S a shape.
// Units are those of a revolute joint; read m and N for a prismatic one. Records are aligned for 16-byte loads.
namespace droves::kernels {

/// The most entries that a short row has: enough for a humanoid's hand.
inline constexpr int short_row_length = 16;

template <class Real>
struct alignas(16) TreeInfo {
  int q_index;       ///< of the root in `q`; none if the root is fixed
  int v_index;       ///< of the root in `v`
  int first_dof;     ///< of the root's six, in the step's order: all joints, then the free roots
  int first_branch;  ///< the chains that hang from the root
  int branches;
  Real least_mobility;  ///< a contact that yields less than this cannot be moved by the tree [1/kg]
  Real weight_share;    ///< of gravity that a step lets act on it
  bool anchored;        ///< a loop ties it to the world

  [[nodiscard]] DROVES_INLINE bool free() const { return q_index != none; }
  /// A single free body.
  [[nodiscard]] DROVES_INLINE bool lone() const { return free() && branches == 0; }
  /// A floating base with joints.
  [[nodiscard]] DROVES_INLINE bool floats() const { return free() && branches > 0; }
  [[nodiscard]] DROVES_INLINE bool can_fly() const { return floats() && !anchored; }
};

struct alignas(16) BodyInfo {
  int parent;  ///< a body; none for a root
  int tree;
  int depth;    ///< dofs from the world to this body, its own included
  int q_index;  ///< of its joint
};

/// Where a joint sits and how it moves.
template <class Real>
struct alignas(record_alignment<Real>) JointFrame {
  Quat<Real> at_zero;       ///< the child's axes in the parent's, at angle 0
  Quat<Real> at_half_turn;  ///< the same at angle pi; any other angle blends the two
  Vec3<Real> p_PB;          ///< [m]
  Real slides;              ///< 1 if prismatic, 0 if revolute
  Vec3<Real> axis;          ///< unit, in the child's axes
  IntegerOf<Real> v_index;
};

/// How the Coriolis forces of a joint's motion can act.
enum class JointRole : int {
  isolated,  ///< there are none, as every joint of its tree is on the fixed base
  tied,      ///< it follows others, as a mimic or in a tree with loops
  coupled,
};

/// What decides whether an Euler step does justice to a joint's motion.
template <class Real>
struct alignas(16) JointCoupling {
  JointRole role;
  Real hanging;    ///< the nominal mass that each joint on its body carries, times its distance from this one [kg m]
  Real safe_turn;  ///< if it turns no further than this unforeseen, no shape passes the middle of another [rad]
};

template <class Real>
struct CommandRange {
  Real lowest, highest;
};

/// What a lane does in one tick of a pass over the trees. A tree is cut into chains, and a lane follows a chain from
/// tick to tick with the neighbouring body's result in its registers.
struct alignas(8) Visit {
  std::int16_t body;          ///< none if the lane idles
  std::int16_t chain;         ///< the chain that starts at this body, or none
  std::int16_t first_branch;  ///< the other chains that hang from this body
  std::int16_t branches;
};

struct Schedule {
  Table<Visit> visits;  ///< (ticks, width); a body comes later than its parent
  int ticks = 0;
  int width = 1;  ///< at most the team's lanes

  [[nodiscard]] DROVES_INLINE const Visit& at(int tick, int lane) const { return visits[tick * width + lane]; }
};

template <class Real>
struct LinkFrame {
  Pose<Real> X_BL;
  int body;
  int listed;        ///< its place among the links that users see, or none
  int next_in_body;  ///< or none
};

/// follower = multiplier * leader + offset.
template <class Real>
struct Mimic {
  int follower, leader;
  Real multiplier, offset;
};

/// Holds a point of one body on a point of another of the same tree, or of the world: three equalities.
template <class Real>
struct Loop {
  int body, other_body;           ///< the other is none for the world
  Vec3<Real> point, other_point;  ///< each in its body [m]
  int anchor = none;              ///< a fixed tree whose root stands for the world
};

/// The equalities of a tree: its mimics, then its loops. They tie all its dofs together, so its rows have an entry for
/// each: joints, then root.
struct Coupling {
  int first_joint;
  int joints;
  int first_root_dof;
  int dofs;
  int first_mimic;
  int mimics;
  int first_loop;
  int equalities;
  int first_number;  ///< of its (equalities, dofs + 1) in World::basis

  [[nodiscard]] DROVES_INLINE int loops() const { return (equalities - mimics) / 3; }
  [[nodiscard]] DROVES_INLINE int dof_at(int i) const {
    return i < joints ? first_joint + i : first_root_dof + i - joints;
  }
  [[nodiscard]] DROVES_INLINE int place_of(int dof) const {
    return dof < first_joint + joints ? dof - first_joint : dof - first_root_dof + joints;
  }
};

template <class Real>
struct alignas(record_alignment<Real>) Environment {
  Vec3<Real> gravity;  ///< [m/s^2]
  Real control_scale;  ///< [rad]
};

template <class Real>
struct alignas(record_alignment<Real>) BodyInertia {
  Real mass;              ///< [kg]
  Vec3<Real> com;         ///< in B [m]
  Sym3<Real> rotational;  ///< about the centre of mass, in B's axes [kg m^2]
};

template <class Real>
struct alignas(record_alignment<Real>) JointSettings : JointCoefficients<Real> {
  Real droop;  ///< the speed that a DC motor loses for each unit of torque; 0 for a flat torque curve [rad/(s N m)]
  IntegerOf<Real> delay;  ///< of its commands [steps]
  Real rest;              ///< the target after a reset [rad]
};

}  // namespace droves::kernels
