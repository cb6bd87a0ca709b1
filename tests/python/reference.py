"""Pinocchio and MuJoCo as independent references, speaking droves' conventions.

A reference is built from a URDF and the names of its joints in droves' order. It takes one world's `q` and `v` as
droves lays them out, and answers in the same coordinates. Building one skips the test if its library is missing.
"""

import copy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

INERTIA_ENTRIES = [["ixx", "ixy", "ixz"], ["ixy", "iyy", "iyz"], ["ixz", "iyz", "izz"]]


def load_config(path):
    """A config file as a dict that works from any folder."""
    config = yaml.safe_load(Path(path).read_text())
    for robot in config["robots"]:
        robot["urdf"] = str((Path(path).parent / robot["urdf"]).resolve())
    return config


def rotation(quaternion):
    """The matrix of a unit quaternion `x y z w`."""
    x, y, z, w = quaternion
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def rotation_from_rpy(roll, pitch, yaw):
    """URDF's angles: about the fixed axes x, then y, then z."""
    about_x, about_y, about_z = (
        rotation([*np.sin(angle / 2) * axis, np.cos(angle / 2)])
        for angle, axis in zip((roll, pitch, yaw), np.eye(3), strict=True)
    )
    return about_z @ about_y @ about_x


def origin_of(element):
    """The position and rotation matrix that a URDF element's `origin` gives."""
    origin = element.find("origin")
    attributes = {} if origin is None else origin.attrib
    xyz, rpy = (np.array(attributes.get(key, "0 0 0").split(), float) for key in ("xyz", "rpy"))
    return xyz, rotation_from_rpy(*rpy)


def random_states(sim, rng):
    """`q` and `v` for all worlds: any pose for a free body, and each joint in the middle half of its range."""
    q = rng.uniform(-1, 1, sim.q.shape)
    v = rng.uniform(-2, 2, sim.v.shape)
    is_free = np.ones(q.shape[1], bool)
    for joint in map(sim.joint, sim.joint_names):
        is_free[joint.q_index] = False
        if np.isfinite([joint.lower, joint.upper]).all():
            quarter = (joint.upper - joint.lower) / 4
            q[:, joint.q_index] = rng.uniform(joint.lower + quarter, joint.upper - quarter, len(q))
    for quaternion in np.flatnonzero(is_free).reshape(-1, 7)[:, 3:]:
        q[:, quaternion] /= np.linalg.norm(q[:, quaternion], axis=1, keepdims=True)
    return q, v


class RobotDescription:
    """A URDF file's links and joints, read without droves. Links' inertials can be changed."""

    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()
        self.links = {link.get("name"): link for link in self.root.findall("link")}
        self.joints = {joint.get("name"): joint for joint in self.root.findall("joint")}

    @property
    def floating(self):
        """Whether droves gives it a floating base by default."""
        return "world" not in self.links

    @property
    def mass(self):
        return sum(self.inertial(link)[0] for link in self.links)

    def damping(self, joint):
        dynamics = self.joints[joint].find("dynamics")
        return 0.0 if dynamics is None else float(dynamics.get("damping", 0))

    def inertial(self, link):
        """A link's mass, its centre of mass, and its inertia about that centre in the link's axes."""
        inertial = self.links[link].find("inertial")
        if inertial is None:
            return 0.0, np.zeros(3), np.zeros((3, 3))
        com, axes = origin_of(inertial)
        inertia = np.array([[float(inertial.find("inertia").get(key)) for key in row] for row in INERTIA_ENTRIES])
        return float(inertial.find("mass").get("value")), com, axes @ inertia @ axes.T

    def set_inertial(self, link, mass, com, inertia):
        element = self.links[link]
        for old in element.findall("inertial"):
            element.remove(old)
        inertial = ElementTree.SubElement(element, "inertial")
        ElementTree.SubElement(inertial, "origin", xyz=" ".join(f"{x:.17g}" for x in com))
        ElementTree.SubElement(inertial, "mass", value=f"{mass:.17g}")
        entries = zip(np.ravel(INERTIA_ENTRIES).tolist(), np.ravel(inertia), strict=True)
        ElementTree.SubElement(inertial, "inertia", {key: f"{value:.17g}" for key, value in entries})

    def text_without_shapes(self):
        """Only what dynamics needs, so that no mesh has to be found and no simulator's own tags apply."""
        root = copy.deepcopy(self.root)
        for parent, kept in [(root, ("link", "joint")), *((link, ("inertial",)) for link in root.findall("link"))]:
            parent[:] = [child for child in parent if child.tag in kept]
        return ElementTree.tostring(root, encoding="unicode")


class Reference:
    """One robot. A fixed base stands at the world's origin; gravity is 9.81 m/s^2 down."""

    def __init__(self, urdf, joint_names, floating, armature):
        self.floating = urdf.floating if floating is None else floating
        self.base_dofs = 6 if self.floating else 0
        self.armature = self.on_dofs(np.broadcast_to(armature, len(joint_names)))

    def on_dofs(self, joint_values):
        """Values of the joints, with zeros in front for a floating base."""
        return np.concatenate([np.zeros(self.base_dofs), joint_values])

    def joint_positions(self, q):
        return q[7:] if self.floating else q

    def forward_dynamics(self, q, v, tau):
        return np.linalg.solve(self.mass_matrix(q), tau - self.bias_forces(q, v))


class Pinocchio(Reference):
    """Pinocchio keeps both parts of a floating base's velocity in the base's own axes."""

    def __init__(self, urdf, joint_names, *, floating=None, armature=0.0):
        super().__init__(urdf, joint_names, floating, armature)
        self.pin = pytest.importorskip("pinocchio")
        root_joint = [self.pin.JointModelFreeFlyer()] if self.floating else []
        self.model = self.pin.buildModelFromXML(urdf.text_without_shapes(), *root_joint)
        self.data = self.model.createData()
        self.joints = [self.model.joints[self.model.getJointId(name)] for name in joint_names]
        self.dofs = [*range(self.base_dofs), *(joint.idx_v for joint in self.joints)]
        self.model.armature[self.dofs] = self.armature

    def configuration(self, q):
        result = np.zeros(self.model.nq)
        if self.floating:
            result[:7] = q[:7]
        for joint, x in zip(self.joints, self.joint_positions(q), strict=True):
            is_continuous = joint.nq == 2
            result[joint.idx_q : joint.idx_q + joint.nq] = [np.cos(x), np.sin(x)] if is_continuous else x
        return result

    def velocity_map(self, q):
        """T, such that Pinocchio's velocity is T v. Its Jacobians become droves' as J T."""
        T = np.eye(self.model.nv)[:, self.dofs]
        if self.floating:
            T[:3, :3] = T[3:6, 3:6] = rotation(q[3:7]).T
        return T

    def mass_matrix(self, q):
        T = self.velocity_map(q)
        return T.T @ self.pin.crba(self.model, self.data, self.configuration(q)) @ T

    def bias_forces(self, q, v):
        # Pinocchio's acceleration is T a + (dT/dt) v: a steady velocity in world axes changes in a turning base's.
        T = self.velocity_map(q)
        velocity = T @ v
        acceleration = np.zeros(self.model.nv)
        if self.floating:
            acceleration[:3] = -np.cross(velocity[3:6], velocity[:3])
        return T.T @ self.pin.rnea(self.model, self.data, self.configuration(q), velocity, acceleration)

    def link_poses(self, q, links):
        """The links' positions (links, 3) and rotation matrices (links, 3, 3)."""
        self.pin.framesForwardKinematics(self.model, self.data, self.configuration(q))
        poses = [self.data.oMf[self.model.getFrameId(link, self.pin.BODY)] for link in links]
        return np.array([pose.translation for pose in poses]), np.array([pose.rotation for pose in poses])

    def center_of_mass(self, q):
        return self.pin.centerOfMass(self.model, self.data, self.configuration(q)).copy()


class Mujoco(Reference):
    """MuJoCo writes quaternions as `w x y z`, and keeps a floating base's angular velocity in the base's own axes."""

    def __init__(self, urdf, joint_names, *, floating=None, armature=0.0):
        super().__init__(urdf, joint_names, floating, armature)
        self.mujoco = pytest.importorskip("mujoco")
        spec = self.mujoco.MjSpec.from_string(urdf.text_without_shapes())
        spec.compiler.fusestatic = False
        if self.floating:
            spec.worldbody.first_body().add_freejoint()
        self.model = spec.compile()
        self.restore_inertias(urdf)
        self.data = self.mujoco.MjData(self.model)
        joints = [self.model.joint(name) for name in joint_names]
        self.q_indices = [joint.qposadr[0] for joint in joints]
        self.dofs = [*range(self.base_dofs), *(joint.dofadr[0] for joint in joints)]
        self.model.dof_armature[self.dofs] = self.armature

    def restore_inertias(self, urdf):
        """MuJoCo's compiler finds principal axes to about six digits; this puts in exact ones."""
        for link in urdf.links.keys() - {"world"}:
            body = self.model.body(link)
            body.inertia, axes = np.linalg.eigh(urdf.inertial(link)[2])
            self.mujoco.mju_mat2Quat(body.iquat, (axes * np.sign(np.linalg.det(axes))).ravel())
            body.sameframe = self.mujoco.mjtSameFrame.mjSAMEFRAME_NONE

    def velocity_map(self, q):
        """T, such that MuJoCo's velocity is T v. Its Jacobians become droves' as J T."""
        T = np.eye(self.model.nv)[:, self.dofs]
        if self.floating:
            T[3:6, 3:6] = rotation(q[3:7]).T
        return T

    def set_state(self, q, v):
        if self.floating:
            self.data.qpos[:7] = q[[0, 1, 2, 6, 3, 4, 5]]
        self.data.qpos[self.q_indices] = self.joint_positions(q)
        self.data.qvel = self.velocity_map(q) @ v
        self.mujoco.mj_forward(self.model, self.data)

    def mass_matrix(self, q):
        self.set_state(q, np.zeros(self.model.nv))
        T = self.velocity_map(q)
        products = np.zeros(T.shape)
        for product, column in zip(products, T.T.copy(), strict=True):
            self.mujoco.mj_mulM(self.model, self.data, product, column)
        return products @ T

    def bias_forces(self, q, v):
        self.set_state(q, v)
        return self.velocity_map(q).T @ self.data.qfrc_bias
