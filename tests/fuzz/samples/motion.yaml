duration: 0.02
ground:
robots: [{name: bot, urdf: walker.urdf, position: [0, 0, 0.42], joints: {"*": {kp: 20, kd: 1}}}]
objects: [{name: ball, sphere: 0.1, position: [1, 0, 0.1]}]
randomize: {robots.bot.joints.*.kp: {uniform: [10, 20], shared: true}, objects.ball.yaw: {uniform: [-3, 3]}}
task:
  every: 2
  settle: 0.01
  actions:
    reference: {smoothing: 0.5}
  commands:
    motion:
      files: clip.csv
      fps: 30
      joints: [hip, knee]
      quaternion: xyzw
      anchor: trunk
      links: [trunk, foot]
      starts: anywhere
      noise: {position: [0.1, 0.1, 0], orientation: [0, 0, 0.1], velocity: [1, 1, 0], angular_velocity: [0, 0, 1], joints: 0.1}
    goal: {roll: 0, pitch: 0, yaw: [0, 1], orientation: false, object: ball, distance: 0.1, angle: 0.2, hold: 0.1, redraw: true}
  pushes: {every: 0.01, links: foot, force: [1, 1, 0], torque: [0, 0, 1], duration: 0.1}
  observations:
    policy:
      terms:
        reference_orientation: {as: axes, ahead: [0, 0.1], gaussian_noise: 0.1, delay: [0, 0.02]}
  rewards:
    motion_joint_position: {weight: 1, width: {hip: 0.2}}
    turned: {type: signal, weight: 1, of: orientation_error, as: angle, ahead: 0.1}
  terminations:
    motion_height: {beyond: 0.3}
    turned: {of: orientation_error, as: angle, ahead: 0.1, above: 1}
failure:
  motion_tilt: {beyond: 0.5}
  turned: {of: orientation_error, as: angle, ahead: 0.1, above: 1}
metrics: {turned: {max: orientation_error, as: angle, ahead: 0.1}}
record: {worlds: [0], signals: {orientation_error: {as: vector, ahead: 0.1}}}
