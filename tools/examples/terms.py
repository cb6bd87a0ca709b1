"""Custom parts of a task, for a robot with a floating base. They run on either device, and within a CUDA graph."""

import torch

from droves import TaskView


def drift(env: TaskView) -> torch.Tensor:
    """A reward term: the square of the base's distance from the x axis."""
    return torch.from_dlpack(env.sim.q)[:, 1].square()


def crouch(env: TaskView, mask: object, most: float) -> None:
    """A reset event: lowers the base by up to `most`."""
    torch.from_dlpack(env.sim.q)[:, 2] -= most * torch.from_dlpack(env.random)[:, 0] * torch.from_dlpack(mask)
