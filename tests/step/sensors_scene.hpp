#pragma once

#include "step/helpers.hpp"

namespace droves::test {

/// A robot on uneven ground among all kinds of shape, with every kind of sensor and of error.
inline Config sensing_scene() {
  return load(R"(
ground: {friction: 0.8}
terrain: {heights: [[0, 0.02, 0, 0.1], [0.03, 0, 0.01, 0.2], [0, 0.02, 0, 0.1], [0, 0, 0.05, 0]], cell: 0.8}
robots:
  - {name: dog, urdf: models/quadruped.urdf, position: [0, 0, 0.32], joints: {"*": {kp: 30, kd: 1, armature: 0.01}}}
objects:
  - {name: ball, sphere: 0.05, mass: 1, position: [0, 0, 0.44]}
  - {name: crate, box: [0.2, 0.2, 0.2], position: [0.7, 0, 0.1]}
  - {name: can, cylinder: [0.1, 0.3], position: [0, 0.7, 0.15]}
  - {name: pill, capsule: [0.05, 0.2], position: [0, -0.7, 0.15]}
  - {name: wedge, mesh: wedge.obj, position: [-0.9, 0, 0.001]}
control: {type: random, every: 3, scale: 0.4}
sensors:
  - {type: imu, link: front_left_calf, position: [0.01, 0, 0], noise: {acceleration: 0.1}, bias: 0.01, delay: 0.01}
  - {type: joint_position, noise: 0.01, bias: 0.02, delay: 0.025}
  - {type: joint_velocity, joints: "*calf*", noise: 0.5}
  - {type: joint_torque}
  - {type: link_velocity, links: [trunk, ball], axes: link}
  - {type: height_scan, link: trunk, size: [0.8, 0.4], spacing: 0.2, noise: 0.01}
  - type: rays
    link: trunk
    fan: {azimuth: {from: 0, to: 5.5, count: 8}, elevation: {from: -0.3, to: -0.1, count: 2}}
    range: 3
    delay: 0.005
  - {type: contact_force, links: "*foot", delay: 0.015}
  - {name: pairs, type: contact_force, links: [ball, crate], against: [trunk, ground], noise: 0.1}
  - {type: air_time, links: "*foot"}
  - {type: contact_list, capacity: 6, noise: {force: 0.1}, delay: 0.005})");
}

}  // namespace droves::test
