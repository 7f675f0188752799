"""Times `optmc risk` on a made-up book of 10,000 options on 100 underlyings, in double precision.

peers        beside NumPy with SciPy on one core, and PyTorch on the GPU; their answers must agree
vols         the same, with every underlying's vols moving too
tables       that book with half of it American and 100 autocallables on three underlyings each
positions    time against the size of the book
scenarios    time against their number
memory       the peak at 1e6 and 1e7 scenarios
underlyings  the same number of options on 2,000 of them

All but the first two use the GPU or, with no GPU, every core and fewer scenarios. Seconds are
run.seconds, which has the tables, and leaves out start-up, and reading and netting the book. Writes
risk.csv.
"""

import csv
import functools
import importlib.util
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from harness import PROFILES, Json, Optmc, StepError, flags, note, parser_for, run, run_script
from tables import duration, scientific, table, write_csv

CORE, CPU, GPU = "one core", "all cores", "GPU"
HARDWARE: dict[str, Json] = {
    CORE: {"backend": "cpu", "threads": 1},
    CPU: {"backend": "cpu"},
    GPU: {"backend": "cuda", "gpus": 0},
}
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
STUDIES = ["peers", "vols", "tables", "positions", "scenarios", "memory", "underlyings"]


@dataclass(frozen=True)
class Job:
    device: str
    scenarios: int
    positions: int = 10_000
    underlyings: int = 100
    moves_vols: bool = False
    has_tables: bool = False


@dataclass(frozen=True)
class Measurement:
    study: str
    program: str
    job: Job
    seconds: float
    var: float
    es: float
    times_optmc: float | None = None
    host_megabytes: float | None = None
    gpu_megabytes: float | None = None
    table_error: float | None = None

    @property
    def revaluations_per_second(self) -> float:
        return self.job.positions * self.job.scenarios / self.seconds


@functools.cache
def book_file(folder: Path, positions: int, underlyings: int) -> Path:
    """No two options are alike, so none can be netted, and none expires within the horizon."""
    dice = random.Random(1)
    spots = [round(dice.uniform(20, 500), 2) for _ in range(underlyings)]
    path = folder / f"book-{positions}-{underlyings}.csv"
    with path.open("w") as file:
        file.write("id,underlying,type,spot,strike,maturity,rate,dividend,vol,quantity\n")
        for number in range(positions):
            place = number % underlyings
            file.write(
                f"trade-{number},U{place:04},{dice.choice(['call', 'put'])},{spots[place]},"
                f"{spots[place] * dice.uniform(0.7, 1.3):.2f},{dice.uniform(0.1, 2):.4f},0.04,0.01,"
                f"{dice.uniform(0.15, 0.5):.4f},{dice.choice([-1, 1]) * dice.randint(1, 500)}\n"
            )
    return path


@functools.cache
def tabled_book_files(plain: Path) -> tuple[Path, Path]:
    """Returns the book with half of its options American and with the notes, and their market."""
    with plain.open(newline="") as file:
        rows = list(csv.DictReader(file))
    spots = {row["underlying"]: row["spot"] for row in rows}
    dice = random.Random(3)
    for row in dice.sample(rows, len(rows) // 2):
        row["exercise"] = "american"
    for number in range(100):
        note = {"id": f"note-{number}", "payoff": "autocallable", "rate": "0.04"}
        note["underlyings"] = ";".join(dice.sample(sorted(spots), 3))
        years = dice.choice([1, 2, 3])
        note |= {"maturity": str(years), "steps": str(4 * years), "quantity": "-100000"}
        rows.append(note | {"coupon": "0.02", "coupon_level": "0.8", "knock_in": "0.65"})
    book, market = plain.with_name("tabled-book.csv"), plain.with_name("market.csv")
    write_csv(
        book, [dict.fromkeys({key: 0 for row in rows for key in row}, "") | row for row in rows]
    )
    write_csv(
        market, [{"underlying": name, "spot": spot, "vol": 0.3} for name, spot in spots.items()]
    )
    return book, market


@functools.cache
def factor_file(folder: Path, underlyings: int, moves_vols: bool) -> Path:
    """Each factor follows one market by its own beta, which makes a full matrix."""
    dice = random.Random(2)
    betas = [dice.randint(40, 80) / 100 for _ in range(underlyings)]
    vols = [dice.uniform(0.15, 0.5) for _ in range(underlyings)]
    names = [f"U{place:04}" for place in range(underlyings)]
    if moves_vols:
        betas += [-dice.randint(40, 80) / 100 for _ in names]
        vols += [dice.uniform(0.6, 1) for _ in names]
        names += [f"{name}.vol" for name in names]
    rows = {beta: [f"{beta * other:.4f}" for other in betas] for beta in set(betas)}
    path = folder / f"factors-{len(names)}.csv"
    with path.open("w") as file:
        file.write(",".join(["underlying", "vol", "drift", *names]) + "\n")
        for place, beta in enumerate(betas):
            cells = [*rows[beta][:place], "1", *rows[beta][place + 1 :]]
            file.write(f"{names[place]},{vols[place]:.1%},0.05,{','.join(cells)}\n")
    return path


@contextmanager
def gpu_memory_samples(wanted: bool) -> Iterator[list[float]]:
    """Megabytes in use on GPU 0, from just before the block to its end; filled in at the end."""
    samples: list[float] = []
    if not wanted or not shutil.which("nvidia-smi"):
        yield samples
        return
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    lines = [run(query)]
    with subprocess.Popen([*query, "--loop-ms=20"], stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield samples
        finally:
            watcher.terminate()
        lines += watcher.communicate()[0].splitlines()
    samples += [int(line) * 2**20 / 1e6 for line in lines if line.strip().isdigit()]


def check_agreement(ours: Json, peer: Json) -> None:
    """The two draw different scenarios, but the peer also revalues the worst of ours."""
    tail = ours["tails"][0]
    low, high = tail["var_interval"]
    four_errors_of_a_difference = 4 * math.sqrt(2)
    for key, expected, allowed in [
        ("value", ours["value"], 1e-8 * tail["es"]),
        ("worst_loss", ours["worst"][0]["loss"], 1e-8 * tail["es"]),
        ("var", tail["var"], four_errors_of_a_difference * (high - low) / (2 * 1.96)),
        ("es", tail["es"], four_errors_of_a_difference * tail["es_std_error"]),
    ]:
        if not abs(peer[key] - expected) <= allowed:
            raise StepError(f"{peer['peer']} finds {key} {peer[key]}, and optmc {expected}")


@dataclass(frozen=True)
class Bench:
    optmc: Optmc
    folder: Path

    def files(self, job: Job) -> tuple[Path, Path]:
        return (
            book_file(self.folder, job.positions, job.underlyings),
            factor_file(self.folder, job.underlyings, job.moves_vols),
        )

    def command(self, job: Job) -> list[str]:
        book, factors = self.files(job)
        settings = flags(factors=factors, paths=job.scenarios, **HARDWARE[job.device])
        if job.has_tables:
            book, market = tabled_book_files(book)
            settings += flags(market=market, correlation=0.4)
        return [str(self.optmc.path), "risk", str(book), "--format=json", "--quiet", *settings]

    def median_result(self, job: Job, runs: int) -> Json:
        results: list[Json] = [json.loads(run(self.command(job))) for _ in range(runs)]
        return sorted(results, key=lambda result: result["run"]["seconds"])[runs // 2]

    def time(self, study: str, job: Job) -> Measurement:
        return measurement_of(study, job, self.median_result(job, 1))

    def memory(self, job: Job) -> Measurement:
        result = self.folder / "memory.json"
        command = [*self.command(job), *flags(output=result)]
        with gpu_memory_samples(job.device == GPU) as samples:
            _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        if status != 0:
            raise StepError(f"failed: {' '.join(command)}")
        return replace(
            measurement_of("memory", job, json.loads(result.read_text())),
            host_megabytes=usage.ru_maxrss * 1024 / 1e6,
            gpu_megabytes=max(samples) - samples[0] if len(samples) > 1 else None,
        )

    def beside_peer(self, study: str, job: Job, library: str, needs: str) -> Iterator[Measurement]:
        result = self.median_result(job, 3)
        ours = measurement_of(study, job, result)
        yield ours
        if importlib.util.find_spec(needs) is None:
            note(f"skipping {library}: {needs} is not installed")
            return
        saved = self.folder / "result.json"
        saved.write_text(json.dumps(result))
        script = PROFILES / "peers" / "risk_peers.py"
        lines = run([sys.executable, script, library, *self.files(job), saved], ONE_THREAD)
        for peer in map(json.loads, lines.splitlines()):
            check_agreement(result, peer)
            figures = (peer["seconds"], peer["var"], peer["es"], peer["seconds"] / ours.seconds)
            yield Measurement(study, peer["peer"], job, *figures)

    def study(self, name: str) -> Iterator[Measurement]:
        usual = Job(GPU, 1_000_000) if self.optmc.gpus else Job(CPU, 10_000)
        if name in ("peers", "vols"):
            usual = replace(usual, moves_vols=name == "vols")
            yield from self.beside_peer(
                name, replace(usual, device=CORE, scenarios=4000), "numpy", "scipy"
            )
            if self.optmc.gpus:
                yield from self.beside_peer(name, usual, "torch", "torch")
        elif name == "tables":
            yield self.time(name, replace(usual, moves_vols=True, has_tables=True))
        elif name == "positions":
            for positions in (2_500, 5_000, 10_000, 20_000, 40_000):
                yield self.time(name, replace(usual, positions=positions))
        elif name == "scenarios":
            for quarters in (1, 2, 4, 8, 16):
                yield self.time(name, replace(usual, scenarios=usual.scenarios * quarters // 4))
        elif name == "memory":
            job = usual if self.optmc.gpus else replace(usual, positions=100, underlyings=10)
            for scenarios in (1_000_000, 10_000_000):
                yield self.memory(replace(job, scenarios=scenarios, moves_vols=True))
        else:
            yield self.time(name, replace(usual, underlyings=2000))


def measurement_of(study: str, job: Job, result: Json) -> Measurement:
    tail = result["tails"][0]
    figures = (result["run"]["seconds"], tail["var"], tail["es"])
    return Measurement(study, "optmc", job, *figures, table_error=result["table_error"])


def summary(found: list[Measurement]) -> str:
    header = ["study", "device", "program", "positions", "underlyings", "scenarios", "time"]
    header += ["revaluations/s", "x optmc", "host MB", "GPU MB"]
    rows = (
        [m.study, m.job.device, m.program, m.job.positions, m.job.underlyings]
        + [scientific(m.job.scenarios), duration(m.seconds), scientific(m.revaluations_per_second)]
        + [
            "" if x is None else f"{x:.1f}"
            for x in (m.times_optmc, m.host_megabytes, m.gpu_megabytes)
        ]
        for m in found
    )
    return table(header, rows, labels=3)


def csv_row(measurement: Measurement, machine: str) -> dict[str, object]:
    row = asdict(measurement)
    job = row.pop("job")
    rate = {"revaluations_per_second": measurement.revaluations_per_second}
    return {"study": measurement.study, **job, **row, **rate, "machine": machine}


def main() -> None:
    parser = parser_for("risk", __doc__)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    options = parser.parse_args()
    optmc = Optmc.at(options.optmc)
    if not optmc.gpus:
        note(f"skipping the GPU and PyTorch: {optmc.why_no_gpu}")
    found: list[Measurement] = []
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        # Memory comes first, as a child's peak is never reported below that of this process.
        for name in sorted(options.studies, key=lambda name: name != "memory"):
            note(f"measuring {name}")
            try:
                for measurement in Bench(optmc, Path(folder)).study(name):
                    found.append(measurement)
            except StepError as error:
                failures.append(f"{name}: {error}")
    write_csv(options.out / "risk.csv", [csv_row(row, optmc.machine) for row in found])
    print(f"{optmc.machine}\n\n{summary(found)}")
    if failures:
        raise StepError("\n".join(failures))


if __name__ == "__main__":
    run_script(main)
