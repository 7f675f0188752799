"""optmc risk for positions with no formula, against a full revaluation of every scenario."""

import math

import numpy as np
import pytest
from program import flags, numbers_of, result_of, run
from valuations import Past, american, autocallable, down_and_out_call, european, normal, tail_of

PAST = Past(["AAA", "BBB", "CCC"], 130, seed=2)
RATE = 0.05
MARKET = "underlying,spot,vol\nAAA,100,25%\nBBB,100,30%\nCCC,100,20%\n"
NOTE = {"payoff": "autocallable", "coupon": 0.02, "coupon_level": 0.8, "knock_in": 0.7}
FACTORS = "underlying,vol,AAA,BBB,CCC,AAA.vol\nAAA,25%,1\nBBB,30%,0.5,1\n"
FACTORS += "CCC,20%,0.5,0.5,1\nAAA.vol,80%,-0.5,-0.3,-0.3,1\n"


@pytest.fixture
def risk(file):
    def call(book, ranks=None, code=0, **fields):
        usual = {"market": file("market.csv", MARKET), "rate": RATE, "scenarios": "true"}
        words = ["risk", str(file("book.csv", book)), *flags(**usual | fields, format="json")]
        return result_of(run(words, ranks), code)

    return call


def assert_tail_within(share, result, losses):
    [tail] = result["tails"]
    assert (tail["var"], tail["es"]) == pytest.approx(tail_of(losses, 0.95), rel=share)
    assert sum(part["es"] for part in tail["contributions"]) == pytest.approx(tail["es"])


@pytest.mark.parametrize("days", [1, 10])
def test_hedged_americans_are_within_half_a_percent(risk, file, days):
    book = "underlying,type,exercise,strike,maturity,dividend,quantity\nAAA,stock,,,,,-500\n"
    book += "AAA,put,american,105,0.5,,-1000\nBBB,call,american,95,0.1,6%,-300\n"
    result = risk(book, horizon_days=days, **PAST.flags(file))
    losses = -500 * 100 * (1 - PAST.growth("AAA", days))
    for name, sign, strike, years, vol, dividend, quantity in [
        ("AAA", -1, 105, 0.5, 0.25, 0, -1000),
        ("BBB", 1, 95, 0.1, 0.3, 0.06, -300),
    ]:
        spots, vols = 100 * PAST.growth(name, days), vol * PAST.vol_ratio(name, days)
        later = american(sign, spots, strike, years - days / 252, RATE, vols, dividend)
        losses += quantity * (american(sign, 100, strike, years, RATE, vol, dividend) - later)
    assert_tail_within(0.005, result, losses)
    assert [row["revaluation"] for row in result["positions"]] == ["formula", "table", "table"]
    assert 0 < result["table_error"] < 0.001 * result["tails"][0]["var"]


@pytest.mark.parametrize("days", [1, 10])
def test_barriers_see_each_close_on_the_way(risk, file, days):
    book = "underlying,barrier_type,barrier,quantity\nAAA,down-out,97,1000\nBBB,down-in,96,-400\n"
    terms = {"type": "call", "payoff": "barrier", "monitoring": "continuous", "strike": 100}
    result = risk(book, horizon_days=days, maturity=0.5, **terms, **PAST.flags(file))
    losses = 0
    for name, barrier, vol, knocks_in, quantity in [
        ("AAA", 97, 0.25, 0, 1000),
        ("BBB", 96, 0.3, 1, -400),
    ]:

        def value(spot, years, vol, alive, barrier=barrier, knocks_in=knocks_in):
            out = alive * down_and_out_call(spot, 100, barrier, years, RATE, vol)
            return european(1, spot, 100, years, RATE, vol) - out if knocks_in else out

        alive = 100 * PAST.way(name, days).min(1) > barrier
        assert 0 < alive.sum() < len(alive)
        later = value(
            100 * PAST.growth(name, days), 0.5 - days / 252, vol * PAST.vol_ratio(name, days), alive
        )
        losses += quantity * (value(100, 0.5, vol, 1) - later)
    assert_tail_within(0.005, result, losses)
    assert result["losses"] == pytest.approx(losses, abs=0.002 * losses.max())


def test_a_simulated_way_touches_a_barrier_as_often_as_brownian_motion(risk):
    terms = {"type": "call", "payoff": "barrier", "monitoring": "continuous", "strike": 100}
    terms |= {"barrier_type": "down-out", "barrier": 94, "maturity": 1}
    result = risk("underlying\nAAA\n", factor_vol=0.25, horizon_days=10, paths=40_000, **terms)
    knocked = np.mean(np.abs(np.array(result["losses"]) - result["value"]) < 1e-9)
    level, drift, spread = math.log(0.94), -(0.25**2) / 2 * 10 / 252, 0.25 * math.sqrt(10 / 252)
    chance = normal((level - drift) / spread) + normal((level + drift) / spread) / 0.94
    assert knocked == pytest.approx(chance, abs=4 * math.sqrt(chance / 40_000))


def note_losses(days, times, scenarios, paths):
    """On antithetic paths. A date within the horizon, which is never called, pays its coupon."""
    root = np.linalg.cholesky(np.full((3, 3), 0.5) + 0.5 * np.eye(3))
    half = root @ np.random.default_rng(3).normal(size=(len(times), 3, paths // 2))
    normals = np.concatenate([half, -half], axis=2)
    vols = np.array([0.25, 0.3, 0.2])

    def value(shares, vols, times):
        return autocallable(normals, shares, vols, times, RATE, 0.02, 0.8, 0.7)

    today = value(np.ones(3), vols, times)
    return np.array(
        [today - value(growths, vols * ratios, times - days / 252) for growths, ratios in scenarios]
    )


@pytest.mark.many_paths
def test_a_note_on_three_assets_is_within_two_percent_by_simulation_and_by_proxy(risk, file):
    book = "underlyings,maturity,steps,quantity\nAAA;BBB;CCC,1,4,1\n"
    terms = {"correlation": 0.5, "horizon_days": 10, "term": None} | NOTE
    times = np.array([0.25, 0.5, 0.75, 1])

    replayed = risk(book, **terms, **PAST.flags(file))
    assert replayed["positions"][0]["revaluation"] == "simulation"
    worst = np.argsort(replayed["losses"])[-12:]
    moves = [
        [np.array([of(name, 10)[i] for name in PAST.names]) for of in (PAST.growth, PAST.vol_ratio)]
        for i in worst
    ]
    losses = np.array(replayed["losses"])
    losses[worst] = note_losses(10, times, moves, 400_000)
    assert_tail_within(0.02, replayed, losses)

    simulated = risk(book, factors=file("factors.csv", FACTORS), paths=200, **terms)
    assert simulated["positions"][0]["revaluation"] == "table"
    moves = [
        [1 + np.array([one[key][name] for name in PAST.names]) for key in ("moves", "vol_moves")]
        for one in simulated["worst"]
    ]
    full = note_losses(10, times, moves, 400_000)
    assert [one["loss"] for one in simulated["worst"]] == pytest.approx(full, rel=0.02)
    assert 0 < simulated["table_error"] < 0.02 * simulated["tails"][0]["es"]


def test_dates_within_the_horizon_take_their_days_closes_and_what_they_pay_is_kept(risk, file):
    text = "state total = 0\non dates:\n    pay spot\n    total = total + spot\n"
    text += "    if spot < 95:\n        stop\non expiry:\n    pay total\n"
    file("strip.contract", text)
    book = f"underlying,contract,maturity,dates\nAAA,strip.contract,0.5,{3 / 252};{7 / 252}\n"
    result = risk(book, horizon_days=10, table_paths=1024, **PAST.flags(file))
    first, second = 100 * PAST.way("AAA", 10)[:, [2, 6]].T
    at_expiry = (first + second) * math.exp(-RATE * (0.5 - 10 / 252)) * (second >= 95)
    later = first + (first >= 95) * (second + at_expiry)
    assert 0 < (second < 95).sum() < len(second)
    assert result["value"] - np.array(result["losses"]) == pytest.approx(later)


def test_an_asian_and_lookbacks_that_expire_within_the_horizon_settle(risk, file):
    book = "underlying,payoff,strike,monitoring,extreme,fixings_done,average_so_far,steps\n"
    book += "AAA,asian,98,,,6,99,4\nBBB,lookback,,continuous,97,,,\n"
    book += "CCC,lookback,,continuous,,,,\n"
    result = risk(
        book, type="call", maturity=8 / 252, horizon_days=10, table_paths=1024, **PAST.flags(file)
    )
    average = (6 * 99 + 100 * PAST.way("AAA", 10)[:, 1:8:2].sum(1)) / 10
    closes = 100 * PAST.way("BBB", 10)[:, :8]
    paid = np.maximum(average - 98, 0) + closes[:, -1] - np.minimum(closes.min(1), 97)
    closes = 100 * PAST.way("CCC", 10)[:, :8]
    paid += closes[:, -1] - np.minimum(closes.min(1), 100)
    assert result["value"] - np.array(result["losses"]) == pytest.approx(paid)


def test_daily_dates_take_every_close_across_weekends(risk, file):
    terms = {"type": "call", "payoff": "asian", "strike": 90, "frequency": "daily"}
    terms |= {"valuation_date": "2027-01-15", "expiry": "2027-01-29", "table_paths": 1024}
    result = risk("underlying\nAAA\n", horizon_days=10, **terms, **PAST.flags(file))
    paid = np.maximum(100 * PAST.way("AAA", 10).mean(1) - 90, 0)
    assert result["value"] - np.array(result["losses"]) == pytest.approx(paid)


@pytest.mark.parametrize("rebate", [None, 1e-9])
def test_a_barrier_on_dates_does_not_look_at_the_horizon(risk, file, rebate):
    terms = {"type": "call", "payoff": "barrier", "monitoring": "discrete", "strike": 100}
    terms |= {"barrier_type": "down-out", "barrier": 99, "maturity": 1, "steps": 1}
    result = risk("underlying\nAAA\n", rebate=rebate, table_paths=8192, **terms, **PAST.flags(file))
    spots, vols = 100 * PAST.growth("AAA", 1), 0.25 * PAST.vol_ratio("AAA", 1)
    later = european(1, spots, 100, 251 / 252, RATE, vols)
    assert_tail_within(0.005, result, european(1, 100, 100, 1, RATE, 0.25) - later)


def test_a_contracts_time_counts_from_the_real_today(risk, file):
    file("clock.contract", "on dates:\n    pay time\n")
    book = "underlying,contract,maturity,dates\nAAA,clock.contract,1,0.01;0.5;1\n"
    result = risk(book, rate=0, horizon_days=10, factor_vol=0.2, paths=100, table_paths=1024)
    assert result["value"] == pytest.approx(1.51)
    assert result["losses"] == pytest.approx(np.zeros(100), abs=1e-9)


def test_a_bought_option_never_loses_more_than_its_value(risk, file):
    terms = {"type": "put", "exercise": "american", "strike": 100, "maturity": 2, "paths": 20_000}
    result = risk("underlying\nAAA\n", factors=file("f.csv", FACTORS), horizon_days=252, **terms)
    assert 0.99 * result["value"] < result["loss"]["max"] <= result["value"]


def test_a_straight_way_is_warned_of(risk):
    terms = {"type": "call", "payoff": "asian", "strike": 100, "maturity": 0.1, "steps": 5}
    fields = terms | {"factor_vol": 0.2, "paths": 1000, "table_paths": 1024}

    def warns(days):
        found = risk("underlying\nAAA\n", horizon_days=days, **fields)["warnings"]
        return any("straight line" in warning for warning in found)

    assert warns(10)
    assert not warns(2)


def test_what_batch_warns_of_in_a_simulation_risk_and_stress_do_too(file):
    book = file("book.csv", "id,underlying,maturity\nT1,AAA,1\nT2,AAA,0.5\n")
    terms = NOTE | {"coupon": 2, "steps": 2, "rate": RATE, "market": file("market.csv", MARKET)}
    for command, own in [
        ("risk", {"factor_vol": 0.2, "table_paths": 1024}),
        ("stress", {"spot_shocks": "-5%,5%"}),
    ]:
        result = result_of(
            run([command, str(book), *flags(**terms | own, paths=4096, format="json")])
        )
        [warning] = [text for text in result["warnings"] if "coupon is 2, which is 200%" in text]
        assert warning.endswith("' today, and 1 more of this kind)")


MIXED = "id,underlying,underlyings,payoff,type,exercise,strike,maturity,steps,quantity\n"
ROWS = [
    "a,AAA,,vanilla,put,american,100,1,,7",
    "b,BBB,,asian,call,,100,1,4,-3",
    "c,,AAA;CCC,worst-of,put,,100,1,,5",
]


@pytest.fixture
def mixed(risk, file):
    def call(rows, **fields):
        usual = {"factors": file("factors.csv", FACTORS), "paths": 20_000, "table_paths": 1024}
        return risk(
            MIXED + "\n".join(rows), **usual | {"correlation": 0.5, "scenarios": None} | fields
        )

    return call


def test_a_trade_and_its_opposite_lose_nothing(mixed):
    opposites = [f"not-{row.rpartition(',')[0]},{-int(row.rpartition(',')[2])}" for row in ROWS]
    result = mixed(ROWS + opposites)
    assert (result["loss"]["min"], result["loss"]["max"], result["table_error"]) == (0, 0, 0)
    assert not any("full revaluation" in warning for warning in result["warnings"])


def test_tables_have_the_same_bits_on_ranks_and_after_a_checkpoint(mixed, tmp_path):
    expected = numbers_of(mixed(ROWS, by="payoff"))
    assert numbers_of(mixed(ROWS, by="payoff", ranks=2)) == expected
    assert mixed(ROWS[::-1], threads=1)["full_digest"] == expected["full_digest"]
    saved = {"by": "payoff", "checkpoint": tmp_path / "run"}
    assert not mixed(ROWS, code=3, time_limit=1e-6, **saved)["complete"]
    assert numbers_of(mixed(ROWS, **saved)) == expected


def test_a_table_that_is_too_rough_says_so(mixed):
    result = mixed(["d,,AAA;BBB;CCC,worst-of,call,,130,0.3,,1"], table_paths=1024)
    assert result["table_error"] > 0.02 * result["tails"][0]["es"]
    assert any("full revaluation" in warning for warning in result["warnings"])
