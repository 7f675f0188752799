"""optmc calibrate."""

import re
import shlex
from pathlib import Path

import pytest
from program import error_of, flags, result_of, run

ROOT = Path(__file__).parents[2]
HESTON = ROOT / "tests" / "data" / "heston"
TERMS = {"v0": 0.034, "kappa": 1.83, "theta": 0.0541, "xi": 0.54, "rho": -0.66}
TODAY = "2027-01-15"
TWO = "underlying,maturity,strike,vol\n" + "".join(
    f"{name},{years},{strike},{vol}\n"
    for name, vols in (("A", (0.22, 0.2, 0.19)), ("B", (0.2, 0.3, 0.2)))
    for years in (1, 2)
    for strike, vol in zip((90, 100, 110), vols, strict=True)
)


def test_it_recovers_a_known_model_in_a_market_file_that_price_and_batch_read(tmp_path):
    fitted = tmp_path / "fitted.csv"
    words = flags(model="heston", vols=HESTON / "vols.csv", market=HESTON, valuation_date=TODAY)
    done = run(["calibrate", *words, "--output", str(fitted)])
    assert done.returncode == 0
    assert re.search(r"HEST: 150 quotes, .* vol points", done.stderr)
    assert "warning" not in done.stderr

    market = flags(market=fitted, curves=HESTON / "curves.csv", valuation_date=TODAY)
    call = flags(underlying="HEST", type="call", strike=30, maturity=1, paths=2000, format="json")
    priced = result_of(run(["price", *market, *call]))
    assert {name: priced["input"][name] for name in TERMS} == pytest.approx(TERMS, rel=1e-5)
    assert (priced["input"]["spot"], priced["input"]["dividend"]) == (29.21, 0.0227)
    book = result_of(run(["batch", "-", *market, *call], input="quantity\n2\n"))
    assert book["positions"][0]["price"] == priced["price"]
    assert priced["warnings"] == book["warnings"] == book["unread_market_columns"] == []


def test_each_underlying_has_its_errors_in_vol_points_and_a_poor_fit_warns(tmp_path):
    (tmp_path / "market.csv").write_text("underlying,spot\nB,100\nA,101\nC,7\n")
    words = flags(vols="-", market=tmp_path / "market.csv", rate=0.01, format="json")
    result = result_of(run(["calibrate", *words], input=TWO))
    smile, frown = result["underlyings"]
    assert (smile["underlying"], smile["spot"], smile["rate"]) == ("A", 101, 0.01)
    errors = [100 * (quote["fitted_vol"] - quote["vol"]) for quote in frown["quotes"]]
    assert frown["max_error"] == pytest.approx(max(map(abs, errors)))
    assert frown["rms_error"] == pytest.approx((sum(error**2 for error in errors) / 6) ** 0.5)
    assert smile["rms_error"] < 1 < frown["rms_error"]
    [warning] = result["warnings"]
    assert "'B'" in warning


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": "merton"}, "--model: 'merton' is not allowed: use heston"),
        ({"vols": None}, "--vols: missing"),
        ({"underlying": None}, "--spot: one spot cannot serve the 2 underlyings"),
        ({"underlying": "Z"}, "has no quote for 'Z'"),
        ({"rate": None}, "--rate: missing"),
    ],
)
def test_bad_input_names_its_cause(changes, words):
    fields = {"vols": "-", "underlying": "A", "spot": 100, "rate": 0.01} | changes
    assert words in error_of(run(["calibrate", *flags(**fields)], input=TWO))


def test_the_example_in_the_help_runs_cleanly():
    example = re.search(r"Example:\n(.*?)\n\n", run(["calibrate", "-h"]).stdout, re.DOTALL)[1]
    done = run(shlex.split(example.replace("\\\n", ""))[1:], cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"^ACME .* 20 ", done.stdout, re.M)
