"""What a fit has found, in words and as a page."""

import itertools
import math
from html import escape
from typing import Any

import numpy as np

from droves._pages import whole_page
from droves._poses import turn_between
from droves.fitting.player import Player
from droves.fitting.unknowns import Numbers

WIDTH, HEIGHT, LEFT, BOTTOM = 320, 150, 58, 20
MOST_WINDOWS, MOST_POINTS = 6, 120  # in a plot, and in a window
LOOSE = 0.8  # an interval, as a fraction of the bounds
WORSE = 1.05  # an error, over that before the fit


def _change(error: dict[str, Any]) -> str:
    return f"{error['after']:.4g} {error['unit']}, from {error['before']:.4g}"


def _remarks(entry: dict[str, Any]) -> list[str]:
    is_loose = entry["excited"] and np.ptp(entry["interval"]) > LOOSE * np.ptp(entry["bounds"])
    remarks = {
        "the recording does not excite it": not entry["excited"],
        "it ends on a bound": entry["on_bound"],
        f"it cannot be told apart from {', '.join(entry['confounded_with'])}": entry["confounded_with"],
        "it could be nearly anything within its bounds": is_loose and not entry["confounded_with"],
    }
    return [remark for remark, holds in remarks.items() if holds]


def _cautions(summary: dict[str, Any]) -> list[str]:
    errors = summary["held_out"]["errors"].values()
    is_worse = math.prod(error["after"] for error in errors) > WORSE * math.prod(error["before"] for error in errors)
    stopped = "the search was stopped, so these are the best values so far, and they have no intervals"
    worse = "the fit is worse than the config on the held-out part, so the model or the recording lacks something"
    strained = (
        "a delay lies between two whole steps, and the other values make up for its rounding; "
        "for truer ones, shorten `timestep`, or read `unrounded` in fit.json"
    )
    return [stopped] * (not summary["finished"]) + [worse] * is_worse + [strained] * summary["timestep_too_long"]


def findings(summary: dict[str, Any]) -> list[str]:
    lines = _cautions(summary)
    lines += [
        f"held-out {kind.replace('_', ' ')} error: {_change(error)}"
        for kind, error in summary["held_out"]["errors"].items()
    ]
    for _, tied in itertools.groupby(summary["parameters"].items(), lambda item: item[1]["unknown"]):
        (name, entry), *others = tied
        is_alike = all(other["value"] == entry["value"] for _, other in others)
        name = entry["unknown"] if is_alike else f"{name} and {len(others)} more"
        low, high = entry["interval"]
        lines.append("; ".join([f"  {name} = {entry['value']:.4g} ({low:.4g} to {high:.4g})", *_remarks(entry)]))
    return lines


def _plot(title: str, pieces: list[tuple[Numbers, Numbers]]) -> str:
    """Each piece has its times, and (3, rows) of what was measured, simulated before, and simulated after."""
    pieces = [(times - times[0], lines) for times, lines in pieces]
    shown = np.concatenate([lines[[0, 2]].ravel() for _, lines in pieces])
    low, high, top, floor = np.nanmin(shown), np.nanmax(shown), 8, HEIGHT - BOTTOM
    total = sum(times[-1] for times, _ in pieces) or 1
    start, marks = float(LEFT), []
    for times, lines in pieces:
        across = start + times / total * (WIDTH - LEFT - 4 * len(pieces))
        for kind, line in zip(("measured", "before", "after"), lines, strict=True):
            down = np.clip(floor - (line - low) / ((high - low) or 1) * (floor - top), 0, floor + 6)
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, down, strict=True) if np.isfinite(y))
            marks.append(f'<polyline class="{kind}" points="{points}"/>')
        start = across[-1] + 4
    return (
        f'<figure><figcaption>{escape(title)}</figcaption><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'aria-label="{escape(title)}">{"".join(marks)}<text x="{LEFT - 6}" y="{top}">{high:.3g}</text>'
        f'<text x="{LEFT - 6}" y="{floor}">{low:.3g}</text>'
        f'<text x="{WIDTH}" y="{HEIGHT - 7}">{total:.3g} s in all</text></svg></figure>'
    )


def _plots(player: Player, simulated: dict[str, Numbers]) -> str:
    chosen = np.unique(np.linspace(0, len(player.windows) - 1, MOST_WINDOWS).round().astype(int))
    times, plots = np.concatenate([window.times for window in player.windows]), []
    for kind, quantity in player.quantities.items():
        for index, name in enumerate(quantity.names):
            known = [np.flatnonzero((player.window_of_row == at) & player.known(kind)[:, index]) for at in chosen]
            if not (runs := [rows[:: len(rows) // MOST_POINTS + 1] for rows in known if len(rows)]):
                continue
            lines = np.array([quantity.measured[:, index], simulated[kind][:, 1, index], simulated[kind][:, 0, index]])
            parts = ["x", "y", "z"] if kind == "position" else [kind.removeprefix("joint_")]
            pieces = [lines[:, rows] for rows in runs]
            if kind == "rotation":
                parts = ["angle from the start"]
                pieces = [np.linalg.norm(turn_between(each[2, 0], each), axis=2, keepdims=True) for each in pieces]
            for column, part in enumerate(parts):
                drawn = [(times[rows], each[..., column]) for rows, each in zip(runs, pieces, strict=True)]
                plots.append(_plot(f"{name}: {part}, {quantity.units[index]}", drawn))
    return "".join(plots)


def page(summary: dict[str, Any], held_out: Player, simulated: dict[str, Numbers]) -> str:
    """`simulated` is of the held-out windows, after the fit and before it."""

    def cards(part: str) -> str:
        return "".join(
            f"<figure>Error of the {kind.replace('_', ' ')}<strong>{error['after']:.4g} {error['unit']}</strong>"
            f"{error['before']:.4g} before the fit</figure>"
            for kind, error in summary[part]["errors"].items()
        )

    rows = "".join(
        f"<tr><td>{escape(name)}</td><td>{entry['value']:.4g}</td><td>{entry['interval'][0]:.4g} to "
        f"{entry['interval'][1]:.4g}</td>"
        f"<td>{'none' if entry['before'] is None else format(entry['before'], '.4g')}</td>"
        f"<td>{escape('; '.join(_remarks(entry)))}</td></tr>"
        for name, entry in summary["parameters"].items()
    )
    cautions = "".join(f" {escape(caution.capitalize())}." for caution in _cautions(summary))
    body = f"""<p>The model was fitted to {escape(", ".join(summary["recordings"]))},
on {escape(summary["device"])}.{cautions}</p>
<h2>On the {summary["held_out"]["windows"]} windows that were held out</h2><div class="cards">{cards("held_out")}</div>
<h2>On the {summary["fitted"]["windows"]} that were fitted</h2><div class="cards">{cards("fitted")}</div>
<h2>Values</h2><table><tr><th>Parameter</th><th>Value</th><th>95% interval</th><th>Before</th><th></th></tr>
{rows}</table>
<h2>Measured and simulated</h2><p>Each plot has some held-out windows side by side. Grey is the recording, orange the
model before the fit, and blue the model after it.</p><div class="cards">{_plots(held_out, simulated)}</div>"""
    return whole_page("A fit with droves", body)
