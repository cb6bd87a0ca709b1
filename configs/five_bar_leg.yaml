# A parallel leg on a vertical rail carries a load, and hops about under random targets.
version: 1
worlds: 4096
duration: 5.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
robots:
  - name: leg
    urdf: ../models/five_bar_leg.urdf
    joints:
      "*_hip": {kp: 40, kd: 1, armature: 0.005} # the knees and the slider have no gains, and follow
    loops:
      - {link: foot, to: rear_shin_tip, axis: [0, 1, 0]}
control: {type: random, every: 20, scale: 0.4} # each 0.1 s, target = rest + scale * U(-1, 1)
randomize:
  robots.leg.links.carriage.mass: {uniform: [2, 10]}
