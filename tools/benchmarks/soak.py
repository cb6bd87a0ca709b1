"""Maltreats public robots for billions of steps, and counts the episodes that end with a status bit.

    python tools/benchmarks/soak.py --steps 1e10

The exit code is 1 if a state is not finite, if memory grows, or if one episode in a million has a status bit.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import droves

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from comparison.scenes import SCENES
from validation.engine import SHARED, Scene

# Of the steps. Go2 takes most, as a step of the others costs up to twenty times as much.
SHARES = {"go2": 6, "g1": 1, "g1_full": 1, "rough": 1, "grasp": 1}
PUSHES = 4  # in an episode
STEPS_BETWEEN_PUSHES = 100
NAMED = 3  # of the worlds that fail in one episode
GROWTH_ALLOWED = 32  # MiB, for the allocators' own habits


def uniform(low: float, high: float) -> Scene:
    return {"uniform": [low, high]}


def hardened(scene: Scene) -> Scene:
    """Targets jump by up to 1.5 rad, 50 times a second, and so saturate the drives and hit the limits."""
    draws = {
        "ground.friction": uniform(0.05, 2),
        "gravity.z": uniform(-15, -3),
        "control.scale": uniform(0, 1.5),
        "robots.*.links.*.mass": {"scale": uniform(0.5, 2)},
        "robots.*.links.*.com": {"add": uniform(-0.02, 0.02)},
        "robots.*.joints.*.kp": {"scale": {"log_uniform": [0.2, 5]}},
        "robots.*.joints.*.kd": {"scale": {"log_uniform": [0.2, 5]}},
    }
    if "objects" in scene:
        draws |= {"objects.*.mass": {"log_uniform": [0.02, 2]}, "objects.*.friction": uniform(0.1, 2)}
    else:
        draws |= {"robots.*.position.z": {"add": uniform(0, 1)}, "robots.*.orientation": {"add": uniform(-1, 1)}}
    return scene | {"randomize": scene.get("randomize", {}) | draws}


def ask_driver(query: str) -> list[list[str]]:
    answer = subprocess.run(["nvidia-smi", query, "--format=csv,noheader,nounits"], capture_output=True, check=True)
    return [line.split(", ") for line in answer.stdout.decode().splitlines()]


def mebibytes_in_use(device: str) -> float:
    """The host's peak, and this process's share of the GPU. Where a container hides which that is, all on the GPU."""
    host = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if device == "cpu":
        return host
    shares = ask_driver("--query-compute-apps=pid,used_memory")
    own = [row for row in shares if row[0] == str(os.getpid()) and row[-1].isdigit()]
    return host + sum(float(row[-1]) for row in own or ask_driver("--query-gpu=memory.used"))


@dataclass
class Tally:
    steps: int = 0
    episodes: int = 0
    not_finite: int = 0
    growth: float = 0  # MiB, from the end of the second batch of episodes on
    statuses: Counter[str] = field(default_factory=Counter)


def run_episodes(sim: droves.Simulator, numbers: np.random.Generator, tally: Tally) -> None:
    sim.reset()
    pushed = sim.free_bodies[0].v_index
    for _ in range(PUSHES):
        velocities = np.array(sim.v)
        velocities[:, pushed : pushed + 6] += numbers.uniform(-3, 3, (sim.worlds, 6))
        sim.v = velocities
        sim.step_with_control(STEPS_BETWEEN_PUSHES)
    status = np.asarray(sim.status)
    tally.steps += sim.worlds * PUSHES * STEPS_BETWEEN_PUSHES
    tally.episodes += sim.worlds
    tally.not_finite += int(np.count_nonzero(~np.isfinite(np.hstack([sim.q, sim.v])).all(axis=1)))
    tally.statuses.update(str(droves.Status(int(bits)).name) for bits in status[status != 0])
    for world in np.flatnonzero(status)[:NAMED]:
        episode = tally.episodes // sim.worlds
        print(f"world {world} ends its episode {episode} as {droves.Status(int(status[world])).name}", file=sys.stderr)


def soak(sim: droves.Simulator, steps: float) -> Tally:
    tally, numbers = Tally(), np.random.default_rng(sim.seed)
    for _ in range(2):
        run_episodes(sim, numbers, tally)
    before = mebibytes_in_use(sim.device)
    while tally.steps < steps:
        run_episodes(sim, numbers, tally)
    tally.growth = mebibytes_in_use(sim.device) - before
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=float, default=1e10, help="of all scenes together")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SHARES))
    parser.add_argument("--worlds", type=int, default=65536)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--shared", type=Path, default=SHARED, metavar="DIR", help="the folder of public robots")
    options = parser.parse_args()
    warnings.simplefilter("ignore", droves.ConfigWarning)

    print("| Scene | Device | Steps | Episodes | With a status bit | Not finite | Growth, MiB | Seconds |")
    print("|---|---|---|---|---|---|---|---|")
    passed, shares = True, {name: SHARES.get(name, 1) for name in options.scenes}
    for name, share in shares.items():
        config, start = hardened(SCENES[name](options.shared.resolve())), time.perf_counter()
        sim = droves.Simulator(config, options.worlds, seed=options.seed, device=options.device)
        tally = soak(sim, options.steps * share / sum(shares.values()))
        cells = [name, sim.device_name, f"{tally.steps:,}", f"{tally.episodes:,}", dict(tally.statuses) or 0]
        cells += [tally.not_finite, f"{tally.growth:.0f}", f"{time.perf_counter() - start:.0f}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        rare = tally.statuses.total() < tally.episodes / 1e6
        passed &= rare and tally.not_finite == 0 and tally.growth < GROWTH_ALLOWED
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
