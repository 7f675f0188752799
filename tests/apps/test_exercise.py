"""Early exercise and formulas, as a user of the program meets them."""

import csv
import io
import re
from pathlib import Path

import pytest
from markets import batch, has_warning, launch
from pages import Page
from program import BASE_PRICE, error_of, flags, job, price, result_of, run

EXAMPLES = Path(__file__).parents[2] / "examples" / "american"
REFERENCE = Path(__file__).parents[1] / "data" / "exercise"
FEW = {"paths": 2048, "training_paths": 1024}
FLAT = {"spot": 36, "rate": 0.06, "vol": 0.2, "maturity": 1}
PUT = {"type": "put", "strike": 40}
AMERICAN_PUT = 4.48667  # the first case of Longstaff and Schwartz, by a fine grid
NOTE = {"type": None, "strike": None, "steps": 4}
CALLABLE = NOTE | {"contract": EXAMPLES / "callable.contract", "term": "coupon=3%"}
BOTH = "on dates:\n    exercise 0.9\n    redeem 1.1\non expiry:\n    pay spot / initial\n"


def words_of(done):
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def page_at(path):
    return Page(path.read_text(encoding="utf-8"))


def test_a_books_flags_serve_only_the_rows_that_can_use_them(tmp_path):
    rows = {
        "american": PUT,
        "own dates": PUT | {"steps": 3},
        "bermudan": PUT | {"exercise": "B"},
        "european": PUT | {"exercise": "E"},
        "asian": PUT | {"payoff": "asian"},
        "swap": {"payoff": "variance-swap", "vol_strike": 0.2},
        "forward": {"type": "forward", "strike": 40},
        "stock": {"type": "stock"},
    }
    result = batch(tmp_path, rows, **FLAT | FEW, exercise="american", steps=5)
    inputs = [position["input"] for position in result["positions"]]
    assert [(given.get("exercise"), given.get("steps")) for given in inputs] == [
        ("american", None),
        ("american", 3),
        ("bermudan", 5),
        ("european", 5),
        ("american", 5),
        ("european", 5),
        ("european", None),
        (None, None),
    ]
    has_figures = ["exercise" in position for position in result["positions"]]
    assert has_figures == [True, True, True, False, True, False, False, False]


def test_a_books_frequency_gives_a_bermudan_its_dates_but_not_an_american(tmp_path):
    rows = {
        "american": PUT | {"exercise": "american"},
        "own dates": PUT | {"exercise": "american", "frequency": "semiannual"},
        "bermudan": PUT | {"exercise": "bermudan"},
        "begun": PUT | {"exercise": "bermudan", "start": "2026-12-15"},
    }
    market = FLAT | {"maturity": None, "expiry": "2028-01-14"}
    result = batch(tmp_path, rows, **market | FEW, frequency="quarterly")
    assert [len(row["input"].get("dates", [])) for row in result["positions"]] == [0, 2, 4, 5]
    dates = result["by_id"]["begun"]["exercise"]["dates"]
    assert [date["date"] for date in dates[:2]] == ["2027-03-15", "2027-06-15"]


def test_a_row_that_cannot_have_its_exercise_is_a_bad_row(tmp_path):
    rows = {
        "forward": {"type": "forward", "strike": 40, "exercise": "american"},
        "swap": {"payoff": "variance-swap", "vol_strike": 0.2, "steps": 4, "exercise": "american"},
        "no dates": PUT | {"exercise": "bermudan"},
        "good": PUT | {"exercise": "european"},
    }
    result = batch(tmp_path, rows, code=3, **FLAT, upper_bound=True)
    assert list(result["faults"]) == ["forward", "swap", "no dates"]
    assert all("exercise" in fault for fault in result["faults"].values())
    assert has_warning(result, "--upper-bound is used by no position")


def test_risk_takes_an_american_by_a_table_and_refuses_the_method_of_prices(tmp_path):
    tables = {"book": "type,strike,exercise\nput,40,E\nput,40,A\n"}
    fields = FLAT | {"factor_vol": 0.2, "paths": 1000}
    european, american = result_of(launch(tmp_path, "risk", tables, **fields))["positions"]
    assert (european["revaluation"], american["revaluation"]) == ("formula", "table")
    assert american["position_value"] > 1.1 * european["position_value"]
    refused = launch(tmp_path, "risk", tables, **fields, method="formula")
    assert "use monte-carlo or historical" in error_of(refused)


def test_an_americans_result_has_its_figures_and_its_input_gives_them_again():
    result = price(**FLAT | PUT | FEW, exercise="american", steps=4, upper_bound=True)
    early = result["exercise"]
    assert (result["method"], early["rights"]) == ("monte-carlo", "holder")
    assert early["training_paths"] == 1024
    assert "lower_bound" not in early
    assert early["upper_bound"] > result["price"] - 4 * result["std_error"]
    before_expiry = [date["exercised"] for date in early["dates"] if date["time"] < 1]
    assert early["probability"] == pytest.approx(sum(before_expiry))

    given = result["input"] | {"confidence": result["input"]["confidence"][0]}
    again = result_of(run(["price", *flags(**given, format="json")]))
    assert again["full_digest"] == result["full_digest"]


def test_the_table_and_the_page_say_which_bound_the_price_is(tmp_path):
    (tmp_path / "both.contract").write_text(BOTH, encoding="utf-8")
    shown = FEW | {"format": "table", "report": tmp_path / "page.html"}
    american = FLAT | PUT | {"exercise": "american", "steps": 4, "upper_bound": True}
    table = words_of(run(job(**american | shown)))
    for words in ("american put", "Bounds", "Ends early", "is a lower bound", "stand in"):
        assert words in table
    page = page_at(tmp_path / "page.html")
    assert page.says("Upper bound")
    assert "exercised by the holder" in page.labels

    table = words_of(run(job(**CALLABLE | shown, upper_bound=True)))
    assert "is an upper bound" in table
    assert "stand in" not in table
    assert page_at(tmp_path / "page.html").says("Lower bound")

    table = words_of(run(job(**NOTE | shown, contract=tmp_path / "both.contract")))
    assert "neither a lower nor an upper bound" in table
    labels = page_at(tmp_path / "page.html").labels
    assert {"exercised by the holder", "redeemed by the issuer"} <= set(labels)


def test_a_formula_has_no_paths_tails_or_charts(tmp_path):
    result = price(method="formula", greeks=True)
    assert result["price"] == pytest.approx(BASE_PRICE)
    assert (result["method"], result["std_error"], result["paths"]) == ("formula", 0, 0)
    assert (result["payoff"], result["loss"], result["tails"]) == (None, None, [])

    fields = FLAT | PUT | {"exercise": "american", "method": "formula", "greeks": True}
    table = words_of(run(job(**fields, format="table", report=tmp_path / "page.html")))
    assert "Priced by formula" in table
    assert not any(words in table for words in ("+/-", "Simulated", "PARTIAL", "seed"))
    page = page_at(tmp_path / "page.html")
    assert float(page.after("Price per unit")) == pytest.approx(AMERICAN_PUT, abs=2e-5 * 40)
    assert page.says("Greeks")
    assert not page.labels


def test_a_books_csv_and_page_have_each_rows_method_and_exercise(tmp_path):
    book = "id,exercise,payoff,steps\nA,american,,\nB,bermudan,asian,4\nC,european,,\n"
    fields = FLAT | PUT | FEW | {"method": "formula", "format": "csv", "report": "page.html"}
    done = launch(tmp_path, "batch", {"book": book}, **fields)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["method"] for row in rows] == ["formula", "monte-carlo", "formula"]
    assert [row["exercise_rights"] for row in rows] == ["", "holder", ""]
    assert [bool(row["loss_max"]) for row in rows] == [False, True, False]
    page = page_at(tmp_path / "page.html")
    assert page.says("Early exercise, per unit")
    assert page.texts.count("formula") == 3  # two rows, and the input


def test_the_listed_example_is_priced_by_formula_which_its_simulation_suggests():
    words = ["batch", EXAMPLES / "book.csv", "--market", EXAMPLES / "market"]
    words += ["--valuation-date", "2027-01-15"]
    table = words_of(run([*words, "--method", "formula"]))
    assert "8 positions priced by formula" in table
    assert not any(unwanted in table for unwanted in ("+/-", "var 95%", "Warning"))
    table = words_of(run([*words, "--paths", "256", "--training-paths", "1024"]))
    assert "8 of 8 options" in table
    assert "--method formula" in table


@pytest.mark.many_paths
def test_simulated_prices_are_at_most_half_a_percent_low_and_never_high():
    words = ["batch", REFERENCE / "book.csv", "--market", REFERENCE, "--control-variate"]
    words += flags(valuation_date="2027-01-15", paths=16384, format="json")
    with (REFERENCE / "book.csv").open() as file:
        truths = [float(row["ref_price"]) for row in csv.DictReader(file)]
    for found, truth in zip(result_of(run(words))["positions"], truths, strict=True):
        noise = 4 * found["std_error"] + 1e-9 * truth
        assert 0.995 * truth - noise <= found["price"] <= truth + noise, found["id"]


@pytest.mark.parametrize("spot", [36, 34.5])
def test_an_american_that_ends_today_for_want_of_dates_is_warned_of(spot):
    result = price(**(FLAT | {"spot": spot}), **PUT, **FEW, exercise="american", steps=1)
    assert result["price"] == pytest.approx(40 - spot)
    assert result["closed_form"] > result["price"] + 0.1
    assert has_warning(result, "stand in for exercise")


@pytest.mark.many_paths
@pytest.mark.parametrize("spot", [33.1, 33.2, 33.3, 30, 5])
def test_greeks_beside_the_boundary_have_errors_that_hold_the_formulas(spot):
    result = price(**(FLAT | {"spot": spot}), **PUT, paths=4096, exercise="american", greeks=True)
    for name in ("delta", "gamma", "vega", "theta", "rho"):
        greek = result["greeks"][name]
        assert abs(greek["value"] - greek["closed_form"]) <= 4 * greek["std_error"] + 1e-9
    assert bool(result["warnings"]) == (spot > 33)


@pytest.mark.many_paths
def test_a_worst_of_call_is_warned_of_the_ridge_that_its_dates_miss(tmp_path):
    market = tmp_path / "market.csv"
    market.write_text("underlying,spot,vol\nF,100,30%\nG,100,30%\n")
    terms = flags(market=market, underlyings="F;G", correlation=0, rate=0.05, maturity=1, strike=90)
    terms += flags(payoff="worst-of", type="call", exercise="american", control_variate=True)
    result = result_of(run(["price", *terms, *flags(**FEW, format="json")]))
    [bias] = re.findall(r"low by about ([\d.]+)", " ".join(result["warnings"]))
    assert 0.1 < 10.73 - result["price"] < 2 * float(bias)  # by a binomial tree in both assets
