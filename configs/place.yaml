# An arm learns to pick a cube up and to bring it to a goal, on the ground or above it.
version: 1
worlds: 4096
timestep: 0.01 # s
ground: {friction: 0.8}
robots:
  - name: arm
    urdf: ../models/arm.urdf
    base: fixed
    cylinders: capsule
    gravity_compensation: true # the drives need not sag to hold the arm up
    joints: # it starts with its open gripper pointing down, above the cube
      "*": {kp: 1200, kd: 70, armature: 0.1}
      "forearm_roll": {kp: 200, kd: 8, armature: 0.03}
      "wrist*": {kp: 200, kd: 8, armature: 0.03}
      "*finger*": {kp: 1000, kd: 40, armature: 0.1, position: 0.04} # N/m, N s/m, kg, m
      "shoulder_pitch": {position: 0.5}
      "elbow_pitch": {position: 1.5}
      "wrist_pitch": {position: 1.14}
objects:
  - {name: cube, box: [0.04, 0.04, 0.04], mass: 0.1, position: [0.48, 0, 0.02], friction: 0.8}
randomize:
  objects.cube.position.x: {add: {uniform: [-0.08, 0.08]}}
  objects.cube.position.y: {add: {uniform: [-0.15, 0.15]}}
  objects.cube.yaw: {uniform: [-3.1416, 3.1416]}
  objects.cube.mass: {uniform: [0.05, 0.3]}
task:
  every: 4 # steps in an action
  episode: 4 # s
  actions:
    end_effector: {link: tool, scale: 0.05, clip: 1} # m; its orientation is held
    gripper: {joints: "*finger*"} # opens for a positive action
  commands:
    goal: {object: cube, x: [0.38, 0.58], y: [-0.2, 0.2], z: [0.02, 0.3], distance: 0.03, redraw: false}
  observations:
    policy:
      terms:
        joint_position:
        joint_velocity:
        cube: {type: position, links: cube}
        cube_from_tool: {type: position, links: cube, frame: tool, scale: 5}
        cube_axes: {type: orientation, links: cube, as: axes}
        grip: {type: contact, links: "*finger", against: cube}
        goal_offset: {scale: 5}
        action:
  rewards: # each weight is for a second
    reach: {weight: 2, link: tool, width: 0.1}
    grip: {type: contact, links: "*finger", against: cube, weight: 0.5}
    lift: {weight: 2, above: 0.03}
    goal: {weight: 8, width: 0.2}
    fine_goal: {type: goal, weight: 4, width: 0.04}
    success: 2 # while the cube is within the goal's distance
    action_rate: -0.01
  terminations:
    out_of_reach: {of: position, links: cube, parts: level_length, above: 0.9}
train:
  iterations: 400
  steps: 16
  gamma: 0.97
  std: 0.7
  entropy: 0.005
  evaluate: 4
