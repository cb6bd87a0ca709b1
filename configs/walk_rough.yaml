# A quadruped learns to cross rough ground, on ever harder tiles, with a scan of the heights around it.
version: 1
worlds: 4096
ground: {friction: 0.8}
terrain:
  levels: 8
  tiles: # [easiest, hardest]
    - {type: rough, height: [0.005, 0.05]}
    - {type: slope, slope: [0, 0.35]}
    - {type: stairs, step_height: [0.02, 0.12]}
    - {type: stairs, step_height: [0.02, 0.12], direction: down}
    - {type: steps, step_height: [0.01, 0.06]}
robots:
  - name: dog
    urdf: ../models/quadruped.urdf
    position: [0, 0, 0.34] # above the highest ground beneath it
    joints: {"*": {kp: 30, kd: 1, armature: 0.01}, "*thigh*": {position: 0.8}}
sensors:
  - {name: heights, type: height_scan, link: trunk, size: [1.0, 0.6], spacing: 0.1}
randomize:
  ground.friction: {uniform: [0.5, 1.2]}
  robots.dog.links.trunk.mass: {scale: {uniform: [0.85, 1.3]}}
task:
  feet: "*_foot"
  curriculum: {start_levels: 3}
  actions: {position: {scale: 0.25}}
  commands:
    velocity: {x: [0, 1], y: [-0.4, 0.4], yaw: [-1, 1], heading: [-3.14, 3.14], every: 10, standing: 0.05}
  observations:
    policy:
      terms:
        linear_velocity: {scale: 2, noise: 0.1}
        angular_velocity: {scale: 0.25, noise: 0.2}
        gravity: {noise: 0.05}
        command:
        joint_position: {noise: 0.01}
        joint_velocity: {scale: 0.05, noise: 1}
        action:
        scan: {type: sensor, sensor: heights, offset: 0.3, scale: 5, noise: 0.02}
  only_positive: true
  rewards:
    track_linear_velocity: 2
    track_yaw_rate: 1
    air_time: {weight: 0.5, threshold: 0.3}
    vertical_velocity: -1
    roll_pitch_rate: -0.05
    foot_slip: -0.1
    stumble: -0.5
    contact: -1
    joint_deviation: -0.05
    joint_torque: -1.0e-4
    joint_acceleration: -2.5e-7
    action_rate: -0.01
  terminations: {contact: , tilt: {angle: 1.2}}
train: {iterations: 800, steps: 16, gamma: 0.98, std: 0.7, symmetry: true}
