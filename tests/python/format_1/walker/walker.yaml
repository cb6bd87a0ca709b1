# The scene of the stored states beside it, which have every part that format 1 knows. It does not name
# `self_collision`, so its room for warm starts has grown since.
version: 1
worlds: 2
seed: 7
duration: 0.5
ground: {friction: 0.8, torsional_friction: 0.004, rolling_friction: 0.002}
robots:
  - name: walker
    urdf: walker.urdf
    position: [0, 0, 0.195]
    joints: {"*": {kp: 30, kd: 1, armature: 0.01, stall_torque: 40, rest: 0.1}}
objects:
  - name: part
    position: [1, 0, 0.05]
    friction: 0.6
    restitution: 0.1
    torsional_friction: 0.003
    rolling_friction: 0.001
    variants: [{sphere: 0.05}, {box: [0.06, 0.08, 0.1]}]
sensors:
  - {name: imu, type: imu, link: trunk, noise: 0.1, bias: 0.1, delay: 0.015}
  - {name: air, type: air_time, links: "*leg"}
control: {type: random, every: 3, scale: 0.2}
parameters: {kp: robots.walker.joints.*.kp, mass: objects.part.mass}
randomize:
  gravity: {add: {uniform: [-0.2, 0.2]}}
  robots.walker.position.x: {uniform: [-0.1, 0.1]}
  robots.walker.orientation.z: {uniform: [-0.3, 0.3]}
  robots.walker.links.trunk.mass: {scale: {uniform: [0.8, 1.2]}}
  robots.walker.joints.*.kd: {uniform: [0.5, 1.5]}
  robots.walker.joints.*.effort: {uniform: [16, 19]}
  robots.walker.joints.*.armature: {uniform: [0.005, 0.015]}
  robots.walker.joints.*.delay: {uniform: [0.005, 0.025]}
  objects.part.scale: {uniform: [0.9, 1]}
  objects.part.velocity.x: {uniform: [0.1, 0.5]}
task:
  actions: {position: }
  commands: {velocity: {x: [0, 1], every: 0.05}}
  pushes: {every: [0.3, 0.5], velocity: [0.1, 0.1, 0]}
  observations:
    policy: {history: 2, terms: {command: , sensor: {sensor: imu}}}
    critic: {terms: {joint_torque: }}
  rewards: {alive: 1}
