"""Keywords that are arrays, broadcast as in NumPy; and elements' figures, stacked as arrays."""

import math
from collections.abc import Mapping, Set
from itertools import zip_longest
from typing import Any, NamedTuple

from . import _core
from ._errors import refusal
from ._fields import KINDS
from ._lists import date_text, is_scalar
from ._tables import cells_of

ARRAY_FIELDS = frozenset(_core.array_fields)


class Arrays(NamedTuple):
    cells: dict[str, Any]
    """By field, a list or an array of float64, with a cell for each element."""
    shape: tuple[int, ...]


def array_of(name: str, value: Any) -> Any:
    """The value's cells in its own shape, as float64 or as objects."""
    import numpy as np

    try:
        shape = np.shape(value)
    except ValueError:
        raise refusal(name, "its rows differ in length: use a rectangular array") from None
    if isinstance(value, Mapping | Set) or not shape:
        raise refusal(name, f"a {type(value).__name__} is not allowed: use a list or an array")
    is_flat = len(shape) == 1 and hasattr(value, "__array__")
    cells = cells_of(name, name, value if is_flat else np.asanyarray(value).ravel())
    if not isinstance(cells, list):
        return cells.reshape(shape)
    if KINDS[name] == "date":
        cells = [cell if isinstance(cell, str) else date_text(cell) for cell in cells]
    return np.fromiter(cells, object, len(cells)).reshape(shape)


def refuse_unaligned(given: Mapping[str, Any]) -> None:
    """Arrays are joined by position, which must not contradict the labels of pandas objects."""
    labelled = [(name, value) for name, value in given.items() if hasattr(value, "iloc")]
    for name, value in labelled[1:]:
        first_name, first = labelled[0]
        if not all(map(lambda a, b: a.equals(b), value.axes[::-1], first.axes[::-1])):
            raise refusal(name, f"its index is not that of {first_name}: align them first")


def take_arrays(keywords: dict[str, Any]) -> Arrays:
    """Removes the arrays from the keywords. If there is none, the shape is empty."""
    names = [name for name in keywords if name in ARRAY_FIELDS and not is_scalar(keywords[name])]
    if not names:
        return Arrays({}, ())
    import numpy as np

    given = {name: keywords.pop(name) for name in names}
    refuse_unaligned(given)
    arrays: dict[str, Any] = {}
    shape: tuple[int, ...] = ()
    for name, value in given.items():
        array = array_of(name, value)
        try:
            shape = np.broadcast_shapes(shape, array.shape)
        except ValueError:
            problem = f"its shape {array.shape} does not broadcast with {shape}, that of "
            raise refusal(name, problem + " and ".join(arrays), "conflict") from None
        arrays[name] = array
    flat = {name: np.broadcast_to(array, shape).ravel() for name, array in arrays.items()}
    cells = {
        name: array.tolist() if array.dtype == object else array for name, array in flat.items()
    }
    return Arrays(cells, shape)


def stacked(values: list[Any], shape: tuple[int, ...]) -> Any:
    """One value of the same build as these, with an array in place of each number or text.

    What an element lacks is NaN among numbers, and None among texts.
    """
    import numpy as np

    kinds = set(map(type, values))
    if dict in kinds:
        keys = dict.fromkeys(key for value in values for key in value or ())
        return {key: stacked([(value or {}).get(key) for value in values], shape) for key in keys}
    if list in kinds:
        lists = (value or () for value in values)
        return [stacked(list(items), shape) for items in zip_longest(*lists)]
    if str in kinds:
        return np.array(values, object).reshape(shape)
    return np.array([math.nan if value is None else value for value in values]).reshape(shape)


def stacked_sensitivities(lists: list[Any], shape: tuple[int, ...]) -> list[dict[str, Any]] | None:
    """A row for each input of any element, whose `value` and `std_error` are arrays.

    They are 0 where an element does not depend on that input, and NaN where it has no list.
    """
    import numpy as np

    if lists and all(own is None for own in lists):
        return None
    figures = ("value", "std_error")
    blank = np.array([math.nan if own is None else 0.0 for own in lists]).reshape(shape)
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    for element, own in enumerate(lists):
        for row in own or ():
            key = tuple(cell for name, cell in row.items() if name not in figures)
            if key not in rows:
                rows[key] = row | {name: blank.copy() for name in figures}
            for name in figures:
                rows[key][name].flat[element] = math.nan if row[name] is None else row[name]
    return list(rows.values())
