# A quadruped is dropped on flat ground and shuffles about under random targets.
version: 1
worlds: 4096
duration: 5.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: dog
    urdf: ../models/quadruped.urdf
    position: [0, 0, 0.34]
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 30, kd: 1, armature: 0.01}
      "*thigh*": {position: 0.8}
control: {type: random, every: 4, scale: 0.25} # each 4 steps, target = rest + scale * U(-1, 1)
randomize: # drawn for each world; worlds.csv lists the values
  ground.friction: {uniform: [0.3, 1.2]}
  robots.dog.links.trunk.mass: {scale: {normal: [1, 0.1]}, when: startup}
  robots.dog.position.z: {add: {uniform: [0, 0.05]}}
