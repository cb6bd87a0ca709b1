"""The configs with objects, terrain and loops do what their comments say."""

import runpy
import sys

import numpy as np
import pytest

import droves

pytestmark = pytest.mark.filterwarnings("error::droves.ConfigWarning")


def run(repo, name, worlds, device):
    """The simulator after the config's duration, and the links' positions at the start and at the end."""
    sim = droves.Simulator(repo / "configs" / f"{name}.yaml", worlds, device=device)
    start = np.asarray(sim.link_poses())[..., :3]
    sim.step_with_control(round(sim.duration / sim.timestep))
    assert not np.asarray(sim.status).any()
    return sim, start, np.asarray(sim.link_poses())[..., :3]


def test_the_stack_stays(repo, device):
    _, start, end = run(repo, "stack", 8, device)
    assert np.linalg.norm(end - start, axis=2).max() < 0.002


def test_the_pile_settles_low_in_its_bin(repo, device):
    sim, _, end = run(repo, "pile", 2, device)
    parts = end[:, [sim.link_index(body.name) for body in sim.free_bodies]]
    assert parts.shape[1] == 30
    assert np.abs(parts[..., :2]).max() < 0.2
    assert 0 < parts[..., 2].min() < parts[..., 2].max() < 0.25
    assert np.median(np.abs(np.asarray(sim.v))) < 0.01


def test_most_quadrupeds_stay_up_on_the_tiles(repo, device):
    sim, _, _ = run(repo, "rough", 25, device)
    q = np.asarray(sim.q)
    ground = sim.ground_height(q[:, :2])
    assert np.ptp(ground) > 0.3
    assert (q[:, 2] > ground).all()
    assert np.mean(1 - 2 * (q[:, 3] ** 2 + q[:, 4] ** 2) > 0.7) > 0.6


@pytest.mark.parametrize(
    ("name", "ends"), [("four_bar", ("coupler_tip", "rocker_tip")), ("five_bar_leg", ("foot", "rear_shin_tip"))]
)
def test_linkages_move_and_stay_shut(name, ends, repo, device):
    sim, start, end = run(repo, name, 8, device)
    first, second = map(sim.link_index, ends)
    assert np.linalg.norm(end[:, first] - start[:, first], axis=1).max() > 0.02
    assert np.linalg.norm(end[:, first] - end[:, second], axis=1).max() < 0.001


def test_the_example_lifts_every_cube(repo, device, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["pick.py", "--worlds", "16", "--device", device])
    runpy.run_path(str(repo / "tools/examples/pick.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "16 of 16 cubes lifted" in printed
    assert "failed worlds: 0" in printed
