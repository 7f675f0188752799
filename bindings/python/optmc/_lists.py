"""Lists and a contract's terms, as the text that would be typed in a cell or after a flag."""

import datetime
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from typing import Any

from ._errors import InputError, refusal


def is_scalar(value: object) -> bool:
    if isinstance(value, (float, int, str, bytes)):
        return True
    return getattr(value, "ndim", None) == 0 or not hasattr(value, "__iter__")


def date_text(value: object) -> str:
    """The day of a date or a time, whether it is Python's, NumPy's or pandas'."""
    return str(value).partition(" ")[0].partition("T")[0]


def item_text(field: str, item: object) -> str:
    if not is_scalar(item) or ";" in str(item) or "\n" in str(item):
        raise refusal(field, f"{item!r} is not allowed in a list: use one number, date or name")
    if isinstance(item, datetime.date) or getattr(getattr(item, "dtype", ""), "kind", "") == "M":
        return date_text(item)
    return item if isinstance(item, str) else str(item).removesuffix(".0")


def list_text(field: str, items: Any) -> str:
    """Text is taken as it is, since it may be a list already."""
    if isinstance(items, str):
        return items
    if isinstance(items, Mapping | Set) or getattr(items, "ndim", 1) > 1:
        raise refusal(field, f"this {type(items).__name__} is not allowed: use a flat list")
    texts = [item_text(field, item) for item in ([items] if is_scalar(items) else items)]
    if not texts:
        raise refusal(field, "an empty list is not allowed: use one value or more, or None")
    return ";".join(texts)


def cell_text(cell: Any) -> str:
    """A bad list stays as Python prints it, so that it is refused only if its column is read."""
    with suppress(InputError):
        return list_text("book", cell) if len(cell) > 0 else ""
    return str(cell)


def with_lists_as_text(cells: list[Any]) -> list[Any]:
    lists = {
        kind
        for kind in set(map(type, cells))
        if kind in (list, tuple) or hasattr(kind, "__array_ufunc__")
    }
    if not lists:
        return cells
    return [
        cell_text(cell) if type(cell) in lists and not is_scalar(cell) else cell for cell in cells
    ]


def in_order_of(underlyings: list[str], field: str, values: Any) -> Any:
    """A mapping or a Series by name becomes a list, as its own order may be another."""
    if hasattr(values, "iloc") and values.ndim == 1:
        labels = [str(label) for label in values.index]
        if values.index.dtype.kind == "O" or set(underlyings) <= set(labels):
            if len(set(labels)) < len(labels):
                raise refusal(field, "its index has a name twice: use each once", "repeated")
            values = dict(zip(labels, values, strict=True)) if underlyings else values
    if not isinstance(values, Mapping) or not underlyings:
        return values
    by_name = {str(name): value for name, value in values.items()}
    if missing := [name for name in underlyings if name not in by_name]:
        raise refusal(field, f"it has no value for the underlying {missing[0]!r}", "missing")
    return [by_name[name] for name in underlyings]


def term_lines(terms: object, underlyings: list[str]) -> Iterator[str]:
    """A line "name=value" for each term that is not None."""
    if not isinstance(terms, Mapping):
        raise refusal("terms", f"{terms!r} is not allowed: use a dict, such as {{'coupon': 0.02}}")
    for name, value in terms.items():
        if value is None:
            continue
        text = list_text("terms", in_order_of(underlyings, "terms", value))
        if not str(name).isidentifier() or "\n" in text:
            raise refusal("terms", f"{name!r}: {value!r} is not allowed: use a name and its value")
        yield f"{name}={text}"
