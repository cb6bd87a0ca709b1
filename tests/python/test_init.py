"""`droves init`."""

import json
import shlex

import numpy as np
import pytest
import yaml
from made_robots import joint, link, mesh, write_pyramid, write_robot

import droves

WHEEL = '<sphere radius="0.1"/>'
MIMIC = '<mimic joint="to 0" multiplier="-2"/>'


def pair(kind, z, *, geometry='<box size="0.02 0.02 0.2"/>', center="0 0 0", second="", **options):
    """A body with a limb on each side."""
    parts = [link("body", 5)]
    for index, y in enumerate((-0.1, 0.1)):
        parts.append(link(f"limb {index}", 0.5, geometry, center))
        extra = second if index else ""
        parts.append(joint(f"to {index}", "body", f"limb {index}", kind, at=f"0 {y} {z}", extra=extra, **options))
    return parts


def pendulum(name="hinge", mass=1.0, root="world", **options):
    return link(root, 0, None), link("bob", mass, None, "0.5 0 0"), joint(name, root, "bob", **options)


@pytest.fixture
def init(cli, tmp_path):
    """Gives the config for a robot of these parts as a dict, and a simulator of it."""

    def call(parts, *arguments):
        cli("init", write_robot(tmp_path / "robot.urdf", *parts), "--overwrite", *arguments)
        config = tmp_path / "robot.yaml"
        return yaml.safe_load(config.read_text(encoding="utf-8")), droves.Simulator(config, worlds=1, device="cpu")

    return call


def test_the_printed_command_runs_the_written_file(cli, tmp_path):
    write_robot(tmp_path / "models" / "my robot.urdf", *pendulum())
    said = cli("init", "models/my robot.urdf").stdout
    assert "Wrote my robot.yaml" in said
    program, *arguments = shlex.split(said.splitlines()[-1])
    assert program == "droves"
    cli(*arguments, "--worlds", 2)
    assert json.loads((tmp_path / "results/summary.json").read_text())["valid_worlds"] == 2


def test_nothing_is_overwritten_unasked(cli, tmp_path):
    urdf = write_robot(tmp_path / "robot.urdf", *pendulum())
    (tmp_path / "robot.yaml").write_text("mine")
    assert "--overwrite" in cli("init", urdf, code=2).stderr
    assert (tmp_path / "robot.yaml").read_text() == "mine"
    assert "the model itself" in cli("init", urdf, "--out", urdf, "--overwrite", code=2).stderr
    assert "is a folder" in cli("init", urdf, "--out", ".", code=2).stderr
    cli("init", urdf, "--overwrite")
    assert "robots:" in (tmp_path / "robot.yaml").read_text()


@pytest.mark.parametrize("out", ["robot.yaml", "new/folder/robot.yaml", "shortcut/robot.yaml", "-"])
def test_paths_work_from_where_the_config_is(cli, tmp_path, out):
    write_pyramid(tmp_path / "meshes" / "pyramid.obj")
    write_robot(tmp_path / "models" / "top.urdf", link("top", 1, mesh("package://parts/pyramid.obj")))
    (tmp_path / "deep" / "down").mkdir(parents=True)
    (tmp_path / "shortcut").symlink_to("deep/down")
    printed = cli("init", "models/top.urdf", "--package", "parts=meshes", "--out", out).stdout
    sim = droves.Simulator(yaml.safe_load(printed) if out == "-" else tmp_path / out, worlds=1, device="cpu")
    assert 0.3 < sim.q[0, 2] < 0.31  # the tip of the hull is just above the ground


@pytest.mark.parametrize(
    ("parts", "base"),
    [
        pytest.param(pendulum(), "fixed", id="world"),
        pytest.param(pendulum(root="stand"), "fixed", id="massless root"),
        pytest.param([link("crate")], "floating", id="one body"),
        pytest.param(pair("revolute", -0.1, center="0 0 -0.1"), "floating", id="legs"),
        pytest.param(pair("continuous", -0.02, geometry=WHEEL), "floating", id="wheels"),
        pytest.param(pair("revolute", 0.1, center="0 0 0.1"), "fixed", id="fingers up"),
        pytest.param(pair("prismatic", -0.1, center="0 0 -0.1"), "fixed", id="sliding fingers down"),
        pytest.param(pair("revolute", -0.1, center="0 0 -0.1", second=MIMIC), "fixed", id="linked fingers down"),
        pytest.param([link("world", 0, None), link("b"), joint("j", "world", "b", "floating")], "floating", id="joint"),
    ],
)
def test_the_base_follows_from_the_model_and_starts_clear_of_the_ground(init, parts, base):
    config, sim = init(parts)
    assert config["robots"][0]["base"] == base
    assert bool(sim.free_bodies) == (base == "floating")
    sim.step()
    assert not sim.contact_forces().any()


def test_the_base_can_be_chosen(init):
    config, sim = init(pair("revolute", -0.1, center="0 0 -0.1"), "--base", "fixed")
    assert not sim.free_bodies
    assert config["robots"][0]["position"][2] > 0.3


@pytest.mark.parametrize("mass", [0.002, 1, 300])
def test_any_weight_is_held_without_ringing(init, mass):
    _, sim = init(pendulum(mass=mass, effort=20 * mass, limits=(0.2, 2)))
    start = sim.q[0, 0]
    assert 0.2 < start < 2
    sags = []
    for _ in range(200):
        sim.step()
        sags.append(sim.q[0, 0] - start)
    assert 0 < sags[-1] < 0.1
    assert max(sags) < 1.02 * sags[-1]
    assert sags[60] > 0.9 * sags[-1]


def test_a_follower_gets_no_drive_but_counts_for_its_leader(init):
    free, linked = (init(pair("revolute", 0.1, center="0 0 0.1", second=tag))[0] for tag in ("", MIMIC))
    free, linked = free["robots"][0]["joints"], linked["robots"][0]["joints"]
    assert list(linked) == ["to 0"]
    assert linked["to 0"]["armature"] == pytest.approx((1 + 2**2) * free["to 0"]["armature"], rel=0.01)


def test_random_targets_suit_sliding_fingers(init):
    config, sim = init(pair("prismatic", 0.2, limits=(0, 0.04)))
    assert config["control"]["scale"] == 0.02
    assert np.all((sim.q > 0) & (sim.q < 0.04))


@pytest.mark.parametrize("name", ["0", "true", "a.b", "a: b # c", "*", "[x]", 'say "hi"', "back\\slash", "épaule"])
def test_names_are_quoted(init, name):
    config, sim = init(pendulum(name))
    assert list(config["robots"][0]["joints"]) == sim.joint_names == [name]


def test_absent_meshes_are_skipped_with_a_comment(cli, tmp_path):
    result = cli("init", write_robot(tmp_path / "top.urdf", link("top", 1, mesh("absent.stl"))), "--out", "-")
    assert "absent.stl" in result.stderr
    assert "# The collision meshes could not be loaded" in result.stdout
    assert yaml.safe_load(result.stdout)["robots"][0]["meshes"] == "skip"


def test_a_urdf_without_inertias_gets_estimates(init, cli):
    parts = [link("world", 0, None), link("arm", 0), link("hand", 0, None), link("frame", 0, None)]
    parts += [joint("shoulder", "world", "arm"), joint("wrist", "arm", "hand"), joint("weld", "arm", "frame", "fixed")]
    config, sim = init(parts)
    links = config["robots"][0]["links"]
    assert {name: entry["mass"] for name, entry in links.items()} == {"arm": pytest.approx(1), "hand": 0.1}
    assert links["arm"]["inertia"][:3] == pytest.approx([1 / 600] * 3, rel=1e-5)
    sim.step_with_control(400)
    assert not sim.status.any()
    assert "have no inertia, so the config has estimates" in cli("init", "robot.urdf", "--overwrite").stderr


def test_only_the_inertias_that_are_missed_are_estimated(init):
    parts = [link("body", 5), link("gimbal", 0, None), link("limb", 2), link("tip", 0)]
    parts += [joint("a", "body", "gimbal"), joint("b", "gimbal", "limb", axis="1 0 0"), joint("c", "limb", "tip")]
    assert list(init(parts)[0]["robots"][0]["links"]) == ["tip"]
