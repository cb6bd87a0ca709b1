"""Runs a walking policy that `droves train` exported in MuJoCo, and reports how well it follows a command.

    python tools/examples/play_mujoco.py POLICY.onnx CONFIG [--command VX VY YAW] [--seconds S] [--json]

Observations, actions and drives are computed here in NumPy from the policy's metadata, as on a real robot. The config
gives only the robot, its starting place and the ground's friction. MuJoCo keeps its own step, solver and soft contacts.
"""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any, TypeAlias

import mujoco
import numpy as np
import onnxruntime
import yaml
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from droves import InputError
from validation.mujoco_model import add_ground, change_links, exclude_listed, placement, read_urdf

Numbers: TypeAlias = NDArray[Any]
Table: TypeAlias = dict[str, Any]

PARTS = ["x", "y", "z", "length", "level_length"]  # of a vector
FALLEN_TILT = 1.0  # rad
FALLEN_HEIGHT = 0.4  # of the starting height


def mend_inertias(spec: Any) -> None:
    """MuJoCo refuses the impossible inertias that some makers give to small parts."""
    spec.compiler.balanceinertia = True
    for body in spec.bodies:
        inertia = body.fullinertia[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
        if body.mass > 0 and np.isfinite(inertia).all() and np.linalg.eigvalsh(inertia)[0] < 1e-12:
            body.fullinertia = [*3 * [max(inertia.trace() / 3, 1e-12)], 0, 0, 0]


def exclude_overlaps(spec: Any, description: Table) -> None:
    """As in droves, links that overlap in the starting pose do not collide."""
    model = spec.compile()
    data = mujoco.MjData(model)
    rest = {joint["name"]: joint["rest"] for joint in description["joints"]}
    for joint in map(model.joint, range(model.njnt)):
        if joint.name in rest:
            data.qpos[joint.qposadr[0]] = rest[joint.name]
    mujoco.mj_forward(model, data)
    pairs = {tuple(sorted(model.geom_bodyid[contact.geom])) for contact in data.contact if contact.dist < -1e-4}
    for first, second in sorted(pairs):
        spec.add_exclude(bodyname1=model.body(first).name, bodyname2=model.body(second).name)


def read_robot(folder: Path, robot: Table) -> Any:
    if "mjcf" in robot:
        spec = mujoco.MjSpec.from_file(str(folder / robot["mjcf"]))
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION  # the PD loop takes their place
        for geom in [each for each in spec.geoms if each.type == mujoco.mjtGeom.mjGEOM_PLANE]:
            geom.pos = [0, 0, -1]  # it gives way to the config's ground, and its pairs stay valid
        return spec
    spec = read_urdf((folder / robot["urdf"]).resolve(), meshes=robot.get("meshes") != "skip")
    change_links(spec, robot)
    mend_inertias(spec)
    for geom in spec.geoms:
        geom.conaffinity = int(robot.get("self_collision", True))
    return spec


def build_model(config: Path, description: Table) -> Any:
    scene = yaml.safe_load(config.read_text(encoding="utf-8"))
    if not isinstance(scene, dict) or len(scene.get("robots", [])) != 1:
        raise InputError(f"{config}: expected a config with one robot")
    (robot,) = scene["robots"]
    spec = read_robot(config.parent / scene.get("folder", "."), robot)
    root = spec.worldbody.first_body()
    root.pos, root.quat = placement(robot).values()
    if not root.joints:
        root.add_freejoint()
    exclude_overlaps(spec, description)
    exclude_listed(spec, scene)
    add_ground(spec, {"ground": scene["ground"] if isinstance(scene.get("ground"), dict) else {}})
    return spec.compile()


class Robot:
    """MuJoCo's side: the state in the terms of the metadata, and a PD loop that runs at every step."""

    def __init__(self, model: Any, description: Table) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.period = description["timestep"] * description["steps_per_action"]
        self.steps = math.ceil(self.period / model.opt.timestep - 1e-9)
        model.opt.timestep = self.period / self.steps

        table = description["joints"]
        self.names = [joint["name"] for joint in table]
        if missing := set(self.names) - {model.joint(index).name for index in range(model.njnt)}:
            raise InputError(f"the config's robot lacks the policy's joints {sorted(missing)}")
        self.base = model.body(description["base"]).id
        self.positions = np.array([model.joint(name).qposadr[0] for name in self.names])
        self.dofs = np.array([model.joint(name).dofadr[0] for name in self.names])
        self.kp, self.kd, self.rest = (np.array([joint[key] for joint in table], float) for key in ("kp", "kd", "rest"))
        self.effort = np.array([math.inf if joint["effort"] is None else joint["effort"] for joint in table])
        model.dof_armature[self.dofs] = [joint["armature"] for joint in table]
        model.dof_damping[self.dofs] = [joint["damping"] for joint in table]
        model.dof_frictionloss[self.dofs] = [joint["friction"] for joint in table]
        mujoco.mj_setConst(model, self.data)
        self.data.qpos[self.positions] = self.rest
        mujoco.mj_forward(model, self.data)

    def signals(self) -> dict[str, Numbers]:
        """By the types of observation terms. Vectors are in the base's axes."""
        twist = np.zeros(6)
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, self.base, twist, True)
        return {
            "angular_velocity": twist[:3],
            "linear_velocity": twist[3:],
            "gravity": -self.data.xmat[self.base, 6:],
            "height": self.data.xpos[self.base, 2:].copy(),
            "joint_position": self.data.qpos[self.positions],
            "joint_velocity": self.data.qvel[self.dofs],
            "joint_torque": self.data.qfrc_applied[self.dofs],
        }

    def drive(self, target: Numbers, velocity_target: Numbers, force: Numbers) -> None:
        """For the time of one action."""
        for _ in range(self.steps):
            q, v = self.data.qpos[self.positions], self.data.qvel[self.dofs]
            torque = self.kp * (target - q) + self.kd * (velocity_target - v) + force
            self.data.qfrc_applied[self.dofs] = torque.clip(-self.effort, self.effort)
            mujoco.mj_step(self.model, self.data)
        mujoco.mj_kinematics(self.model, self.data)  # a step leaves poses and velocities as they were before it
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_comVel(self.model, self.data)


class Policy:
    """The network, and what its metadata says of its inputs and outputs."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise InputError(f"{path}: {error}") from None
        self.description = json.loads(self.session.get_modelmeta().custom_metadata_map.get("droves", "{}"))
        if self.description.get("format") != 1:
            raise InputError(f"{path}: expected droves' metadata of format 1, as droves train writes it")
        self.joints = [joint["name"] for joint in self.description["joints"]]
        self.clips = np.concatenate([np.full(part["size"], part["clip"]) for part in self.description["actions"]])
        self.action = np.zeros(len(self.clips))
        self.histories: dict[str, list[Numbers]] = {}
        sizes = {entry.name: entry.shape[1] for entry in self.session.get_inputs()}
        self.memory = {"memory_in": np.zeros((1, sizes.pop("memory_in")), np.float32)} if "memory_in" in sizes else {}
        self.groups = list(sizes)

    def observe(self, signals: dict[str, Numbers], command: Numbers, time: float) -> dict[str, Numbers]:
        """Moves the histories on, and returns the network's inputs. A signal under `term:NAME` is all of that term."""
        phase = 2 * np.pi * time / (self.description["clock"] or math.inf)
        signals = signals | {
            "command": command,
            "action": self.action,
            "clock": np.array([np.sin(phase), np.cos(phase)]),
        }
        for name in self.groups:
            group = self.description["observations"][name]
            clip = group["clip"]
            newest = np.concatenate([self._term(term, signals) for term in group["terms"]]).clip(-clip, clip)
            self.histories[name] = [*self.histories.get(name, [newest] * group["history"])[1:], newest]
        return {name: np.concatenate(rows, dtype=np.float32)[None] for name, rows in self.histories.items()}

    def act(
        self, inputs: dict[str, Numbers], rest: Numbers, q: Numbers, reference: Numbers | None = None
    ) -> tuple[Numbers, Numbers, Numbers]:
        """The drives' position targets, velocity targets and forces."""
        actions, *kept = self.session.run(None, inputs | self.memory)
        self.action = actions[0].clip(-self.clips, self.clips)
        self.memory = dict(zip(self.memory, kept, strict=False))
        target, velocity, force = rest.copy(), np.zeros(len(rest)), np.zeros(len(rest))
        commands = {"position": target, "velocity": velocity, "torque": force}
        bases = {"relative": q} | ({} if reference is None else {"reference": reference})
        commands |= dict.fromkeys(bases, target)
        first = 0
        for part in self.description["actions"]:
            if part["type"] not in commands:
                raise InputError(f"the policy has actions of type {part['type']}, expected one of {list(commands)}")
            if "smoothing" in part:
                raise InputError(f"the policy's action {part['name']} is smoothed, which this example does not do")
            joints = [self.joints.index(name) for name in part["joints"]]
            values = part["offset"] + part["scale"] * self.action[first : first + part["size"]]
            commands[part["type"]][joints] = values + (bases[part["type"]][joints] if part["type"] in bases else 0)
            first += part["size"]
        return target, velocity, force

    def _term(self, term: Table, signals: dict[str, Numbers]) -> Numbers:
        if (whole := signals.get(f"term:{term['name']}")) is not None:
            return np.asarray(term["scale"] * (whole - term["offset"]))
        values = signals.get(term["type"])
        if values is not None and term["type"].startswith("joint_"):
            values = values[[self.joints.index(name) for name in term["joints"]]]
        if values is None:
            raise InputError(f"cannot compute the observation {term['name']}; known types are {list(signals)}")
        links = {*term.get("links", []), *([] if term["type"] == "height" else [term.get("frame")])}
        if links - {self.description["base"], None}:
            raise InputError(f"cannot compute the observation {term['name']}, expected one of the base in its own axes")
        if "parts" in term:
            if not term["parts"][0].isdecimal():
                values = np.append(values, [np.linalg.norm(values), np.linalg.norm(values[:2])])
            values = values[[int(part) if part.isdecimal() else PARTS.index(part) for part in term["parts"]]]
        return np.asarray(term["scale"] * (values - term["offset"]))


def play(policy: Policy, robot: Robot, command: Numbers, seconds: float) -> Table:
    """Stops early if the robot falls."""
    if policy.description["commands"] != ["velocity.x", "velocity.y", "velocity.yaw"]:
        raise InputError(f"the policy's commands are {policy.description['commands']}, expected those of a velocity")
    signals = robot.signals()
    heights, velocities, fell = [signals["height"][0]], [], False
    for step in range(max(1, round(seconds / robot.period))):
        inputs = policy.observe(signals, command, step * robot.period)
        robot.drive(*policy.act(inputs, robot.rest, signals["joint_position"]))
        signals = robot.signals()
        heights.append(signals["height"][0])
        velocities.append([*signals["linear_velocity"][:2], signals["angular_velocity"][2]])
        diverged = robot.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number
        tilted = -signals["gravity"][2] < math.cos(FALLEN_TILT)
        if fell := bool(diverged or tilted or heights[-1] < FALLEN_HEIGHT * heights[0]):
            break
    errors = (np.array(velocities) - command)[:, :2]
    return {
        "mujoco": mujoco.__version__,
        "command": command.tolist(),
        "seconds": round(len(velocities) * robot.period, 9),
        "fell": fell,
        "mean_velocity": np.mean(velocities, axis=0).tolist(),
        "error_of_mean": float(np.linalg.norm(errors.mean(axis=0))),
        "mean_error": float(np.linalg.norm(errors, axis=1).mean()),
        "lowest_height": float(min(heights)),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs an exported walking policy in MuJoCo.")
    add = parser.add_argument
    add("policy", type=Path, help="an ONNX file from droves train")
    add("config", type=Path, help="the config that it was trained with")
    add("--command", type=float, nargs=3, default=[0.5, 0, 0], metavar=("VX", "VY", "YAW"), help="default: 0.5 0 0")
    add("--seconds", type=float, default=20, help="default: 20")
    add("--json", action="store_true", help="print the figures as JSON")
    arguments = parser.parse_args()
    if not 0 < arguments.seconds < math.inf or not np.isfinite(arguments.command).all():
        parser.error("expected a positive number for --seconds, and finite ones for --command")
    try:
        policy = Policy(arguments.policy)
        robot = Robot(build_model(arguments.config, policy.description), policy.description)
        result = play(policy, robot, np.array(arguments.command, float), arguments.seconds)
    except (ValueError, OSError, yaml.YAMLError) as error:  # MuJoCo, too, refuses a model with a ValueError
        print(f"error: {error}", file=sys.stderr)
        return 2

    if arguments.json:
        print(json.dumps(result))
    else:
        print(
            f"{'fell after' if result['fell'] else 'no fall in'} {result['seconds']:g} s in MuJoCo {result['mujoco']}"
        )
        for name, key in (("command", "command"), ("mean velocity", "mean_velocity")):
            print("{}: {:.3f} m/s forward, {:.3f} m/s left, {:.3f} rad/s".format(name, *result[key]))
        print(f"error of the mean: {result['error_of_mean']:.3f} m/s; mean error: {result['mean_error']:.3f} m/s")
        print(f"lowest height: {result['lowest_height']:.3f} m")
    return 0


if __name__ == "__main__":
    sys.exit(main())
