"""Holds a simulator of an MJCF file against MuJoCo's own model of it."""

import json
import subprocess

import numpy as np
import pytest

import droves

mujoco = pytest.importorskip("mujoco")

HARD_CONTACT = pytest.mark.filterwarnings("ignore:.*solref")


def host(array):
    return np.array(array.numpy() if isinstance(array, droves.DeviceArray) else array)


def load(file, *, worlds=1, device="cpu", precision="f64", scene=None, **keys):
    config = {"robots": [{"mjcf": str(file), **keys}], **(scene or {})}
    return droves.Simulator(config, worlds=worlds, device=device, precision=precision)


def name_of(model, kind, index):
    return getattr(model, kind)(index).name or f"{kind}{index}"


class Twins:
    def __init__(self, file, executable, **options):
        self.model = mujoco.MjModel.from_xml_path(str(file))
        self.data = mujoco.MjData(self.model)
        self.sim = load(file, keyframe=False, **options)
        report = json.loads(subprocess.run([executable, "inspect", file, "--json"], capture_output=True).stdout)
        self.trees = report["robots"] + report["objects"]
        self.tree_of_root = {tree["links"][0]["name"]: tree["name"] for tree in self.trees}
        self.actuators = {each["name"]: each for tree in self.trees for each in tree["actuators"]}

    def draw_state(self, random):
        """Gives both the same one, and returns G with qvel = G v."""
        m, d, sim = self.model, self.data, self.sim
        d.qpos[:] = m.qpos0 + random.normal(size=m.nq) * 0.5
        mujoco.mj_normalizeQuat(m, d.qpos)
        q, v, G = np.zeros(sim.q.shape[1]), random.normal(size=m.nv), np.zeros((m.nv, m.nv))
        for j in range(m.njnt):
            at, dof = m.jnt_qposadr[j], m.jnt_dofadr[j]
            if m.jnt_type[j] == mujoco.mjtJoint.mjJNT_FREE:
                tree = self.tree_of_root[name_of(m, "body", m.jnt_bodyid[j])]
                own = next(body for body in sim.free_bodies if body.name == tree)
                q[own.q_index :][:7] = np.r_[d.qpos[at : at + 3], np.roll(d.qpos[at + 3 : at + 7], -1)]
                turn = np.zeros(9)
                mujoco.mju_quat2Mat(turn, d.qpos[at + 3 : at + 7])
                G[dof : dof + 3, own.v_index : own.v_index + 3] = np.eye(3)
                G[dof + 3 : dof + 6, own.v_index + 3 : own.v_index + 6] = turn.reshape(3, 3).T
            else:
                own = sim.joint(name_of(m, "joint", j))
                q[own.q_index], G[dof, own.v_index] = d.qpos[at], 1

        # Tendons are drives only where the joints keep to their equalities.
        self.tied = np.eye(m.nv)
        joint_number = {name_of(m, "joint", j): j for j in range(m.njnt)}
        for joint in (joint for tree in self.trees for joint in tree["joints"] if joint["mimic"]):
            own, mimic = sim.joint(joint["name"]), joint["mimic"]
            leader = sim.joint(mimic["leader"])
            q[own.q_index] = mimic["multiplier"] * q[leader.q_index] + mimic["offset"]
            d.qpos[m.jnt_qposadr[joint_number[joint["name"]]]] = q[own.q_index]
            self.tied[own.v_index] = mimic["multiplier"] * np.eye(m.nv)[leader.v_index]
        sim.q, sim.v, d.qvel[:] = q, self.tied @ v, G @ self.tied @ v
        return G

    def draw_controls(self, random):
        """Some lie beyond their ranges."""
        m, sim = self.model, self.sim
        reach = np.where(m.actuator_ctrllimited, np.abs(m.actuator_ctrlrange).max(axis=1), 1)
        self.data.ctrl[:] = random.uniform(-1.5, 1.5, m.nu) * reach
        commands = {key: np.zeros(sim.target.shape[1]) for key in ("target", "velocity_target", "force")}
        for index, control in enumerate(self.data.ctrl):
            each = self.actuators[name_of(m, "actuator", index)]
            commands[each["command"]][sim.joint(each["joint"]).target_index] += each["scale"] * control + each["offset"]
        for key, values in commands.items():
            setattr(sim, key, values)

    def errors(self, seed):
        """The largest difference in each quantity, at a random state, relative to its size if that is over 1."""
        m, d, sim = self.model, self.data, self.sim
        random = np.random.default_rng(seed)
        G = self.draw_state(random)
        self.draw_controls(random)
        for stage in ("kinematics", "comPos", "tendon", "transmission", "makeM", "fwdVelocity", "fwdActuation"):
            getattr(mujoco, f"mj_{stage}")(m, d)
        M = np.zeros((m.nv, m.nv))
        for dof, unit in enumerate(np.eye(m.nv)):
            mujoco.mj_mulM(m, d, M[dof], unit)

        frames = [(name_of(m, "body", b), d.xpos[b], d.xmat[b]) for b in range(1, m.nbody)]
        bodies = {name for name, _, _ in frames} | {"world"}
        for site in filter(lambda site: site.name, map(d.site, range(m.nsite))):
            frames.append((site.name + "_site" * (site.name in bodies), site.xpos, site.xmat))
        poses, turn = host(sim.link_poses())[0], np.zeros(9)
        ours = []
        for name, _, _ in frames:
            pose = poses[sim.link_index(name)]
            mujoco.mju_quat2Mat(turn, np.roll(pose[3:], 1))
            ours.append(np.r_[pose[:3], turn])

        # A body's angular velocity has the same rate of change in its own axes and in the world's.
        pairs = {
            "mass matrix": (host(sim.mass_matrix())[0], G.T @ M @ G),
            "bias forces": (host(sim.bias_forces())[0], G.T @ d.qfrc_bias),
            "passive forces": (host(sim.passive_forces())[0], G.T @ (d.qfrc_passive - d.qfrc_gravcomp)),
            "actuator torques": (self.tied.T @ host(sim.drive_forces())[0], self.tied.T @ G.T @ d.qfrc_actuator),
            "link poses": (np.array(ours), np.array([np.r_[position, axes] for _, position, axes in frames])),
        }
        return {key: np.max(abs(a - b) / np.maximum(abs(b), 1), initial=0) for key, (a, b) in pairs.items()}

    def assert_agree(self):
        for seed in range(5):
            errors = self.errors(seed)
            assert max(errors.values()) < 1e-9, errors
