"""Draws frames into a viser scene."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import viser
from numpy.typing import NDArray
from viser.transforms import SO3

from droves import ConfigWarning, _core
from droves.view._source import Frame

_FORCE_COLOUR = (225, 30, 45)
_GHOST_COLOUR = (0.2, 0.75, 0.45, 0.35)
_GRAVITY = 9.81
_SHORTEST_ARROW, _LONGEST_ARROW = 0.01, 4.0  # in units of the subject's radius
_CAMERA_DIRECTION = np.array([0.62, -0.68, 0.39])
_CATCHING_UP = 0.2  # the share of its lag that a following camera makes up in each new frame


@dataclass(frozen=True)
class Style:
    """What the page's controls ask for."""

    visuals: bool
    collisions: bool
    forces: bool
    force_scale: float
    follow: int | None
    """The link that the camera follows."""


class _Link:
    """A link's frame with its meshes. These are made again when a world has another size, scale or variant."""

    def __init__(self, scene: viser.SceneApi, appearance: _core.Appearance, index: int) -> None:
        self._scene, self._appearance, self._index = scene, appearance, index
        self._shaping = appearance.shaping_samples(index)
        self._shape: list[float] | None = None
        self._layers: dict[str, viser.FrameHandle] = {}
        self._node = scene.add_frame(f"/world/links/{index}", show_axes=False)
        self._ghost: viser.FrameHandle | None = None
        self.centre = np.zeros(3)
        """Of its collision shapes, in its frame."""

    def show(self, frame: Frame, style: Style) -> None:
        pose = frame.poses[self._index]
        self._node.position, self._node.wxyz = pose[:3], pose[[6, 3, 4, 5]]
        if (shape := frame.samples[self._shaping].tolist()) != self._shape:
            self._shape = shape
            while self._layers:
                self._layers.popitem()[1].remove()
            if self._ghost is not None:
                self._ghost.remove()
                self._ghost = None
            self.centre = _box_around(self._meshes("collisions", frame)).mean(axis=0)
        for layer, wanted in (("visuals", style.visuals), ("collisions", style.collisions)):
            if wanted and layer not in self._layers:
                self._layers[layer] = _add_meshes(self._scene, f"{self._node.name}/{layer}", self._meshes(layer, frame))
            if layer in self._layers:
                self._layers[layer].visible = wanted
        if frame.ghost and (wanted_pose := frame.ghost.get(self._index)) is not None:
            if self._ghost is None:
                meshes = self._meshes("visuals", frame)
                self._ghost = _add_meshes(self._scene, f"/world/ghost/{self._index}", meshes, colour=_GHOST_COLOUR)
            self._ghost.position, self._ghost.wxyz = wanted_pose[:3], wanted_pose[[6, 3, 4, 5]]

    def corners(self, frame: Frame) -> NDArray[Any]:
        """Those of the box around it, in the world."""
        box = _box_around(self._meshes("visuals", frame))
        corners = np.stack(np.meshgrid(*box.T), axis=-1).reshape(-1, 3)
        pose = frame.poses[self._index]
        return np.asarray(SO3.from_quaternion_xyzw(pose[3:]) @ corners + pose[:3])

    def _meshes(self, layer: str, frame: Frame) -> list[_core.Mesh]:
        meshes_of = self._appearance.visual_meshes if layer == "visuals" else self._appearance.collision_meshes
        return meshes_of(self._index, frame.samples.tolist())


class Picture:
    """The cameras belong to the browsers. To follow a link, the world is moved the other way, which never lags."""

    def __init__(self, server: viser.ViserServer, config: _core.Config, first: Frame) -> None:
        self._scene = scene = server.scene
        appearance = _core.Appearance(config)
        for message in appearance.warnings:
            warnings.warn(message, ConfigWarning, stacklevel=4)
        self._world = scene.add_frame("/world", show_axes=False)
        self._links = [_Link(scene, appearance, index) for index in range(len(first.poses))]
        self._grid = _add_grid(scene) if appearance.has_plane else None
        _add_meshes(scene, "/world/terrain", appearance.terrain_meshes(), is_ground=True)

        bodies = _core.bodies(config)
        movers = [body for body in bodies if body.floating or not body.is_object] or bodies
        self._touching = np.array([link for body in movers for link in _links_of(body)])
        self._weight = _GRAVITY * sum(body.mass for body in movers) or 1.0
        self._subject = [link for body in [b for b in bodies if not b.is_object] or bodies for link in _links_of(body)]
        self._centre, self._radius = self._extent(first)
        self._aim(server.initial_camera)
        self._arrows = scene.add_arrows(
            "/world/forces",
            np.zeros((1, 2, 3)),
            _FORCE_COLOUR,
            shaft_radius=0.018 * self._radius,
            head_radius=0.045 * self._radius,
            head_length=0.1 * self._radius,
            visible=False,
        )
        self._last = first

    def show(self, frame: Frame, style: Style) -> None:
        if not np.isfinite(frame.poses).all():  # someone wrote a NaN into `q`; the next step will undo it
            frame = self._last
        for link in self._links:
            link.show(frame, style)
        self._show_forces(frame, style)
        self._move_centre(frame, style.follow)
        self._world.position = -self._centre
        if self._grid is not None:
            self._grid.position = np.array([*np.round(self._centre[:2]), 0])
        self._last = frame

    def _extent(self, frame: Frame) -> tuple[NDArray[Any], float]:
        """The centre and the radius of the robots, or if there are none, of the objects."""
        corners = np.vstack([self._links[link].corners(frame) for link in self._subject])
        low, high = corners.min(axis=0), corners.max(axis=0)
        return (low + high) / 2, max(float(np.linalg.norm(high - low)) / 2, 0.01)

    def _aim(self, camera: viser.InitialCameraConfig) -> None:
        camera.fov = np.radians(40)
        camera.near = self._radius / 50
        camera.position = 4 * self._radius * _CAMERA_DIRECTION
        camera.look_at = np.zeros(3)

    def _move_centre(self, frame: Frame, follow: int | None) -> None:
        if frame.world != self._last.world:
            self._centre = self._extent(frame)[0]
        if follow is None:
            return
        lag = frame.poses[follow, :3] - self._centre
        if np.linalg.norm(lag) > 2 * self._radius:
            self._centre = self._centre + lag
        elif not np.array_equal(frame.poses[follow], self._last.poses[follow]):
            self._centre = self._centre + _CATCHING_UP * lag

    def _show_forces(self, frame: Frame, style: Style) -> None:
        """At a scale of 1, the weight of all that can move is as long as the subject is wide."""
        arrows = np.nan_to_num(frame.forces[self._touching]) * (2 * style.force_scale / self._weight)
        lengths = np.linalg.norm(arrows, axis=1)
        drawn = lengths > _SHORTEST_ARROW
        self._arrows.visible = style.forces and bool(drawn.any())
        if not self._arrows.visible:
            return
        links = self._touching[drawn]
        arrows = arrows[drawn] * self._radius * np.minimum(1, _LONGEST_ARROW / lengths[drawn, None])
        rotations = SO3.from_quaternion_xyzw(frame.poses[links, 3:])
        starts = frame.poses[links, :3] + rotations @ np.array([self._links[link].centre for link in links])
        self._arrows.points = np.stack([starts, starts + arrows], axis=1).astype(np.float32)


def _links_of(body: _core.Body) -> range:
    return range(body.first_link, body.first_link + body.links)


def _box_around(meshes: list[_core.Mesh]) -> NDArray[Any]:
    """(2, 3): the least corner and the greatest."""
    vertices = np.vstack([mesh.vertices for mesh in meshes] or [np.zeros((1, 3))])
    return np.array([vertices.min(axis=0), vertices.max(axis=0)])


def _add_meshes(
    scene: viser.SceneApi,
    name: str,
    meshes: list[_core.Mesh],
    *,
    is_ground: bool = False,
    colour: tuple[float, ...] | None = None,
) -> viser.FrameHandle:
    group = scene.add_frame(name, show_axes=False)
    for index, mesh in enumerate(meshes):
        red, green, blue, opacity = colour or mesh.colour
        scene.add_mesh_simple(
            f"{name}/{index}",
            np.array(mesh.vertices),
            np.array(mesh.triangles),
            color=(round(255 * red), round(255 * green), round(255 * blue)),
            opacity=opacity if opacity < 1 else None,
            flat_shading=mesh.faceted,
            side="double" if mesh.faceted and not is_ground else "front",  # mesh files may be open, or wound either way
            cast_shadow=opacity == 1 and not is_ground,
            receive_shadow=is_ground or not mesh.faceted,  # a surface with two sides would speckle itself
        )
    return group


def _add_grid(scene: viser.SceneApi) -> viser.GridHandle:
    return scene.add_grid(
        "/world/ground",
        40,
        40,
        cell_size=0.25,
        section_size=1,
        cell_color=(205, 208, 212),
        section_color=(150, 154, 160),
        fade_distance=20,
        shadow_opacity=0.25,
    )
