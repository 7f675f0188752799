#!/usr/bin/env python3
"""Times optmc beside its peers on the headline job, on one core and on the GPU.

Writes peers.csv, footprint.csv and peers.png. A peer that is absent or fails is named and left out.
"""

import argparse
import importlib.util
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from compare_report import CORE, GPU, Footprint, Timing, draw, ratio_to_optmc, summary
from harness import (
    PROFILES,
    Json,
    Optmc,
    StepError,
    Words,
    count,
    median_run,
    note,
    parser_for,
    run,
    run_script,
)
from peer_builds import PEERS, build_cpu_peers, build_gpu_peers, compile_cpp
from tables import read_csv, write_csv

COMPILED_PEERS = ["textbook", "mkl", "quantlib"]
GPU_PEERS = ["curand", "torch", "cupy", "jax"]
ALL_PEERS = [*COMPILED_PEERS, "numpy", *GPU_PEERS]
LIBRARIES = {
    "mkl": "conda-forge's mkl-devel and mkl-static, and set MKLROOT",
    "quantlib": "libquantlib0-dev",
}
QUANTLIB_PATHS = 4_000_000  # its time is scaled up from these, as the whole job takes minutes
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
SECONDS_PER_ROW = 1.2


def json_lines(output: str) -> list[Json]:
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


@dataclass(frozen=True)
class Comparison:
    optmc: Optmc
    paths: int
    footprint: Path

    def measured(self, command: Words) -> Json:
        """The command's own JSON, with process_seconds and peak_mib added."""
        own, _, usage = run([self.footprint, *command]).rstrip().rpartition("\n")
        return {**json.loads(own), **json.loads(usage)}

    def timing(
        self, device: str, precision: str, program: str, variant: str, found: Json
    ) -> Timing:
        return Timing(
            device=device,
            precision=precision,
            program=program,
            variant=variant,
            statistics="mean" if variant.endswith("-mean") else "all",
            paths=self.paths,
            timed_paths=found["paths"],
            seconds=found["seconds"] * self.paths / found["paths"],
            price=found["price"],
            peak_mib=found.get("peak_mib"),
            machine=self.optmc.machine,
        )

    def optmc_on_one_core(self) -> Iterator[Timing]:
        for precision in ("double", "single"):
            for isa in self.optmc.cpu["isas"]:
                command = self.optmc.command(
                    "price",
                    paths=self.paths,
                    backend="cpu",
                    threads=1,
                    isa=isa,
                    precision=precision,
                )
                found = median_run(
                    partial(self.measured, command), lambda r: r["run"]["seconds"], SECONDS_PER_ROW
                )
                yield self.timing(CORE, precision, "optmc", isa, found["run"] | found)

    def optmc_on_gpu(self) -> Iterator[Timing]:
        where = {"paths": self.paths, "backend": "cuda", "gpus": self.optmc.gpus[0]["number"]}
        for row in self.optmc.bench(
            **where, generator="mt19937,philox", precision="double,single", repeats=21
        ):
            found = self.optmc.price(
                (), **where, generator=row["generator"], precision=row["precision"]
            )
            found["seconds"] = row["warm_median_seconds"]
            yield self.timing(GPU, row["precision"], "optmc", row["generator"], found)

    def compiled_peer(self, program: Path, peer: str) -> Iterator[Timing]:
        variants = [name for name in run([program]).split() if name.startswith(peer)]
        if not variants:
            raise StepError(f"not built in: install {LIBRARIES.get(peer, peer)}")
        paths = min(self.paths, QUANTLIB_PATHS) if peer == "quantlib" else self.paths
        for variant in variants:
            measure = partial(self.measured, [program, variant, str(paths)])
            found = median_run(measure, lambda r: r["seconds"], SECONDS_PER_ROW)
            yield self.timing(CORE, "double", peer, variant, found)

    def curand_peer(self, program: Callable[[], Path]) -> Iterator[Timing]:
        for found in json_lines(run([program(), str(self.paths)])):
            yield self.timing(GPU, found["precision"], "curand", found["peer"], found)

    def array_peer(self, peer: str) -> Iterator[Timing]:
        if importlib.util.find_spec(peer) is None:
            raise StepError(f"not installed for {sys.executable}")
        device = GPU if peer in GPU_PEERS else CORE
        command: Words = [sys.executable, PEERS / "array_peers.py", peer, str(self.paths)]
        for found in json_lines(run(command, ONE_THREAD if device == CORE else None)):
            yield self.timing(device, found["precision"], peer, found["peer"], found)

    def footprints(self) -> Iterator[Footprint]:
        backends = ["cpu", "cuda"] if self.optmc.gpus else ["cpu"]
        jobs = [("auto", 1000)] + [(b, n * self.paths) for b in backends for n in (1, 10)]
        for backend, paths in jobs:
            command = self.optmc.command("price", paths=paths, backend=backend)
            found = median_run(partial(self.measured, command), lambda r: r["process_seconds"], 0.2)
            yield Footprint(
                backend, paths, found["run"]["threads"], found["process_seconds"], found["peak_mib"]
            )


def time_everything(
    comparison: Comparison, peers: list[str], options: argparse.Namespace, folder: Path
) -> dict[str, str]:
    """Rewrites peers.csv after each program, and returns why each absent peer is absent."""
    optmc = comparison.optmc
    absent = {} if optmc.gpus else {p: f"{optmc.why_no_gpu}" for p in peers if p in GPU_PEERS}
    timings: list[Timing] = []

    def add(name: str, rows: Iterator[Timing]) -> None:
        note(f"timing {name}")
        try:
            timings.extend(rows)
        except StepError as error:
            if name not in peers:
                raise
            absent[name] = str(error)
        write_csv(
            options.out / "peers.csv",
            [asdict(t) | {"ratio_to_optmc": ratio_to_optmc(t, timings)} for t in timings],
        )

    with ThreadPoolExecutor(1) as builder:
        gpu_peers: Callable[[], Path] = partial(Path.resolve, options.gpu_peers)
        if options.gpu_peers is None and optmc.gpus and "curand" in peers:
            build = builder.submit(build_gpu_peers, optmc, folder)
            gpu_peers = build.result
            if optmc.cpu["cores"] < 8:  # too few to compile without disturbing a timed core
                build.exception()
        if compiled := [peer for peer in peers if peer in COMPILED_PEERS]:
            program = options.cpu_peers or build_cpu_peers(optmc, folder, compiled)
            for peer in compiled:
                add(peer, comparison.compiled_peer(program.resolve(), peer))
        if "numpy" in peers:
            add("numpy", comparison.array_peer("numpy"))
        add("optmc on one core", comparison.optmc_on_one_core())
    if optmc.gpus:
        add("optmc on the GPU", comparison.optmc_on_gpu())
        for peer in (peer for peer in peers if peer in GPU_PEERS):
            curand = peer == "curand"
            add(peer, comparison.curand_peer(gpu_peers) if curand else comparison.array_peer(peer))
    return absent


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    if unknown := [name for name in names if name not in ALL_PEERS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(ALL_PEERS)}")
    return names


def main() -> None:
    parser = parser_for("compare", __doc__)
    add = parser.add_argument
    add("--paths", type=count, default=200_000_000, metavar="N", help="default: 2e8")
    add("--only", type=peer_list, default=ALL_PEERS, help=f"of {','.join(ALL_PEERS)}; or none")
    add("--skip", type=peer_list, default=[], help="peers to leave out")
    add("--cpu-peers", type=Path, metavar="PATH", help="a ready build of peers/cpu_peers.cpp")
    add("--gpu-peers", type=Path, metavar="PATH", help="a ready build of peers/gpu_peers.cu")
    add("--redraw", action="store_true", help="only report again from the CSV files in --out")
    options = parser.parse_args()

    absent: dict[str, str] = {}
    if not options.redraw:
        peers = [peer for peer in ALL_PEERS if peer in options.only and peer not in options.skip]
        optmc = Optmc.at(options.optmc)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            footprint = compile_cpp(PROFILES / "footprint.cpp", folder)
            comparison = Comparison(optmc, options.paths, footprint)
            note("measuring whole processes")
            write_csv(options.out / "footprint.csv", [asdict(f) for f in comparison.footprints()])
            absent = time_everything(comparison, peers, options, folder)
    timings = read_csv(options.out / "peers.csv", Timing)
    draw(timings, options.out / "peers.png")
    for peer, reason in absent.items():
        print(f"Absent: {peer}: {reason}")
    print(summary(timings, read_csv(options.out / "footprint.csv", Footprint)))


if __name__ == "__main__":
    run_script(main)
