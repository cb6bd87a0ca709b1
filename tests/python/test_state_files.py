"""A saved file holds named fields, and one of format 1 loses nothing on the way to them."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from state_files import read_fields, read_format_1, rewrite_fields

import droves

WALKER = Path(__file__).parent / "format_1/walker"

each_precision = pytest.mark.parametrize("precision", ["f32", "f64"])


@pytest.fixture
def make(device):
    def made(precision="f32", **options):
        return droves.Env(WALKER / "walker.yaml", precision=precision, device=device, **options)

    return made


@pytest.fixture
def file(tmp_path):
    return tmp_path / "worlds.state"


def written(env, file):
    env.sim.save().write(file)
    return read_fields(file)


def restored(env, file):
    env.sim.restore(droves.State.read(file))
    return env


def advanced(env):
    for _ in range(6):
        env.step(np.full((env.sim.worlds, env.action_size), 0.2))
    return env


def future(env):
    advanced(env)
    return np.hstack([np.array(array) for array in (env.sim.q, env.sim.v, *env.observations.values())])


# Format 1.


@each_precision
@pytest.mark.parametrize("overrides", [{}, {"robots.walker.self_collision": False}], ids=["more room", "same room"])
def test_every_number_of_format_1_arrives(make, file, precision, overrides):
    old = read_format_1(WALKER / f"{precision}.state")
    env = restored(advanced(make(precision, seed=99, overrides=overrides)), WALKER / f"{precision}.state")
    new = written(env, file)

    used = old["counters.warm_starts", 0]
    assert used.min() >= 4
    for key, stored in old.items():
        if key[0].startswith("warm_starts."):
            stored = np.where(np.arange(stored.shape[1])[:, None] < used, stored, 0)[:, : used.max()]
        assert new[key].tobytes() == stored.tobytes(), key
    added = new.keys() - old.keys()
    springs = {"joint_settings.stiffness", "joint_settings.spring_rest"}
    records = {name if name in springs else name.partition(".")[0] for name, _ in added}
    assert records == {"roundoff", "euler_error", "flights", "unsettled_steps", *springs}
    assert not any(new[key].any() for key in added)


@each_precision
def test_a_state_of_format_1_shows_what_the_first_release_showed(make, precision):
    env = restored(make(precision, seed=99), WALKER / f"{precision}.state")
    sim, stored = env.sim, json.loads((WALKER / f"{precision}.json").read_text())
    assert_allclose(sim.contact_forces(), stored.pop("contact_forces"), atol=1e-4)
    shown = {name: sim.sensor(name) for name in sim.sensor_names} | dict(env.observations)
    shown |= {name: sim.parameter(name) for name in ("kp", "mass")}
    shown |= {"commands": env.commands, "episode_steps": env.episode_steps}
    for name, values in stored.items():
        assert_array_equal(shown[name] if name in shown else getattr(sim, name), values, err_msg=name)
    assert np.isfinite(future(env)).all()
    assert not np.array(sim.status).any()


@each_precision
def test_the_tables_of_format_1_mean_what_they_mean_now(make, file, precision):
    """With the seed of the stored state, this release derives the same tables from the same draws."""
    env = make(precision)
    env.sim.parameter("kp")[1, 0] = 41
    env.sim.step()
    new, old = written(env, file), read_format_1(WALKER / f"{precision}.state")
    tables = ("environment", "placements", "inertias", "joint_settings", "shape_bounds", "shapes", "random_key")
    keys = [key for key in old if key[0].partition(".")[0] in tables]
    assert len(keys) == 41
    for key in keys:
        assert_allclose(new[key], old[key], rtol=1e-5, atol=1e-7, err_msg=key[0])


def test_a_damaged_file_of_format_1_is_refused(file):
    whole = (WALKER / "f32.state").read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 0x40]) + whole[i + 1 :] for i in range(0, len(whole), 23)]
    for damaged in [*flipped, *(whole[:i] for i in range(0, len(whole), 61)), whole + b"\0"]:
        file.write_bytes(damaged)
        with pytest.raises(droves.InputError, match=r"worlds\.state: "):
            droves.State.read(file)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": "f64"}, "is in f32"),
        ({"overrides": {"robots.walker.name": "other", "randomize": {}, "parameters": {}}}, "another scene"),
        ({"overrides": {"sensors.imu.delay": 0.05}}, "sensor_memory"),
    ],
)
def test_a_file_of_format_1_of_another_scene_is_refused(make, options, message):
    with pytest.raises(droves.InputError, match=message):
        restored(make(**options), WALKER / "f32.state")


# Format 2.


@each_precision
def test_fields_hold_what_their_names_say(make, file, precision):
    env = advanced(make(precision))
    sim, fields = env.sim, written(env, file)
    assert_array_equal(fields["q", 0][..., 0], sim.q)
    assert_array_equal(fields["readings", 1].reshape(2, -1), np.array(sim.sensor("air")).reshape(2, -1))
    assert_array_equal(fields["joint_settings.kp", 0][..., 0], sim.parameter("kp"))
    for key in ("kd", "effort", "armature"):
        drawn = sim.samples[:, sim.sample_names.index(f"robots.walker.joints.rear_hip.{key}")]
        assert_array_equal(fields[f"joint_settings.{key}", 0][:, 1, 0], drawn)
    assert fields["random_key.world", 0].ravel().tolist() == [0, 1]
    assert fields["warm_starts.impulse", 0].shape == (2, fields["counters.warm_starts", 0].max(), 3)


@each_precision
def test_the_order_of_fields_and_the_types_of_whole_numbers_do_not_matter(make, file, precision):
    env = advanced(make(precision))
    fields = written(env, file)
    fields = {key: array.astype("<i4") if array.dtype == np.int16 else array for key, array in reversed(fields.items())}
    rewrite_fields(file, fields)
    assert_array_equal(future(restored(make(precision, seed=1), file)), future(env))


def test_a_state_that_was_read_is_written_with_the_same_fields(make, file, tmp_path):
    fields = written(advanced(make()), file)
    droves.State.read(file).write(tmp_path / "again")
    again = read_fields(tmp_path / "again")
    assert {key: array.tobytes() for key, array in again.items()} == {k: a.tobytes() for k, a in fields.items()}


def test_a_field_that_a_file_lacks_is_zero(make, file):
    fields = written(advanced(make()), file)
    assert fields.pop(("joint_settings.droop", 0)).all()
    rewrite_fields(file, fields)
    again = written(restored(make(), file), file)
    assert not again.pop(("joint_settings.droop", 0)).any()
    assert all(np.array_equal(again[key], fields[key]) for key in fields)


@pytest.mark.parametrize(("theirs", "ours"), [(False, True), (True, False)])
def test_a_state_moves_to_a_simulator_with_other_room_for_contacts(make, file, theirs, ours):
    source, env = (make(overrides={"robots.walker.self_collision": flag}) for flag in (theirs, ours))
    state = advanced(source).sim.save()
    env.sim.restore(state)
    assert np.array(env.sim.contact_forces()).any()
    assert_array_equal(env.sim.contact_forces(), source.sim.contact_forces())
    with pytest.raises(droves.InputError, match="room for other contacts"):
        env.sim.save(out=state)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("joint_settings.warmth", lambda _: np.zeros((2, 2, 1), "<f4"), "warmth.* does not know"),
        ("spin", lambda _: np.zeros((2, 1, 1), "<f4"), '"spin" that this droves does not know'),
        ("q", lambda array: array.astype("<f8"), '"q" has another type or width'),
        ("warm_starts.impulse", lambda array: array[..., :2], "impulse.* has another type or width"),
        ("joint_settings.kp", lambda array: array[:, :1], "is damaged"),
        ("shapes.hull", lambda array: array.astype("<i4") + 2**20, "hull.* out of range"),
        ("counters.warm_starts", lambda array: array + 10_000, '"counters" of world 0 do not fit'),
        ("joint_settings.delay", lambda array: array + 100, '"joint_settings" of world 0 do not fit'),
    ],
)
def test_a_field_that_cannot_be_used_is_refused(make, file, name, change, message):
    env = advanced(make())
    fields = written(env, file)
    rewrite_fields(file, fields | {(name, 0): change(fields.get((name, 0)))})
    with pytest.raises(droves.InputError, match=rf"worlds\.state: .*{message}"):
        restored(env, file)


def test_a_file_without_a_part_is_refused(make, file):
    env = make()
    rewrite_fields(file, {key: array for key, array in written(env, file).items() if key[0] != "v"})
    with pytest.raises(droves.InputError, match='in its "v"'):
        restored(env, file)
