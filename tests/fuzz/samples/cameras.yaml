duration: 0.02
ground: {color: [0.4, 0.5, 0.4]}
light: {direction: [0, 1, -1], intensity: 0.5, ambient: 0.4, sky: {r: 0.5, g: 0.6, b: 0.9}}
robots: [{name: bot, urdf: walker.urdf, position: [0, 0, 0.42], color: [0.2, 0.2, 0.2], links: {foot: {color: [1, 0, 0]}}, joints: {"*": {kp: 20}}}]
objects: [{name: ball, sphere: 0.1, position: [1, 0, 0.1], color: [0, 1, 0]}]
sensors:
  - type: camera
    link: trunk
    position: [0.1, 0, 0]
    roll: 0.1
    pitch: 0.3
    yaw: 0.1
    size: [8, 6]
    fov: 1.2
    hide: [foot]
    rate: 100
    delay: 0.01
    min_range: 0.1
    noise: {pixel: 0.01}
    noise_growth: 0.01
    holes: 0.1
  - {type: camera, name: view, position: [2, 0, 1], look_at: [0, 0, 0], size: [8, 6], output: color, shadows: true, antialias: true}
  - {type: camera, name: links, link: trunk, size: [4, 4], output: segmentation, geometry: visual}
randomize:
  sensors.camera.fov: {uniform: [1, 1.2]}
  objects.ball.color: {uniform: [0, 1]}
  light.direction: {add: {uniform: [-0.2, 0.2]}}
task:
  actions: {position: }
  observations: {policy: {terms: {sensor: {sensor: camera}}}}
fit: {recording: [a.csv], until: 2, on_stand: true, vary: {ground.friction: {set: [0, 1]}}}
