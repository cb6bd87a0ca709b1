<?xml version="1.0"?>
<!--
  A 13 kg quadruped with 12 joints; x points forward, y left, z up.
  It stands with the thighs at 0.8 rad and all other joints at 0: a knee's zero is a bend of 1.3 rad.
  Each link's inertia is that of its visual shapes, as solids of one density.
  It collides as boxes and spheres.
-->
<robot name="quadruped">
  <material name="amber"><color rgba="0.95 0.62 0.16 1"/></material>
  <material name="shell"><color rgba="0.92 0.91 0.88 1"/></material>
  <material name="graphite"><color rgba="0.22 0.24 0.27 1"/></material>

  <!-- Trunk -->
  <link name="trunk">
    <inertial>
      <origin xyz="0.00801 0 0.0009"/>
      <mass value="6.2"/>
      <inertia ixx="0.02056" ixy="0" ixz="-0.001195" iyy="0.0982" iyz="0" izz="0.107"/>
    </inertial>
    <visual>
      <geometry><box size="0.34 0.18 0.11"/></geometry>
      <material name="amber"/>
    </visual>
    <visual>
      <origin xyz="0.22 0 0.01"/>
      <geometry><box size="0.12 0.07 0.08"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.2 0 0"/>
      <geometry><box size="0.08 0.07 0.08"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.283 0 0.02"/>
      <geometry><box size="0.01 0.056 0.03"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.02 0 0"/>
      <geometry><box size="0.52 0.18 0.11"/></geometry>
    </collision>
  </link>

  <!-- Front left leg -->
  <joint name="front_left_hip_joint" type="revolute">
    <parent link="trunk"/>
    <child link="front_left_hip"/>
    <origin xyz="0.21 0.08 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="24" velocity="30"/>
  </joint>
  <link name="front_left_hip">
    <inertial>
      <origin xyz="0 0.0075 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.0005213" ixy="0" ixz="0" iyy="0.00048" iyz="0" izz="0.0005213"/>
    </inertial>
    <visual>
      <origin xyz="0 0.0075 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.04" length="0.075"/></geometry>
      <material name="graphite"/>
    </visual>
  </link>
  <joint name="front_left_thigh_joint" type="revolute">
    <parent link="front_left_hip"/>
    <child link="front_left_thigh"/>
    <origin xyz="0 0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="3.2" effort="24" velocity="30"/>
  </joint>
  <link name="front_left_thigh">
    <inertial>
      <origin xyz="0 0 -0.03215"/>
      <mass value="0.85"/>
      <inertia ixx="0.002945" ixy="0" ixz="0" iyy="0.003135" iyz="0" izz="0.0004675"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.045" length="0.05"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1075"/>
      <geometry><box size="0.036 0.026 0.145"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.036 0.026 0.18"/></geometry>
    </collision>
  </link>
  <joint name="front_left_calf_joint" type="revolute">
    <parent link="front_left_thigh"/>
    <child link="front_left_calf"/>
    <origin xyz="0 0 -0.18" rpy="0 -1.3 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.4" upper="1.1" effort="36" velocity="20"/>
  </joint>
  <link name="front_left_calf">
    <inertial>
      <origin xyz="0 0 -0.06136"/>
      <mass value="0.2"/>
      <inertia ixx="0.0008718" ixy="0" ixz="0" iyy="0.0008748" iyz="0" izz="2.422e-05"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.022" length="0.032"/></geometry>
      <material name="amber"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.105"/>
      <geometry><cylinder radius="0.011" length="0.18"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
  <joint name="front_left_foot_weld" type="fixed">
    <parent link="front_left_calf"/>
    <child link="front_left_foot"/>
    <origin xyz="0 0 -0.21"/>
  </joint>
  <link name="front_left_foot">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="9.68e-06" ixy="0" ixz="0" iyy="9.68e-06" iyz="0" izz="9.68e-06"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.022"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <!-- Front right leg -->
  <joint name="front_right_hip_joint" type="revolute">
    <parent link="trunk"/>
    <child link="front_right_hip"/>
    <origin xyz="0.21 -0.08 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="24" velocity="30"/>
  </joint>
  <link name="front_right_hip">
    <inertial>
      <origin xyz="0 -0.0075 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.0005213" ixy="0" ixz="0" iyy="0.00048" iyz="0" izz="0.0005213"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.0075 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.04" length="0.075"/></geometry>
      <material name="graphite"/>
    </visual>
  </link>
  <joint name="front_right_thigh_joint" type="revolute">
    <parent link="front_right_hip"/>
    <child link="front_right_thigh"/>
    <origin xyz="0 -0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="3.2" effort="24" velocity="30"/>
  </joint>
  <link name="front_right_thigh">
    <inertial>
      <origin xyz="0 0 -0.03215"/>
      <mass value="0.85"/>
      <inertia ixx="0.002945" ixy="0" ixz="0" iyy="0.003135" iyz="0" izz="0.0004675"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.045" length="0.05"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1075"/>
      <geometry><box size="0.036 0.026 0.145"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.036 0.026 0.18"/></geometry>
    </collision>
  </link>
  <joint name="front_right_calf_joint" type="revolute">
    <parent link="front_right_thigh"/>
    <child link="front_right_calf"/>
    <origin xyz="0 0 -0.18" rpy="0 -1.3 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.4" upper="1.1" effort="36" velocity="20"/>
  </joint>
  <link name="front_right_calf">
    <inertial>
      <origin xyz="0 0 -0.06136"/>
      <mass value="0.2"/>
      <inertia ixx="0.0008718" ixy="0" ixz="0" iyy="0.0008748" iyz="0" izz="2.422e-05"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.022" length="0.032"/></geometry>
      <material name="amber"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.105"/>
      <geometry><cylinder radius="0.011" length="0.18"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
  <joint name="front_right_foot_weld" type="fixed">
    <parent link="front_right_calf"/>
    <child link="front_right_foot"/>
    <origin xyz="0 0 -0.21"/>
  </joint>
  <link name="front_right_foot">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="9.68e-06" ixy="0" ixz="0" iyy="9.68e-06" iyz="0" izz="9.68e-06"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.022"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <!-- Rear left leg -->
  <joint name="rear_left_hip_joint" type="revolute">
    <parent link="trunk"/>
    <child link="rear_left_hip"/>
    <origin xyz="-0.21 0.08 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="24" velocity="30"/>
  </joint>
  <link name="rear_left_hip">
    <inertial>
      <origin xyz="0 0.0075 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.0005213" ixy="0" ixz="0" iyy="0.00048" iyz="0" izz="0.0005213"/>
    </inertial>
    <visual>
      <origin xyz="0 0.0075 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.04" length="0.075"/></geometry>
      <material name="graphite"/>
    </visual>
  </link>
  <joint name="rear_left_thigh_joint" type="revolute">
    <parent link="rear_left_hip"/>
    <child link="rear_left_thigh"/>
    <origin xyz="0 0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="3.2" effort="24" velocity="30"/>
  </joint>
  <link name="rear_left_thigh">
    <inertial>
      <origin xyz="0 0 -0.03215"/>
      <mass value="0.85"/>
      <inertia ixx="0.002945" ixy="0" ixz="0" iyy="0.003135" iyz="0" izz="0.0004675"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.045" length="0.05"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1075"/>
      <geometry><box size="0.036 0.026 0.145"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.036 0.026 0.18"/></geometry>
    </collision>
  </link>
  <joint name="rear_left_calf_joint" type="revolute">
    <parent link="rear_left_thigh"/>
    <child link="rear_left_calf"/>
    <origin xyz="0 0 -0.18" rpy="0 -1.3 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.4" upper="1.1" effort="36" velocity="20"/>
  </joint>
  <link name="rear_left_calf">
    <inertial>
      <origin xyz="0 0 -0.06136"/>
      <mass value="0.2"/>
      <inertia ixx="0.0008718" ixy="0" ixz="0" iyy="0.0008748" iyz="0" izz="2.422e-05"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.022" length="0.032"/></geometry>
      <material name="amber"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.105"/>
      <geometry><cylinder radius="0.011" length="0.18"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
  <joint name="rear_left_foot_weld" type="fixed">
    <parent link="rear_left_calf"/>
    <child link="rear_left_foot"/>
    <origin xyz="0 0 -0.21"/>
  </joint>
  <link name="rear_left_foot">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="9.68e-06" ixy="0" ixz="0" iyy="9.68e-06" iyz="0" izz="9.68e-06"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.022"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <!-- Rear right leg -->
  <joint name="rear_right_hip_joint" type="revolute">
    <parent link="trunk"/>
    <child link="rear_right_hip"/>
    <origin xyz="-0.21 -0.08 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="24" velocity="30"/>
  </joint>
  <link name="rear_right_hip">
    <inertial>
      <origin xyz="0 -0.0075 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.0005213" ixy="0" ixz="0" iyy="0.00048" iyz="0" izz="0.0005213"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.0075 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.04" length="0.075"/></geometry>
      <material name="graphite"/>
    </visual>
  </link>
  <joint name="rear_right_thigh_joint" type="revolute">
    <parent link="rear_right_hip"/>
    <child link="rear_right_thigh"/>
    <origin xyz="0 -0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="3.2" effort="24" velocity="30"/>
  </joint>
  <link name="rear_right_thigh">
    <inertial>
      <origin xyz="0 0 -0.03215"/>
      <mass value="0.85"/>
      <inertia ixx="0.002945" ixy="0" ixz="0" iyy="0.003135" iyz="0" izz="0.0004675"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.045" length="0.05"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1075"/>
      <geometry><box size="0.036 0.026 0.145"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.036 0.026 0.18"/></geometry>
    </collision>
  </link>
  <joint name="rear_right_calf_joint" type="revolute">
    <parent link="rear_right_thigh"/>
    <child link="rear_right_calf"/>
    <origin xyz="0 0 -0.18" rpy="0 -1.3 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.4" upper="1.1" effort="36" velocity="20"/>
  </joint>
  <link name="rear_right_calf">
    <inertial>
      <origin xyz="0 0 -0.06136"/>
      <mass value="0.2"/>
      <inertia ixx="0.0008718" ixy="0" ixz="0" iyy="0.0008748" iyz="0" izz="2.422e-05"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.022" length="0.032"/></geometry>
      <material name="amber"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.105"/>
      <geometry><cylinder radius="0.011" length="0.18"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
  <joint name="rear_right_foot_weld" type="fixed">
    <parent link="rear_right_calf"/>
    <child link="rear_right_foot"/>
    <origin xyz="0 0 -0.21"/>
  </joint>
  <link name="rear_right_foot">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="9.68e-06" ixy="0" ixz="0" iyy="9.68e-06" iyz="0" izz="9.68e-06"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.022"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
</robot>
