"""Curves, dividends, vols, fixings and holidays, in the layouts that people save."""

import csv
import json
import math
import random
import shutil

import pytest
from markets import DATA, TODAY, USUAL, batch, has_warning, launch, years
from openpyxl import Workbook
from program import error_of, flags, numbers_of, result_of, run

CURVES = "date,rate\n2027-04-15,0.03\n2028-01-15,0.04\n"
DIVIDENDS = "underlying,ex_date,amount\nACME,2027-04-15,1.5\nACME,2027-10-15,2\n"
VOLS = (
    "underlying,expiry,strike,vol\n"
    "ACME,2027-07-15,90,0.25\nACME,2027-07-15,100,0.22\nACME,2027-07-15,110,0.21\n"
    "ACME,2028-01-15,90,0.24\nACME,2028-01-15,100,0.225\nACME,2028-01-15,110,0.215\n"
)
FIXINGS = "date,ACME\n2026-11-16,95.5\n2026-12-15,104\n"
HOLIDAYS = "date\n2027-02-15\n2027-03-15\n"
CLEAN = {
    "curves": CURVES,
    "dividends": DIVIDENDS,
    "vols": VOLS,
    "fixings": FIXINGS,
    "holidays": HOLIDAYS,
}
CALL = {"type": "call", "spot": 100, "strike": 100, "expiry": "2028-01-15"}
ASIAN = CALL | {
    "underlying": "ACME",
    "payoff": "asian",
    "model": "black-scholes",
    "start": "2026-10-15",
    "frequency": "monthly",
}
FORWARD = {"type": "forward", "spot": 100, "strike": 50}


def price(folder, tables, **fields):
    return result_of(launch(folder, "price", tables, **fields))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return price(tmp_path_factory.mktemp("clean"), CLEAN, **ASIAN)


@pytest.mark.parametrize(
    "tables",
    [
        {
            "curves": "Zero curve\n\nTenor;Zero Rate (%)\n1Y;4,0\n3M;3,0\n",
            "dividends": "Ticker;Ex-Date;Pay Date;Amount\nacme;15.04.2027;01.05.2027;1,50 \u20ac\n"
            "ACME;15.10.2027;01.11.2027;2,00 \u20ac\nBOLT;15.10.2027;01.11.2027;9,00 \u20ac\n",
            "vols": "Surface\nExpiry;90;100;110\n6M;25%;22%;21%\n1Y;24%;22,5%;21,5%\n",
            "fixings": "Date;Ticker;Close\n15.12.2026;ACME;104,0\n16.11.2026;ACME;95,5\n",
            "holidays": "15.03.2027\n15.02.2027\n",
        },
        {
            "curves": "as of,tenor,rate\n2027-01-14,3M,9%\n2027-01-14,1Y,9%\n"
            "2027-01-15,3 Mo,3%\n2027-01-15,12M,4%\n",
            "dividends": "Date,Dividends\n2026-10-15,7\n2027-04-15 00:00:00-04:00,1.5\n"
            "2027-10-15 00:00:00-04:00,2\n",
            "vols": ",7/15/2027,1/15/2028\n90,0.25,0.24\n100,0.22,0.225\n110,0.21,0.215\n",
            "fixings": "Date,Open,Close,Adj Close\n2026-11-16,1,95.5,90\n"
            "2026-12-15,1,104,99\n2027-03-01,1,7,7\n",
            "holidays": "Holiday,Date\nFirst,Feb 15 2027\nSecond,Mar 15 2027\n",
        },
        {
            "curves": json.dumps([{"days": 90, "rate": 0.03}, {"days": 365, "rate": 0.04}]),
            "dividends": "underlying\ttenor\tamount\nACME\t3M\t1\nACME\t3M\t0.5\nACME\t9M\t2\n",
            "vols": "underlying,tenor,90%,100%,110%\nACME,6M,0.25,0.22,0.21\n"
            "ACME,1Y,0.24,0.225,0.215\n",
            "fixings": "date,BOLT,ACME\n2026-11-16,,95.5\n2026-12-01,3,\n2026-12-15,4,104\n",
        },
    ],
)
def test_other_dialects_give_the_clean_tables_result(tmp_path, clean, tables):
    assert price(tmp_path, CLEAN | tables, **ASIAN)["full_digest"] == clean["full_digest"]


def test_a_folder_and_a_workbook_hold_the_tables_and_the_workbook_holds_the_book(tmp_path, clean):
    trade = {name: value for name, value in ASIAN.items() if name != "spot"}
    tables = CLEAN | {
        "market": "underlying,spot\nACME,100\n",
        "book": ",".join(trade) + "\n" + ",".join(map(str, trade.values())),
    }
    workbook = Workbook()
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text)
        sheet = workbook.create_sheet(name.title())
        for row in csv.reader(text.splitlines()):
            sheet.append(row)
    workbook.save(tmp_path / "desk.xlsx")
    assert price(tmp_path, {}, market=".", **trade)["full_digest"] == clean["full_digest"]
    book = result_of(launch(tmp_path, "batch", {}, "desk.xlsx", market="desk.xlsx"))
    assert book["positions"][0]["price"] == clean["price"]

    assert "folder's file" in error_of(
        launch(tmp_path, "price", {}, market=".", output="vols.csv", **trade)
    )
    assert (tmp_path / "vols.csv").read_text() == VOLS
    few = {"factor_vol": 0.2, "paths": 100, "table_paths": 1024}
    moved = result_of(launch(tmp_path, "risk", {}, "desk.xlsx", market="desk.xlsx", **few))
    assert moved["value"] == pytest.approx(clean["price"], abs=4 * clean["std_error"])


def discounts(folder, curves, times, **fields):
    """A forward on a stock with no yield is worth the spot less the discounted strike."""
    rows = {str(time): FORWARD | {"maturity": time} for time in times}
    result = batch(folder, rows, {"curves": curves}, **fields)
    return [(100 - position["price"]) / 50 for position in result["positions"]]


def test_discount_factors_are_log_linear_and_the_last_forward_goes_on(tmp_path):
    found = discounts(tmp_path, "maturity,discount\n0,1\n1,0.96\n2,0.9\n", [0.5, 1, 1.5, 3])
    assert found == pytest.approx(
        [0.96**0.5, 0.96, (0.96 * 0.9) ** 0.5, 0.9 * 0.9 / 0.96], rel=1e-12
    )


def test_each_par_bond_is_worth_par(tmp_path):
    generator = random.Random(1)
    yields = {time: generator.uniform(-0.005, 0.06) for time in (0.5, 1, 2, 5, 10)}
    curves = "maturity,par\n" + "".join(f"{time},{par!r}\n" for time, par in yields.items())
    found = discounts(tmp_path, curves, [half / 2 for half in range(1, 21)])
    for time, par in yields.items():
        factors = found[: int(2 * time)]
        assert par / 2 * sum(factors) + factors[-1] == pytest.approx(1, abs=1e-12)


def test_the_layouts_that_people_download(tmp_path):
    layouts = DATA / "layouts"
    by_day = (layouts / "par-yields-by-day.csv").read_text()
    assert discounts(tmp_path, by_day, [0.5, 1, 7]) == pytest.approx(
        [1.02**-1, 1.02**-2, 1.02**-14], rel=1e-12
    )

    pillars = {"curves": layouts / "pillars-in-percent.csv", "vol": 0.2} | CALL
    refusal = error_of(launch(tmp_path, "price", {}, **pillars))
    assert "pillars-in-percent.csv, line 2" in refusal
    assert "--rate-unit" in refusal
    assert price(tmp_path, {}, rate_unit="percent", **pillars)["input"]["rate"] == pytest.approx(
        0.024
    )

    result = price(
        tmp_path,
        {},
        rate=0,
        dividends=layouts / "dividends-one-stock.csv",
        vols=layouts / "strikes-down-expiries-across.csv",
        **CALL | {"expiry": "2027-06-18", "strike": 110},
    )
    assert result["input"]["forward"] == pytest.approx(100 - 2 * 0.26)
    assert result["input"]["vol"] == pytest.approx(0.205)
    assert has_warning(result, "line 2", "no vol", "2027-02-19 at 80.0")
    assert has_warning(result, "line 6", "placeholder", "2027-02-19 at 120.0")


@pytest.mark.parametrize(
    ("table", "text", "parts"),
    [
        (
            "curves",
            "date,rate\n2027-04-15,3%\n2026-04-15,3%\n",
            ["line 3", "before the valuation date"],
        ),
        ("curves", "tenor,rate\n1Y,3%\n12M,4%\n", ["line 3", "also on line 2"]),
        ("curves", "tenor,rate\n1Y,3%\n2,4%\n", ["line 3", "'2'", "a tenor such as 3M"]),
        ("curves", "tenor,discount\n1Y,97.1\n", ["line 2", "'97.1'", "a discount factor"]),
        ("curves", "tenor,price\n1Y,97.1\n", ["no column is a rate", "'price'"]),
        ("curves", "Date,1 Yr,2 Yr\n2027-01-14,4,4\n", ["no row for the valuation date"]),
        (
            "dividends",
            "underlying,ex_date,amount\nACME,2027-04-15,2%\n",
            ["line 2", "'2%'", "cash"],
        ),
        ("dividends", "underlying,ex_date,amount\nACME,2027-04-15,\n", ["line 2", "missing"]),
        ("dividends", "underlying,ex_date,amount\nAC ME,2027-04-15,2\n", ["'AC ME'", "'ACME'"]),
        ("vols", VOLS + "ACME,2028-01-15,110,0.3\n", ["line 8", "line 7 has another vol"]),
        ("vols", VOLS + "ACME,2028-01-15,120,21\n", ["line 8", "--vol-unit"]),
        ("vols", VOLS + "ACME,2028-01-15,120,#DIV/0!\n", ["line 8", "#DIV/0!"]),
        ("vols", "expiry,0.9,1.0,1.1\n1Y,0.2,0.2,0.2\n", ["far from the spot", "90%"]),
        ("vols", VOLS.replace("ACME", "BOLT"), ["no quote for 'ACME'"]),
        ("fixings", FIXINGS + "2026-12-15,105\n", ["line 4", "also on line 3"]),
        ("holidays", "date\n2027-02-15\n2027-02-30\n", ["line 3", "'2027-02-30'"]),
    ],
)
def test_a_bad_table_is_refused_with_its_file_and_the_cause(tmp_path, table, text, parts):
    refusal = error_of(launch(tmp_path, "price", CLEAN | {table: text}, **ASIAN))
    for part in [f"{table}.csv", *parts]:
        assert part in refusal


def test_a_column_that_may_tell_the_rows_apart_is_not_ignored_in_silence(tmp_path):
    tables = {"dividends": "Issuer,Date,Amount\nAcme,2027-04-15,1\nBolt,2027-05-14,2\n"}
    assert has_warning(price(tmp_path, tables, rate=0, vol=0.2, **CALL), "'Issuer' is ignored")


def test_a_table_must_say_whose_it_is_and_from_which_day(tmp_path):
    book = "underlying,type,strike\nACME,call,100\nBOLT,call,100\n"
    terms = {"spot": 100, "rate": 0, "vol": 0.2, "maturity": 1}
    tables = {"book": book, "dividends": "date,amount\n2027-04-15,1\n"}
    assert "names no underlying" in error_of(launch(tmp_path, "batch", tables, **terms))
    refusal = error_of(launch(tmp_path, "batch", tables, valuation_date=None, **terms))
    assert "dividends.csv, line 2" in refusal
    assert "--valuation-date" in refusal


def test_the_books_own_valuation_date_serves_the_tables_and_another_is_a_bad_row(tmp_path):
    rows = {
        "today": FORWARD | {"valuation_date": TODAY, "expiry": "2027-04-15"},
        "later": FORWARD | {"valuation_date": "2027-01-18", "expiry": "2027-04-15"},
    }
    result = batch(tmp_path, rows, {"curves": CURVES}, code=3, valuation_date=None)
    assert result["by_id"]["today"]["price"] == pytest.approx(
        100 - 50 * math.exp(-0.03 * years("2027-04-15"))
    )
    assert "counted from 2027-01-15" in result["faults"]["later"]


@pytest.mark.parametrize(("name", "paths", "share"), [("curves", 2**15, 0), ("smile", 2**13, 0.01)])
def test_the_reference_books_are_within_5_errors(name, paths, share):
    options = flags(**USUAL | {"market": ".", "paths": paths})
    result = result_of(run(["batch", "book.csv", *options], cwd=DATA / name))
    with (DATA / name / "book.csv").open() as file:
        for row, found in zip(csv.DictReader(file), result["positions"], strict=True):
            right = float(row["ref_price"])
            allowed = 5 * found["std_error"] + float(row["ref_error"]) + share * right
            assert abs(found["price"] - right) <= allowed, row["id"]


def test_ranks_get_the_same_tables(tmp_path):
    shutil.copytree(DATA / "curves", tmp_path, dirs_exist_ok=True)
    (tmp_path / "vols.csv").write_text(VOLS)
    words = ["batch", "book.csv", *flags(**USUAL | {"market": "."})]
    alone, shared = (result_of(run(words, ranks, cwd=tmp_path)) for ranks in (None, 2))
    assert numbers_of(shared) == numbers_of(alone)
