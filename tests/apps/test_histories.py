"""Histories as people download them, and the settings that choose among their prices."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from program import error_of, flags, result_of, run

DATA = Path(__file__).resolve().parents[1] / "data" / "histories"
DAYS = ["2027-02-01", "2027-02-02", "2027-02-03", "2027-02-04", "2027-02-05", "2027-02-08"]
ZORB = [50, 51, 48.45, 49, 50.5, 50]
QUIL = [200, 198, 201, 195, 197, 199]
ONE, TWO = (49.50, 250.00), (29.30, 219.85)  # VaR and ES at 80%, of one stock and of both


@pytest.fixture
def replay(tmp_path):
    """Replays a file in DATA, or a text, on a book in DATA or on 100 shares at 50 of a name."""

    def replayed(history, book="one-stock", name="history.csv", **changes):
        path, book_path = DATA / f"{history[:30]}.csv", DATA / f"{book}.csv"
        if "\n" in history:
            path = tmp_path / name
            path.write_text(history)
        if not book_path.exists():
            book_path = tmp_path / "book.csv"
            book_path.write_text(f"underlying,type,spot,quantity\n{book},stock,50,100\n")
        usual = {"history": path, "method": "historical", "confidence": "80%", "format": "json"}
        return run(["risk", str(book_path), "--quiet", *flags(**usual | changes)])

    return replayed


def tail_of(done):
    [tail] = result_of(done)["tails"]
    return round(tail["var"], 2), round(tail["es"], 2)


def warnings_of(done):
    """Those about the history. So short a one always has a thin tail too."""
    return [text for text in result_of(done)["warnings"] if ".csv" in text]


def table(head, *rows, foot=""):
    """Each of `rows` is a pattern for a day d, with ZORB's close z, QUIL's q and a decoy x."""
    days = [
        {"d": d, "z": z, "q": q, "x": 60 + i * i, "i": i, "serial": 46419 + (i if i < 5 else 7)}
        for i, (d, z, q) in enumerate(zip(DAYS, ZORB, QUIL, strict=True))
    ]
    return "\n".join([head, *(row.format(**day) for row in rows for day in days), foot])


@pytest.mark.parametrize(
    "history", ["three-header-rows", "four-header-rows", "joined-names", "long", "two-markets"]
)
def test_a_download_of_two_stocks(replay, history):
    assert tail_of(replay(history, "two-stocks")) == TWO


@pytest.mark.parametrize("history", ["adjusted", "holiday", "price-column", "other-ticker", "long"])
def test_a_download_of_one_stock(replay, history):
    assert tail_of(replay(history)) == ONE


def across(name, values):
    return ",".join([name, *map(str, values)])


SHAPES_OF_TWO = {
    "by ticker": table(
        "Ticker,ZORB,ZORB,QUIL,QUIL\nPrice,Open,Close,Open,Close\nDate,,,,", "{d},{x},{z},{x},{q}"
    ),
    "adjusted above": table(
        ",Close,Close,Adj Close,Adj Close\n,QUIL,ZORB,QUIL,ZORB\nDate", "{d},{x},{x},{q},{z}"
    ),
    "with a counter": table(
        "Price,Date,Close,Close,Low,Low\nTicker,,ZORB,QUIL,ZORB,QUIL", "{i},{d},{z},{q},{x},{x}"
    ),
    "merged cells": table(",ZORB,,QUIL,\nDate,Open,Close,Open,Close", "{d},{x},{z},{x},{q}"),
    "merged measures": table("Price,Close,,High,\nTicker,ZORB,QUIL,ZORB,QUIL", "{d},{z},{q},1,1"),
    "tuples": table(
        "\"('Date', '')\",\"('Close', 'ZORB')\",\"('Close', 'QUIL')\",\"('Low', 'QUIL')\"",
        "{d},{z},{q},{x}",
    ),
    "joined": table(
        "Date,Close ZORB,Adj Close_ZORB,quil_close,QUIL_adj_close,QUIL_adj_open",
        "{d},{x},{z},{x},{q},{x}",
    ),
    "brackets": table("Date,ZORB (Open),ZORB (Close),Close (QUIL)", "{d},{x},{z},{q}"),
    "units": table("Date,ZORB,QUIL\n,USD,EUR", "{d},{z},{q}"),
    "dates last": table("ZORB,QUIL,Day", "{z},{q},{d}"),
    "long": table(
        "symbol,date,expiry,currency,close,adjusted",
        "ZORB,{d},2027-06-18,USD,{x},{z}",
        "BRIX,{d},2027-06-18,USD,#N/A,-1",
        "QUIL,{d},2027-06-18,USD,{x},{q}",
    ),
    "long, unusual headers": table(",Tag,Papier,Wert", "{i},{d},zorb,{z}", "1{i},{d},quil,{q}"),
    "long, in mixed case": table("Date,Ticker,Close", "{d},ZORB,{z}", "{d},QUIL,{q}").replace(
        "ZORB", "zorb", 2
    ),
    "melted twice": table(
        "Date,Price,Ticker,value",
        *(f"{{d}},{cells}" for cells in ("Low,ZORB,{x}", "Close,ZORB,{z}", "Close,QUIL,{q}")),
    ),
    "measures down": table("Date,Price,ZORB,QUIL", "{d},Volume,{x},{x}", "{d},Close,{z},{q}"),
    "zones": table("Date,ZORB,QUIL", "{d} 00:00:00-05:00,{z},", "{d} 00:00:00+09:00,,{q}"),
    "a date for each": table("Date,ZORB,,Date,QUIL", "{d},{z},,{d},{q}"),
    "names above dates": table("ZORB,,QUIL,\nDate,PX_LAST,Date,PX_LAST", "{d},{z},{d},{q}"),
    "names above prices": table(
        "Start Date,2027-02-01\n\n,ZORB,,QUIL\nTimestamp,Trade Close,Timestamp,Trade Close",
        "{d},{z},{d},{q}",
    ),
    "names alone": table("ZORB,,QUIL", "{d},{z},{d},{q}"),
    "serial dates": table("ZORB,,QUIL,", "{serial},{z},{serial},{q}"),
    "dates across": "\n".join([across("Ticker", DAYS), across("QUIL", QUIL), across("ZORB", ZORB)]),
    "records": json.dumps(
        [
            {"date": f"{day}T00:00:00.000Z", "ticker": name, "close": close}
            for name, closes in (("ZORB", ZORB), ("QUIL", QUIL))
            for day, close in zip(DAYS, closes, strict=True)
        ],
        indent=1,
    ),
}

SHAPES_OF_ONE = {
    "one ticker's three rows": table("Price,Close,High\nTicker,ZORB,ZORB\nDate,,", "{d},{z},{x}"),
    "a page with events": table(
        "Date,Open,Close Close price adjusted for splits.,"
        "Adj Close Adjusted close price adjusted for splits and dividends.",
        "{d},{x},{x},{z}",
        foot="2027-02-03,0.25 Dividend\n*Close price adjusted for splits.",
    ),
    "dollars": table("Date,Close/Last,Volume,Open", "{d},${z},946684800,${x}"),
    "numbered": table("date,1. open,4. close,5. adjusted close", "{d},{x},{x},{z}"),
    "last and close": table("Date,Series,Prev Close,Last Price,Close Price", "{d},EQ,{x},{x},{z}"),
    "a company's name": table("Date,Name,Close", "{d},Zorb Holdings,{z}"),
    "terms above": table("Source,Exchange\nCurrency,USD\nDate,Close", "{d},{z}", foot="Total,299"),
    "a title and a counter": table("Daily prices\n,Date,Close", "{i},{d},{z}"),
    "a title in the middle": table(",Price history,\nDate,Open,Close", "{d},{x},{z}"),
    "a request above": table(
        "Security,ZORB\nStart Date,2027-02-01\nPeriod,D\n\nDate,PX_LAST,PX_VOLUME", "{d},{z},{x}"
    ),
    "an empty adjusted close": table("Date,Adj Close,Close", "{d},,{z}"),
}


@pytest.mark.parametrize("shape", SHAPES_OF_TWO | SHAPES_OF_ONE)
def test_every_shape_gives_the_same_tail_without_a_warning(replay, shape):
    if shape in SHAPES_OF_TWO:
        done, expected = replay(SHAPES_OF_TWO[shape], "two-stocks"), TWO
    else:
        done, expected = replay(SHAPES_OF_ONE[shape]), ONE
    assert (tail_of(done), warnings_of(done)) == (expected, [])


def test_names_with_their_own_dates_are_aligned_by_date(replay):
    zorb = [f"{d},{z}" for d, z in zip(DAYS, ZORB, strict=True)]
    quil = [f"{d},{q}" for d, q in zip(["2027-01-29", *DAYS], [1, *QUIL], strict=True)]
    rows = [f"{left},{right}" for left, right in zip([*zorb, ","], quil, strict=True)]
    done = replay("\n".join(["ZORB US Equity,,QUIL LN Equity,", *rows]), "two-stocks")
    assert tail_of(done) == TWO
    names, gap = warnings_of(done)
    assert "'ZORB US Equity', 'QUIL" in names or "'QUIL LN Equity', 'ZORB" in names
    assert "1 date of 7 dropped" in gap


def test_midnights_of_two_markets_in_utc_are_their_own_trading_days(replay):
    rows = ["Date,ZORB,QUIL"]
    for day, zorb, quil in zip(DAYS, ZORB, QUIL, strict=True):
        rows += [
            f"{np.datetime64(day) - 1} 15:00:00+00:00,,{quil}",
            f"{day} 05:00:00+00:00,{zorb},",
        ]
    done = replay("\n".join(rows), "two-stocks")
    assert (tail_of(done), warnings_of(done)) == (TWO, [])


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("start", ["1962-01-02", "1969-12-01", "1976-03-01", "2001-08-01"])
def test_unix_time_of_any_age_and_unit(replay, start, unit):
    days = np.busday_offset(start, range(1500))
    times = (days + np.timedelta64(5, "h")).astype(f"datetime64[{unit}]").astype(np.int64)
    rows = [{"Date": int(time), "ZORB": 50 + i % 7} for i, time in enumerate(times)]
    used = result_of(replay(json.dumps(rows, indent=0)))["input"]
    assert (used["history_start"], used["history_end"]) == (start, str(days[-1]))


def test_a_date_with_its_hour_is_not_taken_for_unix_time(replay):
    text = "Date,ZORB\n2027031716,50\n2027031816,51\n2027031916,52\n"
    assert "line 2: column 'Date': '2027031716' is not allowed" in error_of(replay(text))


@pytest.mark.parametrize("name", ["LOW", "OPEN", "7203", "BRK.B", "^GSPC", "EURUSD=X"])
def test_a_ticker_that_looks_like_something_else(replay, name):
    for head, row in [
        ("Date,Open,Low,Close", "{d},{x},{x},{z}"),
        ("DATE,OPEN,LOW,CLOSE", "{d},{x},{x},{z}"),
        (f"Date,{name},QUIL,Value", "{d},{z},{x},{x}"),
        (f"Price,Low,Open,Close,Close\nTicker,{name},{name},QUIL,{name}", "{d},{x},{x},{x},{z}"),
        (f"Date,Low_{name},{name}_Open,Low_QUIL,Close_{name}", "{d},{x},{x},{x},{z}"),
        ("Date,Ticker,Low,Close", f"{{d}},{name},{{x}},{{z}}\n{{d}},QUIL,1,2"),
    ]:
        assert tail_of(replay(table(head, row), name)) == ONE, head


@pytest.mark.parametrize(
    "history",
    [
        "other-ticker",
        "adjusted",
        table("Price,Close,High\nTicker,ZORB,ZORB\nDate,,", "{d},{z},{x}"),
        table("Date,Name,Close", "{d},ZORB,{z}"),
        table("Date,Stock symbol,Close", "{d},zorb,{z}"),
        table(",zorb,zorb\nDate,close,high", "{d},{z},{x}"),
        table("Date,QUIL.B", "{d},{z}"),
        table("ZORB US Equity\nDate,PX_LAST", "{d},{z}"),
    ],
)
def test_a_file_about_another_stock_is_refused(replay, history):
    message = error_of(replay(history, "other-stock"))
    assert "another stock" in message
    assert "'QUIL'" in message


def test_a_title_a_column_or_a_file_name_of_another_stock_warns(replay):
    text = table("Date,Close", "{d},{z}")
    for done in (
        replay("Quil Corp (QUIL)\n" + text),
        replay("Ticker: QUIL\n" + text),
        replay(table("Date,Papier,Close", "{d},QUIL,{z}")),
        replay(table("Date,Code,Close", "{d},7203,{z}")),
        replay(text, name="QUIL.csv"),
    ):
        [warning] = warnings_of(done)
        assert "underlying is 'ZORB': the file may be about another stock" in warning
    assert warnings_of(replay(text, name="ZORB.csv")) == []


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ("returns", "look like returns, not prices"),
        (table("Date,ZORB", "{d},{i}.5%"), "look like returns, not prices"),
        (table("Date,Ticker,Return", "{d},ZORB,0.0{i}"), "looks like returns, not prices"),
        ("covariance", "looks like a matrix of correlations or covariances"),
        ("other-language", "--history-column"),
        (table("Date,ZORB Volume", "{d},{x}"), "no column is a close, among 'ZORB Volume'"),
        (table("Date,Ticker,Alfa,Beta", "{d},ZORB,{x},{z}"), "name one with --history-column"),
        (table("Date,ZORB,ZORB", "{d},{x},{z}"), "two columns are named 'ZORB'"),
        ("Prices\nDate,ZORB\n", "it has no prices"),
        ('{"ZORB": {"946684800000": 50}}\n', "use a list with an object for each row"),
        (table("", "{d},{z}"), "no header is above this row"),
        (table("Date,ZORB", "{d},{z}", foot="Date,QUIL\n2027-02-09,3"), "line 8: a second header"),
        (table("Date,ZORB\n2027-01-32,50", "{d},{z}"), "line 2: column 'Date': '2027-01-32'"),
        (table("Date,ZORB\n,50", "{d},{z}"), "line 2: column 'Date': missing"),
        (table("Date,ZORB", "{d} 10:00,{x}", "{d} 16:00,{z}"), "use one row for each day"),
    ],
)
def test_what_is_no_history_of_prices_is_refused_as_what_it_is(replay, history, words):
    assert words in error_of(replay(history))


@pytest.mark.parametrize(
    ("factors", "words"),
    [
        ("covariance", "looks like a covariance matrix"),
        ("correlations-only", "looks like a matrix of correlations alone"),
        ("returns", "looks like a history of prices or returns"),
        ("long", "looks like a history of prices or returns"),
    ],
)
def test_what_is_no_file_of_factors_is_refused_as_what_it_is(factors, words):
    done = run(["risk", "two-stocks.csv", f"--factors={factors}.csv", "--quiet"], cwd=DATA)
    assert words in error_of(done)


def test_history_column_picks_the_prices(replay):
    assert tail_of(replay("other-language", history_column="zamkniecie")) == ONE
    assert tail_of(replay("adjusted", history_column="Close"))[0] == 236.11
    for head, row in [
        ("Date,Close_ZORB,Kurs2_ZORB,QUIL.Kurs2", "{d},{x},{z},{q}"),
        (",Close,Kurs2,Kurs2\n,ZORB,ZORB,QUIL", "{d},{x},{z},{q}"),
        ("Date,Ticker,Close,Kurs2", "{d},ZORB,{x},{z}\n{d},QUIL,{x},{q}"),
    ]:
        assert tail_of(replay(table(head, row), "two-stocks", history_column="Kurs2")) == TWO
    joined = table("Date,Close_ZORB,Open_ZORB", "{d},{x},{z}")
    assert tail_of(replay(joined, history_column="Open_ZORB")) == ONE
    for history in ("long", "two-markets"):
        message = error_of(replay(history, "two-stocks", history_column="Adj Close"))
        assert "no column is 'Adj Close', which --history-column names" in message


def test_each_rule_for_gaps(replay):
    [dropped] = warnings_of(replay("two-markets", "two-stocks"))
    assert "1 date of 7 dropped for a missing price: 'QUIL' on 2027-02-04 (line 5)" in dropped
    assert "'QUIL' on 2027-02-04" in error_of(replay("two-markets", "two-stocks", gaps="refuse"))
    assert warnings_of(replay("two-markets", gaps="refuse")) == []  # the book has no QUIL

    done = replay("two-markets", "two-stocks", gaps="previous")
    text = (DATA / "two-markets.csv").read_text().replace("48.9,", "48.9,201")
    assert result_of(done)["tails"] == result_of(replay(text, "two-stocks"))["tails"]
    assert "1 missing price filled" in warnings_of(done)[0]

    late = table("Date,ZORB,QUIL\n2027-01-29,50,", "{d},{z},{q}")
    assert tail_of(replay(late, "two-stocks", gaps="previous")) == TWO


def test_a_window_takes_the_latest_moves_and_overlooks_older_faults(replay):
    text = table("Date,ZORB\n2026-01-05,0\n2026-01-06,\n2026-01-07,500", "{d},{z}")
    done = replay(text, window=5, gaps="refuse")
    assert (tail_of(done), warnings_of(done), result_of(done)["paths"]) == (ONE, [], 5)
    assert result_of(replay("holiday", window=3))["input"]["history_start"] == "2027-02-03"
    assert "only 5 daily moves, so --window 6" in warnings_of(replay("long", window=6))[0]
    assert "--window: 2 is too few" in error_of(replay("long", window=2, horizon_days=3))


def test_the_settings_come_from_a_config_file_and_are_in_the_input(replay, tmp_path):
    keys = ("history_column", "gaps", "window")
    assert [result_of(replay("long"))["input"][key] for key in keys] == [None, "drop", None]
    (tmp_path / "job.ini").write_text("history_column = Volume\ngaps = previous\nwindow = 4\n")
    used = result_of(replay("long", config=tmp_path / "job.ini"))["input"]
    assert [used[key] for key in (*keys, "history_days")] == ["Volume", "previous", 4, 5]


@pytest.mark.parametrize("flag", ["--history-column=Close", "--gaps=drop", "--window=5"])
def test_a_setting_of_histories_is_refused_without_one(flag):
    done = run(["risk", str(DATA / "one-stock.csv"), "--factor-vol=20%", flag])
    assert "would not be used: it applies to --history" in error_of(done)


def test_filled_weekends_are_left_out(replay):
    done = replay("weekends-filled", method=None, confidence="99%", paths=1000)
    vol = result_of(done)["input"]["underlyings"][0]["vol"] / math.sqrt(252)
    var = 5000 * (1 - math.exp(-vol * vol / 2 - 2.326348 * vol))
    assert var == pytest.approx(199.01, abs=0.005)
    assert "weekend dates left out" in warnings_of(done)[0]


def daily(closes, weekmask="1111100"):
    days = np.busday_offset("2026-01-05", range(len(closes)), weekmask=weekmask)
    return "Date,ZORB\n" + "".join(f"{d},{c:.4f}\n" for d, c in zip(days, closes, strict=True))


WALK = 50 * np.exp(np.cumsum(np.random.default_rng(1).normal(0, 0.015, 140)))


def test_a_market_that_opens_every_day_draws_no_warning(replay):
    done = replay(daily(WALK, "1111111"))
    assert (result_of(done)["paths"], warnings_of(done)) == (139, [])


def test_prices_that_look_interpolated_stale_or_like_ratios_warn(replay):
    days = np.arange(138)
    open_days = days[days % 7 < 5]
    for text, words in [
        (daily(np.interp(days, open_days, WALK[open_days]), "1111111"), "look filled in"),
        (daily(np.repeat(WALK[:20], 5)), "look filled in"),
        (daily(WALK[1:] / WALK[:-1]), "as returns plus 1 do"),
    ]:
        [warning] = warnings_of(replay(text))
        assert words in warning


@pytest.mark.parametrize("split", [10, 2, 3 / 2, 4 / 3, 5 / 4, 1 / 8])
def test_a_split_that_is_not_adjusted_warns(replay, split):
    [warning] = warnings_of(replay(daily(np.concatenate([WALK[:70] * split, WALK[70:]]))))
    assert "line 72" in warning
    assert "if that is a split" in warning


@pytest.mark.parametrize(
    ("head", "row", "doubted"),
    [
        ("Date,Close,Adj", "{d},{z},0.9{i}", True),
        ("Date,Adj,Close,Adj Close", "{d},0.9{i},{x},{z}", False),
        ("Date,Close,Adj Value", "{d},{z},{x}", False),
        ("Date,Close,adjusted", "{d},{z},1", True),
        ("Date,Close,Adj Cl", "{d},{x},{z}", False),
        ("Date,Close,Close_adj_usd", "{d},{z},{x}", True),
        ("Date,Close,Split Adjusted Close", "{d},{x},{z}", False),
        ("Date,Clôture,Clôture ajustée", "{d},{x},{z}", False),
        ("Date,Value,Price", "{d},{x},{z}", False),
        ("Date,Value,Volume,LTP", "{d},{x},{x},{z}", False),
        ("Date,Value,Volume", "{d},{z},{x}", True),
        ("Date,Last,Settle", "{d},{x},{z}", False),
        ("Date,Close,pre_close", "{d},{z},{x}", False),
    ],
)
def test_what_only_looks_like_a_better_price_is_not_taken(replay, head, row, doubted):
    done = replay(table(head, row))
    assert tail_of(done) == ONE
    assert any("is read as the price" in text for text in warnings_of(done)) == doubted
    [label] = result_of(done)["input"]["history_prices"]
    assert row.split(",")[head.split(",").index(label)] == "{z}"


@pytest.mark.parametrize("name", ["QUIL Historical Data", "quil_us_d", "daily_QUIL", "QUIL (1)"])
def test_a_download_named_for_another_stock_draws_a_warning(replay, name):
    [warning] = warnings_of(replay(table("Date,Close", "{d},{z}"), name=name + ".csv"))
    assert "another stock" in warning


def test_a_row_that_two_downloads_share_counts_once(replay):
    assert tail_of(replay(table("Date,Close", "{d},{z}", foot=f"{DAYS[-1]},{ZORB[-1]}\n"))) == ONE


def test_prices_of_every_other_day_draw_a_warning(replay):
    days = np.busday_offset("2027-02-01", np.arange(0, 60, 2))
    rows = "".join(f"{day},{50 + i * 7 % 5}\n" for i, day in enumerate(days))
    assert any("days apart" in text for text in warnings_of(replay("Date,Close\n" + rows)))
