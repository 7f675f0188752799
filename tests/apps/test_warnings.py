"""A warning reaches every output, names its trades, and comes once for a kind."""

import csv
import html
import io
import subprocess

import pytest
from program import flags, job, result_of, run

TERMS = {"spot": 100, "days": 30, "rate": "3%", "vol": "20%", "paths": 2000}
ODD_BOOK = "id,type,strike,borrow,Desk\nT1,call,100,0.02,a\nT2,put,100000,0.03,b\n"
ODD_WORDS = ["'borrow' is ignored, but may change a price", "about 1,000 times", "(id 'T2')"]
COMMANDS = {"batch": {}, "risk": {"factor_vol": "20%"}}


def run_book(command, text, options=None, **changes):
    words = [command, "-", *flags(**TERMS | COMMANDS[command] | changes)]
    return run(words, input=text, **options or {})


def prose(text):
    return " ".join(html.unescape(text).split())


def many(row):
    return "id,type,strike\n" + "".join(f"T{n},{row(n)}\n" for n in range(1, 191))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_every_output_has_the_warnings_and_the_unread_columns(command, form, tmp_path):
    saved, page = tmp_path / "result", tmp_path / "page.html"
    done = run_book(command, ODD_BOOK, format=form, output=saved, report=page)
    piped = run_book(command, ODD_BOOK, format=form)
    quiet = run_book(command, ODD_BOOK, format=form, quiet=True)
    assert quiet.stderr == ""
    for text in (done.stderr, saved.read_text(), page.read_text(), piped.stdout, quiet.stdout):
        assert [words for words in [*ODD_WORDS, "Desk"] if words not in prose(text)] == []


def test_a_table_beside_its_messages_does_not_repeat_them():
    both = run_book("batch", ODD_BOOK, {"stderr": subprocess.STDOUT}).stdout
    assert prose(both).count("about 1,000 times") == 1


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_price_names_its_id_in_each_warning(form):
    done = run(job(id="T9", strike=1000, dividend=0.3, format=form))
    for text in (done.stderr, done.stdout):
        assert prose(text).count("(id 'T9')") >= 2
        assert "no path pays" in prose(text)


def test_positions_that_share_a_warning_give_one_and_keep_their_own():
    book = many(lambda n: f"call,{300 + n}") + "fine,call,100\n"
    done = run_book("batch", book, format="json")
    result = result_of(done)
    [warning] = result["warnings"]
    assert warning.endswith("(190 rows, first ids 'T1', 'T2', 'T3')")
    assert done.stderr.count("no path pays") == 1
    assert [len(position["warnings"]) for position in result["positions"]] == [1] * 190 + [0]
    rows = list(csv.DictReader(io.StringIO(run_book("batch", book, format="csv").stdout)))
    assert [row["book_warnings"] for row in rows] == [warning] + [""] * 190
    assert all("no path pays" in row["warnings"] for row in rows[:190])


def test_a_position_counts_once_in_a_kind_that_it_has_twice():
    done = run_book("batch", many(lambda _: "call,100"), confidence="99.9%,99.99%", format="json")
    [warning] = result_of(done)["warnings"]
    assert "(190 rows, " in warning


@pytest.mark.parametrize("command", COMMANDS)
def test_rows_with_one_fault_give_one_message_and_are_all_in_the_json(command, tmp_path):
    book, page = many(lambda n: f"call,x{n}") + "fine,call,100\n", tmp_path / "page.html"
    refused = run_book(command, book)
    skipped = run_book(command, book, keep_going=True, report=page)
    for text in (refused.stderr, skipped.stderr, skipped.stdout, page.read_text()):
        assert prose(text).count("is not allowed") == 1
        assert "(190 rows, first ids 'T1', 'T2', 'T3')" in prose(text)
    errors = result_of(run_book(command, book, keep_going=True, format="json"), code=3)["errors"]
    assert [error["line"] for error in errors] == list(range(2, 192))
