"""Histories in every shape that pandas gives them."""

import io

import pandas as pd
import pytest

import optmc

pytestmark = pytest.mark.filterwarnings("ignore::optmc.OptmcWarning")

BOOK = {"underlying": ["ZORB", "QUIL"], "type": "stock", "spot": [50, 199], "quantity": [100, 10]}
ONE_STOCK = {"underlying": "ZORB", "type": "stock", "spot": 50, "quantity": 100}
CLOSES = pd.DataFrame(
    {"ZORB": [50, 51, 48.45, 49, 50.5, 50], "QUIL": [200, 198, 201, 195, 197, 199]},
    index=pd.bdate_range("2027-02-01", periods=6, name="Date"),
)
DOWNLOAD = pd.concat(
    {"Close": CLOSES + 3, "Adj Close": CLOSES, "Volume": CLOSES * 0},
    axis=1,
    names=["Price", "Ticker"],
)
LONG = pd.concat({name: DOWNLOAD.xs(name, axis=1, level=1) for name in CLOSES}, names=["Ticker"])
IN_TWO_ZONES = {
    "ZORB": CLOSES["ZORB"].tz_localize("America/New_York"),
    "QUIL": CLOSES["QUIL"].tz_localize("Asia/Tokyo"),
}
SHAPES = {
    "levels": DOWNLOAD,
    "by ticker": DOWNLOAD.swaplevel(axis=1),
    "levels and a column of dates": DOWNLOAD.reset_index(),
    "flattened": DOWNLOAD.set_axis(DOWNLOAD.columns.to_flat_index(), axis=1),
    "read back with one header row": pd.read_csv(io.StringIO(DOWNLOAD.to_csv())),
    "read back with two": pd.read_csv(io.StringIO(DOWNLOAD.to_csv()), header=[0, 1]),
    "long": LONG,
    "long with unnamed levels": LONG.rename_axis([None, None]),
    "long with categories": LONG.reset_index().astype({"Ticker": "category"}),
    "a stacked Series": CLOSES.stack(),
    "melted": CLOSES.reset_index().melt("Date"),
    "transposed": CLOSES.T,
    "periods": CLOSES.to_period("D"),
    "nanoseconds": CLOSES.reset_index().astype({"Date": "int64"}),
    "in a zone, newest first": CLOSES.tz_localize("Asia/Tokyo")[::-1],
    "two zones joined": pd.concat(
        {name: closes.tz_convert("UTC") for name, closes in IN_TWO_ZONES.items()}, axis=1
    ),
    "a Series for each": IN_TWO_ZONES,
    "a DataFrame for each": {name: LONG.loc[name] for name in CLOSES},
    "a date column for each": pd.concat([CLOSES[name].reset_index() for name in CLOSES], axis=1),
}


def replay(book, history, **settings):
    return optmc.risk(book, history=history, method="historical", confidence=0.8, **settings)


def tail_of(result):
    return round(result.tails[0].var, 2), round(result.tails[0].es, 2)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_tail(shape):
    result = replay(BOOK, SHAPES[shape])
    assert tail_of(result) == (29.30, 219.85)
    assert not any(warning.startswith("history") for warning in result.warnings)


@pytest.mark.parametrize("name", ["ZORB", "Close", None, ("Close", "ZORB")])
def test_a_series_is_a_history_of_one_stock(name):
    assert tail_of(replay(ONE_STOCK, CLOSES["ZORB"].rename(name))) == (49.50, 250.00)


def test_another_stock_and_returns_are_refused():
    with pytest.raises(optmc.InputError, match="another stock"):
        replay(ONE_STOCK, CLOSES["QUIL"])
    with pytest.raises(optmc.InputError, match="look like returns"):
        replay(BOOK, CLOSES.pct_change())


def test_the_settings_are_keywords():
    gappy = DOWNLOAD.copy()
    gappy.loc["2027-02-04", ("Close", "QUIL")] = None
    result = replay(BOOK, gappy, history_column="Close", gaps="previous", window=4)
    expected = replay(BOOK, gappy["Close"].ffill()[1:])
    assert (result.paths, result.full_digest) == (4, expected.full_digest)
    with pytest.raises(optmc.InputError, match="give gaps drop"):
        replay(BOOK, gappy, history_column="Close", gaps="refuse")
