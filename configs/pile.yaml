# Thirty objects of six kinds fall from random starts into a bin, 0.4 m wide and 0.7 m deep.
version: 1
worlds: 4096
duration: 5.0 # s
timestep: 0.005 # s
objects:
  # There is no ground: the bin's floor has its top at z = 0.
  - {name: bin_floor, fixed: true, box: [0.44, 0.44, 0.02], position: [0, 0, -0.01], friction: 0.6}
  - {name: bin_east, fixed: true, box: [0.02, 0.44, 0.7], position: [0.21, 0, 0.35], friction: 0.6}
  - {name: bin_west, fixed: true, box: [0.02, 0.44, 0.7], position: [-0.21, 0, 0.35], friction: 0.6}
  - {name: bin_north, fixed: true, box: [0.4, 0.02, 0.7], position: [0, 0.21, 0.35], friction: 0.6}
  - {name: bin_south, fixed: true, box: [0.4, 0.02, 0.7], position: [0, -0.21, 0.35], friction: 0.6}
  - {name: part_brick, count: 5, box: [0.08, 0.05, 0.04], friction: 0.6}
  - {name: part_ball, count: 5, sphere: 0.035, friction: 0.6}
  - {name: part_pill, count: 5, capsule: [0.02, 0.06], friction: 0.6}
  - {name: part_can, count: 5, cylinder: [0.028, 0.07], friction: 0.6}
  - {name: part_gem, count: 5, mesh: ../models/meshes/gem.obj, mass: 0.15, friction: 0.6}
  - name: part_mallet
    count: 5
    friction: 0.6
    shapes: [{capsule: [0.01, 0.07]}, {box: [0.06, 0.03, 0.03], position: [0, 0, 0.03]}]
randomize: # a start in which objects overlap is drawn again
  objects.part*.position.x: {uniform: [-0.14, 0.14]}
  objects.part*.position.y: {uniform: [-0.14, 0.14]}
  objects.part*.position.z: {uniform: [0.06, 0.64]}
  objects.part*.orientation: {normal: [0, 1]} # scaled to unit length, this is any rotation alike
