"""Logs of a made arm whose numbers are known, and fits to them."""

from pathlib import Path

import droves
from benchmarks.fitting import arm_in, made_log, write_log

DAMPING = "robots.arm.joints.shoulder.damping"
NOISE = {"position": 0.0014, "velocity": 0.02, "torque": 0.05}  # of the logs


def damped_log(folder, truth=None, seconds=5):
    return made_log(arm_in(folder), {DAMPING: 0.8} | (truth or {}), seed=1, seconds=seconds)


def written(folder, log, roles=("time", "target", "position")):
    """A NaN becomes an empty field."""
    file = Path(write_log(folder / "log.csv", log, roles))
    file.write_text(file.read_text().replace("nan", ""))
    return str(file)


def fit_arm(folder, recording, vary=None, device="cpu", scene=None, **keys):
    config = (
        arm_in(folder) | (scene or {}) | {"fit": {"recording": recording, "vary": vary or {DAMPING: [0, 2]}, **keys}}
    )
    return droves.fit(config, folder / "out", device=device, overwrite=True, quiet=True)


def damping_of(summary):
    return summary["parameters"][DAMPING]["value"]


def held_out_error(summary, role="position"):
    return summary["held_out"]["errors"][f"joint_{role}"]["after"]
