"""optmc batch writes a large book's result while it prices it, and it is that of a whole run."""

import csv
import io
import resource
import signal

import pytest
from program import ENDLESS, error_of, flags, result_of, run, running

PIECE = 32_768
OPTIONS = 2 * PIECE + 10
HEADER = "id,type,strike,vol,desk,steps\n"
WHOLE = {"time_limit": 1e6}  # a time limit keeps a run whole

pytestmark = pytest.mark.many_paths


def batch_words(book, **changes):
    fields = {"spot": 100, "maturity": 1, "rate": 0.05, "paths": 256, "format": "csv"}
    return ["batch", str(book), *flags(**fields | changes)]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """Stocks and bad rows stand at the ends of the pieces, and a few options draw warnings."""
    lines = [HEADER]
    for n in range(OPTIONS):
        if n % PIECE == 0:
            lines += [f"s{n},stock,,,a,\n", f"b{n},call,-1,0.2,a,\n"]
        strike = 900 if n % 20_000 == 7 else 90 + n % 17
        lines.append(f"o{n},call,{strike},0.2,d{n % 3},\n")
    path = tmp_path_factory.mktemp("large") / "book.csv"
    path.write_text("".join(lines) + "last,stock,,,a,\n")
    return path


@pytest.fixture(scope="module")
def streamed(book):
    return run(batch_words(book, keep_going=True, keep_columns="desk"))


@pytest.fixture(scope="module")
def whole(book):
    return run(batch_words(book, keep_going=True, keep_columns="desk", **WHOLE))


def messages_of(done):
    return [line for line in done.stderr.splitlines() if "warning:" in line or "error:" in line]


def test_the_rows_and_the_messages_are_those_of_a_whole_run(streamed, whole):
    assert streamed.returncode == whole.returncode == 3
    assert messages_of(streamed) == messages_of(whole)

    lines, expected = streamed.stdout.splitlines(), whole.stdout.splitlines()
    assert len(lines) == 1 + OPTIONS + 7
    assert lines[2:-1] == expected[2:-1]
    first, last = csv.DictReader([*lines[:2], lines[-1]])
    whole_first, whole_last = csv.DictReader([*expected[:2], expected[-1]])
    assert "no path pays" in last["book_warnings"]
    *of_input, pointer = first.pop("book_warnings").split(" | ")
    assert "the last row" in pointer
    assert " | ".join([*of_input, last.pop("book_warnings")]) == whole_first.pop("book_warnings")
    assert not whole_last.pop("book_warnings")
    assert (first, last) == (whole_first, whole_last)


def test_a_file_has_every_warning_in_its_first_row(book, whole, tmp_path):
    output = tmp_path / "out.csv"
    run(batch_words(book, keep_going=True, keep_columns="desk", output=output))
    assert output.read_text().splitlines() == whole.stdout.splitlines()
    assert list(tmp_path.iterdir()) == [output]


def test_the_json_is_that_of_a_whole_run_with_its_totals(book):
    fields = {"keep_going": True, "by": "desk", "greeks": True, "format": "json"}
    done, whole = (run(batch_words(book, **fields | way)) for way in ({}, WHOLE))
    text, _, end = done.stdout.rpartition('"run": ')
    assert text.splitlines() == whole.stdout.rpartition('"run": ')[0].splitlines()
    assert '"groups"' in text
    done.stdout = '{"run": ' + end
    info = result_of(done, code=3)["run"]
    assert info["paths_per_second"] * info["seconds"] == pytest.approx(256 * OPTIONS)


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("output", ["/dev/full", "out.csv"])
def test_a_streamed_result_survives_a_full_disk(book, streamed, output, tmp_path):
    words = batch_words(book, keep_going=True, keep_columns="desk", output=output)
    done = run(words, cwd=tmp_path, preexec_fn=room_for(len(streamed.stdout) * 3 // 4))
    assert done.returncode == 1
    *messages, failure = messages_of(done)
    assert messages == messages_of(streamed)
    assert "the result is on standard output instead" in failure
    assert done.stdout.splitlines() == streamed.stdout.splitlines()
    assert not list(tmp_path.iterdir())


def test_what_standard_output_cannot_take_follows_on_standard_error(book, streamed, tmp_path):
    words = batch_words(book, keep_going=True, keep_columns="desk", quiet=True)
    with (tmp_path / "out.csv").open("w") as output:
        done = run(words, stdout=output, preexec_fn=room_for(1_000_003))
    assert "the rest of the result is on standard error instead" in done.stderr
    rest = [line for line in done.stderr.splitlines(True) if not line.startswith(("optmc:", " "))]
    text = (tmp_path / "out.csv").read_text() + "".join(rest)
    assert text.splitlines() == streamed.stdout.splitlines()


@pytest.mark.parametrize(("output", "code"), [("-", 3), ("/dev/full", 1)])
def test_rows_come_before_the_run_ends_and_a_signal_leaves_the_rest_empty(output, code, tmp_path):
    path = tmp_path / "book.csv"
    certain = "".join(f"c{n},call,90,0,a,\n" for n in range(PIECE))
    path.write_text(HEADER + certain + "".join(f"e{n},call,90,0.2,a,\n" for n in range(PIECE + 1)))
    with running(batch_words(path, paths=ENDLESS, quiet=True, output=output)) as started:
        text = started.process.stdout.readline() + started.process.stdout.readline()
        started.process.send_signal(signal.SIGTERM)
        text += started.process.stdout.read()
        assert started.finish().returncode == code
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["complete"] for row in rows] == ["true"] * PIECE + ["false"] * (PIECE + 1)
    assert (rows[-1]["price"], rows[-1]["paths"]) == ("", "0")


def test_a_setting_that_a_late_row_cannot_have_is_refused_before_any_row(tmp_path):
    path = tmp_path / "book.csv"
    path.write_text(
        HEADER
        + "".join(f"{n},call,90,0.2,a,\n" for n in range(OPTIONS))
        + "x,call,90,0.2,a,99999\n"
    )
    assert f"(at index {OPTIONS})" in error_of(
        run(batch_words(path, generator="sobol", quiet=True))
    )
