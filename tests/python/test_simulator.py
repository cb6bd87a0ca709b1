"""The Python API, on both back ends."""

import gc
import math
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import droves

BALL = {"name": "ball", "sphere": 0.1, "mass": 2.0, "position": [0, 0, 1]}


@pytest.fixture
def sim(quadruped, device):
    return droves.Simulator(quadruped, worlds=3, device=device)


def copy(array):
    return np.array(array)


@pytest.mark.parametrize(("precision", "dtype"), [("f32", np.float32), ("f64", np.float64)])
def test_arrays_have_their_shapes_and_types(quadruped, device, precision, dtype):
    sim = droves.Simulator(quadruped, worlds=3, device=device, precision=precision)
    links = len(sim.link_names)
    arrays = [sim.q, sim.v, sim.target, sim.force, sim.samples, sim.link_poses(), sim.contact_forces()]
    assert [array.shape for array in arrays] == [
        (3, 19),
        (3, 18),
        (3, 12),
        (3, 12),
        (3, 3),
        (3, links, 7),
        (3, links, 3),
    ]
    assert {array.dtype for array in arrays} == {np.dtype(dtype)}
    assert all(isinstance(array, np.ndarray if device == "cpu" else droves.DeviceArray) for array in arrays)
    assert (sim.status.shape, sim.status.dtype) == ((3,), np.int32)
    assert (sim.worlds, sim.precision, sim.timestep, sim.control_period) == (3, precision, 0.005, 4)
    assert sim.device == {"cpu": "cpu", "cuda": "cuda:0"}[device]


def test_names_lead_to_indices(sim):
    name = sim.joint_names[1]
    joint = sim.joint(name)
    assert (joint.name, joint.q_index, joint.v_index, joint.target_index) == (name, 8, 7, 1)
    assert joint.lower < sim.q[0, joint.q_index] < joint.upper
    assert repr(sim.joint(f"dog/{name}")) == repr(joint)
    assert sim.link_index(sim.link_names[4]) == 4
    assert [(body.name, body.q_index, body.v_index) for body in sim.free_bodies] == [("dog", 0, 0)]
    with pytest.raises(droves.InputError, match="elbow"):
        sim.joint("elbow")


def test_a_scene_without_joints_has_empty_arrays(device):
    sim = droves.Simulator({"objects": [BALL]}, worlds=2, device=device)
    sim.target = 0
    sim.step()
    assert copy(sim.target).shape == copy(sim.samples).shape == (2, 0)


# Configs.


def test_a_dict_may_hold_numpy_values_tuples_and_paths(repo, device, monkeypatch):
    monkeypatch.chdir(repo)
    robot = {
        "name": "true: 🐕",
        "urdf": Path("models/quadruped.urdf"),
        "position": np.array([1e-7, 2, 3]),
        "self_collision": np.False_,
        "joints": {"*": {"position": np.float32(0.25), "effort": math.inf}, "*calf*": {"position": -1}},
    }
    config = {"worlds": np.int64(2), "gravity": (0, 0, -1), "robots": (robot,)}
    sim = droves.Simulator(config, device=device, precision="f64")
    assert sim.q[1, [0, 1, 2, 7]].tolist() == [1e-7, 2, 3, 0.25]
    assert sim.free_bodies[0].name == "true: 🐕"
    assert sim.joint(sim.joint_names[0]).effort == math.inf


@pytest.mark.parametrize("overrides", [{"objects.ball.position": (4, 5, 6)}, ["objects.ball.position=[4, 5, 6]"]])
def test_overrides_change_the_config(overrides):
    assert droves.Simulator({"objects": [BALL]}, overrides=overrides).q[0, :3].tolist() == [4, 5, 6]


def test_doubts_become_warnings_at_the_callers_line(tmp_path):
    urdf = tmp_path / "needle.urdf"
    urdf.write_text("""<robot name="needle"><link name="body"><inertial><mass value="1"/>
        <inertia ixx="0.1" iyy="0.1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link></robot>""")
    with pytest.warns(droves.ConfigWarning, match="body") as caught:
        droves.Simulator({"robots": [{"urdf": urdf}]})
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"config": 3}, "a path or a dict"),
        ({"config": {"objects": [BALL], "gravty": [0, 0, 0]}}, "gravity"),
        ({"config": {"objects": [BALL | {"mass": {1}}]}}, r"objects\[0\].mass"),
        ({"config": {"objects": [BALL], "timestep": math.nan}}, "timestep"),
        ({"worlds": 0}, "worlds"),
        ({"worlds": 2.5}, "worlds"),
        ({"worlds": 2**70}, "worlds"),
        ({"seed": -1}, "seed"),
        ({"threads": -1}, "threads"),
        ({"device": "tpu"}, "tpu"),
        ({"precision": "f16"}, "f32 or f64"),
        ({"overrides": "timestep=1"}, "overrides"),
    ],
)
def test_bad_arguments_are_value_errors(arguments, expected):
    with pytest.raises(ValueError, match=expected) as raised:
        droves.Simulator(**{"config": {"objects": [BALL]}} | arguments)
    assert raised.type is droves.InputError


# State.


@pytest.mark.parametrize("name", ["q", "v", "target", "force"])
def test_every_way_of_writing_reaches_the_same_memory(sim, name):
    view = getattr(sim, name)
    values = np.arange(view.size).reshape(view.shape)
    setattr(sim, name, values)
    np.testing.assert_array_equal(view, values)
    getattr(sim, name)[:] = values[0].tolist()
    getattr(sim, name)[1, 2] += 5
    expected = np.tile(values[0], (3, 1))
    expected[1, 2] += 5
    np.testing.assert_array_equal(view, expected)


def test_steps_see_what_was_written(device):
    sim = droves.Simulator({"gravity": [0, 0, 0], "objects": [BALL]}, worlds=2, device=device, precision="f64")
    q = sim.q
    sim.q += [1, 0, 0, 0, 0, 0, 0]
    sim.v[1, 0] = 2
    sim.step(10)
    np.testing.assert_allclose(q[:, 0], [1, 1 + 2 * 10 * sim.timestep], rtol=1e-12)


@pytest.mark.parametrize("value", [np.zeros((2, 19)), np.zeros(18), None, "1", 1j, [[1], [1, 2]]])
def test_a_bad_assignment_changes_nothing(sim, value):
    before = copy(sim.q)
    with pytest.raises(droves.InputError, match=r"^q: "):
        sim.q = value
    np.testing.assert_array_equal(sim.q, before)


def test_a_misspelt_attribute_is_an_error(sim):
    with pytest.raises(AttributeError):
        sim.targets = 0


def test_views_outlive_the_simulator(quadruped, device):
    # Memory of this size goes back to the system when it is freed, so a dangling view would fault.
    sim = droves.Simulator(quadruped, worlds=20_000, device=device)
    view, expected = sim.q, copy(sim.q)
    del sim
    gc.collect()
    droves.Simulator(quadruped, worlds=20_000, device=device).q = 7
    np.testing.assert_array_equal(view, expected)


def test_samples_are_live_and_read_only(sim):
    friction = sim.sample_names.index("ground.friction")
    samples, first = sim.samples, copy(sim.samples)
    sim.reset()
    assert np.all(samples[:, friction] != first[:, friction])
    with pytest.raises(ValueError, match="read-only"):
        samples[0, 0] = 1


# Steps and resets.


def test_only_step_with_control_moves_the_targets(sim):
    rest = copy(sim.target)
    sim.step(4)
    np.testing.assert_array_equal(sim.target, rest)
    sim.step_with_control(4)
    assert 0 < np.abs(sim.target - rest).max() <= 0.25


@pytest.mark.parametrize("steps", [-1, 0.5, "4", None])
def test_a_bad_step_count_is_refused(sim, steps):
    with pytest.raises(droves.InputError, match="steps"):
        sim.step(steps)


def test_other_threads_run_during_a_long_step_and_ctrl_c_stops_it(sim):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can send the signal only if the step has released the interpreter.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    started = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            sim.step(10_000_000)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - started < 5
    sim.step()
    assert not np.any(sim.status)


def test_a_failed_world_shows_in_status_until_it_is_reset(sim):
    sim.force[1, 0] = np.nan
    sim.step()
    assert copy(sim.status).tolist() == [0, droves.Status.BAD_COMMAND, 0]
    sim.reset(sim.status != 0)
    sim.step()
    assert copy(sim.status).tolist() == [0, 0, 0]


@pytest.mark.parametrize("mask", [[False, True, False], np.array([0, 0, 1, 1, 0, 0], dtype=bool)[::2]])
def test_a_mask_resets_only_its_worlds(sim, mask):
    sim.force = 1
    sim.step(3)
    sim.reset(mask)
    assert np.any(sim.v, axis=1).tolist() == sim.force[:, 0].astype(bool).tolist() == [True, False, True]


@pytest.mark.parametrize("mask", [[0, 1, 2], [1], [], 1, True, [True, False], np.ones((3, 1), bool), np.ones(3)])
def test_what_could_be_indices_or_has_the_wrong_shape_is_no_mask(sim, mask):
    with pytest.raises(droves.InputError, match="mask: expected 3 booleans"):
        sim.reset(mask)


# Queries.


def test_queries_return_arrays_of_their_own_or_fill_out(sim):
    poses = sim.link_poses()
    sim.q[:, 0] = 5
    np.testing.assert_array_equal(sim.link_poses()[:, 0, 0], 5)
    np.testing.assert_array_equal(poses[:, 0, 0], 0)
    assert sim.link_poses(out=poses) is poses
    np.testing.assert_array_equal(poses[:, 0, 0], 5)

    forces = sim.contact_forces()
    sim.step(100)
    assert sim.contact_forces(out=forces) is forces
    assert np.all(forces[:, :, 2].sum(axis=1) > 0)


def test_an_out_that_cannot_be_filled_in_place_is_refused(sim):
    shape = sim.link_poses().shape
    read_only = np.zeros(shape, np.float32)
    read_only.flags.writeable = False
    unusable = [np.zeros(shape), np.zeros(shape, np.int8), np.zeros(shape[1:], np.float32), read_only]
    for out in [*unusable, np.zeros(shape, np.float32, order="F"), read_only.tolist()]:
        with pytest.raises(droves.InputError, match="out"):
            sim.link_poses(out=out)
