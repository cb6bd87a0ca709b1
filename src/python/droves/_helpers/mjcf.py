"""Compiles an MJCF file with MuJoCo, and describes the result in the terms of droves."""

from pathlib import Path

from droves._helpers import Json
from droves._helpers.mjcf_couplings import Couplings
from droves._helpers.mjcf_drives import Drives
from droves._helpers.mjcf_geoms import Geoms
from droves._helpers.mjcf_model import Model
from droves._helpers.mjcf_trees import Tree, close_loops, group_bodies


def _note_what_it_lacks(model: Model) -> None:
    m = model.m
    for option in ("density", "viscosity"):
        if getattr(m.opt, option) > 0:
            model.lacks("fluids", option)
    for flex in range(m.nflex):
        model.lacks("flexes", model.name("flex", flex))
    for plugin in set(range(m.nplugin)) - {*m.geom_plugin, *m.actuator_plugin}:
        model.lacks("plugins", model.name("plugin", plugin))


def answer(request: Json) -> Json:
    """A converted model, as `docs/mjcf.md` describes it, with the `files` that it came from."""
    file, with_visuals = request["file"], request["visuals"]
    model = Model(file, with_visuals=with_visuals)
    m = model.m
    groups = group_bodies(model)
    tree_of = {body: tree for tree, bodies in enumerate(groups) for body in bodies}
    geoms, couplings = Geoms(model, with_visuals=with_visuals), Couplings(model, tree_of)
    drives = Drives(model, couplings)
    trees = [Tree(model, geoms, couplings, drives, bodies) for bodies in groups]
    close_loops(model, trees, tree_of)
    _note_what_it_lacks(model)
    name = m.names[: m.names.index(0)].decode()
    return geoms.contacts() | {
        "format": "droves model",
        "version": 1,
        "name": Path(file).stem if name in ("", "MuJoCo Model") else name,
        "timestep": float(m.opt.timestep),
        "gravity": (m.opt.gravity * model.is_on("GRAVITY") + 0.0).tolist(),
        "keyframes": [model.name("key", key) for key in range(m.nkey)],
        "trees": [tree.json() for tree in trees if not tree.is_empty],
        "meshes": geoms.meshes,
        "unsupported": model.unsupported,
        "warnings": model.warnings,
        "files": model.files,
    }
