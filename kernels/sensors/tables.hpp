#pragma once

#include "kernels/core/world.hpp"
#include "kernels/sensors/snapshot.hpp"

// A sensor is a list of probes, each of which gives the same few columns. What they measure goes into a ring with a
// slot for each step of delay; after a call's last step the oldest slot, with its errors added, becomes the reading.
// A camera measures a snapshot of the bodies' poses, from which a launch of its own then makes the image.
namespace droves::kernels {

/// One joint, link, pair of links, ray or point of a scan.
template <class Real>
struct alignas(16) Probe {
  Vec3<Real> origin;     ///< of a ray, in the sensor's body; of a scan's point, in the link's level frame [m]
  int subject;           ///< a joint or a link
  Vec3<Real> direction;  ///< of a ray, in the sensor's body
  int other;             ///< the other side of the contacts that count: a link, `none` or `anything`
};

/// Standard deviations of a column's errors.
template <class Real>
struct ColumnError {
  Real noise;
  Real bias;
};

template <class Real>
struct SensorInfo {
  SensorKind kind;
  int first_probe;
  int probes;  ///< of a contact list, the links that it is limited to
  int first_column;
  int columns;
  int width;         ///< the numbers in a reading
  int first_number;  ///< among those of all readings; it keys their errors
  int delay;         ///< the longest that it can have [steps]
  int delay_draw;    ///< the sample that has it in seconds, or none
  int period;        ///< between two measurements [steps]
  int ring;          ///< where its (slots, width) starts in a world's memory
  int tallies;       ///< where its running sums start there
  int body;          ///< that carries it, or none
  bool link_axes;
  Pose<Real> X_BS;  ///< S is the sensor's frame
  Real threshold;   ///< [N]
  Real lowest;      ///< of a reading
  Real highest;     ///< of a reading; the range of rays

  [[nodiscard]] DROVES_INLINE int slots() const { return (delay + period - 1) / period + 1; }
  /// The most steps by which what a reading shows can lie back.
  [[nodiscard]] DROVES_INLINE int reach() const { return delay + period - 1; }
};

/// Running sums for each probe. A sensor that has some must see every step.
DROVES_INLINE int tallies_of(SensorKind kind) {
  if (kind == SensorKind::contact_force) return 4;
  return kind == SensorKind::air_time ? 3 : 0;
}

template <class Real>
struct Sensors {
  Table<SensorInfo<Real>> infos;
  Table<Probe<Real>> probes;
  Table<ColumnError<Real>> errors;
  Table<Real*> readings;  ///< for each sensor, (worlds, width)
  int pose_delay = none;  ///< the longest reach of the sensors that need the bodies' motions [steps]
  bool ground = false;
  int samples = 0;  ///< of a world
  int memory_width = 0;
  Real* memory = nullptr;          ///< (worlds, memory_width): rings and tallies
  std::uint32_t* steps = nullptr;  ///< (worlds): since the last reset
  std::uint8_t* due = nullptr;     ///< (worlds, sensors): whether a camera's snapshot is newer than its image

  [[nodiscard]] DROVES_INLINE bool any() const { return infos.size > 0; }
};

/// What users see of a sensor in each world. Anything but a camera's is stored like a depth.
template <class Real>
struct Reading {
  const void* data;
  int width;
  ImageKind kind;

  /// A colour goes from 0 to 1.
  [[nodiscard]] DROVES_INLINE Real at(int world, int i) const {
    const std::int64_t place = std::int64_t{world} * width + i;
    if (kind == ImageKind::depth) return static_cast<const Real*>(data)[place];
    if (kind == ImageKind::segmentation) return static_cast<Real>(static_cast<const std::int32_t*>(data)[place]);
    return static_cast<Real>(static_cast<const std::uint8_t*>(data)[place]) / 255;
  }
};

/// Why the sensors look: after a step or a reset, or again at the same step, in a world that a user may have written.
/// For a `picture` only the cameras do so.
enum class Occasion { step, written, unwritten, picture };

/// What the sensors know of the step that they look at. Its counts are the same for the whole batch.
struct StepReport {
  bool advanced;  ///< false if the world has failed, or lies past the end of the batch
  int steps;      ///< since they last looked; 0 after a reset
  int substep;    ///< from 0, within this call
  int substeps;
  Occasion occasion = Occasion::step;
};

/// One sensor's part of a world's memory, as it is used in one step.
template <class Real>
struct SensorMemory {
  Real* newest;   ///< takes what is measured now
  Real* delayed;  ///< what a reading would show now; the slot of the reset until the delay has passed
  Real* tallies;
};

template <class Real>
DROVES_INLINE SensorMemory<Real> memory_of(const Model<Real>& model, const World<Real>& world,
                                           const Sensors<Real>& sensors, const SensorInfo<Real>& sensor,
                                           std::uint32_t step) {
  Real* memory = world.slice(sensors.memory, sensors.memory_width);
  const auto longest = static_cast<std::uint32_t>(sensor.delay);
  std::uint32_t delay = longest;
  if (sensor.delay_draw != none) {
    const Real seconds = world.slice(world.batch().samples, sensors.samples)[sensor.delay_draw];
    delay = smaller(static_cast<std::uint32_t>(seconds * model.inverse_h + Real(0.5)), longest);
  }
  const auto slot = [&](std::uint32_t at) {
    return memory + sensor.ring +
           (longest == 0 ? 0 : static_cast<int>(at / sensor.period % sensor.slots()) * sensor.width);
  };
  return {slot(step), slot(larger(step, delay) - delay), memory + sensor.tallies};
}

}  // namespace droves::kernels
