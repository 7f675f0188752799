"""Histories, factors and market files give the same result in any dialect that people save."""

import csv
import datetime
import io
import random
from dataclasses import dataclass
from pathlib import Path

import pytest
from program import flags, result_of, run

NAMES = ["Zorb", "Quil", "Nestl\u00e9"]
BOOK = "underlying,type,strike,quantity\nZorb,call,1200,10\nQuil,stock,,-7\nNestl\u00e9,put,90,30\n"
DATE_STYLES = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d/%m/%y",
    "%m/%d/%Y",
    "%b %d, %Y",
    "%d-%b-%Y",
    "%A, %d %B %Y",
    "%Y-%m-%d 00:00:00-05:00",
    "%Y-%m-%dT16:00:00Z",
    "serial",
    "unix",
]


def clean_tables():
    draw = random.Random(0)
    days = [datetime.date(2027, 1, 4) + datetime.timedelta(i) for i in range(19) if i % 7 < 5]
    spots = [1250.5, 48.25, 97.75]
    history = [[day, *(round(s * draw.uniform(0.95, 1.05), 2) for s in spots)] for day in days]
    matrix = [[1.0, 0.5, -0.25], [0.5, 1.0, 0.1], [-0.25, 0.1, 1.0]]
    vols = [0.27, 0.18, 0.35]
    return {
        "history": [["date", *NAMES], *history],
        "factors": [
            ["underlying", "vol", *NAMES],
            *([name, vol, *row] for name, vol, row in zip(NAMES, vols, matrix, strict=True)),
        ],
        "market": [["underlying", "spot", "vol"], *map(list, zip(NAMES, spots, vols, strict=True))],
    }


def in_long_form(history, draw):
    head, *rows = history
    long = [[row[0], name, row[i], 100 + i] for i, name in enumerate(head) if i for row in rows]
    if draw.random() < 0.5:
        long.sort(key=lambda row: row[0])
    return [["date", "ticker", "close", "volume"], *long]


@dataclass
class Dialect:
    separator: str = ","
    decimal_comma: bool = False
    thousands: bool = False
    date_style: str = "%Y-%m-%d"
    case: object = str
    quoting: int = csv.QUOTE_MINIMAL
    line_end: str = "\n"
    encoding: str = "utf-8"

    def spell(self, cell):
        if isinstance(cell, datetime.date) and self.date_style == "serial":
            return str((cell - datetime.date(1899, 12, 30)).days)
        if isinstance(cell, datetime.date) and self.date_style == "unix":
            return str((cell - datetime.date(1970, 1, 1)).days * 86_400_000)
        if isinstance(cell, datetime.date):
            return cell.strftime(self.date_style)
        if isinstance(cell, float):
            text = f"{cell:,.2f}" if self.thousands else f"{cell:.2f}"
            return text.translate(str.maketrans(",.", ".,")) if self.decimal_comma else text
        return self.case(cell) if isinstance(cell, str) else cell

    def save(self, rows):
        text = io.StringIO()
        options = {"delimiter": self.separator, "lineterminator": self.line_end}
        writer = csv.writer(text, quoting=self.quoting, **options)
        writer.writerows([self.spell(cell) for cell in row] for row in rows)
        return text.getvalue().encode(self.encoding)


def any_dialect(draw):
    return Dialect(
        separator=draw.choice(",;\t|"),
        decimal_comma=draw.random() < 0.5,
        thousands=draw.random() < 0.5,
        date_style=draw.choice(DATE_STYLES),
        case=draw.choice([str, str.upper, str.lower]),
        quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        line_end=draw.choice(["\n", "\r\n", "\r"]),
        encoding=draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    )


def with_trimmings(rows, draw):
    """Adds titles, totals and a footer, and may pad them, shuffle the columns or turn the rows."""
    head, *body = rows
    if draw.random() < 0.5:
        body.reverse()
    columns = list(zip(*body, strict=True))
    sums = [round(sum(cells), 2) if isinstance(cells[0], float) else "" for cells in columns]
    totals = [["Total", *sums[1:]]] if draw.random() < 0.5 else []
    order = list(range(len(head)))
    if draw.random() < 0.3:
        draw.shuffle(order)
    rows = [[row[i] for i in order] for row in [head, *body, *totals]]
    titles = [["Desk export, end of day"], ["As of", datetime.date(2027, 1, 22)], []]
    above = draw.sample(titles, draw.randrange(4))
    below = draw.choice([[], [[], ["Prices are delayed by 15 minutes"]]])
    width = draw.choice([0, len(head)])
    return [row + [""] * (width - len(row)) for row in [*above, *rows, *below]]


def digest_of(folder, files, moves):
    (folder / "book.csv").write_text(BOOK, encoding="utf-8")
    for name, content in files.items():
        (folder / f"{name}.csv").write_bytes(content)
    terms = {"market": "market.csv", moves: f"{moves}.csv", "maturity": 1, "rate": "3%"}
    done = run(["risk", "book.csv", *flags(**terms, paths=64, format="json")], cwd=folder)
    return result_of(done)["full_digest"]


@pytest.mark.parametrize("kind", ["history", "factors", "market"])
def test_any_dialect_gives_the_clean_files_result(tmp_path, kind):
    tables = clean_tables()
    clean = {name: Dialect().save(rows) for name, rows in tables.items()}
    moves = "history" if kind == "history" else "factors"
    expected = digest_of(tmp_path, clean, moves)
    for seed in range(60 if kind == "history" else 30):
        draw = random.Random(seed)
        rows = tables[kind]
        if kind == "history" and seed % 2:
            rows = in_long_form(rows, draw)
        saved = any_dialect(draw).save(with_trimmings(rows, draw))
        assert digest_of(tmp_path, clean | {kind: saved}, moves) == expected, (seed, saved)


def batch(book, **terms):
    usual = {"valuation_date": "2027-01-15", "rate": "3%", "paths": 64, "format": "json"}
    return run(["batch", str(book), *flags(**usual | terms)])


def test_a_chain_whose_rows_all_end_early_is_priced():
    result = result_of(batch(Path(__file__).resolve().parents[1] / "data/books/short-rows.csv"))
    values = [position["closed_form"] for position in result["positions"]]
    assert values == pytest.approx([49.061118, 23.878046], abs=1e-6)
    assert not any("fewer cells" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("rows", "bad_lines"),
    [
        (["call,90,0.01,x", "put,90,0.01,x", "put,80,0"], []),  # only the note is absent
        (["call,90,0.01,x", "put,90", "put,80"], []),  # the writer leaves out empty cells
        (["call,90,0.01,x", "put,90,0.01,x", "put,0.01"], [4]),  # a cell is lost
        (["call,90,0.01,", "put,90", "put,80"], [3, 4]),  # the writer keeps empty cells
    ],
)
def test_a_short_row_is_read_with_a_warning_unless_it_has_lost_a_cell(tmp_path, rows, bad_lines):
    (tmp_path / "book.csv").write_text("\n".join(["type,strike,dividend,note", *rows]))
    done = batch(tmp_path / "book.csv", spot=100, vol=0.2, maturity=1, keep_going=True)
    result = result_of(done, 3 if bad_lines else 0)
    assert [error["line"] for error in result["errors"]] == bad_lines
    assert any("fewer cells" in warning for warning in result["warnings"]) != bool(bad_lines)
