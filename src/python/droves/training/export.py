"""Turns an actor into an ONNX policy."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from droves._config import ConfigWarning
from droves._core import InputError
from droves._env import Env
from droves._onnx_graph import Graph, add_metadata
from droves._policy import Policy
from droves.training.mirror import Mirror
from droves.training.networks import Actor, Perceptron


def _is_plain(actor: Actor) -> bool:
    return type(actor.network) is Perceptron and not actor.encoder.images


def _built(actor: Actor) -> onnx.ModelProto:
    graph, size, network = Graph(), len(actor.normalizer.mean), actor.network
    assert isinstance(network, Perceptron)
    first, *others = *network.hidden, network.head

    def one_side(value: str) -> str:
        value = graph.add("Div", graph.add("Sub", value, actor.normalizer.mean), actor.normalizer.spread)
        assert isinstance(first, nn.Linear)
        return graph.add_layers(graph.add("Gemm", value, first.weight[:, :size], first.bias, transB=1), others)

    def mirrored(value: str, mirror: nn.Module) -> str:
        assert isinstance(mirror, Mirror)
        return graph.add(
            "Add", graph.add("Mul", graph.add("Gather", value, mirror.sources, axis=1), mirror.gains), mirror.shifts
        )

    plain = one_side(actor.group)
    if actor.mirrors:
        other = mirrored(one_side(mirrored(actor.group, actor.mirrors[0])), actor.mirrors[1])
        graph.add("Mul", graph.add("Add", plain, other), torch.tensor(0.5))
    return graph.model({actor.group: size}, len(actor.log_std))


class _WorldByWorld(nn.Module):
    """The actor, without its stacking of the two sides along the batch, which runtimes cannot take apart."""

    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.actor = actor

    def forward(self, observations: Tensor, memory: Tensor | None = None) -> tuple[Tensor, ...]:
        actor = self.actor
        given = observations if memory is None else memory  # an actor without a memory only hands it back
        if actor.mirrors:
            half = actor.memory_size // 2
            plain, first = actor.one_side(observations, given[:, :half])
            other, second = actor.one_side(actor.mirrors[0](observations), given[:, half:])
            actions, kept = 0.5 * (plain + actor.mirrors[1](other)), torch.cat([first, second], dim=1)
        else:
            actions, kept = actor.one_side(observations, given)
        return (actions,) if memory is None else (actions, kept)


def _traced(actor: Actor) -> onnx.ModelProto:
    sizes = [len(actor.normalizer.mean), *([actor.memory_size] if actor.memory_size else [])]
    batch = torch.export.Dim("batch")
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    try:
        logger.setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            program = torch.onnx.export(
                _WorldByWorld(copy.deepcopy(actor).cpu()).eval(),
                tuple(torch.zeros(3, size) for size in sizes),
                input_names=[actor.group, "memory_in"][: len(sizes)],
                output_names=["actions", "memory_out"][: len(sizes)],
                dynamic_shapes=[{0: batch}] * len(sizes),
                dynamo=True,
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    for node in model.graph.node:  # they hold the paths of the source files
        node.ClearField("metadata_props")
    return model


def policy_bytes(actor: Actor, env: Env, command: str) -> bytes:
    model = _built(actor) if _is_plain(actor) else _traced(actor)
    add_metadata(model, env, {"command": command})
    return bytes(model.SerializeToString())


@torch.no_grad()
def check_export(actor: Actor, env: Env) -> None:
    """Refuses a network that cannot be exported, or whose export acts otherwise. The actor is still on the CPU."""
    if _is_plain(actor):
        return
    name = type(actor.network).__name__
    try:
        exported = policy_bytes(actor, env, "")
    except Exception as error:  # the exporter lets through whatever the network raises
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise InputError(f"the actor {name} cannot be exported to ONNX: {cause}") from error
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "policy.onnx")
        file.write_bytes(exported)
        try:
            policy = Policy(file, device="cpu", threads=1)
        except InputError as error:
            cause = str(error).removeprefix(f"{file}: ")
            warnings.warn(
                f"the viewer and studies will not run the policy of {name}: {cause}", ConfigWarning, stacklevel=1
            )
            return
    memory = torch.zeros(5, actor.memory_size)
    for observations in torch.randn(3, 5, len(actor.normalizer.mean), generator=torch.Generator().manual_seed(0)):
        actions, memory = actor(observations, memory)
        if not np.allclose(policy(observations.numpy()), actions, rtol=1e-3, atol=1e-4):
            raise InputError(
                f"the actor {name} acts otherwise once it is exported to ONNX. It must keep no state but its `memory`, "
                "draw no random numbers, and treat each world by itself"
            )
