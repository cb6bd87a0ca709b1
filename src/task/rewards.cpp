#include "task/rewards.hpp"

#include <cmath>

#include "task/handling.hpp"
#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

using kernels::Finish;
using kernels::Item;
using Kind = kernels::SignalKind;

const Names common_keys{"type", "weight", "when"};

// Joints and actions.

TermType over_joints(const std::string& name, Kind kind, kernels::Shape shape) {
  return {name, {"joints"}, [=](const Value& entry, TaskReader& reader) {
            return each(joint_signals(kind, reader.joints(entry)), shape);
          }};
}

/// How far the joints go beyond the middle `share` of a range.
TermType beyond_limits(const std::string& name, Kind kind, kernels::Span (*limits)(const Joint&)) {
  return {
      name, {"joints", "share"}, [=](const Value& entry, TaskReader& reader) {
        const double margin = (1 - number_or(entry, "share", 0.9, range::fraction)) / 2;
        Formula formula;
        for (const int joint : reader.joints(entry)) {
          const auto [low, high] = limits(reader.joint(joint));
          if (!std::isfinite(high - low)) continue;
          formula.items.push_back(
              {{kind, joint}, kernels::Shape::excess, 0, std::lerp(low, high, margin), std::lerp(high, low, margin)});
        }
        return formula;
      }};
}

Formula from_rest(const Value& entry, const TaskReader& reader, kernels::Shape shape) {
  Formula formula = each(joint_signals(Kind::joint_position, reader.joints(entry)), shape);
  for (Item& item : formula.items) item.offset = reader.rest(item.value.subject);
  return formula;
}

Formula joint_deviation(const Value& entry, TaskReader& reader) {
  return from_rest(entry, reader, kernels::Shape::absolute);
}

Formula stand_still(const Value& entry, TaskReader& reader) {
  return {.items = joint_deviation(entry, reader).items, .gate = while_moving(entry, reader, /*moving=*/false)};
}

Formula posture(const Value& entry, TaskReader& reader) {
  return mean_gaussian(from_rest(entry, reader, kernels::Shape::square).items, entry, reader, reader.joints(entry),
                       0.3);
}

/// The squares of the action, or of its first or second difference.
TermType over_actions(const std::string& name, int difference) {
  return {name, {}, [=](const Value& /*entry*/, TaskReader& reader) {
            const auto count = static_cast<int>(reader.task.action_filters.size());
            Formula formula;
            for (int i = 0; i < count; ++i) {
              const int place = reader.task.settings.memory.actions + difference * count + i;
              formula.items.push_back({{Kind::memory, 0, place}, kernels::Shape::square});
            }
            return formula;
          }};
}

// For any task.

/// By default of all the robot's links but its feet.
Formula contact(const Value& entry, TaskReader& reader) {
  return touching(entry, reader,
                  reader.robot_links([&](int link) { return std::ranges::count(reader.task.feet, link) == 0; }));
}

Formula self_collision(const Value& entry, TaskReader& reader) {
  return each(std::ranges::find(signal_types(), "self_collision", &SignalType::name)->read(entry, reader).list,
              kernels::Shape::plain);
}

Formula angular_momentum(const Value& /*entry*/, TaskReader& reader) {
  return each({{Kind::angular_momentum, reader.base(), kernels::length_part}}, kernels::Shape::square);
}

TermType flag(const std::string& name, const Item& item) {
  return {name, {}, [=](const Value& /*entry*/, TaskReader& /*reader*/) { return Formula{{item}}; }};
}

Formula signal(const Value& entry, TaskReader& reader) {
  const Signals signals =
      read_signals_of(entry, reader, common_keys + Names{"target", "below", "above", "shape", "width"});
  const std::optional<kernels::Span> bounds = read_bounds(entry);
  const Value* given = entry.find("shape");
  const std::string shape = given == nullptr ? (bounds ? "excess" : "square")
                            : bounds         ? given->as_choice({"excess", "count"})
                                     : given->as_choice({"plain", "square", "absolute", "distance", "gaussian"});
  if (shape != "gaussian" && entry.find("width") != nullptr) entry.fail("has a `width`, which needs `shape: gaussian`");
  std::vector<double> targets(signals.list.size());
  reader.read_numbers(entry, "target", range::finite, signals.joints, targets);

  Formula formula = each(signals.list, shape == "plain"      ? kernels::Shape::plain
                                       : shape == "absolute" ? kernels::Shape::absolute
                                       : shape == "excess"   ? kernels::Shape::excess
                                       : shape == "count"    ? kernels::Shape::outside
                                                             : kernels::Shape::square);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    formula.items[i].offset = targets[i];
    formula.items[i].low = bounds.value_or(kernels::Span{}).low;
    formula.items[i].high = bounds.value_or(kernels::Span{}).high;
  }
  if (shape == "distance") formula.finish = Finish::root;
  return shape == "gaussian" ? gaussian(formula.items, entry, reader, signals.joints, 1) : formula;
}

Formula custom(const Value& entry, TaskReader& reader) {
  return {{{reader.add_custom(entry, CustomTerm::Role::reward)}}};
}

std::vector<TermType> list_reward_types() {
  const std::vector<TermType> types{over_joints("joint_torque", Kind::joint_torque, kernels::Shape::square),
                                    over_joints("joint_velocity", Kind::joint_velocity, kernels::Shape::square),
                                    over_joints("joint_acceleration", Kind::joint_acceleration, kernels::Shape::square),
                                    over_joints("joint_power", Kind::joint_power, kernels::Shape::absolute),
                                    beyond_limits("joint_limits", Kind::joint_position,
                                                  [](const Joint& j) {
                                                    return kernels::Span{j.lower, j.upper};
                                                  }),
                                    beyond_limits("velocity_limits", Kind::joint_velocity,
                                                  [](const Joint& j) {
                                                    return kernels::Span{-j.velocity_limit, j.velocity_limit};
                                                  }),
                                    beyond_limits("torque_limits", Kind::joint_torque,
                                                  [](const Joint& j) {
                                                    return kernels::Span{-j.effort, j.effort};
                                                  }),
                                    {"joint_deviation", {"joints"}, joint_deviation},
                                    {"stand_still", {"joints"}, stand_still},
                                    {"posture", {"joints", "width"}, posture},
                                    over_actions("action", 0),
                                    over_actions("action_rate", 1),
                                    over_actions("action_smoothness", 2),
                                    {"contact", {"links", "against"}, contact},
                                    flag("alive", outside({Kind::terminated}, 1, 1)),
                                    flag("termination", {{Kind::terminated}}),
                                    {"signal", {}, signal},
                                    {"self_collision", {}, self_collision},
                                    {"angular_momentum", {}, angular_momentum},
                                    {"custom", function_keys, custom}};
  return joined<TermType>({types, walking_rewards(), handling_rewards(), motion_rewards()});
}

const std::vector<TermType>& reward_types() {
  static const std::vector<TermType> types = list_reward_types();
  return types;
}

}  // namespace

Formula read_reward(const Value& entry, TaskReader& reader) {
  const TermType& type = type_of(reward_types(), entry);
  if (entry.kind != Value::Kind::scalar && type.name != "signal") entry.allow_keys(common_keys + type.keys);
  Formula formula = type.read(entry, reader);
  if (const Value* when = entry.find("when")) {
    if (formula.gate.value.kind == Kind::height) when->fail("does not go with `above`");
    const std::string& choice = when->as_choice({"always", "moving", "standing"});
    formula.gate = choice == "always" ? Formula{}.gate : while_moving(*when, reader, choice == "moving");
  }
  return formula;
}

void read_rewards(const Value* section, TaskReader& reader) {
  for (const Value* entry : entries_of(section)) {
    kernels::Term& term = add_term(read_reward(*entry, reader), reader.task);
    term.weight = (entry->kind == Value::Kind::scalar ? *entry : required(*entry, "weight")).as_number(range::finite);
    term.when_failed = type_of(reward_types(), *entry).name == "termination" ? 1 : 0;
    reader.task.reward_names.push_back(entry->key);
  }
}

}  // namespace droves::scene
