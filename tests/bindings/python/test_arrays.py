"""price, closed_form and implied_vol over arrays."""

import datetime
import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import optmc

CALL = dict(type="call", spot=100, strike=100, maturity=1, rate=0.05)
STRIKES = np.array([90.0, 100, 110])
YEARS = np.array([0.5, 2])
pytestmark = pytest.mark.filterwarnings("error::optmc.OptmcWarning")


def black(sign, forward, strike, deviation, discount):
    def normal(x):
        return np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2

    d = np.log(forward / strike) / deviation + deviation / 2
    return discount * sign * (forward * normal(sign * d) - strike * normal(sign * (d - deviation)))


def assert_each_is_its_own_call(arrays, **others):
    result = optmc.price(**others | arrays)
    each = dict(zip(arrays, np.broadcast_arrays(*arrays.values()), strict=True))
    for index in np.ndindex(result.shape):
        alone = optmc.price(**others | {name: array[index] for name, array in each.items()})
        assert result.full_digest[index] == alone.full_digest
        assert (result.price[index], result.std_error[index]) == (alone.price, alone.std_error)
    return result, alone


def test_arrays_broadcast_and_every_figure_has_their_shape():
    arrays = {
        "strike": STRIKES[None, :],
        "maturity": YEARS[:, None],
        "type": ["put", "call", "put"],
    }
    fields = CALL | dict(vol=0.2, paths=20_000, greeks=True, confidence=[0.9, 0.95], quantity=-1)
    result, last = assert_each_is_its_own_call(arrays, **fields)
    assert result.shape == result.price.shape == result.paths.shape == (2, 3)
    assert result.tails[1].es[1, 2] == last.tails[1].es
    assert result.greeks.delta.value[1, 2] == last.greeks.delta.value
    assert [end[1, 2] for end in result.price_interval] == last.price_interval
    assert result.input.type.tolist() == [["put", "call", "put"]] * 2
    assert (result.complete, result.warnings, result.cash_flows) == (True, [], None)
    assert result.to_dict().keys() == last.to_dict().keys()
    assert set(last.to_dict()) <= set(dir(result))
    assert result.to_frame().price.tolist() == result.price.ravel().tolist()
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.price.tolist(), repr(copy)) == (result.price.tolist(), repr(result))
    assert not hasattr(result, "prize")


def test_lists_keep_their_meaning_beside_arrays():
    fields = CALL | dict(spot=100, vol=0.2, paths=5000, correlation=0.5, dates=[0.5, 1])
    basket = dict(payoff="basket", underlyings=["A", "B"], weights=[0.25, 0.75])
    result, last = assert_each_is_its_own_call({"strike": STRIKES}, **fields | basket)
    assert np.isnan(result.closed_form).all()
    assert result.cash_flows[-1].payment[-1] == last.cash_flows[-1].payment
    with pytest.raises(optmc.InputError, match="vol: an array is not allowed beside underlyings"):
        optmc.price(**fields | basket | {"vol": [0.2, 0.3]})


def test_elements_take_their_own_underlyings_dividends_and_vols():
    market = dict(
        curves={"maturity": [1, 2], "rate": [0.02, 0.04]},
        dividends={"underlying": ["A", "B"], "maturity": [0.25, 0.75], "amount": [2, 3]},
        vols={
            "underlying": ["A"] * 3 + ["B"] * 3,
            "maturity": 2,
            "moneyness": [0.8, 1, 1.2] * 2,
            "vol": [0.25, 0.2, 0.18, 0.35, 0.3, 0.29],
        },
    )
    arrays = {"underlying": [["A"], ["B"]], "spot": [95, 105]}
    assert_each_is_its_own_call(arrays, **CALL | market | {"rate": None, "paths": 5000})


def test_an_empty_array_gives_empty_figures():
    fields = CALL | {"strike": np.empty((0, 2))}
    assert optmc.price(**fields, vol=0.2).price.shape == (0, 2)
    assert optmc.closed_form(**fields, vol=0.2).shape == (0, 2)
    assert optmc.implied_vol(**fields, premium=3).shape == (0, 2)


def test_closed_forms_and_implied_vols_are_blacks():
    random = np.random.default_rng(7)
    sign, vol, years = random.choice([1, -1], 500), *random.uniform(0.1, [[0.8], [3]], (2, 500))
    deviation, forward = vol * np.sqrt(years), 100 * np.exp(0.04 * years)
    strike = forward * np.exp(random.uniform(-3, 3, 500) * deviation)
    premium = black(sign, forward, strike, deviation, np.exp(-0.05 * years))
    kind = np.where(sign > 0, "call", "put")
    terms = CALL | dict(type=kind, strike=strike, maturity=years, dividend="1%")
    assert optmc.closed_form(**terms, vol=vol) == pytest.approx(premium, rel=1e-11)
    assert optmc.implied_vol(**terms, premium=premium) == pytest.approx(vol, abs=1e-10)


def test_formulas_follow_a_curve_and_escrowed_dividends():
    discount = np.exp(-np.array([0.01, 0.08]))
    forward = (100 - 2 * math.exp(-0.005)) / discount
    premium = black(1, forward, STRIKES[:, None], 0.3 * np.sqrt(YEARS), discount)
    terms = CALL | dict(strike=STRIKES[:, None], maturity=YEARS, rate=None)
    terms["curves"] = pd.Series([0.02, 0.04], [1.0, 2.0])
    terms["dividends"] = {"maturity": [0.25], "amount": [2]}
    assert optmc.closed_form(**terms, vol=0.3) == pytest.approx(premium, rel=1e-12)
    unread = {"maturity": [1], "strike": [100], "vol": [0.1]}
    vols = optmc.implied_vol(**terms, premium=premium, vols=unread)
    assert vols == pytest.approx(np.full((3, 2), 0.3), abs=1e-12)
    assert np.isnan(optmc.closed_form(**terms, vol=0.3, dividend_model="spot")).all()


def test_formulas_allow_for_early_exercise():
    put = dict(type="put", spot=36, strike=40, maturity=1, rate=0.06)
    styles, prices = ["european", "american"], [3.84431, 4.48667]
    assert optmc.closed_form(**put, vol=0.2, exercise=styles) == pytest.approx(prices, abs=1e-5)
    assert optmc.implied_vol(**put, premium=prices, exercise=styles) == pytest.approx(0.2, abs=1e-5)
    bermudan = put | dict(exercise="bermudan", steps=50)
    assert optmc.closed_form(**bermudan, vol=0.2) == pytest.approx(4.47781, abs=1e-4)
    assert optmc.implied_vol(**bermudan, premium=4.47781) == pytest.approx(0.2, abs=1e-5)
    assert math.isnan(optmc.implied_vol(**put, premium=4, exercise="american"))
    assert math.isnan(optmc.closed_form(**put, vol=0.2, exercise="american", payoff="digital"))


def test_scalars_give_a_float_and_need_no_numpy(script):
    script("""
        sys.modules["numpy"] = None
        premium = optmc.closed_form(**CALL)
        assert type(premium) is float and premium == optmc.price(**CALL, paths=1000).closed_form
        vol = optmc.implied_vol(**CALL | {"vol": None}, premium=premium)
        assert type(vol) is float and abs(vol - 0.2) < 1e-14
    """)


def test_what_has_no_formula_or_no_vol_is_nan():
    prices = optmc.closed_form(**CALL, vol=0.2, payoff=["asian", "asian-geometric"], steps=4)
    assert np.isnan(prices).tolist() == [True, False]
    vols = optmc.implied_vol(**CALL, premium=[-1, 1, 10, 101, np.nan, np.inf, None])
    assert np.isnan(vols).tolist() == [True, True, False, True, True, True, True]
    assert math.isnan(optmc.implied_vol(**CALL, premium=math.nan))
    assert math.isnan(optmc.implied_vol(**CALL, premium=0.5, payoff="digital"))


def test_arrays_of_many_types_mean_what_their_elements_mean():
    def prices(**changes):
        return optmc.closed_form(**CALL | {"vol": 0.2} | changes).tolist()

    expected = prices(vol=[0.2, 0.3], maturity=[1, 2])
    assert prices(vol=np.float32([0.2, 0.3]), maturity=range(1, 3)) == expected
    assert prices(vol=("20%", "0.3"), maturity=pd.Series([1, 2])) == expected
    assert prices(vol=[20, 30], vol_unit="percent", maturity=None, days=[365, 730]) == expected
    days = ["2026-01-01", "2027-01-01"]
    dated = dict(vol=[0.2, 0.3], maturity=None, valuation_date=datetime.date(2025, 1, 1))
    for expiry in (days, np.array(days, "M8[D]"), pd.to_datetime(days), list(pd.to_datetime(days))):
        assert prices(**dated, expiry=expiry) == expected


@pytest.mark.parametrize("function", [optmc.price, optmc.closed_form])
@pytest.mark.parametrize(
    ("changes", "field", "words"),
    [
        ({"strike": [90, -5], "spot": [[1], [2]]}, "strike", r"-5 is not allowed.*index \[0, 1\]"),
        ({"spot": [1, np.nan]}, "spot", r"'nan' is not allowed.*index \[1\]"),
        ({"vol": [0.2, 20]}, "vol", r"20 means 2000%.*index \[1\]"),
        ({"type": ["call", "pot"]}, "type", r"'pot' is not allowed.*index \[1\]"),
        ({"foreign_rate": [0, 0.01]}, "foreign_rate", "would not be used"),
        ({"spot": [1, 2], "strike": [1, 2, 3]}, "strike", r"\(3,\) does not broadcast with \(2,\)"),
        ({"strike": [[1, 2], [3]]}, "strike", "rows differ in length"),
        ({"strike": {90, 100}}, "strike", "a set is not allowed"),
        ({"spot": pd.Series([1, 2]), "strike": pd.Series([1, 2], [1, 0])}, "strike", "align"),
        ({"spot": [1, 2], "keep_going": True}, "keep_going", "does not take it"),
    ],
)
def test_bad_input_names_the_field_the_value_and_the_index(function, changes, field, words):
    with pytest.raises(optmc.InputError) as raised:
        function(**CALL | {"vol": 0.2} | changes)
    assert raised.value.field == field
    assert re.search(words, str(raised.value))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "premium: missing"),
        ({"premium": 10, "vol": 0.2}, "vol: implied_vol does not take it"),
        ({"premium": ["10", "ten"]}, r"'ten' is not allowed.*index \[1\]"),
    ],
)
def test_an_implied_vol_needs_a_premium_and_no_vol(changes, words):
    with pytest.raises(optmc.InputError, match=words):
        optmc.implied_vol(**CALL | changes)


@pytest.mark.parametrize("formula", ["log(strike - 1)", "log(strike - 1 + spot / 1000)"])
def test_a_contracts_fault_names_its_element(formula):
    fields = dict(contract=f"on expiry:\n  pay {formula}\n", type=None, vol=0.2, paths=1000)
    with pytest.raises(optmc.InputError, match=r"index \[1\]"):
        optmc.price(**CALL | fields | {"strike": [2, 0.5]})


def test_elements_share_one_warning_of_each_kind():
    with pytest.warns(optmc.OptmcWarning) as caught:
        optmc.closed_form(**CALL | {"vol": 0.2, "rate": [0.1, 0.3, 0.4]})
    [warning] = caught
    assert re.search(r"0.3 means 30%.*at index \[1\], and 1 more", str(warning.message))
    assert warning.filename == __file__
