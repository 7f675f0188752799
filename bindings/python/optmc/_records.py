"""The objects inside a result. At run time each is a Record: the classes only declare keys."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

OPTIONAL_FIGURES = ("greeks", "cash_delta", "cash_gamma", "cash_flows", "exercise", "sensitivities")


class Record(SimpleNamespace, Mapping[str, Any]):
    """A JSON object, read as `record.key` or as `record["key"]`."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __contains__(self, key: object) -> bool:
        return key in vars(self)

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


def wrapped(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [wrapped(key, item) for item in value]
    has_users_keys = key in ("moves", "terms", "keys", "columns")
    if not isinstance(value, dict) or has_users_keys:
        return value
    record = Record(**{name: wrapped(name, item) for name, item in value.items()})
    if key == "positions" and "price" in value:
        for name in OPTIONAL_FIGURES:
            vars(record).setdefault(name, None)
    return record


class Spread(Record):
    min: float
    max: float
    mean: float


class Statistics(Spread):
    stdev: float | None


class Tail(Record):
    confidence: float
    var: float
    var_interval: list[float] | None
    es: float
    es_std_error: float | None


class Greek(Record):
    value: float
    std_error: float | None
    closed_form: float | None


class CrossGamma(Greek):
    other: str


class UnderlyingGreeks(Record):
    underlying: str
    delta: Greek
    vega: Greek
    gamma: list[CrossGamma]


class Greeks(Record):
    delta: Greek
    gamma: Greek
    vega: Greek
    theta: Greek
    rho: Greek
    by_underlying: list[UnderlyingGreeks]
    """Only with several underlyings, whose sums `delta`, `gamma` and `vega` then are."""


class Sensitivity(Record):
    """The derivative by one number of the market or the model, per 1.00 of it."""

    input: str
    underlying: str | None
    other: str | None
    maturity: float | None
    strike: float | None
    value: float
    std_error: float | None
    currency: str | None


class CashFlow(Record):
    time: float
    payment: float
    stopped: float
    date: str
    """Only if all the trade's dates were given as dates."""


class ExerciseDate(Record):
    time: float
    exercised: float
    redeemed: float
    date: str
    """Only if all the dates of exercise are days of the trade's calendar."""


class EarlyExercise(Record):
    probability: float
    mean_time: float | None
    upper_bound: float | None
    upper_std_error: float | None
    lower_bound: float | None
    lower_std_error: float | None
    """These two only if the issuer may redeem."""
    training_paths: int
    rights: str
    dates: list[ExerciseDate]


class Run(Record):
    version: str
    backend: str
    isa: str
    threads: int
    ranks: int
    gpus: list[int]
    seconds: float
    startup_seconds: float
    paths_per_second: float
    rank_seconds: Spread
    ending: str
    kernels_compiled: int
    compile_seconds: float


class Figures:
    """One position's figures. If a stopped batch never reached it, `paths` is 0, the rest None.

    If `method` is "formula", `paths` is 0 too, `payoff` and `loss` are None, and `tails` is empty.
    """

    price: float
    std_error: float | None
    price_interval: list[float] | None
    closed_form: float | None
    z_score: float | None
    paths: int
    complete: bool
    payoff: Statistics
    loss: Spread
    tails: list[Tail]
    greeks: Greeks | None
    cash_delta: float | None
    cash_gamma: float | None
    cash_flows: list[CashFlow] | None
    exercise: EarlyExercise | None
    sensitivities: list[Sensitivity] | None
    digest: str | None
    full_digest: str | None
    warnings: list[str]
    method: str
    input: Record


class Holding(Record):
    id: str | None
    underlying: str | None
    line: int
    position_value: float


class BookPosition(Holding, Figures):
    currency: str
    """Only if it is known."""
    exchange_rate: float
    converted_value: float | None
    """These two only with `report_currency`."""
    columns: dict[str, str]
    """Only with `keep_columns`."""


class Total(Record):
    value: float
    positions: int
    by_underlying: list[Record]
    std_error_bound: float | None


class Group(Record):
    keys: dict[str, str]  # type: ignore[assignment]
    value: float
    positions: int


class BadRow(Record):
    line: int
    field: str | None
    message: str
    code: str


class Contribution(Record):
    id: str
    es: float


class RiskTail(Tail):
    contributions: list[Contribution] | None
    underlying_contributions: list[Record] | None


class Scenario(Record):
    scenario: int
    loss: float
    moves: dict[str, float]
    vol_moves: dict[str, float]
    losses: dict[str, float]
    """The part of the loss that each underlying causes."""


class RiskPosition(Holding):
    revaluation: str


class RiskGroup(Record):
    keys: dict[str, str]  # type: ignore[assignment]
    value: float
    contributions: list[Record]
    tails: list[Tail]
    """Those of the group by itself."""


class StressScenario(Record):
    name: str
    spot: float | None
    vol: float | None
    rate: float | None
    loss: float
    std_error: float
    shocks: list[Record]


class RiskFigures:
    value: float
    paths: int
    loss: Statistics
    tails: list[RiskTail]
    worst: list[Scenario]
    positions: list[RiskPosition]
    table_error: float | None
    digest: str | None
    full_digest: str | None


class ImpliedRow(Record):
    id: str | None
    underlying: str | None
    line: int
    type: str
    strike: float | None
    maturity: float | None
    premium: float | None
    implied_vol: float | None
    reason: str | None
    """Why there is no vol."""
    columns: dict[str, str]
    """Only with `keep_columns`."""


class FittedQuote(Record):
    maturity: float
    strike: float
    vol: float
    fitted_vol: float | None
    error: float | None


class Fit(Record):
    """One underlying's terms. Its errors are in vol points."""

    underlying: str | None
    spot: float
    dividend: float
    v0: float
    kappa: float
    theta: float
    xi: float
    rho: float
    rms_error: float
    max_error: float
    converged: bool
    quotes: list[FittedQuote]
