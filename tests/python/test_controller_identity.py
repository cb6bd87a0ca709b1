"""A study knows which controller it had, and loses nothing to one that fails."""

import json

import numpy as np
import pytest
from studies import BALANCING, cart_pole, contents

import droves

SOURCES = {
    "at the top": f"from gains import K\nclass C:\n    def act(self, obs, t): return K * {BALANCING}",
    "within act": f"class C:\n    def act(self, obs, t):\n        from gains import K\n        return K * {BALANCING}",
    "as data": f"import pathlib\nK = float(pathlib.Path(__file__).with_name('gains.py').read_text()[4:])\n"
    f"class C:\n    def act(self, obs, t): return K * {BALANCING}",
}


def write_controller(folder, source, gain):
    folder.mkdir(exist_ok=True)
    (folder / "gains.py").write_text(f"K = {gain:.2f}")
    (folder / "control.py").write_text(source)
    return folder / "control.py"


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_each_controller_gets_its_own_modules_as_they_are_now(repo, tmp_path, source):
    def rate(folder, gain):
        file = write_controller(tmp_path / folder, source, gain)
        return droves.run(cart_pole(repo, file), tmp_path / "study", overwrite=True)["failure"]["rate"]

    assert [rate("a", 1), rate("b", 0.05) > 0.9, rate("a", 1), rate("a", 0.05) > 0.9] == [0, True, 0, True]


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_an_edited_helper_is_refused(repo, tmp_path, source):
    config = cart_pole(repo, write_controller(tmp_path / "code", source, 1))
    droves.run(config, tmp_path / "study", shard=(0, 2))
    write_controller(tmp_path / "code", source, 0.05)
    with pytest.raises(droves.InputError, match=r"gains\.py has changed"):
        droves.run(config, tmp_path / "study", resume=True)
    write_controller(tmp_path / "code", source, 1)
    droves.run(config, tmp_path / "study", resume=True)
    write_controller(tmp_path / "code", source, 0.05)
    with pytest.raises(droves.InputError, match=r"cannot be replayed: .*gains\.py has changed"):
        droves.replay(tmp_path / "study", 3, tmp_path / "replay")


class Balancer:
    def __init__(self, gains, options=None):
        self.gains, self.options, self.calls = np.array(gains), options, 0

    def act(self, obs, t):
        self.calls += 1
        self.last = obs
        return (obs * self.gains).sum(axis=1)


def test_an_object_is_known_by_what_it_was_given_and_not_by_what_it_builds_up(repo, tmp_path):
    config, used = cart_pole(repo), Balancer([1, 40, 2, 8], {"mode": "a"})
    droves.run(config, tmp_path / "study", shard=(0, 2), controller=used)
    for other in (Balancer([1, 4, 2, 8], {"mode": "a"}), Balancer([1, 40, 2, 8], {"mode": "b"})):
        with pytest.raises(droves.InputError, match="the controller was given in Python as Balancer"):
            droves.run(config, tmp_path / "study", resume=True, controller=other)
    droves.run(config, tmp_path / "study", resume=True, controller=used)
    droves.replay(tmp_path / "study", 3, tmp_path / "a", controller=Balancer([1, 40, 2, 8], {"mode": "a"}))
    used.gains[1] = 4
    with pytest.raises(droves.InputError, match="cannot be replayed"):
        droves.replay(tmp_path / "study", 3, tmp_path / "b", controller=used)


def test_another_version_of_cublas_is_refused(repo, tmp_path, gpu):
    settings = {"worlds": 8, "overrides": {"duration": 0.6}, "device": gpu}
    droves.run(repo / "configs/falls.yaml", tmp_path, shard=(0, 2), **settings)
    manifest = json.loads((tmp_path / "run.json").read_text())
    assert manifest["libraries"].startswith("cuBLAS 1")
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"libraries": "cuBLAS 9.0.0"}))
    with pytest.raises(droves.InputError, match=r"library was cuBLAS 9\.0\.0, and is now cuBLAS 1"):
        droves.run(repo / "configs/falls.yaml", tmp_path, resume=True, **settings)


def test_a_finished_study_stays_until_its_successor_has_finished(repo, tmp_path):
    out, stop = tmp_path / "study", tmp_path / "stop"
    good = cart_pole(repo, write_controller(tmp_path / "a", SOURCES["at the top"], 1))
    droves.run(good, out)
    before = contents(out)
    stopping = (
        "\n    def reset(self, mask, indices):"
        f"\n        assert indices[0] < 20 or not __import__('os').path.exists({str(stop)!r})"
    )
    weak = cart_pole(repo, write_controller(tmp_path / "b", SOURCES["at the top"] + stopping, 0.05))
    stop.touch()
    with pytest.raises(AssertionError):
        droves.run(weak, out, overwrite=True, chunk=10)
    assert before.items() <= contents(out).items()
    assert droves.run(good, out, resume=True)["failure"]["rate"] == 0
    stop.unlink()
    assert droves.run(weak, out, resume=True)["failure"]["rate"] > 0.9
    assert contents(out).keys() == before.keys()


def test_a_replacement_that_was_cut_short_is_completed(quadruped, tmp_path):
    settings = {"worlds": 4, "overrides": {"duration": 0.1}}
    droves.run(quadruped, tmp_path / "study", seed=1, **settings)
    droves.run(quadruped, tmp_path / "study/.next", seed=2, **settings)
    expected = contents(tmp_path / "study/.next")
    (tmp_path / "study/summary.json").unlink()
    (tmp_path / "study/.next/worlds.csv").replace(tmp_path / "study/worlds.csv")
    droves.run(quadruped, tmp_path / "study", seed=2, resume=True, **settings)
    assert contents(tmp_path / "study") == expected
