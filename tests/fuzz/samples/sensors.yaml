duration: 0.02
terrain:
  levels: 2
  tile_size: 2
  cell: 0.25
  seed: 1
  spawn: tiles
  tiles:
    - {type: flat}
    - {type: slope, slope: {easiest: 0, hardest: 0.2}, platform: 0.5, direction: down}
    - {type: stairs, step_height: [0.05, 0.1], step_width: 0.25}
    - {type: steps, platform: 0}
    - {type: rough, height: 0.05, spacing: 0.5}
robots: [{name: bot, urdf: walker.urdf, position: [0, 0, 0.42], joints: {"*": {kp: 20}}}]
sensors:
  - type: imu
    name: chip
    link: trunk
    position: [0, 0, 0.1]
    orientation: [0, 0, 0, 1]
    delay: 0.01
    bias: 0.1
    noise: {acceleration: 0.1, angular_velocity: 0.1, gravity: 0.1}
  - {type: joint_position, joints: [hip, knee], noise: {position: 0.1}}
  - {type: joint_velocity, noise: {velocity: 0.1}}
  - {type: joint_torque, noise: {torque: 0.1}}
  - {type: link_velocity, links: trunk, axes: link, noise: {linear: 0.1, angular: 0.1}}
  - {type: height_scan, link: trunk, size: {x: 0.2, y: 0.2}, spacing: 0.1, noise: {height: 0.1}}
  - {type: rays, link: trunk, directions: [[0, 0, -1]], range: 5, noise: {distance: 0.1}}
  - {type: rays, name: fan, link: trunk, fan: {azimuth: {from: -1, to: 1, count: 3}, elevation: -0.5}}
  - {type: rays, name: grid, link: trunk, grid: {size: [0.2, 0.2], spacing: 0.2}}
  - {type: contact_force, links: foot, against: ground, noise: {force: 0.1, mean: 0.1, peak: 0.1}}
  - {type: air_time, links: foot, threshold: 1, noise: {air: 0.1, contact: 0.1, flight: 0.1}}
  - {type: contact_list, capacity: 2, noise: {point: 0.1, normal: 0.1}}
control: {type: trajectory, file: path.csv, interpolate: false, ignore: [note]}
task:
  actions: {position: }
  observations: {policy: {terms: {sensor: {sensor: chip}}}}
  curriculum: {start_levels: 2, distance: 1}
fit:
  recording: log.csv
  columns: {t: time}
  ignore: [note]
  window: 0.5
  hold_out: 0.3
  vary:
    robots.bot.joints.*.damping: [0, 1]
    robots.bot.joints.*.kp: {add: [-5, 5]}
    robots.bot.links.*.mass: {scale: [0.5, 2], shared: true}
