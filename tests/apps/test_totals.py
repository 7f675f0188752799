"""Totals and risk figures show the digits that they have, and say what they leave out."""

import csv
import html
import io
import math
import re
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest
from program import flags, job, result_of, run

TERMS = {"spot": 100, "rate": "3%", "vol": "20%", "paths": 4000}
HEDGE = "type,strike,days,quantity\ncall,100,90,5000\nput,100,90,-5000\nstock,,,-5000\n"
HEDGE += "call,110,90,200\n"


def batch(text, **changes):
    return run(["batch", "-", *flags(**TERMS | {"format": "json"} | changes)], input=text)


def rows_of(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def test_a_day_of_theta_is_a_day_of_each_rows_own_year():
    years = {"act/365f": 365, "act/360": 360, "30/360": 360}
    book = "type,strike,expiry,day_count,quantity\n"
    book += "".join(f"call,100,2027-07-15,{name},1e6\n" for name in years)
    asked = {"valuation_date": "2027-01-15", "greeks": True}
    rows = rows_of(batch(book, format="csv", **asked))
    daily = [1e6 * float(row["theta"]) / n for row, n in zip(rows, years.values(), strict=True)]
    assert [float(row["position_theta_per_day"]) for row in rows] == daily
    total = result_of(batch(book, **asked))["total"]
    assert total["position_theta_per_day"] == pytest.approx(sum(daily), rel=1e-15)
    table = batch(book, format="table", paths="4e5", **asked).stdout.split("Greeks")[1]
    shown = [float(line.split()[5]) for line in table.splitlines()[2:5]]
    rows = rows_of(batch(book, format="csv", paths="4e5", **asked))
    assert shown == pytest.approx([float(row["position_theta_per_day"]) for row in rows], rel=1e-3)

    dated = {"maturity": None, "expiry": "2027-07-15", "day_count": "act/360"}
    [row] = rows_of(run(job(format="csv", **dated | asked)))
    assert float(row["position_theta_per_day"]) == float(row["theta"]) / 360


def test_a_totals_bound_is_the_sum_of_its_errors_and_covers_its_spread():
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda n: result_of(batch(HEDGE, seed=n, greeks=True)), range(30)))
    positions, total = runs[0]["positions"], runs[0]["total"]
    sizes = [abs(position["input"]["quantity"]) for position in positions]
    errors = [size * p["std_error"] for size, p in zip(sizes, positions, strict=True)]
    assert total["std_error_bound"] == pytest.approx(math.fsum(errors), rel=1e-15)
    assert total["by_underlying"][0]["std_error_bound"] == total["std_error_bound"]
    for key in ("value", "position_delta", "position_vega_per_point", "position_theta_per_day"):
        bound = total["std_error_bound" if key == "value" else f"{key}_std_error_bound"]
        assert 0 < statistics.stdev(result["total"][key] for result in runs) < 1.4 * bound


def test_a_total_is_rounded_to_its_bound_in_the_table_and_the_page(tmp_path):
    total = result_of(batch(HEDGE))["total"]
    assert 100 < total["std_error_bound"] < 995
    value, bound = (f"{round(total[key], -1):,.0f}" for key in ("value", "std_error_bound"))
    table = batch(HEDGE, format="table", report=tmp_path / "page.html").stdout
    assert re.search(rf"whole book +4 +{value} \+/- {bound}\n", table)
    page = (tmp_path / "page.html").read_text()
    assert f"standard error at most {bound}" in page
    assert f"{total['value']:,.2f}" not in page


def test_an_exact_total_keeps_its_cents_and_an_unknown_error_has_no_bound():
    stock = "type,quantity\nstock,12.3456\n"
    assert result_of(batch(stock))["total"]["std_error_bound"] == 0
    assert re.search(r"whole book +1 +1,234.56\n", batch(stock, format="table").stdout)
    assert result_of(batch(HEDGE, paths=1))["total"]["std_error_bound"] is None


@pytest.fixture
def replay(tmp_path):
    """A stock's daily moves are -10%, -4% and eight rises, so the 80% tail is those two falls."""
    closes = [100, 90, 86.4, *range(87, 95)]
    days = [4, 5, 6, 7, 8, 11, 12, 13, 14, 15, 18]
    lines = [f"2027-01-{day:02},{close}\n" for day, close in zip(days, closes, strict=True)]
    (tmp_path / "history.csv").write_text("date,X\n" + "".join(lines))
    (tmp_path / "book.csv").write_text("underlying,type,spot,quantity\nX,stock,100,123456.7\n")
    return ["risk", str(tmp_path / "book.csv"), "--history", str(tmp_path / "history.csv")]


def test_a_replayed_figure_is_shown_in_full(replay, tmp_path):
    asked = flags(method="historical", confidence="85%", report=tmp_path / "page.html")
    table = run(replay + asked).stdout
    var, es = 0.04 * 12_345_670, (0.10 + 0.04 / 2) / 1.5 * 12_345_670
    for text in (table, (tmp_path / "page.html").read_text()):
        assert f"{var:,.2f}" in text
        assert text.count(f"{es:,.2f}") >= 2  # the book's, and its one position's


@pytest.mark.parametrize("method", ["historical", "monte-carlo"])
def test_risk_says_that_vols_and_rates_stay_still(replay, method, tmp_path):
    table = run(replay + flags(method=method, report=tmp_path / "page.html")).stdout
    for text in (table, html.unescape((tmp_path / "page.html").read_text())):
        assert "Vols, rates and dividends stay as they are today" in " ".join(text.split())
