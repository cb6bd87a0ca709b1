"""The geoms of an MJCF model, as collision shapes and as visuals."""

import base64
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from droves._helpers import Json
from droves._helpers.mjcf_model import Model, Vector, pose_json, rotation_of

_Type = mujoco.mjtGeom
_PLANE_SIZE = 100.0  # of the box that stands for a plane other than the ground [m]
_PLANE_DEPTH = 2.0
_VISIBLE_GROUPS = range(3)


def _height_field(heights: Vector, size: Vector) -> tuple[Vector, NDArray[np.int64]]:
    """Its surface, with the same diagonals as in MuJoCo, and the walls down to its base."""
    rows, columns = heights.shape
    x, y = np.meshgrid(np.linspace(-size[0], size[0], columns), np.linspace(-size[1], size[1], rows))
    top = np.stack([x, y, heights * size[2]], axis=-1).reshape(-1, 3)
    index = np.arange(rows * columns).reshape(rows, columns)
    rim = np.concatenate([index[0, :-1], index[:-1, -1], index[-1, :0:-1], index[:0:-1, 0]])
    base = len(top) + np.arange(len(rim))
    quads = np.concatenate(
        [
            np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4),
            np.stack([base, np.roll(base, -1), np.roll(rim, -1), rim], axis=-1),
        ]
    )
    vertices = np.concatenate([top, top[rim] * [1, 1, 0] - [0, 0, size[3]]])
    return vertices, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])


def _friction(coefficients: Vector) -> list[float]:
    return [float(coefficient) for coefficient in coefficients]


def _packed(rows: NDArray[Any], layout: str) -> str:
    """As decimals, a robot's meshes would take longer to write and to read than to compile."""
    return base64.b64encode(rows.astype(layout).tobytes()).decode()


class Geoms:
    def __init__(self, model: Model, *, with_visuals: bool) -> None:
        self._model, self._m, self._with_visuals = model, model.m, with_visuals
        self._mesh_numbers: dict[tuple[bool, int], int] = {}
        self.meshes: list[Json] = []
        m = model.m
        masked = np.flatnonzero(m.geom_contype | m.geom_conaffinity)
        self._colliding = {*masked, *m.pair_geom1, *m.pair_geom2} if model.is_on("CONTACT") else set()
        self._ground = next(filter(self._is_floor, sorted(self._colliding)), None)
        for geom in self._colliding:
            if np.any(model.optional("geom_adhesion", geom)) or np.any(model.optional("geom_surfacevel", geom)):
                model.lacks("surface_effects", model.name("geom", geom))

    def contacts(self) -> Json:
        """All that concerns more than one body."""
        m = self._m
        added = [
            {
                "geoms": [int(m.pair_geom1[pair]), int(m.pair_geom2[pair])],
                "friction": _friction(m.pair_friction[pair, [0, 2, 3]] * (m.pair_dim[pair] >= np.array([3, 4, 6]))),
            }
            for pair in range(m.npair)
        ]
        return {
            "ground": None if self._ground is None else self._contact(self._ground),
            "added_pairs": added,
            "excluded_bodies": [list(divmod(int(signature), 1 << 16)) for signature in m.exclude_signature],
        }

    def of_body(self, body: int) -> Json:
        m = self._m
        own = [g for g in range(m.body_geomadr[body], m.body_geomadr[body] + m.body_geomnum[body]) if g != self._ground]
        seen = [g for g in own if self._with_visuals and m.geom_group[g] in _VISIBLE_GROUPS and self._colour(g)[3] > 0]
        return {
            "shapes": [self._shape(g, is_visual=False) | self._contact(g) for g in own if g in self._colliding],
            "visuals": [self._shape(g, is_visual=True) | {"colour": self._colour(g)} for g in seen],
        }

    def _is_floor(self, geom: int) -> bool:
        m, data = self._m, self._model.data
        is_level = data.geom_xpos[geom, 2] == 0 and data.geom_xmat[geom, 8] > 1 - 1e-12
        is_mocap = m.body_mocapid[m.body_rootid[m.geom_bodyid[geom]]] >= 0
        return bool(m.geom_type[geom] == _Type.mjGEOM_PLANE and is_level and not is_mocap)

    def _colour(self, geom: int) -> list[float]:
        m = self._m
        has_material = m.geom_matid[geom] >= 0 and np.array_equal(m.geom_rgba[geom], [0.5, 0.5, 0.5, 1])
        return list(map(float, m.mat_rgba[m.geom_matid[geom]] if has_material else m.geom_rgba[geom]))

    def _contact(self, geom: int) -> Json:
        m = self._m
        return {
            "geom": int(geom),
            "body": int(m.geom_bodyid[geom]),
            "contype": int(m.geom_contype[geom]) & 0xFFFFFFFF,
            "conaffinity": int(m.geom_conaffinity[geom]) & 0xFFFFFFFF,
            "priority": int(m.geom_priority[geom]),
            "condim": int(m.geom_condim[geom]),
            "friction": _friction(m.geom_friction[geom]),
        }

    def _shape(self, geom: int, *, is_visual: bool) -> Json:
        m = self._m
        kind = _Type(m.geom_type[geom]).name.removeprefix("mjGEOM_").lower()
        position, size = m.geom_pos[geom], 2 * m.geom_size[geom]
        if kind in ("mesh", "sdf", "hfield"):
            return {"kind": "mesh", "mesh": self._mesh(geom, kind), **pose_json(position, m.geom_quat[geom])}
        if kind == "plane":
            drawn = np.where(size > 0, size, _PLANE_SIZE)
            kind, size = "box", np.array([*drawn[:2], 1e-3] if is_visual else [_PLANE_SIZE, _PLANE_SIZE, _PLANE_DEPTH])
            position = position - rotation_of(m.geom_quat[geom])[:, 2] * size[2] / 2
        elif kind not in ("box", "ellipsoid"):
            size = np.array([size[0] / 2, 0 if kind == "sphere" else size[1], 0])
        return {"kind": kind, "size": size.tolist(), **pose_json(position, m.geom_quat[geom])}

    def _mesh(self, geom: int, kind: str) -> int:
        m, asset, is_field = self._m, int(self._m.geom_dataid[geom]), kind == "hfield"
        if (is_field, asset) not in self._mesh_numbers:
            self._mesh_numbers[is_field, asset] = len(self.meshes)
            if is_field:
                vertices, faces = _height_field(m.hfield(asset).data.astype(float), m.hfield_size[asset])
            else:
                vertices = m.mesh_vert[m.mesh_vertadr[asset] :][: m.mesh_vertnum[asset]]
                faces = m.mesh_face[m.mesh_faceadr[asset] :][: m.mesh_facenum[asset]]
            self.meshes.append(
                {
                    "name": self._model.name("hfield" if is_field else "mesh", asset),
                    "is_surface": is_field,
                    "vertices": _packed(vertices, "<f8"),
                    "faces": _packed(faces, "<u4"),
                }
            )
        return self._mesh_numbers[is_field, asset]
