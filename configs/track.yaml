# A humanoid learns to follow clips of motion. With a `control`, `droves run` tells how often it gets to their ends.
version: 1
worlds: 8192
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: humanoid
    urdf: ../models/humanoid.urdf
    position: [0, 0, 0.73]
    cylinders: capsule
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 30, kd: 1.5, armature: 0.01}
      "*hip*": {kp: 80, kd: 2}
      "*knee": {kp: 120, kd: 3}
      waist: {kp: 120, kd: 3}
randomize:
  ground.friction: {uniform: [0.3, 1.2]}
task:
  every: 4 # steps in an action
  episode: 10 # s
  encoder_bias: 0.01 # rad
  contact_threshold: 10 # N
  commands:
    motion:
      files: ../models/motions/*.csv
      fps: 30
      anchor: torso
      links: [pelvis, torso, "*_thigh", "*_shin", "*_foot", "*_upper_arm", "*_forearm", "*_hand"]
      noise: # of a start
        position: [0.05, 0.05, 0.01]
        orientation: [0.1, 0.1, 0.2]
        velocity: [0.5, 0.5, 0.2]
        angular_velocity: [0.52, 0.52, 0.78]
        joints: 0.1
  actions:
    reference: {scale: 0.25} # target = the reference's angle + scale * action
  observations:
    policy: # what the robot can measure
      terms:
        reference_joint_position:
        reference_joint_velocity: {ahead: [0, 0.1]} # s
        reference_position: {noise: 0.25} # of the anchor, in its own frame
        reference_orientation: {as: axes, noise: 0.05}
        reference_linear_velocity: {ahead: [0, 0.1, 0.3], noise: 0.05}
        reference_angular_velocity: {noise: 0.05}
        linear_velocity: {noise: 0.5}
        angular_velocity: {noise: 0.2}
        gravity: {noise: 0.05}
        joint_position_error: {noise: 0.01}
        joint_velocity: {noise: 0.5}
        action:
    critic: # and what only a simulator knows
      exact: true
      terms:
        reference_joint_position:
        reference_joint_velocity:
        reference_position: {ahead: [0, 0.1, 0.3]}
        reference_orientation: {as: axes}
        relative_position_error:
        linear_velocity:
        angular_velocity:
        gravity:
        joint_position_error:
        joint_velocity:
        action:
  rewards: # each weight is for a second
    anchor_position: {weight: 0.5, width: 0.3}
    anchor_orientation: {weight: 0.5, width: 0.4}
    motion_position: {weight: 1, width: 0.3}
    fine_position: {type: motion_position, weight: 1, width: 0.08}
    motion_orientation: {weight: 1, width: 0.4}
    motion_linear_velocity: {weight: 1, width: 1}
    motion_angular_velocity: {weight: 1, width: 3.14}
    action_rate: -0.1
    joint_limits: -10
    self_collision: -1
  terminations:
    motion_height: {beyond: 0.25} # of the anchor
    hands_and_feet: {type: motion_height, links: ["*_foot", "*_hand"], beyond: 0.25}
    motion_tilt: {beyond: 0.8}
  pushes: {every: [1, 3], velocity: [0.5, 0.5, 0.2], angular_velocity: [0.52, 0.52, 0.78]}
train:
  iterations: 1000
  steps: 16
  gamma: 0.97
  std: 0.4
  entropy: 0.003
  actor: {layers: [512, 256, 128]}
  critic: {layers: [512, 256, 128]}
duration: 10 # s of a study; at least that of the longest clip
early_stop: true
success:
  at_the_end: {of: motion_left, below: 0.001}
metrics:
  link_error: {mean: relative_position_error, parts: length, over: mean}
