"""Contracts, lists and markets as Python's own objects, and optmc.paths."""

import datetime
import inspect
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import optmc

pytestmark = pytest.mark.filterwarnings("error::optmc.OptmcWarning")

EXAMPLE = Path(__file__).parents[3] / "examples" / "autocallable"
NOTE = (EXAMPLE / "step-down.contract").read_text()
NAMES = ["ACME", "BRIX", "CORE"]
SPOTS = np.array([125, 4210.5, 58.4])
VOLS = np.array([0.27, 0.18, 0.32])
YIELDS = np.array([0.012, 0.018, 0.005])
MARKET = pd.DataFrame({"spot": SPOTS, "vol": VOLS, "dividend": YIELDS}, NAMES)
MATRIX = pd.DataFrame([[1, 0.65, 0.45], [0.65, 1, 0.55], [0.45, 0.55, 1]], NAMES, NAMES)
DATES = [0.2, 0.5, 1.25]
WALK = dict(underlyings=NAMES, market=MARKET, correlations=MATRIX, rate=0.04, dates=DATES)
WALK |= dict(maturity=1.25, paths=4096)
TRADE = WALK | dict(contract=NOTE, terms={"coupon": 0.022, "knock_in": "65%"})
ONE = dict(spot=100, rate=0.05, maturity=1, paths=2000)
HESTON = dict(model="heston", v0=0.04, kappa=1.5, theta=0.05, xi=0.4, rho=-0.6)


def digest(**changes):
    return optmc.price(**TRADE | changes).full_digest


@pytest.mark.parametrize(
    "settings", [{}, {"generator": "philox", "antithetic": True, "seed": 7}, {"generator": "sobol"}]
)
def test_numpy_on_the_paths_gives_the_price_and_the_cash_flows(settings):
    worst = (optmc.paths(**WALK | settings) / SPOTS).min(axis=2)
    alive = np.ones(len(worst), bool)
    payments, stopped = [], []
    for date in range(3):
        called = alive & (worst[:, date] >= 1 - 0.02 * date)
        payments.append(0.022 * alive + called)
        stopped.append(called.mean())
        alive &= ~called
    payments[-1] += alive * np.where(worst[:, -1] >= 0.65, 1, worst[:, -1])
    outcomes = np.exp(-0.04 * np.array(DATES)) @ payments

    result = optmc.price(**TRADE | settings)
    assert result.price == pytest.approx(outcomes.mean(), rel=1e-12)
    assert result.payoff.min == pytest.approx(outcomes.min(), rel=1e-12)
    assert [flow.time for flow in result.cash_flows] == DATES
    assert [flow.stopped for flow in result.cash_flows] == pytest.approx(stopped)
    assert [flow.payment for flow in result.cash_flows] == pytest.approx(np.mean(payments, axis=1))


def test_the_paths_have_the_markets_vols_and_correlations():
    prices = optmc.paths(**WALK | {"paths": 40_000, "maturity": None})
    assert prices.shape == (40_000, 3, 3)
    returns = np.log(prices[:, 2] / prices[:, 1])
    assert returns.std(axis=0) == pytest.approx(VOLS * np.sqrt(0.75), rel=4 / np.sqrt(80_000))
    assert np.corrcoef(returns.T) == pytest.approx(MATRIX.to_numpy(), abs=4 / np.sqrt(40_000))


@pytest.mark.parametrize("model", [{"vol": 0.2}, HESTON])
def test_the_paths_of_one_asset_are_those_of_a_plain_asian(model):
    prices = optmc.paths(**ONE, **model, steps=4)
    assert prices.shape == (2000, 4)
    asian = optmc.price(**ONE, **model, steps=4, payoff="asian", type="call", strike=100)
    paid = np.maximum(prices.mean(axis=1) - 100, 0)
    assert asian.price == pytest.approx(np.exp(-0.05) * paid.mean(), rel=1e-11)


def test_paths_end_at_the_maturity_and_keep_the_axis_of_one_named_underlying():
    prices = optmc.paths(**ONE, vol=0, dates=[0.5])
    assert prices[0] == pytest.approx(100 * np.exp([0.025, 0.05]))
    assert optmc.paths(**WALK | {"underlyings": ["BRIX"], "correlations": None}).shape == (
        4096,
        3,
        1,
    )


@pytest.mark.parametrize(("field", "value"), [("greeks", True), ("generator", "curand-mt19937")])
def test_paths_refuses_what_it_cannot_honour(field, value):
    with pytest.raises(optmc.InputError) as raised:
        optmc.paths(**WALK | {field: value})
    assert raised.value.field == field
    assert "greeks" not in inspect.signature(optmc.paths).parameters


def test_files_and_objects_give_the_programs_result(program):
    fields = dict(book=EXAMPLE / "book.csv", rate=0.04, paths=1000, valuation_date="2027-01-15")
    theirs = program("batch", **fields, market=EXAMPLE)
    ours = optmc.batch(**fields, market=MARKET, correlations=MATRIX).to_dict()
    assert (ours["positions"], ours["total"]) == (theirs["positions"], theirs["total"])
    files = dict(contract=EXAMPLE / "step-down.contract", market=EXAMPLE, correlations=None)
    assert digest(**files) == digest(correlations=EXAMPLE / "correlations.csv") == digest()


def test_correlations_are_found_by_their_labels():
    assert digest(correlations=MATRIX.loc[["CORE", "ACME", "BRIX"], NAMES[::-1]]) == digest()
    assert digest(correlations=MATRIX.rename_axis("Name of the share")) == digest()
    flat = pd.DataFrame(0.5 + 0.5 * np.eye(3), NAMES, NAMES)
    assert digest(correlations=None, correlation=0.5) == digest(correlations=flat) != digest()


def test_lists_of_many_types_mean_what_their_text_means():
    struck = digest(initial="120;4000;60")
    assert digest(initial=np.array([120.0, 4000, 60]), underlyings=MARKET.index) == struck
    assert digest(initial={"CORE": 60, "ACME": 120, "BRIX": 4000}) == struck != digest()
    assert digest(initial=pd.Series([60, 4000, 120], NAMES[::-1])) == struck
    days = ["2027-06-18", "2027-12-17"]
    dated = dict(maturity=None, expiry=days[-1], valuation_date="2027-01-15")
    for dates in (
        pd.to_datetime(days),
        np.array(days, "M8[ns]"),
        map(datetime.date.fromisoformat, days),
    ):
        assert digest(**dated, dates=dates) == digest(**dated, dates=";".join(days))


def test_a_built_in_contracts_terms_are_keywords_too():
    fields = ONE | dict(payoff="double-barrier", type="call", strike=100, vol=0.2, steps=4)
    terms = {"lower_barrier": 80, "upper_barrier": 130}
    result = optmc.price(**fields, **terms)
    assert result.digest == optmc.price(**fields, terms=terms).digest
    assert result.input.terms == terms | {"rebate": None}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"terms": {"coupon": 0.02}}, "knock_in"),
        ({"terms": {"coupon": 0.02, "knock_in": 0.6, "step_dwon": 0}}, "step_dwon"),
        ({"terms": {"coupon": float("nan"), "knock_in": 0.6}}, "nan"),
        ({"terms": ["coupon"]}, "use a dict"),
        ({"term": {"coupon": 0.02}}, "terms="),
        ({"coupon": 0.03}, "coupon"),
        ({"underlyings": set(NAMES)}, "use a flat list"),
        ({"underlyings": ["ACME;BRIX"]}, "not allowed in a list"),
        ({"initial": {"ACME": 1}}, "no value for the underlying 'BRIX'"),
        ({"dates": []}, "empty list"),
        ({"correlations": MATRIX.to_numpy()}, "DataFrame"),
        ({"contract": "on expiry:\n    pay spto\n", "terms": None}, "line 2"),
    ],
)
def test_a_bad_trade_is_refused(changes, words):
    with pytest.raises(optmc.InputError, match=words):
        digest(**changes)


def test_a_frames_cells_may_hold_lists_both_ways():
    warnings.filterwarnings("ignore", ".*too few paths")  # for the gammas of the note
    book = pd.DataFrame(
        {
            "underlyings": [NAMES, ("ACME", "CORE"), None],
            "underlying": [None, None, "ACME"],
            "contract": [EXAMPLE / "step-down.contract", None, None],
            "payoff": [None, "basket", "vanilla"],
            "type": [None, "put", "call"],
            "strike": [None, 240, 125],
            "weights": [None, np.array([1.0, 2.0]), []],
            "dates": [DATES, None, None],
            "coupon": [0.022, None, None],
            "knock_in": [0.65, None, None],
        }
    )
    shared = WALK | {"underlyings": None, "dates": None, "greeks": True}
    result = optmc.batch(book, **shared)
    note, basket, call = result.positions
    assert note.full_digest == digest(greeks=True)
    assert basket.input.weights == [1, 2]
    assert call.cash_flows is None

    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert list(frame.underlying) == ["ACME;BRIX;CORE", "ACME;CORE", "ACME"]
    assert frame.cash_flow_payment[0] == [flow.payment for flow in note.cash_flows]
    assert frame.delta_by_underlying[1] == [one.delta.value for one in basket.greeks.by_underlying]
    assert frame.delta_by_underlying[2] is None


def test_a_trades_plot_is_of_the_contract_that_was_priced(tmp_path):
    path = tmp_path / "forward.contract"
    path.write_text("on expiry:\n    pay spot[1] - 125\n")
    result = optmc.price(**WALK | {"dates": None}, contract=path, greeks=True)
    assert "delta" in repr(result)
    copied = pickle.loads(pickle.dumps(result)).plot().patches
    path.write_text("on expiry:\n    pay 0\n")
    for bars in (copied, result.plot().patches):
        assert bars[0].get_x() == pytest.approx(result.loss.min)
        assert bars[-1].get_x() + bars[-1].get_width() == pytest.approx(result.loss.max)
