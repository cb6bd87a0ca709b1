#pragma once

#include "step/helpers.hpp"

namespace droves::test {

/// Two robots, and objects that are thrown at their feet, with all kinds of row and of per-world table.
inline Config busy_scene() {
  return load(R"(
ground: {friction: 0.8}
robots:
  - name: dog
    urdf: models/quadruped.urdf
    cylinders: capsule
    position: [0, 0, 0.32]
    joints: {"*": {kp: 30, kd: 1, armature: 0.01, effort: 6}, "*hip*": {friction: 0.1}}
  - name: chain
    urdf: robot.urdf
    base: fixed
    position: [1, 0, 0.59]
    joints: {"*": {kp: 20, kd: 1, position: 0.15}}
objects:
  - {name: ball, sphere: 0.1, mass: 1, position: [0.85, 0.02, 0.1], velocity: [2, 0, 0], restitution: 0.5}
  - {name: other, sphere: 0.1, mass: 2, position: [0.85, 0.03, 0.3]}
  - {name: crate, box: [0.2, 0.2, 0.1], position: [2, 0, 0.055], angular_velocity: [1, 2, 3]}
control: {type: random, every: 3, scale: 0.6}
randomize:
  gravity.z: {normal: [-9.81, 0.5]}
  ground.friction: {uniform: [0.3, 1.2]}
  robots.dog.links.trunk.mass: {scale: {normal: [1, 0.1]}, when: startup}
  robots.dog.joints.*.kp: {scale: {uniform: [0.8, 1.2]}}
  robots.chain.position.y: {uniform: [-0.01, 0.01]}
  objects.crate.box.x: {scale: {uniform: [0.5, 2]}})",
              Chain{.joints = 3,
                    .length = 0.2,
                    .flat = false,
                    .joint_extras = R"(<limit lower="-0.2" upper="0.2" effort="9" velocity="9"/>)"}
                  .urdf());
}

/// A chain whose joints after the first follow it: the second with -0.5 and an offset of 0.1, the third with 2.
inline std::string geared_chain(int joints = 3) {
  std::string urdf = Chain{.joints = joints, .length = 0.2, .flat = false}.urdf();
  const auto follow = [&](const std::string& joint, const std::string& how) {
    const std::string head = R"(<joint name=")" + joint + R"(" type="revolute">)";
    urdf.insert(urdf.find(head) + head.size(), R"(<mimic joint="joint1" )" + how + "/>");
  };
  follow("joint2", R"(multiplier="-0.5" offset="0.1")");
  follow("joint3", R"(multiplier="2")");
  return urdf;
}

/// A mechanism, a cylinder and a hull, which fall on the ground.
inline Config geared_scene() {
  return load(R"(
ground: {friction: 0.8}
robots: [{urdf: robot.urdf, base: floating, position: [0, 0, 0.81], joints: {"*": {kp: 20, kd: 1, friction: 0.05}}}]
objects:
  - {name: can, cylinder: [0.05, 0.2], position: [1, 0, 0.101], angular_velocity: [1, 0, 0]}
  - {name: wedge, mesh: wedge.obj, position: [2, 0, 0.001], velocity: [1, 0, 0]}
control: {type: random})",
              geared_chain(4));
}

/// Two mechanisms that spin as they hit the ground, beside a ball. In some worlds that takes substeps.
inline Config spinning_scene() {
  return load(R"(
ground: {friction: 0.8}
robots:
  - {name: one, urdf: robot.urdf, base: floating, position: [0, 0, 0.84], joints: {"*": {kp: 20, kd: 1}}}
  - {name: two, urdf: robot.urdf, base: floating, position: [3, 0, 0.84], angular_velocity: [1, 0, 18]}
objects: [{name: ball, sphere: 0.1, position: [6, 0, 0.1], angular_velocity: [0, 30, 0]}]
randomize: {robots.*.angular_velocity.z: {add: {uniform: [-15, 15]}}})",
              geared_chain(4));
}

/// What the sweeps do not settle: a heavy ball on a light one, which in some worlds starts in the ground, and one that
/// is struck towards another.
inline Config hard_scene() {
  return load(R"(
ground: {friction: 0.8}
objects:
  - {name: light, sphere: 0.05, mass: 0.1, position: [0, 0, 0.05]}
  - {name: heavy, sphere: 0.05, mass: 50, position: [0, 0, 0.15]}
  - {name: cue, sphere: 0.05, mass: 1, position: [0.895, 0, 0.05]}
  - {name: struck, sphere: 0.05, mass: 0.1, position: [1, 0, 0.05]}
  - {name: far, sphere: 0.05, mass: 1, position: [1.11, 0, 0.05]}
randomize:
  objects.heavy.mass: {uniform: [0.1, 100]}
  objects.light.position.z: {uniform: [0.04, 0.05], when: startup}
  objects.cue.velocity.x: {uniform: [0, 6]})");
}

/// A chain that swings from a fixed base, and one in flight. In some worlds they take substeps, and in others not.
inline Config swinging_scene() {
  return load(R"(
robots:
  - {name: hung, urdf: robot.urdf, base: fixed}
  - {name: thrown, urdf: robot.urdf, base: floating, position: [3, 0, 0], joints: {"*": {kp: 20, kd: 1}}}
randomize:
  robots.hung.joints.*.velocity: {uniform: [-8, 8]}
  robots.thrown.angular_velocity: {uniform: [-16, 16]})",
              Chain{.joints = 3, .length = 0.2, .flat = false}.urdf());
}

/// A robot that may hit itself, with delays and a motor, among objects on terrain. With `objects` of 7 or more, rows
/// are relaxed in parallel.
inline Config cluttered_scene(const std::string& solver, int objects) {
  return load("solver: {type: " + solver + "}" + R"(
terrain: {levels: 1, tile_size: 4, tiles: [{type: rough, height: 0.01}, {type: stairs, platform: 0.3, step_height: 0.01}]}
ground: {friction: 0.8, torsional_friction: 0.001}
robots:
  - {name: dog, urdf: models/quadruped.urdf, position: [1, 0, 0.31], self_collision: true,
     joints: {"*": {kp: 30, kd: 1, armature: 0.01, stall_torque: 8}}}
control: {type: random}
randomize:
  robots.dog.delay: {uniform: [0, 0.02]}
  objects.it*.position: {add: {uniform: [-0.07, 0.07]}}
  objects.it*.orientation: {normal: [0, 1]}
objects:
  - {name: it, position: [0, 0, 0.12], velocity: [0, 0, -2], count: )" +
              std::to_string(objects) + R"(,
     variants: [{box: [0.1, 0.06, 0.04]}, {sphere: 0.04}, {capsule: [0.02, 0.06]}, {cylinder: [0.03, 0.06]},
                {shapes: [{mesh: wedge.obj, scale: 0.3}]}]})");
}

/// A rake on fine terrain. It has more shapes than a team keeps at once, and they lie on more pieces than it can queue.
inline Config rake_scene() {
  std::string shapes = "{box: [0.8, 0.05, 0.07], position: [0, 0.08, 0]}, ";
  for (int i = 0; i < 17; ++i) {
    shapes += i % 4 != 0 ? "{capsule: [0.01, 0.05]" : "{box: [0.03, 0.03, 0.07]";
    shapes += ", position: [" + number(0.04 * (i - 8)) + ", 0, 0]}, ";
  }
  return load(R"(
terrain: {cell: 0.04, levels: 1, tile_size: 2, tiles: [{type: rough, height: 0.002, spacing: 0.08}]}
randomize: {objects.rake.position.y: {uniform: [-0.5, 0.5]}}
objects: [{name: rake, mass: 2, position: [0, 0, 0.036], shapes: [)" +
              shapes + "]}]");
}

/// A floating chain that is laid on the ground, all its balls touching. It bends at each, so each has its own load.
inline Config lying_chain(int joints, double friction = 0.8) {
  return load("ground: {friction: " + number(friction) + R"(}
robots:
  - {urdf: robot.urdf, base: floating, position: [0, 0, 0.03], orientation: [0, 0.70710678, 0, 0.70710678],
     joints: {"*": {kp: 20, kd: 0.5}}}
control: {type: random, scale: 0.1})",
              Chain{.joints = joints, .length = 0.1}.urdf());
}

}  // namespace droves::test
