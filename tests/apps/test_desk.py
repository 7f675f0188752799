"""The made-up desk of examples/desk, from its workbook to its report."""

import math
import shutil
import sys
from datetime import date
from pathlib import Path

import pytest
from openpyxl import load_workbook
from pages import Page
from program import flags, result_of, run, run_command

DESK = Path(__file__).parents[2] / "examples/desk/desk.xlsx"
TODAY = date(2027, 1, 15)
ASKED = flags(market=DESK, valuation_date=TODAY, report_currency="USD", by="desk", paths=4096)


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    return tmp_path_factory.mktemp("desk") / "desk.html"


@pytest.fixture(scope="module")
def result(page_file):
    return result_of(run(["batch", DESK, *ASKED, "--format", "json", "--report", page_file]))


@pytest.fixture(scope="module")
def by_id(result):
    return {position["id"]: position for position in result["positions"]}


def cells_of(path):
    return {sheet.title: list(sheet.values) for sheet in load_workbook(path)}


def test_one_command_values_every_trade_with_no_warning(result):
    assert (result["complete"], result["warnings"], len(result["positions"])) == (True, [], 11)
    assert [group["keys"]["desk"] for group in result["groups"]] == ["Flow", "Exotics", "Hedges"]
    assert sum(group["value"] for group in result["groups"]) == pytest.approx(
        result["total"]["value"]
    )


def test_the_forward_is_worth_what_the_curve_of_its_currency_says(by_id):
    euro = {tenor: rate for currency, tenor, rate in cells_of(DESK)["curves"] if currency == "EUR"}
    days = (date(2027, 12, 17) - TODAY).days
    near, far = euro["6M"] * 181, euro["1Y"] * 365
    rate = (near + (far - near) * (days - 181) / (365 - 181)) / days
    forward = 58.4 * math.exp((rate - 0.025) * days / 365)
    found = by_id["elbe-forward"]
    assert (found["input"]["type"], found["currency"]) == ("forward", "EUR")
    assert "vol" not in found["input"]
    assert [found["input"]["rate"], found["input"]["forward"]] == pytest.approx([rate, forward])
    value = -5000 * (forward - 57) * math.exp(-rate * days / 365)
    assert found["converted_value"] == pytest.approx(1.095 * value)


def test_a_vanillas_input_is_enough_for_blacks_formula(by_id):
    put = by_id["collar-put"]
    forward, strike, vol, rate, years = (
        put["input"][key] for key in ("forward", "strike", "vol", "rate", "maturity")
    )
    d1 = math.log(forward / strike) / (vol * years**0.5) + vol * years**0.5 / 2
    below = [math.erfc(d / 2**0.5) / 2 for d in (d1, d1 - vol * years**0.5)]
    black = math.exp(-rate * years) * (strike * below[1] - forward * below[0])
    assert put["closed_form"] == pytest.approx(black, rel=1e-9)


def test_a_seasoned_trades_input_has_its_past(by_id):
    given = by_id["acme-knock-out"]["input"]
    assert (given["start"], given["rebate"], given["currency"]) == (-92 / 365, 1.5, "USD")


def test_a_local_vol_trades_input_has_the_vols_of_its_surfaces(by_id):
    quotes = {row[:3]: row[3] for row in cells_of(DESK)["vols"]}
    assert by_id["acme-knock-out"]["input"]["vol"] == pytest.approx(quotes["ACME", "3M", 125])
    note = by_id["worst-of-note"]["input"]
    assert note["model"] == "local-vol"
    assert [asset["vol"] for asset in note["market"]] == pytest.approx([0.27, 0.18], abs=0.005)


@pytest.mark.usefixtures("result")
def test_the_report_draws_each_surface_through_its_quotes(page_file):
    page = Page(page_file.read_text())
    assert [text[-4:] for text in page.texts if text.startswith("Implied vols of")] == [
        "ACME",
        "BRIX",
        "ELBE",
    ]
    assert page.says("Over all 63 quotes")
    dots = 0
    for tag, attributes in page.elements:
        if tag == "polyline":
            curve = [tuple(map(float, point.split(","))) for point in attributes["points"].split()]
        elif tag == "circle":
            dots += 1
            dot = float(attributes["cx"]), float(attributes["cy"])
            assert min(math.dist(dot, point) for point in curve) < 5  # of 540 across
    assert dots == 3 * 4 * 9


def test_the_workbook_is_what_its_script_writes(tmp_path):
    script = shutil.copy(DESK.with_name("write_desk.py"), tmp_path)
    assert run_command([sys.executable, script]).returncode == 0
    assert cells_of(tmp_path / "desk.xlsx") == cells_of(DESK)


def test_a_report_calls_no_model_the_default_if_the_surface_chose_another(tmp_path):
    terms = flags(market=DESK, valuation_date=TODAY, underlying="ACME", payoff="digital", paths=64)
    page = tmp_path / "price.html"
    run(["price", *terms, *flags(type="call", strike=125, days=90, report=page)])
    assert "local-vol" in page.read_text()
    assert "black-scholes" not in page.read_text()
