"""Robots at random states, and a measure of agreement, for the tests of the dynamics queries."""

import numpy as np
from reference import random_states
from robots import FIXED, WITH_INERTIAS, urdf_of

import droves

OUR_MODELS = ["arm", "humanoid", "quadruped"]
ALL_ROBOTS = WITH_INERTIAS + OUR_MODELS
WORLDS = 7  # not a whole number of warps, whatever the size of a team


def robot_entry(request, name, armature=0.0):
    """The config's entry for a robot. Only the public ones need the shared folder."""
    if name in OUR_MODELS:
        path = request.getfixturevalue("repo") / "models" / f"{name}.urdf"
    else:
        path = urdf_of(request.getfixturevalue("shared"), name)
    base = "fixed" if name in [*FIXED, "arm"] else "floating"
    return {"name": name, "urdf": path, "base": base, "meshes": "skip", "joints": {"*": {"armature": armature}}}


def at_random_states(config, device="cpu", precision="f64", worlds=WORLDS):
    """A simulator whose states f32 can hold, so that they are the same on any device and in either precision."""
    sim = droves.Simulator(config, worlds, device=device, precision=precision)
    sim.q, sim.v = (values.astype(np.float32) for values in random_states(sim, np.random.default_rng(1)))
    return sim


def random_like(shape, seed=2):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32).astype(np.float64)


def assert_close(actual, expected, tolerance, what=""):
    """In each world, no entry differs by more than `tolerance` times the largest one."""
    actual, expected = np.asarray(actual, np.float64), np.asarray(expected, np.float64)
    assert actual.shape == expected.shape, what
    error, size = (np.abs(values).reshape(len(values), -1).max(axis=1) for values in (actual - expected, expected))
    assert (error <= tolerance * size).all(), f"{what}: errors {error} beside entries of up to {size}"
