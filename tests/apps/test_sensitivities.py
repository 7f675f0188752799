"""The file of sensitivities, a book's totals of them, and what the terminal and the page show."""

import csv
import io
import math
from pathlib import Path
from statistics import NormalDist

import pytest
from markets import TODAY, batch, book_text, has_warning, launch
from pages import Page
from program import BASE, ENDLESS, error_of, flags, job, result_of, run

REFERENCE = Path(__file__).parents[1] / "data" / "sensitivities"
HEADERS = "id,input,underlying,other,maturity,strike,value,std_error,currency"
FEW = {"paths": 256, "training_paths": 1024}
BASE_DELTA = NormalDist().cdf(0.35)
BASE_RHO = 100 * math.exp(-0.05) * NormalDist().cdf(0.15)


def lines_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def key_of(line):
    names = sorted(filter(None, [line["underlying"], line["other"]]))
    numbers = [round(float(line[name]), 9) for name in ("maturity", "strike") if line[name]]
    return (line["id"], line["input"], *names, *numbers)


def values_of(rows):
    """Rows of JSON that have no maturity, by their input and their underlying or currency."""
    return {(row["input"], row["underlying"] or row["currency"]): row["value"] for row in rows}


def on_reference(file, ranks=None, **fields):
    asked = {"market": ".", "valuation_date": TODAY, "format": "json", "sensitivities": file}
    words = ["batch", "book.csv", *flags(**asked | fields)]
    return result_of(run(words, ranks, cwd=REFERENCE))


@pytest.mark.many_paths
@pytest.mark.parametrize("method", ["monte-carlo", "formula"])
def test_the_reference_book_has_the_reference_sensitivities(tmp_path, method):
    on_reference(tmp_path / "found.csv", method=method, paths=65536, confidence="none")
    found = {key_of(line): line for line in lines_of((tmp_path / "found.csv").read_text())}
    lines = lines_of((REFERENCE / "expected.csv").read_text())
    expected = {key_of(line): float(line["value"]) for line in lines}
    misses = {}
    for key in found.keys() | expected.keys():
        largest = max(
            (abs(expected[other]) for other in expected if other[:2] == key[:2]), default=0
        )
        share = 0.04 if key[0] == "early-exercise-put" else 0.02
        line = found.get(key, {"value": 0, "std_error": 0})
        value, error = float(line["value"]), float(line["std_error"])
        if abs(value - expected.get(key, 0)) > 5 * error + share * largest:
            misses[key] = (value, error, expected.get(key, 0))
    assert not misses


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    """The reference book's result and file, on a few paths."""
    file = tmp_path_factory.mktemp("asked") / "found.csv"
    return on_reference(file, **FEW), file.read_text()


def test_the_file_has_the_rows_of_the_json(asked):
    result, text = asked
    assert text.partition("\n")[0] == HEADERS
    owners = [*result["positions"], result | {"id": None}]
    rows = [{"id": owner["id"]} | row for owner in owners for row in owner["sensitivities"]]
    numbers = {"maturity", "strike", "value", "std_error"}
    assert rows == [
        {name: (float(cell) if name in numbers else cell) if cell else None for name, cell in line}
        for line in map(dict.items, lines_of(text))
    ]


def test_asking_for_them_changes_nothing_else(asked):
    def others(owner):
        own = ("sensitivities", "full_digest", "warnings", "run", "positions")
        return {key: value for key, value in owner.items() if key not in own}

    result, plain = asked[0], on_reference("false", **FEW)
    assert "sensitivities" not in plain | plain["positions"][0]
    assert others(result) == others(plain)
    assert list(map(others, result["positions"])) == list(map(others, plain["positions"]))


def test_two_ranks_write_the_same_file(asked, tmp_path):
    on_reference(tmp_path / "found.csv", ranks=2, **FEW)
    assert (tmp_path / "found.csv").read_text() == asked[1]


def test_totals_are_of_the_books_value_and_a_hedge_has_no_error(tmp_path):
    rows = {
        "bought": {"underlying": "ACME", "quantity": 6},
        "written": {"underlying": "acme", "quantity": -3, "multiplier": 2},
        "=call": {"underlying": "BOLT", "quantity": 5, "multiplier": 10},
        "": {"underlying": "BOLT", "type": "stock", "quantity": -30},
        "bad": {"underlying": "BOLT", "quantity": "x"},
    }
    market = {"market": "underlying,spot\nACME,100\nBOLT,100\n"}
    result = batch(tmp_path, rows, market, code=3, **BASE, sensitivities="found.csv")
    assert has_warning(result, "totals of the sensitivities leave out 1 bad row")
    lines = {key_of(line): line for line in lines_of((tmp_path / "found.csv").read_text())}
    figures = {
        key: [float(line["value"]), float(line["std_error"])]
        for key, line in lines.items()
        if key[1] == "spot"
    }
    delta, error = figures["'=call", "spot", "BOLT"]
    assert delta == pytest.approx(BASE_DELTA, abs=5 * error)
    assert figures["line 5", "spot", "BOLT"] == [1, 0]
    assert figures["", "spot", "BOLT"] == pytest.approx([50 * delta - 30, 50 * error])
    assert figures["", "spot", "ACME"] == [0, 0]
    assert lines["bad", ""]["value"] == ""


def test_the_totals_of_one_input_come_together_by_maturity_and_strike(tmp_path):
    places = [(1, 110), (0.5, 110), (1, 90), (0.5, 90)]
    quotes = [{"underlying": "A", "maturity": t, "strike": k, "vol": 0.2} for t, k in places]
    rows = {f"{t}-{k}": {"underlying": "A", "maturity": t, "strike": k} for t, k in places}
    tables = {"market": "underlying,spot\nA,100\n", "vols": book_text(quotes)}
    result = batch(
        tmp_path, rows, tables, type="call", rate=0.05, method="formula", sensitivities="true"
    )
    inputs = [row["input"] for row in result["sensitivities"]]
    vegas = result["sensitivities"][inputs.index("vol") :][:4]
    assert [(row["maturity"], row["strike"]) for row in vegas] == sorted(places)


def test_totals_are_converted_and_depend_on_each_pairs_spot(tmp_path):
    market = "underlying,spot,currency\nA,100,EUR\nB,100,JPY\nC,500,GBp\n"
    market += "EUR/USD,1.25,\nUSDJPY,125,\nGBPUSD,1.5,\n"
    rows = {name: {"underlying": name, "quantity": 10} for name in "ABC"}
    rows["C"] |= {"type": "stock"}
    terms = BASE | {"spot": None, "method": "formula", "report_currency": "USD"}
    result = batch(tmp_path, rows, {"market": market}, **terms, sensitivities="true")
    value = result["by_id"]["A"]["position_value"]
    expected = {
        ("spot", "A"): 10 * BASE_DELTA * 1.25,
        ("spot", "B"): 10 * BASE_DELTA / 125,
        ("spot", "C"): 10 * 1.5 / 100,
        ("spot", "EUR/USD"): value,
        ("spot", "USDJPY"): -value / 125**2,
        ("spot", "GBPUSD"): 50,
        ("rate", "EUR"): 10 * BASE_RHO * 1.25,
        ("rate", "JPY"): 10 * BASE_RHO / 125,
    }
    totals = values_of(result["sensitivities"])
    assert {key: totals[key] for key in expected} == pytest.approx(expected, rel=1e-5)
    assert not (tmp_path / "true").exists()


@pytest.mark.parametrize(
    ("spot", "expected"), [(100, {None: 3}), (99.5, {"(spot 100)": 1, "(spot 99.5)": 2})]
)
def test_rows_that_name_no_underlying_are_on_one_only_at_one_spot(tmp_path, spot, expected):
    rows = {"a": {"spot": 100, "quantity": 1}, "b": {"spot": spot, "quantity": 2}}
    rows = {name: {"type": "stock"} | row for name, row in rows.items()}
    totals = batch(tmp_path, rows, sensitivities="true")["sensitivities"]
    assert {row["underlying"]: row["value"] for row in totals} == expected


def test_a_book_that_is_stopped_short_of_a_position_has_no_totals(tmp_path):
    rows = {"call": {"type": "call"}, "stock": {"type": "stock"}}
    stopped = {"paths": ENDLESS, "time_limit": 1e-9, "sensitivities": "found.csv"}
    result = batch(tmp_path, rows, code=3, **BASE | stopped)
    assert result["by_id"]["call"]["sensitivities"] is None
    assert result["sensitivities"] is None
    assert has_warning(result, "no totals", "'call'")
    assert (tmp_path / "found.csv").read_text() == f"{HEADERS}\ncall,,,,,,,,\nstock,spot,,,,,1,0,\n"


def test_a_price_may_write_them_to_standard_output_and_its_table_sums_them(tmp_path):
    (tmp_path / "job.ini").write_text("sensitivities = -\n")
    words = job(config="job.ini", output="table.txt", format=None, method="formula")
    lines = {key_of(line): line for line in lines_of(run(words, cwd=tmp_path).stdout)}
    assert float(lines["position", "spot"]["value"]) == pytest.approx(BASE_DELTA, rel=1e-5)
    assert f"rate {BASE_RHO:.2f}" in " ".join((tmp_path / "table.txt").read_text().split())


@pytest.mark.parametrize(
    ("command", "fields", "words"),
    [
        ("batch", {"sensitivities": "./book.csv"}, "'./book.csv' is also the book file"),
        ("batch", {"sensitivities": "a", "report": "a"}, "is also the sensitivities file"),
        ("batch", {"sensitivities": "-"}, "standard output has the result"),
        ("batch", {"sensitivities": "-", "report": "-", "output": "a"}, "cannot take two files"),
        ("risk", {"sensitivities": "a"}, "'--sensitivities' is not a flag of 'optmc risk'"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_before_the_run(tmp_path, command, fields, words):
    done = launch(tmp_path, command, {"book": "strike\n90\n"}, **BASE | fields, paths=ENDLESS)
    assert words in error_of(done)


def test_the_report_has_ladders_and_a_map_of_vega(tmp_path):
    name = "<b>A&B"
    quotes = [
        {"underlying": name, "maturity": maturity, "strike": strike, "vol": 0.2}
        for maturity in (0.5, 1)
        for strike in (90, 100, 110)
    ]
    tables = {
        "vols": book_text(quotes),
        "curves": "maturity,rate\n0.5,5%\n1,5%\n",
        "dividends": "underlying,maturity,amount\nCASH,0.2,1\n",
    }
    rows = {
        "bought": {"underlying": name, "quantity": 1000},
        "written": {"underlying": name, "quantity": -500, "strike": 110, "maturity": 0.5},
        "cash": {"underlying": "CASH", "quantity": 1, "vol": 0.2, "maturity": 0.4},
    }
    terms = BASE | {"rate": None, "vol": None, "method": "formula"}
    batch(tmp_path, rows, tables, **terms, sensitivities="true", report="page.html")
    page = Page((tmp_path / "page.html").read_text())

    def rung(heading, label):
        texts = page.texts[page.texts.index(heading) :]
        return float(texts[texts.index(label) + 2].replace(",", ""))  # its date comes between

    vega = 100 * NormalDist().pdf(0.35)
    assert rung(f"Vega of {name} by expiry", "1") == pytest.approx(1000 * vega / 100, rel=0.01)
    assert rung("Rates by pillar", "1") == pytest.approx(1000 * BASE_RHO / 10_000, rel=0.01)
    assert -1 < rung("Cash dividends of CASH by ex-date", "0.2") < 0
    assert page.says("1 years, strike 100: 375.")
    assert page.all("rect", "gain")
    assert page.all("rect", "loss")
