"""The actor and the critic, and the networks inside them.

A network is a module that is made from its numbers of inputs and outputs. A recurrent one has a `memory_size`, and maps
inputs and memory to outputs and the next memory.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from droves.training.encoder import Encoder, Image
from droves.training.mirror import Mirror
from droves.training.ranks import Ranks

ACTIVATIONS = {"silu": nn.SiLU, "elu": nn.ELU, "relu": nn.ReLU, "tanh": nn.Tanh}
ALIGNMENT = 8  # the fast bf16 kernels need rows of a multiple of 16 bytes


class Perceptron(nn.Module):
    def __init__(self, inputs: int, outputs: int, layers: Sequence[int], activation: str) -> None:
        super().__init__()
        self.padding = -inputs % ALIGNMENT
        widths = [inputs + self.padding, *layers]
        parts = [part for pair in pairwise(widths) for part in (nn.Linear(*pair), ACTIVATIONS[activation]())]
        self.hidden, self.head = nn.Sequential(*parts), nn.Linear(widths[-1], outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        if self.padding:
            inputs = torch.cat([inputs, inputs.new_zeros(inputs.shape[0], self.padding)], dim=1)
        features = self.hidden(inputs)
        with torch.autocast(inputs.device.type, enabled=False):  # bf16 would round an action by a part of its noise
            outputs: Tensor = self.head(features.float())
        return outputs


class Recurrent(nn.Module):
    """The first layer is a GRU or an LSTM. The others see its output and the inputs."""

    def __init__(self, inputs: int, outputs: int, layers: Sequence[int], activation: str, memory: str) -> None:
        super().__init__()
        self.cell = {"gru": nn.GRUCell, "lstm": nn.LSTMCell}[memory](inputs, layers[0])
        self.rest = Perceptron(layers[0] + inputs, outputs, layers[1:], activation)
        self.memory_size = layers[0] * (2 if memory == "lstm" else 1)

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(inputs.device.type, enabled=False):  # its rounding would add up from step to step
            if isinstance(self.cell, nn.LSTMCell):
                output, cell = self.cell(inputs, memory.chunk(2, dim=1))
                memory = torch.cat([output, cell], dim=1)
            else:
                output = memory = self.cell(inputs, memory)
        return self.rest(torch.cat([output, inputs], dim=1)), memory


class Normalizer(nn.Module):
    """Subtracts the mean of all that it has been updated with, and divides by the spread.

    An image's pixels share these, so that what it shows looks the same wherever it is.
    """

    FLOOR = 0.01  # of the spread, for an input that has hardly varied yet
    count: Tensor
    moments: Tensor
    mean: Tensor
    spread: Tensor

    def __init__(self, size: int, images: Sequence[Image] = ()) -> None:
        super().__init__()
        self.frames = [frame for image in images for frame in image.frames]
        self.register_buffer("count", torch.zeros((), dtype=torch.float64))
        self.register_buffer("moments", torch.zeros(2, size, dtype=torch.float64))  # the means of x and of x²
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.spread

    def update(self, values: Tensor, ranks: Ranks) -> None:
        """All batches have the same size, so they have the same weight."""
        values = values.reshape(-1, len(self.mean))
        mean = values.mean(0)
        variance = (values - mean).square().mean(0)
        self.count += 1
        moments = ranks.average(torch.stack([mean.double(), variance + mean.double().square()]))
        for frame in self.frames:
            moments[:, frame] = moments[:, frame].mean(1, keepdim=True)
        self.moments += (moments - self.moments) / self.count
        self.mean.copy_(self.moments[0])
        self.spread.copy_((self.moments[1] - self.moments[0].square()).clamp(min=0).sqrt() + self.FLOOR)


class Actor(nn.Module):
    """Maps observations to the mean of a Gaussian over actions. Without a memory, `memory` has no columns.

    With mirrors it is exactly symmetric: it averages the network's answer with the mirror image of its answer to the
    mirror image of the observations. Each of the two has a memory of its own.
    """

    def __init__(
        self, encoder: Encoder, network: nn.Module, group: str, actions: int, std: float, mirrors: Sequence[Mirror]
    ) -> None:
        super().__init__()
        self.encoder, self.network, self.group = encoder, network, group
        self.normalizer = Normalizer(encoder.inputs, encoder.images)
        self.log_std = nn.Parameter(torch.full((actions,), float(std)).log())
        self.mirrors = nn.ModuleList(mirrors)  # of the observations and of the actions, or none
        self.memory_size: int = getattr(network, "memory_size", 0) * (2 if mirrors else 1)

    def forward(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        if not self.mirrors:
            return self.one_side(observations, memory)
        both = torch.cat([observations, self.mirrors[0](observations)])
        means, memory = self.one_side(both, torch.cat(memory.tensor_split(2, dim=1)))
        plain, mirrored = means.chunk(2)
        return plain.lerp(self.mirrors[1](mirrored), 0.5), torch.cat(memory.chunk(2), dim=1)

    def one_side(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self._act(self.encoder(self.normalizer(observations)), memory)

    def _act(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        means, memory = self.network(inputs, memory) if self.memory_size else (self.network(inputs), memory)
        return means.float(), memory.float()

    def unroll(self, observations: Tensor, memory: Tensor, done: Tensor) -> Tensor:
        """The means along sequences of shape (steps, sequences, size). The end of an episode clears the memory."""
        if not self.memory_size:
            return torch.unflatten(self(observations.flatten(0, 1), memory)[0], 0, observations.shape[:2])
        act = self.forward if self.mirrors else self._act
        if not self.mirrors:  # all steps at once
            encoded = self.encoder(self.normalizer(observations).flatten(0, 1))
            observations = torch.unflatten(encoded, 0, observations.shape[:2])
        means = []
        for seen, ended in zip(observations, done, strict=True):
            mean, memory = act(seen, memory)
            memory = memory.masked_fill(ended[:, None], 0)
            means.append(mean)
        return torch.stack(means)


class Critic(nn.Module):
    """Maps observations to the expected return. Its network learns the normalised one."""

    def __init__(self, encoder: Encoder, network: nn.Module, group: str) -> None:
        super().__init__()
        self.encoder, self.network, self.group = encoder, network, group
        self.normalizer, self.returns = Normalizer(encoder.inputs, encoder.images), Normalizer(1)

    def forward(self, observations: Tensor) -> Tensor:
        """Normalised, in the shape of the observations' leading axes."""
        values: Tensor = self.network(self.encoder(self.normalizer(observations).flatten(0, -2)))
        return values.float().reshape(observations.shape[:-1])

    def values(self, observations: Tensor) -> Tensor:
        return torch.addcmul(self.returns.mean, self(observations), self.returns.spread)
