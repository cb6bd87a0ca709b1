"""Closed loops under random targets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from validation.engine import TIMESTEP, Batch, Engine, Numbers, Scene, steps_in
from validation.geometry import Z, length, turn

MODELS = Path(__file__).resolve().parents[2] / "models"
WORLDS = 4
SECONDS = 5.0
CONTROL_PERIOD = 0.1  # s


def gaps(batch: Batch, ends: tuple[str, str], scale: float) -> Iterator[Numbers]:
    """The distance between the two ends of a cut loop after every step [mm]. Joints without gains ignore targets."""
    random = np.random.default_rng(0)
    shape = batch.state()[0].shape
    for _ in range(round(SECONDS / CONTROL_PERIOD)):
        batch.set_target(random.uniform(-scale, scale, shape))
        for _ in range(steps_in(CONTROL_PERIOD)):
            batch.advance(TIMESTEP)
            first, second = batch.poses(*ends)
            yield 1000 * length(first[:, :3] - second[:, :3])


def mechanism(name: str, ends: tuple[str, str], heading: float) -> Scene:
    loop = {"link": ends[0], "to": ends[1], "axis": [0, 1, 0]}
    return {"urdf": MODELS / f"{name}.urdf", "orientation": turn(Z, heading), "loops": [loop]}


def four_bar(engine: Engine) -> Iterator[Numbers]:
    ends = ("coupler_tip", "rocker_tip")
    for coupler_mass, heading in ((0.26, 0), (2.0, 1.0)):
        robot = mechanism("four_bar", ends, heading)
        robot["joints"] = {"crank_joint": {"kp": 20, "kd": 0.5, "armature": 0.005}}
        robot["links"] = {"coupler": {"mass": coupler_mass}}
        yield from gaps(engine({"robots": [robot]}, WORLDS), ends, scale=np.pi)


def five_bar_leg(engine: Engine) -> Iterator[Numbers]:
    ends = ("foot", "rear_shin_tip")
    for load, heading in ((3.0, 0), (10.0, 1.0)):
        robot = mechanism("five_bar_leg", ends, heading)
        robot["joints"] = {"*_hip": {"kp": 40, "kd": 1, "armature": 0.005}}
        robot["links"] = {"carriage": {"mass": load}}
        scene = {"ground": {"friction": 0.8}, "robots": [robot]}
        yield from gaps(engine(scene, WORLDS), ends, scale=0.4)
