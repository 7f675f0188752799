"""The tests import the optmc on PYTHONPATH, which ctest sets, or else the installed one."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

os.environ["MPLBACKEND"] = "agg"
PRELUDE = """
import os, signal, sys, threading, time, warnings
import optmc
CALL = dict(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2)

def in_child(work):
    '''Whether work() returns in a forked child.'''
    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
    pid = os.fork()
    if pid == 0:
        signal.alarm(60)
        try:
            work()
            os._exit(0)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0

def raises(kind, words, work):
    try:
        work()
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no {kind}")
"""


@pytest.fixture
def script():
    """Runs code in a process of its own, which must succeed and print nothing."""

    def run(code, launcher=()):
        command = [*launcher, sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
        assert launcher or done.stderr == ""

    return run


@pytest.fixture
def program():
    """The JSON of the program that OPTMC names, with keywords for flags."""
    if "OPTMC" not in os.environ:
        pytest.skip("OPTMC does not name the program")

    def run(command, **fields):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]
        words = [os.environ["OPTMC"], command, "--format=json", *flags]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 3), done.stderr
        return json.loads(done.stdout)

    return run
