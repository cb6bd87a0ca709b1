"""Adding worlds to a finished study."""

import json

import pytest
from studies import FINISHED, contents, drifting, results_of, study

import droves

COIN = drifting(
    worlds=100,
    randomize={"objects.b0.velocity.x": {"uniform": [0, 1]}},
    failure={"fast": {"of": "linear_velocity", "parts": "x", "above": 0.9}},
)


@pytest.mark.parametrize("control", ["random", "sobol", "policy"])
@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_it_has_the_bytes_of_a_study_that_was_so_large_from_the_start(cli, repo, tmp_path, control, precision):
    words = [*study(repo, control), "--precision", precision]
    cli(*words, "--worlds", 20, "--out", "grown")
    assert "pass --grow" in cli(*words, "--out", "grown", "--resume", code=2).stderr
    assert "and 20 from before" in cli(*words, "--out", "grown", "--grow").stdout
    cli(*words, "--out", "whole")
    assert results_of(tmp_path / "grown") == results_of(tmp_path / "whole")
    assert sorted(path.name for path in (tmp_path / "grown").iterdir()) == FINISHED
    cli(
        "run",
        "grown/resolved.yaml",
        "--out",
        "grown",
        "--grow",
        "--worlds",
        70,
        "--precision",
        precision,
        "--device",
        "cpu",
    )
    cli("replay", "grown", "--world", 69, "--out", "replay")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "the seed was 0"),
        ({"duration": 1}, "the config has changed"),
        ({"worlds": 50}, "has 100 worlds already"),
        ({"sampling": "latin_hypercube"}, "planned for its number"),
    ],
)
def test_only_the_same_study_grows(tmp_path, change, message):
    droves.run(COIN, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(droves.InputError, match=message):
        droves.run(COIN | {"worlds": 200} | change, tmp_path, grow=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n", None),
        (lambda text: text.replace(",", ";"), "worlds.csv:2: .* expected a number between commas"),
        (lambda text: text[: text.index("\n50,") + 1], "has 50 of the 100 worlds"),
        (lambda text: text.replace("\n7,", "\n8,"), "worlds.csv:9: is not the row"),
        (lambda text: text.replace("\n7,0.", "\n7,0.0"), "its numbers have been changed"),
    ],
)
def test_rows_that_were_saved_anew_are_read_or_refused(tmp_path, edit, message):
    droves.run(COIN, tmp_path)
    (tmp_path / "worlds.csv").write_bytes(edit((tmp_path / "worlds.csv").read_text()).encode())
    if message is None:
        assert droves.run(COIN, tmp_path, worlds=200, grow=True)["worlds"] == 200
        return
    with pytest.raises(droves.InputError, match=message):
        droves.run(COIN, tmp_path, worlds=200, grow=True)


@pytest.mark.parametrize(("until", "width"), [(0.02, 0.02), ("10%", 0.0105)])
def test_it_grows_until_the_interval_is_narrow_enough(tmp_path, until, width):
    summary = droves.run(COIN, tmp_path / "grown", until=until)
    low, high = summary["failure"]["interval"]
    assert 0.7 * width < high - low <= width
    assert summary["failure"] == droves.run(COIN, tmp_path / "whole", worlds=summary["worlds"])["failure"]
    assert droves.run(COIN, tmp_path / "grown", until=until, resume=True) == summary


def test_it_gives_up_at_the_most_worlds(cli, tmp_path):
    (tmp_path / "coin.yaml").write_text(json.dumps(COIN))
    assert (
        "still wider than asked"
        in cli("run", "coin.yaml", "--out", "out", "--until", "1%", "--most-worlds", 1000).stderr
    )
    assert json.loads((tmp_path / "out/summary.json").read_text())["worlds"] == 1000
    assert "expected a width" in cli("run", "coin.yaml", "--out", "other", "--until", "2", code=2).stderr
