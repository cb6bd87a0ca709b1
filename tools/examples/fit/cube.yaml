# A cube that is tossed onto a table. docs/fitting.md says where the files come from.
timestep: 0.003378378  # two steps for each row, at 148 Hz
ground: {friction: 0.5, restitution: 0}
robots:
  - {name: cube, urdf: cube.urdf}
fit:
  recording: cube_tosses.csv
  vary:
    ground.friction: [0.05, 1]
    ground.restitution: [0, 0.8]
