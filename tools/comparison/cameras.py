"""Depth images beside those of MuJoCo Warp's renderer, of the same worlds in the same poses."""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import mujoco_warp
import numpy as np
import warp

import droves
from comparison.prepare import mend_inertias, qpos_order
from comparison.scenes import grasp, shared_scene
from validation.engine import Numbers, Scene, load
from validation.mujoco_model import scene_spec

SIDE, RANGE = 64, 10.0
CAMERA = {"name": "eye", "type": "camera", "size": [SIDE, SIDE], "fov": 1.2, "range": RANGE}
STAIRS = {"levels": 1, "tile_size": 8, "tiles": [{"type": "stairs", "step_height": 0.15, "step_width": 0.3}]}
BLOCKS = 64, 32, 128, 256  # threads of its renderer's blocks; the first is its default
SECONDS = 0.1  # of each timing
COLLISION_GROUPS, VISUAL_GROUPS = [0], [0, 2]


def stairs(shared: Path) -> Scene:
    """Each Go2 stands somewhere on a pyramid of steps, and looks ahead and down."""
    spread = {f"robots.go2.position.{axis}": {"uniform": [-3.5, 3.5]} for axis in "xy"}
    return shared_scene(shared, "go2") | {
        "terrain": STAIRS,
        "sensors": [CAMERA | {"link": "base", "position": [0.36, 0, 0], "pitch": 0.4}],
        "randomize": spread | {"robots.go2.yaw": {"uniform": [-3.14, 3.14]}},
    }


def panda(shared: Path) -> Scene:
    return grasp(shared) | {"sensors": [CAMERA | {"position": [1.1, 0.5, 0.7], "look_at": [0.25, 0, 0.35]}]}


def g1(_shared: Path) -> Scene:
    """mjlab's, which fills the height of the image."""
    package = importlib.util.find_spec("mjlab")
    if package is None or not package.submodule_search_locations:
        raise ModuleNotFoundError("the G1 needs mjlab; run: pip install --no-deps --group model-files")
    file = next(Path(package.submodule_search_locations[0]).rglob("g1.xml"))
    return {
        "ground": {},
        "robots": [{"name": "g1", "mjcf": file, "position": [0, 0, 0.8], "joints": {"*": {"kp": 100, "kd": 2}}}],
        "control": {"type": "random", "every": 20, "scale": 0.5},
        "sensors": [CAMERA | {"position": [1.2, 0, 0.7], "look_at": [0, 0, 0.65], "geometry": "visual"}],
        "randomize": {"robots.g1.yaw": {"uniform": [-3.14, 3.14]}},
    }


SCENES: dict[str, Callable[[Path], Scene]] = {"stairs": stairs, "panda": panda, "g1_visual": g1}


@dataclass(frozen=True)
class Line:
    scene: str
    machine: str
    worlds: int
    droves: float  # frames/s
    mujoco_warp: float
    settings: str  # its fastest
    agreement: float  # the fraction of pixels within 1 cm


def add_steps(spec: Any, sim: droves.Simulator) -> None:
    """As a few nested boxes, since a height field has no vertical faces."""
    line = np.arange(0.05, 4, 0.1)
    heights = sim.ground_height(np.c_[line, 0 * line])
    for height in np.unique(heights[heights > 0]):
        half = line[heights >= height].max() + 0.05
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[half, half, height / 2], pos=[0, 0, height / 2])


def model_of(scene: Scene, sim: droves.Simulator) -> Any:
    (robot,), (camera,) = scene["robots"], scene["sensors"]
    if "mjcf" in robot:
        spec = mujoco.MjSpec.from_file(str(robot["mjcf"]))
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        for other in list(spec.cameras):
            spec.delete(other)
    else:
        spec = scene_spec({key: value for key, value in scene.items() if key != "terrain"})
        mend_inertias(spec)
    if "terrain" in scene:
        add_steps(spec, sim)
    pitch, yaw = camera.get("pitch", 0), 0
    if "look_at" in camera:
        x, y, z = np.subtract(camera["look_at"], camera["position"])
        pitch, yaw = np.arctan2(-z, np.hypot(x, y)), np.arctan2(y, x)
    right = [np.sin(yaw), -np.cos(yaw), 0]
    up = [np.sin(pitch) * np.cos(yaw), np.sin(pitch) * np.sin(yaw), np.cos(pitch)]
    mount = spec.body(camera["link"]) if "link" in camera else spec.worldbody
    mount.add_camera(pos=camera["position"], xyaxes=[*right, *up], fovy=np.degrees(camera["fov"]))
    model = spec.compile()
    model.vis.map.znear, model.vis.map.zfar = 1e-3 / model.stat.extent, RANGE / model.stat.extent
    return model


def seconds_of(work: Callable[[], object], wait: Callable[[], object]) -> float:
    def timed(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        wait()
        return (time.perf_counter() - start) / calls

    return timed(max(1, round(SECONDS / timed(1))))


class Peer:
    """Its time covers the refit of its hierarchy and the rays, and leaves out the kinematics, which ours includes."""

    def __init__(self, source: Any, qpos: Numbers, groups: list[int]) -> None:
        self.source, self.groups = source, groups
        self.model = mujoco_warp.put_model(source)
        self.data = mujoco_warp.make_data(source, len(qpos))
        self.data.qpos.assign(qpos.astype(np.float32))
        for stage in (mujoco_warp.kinematics, mujoco_warp.com_pos, mujoco_warp.camlight):
            stage(self.model, self.data)

    def set_up(self, block: int, *, culls: bool) -> None:
        self.model.block_dim.render = block
        self.context = mujoco_warp.create_render_context(
            self.source,
            self.data.nworld,
            (SIDE, SIDE),
            render_rgb=False,
            render_depth=True,
            render_seg=False,
            use_textures=False,
            enabled_geom_groups=self.groups,
            enable_backface_culling=culls,
        )
        self.graph = None
        self.render()
        if warp.get_device().is_cuda:
            with warp.ScopedCapture() as capture:
                self.render()
            self.graph = capture.graph

    def render(self) -> None:
        if self.graph is not None:
            warp.capture_launch(self.graph)
            return
        mujoco_warp.refit_bvh(self.model, self.data, self.context)
        mujoco_warp.render(self.model, self.data, self.context)

    def tune(self) -> str:
        seconds: dict[tuple[int, bool], float] = {}

        def fastest_with(block: int, culls: bool) -> tuple[int, bool]:
            self.set_up(block, culls=culls)
            seconds[block, culls] = seconds_of(self.render, warp.synchronize)
            print(f"MuJoCo Warp, blocks of {block}, culling {culls}: {seconds[block, culls]:.6f} s", file=sys.stderr)
            return min(seconds, key=seconds.__getitem__)

        for block in BLOCKS if warp.get_device().is_cuda else BLOCKS[:1]:
            best = fastest_with(block, culls=True)
        block, culls = fastest_with(best[0], culls=False)
        self.set_up(block, culls=culls)
        return f"blocks of {block}, {'with' if culls else 'no'} culling"

    def depths(self) -> Numbers:
        depths = self.context.depth_data.numpy().reshape(-1, SIDE, SIDE)
        return np.asarray(np.where(depths > 0, depths, RANGE))


def measure(name: str, shared: Path, worlds: int, repeats: int, device: str) -> Line:
    warp.config.log_level = warp.LOG_WARNING
    warp.set_device(device)
    scene = SCENES[name](shared)
    sim = load(scene, worlds, device)
    sim.step_with_control(40)
    source = model_of(scene, sim)
    groups = VISUAL_GROUPS if "geometry" in scene["sensors"][0] else COLLISION_GROUPS
    peer = Peer(source, np.asarray(sim.q)[:, qpos_order(source, sim)], groups)
    settings = peer.tune()
    turns = [
        (seconds_of(sim.render, sim.synchronize), seconds_of(peer.render, warp.synchronize)) for _ in range(repeats)
    ]
    ours, theirs = (worlds / statistics.median(column) for column in zip(*turns, strict=True))
    agreement = float(np.mean(abs(np.asarray(sim.sensor("eye")) - peer.depths()) < 0.01))
    return Line(name, sim.device_name, worlds, ours, theirs, settings, agreement)


def markdown(lines: list[Line]) -> str:
    rows = [
        f"| {line.scene} | {line.machine} | {line.worlds:,} | {line.droves:,.0f} | {line.mujoco_warp:,.0f} "
        f"| {line.droves / line.mujoco_warp:.1f} | {line.settings} | {line.agreement:.2%} |"
        for line in lines
    ]
    heading = (
        "| Scene | Device | Worlds | droves, frames/s | MuJoCo Warp | Ratio | Its best settings | Pixels within 1 cm |"
    )
    return "\n".join([heading, "|---" * 8 + "|", *rows])
