#pragma once

#include "kernels/dynamics/kinematics.hpp"
#include "kernels/episode/state.hpp"
#include "kernels/query/drive_torque.hpp"
#include "kernels/sensors/contacts.hpp"
#include "kernels/sensors/errors.hpp"
#include "kernels/sensors/motion.hpp"
#include "kernels/sensors/rays.hpp"

namespace droves::kernels {

/// Measures one probe of a sensor into its part of the memory.
template <class Real>
DROVES_INLINE void measure_probe(const Model<Real>& model, const World<Real>& world, const Sensors<Real>& sensors,
                                 const SensorInfo<Real>& sensor, const Probe<Real>& probe, StepReport report,
                                 const SensorMemory<Real>& memory) {
  const bool stepped = report.steps > 0;
  Real* out = memory.newest;
  if (sensor.kind == SensorKind::joint_position) {
    *out = world.joint(probe.subject).position;
  } else if (sensor.kind == SensorKind::joint_velocity) {
    *out = world.joint(probe.subject).velocity;
  } else if (sensor.kind == SensorKind::joint_torque) {
    *out = stepped || (report.occasion != Occasion::step && sensors.steps[world.index()] > 0)
               ? drive_torque(model, world, probe.subject)
               : 0;
  } else if (sensor.kind == SensorKind::imu) {
    measure_imu(model, world, sensor, stepped, out);
  } else if (sensor.kind == SensorKind::link_velocity) {
    link_velocity(model, world, probe.subject, sensor.link_axes).store(out);
  } else if (sensor.kind == SensorKind::rays) {
    *out = cast_ray(model, world, sensor, probe, sensors.ground);
  } else {
    const ContactLoad<Real> load = contact_load_on(model, world, probe.subject, probe.other);
    if (report.occasion != Occasion::step) {
      if (sensor.kind == SensorKind::contact_force) load.force.store(out);
      return;
    }
    if (sensor.kind == SensorKind::contact_force) tally_force(load.force, report.substep, memory);
    if (sensor.kind == SensorKind::air_time) tally_air_time(load.pressing > sensor.threshold, stepped, model.h, memory);
  }
}

/// Reads the bodies' motions. Does not sync.
template <class Team, class Real>
DROVES_INLINE void take_snapshot(Team team, const Model<Real>& model, const World<Real>& world,
                                 const SensorInfo<Real>& camera, std::uint32_t frame, Snapshot<Real> snapshot) {
  const auto origin_of = [&](int body) { return world.root(model.bodies[body].tree).X_WB.position; };
  const Vec3<Real> origin = camera.body == none ? Vec3<Real>{} : origin_of(camera.body);
  if (team.lane() == 0) snapshot.set_head(frame, origin);
  for_each(team, model.bodies.size, [&](int body) {
    const Pose<Real> pose = world.body(body).motion.pose;
    snapshot.set_pose(body, {pose.rotation, origin_of(body) - origin + pose.position});
  });
}

/// Fills a sensor's newest slot. All lanes call it. Does not sync.
template <class Team, class Real>
DROVES_INLINE void measure(Team team, const Model<Real>& model, const World<Real>& world, const Sensors<Real>& sensors,
                           const SensorInfo<Real>& sensor, StepReport report, const SensorMemory<Real>& memory) {
  // Even then a fixed body, which these two see, may have been moved.
  const bool sees_around = sensor.kind == SensorKind::height_scan || sensor.kind == SensorKind::rays;
  if (report.occasion == Occasion::unwritten && !sees_around) report.advanced = false;
  if (sensor.kind == SensorKind::contact_list) {
    list_contacts(team, model, world, sensors, sensor, report, memory.newest);
    return;
  }
  if (!report.advanced) return;
  const Probe<Real>* probes = &sensors.probes[sensor.first_probe];
  if (sensor.kind == SensorKind::height_scan) {
    const LevelFrame<Real> frame = level_frame(model, world, sensor);
    // Each height takes three loads in a row, so a lane looks up several before it stores any.
    constexpr int at_once = 4;
    for_each(team, (sensor.probes + at_once - 1) / at_once, [&](int group) {
      Real heights[at_once];
      DROVES_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const Vec3<Real> point = frame * probes[smaller(group * at_once + k, sensor.probes - 1)].origin;
        heights[k] = point.z - model.terrain.height_at(point.x, point.y);
      }
      DROVES_UNROLL
      for (int k = 0; k < at_once; ++k) memory.newest[smaller(group * at_once + k, sensor.probes - 1)] = heights[k];
      DROVES_DO_NOT_UNROLL
      for (int p = group * at_once; model.meshes.shapes.size > 0 && p < smaller((group + 1) * at_once, sensor.probes);
           ++p) {
        const Real height = height_over_meshes(model, world, frame * probes[p].origin,
                                               sensors.ground ? memory.newest[p] : boundless<Real>);
        if (height < boundless<Real>) memory.newest[p] = height;
      }
    });
    return;
  }
  for_each(team, sensor.probes, [&](int p) {
    const int first = p * sensor.columns;
    measure_probe(model, world, sensors, sensor, fetch(probes[p]), report,
                  {memory.newest + first, memory.delayed + first, memory.tallies + p * tallies_of(sensor.kind)});
  });
}

/// Turns each sensor's delayed slot into its reading, and says which cameras have a new one. Does not sync.
template <class Team, class Real>
DROVES_INLINE void publish(Team team, const Model<Real>& model, const World<Real>& world, const Sensors<Real>& sensors,
                           std::uint32_t step, Occasion occasion) {
  const RandomKey key = world.random_key();
  DROVES_DO_NOT_UNROLL
  for (int s = 0; s < sensors.infos.size; ++s) {
    const SensorInfo<Real> sensor = sensors.infos[s];
    const Real* truth = memory_of(model, world, sensors, sensor, step).delayed;
    Real* reading = world.slice(sensors.readings[s], sensor.width);
    if (sensor.kind == SensorKind::camera) {
      for_each(team, sensor.width, [&](int i) {
        const bool is_asked = i == 0 && (step == 0 || occasion != Occasion::step);
        if (is_asked || reading[i] != truth[i]) world.slice(sensors.due, sensors.infos.size)[s] = 1;
        if (occasion != Occasion::picture) reading[i] = truth[i];
      });
    }
    if (sensor.kind == SensorKind::camera || occasion == Occasion::picture) continue;
    for_each(team, sensor.width, [&](int i) {
      const int column = sensor.columns == 1 ? 0 : i % sensor.columns;
      const bool unused = sensor.kind == SensorKind::contact_list && truth[i - column + ListedContact::link] < 0;
      Real value = truth[i];
      if (!unused) value += error_of(sensors.errors[sensor.first_column + column], key, step, sensor.first_number + i);
      reading[i] = within(value, boundless<Real>) ? clamp(value, sensor.lowest, sensor.highest) : 0;
    });
  }
}

/// Reads the state, the bodies' motions, and dv if the world has stepped. All lanes call it, synced. Returns synced.
template <class Team, class Real>
DROVES_INLINE void read_sensors(Team team, const Model<Real>& model, const World<Real>& world,
                                const Sensors<Real>& sensors, StepReport report) {
  const bool goes_on = report.advanced && (report.steps > 0 || report.occasion != Occasion::step);
  const std::uint32_t step = goes_on ? sensors.steps[world.index()] + report.steps : 0;
  // No reading will ever show a step that lies further from the end of the call than the sensor's reach.
  const int steps_left = report.substeps - 1 - report.substep;
  DROVES_DO_NOT_UNROLL
  for (int s = 0; s < sensors.infos.size; ++s) {
    const SensorInfo<Real>& sensor = sensors.infos[s];
    if (steps_left > sensor.reach() && tallies_of(sensor.kind) == 0) continue;
    const SensorMemory<Real> memory = memory_of(model, world, sensors, sensor, step);
    if (sensor.kind == SensorKind::camera) {
      // A picture goes straight to the reading, so that looking changes no later image.
      const bool is_picture = report.occasion == Occasion::picture;
      if (report.advanced && (is_picture || report.occasion == Occasion::written || step % sensor.period == 0)) {
        take_snapshot(team, model, world, sensor, step / sensor.period,
                      {is_picture ? world.slice(sensors.readings[s], sensor.width) : memory.newest});
      }
    } else if (report.occasion != Occasion::picture) {
      measure(team, model, world, sensors, sensor, report, memory);
    }
  }
  team.sync();  // other lanes publish what was measured, and all have read the count of steps

  if (report.advanced && steps_left == 0) publish(team, model, world, sensors, step, report.occasion);
  if (report.advanced && team.lane() == 0) sensors.steps[world.index()] = step;
  team.sync();
}

/// The same from the state alone. Overwrites the bodies and factors.
template <class Team, class Real>
DROVES_INLINE void sense(Team team, const Model<Real>& model, const World<Real>& world, const Sensors<Real>& sensors,
                         StepReport report) {
  if (!team.any_in_step(report.advanced)) return;
  if (report.substeps - 1 - report.substep <= sensors.pose_delay) forward_kinematics(team, model, world);
  read_sensors(team, model, world, sensors, report);
}

/// Reads the starting state and the new episode's number, and forgets the episode before. It counts as a call of one
/// step.
template <class Team, class Real>
DROVES_INLINE void sense_after_reset(Team team, const Model<Real>& model, const World<Real>& world,
                                     const Sensors<Real>& sensors, bool chosen) {
  sense(team, model, world, sensors, {.advanced = chosen, .steps = 0, .substep = 0, .substeps = 1});
}

/// Looks at the last step that the batch has taken. The numbers are as in StepReport.
template <class Real>
struct SenseJob {
  Sensors<Real> sensors;
  int steps, substep, substeps;
  Occasion occasion = Occasion::step;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Batch<Real>& batch = world.batch();
    for_each(team, batch.velocity_change == nullptr ? 0 : model.nv,
             [&](int dof) { world.dv()[dof] = world.slice(batch.velocity_change, model.nv)[dof]; });
    load_state(team, model, world);
    sense(team, model, world, sensors,
          {world.present() && batch.status[world.index()] == 0, steps, substep, substeps, occasion});
  }
};

}  // namespace droves::kernels
