<?xml version="1.0"?>
<!--
  A humanoid of 32 kg and 1.3 m with 21 joints; x points forward, y left, z up.
  With all joints at 0 it stands straight, arms down, with the pelvis 0.73 m above the soles.
  Each link's inertia is that of its visual shapes, as solids of one density.
  Its collision cylinders are sized to be read as capsules (`cylinders: capsule`).
-->
<robot name="humanoid">
  <material name="graphite"><color rgba="0.22 0.24 0.27 1"/></material>
  <material name="teal"><color rgba="0.13 0.56 0.6 1"/></material>
  <material name="shell"><color rgba="0.92 0.91 0.88 1"/></material>

  <!-- Pelvis -->
  <link name="pelvis">
    <inertial>
      <mass value="4"/>
      <inertia ixx="0.01947" ixy="0" ixz="0" iyy="0.008967" iyz="0" izz="0.02177"/>
    </inertial>
    <visual>
      <geometry><box size="0.13 0.22 0.1"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><box size="0.13 0.22 0.1"/></geometry>
    </collision>
  </link>

  <!-- Left leg -->
  <joint name="left_hip_yaw" type="revolute">
    <parent link="pelvis"/>
    <child link="left_hip_yaw_link"/>
    <origin xyz="0 0.095 -0.08"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.8" upper="0.8" effort="60" velocity="20"/>
  </joint>
  <link name="left_hip_yaw_link">
    <inertial>
      <origin xyz="0 0 0.025"/>
      <mass value="0.5"/>
      <inertia ixx="0.0002375" ixy="0" ixz="0" iyy="0.0002375" iyz="0" izz="0.0004"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.025"/>
      <geometry><cylinder radius="0.04" length="0.03"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="left_hip_roll" type="revolute">
    <parent link="left_hip_yaw_link"/>
    <child link="left_hip_roll_link"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.4" upper="0.9" effort="90" velocity="20"/>
  </joint>
  <link name="left_hip_roll_link">
    <inertial>
      <mass value="0.8"/>
      <inertia ixx="0.0008653" ixy="0" ixz="0" iyy="0.0008653" iyz="0" izz="0.0008653"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.052"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="left_hip_pitch" type="revolute">
    <parent link="left_hip_roll_link"/>
    <child link="left_thigh"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="0.8" effort="90" velocity="20"/>
  </joint>
  <link name="left_thigh">
    <inertial>
      <origin xyz="0 0 -0.15"/>
      <mass value="2.8"/>
      <inertia ixx="0.01304" ixy="0" ixz="0" iyy="0.01304" iyz="0" izz="0.0035"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.05" length="0.22"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.05" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="left_knee" type="revolute">
    <parent link="left_thigh"/>
    <child link="left_shin"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.05" upper="2.4" effort="120" velocity="18"/>
  </joint>
  <link name="left_shin">
    <inertial>
      <origin xyz="0 0 -0.10134"/>
      <mass value="1.9"/>
      <inertia ixx="0.01783" ixy="0" ixz="0" iyy="0.01772" iyz="0" izz="0.001647"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.045" length="0.09"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.16"/>
      <geometry><cylinder radius="0.037" length="0.23"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.115"/>
      <geometry><cylinder radius="0.042" length="0.23"/></geometry>
    </collision>
  </link>
  <joint name="left_ankle_pitch" type="revolute">
    <parent link="left_shin"/>
    <child link="left_ankle"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.7" effort="50" velocity="20"/>
  </joint>
  <link name="left_ankle">
    <inertial>
      <mass value="0.2"/>
      <inertia ixx="8.192e-05" ixy="0" ixz="0" iyy="8.192e-05" iyz="0" izz="8.192e-05"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.032"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="left_ankle_roll" type="revolute">
    <parent link="left_ankle"/>
    <child link="left_foot"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.4" upper="0.4" effort="35" velocity="20"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0.025 0 -0.035"/>
      <mass value="0.6"/>
      <inertia ixx="0.00045" ixy="0" ixz="0" iyy="0.002465" iyz="0" izz="0.002825"/>
    </inertial>
    <visual>
      <origin xyz="0.025 0 -0.035"/>
      <geometry><box size="0.22 0.09 0.03"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.025 0 -0.035"/>
      <geometry><box size="0.22 0.09 0.03"/></geometry>
    </collision>
  </link>

  <!-- Right leg -->
  <joint name="right_hip_yaw" type="revolute">
    <parent link="pelvis"/>
    <child link="right_hip_yaw_link"/>
    <origin xyz="0 -0.095 -0.08"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.8" upper="0.8" effort="60" velocity="20"/>
  </joint>
  <link name="right_hip_yaw_link">
    <inertial>
      <origin xyz="0 0 0.025"/>
      <mass value="0.5"/>
      <inertia ixx="0.0002375" ixy="0" ixz="0" iyy="0.0002375" iyz="0" izz="0.0004"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.025"/>
      <geometry><cylinder radius="0.04" length="0.03"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="right_hip_roll" type="revolute">
    <parent link="right_hip_yaw_link"/>
    <child link="right_hip_roll_link"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.9" upper="0.4" effort="90" velocity="20"/>
  </joint>
  <link name="right_hip_roll_link">
    <inertial>
      <mass value="0.8"/>
      <inertia ixx="0.0008653" ixy="0" ixz="0" iyy="0.0008653" iyz="0" izz="0.0008653"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.052"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="right_hip_pitch" type="revolute">
    <parent link="right_hip_roll_link"/>
    <child link="right_thigh"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="0.8" effort="90" velocity="20"/>
  </joint>
  <link name="right_thigh">
    <inertial>
      <origin xyz="0 0 -0.15"/>
      <mass value="2.8"/>
      <inertia ixx="0.01304" ixy="0" ixz="0" iyy="0.01304" iyz="0" izz="0.0035"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.05" length="0.22"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.05" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="right_knee" type="revolute">
    <parent link="right_thigh"/>
    <child link="right_shin"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.05" upper="2.4" effort="120" velocity="18"/>
  </joint>
  <link name="right_shin">
    <inertial>
      <origin xyz="0 0 -0.10134"/>
      <mass value="1.9"/>
      <inertia ixx="0.01783" ixy="0" ixz="0" iyy="0.01772" iyz="0" izz="0.001647"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.045" length="0.09"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.16"/>
      <geometry><cylinder radius="0.037" length="0.23"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.115"/>
      <geometry><cylinder radius="0.042" length="0.23"/></geometry>
    </collision>
  </link>
  <joint name="right_ankle_pitch" type="revolute">
    <parent link="right_shin"/>
    <child link="right_ankle"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.7" effort="50" velocity="20"/>
  </joint>
  <link name="right_ankle">
    <inertial>
      <mass value="0.2"/>
      <inertia ixx="8.192e-05" ixy="0" ixz="0" iyy="8.192e-05" iyz="0" izz="8.192e-05"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.032"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="right_ankle_roll" type="revolute">
    <parent link="right_ankle"/>
    <child link="right_foot"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.4" upper="0.4" effort="35" velocity="20"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0.025 0 -0.035"/>
      <mass value="0.6"/>
      <inertia ixx="0.00045" ixy="0" ixz="0" iyy="0.002465" iyz="0" izz="0.002825"/>
    </inertial>
    <visual>
      <origin xyz="0.025 0 -0.035"/>
      <geometry><box size="0.22 0.09 0.03"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.025 0 -0.035"/>
      <geometry><box size="0.22 0.09 0.03"/></geometry>
    </collision>
  </link>

  <!-- Torso and head -->
  <joint name="waist" type="revolute">
    <parent link="pelvis"/>
    <child link="torso"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5" upper="1.5" effort="60" velocity="20"/>
  </joint>
  <link name="torso">
    <inertial>
      <origin xyz="0 0 0.19405"/>
      <mass value="8.6"/>
      <inertia ixx="0.1036" ixy="0" ixz="0" iyy="0.07892" iyz="0" izz="0.05159"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.06" length="0.08"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.21"/>
      <geometry><box size="0.14 0.24 0.26"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.21"/>
      <geometry><box size="0.14 0.24 0.26"/></geometry>
    </collision>
  </link>
  <joint name="neck_weld" type="fixed">
    <parent link="torso"/>
    <child link="head"/>
    <origin xyz="0 0 0.34"/>
  </joint>
  <link name="head">
    <inertial>
      <origin xyz="0.00364 0 0.10687"/>
      <mass value="1.4"/>
      <inertia ixx="0.003785" ixy="0" ixz="-6.697e-05" iyy="0.004025" iyz="0" izz="0.003625"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.028" length="0.04"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.11"/>
      <geometry><sphere radius="0.08"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.062 0 0.12"/>
      <geometry><box size="0.04 0.1 0.035"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.11"/>
      <geometry><sphere radius="0.08"/></geometry>
    </collision>
  </link>

  <!-- Left arm -->
  <joint name="left_shoulder_pitch" type="revolute">
    <parent link="torso"/>
    <child link="left_shoulder_pitch_link"/>
    <origin xyz="0 0.17 0.295"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3" upper="1.2" effort="25" velocity="25"/>
  </joint>
  <link name="left_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 -0.035 0"/>
      <mass value="0.35"/>
      <inertia ixx="0.0001526" ixy="0" ixz="0" iyy="0.0002527" iyz="0" izz="0.0001526"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.035 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.038" length="0.03"/></geometry>
      <material name="graphite"/>
    </visual>
  </link>
  <joint name="left_shoulder_roll" type="revolute">
    <parent link="left_shoulder_pitch_link"/>
    <child link="left_shoulder_roll_link"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.2" upper="2.4" effort="25" velocity="25"/>
  </joint>
  <link name="left_shoulder_roll_link">
    <inertial>
      <mass value="0.45"/>
      <inertia ixx="0.0003328" ixy="0" ixz="0" iyy="0.0003328" iyz="0" izz="0.0003328"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.043"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="left_shoulder_yaw" type="revolute">
    <parent link="left_shoulder_roll_link"/>
    <child link="left_upper_arm"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="18" velocity="25"/>
  </joint>
  <link name="left_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.115"/>
      <mass value="0.7"/>
      <inertia ixx="0.001673" ixy="0" ixz="0" iyy="0.001673" iyz="0" izz="0.0003584"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.115"/>
      <geometry><cylinder radius="0.032" length="0.16"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.035" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="left_elbow" type="revolute">
    <parent link="left_upper_arm"/>
    <child link="left_forearm"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.05" effort="18" velocity="25"/>
  </joint>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0 0 -0.06375"/>
      <mass value="0.55"/>
      <inertia ixx="0.002095" ixy="0" ixz="0" iyy="0.002083" iyz="0" izz="0.0002262"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.031" length="0.06"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.026" length="0.15"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="left_wrist_weld" type="fixed">
    <parent link="left_forearm"/>
    <child link="left_hand"/>
    <origin xyz="0 0 -0.2"/>
  </joint>
  <link name="left_hand">
    <inertial>
      <mass value="0.15"/>
      <inertia ixx="6.936e-05" ixy="0" ixz="0" iyy="6.936e-05" iyz="0" izz="6.936e-05"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.034"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.034"/></geometry>
    </collision>
  </link>

  <!-- Right arm -->
  <joint name="right_shoulder_pitch" type="revolute">
    <parent link="torso"/>
    <child link="right_shoulder_pitch_link"/>
    <origin xyz="0 -0.17 0.295"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3" upper="1.2" effort="25" velocity="25"/>
  </joint>
  <link name="right_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0.035 0"/>
      <mass value="0.35"/>
      <inertia ixx="0.0001526" ixy="0" ixz="0" iyy="0.0002527" iyz="0" izz="0.0001526"/>
    </inertial>
    <visual>
      <origin xyz="0 0.035 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.038" length="0.03"/></geometry>
      <material name="graphite"/>
    </visual>
  </link>
  <joint name="right_shoulder_roll" type="revolute">
    <parent link="right_shoulder_pitch_link"/>
    <child link="right_shoulder_roll_link"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.4" upper="0.2" effort="25" velocity="25"/>
  </joint>
  <link name="right_shoulder_roll_link">
    <inertial>
      <mass value="0.45"/>
      <inertia ixx="0.0003328" ixy="0" ixz="0" iyy="0.0003328" iyz="0" izz="0.0003328"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.043"/></geometry>
      <material name="teal"/>
    </visual>
  </link>
  <joint name="right_shoulder_yaw" type="revolute">
    <parent link="right_shoulder_roll_link"/>
    <child link="right_upper_arm"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="18" velocity="25"/>
  </joint>
  <link name="right_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.115"/>
      <mass value="0.7"/>
      <inertia ixx="0.001673" ixy="0" ixz="0" iyy="0.001673" iyz="0" izz="0.0003584"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.115"/>
      <geometry><cylinder radius="0.032" length="0.16"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.035" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="right_elbow" type="revolute">
    <parent link="right_upper_arm"/>
    <child link="right_forearm"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.05" effort="18" velocity="25"/>
  </joint>
  <link name="right_forearm">
    <inertial>
      <origin xyz="0 0 -0.06375"/>
      <mass value="0.55"/>
      <inertia ixx="0.002095" ixy="0" ixz="0" iyy="0.002083" iyz="0" izz="0.0002262"/>
    </inertial>
    <visual>
      <origin rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.031" length="0.06"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.026" length="0.15"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="right_wrist_weld" type="fixed">
    <parent link="right_forearm"/>
    <child link="right_hand"/>
    <origin xyz="0 0 -0.2"/>
  </joint>
  <link name="right_hand">
    <inertial>
      <mass value="0.15"/>
      <inertia ixx="6.936e-05" ixy="0" ixz="0" iyy="6.936e-05" iyz="0" izz="6.936e-05"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.034"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <geometry><sphere radius="0.034"/></geometry>
    </collision>
  </link>
</robot>
