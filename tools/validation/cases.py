"""The rows of the table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from validation import grasp, linkages, single_bodies, slopes, stacks, standing
from validation.engine import Engine, Numbers


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    measure: str
    bound: float
    unit: str
    errors: Callable[[Engine], Iterator[Numbers]]
    needs: Path | None = None
    """A public robot's file."""
    not_in_mujoco: str | None = None
    """Why the case makes no sense there."""

    def worst(self, engine: Engine) -> float:
        """NaN if any error is."""
        return float(np.max([np.max(errors) for errors in self.errors(engine)]))

    def holds(self, figure: float) -> bool:
        return figure <= self.bound


def slope_cases() -> Iterator[Case]:
    names = {"gravity": "tilted gravity", "box": "a tilted box", "terrain": "terrain"}
    rows = (
        ("creep", "Box on a slope at 90% of the friction limit", "creep", 10, "µm/s", slopes.creep),
        ("slide", "Box on a slope at 110%", "error in g (sin θ - μ cos θ)", 2, "%", slopes.sliding),
        ("roll", "Ball rolling down a slope", "error in 5/7 g sin θ", 1, "%", slopes.rolling),
    )
    for name, title, measure, bound, unit, errors in rows:
        for kind in slopes.KINDS:
            yield Case(f"{name}_{kind}", f"{title}: {names[kind]}", measure, bound, unit, partial(errors, kind=kind))


def single_body_cases() -> Iterator[Case]:
    yield Case("stop", "Box sliding from 3 m/s", "miss of v²/2μg on its line", 2, "%", single_bodies.stopping)
    yield Case("glide", "The same with friction 0, 1 s", "miss of v t on its line", 0.1, "%", single_bodies.gliding)
    title, reason = "Ball dropped from 1 m, restitution 0.7", "has no coefficient of restitution"
    yield Case("bounce", title, "miss of 0.49 m", 0.03, "m", single_bodies.bounce, not_in_mujoco=reason)
    title = "Free asymmetric body at up to 20 rad/s, 10 s"
    yield Case("tumble", title, "change of energy and angular momentum", 1, "%", single_bodies.tumbling)
    title = "2 cm ball at 20 m/s against a thin fixed box"
    yield Case("tunnel", title, "shots that pass", 0, "%", single_bodies.tunnelling)


def stack_cases() -> Iterator[Case]:
    for name, manner, untidy in (("aligned", "aligned", False), ("untidy", "turned and offset", True)):
        errors = partial(stacks.five_boxes, untidy=untidy)
        yield Case(f"stack_{name}", f"Stack of five boxes, 10 s: {manner}", "motion", 2, "mm", errors)
    yield Case("mass_ratio", "A box on one a thousandth of its mass, ADMM", "motion", 1, "mm", stacks.heavy_on_light)


def loop_cases() -> Iterator[Case]:
    rows = (("Four-bar linkage", linkages.four_bar), ("Five-bar leg that carries weight", linkages.five_bar_leg))
    for title, errors in rows:
        for solver, remark in (("pgs", ""), ("admm", ", ADMM")):
            name = f"{errors.__name__}_{solver}"
            yield Case(name, f"{title}, random targets{remark}", "gap", 1, "mm", partial(errors, solver=solver))


def robot_cases(shared: Path) -> Iterator[Case]:
    title = "Panda lifts a 0.5 kg cube and shakes it for 10 s"
    yield Case("grasp", title, "slip", 1, "mm", partial(grasp.slip, shared=shared), needs=shared / grasp.URDF)
    rows = (
        ("stand_stairs", "Go2 standing on stairs", standing.STAIRS, True),
        ("stand_rough", "Go2 standing on rough ground", standing.ROUGH, True),
        ("fall_stairs", "Go2 dropped on stairs, however it comes to lie", standing.STAIRS, False),
    )
    for name, title, tiles, fitted in rows:
        errors = partial(standing.weight_error, shared=shared, tiles=tiles, fitted=fitted)
        yield Case(name, title, "contact forces less weight", 1, "%", errors, needs=shared / standing.URDF)


def all_cases(shared: Path) -> list[Case]:
    """`shared` is the folder of public robots."""
    return [*slope_cases(), *single_body_cases(), *stack_cases(), *loop_cases(), *robot_cases(shared)]
