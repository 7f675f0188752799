"""Prices random positions by random methods, and holds every figure to an independent value.

A book has 20 ordinary and 20 extreme rows. Any other flag goes to the program.
"""

import argparse
import json
import math
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from references import GREEKS, figures

ROWS = 20
MODELS = ["black-scholes", "garman-kohlhagen", "black76", "bachelier", "heston", "merton"]
PAYOFFS = ["vanilla", "digital", "asian", "asian-geometric", "barrier", "lookback"]
METHODS = [
    "",
    "--generator philox",
    "--antithetic",
    "--control-variate",
    "--antithetic --control-variate",
    "--generator sobol",
    "--generator sobol --control-variate",
]
# The ordinary range of a term, and its extreme one. Distances are in standard deviations.
RANGES = {
    "maturity": ((0.08, 3), (1 / 365, 30)),
    "vol": ((0.1, 0.5), (0.001, 1.5)),
    "rate": ((0, 0.06), (-0.03, 0.2)),
    "yield": ((0, 0.04), (-0.03, 0.2)),
    "strike distance": ((-1.2, 1.2), (-4.5, 4.5)),
    "barrier distance": ((0.3, 1.5), (1e-4, 5)),
    "long-run vol": ((0.7, 1.4), (0.25, 2)),  # over today's
    "kappa": ((0.8, 4), (0.05, 10)),
    "xi": ((0.15, 0.6), (0.02, 2)),
    "rho": ((-0.8, 0), (-0.95, 0.8)),
    "jump_intensity": ((0.1, 2), (0.002, 20)),
    "jump_mean": ((-0.2, 0.05), (-0.6, 0.3)),
    "jump_vol": ((0.05, 0.25), (0.01, 0.6)),
}


def random_position(pick, extreme):
    def term(name):
        low, high = RANGES[name][extreme and pick.random() < 0.6]
        return low * (high / low) ** pick.random() if low > 0 else pick.uniform(low, high)

    def away(deviations):
        move = deviations * total_vol
        return spot * (1 + move) if model == "bachelier" else spot * math.exp(move)

    model = pick.choice(MODELS)
    payoff = pick.choice([p for p in PAYOFFS if (model, p) != ("bachelier", "asian-geometric")])
    spot, years, vol = pick.choice([0.012, 1.1, 7.8, 100, 4200]), term("maturity"), term("vol")
    years = min(years, 10) if model == "heston" else years  # or Sobol has too few dimensions
    total_vol = vol * math.sqrt(years)
    p = {"type": pick.choice(["call", "put"]), "model": model, "payoff": payoff, "spot": spot}
    p |= {"maturity": years, "rate": term("rate")}
    if model in ("black-scholes", "heston", "merton", "garman-kohlhagen"):
        p["foreign_rate" if model == "garman-kohlhagen" else "dividend"] = term("yield")
    if model == "heston":
        p |= {name: term(name) for name in ("kappa", "xi", "rho")}
        p |= {"v0": max(vol, 0.03) ** 2, "theta": (max(vol, 0.03) * term("long-run vol")) ** 2}
    else:
        p["vol"] = vol * spot if model == "bachelier" else vol
    if model == "merton":
        p |= {name: term(name) for name in ("jump_intensity", "jump_mean", "jump_vol")}
        p["jump_intensity"] = min(p["jump_intensity"], 30 / years)
    if payoff != "lookback":
        p["strike"] = away(term("strike distance") * (0.6 if "asian" in payoff else 1))
    if payoff in ("barrier", "lookback"):
        p["monitoring"] = (
            "discrete" if model == "merton" else pick.choice(["discrete", "continuous"])
        )
    if payoff == "barrier":
        side = pick.choice([1, -1])
        p["barrier_type"] = ("up-" if side > 0 else "down-") + pick.choice(["in", "out"])
        p["barrier"] = away(side * term("barrier distance"))
        if not extreme:  # the strike leaves room to pay, and is not far beyond the barrier's reach
            p["strike"] = away(pick.uniform(-0.5, 0.5) if (p["type"] == "call") != (side > 0)
                               else -side * pick.uniform(0, 0.8))  # fmt: skip
        if model == "heston" and pick.random() < 0.5:
            p |= {"rho": 0, "dividend": p["rate"]}  # which has a reference
    if "asian" in payoff or p.get("monitoring") == "discrete":
        p["steps"] = pick.choice([1 if extreme else 2, 2, 4, 12, 52])
    return p


def as_contract(position):
    """The same position, with a list that makes the program price it by its text."""
    if position["model"] != "heston":
        return position | {"substeps": 1}
    if position["payoff"] in ("vanilla", "digital"):  # which read no dates
        return position
    count = position.get("steps", 1)
    dates = [position["maturity"] * date / count for date in range(1, count + 1)]
    return {name: value for name, value in position.items() if name != "steps"} | {"dates": dates}


def random_settings(pick, scale):
    words = f"{pick.choice(METHODS)} --paths {scale * pick.choice([16_384, 30_000, 65_536])}"
    words += " --precision single" if pick.random() < 0.25 else ""
    return words + (" --target-error 0.003" if pick.random() < 0.15 else "")


def check_book(program, scale, flags, as_contracts, seed):
    """Returns counts, and a line about each figure that is over 5 errors off with no warning."""
    pick = random.Random(seed)
    settings = random_settings(pick, scale)
    book = [random_position(pick, extreme) for extreme in [False] * ROWS + [True] * ROWS]
    words = f"batch - --greeks --confidence none --format json --quiet --seed {seed} {settings}"
    done = subprocess.run(
        [program, *words.split(), "--vol-unit=fraction", "--rate-unit=fraction", *flags],
        input=json.dumps([as_contract(row) for row in book] if as_contracts else book),
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 3), f"{words}: {done.stderr}"
    counts, faults = Counter(), []
    results = json.loads(done.stdout)["positions"]
    for row, (position, result) in enumerate(zip(book, results, strict=True)):
        kind = "ordinary" if row < ROWS else "extreme"
        # A missed target says nothing against the error bar.
        warnings = [text for text in result["warnings"] if "target error" not in text]
        counts.update([kind, *[kind + " warned"] * bool(warnings)])
        if warnings:
            continue
        found = {"price": (result["price"], result["std_error"])}
        found |= {
            g: (result["greeks"][g]["value"], result["greeks"][g]["std_error"]) for g in GREEKS
        }
        for name, (right, slack) in figures(position).items():
            value, error = found[name]
            counts["figures compared"] += 1
            counts["over 3 errors"] += abs(value - right) > 3 * error + slack
            if abs(value - right) > 5 * error + slack:
                terms = " ".join(f"--{k.replace('_', '-')}={v}" for k, v in position.items())
                faults.append(
                    f"{name} {value:.6g} +/- {error:.2g}, not {right:.6g}: "
                    f"{terms} --seed {seed} {settings}"
                )
    return counts, faults


def sweep(program, seeds, scale=1, flags=(), as_contracts=False):
    counts, faults = Counter(), []
    with ProcessPoolExecutor() as pool:
        for more, found in pool.map(
            partial(check_book, program, scale, flags, as_contracts), seeds
        ):
            counts += more
            faults += found
    return counts, faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("books", type=int)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the paths")
    parser.add_argument("--as-contracts", action="store_true", help="prices each by its text")
    given, flags = parser.parse_known_args()
    seeds = range(given.first_seed, given.first_seed + given.books)
    counts, faults = sweep(given.program, seeds, given.scale, flags, given.as_contracts)
    print(*faults, *(f"{count} {name}" for name, count in sorted(counts.items())), sep="\n")
    print(len(faults), "over 5 errors with no warning")
    sys.exit(bool(faults))
