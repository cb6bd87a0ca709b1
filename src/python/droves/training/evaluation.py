"""How well a policy does its task."""

from typing import Any

import torch
from torch import Tensor

from droves._env import Env
from droves._film import FRAME_RATE, POLICY_SECONDS, Take
from droves.training.networks import Actor

TOP_SPEED = 1.0  # m/s; faster commands do not count
LONGEST_EPISODE = 120.0  # s; one that lasts longer counts as having no success


def has_successes(env: Env) -> bool:
    return not {"goal", "motion"}.isdisjoint(env.describe())


def planar_velocity(quaternion: Tensor, velocity: Tensor) -> Tensor:
    """The x and y, in a body's axes, of a velocity in world axes."""
    axis, w = quaternion[:, :3], quaternion[:, 3:]
    twice = 2 * torch.linalg.cross(velocity, axis)
    in_body: Tensor = velocity + w * twice + torch.linalg.cross(twice, axis)
    return in_body[:, :2]


@torch.no_grad()
def evaluate(env: Env, actor: Actor, seconds: float, keeps_levels: bool) -> dict[str, Any]:
    """Runs all worlds from a new seed, with the task's own commands, noise, pushes and randomisation.

    The velocity error is taken at every step, in the root's axes, for commands to move at up to TOP_SPEED. Successes
    count in each world's first episode, which is run to its end, since short episodes would otherwise count more.
    """
    levels = torch.from_dlpack(env.terrain_level)
    reached = levels.clone()
    env.reset(seed=(env.sim.seed + 1) % 2**64)
    if keeps_levels:
        levels.copy_(reached)
        env.reset()
    steps = max(1, round(seconds / env.step_duration))
    root = next((body for body in env.sim.free_bodies if body.name == env.describe()["robot"]), None)
    tracks = root is not None and "velocity.x" in env.command_names
    if root is not None and tracks:
        first = env.command_names.index("velocity.x")
        quaternion = torch.from_dlpack(env.sim.q)[:, root.q_index + 3 : root.q_index + 7]
        velocity = torch.from_dlpack(env.sim.v)[:, root.v_index : root.v_index + 3]
        command = torch.from_dlpack(env.commands)[:, first : first + 2]
    arrays = env.observations[actor.group], env.terminated, env.done, env.reward_terms
    seen, terminated, done, terms = map(torch.from_dlpack, arrays)
    fell, returns = torch.zeros_like(terminated), torch.zeros_like(terms)
    error, samples = seen.new_zeros(2, env.worlds)
    memory = seen.new_zeros(env.worlds, actor.memory_size)
    last_successes = torch.from_dlpack(env.last_successes)
    has_ended, successes = torch.zeros_like(done), torch.zeros_like(last_successes)

    def act() -> None:
        actions, remembered = actor(seen, memory)
        env.step(actions.contiguous())
        memory.copy_(remembered).masked_fill_(done[:, None], 0)
        successes.add_(last_successes * (done & ~has_ended))
        has_ended.logical_or_(done)

    for _ in range(steps):
        act()
        fell |= terminated
        returns += terms
        if tracks:
            speed = command.norm(dim=1)
            counts = (speed > 0) & (speed <= TOP_SPEED)
            error += counts * (planar_velocity(quaternion, velocity) - command).norm(dim=1)
            samples += counts

    outcomes = {}
    if has_successes(env):
        for _ in range(steps, round(LONGEST_EPISODE / env.step_duration)):
            if has_ended.all():
                break
            act()
        outcomes = {"success_rate": float((successes > 0).float().mean()), "successes": float(successes.float().mean())}
    rates = (returns.mean(dim=0) / (steps * env.step_duration)).tolist()
    return {
        "seconds": steps * env.step_duration,
        "worlds": env.worlds,
        "reward_per_second": sum(rates),
        "reward_terms": dict(zip(env.reward_names, rates, strict=True)),
        "falls": int(fell.sum()),
        "velocity_error": float(error.sum() / samples.sum()) if samples.any() else None,
        **outcomes,
    }


@torch.no_grad()
def record(env: Env, actor: Actor, worlds: int) -> list[Take]:
    """The first worlds in a new episode, for a video."""
    env.reset()
    seen, done, samples = map(torch.from_dlpack, (env.observations[actor.group], env.done, env.sim.samples))
    memory, room = seen.new_zeros(env.worlds, actor.memory_size), env.sim.link_poses()
    frames, steps = [], 0
    for frame in range(round(POLICY_SECONDS * FRAME_RATE)):
        while steps < round(frame / FRAME_RATE / env.step_duration):
            actions, memory = actor(seen, memory)
            env.step(actions.contiguous())
            memory, steps = memory.masked_fill(done[:, None], 0), steps + 1
        frames.append([part[:worlds].clone() for part in (torch.from_dlpack(env.sim.link_poses(out=room)), samples)])
    poses, drawn = (torch.stack(parts, dim=1).cpu().numpy() for parts in zip(*frames, strict=True))
    return list(map(Take, poses, drawn))
