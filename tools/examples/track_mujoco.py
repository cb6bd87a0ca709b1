"""Runs a policy that tracks a motion in MuJoCo, on each clip from its start, and reports whether it gets to the end.

    python tools/examples/track_mujoco.py POLICY.onnx CONFIG [--json]

droves gives only the clips' joint angles and velocities. All else is as in play_mujoco.py.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import yaml

import droves
from play_mujoco import Numbers, Policy, Robot, Table, build_model

FURTHEST = 0.25  # m; a world is lost if any tracked link's height is off by more


def put(robot: Robot, q: Numbers, v: Numbers) -> None:
    """From droves' order: w is last, and the angular velocity is in world axes."""
    data = robot.data
    data.qpos[:7], data.qpos[robot.positions] = q[[0, 1, 2, 6, 3, 4, 5]], q[7:]
    mujoco.mj_kinematics(robot.model, data)
    data.qvel[:6], data.qvel[robot.dofs] = [*v[:3], *v[3:6] @ data.xmat[1].reshape(3, 3)], v[6:]
    mujoco.mj_comPos(robot.model, data)
    mujoco.mj_comVel(robot.model, data)


def pose_of(robot: Robot, link: str) -> tuple[Numbers, Numbers]:
    body = robot.data.body(link)
    return body.xpos.copy(), body.xmat.reshape(3, 3).copy()


class Tracker:
    def __init__(self, model: Any, description: Table, clip: droves.Clip) -> None:
        self.robot, self.wanted = Robot(model, description), Robot(model, description)
        self.clip, self.motion = clip, description["motion"]

    def look(self, frame: int) -> None:
        """Puts `wanted` on the reference."""
        frame = min(frame, len(self.clip.q) - 1)
        put(self.wanted, self.clip.q[frame], self.clip.v[frame])

    def signals(self, terms: list[Table], frame: int) -> dict[str, Numbers]:
        signals = self.robot.signals()
        for term in (each for each in terms if "ahead" in each):
            parts = []
            for ahead in term["ahead"]:
                self.look(frame + ahead)
                parts += (
                    [self._of_joints(term)] if "joints" in term else [self._of_link(term, x) for x in term["links"]]
                )
            signals[f"term:{term['name']}"] = np.concatenate(parts)
        return signals

    def _of_joints(self, term: Table) -> Numbers:
        kind = "joint_position" if "position" in term["type"] else "joint_velocity"
        values = self.wanted.signals()[kind] - term["type"].endswith("_error") * self.robot.signals()[kind]
        names = dict.fromkeys(term["joints"])  # they are listed once for each time ahead
        return np.asarray(values[[self.robot.names.index(name) for name in names]])

    def _of_link(self, term: Table, link: str) -> Numbers:
        origin, axes = (np.zeros(3), np.eye(3)) if term["frame"] == "world" else pose_of(self.robot, term["frame"])
        (position, rotation), twist, model = pose_of(self.wanted, link), np.zeros(6), self.robot.model
        mujoco.mj_objectVelocity(model, self.wanted.data, mujoco.mjtObj.mjOBJ_XBODY, model.body(link).id, twist, False)
        known: dict[tuple[str, str | None], Numbers] = {
            ("reference_position", None): (position - origin) @ axes,
            ("reference_orientation", "axes"): (rotation.T @ axes)[:2].ravel(),
            ("reference_linear_velocity", None): twist[3:] @ axes,
            ("reference_angular_velocity", None): twist[:3] @ axes,
        }
        if "parts" in term or (term["type"], term.get("as")) not in known:
            raise droves.InputError(f"cannot compute the observation {term['name']}; known are all of {list(known)}")
        return known[term["type"], term.get("as")]

    def errors(self, frame: int) -> Numbers:
        """(links, 3), with the reference moved to the anchor's x, y and yaw."""
        self.look(frame)
        (own, own_axes), (theirs, their_axes) = (pose_of(x, self.motion["anchor"]) for x in (self.robot, self.wanted))
        ahead = (own_axes @ their_axes.T)[:2, 0]
        cos, sin = ahead / np.linalg.norm(ahead)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        actual, wanted = (
            np.array([pose_of(x, link)[0] for link in self.motion["links"]]) for x in (self.robot, self.wanted)
        )
        return np.asarray((wanted - theirs) @ turn.T + [*own[:2], theirs[2]] - actual)


def track(policy: Policy, tracker: Tracker) -> Table:
    robot, clip, errors = tracker.robot, tracker.clip, []
    terms = [term for group in policy.groups for term in policy.description["observations"][group]["terms"]]
    put(robot, clip.q[0], clip.v[0])
    for frame in range(len(clip.q) - 1):
        signals = tracker.signals(terms, frame)
        inputs = policy.observe(signals, np.zeros(0), frame * robot.period)
        robot.drive(*policy.act(inputs, robot.rest, signals["joint_position"], clip.q[frame + 1, 7:]))
        errors.append(tracker.errors(frame + 1))
        if lost := not np.abs(errors[-1][:, 2]).max() <= FURTHEST:
            break
    mean_error = float(np.linalg.norm(errors, axis=2).mean())
    return {"clip": clip.name, "finished": not lost, "seconds": len(errors) * robot.period, "mean_error": mean_error}


def track_all(file: Path, config: Path) -> list[Table]:
    description = Policy(file).description
    clips = droves.Env(config, 1, device="cpu").clips()
    if "motion" not in description or not clips or clips[0].q.shape[1] != 7 + len(description["joints"]):
        raise droves.InputError(f"{file} and {config} must both be of a floating robot that tracks a motion")
    return [track(Policy(file), Tracker(build_model(config, description), description, clip)) for clip in clips]


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs an exported motion-tracking policy in MuJoCo.")
    parser.add_argument("policy", type=Path, help="an ONNX file from droves train")
    parser.add_argument("config", type=Path, help="the config that it was trained with")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    arguments = parser.parse_args()
    try:
        results = track_all(arguments.policy, arguments.config)
    except (ValueError, OSError, yaml.YAMLError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    lines = (
        f"{each['clip']}: {'finished' if each['finished'] else 'lost'} after {each['seconds']:.2f} s, "
        f"with a mean link error of {each['mean_error']:.3f} m"
        for each in results
    )
    print(json.dumps(results) if arguments.json else "\n".join(lines))
    return 0


if __name__ == "__main__":
    sys.exit(main())
