"""`droves train` as its users run it: what it writes, and that nothing is lost."""

import csv
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from robots import urdf_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import droves
from droves.training import progress

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

SMALL = {"train.evaluate": 0, "train.steps": 8, "train.actor.layers": [32, 32], "train.critic.layers": [32]}
# Episodes end, levels change, and the task changes, both before and after any checkpoint.
BUSY = SMALL | {
    "task.episode": 0.3,
    "task.curriculum.distance": 0.02,
    "task.observations.policy.history": 2,
    "train.symmetry": True,
    "train.curriculum": {
        "task.commands.velocity.x": {0: [0, 0.2], 30: [0, 1]},
        "randomize.ground.friction.uniform": {2: [0.5, 0.6], 30: [0.3, 1.2]},
    },
}


def options(overrides):
    return [f"--set={key}={json.dumps(value)}" for key, value in overrides.items()]


def rows_of(folder):
    with (folder / "progress.csv").open() as stream:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(stream)]


def checkpoint_of(folder):
    return torch.load(folder / "checkpoint.pt", weights_only=True)


def actions_of(folder):
    policy = droves.Policy(folder / "policy.onnx", device="cpu")
    return np.array(policy(np.random.default_rng(0).normal(size=(4, policy.observation_size))))


def wait_for(file, process):
    deadline = time.monotonic() + 100
    while not file.exists():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def balance(repo):
    return repo / "configs/balance.yaml"


@pytest.fixture
def train(balance, tmp_path):
    def call(out="out", config=balance, overrides=SMALL, **more):
        return droves.train(config, tmp_path / out, overrides=overrides, **{"device": "cpu", "quiet": True} | more)

    return call


def test_a_cart_learns_to_balance_and_the_folder_shows_it(cli, balance, device, tmp_path):
    printed = cli("train", balance, "--out", "out", "--device", device).stdout
    folder = tmp_path / "out"
    summary, rows = json.loads((folder / "training.json").read_text()), rows_of(folder)
    assert [row["iteration"] for row in rows] == list(range(1, 41))
    assert rows[-1]["episode_seconds"] > 3 * rows[0]["episode_seconds"]
    assert summary["evaluation"]["falls"] < 0.05 * summary["worlds"]
    assert summary["evaluation"]["velocity_error"] is None
    assert re.search(rf"^ +40 .* {rows[-1]['reward_per_second']:.3f} ", printed, re.MULTILINE)

    board = EventAccumulator(str(folder / "tensorboard")).Reload()
    page = (folder / "report.html").read_text()
    for term in ("alive", "lean", "drift"):
        curve = [row[f"reward/{term}"] for row in rows]
        assert [event.value for event in board.Scalars(f"reward/{term}")] == pytest.approx(curve, rel=1e-5)
        assert len(re.search(rf'aria-label="{term}".*?points="(.*?)"', page)[1].split()) == 40
    assert not re.search("src=|href=|url\\(", page)

    study = {"control": {"type": "policy", "file": folder / "policy.onnx"}, "duration": 5, "worlds": 50}
    study["failure"] = {"fell": {"of": "joint_position", "joints": "hinge", "below": -0.6, "above": 0.6}}
    assert droves.run(balance, tmp_path / "study", overrides=study)["failure"]["rate"] < 0.1


def test_a_makers_file_is_trained_within_the_time_and_plays_in_mujoco(cli, repo, shared, tmp_path):
    start = time.perf_counter()
    cli("train", urdf_of(shared, "go2"), "--out", ".", "--device=cpu", "--seconds=10", "--set=train.evaluate=1")
    summary = json.loads((tmp_path / "training.json").read_text())
    total = summary["seconds"].pop("total")
    assert total < time.perf_counter() - start
    if summary["iterations"] > 1:  # a busy machine may spend it all on starting up
        last_iteration = np.diff([row["seconds"] for row in rows_of(tmp_path)])[-1]
        assert 9.4 - 2 * last_iteration < total < 10  # it stops when two more and the saving would not fit
    assert sum(summary["seconds"].values()) == pytest.approx(total, rel=0.1)
    assert summary["worlds"] == min(4096, 256 * torch.get_num_threads())
    assert 0.05 < summary["evaluation"]["velocity_error"] < 2

    play = [sys.executable, repo / "tools/examples/play_mujoco.py", tmp_path / "policy.onnx", tmp_path / "config.yaml"]
    result = json.loads(subprocess.check_output([*play, "--seconds", "0.2", "--json"]))
    assert (result["seconds"], result["fell"]) == (0.2, False)


def test_a_training_that_is_killed_and_resumed_writes_the_same_policy(executable, repo, tmp_path):
    command = [executable, "train", repo / "configs/walk_rough.yaml", "--out=out", "--device=cpu", "--worlds=16"]
    command += ["--iterations=30", *options(BUSY | {"train.checkpoint_every": 0})]
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    for folder in whole, broken:
        folder.mkdir()
    subprocess.run(command, cwd=whole, check=True, capture_output=True)
    with subprocess.Popen(command, cwd=broken, stdout=subprocess.DEVNULL) as process:
        wait_for(broken / "out/policy.onnx", process)
        time.sleep(0.1)
        process.kill()
    assert 0 < checkpoint_of(broken / "out")["iteration"] < 30
    subprocess.run([*command, "--resume"], cwd=broken, check=True, capture_output=True)
    assert (broken / "out/policy.onnx").read_bytes() == (whole / "out/policy.onnx").read_bytes()
    for name in ("reward_per_second", "terrain_level"):
        curve = [row[name] for row in rows_of(broken / "out")]
        assert curve == [row[name] for row in rows_of(whole / "out")]
        assert len(set(curve)) > 1


@pytest.mark.parametrize("memory", ["none", "lstm"])
def test_a_resumed_training_goes_on_exactly(train, repo, device, memory, tmp_path):
    """On a GPU, the iteration after the resume is run plainly in one training, and replayed in the other."""
    given = {"config": repo / "configs/walk_rough.yaml", "overrides": BUSY | {"train.actor.memory": memory}}
    train("whole", iterations=7, worlds=16, seed=3, device=device, **given)
    train("parts", iterations=3, worlds=16, seed=3, device=device, **given)
    summary = train("parts", iterations=7, resume=True, device=device, **given)
    assert (summary["iterations"], summary["worlds"], summary["seed"]) == (7, 16, 3)
    whole, parts = (checkpoint_of(tmp_path / name)["learner"] for name in ("whole", "parts"))
    torch.testing.assert_close(parts, whole, rtol=0, atol=0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_a_checkpoint_and_a_second_training_keeps_out(executable, train, balance, tmp_path, number):
    command = [executable, "train", balance, "--out", tmp_path / "out", "--device=cpu", "--iterations=1000000"]
    with subprocess.Popen([*command, *options(SMALL)], stdout=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stdout if line.split()[0].isdecimal())
            with pytest.raises(droves.InputError, match="another training is running"):
                train(overwrite=True)
            assert not (tmp_path / "out/checkpoint.pt").exists()
            process.send_signal(number)
            assert "--resume" in process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == -number
    reached = checkpoint_of(tmp_path / "out")["iteration"]
    assert np.isfinite(actions_of(tmp_path / "out")).all()
    assert train(resume=True, iterations=reached + 1)["iterations"] == reached + 1


def test_two_processes_share_one_policy_and_resume_together(balance, tmp_path):
    script = tmp_path / "both.py"
    script.write_text(f"""
import os, torch, droves
torch.distributed.init_process_group("gloo")
def make(inputs, outputs):
    global network
    network = torch.nn.Linear(inputs, outputs)
    return network
def train(out, iterations, **more):
    droves.train({str(balance)!r}, out, iterations=iterations, device="cpu", overrides={SMALL}, critic=make, **more)
train("whole", 6)
torch.save(network.state_dict(), "critic" + os.environ["RANK"])
train("parts", 2)
train("parts", 6, resume=True)
""")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    run = {"cwd": tmp_path, "env": os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, "timeout": 120, "text": True}
    printed = subprocess.check_output([*torchrun, script], **run)
    assert printed.count("in each of 2 processes") == 3
    assert (tmp_path / "parts/policy.onnx").read_bytes() == (tmp_path / "whole/policy.onnx").read_bytes()
    torch.testing.assert_close(*(torch.load(tmp_path / f"critic{rank}") for rank in range(2)), rtol=0, atol=0)
    first, second = checkpoint_of(tmp_path / "whole")["ranks"]
    assert (first["worlds"] != second["worlds"]).sum() > 128 * 4

    subprocess.check_output([*torchrun, "-m", "droves", "train", balance, "--out=command", "--device=cpu"], **run)
    summary = json.loads((tmp_path / "command/training.json").read_text())
    assert summary["steps"] == 2 * 128 * 24 * 40
    assert summary["evaluation"]["falls"] < 0.05 * 128


def test_a_nan_in_the_learner_stops_with_the_last_good_policy(train, device, tmp_path):
    made = []

    def critic(inputs, outputs):
        made.append(torch.nn.Linear(inputs, outputs))
        return made[-1]

    def spoil(_env, figures):
        if figures["iteration"] == 4:
            made[-1].weight.data.fill_(torch.nan)

    train("good", iterations=3, critic=critic, device=device)
    with pytest.raises(
        FloatingPointError, match=r"finite in iteration 5\. .*policy\.onnx is the policy that acted in iteration 4"
    ):
        train(critic=critic, after_iteration=spoil, device=device, overrides=SMALL | {"train.checkpoint_every": 0})
    np.testing.assert_array_equal(actions_of(tmp_path / "out"), actions_of(tmp_path / "good"))
    assert checkpoint_of(tmp_path / "out")["iteration"] == 4


def test_an_error_in_the_callers_code_keeps_what_was_learnt(train, tmp_path):
    with pytest.raises(ZeroDivisionError):
        train(after_iteration=lambda _env, figures: 1 / (3 - figures["iteration"]))
    assert checkpoint_of(tmp_path / "out")["iteration"] == 3


def test_a_folder_is_kept_unless_it_is_overwritten(train, tmp_path):
    train(iterations=2, resume=True)  # there is nothing to resume yet
    before = {file: file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file()}
    for arguments, message in [
        ({}, r"checkpoint\.pt exists; pass --resume"),
        ({"resume": True, "seed": 5}, "seed was 0, and is now 5"),
        ({"resume": True, "worlds": 5}, "worlds was 128, and is now 5"),
        ({"resume": True, "overrides": SMALL | {"task.rewards.alive": 2}}, r"task\.rewards\.alive was 1.*start_from"),
        ({"overwrite": True, "overrides": {"train.actor.observations": "eyes"}}, "expected one of policy"),
    ]:
        with pytest.raises(droves.InputError, match=message):
            train(**arguments)
    assert {file: file.read_bytes() for file in before} == before

    train(
        "tuned",
        iterations=1,
        overrides=SMALL
        | {"train.start_from": tmp_path / "out", "train.learning_rate": 1e-9, "train.kl": 0, "train.normalize": False},
    )
    np.testing.assert_allclose(actions_of(tmp_path / "tuned"), actions_of(tmp_path / "out"), atol=1e-5)
    (tmp_path / "out/checkpoint.pt").write_bytes(before[tmp_path / "out/checkpoint.pt"][:-100])
    with pytest.raises(droves.InputError, match=r"checkpoint\.pt: cannot read it: it is damaged"):
        train(resume=True)
    assert train(iterations=1, overwrite=True)["iterations"] == 1


def test_a_resume_refuses_an_edited_robot(train, repo, tmp_path):
    urdf = (repo / "models/cart_pole.urdf").read_text()
    (tmp_path / "cart.urdf").write_text(urdf)
    overrides = SMALL | {"robots.cart.urdf": tmp_path / "cart.urdf"}
    train(iterations=1, overrides=overrides)
    (tmp_path / "cart.urdf").write_text(re.sub(r'mass value="', 'mass value="1', urdf))
    with pytest.raises(droves.InputError, match=r"cannot be resumed: .*cart\.urdf"):
        train(iterations=2, resume=True, overrides=overrides)


def test_an_overwritten_training_is_kept_until_its_successor_has_finished(train, repo, tmp_path):
    def files(folder):
        return {file.name: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    given = {"config": repo / "models/quadruped.urdf", "worlds": 4}
    foreign = tmp_path / "out/tensorboard/events.out.tfevents.1"
    foreign.parent.mkdir(parents=True)
    foreign.touch()
    train(iterations=1, **given)
    before = files(tmp_path / "out")
    with pytest.raises(droves.InputError, match="too few for 999 minibatches"):
        train(overwrite=True, rough=True, overrides={"train.minibatches": 999}, **given)
    with pytest.raises(droves.InputError, match="cannot be resumed"):
        train(resume=True, rough=True, **given)
    assert files(tmp_path / "out") == before

    with pytest.raises(ZeroDivisionError):
        train(overwrite=True, seed=7, after_iteration=lambda *_: 1 / 0, **given)
    assert files(tmp_path / "out/replaced-training") | {foreign.name: b""} == before
    summary = train(config=tmp_path / "out/config.yaml", overrides={}, resume=True, iterations=2)
    assert (summary["seed"], summary["settings"]["steps"]) == (7, SMALL["train.steps"])
    assert not (tmp_path / "out/replaced-training").exists()
    assert foreign.exists()


def test_a_checkpoint_that_does_not_fit_costs_neither_the_training_nor_the_policy(cli, repo, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    settings = options(SMALL | {"train.checkpoint_every": 0})
    command = "train", repo / "configs/walk.yaml", "--out=out", "--device=cpu", "--worlds=8", "--iterations=3"
    result = cli(*command, *settings, code=1, preexec_fn=limit)
    assert re.search(
        "^warning: cannot write .* goes on.*^error: cannot write out/checkpoint.pt", result.stderr, re.S | re.M
    )
    assert result.stdout.splitlines()[-1].split()[0] == "3"
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["policy.onnx", "tensorboard"]


def test_settings_may_be_spelt_as_any_others(train):
    spellings = ["train.symmetry=no", "train.normalize=Off", "train.steps='4.0'", "train.actor.layers=[1e1]"]
    spellings += ["train.curriculum={task.episode: {1e3: 1}}", "train.critic=", "train.evaluate=0"]
    settings = train(iterations=1, overrides=spellings)["settings"]
    assert (settings["symmetry"], settings["normalize"], settings["steps"]) == (False, False, 4)
    assert settings["actor"]["layers"] == [10]


def test_a_policy_can_be_tuned_with_other_mirrors(train, repo, tmp_path):
    train(config=repo / "configs/walk.yaml", worlds=4, iterations=1)
    tuned = SMALL | {"train.start_from": tmp_path / "out", "train.symmetry": False}
    assert train("tuned", repo / "configs/walk.yaml", tuned, worlds=4, iterations=1)["iterations"] == 1
    assert not [name for name in checkpoint_of(tmp_path / "out")["learner"] if "mirror" in name]


def test_an_edited_config_of_a_robot_is_not_replaced(train, repo, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/config.yaml").write_text("worlds: 3")
    with pytest.raises(droves.InputError, match=r"config\.yaml exists"):
        train(config=repo / "models/quadruped.urdf")
    assert (tmp_path / "out/config.yaml").read_text() == "worlds: 3"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["configs/balance.yaml", "--seconds=0"], "seconds is 0.0, expected a positive number"),
        (["configs/balance.yaml", "--iterations=0"], "iterations is 0"),
        (["configs/balance.yaml", "--set=train.gama=0.9"], "gamma"),
        (["configs/balance.yaml", "--set=train.actor.layers=[8, 0]"], "train.actor.layers"),
        (["configs/balance.yaml", "--set=train.curriculum={task.episode: {soon: 1}}"], "an iteration of"),
        (["configs/balance.yaml", "--set=train.curriculum={task.episode: {0: 1, 900: -1}}"], "at iteration 900"),
        (["configs/balance.yaml", "--rough"], "give this config a `terrain`"),
        (["configs/arm.yaml"], "needs a config with a task"),
        (["models/arm.urdf"], "expected one that stands on legs"),
        (["absent.urdf"], "absent.urdf"),
        (["absent.yaml"], "absent.yaml"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(cli, repo, tmp_path, arguments, message):
    assert message in cli("train", repo / arguments[0], *arguments[1:], "--out=out", "--device=cpu", code=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_curriculum_changes_the_task_between_its_points(train, device, tmp_path):
    curriculum = {"task.rewards.alive": {1: 1, 3: 5}}
    train(iterations=6, device=device, overrides=SMALL | {"task.terminations": {}, "train.curriculum": curriculum})
    assert [row["reward/alive"] for row in rows_of(tmp_path / "out")] == pytest.approx([1, 1, 3, 5, 5, 5], rel=1e-4)


def test_it_speaks_during_a_long_iteration_and_stops_when_asked(train, monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONGEST_SILENCE", 0.1)
    state = torch.get_rng_state()
    assert train(quiet=False, after_iteration=lambda *_: time.sleep(0.5) or True)["iterations"] == 1
    assert "still in iteration 1" in capsys.readouterr().out
    assert torch.equal(torch.get_rng_state(), state)


def test_a_term_that_waits_for_the_host_needs_no_graph(train, gpu):
    given = {"device": gpu, "iterations": 3, "terms": {"own": lambda env: np.array(env.sim.q)[:, 0] ** 2}}
    overrides = SMALL | {"task.rewards.own": {"type": "custom", "weight": -1}}
    assert train("plain", overrides=overrides | {"train.cuda_graph": False}, **given)["iterations"] == 3
    with pytest.raises(droves.InputError, match=r"set train\.cuda_graph=false"):
        train(overrides=overrides, **given)
    given["terms"] = {"own": lambda env, views={}: views.setdefault(env, torch.from_dlpack(env.sim.q))[:, 0] ** 2}
    assert train("captured", overrides=overrides, **given)["iterations"] == 3
