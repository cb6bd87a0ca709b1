"""A config that is made from a loaded one's keys means the same, whatever overrides it had."""

import pytest

import droves
from droves._config import load_config
from droves._keys import keys_of

KNEE, TRUNK = "robots.dog.joints.front_left_calf_joint", "robots.dog.links.trunk"


@pytest.mark.parametrize(
    "overrides",
    [
        ["robots.dog.joints.*.damping=0.3"],
        ["robots.dog.joints.*.position=-0.2"],
        ["robots.dog.joints.*thigh*.kp=9", "robots.dog.joints.*.position=-0.2"],
        [f"{KNEE}={{kp: 5, kd: 2}}", "robots.dog.joints.*calf*={kp: 7, kd: 3}", f"{KNEE}.kd=4"],
        [f"{TRUNK}.com=[0.1, 0.2, 0.3]", f"{TRUNK}.com.y=0"],
        ["robots.dog.position.x=2", "gravity=[0, 0, -5]", "gravity.y=1"],
    ],
)
def test_overrides_are_kept(repo, overrides):
    numbers = [f"robots.dog.joints.*.{key}" for key in ("kp", "kd", "damping", "position")]
    numbers += [f"{TRUNK}.com", "robots.dog.position", "gravity"]
    loaded = load_config(repo / "configs/quadruped.yaml", [*overrides, "randomize={}", f"parameters={numbers}"])
    again = keys_of(loaded) | {"folder": loaded.folder}
    first, second = (droves.Simulator(each, 1, device="cpu") for each in (loaded, again))
    for path in numbers:
        assert first.parameter(path).tolist() == second.parameter(path).tolist()
