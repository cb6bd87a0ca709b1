#pragma once

#include "kernels/limbs/probes.hpp"

namespace droves::kernels {

/// Finds the contacts that need a narrow phase: of solids with the ground, and of the robot with itself. Culling runs
/// in all lanes, and the narrow phase as scalar code in those that need it.
template <class Robot>
class LimbCollision {
 public:
  using Scalar = typename Robot::Scalar;
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;

  /// It adds to the contacts that are `listed` already. It also finds the probes' contacts of worlds that have
  /// `surged`.
  DROVES_INLINE LimbCollision(const Robot& robot, const LimbState<Robot>& state, Mask surged,
                              const ContactCounts<Real>& listed)
      : robot_(robot), state_(state), surged_(surged), counts_(listed) {}

  /// Reads the bodies' motions. Returns synced.
  DROVES_STAGE ContactCounts<Real> find() {
    const auto& pack = robot_.pack;
    if (anywhere(surged_)) [[unlikely]]
      probe_with_surges();
    DROVES_DO_NOT_UNROLL
    for (int first = 0; first < robot_.tables.solids.size / Robot::Pack::limbs; first += bits_in_a_real) {
      const Real low = find_low_solids(first);
      if (robot_.model.terrain.exists()) {
        collide_with_terrain(first, low);
      } else {
        collide_with_ground(first, low);
      }
    }
    if (robot_.tables.tests.size > 0) {
      DROVES_DO_NOT_UNROLL
      for (int body = 0; body < Robot::bodies; ++body) place_capsule(body);
      pack.sync();
      find_pairs();
    }
    share_found();
    return counts_;
  }

 private:
  /// How far its surge may take any point of a body [m].
  [[nodiscard]] DROVES_INLINE Real stray_of(int body, const BodyMotion<Real>& motion) const {
    if (!anywhere(surged_)) return 0;
    const Spatial<Real> surge = robot_.pack.load(robot_.scratch().surges[body]).body;
    const LimbBound<Real>& bound = robot_.bound(body);
    const Real speed =
        larger(norm(at_point(surge, motion.pose * bound.from)), norm(at_point(surge, motion.pose * bound.to))) +
        norm(surge.angular) * larger(bound.radius, Real(0));
    return choose(surged_, look_ahead<Real> * robot_.model.h * speed, Real(0));
  }

  DROVES_INLINE void probe_with_surges() {
    DROVES_DO_NOT_UNROLL
    for (int body = 0; body < Robot::bodies; ++body) {
      const BodyMotion<Real>& motion = robot_.pack.load(robot_.fast().motion(body));
      probe_ground(robot_, surged_, body, OverGround<Real>(motion, state_.root),
                   robot_.model.contact_margin + stray_of(body, motion), counts_);
    }
  }

  DROVES_INLINE void place_capsule(int body) const {
    const BodyMotion<Real>& motion = robot_.pack.load(robot_.fast().motion(body));
    const Real stray = stray_of(body, motion);
    const LimbBound<Real>& bound = robot_.bound(body);
    // The turning of the whole robot brings none of its bodies nearer to another.
    const Spatial<Real> velocity{motion.velocity.linear, motion.velocity.angular - state_.root.velocity.angular};
    robot_.pack.store(robot_.scratch().capsules[body],
                      swept_capsule(robot_.model, motion.pose, velocity, bound.from, bound.to, bound.radius + stray));
  }

  [[nodiscard]] DROVES_INLINE RobotPlace<Scalar> place(int k) const {
    return {robot_.model, robot_.batch, robot_.pack.world(k), robot_.pack.at(state_.root, k),
            robot_.pack.at(surged_, k)};
  }
  /// A body of lane k, or of the limb with that number xor `flip`.
  [[nodiscard]] DROVES_INLINE MovingBody<Scalar> moving_body(int body, int k, int flip = 0) const {
    const auto& pack = robot_.pack;
    MovingBody<Scalar> moving{pack.load_scalar(robot_.fast().motion(body), k, flip), {}};
    if (pack.at(surged_, k)) moving.surge = pack.load_scalar(robot_.scratch().surges[body], k, flip).body;
    return moving;
  }

  /// Whether what a bound holds may touch the ground, where that is `wanted`.
  [[nodiscard]] DROVES_INLINE Mask is_low(const BodyMotion<Real>& motion, const LimbBound<Real>& bound, Real stray,
                                          Mask wanted) const {
    const auto& model = robot_.model;
    if (!model.terrain.exists())
      return wanted && HeightGauge<Real>(model, {motion, state_.root}, model.contact_margin + stray).is_near(bound);
    const Spatial<Real> velocity{motion.velocity.linear + state_.root.velocity.linear, motion.velocity.angular};
    SweptCapsule<Real> swept = swept_capsule(model, motion.pose, velocity, bound.from, bound.to,
                                             bound.radius + stray + model.contact_margin / 2);
    swept.centre = swept.centre + state_.root.X_WB.position;
    Real low = 0;
    robot_.pack.each(wanted && bound.radius > 0, [&](int k) {
      robot_.pack.put(low, k, Scalar(may_reach(model.terrain, robot_.pack.at(swept, k))));
    });
    return low > 0;
  }

  /// A bit for each solid from `first` on that may touch the ground.
  [[nodiscard]] DROVES_INLINE Real find_low_solids(int first) const {
    Real bits = 0;
    DROVES_DO_NOT_UNROLL
    for (int body = 0; body < Robot::bodies; ++body) {
      const TableRange solids = robot_.tables.solids_of[body];
      const int begin = larger(solids.first, first);
      const int end = smaller(solids.first + solids.count, first + bits_in_a_real);
      if (begin >= end) continue;
      const BodyMotion<Real>& motion = robot_.pack.load(robot_.fast().motion(body));
      const Real stray = stray_of(body, motion);
      Mask low = state_.running;
      // First comes the body's own bound.
      DROVES_DO_NOT_UNROLL
      for (int i = end - begin > 1 ? begin - 1 : begin; i < end && anywhere(low); ++i) {
        const LimbBound<Real> bound =
            i < begin ? robot_.bound(body) : robot_.pack.template gather<LimbBound>([&](int k) -> auto& {
              return robot_.entry(robot_.tables.solids, i, k);
            });
        const Mask own = is_low(motion, bound, stray, low);
        if (i < begin) low = own;
        if (i >= begin) bits += choose(own, Real(1 << (i - first)), Real(0));
      }
    }
    return bits;
  }

  struct Solid {
    int shape, body;
  };
  [[nodiscard]] DROVES_INLINE Solid solid(int i, int k) const {
    const auto shape = static_cast<int>(robot_.entry(robot_.tables.solids, i, k).shape);
    return {shape, robot_.tables.places[shape].body};
  }

  /// `add(list)` adds a body's contacts with the ground to lane k's list for them, and returns its count.
  template <class Add>
  DROVES_INLINE void list_for(int body, int k, Add add) {
    const auto& pack = robot_.pack;
    auto& scratch = robot_.scratch();
    const bool is_own = body > Robot::spine;
    const bool on_sole = pack.at(robot_.sole, k) == static_cast<Scalar>(body);
    const auto list_in = [&](auto& cells, const Real& count) {
      return pack.list_of(cells, k, static_cast<int>(pack.at(count, k)));
    };
    const auto count = static_cast<Scalar>(
        add(on_sole ? list_in(scratch.sole_contacts, counts_.sole)
                    : (is_own ? list_in(scratch.contacts, counts_.own) : list_in(scratch.found, found_))));
    if (on_sole) pack.put(counts_.sole, k, count);
    if (is_own && !on_sole) pack.put(counts_.own, k, count);
    if (!is_own) pack.put(found_, k, count);
  }

  DROVES_INLINE void collide_with_ground(int first, Real low) {
    robot_.pack.for_bits(low, [&](Mask live, auto bit_of) {
      robot_.pack.each(live, [&](int k) {
        const Solid own = solid(first + bit_of(k), k);
        list_for(own.body, k, [&](ContactList<Scalar> list) {
          return collide_with_plane(place(k), own.shape, own.body, moving_body(own.body, k), list);
        });
      });
    });
  }

  /// The lanes pool their `low` solids, as a thigh may lie on a dozen pieces while the other feet are in the air.
  DROVES_INLINE void collide_with_terrain(int first, Real low) {
    using Team = typename Robot::Pack::WholeTeam;
    robot_.pack.as_one_team(low > 0, robot_.scratch().terrain, [&](int k, TerrainWork<Team, Scalar>& work) {
      const auto bits = static_cast<unsigned>(robot_.pack.at(low, k));
      int total = 0;
      const int first_slot = Team::claim(count_ones(bits), total);
      DROVES_DO_NOT_UNROLL
      for (int done = 0; done < total; done += work.most) {
        const auto for_each_own = [&](auto visit) {
          int slot = first_slot - done;
          DROVES_DO_NOT_UNROLL
          for (unsigned left = bits; left != 0 && slot < work.most; left &= left - 1, ++slot) {
            if (slot >= 0) visit(slot, solid(first + lowest_bit(left), k));
          }
        };
        for_each_own([&](int slot, Solid own) {
          work.shapes[slot] = moving_shape(place(k), own.shape, moving_body(own.body, k));
        });
        collide_with_pieces(robot_.model, work, smaller(total - done, int{TerrainWork<Team, Scalar>::most}));
        for_each_own([&](int slot, Solid own) {
          list_for(own.body, k, [&](ContactList<Scalar> list) {
            DROVES_DO_NOT_UNROLL
            for (int i = 0; i < work.found[slot].count; ++i) {
              const Contact<Scalar> contact = terrain_contact(work.shapes[slot], own.shape, work.found[slot].points[i]);
              list.add(contact.id, own.body, contact.at);
            }
            return list.count;
          });
        });
        Team::sync();  // the work may be written again
      }
    });
  }

  /// Whether the capsules of a test's two bodies overlap.
  [[nodiscard]] DROVES_INLINE Mask passes(const BodyPairTest& test) const {
    const auto& pack = robot_.pack;
    const SweptCapsule<Real>& own = pack.load(robot_.scratch().capsules[test.body]);
    const SweptCapsule<Real> other = pack.load_beside(robot_.scratch().capsules[test.other_body], test.flip);
    const Mask near = all_hold(state_.running, pack.is_among(test.limbs), balls_overlap(own, other));
    // A GPU rather does several whole tests at once than wait for each one's first half.
    if (Robot::Pack::width > 1 && !anywhere(near)) return near;
    return all_hold(near, capsules_overlap(own, other));
  }

  /// The lanes make each test together, and then go through those that they have passed side by side.
  DROVES_INLINE void find_pairs() {
    const auto& pack = robot_.pack;
    const Table<BodyPairTest>& tests = robot_.tables.tests;
    DROVES_DO_NOT_UNROLL
    for (int first = 0; first < tests.size; first += bits_in_a_real) {
      Real passed = 0;
      DROVES_UNROLL_BY_4
      for (int i = smaller(first + bits_in_a_real, tests.size) - 1; i >= first; --i)
        passed = 2 * passed + choose(passes(fetch(tests[i])), Real(1), Real(0));
      pack.for_bits(passed, [&](Mask live, auto bit_of) {
        pack.each(live, [&](int k) {
          const int i = first + bit_of(k);
          const BodyPairTest test = fetch(tests[i]);
          const int count =
              collide_bodies(place(k), robot_.entry(robot_.tables.tested_pairs, i, k), robot_.body_index(test.body, k),
                             moving_body(test.body, k), moving_body(test.other_body, k, test.flip),
                             pack.list_of(robot_.scratch().found, k, static_cast<int>(pack.at(found_, k))));
          pack.put(found_, k, static_cast<Scalar>(count));
        });
      });
    }
  }

  /// Lists what each lane has found in all lanes of its world.
  DROVES_INLINE void share_found() {
    const auto& pack = robot_.pack;
    auto& scratch = robot_.scratch();
    pack.sync();
    if (!pack.any_in_step(found_ > 0)) return;
    const Real total = counts_.shared + pack.sum(found_);
    DROVES_DO_NOT_UNROLL
    for (int limb = 0; limb < Robot::Pack::limbs; ++limb) {
      const Real count =
          pack.sum(choose(robot_.is_limb(limb), smaller(found_, Real(Robot::Scratch::most_shared)), Real(0)));
      pack.for_slots(0, count, [&](int i, Mask live) {
        pack.append(scratch.shared_contacts, counts_.shared, live, pack.load_of_limb(scratch.found[i], limb));
      });
    }
    counts_.shared = total;
  }

  const Robot& robot_;
  const LimbState<Robot>& state_;
  Mask surged_;
  ContactCounts<Real> counts_;
  Real found_ = 0;
};

}  // namespace droves::kernels
