"""Times the formulas of early exercise beside QuantLib's engines, on one core.

Usage: american_speed.py PROGRAM, where that is the built target american_speed. Needs QuantLib from
PyPI. Prints CSV. Every option is struck at 100, and errors are in its price.
"""

import itertools
import math
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import QuantLib as ql  # type: ignore[import-not-found, import-untyped, unused-ignore]
from harness import StepError, run, run_script

TODAY = ql.Date(15, 1, 2027)


class Option(NamedTuple):
    """A line of american_speed.cpp's file."""

    sign: int
    spot: float
    rate: float
    dividend_yield: float
    vol: float
    days: int
    dates: int = 0
    greeks: int = 0
    dividend: float = 0
    first_ex_day: int = 0


Timed = tuple[float, list[float]]  # the seconds, and the prices
Engine = Callable[[Any, Option], Any]


def by_optmc(options: Sequence[Option]) -> Timed:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(" ".join(map(str, option)) + "\n" for option in options)
        file.flush()
        seconds, *prices = map(float, run([sys.argv[1], file.name]).split())
    return seconds, prices


def by_quantlib(options: Sequence[Option], engine: Engine, runs: int = 3) -> Timed:
    """Only the calculation is timed, and not the making of its objects."""
    count = ql.Actual365Fixed()
    instruments = []
    for option in options:
        process = ql.BlackScholesMertonProcess(
            ql.QuoteHandle(ql.SimpleQuote(option.spot)),
            ql.YieldTermStructureHandle(ql.FlatForward(TODAY, option.dividend_yield, count)),
            ql.YieldTermStructureHandle(ql.FlatForward(TODAY, option.rate, count)),
            ql.BlackVolTermStructureHandle(
                ql.BlackConstantVol(TODAY, ql.NullCalendar(), option.vol, count)
            ),
        )
        instrument = ql.VanillaOption(
            ql.PlainVanillaPayoff(option.sign, 100), ql.AmericanExercise(TODAY, TODAY + option.days)
        )
        instrument.setPricingEngine(engine(process, option))
        instruments.append(instrument)
    least = math.inf
    for _ in range(runs):
        start = time.process_time()
        for instrument in instruments:
            instrument.recalculate()
        least = min(least, time.process_time() - start)
    return least, [instrument.NPV() for instrument in instruments]


def fixed_point(scheme: str, process: Any, _: Option) -> Any:
    return ql.QdFpAmericanEngine(process, getattr(ql.QdFpAmericanEngine, scheme)())


def grid(steps: int, nodes: int, process: Any, option: Option) -> Any:
    days = range(option.first_ex_day, option.days, 91)
    dividends = [ql.FixedDividend(option.dividend, TODAY + day) for day in days]
    return ql.FdBlackScholesVanillaEngine(process, dividends, steps, nodes)


def listed_options(count: int, greeks: int) -> list[Option]:
    draw = random.Random(1)
    return [
        Option(
            sign=draw.choice([1, -1]),
            spot=draw.uniform(80, 120),
            rate=draw.uniform(0.02, 0.06),
            dividend_yield=0,
            vol=draw.uniform(0.15, 0.5),
            days=draw.randint(92, 730),
            greeks=greeks,
            dividend=draw.uniform(0.3, 1.5),
            first_ex_day=draw.randint(1, 91),
        )
        for _ in range(count)
    ]


def report(job: str, engine: str, timed: Timed, exact: Sequence[float] = ()) -> None:
    seconds, prices = timed
    error = f"{math.dist(prices, exact) / math.sqrt(len(exact)):.1e}" if exact else ""
    print(f"{job},{engine},{len(prices)},{1e6 * seconds / len(prices):.1f},{error}", flush=True)


def main() -> None:
    if len(sys.argv) != 2:
        raise StepError("give the path of the program american_speed")
    ql.Settings.instance().evaluationDate = TODAY
    print("job,engine,options,microseconds_each,rms_error")

    terms = [80, 90, 100, 110, 120], [0.02, 0.05, 0.08], [0, 0.04], [0.15, 0.3, 0.5]
    puts = [
        Option(-1, *each, days) for each in itertools.product(*terms) for days in (91, 365, 1095)
    ]
    _, exact = by_quantlib(puts, partial(fixed_point, "highPrecisionScheme"), runs=1)
    report("plain puts", "optmc", by_optmc(puts), exact)
    for scheme in ("fastScheme", "accurateScheme"):
        report(
            "plain puts", f"QdFp {scheme}", by_quantlib(puts, partial(fixed_point, scheme)), exact
        )

    # The grid's error is of the first order in its step, so two fine ones are extrapolated.
    listed = listed_options(20, greeks=0)
    _, coarse = by_quantlib(listed, partial(grid, 4000, 3000), runs=1)
    _, fine = by_quantlib(listed, partial(grid, 8000, 3000), runs=1)
    exact = [2 * a - b for a, b in zip(fine, coarse, strict=True)]
    report("cash dividends", "optmc", by_optmc(listed), exact)
    for steps, nodes in ((100, 100), (400, 400), (1600, 800), (3200, 1600)):
        timed = by_quantlib(listed, partial(grid, steps, nodes), runs=1)
        report("cash dividends", f"Fd {steps} x {nodes}", timed, exact)

    report("cash dividends and Greeks", "optmc", by_optmc(listed_options(10_000, greeks=1)))
    bermudans = [Option(-1, 90, 0.06, 0, 0.2, 365, dates=50)] * 1000
    report("Bermudan put of 50 dates", "optmc", by_optmc(bermudans), [4.47781 * 2.5] * 1000)


if __name__ == "__main__":
    run_script(main)
