robots: [{name: bot, urdf: ../models/cart_pole.urdf}]
task:
  random: 2
  actions: {act: {type: custom, size: 2, file: terms.py, function: mine, arguments: {gain: 2}}}
  commands: {wish: {type: custom, size: 2, every: 1, file: terms.py, function: mine, arguments: {gain: 2}}}
  events: {begin: {file: terms.py, function: mine, arguments: {gain: 2}}}
  observations: {policy: {terms: {see: {file: terms.py, function: mine, arguments: {gain: 2}}}}}
  rewards: {pay: {weight: 1, file: terms.py, function: mine, arguments: {gain: 2}}}
  terminations: {end: {file: terms.py, function: mine, arguments: {gain: 2}}}
failure: {fail: {file: terms.py, function: mine, arguments: {gain: 2}}}
