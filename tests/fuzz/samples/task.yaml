duration: 0.02
ground:
robots: [{name: bot, urdf: walker.urdf, position: [0, 0, 0.42], joints: {"*": {kp: 20, kd: 1}}}]
objects: [{name: ball, sphere: 0.1, position: [1, 0, 0.1]}]
sensors: [{type: imu, link: trunk}]
randomize: {gravity.z: {uniform: [-10, -9]}}
task:
  robot: bot
  base: trunk
  every: 2
  episode: 1
  feet: foot
  clock: 0.5
  contact_threshold: 1
  encoder_bias: 0.01
  only_positive: false
  actions:
    push: {type: torque, joints: hip, scale: {hip: 2}, offset: [0], clip: 3}
    gripper: {joints: knee, open: 0.1, closed: -0.1}
    end_effector: {joints: hip, link: foot, rotation: free, damping: 0.1}
  commands:
    velocity: {x: [0, 1], y: 0, yaw: {low: -1, high: 1}, every: [1, 2], standing: 0.1, heading: [-3, 3], heading_gain: 1}
    goal: {x: 0, y: 0, z: [0, 1], every: 1}
  pushes: {every: 0.01, velocity: [1, 1, 0], angular_velocity: [0, 0, 1], scale: 0.5}
  observations:
    policy:
      history: 2
      history_order: term
      clip: 10
      exact: false
      terms:
        joint_position: {joints: hip, scale: 2, offset: 0, noise: 0.1, bias: 0.1, history: 3}
        where: {type: position, links: ball, frame: trunk, parts: [x, y]}
        contact: {against: ground}
        sensor: {sensor: imu, parts: 0}
        samples: {paths: "gravity.*"}
  rewards:
    alive: 1
    track_linear_velocity: {weight: 1, width: 0.5, when: moving}
    base_height: {weight: 1, target: 0.4}
    joint_limits: {weight: 1, joints: hip, share: 0.8}
    air_time: {weight: 1, threshold: 0.2}
    stumble: {weight: 1, ratio: 4}
    gait: {weight: 1, phases: [0], stance: 0.6}
    contact: {weight: 1, links: trunk, against: ball}
    reach: {weight: 1, link: foot, object: ball}
    band: {type: signal, weight: 1, of: position, frame: world, parts: z, below: 0, above: 1, shape: count}
    felt: {type: signal, weight: 1, of: sensor, sensor: imu}
    drawn: {type: signal, weight: 1, of: samples, paths: "*"}
  terminations:
    tilt: {angle: 1.2, time_out: false}
    contact: {links: trunk, against: ground}
    fast: {of: joint_velocity, joints: hip, below: -50, above: 50}
    there: {type: signal, of: position, frame: world, parts: x, within: [5, 6]}
    felt: {of: sensor, sensor: imu, above: 1e6}
    drawn: {of: samples, paths: "*", above: 0}
train:
  iterations: 10
  steps: 8
  epochs: 2
  minibatches: 2
  learning_rate: 0.001
  kl: 0.01
  gamma: 0.9
  lambda: 0.9
  clip: 0.2
  entropy: 0.01
  std: 0.5
  optimizer: adam
  mixed_precision: false
  normalize: true
  symmetry: false
  actor: {observations: policy, layers: [8, 8], activation: relu, memory: gru}
  critic: {observations: policy, layers: [8], activation: tanh}
  curriculum: {task.episode: {0: 1, 5: 2}, task.commands.velocity.x: {0: [0, 0.5], 5: [0, 1]}}
  start_from: earlier
  teacher: {policy: earlier/policy.onnx, observations: policy}
  checkpoint_every: 5
  evaluate: 1
  cuda_graph: true
