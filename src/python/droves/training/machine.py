"""Fits a training to the processor that it runs on."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch

from droves._env import Env
from droves.training.ranks import Ranks

GPU_WORLDS = 4096  # where the config has no `worlds`
WORLDS_PER_CORE = 256


def cores(ranks: Ranks) -> int:
    """PyTorch counts the physical cores and heeds OMP_NUM_THREADS, but `torchrun` sets that to 1."""
    return max(1, len(os.sched_getaffinity(0)) // ranks.on_machine) if ranks.is_group else torch.get_num_threads()


def default_worlds(of_config: int | None, ranks: Ranks) -> int:
    """A CPU gains nothing from a batch that is larger than its cores need, and its iterations would be few."""
    worlds = of_config or GPU_WORLDS
    return worlds if ranks.on_gpu else min(worlds, WORLDS_PER_CORE * cores(ranks))


def has_bf16(env: Env) -> bool:
    """Whether there are instructions for it. Elsewhere it is emulated, and slower than f32."""
    if env.sim.device != "cpu":
        return torch.cuda.get_device_capability(env.sim.device)[0] >= 8
    return not {"avx512_bf16", "amx_bf16"}.isdisjoint(Path("/proc/cpuinfo").read_text(errors="replace").split())


@contextmanager
def set_up(env: Env, threads: int) -> Iterator[None]:
    """PyTorch's settings for a training. The caller's own, and its random numbers, are put back afterwards."""
    device = torch.device(env.sim.device)
    with ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        stack.enter_context(torch.random.fork_rng([device] if device.type == "cuda" else []))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
        if device.type == "cuda":
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("high")  # TF32
            stack.callback(setattr, torch.backends.cudnn, "deterministic", torch.backends.cudnn.deterministic)
            torch.backends.cudnn.deterministic = True
            stack.enter_context(torch.cuda.device(device))
            stack.callback(torch.cuda.synchronize)
            stack.enter_context(torch.cuda.stream(torch.cuda.Stream()))  # type: ignore[no-untyped-call]
        try:
            yield
        except RuntimeError as error:
            if not isinstance(error, torch.OutOfMemoryError) and "can't allocate memory" not in str(error):
                raise
            advice = "lower --worlds or train.steps"
            raise MemoryError(f"{env.sim.device_name} has too little memory for this training; {advice}") from None
