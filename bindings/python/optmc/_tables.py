"""DataFrames, arrays and mappings as columns by header. Only lists in cells need a loop."""

from collections import Counter
from collections.abc import Mapping, Set
from decimal import Decimal
from numbers import Real
from os import PathLike
from typing import Any, Protocol, TypeAlias

from ._errors import refusal
from ._lists import is_scalar, with_lists_as_text


class Frame(Protocol):
    """A pandas DataFrame or, for a history, a Series."""

    @property
    def index(self) -> Any: ...
    def items(self) -> Any: ...


class Records(Protocol):
    """A NumPy array with named fields."""

    @property
    def dtype(self) -> Any: ...


class Shaped(Protocol):
    """A NumPy array, or a pandas Series or DataFrame. A NumPy scalar has no length."""

    def __array__(self) -> Any: ...
    def __len__(self) -> int: ...


Array: TypeAlias = Shaped | list[Any] | tuple[Any, ...] | range
Table: TypeAlias = str | PathLike[str] | Frame | Records | Mapping[str, Any]

# What an index with no name is taken for, unless it only counts the rows.
INDEX_HEADERS = {
    "market": "underlying",
    "correlations": "underlying",
    "factors": "underlying",
    "history": "date",
    "vol_history": "date",
    "shocks": "scenario",
    "fixings": "date",
    "holidays": "date",
}

# The market's tables by time, whose index may be dates, tenors or years; and a Series's values.
TIMED = {"curves": "rate", "dividends": "amount", "vols": "vol"}

# The tables of values by date and name, which may have many shapes.
DATED = {"history", "vol_history", "fixings"}

LARGEST_EXACT = 2**53  # a float holds every whole number up to this size


def index_of(table: object) -> Any:
    return getattr(table, "index", None) if hasattr(table, "columns") else None


def holds_doubles(array: Any) -> bool:
    """Whether the array's cells are all numbers that a float64 holds exactly."""
    if array.dtype.kind in "iu" and array.size > 0:
        return bool(array.min() >= -LARGEST_EXACT and array.max() <= LARGEST_EXACT)
    return bool(array.dtype.kind == "f")


def as_shown(times: Any) -> Any:
    """Times with a zone become the times that its clocks show."""
    if getattr(getattr(times, "dtype", None), "tz", None) is None:
        return times
    return getattr(times, "dt", times).tz_localize(None)


def cells_of(field: str, header: str, column: Any) -> Any:
    """An array of float64, which the module reads as a buffer, or else a list."""
    if isinstance(column, Mapping | Set) or getattr(column, "ndim", 1) != 1:
        raise refusal(field, f"column {header!r} is not allowed: use a list or a flat array")
    if not hasattr(column, "__array__"):
        return list(column)
    import numpy as np

    column = as_shown(column)
    dtype = getattr(column, "dtype", None)
    if (categories := getattr(dtype, "categories", None)) is not None:
        choices = cells_of(field, header, categories)
        choices = np.array([*choices, np.nan], object if isinstance(choices, list) else float)
        column = choices[np.asarray(getattr(column, "cat", column).codes)]  # a gap's code is -1
    elif getattr(dtype, "name", "") in ("Float32", "Float64"):
        column = column.to_numpy(column.dtype.numpy_dtype, na_value=np.nan)
    array = np.asanyarray(column)
    if array.dtype.kind == "M":
        # A history keeps the time of day, which shows whether a date is in its market's zone.
        unit = "datetime64[m]" if field in DATED else "datetime64[D]"
        times, rows = np.unique(np.asarray(array, unit), return_inverse=True)
        texts = np.datetime_as_string(times, unit="auto")
        array = np.where(np.isnat(times), "", texts).astype(object)[rows]
    elif array.dtype.kind == "m" and header.lower() == "days":
        array = array / np.timedelta64(1, "D")
    elif array.dtype.kind == "m":  # tolist would give a bare count of some unit
        array = np.where(np.isnat(array), "", array.astype(str))
    elif array.dtype.kind == "f" and array.dtype.itemsize != 8:  # 0.2, not 0.20000000298
        array = array.astype(str).astype(float)
    if holds_doubles(array) and not hasattr(array, "mask"):
        return np.array(array, dtype=float)
    return array.tolist()


def time_header(field: str, frame: Any) -> str:
    """Numbers are years, unless a grid has its times across."""
    if frame.index.dtype.kind == "M":
        return "expiry" if field == "vols" else "date"
    has_times_across = field == "vols" and not any(map(is_number, frame.columns))
    if frame.index.dtype.kind == "f" and has_times_across and "vol" not in frame.columns:
        return "strike"
    return "maturity"


def is_number(label: object) -> bool:
    return isinstance(label, Real)


def as_market_table(field: str, table: Any) -> Any:
    """A list of holidays, a Series by time, and a grid whose columns are named as moneyness."""
    if field == "holidays" and not isinstance(table, Mapping) and index_of(table) is None:
        return table if is_scalar(table) else {"date": list(table)}
    if field not in TIMED or not hasattr(table, "iloc"):
        return table
    if table.ndim == 1:
        return table.to_frame(TIMED[field] if table.name is None else table.name)
    if str(table.columns.name).lower() == "moneyness":
        return table.rename(columns=lambda x: f"{Decimal(str(x)):%}" if is_number(x) else x)
    return table


def index_columns(field: str, frame: Any) -> list[tuple[object, Any]]:
    """The index's named parts, or else a market's underlyings or a table's dates."""
    index = frame.index
    headers = {str(header).lower() for header in frame.columns}
    names = list(index.names)
    if field == "correlations" and set(index) == set(frame.columns):
        names = ["underlying"]
    elif names == [None] and index.dtype.kind not in "iu" and field in TIMED:
        names = [time_header(field, frame)]
    elif names == [None] and index.dtype.kind not in "iu":
        names = [INDEX_HEADERS.get(field)]
    elif field in DATED and len(names) > 1:
        names = [f"level {level}" if name is None else name for level, name in enumerate(names)]
    return [
        (name, index.get_level_values(level))
        for level, name in enumerate(names)
        if name is not None and str(name).lower() not in headers
    ]


def refuse_unaligned(field: str, table: Mapping[Any, Any]) -> None:
    """Columns are joined by position, which must not contradict the labels of a pandas Series."""
    series = [(header, column) for header, column in table.items() if hasattr(column, "iloc")]
    for header, column in series:
        index = column.index
        agrees = index.equals(series[0][1].index)
        for key in ("id", "underlying"):
            if key in table and not is_scalar(table[key]) and index.dtype.kind == "O":
                labels = list(table[key])
                agrees &= list(index) == labels or set(index) != set(labels)
        if not agrees:
            raise refusal(
                field,
                f"the index of column {str(header)!r} is not in the order of the other columns: "
                "align them in a DataFrame first",
            )


def is_dated_pandas(value: Any) -> bool:
    return hasattr(value, "iloc") and value.index.dtype.kind == "M"


def as_dated_frame(field: str, table: Any) -> Any:
    """A Series, or a mapping of names to Series or DataFrames by date, as one DataFrame."""
    if hasattr(table, "iloc") and table.ndim == 1:
        return table.to_frame("price" if table.name is None else table.name)
    if not (isinstance(table, Mapping) and table and all(map(is_dated_pandas, table.values()))):
        return table
    if any(part.dtype.kind == "M" for part in table.values() if part.ndim == 1):
        return table  # the dates are among the columns
    import pandas as pd

    parts = {name: part.set_axis(as_shown(part.index)) for name, part in table.items()}
    if not all(part.index.is_unique for part in parts.values()):
        raise refusal(field, "a date is repeated: use one row for each day", "repeated")
    frames = {name: part if part.ndim == 2 else part.to_frame("") for name, part in parts.items()}
    return pd.concat(frames, axis=1).sort_index()


def dated_headers(headers: list[Any]) -> list[str]:
    """The levels of a header are spelt as a tuple. One that recurs, as Date may, gains blanks."""
    seen: Counter[str] = Counter()
    texts = []
    for header in headers:
        text = str(header)
        if isinstance(header, tuple):
            text = "(" + ", ".join(f"'{level}'" for level in header) + ")"
        texts.append(text + " " * seen[text])
        seen[text] += 1
    return texts


def columns_of(field: str, table: Any) -> dict[str, Any]:
    """A single value stands for a whole column."""
    if field in DATED:
        table = as_dated_frame(field, table)
    table = as_market_table(field, table)
    if isinstance(table, Mapping):
        refuse_unaligned(field, table)
        pairs = list(table.items())
    elif index_of(table) is not None:
        pairs = index_columns(field, table) + list(table.items())
    elif names := getattr(getattr(table, "dtype", None), "names", None):
        pairs = [(name, table[name]) for name in names]
    else:
        raise refusal(
            field,
            f"a {type(table).__name__} is not allowed: use a path, a DataFrame or a mapping of "
            "columns",
        )
    if field in DATED:
        headers = dated_headers([header for header, _ in pairs])
        pairs = list(zip(headers, (column for _, column in pairs), strict=True))
    given: dict[str, Any] = {}
    for header, column in pairs:
        if str(header) in given:
            raise refusal(field, f"two columns are named {str(header)!r}: keep one", "repeated")
        given[str(header)] = column
    if not given:
        raise refusal(field, "it has no columns")
    columns = {
        header: cells_of(field, header, column)
        for header, column in given.items()
        if not is_scalar(column)
    }
    for header, cells in columns.items():
        if field == "book" and header.lower() != "id" and isinstance(cells, list):
            columns[header] = with_lists_as_text(cells)
    rows = max(map(len, columns.values()), default=1)
    return {
        header: columns[header] if header in columns else [column] * rows
        for header, column in given.items()
    }
