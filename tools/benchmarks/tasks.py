"""Writes the configs with which tracking, turning a cube and placing one are measured on public robots.

python tools/benchmarks/tasks.py SHARED DIR
droves train DIR/g1_track.yaml --out trained --seconds 180

Each is one of configs/track.yaml, turn_cube.yaml and place.yaml with another robot.
"""

import argparse
import math
from pathlib import Path
from typing import Any

import yaml

Config = dict[str, Any]

CONFIGS = Path(__file__).resolve().parents[2] / "configs"

# The G1's armatures and effort limits, as BeyondMimic and mjlab have them. Later patterns override earlier ones.
G1_MOTORS = {
    "*": (0.00361, 25),
    "*_hip_*": (0.010178, 88),
    "*_hip_roll_*": (0.025102, 139),
    "*_knee_*": (0.025102, 139),
    "*_ankle_*": (0.007219, 50),
    "waist_*": (0.007219, 50),
    "waist_yaw_*": (0.010178, 88),
    "*_wrist_pitch_*": (0.00425, 5),
    "*_wrist_yaw_*": (0.00425, 5),
}
G1_FREQUENCY = 20 * math.pi  # rad/s
G1_PARTS = ("hip_roll", "knee", "ankle_roll", "shoulder_roll", "elbow", "wrist_yaw")
G1_LINKS = ["pelvis", "torso_link", *(f"*_{part}_link" for part in G1_PARTS)]


def read(file: Path) -> Config:
    config: Config = yaml.safe_load(file.read_text())
    return config


def g1_track(shared: Path) -> Config:
    config, scene = read(CONFIGS / "track.yaml"), read(shared / "scenes" / "g1_full.yaml")
    robot, task = scene["robots"][0], config["task"]
    robot["urdf"] = str((shared / "scenes" / robot["urdf"]).resolve())
    robot["joints"] = {
        pattern: {
            "kp": inertia * G1_FREQUENCY**2,
            "kd": 4 * inertia * G1_FREQUENCY,
            "armature": inertia,
            "effort": effort,
        }
        for pattern, (inertia, effort) in G1_MOTORS.items()
    }
    task["actions"]["reference"]["scale"] = {
        pattern: 0.25 * drive["effort"] / drive["kp"] for pattern, drive in robot["joints"].items()
    }
    task["commands"]["motion"] |= {"files": f"{shared}/motions/*.csv", "anchor": "torso_link", "links": G1_LINKS}
    task["terminations"]["hands_and_feet"]["links"] = ["*_ankle_roll_link", "*_wrist_yaw_link"]
    config["randomize"]["robots.g1.links.torso_link.com"] = {"add": {"uniform": [-0.025, 0.025]}}
    return config | {"robots": [robot], "collisions": scene["collisions"]}


def g1_recipe(shared: Path) -> Config:
    """With the observations, rewards, actions and learner of BeyondMimic and mjlab, for comparing speeds."""
    config = g1_track(shared)
    task = config["task"]
    task["actions"] = {"position": task["actions"]["reference"]}
    actor: Config = {
        "reference_joint_position": None,
        "reference_joint_velocity": None,
        "reference_position": {"noise": 0.25},
        "reference_orientation": {"as": "axes", "noise": 0.05},
        "linear_velocity": {"noise": 0.5},
        "angular_velocity": {"noise": 0.2},
        "joint_position": {"noise": 0.01},
        "joint_velocity": {"noise": 0.5},
        "action": None,
    }
    links = {"links": G1_LINKS, "frame": "torso_link"}
    critic = actor | {"position": links, "orientation": links | {"as": "axes"}}
    task["observations"] = {"policy": {"terms": actor}, "critic": {"exact": True, "terms": critic}}
    task["rewards"] |= {"fine_position": False, "self_collision": -10}
    config["train"] |= {"steps": 24, "epochs": 5, "minibatches": 4, "gamma": 0.99, "std": 1.0}
    return config | {"worlds": 4096}


def allegro_turn(shared: Path) -> Config:
    config = read(CONFIGS / "turn_cube.yaml")
    hand = config["robots"][0]
    hand["urdf"] = f"{shared}/robots/allegro/allegro_hand/allegro_hand_right.urdf"
    bent = {f"joint_{index}.0": {"position": 0.4} for index in range(16) if index % 4}
    hand["joints"] = {"*": hand["joints"]["*"], **bent, "joint_12.0": {"position": 0.8}}
    hand["links"] = {"*_tip": {"shapes": [{"capsule": [0.012, 0.012], "position": [0, 0, -0.006]}]}}
    config["task"]["every"] = 10
    return config | {"timestep": 0.005, "solver": {"type": "pgs", "iterations": 12}}


def panda_place(shared: Path) -> Config:
    config = read(CONFIGS / "place.yaml")
    arm, task = config["robots"][0], config["task"]
    arm["urdf"] = f"{shared}/robots/panda/example-robot-data/robots/panda_description/urdf/panda.urdf"
    starts = {2: 0.15, 4: -2.35, 6: 2.5, 7: 0.785}
    arm["joints"] = {
        "*": {"kp": 1200, "kd": 70, "armature": 0.1},
        "panda_joint[5-7]": {"kp": 200, "kd": 10},
        "*finger*": {"kp": 1000, "kd": 40, "position": 0.04},
        **{f"panda_joint{index}": {"position": angle} for index, angle in starts.items()},
    }
    task["actions"]["end_effector"]["link"] = task["rewards"]["reach"]["link"] = "panda_hand_tcp"
    task["observations"]["policy"]["terms"]["cube_from_tool"]["frame"] = "panda_hand_tcp"
    return config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder of public robots, scenes and motions")
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for make in (g1_track, g1_recipe, allegro_turn, panda_place):
        text = yaml.safe_dump(make(given.shared.resolve()), sort_keys=False)
        (given.folder / f"{make.__name__}.yaml").write_text(text)


if __name__ == "__main__":
    main()
