"""The files that describe a finished training: its summary, its table, and one page that needs nothing else."""

import csv
import io
import json
from html import escape
from typing import Any

import numpy as np

from droves._pages import whole_page
from droves.training.folder import REPORT, SUMMARY, TABLE, Folder

WIDTH, HEIGHT, LEFT, BOTTOM = 320, 150, 58, 20
MOST_POINTS = 300
TITLES = {
    "reward_per_second": "Reward per second",
    "episode_seconds": "Length of an episode, s",
    "success_rate": "Fraction of episodes with a success",
    "successes": "Successes in an episode",
    "imitation_error": "Distance from the teacher's actions",
    "terrain_level": "Mean level of terrain",
    "action_std": "Exploration noise",
    "learning_rate": "Learning rate",
    "kl": "KL divergence of an iteration",
    "value_loss": "Loss of the critic",
    "steps_per_second": "Environment steps per second",
}


def _curve(title: str, history: list[dict[str, float]], column: str, note: str = "") -> str:
    points = np.array([(row["iteration"], row[column]) for row in history])
    x, y = np.array([part.mean(axis=0) for part in np.array_split(points, min(len(points), MOST_POINTS))]).T
    last, low, high = points[-1, 0], y.min(), y.max()
    top, floor = 8, HEIGHT - BOTTOM
    across, down = LEFT + x / last * (WIDTH - LEFT), floor - (y - low) / ((high - low) or 1) * (floor - top)
    line = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, down, strict=True))
    return (
        f"<figure><figcaption>{escape(title)}{note}</figcaption>"
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(title)}">'
        f'<path d="M{LEFT} {top}H{WIDTH}M{LEFT} {floor}H{WIDTH}"/><polyline points="{line}"/>'
        f'<text x="{LEFT - 6}" y="{top}">{high:.3g}</text><text x="{LEFT - 6}" y="{floor}">{low:.3g}</text>'
        f'<text x="{WIDTH}" y="{HEIGHT - 7}">iteration {last:.0f}</text></svg></figure>'
    )


def _evaluation(result: dict[str, Any] | None) -> str:
    if result is None:
        return "<p>This policy was not evaluated.</p>"
    cards = {
        "Reward per second": f"{result['reward_per_second']:.3f}",
        "Worlds that met a termination": f"{result['falls'] / result['worlds']:.1%}",
    }
    if result["velocity_error"] is not None:
        cards["Mean velocity error, for commands of up to 1 m/s"] = f"{result['velocity_error']:.3f} m/s"
    if "success_rate" in result:
        cards["First episodes with a success"] = f"{result['success_rate']:.1%}"
        cards["Successes in a first episode, on average"] = f"{result['successes']:.2f}"
    figures = "".join(f"<figure>{title}<strong>{value}</strong></figure>" for title, value in cards.items())
    return (
        f"<p>The policy acted without exploration for {result['seconds']:g} s in {result['worlds']:,} worlds, with "
        f'another seed.</p><div class="cards">{figures}</div>'
    )


def page(summary: dict[str, Any], history: list[dict[str, float]]) -> str:
    rates = (summary["evaluation"] or {}).get("reward_terms", {})
    names = [column.removeprefix("reward/") for column in history[0] if column.startswith("reward/")]
    notes = {name: f" <small>({rate:.3g} in the evaluation)</small>" for name, rate in rates.items()}
    terms = "".join(_curve(name, history, f"reward/{name}", notes.get(name, "")) for name in names)
    curves = "".join(_curve(title, history, column) for column, title in TITLES.items() if column in history[0])
    body = f"""<p><code>{escape(summary["command"])}</code></p>
<p>It made {summary["iterations"]:,} iterations and {summary["steps"]:,} steps in {history[-1]["seconds"]:.1f} s, on
{escape(summary["device"])}.</p>
<h2>Evaluation</h2>{_evaluation(summary["evaluation"])}
<h2>Learning</h2><div class="cards">{curves}</div>
<h2>Reward terms</h2><p>Each curve is a term's weighted reward per second, with exploration.</p>
<div class="cards">{terms}</div>
<h2>Settings</h2><pre>{escape(json.dumps(summary["settings"], indent=2))}</pre>"""
    return whole_page("A training with droves", body)


def write(folder: Folder, summary: dict[str, Any], history: list[dict[str, float]]) -> None:
    table = io.StringIO()
    rows = ([f"{value:.9g}" for value in row.values()] for row in history)
    csv.writer(table, lineterminator="\n").writerows([list(history[0]), *rows])
    folder.write(TABLE, table.getvalue())
    folder.write(REPORT, page(summary, history))
    folder.write(SUMMARY, json.dumps(summary, indent=2) + "\n")
