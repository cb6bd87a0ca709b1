# A Unitree Go2 that hangs from its base, and the log of its joints. docs/fitting.md says where the files come from.
robots:
  - name: go2
    urdf: go2_description/urdf/go2_description.urdf
    base: fixed
    self_collision: false
    joints:
      "*": {kp: 20, kd: 1.5, armature: 0.01}
fit:
  recording: go2_hanging.csv
  until: 15
  vary:
    robots.go2.joints.*.armature: [0, 0.1]
    robots.go2.joints.*.damping: [0, 1]
    robots.go2.joints.*.friction: [0, 2]
    robots.go2.delay: [0, 0.03]
