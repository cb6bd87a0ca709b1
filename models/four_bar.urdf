<?xml version="1.0"?>
<!--
  A crank and rocker in the plane y = 0: frame 0.24 m, crank 0.1 m, coupler 0.26 m, rocker 0.2 m. The crank turns fully.
  The loop is cut between the frames `coupler_tip` and `rocker_tip`, which meet when all joints are at 0.
-->
<robot name="four_bar">
  <material name="blue"><color rgba="0.22 0.44 0.76 1"/></material>
  <material name="shell"><color rgba="0.92 0.91 0.88 1"/></material>

  <link name="world"/>
  <joint name="frame_weld" type="fixed">
    <parent link="world"/>
    <child link="frame"/>
    <origin xyz="0 0 0.2"/>
  </joint>
  <link name="frame">
    <inertial>
      <origin xyz="0.12 0 0" rpy="0 1.5708 0"/>
      <mass value="0.24"/>
      <inertia ixx="0.00116" ixy="0" ixz="0" iyy="0.00116" iyz="0" izz="1.6e-05"/>
    </inertial>
    <visual>
      <origin xyz="0.12 0 0" rpy="0 1.5708 0"/>
      <geometry><box size="0.02 0.02 0.24"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <!-- Crank and coupler -->
  <joint name="crank_joint" type="continuous">
    <parent link="frame"/>
    <child link="crank"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="10" velocity="15"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="crank">
    <inertial>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <mass value="0.1"/>
      <inertia ixx="8.667e-05" ixy="0" ixz="0" iyy="8.667e-05" iyz="0" izz="6.667e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><box size="0.02 0.02 0.1"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <joint name="coupler_joint" type="continuous">
    <parent link="crank"/>
    <child link="coupler"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 1 0"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="coupler">
    <inertial>
      <origin xyz="0.12 0 0.05" rpy="0 1.17601 0"/>
      <mass value="0.26"/>
      <inertia ixx="0.001473" ixy="0" ixz="0" iyy="0.001473" iyz="0" izz="1.733e-05"/>
    </inertial>
    <visual>
      <origin xyz="0.12 0 0.05" rpy="0 1.17601 0"/>
      <geometry><box size="0.02 0.02 0.26"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="coupler_tip_weld" type="fixed">
    <parent link="coupler"/>
    <child link="coupler_tip"/>
    <origin xyz="0.24 0 0.1"/>
  </joint>
  <link name="coupler_tip"/>

  <!-- Rocker -->
  <joint name="rocker_joint" type="continuous">
    <parent link="frame"/>
    <child link="rocker"/>
    <origin xyz="0.24 0 0"/>
    <axis xyz="0 1 0"/>
    <dynamics damping="0.002"/>
  </joint>
  <link name="rocker">
    <inertial>
      <origin xyz="0 0 0.1" rpy="0 0 0"/>
      <mass value="0.2"/>
      <inertia ixx="0.0006733" ixy="0" ixz="0" iyy="0.0006733" iyz="0" izz="1.333e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1" rpy="0 0 0"/>
      <geometry><box size="0.02 0.02 0.2"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="rocker_tip_weld" type="fixed">
    <parent link="rocker"/>
    <child link="rocker_tip"/>
    <origin xyz="0 0 0.2"/>
  </joint>
  <link name="rocker_tip"/>
</robot>
