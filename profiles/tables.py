"""Measurements as CSV files and as text tables."""

import csv
import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from harness import StepError

Row = TypeVar("Row")


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """The columns are those of the first row; no rows make no file."""
    if not rows:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow({k: f"{v:.7g}" if isinstance(v, float) else v for k, v in row.items()})


def read_csv(path: Path, kind: type[Row]) -> list[Row]:
    """Reads the columns that the dataclass `kind` declares as str, int, float or float | None."""
    assert dataclasses.is_dataclass(kind)
    readers: dict[object, Callable[[str], object]] = {
        str: str,
        int: int,
        float: float,
        float | None: lambda text: float(text) if text else None,
    }
    fields = dataclasses.fields(kind)
    with path.open(newline="", encoding="utf-8") as file:
        try:
            return [
                kind(**{field.name: readers[field.type](row[field.name]) for field in fields})
                for row in csv.DictReader(file)
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise StepError(f"{path} has a missing column or a bad value: {error}") from error


def table(header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """The first `labels` columns are aligned left, and the figures right."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i < labels else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def duration(seconds: float) -> str:
    if seconds >= 99.95:
        return f"{seconds:.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def scientific(number: float) -> str:
    """200000000 as 2e8, to two digits."""
    digits, exponent = f"{number:.1e}".split("e")
    return f"{digits.removesuffix('.0')}e{int(exponent)}"
