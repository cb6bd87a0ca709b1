# A quadruped learns to follow velocity commands on flat ground. `droves train` also adapts it to other robots.
version: 1
worlds: 4096
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: dog
    urdf: ../models/quadruped.urdf
    position: [0, 0, 0.34]
    cylinders: capsule # which is cheaper, for a robot that has any
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 30, kd: 1, armature: 0.01}
      "*thigh*": {position: 0.8}
randomize:
  ground.friction: {uniform: [0.4, 1.2]}
  robots.dog.links.trunk.mass: {scale: {uniform: [0.85, 1.3]}}
  robots.dog.joints.*.kp: {scale: {uniform: [0.9, 1.1]}}
  robots.dog.joints.*.kd: {scale: {uniform: [0.9, 1.1]}}
  robots.dog.joints.*.position: {add: {uniform: [-0.1, 0.1]}}
  robots.dog.velocity: {uniform: [-0.3, 0.3]}
task:
  every: 4 # steps in an action
  episode: 20 # s
  feet: "*_foot"
  clock: 0.5 # s in a stride
  encoder_bias: 0.015 # rad
  actions:
    position: {scale: 0.25} # target = rest + scale * action
  commands:
    velocity: {x: [-1, 1], y: [-0.6, 0.6], yaw: [-1, 1], every: [3, 8], standing: 0.1}
  observations:
    policy: # what the robot can measure
      terms:
        angular_velocity: {scale: 0.25, noise: 0.2}
        gravity: {noise: 0.05}
        command: {scale: [2, 2, 0.25]}
        joint_position: {noise: 0.01}
        joint_velocity: {scale: 0.05, noise: 1}
        action:
        clock:
    critic: # and what only a simulator knows
      exact: true
      terms:
        linear_velocity: {scale: 2}
        angular_velocity: {scale: 0.25}
        gravity:
        height:
        command: {scale: [2, 2, 0.25]}
        joint_position:
        joint_velocity: {scale: 0.05}
        action:
        clock:
        contact:
  only_positive: true # so that falling never pays
  rewards: # each weight is for a second
    track_linear_velocity: {weight: 2, width: 0.5}
    track_yaw_rate: {weight: 1, width: 0.5}
    vertical_velocity: -1
    roll_pitch_rate: -0.05
    tilt: -2.5
    base_height: {weight: -20, target: 0.3}
    gait: {weight: -0.2, phases: [0, 0.5, 0.5, 0], stance: 0.55} # a trot
    foot_clearance: {weight: -10, target: 0.08}
    foot_slip: -0.1
    contact: -1 # of any link but the feet
    joint_deviation: -0.05
    stand_still: -0.2
    joint_limits: -5
    joint_torque: -1.0e-4
    joint_acceleration: -2.5e-7
    action_rate: -0.01
  terminations:
    contact: # of the trunk
    tilt: {angle: 1}
  pushes: {every: [4, 8], velocity: [0.5, 0.5, 0]}
train:
  iterations: 200
  steps: 16
  gamma: 0.97 # a stride is short, and a short horizon learns sooner
  std: 0.7
  entropy: 0.005
  symmetry: true
  actor: {layers: [128, 128]}
  critic: {layers: [128, 128]}
