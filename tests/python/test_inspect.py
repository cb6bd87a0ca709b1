"""`droves inspect`."""

import json
import re

import pytest
from made_robots import joint, link, mesh, write_pyramid, write_robot
from reference import RobotDescription
from robots import WITH_INERTIAS, urdf_of

import droves


@pytest.fixture
def gripper(tmp_path):
    write_pyramid(tmp_path / "pyramid.obj")
    return write_robot(
        tmp_path / "gripper.urdf",
        link("palm", 2.0, mesh("pyramid.obj")),
        link("left", 0.25),
        link("right", 0.25, '<cylinder radius="0.01" length="0.2"/>'),
        link("tip", 0, None),
        joint("close", "palm", "left", axis="0 0 2", limits=(-0.5, 1.5), effort=7),
        joint("follow", "palm", "right", "continuous", extra='<mimic joint="close" multiplier="-2" offset="0.1"/>'),
        joint("weld", "left", "tip", "fixed"),
    )


@pytest.fixture
def inspect(cli):
    return lambda *arguments: json.loads(cli("inspect", *arguments, "--json").stdout)


def test_json(inspect, gripper):
    report = inspect(gripper)
    assert (report["nq"], report["nv"], report["objects"], report["warnings"]) == (9, 8, [], [])
    assert report["bytes_per_world"] > 4 * (9 + 8)
    (robot,) = report["robots"]
    assert [robot[key] for key in ("name", "base", "dofs", "mass")] == ["made", "floating", 8, 2.5]
    assert [[link[key] for key in ("name", "parent", "joints", "mass")] for link in robot["links"]] == [
        ["palm", None, [], 2],
        ["left", "palm", ["close"], 0.25],
        ["tip", "left", [], 0],
        ["right", "palm", ["follow"], 0.25],
    ]
    keys = ("kind", "axis", "lower", "upper", "effort", "velocity_limit", "mimic")
    assert [[joint[key] for key in keys] for joint in robot["joints"]] == [
        ["revolute", [0, 0, 1], -0.5, 1.5, 7, 10, None],
        ["continuous", [0, 1, 0], None, None, None, None, {"leader": "close", "multiplier": -2, "offset": 0.1}],
    ]
    hull, box, cylinder = (shape for link in robot["links"] for shape in link["shapes"])
    assert (hull["kind"], hull["vertices"]) == ("hull", 5)
    assert [*hull["size"], hull["error"]] == pytest.approx([0.2, 0.2, 0.3, 0], abs=1e-6)
    assert (box["kind"], box["size"], cylinder["kind"], cylinder["size"]) == ("box", [0.1] * 3, "cylinder", [0.01, 0.2])


def test_text(cli, gripper):
    text = cli("inspect", gripper, "--base", "fixed").stdout
    for line in [
        r"fixed base, 2 dofs, 2\.5 kg",
        r"    tip +\(welded\) +0",
        r"close +revolute +0 0 1 +-0\.5 +1\.5 +7 +10",
        r"follow +continuous +0 1 0( +none){4} +-2 x close \+ 0\.1",
        r"palm +hull +0\.2 0\.2 0\.3 .* 5 vertices, error .* mm",
        r"A world .* takes \d+ bytes in f32\.",
    ]:
        assert re.search(f"^{line}$", text, re.MULTILINE), text


def test_a_missing_mesh_is_a_warning_unless_hulls_are_asked_for(cli, inspect, gripper, tmp_path):
    (tmp_path / "pyramid.obj").unlink()
    report = inspect(gripper)
    assert [len(link["shapes"]) for link in report["robots"][0]["links"]] == [0, 1, 0, 1]
    (warning,) = report["warnings"]
    assert "pyramid.obj" in warning
    assert inspect(gripper, "--meshes", "skip")["warnings"] == []
    assert "pyramid.obj" in cli("inspect", gripper, "--meshes", "hull", code=2).stderr


@pytest.mark.parametrize("file", ["robot/thing.urdf", "robot/thing.yaml"])
def test_packages(inspect, tmp_path, file):
    write_pyramid(tmp_path / "far away" / "pyramid.obj")
    write_robot(tmp_path / "robot/thing.urdf", link("body", 1, mesh("package://parts.v2/pyramid.obj")))
    (tmp_path / "robot/thing.yaml").write_text("ground: {}\nrobots: [{urdf: thing.urdf}]")
    assert inspect(file)["robots"][0]["links"][0]["shapes"] == []
    assert inspect(file, "--package", "parts.v2=far away")["robots"][0]["links"][0]["shapes"][0]["vertices"] == 5


def test_a_config_is_shown_with_its_changes(inspect, gripper, tmp_path):
    robot = {"name": "hand", "urdf": gripper.name, "base": "fixed", "links": {"palm": {"mass": 4}}}
    (tmp_path / "scene.json").write_text(json.dumps({"robots": [robot], "objects": [{"name": "ball", "sphere": 0.1}]}))
    report = inspect("scene.json")
    assert [(tree["name"], tree["dofs"]) for tree in report["robots"] + report["objects"]] == [("hand", 2), ("ball", 6)]
    assert report["robots"][0]["mass"] == 4.5


def test_the_links_inside_a_planar_joint_stay_hidden(inspect, tmp_path):
    parts = link("world", 0, None), link("puck"), joint("glide", "world", "puck", "planar", axis="0 0 1")
    (robot,) = inspect(write_robot(tmp_path / "puck.urdf", *parts))["robots"]
    assert [(link["name"], link["parent"]) for link in robot["links"]] == [("world", None), ("puck", "world")]
    assert robot["links"][1]["joints"] == [joint["name"] for joint in robot["joints"]]
    assert robot["dofs"] == 3


def test_a_root_that_cannot_float_is_shown_fixed(cli, inspect, tmp_path):
    urdf = write_robot(tmp_path / "arm.urdf", link("stand", 0), link("arm"), joint("hinge", "stand", "arm"))
    report = inspect(urdf)
    assert report["robots"][0]["base"] == "fixed"
    assert "`base: fixed`" in report["warnings"][0]
    cli("inspect", urdf, "--base", "floating", code=2)


def test_a_refused_model_gets_the_loaders_message(cli, tmp_path):
    urdf = write_robot(tmp_path / "bad.urdf", link("body", -1))
    with pytest.raises(droves.InputError) as refusal:
        droves.Simulator({"robots": [{"urdf": urdf}]})
    result = cli("inspect", urdf, "--json", code=2)
    assert (result.stdout, result.stderr) == ("", f"error: {refusal.value}\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.urdf"], "absent.urdf"),
        (["gripper.urdf", "--base", "loose"], "expected floating or fixed"),
        (["gripper.urdf", "--package", "parts"], "expected NAME=DIR"),
    ],
)
@pytest.mark.parametrize("command", ["inspect", "init"])
@pytest.mark.usefixtures("gripper")
def test_bad_usage(cli, command, arguments, words):
    message = cli(command, *arguments, code=2).stderr
    assert words in message
    assert "<config>" not in message


@pytest.mark.parametrize("name", WITH_INERTIAS)
def test_no_link_joint_shape_or_mass_of_a_public_robot_is_lost(inspect, shared, name):
    urdf = RobotDescription(urdf_of(shared, name))
    (robot,) = inspect(urdf_of(shared, name))["robots"]
    assert robot["mass"] == pytest.approx(urdf.mass, rel=1e-12)
    assert {link["name"] for link in robot["links"]} == urdf.links.keys()
    assert len(robot["joints"]) == sum(joint.get("type") != "fixed" for joint in urdf.joints.values())
    absent = len(urdf.root.findall("link/collision/geometry/mesh")) if name == "g1" else 0
    assert sum(len(link["shapes"]) for link in robot["links"]) == len(urdf.root.findall("link/collision")) - absent
