"""A parallel gripper squeezes a small part, and lifts it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation import urdf
from validation.engine import TIMESTEP, Batch, Engine, Numbers, Scene, WorldFailedError, steps_in
from validation.geometry import X, Y, Z, compose, length, turn

WORLDS = 4
FRICTION = 0.8  # two fingers of 5 N hold 8 N, and 500 g weigh 4.9 N
CLEARANCE = 0.006  # m between each open finger and the part
SQUEEZE = 0.01  # m by which the fingers' target lies inside the part
CLOSING_SPEED = 0.1  # m/s
LIFT = 0.15  # m


@dataclass(frozen=True)
class Pinch:
    mass: float
    """Of the part [kg]."""
    force: float
    """Of each finger [N]."""
    width: float
    """Of the part, between the fingers [m]."""
    is_pin: bool
    """A cylinder that lies along the fingers, and not a block."""
    saturated: bool
    """Whether the drive's effort sets the force, and not its stiffness."""

    def gripper(self) -> Scene:
        """The position of a finger's joint is the distance of its face from the middle. One drive moves both."""
        size = np.array([max(2 * self.width, 0.02), 0.008, max(1.5 * self.width, 0.03)])
        parts = [urdf.WORLD, urdf.box("palm", 1.5, [0.08, 0.1, 0.04])]
        parts.append(urdf.joint("lift", "prismatic", "world", "palm", Z, urdf.ORIGIN, urdf.limits(-1, 1)))
        travel = urdf.limits(0, 0.06, effort=2 * self.force * (1 if self.saturated else 2))
        for name, side, mimic in (("left", 1, ""), ("right", -1, '<mimic joint="left_slide"/>')):
            parts.append(urdf.box(name, 0.06, size, [0, side * size[1] / 2, size[2] / 2 + 0.0005], collides=True))
            parts.append(urdf.joint(f"{name}_slide", "prismatic", "palm", name, side * Y, urdf.ORIGIN, travel + mimic))
        stiffness = 2 * self.force / SQUEEZE * (4 if self.saturated else 1)
        grip = {"kp": stiffness, "kd": stiffness / 100, "position": self.width / 2 + CLEARANCE}
        return {"urdf": urdf.write(*parts), "joints": {"lift": {"kp": 30000, "kd": 500}, "left_slide": grip}}

    def scene(self) -> Scene:
        pin = {"cylinder": [self.width / 2, 2 * self.width], "orientation": turn(Y, np.pi / 2)}
        shape = pin if self.is_pin else {"box": [1.5 * self.width, self.width, self.width]}
        part = {"name": "part", "mass": self.mass, "friction": FRICTION, "position": self.width / 2 * Z, **shape}
        return {"ground": {}, "robots": [self.gripper()], "objects": [part]}


EXTREMES = (
    Pinch(0.001, 200, 0.005, is_pin=True, saturated=False),
    Pinch(0.001, 200, 0.008, is_pin=False, saturated=True),
    Pinch(0.001, 5, 0.008, is_pin=False, saturated=False),
    Pinch(0.5, 5, 0.05, is_pin=False, saturated=True),
    Pinch(0.5, 200, 0.04, is_pin=True, saturated=False),
)


def random_pinch(seed: int) -> Pinch:
    """Of 1 to 500 g with 5 to 200 N. The part has a density between those of wood and steel."""
    random = np.random.default_rng(seed)
    mass, force, density = np.exp(random.uniform(np.log([0.001, 5, 600]), np.log([0.5, 200, 8000]))).tolist()
    return Pinch(mass, force, (mass / density / 1.5) ** (1 / 3), is_pin=seed % 2 == 1, saturated=seed % 4 >= 2)


def lay_askew(batch: Batch, pinch: Pinch) -> None:
    """The part lies straight in the first world, and further off the middle and more turned in each other one."""
    q, v = batch.state()
    askew = np.linspace(0, 1, WORLDS) * (-1) ** np.arange(WORLDS)
    q[:, 1:3] = pinch.width / 2 + CLEARANCE
    q[:, 4] = 0.002 * askew
    q[:, 6:] = compose(turn(Z, min(0.15, 0.003 / pinch.width) * askew), q[:, 6:])
    batch.set_state(q, v)


def sinking_and_slip(engine: Engine, pinch: Pinch) -> tuple[Numbers, Numbers]:
    """The deepest that the fingers get into the part, and how far it moves between them while it is lifted [mm]."""
    batch = engine(pinch.scene(), WORLDS)
    lay_askew(batch, pinch)
    states = []
    for time in TIMESTEP * np.arange(steps_in(2.5)):
        opening = pinch.width / 2 + max(CLEARANCE - CLOSING_SPEED * time, -SQUEEZE)
        height = LIFT * (1 - np.cos(np.pi * np.clip(time - 0.8, 0, 1))) / 2
        batch.set_target(np.tile(height * X + opening * Y, (WORLDS, 1)))
        batch.advance(TIMESTEP)
        states.append(batch.state()[0])
    q = np.array(states)
    if q[-1, :, 0].min() < 0.9 * LIFT:
        raise WorldFailedError("the hand does not rise")
    in_hand = (q[..., 3:6] - q[..., :1] * Z)[steps_in(0.8) :]
    return 1000 * (pinch.width / 2 - q[..., 1:3].mean(axis=-1)).max(axis=0), 1000 * length(in_hand - in_hand[0]).max(0)


def sinking(engine: Engine) -> Iterator[Numbers]:
    """A part that slips by 1 mm is not held."""
    for pinch in EXTREMES:
        depth, slip = sinking_and_slip(engine, pinch)
        if slip.max() > 1:
            raise WorldFailedError("drops the part" if slip.max() > LIFT / 2 else f"slips {slip.max():.1f} mm")
        yield depth
