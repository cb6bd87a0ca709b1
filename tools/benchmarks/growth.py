"""Runs `droves run` on inputs of a large size and of ten times that, and prints how its time and memory grow.

python tools/benchmarks/growth.py [--droves build/droves] [--scale 1] [CASE]...
"""

import argparse
import math
import os
import random
import struct
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BALL = "objects: [{name: ball, sphere: 0.1, position: [0, 0, 0.1]}]\n"
LINK = (
    '<link name="l{0}"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
    '<collision><geometry><sphere radius="0.01"/></geometry></collision></link>\n'
)
JOINT = (
    '<joint name="j{0}" type="continuous"><parent link="l{1}"/><child link="l{0}"/><origin xyz="0 0 0.1"/></joint>\n'
)

# Each writes its files into a folder, and returns the config.


def robot(folder: Path, count: int, parent: Callable[[int], int]) -> str:
    parts = [LINK.format(i) + (JOINT.format(i, parent(i)) if i else "") for i in range(count)]
    (folder / "robot.urdf").write_text(f'<robot name="bot">{"".join(parts)}</robot>')
    # Pairs of links would grow with the square, and beyond their limit.
    return 'ground:\nrobots: [{urdf: robot.urdf, self_collision: false, joints: {"*": {kp: 1}}}]\n'


def chain(folder: Path, count: int) -> str:
    return robot(folder, count, lambda i: i - 1)


def tree(folder: Path, count: int) -> str:
    return robot(folder, count, lambda i: (i - 1) // 2)


def draws(folder: Path, count: int) -> str:
    return tree(folder, count) + "randomize: {robots.bot.links.*.mass: {uniform: [1, 2]}}\n"


def mesh(folder: Path, count: int) -> str:
    """Points on a ball, so that all are on the hull. Its triangles form no surface that could be cut into parts."""
    numbers = random.Random(0)
    with (folder / "ball.stl").open("wb") as file:
        file.write(bytes(80) + struct.pack("<I", count // 3))
        for _ in range(count // 3):
            corners = [[numbers.gauss(0, 1) for _ in range(3)] for _ in range(3)]
            file.write(struct.pack("<12x9f2x", *(x / math.hypot(*corner) for corner in corners for x in corner)))
    return "meshes: hull\nobjects: [{name: ball, mesh: ball.stl, scale: 0.05}]\n"


def terrain(folder: Path, count: int) -> str:
    side = math.isqrt(count)
    (folder / "hills.pgm").write_bytes(f"P5 {side} {side} 255\n".encode() + random.Random(0).randbytes(side * side))
    return BALL + "terrain: {heights: hills.pgm, height: 0.01}\n"


def rows(folder: Path, count: int) -> str:
    (folder / "cases.csv").write_text("gravity.z\n" + "".join(f"{-i / count}\n" for i in range(count)))
    return BALL + "samples: cases.csv\n"


def worlds(_folder: Path, count: int) -> str:
    return BALL + f"worlds: {count}\n"


CASES: dict[str, tuple[Callable[[Path, int], str], str, int]] = {
    "chain": (chain, "links in a chain", 1000),
    "tree": (tree, "links in a tree", 1000),
    "draws": (draws, "links, each with a randomised mass", 1000),
    "mesh": (mesh, "vertices on a hull", 100_000),
    "terrain": (terrain, "cells of terrain", 1_600_000),
    "rows": (rows, "rows of `samples`", 100_000),
    "worlds": (worlds, "worlds", 100_000),
}


@dataclass(frozen=True)
class Cost:
    seconds: float  # of the processor
    mebibytes: float


def measure(droves: Path | str, case: str, size: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.yaml").write_text(CASES[case][0](folder, size) + "duration: 0.005\n")
        command = [droves, "run", folder / "scene.yaml", "--out", folder / "out", "--device=cpu", "--threads=1"]
        with subprocess.Popen([*command, "--quiet"], stderr=subprocess.PIPE, text=True) as process:
            messages = process.stderr.read() if process.stderr else ""
            _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{case} of {size}: {messages}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; default: all")
    parser.add_argument("--droves", default="droves", help="the program")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    print(
        "| Input | Seconds | Seconds for 10 times the input | MiB | MiB for 10 times the input |\n|---|---|---|---|---|"
    )
    for case in options.cases or CASES:
        size = round(CASES[case][2] * options.scale)
        small, large = (measure(options.droves, case, count) for count in (size, 10 * size))
        figures = f"{small.seconds:.2f} | {large.seconds:.2f} | {small.mebibytes:.0f} | {large.mebibytes:.0f}"
        print(f"| {size:,} {CASES[case][1]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
