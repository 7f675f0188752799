"""Totals by a book's own columns and in one currency, cash Greeks, and the terms that were used."""

import csv
import io
import math
from statistics import NormalDist

import pytest
from pages import Page
from program import flags, price, result_of, run

MARKET = """underlying,currency,spot,vol,dividend
ACME,USD,100,20%,1%
ELBE,EUR,50,30%,
EURUSD,USD,1.25,8%,
"""
BOOK = """id,desk,underlying,type,strike,maturity,quantity,multiplier,ticket,price source
a,Flow,ACME,call,100,1,3,100,007,=1+1
b,<b>Exotics,ELBE,put,55,0.5,-40,10,1e3,
c,Flow,ELBE,stock,,,200,,x,"mid, close"
d,,ACME,put,90,2,5,100,,
"""
RATES = [1, 1.25, 1.25, 1]
SPOTS = [100, 50, 50, 100]
SIZES = [300, -400, 200, 500]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("groups")
    (path / "book.csv").write_text(BOOK)
    (path / "market.csv").write_text(MARKET)
    return path


def on_book(folder, command="batch", **changes):
    asked = {"market": "market.csv", "rate": "3%", "paths": 2000, "format": "json", "by": "desk"}
    if command == "batch":
        asked |= {"greeks": True, "report_currency": "USD"}
    return run([command, "book.csv", *flags(**asked | changes)], cwd=folder)


@pytest.fixture(scope="module")
def result(folder):
    return result_of(on_book(folder, keep_columns="ticket,price source", report="page.html"))


def figures_in_dollars(position, rate, spot, size):
    delta, gamma, vega, theta, rho = (greek["value"] for greek in position["greeks"].values())
    own = {
        "value": position["price"],
        "cash_delta": delta * spot,
        "cash_gamma": gamma * spot**2 / 100,
        "position_vega_per_point": vega / 100,
        "position_theta_per_day": theta / 365,
        "position_rho_per_bp": rho / 10_000,
    }
    return {name: rate * size * figure for name, figure in own.items()}


def test_every_total_is_the_sum_of_its_positions_in_the_reports_currency(result):
    rows = list(map(figures_in_dollars, result["positions"], RATES, SPOTS, SIZES))
    assert [group["keys"]["desk"] for group in result["groups"]] == ["Flow", "<b>Exotics", ""]
    totals = [result["total"], *result["groups"], *result["total"]["by_underlying"]]
    for total, members in zip(totals, [range(4), [0, 2], [1], [3], [0, 3], [1, 2]], strict=True):
        assert total["positions"] == len(members)
        for name in rows[0]:
            assert total[name] == pytest.approx(sum(rows[i][name] for i in members), rel=1e-12)
    assert result["total"]["currency"] == "USD"
    put, exotics = result["positions"][1], result["groups"][1]
    assert exotics["std_error_bound"] == pytest.approx(1.25 * 400 * put["std_error"])
    assert exotics["position_delta"] == -400 * put["greeks"]["delta"]["value"]  # shares, not money
    assert result["groups"][0]["position_delta"] is None


def test_a_position_keeps_its_own_currency_beside_the_converted_value(result):
    stock = result["positions"][2]
    wanted = {"position_value": 10_000, "cash_delta": 10_000, "cash_gamma": 0, "currency": "EUR"}
    assert (wanted | {"exchange_rate": 1.25, "converted_value": 12_500}).items() <= stock.items()


def test_kept_cells_stay_text_and_take_no_result_columns_place(folder, result):
    assert result["positions"][0]["columns"] == {"ticket": "007", "price source": "=1+1"}
    lines = on_book(folder, keep_columns="ticket,price source,id", format="csv").stdout
    headers, *rows = csv.reader(io.StringIO(lines))
    assert len(set(headers)) == len(headers)
    assert headers[-4:] == ["ticket", "price source", "book_id", "desk"]
    assert [row[-4:] for row in rows[::2]] == [
        ["007", "'=1+1", "a", "Flow"],
        ["x", "mid, close", "c", "Flow"],
    ]
    first = dict(zip(headers, rows[0], strict=True))
    assert float(first["forward"]) == pytest.approx(100 * math.exp(0.02), rel=1e-15)
    assert (first["rate"], first["vol"], first["currency"]) == ("0.03", "0.2", "USD")
    assert float(first["cash_gamma"]) == result["positions"][0]["cash_gamma"]


def test_the_terminal_and_the_report_show_the_groups(folder, result):
    page = Page((folder / "page.html").read_text())
    assert page.says("Value by desk")
    assert page.after("<b>Exotics") == "1"
    shown = float(page.after("Value in USD").replace(",", ""))
    assert shown == pytest.approx(
        result["total"]["value"], abs=result["total"]["std_error_bound"] / 10
    )
    screen = on_book(folder, format="table", by="desk,underlying", greeks=False).stdout
    [line] = [line for line in screen.splitlines() if line.startswith("Flow, ELBE")]
    assert line.split()[2:] == ["1", "12,500.00"]


def test_in_risk_a_group_has_its_positions_value_and_contributions(folder):
    (folder / "factors.csv").write_text(
        "underlying,vol,ACME,ELBE\nACME,20%,1,0.5\nELBE,30%,0.5,1\n"
    )
    asked = {"factors": "factors.csv", "confidence": "90%,99%", "keep_columns": "ticket"}
    risk = result_of(on_book(folder, "risk", **asked))
    flow, positions = risk["groups"][0], risk["positions"]
    assert flow["keys"] == {"desk": "Flow"}
    assert flow["value"] == positions[0]["position_value"] + positions[2]["position_value"]
    for own, tail in zip(flow["contributions"], risk["tails"], strict=True):
        parts = tail["contributions"]
        assert own == {"confidence": tail["confidence"], "es": parts[0]["es"] + parts[2]["es"]}
    assert positions[1]["columns"] == {"ticket": "1e3"}
    rows = csv.DictReader(io.StringIO(on_book(folder, "risk", format="csv", **asked).stdout))
    assert [row["ticket"] for row in rows] == ["", "", "", "007", "1e3", "x", ""]


def test_cash_greeks_of_several_underlyings_are_for_a_move_of_them_all(tmp_path):
    """Two assets that move as one make a basket that is a vanilla on their mean."""
    (tmp_path / "m.csv").write_text("underlying,spot,vol\nA,50,20%\nB,150,20%\n")
    basket = {"payoff": "basket", "underlyings": "A;B", "correlation": 1, "spot": None, "vol": None}
    found = price(**basket, market=tmp_path / "m.csv", greeks=True, quantity=-2, paths=100_000)
    d1 = (0.05 + 0.2**2 / 2) / 0.2
    assert found["cash_delta"] == pytest.approx(-2 * 100 * NormalDist().cdf(d1), rel=0.02)
    assert found["cash_gamma"] == pytest.approx(-2 * NormalDist().pdf(d1) / 0.2, rel=0.1)
    forwards = [asset["forward"] for asset in found["input"]["market"]]
    assert forwards == pytest.approx([50 * math.exp(0.05), 150 * math.exp(0.05)], rel=1e-14)
