"""What follows from the scaling study's timings: speed-up, the fitted parts, the crossover."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np


@dataclass(frozen=True)
class Point:
    """One timing of a strong or a weak series."""

    study: str  # "strong" or "weak"
    series: str
    workers: int
    paths: int
    seconds: float
    rank_min_seconds: float
    rank_mean_seconds: float
    rank_max_seconds: float
    digest: str
    machine: str


@dataclass(frozen=True)
class Size:
    """One size of job on one kind of hardware."""

    series: str
    paths: int
    cold_seconds: float  # a whole process
    warm_seconds: float  # a call on an engine that has already priced
    machine: str


@dataclass(frozen=True)
class Fit:
    """t(n, p) = sigma(n) + phi(n) / p + kappa(p), in seconds."""

    fixed: float
    serial_per_path: float
    parallel_per_path: float
    per_worker: float

    def sigma(self, paths: int) -> float:
        return self.fixed + self.serial_per_path * paths

    def phi(self, paths: int) -> float:
        return self.parallel_per_path * paths

    def kappa(self, workers: int) -> float:
        return self.per_worker * (workers - 1)

    def seconds(self, paths: int, workers: int) -> float:
        return self.sigma(paths) + self.phi(paths) / workers + self.kappa(workers)

    def serial_fraction(self, paths: int) -> float:
        return self.sigma(paths) / (self.sigma(paths) + self.phi(paths))

    def worst_error(self, points: Sequence[Point]) -> float:
        return max(abs(self.seconds(p.paths, p.workers) / p.seconds - 1) for p in points)


def speed_up(point: Point, points: Sequence[Point]) -> float:
    """Paths a second over those of one worker: in a weak series, the scaled speed-up."""
    key = (point.study, point.series, 1)
    alone = next(p for p in points if (p.study, p.series, p.workers) == key)
    return (point.paths / point.seconds) / (alone.paths / alone.seconds)


def efficiency(point: Point, points: Sequence[Point]) -> float:
    return speed_up(point, points) / point.workers


def serial_fraction(point: Point, points: Sequence[Point]) -> float | None:
    """Karp and Flatt's: the share of serial work with which Amdahl's law gives this speed-up."""
    if point.study != "strong" or point.workers == 1:
        return None
    return (1 / efficiency(point, points) - 1) / (point.workers - 1)


def fit(points: Sequence[Point]) -> Fit | None:
    """Least squares of the relative errors, with no part negative.

    Returns None when the points cannot tell the four parts apart, as with two counts of workers.
    """
    terms = np.array([[1, p.paths, p.paths / p.workers, p.workers - 1] for p in points])
    terms = terms / np.array([[p.seconds] for p in points])
    scales = np.linalg.norm(terms, axis=0)
    if not scales.all() or np.linalg.matrix_rank(terms / scales, tol=1e-6) < 4:
        return None
    terms /= scales
    candidates = []
    # The constrained optimum is the free optimum of some subset of the parts.
    for subset in (list(s) for size in range(1, 5) for s in combinations(range(4), size)):
        parts = np.zeros(4)
        parts[subset] = np.linalg.lstsq(terms[:, subset], np.ones(len(points)), rcond=None)[0]
        if (parts >= 0).all():
            candidates.append((float(np.linalg.norm(terms @ parts - 1)), list(parts / scales)))
    return Fit(*map(float, min(candidates)[1]))


def crossover(cpu: Mapping[int, float], gpu: Mapping[int, float]) -> float | None:
    """The paths from which the GPU stays ahead, given each one's seconds by paths.

    Time is linear in paths between the sizes measured. None if the GPU is behind at the last.
    """
    leads = [(paths, cpu[paths] - gpu[paths]) for paths in sorted(cpu.keys() & gpu.keys())]
    if not leads or leads[-1][1] <= 0:
        return None
    behind = [i for i, (_, lead) in enumerate(leads) if lead <= 0]
    if not behind:
        return leads[0][0]
    (before, deficit), (after, lead) = leads[behind[-1] : behind[-1] + 2]
    return before + (after - before) * -deficit / (lead - deficit)
