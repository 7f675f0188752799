"""Measures the time and memory of `optmc batch` on made-up books of growing size.

python3 profiles/book_scale.py build/release/bin/optmc
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

TODAY = date(2027, 1, 15)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def positions(count: int) -> Iterator[dict[str, str | float]]:
    dice = random.Random(1)
    for number in range(count):
        spot = round(dice.uniform(20, 500), 2)
        yield {
            "id": f"trade-{number:07}",
            "underlying": f"U{dice.randrange(500)}",
            "type": dice.choice(["call", "put"]),
            "spot": spot,
            "strike": round(spot * dice.uniform(0.9, 1.1), 1),
            "expiry": str(TODAY + timedelta(dice.randrange(90, 720))),
            "vol": round(dice.uniform(0.15, 0.5), 4),
            "quantity": dice.randrange(-50, 50),
            "multiplier": 100,
        }


def write_book(path: Path, count: int) -> None:
    with path.open("w") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in positions(count))
        else:
            file.write(",".join(next(positions(1))) + "\n")
            file.writelines(",".join(map(str, row.values())) + "\n" for row in positions(count))


def measure(command: list[str]) -> Cost:
    """Of the whole process, with its result discarded so that no disk is timed."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument(
        "--cases",
        nargs="+",
        default=["csv:csv", "csv:table", "jsonl:json"],
        help="each the book's format (csv or jsonl), a colon, and the result's",
    )
    parser.add_argument("--paths", default="256", help="few, so that reading and writing show")
    options, other_flags = parser.parse_known_args()

    print("| positions | book | result | seconds | CPU seconds | peak MB |")
    print("|---:|---|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for case in options.cases:
            source, result = case.split(":")
            for size in options.sizes:
                book = Path(folder, f"{size}.{source}")
                if not book.exists():
                    write_book(book, size)
                flags = ["--valuation-date", str(TODAY), "--rate", "4%", "--format", result]
                flags += ["--paths", options.paths, "--quiet", *other_flags]
                cost = measure([options.program, "batch", str(book), *flags])
                print(
                    f"| {size:,} | {source} | {result} | {cost.seconds:.2f} "
                    f"| {cost.cpu_seconds:.2f} | {cost.megabytes:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
