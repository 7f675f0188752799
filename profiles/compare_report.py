"""The comparison with the peers: its rows, their ratios, and the table and chart of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from charts import BLUE, GREY, ORANGE, chart
from tables import duration, scientific, table

CORE, GPU = "one core", "GPU"


@dataclass(frozen=True)
class Timing:
    device: str
    precision: str
    program: str
    variant: str  # of optmc, the instruction set or the generator
    statistics: str  # "all", or "mean" for the price and its error alone
    paths: int
    timed_paths: int  # fewer than `paths` when `seconds` is scaled up
    seconds: float
    price: float
    peak_mib: float | None
    machine: str

    @property
    def group(self) -> str:
        return f"{self.device}, {self.precision}"

    @property
    def label(self) -> str:
        name = f"optmc {self.variant}" if self.program == "optmc" else self.variant
        return name if self.timed_paths == self.paths else f"{name} (scaled)"


@dataclass(frozen=True)
class Footprint:
    backend: str
    paths: int
    threads: int
    process_seconds: float
    peak_mib: float  # resident on the host


def ratio_to_optmc(timing: Timing, timings: Sequence[Timing]) -> float | None:
    """Its time over that of optmc's default on the same device in the same precision.

    The default is the widest instruction set, which is timed last, or the Mersenne Twister.
    """
    ours = [t for t in timings if (t.group, t.program) == (timing.group, "optmc")]
    defaults = [t for t in ours if t.variant != "philox"]
    return timing.seconds / defaults[-1].seconds if defaults else None


def leads(ours: Timing, timings: Sequence[Timing]) -> list[float | None]:
    """Its speed over the best peer with a mean, the best with all, the textbook, its own double."""
    peers = [t for t in timings if t.group == ours.group and t.program != "optmc"]
    rivals = [
        [t.seconds for t in peers if t.statistics == "mean"],
        [t.seconds for t in peers if t.statistics == "all"],
        [t.seconds for t in peers if t.program == "textbook"],
        [
            t.seconds
            for t in timings
            if (t.device, t.label, t.precision) == (ours.device, ours.label, "double")
            and ours.precision == "single"
        ],
    ]
    return [min(seconds) / ours.seconds if seconds else None for seconds in rivals]


def by_group(timings: Sequence[Timing]) -> dict[str, list[Timing]]:
    groups: dict[str, list[Timing]] = {}
    for timing in sorted(timings, key=lambda t: (t.device != CORE, t.precision, t.seconds)):
        groups.setdefault(timing.group, []).append(timing)
    return groups


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x"


def summary(timings: Sequence[Timing], footprints: Sequence[Footprint]) -> str:
    ordered = [timing for group in by_group(timings).values() for timing in group]
    every = table(
        ["", "", "statistics", "time", "/ optmc", "price", "peak MiB"],
        (
            [
                *(t.group, t.label, t.statistics, duration(t.seconds)),
                *(times(ratio_to_optmc(t, timings)), f"{t.price:.4f}"),
                "" if t.peak_mib is None else f"{t.peak_mib:.0f}",
            ]
            for t in ordered
        ),
        labels=3,
    )
    processes = table(
        ["optmc price", "paths", "threads", "whole process", "peak host MiB"],
        (
            [f.backend, scientific(f.paths), f.threads, duration(f.process_seconds), f.peak_mib]
            for f in footprints
        ),
    )
    ratios = table(
        ["optmc's speed over", "", "time", "best mean", "best all", "textbook", "its double"],
        (
            [t.group, t.variant, duration(t.seconds), *map(times, leads(t, timings))]
            for t in ordered
            if t.program == "optmc"
        ),
        labels=2,
    )
    return "\n\n".join([title(timings), every, processes, ratios])


def title(timings: Sequence[Timing]) -> str:
    return f"{scientific(timings[0].paths)} paths on {timings[0].machine}"


def draw(timings: Sequence[Timing], path: Path) -> None:
    groups = by_group(timings)
    longest = max(map(len, groups.values()))
    rows = (len(groups) + 1) // 2
    heading = f"{title(timings)}\nblue: optmc, all statistics; orange: a peer, all statistics; "
    with chart(
        path, heading + "grey: a peer, mean only", rows, 2, rows * (longest / 4 + 1.2)
    ) as panels:
        for panel, (name, group) in zip(panels, groups.items(), strict=False):
            seconds = [t.seconds for t in group]
            colours = [
                BLUE if t.program == "optmc" else GREY if t.statistics == "mean" else ORANGE
                for t in group
            ]
            panel.scatter(seconds, [t.label for t in group], s=70, color=colours)
            for row, value in enumerate(seconds):
                panel.text(value * 1.2, row, duration(value), va="center", fontsize=9)
            alike = [t.seconds for t in timings if t.device == group[0].device]
            panel.set(title=name, xscale="log", xlabel="seconds", ylim=(longest - 0.4, -0.6))
            panel.set_xlim(min(alike) / 1.5, max(alike) * 3)
            panel.grid(alpha=0.3)
