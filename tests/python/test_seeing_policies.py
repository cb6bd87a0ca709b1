"""Training on images, and distilling a policy into one that sees depth."""

import csv

import numpy as np
import pytest
import torch
import yaml
from robots import urdf_of

import droves
from droves.training.encoder import images_in

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

SLIDER = """<robot name="slider"><link name="rail"/>
<link name="cart">
<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="slide" type="prismatic"><parent link="rail"/><child link="cart"/><axis xyz="0 1 0"/>
<limit lower="-2" upper="2" effort="1000" velocity="100"/></joint></robot>"""


@pytest.fixture
def aiming(tmp_path):
    """A cart must move to where it sees a ball."""
    (tmp_path / "slider.urdf").write_text(SLIDER)
    offset = {"of": "position", "links": "ball", "frame": "cart", "parts": "y"}
    return {
        "gravity": [0, 0, 0],
        "robots": [{"urdf": str(tmp_path / "slider.urdf"), "base": "fixed", "joints": {"*": {"kp": 900, "kd": 60}}}],
        "objects": [{"name": "ball", "sphere": 0.3, "position": [2, 0, 0], "fixed": True}],
        "sensors": [{"name": "eye", "type": "camera", "size": [16, 8], "fov": 1.2, "range": 3}],
        "randomize": {"objects.ball.position.y": {"uniform": [-1, 1]}},
        "task": {
            "every": 20,
            "episode": 0.4,
            "actions": {"position": {"scale": 1}},
            "observations": {"policy": {"terms": {"sensor": {"sensor": "eye"}}}},
            "rewards": {"near": {"type": "signal", "weight": -1} | offset},
        },
        "train": {
            "steps": 8,
            "gamma": 0.5,
            "std": 0.4,
            "evaluate": 0,
            "actor": {"layers": [32]},
            "critic": {"layers": [32]},
        },
    }


def test_a_policy_learns_from_pixels_alone(aiming, device, tmp_path):
    droves.train(aiming, tmp_path / "run", worlds=128, iterations=40, device=device, quiet=True)
    env, policy = (
        droves.Env(aiming, 64, seed=5, device=device),
        droves.Policy(tmp_path / "run/policy.onnx", device=device),
    )
    misses = np.array(policy(env.observations["policy"])) - np.array(env.sim.samples)
    assert np.sqrt(np.mean(misses**2)) < 0.2  # without sight it would be 0.58


@pytest.mark.parametrize("order", ["time", "term"])
def test_the_encoder_finds_each_frame_of_a_history(order, aiming):
    aiming["sensors"][0]["output"] = "color"
    terms = {"joint_position": {}, "sensor": {"sensor": "eye"}, "joint_velocity": {}}
    aiming["task"]["observations"]["policy"] = {"terms": terms, "history": 3, "history_order": order}
    env = droves.Env(aiming, 2, device="cpu")
    (found,) = images_in(env.describe()["observations"]["policy"])
    assert (found.height, found.width, found.channels, len(found.frames)) == (8, 16, 3, 3)
    for frame in found.frames:
        np.testing.assert_allclose(
            255 * env.observations["policy"][:, frame], env.sim.sensor("eye").reshape(2, -1), rtol=1e-6
        )


def test_a_walker_is_distilled_into_one_that_sees_depth(cli, shared, device, tmp_path):
    small = "--worlds=32", "--set=train.evaluate=0", f"--device={device}"
    cli("train", urdf_of(shared, "go2"), "--rough", "--out", "teacher", "--iterations=2", *small)
    student = "train", "teacher", "--depth", *small
    cli(*student, "--out", "whole", "--iterations=6")
    config = yaml.safe_load((tmp_path / "whole/config.yaml").read_text())
    groups = config["task"]["observations"]
    assert groups["policy"]["terms"].keys() ^ groups["teacher"]["terms"].keys() == {"scan", "depth"}
    assert 0.25 < config["sensors"][-1]["position"][0] < 0.4
    with (tmp_path / "whole/progress.csv").open() as stream:
        errors = [float(row["imitation_error"]) for row in csv.DictReader(stream)]
    assert errors[-1] < 0.7 * errors[0]

    cli(*student, "--out", "parts", "--iterations=3")
    cli(*student, "--out", "parts", "--iterations=6", "--resume")
    whole, parts = (torch.load(tmp_path / name / "checkpoint.pt")["learner"] for name in ("whole", "parts"))
    assert all(torch.equal(whole[key], parts[key]) for key in whole)
    control = "--set=control={type: policy, file: ../whole/policy.onnx}"
    cli("run", "whole/config.yaml", "--out", "study", "--worlds=2", "--set=duration=0.1", control, f"--device={device}")
    assert "there is no" in cli("train", "whole/../study/resolved.yaml", "--depth", "--out", "none", code=2).stderr
