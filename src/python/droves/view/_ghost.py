"""Where a task wants the links to be: on its reference motion, or at its goal."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from droves import ConfigWarning, Env, Simulator, _core
from droves._poses import compose


class Ghost:
    """Of an Env with one world."""

    def __init__(self, env: Env) -> None:
        self._env, self._task, self._clips = env, env.describe(), env.clips()
        if not self._clips:
            return
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConfigWarning)  # the Env has given them
            self._twin = Simulator(env.sim._config, 1, device="cpu", threads=1, first_world=env.sim.first_world)
        robot = next(body for body in _core.bodies(env.sim._config) if body.name == self._task["robot"])
        self._links = range(robot.first_link, robot.first_link + robot.links)
        self._root = next((body.q_index for body in env.sim.free_bodies if body.name == robot.name), None)
        self._first_q = env.sim.joint(self._task["motion"]["joints"][0]).q_index if self._root is None else self._root

    def poses(self, link_poses: NDArray[Any]) -> dict[int, NDArray[Any]]:
        commands = dict(zip(self._env.command_names, self._env.commands[0].tolist(), strict=True))
        return (self._reference(commands) if self._clips else {}) | self._goal(commands, link_poses)

    def _reference(self, commands: dict[str, float]) -> dict[int, NDArray[Any]]:
        clip = self._clips[int(np.clip(round(commands["motion.clip"]), 0, len(self._clips) - 1))]
        q = clip.q[int(np.clip(round(commands["motion.time"] / self._env.step_duration), 0, len(clip.q) - 1))]
        self._twin.q[0, self._first_q : self._first_q + len(q)] = q
        poses = np.array(self._twin.link_poses()[0])
        return {link: poses[link] for link in self._links}

    def _goal(self, commands: dict[str, float], link_poses: NDArray[Any]) -> dict[int, NDArray[Any]]:
        """A goal that is only an orientation floats above the object."""
        if "goal" not in self._task:
            return {}
        link, base = (self._env.sim.link_index(name) for name in (self._task["goal"]["object"], self._task["base"]))
        wanted = [commands.get(f"goal.{part}", float(part == "qw")) for part in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        goal = compose(link_poses[base], np.array(wanted))
        position = goal[:3] if self._task["goal"]["has_position"] else link_poses[link, :3] + [0, 0, 0.15]
        rotation = goal[3:] if "goal.qw" in commands else link_poses[link, 3:]
        return {link: np.concatenate([position, rotation])}
