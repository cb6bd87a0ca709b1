# A hand learns to turn a cube to one orientation after another. Place the hand so that the origin is just over its palm.
version: 1
worlds: 8192
timestep: 0.01 # s
ground: false
robots:
  - name: hand
    urdf: ../models/hand.urdf
    base: fixed
    position: [0, 0, -0.06]
    orientation: [0, -0.766, 0, 0.643] # the palm is up, and leans towards the fingers by 10 degrees
    cylinders: capsule
    joints:
      "*": {kp: 3, kd: 0.1, armature: 0.001, effort: 0.7}
      "*bend*": {position: 0.4}
objects:
  - {name: cube, box: [0.065, 0.065, 0.065], mass: 0.1, position: [0, 0, 0], friction: 1}
randomize:
  objects.cube.position.x: {uniform: [-0.01, 0.01]}
  objects.cube.position.y: {uniform: [-0.01, 0.01]}
  objects.cube.yaw: {uniform: [-3.1416, 3.1416]}
  objects.cube.mass: {uniform: [0.08, 0.12]}
  objects.cube.friction: {uniform: [0.7, 1]}
task:
  every: 5 # steps in an action
  episode: 30 # s
  actions:
    incremental: {scale: 0.25, clip: 1} # target += scale * action, within the joint's limits
  commands:
    goal: {object: cube, orientation: any, angle: 0.4} # a new one comes as soon as it is reached
  observations:
    policy:
      terms:
        joint_position:
        joint_velocity:
        joint_target:
        fingertips: {type: position, links: "*tip*"}
        cube: {type: position, links: cube, scale: 10}
        cube_axes: {type: orientation, links: cube, as: axes}
        cube_velocity: {type: linear_velocity, links: cube, frame: world}
        cube_spin: {type: angular_velocity, links: cube}
        goal_rotation: {as: axes}
        turn_to_go: {type: goal_rotation, as: vector}
        action:
  rewards: # each weight is for a second
    goal_turning: 2 # for each radian
    goal_orientation: {weight: 1, width: 1.5}
    success: 100 # 5 for each, as an action takes 0.05 s
    astray: {type: signal, of: position, links: cube, shape: square, weight: -100}
    termination: -200
    action_rate: -0.005
  terminations:
    dropped: {of: position, links: cube, parts: length, above: 0.12}
train:
  iterations: 600
  steps: 8
  epochs: 5
  minibatches: 8
  gamma: 0.98
  std: 0.7
  entropy: 0.002
  evaluate: 30
  actor: {layers: [512, 256, 128]}
  critic: {layers: [512, 256, 128]}
