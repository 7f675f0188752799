"""Progress and stops before a job has any figures. A pipe that is never closed is the slow book."""

import json
import os
import signal

import pytest
from program import flags, result_of, running

WORDS = ["risk", "-", "--factor-vol", "20%"]


@pytest.fixture
def endless_book():
    reader, writer = os.pipe()
    yield {"stdin": reader}
    os.close(reader)
    os.close(writer)


def test_reading_shows_progress_and_a_signal_ends_it(endless_book):
    with running([*WORDS, "--format=json"], **endless_book) as started:
        assert "reading the input, " in started.process.stderr.readline()
        started.process.send_signal(signal.SIGINT)
        result = result_of(started.finish(), code=3)
    assert (result["complete"], result["paths"]) == (False, 0)
    assert "stopped by a signal while reading" in result["warnings"][0]


@pytest.mark.parametrize(("form", "mark"), [("table", "PARTIAL RESULT"), ("csv", ",false")])
def test_the_time_limit_counts_the_reading(endless_book, form, mark):
    with running([*WORDS, *flags(time_limit=0.01, format=form)], **endless_book) as started:
        done = started.finish()
    assert done.returncode == 3
    assert mark in done.stdout
    assert "stopped at the time limit" in done.stdout


def test_an_earlier_result_is_not_left_to_be_taken_for_this_one(endless_book, tmp_path):
    (output := tmp_path / "a.json").write_text('{"complete": true}')
    with running([*WORDS, *flags(time_limit=0.01, output=output)], **endless_book) as started:
        assert started.finish().returncode == 3
    assert json.loads(output.read_text())["complete"] is False
