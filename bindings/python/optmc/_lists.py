"""Lists and a contract's terms, as the text that would be typed in a cell or after a flag."""

import datetime
from collections.abc import Iterable, Mapping, Set
from typing import Any

from ._errors import refusal
from ._tables import is_scalar


def date_text(value: object) -> str:
    """The day of a date or a time, whether it is Python's, NumPy's or pandas'."""
    return str(value).partition(" ")[0].partition("T")[0]


def item_text(field: str, item: object) -> str:
    if isinstance(item, datetime.date) or getattr(getattr(item, "dtype", ""), "kind", "") == "M":
        return date_text(item)
    text = item if isinstance(item, str) else str(item).removesuffix(".0")
    if not is_scalar(item) or ";" in text or "\n" in text:
        raise refusal(field, f"{item!r} is not allowed in a list: use one number, date or name")
    return text


def list_text(field: str, items: Any) -> str:
    """Text is taken as it is, since it may be a list already."""
    if isinstance(items, str):
        return items
    if isinstance(items, Mapping | Set):
        raise refusal(field, f"a {type(items).__name__} is not allowed: use a list, in order")
    texts = [item_text(field, item) for item in ([items] if is_scalar(items) else items)]
    if not texts:
        raise refusal(field, "an empty list is not allowed: use one value or more, or None")
    return ";".join(texts)


def in_order_of(underlyings: list[str], field: str, values: Any) -> Any:
    """A mapping or a Series by name becomes a list, as its own order may be another."""
    if hasattr(values, "iloc") and all(isinstance(label, str) for label in values.index):
        values = dict(values.items())
    if not isinstance(values, Mapping) or not underlyings:
        return values
    if missing := [name for name in underlyings if name not in values]:
        raise refusal(field, f"it has no value for the underlying {missing[0]!r}", "missing")
    return [values[name] for name in underlyings]


def term_lines(terms: object, underlyings: list[str]) -> Iterable[str]:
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
