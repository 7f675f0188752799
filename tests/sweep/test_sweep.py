"""A quick sweep, and checks of the references that it trusts."""

import math
import os

import pytest
from references import figures, price
from sweep import sweep

CALL = {"type": "call", "model": "black-scholes", "payoff": "vanilla", "spot": 100, "strike": 100}
CALL |= {"maturity": 1, "rate": 0.05, "vol": 0.2}


def test_no_figure_is_far_off_without_a_warning_and_few_ordinary_rows_warn():
    counts, faults = sweep(os.environ["OPTMC"], range(1, 21))
    assert faults == []
    assert counts["figures compared"] > 3000
    assert counts["ordinary warned"] < 0.02 * counts["ordinary"]


def test_no_figure_of_a_contract_is_far_off_without_a_warning():
    counts, faults = sweep(os.environ["OPTMC"], range(1, 6), as_contracts=True)
    assert faults == []
    assert counts["figures compared"] > 700


def test_the_references_give_black_and_scholes_figures():
    right = [10.450584, 0.636831, 0.018762, 37.524035, -6.414028, 53.232482]
    assert [value for value, _ in figures(CALL).values()] == pytest.approx(right, abs=1e-6)


def test_the_references_agree_where_two_of_their_methods_meet():
    still = {"model": "heston", "v0": 0.04, "theta": 0.04, "kappa": 1, "xi": 1e-3, "rho": 0}
    geometric = CALL | {"payoff": "asian-geometric", "steps": 4}
    assert price(geometric | still, 0.1) == pytest.approx(price(geometric, 0.1), rel=1e-5)

    # Broadie, Glasserman and Kou's shift turns a discrete barrier into a continuous one.
    barrier = CALL | {"payoff": "barrier", "barrier_type": "down-out", "barrier": 85, "steps": 52}
    shifted = {"monitoring": "continuous", "barrier": 85 * math.exp(-0.5826 * 0.2 / 52**0.5)}
    assert price(barrier | {"monitoring": "discrete"}) == pytest.approx(
        price(barrier | shifted), rel=2e-4
    )
