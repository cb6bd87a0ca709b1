"""A compiled MuJoCo model, and a list of what in it cannot be simulated."""

import os
import warnings
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from droves._helpers import FileError, Json

Vector = NDArray[np.float64]


def _leave_out_visuals(spec: Any) -> None:
    """Meshes that only a viewer needs take most of the time to compile."""
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    takes_inertias = spec.compiler.inertiafromgeom != mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    for geom in spec.geoms:
        weighs = geom.density > 0 if np.isnan(geom.mass) else geom.mass > 0
        matters = geom.contype or geom.conaffinity or geom.name in paired
        if geom.meshname and not matters and (not weighs or (geom.parent.explicitinertial and takes_inertias)):
            spec.delete(geom)
    used = {geom.meshname for geom in spec.geoms} | {getattr(site, "meshname", "") for site in spec.sites}
    for mesh in spec.meshes:
        if mesh.name and mesh.name not in used:
            spec.delete(mesh)


def pose_json(position: Vector, wxyz: Vector) -> Json:
    return {"position": np.asarray(position).tolist(), "orientation": np.roll(wxyz, -1).tolist()}


def rotation_of(wxyz: Vector) -> Vector:
    matrix = np.zeros(9)
    mujoco.mju_quat2Mat(matrix, np.asarray(wxyz) / np.linalg.norm(wxyz))
    return matrix.reshape(3, 3)


class Model:
    def __init__(self, file: str, *, with_visuals: bool) -> None:
        self.warnings: list[str] = []
        mujoco.set_mju_user_warning(self.warnings.append)
        text = Path(file).read_bytes()
        if b"\0" in text:
            raise FileError("MuJoCo reads only XML in UTF-8; save it so")
        try:
            # MuJoCo knows the format by the ending of a name.
            spec = mujoco.MjSpec.from_file(f"{file}.xml", include={f"{file}.xml": text})
            for reader in (*spec.sensors, *spec.tuples, *spec.skins):
                spec.delete(reader)
            if not with_visuals:
                _leave_out_visuals(spec)
            with warnings.catch_warnings(record=True) as caught:
                self.m = spec.compile()
            self.warnings += [str(warning.message) for warning in caught if "deprecated" not in str(warning.message)]
            self.files = sorted(filter(os.path.isfile, mujoco.mju_getXMLDependencies(file)))
        except (ValueError, mujoco.FatalError) as error:
            raise FileError(f"MuJoCo cannot compile it: {error}") from error
        self.data = mujoco.MjData(self.m)
        mujoco.mj_kinematics(self.m, self.data)
        self.unsupported: dict[str, list[str]] = {}

    def name(self, kind: str, index: int) -> str:
        """What has no name gets its kind and its number."""
        given = mujoco.mj_id2name(self.m, getattr(mujoco.mjtObj, f"mjOBJ_{kind.upper()}"), int(index))
        return str(given or f"{kind}{index}")

    def lacks(self, feature: str, name: str) -> None:
        """Notes a thing that is left out. `feature` is the word with which users accept that."""
        names = self.unsupported.setdefault(feature, [])
        if name not in names:
            names.append(name)

    def is_on(self, flag: str) -> bool:
        flags = int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}"))
        if flag in ("CONTACT", "EQUALITY", "FRICTIONLOSS", "LIMIT"):
            flags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
        return not self.m.opt.disableflags & flags

    def optional(self, array: str, index: int) -> Any:
        """An entry of an array that only newer versions of MuJoCo have, or else 0."""
        return getattr(self.m, array)[index] if hasattr(self.m, array) else 0

    def is_scalar(self, joint: int) -> bool:
        return self.m.jnt_type[joint] in (mujoco.mjtJoint.mjJNT_HINGE.value, mujoco.mjtJoint.mjJNT_SLIDE.value)

    def joints_of(self, body: int) -> range:
        return range(self.m.body_jntadr[body], self.m.body_jntadr[body] + self.m.body_jntnum[body])

    def is_free(self, body: int) -> bool:
        return any(self.m.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE for joint in self.joints_of(body))

    def rigid_body(self, body: int) -> int:
        """The nearest body, from this one up, that can move against its parent; 0 if it is fixed."""
        while body and not (self.is_free(body) or any(map(self.is_scalar, self.joints_of(body)))):
            body = self.m.body_parentid[body]
        return int(body)
