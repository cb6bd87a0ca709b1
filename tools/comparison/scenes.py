"""The scenes of the comparison, as droves configs of public robots."""

from collections.abc import Callable
from pathlib import Path

import yaml

from validation.engine import Scene, urdf_of
from validation.grasp import REACH, panda, posture


def shared_scene(shared: Path, name: str) -> Scene:
    file = shared / "scenes" / f"{name}.yaml"
    scene: Scene = yaml.safe_load(file.read_text())
    for robot in scene["robots"]:
        robot["urdf"] = (file.parent / robot["urdf"]).resolve()
    return scene


def rough(shared: Path) -> Scene:
    """The ground has no vertical faces, which MuJoCo's height fields lack. Only droves takes the scan of 187 points."""
    return shared_scene(shared, "go2") | {
        "terrain": {"tiles": [{"type": "rough", "height": 0.05}], "levels": 1, "tile_size": 8},
        "sensors": [{"name": "heights", "type": "height_scan", "link": "base", "size": [1.6, 1.0], "spacing": 0.1}],
        "randomize": {f"robots.go2.position.{axis}": {"uniform": [-3, 3]} for axis in "xy"},
    }


def dropped(shared: Path, name: str, height: float, joints: Scene, *, self_collision: bool) -> Scene:
    robot = {"name": name, "urdf": urdf_of(shared, name), "base": "floating", "position": [0, 0, height]}
    robot |= {"self_collision": self_collision, "meshes": "skip", "cylinders": "capsule", "joints": joints}
    return shared_scene(shared, "go2") | {"robots": [robot]}


def h1(shared: Path) -> Scene:
    """Its targets lie far enough apart for its limbs to meet."""
    scene = dropped(shared, "h1", 1.06, {"*": {"kp": 150, "kd": 4, "armature": 0.01}}, self_collision=True)
    return scene | {"control": {"type": "random", "every": 20, "scale": 0.6}}


def anymal(shared: Path) -> Scene:
    angles = {"?F_HFE": 0.4, "?H_HFE": -0.4, "?F_KFE": -0.8, "?H_KFE": 0.8}
    joints = {"*": {"kp": 150, "kd": 3, "armature": 0.01}} | {name: {"position": x} for name, x in angles.items()}
    return dropped(shared, "anymal_c", 0.62, joints, self_collision=False)


def grasp(shared: Path) -> Scene:
    """The fingers press with 10 to 30 N each, while the arm trembles."""
    side, height = 0.04, 0.3
    robot = panda(shared)
    angles = posture(robot, height, side / 2)[0]
    robot["joints"] |= {f"panda_joint{i + 1}": {"position": float(angles[i])} for i in range(7)}
    robot["joints"]["panda_finger_joint1"] = {"kp": 1000, "kd": 50, "position": side / 2, "rest": -side / 2}
    return {
        "duration": 1.0,
        "timestep": 0.005,
        "ground": {},
        "robots": [robot],
        "objects": [{"name": "cube", "box": 3 * [side], "mass": 0.1, "position": [REACH, 0, height]}],
        "control": {"type": "random", "every": 4, "scale": 0.02},
    }


SCENES: dict[str, Callable[[Path], Scene]] = {
    "go2": lambda shared: shared_scene(shared, "go2"),
    "g1": lambda shared: shared_scene(shared, "g1"),
    "g1_full": lambda shared: shared_scene(shared, "g1_full"),
    "rough": rough,
    "h1": h1,
    "grasp": grasp,
    "anymal": anymal,
}
