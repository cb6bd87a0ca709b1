# An arm, bolted to the ground, reaches about under random targets with a different load in each world.
version: 1
worlds: 4096
duration: 4.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: arm
    urdf: ../models/arm.urdf # its root link is `world`, so the base is fixed
    cylinders: capsule
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 600, kd: 50, armature: 0.1}
      "forearm_roll": {kp: 100, kd: 6, armature: 0.03}
      "wrist*": {kp: 100, kd: 6, armature: 0.03}
      "*finger*": {kp: 200, kd: 20, position: 0.02} # N/m, N s/m, m
      "shoulder_pitch": {position: 0.3}
      "elbow_pitch": {position: 1.4}
      "wrist_pitch": {position: 1.4}
control: {type: random, every: 100, scale: 0.4} # each 0.5 s, target = rest + scale * U(-1, 1)
randomize: # drawn for each world; worlds.csv lists the values
  robots.arm.links.hand.mass: {add: {uniform: [0, 2]}}
  robots.arm.joints.elbow_pitch.damping: {scale: {normal: [1, 0.1]}, when: startup}
