<?xml version="1.0"?>
<!-- A trunk on two legs, whose feet can reach each other. -->
<robot name="walker">
  <link name="trunk">
    <inertial><origin xyz="0.01 0.002 0"/><mass value="2"/><inertia ixx="0.02" ixy="0.001" ixz="0.002" iyy="0.03" iyz="0.003" izz="0.04"/></inertial>
    <collision><origin xyz="0 0 0" rpy="0.02 0.04 0.06"/><geometry><box size="0.3 0.2 0.08"/></geometry></collision>
  </link>
  <joint name="front_hip" type="revolute">
    <parent link="trunk"/><child link="front_leg"/><origin xyz="0.1 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.1" upper="1.2" effort="20" velocity="15"/><dynamics damping="0.05" friction="0.02"/>
  </joint>
  <link name="front_leg">
    <inertial><origin xyz="0.01 0.002 -0.15"/><mass value="0.4"/><inertia ixx="0.02" ixy="0.001" ixz="0.002" iyy="0.03" iyz="0.003" izz="0.04"/></inertial>
    <collision><origin xyz="0 0 -0.15" rpy="0.02 0.04 0.06"/><geometry><sphere radius="0.04"/></geometry></collision>
  </link>
  <joint name="rear_hip" type="revolute">
    <parent link="trunk"/><child link="rear_leg"/><origin xyz="-0.1 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.1" upper="1.2" effort="20" velocity="15"/><dynamics damping="0.05" friction="0.02"/>
  </joint>
  <link name="rear_leg">
    <inertial><origin xyz="0.01 0.002 -0.17"/><mass value="0.5"/><inertia ixx="0.02" ixy="0.001" ixz="0.002" iyy="0.03" iyz="0.003" izz="0.04"/></inertial>
    <collision><origin xyz="0 0 -0.17" rpy="0.02 0.04 0.06"/><geometry><box size="0.05 0.16 0.04"/></geometry></collision>
  </link>
</robot>
