"""Markets that are allowed but likely to mislead, and Greeks on a smile of one week."""

import math
from statistics import NormalDist

import pytest
from markets import TODAY, batch, has_warning, launch
from program import error_of, result_of

CALL = {"type": "call", "underlying": "ACME", "spot": 100, "strike": 100, "days": 365, "rate": 0}
SMILE = "underlying,days,strike,vol\nACME,365,90,0.35\nACME,365,100,0.3\nACME,365,110,0.28\n"
DIVIDEND = "underlying,days,amount\nACME,100,3\n"
LOOKBACK = {"payoff": "lookback", "monitoring": "continuous", "strike": None, "vol": 0.2}
SEASONED = {
    "payoff": "asian",
    "vol": 0.2,
    "dates": "2026-12-15;2028-01-15",
    "valuation_date": TODAY,
}
MONTHLY = SEASONED | {
    "dates": None,
    "start": "2026-10-15",
    "frequency": "monthly",
    "average_so_far": 99,
}


def price(folder, tables, **fields):
    return result_of(launch(folder, "price", tables, **CALL | {"valuation_date": None} | fields))


@pytest.mark.parametrize(
    ("tables", "sound", "doubtful", "words"),
    [
        ({"vols": SMILE}, {"strike": 112}, {"strike": 400}, "end at the strike 110"),
        ({"vols": SMILE, "dividends": DIVIDEND}, {}, {"dividend_model": "spot"}, "than its quote"),
        ({"dividends": DIVIDEND}, {"vol": 0.2}, {"underlying": "ACNE"}, "nothing for 'ACNE'"),
        ({}, LOOKBACK | {"extreme": 90}, {"extreme": 120}, "lowest price so far"),
        ({"fixings": "date,ACME\n2026-12-15,98\n"}, SEASONED, {"spot": 1}, "in one unit"),
        ({}, MONTHLY | {"fixings_done": 3}, {"fixings_done": 2}, "has had 3 dates"),
    ],
)
def test_a_doubt_is_named(tmp_path, tables, sound, doubtful, words):
    assert not has_warning(price(tmp_path, tables, **sound), words)
    assert has_warning(price(tmp_path, tables, **sound | doubtful), words)


def test_a_dividend_in_another_currency_is_refused(tmp_path):
    tables = {
        "market": "underlying,currency,vol\nACME,GBP,0.2\n",
        "dividends": "underlying,days,amount,currency\nACME,100,30,GBp\n",
    }
    refusal = error_of(launch(tmp_path, "price", tables, **CALL))
    assert "line 2" in refusal
    assert "amounts in GBP" in refusal


def test_a_trade_date_is_not_taken_for_nothing_and_a_group_is_not_called_ignored(tmp_path):
    row = CALL | {"payoff": "asian", "steps": 2, "vol": 0.2, "Trade Date": "2026-01-15"}
    assert has_warning(batch(tmp_path, {"A": row}), "'Trade Date' is ignored", "start")
    book = {"book": "type,strike,days,desk\ncall,100,30,Flow\n"}
    done = launch(tmp_path, "batch", book, spot=100, rate=0, vol=0.2, by="desk", format="table")
    assert "Flow" in done.stdout
    assert "ignored" not in done.stderr


def test_dividends_long_after_the_quotes_leave_a_vanilla_its_vol(tmp_path):
    tables = {
        "vols": "days,strike,vol\n" + "".join(f"730,{k},0.25\n" for k in range(50, 170, 10)),
        "dividends": "days,amount\n" + "".join(f"{45 + 91 * i},1.2\n" for i in range(80)),
    }
    for strike in (60, 65):
        result = price(tmp_path, tables, days=730, strike=strike, rate=0.03)
        assert result["input"]["vol"] == pytest.approx(0.25, abs=1e-3)


def steep_vol(days, strike):
    """Gatheral and Jacquier's SSVI, with 25% at the money."""
    level = 0.0625 * days / 365
    slope = math.log(strike / 100) / math.sqrt(level * (1 + level))
    return 0.25 * math.sqrt((1 - 0.65 * slope + math.hypot(slope - 0.65, 0.76)) / 2)


def steep_strike(days, deviations):
    return round(100 * math.exp(deviations * 0.25 * math.sqrt(days / 365)), 2)


@pytest.mark.parametrize(("days", "deviations"), [(7, 1.5), (730, 0)])
def test_gamma_and_theta_on_a_steep_short_smile_are_within_their_errors(tmp_path, days, deviations):
    quotes = [(n, steep_strike(n, z / 2)) for n in (7, 30, 91, 365, 730) for z in range(-6, 6)]
    vols = "days,strike,vol\n" + "".join(f"{n},{k},{steep_vol(n, k)}\n" for n, k in quotes)
    strike = steep_strike(days, deviations)
    terms = {"days": days, "strike": strike, "model": "local-vol", "generator": "sobol"}
    greeks = price(tmp_path, {"vols": vols}, greeks=True, paths=32768, **terms)["greeks"]

    vol = steep_vol(days, strike)
    total = vol * math.sqrt(days / 365)
    gamma = NormalDist().pdf(math.log(100 / strike) / total + total / 2) / (100 * total)
    for name, exact in {"gamma": gamma, "theta": -gamma * (100 * vol) ** 2 / 2}.items():
        assert abs(greeks[name]["value"] - exact) < 4 * greeks[name]["std_error"]
        assert greeks[name]["std_error"] < abs(exact) / 10
