#pragma once

#include "kernels/core/batch.hpp"
#include "kernels/core/model.hpp"

// A row is one block of up to three constraints. With M = L^T L and the row's Jacobian J, it keeps Y = L^-T J^T. The
// solver keeps w = L dv, so the row sees the change of velocity Y^T w, and its impulse adds Y impulse to w.
namespace droves::kernels {

enum class RowKind : std::uint8_t { contact, joint, spin };

/// What a row does to positions, beyond what the velocities at the end of the step do.
enum class RowEvent : std::uint8_t {
  nothing,
  bounce,   ///< a contact is hit within the step
  overlap,  ///< a contact or a joint's limit has been passed, and is to be left without gaining speed
};

/// Ids name the same constraint from step to step: kind (2 bits), two shapes (20 each) and a feature (22).
struct RowId {
  std::uint64_t bits;

  static DROVES_INLINE RowId of_contact(int shape, int other_shape, int feature) {
    return {static_cast<std::uint64_t>(shape) << 42U | static_cast<std::uint64_t>(other_shape + 1) << 22U |
            static_cast<std::uint64_t>(feature)};
  }
  static DROVES_INLINE RowId of_joint(int joint) { return {1ULL << 62U | static_cast<std::uint64_t>(joint)}; }

  /// Of the row that resists a contact's spinning and rolling.
  [[nodiscard]] DROVES_INLINE RowId spin() const { return {2ULL << 62U | bits}; }

  [[nodiscard]] DROVES_INLINE bool is_contact() const { return bits >> 62U == 0; }
  [[nodiscard]] DROVES_INLINE int feature() const { return static_cast<int>(bits & 0x3FFFFFU); }
  [[nodiscard]] DROVES_INLINE int shape() const { return static_cast<int>(bits >> 42U & 0xFFFFFU); }
  /// none for the ground.
  [[nodiscard]] DROVES_INLINE int other_shape() const { return static_cast<int>(bits >> 22U & 0xFFFFFU) - 1; }
};

struct TouchingLinks {
  int first;
  int second;  ///< none for the ground
};

template <class Real>
DROVES_INLINE TouchingLinks links_of(const Model<Real>& model, RowId id) {
  return {model.shapes[id.shape()].link, id.other_shape() == none ? none : model.shapes[id.other_shape()].link};
}

/// The geometry and the motion of a contact, which both mappings turn into the terms of a row.
template <class Real>
struct ContactPoint {
  Vec3<Real> point;   ///< from the origin of the first body's tree [m]
  Real gap;           ///< negative if they overlap [m]
  Vec3<Real> normal;  ///< unit, towards the first body
  Real friction;
  Vec3<Real> velocity;  ///< of the first body relative to the other, at the point, along `axes_along(normal)` [m/s]
  Real restitution;
};

/// What collision detection hands to the solver. One that resists spinning or rolling is listed a second time, under
/// the id of that row.
template <class Real>
struct alignas(16) Contact {
  RowId id;
  int body;
  int other_body;  ///< none for the ground
  ContactPoint<Real> at;
  Vec3<Real> spin;           ///< the angular velocity of `body` relative to the other, in world axes [rad/s]
  Real torsional_friction;   ///< [m]
  Real rolling_friction;     ///< [m]
  Real falling = 1;          ///< the multiple of gravity with which `body` falls relative to the other
  Vec3<Real> other_shift{};  ///< from the point to where the other body is pushed [m]
};

/// The part of Y that belongs to one dof.
template <class Real>
struct alignas(16) Entry {
  Vec3<Real> y;
  int dof;
};

/// How a row answers to impulses.
template <class Real>
struct Response {
  Sym3<Real> A;       ///< Y^T Y
  Vec3<Real> offset;  ///< the change of its velocity that equalities make, which Y^T w leaves out
  Real noise;         ///< what rounding may leave in A of a direction that equalities forbid
};

/// Parts are along the normal and the two tangents. A = Y^T Y.
template <class Real>
struct ContactTerms {
  Vec3<Real> bias;  ///< the relative velocity before the step, less the one wanted [m/s]
  Real friction;
  Real normal_mass;   ///< 1 / A_nn, or less where friction is strongly coupled to it [kg]
  Real tangent_mass;  ///< 1 / the largest eigenvalue of the tangents' block of A [kg]
  Real coupling[2];   ///< A_tn [1/kg]
};

/// Parts are about the normal and the two tangents of the contact in the row before.
template <class Real>
struct SpinTerms {
  Vec3<Real> bias;        ///< the relative angular velocity before the step [rad/s]
  Real rolling_friction;  ///< [m]
  Real normal_inertia;    ///< as ContactTerms::normal_mass [kg m^2]
  Real tangent_inertia;
  Real torsional_friction;  ///< [m]
};

/// A joint's row has one direction and three impulses: those of its drive, its friction and its limits.
template <class Real>
struct JointTerms {
  Real velocity;        ///< before the step [rad/s]
  Real mobility;        ///< Y^T Y [1/(kg m^2)]
  Real inertia;         ///< its inverse
  Real drive_impulse;   ///< what the drive gives if nothing else changes the velocity [N m s]
  Real drive_gain;      ///< how much less it gives for each rad/s that something else adds [kg m^2]
  Real effort;          ///< the drive's largest impulse; 0 if the drive is not in this row [N m s]
  Real velocity_limit;  ///< [rad/s]
  Real friction;        ///< the largest impulse [N m s]
};

template <class Real>
struct ContactPlace {
  Vec3<Real> point;  ///< from the origin of the first body's tree, world axes [m]
  union {
    Real impact;   ///< of a bounce: for this fraction of the step the bodies move as they did before it
    Real overlap;  ///< of an overlap: beyond what is allowed [m]
  };
  Vec3<Real> normal;  ///< unit, towards the first body
  Real slip[2];       ///< as in WarmStart
};

/// What a joint's row needs late in a relaxation.
template <class Real>
struct JointRange {
  Real lowest, highest;  ///< the velocities that keep it within its limits [rad/s]
  Real droop;            ///< the speed that its motor loses for each unit of impulse [1/(kg m^2)]
  Real motor_inertia;    ///< 1 / (mobility + droop)
  Real softening;        ///< 1 / (1 + drive_gain * mobility)
  Real overlap;          ///< how far it is below its lower limit, or if negative above the upper one [rad]
};

/// What every sweep reads of a row.
template <class Real>
struct alignas(record_alignment<Real>) RowCore {
  Vec3<Real> impulse;
  int first_entry;
  Vec3<Real> earlier_impulse;  ///< one sweep back, for momentum
  std::uint16_t entries;
  RowKind kind;
  RowEvent event;
  union {
    ContactTerms<Real> contact;
    JointTerms<Real> joint;
    SpinTerms<Real> spin;
  };
};

template <class Real>
struct alignas(record_alignment<Real>) Row {
  RowCore<Real> core;
  union {
    ContactPlace<Real> place;
    JointRange<Real> range;
  };
  std::int16_t body;
  std::int16_t other_body;  ///< none for the ground and for a joint
  RowId id;
};

template <class Real>
DROVES_INLINE bool joins_moving_trees(const Model<Real>& model, const Row<Real>& row) {
  if (row.other_body == none) return false;
  const BodyInfo& other = model.bodies[row.other_body];
  return other.depth > 0 && other.tree != model.bodies[row.body].tree;
}

}  // namespace droves::kernels
