"""Runs books and single trades on a market of tables that a test writes."""

import csv
import io
from datetime import date
from pathlib import Path

from program import flags, result_of, run

DATA = Path(__file__).parents[1] / "data" / "market"
TODAY = date(2027, 1, 15)
USUAL = {"valuation_date": TODAY, "paths": 256, "format": "json", "quiet": True}


def years(day):
    return (date.fromisoformat(day) - TODAY).days / 365


def book_text(rows):
    """A CSV of some dictionaries, whose keys may differ."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def launch(folder, command, tables, *words, **fields):
    """Each of `tables` is written as a file, which is given by its flag."""
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    files = {name: f"{name}.csv" for name in tables}
    return run([command, *words, *flags(**USUAL | files | fields)], cwd=folder)


def batch(folder, rows, tables=None, code=0, **fields):
    """The result, with its positions and its errors by id. `rows` are by id too."""
    book = book_text([{"id": name} | row for name, row in rows.items()])
    done = launch(folder, "batch", {"book": book} | (tables or {}), keep_going=code == 3, **fields)
    result = result_of(done, code)
    result["by_id"] = {position["id"]: position for position in result["positions"]}
    result["faults"] = {
        list(rows)[error["line"] - 2]: error["message"] for error in result["errors"]
    }
    return result


def has_warning(result, *parts):
    return any(all(part in warning for part in parts) for warning in result["warnings"])
