"""price, batch, risk and paths. write_stub.py writes their stub, with every keyword."""

import warnings
from collections.abc import Callable
from typing import Any

from . import _core
from ._errors import partial_warning, refusal
from ._fields import document, prepared
from ._ranks import session_of, share_failure
from ._results import BatchResult, PriceResult, Progress, RiskResult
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


def finished(command: str, keywords: dict[str, Any]) -> tuple[_core.Job, dict[str, Any]]:
    on_progress = keywords.pop("on_progress", None)
    comm = keywords.pop("comm", None)
    session = SESSION if comm is None else session_of(comm)
    try:
        go_on = None if on_progress is None else asking(on_progress)
        fields = prepared(keywords)
    except Exception as error:
        share_failure(comm, error)
        raise
    share_failure(comm, None)

    job = _core.read_job(session, command, fields)
    for warning in job.take_warnings():  # before the run, which may take hours
        warnings.warn(warning, stacklevel=3)
    job.run(session, go_on)
    for warning in job.take_warnings():
        warnings.warn(warning, stacklevel=3)
    if reason := job.why_partial():
        warnings.warn(partial_warning(reason), stacklevel=3)
    return job, fields


def price(**keywords: Any) -> PriceResult:
    """Prices one position, with the exact quantiles and expected shortfalls of its loss.

    A vanilla needs type, spot, strike, rate, vol, and one of maturity, days and expiry. Any other
    payoff may be a `contract` with its `terms`. None is a keyword not given. Raises InputError, a
    ValueError, for bad input, and RunError if the run fails.
    """
    job, fields = finished("price", keywords)
    return PriceResult(job, fields)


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
    Raises InputError, a ValueError, for bad input, and RunError if the run fails.
    """
    job, _ = finished("risk", {"book": book, **keywords})
    return RiskResult(job, index_of(book))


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


document(paths, "Any")
document(price, "PriceResult")
document(batch, "BatchResult")
document(risk, "RiskResult")
