"""Frequencies, holidays, and trades that have begun."""

import random
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from markets import TODAY, batch, has_warning, launch, years
from program import error_of, result_of

FLAT = {"spot": 100, "rate": 0.03, "vol": 0.2, "underlying": "ACME"}
CALL = {"type": "call", "strike": 100, "expiry": "2027-04-15"}
ASIAN = CALL | {"payoff": "asian"}
BARRIER = CALL | {"payoff": "barrier", "barrier": 90, "barrier_type": "down-in"}
FIXINGS = {"fixings": "date,ACME\n2026-10-15,99\n2026-11-16,88\n2026-12-15,110\n2027-01-15,102\n"}
PERIODS = {
    "weekly": {"weeks": 1},
    "monthly": {"months": 1},
    "quarterly": {"months": 3},
    "semiannual": {"months": 6},
    "annual": {"months": 12},
}


def schedule(frequency, start, expiry, holidays):
    if frequency == "daily":
        days = pd.bdate_range(start + timedelta(1), expiry, freq="C", holidays=holidays)
        return [day.date() for day in days]
    [(unit, size)] = PERIODS[frequency].items()
    due = [(start + pd.DateOffset(**{unit: size * count})).date() for count in range(1, 120)]
    rolled = np.busday_offset(
        [day for day in due if day < expiry], 0, "modifiedfollowing", holidays=holidays
    )
    return [*sorted({day for day in rolled.tolist() if start < day < expiry}), expiry]


def test_a_frequency_gives_the_dates_that_numpy_rolls(tmp_path):
    generator = random.Random(3)
    holidays = [TODAY + timedelta(days) for days in generator.sample(range(1200), 150)]
    cases = []
    for frequency in ["daily", *PERIODS] * 5:
        start = TODAY + timedelta(generator.choice([0, 16, 75, generator.randrange(300)]))
        cases.append((frequency, start, start + timedelta(generator.randrange(370, 800))))
    rows = {
        str(number): ASIAN | {"frequency": frequency, "start": start, "expiry": expiry}
        for number, (frequency, start, expiry) in enumerate(cases)
    }
    tables = {"holidays": "date\n" + "\n".join(map(str, holidays))}
    result = batch(tmp_path, rows, tables, paths=16, **FLAT)
    for case, position in zip(cases, result["positions"], strict=True):
        right = [years(str(day)) for day in schedule(*case, holidays)]
        assert position["input"]["dates"] == right, case


def test_a_seasoned_trade_equals_the_same_one_restated(tmp_path):
    begun = {"start": "2026-10-15"}
    to_come = {"dates": "2027-02-15;2027-03-15;2027-04-15"}
    monthly = begun | {"monitoring": "monthly"}
    rows = {
        "asian": ASIAN | begun | {"frequency": "monthly"},
        "asian by dates": ASIAN | {"dates": "2026-11-16;2026-12-15;2027-01-15;" + to_come["dates"]},
        "asian by summary": ASIAN
        | begun
        | {"frequency": "monthly", "fixings_done": 3, "average_so_far": 100},
        # Half of the average is fixed at the strike, so it is half of a new option.
        "asian by hand": ASIAN | to_come,
        "barrier": BARRIER | monthly,
        "barrier by summary": BARRIER | monthly | {"knocked": "Y"},
        "lookback": CALL | monthly | {"payoff": "lookback", "strike": ""},
        "lookback by summary": CALL
        | to_come
        | {"payoff": "lookback", "strike": "", "monitoring": "discrete", "extreme": 88},
        "vanilla": CALL,
    }
    found = batch(tmp_path, rows, FIXINGS, paths=2**14, **FLAT)["by_id"]
    price = {name: position["price"] for name, position in found.items()}
    for name in ("asian by dates", "asian by summary"):
        assert price[name] == pytest.approx(price["asian"], rel=1e-12)
    assert price["asian"] == pytest.approx(price["asian by hand"] / 2, rel=1e-6)
    assert price["lookback"] == pytest.approx(price["lookback by summary"], rel=1e-12)
    assert price["barrier"] == price["barrier by summary"]
    assert (
        abs(price["barrier"] - found["vanilla"]["closed_form"]) < 5 * found["barrier"]["std_error"]
    )


def test_price_takes_a_barriers_past_from_a_flag(tmp_path):
    terms = FLAT | BARRIER | {"monitoring": "continuous", "start": -0.5, "paths": 2**14}
    unhit = result_of(launch(tmp_path, "price", {}, knocked="false", **terms))
    hit = result_of(launch(tmp_path, "price", {}, knocked=True, **terms))
    new = result_of(launch(tmp_path, "price", {}, **terms | {"start": None}))
    vanilla = result_of(launch(tmp_path, "price", {}, **FLAT | CALL))
    assert abs(unhit["price"] - new["closed_form"]) < 5 * unhit["std_error"]
    assert abs(hit["price"] - vanilla["closed_form"]) < 5 * hit["std_error"]


def test_what_a_past_or_a_schedule_lacks_is_named(tmp_path):
    rows = {
        "fixing": ASIAN | {"dates": "2026-12-01;2027-04-15"},
        "count": ASIAN | {"steps": 3, "average_so_far": 100},
        "twice": BARRIER | {"monitoring": "daily", "steps": 3},
        "word": ASIAN | {"frequency": "fortnightly"},
        "years": ASIAN | {"frequency": "monthly", "expiry": "", "maturity": 0.3},
        "other stock": ASIAN
        | {"underlying": "BOLT", "start": "2026-10-15", "frequency": "monthly", "fixings_done": 0},
        "mistyped": ASIAN | {"start": "2026-13-15", "steps": 3},
        "good": CALL,
    }
    faults = batch(tmp_path, rows, FIXINGS, code=3, **FLAT)["faults"]
    assert "'ACME' has no close on 2026-12-01" in faults["fixing"]
    assert "fixings_done" in faults["count"]
    assert "daily cannot be given with steps" in faults["twice"]
    assert "'fortnightly' is not allowed: use daily, weekly" in faults["word"]
    assert "'BOLT' has no close on 2026-11-16" in faults["other stock"]
    assert "'2026-13-15' is not allowed" in faults["mistyped"]
    assert "give the expiry as a date" in faults["years"]


def test_columns_that_say_nothing_or_something_else_change_no_bit(tmp_path):
    plain = {
        "asian": ASIAN | {"steps": 3},
        "barrier": BARRIER | {"monitoring": "continuous"},
        "vanilla": CALL,
    }
    more = {
        "Start": "09:30",
        "Frequency": "Quarterly",
        "Extreme": 0,
        "knocked": "no",
        "fixings_done": 0,
        "Rebate": 0,
    }
    rows = {name: row | more for name, row in plain.items()}
    rows["vanilla"]["Rebate"] = 0.5
    result = batch(tmp_path, rows, **FLAT)
    assert result["positions"] == batch(tmp_path, plain, **FLAT)["positions"]
    assert has_warning(result, "'Start' is ignored")
    assert has_warning(result, "frequency: not used", "'asian'")
    assert has_warning(result, "rebate", "not used")


def test_a_flag_serves_the_rows_that_can_use_it_and_a_contracts_term_keeps_its_name(tmp_path):
    (tmp_path / "own.contract").write_text(
        "terms rebate, start\non expiry:\n    pay rebate + start\n"
    )
    out = BARRIER | {"barrier": 101, "barrier_type": "down-out", "monitoring": "continuous"}
    rows = {
        "contract": {"contract": "own.contract", "expiry": TODAY, "start": 5},
        "hit": out,
        "vanilla": CALL,
    }
    found = batch(tmp_path, rows, rebate=2, **FLAT)["by_id"]
    assert found["contract"]["price"] == pytest.approx(7)
    assert found["hit"]["price"] == pytest.approx(2)
    assert "only with the payoff barrier" in error_of(
        launch(tmp_path, "price", {}, rebate=2, **CALL | FLAT)
    )
