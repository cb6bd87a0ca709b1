"""Where friction wedges one body between others, the contacts do not throw it out; a drive still may."""

import numpy as np
import pytest

import droves
from validation import urdf
from validation.geometry import X

# A G1 that thrashes on the ground, as its left foot slips between the right shin and the right sole.
BASE = [0, 0, 0.091, 0.466, 0.392, 0.53, -0.591]
LEGS = [-0.283, -0.522, 0.254, 0.068, 0.171, -0.01, -0.683, -0.223, -0.06, 0.609, -0.057, -0.219]
BASE_VELOCITY = [-2.0, -0.8, -1.3, -17.8, -2.9, -0.4]
LEG_VELOCITIES = [17.2, 0.1, -11.3, -4.4, 30.1, -11.6, 28.2, -18.6, -26.3, -15.1, -0.8, -1.3]
WAIST = [-0.504, 0.216, -0.114]
WAIST_VELOCITY = [-6.7, -17.2, 25.4]


def test_a_foot_that_is_caught_in_the_other_ankle_flings_no_joint(shared, device):
    sim = droves.Simulator(shared / "scenes/g1_full.yaml", 1024, device=device)
    q, v = np.array(sim.q), np.random.default_rng(0).normal(0, 0.3, sim.v.shape)
    q[:, :22] = BASE + LEGS + WAIST
    v[:, :21] += BASE_VELOCITY + LEG_VELOCITIES + WAIST_VELOCITY
    sim.q, sim.v, sim.target = q, v, q[:, 7:]
    fastest = 0
    for _ in range(12):
        sim.step()
        fastest = max(fastest, abs(np.array(sim.v)).max())
    assert fastest < 60  # twice the fastest at the start
    assert not np.array(sim.status).any()
    assert np.array(sim.unsettled_steps).any()


def test_a_ram_at_its_velocity_limit_gives_a_load_its_energy_through_a_light_box(device):
    pad = urdf.box("pad", 0.05, [0.1, 0.08, 0.08], collides=True)
    slide = urdf.joint("slide", "prismatic", "world", "pad", X, urdf.ORIGIN, urdf.limits(-1, 2, 1000, velocity=0.2))
    file = urdf.write(urdf.WORLD, pad, slide)
    ram = {"urdf": file, "position": [0, 0, 0.05], "joints": {"*": {"kp": 1e4, "kd": 100}}}
    light = {"name": "light", "box": [0.1] * 3, "mass": 0.01, "position": [0.1, 0, 0.05]}
    load = light | {"name": "load", "mass": 5, "position": [0.2, 0, 0.05]}
    sim = droves.Simulator({"ground": {"friction": 0.3}, "robots": [ram], "objects": [light, load]}, device=device)
    sim.step(20)
    sim.target = 1
    sim.step(5)
    assert np.array(sim.v)[0, -6] == pytest.approx(0.2, abs=0.01)
