"""Adam and Muon, on all weights as one vector.

`torch.optim` imports PyTorch's compiler, which takes seconds. One vector also needs few kernels, and one exchange
between processes.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from droves.training.ranks import Ranks

FIRST_DECAY, SECOND_DECAY = 0.9, 0.999
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Muon's coefficients, from Jordan et al. (2024)
SMALLEST_MATRIX = 32  # Muon leaves thinner ones, such as output layers, to Adam


class Optimizer(nn.Module):
    rate: Tensor
    steps: Tensor
    first: Tensor
    second: Tensor

    def __init__(
        self, parameters: Iterable[nn.Parameter], rate: float, muon: bool, precision: torch.dtype, ranks: Ranks
    ) -> None:
        """Turns the parameters into views of one vector. Muon's products are computed in `precision`."""
        super().__init__()
        # Those of an odd size come last, so that the others stay aligned.
        self.trained = sorted((each for each in parameters if each.requires_grad), key=lambda p: p.numel() % 4 != 0)
        self.weights = nn.utils.parameters_to_vector(self.trained).detach()
        nn.utils.vector_to_parameters(self.weights, self.trained)
        self.ranks = ranks
        self.register_buffer("rate", self.weights.new_tensor(rate))
        self.register_buffer("steps", self.weights.new_zeros(()))
        self.register_buffer("first", torch.zeros_like(self.weights))
        self.register_buffer("second", torch.zeros_like(self.weights))
        self.muon = Muon.of(self.trained, precision) if muon else None

    def step(self, loss: Tensor) -> None:
        """Descends the gradient, averaged over the processes and cut to a length of 1."""
        parts = torch.autograd.grad(loss, self.trained, materialize_grads=True)
        gradient = self.ranks.average(torch.cat([part.flatten() for part in parts]))
        gradient /= torch.linalg.vector_norm(gradient).clamp(min=1)
        self.steps += 1
        self.first.lerp_(gradient, 1 - FIRST_DECAY)
        self.second.lerp_(gradient.square(), 1 - SECOND_DECAY)
        size = (self.second / (1 - SECOND_DECAY**self.steps)).sqrt_().add_(1e-8)
        direction = self.first / (1 - FIRST_DECAY**self.steps) / size
        if self.muon is not None:
            self.muon.orthogonalize(gradient.lerp(self.first, FIRST_DECAY), direction)
        self.weights.addcmul_(direction, self.rate, value=-1)


class Muon:
    """Replaces each matrix's direction by nearly the nearest orthogonal one. They are padded into one batch."""

    def __init__(self, matrices: list[Tensor], precision: torch.dtype, device: torch.device) -> None:
        """Each matrix holds the places of its entries in the vector, and has no more rows than columns."""
        shape = len(matrices), max(len(each) for each in matrices), max(len(each.T) for each in matrices)
        places = torch.full(shape, -1)
        for padded, matrix in zip(places, matrices, strict=True):
            padded[: len(matrix), : len(matrix.T)] = matrix
        real = (places.flatten() >= 0).nonzero()[:, 0]
        self.precision, self.shape = precision, shape
        self.in_batch, self.in_vector = real.to(device), places.flatten()[real].to(device)
        # With these, a step has about the size of one of Adam's.
        self.scales = torch.tensor([0.2 * len(each.T) ** 0.5 for each in matrices], device=device)[:, None, None]

    @staticmethod
    def of(parameters: list[nn.Parameter], precision: torch.dtype) -> "Muon | None":
        sizes = [each.numel() for each in parameters]
        places = [
            part.view(p.shape) for part, p in zip(torch.split(torch.arange(sum(sizes)), sizes), parameters, strict=True)
        ]
        chosen = [each for each in places if each.dim() == 2 and min(each.shape) >= SMALLEST_MATRIX]
        wide = [each if len(each) <= len(each.T) else each.T for each in chosen]
        return Muon(wide, precision, parameters[0].device) if wide else None

    def orthogonalize(self, momentum: Tensor, direction: Tensor) -> None:
        batch = momentum.new_zeros(self.shape)
        batch.view(-1).index_copy_(0, self.in_batch, momentum.index_select(0, self.in_vector))
        batch = (batch / (torch.linalg.matrix_norm(batch, keepdim=True) + 1e-12)).to(self.precision)
        linear, cubic, quintic = NEWTON_SCHULZ
        for _ in range(5):
            gram = batch @ batch.mT
            batch = batch.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), batch, beta=linear)
        direction.index_copy_(0, self.in_vector, (self.scales * batch).view(-1).index_select(0, self.in_batch))
