"""Results, whose attributes are the keys of the program's JSON, read when first wanted."""

import copy
import functools
import inspect
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core, _plots
from ._arrays import stacked, stacked_sensitivities
from ._records import (
    BadRow,
    BookPosition,
    EarlyExercise,
    Figures,
    Fit,
    Group,
    ImpliedRow,
    Record,
    RiskFigures,
    RiskGroup,
    Run,
    Sensitivity,
    StressScenario,
    Total,
    wrapped,
)


class Progress(NamedTuple):
    """Where a run stands. `paths` is 0 while the call waits for another thread's to finish."""

    share_done: float
    paths: int
    seconds: float
    paths_per_second: float
    seconds_left: float
    price: float | None
    std_error: float | None


@dataclass
class Saved:
    """Stands in for a _core.Job, which cannot be pickled."""

    document: dict[str, Any]
    table: list[tuple[str, str, Any]]
    sensitivity_table: list[tuple[str, str, Any]]

    def find(self, key: str, /) -> Any:
        found: Any = self.document
        for step in key.split(".") if key else ():
            found = found[int(step) if isinstance(found, list) else step]
        return copy.deepcopy(found)

    def columns(self) -> list[tuple[str, str, Any]]:
        return self.table

    def sensitivity_columns(self) -> list[tuple[str, str, Any]]:
        return self.sensitivity_table


def as_arrays(columns: list[tuple[str, str, Any]]) -> dict[str, Any]:
    import numpy as np

    return {
        header: np.fromiter(cells, kind, len(cells))
        if kind == "object"
        else np.frombuffer(cells).astype(kind)
        for header, kind, cells in columns
    }


def shown(value: float | None, error: float | None) -> str:
    """Rounds the value to the second digit of its error."""
    if value is None or not error:
        return "None" if value is None else f"{value:,.9g}"
    places = 1 - math.floor(math.log10(error))
    return f"{round(value, places) + 0.0:,.{max(0, places)}f}"


def with_error(value: float | None, error: float | None) -> str:
    return shown(value, error) + (f" +/- {shown(error, error)}" if error else "")


def in_full(amount: float) -> str:
    """To cents, or to four digits if it is small."""
    return f"{amount:,.2f}" if abs(amount) >= 10 else f"{amount:.4g}"


class Result:
    complete: bool
    warnings: list[str]
    run: Run

    def __init__(self, job: _core.Job | Saved, origin: Any) -> None:
        """`origin` is a price's fields, its arrays' shape, or the index of a book that has one."""
        self._job = job
        self._origin = origin

    if not TYPE_CHECKING:  # so that a checker still finds a misspelt name

        def __getattr__(self, name: str) -> Any:
            value = None
            try:
                if not name.isidentifier() or name[0] == "_":
                    raise KeyError(name)
                value = wrapped(name, self._find(name))
            except KeyError:
                if name not in self._declared():
                    message = f"{type(self).__name__} has no {name!r}"
                    raise AttributeError(message, name=name, obj=self) from None
            vars(self)[name] = value
            return value

    def _find(self, name: str) -> Any:
        return self._job.find(name)

    @classmethod
    def _declared(cls) -> list[str]:
        return [name for base in cls.__mro__ for name in inspect.get_annotations(base)]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._declared()})

    def __reduce__(self) -> tuple[Any, ...]:
        job = self._job
        saved = Saved(job.find(""), job.columns(), job.sensitivity_columns())
        return type(self), (saved, self._origin)

    def __repr__(self) -> str:
        title = type(self).__name__ + ("" if self.complete else " (partial)")
        rows = [*self._summary(), *(("warning", text) for text in self.warnings)]
        return "\n".join([title, *(f"  {name:<12} {text}" for name, text in rows)])

    def _summary(self) -> Iterator[tuple[str, str]]:
        return iter(())

    def to_dict(self) -> dict[str, Any]:
        """What the program writes under `--format json`."""
        document: dict[str, Any] = self._job.find("")
        return document

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each position, and the book's index if it had one."""
        import pandas as pd

        columns = as_arrays(self._job.columns())
        if self._origin is None or isinstance(self._origin, Mapping | tuple):
            return pd.DataFrame(columns, copy=False)
        for name in self._origin.names:  # pandas cannot group by a name that is both
            columns.pop(name, None)
        return pd.DataFrame(columns, self._origin.copy(), copy=False)


class PricesResult(Result):
    """What the results of `price` and `batch` have in common."""

    def sensitivities_frame(self) -> Any:
        """A pandas DataFrame of the file of sensitivities. A book's totals have no `id`."""
        import pandas as pd

        if not (columns := self._job.sensitivity_columns()):
            raise ValueError("there are no sensitivities: give sensitivities=True")
        return pd.DataFrame(as_arrays(columns), copy=False)


def tail_rows(result: Figures | RiskFigures, exact: bool = False) -> Iterator[tuple[str, str]]:
    for tail in result.tails:
        var, es = shown(tail.var, tail.es_std_error), with_error(tail.es, tail.es_std_error)
        if exact:
            var, es = in_full(tail.var), in_full(tail.es)
        yield f"{100 * tail.confidence:.10g}% tail", f"var {var}, es {es}"


def exercise_rows(early: EarlyExercise) -> Iterator[tuple[str, str]]:
    meanings = {"holder": "a lower bound", "issuer": "an upper bound", "both": "no bound"}
    yield (
        "exercise",
        f"early on {early.probability:.1%} of paths; the price is {meanings[early.rights]}",
    )
    for side in ("lower", "upper"):
        if (bound := early.get(f"{side}_bound")) is not None:
            yield f"{side}_bound", with_error(bound, early[f"{side}_std_error"])


def unread_row(headers: list[str]) -> Iterator[tuple[str, str]]:
    if headers:
        yield "not read", ", ".join(map(repr, headers))


def run_row(count: str, run: Run) -> str:
    ranks = f" on {run.ranks} ranks" if run.ranks > 1 else ""
    return f"{count} in {run.seconds:.2g} s ({run.backend}{ranks})"


class PriceResult(PricesResult, Figures):
    """The price, payoff and Greeks are per unit. The loss and tails are the whole position's."""

    def _summary(self) -> Iterator[tuple[str, str]]:
        yield "price", with_error(self.price, self.std_error)
        if self.closed_form is not None:
            yield "closed_form", shown(self.closed_form, None)
        if self.exercise:
            yield from exercise_rows(self.exercise)
        yield from tail_rows(self)
        for name, greek in vars(self.greeks).items() if self.greeks else ():
            if name != "by_underlying":
                yield name, with_error(greek.value, greek.std_error)
        if self.method == "formula":
            yield "method", "formula"
            return
        yield "paths", run_row(f"{self.paths:,}", self.run)
        yield "digest", str(self.digest)

    def plot(self, ax: Any = None) -> Any:
        """Draws the loss on the first paths, with each tail. Returns matplotlib's Axes."""
        if self.method == "formula":
            raise ValueError("a formula has no paths to draw: use method='monte-carlo'")
        if isinstance(self._job, Saved):  # the job is gone, so its fields and files are read again
            return _plots.losses(ax, self, _core.first_payoffs(self._origin, self.paths))
        return _plots.losses(ax, self, self._job.first_payoffs())


class PriceArrays(PricesResult):
    """The result of `price` over arrays. It is a PriceResult with an array for each figure.

    So `tails[0].es` and `greeks.delta.value` are arrays too. What an element lacks is NaN.
    """

    price: Any
    std_error: Any
    price_interval: Any
    closed_form: Any
    z_score: Any
    paths: Any
    payoff: Any
    loss: Any
    tails: Any
    greeks: Any
    cash_flows: Any
    exercise: Any
    sensitivities: Any
    cash_delta: Any
    cash_gamma: Any
    digest: Any
    full_digest: Any
    method: Any
    input: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._origin)

    def _find(self, name: str) -> Any:
        with suppress(KeyError):
            return self._job.find(name)
        values: list[Any] = [None] * math.prod(self.shape)
        is_found = not values and name in self._declared()
        for element in range(len(values)):
            with suppress(KeyError):
                values[element] = self._job.find(f"elements.{element}.{name}")
                is_found = True
        if not is_found:
            raise KeyError(name)
        return (stacked_sensitivities if name == "sensitivities" else stacked)(values, self.shape)

    def _summary(self) -> Iterator[tuple[str, str]]:
        yield "shape", str(self.shape)
        for name in ("price", "std_error"):
            yield name, str(getattr(self, name)).replace("\n", "\n" + " " * 15)
        yield "elements", run_row(f"{math.prod(self.shape):,}", self.run)

    def to_dict(self) -> dict[str, Any]:
        """The keys of a single price's JSON, with an array for each figure."""
        document = super().to_dict()
        elements = document.pop("elements")
        if elements and "sensitivities" in elements[0]:
            lists = [element.pop("sensitivities") for element in elements]
            document["sensitivities"] = stacked_sensitivities(lists, self.shape)
        return (stacked(elements, self.shape) if elements else {}) | document


class BatchResult(PricesResult):
    """The result of `batch`. For a large book `to_frame()` is far quicker than `positions`."""

    positions: list[BookPosition]
    total: Total
    groups: list[Group] | None
    sensitivities: list[Sensitivity] | None
    """The totals, which are of the book's value."""
    errors: list[BadRow]
    unread_columns: list[str]
    unread_market_columns: list[str]

    def _summary(self) -> Iterator[tuple[str, str]]:
        value, bound = self.total.value, self.total.std_error_bound
        yield "total value", f"{with_error(value, bound)} at most" if bound else in_full(value)
        yield "positions", run_row(f"{self.total.positions:,}", self.run)
        if self.errors:
            yield "errors", f"{len(self.errors):,}"
        yield from unread_row(self.unread_columns)

    def plot(self, ax: Any = None) -> Any:
        """Draws the value of the largest positions. Returns matplotlib's Axes."""
        return _plots.bars(ax, self._job.columns(), "position_value", "Position value")


class RiskResult(Result, RiskFigures):
    """The result of `risk`. A loss is the book's value today less its value at the horizon."""

    input: Record
    groups: list[RiskGroup] | None
    errors: list[BadRow]
    unread_columns: list[str]
    unread_market_columns: list[str]

    @functools.cached_property
    def losses(self) -> Any:
        """Each scenario's loss, as a NumPy array, if the call had `scenarios=True`; else None."""
        import numpy as np

        try:
            return np.array(self._job.find("losses"))
        except KeyError:
            return None

    def _summary(self) -> Iterator[tuple[str, str]]:
        yield "value", f"{self.value:,.2f}"
        yield "horizon_days", f"{self.input['horizon_days']} ({self.input['method']})"
        yield from tail_rows(self, exact=self.input["method"] == "historical")
        if vols := len(self.input["moving_vols"]):
            yield "moves", f"spots, and the vols of {vols}; rates and dividends stay as they are"
        else:
            yield "moves", "spots only; vols, rates and dividends stay as they are today"
        if self.table_error:
            yield "table_error", in_full(self.table_error)
        yield "paths", run_row(f"{self.paths:,}", self.run)
        yield "digest", str(self.digest)
        yield from unread_row(self.unread_columns)

    def plot(self, ax: Any = None) -> Any:
        """Draws the largest contributions to the first tail's shortfall. Returns the Axes."""
        if not self.tails or self.tails[0].contributions is None:
            raise ValueError("there are no contributions: they need a tail, and a finished run")
        columns = self._job.columns()
        header = next(header for header, _, _ in columns if header.startswith("es_"))
        label = f"Contribution to the {header.removeprefix('es_')}% expected shortfall"
        return _plots.bars(ax, columns, header, label)


class StressResult(Result):
    """The result of `stress`. `to_frame()` has a row for each scenario."""

    value: float
    std_error: float
    paths: int
    scenarios: list[StressScenario]
    positions: list[Record]
    input: Record
    groups: list[Record] | None
    errors: list[BadRow]
    unread_columns: list[str]
    unread_market_columns: list[str]

    def _summary(self) -> Iterator[tuple[str, str]]:
        worst = max(self.scenarios, key=lambda scenario: scenario.loss)
        yield "value", with_error(self.value, self.std_error)
        yield "scenarios", f"{len(self.scenarios):,}"
        yield "worst", f"{with_error(worst.loss, worst.std_error)} ({worst.name})"
        yield from unread_row(self.unread_columns)


class ImpliedResult(Result):
    """The result of `implied`. For a large book `to_frame()` is far quicker than `positions`."""

    positions: list[ImpliedRow]
    without_vol: int
    errors: list[BadRow]
    unread_columns: list[str]
    unread_market_columns: list[str]

    def _summary(self) -> Iterator[tuple[str, str]]:
        yield "positions", f"{len(self.positions):,}, of which {self.without_vol:,} have no vol"
        if self.errors:
            yield "errors", f"{len(self.errors):,}"
        yield from unread_row(self.unread_columns)


class CalibrationResult(Result):
    """The result of `calibrate`. Its `to_frame()` is a `market` for the other calls."""

    model: str
    underlyings: list[Fit]

    def _summary(self) -> Iterator[tuple[str, str]]:
        for fit in self.underlyings:
            terms = (f"{name} {fit[name]:.4g}" for name in ("v0", "kappa", "theta", "xi", "rho"))
            error = f"rms error {fit.rms_error:.2g} vol points"
            yield fit.underlying or self.model, ", ".join([*terms, error])
