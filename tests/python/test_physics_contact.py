"""Contact acts where bodies touch, and adds no speed. Rollers, seams and struck balls are in `test_textbook.py`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from validation import impacts, overlaps, seams, urdf
from validation.engine import GRAVITY, TIMESTEP, droves_on, steps_in
from validation.geometry import X, Z


@pytest.mark.parametrize("name", ["slow", "pushed"])
def test_a_step_of_2_mm_stops_a_box(name, device):
    crossing = seams.SLIDING[name]
    front = crossing.path(droves_on(device), seams.two_tables(step=0.002))[..., 0] + crossing.body["box"][0] / 2
    assert_allclose(front.max(axis=0), 0, atol=0.001)


@pytest.mark.parametrize("gravity", [0, GRAVITY], ids=["weightless", "with weight"])
@pytest.mark.parametrize("floor", overlaps.FLOORS)
@pytest.mark.parametrize("pile", overlaps.PILES)
def test_coming_out_of_the_floor_adds_no_speed(pile, floor, gravity, device):
    rises, velocities = overlaps.emerge(droves_on(device), pile, floor, gravity)
    if gravity:
        velocities[..., 2] = np.maximum(velocities[..., 2], 0)  # a body may settle back
    assert np.abs(velocities).max() < 0.01
    assert_allclose(rises[-1], 0, atol=0.001)


@pytest.mark.parametrize("shape", [{"sphere": 0.05}, {"box": [0.1, 0.1, 0.1]}], ids=["ball", "box"])
def test_free_bodies_that_overlap_part_and_gain_no_speed(shape, device):
    bodies = [{"name": "large", "box": [0.2, 0.3, 0.3], "mass": 5}, {"name": "small", "position": 0.13 * X, **shape}]
    batch = droves_on(device)({"gravity": [0, 0, 0], "objects": bodies}, 1)
    for _ in range(steps_in(1)):
        batch.advance(TIMESTEP)
        q, v = batch.state()
        assert np.abs(v).max() < 0.01
    assert q[0, 7] - q[0, 0] == pytest.approx(0.15, abs=0.001)


@pytest.mark.parametrize("timestep", [0.01, 0.005, 0.001, 0.0002])
@pytest.mark.parametrize("restitution", [0.4, 0.8, 1])
def test_a_bounce_follows_its_restitution_at_any_step_length(restitution, timestep, device):
    rise = impacts.rise_after(droves_on(device), 1, restitution, drop=1.5, timestep=timestep)
    assert_allclose(rise, restitution**2, atol=0.01)


def test_an_elastic_ball_keeps_its_height_with_short_steps(device):
    assert_allclose(impacts.rise_after(droves_on(device), 10, 1, drop=0.3, timestep=0.0002), 1, atol=0.05)


@pytest.mark.parametrize(("settings", "closest"), [({}, 0.04), ({"self_collision": False}, -0.1)], ids=str)
def test_limbs_stop_each_other_unless_the_config_says_otherwise(settings, closest, device):
    """Two blocks of 4 cm on one rail are each driven 5 cm past the middle."""
    parts = [urdf.box("trunk", 2, [0.3, 0.1, 0.1], collides=True)]
    for name, side in (("left", -1), ("right", 1)):
        parts.append(urdf.box(name, 0.3, 3 * [0.04], collides=True))
        parts.append(urdf.joint(f"{name}_rail", "prismatic", "trunk", name, side * X, 0.1 * Z, urdf.limits(-1, 1)))
    joints = {"*": {"kp": 400, "kd": 40, "position": 0.1, "rest": -0.05}}
    batch = droves_on(device)(
        {"robots": [{"urdf": urdf.write(*parts), "base": "fixed", "joints": joints, **settings}]}, 1
    )
    batch.advance(1.5)
    assert batch.state()[0].sum() == pytest.approx(closest, abs=0.0005)
