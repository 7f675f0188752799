"""optmc.price, its keywords and its result."""

import datetime
import inspect
import os
import pickle
import re
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest

import optmc

CALL = dict(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2, paths=10_000)
pytestmark = pytest.mark.filterwarnings("error::optmc.OptmcWarning")


def digest(**changes):
    return optmc.price(**CALL | changes).digest


@pytest.mark.parametrize(
    "changes",
    [
        {"greeks": True, "quantity": -3, "confidence": "0.9,99%", "seed": 2**64 - 1, "id": 'a"é'},
        {"model": "garman-kohlhagen", "foreign_rate": "4.1%", "generator": "philox"},
        {"payoff": "asian", "steps": 12},
    ],
)
def test_to_dict_is_the_programs_json_and_its_keys_are_attributes(program, changes):
    result = optmc.price(**CALL | changes)
    ours, theirs = result.to_dict(), program("price", **CALL | changes)
    assert ours.pop("run").keys() == theirs.pop("run").keys()
    assert ours == theirs
    assert set(theirs) <= set(dir(result)), "declare the new key in _records.py"
    assert result.price == theirs["price"]
    assert result.tails[-1].es == result.tails[-1]["es"] == theirs["tails"][-1]["es"]
    assert result.input.vol == 0.2
    assert result.full_digest == theirs["full_digest"] == result.to_frame().full_digest[0]


def test_what_was_not_asked_for_is_none_and_a_slip_is_an_attribute_error():
    result = optmc.price(**CALL)
    assert result.greeks is None
    assert not hasattr(result, "prize")


def test_values_of_many_types_mean_what_their_text_means():
    assert digest(spot=np.int32(100), vol=np.float32(0.2), rate=Decimal("0.05")) == digest()
    assert digest(vol=20.0, vol_unit="percent", rate=4.1, rate_unit="percent") == digest(
        rate="4.1%"
    )
    assert digest(seed=2**53 + 1) == digest(seed=str(2**53 + 1)) != digest(seed=2**53)
    assert digest(paths=1e4, seed=np.array(1.0), premium=None, greeks=np.True_) == digest()
    assert digest(confidence=np.array([0.9, 0.99])) == digest(confidence="90%,99%") != digest()
    assert optmc.price(**CALL, confidence=[]).tails == []
    for expiry in (datetime.datetime(2028, 1, 1, 16), np.datetime64("2028-01-01T16:00")):
        dates = {"expiry": expiry, "valuation_date": datetime.date(2027, 1, 1)}
        assert digest(maturity=None, **dates) == digest()


@pytest.mark.parametrize(
    ("changes", "field", "words"),
    [
        ({"vol": 20}, "vol", "give vol_unit percent"),
        ({"spot": float("nan")}, "spot", "'nan' is not allowed"),
        ({"spot": True}, "spot", "'True' is not allowed"),
        ({"paths": 10.5}, "paths", "'10.5' is not allowed"),
        ({"strike": None}, "strike", "missing"),
        ({"seed": np.array([1, 2])}, "seed", "use one value"),
        ({"foreign_rate": 0.01}, "foreign_rate", "would not be used"),
        ({"keep_going": True}, "keep_going", "price does not take it"),
        ({"comm": 0}, "comm", "mpi4py"),
        ({"on_progress": 0}, "on_progress", "function"),
        ({"strik": None}, None, "did you mean strike?"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_keyword(changes, field, words):
    with pytest.raises(ValueError, match=re.escape(words)) as raised:
        optmc.price(**CALL | changes)
    assert pickle.loads(pickle.dumps(raised.value)).field == field


def test_a_warning_points_at_the_caller_and_is_in_the_result():
    with pytest.warns(optmc.OptmcWarning, match="0.3 means 30%") as caught:
        result = optmc.price(**CALL | {"rate": 0.3})
    assert [warning.filename for warning in caught] == [__file__]
    assert "0.3 means 30%" in result.warnings[0]


def test_a_warning_made_an_error_comes_before_the_run():
    with pytest.raises(optmc.OptmcWarning):
        optmc.price(**CALL | {"rate": 0.3, "paths": 1e15}, on_progress=pytest.fail)


def test_repr_frame_plot_and_pickle_show_the_same_figures():
    result = optmc.price(**CALL | {"paths": 10**6, "quantity": -1}, greeks=True)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.to_dict() == result.to_dict()
    assert repr(copy) == repr(result)
    assert re.search(r"price +10\.4\d\d \+/- 0\.015\n +closed_form +10\.45058", repr(result))

    row = copy.to_frame().iloc[0]
    assert (row.price, row.delta) == (result.price, result.greeks.delta.value)
    ax = copy.plot()
    assert [line.get_xdata()[0] for line in ax.lines] == [row.var_95, row.es_95]
    beyond = sum(bar.get_height() for bar in ax.patches if bar.get_x() > row.var_95)
    assert 0.04 < beyond / 65_536 < 0.055


@pytest.mark.parametrize(
    "function", [optmc.price, optmc.batch, optmc.risk, optmc.implied, optmc.calibrate]
)
def test_every_flag_of_the_program_is_a_documented_keyword(program, function):
    text = subprocess.check_output([os.environ["OPTMC"], function.__name__, "--help"], text=True)
    flags = {flag.replace("-", "_") for flag in re.findall(r"^  --([a-z0-9-]+)", text, re.M)}
    if "term" in flags:  # the help speaks of the built-in contracts' terms only under this flag
        listed = program("contracts")["contracts"]
        listed = listed[: [one["name"] for one in listed].index("vanilla")]
        terms = {term for one in listed for term in one["required_terms"] + one["optional_terms"]}
        flags = flags - {"term"} | {"terms"} | terms
    keywords = set(inspect.signature(function).parameters) - {"on_progress", "comm", "book"}
    programs_own = {"format", "output", "config", "quiet", "verbose", "help", "mpi", "host_timeout"}
    assert keywords == flags - programs_own - {"book"}
    assert all(f"\n    {name}: " in function.__doc__ for name in keywords)


def test_mypy_knows_the_keywords_and_the_attributes(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text(
        "import optmc\n"
        "es: float = optmc.price(type='call', foreign_rate='1%', paths=1e6).tails[0].es\n"
        "value: float = optmc.batch({'strike': [1.0]}, keep_going=True).total.value\n"
        "optmc.price(strik=1)\n"
        "optmc.price(type='cal')\n"
        "optmc.risk('book.csv', horizon_days=10).price\n"
        "note = optmc.price(contract='a', terms={'b': [1]}, underlyings=['A'], dates=[0.5])\n"
        "paid: float = note.cash_flows[0].payment if note.cash_flows else optmc.paths(steps=2)\n"
        "shape: tuple[int, ...] = optmc.price(strike=[90, 100], type=('call', 'put')).shape\n"
        "vol: float = optmc.implied_vol(premium=optmc.closed_form(spot=1.0))\n"
        "xi: float = optmc.calibrate(vols='vols.csv').underlyings[0].xi\n"
    )
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-numpy.*]\nfollow_imports = skip\n")
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert re.findall(r"^(\S+): error", found.stdout, re.M) == [f"user.py:{n}" for n in (4, 5, 6)]
