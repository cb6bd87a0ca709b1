"""Bodies cross from one table to another whose top is flush with it. The seam is the line x = 0."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation.engine import GRAVITY, Engine, Numbers, Scene, WorldFailedError
from validation.geometry import X, Z, compose, length, rotate, turn

WORLDS = 4
TABLE = 4.0  # m, the side of each


@dataclass(frozen=True)
class Crossing:
    body: Scene
    height: float
    """Of its centre [m]."""
    start: float
    """The distance of its centre from the seam [m]. It starts up to 3% further away, at any phase of a step."""
    speed: float
    rolls: bool = False
    yaw: float = 0
    """In the last world; it is 0 in the first. A body that rolls also goes that way."""
    push: float = 0
    """Along x, over its weight."""

    def path(self, engine: Engine, tables: list[Scene]) -> Numbers:
        """(times, worlds, 3): where its centre is each 10 ms of 1 s."""
        body = {"name": "body", "position": [-self.start, 0, self.height], **self.body}
        batch = engine({"gravity": GRAVITY * (self.push * X - Z), "objects": [body, *tables]}, WORLDS)
        q, v = batch.state()
        facing = turn(Z, np.linspace(0, self.yaw, WORLDS))
        q[:, 0] *= np.linspace(1, 1.03, WORLDS)
        q[:, 3:] = compose(facing, q[:, 3:])
        v[:, :3] = self.speed * (rotate(facing, X) if self.rolls else X)
        v[:, 3:] = self.rolls * np.cross(Z, v[:, :3]) / self.height
        batch.set_state(q, v)
        places = []
        for _ in range(100):
            batch.advance(0.01)
            places.append(batch.state()[0][:, :3])
        return np.array(places)


CRATE = {"box": [0.4, 0.3, 0.2], "mass": 12.0, "friction": 0.3}
TILE = {"box": [0.05, 0.04, 0.01], "mass": 0.03, "friction": 0.05}
WHEEL = {"cylinder": [0.06, 0.04], "mass": 0.5, "orientation": turn(X, np.pi / 2)}
SLIDING = {
    "fast": Crossing(CRATE, 0.1, start=0.5, speed=4),
    "slow": Crossing(TILE, 0.005, start=0.03, speed=0.25),
    "pushed": Crossing(CRATE, 0.1, start=0.2002, speed=0, push=0.4),
    "yawed": Crossing(TILE, 0.005, start=0.1, speed=1, yaw=0.8),
}
ROLLING = {
    "fast ball": Crossing({"sphere": 0.03, "mass": 0.15}, 0.03, start=0.3, speed=3, rolls=True, yaw=0.5),
    "slow ball": Crossing({"sphere": 0.1, "mass": 4.0}, 0.1, start=0.08, speed=0.2, rolls=True, yaw=0.5),
    "wheel": Crossing(WHEEL, 0.06, start=0.3, speed=1.5, rolls=True, yaw=0.5),
}


def table(name: str, left: float, right: float, top: float = 0) -> Scene:
    position = [(left + right) / 2, 0, top - 0.03]
    return {"name": name, "fixed": True, "box": [right - left, TABLE, 0.06], "position": position}


def two_tables(step: float = 0) -> list[Scene]:
    """The top of the far one is higher by `step`."""
    return [table("near", -TABLE, 0), table("far", 0, TABLE, top=step)]


def disturbance(engine: Engine, crossings: dict[str, Crossing]) -> Iterator[Numbers]:
    """The distance from the path that the same simulator gives on one long table [mm]."""
    for name, crossing in crossings.items():
        smooth = crossing.path(engine, [table("whole", -TABLE, TABLE)])
        if smooth[-1, :, 0].min() < 0:
            raise WorldFailedError(f"{name}: stops short on one table")
        yield 1000 * length(crossing.path(engine, two_tables()) - smooth)
