"""Sensitivities, from Python."""

import pickle
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import optmc

CALL = dict(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2, method="formula")
DELTA = NormalDist().cdf(0.35)


def by_spot(rows):
    return {row.underlying: row.value for row in rows if row.input == "spot"}


def test_true_gives_the_rows_and_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = optmc.price(**CALL, underlying="ACME", sensitivities=True)
    assert by_spot(result.sensitivities) == pytest.approx({"ACME": DELTA}, rel=1e-5)
    plain = optmc.price(**CALL, sensitivities=False)
    assert plain.sensitivities is None
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="give sensitivities=True"):
        plain.sensitivities_frame()
    with pytest.raises(optmc.InputError, match="use True, False or the name of a file"):
        optmc.price(**CALL, sensitivities=2)
    with pytest.raises(optmc.InputError, match="sensitivities: risk does not take it"):
        optmc.risk({"strike": [40]}, sensitivities=True)


def test_a_books_frame_is_its_file_even_after_pickling(tmp_path):
    book = {"id": ["a", "b"], "underlying": "ACME", "quantity": [3, -1]}
    result = optmc.batch(book, **CALL, sensitivities=tmp_path / "found.csv")
    assert by_spot(result.positions[1].sensitivities) == pytest.approx({"ACME": DELTA}, rel=1e-5)
    assert by_spot(result.sensitivities) == pytest.approx({"ACME": 2 * DELTA}, rel=1e-5)
    frame = pickle.loads(pickle.dumps(result)).sensitivities_frame()
    written = pd.read_csv(tmp_path / "found.csv", float_precision="round_trip")
    assert frame.to_csv() == written.astype({"std_error": float}).to_csv()


def test_the_rows_of_arrays_are_matched_by_their_input():
    result = optmc.price(**CALL, underlying=[["A", "B", "A"]], sensitivities=True)
    deltas = by_spot(result.sensitivities)
    np.testing.assert_allclose(deltas["A"], [[DELTA, 0, DELTA]], rtol=1e-5)
    np.testing.assert_allclose(deltas["B"], [[0, DELTA, 0]], rtol=1e-5)
    assert len(result.to_dict()["sensitivities"]) == len(result.sensitivities)
    assert list(result.sensitivities_frame()["id"].unique()) == [
        f"index [0, {i}]" for i in range(3)
    ]
