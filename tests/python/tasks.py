"""Small tasks for tests."""

from pathlib import Path

import numpy as np
import yaml

import droves

CONFIGS = Path(__file__).resolve().parents[2] / "configs"


def scene_of(name):
    """One of our configs as a dict, without its task and its draws."""
    config = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())
    config["robots"][0]["urdf"] = CONFIGS / config["robots"][0]["urdf"]
    return {
        key: value
        for key, value in config.items()
        if key not in ("task", "randomize", "success", "metrics", "early_stop")
    }


def make_env(device="cpu", worlds=4, *, scene="walk", extra=None, terms=None, precision="f32", seed=0, **task):
    """`task` adds to or replaces the least that a task must have."""
    least = {"actions": {"position": {"scale": 0.25}}, "observations": {"policy": {"terms": {"joint_position": None}}}}
    config = {**scene_of(scene), **(extra or {}), "task": {**least, **task}}
    return droves.Env(config, worlds, device=device, precision=precision, seed=seed, terms=terms)


def observing(*names, **settings):
    return {"policy": {"terms": dict.fromkeys(names), **settings}}


def random_actions(env, count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, env.worlds, env.action_size))


def idle(env, count=1):
    for _ in range(count):
        env.step(np.zeros((env.worlds, env.action_size)))


def host(array):
    return np.array(array, np.float64)


def link_velocities(sim, links):
    """(worlds, links, 6), in world axes."""
    return np.stack([(host(sim.jacobian(link)) @ host(sim.v)[..., None])[..., 0] for link in links], 1)


def outputs_over(env, actions):
    """All that some steps give, in one array."""
    rows = []
    for action in actions:
        seen, *others = env.step(action)
        rows += [host(each).ravel() for each in (*seen.values(), *others, env.commands, env.sim.q)]
    return np.concatenate(rows)


def assert_goes_on_after_a_restore(env, fresh, steps=30):
    """`fresh` is an Env of the same task that has done something else."""
    state, actions = env.sim.save(), random_actions(env, steps, seed=5)
    expected = outputs_over(env, actions)
    fresh.sim.restore(state)
    np.testing.assert_array_equal(outputs_over(fresh, actions), expected)
