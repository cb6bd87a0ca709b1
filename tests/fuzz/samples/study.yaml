worlds: 2
duration: 0.02
ground: true
robots: [{name: bot, urdf: walker.urdf, position: [0, 0, 0.42]}]
sensors: [{type: imu, link: trunk}]
sampling: sobol
randomize: {gravity.z: {uniform: [-10, -9]}, gravity.x: {normal: [0, 1]}}
correlations: [{between: [gravity.x, gravity.z], coefficient: 0.5}]
measure_every: 2
early_stop: true
task: {rewards: {alive: 1, tilt: 1}}
metrics:
  last: {final: position, links: foot, frame: trunk, parts: z, target: 0.1, absolute: true}
  low: {min: joint_position, joints: hip, after: 0.01}
  hit: {max: contact_force, links: foot, against: ground, over: norm}
  felt: {mean: sensor, sensor: imu, over: sum}
  paid: {integral: reward, term: tilt}
  sunk: {first_time: height, below: 0.4, above: 2}
  drawn: {first_time: samples, paths: "*", within: [-10, -9.5]}
failure:
  tilt: {angle: 1, after: 0.01, time_out: false}
  contact: {links: trunk, against: ground}
  fast: {of: joint_velocity, joints: hip, below: -50, above: 50}
  felt: {of: sensor, sensor: imu, above: 1e6}
  drawn: {of: samples, paths: "*", above: 0}
success: {there: {type: signal, of: position, frame: world, parts: x, within: [-1, 1], when: end}}
record:
  worlds: {first: 1}
  every: 2
  signals:
    joint_torque: {joints: hip}
    where: {type: position, links: foot, frame: trunk, parts: x}
    contact: {links: foot, against: ground}
    sensor: {sensor: imu}
    samples: {paths: "*"}
