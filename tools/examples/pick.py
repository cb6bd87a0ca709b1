"""Thousands of arms each take a cube from the ground and lift it.

    python tools/examples/pick.py [--worlds N] [--device auto|cpu|cuda]

The drives' targets follow the tool's goal by differential inverse kinematics, computed with NumPy on the host.
`reach.py` shows how a controller stays on the GPU.
"""

import argparse
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import droves

Numbers: TypeAlias = NDArray[Any]

CONFIG = Path(__file__).resolve().parents[2] / "configs" / "pick.yaml"
ARM = slice(0, 7)
FINGERS = slice(7, 9)
OPEN, SHUT = 0.04, 0.0  # m
LIFT = 0.2  # m
CONTROL_STEPS = 4
GAIN = 6.0  # 1/s, at which the tool's error decays
TOP_SPEED = 0.4  # m/s


def pose_of(sim: droves.Simulator, link: str) -> Numbers:
    return np.asarray(sim.link_poses()[:, sim.link_index(link)], np.float64)


def rotation_to(goal: Numbers, current: Numbers) -> Numbers:
    """From one quaternion to another, as a rotation vector in world axes; exact as the angle gets small."""
    vector = current[:, 3:] * goal[:, :3] - goal[:, 3:] * current[:, :3] - np.cross(goal[:, :3], current[:, :3])
    return np.asarray(2 * np.sign((goal * current).sum(axis=1, keepdims=True)) * vector)


def move(sim: droves.Simulator, position: Numbers, orientation: Numbers, fingers: float, seconds: float) -> None:
    """Steers the tool towards a pose for so long."""
    period = CONTROL_STEPS * sim.timestep
    target = np.array(sim.target)
    target[:, FINGERS] = fingers
    for _ in range(round(seconds / period)):
        tool = pose_of(sim, "tool")
        linear = (GAIN * (position - tool[:, :3])).clip(-TOP_SPEED, TOP_SPEED)
        twist = np.hstack([linear, GAIN * rotation_to(orientation, tool[:, 3:])])
        jacobian = sim.jacobian("tool")[:, :, ARM]
        weights = np.linalg.solve(jacobian @ jacobian.swapaxes(1, 2) + 1e-4 * np.eye(6), twist[..., None])
        target[:, ARM] += period * (jacobian * weights).sum(axis=1)
        sim.target = target
        sim.step(CONTROL_STEPS)


def pick(sim: droves.Simulator) -> Numbers:
    """How far each cube has risen at the end [m]."""
    sim.step(40)  # the cubes settle
    cube = pose_of(sim, "cube")
    place, up = cube[:, :3], np.array([0, 0, 1])
    # Half a turn about y points the tool down; then it takes the cube's turn about z.
    downwards = np.stack([-cube[:, 5], cube[:, 6], np.zeros(sim.worlds), np.zeros(sim.worlds)], axis=1)
    move(sim, place + 0.1 * up, downwards, OPEN, seconds=0.8)
    move(sim, place, downwards, OPEN, seconds=0.8)
    move(sim, place, downwards, SHUT, seconds=0.3)
    move(sim, place + LIFT * up, downwards, SHUT, seconds=1.2)
    return np.asarray(pose_of(sim, "cube")[:, 2] - place[:, 2])


def main() -> None:
    parser = argparse.ArgumentParser(description="Arms take cubes from the ground and lift them.")
    parser.add_argument("--worlds", type=int, default=4096)
    parser.add_argument("--device", default="auto", help="auto, cpu or cuda")
    arguments = parser.parse_args()

    sim = droves.Simulator(CONFIG, arguments.worlds, device=arguments.device)
    rise = pick(sim)
    print(f"{np.count_nonzero(rise > 0.9 * LIFT)} of {sim.worlds} cubes lifted on {sim.device_name}")
    print(f"rise: {rise.min():.4f} to {rise.max():.4f} m")
    print(f"failed worlds: {np.count_nonzero(sim.status)}")


if __name__ == "__main__":
    main()
