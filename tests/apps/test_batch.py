"""optmc batch: the layouts that people save, and what it writes."""

import csv
import io
import math
from pathlib import Path

import pytest
from program import error_of, flags, numbers_of, price, result_of, run

ROOT = Path(__file__).resolve().parents[2]
BOOKS = ROOT / "tests/data/books"
DESK = {"valuation_date": "2027-01-15", "rate": "4%", "market": BOOKS / "market.csv"}
LAYOUTS = ["chain-download", "web-table", "spreadsheet-de", "broker-positions"]


def batch(book, ranks=None, text=None, **changes):
    """Runs a book of tests/data/books, or a path, or `text` on standard input."""
    path = BOOKS / f"{book}.csv" if isinstance(book, str) else book
    words = ["batch", "-" if text else str(path)]
    words += flags(**DESK | {"paths": 2000, "format": "json"} | changes)
    return run(words, ranks, **({"input": text} if text else {}))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def prices_of(result):
    return [position["price"] for position in result["positions"]]


@pytest.fixture(scope="module")
def clean():
    return result_of(batch("clean", greeks=True))


def test_closed_forms_are_the_reference_prices(clean):
    rows = rows_of((BOOKS / "clean.csv").read_text())
    assert [position["id"] for position in clean["positions"]] == [row["id"] for row in rows]
    for position, row in zip(clean["positions"], rows, strict=True):
        assert position["closed_form"] == pytest.approx(float(row["ref_price"]), abs=1e-8)
        assert position["position_value"] == int(row["quantity"]) * 100 * position["price"]


def test_a_position_has_the_numbers_of_price_alone(clean):
    rows = rows_of((BOOKS / "clean.csv").read_text())
    for position, row in zip(clean["positions"], rows, strict=True):
        terms = row | DESK | dict.fromkeys(["ref_price", "market", "maturity"])
        alone = numbers_of(price(**terms, paths=2000, greeks=True))
        assert {key: position[key] for key in alone} == alone


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_prices(layout, clean):
    assert prices_of(result_of(batch(layout)))[:4] == prices_of(clean)


def test_columns_are_reported_once():
    told = batch("web-table").stderr
    assert told.count("'Maturity Date' as expiry") == 1
    assert told.count("'Last Price'") == 1


def test_a_broker_file_keeps_its_signs_and_its_stock(clean):
    result = result_of(batch("broker-positions", greeks=True))
    *options, stock = result["positions"]
    assert [p["position_value"] for p in options] == [
        p["position_value"] for p in clean["positions"]
    ]
    assert (stock["position_value"], stock["price"], stock["std_error"]) == (50_000, 125, 0)
    assert (stock["greeks"]["delta"]["value"], stock["tails"]) == (1, [])
    assert any("American" in warning for warning in result["warnings"])


def test_sales_in_a_brokers_codes_cancel_the_purchases():
    assert result_of(batch("short-side-codes"))["total"]["value"] == 0


def test_an_adjusted_root_is_refused():
    done = batch("adjusted-root")
    assert done.returncode == 2
    assert "'ACME1' marks an adjusted contract" in done.stderr


def test_strikes_in_thousandths_draw_a_warning():
    words = ["batch", str(BOOKS / "strikes-in-thousandths.csv"), "--column", "expiry=exdate"]
    words += flags(**DESK | {"column": "vol=impl_volatility", "spot": 2000, "paths": 100})
    assert "the strikes are about 1,000 times the spot" in run(words).stderr


def test_contracts_in_one_cell_have_their_closed_forms():
    result = result_of(batch("contract-in-a-cell", spot=2000, vol="20%", rate="3%", market=None))
    closed_forms = [position["closed_form"] for position in result["positions"]]
    assert closed_forms == pytest.approx([49.061118, 23.878046], abs=1e-6)
    assert [position["input"]["multiplier"] for position in result["positions"]] == [100, 100]


def test_vols_in_points_need_their_unit(clean):
    assert "--vol-unit percent" in batch("vol-in-points", keep_going=True).stderr
    assert batch("vol-in-points", keep_going=True).returncode == 2
    assert prices_of(result_of(batch("vol-in-points", vol_unit="percent"))) == prices_of(clean)


def test_a_two_sided_chain_is_refused():
    assert "'Bid', 'Ask', 'IV'" in error_of(batch("two-sided-chain", quiet=True))


def test_every_bad_row_is_reported_and_nothing_priced():
    done = batch("bad-rows", quiet=True)
    assert (done.returncode, done.stdout) == (2, "")
    causes = ["'strike': '1l2.5'", "'vol': '#N/A'", "'asian'", "'2027-02-30'", "9 cells"]
    *lines, last = done.stderr.splitlines()
    for number, (line, cause) in enumerate(zip(lines, causes, strict=True), start=3):
        assert f"bad-rows.csv, line {number}: " in line
        assert cause in line
    assert "--keep-going" in last


def test_keep_going_prices_the_rest(clean):
    result = result_of(batch("bad-rows", keep_going=True), code=3)
    assert result["complete"] is False
    assert prices_of(result) == prices_of(clean)[::3]
    assert [(error["line"], error["field"]) for error in result["errors"]] == [
        (3, "strike"),
        (4, "vol"),
        (5, "exercise"),
        (6, "expiry"),
        (7, None),
    ]
    rows = rows_of(batch("bad-rows", keep_going=True, format="csv").stdout)
    assert [row["id"] for row in rows] == ["T1", "T2", "T3", "T4", "T5", "T6", "'=1+1"]
    assert [bool(row["error"]) for row in rows] == [not row["price"] for row in rows]
    assert [float(row["price"]) for row in rows[::6]] == prices_of(result)


def test_totals_add_up_the_rows():
    words = {"market": ROOT / "examples/market.csv", "greeks": True}
    book = ROOT / "examples/book.csv"
    rows = rows_of(batch(book, format="csv", **words).stdout)
    result = result_of(batch(book, **words))
    total = result["total"]

    def summed(column, name=None):
        values = [float(row[column]) for row in rows if name in (None, row["underlying"])]
        return pytest.approx(math.fsum(values), rel=1e-15)

    assert result["warnings"] == []
    assert total["value"] == summed("position_value")
    assert total["position_vega_per_point"] == summed("position_vega_per_point")
    assert total["position_delta"] is None
    assert len(total["by_underlying"]) == 4
    for part in total["by_underlying"]:
        assert part["value"] == summed("position_value", part["underlying"])
        assert part["position_delta"] == summed("position_delta", part["underlying"])
    table = batch(book, format="table", **words).stdout.splitlines()
    line, _cash_greeks = (line for line in table if line.startswith("whole book"))
    count, value, _, bound = (word.replace(",", "") for word in line.split()[2:6])
    assert count == "9"
    assert float(bound) == pytest.approx(total["std_error_bound"], rel=0.05)
    assert float(value) == pytest.approx(total["value"], abs=0.05 * float(bound))


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_control_characters_reach_no_terminal(form):
    text = "id,underlying,type,spot,\x1b[1m\n\x1b[2J,\x07,stock,1,\n\x1b[2J,A,\x9b,1,\n"
    done = batch(None, text=text, format=form, keep_going=True)
    assert done.returncode == 3
    assert "[2J" in done.stdout
    assert not set(done.stdout + done.stderr) & set("\x1b\x07\x9b")


def test_column_may_be_repeated():
    words = ["batch", "-", "--column", "spot=Px", "--column", "quantity=N", "--format", "json"]
    assert result_of(run(words, input="type,Px,N\nstock,2.5,4\n"))["total"]["value"] == 10


def test_the_output_is_never_the_book(tmp_path):
    book = tmp_path / "book.csv"
    book.write_text("type,spot\nstock,1\n")
    assert "also the book" in error_of(batch(book, output=book))
    assert book.read_text() == "type,spot\nstock,1\n"


def test_a_long_result_survives_a_full_disk():
    done = batch(None, text="type,spot\n" + "stock,1\n" * 1000, output="/dev/full")
    assert result_of(done, code=1)["total"]["value"] == 1000


def test_a_long_book_keeps_its_order_on_any_threads():
    text = "id,type,spot\n" + "".join(f"{n},stock,{n}\n" for n in range(1, 3502))
    ids = [str(n) for n in range(1, 3502)]
    as_json, as_csv, table = (
        batch(None, text=text, format=form, threads=3) for form in ("json", "csv", "table")
    )
    assert [position["id"] for position in result_of(as_json)["positions"]] == ids
    assert [row["id"] for row in rows_of(as_csv.stdout)] == ids
    assert [line.split()[0] for line in table.stdout.splitlines() if "stock" in line] == ids


def test_a_book_that_cannot_be_read_is_named(tmp_path):
    assert "no book given" in error_of(run(["batch"]))
    assert "absent.csv" in error_of(batch(tmp_path / "absent.csv", market=None))
    assert "1 MiB" in error_of(batch(Path("/dev/zero"), market=None))
    assert "'b.csv' belongs to no flag" in error_of(run(["batch", "a.csv", "b.csv"]))


def test_a_stopped_book_is_partial_and_resumes(tmp_path):
    options = {"paths": "1e15", "time_limit": 0.05, "checkpoint": tmp_path / "saved"}
    first, second = (result_of(batch("clean", **options), code=3) for _ in range(2))
    assert first["complete"] is False
    assert second["run"]["resumed_paths"] == sum(p["paths"] for p in first["positions"]) > 0


def test_ranks_share_a_book_from_standard_input():
    text = (BOOKS / "bad-rows.csv").read_text()
    alone, shared = (
        result_of(batch(None, ranks, text, keep_going=True, paths=100_001), code=3)
        for ranks in (None, 3)
    )
    assert shared["run"]["ranks"] == 3
    assert numbers_of(shared) == numbers_of(alone)
    assert "--vol-unit" in error_of(batch("vol-in-points", ranks=2, quiet=True))
