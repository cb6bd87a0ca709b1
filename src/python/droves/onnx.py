"""Writes a policy that rsl_rl trained as an ONNX file. Needs the extra `droves[rsl-rl]`."""

import os
from collections.abc import Mapping

import onnx
import torch
from rsl_rl.models import MLPModel
from rsl_rl.modules import GaussianDistribution

from droves._core import InputError
from droves._env import Env
from droves._onnx_graph import Graph, add_metadata


def _graph_of(actor: MLPModel) -> Graph:
    if type(actor) is not MLPModel or type(actor.distribution) not in (GaussianDistribution, type(None)):
        kind = f"{type(actor).__name__} with {type(getattr(actor, 'distribution', None)).__name__}"
        raise InputError(f"the actor is a {kind}, expected an MLPModel with a GaussianDistribution or none")
    graph = Graph()
    value = graph.add("Concat", *actor.obs_groups, axis=1)
    if actor.obs_normalization:
        value = graph.add("Sub", value, actor.obs_normalizer.mean)
        value = graph.add("Div", value, actor.obs_normalizer.std + actor.obs_normalizer.eps)
    graph.add_layers(value, actor.mlp if isinstance(actor.mlp, torch.nn.Sequential) else [actor.mlp])
    return graph


def export_policy(
    actor: MLPModel, env: Env, path: str | os.PathLike[str], *, metadata: Mapping[str, str] | None = None
) -> None:
    """Writes the actor's mean action as a function of its observations, with its normaliser included.

    Each observation group that the actor reads is an input of that name, of (batch, size). The output is `actions`.
    The metadata has `env.describe()` as JSON under the key `droves`, and the entries of `metadata`.

    Raises:
        InputError: The actor is not a plain MLP, or was made for other observations or actions than the Env's.
    """
    graph = _graph_of(actor)
    sizes = {name: group["size"] for name, group in env.describe()["observations"].items()}
    outputs = actor.mlp.output_layer.out_features
    if actor.obs_dim != sum(sizes.get(group, 0) for group in actor.obs_groups) or outputs != env.action_size:
        raise InputError(
            f"the actor maps {actor.obs_dim} numbers of {actor.obs_groups} to {outputs} actions, "
            f"but the Env has the groups {sizes} and {env.action_size} actions"
        )
    model = graph.model({group: sizes[group] for group in actor.obs_groups}, outputs)
    add_metadata(model, env, metadata or {})
    onnx.save(model, path, format="protobuf")
