"""Times a warm call of 1,000 paths from Python, and a DataFrame of 100,000 positions.

Usage: call_speed.py [auto|cpu|cuda]. Needs the optmc package and pandas. Prints CSV.
"""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import optmc


def report(job: str, backend: str, repeats: int, call: Callable[[int], object]) -> None:
    microseconds = []
    for seed in range(repeats):
        start = time.perf_counter()
        call(seed)
        microseconds.append(1e6 * (time.perf_counter() - start))
    median, slow = np.quantile(microseconds[1:], [0.5, 0.99])
    print(f"{job},{backend},{median:.1f},{slow:.1f}", flush=True)


def distinct_positions(rows: int) -> Any:
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "type": random.choice(["call", "put"], rows),
            "spot": random.uniform(90, 110, rows),
            "strike": random.uniform(90, 110, rows),
            "maturity": random.uniform(0.25, 3, rows),
            "vol": random.uniform(0.15, 0.4, rows),
            "quantity": random.integers(1, 100, rows),
        }
    )


def main(backend: str) -> None:
    warnings.simplefilter("ignore", optmc.OptmcWarning)  # 1,000 paths are few for some strikes
    common: dict[str, Any] = {"rate": 0.05, "paths": 1000, "backend": backend}

    def price(seed: int) -> optmc.PriceResult | optmc.PriceArrays:
        return optmc.price(
            type="call", spot=100, strike=100, maturity=1, vol=0.2, seed=seed, **common
        )

    book = distinct_positions(100_000)

    def batch(seed: int) -> optmc.BatchResult:
        return optmc.batch(book, seed=seed, **common)

    print("job,backend,median_us,p99_us")
    report("Python price", backend, 20_000, price)
    report("Python price and its price attribute", backend, 20_000, lambda s: price(s).price)
    report("Python batch of 100000", backend, 4, batch)
    report("Python batch of 100000 and to_frame", backend, 4, lambda s: batch(s).to_frame())
    print(f"The engine's part of that batch: {batch(0).run.seconds:.3f} s", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "auto")
