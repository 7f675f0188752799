"""The package's calls. write_stub.py writes their stub, with every keyword."""

import math
import warnings
from collections.abc import Callable
from typing import Any

from . import _core
from ._arrays import Arrays, take_arrays
from ._errors import partial_warning, refusal
from ._fields import document, prepared, value_of
from ._ranks import session_of, share_failure
from ._results import (
    BatchResult,
    CalibrationResult,
    ImpliedResult,
    PriceArrays,
    PriceResult,
    Progress,
    RiskResult,
    StressResult,
)
from ._tables import Table, index_of

# The session starts no thread and no GPU until a call needs one, and then keeps them.
SESSION = _core.Session()


def asking(on_progress: Callable[[Progress], object]) -> Callable[..., bool]:
    if not callable(on_progress):
        raise refusal("on_progress", f"{on_progress!r} is not allowed: use a function")

    def go_on(*figures: Any) -> bool:
        answer = on_progress(Progress(*figures))
        return answer is None or bool(answer)

    return go_on


def finished(command: str, keywords: dict[str, Any]) -> tuple[_core.Job, Any]:
    """The job, and its fields or, if some are arrays, their shape."""
    on_progress = keywords.pop("on_progress", None)
    comm = keywords.pop("comm", None)
    session = SESSION if comm is None else session_of(comm)
    try:
        go_on = None if on_progress is None else asking(on_progress)
        cells, shape = take_arrays(keywords) if command == "price" else Arrays({}, ())
        fields = prepared(keywords)
    except Exception as error:
        share_failure(comm, error)
        raise
    share_failure(comm, None)

    if cells:
        job = _core.read_array_job(session, fields, cells, shape)
    else:
        job = _core.read_job(session, command, fields)
    for warning in job.take_warnings():  # before the run, which may take hours
        warnings.warn(warning, stacklevel=3)
    job.run(session, go_on)
    for warning in job.take_warnings():
        warnings.warn(warning, stacklevel=3)
    if reason := job.why_partial():
        warnings.warn(partial_warning(reason), stacklevel=3)
    return job, shape if cells else fields


def price(**keywords: Any) -> PriceResult | PriceArrays:
    """Prices one position, with the exact quantiles and expected shortfalls of its loss.

    A vanilla needs type, spot, strike, rate, vol, and one of maturity, days and expiry. Any other
    payoff may be a `contract` with its `terms`. None is a keyword not given. The position's fields
    may be arrays, which broadcast as in NumPy: each figure is then an array of their shape. Raises
    InputError, a ValueError, for bad input, and RunError if the run fails.
    """
    job, origin = finished("price", keywords)
    return PriceArrays(job, origin) if isinstance(origin, tuple) else PriceResult(job, origin)


def batch(book: Table, **keywords: Any) -> BatchResult:
    """Prices every position of a book, exactly as `price` would each alone.

    A value comes from the position's row, else from its underlying's row in `market`, else from
    the keyword. Raises InputError, a ValueError, for bad input, and RunError if the run fails.
    """
    job, _ = finished("batch", {"book": book, **keywords})
    return BatchResult(job, index_of(book))


def risk(book: Table, **keywords: Any) -> RiskResult:
    """The distribution of a whole book's loss over a horizon, with each position's share.

    The moves come from `factors`, `history` or `factor_vol`, and the book is read as by `batch`.
    Vols move by factors such as "ACME.vol", or by `vol_history`. With `scenarios=True` the result's
    `losses` is an array of every scenario's loss.
    Raises InputError, a ValueError, for bad input, and RunError if the run fails.
    """
    job, _ = finished("risk", {"book": book, **keywords})
    return RiskResult(job, index_of(book))


def stress(book: Table, **keywords: Any) -> StressResult:
    """A whole book's loss today, under shocks to its spots, vols and rates.

    The scenarios are every combination of `spot_shocks`, `vol_shocks` and `rate_shocks`, or the
    named ones of `shocks`. The book is read as by `batch`. Raises InputError, a ValueError, for bad
    input, and RunError if the run fails or is stopped.
    """
    job, _ = finished("stress", {"book": book, **keywords})
    return StressResult(job, None)


def paths(**keywords: Any) -> Any:
    """The prices on the paths that `price` walks, as a NumPy array by path and date.

    With `underlyings` it has a third axis, in their order. The dates are `dates`, or those of
    `steps`, and then the maturity if that is later; today is not among them. It needs no payoff.
    Raises InputError, a ValueError, for bad input.
    """
    prices, doubts = _core.paths(prepared(keywords))
    for warning in doubts:
        warnings.warn(warning, stacklevel=2)
    return prices


def by_formula(formula: Callable[..., Any], keywords: dict[str, Any], arrays: Arrays) -> Any:
    figures, doubts = formula(prepared(keywords), *arrays)
    for warning in doubts:
        warnings.warn(warning, stacklevel=3)
    return figures


def closed_form(**keywords: Any) -> Any:
    """The price of one unit by formula, with no simulation, or NaN if there is no formula.

    The position's fields may be arrays, which broadcast as in NumPy. It returns a float if none
    is, and else an array of their shape. Raises InputError, a ValueError, for bad input.
    """
    return by_formula(_core.closed_form, keywords, take_arrays(keywords))


def implied_vol(**keywords: Any) -> Any:
    """The vol at which a call or a put is worth its `premium`, or NaN if there is none.

    The position's fields may be arrays, which broadcast as in NumPy. It returns a float if none
    is, and else an array of their shape. `implied` takes a book, and says why a row has no vol.
    Raises InputError, a ValueError, for bad input.
    """
    if keywords.pop("vol", None) is not None:
        raise refusal("vol", "implied_vol does not take it", "unused")
    arrays = take_arrays(keywords)
    if (premium := keywords.pop("premium", None)) is not None:
        arrays.cells["premium"] = [value_of("premium", premium)] * math.prod(arrays.shape)
    return by_formula(_core.implied_vol, keywords, arrays)


def implied(book: Table, **keywords: Any) -> ImpliedResult:
    """The implied vol of each row of a book, from its `premium`, or the reason that it has none.

    The book is read as by `batch`, but needs no vol. Raises InputError, a ValueError, for bad
    input.
    """
    job, _ = finished("implied", {"book": book, **keywords})
    return ImpliedResult(job, index_of(book))


def calibrate(**keywords: Any) -> CalibrationResult:
    """Fits Heston's model to each underlying's `vols`, and gives the errors in vol points.

    The result's `to_frame()` is a `market` for the other calls. A poor fit warns. Raises
    InputError, a ValueError, for bad input.
    """
    job, _ = finished("calibrate", keywords)
    return CalibrationResult(job, None)


document(paths, "Any")
document(price, "PriceResult | PriceArrays")
document(batch, "BatchResult")
document(risk, "RiskResult")
document(stress, "StressResult")
document(closed_form, "Any")
document(implied_vol, "Any")
document(implied, "ImpliedResult")
document(calibrate, "CalibrationResult")
