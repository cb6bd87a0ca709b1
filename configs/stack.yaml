# Five boxes stand on each other, a little askew, and with other masses in each world.
version: 1
worlds: 4096
duration: 10.0 # s
timestep: 0.005 # s
ground: {friction: 0.8}
objects:
  - &box {name: box0, box: [0.1, 0.1, 0.1], mass: 1, position: [0, 0, 0.05]}
  - {<<: *box, name: box1, position: [0, 0, 0.15]}
  - {<<: *box, name: box2, position: [0, 0, 0.25]}
  - {<<: *box, name: box3, position: [0, 0, 0.35]}
  - {<<: *box, name: box4, position: [0, 0, 0.45]}
randomize:
  objects.*.position.x: {uniform: [-0.008, 0.008]}
  objects.*.position.y: {uniform: [-0.008, 0.008]}
  objects.*.orientation.z: {uniform: [-0.1, 0.1]} # a turn of up to 0.2 rad
  objects.*.mass: {uniform: [0.7, 1.3]}
