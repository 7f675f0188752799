"""Where a row's rate, vol, model and currency come from."""

import math

import pytest
from markets import batch, has_warning, launch, years
from program import error_of, result_of

CALL = {"type": "call", "strike": 100, "maturity": 1}
CURVES = "currency,maturity,rate\nUSD,1,4%\nEUR,1,2%\n"
VOLS = "underlying,maturity,moneyness,vol\n" + "".join(
    f"{name},1,{level},{vol}\n"
    for name, vol in (("ACME", 0.3), ("EURUSD", 0.1))
    for level in (0.8, 1, 1.2)
)
MARKET = (
    "underlying,spot,vol,rate,currency\n"
    "ACME,100,0.25,1%,USD\nBOLT,100,0.35,1%,EUR\nNIPO,100,,1%,JPY\nSWIS,100,0.2,,CHF\n"
    "EURUSD,1.25,,,\n"
)
TABLES = {"market": MARKET, "curves": CURVES, "vols": VOLS}


def black(forward, strike, deviation):
    upper = math.log(forward / strike) / deviation + deviation / 2
    return (
        forward * math.erfc(-upper / 2**0.5) - strike * math.erfc((deviation - upper) / 2**0.5)
    ) / 2


def is_near(position, right, share=0):
    return abs(position["price"] - right) <= 5 * position["std_error"] + share * right + 1e-6


def test_a_term_comes_from_the_row_then_the_table_then_the_market_file_then_the_flag(tmp_path):
    rows = {
        "own": CALL | {"underlying": "ACME", "rate": 0.07, "vol": 0.5},
        "tables": CALL | {"underlying": "acme"},
        "file's vol": CALL | {"underlying": "BOLT"},
        "flat": CALL | {"underlying": "NIPO"},
        "no curve": CALL | {"underlying": "SWIS"},
    }
    result = batch(tmp_path, rows, TABLES, code=3, vol=0.15)
    for name, rate, vol in [
        ("own", 0.07, 0.5),
        ("tables", 0.04, 0.3),
        ("file's vol", 0.02, 0.35),
        ("flat", 0.01, 0.15),
    ]:
        right = math.exp(-rate) * black(100 * math.exp(rate), 100, vol)
        assert result["by_id"][name]["closed_form"] == pytest.approx(right, rel=1e-9), name
    assert has_warning(result, "curves.csv has no curve", "'flat'")
    assert has_warning(result, "vols.csv has no quote", "'flat'")
    assert "curves.csv has no pillar for 'CHF'" in result["faults"]["no curve"]


def test_the_model_follows_the_payoff_the_surface_and_the_pair(tmp_path):
    asian = CALL | {"payoff": "asian", "steps": 2}
    pair = {"underlying": "EURUSD", "strike": 1.25}
    rows = {
        "vanilla": CALL | {"underlying": "ACME"},
        "asian": asian | {"underlying": "ACME"},
        "own vol": asian | {"underlying": "ACME", "vol": 0.2},
        "pair": CALL | pair,
        "local pair": CALL | pair | {"payoff": "digital"},
        "pair as a stock": CALL | pair | {"model": "black-scholes"},
        "two currencies": CALL
        | {"payoff": "basket", "underlyings": "ACME;BOLT", "model": "black-scholes"},
    }
    result = batch(tmp_path, rows, TABLES, code=3, correlation=0.5, paths=4096)
    good = result["by_id"]
    models = ["black-scholes", "local-vol", "black-scholes", "garman-kohlhagen", "local-vol"]
    assert [good[name]["input"]["model"] for name in list(rows)[:5]] == models
    assert good["pair"]["closed_form"] == pytest.approx(
        math.exp(-0.04) * black(1.25 * math.exp(0.02), 1.25, 0.1)
    )
    assert is_near(
        good["local pair"], math.exp(-0.04) * math.erfc(-(0.02 / 0.1 - 0.05) / 2**0.5) / 2
    )
    assert "takes no foreign curve" in result["faults"]["pair as a stock"]
    assert "'ACME' is in USD and 'BOLT' in EUR" in result["faults"]["two currencies"]


def test_a_row_that_needs_no_table_keeps_its_bits(tmp_path):
    rows = {
        "plain": CALL
        | {"underlying": "ACME", "rate": 0.03, "vol": 0.2, "spot": 100, "currency": "USD"}
    }
    later = "underlying,maturity,amount\nACME,1.5,2\n"
    alone, beside = batch(tmp_path, rows), batch(tmp_path, rows, TABLES | {"dividends": later})
    assert beside["positions"] == alone["positions"]
    assert has_warning(beside, "--curves is used by no position")


def test_price_refuses_a_flat_number_beside_its_table(tmp_path):
    for flat, table in (("rate", "curves"), ("vol", "vols")):
        done = launch(tmp_path, "price", TABLES, underlying="ACME", **CALL | {flat: 0.1})
        assert f"--{flat}: cannot be given with --{table}" in error_of(done)


def test_one_curve_cannot_serve_two_currencies(tmp_path):
    tables = {
        "market": MARKET,
        "curves": "maturity,rate\n1,3%\n",
        "book": "underlying\nACME\nBOLT\n",
    }
    assert "its curve names no currency" in error_of(launch(tmp_path, "batch", tables, **CALL))


def test_values_are_converted_at_the_spot_of_either_pair(tmp_path):
    market = (
        "underlying,spot,currency\nA,10,USD\nB,10,EUR\nC,1000,JPY\nD,500,GBp\n"
        "E,10,CHF\nEUR/USD,1.25,\nUSDJPY,125,\nGBPUSD,1.5,\n"
    )
    rows = {name: {"type": "stock", "underlying": name} for name in "ABCDE"}
    result = batch(
        tmp_path, rows, {"market": market}, code=3, report_currency="usd", valuation_date=None
    )
    assert result["total"]["value"] == pytest.approx(10 + 12.5 + 8 + 7.5)
    assert "CHFUSD or USDCHF" in result["faults"]["E"]
    assert not result["warnings"]
    assert has_warning(
        batch(tmp_path, rows, {"market": market}), "several currencies", "--report-currency"
    )


def test_forwards_and_futures_need_no_vol(tmp_path):
    terms = {
        "underlying": "ACME",
        "spot": 100,
        "strike": 90,
        "maturity": 1,
        "rate": 0.06,
        "dividend": 0.03,
    }
    rows = {kind: terms | {"type": kind} for kind in ("Forward", "FUT")}
    result = batch(tmp_path, rows, {"dividends": "maturity,amount\n0.5,4\n"}, payoff="asian")
    assert result["by_id"]["FUT"]["price"] == pytest.approx(98.985001 - 90, abs=1e-6)
    assert result["by_id"]["Forward"]["price"] == pytest.approx(
        8.985001 * math.exp(-0.06), abs=1e-6
    )


def test_another_day_count_leaves_the_markets_dates_where_they_are(tmp_path):
    terms = {"type": "future", "spot": 100, "strike": 90, "day_count": "30/360"}
    rows = {"before": terms | {"expiry": "2027-03-14"}, "on": terms | {"expiry": "2027-03-15"}}
    tables = {"dividends": "date,amount\n2027-03-15,4\n", "curves": "tenor,rate\n1Y,5%\n"}
    before, on = (position["price"] + 90 for position in batch(tmp_path, rows, tables)["positions"])
    assert before == pytest.approx(100 * math.exp(0.05 * years("2027-03-14")))
    assert on == pytest.approx(100 * math.exp(0.05 * years("2027-03-15")) - 4)


def test_known_prices_on_dividends_curves_smiles_and_pasts(tmp_path):
    drop = {
        "underlying": "DROP",
        "type": "call",
        "spot": 50,
        "strike": 48,
        "days": 90,
        "rate": 0.03,
        "vol": 0.25,
    }
    path = CALL | {
        "underlying": "NONE",
        "spot": 60,
        "rate": 0.03,
        "vol": 0.25,
        "monitoring": "continuous",
    }
    smile = CALL | {"underlying": "WING", "spot": 100, "rate": 0.03, "model": "local-vol"}
    known = {
        2.653011: drop | {"dividend_model": "spot"},
        2.555998: drop,
        7.384637: CALL
        | {
            "underlying": "NONE",
            "spot": 100,
            "maturity": 2,
            "vol": 0.2,
            "payoff": "asian-geometric",
            "steps": 24,
        },
        15.552965: path | {"payoff": "lookback", "strike": "", "extreme": 48},
        5.883652: path
        | {
            "payoff": "barrier",
            "strike": 60,
            "barrier": 55,
            "barrier_type": "down-out",
            "rebate": 2,
        },
        24.808865: smile | {"strike": 80},
        10.187131: smile,
        1.571747: smile | {"strike": 120},
    }
    tables = {
        "dividends": "underlying,days,amount\nDROP,89,2\n",
        "curves": "maturity,rate\n1,1%\n2,5%\n",
        "vols": "underlying,maturity,80,100,120\nWING,1,28%,22%,16%\n",
    }
    result = batch(tmp_path, {str(right): row for right, row in known.items()}, tables, paths=2**16)
    for right, position in zip(known, result["positions"], strict=True):
        assert is_near(position, right), right


def test_groups_take_values_from_the_market_and_an_unknown_column_lists_the_headers(tmp_path):
    tables = {"market": MARKET, "book": "Ticker,Desk\nACME,one\nBOLT,one\n"}
    result = result_of(launch(tmp_path, "batch", tables, by="desk,currency,type", **CALL))
    keys = [{"Desk": "one", "currency": code, "type": "call"} for code in ("EUR", "USD")]
    assert sorted((group["keys"] for group in result["groups"]), key=str) == keys
    assert "'Ticker', 'Desk'" in error_of(launch(tmp_path, "batch", tables, by="trader", **CALL))
