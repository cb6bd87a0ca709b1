"""What a fit has found, in words and as a page."""

import itertools
from html import escape
from typing import Any

import numpy as np

from droves._pages import whole_page
from droves._poses import turn_between
from droves.fitting.player import UNITS, Player
from droves.fitting.unknowns import Numbers

WIDTH, HEIGHT, LEFT, BOTTOM = 320, 150, 58, 20
MOST_WINDOWS, MOST_POINTS = 6, 120  # in a plot, and in a window


def _change(error: dict[str, Any]) -> str:
    return f"{error['after']:.4g} {error['unit']}, from {error['before']:.4g}"


def _remarks(entry: dict[str, Any]) -> list[str]:
    remarks = ["the recording does not excite it"] * (not entry["excited"]) + ["it ends on a bound"] * entry["on_bound"]
    return remarks + [f"it cannot be told apart from {', '.join(entry['confounded_with'])}"] * bool(
        entry["confounded_with"]
    )


def findings(summary: dict[str, Any]) -> list[str]:
    lines = ["the search was stopped, and these are the best values so far"] * (not summary["finished"])
    lines += [
        f"held-out {kind.replace('_', ' ')} error: {_change(error)}"
        for kind, error in summary["held_out"]["errors"].items()
    ]
    for _, tied in itertools.groupby(summary["parameters"].items(), lambda item: item[1]):
        (name, entry), *others = tied
        name += f" and {len(others)} more" * bool(others)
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


def _plots(player: Player, values: Numbers) -> str:
    before, after = (player.simulated(each[None]) for each in (player.unknowns.nominal, values))
    chosen = np.unique(np.linspace(0, len(player.windows) - 1, MOST_WINDOWS).round().astype(int))
    times, plots = np.concatenate([window.times for window in player.windows]), []
    runs = [
        rows[:: len(rows) // MOST_POINTS + 1]
        for rows in (np.flatnonzero(player.window_of_row == index) for index in chosen)
    ]
    for kind, quantity in player.quantities.items():
        for index, name in enumerate(quantity.names):
            lines = np.array([quantity.measured[:, index], before[kind][:, 0, index], after[kind][:, 0, index]])
            parts = ["x", "y", "z"] if kind == "position" else [kind.removeprefix("joint_")]
            pieces = [lines[:, rows] for rows in runs]
            if kind == "rotation":
                parts = ["angle from the start"]
                pieces = [np.linalg.norm(turn_between(each[2, 0], each), axis=2, keepdims=True) for each in pieces]
            for column, part in enumerate(parts):
                drawn = [(times[rows], each[..., column]) for rows, each in zip(runs, pieces, strict=True)]
                plots.append(_plot(f"{name}: {part}, {UNITS[kind]}", drawn))
    return "".join(plots)


def page(summary: dict[str, Any], held_out: Player, values: Numbers) -> str:
    def cards(part: str) -> str:
        return "".join(
            f"<figure>Error of the {kind.replace('_', ' ')}<strong>{error['after']:.4g} {error['unit']}</strong>"
            f"{error['before']:.4g} before the fit</figure>"
            for kind, error in summary[part]["errors"].items()
        )

    rows = "".join(
        f"<tr><td>{escape(name)}</td><td>{entry['value']:.4g}</td><td>{entry['interval'][0]:.4g} to "
        f"{entry['interval'][1]:.4g}</td><td>{entry['before']:.4g}</td>"
        f"<td>{escape('; '.join(_remarks(entry)))}</td></tr>"
        for name, entry in summary["parameters"].items()
    )
    stopped = "" if summary["finished"] else " The search was stopped early, and these are the best values until then."
    body = f"""<p>The model was fitted to {escape(", ".join(summary["recordings"]))},
on {escape(summary["device"])}.{stopped}</p>
<h2>On the {summary["held_out"]["windows"]} windows that were held out</h2><div class="cards">{cards("held_out")}</div>
<h2>On the {summary["fitted"]["windows"]} that were fitted</h2><div class="cards">{cards("fitted")}</div>
<h2>Values</h2><table><tr><th>Parameter</th><th>Value</th><th>95% interval</th><th>Before</th><th></th></tr>
{rows}</table>
<h2>Measured and simulated</h2><p>Each plot has some held-out windows side by side. Grey is the recording, orange the
model before the fit, and blue the model after it.</p><div class="cards">{_plots(held_out, values)}</div>"""
    return whole_page("A fit with droves", body)
