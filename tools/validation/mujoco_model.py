"""Turns the droves configs of the cases into MuJoCo models. Solver, integrator and contact keep MuJoCo's defaults."""

import itertools
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from validation.engine import GRAVITY, TIMESTEP, Numbers, Scene, load

TILES_REACH = 4.0  # m from the origin, within which generated terrain is copied
STAIR_SPACING = 0.02  # m; a height field has no vertical faces, so risers become ramps of this width


def placement(part: Scene) -> dict[str, Any]:
    return {"pos": part.get("position", [0, 0, 0]), "quat": np.roll(part.get("orientation", [0, 0, 0, 1]), 1)}


def find_mesh(address: str, urdf: Path) -> Path:
    name = address.removeprefix("package://").removeprefix("file://")
    for folder in urdf.parents:
        if (folder / name).exists():
            return folder / name
    raise FileNotFoundError(f"{urdf}: cannot find the mesh {address} in any folder above this file")


def read_urdf(path: Path, *, meshes: bool = True) -> Any:
    """Without visuals, and with the paths of meshes spelt out, or without meshes."""
    robot = ElementTree.parse(path).getroot()
    for link in robot.findall("link"):
        for shape in link.findall("visual") + ([] if meshes else link.findall("collision/geometry/mesh/../..")):
            link.remove(shape)
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(find_mesh(mesh.attrib["filename"], path)))
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.compiler.fusestatic = False
    spec.strippath = False
    return spec


def matching(by_pattern: Scene, name: str) -> Scene:
    matches = [settings for pattern, settings in by_pattern.items() if fnmatchcase(name, pattern)]
    return {key: value for settings in matches for key, value in settings.items()}


def joint_settings(robot: Scene, name: str) -> Scene:
    return matching(robot.get("joints", {}), name)


def add_drives(spec: Any, robot: Scene) -> None:
    """kd becomes the joint's damping, which MuJoCo's default integrator takes implicitly, as droves does."""
    for joint in spec.joints:
        settings = joint_settings(robot, joint.name)
        joint.armature = settings.get("armature", 0)
        joint.damping[0] = settings.get("damping", joint.damping[0]) + settings.get("kd", 0)
        drive = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        drive.set_to_position(kp=settings.get("kp", 0))


def add_equalities(spec: Any, robot: Scene) -> None:
    """Mimics, and loops, whose points are the origins of their links."""
    for joint in ElementTree.parse(robot["urdf"]).findall("joint[mimic]"):
        follower, leader = joint.attrib["name"], joint.findall("mimic")[0].attrib["joint"]
        if not any(equality.name1 == follower for equality in spec.equalities):
            mimic = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
            mimic.data[:5] = [0, 1, 0, 0, 0]
    for loop in robot.get("loops", []):
        kinds = {"type": mujoco.mjtEq.mjEQ_CONNECT, "objtype": mujoco.mjtObj.mjOBJ_BODY}
        spec.add_equality(name1=loop["link"], name2=loop["to"], **kinds).data[:6] = 0


def exclude_fixed_base(spec: Any) -> None:
    """MuJoCo lets a link collide with its parent if that is fixed to the world, and droves does not."""
    fixed = [body for body in spec.worldbody.bodies if not body.joints]
    while fixed:
        parent = fixed.pop()
        for child in parent.bodies:
            if not child.joints:
                fixed.append(child)
            elif parent.geoms:
                spec.add_exclude(bodyname1=parent.name, bodyname2=child.name)


def change_links(spec: Any, robot: Scene) -> None:
    """Masses, and spheres and capsules in the place of a link's own shapes."""
    for body in spec.bodies[1:]:
        settings = matching(robot.get("links", {}), body.name)
        if "mass" in settings:
            factor = settings["mass"] / body.mass
            body.mass, body.inertia, body.fullinertia = (
                factor * x for x in (body.mass, body.inertia, body.fullinertia)
            )
        for geom in list(body.geoms) if "shapes" in settings else []:
            spec.delete(geom)
        for shape in settings.get("shapes", []):
            radius, length = shape.get("capsule") or (shape["sphere"], 0)
            kind = mujoco.mjtGeom.mjGEOM_CAPSULE if length else mujoco.mjtGeom.mjGEOM_SPHERE
            body.add_geom(type=kind, size=[radius, length / 2, 0], mass=0, **placement(shape))


def robot_spec(robot: Scene) -> Any:
    spec = read_urdf(robot["urdf"], meshes=robot.get("meshes") != "skip")
    add_drives(spec, robot)
    add_equalities(spec, robot)
    change_links(spec, robot)
    for geom in spec.geoms:
        geom.conaffinity = int(robot.get("self_collision", True))
        if robot.get("cylinders") == "capsule" and geom.type == mujoco.mjtGeom.mjGEOM_CYLINDER:
            geom.type = mujoco.mjtGeom.mjGEOM_CAPSULE
    for body in spec.bodies[1:]:
        body.gravcomp = robot.get("gravity_compensation", 0)
    root = spec.worldbody.first_body()
    root.quat = placement(robot)["quat"]
    if robot.get("base") == "floating":
        root.add_freejoint()
    exclude_fixed_base(spec)
    return spec


def add_object(spec: Any, part: Scene) -> None:
    body = spec.worldbody.add_body(name=part["name"], **placement(part))
    if not part.get("fixed"):
        body.add_freejoint()
    if "box" in part:
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=np.asarray(part["box"]) / 2)
    elif "cylinder" in part:
        radius, height = part["cylinder"]
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[radius, height / 2, 0])
    else:
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[part["sphere"], 0, 0])
    if "mass" in part:
        geom.mass = part["mass"]
    set_friction(geom, part)


def set_friction(geom: Any, surface: Scene) -> None:
    """With priority, as a side that sets no friction takes the other's."""
    if "friction" in surface:
        geom.friction[0], geom.priority = surface["friction"], 1
        geom.condim = 3 if surface["friction"] > 0 else 1


def terrain_heights(scene: Scene) -> tuple[Numbers, float]:
    """A square grid of corners about the origin, and half its side."""
    terrain = scene["terrain"]
    if "heights" in terrain:
        return terrain["heights"], terrain["cell"] * (len(terrain["heights"]) - 1) / 2
    spacing = STAIR_SPACING if terrain["tiles"][0]["type"] == "stairs" else 0.1
    line = np.linspace(-TILES_REACH, TILES_REACH, round(2 * TILES_REACH / spacing) + 1)
    return load(scene).ground_height(np.stack(np.meshgrid(line, line), axis=-1)), TILES_REACH


def add_ground(spec: Any, scene: Scene) -> None:
    if "terrain" in scene:
        heights, reach = terrain_heights(scene)
        size = [reach, reach, np.ptp(heights), 0.1]
        spec.add_hfield(name="terrain", size=size, nrow=len(heights), ncol=len(heights), userdata=heights.ravel())
        kind = mujoco.mjtGeom.mjGEOM_HFIELD
        geom = spec.worldbody.add_geom(type=kind, hfieldname="terrain", pos=[0, 0, heights.min()])
    else:
        geom = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    set_friction(geom, scene["ground"])


def exclude_listed(spec: Any, scene: Scene) -> None:
    for names in itertools.permutations([body.name for body in spec.bodies[1:]], 2):
        if any(all(map(fnmatchcase, names, patterns)) for patterns in scene.get("collisions", {}).get("exclude", [])):
            spec.add_exclude(bodyname1=names[0], bodyname2=names[1])


def scene_spec(scene: Scene) -> Any:
    """For a scene of at most one robot, and of boxes, cylinders and spheres."""
    spec = robot_spec(*scene["robots"]) if "robots" in scene else mujoco.MjSpec()
    spec.option.timestep = scene.get("timestep", TIMESTEP)
    spec.option.gravity = scene.get("gravity", [0, 0, -GRAVITY])
    if "ground" in scene:
        add_ground(spec, scene)
    for part in scene.get("objects", []):
        add_object(spec, part)
    exclude_listed(spec, scene)
    return spec


def solid_ancestor(model: Any, body: int) -> int:
    """The nearest one whose rigid body has shapes, or else the root."""
    solid = set(model.body_weldid[model.geom_bodyid])
    parent = int(model.body_parentid[body])
    while model.body_weldid[parent] not in solid and model.body_parentid[parent] != 0:
        parent = int(model.body_parentid[parent])
    return parent


def exclude_own_pairs(spec: Any, scene: Scene) -> None:
    """As in droves, a robot's links do not collide if a joint or a loop ties them, or if they overlap at the start."""
    (robot,) = scene["robots"]
    model = spec.copy().compile()
    data = mujoco.MjData(model)
    for joint in map(model.joint, model.actuator_trnid[:, 0]):
        data.qpos[joint.qposadr] = joint_settings(robot, joint.name).get("position", 0)
    mujoco.mj_fwdPosition(model, data)
    objects = {part["name"] for part in scene.get("objects", [])}
    links = [body for body in range(1, model.nbody) if model.body(body).name not in objects]
    rigid = model.body_weldid
    tied = [(body, solid_ancestor(model, body)) for body in links]
    tied += [(model.body(loop["link"]).id, model.body(loop["to"]).id) for loop in robot.get("loops", [])]
    neighbours = {frozenset(rigid[list(pair)]) for pair in tied}
    overlapping = {frozenset(model.geom_bodyid[contact.geom]) for contact in data.contact if contact.dist < 0}
    for pair in itertools.combinations(links, 2):
        if frozenset(rigid[list(pair)]) in neighbours or frozenset(pair) in overlapping:
            spec.add_exclude(bodyname1=model.body(pair[0]).name, bodyname2=model.body(pair[1]).name)


def build(scene: Scene) -> Any:
    spec = scene_spec(scene)
    if "robots" in scene:
        exclude_own_pairs(spec, scene)
    return spec.compile()
