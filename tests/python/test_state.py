"""Saved states, writable parameters and whole sequences of actions."""

import numpy as np
import pytest
from tasks import CONFIGS

import droves

# Every kind of memory that a world can have.
REMEMBERING = {
    "sensors": [
        {"name": "imu", "type": "imu", "link": "trunk", "noise": 0.1, "bias": 0.1, "delay": 0.015},
        {"name": "air", "type": "air_time", "links": "*foot"},
    ],
    "randomize.robots.dog.delay": {"uniform": [0, 0.02]},
    "parameters": {"kp": "robots.dog.joints.*.kp"},
}


@pytest.fixture
def make(quadruped, device):
    def made(worlds=6, overrides=REMEMBERING, **options):
        return droves.Simulator(quadruped, worlds, **{"device": device, **options}, overrides=overrides)

    return made


def future(sim, resets=False):
    sim.step_with_control(7)
    if resets:
        sim.reset()
    sim.step_with_control(30)
    seen = (sim.q, sim.v, sim.target, sim.samples, sim.contact_forces(), sim.sensor("imu"), sim.sensor("air"))
    return np.concatenate([np.array(array).reshape(sim.worlds, -1) for array in seen], 1)


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("resets", [False, True])
def test_a_restored_state_repeats_its_future(make, precision, resets, tmp_path):
    sim = make(precision=precision)
    sim.parameter("kp")[2] = 41
    sim.external_force[:, 0, 1] = 20
    sim.step_with_control(62)
    state = sim.save()
    expected = future(sim, resets)
    sim.restore(state)
    np.testing.assert_array_equal(future(sim, resets), expected)

    state.write(tmp_path / "worlds.state")
    other = make(precision=precision, seed=5)
    other.restore(droves.State.read(tmp_path / "worlds.state"))
    np.testing.assert_array_equal(future(other, resets), expected)


def test_any_worlds_go_to_any_places(make):
    sim = make()
    sim.step_with_control(62)
    whole, some = sim.save(), sim.save([4, 1])
    expected = future(sim)
    for worlds, state, origins in [
        ([0, 5], some, [4, 1, 2, 3, 4, 1]),
        (np.arange(6) < 2, None, [3, 3, 2, 3, 4, 5]),
        ([4, 2], None, [0, 1, 3, 3, 3, 5]),
        (None, None, [3] * 6),
    ]:
        sim.restore(whole)
        sim.restore(state, worlds) if state else sim.copy_world(3, worlds)
        np.testing.assert_array_equal(future(sim), expected[origins])
    sim.reset()
    assert len(np.unique(sim.samples[:, 0])) == 6


def test_a_mask_restores_each_world_to_itself(make):
    sim = make()
    start = sim.save()
    sim.step(10)
    sim.restore(start, np.arange(6) == 4)
    assert np.flatnonzero(sim.v[:, 2] == 0).tolist() == [4]
    assert sim.save(out=start) is start
    even = np.arange(6) % 2 == 0
    some, heights = sim.save(even), np.array(sim.q)[:, 2]
    sim.step(10)
    sim.restore(some, even)
    np.testing.assert_array_equal(sim.q[:, 2] == heights, even)


def test_a_state_from_before_any_external_force_clears_it(make):
    sim = make()
    state = sim.save()
    sim.external_force = 1
    sim.restore(state)
    assert not np.array(sim.external_force).any()


def test_a_state_moves_between_devices(make, gpu):
    on_cpu, on_gpu = make(device="cpu"), make(device=gpu, seed=3)
    on_cpu.step_with_control(60)
    on_gpu.restore(on_cpu.save())
    for sim in (on_cpu, on_gpu):
        sim.step_with_control(4)
    np.testing.assert_allclose(on_gpu.q, on_cpu.q, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim, make: sim.restore(make(precision="f64").save()), "is in f64"),
        (lambda sim, make: sim.restore(make(overrides={}).save()), "another scene"),
        (lambda sim, make: sim.restore(make(overrides={**REMEMBERING, "sensors": []}).save()), "sensor_memory"),
        (lambda sim, make: sim.restore(make(4).save()), "has 4 worlds, expected 6 or one"),
        (lambda sim, make: sim.restore(sim.save([0, 1]), [1, 2, 3]), "has 2 worlds"),
        (lambda sim, make: sim.restore(sim.save(0), [1, 1]), "named twice"),
        (lambda sim, make: sim.save([6]), "no world 6"),
        (lambda sim, make: sim.save([-1]), "no world -1"),
        (lambda sim, make: sim.save([0.5]), "list of indices"),
        (lambda sim, make: sim.save(out=sim.save(0)), "out is"),
        (lambda sim, make: sim.restore(sim.q), "expected a State"),
        (lambda sim, make: sim.save([True]), "6 booleans"),
        (lambda sim, make: sim.copy_world(0, [True]), "6 booleans"),
    ],
)
def test_a_state_that_does_not_fit_is_refused(make, call, message):
    with pytest.raises(droves.InputError, match=message):
        call(make(), make)


# Each has room for two rows, so their states have the same layout.
BALLS = "variants: [{sphere: 0.1}, {sphere: 0.09}]"
CAPSULES = "variants: [{capsule: [0.05, 0.1]}, {capsule: [0.04, 0.1]}]"
EITHER = "variants: [{sphere: 0.1}, {capsule: [0.05, 0.1]}]"


@pytest.mark.parametrize("through_file", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs", "fits"),
    [
        (EITHER, BALLS + ", torsional_friction: 0.01", False),
        (EITHER, BALLS + ", rolling_friction: 0.01", False),
        (BALLS + ", rolling_friction: 0.01", CAPSULES, False),
        (EITHER, CAPSULES, True),
    ],
)
def test_a_scene_that_looks_alike_cannot_bring_other_contacts(tmp_path, device, ours, theirs, fits, through_file):
    def scene(name, shape):
        (tmp_path / name).write_text(f"ground: {{}}\nobjects: [{{name: it, position: [0, 0, 0.1], mass: 1, {shape}}}]")
        return droves.Simulator(tmp_path / name, 2, device=device)

    sim, state = scene("ours.yaml", ours), scene("theirs.yaml", theirs).save()
    if through_file:
        state.write(tmp_path / "saved")
        state = droves.State.read(tmp_path / "saved")
    if fits:
        sim.restore(state)
    else:
        with pytest.raises(droves.InputError, match='"shapes" of world 0 do not fit this scene'):
            sim.restore(state)
    sim.step(10)
    assert not np.array(sim.status).any()


def test_a_damaged_file_is_refused(quadruped, tmp_path):
    file = tmp_path / "saved"
    state = droves.Simulator(quadruped, 1, device="cpu").save()
    state.write(file)
    whole = file.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 0x40]) + whole[i + 1 :] for i in range(0, len(whole), 7)]
    for damaged in [*flipped, *(whole[:i] for i in range(0, len(whole), 13)), whole + b"\0"]:
        file.write_bytes(damaged)
        with pytest.raises(droves.InputError, match="saved: "):
            droves.State.read(file)
    file.write_bytes(whole[:16] + b"\3" + whole[17:])
    with pytest.raises(droves.InputError, match="format 3"):
        droves.State.read(file)
    for unusable in (tmp_path, tmp_path / "absent" / "saved"):
        with pytest.raises(droves.InputError, match=tmp_path.name):
            state.write(unusable)


# Parameters.


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("robots.dog.links.trunk.mass", 9.0),
        ("robots.dog.links.trunk.com.x", 0.05),
        ("ground.friction", 0.05),
        ("robots.dog.joints.*calf*.kp", 55.0),
        ("robots.dog.joints.*.effort", 3.0),
        ("gravity.x", 2.0),
    ],
)
def test_a_written_parameter_acts_as_in_the_config_and_outlasts_resets(make, path, value):
    plain = {"randomize": {}, "control.scale": 0.5}
    sim = make(2, {**plain, "parameters": [path]}, precision="f64")
    sim.parameter(path)[1] = value
    references = [make(2, changes, precision="f64") for changes in (plain, {**plain, path: value})]
    for _ in range(2):
        for each in (sim, *references):
            each.step_with_control(60)
        np.testing.assert_allclose(sim.q, [references[0].q[0], references[1].q[1]], atol=1e-7)
        assert abs(sim.q[1] - references[0].q[1]).max() > 1e-3
        for each in (sim, *references):
            each.reset()


def test_a_write_takes_the_place_of_a_draw_in_its_own_world(make):
    sim = make(3, {"parameters": {"friction": "ground.friction", "mass": "robots.dog.links.*.mass"}})
    friction = sim.parameter("friction")
    drawn = np.array(friction)
    friction[1] = 0.25
    sim.reset()
    assert friction[1, 0] == 0.25
    assert (np.array(friction) != drawn).all()
    np.testing.assert_array_equal(sim.samples[:, 0], friction[:, 0])

    assert sim.parameter_columns("mass")[0] == "robots.dog.links.trunk.mass"
    sim.parameter("mass")[2] *= 2
    np.testing.assert_allclose(sim.mass_matrix()[:, 0, 0], np.array(sim.parameter("mass")).sum(1), 1e-6)


@pytest.mark.parametrize("nonsense", [-1, 0, np.nan, np.inf])
def test_a_parameter_out_of_range_fails_its_world_until_it_is_mended(make, nonsense):
    sim = make(3, {"parameters": {"mass": "robots.dog.links.trunk.mass"}})
    sim.parameter("mass")[1] = nonsense
    for _ in range(2):
        sim.reset()
        sim.step()
        assert np.array(sim.status).tolist() == [0, droves.Status.BAD_PARAMETER, 0]
    sim.parameter("mass")[1] = 5
    sim.reset()
    sim.step()
    assert not np.array(sim.status).any()


def test_a_quaternion_of_zeros_is_a_bad_parameter(make):
    sim = make(2, {"parameters": {"turn": "robots.dog.orientation"}})
    sim.parameter("turn")[0] = 0
    sim.reset()
    sim.step()
    assert np.array(sim.status).tolist() == [droves.Status.BAD_PARAMETER, 0]
    assert np.isfinite(sim.q).all()


def test_parameters_must_be_listed_and_differ(make):
    with pytest.raises(droves.InputError, match="list those to be written"):
        make(overrides={}).parameter("mass")
    with pytest.raises(droves.InputError, match='already a part of the parameter "all"'):
        make(overrides={"parameters": {"all": "robots.dog.joints.*.kp", "hips": "robots.dog.joints.*hip*.kp"}})


# Sequences.


@pytest.mark.parametrize("command", ["target", "velocity_target", "force"])
@pytest.mark.parametrize("config", ["quadruped", "pick"])
def test_a_rollout_has_the_bits_of_a_loop(device, config, command):
    overrides = {"robots.*.delay": 0.01} if command == "force" else {}
    sim = droves.Simulator(CONFIGS / f"{config}.yaml", 5, device=device, overrides=overrides)
    shape = (5, 20, len(sim.joint_names))
    actions = np.array(getattr(sim, command))[:, None] + np.random.default_rng(0).normal(0, 0.2, shape)
    actions[3, 10, 1] = np.nan
    start = sim.save()
    q, v = (np.array(states) for states in sim.rollout(actions, 3, command=command))
    status = np.array(sim.status)
    assert status.tolist() == [0, 0, 0, droves.Status.BAD_COMMAND, 0]

    sim.restore(start)
    for step in range(20):
        setattr(sim, command, actions[:, step])
        sim.step(3)
        np.testing.assert_array_equal(q[:, step], sim.q)
        np.testing.assert_array_equal(v[:, step], sim.v)
    sim.restore(start)
    assert sim.rollout(actions, 3, command=command, out=(None, None)) == (None, None)
    np.testing.assert_array_equal(sim.q, q[:, -1])


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((6, 12), {}, r"expected \(6, actions, 12\)"),
        ((2, 6, 12), {}, "actions is"),
        ((6, 2, 12), {"steps_per_action": 0}, "steps_per_action"),
        ((6, 2, 12), {"command": "torque"}, "command is"),
        ((6, 2, 12), {"out": (np.zeros((6, 2, 18), np.float32), None)}, "q is"),
    ],
)
def test_an_unusable_rollout_is_refused(make, shape, options, message):
    with pytest.raises(droves.InputError, match=message):
        make().rollout(np.zeros(shape), **options)
