"""The market's tables and a trade's past from Python; implied and calibrate."""

import datetime
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import optmc

HESTON = Path(__file__).parents[2] / "data" / "heston"
TODAY = datetime.date(2027, 1, 15)
CALL = dict(type="call", underlying="A", spot=100, strike=95, paths=2000)
CALL |= dict(valuation_date=TODAY, expiry="2027-10-15")
DAYS = pd.to_datetime(["2027-07-15", "2028-01-14"])
pytestmark = pytest.mark.filterwarnings("error::optmc.OptmcWarning")


def digest(**changes):
    return optmc.price(**CALL | changes).full_digest


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text)
        return tmp_path / "table.csv"

    return save


def test_a_curve_may_be_a_frame_or_a_series_by_date_tenor_or_years(saved):
    expected = digest(vol=0.2, curves=saved("date,rate\n2027-07-15,2%\n2028-01-14,4%\n"))
    rates = [0.02, 0.04]
    for curves in (
        pd.DataFrame({"date": DAYS, "rate": rates}),
        {"date": [day.date() for day in DAYS], "rate": rates},
        {"date": np.array(DAYS, "M8[D]"), "rate": np.array(rates)},
        pd.DataFrame({"rate": rates}, DAYS),
        pd.Series(rates, ["6M", "52W"]),
        pd.Series(rates, [181 / 365, 364 / 365]),
    ):
        assert digest(vol=0.2, curves=curves) == expected
    assert expected != digest(vol=0.2, rate=0.02)


def test_dividends_may_be_a_frame_or_a_series(saved):
    flat = dict(vol=0.2, rate=0.03)
    expected = digest(**flat, dividends=saved("underlying,date,amount\nA,2027-07-15,1.5\n"))
    frame = pd.DataFrame({"underlying": "A", "ex_date": DAYS, "amount": 1.5})
    assert digest(**flat, dividends=frame) == expected != digest(**flat)
    assert digest(**flat, dividends=pd.Series(1.5, DAYS, name="Dividends")) == expected


def test_vols_may_be_a_list_or_a_pivoted_grid(saved):
    quotes = pd.DataFrame({"expiry": DAYS.repeat(3), "strike": [75.0, 100, 125] * 2})
    quotes["vol"] = [0.26, 0.2, 0.18, 0.25, 0.21, 0.19]
    expected = digest(rate=0.03, vols=saved(quotes.to_csv(index=False)))
    quotes["moneyness"] = quotes.strike / 100
    grid = quotes.pivot(index="expiry", columns="strike", values="vol")
    bare = grid.rename_axis(index=None, columns=None)
    by_moneyness = quotes.pivot(index="expiry", columns="moneyness", values="vol")
    listed = quotes.set_index(["expiry", "strike"]).vol
    for vols in (listed, grid, grid.T, bare, bare.T, by_moneyness, by_moneyness.T):
        assert digest(rate=0.03, vols=vols) == expected


def test_a_seasoned_trade_takes_its_fixings_or_its_summary():
    past = pd.to_datetime(["2026-11-16", "2026-12-15"])
    fixings = pd.DataFrame({"A": [90.0, 96]}, past)
    asian = dict(payoff="asian", vol=0.2, rate=0.03)
    summary = optmc.price(**CALL, **asian, dates=DAYS[:1], fixings_done=2, average_so_far=93)
    for table in (fixings, fixings.A, {"date": list(past.date), "A": [90, 96]}):
        result = optmc.price(**CALL, **asian, dates=[*past, DAYS[0]], fixings=table)
        assert result.price == pytest.approx(summary.price, rel=1e-12)

    lookback = dict(payoff="lookback", monitoring="continuous", strike=None, vol=0.2, rate=0.03)
    assert digest(**lookback, extreme=[80]) == digest(**lookback, extreme=80) != digest(**lookback)


def test_holidays_may_be_a_list_of_dates_of_any_kind(saved):
    daily = dict(payoff="asian", frequency="daily", vol=0.2, rate=0.03, start=np.datetime64(TODAY))
    expected = digest(**daily, holidays=saved("date\n2027-07-15\n"))
    for holidays in ([DAYS[0].date()], DAYS[:1], DAYS[:1].to_numpy(), pd.DataFrame({"date": DAYS})):
        assert digest(**daily, holidays=holidays) == expected
    assert expected != digest(**daily)


def test_a_batch_has_groups_and_kept_columns():
    book = {"type": "stock", "spot": [10, 20, 40], "desk": ["x", "y", "x"], "note": ["a", "b", "c"]}
    result = optmc.batch(book, by=["desk"], keep_columns=["note", "desk"])
    totals = [(group["keys"], group.value) for group in result.groups]
    assert totals == [({"desk": "x"}, 50), ({"desk": "y"}, 20)]
    assert result.positions[1].columns == {"note": "b", "desk": "y"}
    assert result.to_frame().note.tolist() == ["a", "b", "c"]
    assert set(result.to_dict()) <= set(dir(result))


def test_implied_gives_each_row_a_vol_or_a_reason():
    book = pd.DataFrame({"type": "call", "premium": [10.450583572185565, 1]}, ["near", "low"])
    result = optmc.implied(book, spot=100, strike=100, maturity=1, rate=0.05)
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert frame.implied_vol["near"] == pytest.approx(0.2, abs=1e-12)
    assert np.isnan(frame.implied_vol["low"])
    assert "intrinsic" in result.positions[1].reason
    assert "2, of which 1 have no vol" in repr(result)


def test_a_calibration_is_a_market_that_prices_its_quotes():
    tables = {name: pd.read_csv(HESTON / f"{name}.csv") for name in ("vols", "market", "curves")}
    quotes = tables["vols"] = tables["vols"][::7]
    result = optmc.calibrate(model="heston", valuation_date=TODAY, **tables)
    assert result.underlyings[0].rho == pytest.approx(-0.66, abs=1e-5)
    assert "kappa 1.83" in repr(result)

    terms = dict(type="put", underlying="HEST", strike=quotes.strike, expiry=quotes.expiry)
    terms |= dict(valuation_date=TODAY, curves=tables["curves"])
    premium = optmc.closed_form(**terms, market=result.to_frame())
    vols = optmc.implied_vol(**terms, market=tables["market"], premium=premium)
    assert vols == pytest.approx(quotes.vol.to_numpy(), abs=1e-6)
