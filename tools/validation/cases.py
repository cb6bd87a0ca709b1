"""The rows of the table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from validation import (
    drives,
    grasp,
    impacts,
    linkages,
    overlaps,
    pinch,
    rollers,
    ropes,
    rotors,
    seams,
    single_bodies,
    slopes,
    slow_motion,
    stacks,
    standing,
    towers,
    trees,
)
from validation.engine import Engine, Numbers

NO_RESTITUTION = "has no coefficient of restitution"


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
    yield Case("stop", "Box sliding from 3 m/s", "deviation from v²/2μg on its line", 2, "%", single_bodies.stopping)
    yield Case(
        "glide", "The same with friction 0, 1 s", "deviation from v t on its line", 0.1, "%", single_bodies.gliding
    )
    title = "Ball dropped from 1 m, restitution 0.7"
    yield Case("bounce", title, "deviation from 0.49 m", 0.03, "m", single_bodies.bounce, not_in_mujoco=NO_RESTITUTION)
    title = "Free asymmetric body at up to 20 rad/s, 10 s"
    yield Case("tumble", title, "change of energy and angular momentum", 1, "%", single_bodies.tumbling)
    title = "2 cm ball at 20 m/s against a thin fixed box"
    yield Case("tunnel", title, "shots that pass", 0, "%", single_bodies.tunnelling)


def stack_cases() -> Iterator[Case]:
    for name, manner, untidy in (("aligned", "aligned", False), ("untidy", "turned and offset", True)):
        errors = partial(stacks.five_boxes, untidy=untidy)
        yield Case(f"stack_{name}", f"Stack of five boxes, 10 s: {manner}", "motion", 2, "mm", errors)
    yield Case("mass_ratio", "A box on one a thousandth of its mass", "motion", 1, "mm", stacks.heavy_on_light)
    yield Case("tower", "Tower of 8 to 20 equal cubes, 10 s", "motion", 3, "mm", towers.equal_cubes)
    title = "Untidy stack of 4 to 20 boxes with mass ratios of 1,000, 10 s"
    yield Case("tower_mixed", title, "motion", 3, "mm", towers.mixed_masses)


def contact_cases() -> Iterator[Case]:
    yield Case("pinch", "Pinch of 1 to 500 g with 5 to 200 N, lifted", "sinking in", 0.5, "mm", pinch.sinking)
    yield Case("rollers", "Parcel on driven rollers", "hop", 1, "mm", rollers.hop)
    rows = (("slide", "Box sliding", seams.SLIDING), ("roll", "Ball or wheel rolling", seams.ROLLING))
    for name, title, crossings in rows:
        errors = partial(seams.disturbance, crossings=crossings)
        yield Case(
            f"seam_{name}", f"{title} over a flush seam", "deviation from its path on one table", 2, "mm", errors
        )
    title = "Ball before a thin wall, struck at 2 to 15 m/s"
    yield Case("struck", title, "strikes that pass", 0, "%", impacts.struck_balls)
    title = "Ball with restitution 1, 20 bounces"
    yield Case("bounces", title, "change of height", 10, "%", impacts.repeated_bounces, not_in_mujoco=NO_RESTITUTION)
    yield Case("sunk", "Body or stack that starts in the ground", "rise above rest", 1, "mm", overlaps.overshoot)


def motion_cases() -> Iterator[Case]:
    yield Case("gyroscope", "Gyroscope at 120 to 900 rad/s", "error in m g l / I ω", 10, "%", rotors.precession)
    yield Case("wobble", "Satellite with a reaction wheel, 30 s", "change of its wobble", 25, "%", rotors.wobble)
    yield Case("pendulum", "Double and triple pendulum, 10 s", "change of energy", 10, "%", trees.pendulums)
    yield Case("trees", "Random trees, fixed and floating, 10 s", "change of energy", 10, "%", trees.random_trees)
    for name, support, carriage in (("fixed", "a fixed point", False), ("carriage", "a driven carriage", True)):
        title, errors = f"Load on a light rope from {support}", partial(ropes.swing_error, carriage=carriage)
        yield Case(f"sling_{name}", title, "deviation from a pendulum's path, over its length", 1, "%", errors)
    title = "Quadruped spinning in flight, limp or driven, 30 s"
    yield Case("flight", title, "drift of its centre of mass", 20, "mm", trees.flight)
    title, reason = "Drive that lowers and raises a load", "has no velocity limit"
    yield Case(
        "speed_limit", title, "deviation from its velocity limit", 2, "%", drives.speed_error, not_in_mujoco=reason
    )
    yield Case(
        "far", "Ball rolling at 1 to 6 cm/s, 5 km from the origin", "deviation from v t", 2, "%", slow_motion.far_away
    )
    title = "Ball rolling at 1 to 10 mm/s, 50 m away, in steps of 0.2 ms"
    yield Case("short_steps", title, "deviation from v t", 2, "%", slow_motion.short_steps)


def loop_cases() -> Iterator[Case]:
    rows = (("Four-bar linkage", linkages.four_bar), ("Five-bar leg that carries weight", linkages.five_bar_leg))
    for title, errors in rows:
        yield Case(errors.__name__, f"{title}, random targets", "gap", 1, "mm", errors)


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
    groups = (slope_cases, single_body_cases, stack_cases, contact_cases, motion_cases, loop_cases)
    return [*(case for group in groups for case in group()), *robot_cases(shared)]
