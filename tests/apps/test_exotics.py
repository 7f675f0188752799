"""Path payoffs, the three further models and the sampling methods, through the program."""

import csv
import math
import re
from pathlib import Path

import pytest
from program import BASE_PRICE, error_of, flags, job, numbers_of, price, result_of, run

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "exotics.csv"

ASIAN = {"payoff": "asian", "steps": 12}
BARRIER = {"payoff": "barrier", "barrier": 95, "barrier_type": "down-out"}
LOOKBACK = {"payoff": "lookback", "strike": None, "monitoring": "continuous"}
HESTON = {"model": "heston", "vol": None, "v0": 0.04, "kappa": 0.5, "theta": 0.04, "xi": 1}
HESTON |= {"rho": 0.1}
MERTON = {"model": "merton", "jump_intensity": 2, "jump_mean": -0.1, "jump_vol": 0.15}
BACHELIER = {"model": "bachelier", "spot": -734.7, "strike": 120, "vol": 710}


def table(**changes):
    done = run(job(format=None, **changes))
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("terms", "exact"),
    [
        (BARRIER | {"monitoring": "continuous"}, 5.636258109),
        (HESTON | {"rate": 0}, 5.531208),
        (BACHELIER | {"maturity": 1.5, "rate": 0.038}, 70.6919998418),
    ],
)
def test_flags_reach_both_the_simulation_and_the_closed_form(terms, exact):
    result = price(**terms, paths=20_000)
    assert result["closed_form"] == pytest.approx(exact, abs=1e-6)
    assert result["price"] == pytest.approx(exact, abs=4 * result["std_error"])
    assert result["warnings"] == []


def test_what_has_no_formula_says_so():
    terms = BARRIER | {"monitoring": "discrete", "steps": 12, "paths": 20_000, "greeks": True}
    result = price(**terms)
    assert result["price"] == pytest.approx(7.8309, abs=4 * result["std_error"])
    assert result["closed_form"] is result["z_score"] is None
    assert result["greeks"]["delta"]["closed_form"] is None
    text = table(**terms)
    assert "Long down-out call, strike 100, barrier 95, watched on 12 dates" in text
    assert "Closed form none" in text


@pytest.mark.parametrize(
    ("terms", "absent"),
    [
        (LOOKBACK | HESTON | {"antithetic": True}, {"strike", "vol", "barrier", "jump_vol"}),
        (MERTON | BARRIER | {"monitoring": "discrete", "steps": 3}, {"v0", "rho"}),
        (BACHELIER | ASIAN | {"control_variate": True}, {"dividend", "monitoring"}),
    ],
)
def test_input_holds_the_fields_used_and_gives_the_result_again(terms, absent):
    result = price(**terms)
    given = {name: value for name, value in terms.items() if value is not None}
    assert given.items() <= result["input"].items()
    assert not absent & result["input"].keys()
    fields = result["input"] | {"confidence": "0.95"}
    again = result_of(run(["price", *flags(format="json", **fields)]))
    assert numbers_of(again) == numbers_of(result)


def test_the_control_variate_adjusts_the_price_and_not_the_payoffs():
    plain, adjusted = price(**ASIAN), price(**ASIAN, control_variate=True)
    assert adjusted["payoff"] == plain["payoff"]
    assert adjusted["price"] != plain["price"]
    assert adjusted["std_error"] < plain["std_error"] / 10


@pytest.mark.parametrize("method", [{"generator": "sobol"}, {"antithetic": True}])
def test_dependent_paths_have_a_price_interval_and_none_for_the_tails(method):
    result = price(**method, paths=4096)
    assert result["price"] == pytest.approx(BASE_PRICE, abs=4 * result["std_error"])
    assert result["price_interval"][0] < result["price"] < result["price_interval"][1]
    [tail] = result["tails"]
    assert tail["var_interval"] is tail["es_std_error"] is None
    text = table(**method, paths=4096)
    assert "the tails have no intervals" in text
    assert "too few paths" not in text


@pytest.mark.parametrize(
    ("terms", "part"),
    [
        ({"payoff": "asian"}, "--steps: missing"),
        (BARRIER, "--monitoring: missing: give continuous or discrete"),
        (BARRIER | {"monitoring": "discrete"}, "--steps: missing"),
        ({"barrier": 90}, "--barrier: '90' would not be used: the payoff is vanilla"),
        (LOOKBACK | {"strike": 90}, "--strike: '90' would not be used"),
        (HESTON | {"vol": 0.2}, "--vol: '0.2' would not be used: the model is heston"),
        ({"model": "heston", "vol": None}, "also missing: kappa, theta, xi, rho"),
        (HESTON | {"rho": -70}, "--rho: -70 is not allowed: use a correlation from -1 to 1"),
        (MERTON | {"vol": 20}, "write 20% or 0.2"),
        (MERTON | LOOKBACK, "--monitoring: continuous is not allowed under merton"),
        (BACHELIER | ASIAN | {"payoff": "asian-geometric"}, "not allowed under bachelier"),
        ({"spot": -3}, "--spot: -3 is not allowed: use a number above 0, or the model bachelier"),
        ({"antithetic": True, "paths": 1001}, "--paths: 1001 with antithetic"),
        ({"antithetic": True, "generator": "sobol"}, "sobol with antithetic"),
        (ASIAN | {"steps": 3668, "generator": "sobol"}, "sobol"),
    ],
)
def test_a_refusal_names_its_cause(terms, part):
    assert part in error_of(run(job(**terms)))


def test_a_percentage_is_suspect_under_bachelier():
    result = price(model="bachelier", vol="20%")
    assert result["closed_form"] == pytest.approx(0.2 * math.exp(-0.05) / math.sqrt(2 * math.pi))
    [warning] = result["warnings"]
    assert "absolute" in warning


def test_a_mixed_book_gives_each_position_the_bits_of_price():
    settings = flags(paths=2000, control_variate=True, format="json")
    book = result_of(run(["batch", str(EXAMPLE), *settings]))
    assert book["warnings"] == []
    with EXAMPLE.open() as file:
        for row, position in zip(csv.DictReader(file), book["positions"], strict=True):
            terms = {name: cell or None for name, cell in row.items()}
            alone = result_of(run(["price", *flags(**terms), *settings]))
            assert numbers_of(alone).items() <= position.items()


def test_a_books_table_names_each_payoff_and_model():
    text = run(["batch", str(EXAMPLE), "--paths", "2000"]).stdout
    assert re.search(r"note-put +BRIX +down-in put 4200/2950, heston +-20 ", text)
    assert re.search(r"best-entry +ACME +lookback call +500 ", text)


def test_bench_leaves_out_the_headline_terms_that_a_job_has_no_use_for():
    words = flags(**HESTON | LOOKBACK, paths=64, repeats=1, format="json")
    [timing] = result_of(run(["bench", *words]))["results"]
    steps = 200  # 40 xi sqrt(maturity / variance)
    assert (timing["model"], timing["payoff"], timing["steps"]) == ("heston", "lookback", steps)
