"""Fast rotors, taut lines and hard hits, where they meet contact. Default settings, in f32."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import droves
from validation import pinch, ropes, urdf
from validation.engine import droves_on
from validation.geometry import X, Y, Z, turn


def farthest(sim, steps, read):
    """The largest value that `read()` gives after any of the steps."""
    values = []
    for _ in range(steps):
        sim.step()
        values.append(np.max(read()))
    assert not np.asarray(sim.status).any()
    return max(values)


@pytest.mark.parametrize(("inertia", "speed"), [(1e-3, 1200), (4e-3, 600)])
def test_a_box_with_a_flywheel_rests_on_the_ground(inertia, speed, device):
    wheel = urdf.link("wheel", 0.3, [inertia, inertia / 2, inertia / 2])
    robot = urdf.write(urdf.box("box", 1, 3 * [0.15], collides=True), wheel, urdf.hinge("spin", "box", "wheel", X))
    entry = {"urdf": robot, "position": [0, 0, 0.075], "joints": {"spin": {"velocity": speed}}}
    sim = droves.Simulator({"ground": True, "robots": [entry]}, 1, device=device)
    assert farthest(sim, 400, lambda: np.abs(np.asarray(sim.v)[:, :6])) < 0.005
    assert_allclose(np.asarray(sim.v)[:, 6], speed, rtol=1e-4)


@pytest.mark.parametrize("speed", [500, 1400])
def test_a_top_keeps_its_tilt_and_stays_on_its_tip(speed, device):
    tip = '<collision><geometry><sphere radius="0.002"/></geometry></collision>'
    frame = urdf.link("frame", 0.02, [1e-5, 1e-5, 4e-6], 0.03 * Z, tip)
    rotor = urdf.link("rotor", 0.1, [5e-5, 5e-5, 9e-5])
    robot = urdf.write(frame, rotor, urdf.hinge("spin", "frame", "rotor", Z, 0.03 * Z))
    entry = {"urdf": robot, "position": 0.002 * Z, "orientation": turn(X, 0.4), "joints": {"spin": {"velocity": speed}}}
    sim = droves.Simulator({"ground": True, "robots": [entry]}, 1, device=device)

    def tilt_error():
        q = np.asarray(sim.q)[0]
        assert abs(q[2] - 0.002) < 3e-4
        return abs(2 * np.arcsin(np.hypot(q[3], q[4])) - 0.4)

    assert farthest(sim, 400, tilt_error) < 0.02


def test_a_slung_load_swings_past_the_ground_that_it_nearly_touches(device):
    line = ropes.Line(10, 1.0, 0.005, 2.0, 0)
    entry = line.robot(carriage=False) | {"position": [0, 0, 1.051], "links": {"load": {"shapes": [{"sphere": 0.05}]}}}
    entry["joints"]["joint_0"] = {"position": 0.1}
    sim = droves.Simulator({"ground": True, "robots": [entry]}, 1, device=device)
    path = []
    for _ in range(400):
        sim.step()
        path.append(np.asarray(sim.link_poses())[0, sim.link_index("load"), :3] - entry["position"])
    assert_allclose(np.linalg.norm(path, axis=1), line.length, atol=1e-4)
    assert_allclose(np.max(path, axis=0)[0], line.length * np.sin(0.1), rtol=0.01)


def test_a_ball_that_is_struck_downwards_stops_at_the_ground(device):
    small = {"name": "small", "sphere": 0.01, "mass": 0.01, "position": [0, 0, 0.02]}
    heavy = {"name": "heavy", "sphere": 0.03, "mass": 1, "position": [0, 0, 0.1], "velocity": [0, 0, -8]}
    draws = {"objects.heavy.position.z": {"uniform": [0.1, 0.14]}}
    config = {"ground": True, "gravity": [0, 0, 0], "objects": [small, heavy], "randomize": draws}
    sim = droves.Simulator(config, 16, device=device)
    assert_allclose(farthest(sim, 20, lambda: -np.asarray(sim.q)[:, 2]), -0.01, atol=3e-4)


def test_a_bat_that_starts_at_full_power_stops_at_a_thin_plate(device):
    bat = urdf.box("bat", 0.05, [0.1, 0.004, 0.01], 0.05 * X, collides=True)
    swing = urdf.joint("swing", "revolute", "world", "bat", Z, urdf.ORIGIN, urdf.limits(-3, 3, effort=5))
    plate = {"name": "plate", "fixed": True, "box": [0.01, 0.002, 0.1], "position": 0.09 * X + 0.015 * Y}
    robot = {"urdf": urdf.write(urdf.WORLD, bat, swing), "joints": {"swing": {"kd": 1}}}
    sim = droves.Simulator({"robots": [robot], "objects": [plate]}, 1, device=device)
    sim.velocity_target = 80
    assert_allclose(farthest(sim, 20, lambda: np.asarray(sim.q)), 0.012 / 0.095, atol=0.005)


@pytest.mark.parametrize("sled_speed", [0, 1])
def test_a_ball_bounces_on_a_sliding_sled_as_on_the_ground(sled_speed, device):
    common = {"friction": 0, "velocity": sled_speed * X}
    sled = {"name": "sled", "box": [1, 1, 0.1], "mass": 100, "position": 0.05 * Z} | common
    ball = {"name": "ball", "sphere": 0.01, "mass": 0.01, "restitution": 0.8, "position": 0.21 * Z} | common
    sim = droves.Simulator({"ground": True, "objects": [sled, ball]}, 1, device=device)
    heights = []
    for _ in range(160):
        sim.step()
        heights.append(float(np.asarray(sim.q)[0, 9]) - 0.11)
    peaks = [b for a, b, c in zip(heights, heights[1:], heights[2:], strict=False) if a < b >= c]
    assert_allclose(peaks[:3], 0.1 * 0.64 ** np.arange(1, 4), rtol=0.02)


@pytest.mark.parametrize(("width", "is_pin"), [(0.05, False), (0.03, False), (0.04, True)])
def test_a_weak_pinch_holds_a_heavy_part_that_lay_askew(width, is_pin, device, monkeypatch):
    """Friction can bear 1.6 times the weight, but not if all the squeeze is left at one corner."""
    monkeypatch.setattr(pinch, "WORLDS", 16)
    case = pinch.Pinch(0.5, 5, width, is_pin=is_pin, saturated=True)
    assert pinch.sinking_and_slip(droves_on(device), case)[1].max() < 1  # mm
