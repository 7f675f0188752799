"""The scaling study's tables and charts."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

from charts import BLUE, GREEN, GREY, ORANGE, PURPLE, chart
from scaling_model import Point, Size, crossover, efficiency, fit, serial_fraction, speed_up
from tables import duration, scientific, table

GPU = "GPU"
SHARING = "sharing one GPU"
POOR_FIT = 0.05
COLOURS = [BLUE, ORANGE, GREEN, PURPLE]
Row = TypeVar("Row", Point, Size)


def by_series(rows: Sequence[Row]) -> dict[str, list[Row]]:
    return {row.series: [r for r in rows if r.series == row.series] for row in rows}


def of_study(points: Sequence[Point], study: str) -> list[Point]:
    return [point for point in points if point.study == study]


def fit_rows(points: Sequence[Point]) -> list[dict[str, Any]]:
    """Each series' fit, with its parts at the largest job."""
    rows = []
    for series, own in by_series(points).items():
        if fitted := fit(own):
            paths, workers = max(p.paths for p in own), max(p.workers for p in own)
            rows.append(
                {
                    "series": series,
                    "paths": paths,
                    "workers": workers,
                    "sigma_seconds": fitted.sigma(paths),
                    "phi_seconds": fitted.phi(paths),
                    "kappa_seconds": fitted.kappa(workers),
                    "serial_fraction": fitted.serial_fraction(paths),
                    "worst_error": fitted.worst_error(own),
                    **asdict(fitted),
                }
            )
    return rows


def scaling_summary(points: Sequence[Point]) -> str:
    strong = of_study(points, "strong")
    weak = {(p.series, p.workers): p for p in of_study(points, "weak")}
    rows = []
    for p in strong:
        twin = weak.get((p.series, p.workers))
        serial = serial_fraction(p, points)
        spread = (p.rank_min_seconds, p.rank_mean_seconds, p.rank_max_seconds)
        rows.append(
            [
                *(p.series, p.workers, duration(p.seconds), f"{speed_up(p, points):.2f}"),
                f"{efficiency(p, points):.1%}",
                "" if serial is None else f"{serial:.2%}",
                *map(duration, spread),
                f"{efficiency(twin, points):.1%}" if twin else "",
            ]
        )
    header = [f"{scientific(strong[0].paths)} paths", "p", "time", "speed-up", "efficiency"]
    timings = table([*header, "serial", "rank min", "mean", "max", "weak eff."], rows)
    fits = [
        [
            *(row["series"], row["workers"]),
            *(duration(row[f"{part}_seconds"]) for part in ("sigma", "phi", "kappa")),
            f"{row['serial_fraction']:.2%}",
            f"{row['worst_error']:.1%}",
        ]
        for row in fit_rows(points)
    ]
    if not fits:
        return f"{timings}\n\nNo fit: it needs a weak series, and three or more counts of workers."
    header = ["fit", "p", "sigma(n)", "phi(n)", "kappa(p)", "serial", "worst error"]
    warnings = [
        f"\nWarning: the fit of {row['series']} is poor, as it misses a point by "
        f"{row['worst_error']:.0%}: do not trust its parts. Workers may share cores or memory, or "
        "the runs may be too short"
        for row in fit_rows(points)
        if row["worst_error"] > POOR_FIT
    ]
    return f"{timings}\n\n{table(header, fits)}{''.join(warnings)}"


def seconds_by_paths(sizes: Sequence[Size], state: str) -> dict[int, float]:
    return {size.paths: getattr(size, f"{state}_seconds") for size in sizes}


def gpu_pays_from(cpu: Sequence[Size], gpu: Sequence[Size], state: str) -> float | None:
    return crossover(seconds_by_paths(cpu, state), seconds_by_paths(gpu, state))


def sizes_summary(sizes: Sequence[Size]) -> str:
    series = by_series(sizes)
    cells = {
        (s.series, s.paths): f"{duration(s.warm_seconds)} / {duration(s.cold_seconds)}"
        for s in sizes
    }
    rows = [
        [scientific(paths), *(cells.get((name, paths), "skipped") for name in series)]
        for paths in sorted({size.paths for size in sizes})
    ]
    if GPU in series:
        row = ["GPU pays from"]
        for name, own in series.items():
            starts = (gpu_pays_from(own, series[GPU], state) for state in ("warm", "cold"))
            text = " / ".join(scientific(start) if start else "not seen" for start in starts)
            row.append("" if name == GPU else text)
        rows.append(row)
    return table(["warm / cold", *series], rows)


def draw_scaling(points: Sequence[Point], path: Path) -> None:
    counts = sorted({point.workers for point in points})
    with chart(path, points[0].machine, 1, 3, 4) as (speed, strong, weak):
        speed.plot(counts, counts, ":", color=GREY, label="ideal")
        for colour, (series, own) in zip(cycle(COLOURS), by_series(points).items()):
            for panel, study, figure, unit in (
                (speed, "strong", speed_up, 1),
                (strong, "strong", efficiency, 100),
                (weak, "weak", efficiency, 100),
            ):
                chosen = of_study(own, study)
                values = [figure(point, own) * unit for point in chosen]
                panel.plot([p.workers for p in chosen], values, "o-", color=colour, label=series)
        paths = scientific(max(point.paths for point in points))
        speed.set(title=f"Strong scaling, {paths} paths", ylabel="speed-up")
        speed.set_yscale("log", base=2)
        speed.set_yticks(counts, [str(count) for count in counts])
        speed.legend(frameon=False)
        strong.set_title(f"Strong scaling, {paths} paths")
        weak.set_title(f"Weak scaling, up to {paths} paths")
        top = max(105, *(105 * efficiency(point, points) for point in points))
        for panel in (strong, weak):
            panel.axhline(100, linestyle=":", color=GREY)
            panel.set(ylabel="efficiency, %", ylim=(0, top))
        for panel in (speed, strong, weak):
            panel.set_xscale("log", base=2)
            panel.set_xticks(counts, [str(count) for count in counts])
            panel.set_xlabel("workers")
            panel.minorticks_off()
            panel.grid(alpha=0.3)


def draw_sizes(sizes: Sequence[Size], path: Path) -> None:
    series = by_series(sizes)
    titles = {"warm": "Warm: one call", "cold": "Cold: a whole process"}
    with chart(path, sizes[0].machine, 1, 2, 4.5) as panels:
        panels[1].sharey(panels[0])
        for panel, (state, title) in zip(panels, titles.items(), strict=True):
            for colour, (name, own) in zip(cycle(COLOURS), series.items()):
                seconds = seconds_by_paths(own, state)
                panel.loglog(list(seconds), list(seconds.values()), "o-", color=colour, label=name)
            if GPU in series:
                rival = [name for name in series if name != GPU][-1]
                if start := gpu_pays_from(series[rival], series[GPU], state):
                    label = f"GPU beats {rival} from {scientific(start)}"
                    panel.axvline(start, linestyle=":", color=GREY, label=label)
            panel.set(title=title, xlabel="paths", ylabel="seconds")
            panel.grid(alpha=0.3)
            panel.legend(loc="upper left", fontsize=9)
