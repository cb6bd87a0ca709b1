<?xml version="1.0"?>
<!--
  An 18 kg arm with 7 revolute joints and a gripper with two sliding fingers, bolted to the world.
  With all joints at 0 it points straight up. The link `tool` is only a frame, between the fingertips.
  Each link's inertia is that of its visual shapes, as solids of one density.
  Its collision cylinders are sized to be read as capsules (`cylinders: capsule`).
-->
<robot name="arm">
  <material name="graphite"><color rgba="0.22 0.24 0.27 1"/></material>
  <material name="shell"><color rgba="0.92 0.91 0.88 1"/></material>
  <material name="blue"><color rgba="0.22 0.44 0.76 1"/></material>
  <material name="amber"><color rgba="0.95 0.62 0.16 1"/></material>

  <!-- Base -->
  <link name="world"/>
  <joint name="base_weld" type="fixed">
    <parent link="world"/>
    <child link="base"/>
  </joint>
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.06223"/>
      <mass value="3.5"/>
      <inertia ixx="0.01183" ixy="0" ixz="0" iyy="0.01183" iyz="0" izz="0.01084"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.01"/>
      <geometry><cylinder radius="0.1" length="0.02"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.07" length="0.12"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <!-- Shoulder -->
  <joint name="shoulder_yaw" type="revolute">
    <parent link="base"/>
    <child link="shoulder"/>
    <origin xyz="0 0 0.14"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="90" velocity="2.5"/>
    <dynamics damping="0.5"/>
  </joint>
  <link name="shoulder">
    <inertial>
      <origin xyz="0 0 0.11866"/>
      <mass value="3.2"/>
      <inertia ixx="0.01611" ixy="0" ixz="0" iyy="0.01505" iyz="0" izz="0.007549"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.055"/>
      <geometry><cylinder radius="0.06" length="0.11"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.16" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.066" length="0.14"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.16"/>
      <geometry><sphere radius="0.07"/></geometry>
    </collision>
  </link>
  <joint name="shoulder_pitch" type="revolute">
    <parent link="shoulder"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.16"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="90" velocity="2.5"/>
    <dynamics damping="0.5"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.12053"/>
      <mass value="2.6"/>
      <inertia ixx="0.007521" ixy="0" ixz="0" iyy="0.007521" iyz="0" izz="0.003821"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.115"/>
      <geometry><cylinder radius="0.054" length="0.15"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.195"/>
      <geometry><cylinder radius="0.057" length="0.01"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.13"/>
      <geometry><cylinder radius="0.055" length="0.1"/></geometry>
    </collision>
  </link>

  <!-- Elbow -->
  <joint name="upper_arm_roll" type="revolute">
    <parent link="upper_arm"/>
    <child link="elbow"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="60" velocity="2.5"/>
    <dynamics damping="0.3"/>
  </joint>
  <link name="elbow">
    <inertial>
      <origin xyz="0 0 0.12699"/>
      <mass value="2.8"/>
      <inertia ixx="0.01438" ixy="0" ixz="0" iyy="0.01378" iyz="0" izz="0.004565"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.07"/>
      <geometry><cylinder radius="0.05" length="0.14"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.18" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.056" length="0.12"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.115"/>
      <geometry><cylinder radius="0.055" length="0.13"/></geometry>
    </collision>
  </link>
  <joint name="elbow_pitch" type="revolute">
    <parent link="elbow"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="2.4" effort="60" velocity="2.5"/>
    <dynamics damping="0.3"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.10564"/>
      <mass value="1.9"/>
      <inertia ixx="0.004586" ixy="0" ixz="0" iyy="0.004586" iyz="0" izz="0.001944"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.045" length="0.14"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.175"/>
      <geometry><cylinder radius="0.048" length="0.01"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.115"/>
      <geometry><cylinder radius="0.045" length="0.09"/></geometry>
    </collision>
  </link>

  <!-- Wrist -->
  <joint name="forearm_roll" type="revolute">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="20" velocity="3.2"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="wrist">
    <inertial>
      <origin xyz="0 0 0.11291"/>
      <mass value="1.8"/>
      <inertia ixx="0.006911" ixy="0" ixz="0" iyy="0.006635" iyz="0" izz="0.00195"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.065"/>
      <geometry><cylinder radius="0.04" length="0.13"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.16" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.046" length="0.1"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.045" length="0.12"/></geometry>
    </collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="wrist"/>
    <child link="flange"/>
    <origin xyz="0 0 0.16"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="20" velocity="3.2"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="flange">
    <inertial>
      <origin xyz="0 0 0.065"/>
      <mass value="1"/>
      <inertia ixx="0.0007506" ixy="0" ixz="0" iyy="0.0007506" iyz="0" izz="0.0006845"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.065"/>
      <geometry><cylinder radius="0.037" length="0.07"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="flange"/>
    <child link="hand"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="12" velocity="3.2"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.03664"/>
      <mass value="1"/>
      <inertia ixx="0.001501" ixy="0" ixz="0" iyy="0.0005174" iyz="0" izz="0.001417"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.01"/>
      <geometry><cylinder radius="0.032" length="0.02"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0425"/>
      <geometry><box size="0.05 0.13 0.045"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0425"/>
      <geometry><box size="0.05 0.13 0.045"/></geometry>
    </collision>
  </link>

  <!-- Gripper: a finger's position is its distance from the middle -->
  <joint name="left_finger_slide" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.065"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="40" velocity="0.2"/>
    <dynamics damping="2"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0.007 0.035"/>
      <mass value="0.1"/>
      <inertia ixx="4.247e-05" ixy="0" ixz="0" iyy="4.563e-05" iyz="0" izz="6.433e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 0.007 0.035"/>
      <geometry><box size="0.024 0.014 0.07"/></geometry>
      <material name="amber"/>
    </visual>
    <collision>
      <origin xyz="0 0.007 0.035"/>
      <geometry><box size="0.024 0.014 0.07"/></geometry>
    </collision>
  </link>
  <joint name="right_finger_slide" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.065"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="40" velocity="0.2"/>
    <dynamics damping="2"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 -0.007 0.035"/>
      <mass value="0.1"/>
      <inertia ixx="4.247e-05" ixy="0" ixz="0" iyy="4.563e-05" iyz="0" izz="6.433e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.007 0.035"/>
      <geometry><box size="0.024 0.014 0.07"/></geometry>
      <material name="amber"/>
    </visual>
    <collision>
      <origin xyz="0 -0.007 0.035"/>
      <geometry><box size="0.024 0.014 0.07"/></geometry>
    </collision>
  </link>
  <joint name="tool_weld" type="fixed">
    <parent link="hand"/>
    <child link="tool"/>
    <origin xyz="0 0 0.12"/>
  </joint>
  <link name="tool"/>
</robot>
