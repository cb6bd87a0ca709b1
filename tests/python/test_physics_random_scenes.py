"""What must hold in any ordinary scene with default settings in f32, on seeded random ones.

The scenes are those of `tools/validation`, whose simulator raises an error as soon as a world's status is not 0.
"""

import numpy as np
import pytest

from validation import pinch, towers, trees
from validation.engine import GRAVITY, droves_on

HEIGHTS = [2, 3, 5, 8, 13, 20]


@pytest.mark.parametrize("cylinders", [False, True], ids=["boxes", "cylinders"])
@pytest.mark.parametrize("untidy", [False, True], ids=["aligned", "untidy"])
@pytest.mark.parametrize("count", HEIGHTS)
def test_a_stack_rests_whatever_its_masses(count, untidy, cylinders, device):
    bodies = towers.random_stack(4 * count + 2 * untidy + cylinders, count, untidy=untidy, cylinders=cylinders)
    assert towers.motion(droves_on(device), bodies).max() < 3  # mm


@pytest.mark.parametrize("rising", [False, True], ids=["lighter upwards", "heavier upwards"])
def test_a_stack_that_is_sorted_by_mass_rests(rising, device):
    bodies = towers.random_stack(0, 12, untidy=True, cylinders=False)
    for body, mass in zip(bodies, sorted((body["mass"] for body in bodies), reverse=not rising), strict=True):
        body["mass"] = mass
    assert towers.motion(droves_on(device), bodies).max() < 3  # mm


@pytest.mark.parametrize("seed", range(16))
def test_a_pinch_is_hard_and_holds(seed, device):
    case = pinch.random_pinch(seed)
    sinking, slip = pinch.sinking_and_slip(droves_on(device), case)
    assert np.abs(sinking).max() < 0.5, case  # mm
    assert slip.max() < 1, case  # mm


@pytest.mark.parametrize("floating", [False, True], ids=["fixed", "floating"])
@pytest.mark.parametrize("seed", range(10))
def test_a_passive_tree_keeps_its_energy(seed, floating, device):
    assert trees.energy_change(droves_on(device), trees.random_tree(seed, floating=floating), seed).max() < 10  # %


@pytest.mark.parametrize("gravity", [0, GRAVITY], ids=["weightless", "falling"])
@pytest.mark.parametrize("driven", [False, True], ids=["limp", "driven"])
@pytest.mark.parametrize("seed", range(4))
def test_a_robot_in_flight_keeps_its_centre_of_mass_on_its_path(seed, driven, gravity, device):
    robot = trees.random_tree(seed, floating=True, limited=True) if seed else trees.quadruped()
    assert trees.flight_error(droves_on(device), robot, seed, driven=driven, gravity=gravity).max() < 20  # mm
