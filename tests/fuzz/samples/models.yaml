duration: 0.004
meshes: auto
convex_parts: .
robots:
  - mjcf: scene.model
    body: world
    keyframe: home
    without: [fluids]
    joints: {a: {stiffness: 1, spring_rest: 0.1}}
objects:
  - {mjcf: scene.model, body: lead, without: fluids}
  - {mjcf: scene.model, body: egg, keyframe: home, without: [fluids], meshes: hull, cylinders: exact, links: {egg: {mass: 1}}}
