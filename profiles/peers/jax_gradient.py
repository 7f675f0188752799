"""The benchmarks' autocallable under local vol, with its gradient, in JAX on a GPU.

Usage: jax_gradient.py [PATHS]. Prints one JSON line per variant: the median of warm calls in double
precision. The gradient is by each asset's table of local vols, the spots, the rate, the yields and
the correlations' factor. It stops at the tables, where optmc goes on to the quotes.
"""

import functools
import importlib
import json
import statistics
import sys
import time
from typing import Any

jax = importlib.import_module("jax")
jnp = jax.numpy

ASSETS, DATES, SUBSTEPS, NODES = 3, 12, 13, 64
STEP = 3 / (DATES * SUBSTEPS)
LOWEST, PER_UNIT = -2.5, (NODES - 1) / 4  # the nodes, in the logarithm of the price
WIDTH = 0.005  # of the sigmoids that stand for the comparisons


def market() -> dict[str, Any]:
    """The skew is like an index's. Only the table's size matters to the time."""
    skew = jnp.clip(0.2 - 0.15 * (LOWEST + jnp.arange(NODES) / PER_UNIT), 0.1, 0.6)
    return {
        "vols": jnp.broadcast_to(skew, (DATES, SUBSTEPS, ASSETS, NODES)),
        "spots": jnp.ones((ASSETS, 1)),
        "rate": jnp.array(0.04),
        "yields": jnp.full((ASSETS, 1), 0.02),
        "factor": jnp.linalg.cholesky(0.6 + 0.4 * jnp.eye(ASSETS)),
    }


def price(inputs: dict[str, Any], key: Any, paths: int, copies: int, recomputes: bool) -> Any:
    """Paths read `copies` of each table, so that fewer of them add to one place in the gradient."""
    first_nodes = (jnp.arange(paths) % copies + copies * jnp.arange(ASSETS)[:, None]) * NODES

    def step(logs: Any, row: Any) -> tuple[Any, None]:
        vols, own_key = row
        table = jnp.broadcast_to(vols[:, None], (ASSETS, copies, NODES)).ravel()
        place = jnp.clip((logs - LOWEST) * PER_UNIT, 0, NODES - 1.000001)
        below = place.astype(jnp.int32)
        low, high = (table.at[first_nodes + below + i].get(mode="clip") for i in (0, 1))
        deviation = (low + (place - below) * (high - low)) * STEP**0.5
        draws = jax.random.normal(own_key, (ASSETS, paths))
        normals = sum(inputs["factor"][:, i, None] * draws[i] for i in range(ASSETS))
        return logs + deviation * (normals - deviation / 2), None

    def date(state: Any, row: Any) -> tuple[Any, Any]:
        logs, alive, missed = state
        vols, keys, number = row
        logs, _ = jax.lax.scan(jax.checkpoint(step) if recomputes else step, logs, (vols, keys))
        years = number * SUBSTEPS * STEP
        worst = (inputs["spots"] * jnp.exp(logs + (inputs["rate"] - inputs["yields"]) * years)).min(
            0
        )
        coupon, called, safe = (jax.nn.sigmoid((worst - level) / WIDTH) for level in (0.7, 1, 0.6))
        last = jnp.where(number == DATES, safe + (1 - safe) * worst, 0)
        paid = alive * (coupon * 0.02 * (1 + missed) + called + (1 - called) * last)
        state = logs, alive * (1 - called), (1 - coupon) * (missed + 1)
        return state, paid.mean() * jnp.exp(-inputs["rate"] * years)

    start = jnp.zeros((ASSETS, paths)), jnp.ones(paths), jnp.zeros(paths)
    rows = inputs["vols"], jax.random.split(key, (DATES, SUBSTEPS)), jnp.arange(1, DATES + 1)
    return jax.lax.scan(date, start, rows)[1].sum()


def main(paths: int) -> None:
    if jax.default_backend() != "gpu":
        sys.exit("this JAX has no GPU backend")
    jax.config.update("jax_enable_x64", True)
    inputs, key = market(), jax.random.key(42)
    variants = [(False, 1, False), (True, 1, False)]
    variants += [
        (True, copies, recomputes) for copies in (256, 4096) for recomputes in (False, True)
    ]
    for gradient, copies, recomputes in variants:
        job = functools.partial(price, paths=paths, copies=copies, recomputes=recomputes)
        compiled = jax.jit(jax.value_and_grad(job) if gradient else job)
        seconds = []
        for _ in range(6):
            start = time.perf_counter()
            found = jax.block_until_ready(compiled(inputs, key))
            seconds.append(time.perf_counter() - start)
        row = {
            "gradient": gradient,
            "copies": copies,
            "recomputes": recomputes,
            "seconds": round(statistics.median(seconds[1:]), 5),
            "price": round(float(found[0] if gradient else found), 5),
        }
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if len(sys.argv) > 1 else 1 << 20)
