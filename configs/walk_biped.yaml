# A humanoid learns to follow velocity commands under pushes. `droves train` also adapts it to other bipeds.
version: 1
worlds: 4096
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
      "*knee": {kp: 120, kd: 3, position: 0.5}
      waist: {kp: 120, kd: 3}
      "*hip_pitch": {position: -0.25}
      "*ankle_pitch": {position: -0.25}
      "*elbow": {position: -0.4}
randomize:
  ground.friction: {uniform: [0.5, 1.2]}
  robots.humanoid.links.pelvis.mass: {add: {uniform: [-0.5, 2]}}
  robots.humanoid.joints.*.kp: {scale: {uniform: [0.9, 1.1]}}
  robots.humanoid.joints.*.kd: {scale: {uniform: [0.9, 1.1]}}
  robots.humanoid.joints.*.position: {add: {uniform: [-0.05, 0.05]}}
  robots.humanoid.velocity: {uniform: [-0.2, 0.2]}
task:
  every: 4 # steps in an action
  episode: 20 # s
  feet: "*_foot"
  clock: 0.6 # s in a stride
  encoder_bias: 0.01 # rad
  actions:
    position: {scale: {"*": 0.3, waist: 0.1, "*shoulder*": 0.1, "*elbow": 0.1}}
  commands:
    velocity: {x: [-0.8, 1], y: [-0.4, 0.4], yaw: [-0.8, 0.8], every: [3, 8], standing: 0.1}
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
    alive: 2
    track_linear_velocity: {weight: 3, width: 0.45}
    track_yaw_rate: {weight: 1, width: 0.6}
    vertical_velocity: -0.5
    roll_pitch_rate: -0.03
    tilt: -4
    base_height: {weight: -10, target: 0.68}
    gait: {weight: -0.8, phases: [0, 0.5], stance: 0.55}
    foot_clearance: {weight: -15, target: 0.11}
    foot_slip: -0.2
    contact: -1 # of any link but the feet
    hips: {type: joint_deviation, joints: ["*hip_yaw", "*hip_roll"], weight: -0.4}
    upper_body: {type: joint_deviation, joints: [waist, "*shoulder*", "*elbow"], weight: -0.1}
    joint_limits: -2
    joint_torque: -1.0e-5
    action_rate: -0.005
  terminations:
    tilt: {angle: 0.8}
    height: {below: 0.45}
  pushes: {every: [4, 8], velocity: [0.4, 0.4, 0]}
train:
  iterations: 400
  steps: 16
  gamma: 0.97 # a stride is short, and a short horizon learns sooner
  std: 0.7
  entropy: 0.002
  symmetry: true
  actor: {layers: [128, 128]}
