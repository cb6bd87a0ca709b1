"""A study's summary against SciPy, and its report in a real browser."""

import csv
import json
import shlex
import subprocess

import numpy as np
import pytest
from scipy import stats

NAME = '<img src=x onerror="alert(1)">&amp; é'

# A box on a slope of 0.5. A few worlds start absurdly fast, and so fail numerically.
STUDY = {
    "worlds": 600,
    "duration": 0.2,
    "gravity": [5, 0, -10],
    "ground": {"friction": 1},
    "objects": [{"name": "box", "box": [0.2, 0.3, 0.05], "position": [0, 0, 0.025]}],
    "randomize": {
        "objects.box.mass": {"log_uniform": [0.1, 10]},
        "ground.friction": {"uniform": [0.2, 1]},
        "objects.box.velocity.y": {"choice": [0] * 49 + [1e12]},
    },
    "metrics": {
        NAME: {"final": "position", "links": "box", "parts": "x"},
        "moved_at": {"first_time": "position", "links": "box", "parts": "x", "above": 0.002},
    },
    "failure": {"slid": {"type": "signal", "of": "position", "links": "box", "parts": "x", "above": 0.005}},
}


@pytest.fixture(scope="module")
def folder(executable, tmp_path_factory):
    place = tmp_path_factory.mktemp("report")
    (place / "slope.yaml").write_text(json.dumps(STUDY, ensure_ascii=False))
    command = [executable, "run", "slope.yaml", "--out", place / "it's <here>", "--device", "cpu", "--precision", "f64"]
    subprocess.run(command, cwd=place, check=True, timeout=120)
    return place / "it's <here>"


@pytest.fixture(scope="module")
def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture(scope="module")
def valid(folder):
    """The columns of the worlds without a status bit."""
    with (folder / "worlds.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "0"]
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


@pytest.fixture
def open_report(browser):
    """Opens a folder's report, and checks afterwards that it fetched nothing and raised nothing."""
    pages, troubles = [], []

    def open_at(folder, **options):
        url = (folder / "report.html").as_uri()
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.goto(url)
        return page

    yield open_at
    for page in pages:
        page.context.close()
    assert troubles == []


def wilson(count, worlds):
    return pytest.approx(list(stats.binomtest(count, worlds).proportion_ci(method="wilson")), rel=1e-9)


def test_rates_are_of_the_valid_worlds(summary, valid):
    failed, worlds = int(valid["failed"].sum()), len(valid["world"])
    broken = summary["numerical_failures"]["count"]
    assert summary["valid_worlds"] == worlds == 600 - broken < 600
    assert summary["failure"]["interval"] == wilson(failed, worlds)
    assert summary["failure"]["with_numerical_failures"]["interval"] == wilson(failed + broken, 600)
    assert [rate["count"] for rate in summary["failure"]["conditions"].values()] == [failed]


def test_means_and_quantiles_are_those_of_scipy(summary, valid):
    values, column = valid[NAME], summary["columns"][NAME]
    assert column["std"] == pytest.approx(values.std(ddof=1), rel=1e-9)
    assert column["mean_interval"] == pytest.approx(list(stats.ttest_1samp(values, 0).confidence_interval()), rel=1e-9)
    assert len(column["quantiles"]) == 7
    for level, quantile in column["quantiles"].items():
        assert quantile["value"] == pytest.approx(np.quantile(values, float(level)), rel=1e-9)
        assert quantile["interval"] == list(stats.quantile_test(values, p=float(level)).confidence_interval())


def test_a_time_that_did_not_always_come_has_no_mean(summary, valid):
    times, column = valid["moved_at"], summary["columns"]["moved_at"]
    assert column["mean"] is None
    assert column["quantiles"]["0.5"]["value"] is None
    assert column["came"]["count"] == np.isfinite(times).sum()
    assert column["came"]["mean"] == pytest.approx(np.nanmean(times), rel=1e-9)


def test_an_effect_is_that_of_an_analysis_of_variance(summary, valid):
    worlds = len(valid["world"])
    groups = np.split(valid[NAME][np.argsort(valid["ground.friction"])], worlds * np.arange(1, 20) // 20)
    ratio = stats.f_oneway(*groups).statistic
    first = summary["effects"][NAME][0]
    assert (first["parameter"], first["direction"]) == ("ground.friction", "falling")
    assert first["effect"] == pytest.approx((ratio - 1) / (ratio + (worlds - 20) / 19), rel=1e-9)


def test_the_report_gives_the_answer_and_keeps_names_as_text(folder, summary, open_report):
    page = open_report(folder)
    answer = page.locator(".answer").inner_text()
    assert f"{100 * summary['failure']['rate']:.3g}%" in answer
    assert "depends most on ground.friction" in answer
    assert NAME in answer
    assert page.locator("img:not([src^='data:image/png;']), script").count() == 0

    curves = page.locator("section", has_text="Failure against each parameter").locator("figure")
    assert curves.count() == 3
    assert curves.first.locator("bdi").inner_text() == "ground.friction"
    line = curves.first.locator(".line")
    start, end = line.evaluate("path => [0, path.getTotalLength()].map(at => path.getPointAtLength(at).y)")
    assert end - start > 100  # from all failing, at the top, to none
    assert curves.first.locator(".errors").bounding_box()["width"] > 100

    broken = page.locator("section.numerical .world b").all_inner_texts()
    assert broken == [f"World {world}" for world in summary["numerical_failures"]["first_worlds"]]


def test_the_command_of_the_worst_world_replays_it(folder, valid, open_report, cli, tmp_path):
    card = open_report(folder).locator("section", has_text="The worst worlds").locator(".world").first
    worst = int(valid["world"][np.argmin(np.where(valid["failed"] == 1, valid["outcome_time"], np.inf))])
    assert card.locator("b").inner_text() == f"World {worst}"

    program, *arguments = shlex.split(card.locator("code").inner_text())
    assert program == "droves"
    cli(*arguments)
    replay = open_report(tmp_path / arguments[arguments.index("--out") + 1])
    assert replay.locator(".world").inner_text().splitlines()[0] == card.inner_text().splitlines()[0]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_report_is_readable_on_a_phone(folder, open_report, scheme):
    page = open_report(folder, viewport={"width": 360, "height": 700}, color_scheme=scheme)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    def brightness(key):
        return page.evaluate(r"key => getComputedStyle(document.body)[key].match(/\d+/g).map(Number)[1]", key)

    paper, ink = brightness("backgroundColor"), brightness("color")
    assert (paper - ink if scheme == "light" else ink - paper) > 180
