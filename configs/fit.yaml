# A quadruped hung from a stand while its joints were moved. `droves fit` finds what its drives are like.
# The log is simulated, with 1 mrad of noise: armature 0.015, damping 0.1, friction 0.2 and a delay of 0.01 s.
version: 1
ground: {friction: 0.8}
robots:
  - name: dog
    urdf: ../models/quadruped.urdf
    position: [0, 0, 0.34]
    cylinders: capsule
    joints:
      "*": {kp: 30, kd: 1, armature: 0.01}
      "*thigh*": {position: 0.8}
fit:
  recording: ../models/recordings/quadruped.csv # time, JOINT.target and JOINT.position
  on_stand: true # only for the fit; in the fitted config it stands on the ground
  vary:
    robots.dog.joints.*.armature: {set: [0, 0.05], shared: true} # one value for all joints
    robots.dog.joints.*.damping: {set: [0, 1], shared: true}
    robots.dog.joints.*.friction: [0, 1] # one for each
    robots.dog.delay: [0, 0.03] # s
