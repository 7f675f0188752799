"""The scaling study's arithmetic, on timings made from known laws."""

import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import pytest
from harness import PROFILES, ROOT, StepError, run
from scaling import doublings, scale
from scaling_model import Point, Size, crossover, efficiency, fit, serial_fraction, speed_up
from scaling_report import scaling_summary
from tables import read_csv, write_csv

PATHS = 4_000_000_000
SIZES = [10**exponent for exponent in range(3, 11)]


def study(law: Callable[[int, int], float], most: int = 16) -> list[Point]:
    def measure(workers: int, paths: int) -> Point:
        seconds = law(paths, workers)
        return Point("", "", workers, paths, seconds, seconds, seconds, seconds, "d", "machine")

    return list(scale("threads", doublings(most), PATHS, measure))


def test_worker_counts_double_and_end_at_the_last_core() -> None:
    assert [doublings(most) for most in (1, 6, 8)] == [[1], [1, 2, 4, 6], [1, 2, 4, 8]]


def test_the_weak_series_keeps_each_workers_paths() -> None:
    weak = [p for p in study(lambda n, p: 1) if p.study == "weak"]
    assert [p.paths // p.workers for p in weak] == [250_000_000] * 5


def test_speed_up_follows_amdahls_law_and_its_weak_counterpart() -> None:
    points = study(lambda n, p: 1e-9 * n * (0.1 + 0.9 / p))
    strong, weak = points[-2:]
    assert speed_up(strong, points) == pytest.approx(6.4)
    assert efficiency(strong, points) == pytest.approx(0.4)
    assert efficiency(weak, points) == pytest.approx(0.25 / 0.625)
    assert serial_fraction(strong, points) == pytest.approx(0.1)
    assert fit(points).serial_fraction(PATHS) == pytest.approx(0.1)


def test_the_fit_recovers_each_part() -> None:
    fitted = fit(study(lambda n, p: 0.01 + 5e-12 * n + 2e-9 * n / p + 0.002 * (p - 1)))
    assert fitted is not None
    parts = fitted.sigma(PATHS), fitted.phi(PATHS), fitted.kappa(16)
    assert parts == pytest.approx((0.03, 8, 0.03))


def test_better_than_ideal_scaling_gives_no_negative_part() -> None:
    points = study(lambda n, p: 2e-9 * n / p**1.05)
    fitted = fit(points)
    assert fitted is not None
    assert min(asdict(fitted).values()) >= 0
    assert 0.01 < fitted.worst_error(points) < 0.1


def test_only_a_poor_fit_is_warned_of() -> None:
    assert "Warning" not in scaling_summary(study(lambda n, p: 0.01 + 2e-9 * n / p))
    assert "the fit of threads is poor" in scaling_summary(study(lambda n, p: 2e-9 * n / min(p, 8)))


@pytest.mark.parametrize("most", [1, 2])
def test_too_few_worker_counts_give_no_fit(most: int) -> None:
    assert fit(study(lambda n, p: 1 + 1e-9 * n / p, most)) is None


def test_the_crossover_is_exact_for_linear_times() -> None:
    cpu = {n: 1.1e-9 * n for n in SIZES[:-1]}
    gpu = {n: 0.3 + 1e-10 * n for n in SIZES}
    assert crossover(cpu, gpu) == pytest.approx(3e8)


def test_the_crossover_is_the_last_one() -> None:
    assert crossover({10: 2, 20: 1, 30: 3}, {10: 1, 20: 2, 30: 2}) == pytest.approx(25)
    assert crossover({10: 2, 20: 1}, {10: 1, 20: 2}) is None
    assert crossover({10: 2, 20: 3}, {10: 1, 20: 2}) == 10


def test_the_report_is_redrawn_from_the_csv_alone(tmp_path: Path) -> None:
    sizes = [Size("scalar", n, 1.1e-9 * n, 1.1e-9 * n, "machine") for n in SIZES[:-1]]
    sizes += [Size("GPU", n, 0.3 + 1e-10 * n, 5e-5 + 1e-10 * n, "machine") for n in SIZES]
    write_csv(tmp_path / "sizes.csv", [asdict(size) for size in sizes])
    write_csv(tmp_path / "scaling.csv", [asdict(p) for p in study(lambda n, p: 2e-9 * n / p)])
    printed = run([sys.executable, PROFILES / "scaling.py", "--redraw", "--out", tmp_path])
    assert "5e4 / 3e8" in printed
    assert "skipped" in printed
    for name in ("scaling.png", "sizes.png"):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")


def test_differing_digests_fail_the_study(tmp_path: Path) -> None:
    rows = [asdict(p) | {"digest": p.workers} for p in study(lambda n, p: 1, most=2)]
    write_csv(tmp_path / "scaling.csv", rows)
    with pytest.raises(StepError, match="different digests"):
        run([sys.executable, PROFILES / "scaling.py", "--redraw", "--out", tmp_path])


@pytest.mark.parametrize("paths", [[], ["--paths", "1e4"]])
def test_a_users_job_is_studied_and_too_many_workers_are_warned_of(tmp_path, paths) -> None:
    threads = len(os.sched_getaffinity(0)) + 1
    script = [sys.executable, PROFILES / "scaling.py", "--optmc", os.environ["OPTMC"], *paths]
    script += f"--only threads --threads {threads} --seconds-per-point 0 --out {tmp_path}".split()
    job = "batch book.csv --market market.csv --valuation-date 2027-01-15 --rate 4%"
    printed = run([*script, "--", *job.split()], cwd=ROOT / "examples")
    assert f"Warning: {threads} threads are more than the" in printed
    points = read_csv(tmp_path / "scaling.csv", Point)
    strong = [(p.workers, p.paths) for p in points if p.study == "strong"]
    assert strong == [(workers, 10**4 if paths else 10**6) for workers in (1, threads)]
    assert len(points) == (4 if paths else 2)
