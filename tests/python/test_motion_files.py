"""Clips as people save them, and clips that are wrong."""

import numpy as np
import pytest
from tasks import CONFIGS, make_env

import droves

ROWS = np.loadtxt(CONFIGS.parent / "models/motions/squat_and_wave.csv", delimiter=",")[:40]
W_FIRST = ROWS[:, [0, 1, 2, 6, 3, 4, 5, *range(7, 28)]]
ROOT = ["x", "y", "z", "qx", "qy", "qz", "qw"]


def load(file, **keys):
    return make_env(scene="track", worlds=1, commands={"motion": {"files": str(file), "fps": 30, **keys}}).clips()[0].q


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(scope="module")
def joints():
    return make_env(scene="track", worlds=1).sim.joint_names


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    file = tmp_path_factory.mktemp("clips [1]") / "clean.csv"
    file.write_text(text_of(ROWS))
    return load(file)


SPELLINGS = {
    "semicolons": lambda names: text_of(ROWS, ";").replace(".", ","),
    "tabs": lambda names: text_of(ROWS, "\t"),
    "spaces": lambda names: text_of(ROWS, " "),
    "a title and empty rows": lambda names: "\ufeffA squat\n\n" + text_of(ROWS).replace("\n", "\r\n\r\n"),
    "a data frame": lambda names: text_of([["", *range(28)], *([i, *row] for i, row in enumerate(ROWS))]),
    "names in another order": lambda names: text_of(
        [["Time", *ROOT, *map(str.upper, names[::-1])], *([i, *row[:7], *row[:6:-1]] for i, row in enumerate(ROWS))]
    ),
    "names with additions, and z before y": lambda names: text_of(
        [["root_x", "root_z", "root_y", *ROOT[3:], *(f"dof_{name}_joint" for name in names[::-1])]]
        + [[row[0], row[2], row[1], *row[3:7], *row[:6:-1]] for row in ROWS]
    ),
    "numbered joints": lambda names: text_of([[*ROOT, *(f"q{i}" for i in range(len(names)))], *ROWS]),
    "w first by its name": lambda names: text_of([[*ROOT[:3], "qw", *ROOT[3:6], *names], *W_FIRST]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_csv_is_read_however_it_is_saved(tmp_path, clean, joints, spelling):
    (tmp_path / "clip.CSV").write_bytes(SPELLINGS[spelling](joints).encode())
    np.testing.assert_array_equal(load(tmp_path / "*.CSV"), clean)


def test_an_npz_is_read_by_its_names(tmp_path, clean, joints):
    named = {"joint_names": ["spare", *joints[::-1]], "joint_pos": ROWS[:, [0, *range(27, 6, -1)]], "fps": [30]}
    np.savez(tmp_path / "root.npz", root_pos=ROWS[:, :3], root_rot=ROWS[:, 3:7], **named)
    bodies = np.stack([0 * W_FIRST, W_FIRST], 1)
    arrays = {"body_pos_w": bodies[..., :3], "body_quat_w": bodies[..., 3:7], "body_names": ["torso", "pelvis"]}
    np.savez_compressed(tmp_path / "bodies.npz", **arrays, **named)
    for name in ("root.npz", "bodies.npz"):
        np.testing.assert_array_equal(load(tmp_path / name, fps=1), clean)

    np.savez(tmp_path / "plain.npz", root_pos=ROWS[:, :3], root_rot=ROWS[:, 3:7], dof_pos=ROWS[:, :6:-1])
    with pytest.raises(droves.InputError, match=r"plain\.npz: has no `joint_names`"):
        load(tmp_path / "plain.npz")
    np.testing.assert_array_equal(load(tmp_path / "plain.npz", joints=joints[::-1]), clean)
    (tmp_path / "cut.npz").write_bytes((tmp_path / "root.npz").read_bytes()[:500])
    with pytest.raises(droves.InputError, match=r"cut\.npz: File is not a zip file"):
        load(tmp_path / "cut.npz")


FAULTS = {
    "has 27 columns, expected 28: the root's position": text_of(ROWS[:, :-1]),
    "seem to be in the order wxyz": text_of(W_FIRST),
    r"csv:1: the root's quaternion, in columns 4 to 7, has length": text_of(np.roll(ROWS, 7, 1)),
    "far beyond its limits.*radians": text_of(np.hstack([ROWS[:, :7], np.degrees(ROWS[:, 7:])])),
    "csv:2: column 28 is empty": text_of([ROWS[0], ROWS[1, :-1], *ROWS[2:]]),
    'csv:1: column 1 is "n/a"': text_of([["n/a", *ROWS[0, 1:]], *ROWS[1:]]),
    "give positions in metres": text_of(np.hstack([100 * ROWS[:, :3], ROWS[:, 3:]])),
    "has no joint": text_of([[*ROOT, *(letter * 3 for letter in "abcdefghijklmnopqrstu")], *ROWS]),
    "has 60 rows a second, but `fps` is 30": text_of(
        [["time", *ROOT, *(f"q{i}" for i in range(21))], *([i / 60, *row] for i, row in enumerate(ROWS))]
    ),
    "is shorter than one action": text_of(ROWS[:1]),
    "is empty": "",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_wrong_clip_is_refused_with_its_cause(tmp_path, cause):
    (tmp_path / "clip.csv").write_text(FAULTS[cause])
    with pytest.raises(droves.InputError, match=cause) as refusal:
        load(tmp_path / "clip.csv")
    assert "clip.csv" in str(refusal.value)


def test_the_order_of_a_quaternion_can_be_given(tmp_path, clean):
    (tmp_path / "clip.csv").write_text(text_of(W_FIRST))
    np.testing.assert_array_equal(load(tmp_path / "clip.csv", quaternion="wxyz"), clean)
    with pytest.raises(droves.InputError, match="matches no file"):
        load(tmp_path / "*.npz")


def test_the_public_clips_load_and_are_refused_with_w_first(shared, tmp_path):
    def g1(files):
        task = {"actions": {"reference": None}, "observations": {"policy": {"terms": {"motion_left": None}}}}
        task["commands"] = {"motion": {"files": str(files), "fps": 30}}
        return droves.Env(shared / "scenes/g1_full.yaml", 1, device="cpu", overrides={"task": task})

    assert [clip.q.shape[1] for clip in g1(shared / "motions/*.csv").clips()] == [36] * 4
    for file in (shared / "motions").glob("*.csv"):
        rows = np.loadtxt(file, delimiter=",")
        rows[:, 3:7] = np.roll(rows[:, 3:7], 1, 1)
        np.savetxt(tmp_path / file.name, rows, delimiter=",")
        with pytest.raises(droves.InputError, match="order wxyz"):
            g1(tmp_path / file.name)


def test_a_fixed_arm_has_only_joints_and_its_follower_follows(shared, tmp_path):
    urdf = shared / "robots/panda/example-robot-data/robots/panda_description/urdf/panda.urdf"
    robots = [{"urdf": urdf, "base": "fixed", "joints": {"*": {"kp": 100}, "*4": {"position": -1}}}]
    rows = np.linspace([0, 0.5, 0, -1.5, 0, 1, 0, 0.04], [1, 0.5, 0, -1, 0, 1, 0, 0.01], 11)
    np.savetxt(tmp_path / "arm.csv", rows, delimiter=",")
    motion = {"files": str(tmp_path / "arm.csv"), "fps": 10, "noise": {"joints": 0.1}}
    env = make_env(scene="place", extra={"robots": robots}, commands={"motion": motion})
    np.testing.assert_allclose(env.clips()[0].q[-1], [*rows[-1], 0.01])
    np.testing.assert_array_equal(env.sim.q[:, 7], env.sim.q[:, 8])
