# A quadruped shuffles about under random targets on tiles of rising difficulty. World k starts on tile k, and so on round.
version: 1
worlds: 4096
duration: 5.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
terrain:
  levels: 5
  tile_size: 6 # m
  tiles: # [easiest, hardest]
    - {type: rough, height: [0.01, 0.06]}
    - {type: slope, slope: [0.1, 0.4], platform: 1}
    - {type: stairs, step_height: [0.04, 0.12], platform: 1}
    - {type: stairs, step_height: [0.04, 0.12], platform: 1, direction: down}
    - {type: steps, step_height: [0.02, 0.06], platform: 1}
robots:
  - name: dog
    urdf: ../models/quadruped.urdf
    position: [0, 0, 0.34] # above the highest ground beneath it
    joints: # later patterns override earlier ones, key by key
      "*": {kp: 30, kd: 1, armature: 0.01}
      "*thigh*": {position: 0.8}
sensors:
  - {name: imu, type: imu, link: trunk}
  - {name: heights, type: height_scan, link: trunk, size: [1.0, 0.6], spacing: 0.1}
control: {type: random, every: 4, scale: 0.25} # each 4 steps, target = rest + scale * U(-1, 1)
randomize: # drawn for each world; worlds.csv lists the values
  ground.friction: {uniform: [0.5, 1.2]}
  robots.dog.position.x: {uniform: [-0.3, 0.3]} # from its tile's middle; nothing balances it, so it would topple on a flank
  robots.dog.position.y: {uniform: [-0.3, 0.3]}
  robots.dog.links.trunk.mass: {scale: {normal: [1, 0.1]}, when: startup}
