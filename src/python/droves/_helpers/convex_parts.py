"""Cuts a mesh into convex parts, with CoACD."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

import coacd
import numpy as np

from droves._helpers import Json


def _cut(pieces: list[Json]) -> list[list[float]]:
    meshes = [
        coacd.Mesh(np.reshape(piece["vertices"], (-1, 3)), np.reshape(piece["faces"], (-1, 3))) for piece in pieces
    ]
    settings = {"threshold": 0.04, "mcts_nodes": 15, "mcts_iterations": 60, "preprocess_resolution": 64}
    return [vertices.ravel().tolist() for mesh in meshes for vertices, _ in coacd.run_coacd(mesh, **settings)]


def answer(request: Json) -> Json:
    """`parts` has the vertices of each."""
    coacd.set_log_level("off")
    line = f"cutting {request['name']} into convex parts, once"
    is_terminal = sys.stderr.isatty()
    print(line, end="" if is_terminal else "\n", file=sys.stderr, flush=True)
    start = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        # CoACD tells nothing of its progress, so the time stands for it.
        cutting = pool.submit(_cut, request["pieces"])
        while not wait([cutting], timeout=1 if is_terminal else 15).done:
            shown = f"{line}: {time.monotonic() - start:.0f} s"
            print(f"\r{shown}" if is_terminal else shown, end="" if is_terminal else "\n", file=sys.stderr, flush=True)
    parts = cutting.result()
    done = f"cut {request['name']} into {len(parts)} convex parts in {time.monotonic() - start:.0f} s"
    print(f"\r{done}\033[K" if is_terminal else done, file=sys.stderr)
    return {"parts": parts}
