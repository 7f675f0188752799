"""No output may replace an input or another output, however its path is spelt."""

import os

import pytest
from program import ENDLESS, error_of, flags, run

INPUTS = {
    "book": "underlying,type,strike,maturity,rate,vol\nACME,call,100,1,5%,20%\n",
    "market": "underlying,spot\nACME,100\n",
    "factors": "underlying,vol\nACME,20%\n",
    "history": "date,ACME\n2027-01-04,100\n2027-01-05,101\n2027-01-06,99\n",
    "config": "seed = 2\n",
}
OUTPUTS = ["output", "report", "scenarios", "checkpoint"]


@pytest.fixture
def risk(tmp_path):
    """Runs an endless job on files that are named for their fields."""
    for name, text in INPUTS.items():
        (tmp_path / name).write_text(text)

    def run_risk(moves="factors", ranks=None, options=None, **changes):
        fields = {name: name for name in ("book", "market", moves, "config")} | {"paths": ENDLESS}
        return run(["risk", *flags(**fields | changes)], ranks, cwd=tmp_path, **options or {})

    yield run_risk
    assert {name: (tmp_path / name).read_text() for name in INPUTS} == INPUTS


@pytest.mark.parametrize("written", OUTPUTS)
@pytest.mark.parametrize("read", INPUTS)
def test_no_output_may_be_an_input(risk, written, read):
    done = risk("history" if read == "history" else "factors", **{written: read})
    assert f"--{written}: '{read}' is also the {read} file" in error_of(done)


@pytest.mark.parametrize("written", OUTPUTS)
def test_another_spelling_of_the_book_is_refused(risk, tmp_path, written):
    (tmp_path / "soft").symlink_to("book")
    (tmp_path / "here").symlink_to(".")
    os.link(tmp_path / "book", tmp_path / "hard")
    for name in ("./book", tmp_path / "book", "soft", "hard", "here/book"):
        assert "is also the book file" in error_of(risk(**{written: name}))
    with (tmp_path / "book").open() as book:
        done = risk(book="-", options={"stdin": book}, **{written: "book"})
    assert "is also the book file" in error_of(done)


@pytest.mark.parametrize("first", OUTPUTS)
def test_two_outputs_may_not_be_one_file_even_before_it_exists(risk, tmp_path, first):
    (tmp_path / "link").symlink_to("new")
    for second in set(OUTPUTS) - {first}:
        assert "is also the" in error_of(risk(**{first: "new", second: "link"}))
    assert not (tmp_path / "new").exists()


def test_a_device_may_take_several_outputs(risk):
    done = risk(paths=100, output="/dev/null", report="/dev/null", scenarios="/dev/null")
    assert done.returncode == 0, done.stderr


def test_every_rank_stops_when_rank_0_refuses_an_output(risk):
    assert "is also the book file" in error_of(risk(ranks=2, report="book"))
