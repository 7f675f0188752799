"""optmc implied."""

import csv
import io
import math
import re
import shlex
from pathlib import Path
from statistics import NormalDist

import pytest
from program import BASE_PRICE, error_of, flags, result_of, run

ROOT = Path(__file__).parents[2]
FLAT = flags(spot=100, rate=0.05, maturity=1)
BOOK = f"""id,type,strike,premium,vol,payoff,desk
fair,call,100,{BASE_PRICE},n/a,vanilla,=1+1
low,call,50,40,0.3,vanilla,b
high,put,100,100,0.3,vanilla,c
bare,put,100,,0.3,vanilla,d
binary,call,100,0.5,0.3,digital,e
shares,stock,,100,,,f
"""


def black_put(forward, strike, deviation, discount):
    d = math.log(forward / strike) / deviation + deviation / 2
    return discount * (strike * NormalDist().cdf(deviation - d) - forward * NormalDist().cdf(-d))


def test_each_row_has_a_vol_or_a_reason_and_the_vol_column_plays_no_part():
    result = result_of(run(["implied", "-", *FLAT, "--format", "json"], input=BOOK))
    fair, *others = result["positions"]
    assert (fair["implied_vol"], fair["reason"]) == (pytest.approx(0.2, abs=1e-10), None)
    assert [row["implied_vol"] for row in others] == [None] * 5
    words = ["intrinsic", "premium", "no premium", "vanilla", "not an option"]
    assert all(word in row["reason"] for word, row in zip(words, others, strict=True))
    assert (result["without_vol"], result["complete"]) == (5, True)


def test_a_bad_row_refuses_the_book_unless_it_is_skipped():
    book = BOOK + "wrong,call,abc,3,,vanilla,g\n"
    refused = run(["implied", "-", *FLAT], input=book)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "line 8" in refused.stderr

    done = run(
        ["implied", "-", *FLAT, *flags(keep_going=True, keep_columns="desk", format="csv")],
        input=book,
    )
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert done.returncode == 3
    assert float(rows[0]["implied_vol"]) == pytest.approx(0.2, abs=1e-10)
    assert [row["desk"] for row in rows] == ["'=1+1", *"bcdefg"]
    assert (rows[-1]["implied_vol"], rows[-1]["reason"]) == ("", "")
    assert "'abc'" in rows[-1]["error"]


def test_it_follows_the_curve_and_the_escrowed_dividends_of_a_folder(tmp_path):
    (tmp_path / "market.csv").write_text("underlying,spot,dividend,vol\nA,50,1%,0.5\n")
    (tmp_path / "curves.csv").write_text("maturity,rate\n1,2%\n2,4%\n")
    (tmp_path / "dividends.csv").write_text("underlying,maturity,amount\nA,0.5,2\nA,3,2\n")
    (tmp_path / "vols.csv").write_text("underlying,maturity,strike,vol\nA,1,50,0.1\n")
    forward = (50 - 2 * math.exp(-0.005)) * math.exp(0.06)
    premium = f"{black_put(forward, 55, 0.35 * math.sqrt(2), math.exp(-0.08)):.14f}"
    book = "underlying;type;strike;maturity;Mid;dividend_model\n" + "".join(
        f"A;put;55;2;{premium.replace('.', ',')};{model}\n" for model in ("escrowed", "spot")
    )
    words = flags(market=tmp_path, column="premium=Mid", format="json")
    result = result_of(run(["implied", "-", *words], input=book))
    escrowed, dropped = result["positions"]
    assert escrowed["implied_vol"] == pytest.approx(0.35, abs=1e-10)
    assert "dividend model spot" in dropped["reason"]
    assert result["warnings"] == []


def test_a_book_with_no_premium_is_refused():
    done = run(["implied", "-", *FLAT, "--quiet"], input="type,strike\ncall,100\n")
    assert "--column premium=HEADER" in error_of(done)


def test_the_example_in_the_help_runs_cleanly():
    example = re.search(r"Example:\n(.*?)\n\n", run(["implied", "-h"]).stdout, re.DOTALL)[1]
    done = run(shlex.split(example.replace("\\\n", ""))[1:], cwd=ROOT)
    assert done.returncode == 0
    assert "warning" not in done.stderr
    assert "A vol was found for 10 of 11 positions." in done.stdout


def early_vanillas():
    """The rows of tests/data/exercise that have a formula, and the flags of their market."""
    folder = ROOT / "tests/data/exercise"
    with (folder / "book.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not row["model"] and not row["payoff"]]
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return rows, text.getvalue(), flags(market=folder, valuation_date="2027-01-15", format="json")


def test_early_exercise_by_formula_has_the_reference_prices_and_greeks():
    rows, book, market = early_vanillas()
    result = result_of(run(["batch", "-", *market, "--method", "formula", "--greeks"], input=book))
    for row, found in zip(rows, result["positions"], strict=True):
        strike = float(row["strike"])
        delta, gamma = (found["greeks"][name]["closed_form"] for name in ("delta", "gamma"))
        assert found["closed_form"] == pytest.approx(float(row["ref_price"]), abs=2e-5 * strike)
        assert delta == pytest.approx(float(row["ref_delta"]), abs=2e-4)
        assert gamma == pytest.approx(float(row["ref_gamma"]), rel=2e-3)


def test_the_reference_prices_of_early_exercise_give_their_vols():
    rows, book, market = early_vanillas()
    with (ROOT / "tests/data/exercise/market.csv").open() as file:
        vols = {row["underlying"]: row["vol"] for row in csv.DictReader(file)}
    result = result_of(run(["implied", "-", *market, "--column", "premium=ref_price"], input=book))
    for row, found in zip(rows, result["positions"], strict=True):
        if row["id"].endswith("at-once"):
            assert found["implied_vol"] is None
            assert "is the exercise value" in found["reason"]
        else:
            assert found["implied_vol"] == pytest.approx(float(vols[row["underlying"]]), abs=2e-5)
