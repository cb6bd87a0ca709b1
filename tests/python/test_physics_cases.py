"""The situations from users' bug reports in the shared folder hold with default settings, on each back end."""

import runpy

import pytest

import droves

NAMES = [
    "cube_tower",
    "heavy_on_light",
    "pinch_small_block",
    "pinch_screw",
    "press_on_table",
    "joint_friction_hold",
    "roller_conveyor",
    "box_over_seam",
    "reaction_wheel",
    "gyroscope",
    "double_pendulum",
    "quadrotor",
    "slung_load",
    "velocity_limit",
    "hidden_speed_cap",
    "far_from_origin",
    "elastic_ball",
    "struck_ball",
]


@pytest.fixture(scope="module")
def folder(shared):
    path = shared / "physics-cases"
    if not path.is_dir():
        pytest.skip(f"{path} is absent")
    return path


@pytest.fixture(scope="module")
def cases(folder):
    """By name. The script is run from its source, which leaves no bytecode beside it."""
    return {case.__name__: case for case in runpy.run_path(str(folder / "cases.py"))["CASES"]}


def test_no_case_is_left_out(cases):
    assert sorted(cases) == sorted(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_the_case_holds(name, cases, folder, device, monkeypatch):
    loaded = []

    def load(scene, worlds=1):
        loaded.append(scene)
        return droves.Simulator(folder / "cases" / f"{scene}.yaml", worlds, device=device, threads=1)

    # The script's own loader always takes the CPU, and it calls one method of NumPy's that arrays on a GPU lack.
    monkeypatch.setitem(cases[name].__globals__, "load", load)
    monkeypatch.setattr(droves.DeviceArray, "reshape", lambda self, *shape: self.numpy().reshape(*shape), raising=False)
    holds, figure = cases[name]()
    assert loaded == [name]
    assert holds, figure
