# A humanoid stands with bent knees and sways under small random targets. Only the stiffness of its drives balances it.
version: 1
worlds: 4096
duration: 3.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: humanoid
    urdf: ../models/humanoid.urdf
    position: [0, 0, 0.72]
    cylinders: capsule
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 300, kd: 8, armature: 0.02}
      "*shoulder*": {kp: 40, kd: 2, armature: 0.01}
      "*elbow": {kp: 40, kd: 2, armature: 0.01, position: -0.4}
      "*hip_pitch": {position: -0.2}
      "*knee": {position: 0.4}
      "*ankle_pitch": {position: -0.2}
control: {type: random, every: 4, scale: 0.05} # each 4 steps, target = rest + scale * U(-1, 1)
randomize: # drawn for each world; worlds.csv lists the values
  ground.friction: {uniform: [0.5, 1.2]}
  robots.humanoid.links.torso.mass: {scale: {normal: [1, 0.1]}, when: startup}
  robots.humanoid.joints.*knee.kp: {scale: {uniform: [0.8, 1.2]}}
