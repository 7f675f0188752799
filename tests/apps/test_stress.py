"""optmc stress: its losses against NumPy's, its named scenarios, and what it refuses."""

import csv
import io
import itertools
import math

import numpy as np
import pytest
from program import error_of, flags, numbers_of, result_of, run
from valuations import american, down_and_out_call, european

MARKET = "underlying,spot,vol,currency\nAAA,100,25%,USD\nBBB,50,30%,EUR\nEURUSD,1.2,,USD\n"
HEAD = "desk,underlying,type,payoff,exercise,barrier_type,barrier,monitoring,"
HEAD += "strike,maturity,quantity\n"
CALL = "flow,BBB,call,vanilla,,,,,55,0.5,-2000\n"
STOCK = "flow,AAA,stock,,,,,,,,300\n"
KNOCK_OUT = "exotic,AAA,call,barrier,,down-out,85,continuous,100,1,500\n"
GRID = {"spot_shocks": "-20%,0,0.1", "vol_shocks": "-5%,0,10%", "rate_shocks": "0,100bp"}
SHOCKS = list(itertools.product([-0.2, 0, 0.1], [-0.05, 0, 0.1], [0, 0.01]))


@pytest.fixture
def words(file):
    def make(book, **fields):
        usual = {"market": file("market.csv", MARKET), "rate": 0.04, "format": "json"}
        return ["stress", str(file("book.csv", book)), *flags(**usual | fields)]

    return make


def call_value(spot=0, vol=0, rate=0):
    return -2000 * european(1, 50 * (1 + spot), 55, 0.5, 0.04 + rate, 0.3 + vol)


def exotic_value(spot=0, vol=0, rate=0):
    return 500 * down_and_out_call(100 * (1 + spot), 100, 85, 1, 0.04 + rate, 0.25 + vol)


def test_a_grid_equals_numpy(words):
    fields = GRID | {"report_currency": "USD", "by": "desk"}
    result = result_of(run(words(HEAD + CALL + STOCK + KNOCK_OUT, **fields)))

    def value(*shocks):
        return 1.2 * call_value(*shocks) + 30_000 * (1 + shocks[0]) + exotic_value(*shocks)

    assert result["value"] == pytest.approx(value(0))
    assert [(one["spot"], one["vol"], one["rate"]) for one in result["scenarios"]] == SHOCKS
    for k, (one, shocks) in enumerate(zip(result["scenarios"], SHOCKS, strict=True)):
        assert one["loss"] == pytest.approx(value(0) - value(*shocks), abs=1e-8)
        assert one["std_error"] == 0
        assert sum(row["losses"][k] for row in result["positions"]) == pytest.approx(one["loss"])
        own = result["groups"][1]["scenarios"][k]["loss"]
        assert own == pytest.approx(exotic_value() - exotic_value(*shocks), abs=1e-8)

    rows = csv.DictReader(
        io.StringIO(run(words(HEAD + CALL + STOCK + KNOCK_OUT, **fields, format="csv")).stdout)
    )
    assert [float(row["loss"]) for row in rows] == [one["loss"] for one in result["scenarios"]]


def test_an_american_takes_its_formula_and_a_curve_moves_as_a_whole(words, file):
    book = HEAD + "flow,AAA,put,vanilla,american,,,,105,1,1\n"
    curve = {"rate": None, "curves": file("curves.csv", "maturity,rate\n0.5,4%\n2,4%\n")}
    result = result_of(run(words(book, **GRID, **curve)))
    for one, (spot, vol, rate) in zip(result["scenarios"], SHOCKS, strict=True):
        [later] = american(-1, 100 * (1 + spot), 105, 1, 0.04 + rate, 0.25 + vol)
        assert result["value"] - one["loss"] == pytest.approx(later, abs=0.004)


def test_a_simulated_loss_has_the_error_of_a_difference_on_common_paths(words, file):
    file("call.contract", "on expiry:\n    pay max(spot - initial, 0)\n")
    book = "underlying,contract,maturity\nAAA,call.contract,1\n"
    scores = []
    for seed in range(1, 13):
        result = result_of(run(words(book, spot_shocks="-1%,0", paths=8192, seed=seed)))
        moved, still = result["scenarios"]
        assert (still["loss"], still["std_error"]) == (0, 0)
        assert moved["std_error"] < result["std_error"] / 10
        expected = european(1, 100, 100, 1, 0.04, 0.25) - european(1, 99, 100, 1, 0.04, 0.25)
        scores.append((moved["loss"] - expected) / moved["std_error"])
    assert abs(np.mean(scores)) < 4 / math.sqrt(12)
    assert 0.4 < np.std(scores) < 1.8
    assert numbers_of(
        result_of(run(words(book, spot_shocks="-1%,0", paths=8192, seed=12), 2))
    ) == numbers_of(result)


def test_a_named_underlying_overrides_the_star_and_only_a_name_moves_an_exchange_rate(words, file):
    shocks = "Scenario,Underlying,Spot (%),Vol\nfall,*,-10,500bp\nfall,bbb,-30,\n"
    shocks += "euro,EURUSD,-25,\neuro,ZZZ,1,\n"
    fields = {"shocks": file("shocks.csv", shocks), "report_currency": "USD"}
    result = result_of(run(words(HEAD + CALL + KNOCK_OUT, **fields)))
    fall, euro = result["scenarios"]
    assert (fall["name"], fall["spot"], fall["vol"], euro["spot"]) == ("fall", -0.1, 0.05, None)
    assert fall["loss"] == pytest.approx(
        1.2 * (call_value() - call_value(-0.3)) + exotic_value() - exotic_value(-0.1, 0.05)
    )
    assert euro["loss"] == pytest.approx(0.3 * call_value())
    warning = result["warnings"][-1]
    assert "line 5" in warning
    assert "no such underlying" in warning


def test_a_new_lookback_keeps_todays_spot_as_its_low(words):
    book = (
        "underlying,type,payoff,monitoring,maturity,vol\nAAA,call,lookback,continuous,0.01,0.1%\n"
    )
    up, down = result_of(run(words(book, spot_shocks="20%,-20%", rate=0, paths=4096)))["scenarios"]
    assert (up["loss"], down["loss"]) == pytest.approx((-20, 0), abs=0.02)


def test_a_seasoned_trade_that_expires_today_settles_at_the_shocked_spot(words):
    book = "underlying,type,payoff,strike,maturity,steps,fixings_done,average_so_far\n"
    result = result_of(
        run(words(book + "AAA,call,asian,90,0,1,4,100\n", spot_shocks="-20%", paths=4096))
    )
    assert result["scenarios"][0]["loss"] == pytest.approx(20 / 5)


def test_scenarios_whose_names_differ_only_in_case_are_warned_of(words, file):
    shocks = file("shocks.csv", "scenario,spot\nCrash,-9%\nCRASH,-8%\nmove -5%,-5%\nmove 5%,5%\n")
    result = result_of(run(words("underlying,type\nAAA,stock\n", rate=None, shocks=shocks)))
    [warning] = [text for text in result["warnings"] if "two scenarios" in text]
    assert "'Crash' and 'CRASH' are read as two scenarios" in warning


def test_a_vol_shock_that_is_a_share_of_a_spot_of_0_is_refused(words):
    book = "id,type,model,spot,strike,vol,maturity\nspread,call,bachelier,0,1,5,1\n"
    said = error_of(run(words(book, market=None, vol_shocks="10%", quiet=True)))
    assert "a vol shock is a share of the spot (position 'spread'" in said


def test_a_vol_stops_above_0_with_a_warning(words):
    result = result_of(run(words(HEAD + CALL, vol_shocks="-40%")))
    assert result["scenarios"][0]["loss"] == pytest.approx(call_value())
    assert "stops at 0.01%" in result["warnings"][-1]


@pytest.mark.parametrize(
    ("fields", "shocks", "said"),
    [
        ({}, None, "no shocks are given"),
        ({"spot_shocks": "-20,20"}, None, "--spot-shocks: '-20' is not allowed"),
        ({"spot_shocks": "-100%"}, None, "above -100%"),
        ({"rate_shocks": "1"}, None, "--rate-shocks: '1' is not allowed"),
        ({"vol_shocks": "5%,0.05"}, None, "given twice"),
        ({"vol_shocks": "5%"}, "scenario,spot\na,1%\n", "cannot be given with --shocks"),
        ({}, "scenario,spot\na,10\n", "line 2: column 'spot': '10' is not allowed"),
        ({}, "scenario,spot\na,1%\na,2%\n", "line 3: 'a' has a second row for '*'"),
        ({}, "scenario,spot\na,N/A\n", "'N/A' is not allowed"),
        ({}, "scenario,underlying\na,AAA\n", "one or more of spot, vol and rate"),
    ],
)
def test_bad_shocks_are_named(words, file, fields, shocks, said):
    table = {"shocks": file("shocks.csv", shocks)} if shocks else {}
    assert said in error_of(run(words(HEAD + CALL, quiet=True, **fields, **table)))


def test_the_report_has_a_heat_map_and_keeps_text_as_text(words, tmp_path):
    page = tmp_path / "stress.html"
    result = result_of(run(words(HEAD + CALL, report=page, title="<b>Desk</b>", **GRID)))
    html = page.read_text()
    assert "<h1>&lt;b&gt;Desk&lt;/b&gt;</h1>" in html
    assert html.count('<table class="heat">') == 2
    assert html.count('style="background') == len(SHOCKS)
    assert f"{max(one['loss'] for one in result['scenarios']):,.2f}" in html
    assert "short 2,000 call 55 on BBB" in html
