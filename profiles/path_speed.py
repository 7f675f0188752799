#!/usr/bin/env python3
"""Times optmc beside its peers on paths of 252 steps, and measures each method's error.

The jobs are the headline call as an arithmetic Asian, and as a vanilla under Heston, in double
precision. Writes paths.csv. A peer that is absent or fails is named and left out.
"""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from harness import Json, Optmc, StepError, flags, median_run, note, parser_for, run, run_script
from peer_builds import PEERS, compile_cpp, compile_cuda, quantlib_options
from tables import duration, table, write_csv

CALL = {"type": "call", "spot": 100, "strike": 100, "maturity": 1, "rate": 0.05, "quantity": -1}
HESTON = {"v0": 0.04, "kappa": 1.5, "theta": 0.04, "xi": 0.3, "rho": -0.7}
JOBS: dict[str, dict[str, object]] = {
    "asian": {**CALL, "steps": 252, "payoff": "asian", "vol": 0.2},
    "heston": {**CALL, "steps": 252, "model": "heston", **HESTON},
}
METHODS: dict[str, dict[str, object]] = {
    "plain": {},
    "control variate": {"control_variate": "true"},
    "sobol": {"generator": "sobol"},
    "sobol, control variate": {"generator": "sobol", "control_variate": "true"},
}
CORE = "one core"
GPU = "GPU"
GPU_PATHS = 2**20
CORE_PATHS = 100_000
QUANTLIB_PATHS = 10_000
METHOD_PATHS = 2**19
SECONDS_PER_ROW = 1.5


@dataclass(frozen=True)
class Row:
    study: str  # speed or error
    job: str
    device: str
    program: str
    variant: str
    paths: int
    seconds: float
    price: float
    std_error: float | None

    @property
    def nanoseconds_per_path(self) -> float:
        return 1e9 * self.seconds / self.paths


def figures_of(found: Json) -> Json:
    return {key: found.get(key) for key in ("paths", "seconds", "price", "std_error")}


def baseline_of(row: Row, rows: list[Row]) -> Row:
    """The first of optmc's rows for the same work, which has its default settings."""
    work = (row.study, row.job, row.device, "optmc")
    return next(own for own in rows if (own.study, own.job, own.device, own.program) == work)


def ratio_to_optmc(row: Row, rows: list[Row]) -> float:
    return row.nanoseconds_per_path / baseline_of(row, rows).nanoseconds_per_path


def check_prices(rows: list[Row]) -> None:
    """A peer that priced another option would make its ratio meaningless."""
    for row in rows:
        own = baseline_of(row, rows)
        error = (own.std_error or 0) * math.sqrt(1 + own.paths / row.paths)
        if abs(row.price - own.price) > 5 * error:
            raise StepError(
                f"{row.job}: {row.program} {row.variant} gives {row.price}, and optmc {own.price}"
            )


@dataclass
class Study:
    optmc: Optmc
    rows: list[Row] = field(default_factory=list)

    def call(self, command: str, job: str, **settings: object) -> Json:
        words = flags(format="json", **JOBS[job], **settings)
        result: Json = json.loads(run([self.optmc.path, command, *words]))
        return result

    def warm(self, job: str, repeats: int, **settings: object) -> Json:
        """The figures of `price`, with the time of a warm call in `bench`."""
        [timing] = self.call("bench", job, repeats=repeats, **settings)["results"]
        found = self.call("price", job, **settings)
        return figures_of(found | {"seconds": timing["warm_median_seconds"]})

    def optmc_on_one_core(self, job: str) -> Iterator[Row]:
        isas = self.optmc.cpu["isas"]
        for isa in reversed(isas[1:] or isas):  # the widest, which is the default, comes first
            found = self.warm(job, 3, paths=CORE_PATHS, backend="cpu", threads=1, isa=isa)
            yield Row("speed", job, CORE, "optmc", isa, **found)

    def optmc_on_gpu(self, job: str) -> Iterator[Row]:
        for generator in ("mt19937", "philox"):
            found = self.warm(job, 11, paths=GPU_PATHS, generator=generator, **self.hardware())
            yield Row("speed", job, GPU, "optmc", generator, **found)

    def methods(self) -> Iterator[Row]:
        device = GPU if self.optmc.gpus else "all cores"
        for name, method in METHODS.items():
            found = self.warm("asian", 1, paths=METHOD_PATHS, **method, **self.hardware())
            yield Row("error", "asian", device, "optmc", name, **found)

    def hardware(self) -> dict[str, object]:
        gpus = self.optmc.gpus
        return {"backend": "cuda", "gpus": gpus[0]["number"]} if gpus else {"backend": "cpu"}

    def add_peer(self, name: str, rows: Iterator[Row]) -> None:
        note(f"timing {name}")
        try:
            self.rows += rows
        except StepError as error:
            print(f"Absent: {name}: {error}")


def peer_figures(program: Path, *words: object) -> Json:
    return figures_of(json.loads(run([program.resolve(), *map(str, words)])))


def quantlib_rows(build: Callable[[], Path]) -> Iterator[Row]:
    program = build()
    for job in JOBS:
        measure = partial(peer_figures, program, job, QUANTLIB_PATHS)
        found = median_run(measure, lambda timed: timed["seconds"], SECONDS_PER_ROW)
        yield Row("speed", job, CORE, "quantlib", "mean", **found)


def curand_rows(build: Callable[[], Path]) -> Iterator[Row]:
    program = build()
    for job in JOBS:
        yield Row(
            "speed", job, GPU, "curand", "fused mean", **peer_figures(program, job, GPU_PATHS)
        )


def summary(rows: list[Row]) -> str:
    speed = table(
        ["job", "device", "program", "paths", "time", "ns a path", "to optmc", "price"],
        (
            [
                *(row.job, row.device, f"{row.program} {row.variant}", f"{row.paths:,}"),
                *(duration(row.seconds), f"{row.nanoseconds_per_path:.2f}"),
                *(f"{ratio_to_optmc(row, rows):.2f}", f"{row.price:.4f}"),
            ]
            for row in sorted(rows, key=lambda row: (row.job, row.device))
            if row.study == "speed"
        ),
        labels=3,
    )
    errors = table(
        [f"Asian, {METHOD_PATHS:,} paths", "device", "time", "price", "error"],
        (
            [r.variant, r.device, duration(r.seconds), f"{r.price:.6f}", f"{r.std_error:.1e}"]
            for r in rows
            if r.study == "error"
        ),
        labels=2,
    )
    return f"{speed}\n\n{errors}"


def main() -> None:
    parser = parser_for("paths", __doc__)
    add = parser.add_argument
    add("--cpu-peers", type=Path, metavar="PATH", help="a ready build of peers/path_peers.cpp")
    add("--gpu-peers", type=Path, metavar="PATH", help="a ready build of peers/path_gpu_peers.cu")
    options = parser.parse_args()

    optmc = Optmc.at(options.optmc)
    study = Study(optmc)
    with tempfile.TemporaryDirectory() as name:

        def cpu_peers() -> Path:
            source = PEERS / "path_peers.cpp"
            return options.cpu_peers or compile_cpp(source, Path(name), quantlib_options())

        def gpu_peer() -> Path:
            return options.gpu_peers or compile_cuda(optmc, PEERS / "path_gpu_peers.cu", Path(name))

        note("timing optmc")
        for job in JOBS:
            study.rows += study.optmc_on_one_core(job)
            study.rows += study.optmc_on_gpu(job) if optmc.gpus else []
        study.rows += study.methods()
        study.add_peer("quantlib", quantlib_rows(cpu_peers))
        if optmc.gpus:
            study.add_peer("curand", curand_rows(gpu_peer))
        else:
            print(f"Absent: curand: {optmc.why_no_gpu}")

    rows = study.rows
    write_csv(
        options.out / "paths.csv",
        [
            asdict(row) | {"ratio_to_optmc": ratio_to_optmc(row, rows), "machine": optmc.machine}
            for row in rows
        ],
    )
    print(f"{optmc.machine}\n\n{summary(rows)}")
    check_prices(rows)


if __name__ == "__main__":
    run_script(main)
