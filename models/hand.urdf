<?xml version="1.0"?>
<!-- A right hand with three fingers and a thumb, of four joints each. The fingers point along z, and the palm faces x. -->
<robot name="hand">
  <link name="palm">
    <inertial><origin xyz="-0.009 0 -0.048"/><mass value="0.4"/>
      <inertia ixx="7.3e-04" ixy="0" ixz="0" iyy="3.5e-04" iyz="0" izz="4.8e-04"/></inertial>
    <collision><origin xyz="-0.009 0 -0.048"/><geometry><box size="0.04 0.113 0.095"/></geometry></collision>
  </link>

  <joint name="index_spread" type="revolute">
    <parent link="palm"/><child link="index_knuckle"/><origin xyz="0 0.044 0.002" rpy="-0.09 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.47" upper="0.47" effort="0.7" velocity="6"/>
  </joint>
  <link name="index_knuckle">
    <inertial><origin xyz="0 0 0.008"/><mass value="0.01"/>
      <inertia ixx="1e-06" ixy="0" ixz="0" iyy="1e-06" iyz="0" izz="1e-06"/></inertial>
  </link>
  <joint name="index_bend_1" type="revolute">
    <parent link="index_knuckle"/><child link="index_proximal"/><origin xyz="0 0 0.016"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="index_proximal">
    <inertial><origin xyz="0 0 0.027"/><mass value="0.06"/>
      <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.67e-05" iyz="0" izz="4.32e-06"/></inertial>
    <collision><origin xyz="0 0 0.027"/><geometry><cylinder radius="0.012" length="0.054"/></geometry></collision>
  </link>
  <joint name="index_bend_2" type="revolute">
    <parent link="index_proximal"/><child link="index_middle"/><origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="index_middle">
    <inertial><origin xyz="0 0 0.019"/><mass value="0.035"/>
      <inertia ixx="5.47e-06" ixy="0" ixz="0" iyy="5.47e-06" iyz="0" izz="2.52e-06"/></inertial>
    <collision><origin xyz="0 0 0.019"/><geometry><cylinder radius="0.012" length="0.038"/></geometry></collision>
  </link>
  <joint name="index_bend_3" type="revolute">
    <parent link="index_middle"/><child link="index_tip"/><origin xyz="0 0 0.038"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="index_tip">
    <inertial><origin xyz="0 0 0.015"/><mass value="0.025"/>
      <inertia ixx="2.77e-06" ixy="0" ixz="0" iyy="2.77e-06" iyz="0" izz="1.80e-06"/></inertial>
    <collision><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.012" length="0.03"/></geometry></collision>
  </link>

  <joint name="middle_spread" type="revolute">
    <parent link="palm"/><child link="middle_knuckle"/><origin xyz="0 0 0.002"/><axis xyz="1 0 0"/>
    <limit lower="-0.47" upper="0.47" effort="0.7" velocity="6"/>
  </joint>
  <link name="middle_knuckle">
    <inertial><origin xyz="0 0 0.008"/><mass value="0.01"/>
      <inertia ixx="1e-06" ixy="0" ixz="0" iyy="1e-06" iyz="0" izz="1e-06"/></inertial>
  </link>
  <joint name="middle_bend_1" type="revolute">
    <parent link="middle_knuckle"/><child link="middle_proximal"/><origin xyz="0 0 0.016"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="middle_proximal">
    <inertial><origin xyz="0 0 0.027"/><mass value="0.06"/>
      <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.67e-05" iyz="0" izz="4.32e-06"/></inertial>
    <collision><origin xyz="0 0 0.027"/><geometry><cylinder radius="0.012" length="0.054"/></geometry></collision>
  </link>
  <joint name="middle_bend_2" type="revolute">
    <parent link="middle_proximal"/><child link="middle_middle"/><origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="middle_middle">
    <inertial><origin xyz="0 0 0.019"/><mass value="0.035"/>
      <inertia ixx="5.47e-06" ixy="0" ixz="0" iyy="5.47e-06" iyz="0" izz="2.52e-06"/></inertial>
    <collision><origin xyz="0 0 0.019"/><geometry><cylinder radius="0.012" length="0.038"/></geometry></collision>
  </link>
  <joint name="middle_bend_3" type="revolute">
    <parent link="middle_middle"/><child link="middle_tip"/><origin xyz="0 0 0.038"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="middle_tip">
    <inertial><origin xyz="0 0 0.015"/><mass value="0.025"/>
      <inertia ixx="2.77e-06" ixy="0" ixz="0" iyy="2.77e-06" iyz="0" izz="1.80e-06"/></inertial>
    <collision><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.012" length="0.03"/></geometry></collision>
  </link>

  <joint name="ring_spread" type="revolute">
    <parent link="palm"/><child link="ring_knuckle"/><origin xyz="0 -0.044 0.002" rpy="0.09 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.47" upper="0.47" effort="0.7" velocity="6"/>
  </joint>
  <link name="ring_knuckle">
    <inertial><origin xyz="0 0 0.008"/><mass value="0.01"/>
      <inertia ixx="1e-06" ixy="0" ixz="0" iyy="1e-06" iyz="0" izz="1e-06"/></inertial>
  </link>
  <joint name="ring_bend_1" type="revolute">
    <parent link="ring_knuckle"/><child link="ring_proximal"/><origin xyz="0 0 0.016"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="ring_proximal">
    <inertial><origin xyz="0 0 0.027"/><mass value="0.06"/>
      <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.67e-05" iyz="0" izz="4.32e-06"/></inertial>
    <collision><origin xyz="0 0 0.027"/><geometry><cylinder radius="0.012" length="0.054"/></geometry></collision>
  </link>
  <joint name="ring_bend_2" type="revolute">
    <parent link="ring_proximal"/><child link="ring_middle"/><origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="ring_middle">
    <inertial><origin xyz="0 0 0.019"/><mass value="0.035"/>
      <inertia ixx="5.47e-06" ixy="0" ixz="0" iyy="5.47e-06" iyz="0" izz="2.52e-06"/></inertial>
    <collision><origin xyz="0 0 0.019"/><geometry><cylinder radius="0.012" length="0.038"/></geometry></collision>
  </link>
  <joint name="ring_bend_3" type="revolute">
    <parent link="ring_middle"/><child link="ring_tip"/><origin xyz="0 0 0.038"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="ring_tip">
    <inertial><origin xyz="0 0 0.015"/><mass value="0.025"/>
      <inertia ixx="2.77e-06" ixy="0" ixz="0" iyy="2.77e-06" iyz="0" izz="1.80e-06"/></inertial>
    <collision><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.012" length="0.03"/></geometry></collision>
  </link>

  <joint name="thumb_spread" type="revolute">
    <parent link="palm"/><child link="thumb_knuckle"/><origin xyz="0 0.058 -0.07" rpy="-1.4 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.9" upper="0.9" effort="0.7" velocity="6"/>
  </joint>
  <link name="thumb_knuckle">
    <inertial><origin xyz="0 0 0.008"/><mass value="0.01"/>
      <inertia ixx="1e-06" ixy="0" ixz="0" iyy="1e-06" iyz="0" izz="1e-06"/></inertial>
  </link>
  <joint name="thumb_bend_1" type="revolute">
    <parent link="thumb_knuckle"/><child link="thumb_proximal"/><origin xyz="0 0 0.016"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="thumb_proximal">
    <inertial><origin xyz="0 0 0.027"/><mass value="0.06"/>
      <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.67e-05" iyz="0" izz="4.32e-06"/></inertial>
    <collision><origin xyz="0 0 0.027"/><geometry><cylinder radius="0.012" length="0.054"/></geometry></collision>
  </link>
  <joint name="thumb_bend_2" type="revolute">
    <parent link="thumb_proximal"/><child link="thumb_middle"/><origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="thumb_middle">
    <inertial><origin xyz="0 0 0.019"/><mass value="0.035"/>
      <inertia ixx="5.47e-06" ixy="0" ixz="0" iyy="5.47e-06" iyz="0" izz="2.52e-06"/></inertial>
    <collision><origin xyz="0 0 0.019"/><geometry><cylinder radius="0.012" length="0.038"/></geometry></collision>
  </link>
  <joint name="thumb_bend_3" type="revolute">
    <parent link="thumb_middle"/><child link="thumb_tip"/><origin xyz="0 0 0.038"/><axis xyz="0 1 0"/>
    <limit lower="-0.2" upper="1.7" effort="0.7" velocity="6"/>
  </joint>
  <link name="thumb_tip">
    <inertial><origin xyz="0 0 0.015"/><mass value="0.025"/>
      <inertia ixx="2.77e-06" ixy="0" ixz="0" iyy="2.77e-06" iyz="0" izz="1.80e-06"/></inertial>
    <collision><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.012" length="0.03"/></geometry></collision>
  </link>
</robot>
