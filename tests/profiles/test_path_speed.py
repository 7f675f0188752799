"""What the comparison on long paths concludes from its rows."""

import pytest
from harness import StepError
from path_speed import CORE, GPU, Row, check_prices, ratio_to_optmc

OPTMC = [
    Row("speed", "asian", GPU, "optmc", "mt19937", 1_000_000, 0.001, 5.78, 0.008),
    Row("speed", "asian", CORE, "optmc", "avx512", 200_000, 0.1, 5.78, 0.018),
    Row("speed", "asian", CORE, "optmc", "avx2", 200_000, 0.2, 5.78, 0.018),
]


def quantlib(price: float) -> Row:
    return Row("speed", "asian", CORE, "quantlib", "mean", 20_000, 0.3, price, 0.057)


def test_a_ratio_is_per_path_and_to_optmcs_default_on_the_same_device() -> None:
    assert ratio_to_optmc(quantlib(5.8), OPTMC) == pytest.approx(30)


def test_a_peer_that_prices_another_option_is_refused() -> None:
    check_prices([*OPTMC, quantlib(5.9)])
    with pytest.raises(StepError, match="quantlib"):
        check_prices([*OPTMC, quantlib(10.45)])
