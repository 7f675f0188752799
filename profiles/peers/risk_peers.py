"""The job of `optmc risk` in NumPy with SciPy, or in PyTorch on the GPU, in double precision.

Usage: risk_peers.py numpy|torch BOOK FACTORS RESULT, where RESULT is optmc's JSON for those files.
Prints one JSON line for each of two variants:

plain   the Black-Scholes formula on a matrix of scenarios by positions, a block at a time
tuned   with every constant folded and the sums as matrix products, so that a revaluation is two
        multiply-adds and two erf; it needs the same number of positions on each underlying. If vols
        move, erf's arguments are one more matrix product

Both keep every scenario's moves, and so revalue only the tail's again for the contributions.
"""

import csv
import importlib
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # NumPy's or PyTorch's


@dataclass(frozen=True)
class Library:
    """What the two libraries spell differently."""

    array: Callable[[Array], Array]  # from NumPy's
    normals: Callable[[int, int], Array]
    exp: Callable[[Array], Array]
    ndtr: Callable[[Array], Array]
    erf_of_line: Callable[[Array, Array, Array], Array]  # erf(a + b x)
    erf: Callable[[Array], Array]  # in place
    side_by_side: Callable[[list[Array]], Array]  # along the second axis
    join: Callable[[list[Array]], Array]
    largest: Callable[[Array, int], Array]  # their places, in any order
    block: int  # scenarios at a time
    runs: int


def numpy_library() -> Library:
    special = importlib.import_module("scipy.special")
    generator = np.random.default_rng(42)

    def erf_of_line(a: Array, b: Array, x: Array) -> Array:
        line = b * x
        line += a
        return special.erf(line, out=line)

    return Library(
        array=np.ascontiguousarray,
        normals=lambda rows, columns: generator.standard_normal((rows, columns)),
        exp=np.exp,
        ndtr=special.ndtr,
        erf_of_line=erf_of_line,
        erf=lambda x: special.erf(x, out=x),
        side_by_side=np.hstack,
        join=np.concatenate,
        largest=lambda values, count: np.argpartition(values, -count)[-count:],
        block=32,
        runs=1,
    )


def torch_library() -> Library:
    torch = importlib.import_module("torch")
    torch.manual_seed(42)
    return Library(
        array=lambda values: torch.tensor(np.ascontiguousarray(values), device="cuda"),
        normals=lambda rows, columns: torch.randn(
            rows, columns, dtype=torch.float64, device="cuda"
        ),
        exp=torch.exp,
        ndtr=torch.special.ndtr,
        erf_of_line=lambda a, b, x: torch.addcmul(a, b, x).erf_(),
        erf=lambda x: x.erf_(),
        side_by_side=torch.hstack,
        join=torch.cat,
        largest=lambda values, count: values.topk(count, sorted=False).indices,
        block=8192,
        runs=4,  # of which the first warms up
    )


def read_columns(path: Path) -> dict[str, list[str]]:
    with path.open(newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


class Book:
    """The options as they will be in `years`.

    Moves are log returns, a row for each scenario: those of the spots, and then those of any vols.
    """

    def __init__(self, library: Library, path: Path, names: list[str], years: float) -> None:
        columns = read_columns(path)
        spot, strike, maturity, rate, dividend, vol, quantity = (
            np.array(columns[name], dtype=float)
            for name in ("spot", "strike", "maturity", "rate", "dividend", "vol", "quantity")
        )
        places = {name: place for place, name in enumerate(names)}
        underlying = np.array([places[name] for name in columns["underlying"]])
        sign = np.where(np.array(columns["type"]) == "call", 1.0, -1.0)
        left = maturity - years
        spread = vol * np.sqrt(left)
        share = spot * np.exp(-dividend * left)
        cash = strike * np.exp(-rate * left)

        # A position is worth shares e^x N(d1 + slope x) - cash N(d2 + slope x) after a move of x.
        d1 = sign * (np.log(share / cash) / spread + spread / 2)
        d2 = d1 - sign * spread
        terms = [sign / spread, d1, d2, sign * quantity * share, sign * quantity * cash]
        self.library = library
        self.underlying = library.array(underlying)
        self.slope, self.d1, self.d2, self.shares, self.cash = map(library.array, terms)

        # By underlying: its positions' first terms and then their second, with N = (1 + erf) / 2.
        order = np.argsort(underlying, kind="stable")
        slopes, first, second, shares, cashes = (t[order].reshape(len(names), -1) for t in terms)
        zeros = np.zeros_like(shares)
        weights = np.stack([np.hstack([shares, zeros]), np.hstack([zeros, cashes])], axis=1) / 2
        self.slopes = library.array(np.hstack([slopes, slopes])[:, :, None] / math.sqrt(2))
        self.intercepts = library.array(np.hstack([first, second])[:, :, None] / math.sqrt(2))
        self.weights = library.array(weights)
        self.halves = library.array(weights.sum(axis=2, keepdims=True))

        # With a vol times g, d is (middle + slope x) / g + half g for d1, and - half g for d2.
        middle, half = (first + second) / 2, (first - second) / 2
        parts = [np.hstack([middle, middle]), np.hstack([slopes, slopes]), np.hstack([half, -half])]
        self.by_vol = library.array(np.stack(parts, axis=2) / math.sqrt(2))
        self.count = len(names)

    def position_values(self, moves: Array) -> Array:
        ndtr = self.library.ndtr
        shift = moves[:, self.underlying] * self.slope
        growth = self.library.exp(moves)[:, self.underlying]
        d1, d2 = self.d1 + shift, self.d2 + shift
        if moves.shape[1] > self.count:
            ratio = self.library.exp(moves)[:, self.count + self.underlying]
            middle, half = (d1 + d2) / (2 * ratio), (self.d1 - self.d2) / 2 * ratio
            d1, d2 = middle + half, middle - half
        return self.shares * growth * ndtr(d1) - self.cash * ndtr(d2)

    def plain(self, moves: Array) -> Array:
        return self.position_values(moves).sum(1)

    def tuned(self, moves: Array) -> Array:
        library = self.library
        every = moves.T.reshape(-1).reshape(
            -1, 1, len(moves)
        )  # a copy, with scenarios side by side
        x = every[: self.count]
        if len(every) > self.count:
            ratio = library.exp(every[self.count :])
            odds = library.erf(self.by_vol @ library.side_by_side([1 / ratio, x / ratio, ratio]))
        else:
            odds = library.erf_of_line(self.intercepts, self.slopes, x)
        legs = self.weights @ odds + self.halves
        return (legs[:, 0] * library.exp(x[:, 0]) - legs[:, 1]).sum(0)


def main(name: str, book_file: Path, factor_file: Path, result_file: Path) -> None:
    library = {"numpy": numpy_library, "torch": torch_library}[name]()
    theirs = json.loads(result_file.read_text())
    scenarios, years = theirs["paths"], theirs["input"]["horizon_days"] / 252
    in_tail = round(scenarios * (1 - theirs["tails"][0]["confidence"]))

    columns = read_columns(factor_file)
    names = columns["underlying"]
    spots = [name for name in names if not name.endswith(".vol")]
    vol = np.array([float(cell.removesuffix("%")) / 100 for cell in columns["vol"]])
    drift = np.array(columns["drift"], dtype=float)
    root = np.linalg.cholesky(np.array([columns[key] for key in names], dtype=float))
    loadings = library.array(root.T * vol * math.sqrt(years))
    mean = library.array((drift - vol**2 / 2) * years)
    book = Book(library, book_file, spots, years)
    still = library.array(np.zeros((1, len(names))))
    today = Book(library, book_file, spots, 0).position_values(still)[0]
    moved = theirs["worst"][0]
    worst = library.array(np.log1p([[*moved["moves"].values(), *moved["vol_moves"].values()]]))

    def blocks(moves: Array) -> list[Array]:
        return [moves[at : at + library.block] for at in range(0, len(moves), library.block)]

    def job(value_of: Callable[[Array], Array]) -> dict[str, float]:
        moves = library.normals(scenarios, len(names)) @ loadings + mean
        losses = today.sum() - library.join([value_of(block) for block in blocks(moves)])
        tail = library.largest(losses, in_tail)
        in_the_tail = sum(book.position_values(block).sum(0) for block in blocks(moves[tail]))
        contributions = today - in_the_tail / in_tail
        return {"var": float(losses[tail].min()), "es": float(contributions.sum())}

    for variant, value_of in {"plain": book.plain, "tuned": book.tuned}.items():
        seconds = []
        for _ in range(library.runs):
            start = time.perf_counter()
            found = job(value_of)  # whose floats wait for the GPU
            seconds.append(time.perf_counter() - start)
        found["seconds"] = statistics.median(seconds[-3:])
        found["value"] = float(today.sum())
        found["worst_loss"] = float(today.sum() - value_of(worst)[0])
        print(json.dumps({"peer": f"{name}-{variant}"} | found), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:5]))
