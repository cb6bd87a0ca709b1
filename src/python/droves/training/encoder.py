"""Turns the images among a group's observations into a few features."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

FEATURES = 64  # of each image
CHANNELS = 16, 32, 32


@dataclasses.dataclass(frozen=True)
class Image:
    """One term of a group, with its history."""

    starts: Sequence[int]  # of each frame, among the observations
    height: int
    width: int
    channels: int = 1

    @property
    def frames(self) -> list[slice]:
        return [slice(start, start + self.height * self.width * self.channels) for start in self.starts]


def images_in(group: dict[str, Any]) -> list[Image]:
    """`group` is from `Env.describe`."""
    by_term = group.get("history_order") == "term"
    images, first = [], 0
    for term in group["terms"]:
        length = term.get("history", group["history"])
        stride = term["size"] if by_term else group["size"] // length
        if "image" in term:
            images.append(Image(range(first, first + length * stride, stride), *term["image"]))
        first += term["size"] * (length if by_term else 1)
    return images


def _convolutions(image: Image) -> nn.Sequential:
    """The first layer takes patches that do not overlap, which is cheap. The frames of a history are its channels."""
    patch = max(1, min(4, image.height // 8, image.width // 8))
    padding = (-image.height % patch + 1) // 2, (-image.width % patch + 1) // 2  # so that no pixel is left over
    first, second, third = CHANNELS
    layers = nn.Sequential(
        nn.Conv2d(len(image.starts) * image.channels, first, patch, patch, padding),
        nn.SiLU(),
        nn.Conv2d(first, second, 3, 2, 1),
        nn.SiLU(),
        nn.Conv2d(second, third, 3, 2, 1),
        nn.SiLU(),
        nn.Flatten(),
    )
    places = math.ceil(image.height / (4 * patch)) * math.ceil(image.width / (4 * patch))
    return layers.extend(nn.Sequential(nn.Linear(third * places, FEATURES), nn.SiLU()))


class Encoder(nn.Module):
    """Passes on the other observations as they are, and after them each image's features."""

    def __init__(self, inputs: int, images: Sequence[Image]) -> None:
        super().__init__()
        self.inputs, self.images, self.layers = inputs, images, nn.ModuleList(map(_convolutions, images))
        edges = sorted(edge for image in images for frame in image.frames for edge in (frame.start, frame.stop))
        gaps = zip([0, *edges[1::2]], [*edges[::2], inputs], strict=True)
        self.others = [slice(start, stop) for start, stop in gaps if start < stop]
        self.outputs = sum(part.stop - part.start for part in self.others) + FEATURES * len(images)

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.images:
            return inputs
        parts = [inputs[:, part] for part in self.others]
        for image, layers in zip(self.images, self.layers, strict=True):
            frames = [inputs[:, frame].reshape(-1, image.height, image.width, image.channels) for frame in image.frames]
            parts.append(layers(torch.cat(frames, dim=3).permute(0, 3, 1, 2)).float())
        return torch.cat(parts, dim=1)
