robots: [{name: bot, urdf: ../models/cart_pole.urdf}]
control:
  type: python
  class: Mine
  arguments: {gain: 2, name: "2", list: [1, true]}
  command: force
  joints: slide
  observations: policy
  mixed_precision: false
  check_metadata: true
task: {observations: {policy: {terms: {joint_position: }}, critic: {terms: {mine: {type: custom, size: 2}}}}}
train:
  actor: {file: network.py, class: Mine, arguments: {width: 8}}
  critic: {file: network.py, class: Mine, arguments: {width: 8}}
