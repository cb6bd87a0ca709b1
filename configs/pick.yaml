# An arm holds its open gripper over a cube, whose place, size and mass differ by world.
# tools/examples/pick.py takes the cube and lifts it.
version: 1
worlds: 4096
duration: 3.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: arm
    urdf: ../models/arm.urdf
    cylinders: capsule
    gravity_compensation: true # the drives need not sag to hold the arm up
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 1200, kd: 70, armature: 0.1}
      "forearm_roll": {kp: 200, kd: 8, armature: 0.03}
      "wrist*": {kp: 200, kd: 8, armature: 0.03}
      "*finger*": {kp: 1000, kd: 40, armature: 0.1, position: 0.04} # N/m, N s/m, kg, m
      "shoulder_pitch": {position: 0.5}
      "elbow_pitch": {position: 1.5}
      "wrist_pitch": {position: 1.14}
objects:
  - {name: cube, box: [0.04, 0.04, 0.04], mass: 0.2, position: [0.48, 0, 0.025], friction: 0.8}
randomize:
  objects.cube.position.x: {add: {uniform: [-0.06, 0.06]}}
  objects.cube.position.y: {add: {uniform: [-0.15, 0.15]}}
  objects.cube.orientation.z: {uniform: [-0.3, 0.3]} # a turn of up to 0.6 rad
  objects.cube.scale: {uniform: [0.9, 1.2]}
  objects.cube.mass: {uniform: [0.05, 0.5]}
