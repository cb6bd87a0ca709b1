#pragma once

#include "kernels/collision/capsules.hpp"
#include "kernels/dynamics/tracks.hpp"
#include "kernels/limbs/contact_list.hpp"

// What the lanes of a pack keep in memory. A `Cell` holds one record for each lane.
namespace droves::kernels {

template <class Real>
struct alignas(record_alignment<Real>) LimbJointState {
  Real position, velocity;
  Real target, force;  ///< as in Command

  [[nodiscard]] DROVES_INLINE JointState<Real> state() const { return {position, velocity}; }
  [[nodiscard]] DROVES_INLINE Command<Real> command() const { return {target, force}; }
};

template <class Real, int joints>
struct alignas(record_alignment<Real>) LimbRoundoffs {
  JointState<Real> elements[joints];
};

/// A joint's numbers in the solve.
template <class Real>
struct alignas(record_alignment<Real>) LimbPivot {
  Real inverse_pivot;
  Real w;
  Real dv;
  Real shift;  ///< of its position, beyond what its velocity gives
};

/// Of each joint and body. On a GPU it is in shared memory.
template <class Pack, int joints>
struct LimbFastScratch {
  template <template <class> class Record>
  using Cell = typename Pack::template Cell<Record<typename Pack::Real>>;

  struct Joint {
    Cell<JointFactor> factor;
    Cell<LimbPivot> pivot;
  };
  /// Eliminating a body's joint overwrites its motion.
  union Body {
    Cell<BodyMotion> motion;
    Joint eliminated;
  };

  Cell<LimbJointState> states[joints];
  typename Pack::template Cell<LimbRoundoffs<typename Pack::Real, joints>> roundoffs;
  Body bodies[1 + joints];

  DROVES_INLINE Cell<BodyMotion>& motion(int body) { return bodies[body].motion; }
  DROVES_INLINE Cell<JointFactor>& factor(int j) { return bodies[j + 1].eliminated.factor; }
  DROVES_INLINE Cell<LimbPivot>& pivot(int j) { return bodies[j + 1].eliminated.pivot; }
};

/// A contact's row. Y has the dofs of the root, and then the lane's joints.
template <class Real, int dofs>
struct alignas(record_alignment<Real>) LimbContactRow {
  ContactTerms<Real> terms;
  Vec3<Real> y[dofs];
  Real slip[2];  ///< as in WarmStart
  Real impact;   ///< as in Landing
  Real overlap;  ///< what is left to be pushed out [m]
};

/// That of a contact of a sole (sole.hpp).
template <class Real>
struct alignas(record_alignment<Real>) SoleRow {
  ContactTerms<Real> terms;
  Vec3<Real> lever;  ///< from the point about which the sole's Y is taken
  Vec3<Real> normal;
  Real slip[2];
  Real impact;
  Real overlap;
};

/// Y for three of a sole's directions.
template <class Real, int dofs>
struct alignas(record_alignment<Real>) SolePath {
  Vec3<Real> y[dofs];
};

template <class Real>
struct alignas(record_alignment<Real>) SoleResponse {
  Triangle6<Real> mobility;
};

/// All of a joint's row but Y.
template <class Real>
struct alignas(record_alignment<Real>) LimbJointTerms {
  JointTerms<Real> terms;
  JointRange<Real> range;
  Real body;   ///< the lane's own, which the joint moves
  Real joint;  ///< the model's
};

template <class Real, int dofs>
struct alignas(record_alignment<Real>) LimbJointPath {
  Real y[dofs];
};

template <class Real>
struct alignas(record_alignment<Real>) RowImpulse {
  Vec3<Real> now;
  Vec3<Real> earlier;  ///< one sweep back, for momentum
};

/// What a dv does to a body, and to the joint that moves it.
template <class Real>
struct alignas(record_alignment<Real>) LimbChange {
  Spatial<Real> body;
  Real joint;
  Real shift = 0;  ///< as in LimbPivot
};

/// Of each contact and row, and for the rare steps. A world that has more contacts than fit hands that step to a team.
template <class Pack, int joints>
struct LimbScratch {
  using Real = typename Pack::Real;
  template <class Record>
  using Cell = typename Pack::template Cell<Record>;
  static constexpr int dofs = 6 + joints;
  static constexpr int most_own = 24;
  static constexpr int most_shared = 16;

  Cell<LimbContact<Real>> contacts[most_own];  ///< of the limb with the ground
  Cell<LimbContactRow<Real, dofs>> rows[most_own];
  Cell<RowImpulse<Real>> impulses[most_own];

  Cell<LimbContact<Real>> sole_contacts[most_own];
  Cell<SoleRow<Real>> sole_rows[most_own];
  Cell<RowImpulse<Real>> sole_impulses[most_own];
  Cell<SolePath<Real, dofs>> sole_paths[2];  ///< linear and angular
  Cell<SoleResponse<Real>> sole_response;

  Cell<LimbJointTerms<Real>> joint_terms[joints];
  Cell<LimbJointPath<Real, dofs>> joint_paths[joints];
  Cell<RowImpulse<Real>> joint_impulses[joints];

  Cell<LimbContact<Real>> found[most_shared];  ///< shared ones that this lane has found, before the others know
  Cell<LimbContact<Real>> shared_contacts[most_shared];  ///< of the trunk, or between two bodies; the same in all lanes
  Cell<LimbContactRow<Real, dofs>> shared_rows[most_shared];
  Cell<RowImpulse<Real>> shared_impulses[most_shared];

  Cell<SweptCapsule<Real>> capsules[1 + joints];  ///< around each body
  Cell<LimbChange<Real>> surges[1 + joints];      ///< see surge.hpp
  Cell<LimbChange<Real>> changes[1 + joints];     ///< of the Euler step, during substeps
  Cell<JointTrack<Real>> tracks[joints];

  alignas(128) TerrainWork<typename Pack::WholeTeam, typename Pack::Scalar> terrain;  ///< see `as_one_team`
};

}  // namespace droves::kernels
