#pragma once

#include "kernels/core/random.hpp"
#include "kernels/core/vector.hpp"

namespace droves::kernels {

/// What a constraint that pushed in the last step leaves for the next.
template <class Real>
struct alignas(16) WarmStart {
  std::uint64_t id;
  Real slip[2];        ///< of a sticking contact from its anchor, along its tangents [m]
  Vec3<Real> impulse;  ///< a contact's on its first shape, in world axes [N s]; a joint's three parts
};

/// Where the contact of a warm start was, for the sensors.
template <class Real>
struct ContactSite {
  Vec3<Real> point;   ///< from where the origin of its first shape's tree was before the step, in world axes [m]
  Vec3<Real> normal;  ///< unit, towards that shape
};

/// A status bit that users never see: a study has ended this world early, and it stands still like one that has failed.
inline constexpr std::uint32_t stopped = 1U << 31U;

struct Counters {
  std::uint32_t action;  ///< actions of the config's control in this episode
  int action_age;        ///< steps under control since the last of them
  int warm_starts;
  int newest_command;  ///< its place in the history
};

/// What the next step must find of a jointed tree that touches nothing. All zeros mean that nothing is known.
template <class Real>
struct Flight {
  Vec3<Real> com;               ///< from the tree's origin, in world axes [m]
  Vec3<Real> com_velocity;      ///< less the origin's [m/s]
  Vec3<Real> angular_momentum;  ///< about the centre of mass [kg m^2/s]
  Real mass;                    ///< 0 while the rest is not known [kg]
  IntegerOf<Real> age;          ///< negative for a while after a touch, and then the steps since [steps]
};

/// Each is (worlds, joints).
template <class Real>
struct Commands {
  Real* target = nullptr;
  Real* velocity_target = nullptr;
  Real* force = nullptr;
};

/// All that is kept between launches. Every array has the world as its first axis.
template <class Real>
struct Batch {
  int worlds = 0;
  std::uint32_t first_world = 0;  ///< the index by which world 0 gets its random numbers
  int warm_capacity = 0;

  Real* q = nullptr;                ///< (nq)
  Real* v = nullptr;                ///< (nv)
  Commands<Real> given;             ///< as users write them
  Commands<Real> applied;           ///< as they reach the drives; the same arrays if nothing is delayed
  Real* command_history = nullptr;  ///< (longest delay + 1, 3, joints), if anything is
  Real* external_force = nullptr;   ///< (listed links, 6), once a user has asked for it
  Real* residual = nullptr;         ///< (1)
  std::uint32_t* status = nullptr;  ///< (1)
  Real* last_good = nullptr;        ///< (nq + nv): q and v to fall back on if a user writes nonsense to them
  Real* roundoff = nullptr;         ///< (nq + nv): what rounding has left out of `last_good`
  Flight<Real>* flights = nullptr;  ///< (trees), if any is free and has joints
  Real* euler_error = nullptr;      ///< (1): the fraction by which Euler steps may have changed undamped joints' energy
  std::uint32_t* unsettled_steps = nullptr;       ///< (1): those of this episode that the solver did not finish
  Real* samples = nullptr;                        ///< (draws)
  RandomKey* keys = nullptr;                      ///< (1): of the episode; a copied world has its original's
  const std::uint32_t* terrain_levels = nullptr;  ///< (1), under a curriculum: where the next reset puts it
  Counters* counters = nullptr;                   ///< (1)
  WarmStart<Real>* warm = nullptr;                ///< (warm_capacity)

  // What the last step leaves for the sensors, if any needs it. It is no part of the state.
  Real* velocity_change = nullptr;             ///< (nv): dv, by dof
  ContactSite<Real>* contact_sites = nullptr;  ///< (warm_capacity)
};

}  // namespace droves::kernels
