#include "task/rewards.hpp"

namespace droves::scene {
namespace {

using kernels::Finish;
using kernels::FootMemory;
using kernels::Item;
using kernels::Signal;
using Kind = kernels::SignalKind;

/// The squares of some parts of a vector of the base, in its own axes.
Formula base_squares(const TaskReader& reader, Kind kind, const std::vector<int>& parts) {
  Formula formula;
  for (const int part : parts)
    formula.items.push_back({{kind, reader.base(), part, reader.base()}, kernels::Shape::square});
  return formula;
}

TermType base_penalty(const std::string& name, Kind kind, const std::vector<int>& parts) {
  return {name, {}, [=](const Value& /*entry*/, TaskReader& reader) { return base_squares(reader, kind, parts); }};
}

/// The velocity command has x and y where the linear velocity has them, and its yaw rate where the angular one has it.
TermType tracking(const std::string& name, Kind kind, const std::vector<int>& parts) {
  return {name, {"width"}, [=](const Value& entry, TaskReader& reader) {
            Formula formula = base_squares(reader, kind, parts);
            for (Item& item : formula.items) {
              item.reference = {Kind::command, 0, reader.command(entry, "velocity") + item.value.part};
            }
            return Formula{formula.items, Finish::gaussian, number_or(entry, "width", 0.5, range::positive)};
          }};
}

Formula upright(const Value& entry, TaskReader& reader) {
  std::vector<Item> items = base_squares(reader, Kind::gravity, {0, 1, 2}).items;
  items.back().offset = -1;
  return {items, Finish::gaussian, number_or(entry, "width", 0.45, range::positive)};
}

Formula base_height(const Value& entry, TaskReader& reader) {
  return {
      {{{Kind::height, reader.base()}, kernels::Shape::square, required(entry, "target").as_number(range::finite)}}};
}

/// A foot's signals.
struct Foot {
  const TaskReader& reader;
  int index;

  [[nodiscard]] Signal remembered(int field) const { return reader.foot_memory(index, field); }
  [[nodiscard]] Signal height() const { return {Kind::height, reader.task.feet[index]}; }
  [[nodiscard]] Signal speed() const {
    return {Kind::linear_velocity, reader.task.feet[index], kernels::level_length_part};
  }
  [[nodiscard]] Signal force(int part) const {
    return {Kind::contact_force, reader.task.feet[index], part, kernels::anything};
  }
};

/// One item for each foot. A term that is `for_stepping` counts only while the robot is told to move.
TermType over_feet(const std::string& name, const Names& keys, bool for_stepping,
                   const std::function<Item(const Value& entry, Foot foot)>& item) {
  return {name, keys, [=](const Value& entry, TaskReader& reader) {
            Formula formula;
            for (int f = 0; f < std::ssize(reader.feet(entry)); ++f) formula.items.push_back(item(entry, {reader, f}));
            if (for_stepping && reader.task.settings.velocity_command != kernels::none) {
              formula.gate = while_moving(entry, reader);
            }
            return formula;
          }};
}

Item air_time(const Value& entry, Foot foot) {
  return {.value = foot.remembered(FootMemory::flight_time),
          .offset = number_or(entry, "threshold", 0.5, range::not_negative),
          .factor = foot.remembered(FootMemory::landed)};
}

Item slip(const Value& /*entry*/, Foot foot) {
  return {.value = foot.speed(), .shape = kernels::Shape::square, .factor = foot.remembered(FootMemory::touching)};
}

Item clearance(const Value& entry, Foot foot) {
  return {.value = foot.height(),
          .shape = kernels::Shape::square,
          .offset = number_or(entry, "target", 0.1, range::finite),
          .factor = foot.speed()};
}

Item swing_height(const Value& entry, Foot foot) {
  return {.value = foot.remembered(FootMemory::peak),
          .shape = kernels::Shape::square,
          .offset = number_or(entry, "target", 0.1, range::finite),
          .factor = foot.remembered(FootMemory::landed)};
}

Item landing_force(const Value& /*entry*/, Foot foot) {
  return {.value = foot.force(kernels::length_part), .factor = foot.remembered(FootMemory::landed)};
}

Item foot_force(const Value& entry, Foot foot) {
  return {.value = foot.force(kernels::length_part),
          .shape = kernels::Shape::excess,
          .high = required(entry, "above").as_number(range::not_negative)};
}

Item stumble(const Value& entry, Foot foot) {
  Item item = outside(foot.force(kernels::level_length_part), -unlimited, 0);
  item.reference = foot.force(2);
  item.scale = number_or(entry, "ratio", 5, range::positive);
  return item;
}

/// The feet that are on the ground in their swing, or off it in their stance.
Formula gait(const Value& entry, TaskReader& reader) {
  reader.need_clock(entry);
  std::vector<double> phases(reader.feet(entry).size());
  required(entry, "phases");
  reader.read_numbers(entry, "phases", range::fraction, {}, phases);
  Formula formula;
  for (int f = 0; f < std::ssize(phases); ++f) {
    const Item stance{.value = {Kind::cycles},
                      .shape = kernels::Shape::stance,
                      .offset = -phases[f],
                      .high = number_or(entry, "stance", 0.5, range::fraction),
                      .factor = reader.foot_memory(f, FootMemory::in_air)};
    Item swing = stance;
    swing.shape = kernels::Shape::swing;
    swing.factor = reader.foot_memory(f, FootMemory::touching);
    formula.items.insert(formula.items.end(), {stance, swing});
  }
  if (reader.task.settings.velocity_command != kernels::none) formula.gate = while_moving(entry, reader);
  return formula;
}

Item in_air(const Value& entry, Foot foot) {
  return outside(foot.remembered(FootMemory::air_time), -unlimited, number_or(entry, "above", 0, range::not_negative));
}

}  // namespace

Item while_moving(const Value& entry, const TaskReader& reader, bool moving) {
  static_cast<void>(reader.command(entry, "velocity"));
  return moving ? Item{{Kind::moving}} : outside({Kind::moving}, 1, 1);
}

std::vector<TermType> walking_rewards() {
  return {tracking("track_linear_velocity", Kind::linear_velocity, {0, 1}),
          tracking("track_yaw_rate", Kind::angular_velocity, {2}),
          base_penalty("vertical_velocity", Kind::linear_velocity, {2}),
          base_penalty("roll_pitch_rate", Kind::angular_velocity, {0, 1}),
          base_penalty("tilt", Kind::gravity, {0, 1}),
          {"upright", {"width"}, upright},
          {"base_height", {"target"}, base_height},
          over_feet("air_time", {"threshold"}, /*for_stepping=*/true, air_time),
          over_feet("feet_in_air", {"above"}, /*for_stepping=*/false, in_air),
          over_feet("foot_slip", {}, /*for_stepping=*/false, slip),
          over_feet("foot_clearance", {"target"}, /*for_stepping=*/true, clearance),
          over_feet("swing_height", {"target"}, /*for_stepping=*/true, swing_height),
          over_feet("landing_force", {}, /*for_stepping=*/false, landing_force),
          over_feet("foot_force", {"above"}, /*for_stepping=*/false, foot_force),
          over_feet("stumble", {"ratio"}, /*for_stepping=*/false, stumble),
          {"gait", {"phases", "stance"}, gait}};
}

}  // namespace droves::scene
