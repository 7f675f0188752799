"""Progress, signals and time limits."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import ENDLESS, job, mpirun, price, process_options, result_of, run, running, saving


def assert_is_a_prefix(result):
    """A stopped run reports exactly what a run of that many paths would."""
    assert not result["complete"]
    assert 0 < result["paths"] < float(ENDLESS)
    whole = price(paths=result["paths"], quantity=result["input"]["quantity"])
    assert (result["digest"], result["tails"]) == (whole["digest"], whole["tails"])


def catches(pid, number):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(caught, 16) >> (number - 1) & 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_gives_the_result_so_far(number):
    with running(job(paths=ENDLESS, quantity=-1)) as started:
        started.wait_until(lambda: catches(started.process.pid, number))
        started.process.send_signal(number)
        done = started.finish()
    assert_is_a_prefix(result_of(done, code=3))
    assert "stopped by a signal" in done.stderr


def test_a_second_interrupt_stops_at_once(tmp_path):
    # With nobody reading its output, the graceful stop can never end.
    os.mkfifo(tmp_path / "fifo")
    with running(job(paths=ENDLESS, output=tmp_path / "fifo")) as started:
        started.wait_until(lambda: catches(started.process.pid, signal.SIGINT))
        started.process.send_signal(signal.SIGINT)
        assert any("stopped by a signal" in line for line in started.process.stderr)
        time.sleep(0.1)  # closer together, two signals count as one
        started.process.send_signal(signal.SIGINT)
        assert started.finish().returncode == -signal.SIGINT


def mpirun_forwards_sigusr1():
    """To a plain shell. Some builds of Open MPI do not."""
    script = "trap 'echo heard; kill $!; exit' USR1; sleep 5 & echo ready; wait"
    with subprocess.Popen(
        [*mpirun(), "-np", "1", "sh", "-c", script], **process_options()
    ) as shell:
        shell.stdout.readline()
        shell.send_signal(signal.SIGUSR1)
        return "heard" in shell.stdout.read()


@pytest.mark.parametrize("whom", ["last rank", "mpirun"])
def test_sigusr1_to_one_process_stops_and_saves_the_whole_job(tmp_path, whom):
    if whom == "mpirun" and not mpirun_forwards_sigusr1():
        pytest.skip("this mpirun does not forward SIGUSR1")
    checkpoint = tmp_path / "run"
    with running(saving(checkpoint, paths=ENDLESS, quantity=-1), ranks=3) as started:
        started.wait_until(checkpoint.exists)
        os.kill(started.process.pid if whom == "mpirun" else started.pids()[-1], signal.SIGUSR1)
        result = result_of(started.finish(), code=3)
    assert_is_a_prefix(result)
    resumed = run(saving(checkpoint, paths=ENDLESS, quantity=-1, time_limit=0.01))
    assert result_of(resumed, code=3)["run"]["resumed_paths"] == result["paths"]


def test_a_time_limit_gives_the_result_so_far():
    result = result_of(run(job(paths=ENDLESS, time_limit=0.1, quantity=-1)), code=3)
    assert_is_a_prefix(result)
    assert result["run"]["ending"] == "time_limit"


@pytest.mark.parametrize(("form", "mark"), [("table", "PARTIAL RESULT"), ("csv", ",false,")])
def test_every_format_marks_a_partial_result(form, mark):
    done = run(job(paths=ENDLESS, time_limit=0.01, format=form))
    assert done.returncode == 3
    assert mark in done.stdout


def test_a_log_gets_plain_lines_of_progress():
    with running(job(paths=ENDLESS)) as started:
        line = started.process.stderr.readline()
    assert re.fullmatch(r"optmc: +[\d.]+%  \S+ paths/s  .+ left  price 10\.\d+ \+/- \S+\n", line)


def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end():
    screen, terminal = pty.openpty()
    with running(job(paths=ENDLESS), stderr=terminal, env={"TERM": "xterm"}) as started:
        os.close(terminal)
        shown = os.read(screen, 4096)
        started.process.terminate()
        while b"stopped" not in shown:
            shown += os.read(screen, 4096)
        assert started.finish().returncode == 3
    os.close(screen)
    assert re.match(rb"(\r\[[#-]+\] [^\n]* left [^\n]*\x1b\[K)+\r\x1b\[Koptmc: stopped", shown)
