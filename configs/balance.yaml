# A cart learns to keep a pole upright. Small enough to train on a CPU:
#   droves train configs/balance.yaml --out balanced
version: 1
worlds: 128
timestep: 0.01 # s
robots:
  - name: cart
    urdf: ../models/cart_pole.urdf
randomize:
  robots.cart.joints.slide.position: {uniform: [-0.5, 0.5]}
  robots.cart.joints.hinge.position: {uniform: [-0.2, 0.2]}
task:
  every: 4
  episode: 10 # s
  actions:
    torque: {joints: slide, scale: 10, clip: 3} # N
  observations:
    policy:
      terms: {joint_position: , joint_velocity: }
  rewards:
    alive: 1
    lean: {type: signal, of: joint_position, joints: hinge, weight: -2}
    drift: {type: signal, of: joint_position, joints: slide, weight: -0.05}
  terminations:
    toppled: {type: signal, of: joint_position, joints: hinge, below: -0.6, above: 0.6}
    derailed: {type: signal, of: joint_position, joints: slide, below: -2.5, above: 2.5}
train:
  iterations: 40
  actor: {layers: [32, 32]}
  critic: {layers: [32, 32]}
