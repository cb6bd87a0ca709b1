"""Drives thousands of arms to random Cartesian goals by operational-space control.

    python tools/examples/reach.py [--worlds N] [--device auto|cpu|cuda]

One controller serves both devices. It computes with NumPy on the CPU, and with PyTorch on a GPU, where its tensors are
views of the simulator's memory and nothing passes through the host.
"""

import argparse
import importlib
import time
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import droves

Tensor: TypeAlias = Any
"""A NumPy array or a PyTorch tensor; only what both can do is used."""

CONFIG = Path(__file__).resolve().parents[2] / "configs" / "arm.yaml"
TOOL = "tool"
SECONDS = 3.0
FREQUENCY = 8.0  # rad/s, of the tool's critically damped approach
POSTURE_KP = 20.0  # N m/rad; pulls the joints towards their starting pose, away from their limits
POSTURE_KD = 4.0  # N m s/rad
TOP_SPEED = 0.5  # m/s; keeps the joints within their effort and velocity limits
GOAL_RANGE = 0.15  # m along each axis, about the tool's starting point


def view(array: droves.DeviceArray | NDArray[Any]) -> Tensor:
    """The same memory, as an array that can compute where it lies."""
    return array if isinstance(array, np.ndarray) else importlib.import_module("torch").from_dlpack(array)


class Controller:
    """Khatib's law, tau = tau0 + J^T Lambda (a - J M^-1 tau0) + bias.

    It gives the tool the acceleration a, and lets the posture torques tau0 act only where they do not move the tool.
    The term dJ/dt v is left out, as it vanishes at the goal.
    """

    def __init__(self, sim: droves.Simulator) -> None:
        self.sim = sim
        self.q, self.v, self.rest, self.force = view(sim.q), view(sim.v), view(sim.target), view(sim.force)

        # Each step fills the same arrays, which are viewed once. Given its own arrays, a query never waits for the GPU.
        self.poses = sim.link_poses()
        self.jacobian = sim.jacobian(TOOL)
        self.inertia = sim.operational_space_inertia(TOOL, position_only=True)
        self.bias = sim.bias_forces()
        self.solved = sim.solve_mass(sim.v)
        self.views = [view(array) for array in (self.poses, self.jacobian, self.inertia, self.bias, self.solved)]

    def act(self, goal: Tensor) -> None:
        poses, jacobian, inertia, bias, solved = self.views
        posture = POSTURE_KP * (self.rest - self.q) - POSTURE_KD * self.v
        solved[:] = posture
        self.sim.solve_mass(self.solved, out=self.solved)
        self.sim.link_poses(out=self.poses)
        self.sim.jacobian(TOOL, out=self.jacobian)
        self.sim.bias_forces(out=self.bias)
        # A little damping keeps the forces finite where an arm is stretched straight.
        self.sim.operational_space_inertia(TOOL, position_only=True, damping=1e-6, out=self.inertia)

        linear = jacobian[:, :3]
        error = goal - poses[:, self.sim.link_index(TOOL), :3]
        wanted_velocity = (FREQUENCY / 2 * error).clip(-TOP_SPEED, TOP_SPEED)
        acceleration = 2 * FREQUENCY * (wanted_velocity - times(linear, self.v))
        tool_force = times(inertia, acceleration - times(linear, solved))
        self.force[:] = posture + times(linear.swapaxes(1, 2), tool_force) + bias


def times(matrices: Tensor, vectors: Tensor) -> Tensor:
    """Each world's matrix times its vector."""
    return (matrices * vectors[:, None, :]).sum(-1)


def reach(sim: droves.Simulator) -> NDArray[Any]:
    """The distance from each tool to its goal at the end [m]."""
    controller, tool = Controller(sim), sim.link_index(TOOL)
    offsets = np.random.default_rng(sim.seed).uniform(-GOAL_RANGE, GOAL_RANGE, (sim.worlds, 3))
    goals = sim.link_poses()[:, tool, :3] + offsets.astype(sim.q.dtype)
    goal = goals if sim.device == "cpu" else importlib.import_module("torch").as_tensor(goals, device=sim.device)
    for _ in range(round(SECONDS / sim.timestep)):
        controller.act(goal)
        sim.step()
    errors: NDArray[Any] = np.linalg.norm(sim.link_poses()[:, tool, :3] - goals, axis=1)
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description="Drives arms to random Cartesian goals.")
    parser.add_argument("--worlds", type=int, default=4096)
    parser.add_argument("--device", default="auto", help="auto, cpu or cuda; a GPU needs PyTorch")
    arguments = parser.parse_args()

    # Without gains, the drives pass `force` on as it is. The queries know the random load in each hand.
    no_gains = {"robots.arm.joints.*.kp": 0, "robots.arm.joints.*.kd": 0, "control.type": "hold"}
    sim = droves.Simulator(CONFIG, arguments.worlds, device=arguments.device, overrides=no_gains)
    start = time.perf_counter()
    errors = 1000 * reach(sim)
    print(f"{sim.worlds} arms, {SECONDS:g} s each, in {time.perf_counter() - start:.2f} s on {sim.device_name}")
    print(f"final error: median {np.median(errors):.4f} mm, worst {errors.max():.4f} mm")
    print(f"failed worlds: {np.count_nonzero(sim.status)}")


if __name__ == "__main__":
    main()
