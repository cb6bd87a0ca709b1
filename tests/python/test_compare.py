"""The comparison with other simulators gives each the same job, and measures each with one yardstick."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

mujoco = pytest.importorskip("mujoco")
from comparison.prepare import prepare  # noqa: E402
from comparison.scenes import SCENES  # noqa: E402
from comparison.yardstick import look_at  # noqa: E402
from validation.engine import load  # noqa: E402


@pytest.mark.parametrize("name", SCENES)
def test_mujoco_gets_the_same_robot_and_targets(name, shared, tmp_path):
    """The eigenvalues of the mass matrix do not depend on the order of the dofs, or on the axes of a spin."""
    scene = SCENES[name](shared) | {"duration": 0.2}
    workload = prepare(scene, 2, "cpu", tmp_path)
    model = mujoco.MjModel.from_binary_path(workload.model_file)
    data = mujoco.MjData(model)
    data.qpos, data.ctrl = workload.array("start")[1], workload.array("targets")[0, 1]
    mujoco.mj_forward(model, data)

    sim = load(scene, 2, precision="f64")
    matrix = np.empty((model.nv, model.nv))
    mujoco.mj_solveM(model, data, matrix, np.eye(model.nv))
    np.testing.assert_allclose(
        np.linalg.eigvalsh(np.linalg.inv(matrix)), np.linalg.eigvalsh(sim.mass_matrix()[1]), 1e-3
    )
    sim.step_with_control(1)
    targets = dict(zip(sim.joint_names, sim.target[1], strict=True))
    expected = [targets[model.joint(index).name] for index in model.actuator_trnid[:, 0]]
    np.testing.assert_allclose(data.ctrl, expected, atol=1e-6)


def test_mujoco_gets_the_shapes_that_a_config_gives_its_links(shared, tmp_path):
    model = mujoco.MjModel.from_binary_path(prepare(SCENES["g1_full"](shared), 1, "cpu", tmp_path).model_file)
    kinds = Counter(mujoco.mjtGeom(kind).name for kind in model.geom_type)
    assert kinds == {"mjGEOM_PLANE": 1, "mjGEOM_SPHERE": 2, "mjGEOM_CAPSULE": 31}


def test_the_yardstick_finds_a_known_depth(shared, tmp_path):
    workload = prepare(SCENES["grasp"](shared) | {"duration": 0.02}, 1, "cpu", tmp_path)
    qpos = workload.array("start")[0].copy()
    qpos[-7:-4] = [2, 0, 0.02 - 0.003]
    contacts = look_at(qpos, workload)
    assert (contacts.count, contacts.greatest_depth) == (1, pytest.approx(0.003, abs=1e-6))


def test_the_command_times_both_on_one_core(repo, shared, tmp_path):
    options = ["--on", "core", "--scenes", "go2", "rough", "grasp", "--worlds-a-thread", "4", "--repeats", "2"]
    command = [sys.executable, repo / "tools/compare.py", *options, "--shared", shared, "--json", tmp_path / "all.json"]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert table.count("times as fast") == 6
    lines = json.loads((tmp_path / "all.json").read_text())
    for ours, in_f64, theirs in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        assert [line["precision"] for line in (ours, in_f64, theirs)] == ["f32", "f64", "f64"]
        assert in_f64["bytes_per_world"] > ours["bytes_per_world"]
        assert (ours["engine"], theirs["engine"], ours["failed_worlds"]) == ("droves", "MuJoCo", 0)
        assert ours["contacts"] == pytest.approx(theirs["contacts"], rel=0.4)
        assert ours["mean_depth"] < min(theirs["mean_depth"], 3e-4)
