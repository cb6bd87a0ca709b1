"""Moves a walking task onto a curriculum of rough ground."""

from typing import Any

HIGHEST_STEP = 0.2  # m, as in a building
ITERATIONS = 1000


def roughen(config: dict[str, Any], base: str, height: float) -> None:
    """`height` is that of the robot's base above the ground. A step is at most half as high."""
    step = min(0.5 * height, HIGHEST_STEP)
    steps = [round(0.125 * step, 3), round(step, 3)]
    config["terrain"] = {
        "levels": 8,
        "tiles": [
            {"type": "rough", "height": [round(0.03 * step, 3), round(0.3 * step, 3)]},
            {"type": "slope", "slope": [0, 0.35]},
            {"type": "stairs", "step_height": steps},
            {"type": "stairs", "step_height": list(steps), "direction": "down"},
            {"type": "steps", "step_height": [round(0.06 * step, 3), round(0.4 * step, 3)]},
        ],
    }
    scan = {"name": "heights", "type": "height_scan", "link": base, "size": [1.2, 0.8], "spacing": 0.1}
    config["sensors"] = [scan]

    task = config["task"]
    # A world changes its level only when an episode ends, by how far it got. So episodes are short, with one command.
    task |= {"episode": 10, "curriculum": {"start_levels": 5, "distance": 3}}
    one_way = {"x": [-0.3, 1], "y": [-0.3, 0.3], "heading": [-3.14, 3.14], "every": 10, "standing": 0.05}
    task["commands"]["velocity"] |= one_way
    for group in task["observations"].values():
        term = {"type": "sensor", "sensor": "heights", "offset": round(height, 3), "scale": 5}
        group["terms"]["scan"] = term if group.get("exact") else term | {"noise": 0.02}
    # On stairs the base must tilt and rise, and the feet must lift higher.
    for name in ("tilt", "base_height", "vertical_velocity", "foot_clearance"):
        task["rewards"][name]["weight"] *= 0.25
    task["rewards"]["foot_clearance"]["target"] = round(task["rewards"]["foot_clearance"]["target"] + 0.3 * step, 3)
    config["train"] |= {"iterations": ITERATIONS, "gamma": 0.98, "entropy": 2 * config["train"]["entropy"]}
