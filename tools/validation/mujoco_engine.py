"""MuJoCo as a simulator for the cases."""

import mujoco
import numpy as np

from validation.engine import Numbers, Scene, WorldFailedError, steps_in
from validation.geometry import inverse, rotate
from validation.mujoco_model import build, joint_settings
from validation.mujoco_tuning import Tuning

VERSION = mujoco.__version__


class MujocoBatch:
    """MuJoCo writes quaternions as `w x y z`, and keeps a free body's angular velocity in the body's own axes."""

    def __init__(self, scene: Scene, worlds: int, tuning: Tuning | None = None) -> None:
        mujoco.set_mju_user_warning(lambda message: None)  # `advance` reports them; MuJoCo would write a log file
        self.model = build(scene)
        if tuning:
            tuning.apply(self.model)
        self.worlds = [mujoco.MjData(self.model) for _ in range(worlds)]
        free = self.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE
        self.quaternions = self.model.jnt_qposadr[free, None] + np.arange(3, 7)
        self.spins = self.model.jnt_dofadr[free, None] + np.arange(3, 6)
        self.driven = self.model.jnt_dofadr[self.model.actuator_trnid[:, 0]]
        self.kd = np.zeros(self.model.nu)
        for drive, index in enumerate(self.model.actuator_trnid[:, 0]):
            joint = self.model.joint(index)
            settings = joint_settings(scene["robots"][0], joint.name)
            position, self.kd[drive] = settings.get("position", 0), settings.get("kd", 0)
            for data in self.worlds:
                data.qpos[joint.qposadr] = data.ctrl[drive] = position

    def state(self) -> tuple[Numbers, Numbers]:
        q, v = np.array([data.qpos for data in self.worlds]), np.array([data.qvel for data in self.worlds])
        q[:, self.quaternions] = np.roll(q[:, self.quaternions], -1, axis=-1)
        v[:, self.spins] = rotate(q[:, self.quaternions], v[:, self.spins])
        return q, v

    def set_state(self, q: Numbers, v: Numbers) -> None:
        q, v = q.copy(), v.copy()
        v[:, self.spins] = rotate(inverse(q[:, self.quaternions]), v[:, self.spins])
        q[:, self.quaternions] = np.roll(q[:, self.quaternions], 1, axis=-1)
        for data, positions, velocities in zip(self.worlds, q, v, strict=True):
            data.qpos, data.qvel = positions, velocities

    def set_target(self, target: Numbers) -> None:
        for data, row in zip(self.worlds, target, strict=True):
            data.ctrl = row

    def set_velocity_target(self, target: Numbers) -> None:
        """The joint's damping gives the other part of kd (target - v)."""
        for data, row in zip(self.worlds, target, strict=True):
            data.qfrc_applied[self.driven] = self.kd * row

    def advance(self, seconds: float) -> None:
        for data in self.worlds:
            mujoco.mj_step(self.model, data, steps_in(seconds, self.model.opt.timestep))
            if data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
                raise WorldFailedError("diverges")

    def poses(self, *links: str) -> list[Numbers]:
        for data in self.worlds:
            mujoco.mj_kinematics(self.model, data)
        bodies = [self.model.body(link).id for link in links]
        return [np.array([[*data.xpos[b], *data.xquat[b, [1, 2, 3, 0]]] for data in self.worlds]) for b in bodies]

    def contact_force(self) -> Numbers:
        for data in self.worlds:
            mujoco.mj_rnePostConstraint(self.model, data)
        return np.array([data.cfrc_ext[1:, 3:].sum(axis=0) for data in self.worlds])
