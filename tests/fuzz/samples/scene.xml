<!-- The source of scene.model, which `droves convert` wrote with the first release that has that format. -->
<mujoco model="sample">
  <option viscosity="0.1"/>
  <asset><hfield name="bumps" nrow="2" ncol="2" size="0.5 0.5 0.1 0.1" elevation="0 1 1 0"/></asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <geom type="hfield" hfield="bumps" pos="1 0 0"/>
    <body name="arm" pos="0 0 0.3">
      <joint name="a" axis="0 1 0" pos="0 0 0.1" stiffness="2"/>
      <geom name="arm" type="capsule" size="0.02 0.1"/>
      <body name="hand" pos="0 0 -0.2"><joint name="b" type="slide"/><geom size="0.03"/><site name="tip"/></body>
    </body>
    <body name="egg" pos="1 0 0.08"><freejoint/><geom type="ellipsoid" size="0.03 0.04 0.05"/></body>
    <body name="lead" mocap="true" pos="1 0 0.5"/>
  </worldbody>
  <contact><pair geom1="floor" geom2="arm"/><exclude body1="hand" body2="egg"/></contact>
  <equality><joint joint1="b" joint2="a" polycoef="0 0.1 0 0 0"/><connect body1="egg" body2="lead" anchor="0 0 0.4"/></equality>
  <actuator><position name="servo" joint="a" kp="5" ctrlrange="-1 1"/></actuator>
  <keyframe><key name="home" ctrl="0.5"/></keyframe>
</mujoco>
