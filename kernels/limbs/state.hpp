#pragma once

#include "kernels/dynamics/drives.hpp"
#include "kernels/episode/state.hpp"
#include "kernels/limbs/robot.hpp"

// Loads that are unrolled need not wait for each other, but a GPU is slow to fetch much code.
#ifdef __CUDA_ARCH__
#define DROVES_UNROLL_IF_SHORT _Pragma("unroll (Robot::joints <= 3 ? 3 : 1)")
#else
#define DROVES_UNROLL_IF_SHORT
#endif

namespace droves::kernels {

/// A world's state in its lanes, on its way from step to step. All lanes have the trunk's. That of the joints
/// is in the fast scratch.
template <class Robot>
class LimbState {
 public:
  using Scalar = typename Robot::Scalar;
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;

  RootState<Real> root, root_roundoff;

  Vec3<Real> gravity;
  Real euler_error;
  Real flight_age;  ///< negative for a fixed base
  Real warm_starts;
  Real first_own_warm_start = 0, own_warm_starts_end;  ///< those of this lane's own rows lie between these
  Real residual = 0;
  Real unsettled_steps = 0;
  Counters counters[Robot::Pack::worlds];
  std::uint32_t status[Robot::Pack::worlds];
  Mask sound;    ///< it is in the batch, and nothing has been written to it that earns a status
  Mask running;  ///< it is sound, and has no status
  Mask pushed;   ///< it has an external force

  /// Loads all but the commands.
  DROVES_STAGE explicit LimbState(const Robot& robot) : gravity(robot.gravity()), robot_(robot) {
    const auto& pack = robot.pack;
    pack.each_world([&](auto /*team*/, int k) {
      counters[k / Robot::Pack::limbs] = robot.world(k).counters();
      status[k / Robot::Pack::limbs] = robot.batch.status[robot.world(k).index()];
    });
    euler_error = pack.number([&](int k) { return robot.batch.euler_error[robot.world(k).index()]; });
    warm_starts = pack.number([&](int k) { return counters[k / Robot::Pack::limbs].warm_starts; });
    own_warm_starts_end = warm_starts;
    flight_age = robot.tables.floating ? pack.number([&](int k) { return robot.flight(k).age; }) : Real(-1);

    Mask written = false;
    const Mask sane_joints = load_joints(written);
    const Mask sane_root = load_root(written);
    const Mask sane_commands = check_commands();
    const Mask reported = pack.holds([&](int k) { return (status_of(k) & status::bad_command) != 0; });
    sound = !pack.any(!sane_joints || !sane_root || !(sane_commands || reported)) && present();
    running = sound && pack.holds([&](int k) { return status_of(k) == 0; });

    written = pack.any(written) && sound && robot.tables.floating;
    flight_age = choose(written, Real(0), flight_age);
    pack.sync();  // all lanes have read what one now overwrites
    pack.each(written && robot.is_limb(0), [&](int k) { robot.flight(k) = {}; });
  }

  [[nodiscard]] DROVES_INLINE Mask present() const {
    return robot_.pack.holds([&](int k) { return robot_.world(k).present(); });
  }
  [[nodiscard]] DROVES_INLINE std::uint32_t status_of(int k) const { return status[k / Robot::Pack::limbs]; }

  DROVES_STAGE void load_commands() {
    const auto& model = robot_.model;
    DROVES_UNROLL_IF_SHORT
    for (int j = 0; j < Robot::joints; ++j) {
      const auto of_joint = [&](int part, const Scalar* array) {
        const Real value = robot_.pack.number([&](int k) {
          const int joint = larger(robot_.joint_index(j, k), 0);
          return model.in_range(joint, part, robot_.world(k).slice(array, model.joints)[joint]);
        });
        return choose(is_real(j), value, Real(0));
      };
      const Commands<Scalar>& applied = robot_.batch.applied;
      const Command<Real> command = command_of(robot_.settings(j).kd, of_joint(0, applied.target),
                                               of_joint(1, applied.velocity_target), of_joint(2, applied.force));
      robot_.pack.field(robot_.fast().states[j], &LimbJointState<Real>::target) = command.target;
      robot_.pack.field(robot_.fast().states[j], &LimbJointState<Real>::force) = command.force;
    }
  }

  /// Writes the sound worlds back to the batch. Returns synced.
  DROVES_STAGE void store() const {
    const auto& pack = robot_.pack;
    const Batch<Scalar>& batch = robot_.batch;
    DROVES_UNROLL_IF_SHORT
    for (int j = 0; j < Robot::joints; ++j) {
      const JointState<Real> joint = pack.load(robot_.fast().states[j]).state();
      const JointState<Real> roundoff = robot_.roundoff(j);
      pack.each(sound && robot_.owns(j + 1) && is_real(j), [&](int k) {
        write(k, first_q() + robot_.joint_index(j, k), first_v() + robot_.joint_index(j, k), pack.at(joint, k),
              pack.at(roundoff, k));
      });
    }
    pack.each(sound && robot_.is_limb(0), [&](int k) {
      const WorldData<Scalar> world = robot_.world(k);
      const bool runs = pack.at(running, k);
      if (robot_.tables.floating) {
        write(k, 0, 0, pack.at(root, k), pack.at(root_roundoff, k));
        robot_.flight(k).age = static_cast<int>(pack.at(flight_age, k));
      }
      Counters kept = counters[k / Robot::Pack::limbs];
      kept.warm_starts = runs ? static_cast<int>(pack.at(warm_starts, k)) : 0;
      world.counters() = kept;
      batch.status[world.index()] = status_of(k);
      batch.residual[world.index()] = runs ? pack.at(residual, k) : 0;
      batch.euler_error[world.index()] = pack.at(euler_error, k);
      if (pack.at(unsettled_steps, k) > 0)
        batch.unsettled_steps[world.index()] += static_cast<std::uint32_t>(pack.at(unsettled_steps, k));
    });
    pack.sync();
  }

  /// False for padding.
  [[nodiscard]] DROVES_INLINE Mask is_real(int j) const {
    return robot_.pack.holds([&](int k) { return robot_.joint_index(j, k) != none; });
  }

 private:
  [[nodiscard]] DROVES_INLINE int first_q() const { return robot_.model.nq - robot_.model.joints; }
  [[nodiscard]] DROVES_INLINE int first_v() const { return robot_.model.nv - robot_.model.joints; }

  /// Lane k's number `index(k)` of `q`, or of `v`. Its roundoff holds only for what the last step left.
  template <class Index>
  DROVES_INLINE void load(bool of_v, Index index, Real& value, Real& roundoff, Mask& written) const {
    const auto& model = robot_.model;
    const Batch<Scalar>& batch = robot_.batch;
    const auto read = [&](const Scalar* array, int width, int first) {
      return robot_.pack.number([&](int k) { return robot_.world(k).slice(array, width)[first + index(k)]; });
    };
    value = of_v ? read(batch.v, model.nv, 0) : read(batch.q, model.nq, 0);
    const Mask same = value == read(batch.last_good, model.nq + model.nv, of_v ? model.nq : 0);
    roundoff = choose(same, read(batch.roundoff, model.nq + model.nv, of_v ? model.nq : 0), Real(0));
    written = written || !same;
  }

  /// Returns whether they are sane.
  DROVES_INLINE Mask load_joints(Mask& written) {
    Mask sane = true;
    DROVES_UNROLL_IF_SHORT
    for (int j = 0; j < Robot::joints; ++j) {
      const auto index = [&](int k) { return larger(robot_.joint_index(j, k), 0); };
      JointState<Real> joint{};
      JointState<Real> roundoff{};
      load(
          false, [&](int k) { return first_q() + index(k); }, joint.position, roundoff.position, written);
      load(
          true, [&](int k) { return first_v() + index(k); }, joint.velocity, roundoff.velocity, written);
      joint = choose(is_real(j), joint, JointState<Real>{});
      robot_.pack.store(robot_.fast().states[j], {joint.position, joint.velocity, 0, 0});
      robot_.roundoff(j) = choose(is_real(j), roundoff, JointState<Real>{});
      sane = all_hold(sane, is_sane(joint));
    }
    return sane;
  }

  DROVES_INLINE Mask load_root(Mask& written) {
    root = root_roundoff = {};
    if (!robot_.tables.floating) {
      robot_.pack.each(
          true, [&](int k) { robot_.pack.put(root.X_WB, k, robot_.world(k).value(robot_.model.values.placements)); });
      return true;
    }
    const auto load_three = [&](bool of_v, int first, Vec3<Real>& value, Vec3<Real>& roundoff) {
      load(
          of_v, [&](int /*k*/) { return first; }, value.x, roundoff.x, written);
      load(
          of_v, [&](int /*k*/) { return first + 1; }, value.y, roundoff.y, written);
      load(
          of_v, [&](int /*k*/) { return first + 2; }, value.z, roundoff.z, written);
    };
    load_three(false, 0, root.X_WB.position, root_roundoff.X_WB.position);
    load_three(false, 3, root.X_WB.rotation.xyz, root_roundoff.X_WB.rotation.xyz);
    load(
        false, [](int /*k*/) { return 6; }, root.X_WB.rotation.w, root_roundoff.X_WB.rotation.w, written);
    load_three(true, 0, root.velocity.linear, root_roundoff.velocity.linear);
    load_three(true, 3, root.velocity.angular, root_roundoff.velocity.angular);
    return is_sane(root);
  }

  /// Sets `pushed`, and returns whether this lane's part of the commands is sane.
  DROVES_INLINE Mask check_commands() {
    const auto& pack = robot_.pack;
    Mask sane = true;
    DROVES_UNROLL_IF_SHORT
    for (int j = 0; j < Robot::joints; ++j) {
      const auto of_joint = [&](const Scalar* array) {
        return pack.number([&](int k) {
          return robot_.world(k).slice(array, robot_.model.joints)[larger(robot_.joint_index(j, k), 0)];
        });
      };
      const Commands<Scalar>& given = robot_.batch.given;
      const Mask own =
          are_sane_commands(of_joint(given.target), of_joint(given.velocity_target), of_joint(given.force));
      sane = sane && own;
    }
    pushed = false;
    if (robot_.batch.external_force == nullptr) return sane;

    const Real strongest_push = pack.number([&](int k) {
      const int count = 6 * robot_.model.listed_links.size;
      const Scalar* forces = robot_.world(k).slice(robot_.batch.external_force, count);
      Scalar most = 0;
      DROVES_UNROLL_BY_4
      for (int i = pack.limb(k); i < count; i += Robot::Pack::limbs) {
        most = larger(most, within(forces[i], strongest<Scalar>) ? abs(forces[i]) : boundless<Scalar>);
      }
      return most;
    });
    pushed = pack.any(strongest_push > 0);
    return sane && strongest_push <= strongest<Real>;
  }

  template <class Record>
  DROVES_INLINE void write(int k, int q_index, int v_index, const Record& value, const Record& roundoff) const {
    const auto& model = robot_.model;
    const WorldData<Scalar> world = robot_.world(k);
    const auto joined = [&](Scalar* array) {
      return StatePlace<Scalar>{world.slice(array, model.nq + model.nv),
                                world.slice(array, model.nq + model.nv) + model.nq};
    };
    StatePlace<Scalar>{world.slice(robot_.batch.q, model.nq), world.slice(robot_.batch.v, model.nv)}.write(
        q_index, v_index, value);
    joined(robot_.batch.last_good).write(q_index, v_index, value);
    joined(robot_.batch.roundoff).write(q_index, v_index, roundoff);
  }

  const Robot& robot_;
};

}  // namespace droves::kernels
