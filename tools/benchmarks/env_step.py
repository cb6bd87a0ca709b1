"""Times a task's whole step on the GPU, driven from PyTorch with random actions, and profiles that loop.

python tools/benchmarks/env_step.py configs/walk.yaml
"""

import argparse
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable

import torch

import droves

STEPS = 1000
REPEATS = 5


def seconds_per_step(step: Callable[[], object]) -> list[float]:
    """Of each repeat, after one that warms up."""
    times = []
    for _ in range(REPEATS + 1):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(STEPS):
            step()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / STEPS)
    return times[1:]


def print_profile(step: Callable[[], object]) -> None:
    with torch.profiler.profile(profile_memory=True) as profile:
        for _ in range(STEPS):
            step()
        torch.cuda.synchronize()
    events = profile.events() or []
    kernels: Counter[str] = Counter()
    for event in events:
        if job := re.search(r"([A-Z][A-Za-z]*)Job", event.name):
            kernels[job[1]] += event.device_time
    print("microseconds in a step:", ", ".join(f"{name} {total / STEPS:.1f}" for name, total in kernels.items()))
    for what, pattern in (("copies", "memcpy"), ("allocations", r"alloc|\[memory\]")):
        print(f"{what} in {STEPS} steps:", sum(bool(re.search(pattern, event.name.lower())) for event in events))


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a task's whole step on the GPU, driven from PyTorch.")
    parser.add_argument("config")
    parser.add_argument("--worlds", type=int, default=4096)
    arguments = parser.parse_args()
    env = droves.Env(arguments.config, arguments.worlds, device="cuda")
    actions = torch.empty((env.worlds, env.action_size), device=env.sim.device)
    ends = torch.zeros(env.worlds, dtype=torch.bool, device=env.sim.device)
    done = torch.from_dlpack(env.done)

    def step() -> None:
        env.step(actions.normal_())
        ends.logical_or_(done)

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    print(f"{env.worlds} worlds on {env.sim.device_name}")
    for name, call in (("called", step), ("replayed as a graph", graph.replay)):
        rates = [env.worlds / seconds / 1e6 for seconds in seconds_per_step(call)]
        print(f"{name}: {statistics.median(rates):.1f} M steps/s ({min(rates):.1f} to {max(rates):.1f})")
    print(
        f"mean length of the last episodes: {torch.from_dlpack(env.last_episode_steps)[ends].float().mean():.0f} steps"
    )
    print_profile(step)


if __name__ == "__main__":
    main()
