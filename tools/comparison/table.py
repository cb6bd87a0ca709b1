"""The results, as a Markdown table and as a plot."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Line:
    scene: str
    engine: str
    precision: str
    machine: str
    where: str
    worlds: int
    median: float  # steps/s
    slowest: float
    fastest: float
    start_up: float  # s
    bytes_per_world: int
    failed_worlds: int
    contacts: float
    mean_depth: float  # m
    greatest_depth: float


TITLES = (
    "Scene", "On", "Worlds", "Engine", "Precision", "M steps/s", "Spread", "droves is", "Start-up", "Bytes a world",
    "Contacts", "Mean depth", "Greatest", "Failed",
)  # fmt: skip


def cells(line: Line, ours: Line | None) -> list[str]:
    return [
        line.scene,
        line.where,
        f"{line.worlds:,}",
        line.engine,
        line.precision,
        f"{line.median / 1e6:.3g}",
        f"{(line.fastest - line.slowest) / line.median:.0%}",
        f"{ours.median / line.median:.1f} times as fast" if ours and ours is not line else "",
        f"{line.start_up:.2f} s",
        f"{line.bytes_per_world:,}",
        f"{line.contacts:.1f}",
        f"{1000 * line.mean_depth:.2f} mm",
        f"{1000 * line.greatest_depth:.1f} mm",
        str(line.failed_worlds),
    ]


def markdown(lines: list[Line]) -> str:
    ours = {(line.scene, line.where, line.worlds): line for line in lines if line.engine == "droves"}
    rows = [TITLES, ["---"] * len(TITLES)]
    rows += [cells(line, ours.get((line.scene, line.where, line.worlds))) for line in lines]
    machines = dict.fromkeys(f"- {line.engine} {line.machine}" for line in lines)
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *machines])


def plot(lines: list[Line], file: Path) -> None:
    """Speed against batch size, with a panel for each scene."""
    from matplotlib.figure import Figure

    scenes = list(dict.fromkeys(line.scene for line in lines))
    figure = Figure(figsize=(3 * len(scenes) + 1, 3.5), layout="constrained")
    panels = figure.subplots(1, len(scenes), sharey=True, squeeze=False)[0]
    for panel, scene in zip(panels, scenes, strict=True):
        for engine, where in dict.fromkeys((line.engine, line.where) for line in lines):
            own = [line for line in lines if (line.scene, line.engine, line.where) == (scene, engine, where)]
            panel.loglog([x.worlds for x in own], [x.median for x in own], "o-", label=f"{engine}, {where}")
        panel.set(title=scene, xlabel="worlds")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("physics steps/s")
    panels[0].legend(fontsize="small")
    figure.savefig(file)
