"""The numbers of `optmc price`, in the cases that pricers tend to get wrong."""

import math

import pytest
from program import BASE_PRICE, error_of, job, numbers_of, price, result_of, run


def assert_prices_at(result, exact):
    assert result["closed_form"] == pytest.approx(exact, rel=1e-8)
    assert abs(result["price"] - exact) < 4 * result["std_error"]


def test_the_written_call_matches_its_exact_figures():
    result = price(quantity=-1, paths="1M", premium=BASE_PRICE)
    [tail] = result["tails"]
    assert_prices_at(result, BASE_PRICE)
    assert result["std_error"] == pytest.approx(14.719404 / 1000, rel=0.01)
    assert abs(tail["var"] - 30.6287) < tail["var_interval"][1] - tail["var_interval"][0]
    assert abs(tail["es"] - 42.9255) < 4 * tail["es_std_error"]
    assert result["loss"]["min"] == -BASE_PRICE
    assert (result["paths"], result["complete"], result["warnings"]) == (10**6, True, [])


def black(forward, strike, deviation, discount):
    def cdf(x):
        return math.erfc(-x / math.sqrt(2)) / 2

    d1 = math.log(forward / strike) / deviation + deviation / 2
    return discount * (forward * cdf(d1) - strike * cdf(d1 - deviation))


@pytest.mark.parametrize(
    ("changes", "carry"),
    [
        ({"dividend": "2%"}, 0.03),
        ({"model": "garman-kohlhagen", "foreign_rate": 0.07}, -0.02),
        ({"model": "black76"}, 0),
        ({"steps": 12, "generator": "philox", "precision": "single"}, 0.05),
    ],
)
def test_each_model_prices_at_its_own_forward(changes, carry):
    exact = black(100 * math.exp(carry), 100, 0.2, math.exp(-0.05))
    assert_prices_at(price(paths="100k", **changes), exact)


def test_no_randomness_gives_the_exact_price_and_a_warning():
    result = price(strike=102, dividend=0.02, vol=0, greeks=True)
    assert result["price"] == pytest.approx(0.994466032, abs=1e-9)
    assert result["std_error"] == 0
    assert result["greeks"]["delta"]["value"] == pytest.approx(0.980198673, abs=1e-9)
    assert any("vol" in warning for warning in result["warnings"])


def test_an_option_that_expires_today_is_worth_its_payoff():
    result = price(
        spot=105, maturity=None, expiry="2027-01-15", valuation_date="2027-01-15", greeks=True
    )
    assert (result["price"], result["std_error"]) == (5, 0)
    assert result["greeks"]["delta"]["value"] == 1


def test_a_negative_rate_is_a_value_and_not_a_flag():
    put = {"type": "put", "spot": 3576.1, "strike": 3575, "maturity": 0.139726, "paths": "100k"}
    assert_prices_at(price(rate=-0.00618873, **put), 107.660950)
    assert numbers_of(price(rate="-0.618873%", **put)) == numbers_of(price(rate=-0.00618873, **put))


def test_a_rate_that_looks_like_a_percentage_draws_a_warning_in_both_places():
    done = run(job(rate=-0.618873, type="put"))
    [warning] = result_of(done)["warnings"]
    assert "-0.618873%" in warning
    assert done.stderr == f"optmc: warning: {warning}\n"


def test_percentages_and_fractions_give_the_same_bits():
    fractions = numbers_of(price(rate=0.041, vol=0.2, confidence="0.95,0.99"))
    assert numbers_of(price(rate="4.1%", vol="20%", confidence="95%,99%")) == fractions
    units = {"rate_unit": "percent", "vol_unit": "percent", "confidence": "0.95,0.99"}
    assert numbers_of(price(rate=4.1, vol=20, **units)) == fractions


def test_seeds_are_exact_and_0_is_an_ordinary_one():
    assert price(seed=0)["digest"] == price(seed=0)["digest"] != price(seed=1)["digest"]
    largest = price(seed=2**64 - 1)
    assert largest["input"]["seed"] == str(2**64 - 1)
    assert largest["digest"] != price(seed=2**64 - 2)["digest"]


@pytest.mark.parametrize("paths", [1, 3, 1001])
def test_exactly_the_paths_asked_for_are_run(paths):
    result = price(paths=paths, spot=200)
    assert result["paths"] == paths
    assert (result["std_error"] is None) == (paths == 1)


def test_threads_and_instruction_sets_change_no_bit(devices):
    expected = numbers_of(price(paths="100,003", quantity=-1))
    for threads, isa in enumerate(devices["cpu"]["isas"], start=1):
        result = price(paths="100,003", quantity=-1, backend="cpu", isa=isa, threads=threads)
        assert (result["run"]["isa"], result["run"]["threads"]) == (isa, threads)
        assert numbers_of(result) == expected


def test_a_tiny_variance_does_not_cancel():
    result = price(spot=600, rate=0, vol=1e-9, paths="1e6")
    assert result["price"] == pytest.approx(500, abs=4 * 6e-10)
    assert result["std_error"] == pytest.approx(6e-10, rel=0.01)


@pytest.mark.parametrize("changes", [{"strike": 300}, {"vol": "300%", "maturity": 10}])
def test_a_price_that_the_sample_cannot_see_draws_a_warning(changes):
    assert price(paths="1e6", **changes)["warnings"]


@pytest.mark.parametrize("changes", [{"spot": 1e300}, {"spot": 1e37, "precision": "single"}])
def test_a_huge_spot_gives_the_right_price_or_a_refusal(changes):
    done = run(job(**changes))
    if done.returncode == 2:
        assert "--spot" in error_of(done)
    else:
        assert_prices_at(result_of(done), changes["spot"])


def test_a_quantile_on_a_tie_equals_the_premium():
    result = price()
    assert result["tails"][0]["var"] == result["tails"][0]["es"] == result["price"]


def test_greeks_match_their_closed_forms_and_leave_the_price_alone():
    result = price(paths="200k", greeks=True)
    exact = {
        "delta": 0.6368307,
        "gamma": 0.01876202,
        "vega": 37.52403,
        "theta": -6.414028,
        "rho": 53.23248,
    }
    for name, greek in result["greeks"].items():
        assert greek["closed_form"] == pytest.approx(exact.pop(name), rel=1e-6)
        assert abs(greek["value"] - greek["closed_form"]) < 4 * greek["std_error"]
    assert not exact
    assert result["digest"] == price(paths="200k")["digest"]


def test_a_target_error_is_reached_at_the_same_path_on_any_threads():
    result = price(paths=None, target_error=0.02, threads=1)
    assert result["std_error"] <= 0.02
    assert result["paths"] < 1.2 * (14.719404 / 0.02) ** 2
    assert numbers_of(price(paths=None, target_error=0.02, threads=3)) == numbers_of(result)


@pytest.mark.parametrize("changes", [{"target_error": 1e-4}, {"target_error": 1, "strike": 300}])
def test_a_cap_that_comes_before_the_target_is_a_partial_result(changes):
    result = result_of(run(job(paths="100k", **changes)), code=3)
    assert (result["paths"], result["complete"]) == (100_000, False)
    assert result["warnings"]


def test_verifying_changes_no_bit():
    verified = price(paths="100k", verify=True)
    assert numbers_of(verified) == numbers_of(price(paths="100k"))
    assert verified["run"]["retries"] == 0
