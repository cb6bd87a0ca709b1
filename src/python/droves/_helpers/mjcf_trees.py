"""The bodies of an MJCF model, as the trees that droves simulates."""

import mujoco
import numpy as np

from droves._helpers import Json
from droves._helpers.mjcf_couplings import Couplings
from droves._helpers.mjcf_drives import Drives, bounds_json
from droves._helpers.mjcf_geoms import Geoms
from droves._helpers.mjcf_model import Model, Vector, pose_json, rotation_of

_UNTURNED = np.array([1.0, 0, 0, 0])
_WELD_POINTS = 0.1 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])  # three points hold two frames together [m]


def group_bodies(model: Model) -> list[list[int]]:
    """The bodies of each tree, the robot's first.

    A top-level body and all below it are a tree. Those that have joints but cannot leave the world share one, since
    equalities may tie them together. The world's own geoms are the last, so that they collide with those.
    """
    m = model.m
    own, rooted = [], []
    for top in (int(body) + 1 for body in np.flatnonzero(m.body_parentid[1:] == 0)):
        bodies = [int(body) for body in np.flatnonzero(m.body_rootid == top)]
        if model.is_free(top) or m.body_mocapid[top] >= 0 or not any(map(model.rigid_body, bodies)):
            own.append(bodies)
        else:
            rooted += bodies

    def rank(bodies: list[int]) -> tuple[int, bool]:
        return sum(model.is_scalar(j) for body in bodies for j in model.joints_of(body)), model.is_free(bodies[0])

    groups = sorted([*own, rooted] if rooted else own)
    robot = max(groups, key=rank, default=None)
    return [*sorted(groups, key=lambda bodies: bodies is not robot), [0]]


class Tree:
    def __init__(self, model: Model, geoms: Geoms, couplings: Couplings, drives: Drives, bodies: list[int]) -> None:
        self._model, self._m, self._geoms, self._couplings, self._drives = model, model.m, geoms, couplings, drives
        self._bodies = bodies
        m = model.m
        self._is_free = model.is_free(bodies[0])
        has_own_root = np.count_nonzero(m.body_parentid[bodies] == 0) == 1 and (
            self._is_free or not model.rigid_body(bodies[0])
        )
        self._root = bodies[0] if has_own_root else 0
        self._joints = [joint for body in bodies for joint in model.joints_of(body) if model.is_scalar(joint)]
        self._links: list[Json] = [] if has_own_root else [{"name": "world", "parent": -1}]
        self._link_of = {} if has_own_root else {0: 0}
        self._loops: list[Json] = []
        for body in bodies:
            self._add_body(body)

    @property
    def is_empty(self) -> bool:
        m = self._m
        primitives = range(mujoco.mjtGeom.mjGEOM_SPHERE.value, mujoco.mjtGeom.mjGEOM_MESH.value)
        is_seen = np.isin(m.geom_type[m.geom_bodyid == 0], primitives).any()
        return self._bodies == [0] and len(self._links) == 1 and not self._links[0]["shapes"] and not is_seen

    def json(self) -> Json:
        m = self._m
        return {
            "floating": self._is_free,
            "mocap": bool(m.body_mocapid[self._root] >= 0),
            "gravity_compensation": self._gravity_compensation(),
            "links": self._links,
            "joints": [self._joint(joint) for joint in self._joints],
            "loops": self._loops,
            "actuators": self._drives.actuators_of(self._joints),
            "starts": [self._start(None), *map(self._start, range(m.nkey))],
        }

    def hold(self, body: int, points: Vector, other: int, other_points: Vector) -> None:
        """Holds points of one of its bodies on those of another, which is its own too or else cannot move by itself."""
        m, data = self._m, self._model.data
        ends: Json = {"link": self._link_of[body], "other_link": self._link_of.get(other, -1)}
        if other not in self._link_of:
            top = m.body_rootid[other]
            frame = top if m.body_mocapid[top] >= 0 else 0 if self._is_free else self._root
            in_world = data.xpos[other] + other_points @ data.xmat[other].reshape(3, 3).T
            other_points = (in_world - data.xpos[frame]) @ data.xmat[frame].reshape(3, 3)
            if m.body_mocapid[top] >= 0:
                ends["anchor"] = self._model.name("body", top)
            elif not self._is_free:
                ends["other_link"] = 0
        for point, other_point in zip(points, other_points, strict=True):
            self._loops.append(ends | {"point": point.tolist(), "other_point": other_point.tolist()})

    def _add_body(self, body: int) -> None:
        """A joint turns its link about that link's origin, and is at 0 in the link's given pose. Hidden links make up
        for an anchor, and for a `ref`."""
        model, m = self._model, self._m
        name = model.name("body", body) if body else "scenery"
        is_root = body == self._root
        parent = -1 if is_root else self._link_of[m.body_parentid[body]]
        position, turn = (np.zeros(3), _UNTURNED) if is_root else (m.body_pos[body], m.body_quat[body])
        for joint in filter(model.is_scalar, model.joints_of(body)):
            axis, ref = m.jnt_axis[joint], m.qpos0[m.jnt_qposadr[joint]]
            slides = m.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE
            anchor = np.zeros(3) if slides else m.jnt_pos[joint]
            position = position + rotation_of(turn) @ (-ref * axis if slides else anchor)
            if not slides:
                turn, given = np.zeros(4), turn
                mujoco.mju_mulQuat(turn, given, np.r_[np.cos(ref / 2), -np.sin(ref / 2) * axis])
            behind = {"name": f"{name} behind {model.name('joint', joint)}", "parent": parent, "hidden": True}
            self._links.append(behind | {"joint": self._joints.index(joint)} | pose_json(position, turn))
            parent, position, turn = len(self._links) - 1, -anchor, _UNTURNED

        axes = rotation_of(m.body_iquat[body])
        link = {"parent": parent} | pose_json(position, turn)
        if parent >= 0 and self._links[parent].get("hidden") and not position.any():
            link = self._links.pop()
        self._link_of[body] = len(self._links)
        mass = {
            "mass": float(m.body_mass[body]),
            "com": m.body_ipos[body].tolist(),
            "inertia": (axes * m.body_inertia[body] @ axes.T).ravel().tolist(),
        }
        self._links.append(link | {"name": name, "hidden": False} | mass | self._geoms.of_body(body))
        self._add_sites(body)
        self._note_what_it_lacks(body)

    def _add_sites(self, body: int) -> None:
        m = self._m
        for site in np.flatnonzero(m.site_bodyid == body):
            if name := m.site(site).name:
                is_taken = name == "scenery" or mujoco.mj_name2id(m, mujoco.mjtObj.mjOBJ_BODY, name) >= 0
                frame = {"name": f"{name}_site" if is_taken else name, "parent": self._link_of[body]}
                self._links.append(frame | pose_json(m.site_pos[site], m.site_quat[site]))

    def _note_what_it_lacks(self, body: int) -> None:
        model, m = self._model, self._m
        for joint in model.joints_of(body):
            name, dof = model.name("joint", joint), m.jnt_dofadr[joint]
            springs = [model.optional(f"jnt_{array}", joint) for array in ("stiffnesspoly", "springyield")]
            passive = (m.dof_armature[dof], m.dof_damping[dof], m.dof_frictionloss[dof], m.jnt_stiffness[joint])
            if m.jnt_type[joint] == mujoco.mjtJoint.mjJNT_BALL:
                model.lacks("ball_joints", name)
            elif any(map(np.any, [*springs, model.optional("dof_dampingpoly", dof)])):
                model.lacks("nonlinear_springs", name)
            elif m.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE and any(passive):
                model.lacks("free_joint_damping", name)

    def _joint(self, joint: int) -> Json:
        model, m = self._model, self._m
        dof, drive, tie = m.jnt_dofadr[joint], self._drives.of_joint(joint), self._couplings.of_joint[joint]
        mimic = {"leader": self._joints.index(tie.joint), "multiplier": tie.slope, "offset": float(tie.offset)}
        return drive | {
            "name": model.name("joint", joint),
            "slides": bool(m.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE),
            "axis": m.jnt_axis[joint].tolist(),
            "range": bounds_json(self._range(joint)),
            "armature": drive["armature"] + float(m.dof_armature[dof]),
            "damping": (drive["damping"] + float(m.dof_damping[dof])) * model.is_on("DAMPER"),
            "friction": float(m.dof_frictionloss[dof]) * model.is_on("FRICTIONLOSS"),
            "stiffness": float(m.jnt_stiffness[joint]) * model.is_on("SPRING"),
            "spring_rest": float(m.qpos_spring[m.jnt_qposadr[joint]]),
            "mimic": None if tie.joint == joint else mimic,
        }

    def _range(self, joint: int) -> Vector:
        if joint in self._couplings.locked:
            return np.full(2, self._couplings.locked[joint])
        is_limited = self._m.jnt_limited[joint] and self._model.is_on("LIMIT")
        return np.array(self._m.jnt_range[joint] if is_limited else [-np.inf, np.inf])

    def _gravity_compensation(self) -> float:
        model, m = self._model, self._m
        moving = [body for body in self._bodies if model.rigid_body(body) and m.body_mass[body] > 0]
        shares = {float(m.body_gravcomp[body]) for body in moving}
        if len(shares) == 1 and not self._is_free and 0 <= min(shares) <= 1:
            return shares.pop()
        for body in moving:
            if m.body_gravcomp[body]:
                model.lacks("gravcomp", model.name("body", body))
        return 0

    def _start(self, key: int | None) -> Json:
        """The state of a keyframe, or else `qpos0`. Controls of 0 are taken as not given."""
        m, root = self._m, self._root
        qpos, qvel = (m.qpos0, np.zeros(m.nv)) if key is None else (m.key_qpos[key], m.key_qvel[key])
        pose, velocity = np.r_[m.body_pos[root], m.body_quat[root]], np.zeros(6)
        if self._is_free:
            pose, velocity = qpos[m.jnt_qposadr[m.body_jntadr[root]] :][:7], qvel[m.body_dofadr[root] :][:6]
        elif key is not None and m.body_mocapid[root] >= 0:
            mocap = m.body_mocapid[root]
            pose = np.r_[m.key_mpos[key, 3 * mocap :][:3], m.key_mquat[key, 4 * mocap :][:4]]
        has_controls = key is not None and m.key_ctrl[key].any()
        joints = [
            {
                "position": float(np.clip(qpos[m.jnt_qposadr[joint]], *self._range(joint))),
                "velocity": float(qvel[m.jnt_dofadr[joint]]),
                "rest": self._drives.target(joint, m.key_ctrl[key]) if has_controls else None,
            }
            for joint in self._joints
        ]
        spin = rotation_of(pose[3:]) @ velocity[3:]
        motion = {"velocity": velocity[:3].tolist(), "angular_velocity": spin.tolist(), "joints": joints}
        return pose_json(pose[:3], pose[3:]) | motion


def _ends_of(model: Model, equality: int) -> list[tuple[int, Vector]]:
    """The two bodies of a `connect` or a `weld`, each with the points that it holds."""
    m = model.m
    subjects, data = (m.eq_obj1id[equality], m.eq_obj2id[equality]), m.eq_data[equality]
    is_weld = m.eq_type[equality] == mujoco.mjtEq.mjEQ_WELD
    if m.eq_objtype[equality] == mujoco.mjtObj.mjOBJ_SITE:
        frames = [(m.site_bodyid[site], m.site_pos[site], m.site_quat[site]) for site in subjects]
    elif is_weld:
        frames = [(subjects[0], data[3:6], data[6:10]), (subjects[1], data[:3], _UNTURNED)]
    else:
        frames = [(subjects[0], data[:3], _UNTURNED), (subjects[1], data[3:6], _UNTURNED)]
    points = _WELD_POINTS[: 3 if is_weld and data[10] else 1]  # a `torquescale` of 0 lets it turn
    return [(int(body), position + points @ rotation_of(turn).T) for body, position, turn in frames]


def close_loops(model: Model, trees: list[Tree], tree_of: dict[int, int]) -> None:
    m = model.m
    for equality in range(m.neq if model.is_on("EQUALITY") else 0):
        if not m.eq_active0[equality] or m.eq_type[equality] > mujoco.mjtEq.mjEQ_WELD.value:
            continue
        (body, points), (other, other_points) = sorted(
            _ends_of(model, equality), key=lambda end: not model.rigid_body(end[0])
        )
        if model.rigid_body(other) and tree_of[body] != tree_of[other]:
            model.lacks("equalities", model.name("equality", equality))
        elif model.rigid_body(body) != model.rigid_body(other):
            trees[tree_of[body]].hold(body, points, other, other_points)
