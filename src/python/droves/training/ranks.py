"""The processes that `torchrun` starts, or the one process without it."""

import os
from typing import Any

import torch
from torch import Tensor, distributed

from droves import _core
from droves._core import InputError


class Ranks:
    def __init__(self, device: str) -> None:
        """Under `torchrun`, `auto` and `cuda` give each process of a machine a GPU of its own."""
        self.is_group = "LOCAL_RANK" in os.environ and "MASTER_ADDR" in os.environ
        self.rank = int(os.environ["RANK"]) if self.is_group else 0
        self.count = int(os.environ["WORLD_SIZE"]) if self.is_group else 1
        self.on_machine = int(os.environ.get("LOCAL_WORLD_SIZE", 1)) if self.is_group else 1
        if device == "auto":
            device = "cpu" if _core.why_no_gpu() else "cuda"
        self.device = f"cuda:{os.environ['LOCAL_RANK']}" if self.is_group and device == "cuda" else device
        self.on_gpu = device.startswith("cuda")
        if self.on_gpu and not _core.why_no_gpu() and not torch.cuda.is_available():
            raise InputError(
                f"PyTorch {torch.__version__} cannot use the GPU; install a build for CUDA, or pass --device cpu"
            )
        self._owns_group = self.is_group and not distributed.is_initialized()

    def __enter__(self) -> "Ranks":
        if self._owns_group:
            distributed.init_process_group("cpu:gloo,cuda:nccl" if self.on_gpu else "gloo")
        # Decisions and checkpoints go through the host, whatever back end the caller's group has.
        self._hosts: Any = distributed.new_group(backend="gloo") if self.is_group else None
        return self

    def __exit__(self, kind: object, *_error: object) -> None:
        if self._owns_group and kind is None:  # after an error the others may never answer
            distributed.destroy_process_group()

    def average(self, values: Tensor) -> Tensor:
        """In place."""
        if self.is_group:
            distributed.all_reduce(values)
            values /= self.count
        return values

    def greatest(self, *numbers: int) -> list[int]:
        """For decisions that all must take alike."""
        if not self.is_group:
            return list(numbers)
        shared = torch.tensor(numbers, dtype=torch.int64)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX, self._hosts)
        return shared.tolist()

    def gather(self, own: Any) -> list[Any]:
        """Only the first process gets the others' values."""
        gathered = [own] * self.count
        if self.is_group:
            distributed.gather_object(own, gathered if self.rank == 0 else None, dst=0, group=self._hosts)
        return gathered

    def of_leader(self, own: Any) -> Any:
        shared = [own]
        if self.is_group:
            distributed.broadcast_object_list(shared, src=0, group=self._hosts)
        return shared[0]
