"""Times a million closed forms, and their implied vols, from Python on one core.

Usage: formula_speed.py. Needs the optmc package and NumPy. Prints CSV.
"""

import timeit
from functools import partial
from typing import Any

import numpy as np

import optmc


def main(options: int) -> None:
    random = np.random.default_rng(1)
    vol = random.uniform(0.1, 0.6, options)
    maturity = random.uniform(0.05, 3, options)
    strike = 100 * np.exp(random.uniform(-2, 2, options) * vol * np.sqrt(maturity))
    print("call,type,options,least_seconds")
    for label, kind in (("one", "call"), ("array", random.choice(["call", "put"], options))):
        terms: dict[str, Any] = {"type": kind, "spot": 100, "rate": 0.03}
        terms |= {"strike": strike, "maturity": maturity}
        forward = partial(optmc.closed_form, vol=vol, **terms)
        inverse = partial(optmc.implied_vol, premium=forward(), **terms)
        np.testing.assert_allclose(inverse(), vol, rtol=0, atol=1e-10)
        for name, call in (("closed_form", forward), ("implied_vol", inverse)):
            print(f"{name},{label},{options},{min(timeit.repeat(call, number=1, repeat=5)):.3f}")


if __name__ == "__main__":
    main(1_000_000)
