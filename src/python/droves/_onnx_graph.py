"""Puts a policy's ONNX graph together node by node. That takes milliseconds, where PyTorch's exporter takes seconds."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper

from droves import _core
from droves._core import InputError
from droves._env import Env

# Old enough for the runtimes on robots' own computers.
_OPSET = 13
_IR_VERSION = 7

_ACTIVATIONS: dict[type[torch.nn.Module], str] = {
    torch.nn.ELU: "Elu",
    torch.nn.Identity: "Identity",
    torch.nn.LeakyReLU: "LeakyRelu",
    torch.nn.ReLU: "Relu",
    torch.nn.SELU: "Selu",
    torch.nn.Sigmoid: "Sigmoid",
    torch.nn.Softplus: "Softplus",
    torch.nn.Tanh: "Tanh",
}


class Graph:
    """Each method that adds nodes returns the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operation: str, *operands: str | torch.Tensor, **attributes: Any) -> str:
        output = f"{operation}_{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self._nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def add_layers(self, value: str, layers: Iterable[torch.nn.Module]) -> str:
        for layer in layers:
            if isinstance(layer, torch.nn.Linear):
                value = self.add("Gemm", value, layer.weight, layer.bias, transB=1)
            elif type(layer) is torch.nn.SiLU:
                value = self.add("Mul", value, self.add("Sigmoid", value))
            elif type(layer) in _ACTIVATIONS:
                value = self.add(_ACTIVATIONS[type(layer)], value)
            else:
                known = ", ".join(kind.__name__ for kind in (*_ACTIVATIONS, torch.nn.SiLU))
                raise InputError(f"the actor has a {type(layer).__name__} layer, expected Linear or one of {known}")
        return value

    def model(self, inputs: Mapping[str, int], actions: int) -> onnx.ModelProto:
        """The last node's result is the output, `actions`."""
        self._nodes[-1].output[0] = "actions"
        batches = [_batch_of(name, size) for name, size in inputs.items()]
        graph = helper.make_graph(self._nodes, "policy", batches, [_batch_of("actions", actions)], self._constants)
        return helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=[helper.make_opsetid("", _OPSET)])

    def _constant(self, values: torch.Tensor) -> str:
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values
        self._constants.append(numpy_helper.from_array(values.numpy(), f"constant_{len(self._constants)}"))
        return self._constants[-1].name


def _batch_of(name: str, size: int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size])


def add_metadata(model: onnx.ModelProto, env: Env, metadata: Mapping[str, str]) -> None:
    model.producer_name, model.producer_version = "droves", _core.version()
    helper.set_model_props(model, {**metadata, "droves": json.dumps(env.describe())})
