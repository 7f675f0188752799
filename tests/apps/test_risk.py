"""optmc risk: its figures against outside ones, its files, and what it refuses."""

import csv
import io
import json
import math
import re
import resource
import shlex
from pathlib import Path

import numpy as np
import pytest
from program import ENDLESS, error_of, flags, numbers_of, result_of, run

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "tests" / "data" / "reference" / "risk"
BOOK, FACTORS = REFERENCE / "book.csv", REFERENCE / "factors.csv"
NAMES = ["AAA", "BBB", "CCC"]


def words(book=BOOK, **changes):
    usual = {"factors": FACTORS, "paths": 2000, "format": "json"}
    return ["risk", str(book), *flags(**usual | changes)]


def risk(book=BOOK, ranks=None, code=0, **changes):
    return result_of(run(words(book, **changes), ranks), code)


def refusal(book=BOOK, **changes):
    return error_of(run(words(book, quiet=True, **changes)))


def replaying(history):
    return {"factors": None, "paths": None, "history": history, "method": "historical"}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def stocks(*names):
    return "underlying,type,spot,quantity\n" + "".join(
        f"{name},stock,100,10000\n" for name in names
    )


def matrix(names, correlation):
    rows = [[a, "0.2", *("1" if a == b else str(correlation) for b in names)] for a in names]
    return "\n".join(map(",".join, [["underlying", "vol", *names], *rows]))


def var_error(tail):
    low, high = tail["var_interval"]
    return (high - low) / (2 * 1.96)


def position_losses(moves, days):
    """Of the reference book by the Black-Scholes formula, a row for each row of simple returns."""
    normal = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)

    def value(row, growth, years):
        spot, strike, maturity, rate, dividend, vol, quantity = map(float, [*row.values()][3:])
        sign, left = 1 if row["type"] == "call" else -1, maturity - years
        share, cash = spot * growth * math.exp(-dividend * left), strike * math.exp(-rate * left)
        spread = vol * math.sqrt(left)
        d1 = np.log(share / cash) / spread + spread / 2
        return quantity * sign * (share * normal(sign * d1) - cash * normal(sign * (d1 - spread)))

    return np.column_stack(
        [
            value(row, 1, 0) - value(row, 1 + moves[:, NAMES.index(row["underlying"])], days / 252)
            for row in rows_of(BOOK.read_text())
        ]
    )


def tail_weights(losses, percent):
    """The quantile, and each scenario's weight in the mean of the worst."""
    order = np.argsort(losses)
    ranks = np.arange(1, len(losses) + 1)
    weights = np.empty(len(losses))
    weights[order] = np.clip(ranks - len(losses) * percent / 100, 0, 1)
    return losses[order[-(-len(losses) * percent // 100) - 1]], weights / weights.sum()


@pytest.fixture(scope="module")
def closes():
    shocks = np.random.default_rng(5).standard_normal((131, 3)) @ [[2, 1, -1], [0, 3, 1], [0, 0, 2]]
    return np.round(50 * np.exp(np.cumsum(shocks / 100, axis=0)), 2)


@pytest.fixture
def history(file, closes):
    """The newest first, with the columns out of order and gaps in one that the book lacks."""
    dates = np.busday_offset("2026-01-05", range(len(closes)))
    lines = [f"{day},{c},,{a},{b}" for day, (a, b, c) in zip(dates, closes, strict=True)]
    return file("history.csv", "\n".join(["date,CCC,ZZZ,AAA,BBB", *reversed(lines)]))


@pytest.mark.parametrize("days", [1, 10])
def test_the_reference_book_is_within_four_standard_errors(days):
    expected = json.loads((REFERENCE / "expected.json").read_text())
    result = risk(horizon_days=days, confidence="95%,99%", paths=200_000)
    assert result["value"] == pytest.approx(expected["value_today"], abs=1e-6)
    rows = [row for row in expected["results"] if row["horizon_days"] == days]
    for tail, row in zip(result["tails"], rows, strict=True):
        assert tail["confidence"] == row["level"]
        assert abs(tail["var"] - row["var"]) < 4 * math.hypot(var_error(tail), row["var_stderr"])
        assert abs(tail["es"] - row["es"]) < 4 * math.hypot(tail["es_std_error"], row["es_stderr"])


@pytest.mark.parametrize(
    ("days", "var", "es"), [(1, 28_960.95, 29_092.11), (10, 89_241.55, 89_573.38)]
)
def test_a_million_of_stock_has_the_lognormal_tail(file, days, var, es):
    book = file("book.csv", "type,spot,quantity\nstock,100,10000\n")
    changes = {"factors": None, "factor_vol": "20%", "confidence": "0.99,0.975", "paths": 200_000}
    first, second = risk(book, horizon_days=days, **changes)["tails"]
    assert abs(first["var"] - var) < 4 * var_error(first)
    assert abs(second["es"] - es) < 4 * second["es_std_error"]
    assert [part["id"] for part in second["contributions"]] == ["line 2"]


def test_an_impossible_matrix_is_refused_with_its_smallest_eigenvalue(file):
    book, factors = file("book.csv", stocks(*"ABCDE")), file("f.csv", matrix("ABCDE", -0.5))
    assert re.search(r"eigenvalue.* -1\b", refusal(book, factors=factors))


def test_perfectly_correlated_underlyings_move_as_one(file):
    result = risk(file("book.csv", stocks(*"AB")), factors=file("f.csv", matrix("AB", 1)))
    assert len(result["worst"]) == 10
    for scenario in result["worst"]:
        assert scenario["moves"]["A"] == pytest.approx(scenario["moves"]["B"], rel=1e-12)


def test_a_position_and_its_opposite_risk_nothing(file):
    book = file("book.csv", "type,strike,quantity\ncall,105,7\ncall,105,-7\n")
    result = risk(book, factors=None, factor_vol=0.3, spot=100, maturity=1, rate=0.05, vol=0.2)
    [tail] = result["tails"]
    assert [result["value"], tail["var"], tail["es"], *result["loss"].values()] == [0] * 7


def test_the_tails_are_those_of_a_sort_of_the_scenario_file(tmp_path):
    result = risk(paths=20_011, confidence="95%,99%", scenarios=tmp_path / "scenarios.csv")
    rows = rows_of((tmp_path / "scenarios.csv").read_text())
    assert [int(row["scenario"]) for row in rows] == list(range(20_011))
    losses = np.array([float(row["loss"]) for row in rows])
    assert (losses.min(), losses.max()) == (result["loss"]["min"], result["loss"]["max"])
    for tail, percent in zip(result["tails"], [95, 99], strict=True):
        var, weights = tail_weights(losses, percent)
        assert tail["var"] == var
        assert tail["es"] == pytest.approx(weights @ losses, rel=1e-9)
        for parts in (tail["contributions"], tail["underlying_contributions"]):
            assert math.fsum(part["es"] for part in parts) == pytest.approx(tail["es"], rel=1e-9)
    worst = result["worst"]
    assert [(s["scenario"], s["loss"]) for s in worst] == [
        (number, losses[number]) for number in np.argsort(-losses)[:10]
    ]
    moves = np.array([[s["moves"][name] for name in NAMES] for s in worst])
    assert [s["loss"] for s in worst] == pytest.approx(position_losses(moves, 1).sum(1), rel=1e-9)


@pytest.mark.parametrize("days", [1, 10])
def test_a_replayed_history_equals_a_numpy_calculation(history, closes, days, tmp_path):
    scenarios = tmp_path / "scenarios.csv"
    result = risk(**replaying(history), horizon_days=days, scenarios=scenarios)
    by_position = position_losses(closes[days:] / closes[:-days] - 1, days)
    losses = by_position.sum(1)
    var, weights = tail_weights(losses, 95)
    [tail] = result["tails"]
    assert result["paths"] == len(closes) - days
    assert [tail["var"], tail["es"]] == pytest.approx([var, weights @ losses], rel=1e-9)
    for key, expected in [
        ("contributions", weights @ by_position),
        ("underlying_contributions", (weights @ by_position).reshape(3, 4).sum(1)),
    ]:
        assert [part["es"] for part in tail[key]] == pytest.approx(expected, abs=1e-9 * tail["es"])
    rows = rows_of(scenarios.read_text())
    assert [float(row["loss"]) for row in rows] == pytest.approx(losses, abs=1e-9 * tail["es"])
    start, end = np.busday_offset("2026-01-05", [losses.argmax(), losses.argmax() + days])
    for worst in (result["worst"][0], rows[losses.argmax()]):
        assert (worst["start"], worst["end"]) == (str(start), str(end))


def test_factors_estimated_from_a_history_equal_numpys(history, closes):
    returns = np.diff(np.log(closes), axis=0)
    used = risk(factors=None, history=history)["input"]["underlyings"]
    assert [(factor["underlying"], factor["drift"]) for factor in used] == [(n, 0) for n in NAMES]
    vols = returns.std(0, ddof=1) * math.sqrt(252)
    assert [factor["vol"] for factor in used] == pytest.approx(vols, rel=1e-12)
    correlations = np.array([factor["correlations"] for factor in used])
    assert correlations == pytest.approx(np.corrcoef(returns.T), abs=1e-12)


def test_an_estimate_from_few_days_warns_and_a_horizon_past_them_is_refused(file, history):
    short = file("short.csv", "\n".join(history.read_text().splitlines()[:11]))
    assert "only 10 days of prices" in risk(factors=None, history=short)["warnings"][0]
    assert "takes at least 11" in refusal(**replaying(short), horizon_days=10)


def test_ranks_give_the_same_numbers_and_scenarios(history, tmp_path):
    for changes in ({"paths": 20_000}, replaying(history)):
        alone = risk(**changes, scenarios=tmp_path / "alone.csv")
        shared = risk(**changes, scenarios=tmp_path / "shared.csv", ranks=3)
        assert shared["run"]["ranks"] == 3
        assert numbers_of(shared) == numbers_of(alone)
        assert (tmp_path / "shared.csv").read_text() == (tmp_path / "alone.csv").read_text()


def test_a_finished_checkpoint_gives_the_same_result_and_every_scenario(tmp_path):
    first = risk(checkpoint=tmp_path / "run.ckpt")
    again = risk(checkpoint=tmp_path / "run.ckpt", scenarios=tmp_path / "scenarios.csv")
    assert again["run"]["resumed_paths"] == 2000
    assert numbers_of(again) == numbers_of(first)
    assert len(rows_of((tmp_path / "scenarios.csv").read_text())) == 2000


def test_a_stopped_run_is_partial_and_leaves_no_scenario_file(tmp_path):
    result = risk(code=3, paths=ENDLESS, time_limit=0.01, scenarios=tmp_path / "scenarios.csv")
    assert not result["complete"]
    assert result["tails"][0]["contributions"] is None
    assert any("scenarios is not written" in warning for warning in result["warnings"])
    assert not list(tmp_path.iterdir())


def test_a_failed_write_of_the_scenarios_fails_the_run_but_keeps_its_result(file, tmp_path):
    old = file("scenarios.csv", "old")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = run(words(paths=5000, scenarios=old), preexec_fn=limit_files)
    assert result_of(done, 1)["paths"] == 5000
    assert "cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("field", ["scenarios", "report", "output"])
def test_no_output_replaces_an_input(file, field):
    factors = file("factors.csv", FACTORS.read_text())
    assert "is also the factors file" in refusal(factors=factors, **{field: factors})
    assert factors.read_text() == FACTORS.read_text()


def test_a_row_that_cannot_be_moved_is_refused_by_name_or_skipped(file):
    book = file("book.csv", "id,type,model,spot\nplain,call,,\nspread,call,bachelier,-3\n")
    terms = {"spot": 100, "strike": 100, "maturity": 1, "rate": 0.05, "vol": 0.2}
    changes = terms | {"factors": None, "factor_vol": 0.2}
    done = run(words(book, **changes))
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(r"line 3: 'spread'.*spot.*lognormal", done.stderr)
    result = risk(book, code=3, keep_going=True, **changes)
    assert not result["complete"]
    assert result["value"] == pytest.approx(10.450583572, abs=1e-9)
    assert [error["line"] for error in result["errors"]] == [3]
    rows = rows_of(run(words(book, keep_going=True, format="csv", **changes)).stdout)
    assert [(row["id"], bool(row["error"])) for row in rows[2:]] == [("plain", 0), ("spread", 1)]


def test_the_csv_has_the_numbers_of_the_json():
    result = risk(confidence="97.5%")
    [tail] = result["tails"]
    whole, *parts = rows_of(run(words(confidence="97.5%", format="csv")).stdout)
    assert (float(whole["var_97.5"]), float(whole["es_97.5"])) == (tail["var"], tail["es"])
    assert whole["digest"] == result["digest"]
    assert [
        (row["part"], row["id"] or row["underlying"], float(row["es_97.5"])) for row in parts
    ] == [
        *(("underlying", *part.values()) for part in tail["underlying_contributions"]),
        *(("position", *part.values()) for part in tail["contributions"]),
    ]


def test_the_example_in_the_help_runs_cleanly_on_each_source_of_moves():
    example = re.search(r"Example:\n(.*?)\n\n", run(["risk", "-h"]).stdout, re.DOTALL)[1]
    simulated = example.replace("\\\n", "") + " --paths 2000"
    replayed = simulated.replace("factors", "history").replace("paths 2000", "method historical")
    replayed = replayed.replace(",99%", "")  # too far out for two years of prices
    for line, scenarios in [(simulated, "2,000 scenarios"), (replayed, "491 scenarios")]:
        done = run(shlex.split(line)[1:], cwd=ROOT)
        assert done.returncode == 0
        assert "warning" not in done.stderr
        assert max(map(len, done.stdout.splitlines())) <= 80
        for part in ("9 positions on 4 underlyings", "10 trading days", "collar-put", scenarios):
            assert part in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"factors": None}, "give --factors FILE, --history FILE"),
        ({"factor_vol": 0.2}, "--factor-vol: cannot be given with --factors"),
        ({"factors": None, "factor_vol": 0.2}, "this one is on 'AAA', 'BBB', 'CCC'"),
        ({"method": "historical"}, "give --history FILE in place of --factors"),
        (replaying("h.csv") | {"paths": 9}, "--paths: '9' would not be used"),
        (replaying("h.csv") | {"seed": 2}, "--seed: '2' would not be used"),
        ({"greeks": True}, "'--greeks' is not a flag of 'optmc risk'"),
        ({"generator": "sobol"}, "--generator: sobol"),
        ({"scenarios": "-"}, "--scenarios: standard output has the result"),
    ],
)
def test_a_flag_with_no_use_is_refused(changes, message):
    assert message in refusal(**changes)


def test_a_book_is_refused_for_an_underlying_with_no_factor_or_two_spots(file):
    assert "no row for the book's underlying 'DDD'" in refusal(file("a.csv", stocks("AAA", "DDD")))
    book = file("b.csv", stocks("AAA") + "AAA,stock,101,5\n")
    assert "line 3: 'AAA' has two spots, 101 here and 100 on line 2" in refusal(book)


def test_a_factor_vol_in_points_is_refused_unless_its_unit_is_given(file):
    book = file("book.csv", stocks("AAA"))
    assert "--factor-vol: 20 means 2000% a year" in refusal(book, factors=None, factor_vol=20)
    result = risk(book, factors=None, factor_vol=20, vol_unit="percent")
    assert (result["input"]["factor_vol"], result["warnings"]) == (0.2, [])
