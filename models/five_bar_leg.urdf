<?xml version="1.0"?>
<!--
  A parallel leg in the plane y = 0, under a 3 kg carriage on a vertical rail. Both motors are at the hips, 0.08 m apart;
  thighs are 0.1 m long and shins 0.2 m. The loop is cut between `foot` and the frame `rear_shin_tip`.
  When all joints are at 0 the two meet, and the foot touches z = 0.
-->
<robot name="five_bar_leg">
  <material name="blue"><color rgba="0.22 0.44 0.76 1"/></material>
  <material name="shell"><color rgba="0.92 0.91 0.88 1"/></material>

  <link name="world"/>
  <joint name="rail_weld" type="fixed">
    <parent link="world"/>
    <child link="rail"/>
    <origin xyz="0 0 0.24"/>
  </joint>
  <link name="rail"/>
  <joint name="slider" type="prismatic">
    <parent link="rail"/>
    <child link="carriage"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.2" upper="1" effort="100" velocity="10"/>
  </joint>
  <link name="carriage">
    <inertial>
      <mass value="3"/>
      <inertia ixx="0.0034" ixy="0" ixz="0" iyy="0.0058" iyz="0" izz="0.0074"/>
    </inertial>
    <visual>
      <geometry><box size="0.14 0.1 0.06"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <!-- Front half -->
  <joint name="front_hip" type="revolute">
    <parent link="carriage"/>
    <child link="front_thigh"/>
    <origin xyz="0.04 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="17" velocity="20"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="front_thigh">
    <inertial>
      <origin xyz="0.04 0 -0.03" rpy="0 2.2143 0"/>
      <mass value="0.1"/>
      <inertia ixx="8.667e-05" ixy="0" ixz="0" iyy="8.667e-05" iyz="0" izz="6.667e-06"/>
    </inertial>
    <visual>
      <origin xyz="0.04 0 -0.03" rpy="0 2.2143 0"/>
      <geometry><box size="0.02 0.02 0.1"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <joint name="front_knee" type="continuous">
    <parent link="front_thigh"/>
    <child link="front_shin"/>
    <origin xyz="0.08 0 -0.06"/>
    <axis xyz="0 1 0"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="front_shin">
    <inertial>
      <origin xyz="-0.06 0 -0.08" rpy="0 -2.49809 0"/>
      <mass value="0.12"/>
      <inertia ixx="0.000404" ixy="0" ixz="0" iyy="0.000404" iyz="0" izz="8e-06"/>
    </inertial>
    <visual>
      <origin xyz="-0.06 0 -0.08" rpy="0 -2.49809 0"/>
      <geometry><box size="0.02 0.02 0.2"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="foot_weld" type="fixed">
    <parent link="front_shin"/>
    <child link="foot"/>
    <origin xyz="-0.12 0 -0.16"/>
  </joint>
  <link name="foot">
    <inertial>
      <mass value="0.04"/>
      <inertia ixx="6.4e-06" ixy="0" ixz="0" iyy="6.4e-06" iyz="0" izz="6.4e-06"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.02"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.02"/></geometry>
    </collision>
  </link>

  <!-- Rear half -->
  <joint name="rear_hip" type="revolute">
    <parent link="carriage"/>
    <child link="rear_thigh"/>
    <origin xyz="-0.04 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="17" velocity="20"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="rear_thigh">
    <inertial>
      <origin xyz="-0.04 0 -0.03" rpy="0 -2.2143 0"/>
      <mass value="0.1"/>
      <inertia ixx="8.667e-05" ixy="0" ixz="0" iyy="8.667e-05" iyz="0" izz="6.667e-06"/>
    </inertial>
    <visual>
      <origin xyz="-0.04 0 -0.03" rpy="0 -2.2143 0"/>
      <geometry><box size="0.02 0.02 0.1"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <joint name="rear_knee" type="continuous">
    <parent link="rear_thigh"/>
    <child link="rear_shin"/>
    <origin xyz="-0.08 0 -0.06"/>
    <axis xyz="0 1 0"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="rear_shin">
    <inertial>
      <origin xyz="0.06 0 -0.08" rpy="0 2.49809 0"/>
      <mass value="0.12"/>
      <inertia ixx="0.000404" ixy="0" ixz="0" iyy="0.000404" iyz="0" izz="8e-06"/>
    </inertial>
    <visual>
      <origin xyz="0.06 0 -0.08" rpy="0 2.49809 0"/>
      <geometry><box size="0.02 0.02 0.2"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="rear_shin_tip_weld" type="fixed">
    <parent link="rear_shin"/>
    <child link="rear_shin_tip"/>
    <origin xyz="0.12 0 -0.16"/>
  </joint>
  <link name="rear_shin_tip"/>
</robot>
