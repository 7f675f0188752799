"""The table of fields as keywords: their values, their signatures and their help."""

import datetime
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

from . import _core
from ._errors import refusal
from ._lists import date_text, in_order_of, is_scalar, list_text, term_lines
from ._tables import LARGEST_EXACT, columns_of


def keywords_of(call: str) -> list[tuple[str, str, list[str], str, str]]:
    """The flag --term is repeated, so its keyword is the plural."""
    rows = _core.describe_fields(call)
    return [("terms", *row[1:]) if row[0] == "term" else row for row in rows]


KINDS = {row[0]: row[1] for command in _core.commands for row in keywords_of(command)}

ANNOTATIONS = {
    "number": "float | str",
    "date": "date | str",
    "toggle": "bool",
    "list": "float | str | Iterable[float | str]",
    "sequence": "float | str | date | Iterable[Any]",
    "term": "float | str | Iterable[Any]",
    "terms": "Mapping[str, Any]",
    "text": "str | int",
    "file": "str | PathLike[str]",
    "file or toggle": "bool | str | PathLike[str]",
    "table": "Table",
    "headers": "Mapping[str, str]",
}

# These replace help that speaks of the program's flags and exit codes.
OWN_HELP = {
    "book": "a CSV or JSON file, a DataFrame, or a mapping of columns",
    "column": "names columns outright, as in {'vol': 'IV'}; '' says that a field has none",
    "contract": "the payoff in the language of contracts: its text, which has a newline, or a file",
    "terms": "the contract's terms, as in {'coupon': 0.02, 'levels': [0.9, 0.8]}",
    "underlyings": "a list of the assets of a contract on several; their terms come from `market`",
    "correlations": "a file, or a square DataFrame with the underlyings as its index and columns",
    "holidays": "a file, a table or a list of the dates that a frequency's schedule avoids",
    "by": "add totals by these columns of the book, as in ['desk', 'underlying']",
    "keep_going": "skip bad rows, and price the rest",
    "scenarios": "True keeps every scenario's loss, as `losses`; a path writes them there as CSV",
    "sensitivities": "True adds the derivative of each price by every number of its market and "
    "its model; a path also writes them there as CSV",
}

BROADCASTING = ("price", "closed_form", "implied_vol")
SIMULATING = ("price", "batch", "risk", "stress")

EXTRAS = [
    (
        "on_progress",
        "Callable[[Progress], bool | None] | None",
        "called about every 0.2 s; returning False stops the run, with a partial result",
    ),
    ("comm", "Any", "an mpi4py communicator, all of whose ranks make this same call"),
]


def text_of(name: str, value: object) -> str:
    """The value as it would be typed after a flag."""
    if isinstance(value, str):
        return value
    kind = KINDS.get(name)
    if kind == "file or toggle" and not isinstance(value, os.PathLike | bytes):
        if str(value) not in ("True", "False", "1", "0"):
            raise refusal(name, f"{value!r} is not allowed: use True, False or the name of a file")
        return str(value)
    if isinstance(value, float | int) and kind != "file":
        return str(value).removesuffix(".0")
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if kind == "file":
        raise refusal(name, f"{value!r} is not allowed: use the name of a file, or None")
    if isinstance(value, datetime.date) or kind == "date":
        return date_text(value)
    if is_scalar(value) or kind is None:
        return str(value).removesuffix(".0")
    if kind == "headers" and isinstance(value, Mapping):
        return "\n".join(f"{field}={header}" for field, header in value.items())
    if kind == "list" and isinstance(value, Iterable):
        nothing = "none" if name == "confidence" else ""
        return ",".join(text_of(name, item) for item in value) or nothing
    advice = ", or give optmc.batch a column" if name in _core.array_fields else ""
    raise refusal(name, f"a {type(value).__name__} is not allowed: use one value{advice}")


def value_of(name: str, value: object) -> float | str:
    """A number stays a number, unless it is a whole one that a float would round."""
    is_exact = isinstance(value, float) or (type(value) is int and abs(value) <= LARGEST_EXACT)
    if is_exact and KINDS.get(name) == "number":
        return float(cast(float, value))
    return text_of(name, value)


def trade_fields(keywords: Mapping[str, object]) -> dict[str, str]:
    """The lists and the terms. Those that are by name follow the order of `underlyings`."""
    fields: dict[str, str] = {}
    underlyings: list[str] = []
    lines: list[str] = []
    if "underlyings" in keywords:
        fields["underlyings"] = list_text("underlyings", keywords["underlyings"])
        underlyings = [name.strip() for name in fields["underlyings"].split(";")]
    for name, value in keywords.items():
        if KINDS[name] != "sequence":
            lines += term_lines(value if name == "terms" else {name: value}, underlyings)
        elif name != "underlyings":
            by_asset = underlyings if name != "dates" else []
            fields[name] = list_text(name, in_order_of(by_asset, name, value))
    return fields | ({"term": "\n".join(lines)} if lines else {})


def prepared(keywords: Mapping[str, object]) -> dict[str, Any]:
    """The fields for _core.read_job. None means not given, but its keyword must be a field."""
    if "term" in keywords:
        raise refusal("term", "it is only a flag: use terms={'coupon': 0.02}", "unknown-name")
    fields: dict[str, Any] = {}
    of_trade = {}
    for name, value in keywords.items():
        kind = KINDS.get(name)
        if kind and (value is None or (kind == "headers" and not value)):
            continue
        if kind in ("sequence", "term", "terms"):
            of_trade[name] = value
            continue
        is_table = kind == "table" and not isinstance(value, str | bytes | os.PathLike)
        fields[name] = columns_of(name, value) if is_table else value_of(name, value)
    return fields | trade_fields(of_trade) if of_trade else fields


def document(function: Callable[..., Any], result: str) -> None:
    """Gives one of the package's calls a parameter and a line of help for each of its fields."""
    keywords = []
    for name, kind, choices, default, text in keywords_of(function.__name__):
        if (function.__name__, name) == ("calibrate", "model"):
            choices, default, text = ["heston"], "heston", "the model to fit"
        annotation = f"Literal{choices}" if choices else ANNOTATIONS[kind]
        annotation += " | Iterable[date | str]" if name == "holidays" else ""
        text = OWN_HELP.get(name, text)
        text += f"; one of {', '.join(choices)}" if len(choices) > 1 else ""
        text += f" (default: {default})" if default else ""
        if function.__name__ in BROADCASTING and name in _core.array_fields:
            annotation += " | Array"
        keywords.append((name, annotation if name == "book" else f"{annotation} | None", text))
    keywords += EXTRAS if function.__name__ in SIMULATING else []
    keywords = sorted(keywords, key=lambda keyword: keyword[0] != "book")

    parameter = inspect.Parameter
    parameters = [
        parameter(name, parameter.POSITIONAL_OR_KEYWORD, annotation=annotation)
        if name == "book"
        else parameter(name, parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation, _ in keywords
    ]
    vars(function)["__signature__"] = inspect.Signature(parameters, return_annotation=result)
    lines = [
        textwrap.fill(f"{name}: {text}", 92, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, _, text in keywords
    ]
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Args:", *lines])
