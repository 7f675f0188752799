"""Counts what passes through rank 0 in three jobs, and prints a line of JSON for each.

rank_model.py runs it under mpirun. It needs the Python module, mpi4py and NumPy.
"""

import json
from collections import Counter
from typing import Any

import numpy as np
from mpi4py import MPI

import optmc

TERMS = {"type": "call", "spot": 100, "maturity": 1, "rate": 0.05, "vol": 0.2, "quantity": -1}
POSITIONS, PATHS = 4096, 1_000_000
traffic: Counter[str] = Counter()


class Counting(MPI.Intracomm):  # type: ignore[misc]
    """The module's every operation is one of these calls."""

    def Bcast(self, buffer: Any) -> None:
        traffic.update(tree_bytes=buffer[0].nbytes, trees=1)
        super().Bcast(buffer)

    def bcast(self, size: int) -> Any:
        traffic.update(tree_bytes=8, trees=1)
        return super().bcast(size)

    def Reduce(self, own: Any, total: Any, operation: Any) -> None:
        traffic.update(tree_bytes=(total or own)[0].nbytes, trees=1)
        super().Reduce(own, total, operation)

    def gather(self, own: bytes) -> Any:
        found = super().gather(own)
        traffic.update(gathered_bytes=sum(8 + len(one) for one in found or []), gathers=1)
        return found


def main() -> None:
    comm = Counting(MPI.COMM_WORLD)
    after_rounds: list[Counter[str]] = []
    usual: dict[str, Any] = {"comm": comm, "threads": 1, "backend": "cpu", **TERMS}
    usual["on_progress"] = lambda _now: after_rounds.append(traffic.copy())

    def report(job: str, counts: Counter[str], rounds: int, run: Any, **size: int) -> None:
        seconds = {"seconds": run.seconds, "simulating": run.phase_seconds.simulation}
        row = {"job": job, "ranks": comm.size, "rounds": rounds, **size, **seconds}
        counted = {
            name: counts[name] for name in ("trees", "tree_bytes", "gathers", "gathered_bytes")
        }
        if comm.rank == 0:
            print(json.dumps(row | counted), flush=True)

    # With no tail, and with its start and end left out, a job's rounds are all alike.
    paths = 2 * 10**9
    result = optmc.price(**usual, strike=100, paths=paths, confidence=[])
    steady = after_rounds[-1] - after_rounds[0]
    report("option", steady, len(after_rounds) - 1, result.run, positions=1, paths=paths)

    book = {"strike": np.linspace(80, 120, POSITIONS)}
    for job, levels in [("book", []), ("book with tails", [0.95])]:
        traffic.clear()
        after_rounds.clear()
        run = optmc.batch(book, **usual, paths=PATHS, confidence=levels).run
        report(job, traffic, len(after_rounds) + 1, run, positions=POSITIONS, paths=PATHS)


if __name__ == "__main__":
    main()
