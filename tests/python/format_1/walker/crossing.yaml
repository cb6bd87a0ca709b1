# The scene of the stored run beside it. The legs pass through each other, as they did by default in format 1.
version: 1
worlds: 1
duration: 1.5
gravity: [0, 0, 0]
robots:
  - name: walker
    urdf: walker.urdf
    base: fixed
    joints: {"*": {kp: 30, kd: 3, friction: 0}, front_hip: {rest: 1}, rear_hip: {rest: -1}}
