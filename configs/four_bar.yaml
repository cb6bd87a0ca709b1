# A motor swings the crank of a four-bar linkage to random angles, with another load on the coupler in each world.
version: 1
worlds: 4096
duration: 5.0 # s
timestep: 0.005 # s
robots:
  - name: linkage
    urdf: ../models/four_bar.urdf
    joints:
      crank_joint: {kp: 20, kd: 0.5, armature: 0.005} # the others have no gains, and follow
    loops:
      - {link: coupler_tip, to: rocker_tip, axis: [0, 1, 0]}
control: {type: random, every: 20, scale: 3.14} # each 0.1 s, target = rest + scale * U(-1, 1)
randomize:
  robots.linkage.links.coupler.mass: {uniform: [0.2, 2]}
