"""Fits the polynomials and rational functions of rng/math, and prints coefficients.hpp.

Usage: python3 scripts/make_coefficients.py | clang-format > rng/math/coefficients.hpp

Other coefficients give other bits: see "Versions" in docs/checkpoints.md before changing them.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp

mp.mp.dps = 50
Number = Any  # mpmath has no type stubs


@dataclass(frozen=True)
class Fit:
    name: str
    meaning: str
    function: Callable[[Number], Number]
    low: Number
    high: Number
    terms: dict[str, int]


def log_series(square: Number) -> Number:
    half = mp.sqrt(square) / 2
    return 2 * mp.atanh(half) / half


TINY = mp.mpf("1e-24")  # stands in for 0 where the function is 0/0 there
FITS = [
    Fit("exp2", "2^x on [-1/2, 1/2]", lambda x: 2**x, -0.5, 0.5, {"double": 11, "float": 6}),
    Fit(
        "log",
        "-2 ln(m) / s in s^2, where s = 2 (1 - m) / (1 + m)",
        log_series,
        TINY,
        0.1178,
        {"double": 8, "float": 4},
    ),
    Fit(
        "sin",
        "sin(pi x) / x in x^2",
        lambda square: mp.sinpi(mp.sqrt(square)) / mp.sqrt(square),
        TINY,
        0.25,
        {"double": 8, "float": 5},
    ),
    Fit(
        "cos",
        "cos(pi x) / (1/4 - x^2) in x^2",
        lambda square: mp.cospi(mp.sqrt(square)) / (0.25 - square),
        0,
        0.25 - TINY,
        {"double": 8, "float": 5},
    ),
]


def normal_quantile_ratio(v: Number) -> Number:
    centred = mp.sqrt(-mp.expm1(-v / 2))
    return mp.sqrt(2) * mp.erfinv(centred) / centred


@dataclass(frozen=True)
class Ratio:
    fit: Fit  # whose terms are the numerator's
    more_terms_below: int
    weight: Callable[[Number], Number]  # of the relative error


RATIOS = [
    Ratio(
        Fit(
            "mills",
            "P(Z > t) exp(t^2 / 2) on [0, 36], weighted by exp(-t^2 / 2) + 1e-6",
            lambda t: mp.ncdf(-t) * mp.exp(t * t / 2),
            0,
            36,
            {"double": 7, "float": 4},
        ),
        1,
        lambda t: mp.exp(-t * t / 2) + mp.mpf("1e-6"),
    ),
    Ratio(
        Fit(
            "quantile",
            "the normal quantile of u over 2 u - 1, in v = -2 ln(4 u (1 - u)) on [0, 44]",
            normal_quantile_ratio,
            TINY,
            44,
            {"double": 11},
        ),
        0,
        lambda _: 1,
    ),
]


def chebyshev_points(fit: Fit, count: int) -> list[Number]:
    shares = [(1 - mp.cospi(mp.mpf(i) / (count - 1))) / 2 for i in range(count)]
    return [fit.low + (fit.high - fit.low) * share for share in shares]


def remez(fit: Fit, terms: int) -> tuple[list[Number], Number]:
    """The coefficients, lowest power first, with the least largest relative error; that error."""
    grid = [(x, fit.function(x)) for x in chebyshev_points(fit, 2000)]
    nodes = [(x, fit.function(x)) for x in chebyshev_points(fit, terms + 1)]
    for _ in range(5):
        rows = [[x**k for k in range(terms)] + [(-1) ** i * y] for i, (x, y) in enumerate(nodes)]
        coefficients = list(mp.lu_solve(mp.matrix(rows), mp.matrix([y for _, y in nodes])))[:terms]
        peaks: list[tuple[Number, tuple[Number, Number]]] = []  # one per run of the same sign
        for x, y in grid:
            error = mp.polyval(coefficients[::-1], x) / y - 1
            if not peaks or error * peaks[-1][0] < 0:
                peaks.append((error, (x, y)))
            elif abs(error) > abs(peaks[-1][0]):
                peaks[-1] = (error, (x, y))
        nodes = [node for _, node in peaks[: terms + 1]]
    return coefficients, max(abs(error) for error, _ in peaks)


def fit_ratio(ratio: Ratio, terms: int) -> tuple[list[Number], list[Number], Number]:
    """Numerator, denominator and largest weighted error, by Lawson's reweighted least squares."""
    xs = chebyshev_points(ratio.fit, 150)
    points = [(x, ratio.fit.function(x), ratio.weight(x)) for x in xs]
    powers = range(1, terms + ratio.more_terms_below)
    emphasis = [mp.mpf(1)] * len(points)
    below = [mp.mpf(1)]
    for lap in range(16):
        rows, wanted = [], []
        for (x, y, weight), stress in zip(points, emphasis, strict=True):
            scale = mp.sqrt(stress) * weight / (y * mp.polyval(below[::-1], x))
            rows.append([scale * x**k for k in range(terms)] + [-scale * y * x**k for k in powers])
            wanted.append(scale * y)
        solution = list(mp.qr_solve(mp.matrix(rows), mp.matrix(wanted))[0])
        above, below = solution[:terms], [mp.mpf(1), *solution[terms:]]
        errors = [
            weight * abs(mp.polyval(above[::-1], x) / mp.polyval(below[::-1], x) / y - 1)
            for x, y, weight in points
        ]
        if lap >= 4:  # the denominator has settled
            emphasis = [s * e / max(errors) for s, e in zip(emphasis, errors, strict=True)]
    return above, below, max(errors)


def literal(value: Number, kind: str) -> str:
    if kind == "double":
        return float(value).hex()
    (rounded,) = struct.unpack("f", struct.pack("f", float(value)))
    return float(rounded).hex().replace("0000000p", "p") + "F"


def print_array(name: str, coefficients: list[Number], kind: str) -> None:
    values = ", ".join(literal(value, kind) for value in coefficients)
    print(f"std::array<{kind}, {len(coefficients)}> {name}{{{values}}};")


def main() -> None:
    print("// Minimax fits, lowest power first. Written by scripts/make_coefficients.py.")
    print("#pragma once\n\n#include <array>\n\nnamespace optmc {\n")
    print("template <class Scalar>\nstruct Coefficients;\n")
    for kind in ("double", "float"):
        print(f"template <>\nstruct Coefficients<{kind}> {{")
        for fit in FITS:
            coefficients, error = remez(fit, fit.terms[kind])
            print(f"// {fit.meaning}; relative error {float(error):.1e}")
            print_array(fit.name, coefficients, kind)
        for ratio in RATIOS:
            if kind in ratio.fit.terms:
                above, below, error = fit_ratio(ratio, ratio.fit.terms[kind])
                print(f"// {ratio.fit.meaning}; relative error {float(error):.1e}")
                print_array(f"{ratio.fit.name}_above", above, kind)
                print_array(f"{ratio.fit.name}_below", below, kind)
        print("};\n")
    print("}  // namespace optmc")


if __name__ == "__main__":
    main()
