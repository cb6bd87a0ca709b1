"""Xacro files, and `droves convert`, which makes them and the others load without Python."""

import json
import os
import shutil

import made_meshes as meshes
import numpy as np
import pytest

import droves

pytest.importorskip("xacro")

HEAD = '<robot name="chain" xmlns:xacro="http://www.ros.org/wiki/xacro">'
MACROS = f"""{HEAD}
  <xacro:property name="sizes" value="${{xacro.load_yaml('sizes.yaml')}}" lazy_eval="false"/>
  <xacro:macro name="segment" params="number parent">
    <link name="l${{number}}">
      <inertial><mass value="${{sizes['mass']}}"/>
        <inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/></inertial>
      <collision><geometry><mesh filename="file://$(find parts)/box.stl"/></geometry></collision>
      <visual><geometry><mesh filename="package://parts/box.stl" scale="2 2 2"/></geometry></visual>
    </link>
    <joint name="j${{number}}" type="continuous"><parent link="${{parent}}"/><child link="l${{number}}"/>
      <origin xyz="0 0.3 ${{pi / 10}}"/></joint>
  </xacro:macro></robot>"""
CHAIN = f"""{HEAD}
  <xacro:arg name="long" default="false"/>
  <xacro:include filename="$(find parts)/macros.xacro"/>
  <link name="world"/>
  <xacro:segment number="1" parent="world"/>
  <xacro:if value="$(arg long)"><xacro:segment number="2" parent="l1"/></xacro:if></robot>"""
NO_PYTHON = os.environ | {"DROVES_PYTHON": "/nowhere", "DROVES_CACHE": "/nowhere"}


@pytest.fixture
def chain(tmp_path):
    for package in ("chain", "parts"):
        (tmp_path / "src" / package).mkdir(parents=True)
    (tmp_path / "src/parts/macros.xacro").write_text(MACROS)
    (tmp_path / "src/parts/sizes.yaml").write_text("mass: 2")
    meshes.write_stl(tmp_path / "src/parts/box.stl", meshes.box([0, 0, 0], [0.1, 0.1, 0.1]))
    (tmp_path / "src/chain/chain.urdf.xacro").write_text(CHAIN)
    return tmp_path / "src/chain/chain.urdf.xacro"


def load(file, **keys):
    return droves.Simulator({"robots": [{"urdf": str(file), **keys}]}, device="cpu")


def test_macros_includes_packages_and_arguments_are_expanded(chain):
    assert load(chain).joint_names == ["j1"]
    assert load(chain, arguments={"long": True}).link_poses()[0, 2, :3] == pytest.approx([0, 0.6, np.pi / 5])
    assert load(chain.rename(chain.with_name("chain.urdf"))).joint_names == ["j1"]


def test_the_viewer_sees_the_expanded_visuals(chain):
    config = droves._core.Config.from_text(json.dumps({"robots": [{"urdf": str(chain)}]}), ".", [])
    (mesh,) = droves._core.Appearance(config).visual_meshes(1, [])
    assert np.max(mesh.vertices) == pytest.approx(0.2)


@pytest.mark.parametrize("name", ["macros.xacro", "sizes.yaml"])
def test_a_study_knows_each_included_file(chain, cli, tmp_path, name):
    cli("init", chain, "--argument", "long=true")
    cli("run", "chain.yaml", "--out", "a", "--worlds", 1, "--set", "duration=0.1")
    assert "j2.position" in (tmp_path / "a/worlds.csv").read_text()
    with (tmp_path / "src/parts" / name).open("a") as file:
        file.write("\n")
    assert f"{name} has changed" in cli("replay", "a", "--world", 0, "--out", "b", code=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("find parts", "find other", r"no package for \$\(find other\); .*`packages: \{other: FOLDER\}`"),
        ("arg long", "arg wide", "wide.*give it under `arguments`"),
        ('number="1"', 'number="${1 / 0}"', "division by zero"),
        ("macros.xacro", "gone.xacro", "gone.xacro"),
        ("</robot>", "", "no element found: line 6"),
        ('parent="world"', 'parent="nothing"', r"\(expanded\):\d+: .*nothing"),
    ],
)
def test_a_fault_is_named_with_the_file(chain, old, new, cause):
    chain.write_text(CHAIN.replace(old, new))
    with pytest.raises(droves.InputError, match=rf"chain\.urdf\.xacro.*{cause}"):
        load(chain)


def test_a_converted_config_gives_the_same_bits_elsewhere_without_python(chain, cli, tmp_path):
    pytest.importorskip("mujoco")
    source = tmp_path / "src"
    meshes.write_stl(source / "bin.stl", meshes.CONTAINERS["bin"])
    (source / "cases.csv").write_text("objects.bin.mass\n1\n2\n")
    (source / "scene.xml").write_text("""<mujoco><worldbody><geom type="plane" size="0 0 1"/>
      <body name="a" pos="1 0 0.5"><joint axis="0 1 0" stiffness="2"/><geom size="0.1" pos="0.2 0 0"/></body>
      <body name="ball" pos="2 0 0.3"><freejoint/><geom size="0.02"/></body></worldbody></mujoco>""")
    config = {
        "duration": 0.5,
        "samples": "cases.csv",
        "robots": [
            {"mjcf": "scene.xml"},
            {"urdf": "chain/chain.urdf.xacro", "arguments": {"long": 1}, "meshes": "hull"},
        ],
        "objects": [{"name": "bin", "mesh": "bin.stl", "position": [2, 0, 0.01]}],
    }
    (source / "config.json").write_text(json.dumps(config))
    cli("run", "src/config.json", "--out", "before")
    cli("convert", "src/config.json", "--out", "converted")
    assert "already exists" in cli("convert", "src/config.json", "--out", "converted", code=2).stderr
    assert (
        "choose another folder"
        in cli("convert", "converted/config.yaml", "--out", "converted", "--overwrite", code=2).stderr
    )
    shutil.rmtree(source)
    (tmp_path / "converted").rename(tmp_path / "moved")
    cli("run", "moved/config.yaml", "--out", "after", env=NO_PYTHON)
    assert (tmp_path / "after/worlds.csv").read_bytes() == (tmp_path / "before/worlds.csv").read_bytes()

    model = tmp_path / "moved/scene.model"
    model.write_text(model.read_text().replace('"parent":0', '"parent":7'))
    assert "scene.model: it is damaged" in cli("inspect", model, env=NO_PYTHON, code=2).stderr


def test_a_lone_model_is_converted_with_a_first_config(chain, cli):
    cli("convert", chain, "--out", "converted")
    cli("run", "converted/config.yaml", "--out", "a", "--worlds", 1, env=NO_PYTHON)
