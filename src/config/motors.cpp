#include "config/motors.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages.hpp"

namespace droves::scene {
namespace {

std::string needs_velocity_limit(const Joint& joint) {
  return "needs the speed at which the torque falls to 0; give joint " + quote(joint.name) + " a `velocity_limit`";
}

}  // namespace

Range delay_range(double timestep) {
  constexpr double most_steps = 256;
  constexpr double rounding = 1e-9;
  return {0, (most_steps + rounding) * timestep, "from 0 to 256 times the timestep"};
}

void check_motors(const Value& entry, const std::vector<Match>& matches, const Tree& robot, double timestep) {
  const std::vector<const Value*> delays = last_values(matches, "delay", robot.joints.size());
  const std::vector<const Value*> stall_torques = last_values(matches, "stall_torque", robot.joints.size());
  const Range range = delay_range(timestep);
  for (std::size_t i = 0; i < robot.joints.size(); ++i) {
    const Joint& joint = robot.joints[i];
    if (!range.holds(joint.delay)) {
      const Value* delay = delays[i] != nullptr ? delays[i] : entry.find("delay");
      delay->fail("is " + delay->text + " s, " + range.expectation(joint.delay));
    }
    if (std::isfinite(joint.stall_torque) && std::isinf(joint.velocity_limit)) {
      stall_torques[i]->fail(needs_velocity_limit(joint));
    }
  }
}

void check_drawn_motors(const Value& randomize, const Scene& scene) {
  for (const Draw& draw : scene.draws) {
    if (draw.quantity.field != Field::stall_torque) continue;
    const Quantity limit{Field::velocity_limit, draw.quantity.tree, draw.quantity.item};
    const Joint& joint = scene.trees[limit.tree].joints[limit.item];
    const auto draws_limit = [&](const Draw& other) { return other.quantity == limit; };
    if (std::isinf(joint.velocity_limit) && std::none_of(scene.draws.begin(), scene.draws.end(), draws_limit)) {
      refuse(randomize.place, "drawing " + draw.name + " " + needs_velocity_limit(joint));
    }
  }
}

}  // namespace droves::scene
