"""optmc.batch and optmc.risk, from files and from memory."""

import datetime
import os
import pickle
import platform
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import optmc

EXAMPLES = Path(__file__).parents[3] / "examples"
TERMS = dict(spot=100, maturity=1, rate=0.05, vol=0.2, paths=2000)
BOOK = pd.DataFrame(
    {
        "id": ["a", "b", "c"],
        "underlying": ["ACME", "ACME", "BRIX"],
        "type": ["call", "put", "call"],
        "strike": [100 / 3, 101.125, 104.0],
        "quantity": [1, -2, 3],
    }
)
FACTORS = pd.DataFrame(
    {"vol": [0.3, 0.2], "ACME": [1, 0.5], "BRIX": [0.5, 1]}, index=["ACME", "BRIX"]
)
pytestmark = pytest.mark.filterwarnings("error::optmc.OptmcWarning")


def figures(document):
    return {key: value for key, value in document.items() if key != "run"}


def digests(book, **changes):
    return list(optmc.batch(book, **TERMS | changes).to_frame()["digest"])


def test_a_file_gives_the_programs_json(program):
    fields = dict(book=EXAMPLES / "book.csv", market=EXAMPLES / "market.csv", rate="4%")
    fields |= dict(valuation_date=datetime.date(2027, 1, 15), paths=20_000, greeks=True)
    result, expected = optmc.batch(**fields), program("batch", **fields)
    assert figures(result.to_dict()) == figures(expected)
    assert set(expected) <= set(dir(result))
    assert result.positions[1].greeks.delta.value == result.to_frame()["delta"][1] < 0
    assert 1000 < expected["total"]["std_error_bound"] < 9950
    assert f"{round(expected['total']['value'], -2):,.0f} +/- " in repr(result)


def test_a_frame_gives_what_its_file_gives(program, tmp_path):
    BOOK.to_csv(tmp_path / "book.csv", index=False)
    expected = program("batch", book=tmp_path / "book.csv", **TERMS)
    assert figures(optmc.batch(BOOK, **TERMS).to_dict()) == figures(expected)


@pytest.mark.parametrize(
    "book",
    [
        BOOK.to_dict("list"),
        {name: column.to_numpy()[::-1].copy()[::-1] for name, column in BOOK.items()},
        BOOK.to_records(index=False),
        BOOK.convert_dtypes(),
        BOOK.astype({"type": "category", "quantity": "float32", "strike": object}),
        BOOK.set_index(["underlying", "type"]),
    ],
)
def test_each_kind_of_table_gives_the_bits_of_price(book):
    alone = [optmc.price(**row, **TERMS).digest for row in BOOK.to_dict("records")]
    assert digests(book) == alone


def test_dates_scalars_and_missing_cells():
    expected = digests({"type": "call", "strike": [100, 90]})
    days = pd.to_datetime(pd.Series(["2028-01-01 23:00", None]))
    for expiry in (days, days.dt.tz_localize("America/New_York"), days.dt.date):
        book = {"type": "call", "strike": [100, 90], "expiry": expiry, "vol": np.float32([0.2] * 2)}
        with pytest.warns(optmc.OptmcWarning, match="line 3"):
            assert digests(book, valuation_date="2027-01-01", vol=None) == expected
    for missing in (None, np.nan, pd.NA):
        with pytest.warns(optmc.OptmcWarning, match="line 3"):
            assert digests({"type": "call", "strike": [100, missing]}, strike=90) == expected


def test_a_market_in_memory_and_a_named_column():
    book = BOOK.rename(columns={"strike": "level"})
    market = pd.DataFrame({"spot": [100.0, 100.0]}, index=["BRIX", "ACME"])
    assert digests(book, spot=None, market=market, column={"strike": "level"}) == digests(BOOK)


def test_warnings_come_once_for_a_kind_and_name_their_trades():
    book = {"id": [f"T{n}" for n in range(190)], "type": "call", "strike": 400, "borrow": 0.02}
    with pytest.warns(optmc.OptmcWarning) as caught:
        result = optmc.batch(book, **TERMS)
    warned = [warning.message for warning in caught]
    assert [(w.code, w.id) for w in warned] == [("ignored-column", None), ("no-path-pays", "T0")]
    assert result.warnings == [str(warning) for warning in warned]
    assert "(190 rows, first ids 'T0', 'T1', 'T2')" in repr(result)
    assert (result.unread_columns, result.unread_market_columns) == (["borrow"], [])
    assert all(len(position.warnings) == 1 for position in result.positions)
    with pytest.raises(optmc.InputError, match="190 rows, first ids") as refused:
        optmc.batch(book | {"strike": "x"}, **TERMS)
    assert str(refused.value).count("is not allowed") == 1


def test_a_summary_rounds_a_total_to_its_bound_and_a_replay_not_at_all():
    result = optmc.batch({"type": ["call"], "strike": 100, "quantity": 1e6}, **TERMS)
    bound = result.total.std_error_bound
    assert bound == 1e6 * result.positions[0].std_error
    assert re.search(r"total value +[\d,]+,000 \+/- [\d,]+,000 at most", repr(result))

    stock = {"underlying": ["X"], "type": "stock", "spot": 100, "quantity": 123456.7}
    history = {
        "date": pd.bdate_range("2027-01-04", periods=11),
        "X": [100, 90, 86.4, *range(87, 95)],
    }
    warnings.simplefilter("ignore")  # that ten days tell little
    text = repr(optmc.risk(stock, history=history, method="historical", confidence=0.85))
    assert "var 493,826.80, es 987,653.60" in text  # 4% of the value, and 8%
    assert "vols, rates and dividends stay" in text


def test_bad_rows_are_all_reported_or_else_skipped_in_place():
    book = BOOK.assign(strike=[-1, 100, np.inf]).set_axis([30, 20, 10])
    with pytest.raises(ValueError, match=r"2 bad rows.*\nbook, line 2: .*\nbook, line 4: "):
        optmc.batch(book, **TERMS)
    with pytest.warns(optmc.OptmcWarning, match="2 bad rows"):
        result = optmc.batch(book, keep_going=True, **TERMS)
    frame = result.to_frame()
    assert not result.complete
    assert frame["price"].isna().to_dict() == {30: True, 20: False, 10: True}
    assert frame["error"].isna().to_dict() == {30: False, 20: True, 10: False}
    assert [label.get_text() for label in result.plot().get_yticklabels()] == ["b"]


@pytest.mark.parametrize(
    ("book", "words"),
    [
        (None, "missing"),
        ([1, 2], "a list is not allowed"),
        ({}, "no columns"),
        (BOOK[:0], "no positions"),
        ({"strike": [1, 2], "type": ["call"]}, "the same number"),
        ({"strike": np.ones((2, 2))}, "flat array"),
        (BOOK.to_dict(), "flat array"),
        (BOOK[["strike", "strike"]], "two columns"),
        ("no-such-\udcff.csv", "cannot read"),
    ],
)
def test_a_bad_book_is_a_value_error(book, words):
    with pytest.raises(ValueError, match=words):
        optmc.batch(book, **TERMS)


def test_no_python_runs_for_each_row():
    warnings.simplefilter("ignore")  # one path tells little

    def lines_run(rows):
        book = BOOK.sample(rows, replace=True, random_state=1)
        book = book.assign(expiry=pd.Timestamp("2028-01-01"), id=np.arange(rows))
        lines = 0

        def count(*_):
            nonlocal lines
            lines += 1
            return count

        sys.settrace(count)
        try:
            terms = TERMS | {"maturity": None, "paths": 1, "valuation_date": "2027-01-01"}
            frame = optmc.batch(book, **terms).to_frame()
        finally:
            sys.settrace(None)
        assert len(frame) == rows
        return lines

    assert lines_run(100) + 1000 > lines_run(10_000)


def test_risk_keeps_its_losses_and_takes_vols_from_a_frame():
    days = pd.bdate_range("2026-03-02", periods=6)
    history = pd.DataFrame({"A": [100, 101, 99, 100, 103, 102]}, days)
    vols = pd.DataFrame({"A": [20, 22, 21, 25, 24, 20]}, days)
    terms = {"type": "call", "strike": 100, "rate": 0.05}
    book = {"underlying": ["A"], "spot": [100], "vol": [0.3], "maturity": [1]}
    moves = {"history": history, "vol_history": vols, "method": "historical", "confidence": []}
    result = optmc.risk(book, **terms, **moves, scenarios=True)
    spots, ratios = (np.array(one.A[1:]) / np.array(one.A[:-1]) for one in (history, vols))
    later = optmc.closed_form(spot=100 * spots, vol=0.3 * ratios, maturity=251 / 252, **terms)
    assert result.losses == pytest.approx(result.value - later)
    assert pickle.loads(pickle.dumps(result)).losses.shape == (5,)
    assert optmc.risk(book, **terms, **moves).losses is None


def test_stress_takes_lists_and_frames_of_shocks():
    book = {"underlying": ["A", "B"], "type": ["stock"] * 2, "spot": [100, 50]}
    grid = optmc.stress(book, spot_shocks=[-0.2, 0.1])
    assert [one.loss for one in grid.scenarios] == pytest.approx([30, -15])
    assert list(grid.to_frame().spot) == [-0.2, 0.1]
    assert "30 (spot -20%" in repr(grid)
    shocks = pd.DataFrame({"scenario": ["x", "x"], "underlying": ["*", "B"], "spot": [-0.1, -0.5]})
    assert optmc.stress(book, shocks=shocks).scenarios[0].loss == pytest.approx(35)


def test_risk_gives_the_programs_json_and_files(program, tmp_path):
    files = {"book": tmp_path / "book.csv", "factors": tmp_path / "factors.csv"}
    BOOK.to_csv(files["book"], index=False)
    FACTORS.to_csv(files["factors"], index_label="underlying")
    terms = TERMS | {"horizon_days": 10}
    expected = program("risk", **files, **terms, scenarios=tmp_path / "theirs.csv")
    result = optmc.risk(**files, **terms, scenarios=tmp_path / "ours.csv")
    assert figures(result.to_dict()) == figures(expected)
    assert set(expected) <= set(dir(result))
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()
    assert optmc.risk(BOOK, factors=FACTORS, **terms).digest == expected["digest"]
    with pytest.raises(ValueError, match="scenarios: cannot write"):
        optmc.risk(**files, **terms, scenarios=tmp_path / "no" / "folder.csv")


def test_a_history_in_a_frame_is_replayed():
    warnings.simplefilter("ignore")  # that four days tell little
    days = pd.bdate_range("2027-01-04", periods=5)
    history = pd.DataFrame({"ACME": [64, 80, 40, 50, 50]}, index=days)  # one day halves the price
    book = {"id": ["long", "short"], "underlying": "ACME", "type": "stock", "quantity": [3, -1]}
    result = optmc.risk(book, spot=100, history=history, method="historical", confidence=0.75)
    assert result.tails[0].es == pytest.approx(100)
    assert result.worst[0].moves == {"ACME": pytest.approx(-0.5)}
    assert list(result.to_frame()["es_75"]) == pytest.approx([150, -50])
    assert [bar.get_width() for bar in result.plot().patches] == pytest.approx([-50, 150])
    assert "75% tail" in repr(result)


@pytest.mark.parametrize(
    "call",
    [
        lambda **more: optmc.price(type="call", strike=100, **TERMS, **more),
        lambda **more: optmc.batch(BOOK, **TERMS, **more),
        lambda **more: optmc.risk(BOOK, factors=FACTORS, **TERMS, **more),
    ],
)
def test_a_report_is_written_whole_or_leaves_the_old_one(call, tmp_path):
    page = tmp_path / "report.html"
    page.write_text("old")
    with pytest.raises(optmc.InputError, match="isa"):  # which only the engine can find
        call(report=page, isa="neon" if platform.machine() == "x86_64" else "avx2")
    assert page.read_text() == "old"
    call(report=page)
    assert "<svg" in page.read_text()
    assert list(tmp_path.iterdir()) == [page]


@pytest.mark.parametrize("written", ["report", "scenarios", "checkpoint"])
def test_an_output_that_is_also_an_input_is_refused(written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BOOK.to_csv("mine.csv", index=False)
    mine = Path("mine.csv").read_text()
    os.symlink("mine.csv", "soft")
    os.link("mine.csv", "hard")
    call = optmc.risk if written == "scenarios" else optmc.batch
    terms = TERMS | {"paths": 1e15, "on_progress": pytest.fail}
    terms |= {"factors": FACTORS} if written == "scenarios" else {}
    for name in ("mine.csv", tmp_path / "mine.csv", "soft", "hard"):
        with pytest.raises(optmc.InputError, match="is also the book file") as raised:
            call("mine.csv", **terms, **{written: name})
        assert (raised.value.code, raised.value.field) == ("same-file", written)
    assert Path("mine.csv").read_text() == mine


def test_a_table_in_memory_and_a_dash_name_no_special_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    optmc.risk(BOOK, factors=FACTORS, **TERMS, report="book", scenarios="-")
    assert "<svg" in Path("book").read_text()
    assert Path("-").read_text().startswith("scenario,loss\n")


def test_an_error_carries_its_code_and_its_place(tmp_path):
    def details(book, **changes):
        with pytest.raises(optmc.InputError) as raised:
            optmc.batch(book, **TERMS | changes)
        error = pickle.loads(pickle.dumps(raised.value))
        return error.code, error.field, error.file, error.line, error.id

    assert details(None) == ("missing", "book", None, None, None)
    assert details(BOOK, paths=0) == ("not-allowed", "paths", None, None, None)
    path = tmp_path / "book.csv"
    BOOK.assign(strike=[100, -1, -1]).to_csv(path, index=False)
    assert details(path) == ("bad-rows", None, str(path), 3, "b")
    assert details(BOOK, checkpoint=tmp_path / "no/run")[:2] == ("unwritable", "checkpoint")
    assert details({1: [1], "1": [2]})[:2] == ("repeated", "book")


def test_messages_name_keywords_and_leave_users_text_alone():
    with pytest.warns(optmc.OptmcWarning) as caught:
        result = optmc.batch(
            BOOK.assign(type=["call", "put", "x --vol-unit"]),
            **TERMS | {"vol": 2.5},
            keep_going=True,
        )
    for text in (str(caught[0].message), result.warnings[0]):
        assert "give vol_unit percent" in text
    assert "x --vol-unit" in result.errors[0].message
    first, last = caught[0].message, caught[-1].message
    assert (first.code, first.field, last.code) == ("doubtful-unit", "vol", "partial")
    assert result.errors[0].code == "not-allowed"


def test_numeric_columns_reach_the_module_as_buffers():
    from optmc._tables import columns_of

    book = BOOK.assign(vol=pd.array([0.2, None, 0.2], "Float64"), big=[2**53 + 1, 1, 2])
    kinds = {header: type(cells) for header, cells in columns_of("book", book).items()}
    assert [header for header in kinds if kinds[header] is np.ndarray] == [
        "strike",
        "quantity",
        "vol",
    ]


def test_a_masked_cell_is_missing():
    strikes = np.ma.array([100.0, 55.0], mask=[False, True])
    with pytest.warns(optmc.OptmcWarning, match="line 3"):
        found = digests({"type": "call", "strike": strikes}, strike=90)
    assert found == digests({"type": "call", "strike": [100, 90]})


def test_series_that_disagree_about_the_order_are_refused():
    backwards = BOOK.strike[::-1]
    with pytest.raises(ValueError, match="index of column 'strike'"):
        optmc.batch({"type": BOOK.type, "strike": backwards}, **TERMS)
    market = {"underlying": ["ACME", "BRIX"], "spot": pd.Series({"BRIX": 50, "ACME": 100})}
    with pytest.raises(ValueError, match="index of column 'spot'"):
        optmc.batch(BOOK, market=market, **TERMS | {"spot": None})


def test_pandas_own_types_are_read_as_numpys():
    terms = TERMS | {"vol": None, "maturity": None}
    plain = optmc.batch(BOOK.assign(vol=0.2, days=73), **terms).to_frame()
    for vol in pd.array([0.2] * 3, "Float32"), pd.Categorical([0.2] * 3):
        odd = optmc.batch(BOOK.assign(vol=vol, days=pd.Timedelta(days=73)), **terms).to_frame()
        assert list(odd.digest) == list(plain.digest)
    ids = pd.Categorical([2**53 + 1, None, 7])
    assert optmc.batch(BOOK.assign(id=ids), **TERMS).positions[0].id == str(2**53 + 1)


def test_frames_and_records_work_as_pandas_expects():
    book = BOOK.set_index("underlying")
    result = optmc.batch(book, **TERMS)
    frame = result.to_frame()
    assert list(frame.groupby("underlying").size()) == [2, 1]
    assert not frame.error.str.contains("x").any()
    frame.loc["BRIX", ["price", "id"]] = [0.0, "edited"]
    assert result.to_frame().id.tolist() == ["a", "b", "c"]
    frame.index.name = "renamed"
    assert book.index.name == "underlying"
    tails = result.positions[0].tails
    assert pd.DataFrame(tails)["es"][0] == dict(tails[0])["es"] == tails[0].es


def test_a_file_must_be_a_name():
    with pytest.raises(ValueError, match="checkpoint: False is not allowed"):
        optmc.batch(BOOK, checkpoint=False, **TERMS)
