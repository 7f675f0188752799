#!/usr/bin/env python3
"""Strong and weak scaling over threads, ranks and GPUs, and time against the number of paths.

The job is the headline one, or any command of optmc after --, such as `-- batch book.csv`.
Writes scaling.csv, fit.csv, sizes.csv, scaling.png and sizes.png.
"""

import argparse
import hashlib
import json
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import groupby

import scaling_report as report
from harness import (
    Json,
    Optmc,
    StepError,
    count,
    flags,
    median_run,
    mpirun,
    note,
    parser_for,
    run,
    run_script,
)
from scaling_model import Point, Size, efficiency, serial_fraction, speed_up
from tables import read_csv, scientific, write_csv

STUDIES = ["threads", "ranks", "gpus", "sizes"]
COMMANDS = ["price", "batch", "risk", "stress"]
SIZES = [10**exponent for exponent in range(3, 11)]


def doublings(most: int) -> list[int]:
    return sorted({2**i for i in range(most.bit_length())} | {most})


def scale(
    series: str,
    counts: Sequence[int],
    paths: int | None,
    measure: Callable[[int, int | None], Point],
) -> Iterator[Point]:
    """The weak series ends at the strong one's last job. With no paths to set there is none."""
    for workers in counts:
        note(f"timing {series}: {workers}")
        yield replace(measure(workers, paths), study="strong", series=series)
        if paths:
            size = max(paths * workers // counts[-1], 1)
            yield replace(measure(workers, size), study="weak", series=series)


def digest_of(result: Json) -> str:
    """The result's own, or one of all its figures."""
    figures = json.dumps({key: result[key] for key in result if key not in ("run", "warnings")})
    return str(result.get("full_digest") or hashlib.sha256(figures.encode()).hexdigest()[:16])


@dataclass(frozen=True)
class Timer:
    optmc: Optmc
    budget: float
    job: Sequence[str]  # empty for the headline job

    def point(
        self, workers: int, paths: int | None, found: Json, seconds: float, ranks: Sequence[float]
    ) -> Point:
        low, mean, high = ranks
        paths = paths or max(one.get("paths") or 1 for one in [found, *found.get("positions", [])])
        return Point(
            "", "", workers, paths, seconds, low, mean, high, digest_of(found), self.optmc.machine
        )

    def by_process(self, start: Sequence[str], ranks: int, workers: int, settings: Json) -> Point:
        settings = {name: value for name, value in settings.items() if value is not None}
        words = self.optmc.command("price", **settings)
        if self.job:
            words = [str(self.optmc.path), *self.job, *flags(format="json", **settings)]

        def seconds(result: Json) -> float:
            return float(result["run"]["seconds"] - result["run"]["compile_seconds"])

        found = median_run(lambda: json.loads(run([*start, *words])), seconds, self.budget)
        if found["run"]["ranks"] != ranks:
            raise StepError(f"{shlex.join(start)} gave {found['run']['ranks']} ranks")
        if found["run"]["resumed_paths"]:
            raise StepError(
                "the job resumed from a checkpoint, so its time means nothing: give none"
            )
        spread = [found["run"]["rank_seconds"][name] for name in ("min", "mean", "max")]
        return self.point(workers, settings.get("paths"), found, seconds(found), spread)

    def on_cpu(self, launcher: Sequence[str], ranks: int, threads: int, paths: int | None) -> Point:
        start = [*launcher, str(ranks)] if ranks > 1 else []
        settings = {"paths": paths, "backend": "cpu", "threads": threads}
        return self.by_process(start, ranks, ranks * threads, settings)

    def on_gpus(self, numbers: Sequence[int], workers: int, paths: int | None) -> Point:
        settings = {
            "paths": paths,
            "backend": "cuda",
            "gpus": ",".join(map(str, numbers[:workers])),
        }
        if self.job:
            return self.by_process((), 1, workers, settings)
        [row] = self.optmc.bench(**settings)
        spread = [row[f"rank_{name}_seconds"] for name in ("min", "mean", "max")]
        return self.point(workers, paths, row, row["warm_median_seconds"], spread)

    def process(self, paths: int, settings: Json) -> tuple[float, float]:
        """The seconds of a whole process, and of its simulation alone."""
        start = time.perf_counter()
        found = self.optmc.price(paths=paths, **settings)
        return time.perf_counter() - start, found["run"]["phase_seconds"]["simulation"]

    def sizes(self, series: str, settings: Json, longest: float) -> Iterator[Size]:
        note(f"timing sizes: {series}")
        cold: dict[int, float] = {}
        repeats: dict[int, int] = {}
        for paths in SIZES:
            measure = partial(self.process, paths, settings)
            cold[paths], simulation = median_run(measure, lambda pair: pair[0], self.budget / 2)
            repeats[paths] = 9 if simulation < self.budget / 15 else 1
            # A small job's time is mostly start-up, and says little about the next size's.
            if paths >= 10**6 and simulation * 10 > longest:
                break
        for times, group in groupby(cold, repeats.__getitem__):
            for row in self.optmc.bench(paths=",".join(map(str, group)), repeats=times, **settings):
                paths, warm = row["paths"], row["warm_median_seconds"]
                yield Size(series, paths, cold[paths], warm, self.optmc.machine)


def scaling_points(timer: Timer, options: argparse.Namespace) -> Iterator[Point]:
    """Threads and ranks share their one-worker timings, which are the longest."""
    optmc = timer.optmc
    counts = doublings(optmc.cpu["cores"])
    on_threads = cache(partial(timer.on_cpu, (), 1))
    if "threads" in options.only:
        yield from scale("threads", options.threads or counts, options.paths, on_threads)
    if "ranks" in options.only:
        try:
            if not optmc.has_mpi:
                raise StepError("this optmc was built without MPI")
            launcher = shlex.split(options.launcher) if options.launcher else mpirun()

            @cache
            def on_ranks(ranks: int, paths: int | None) -> Point:
                return (
                    timer.on_cpu(launcher, ranks, 1, paths) if ranks > 1 else on_threads(1, paths)
                )

            yield from list(scale("ranks", options.ranks or counts, options.paths, on_ranks))
        except StepError as error:
            print(f"Not measured: ranks: {error}")
    if "gpus" in options.only and optmc.gpus:
        numbers = [gpu["number"] for gpu in optmc.gpus]
        series, numbers = ("GPUs", numbers) if numbers[1:] else (report.SHARING, numbers * 2)
        on_gpus = cache(partial(timer.on_gpus, numbers))
        yield from scale(series, doublings(len(numbers)), options.paths, on_gpus)


def size_points(timer: Timer, longest: float) -> Iterator[Size]:
    cpu, gpus = timer.optmc.cpu, timer.optmc.gpus
    one_core = {"backend": "cpu", "threads": 1}
    series: dict[str, Json] = {"scalar": one_core | {"isa": "scalar"}}
    if cpu["isas"][-1] != "scalar":
        series[f"SIMD ({cpu['isas'][-1]})"] = one_core
    series[f"all {cpu['cores']} cores"] = {"backend": "cpu"}
    if gpus:
        series[report.GPU] = {"backend": "cuda", "gpus": gpus[0]["number"]}
    for name, settings in series.items():
        sizes = list(timer.sizes(name, settings, longest))
        if skipped := SIZES[len(sizes) :]:
            print(
                f"Skipped: {name} from {scientific(skipped[0])} paths, as over {longest:g} s a run"
            )
        yield from sizes


def warn_of_crowding(options: argparse.Namespace, cores: int) -> None:
    """A launcher of the user's may reach other machines."""
    asked = {"threads": options.threads, "ranks": None if options.launcher else options.ranks}
    for series, counts in asked.items():
        if series in options.only and counts and counts[-1] > cores:
            print(
                f"Warning: {counts[-1]} {series} are more than the {cores} cores here, so they "
                "take turns: the efficiency, the serial fraction and the fit then measure that"
            )


def measure(options: argparse.Namespace) -> None:
    timer = Timer(Optmc.at(options.optmc), options.seconds_per_point, options.job)
    warn_of_crowding(options, timer.optmc.cpu["cores"])
    if not timer.optmc.gpus:
        print(f"Not measured: GPUs: {timer.optmc.why_no_gpu}")
    for name in ("scaling.csv", "fit.csv", "sizes.csv", "scaling.png", "sizes.png"):
        (options.out / name).unlink(missing_ok=True)
    points: list[Point] = []
    for point in scaling_points(timer, options):
        points.append(point)
        figures = (speed_up, efficiency, serial_fraction)
        rows = [asdict(p) | {one.__name__: one(p, points) for one in figures} for p in points]
        write_csv(options.out / "scaling.csv", rows)
    if "sizes" in options.only:
        sizes = size_points(timer, options.longest)
        write_csv(options.out / "sizes.csv", [asdict(size) for size in sizes])


def worker_counts(text: str) -> list[int]:
    return sorted({1, *map(count, text.split(","))})


def study_list(text: str) -> list[str]:
    if not set(text.split(",")) <= set(STUDIES):
        raise argparse.ArgumentTypeError(f"{text} is not a list of {', '.join(STUDIES)}")
    return text.split(",")


def main() -> None:
    parser = parser_for("scaling", __doc__)
    add = parser.add_argument
    add("job", nargs="*", metavar="WORD", help="a command and its flags, but for those of hardware")
    add("--paths", type=count, metavar="N", help="strong scaling's; default: 4e9, or the job's own")
    add("--only", type=study_list, help=f"of {','.join(STUDIES)}")
    for name in ("--threads", "--ranks"):
        add(
            name, type=worker_counts, metavar="LIST", help="default: 1, 2, 4 and so on to the cores"
        )
    add("--launcher", help="what precedes the number of ranks, such as 'srun --mpi=pmix -n'")
    add("--seconds-per-point", type=float, default=1, metavar="S", help="for repeats; default: 1")
    add("--longest", type=float, default=3, metavar="S", help="skip slower sizes; default: 3")
    add("--redraw", action="store_true", help="only report again from the CSV files in --out")
    options = parser.parse_args()
    if options.job and options.job[0] not in COMMANDS:
        parser.error(f"{options.job[0]} is not one of {', '.join(COMMANDS)}")
    if options.job and "sizes" in (options.only or []):
        parser.error("sizes times only the headline job: leave it out of --only")
    options.only = options.only or (STUDIES[:-1] if options.job else STUDIES)
    options.paths = options.paths or (None if options.job else 4 * 10**9)

    if not options.redraw:
        measure(options)
    scaling_csv, sizes_csv = options.out / "scaling.csv", options.out / "sizes.csv"
    points = read_csv(scaling_csv, Point) if scaling_csv.exists() else []
    sizes = read_csv(sizes_csv, Size) if sizes_csv.exists() else []
    if not points and not sizes:
        raise StepError(f"there are no measurements in {options.out}")
    print(points[0].machine if points else sizes[0].machine)
    if sizes:
        report.draw_sizes(sizes, options.out / "sizes.png")
        print("\n" + report.sizes_summary(sizes))
    if points:
        write_csv(options.out / "fit.csv", report.fit_rows(points))
        report.draw_scaling(points, options.out / "scaling.png")
        print("\n" + report.scaling_summary(points))
    if len({(p.paths, p.digest) for p in points}) != len({p.paths for p in points}):
        raise StepError(f"the same job gave different digests: see {scaling_csv}")


if __name__ == "__main__":
    run_script(main)
