"""Makes the actor and the critic that the settings ask for."""

import inspect
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn

from droves._core import InputError
from droves._env import Env
from droves._user_code import load_module
from droves.training.encoder import Encoder, images_in
from droves.training.mirror import find_mirrors
from droves.training.networks import Actor, Critic, Perceptron, Recurrent
from droves.training.plan import Plan
from droves.training.settings import NetworkSettings, Settings
from droves.training.source import Task

FIRST_ACTIONS = 0.1  # the output layer starts this much smaller, so that the first means are near zero


def group_for(env: Env, task: Task, role: str, chosen: str | None, default: str) -> str:
    groups = list(env.observations)
    if chosen is not None and chosen not in groups:
        raise InputError(f"{task.file}: train.{role}.observations is {chosen!r}, expected one of {', '.join(groups)}")
    return chosen if chosen is not None else default if default in groups else groups[0]


def _from_file(task: Task, role: str, settings: NetworkSettings) -> Callable[[int, int], Any]:
    file = task.config.folder / str(settings.file)
    module = load_module(file)
    classes = {
        name: each
        for name, each in vars(module).items()
        if inspect.isclass(each) and issubclass(each, nn.Module) and each.__module__ == module.__name__
    }
    name = settings.class_ or (next(iter(classes)) if len(classes) == 1 else "")
    maker = getattr(module, name, None)
    if not callable(maker):
        offered = f"one of {', '.join(classes)}" if classes else "a torch.nn.Module, of which it defines none"
        raise InputError(f"{file}: train.{role}.class must name {offered}")
    try:
        inspect.signature(maker).bind(1, 1, **settings.arguments)
    except TypeError as error:
        raise InputError(
            f"{file}: {name} must take the numbers of inputs and outputs, and train.{role}.arguments: {error}"
        ) from None
    return partial(maker, **settings.arguments)


def network_files(task: Task, settings: Settings) -> list[tuple[str, int]]:
    """Their names and hashes."""
    files = [task.config.folder / str(each.file) for each in (settings.actor, settings.critic) if each.file]
    files += [task.config.folder / settings.teacher.policy] if settings.teacher.policy else []
    return [(file.name, zlib.crc32(file.read_bytes())) for file in files if file.is_file()]


def _built_in(task: Task, settings: NetworkSettings) -> Callable[[int, int], Any]:
    if settings.memory == "none":
        return partial(Perceptron, layers=settings.layers, activation=settings.activation)
    if not settings.layers:
        raise InputError(f"{task.file}: train.actor.layers is empty, but its first entry is the width of the memory")
    return partial(Recurrent, layers=settings.layers, activation=settings.activation, memory=settings.memory)


@torch.no_grad()
def _network(plan: Plan, task: Task, role: str, settings: NetworkSettings, inputs: int, outputs: int) -> nn.Module:
    maker = getattr(plan, role) or (_from_file(task, role, settings) if settings.file else _built_in(task, settings))
    if isinstance(maker, nn.Module):
        raise InputError(
            f"the {role} is a module, expected a class or a function that makes one from (inputs, outputs)"
        )
    network = maker(inputs, outputs)
    if not isinstance(network, nn.Module):
        raise InputError(f"the {role} is {network!r}, expected a torch.nn.Module")
    name, memory_size = f"the {role} {type(network).__name__}", getattr(network, "memory_size", 0)
    if memory_size and role == "critic":
        raise InputError(f"{name} has a memory, which only the actor can; give the critic more to observe instead")
    sizes = [memory_size] if memory_size else []
    result = network.cpu().float().eval()(torch.zeros(3, inputs), *(torch.zeros(3, size) for size in sizes))
    shapes = [tuple(getattr(each, "shape", ())) for each in (result if isinstance(result, tuple) else [result])]
    if shapes != (expected := [(3, size) for size in (outputs, *sizes)]):
        raise InputError(f"{name} returns the shapes {shapes} for 3 worlds, expected {expected}")
    if role == "actor" and type(network) in (Perceptron, Recurrent):
        for parameter in getattr(network, "rest", network).get_submodule("head").parameters():
            parameter *= FIRST_ACTIONS
    return network


def _encoder(plan: Plan, env: Env, role: str, settings: NetworkSettings, group: str) -> Encoder:
    """A network of the user's gets the pixels themselves."""
    is_users = getattr(plan, role) is not None or settings.file is not None
    return Encoder(
        env.observations[group].shape[1], [] if is_users else images_in(env.describe()["observations"][group])
    )


def make_models(plan: Plan, task: Task, settings: Settings, env: Env) -> tuple[Actor, Critic]:
    """On the CPU, with weights from PyTorch's seed."""
    own = group_for(env, task, "actor", settings.actor.observations, "policy")
    full = group_for(
        env, task, "critic", settings.critic.observations, "critic" if "critic" in env.observations else own
    )
    seen, state = (
        _encoder(plan, env, "actor", settings.actor, own),
        _encoder(plan, env, "critic", settings.critic, full),
    )
    mirrors = find_mirrors(env, task, own) if settings.symmetry else ()
    acting = _network(plan, task, "actor", settings.actor, seen.outputs, env.action_size)
    judging = _network(plan, task, "critic", settings.critic, state.outputs, 1)
    return Actor(seen, acting, own, env.action_size, settings.std, mirrors), Critic(state, judging, full)
