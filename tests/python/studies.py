"""Small studies, and ways to start and stop them, for the tests of result folders and clusters."""

import contextlib
import csv
import html
import json
import re
import subprocess
import time

import numpy as np

FINISHED = ["hashes.bin", "report.html", "resolved.yaml", "run.json", "summary.json", "trajectories.csv", "worlds.csv"]

# Added to a config of the quadruped. Some worlds fail and stop early, and some have no first time.
MEASURES = [
    "worlds=61",
    "duration=0.4",
    "randomize.robots.dog.velocity.x={uniform: [-3, 3]}",
    "metrics={lowest: {min: height}, work: {integral: joint_power}, far: {first_time: position, parts: x, above: 0.2}}",
    "failure={backwards: {type: signal, of: position, parts: x, below: -0.2}}",
    "early_stop=true",
    "record={worlds: [3, 40]}",
]
CONTROLS = {
    "random": ("quadruped.yaml", []),
    "sobol": ("quadruped.yaml", ["sampling=sobol"]),
    "policy": ("walk.yaml", ["control={type: policy, file: ../models/quadruped_walk.onnx}"]),
}

CONTROLLER = """
import numpy as np

class Damper:
    def act(self, obs, t):
        return 0.1 * np.sin(obs[:, 7:19] + 10 * t)
"""


def sets(overrides):
    return [f"--set={override}" for override in overrides]


def study(repo, control="random", device="cpu"):
    """The words of `droves run`, without `--out`."""
    config, overrides = CONTROLS[control]
    return ["run", repo / "configs" / config, "--device", device, *sets(MEASURES + overrides)]


def rows_of(folder):
    return (folder / "worlds.csv").read_bytes().splitlines()


def results_of(folder):
    """All that must not depend on how a study was cut up."""
    summary = json.loads((folder / "summary.json").read_text())
    del summary["timing"], summary["device"]
    return summary, *((folder / name).read_bytes() for name in ("worlds.csv", "hashes.bin", "trajectories.csv"))


def chunks_in(folder):
    return sorted(folder.glob("chunks/*.chunk"))


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@contextlib.contextmanager
def started(words, folder, **options):
    """A process that is gone afterwards."""
    with subprocess.Popen(
        list(map(str, words)),
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def columns_of(folder, name="worlds.csv"):
    """An empty cell is NaN."""
    with (folder / name).open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def report_text(folder):
    page = re.sub(r"<style.*?</style>", "", (folder / "report.html").read_text(), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", " ", page))


def drifting(balls=1, **keys):
    """Balls that keep their velocity for one step, so that whatever is drawn for them can be judged exactly."""
    objects = [{"name": f"b{index}", "sphere": 0.1, "position": [0, 0, 100 * index]} for index in range(balls)]
    return {"duration": 0.005, "gravity": [0, 0, 0], "objects": objects, **keys}


def cart_pole(repo, file=None, **keys):
    """A study of a controller in Python, which must keep the pole up."""
    return {
        "worlds": 40,
        "duration": 2,
        "robots": [{"name": "cart", "urdf": str(repo / "models/cart_pole.urdf")}],
        "randomize": {"robots.cart.joints.hinge.position": {"uniform": [-0.2, 0.2]}},
        "control": {"type": "python", "command": "force", "joints": "slide"} | ({"file": str(file)} if file else {}),
        "failure": {"toppled": {"of": "joint_position", "joints": "hinge", "below": -1, "above": 1}},
        **keys,
    }


BALANCING = "(40 * obs[:, 1] + 8 * obs[:, 3] + obs[:, 0] + 2 * obs[:, 2])"
