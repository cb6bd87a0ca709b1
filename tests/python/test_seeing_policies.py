"""Training on images, and distilling a policy into one that sees depth."""

import csv

import numpy as np
import pytest
import torch
import yaml

import droves
from droves.training.encoder import Encoder, Image, images_in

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


def test_the_encoder_sees_every_pixel():
    encoder = Encoder(35 * 33, [Image([0], 35, 33)])
    pixels = torch.rand(1, 35 * 33, requires_grad=True)
    encoder(pixels).sum().backward()
    assert pixels.grad.count_nonzero() == 35 * 33


def test_a_walker_is_distilled_into_one_that_sees_depth(repo, device, tmp_path):
    teacher, student = tmp_path / "teacher", tmp_path / "student"
    small = {"worlds": 16, "device": device, "quiet": True, "overrides": {"train.evaluate": 0, "train.steps": 8}}
    droves.train(repo / "models/quadruped.urdf", teacher, rough=True, iterations=1, **small)
    small["overrides"] |= {"train.minibatches": 2}
    droves.train(teacher, student, depth=True, iterations=4, **small)
    summary = droves.train(teacher, student, depth=True, iterations=40, resume=True, **small)
    assert (summary["evaluation"], summary["settings"]["minibatches"]) == (None, 2)
    config = yaml.safe_load((student / "config.yaml").read_text())
    groups = config["task"]["observations"]
    assert groups["policy"]["terms"].keys() ^ groups["teacher"]["terms"].keys() == {"scan", "depth"}
    assert 0.25 < config["sensors"][-1]["position"][0] < 0.4
    with (student / "progress.csv").open() as stream:
        errors = [float(row["imitation_error"]) for row in csv.DictReader(stream)]
    assert len(errors) == 40
    assert np.mean(errors[-10:]) < 0.7 * np.mean(errors[:10])  # single iterations of 16 worlds are noisy

    control = {"control": {"type": "policy", "file": student / "policy.onnx"}, "duration": 0.1, "worlds": 2}
    assert droves.run(student / "config.yaml", tmp_path / "study", overrides=control, device=device)["worlds"] == 2
    with pytest.raises(droves.InputError, match=r"there is no .*policy\.onnx; .* train\.teacher\.policy=FILE"):
        droves.train(repo / "configs/walk_rough.yaml", tmp_path / "none", depth=True)
