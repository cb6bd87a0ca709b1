"""Writes the configs with which an MJCF robot and a fixed mesh are timed, each beside its counterpart.

python tools/benchmarks/models.py SHARED MJLAB_G1_XML DIR
droves bench DIR/stairs_mesh.yaml --worlds 4096
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

Config = dict[str, Any]

RISE, RUN, STEPS, WIDTH, CELL = 0.06, 0.3, 12, 3.0, 0.1


def benchmark(shared: Path, name: str) -> Config:
    config: Config = yaml.safe_load((shared / "scenes" / f"{name}.yaml").read_text())
    config["robots"][0]["urdf"] = str((shared / "scenes" / config["robots"][0]["urdf"]).resolve())
    return config


def staircase(noise: float) -> NDArray[np.float64]:
    """100,000 triangles, with each vertex up to `noise` off its place."""
    edges = [(k * RUN, z * RISE) for k in range(STEPS) for z in (k, k + 1)]
    corners = [(-RUN, 0.0), *edges, (STEPS * RUN, STEPS * RISE)]
    parts = [np.linspace(a, b, 20, endpoint=False) for a, b in itertools.pairwise(corners)]
    path = np.concatenate([*parts, np.array(corners[-1:])])
    points = np.stack(np.broadcast_arrays(path[:, :1], np.linspace(-WIDTH / 2, WIDTH / 2, 101), path[:, 1:]), axis=-1)
    points += np.random.default_rng(0).uniform(-noise, noise, points.shape)
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def write_stl(file: Path, triangles: NDArray[np.float64]) -> None:
    records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = triangles
    file.write_bytes(bytes(80) + len(triangles).to_bytes(4, "little") + records.tobytes())


def on_stairs(shared: Path, folder: Path) -> dict[str, Config]:
    """Go2 is dropped onto the same step each time, as no height is added on a mesh."""
    go2 = benchmark(shared, "go2")
    terrain = {
        "tiles": [{"type": "stairs", "step_height": RISE, "step_width": RUN}],
        "levels": 1,
        "tile_size": 8,
        "cell": CELL,
    }
    configs = {"stairs_terrain": go2 | {"terrain": terrain, "randomize": spread(-2.6)}}
    for name, noise in (("stairs_mesh", 0), ("stairs_scan", 0.0005)):
        write_stl(folder / f"{name}.stl", staircase(noise))
        robot = go2["robots"][0] | {"position": [0, 0, 0.34 + 7 * RISE]}
        stairs = {"name": "stairs", "mesh": f"{name}.stl", "fixed": True, "friction": 0.8}
        configs[name] = go2 | {"ground": False, "robots": [robot], "objects": [stairs], "randomize": spread(1.4)}
    return configs


def spread(x: float) -> Config:
    return {"robots.go2.position.x": {"uniform": [x, x + RUN]}, "robots.go2.position.y": {"uniform": [-1, 1]}}


def humanoids(shared: Path, mjcf: Path) -> dict[str, Config]:
    full = benchmark(shared, "g1_full")
    robot = {key: full["robots"][0][key] for key in ("name", "position", "joints")} | {"mjcf": str(mjcf.resolve())}
    return {"g1_urdf": full, "g1_mjcf": full | {"robots": [robot]}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder of public robots and scenes")
    parser.add_argument("mjcf", type=Path, help="g1.xml of the package mjlab")
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for name, config in (on_stairs(given.shared, given.folder) | humanoids(given.shared, given.mjcf)).items():
        (given.folder / f"{name}.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


if __name__ == "__main__":
    main()
