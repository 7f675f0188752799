"""Early exercise and formulas, from Python."""

import inspect

import numpy as np
import pandas as pd
import pytest

import optmc

PUT = dict(type="put", spot=36, strike=40, maturity=1, rate=0.06, vol=0.2)
FEW = dict(paths=2048, training_paths=1024)
AMERICAN, EUROPEAN = 4.48667, 3.844308  # by a fine grid, and by Black and Scholes


def test_a_bermudans_result_is_the_programs_and_its_input_gives_it_again(program):
    fields = PUT | FEW | dict(exercise="bermudan", dates="0.5;1", upper_bound=True)
    result = optmc.price(**fields)
    assert result.to_dict()["exercise"] == program("price", **fields)["exercise"]
    assert result.exercise.dates[0].exercised == result.exercise.probability
    assert "a lower bound" in repr(result)
    assert "upper_bound" in repr(result)
    assert optmc.price(**result.input).full_digest == result.full_digest


def test_a_formula_has_no_paths_to_show():
    result = optmc.price(**PUT, exercise="american", method="formula")
    assert result.price == pytest.approx(AMERICAN, abs=2e-5 * 40)
    assert (result.method, result.exercise, result.loss) == ("formula", None, None)
    assert "paths" not in repr(result)
    with pytest.raises(ValueError, match="no paths"):
        result.plot()


def test_exercise_may_be_an_array_or_a_column_of_flags():
    styles = ["european", "american"]
    grid = optmc.price(**PUT, exercise=styles, method="formula")
    assert grid.price == pytest.approx([EUROPEAN, AMERICAN], abs=2e-5 * 40)
    simulated = optmc.price(**PUT | FEW, exercise=styles, steps=4)
    assert np.isnan(simulated.exercise.probability).tolist() == [True, False]

    book = pd.DataFrame({"is_american": [False, True]})
    frame = optmc.batch(book, **PUT, method="formula").to_frame()
    assert frame.price.tolist() == grid.price.tolist()
    assert frame.method.tolist() == ["formula", "formula"]


def test_each_call_has_its_own_methods():
    def methods(call):
        return inspect.signature(call).parameters["method"].annotation

    assert "'formula'" in methods(optmc.batch)
    assert "'historical'" in methods(optmc.risk)
    with pytest.raises(optmc.InputError, match="risk does not take it"):
        optmc.risk({"strike": [40]}, upper_bound=True)
