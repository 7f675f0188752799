"""Runs the real optmc program, alone or under mpirun."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

PATIENCE = 120  # seconds after which a process counts as hung; never a measure of speed

BASE = {"type": "call", "spot": 100, "strike": 100, "maturity": 1, "rate": 0.05, "vol": 0.2}
BASE_PRICE = 10.450583572
ENDLESS = "1e15"  # paths

MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # One node needs no search for networks, and a failed job no grace before its ranks are killed.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def flags(**fields):
    """Keywords as flags: True is a bare switch, and None or False leaves the flag out."""
    words = []
    for name, value in fields.items():
        if value is not None and value is not False:
            words += ["--" + name.replace("_", "-")] + ([] if value is True else [str(value)])
    return words


def job(**changes):
    """The words that price a small at-the-money call as JSON, with some fields changed."""
    return ["price", *flags(**BASE | {"paths": 1000, "format": "json"} | changes)]


def mpirun():
    if not os.environ.get("OPTMC_MPIRUN"):
        pytest.skip("built without MPI")
    return [os.environ["OPTMC_MPIRUN"], "--oversubscribe"]


def program():
    return str(Path(os.environ["OPTMC"]).resolve())


def command(words, ranks=None):
    launcher = [*mpirun(), "-np", str(ranks)] if ranks else []
    return [*launcher, program(), *words]


def process_options(env=None, **overrides):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SLURM_", "PMI_", "PMIX_", "OMPI_COMM_"))
    }
    return {
        "env": inherited | MPI_ENVIRONMENT | (env or {}),
        "stdin": None if "input" in overrides else subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "encoding": "utf-8",
    } | overrides


def run_command(words, **options):
    return subprocess.run(words, timeout=PATIENCE, check=False, **process_options(**options))


def run(words, ranks=None, **options):
    return run_command(command(words, ranks), **options)


def result_of(done, code=0):
    """The JSON of a finished process, which must be strict: no NaN and no Infinity."""
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout, parse_constant=pytest.fail)


def price(ranks=None, **changes):
    return result_of(run(job(**changes), ranks))


def error_of(done, code=2):
    """The one message of a process that failed. mpirun adds lines of its own."""
    assert done.returncode == code, done.stderr
    assert not done.stdout
    lines = [line for line in done.stderr.splitlines() if not line.endswith(" s so far")]
    [message] = [line for line in lines if line.startswith("optmc:")]
    assert message.startswith("optmc: error: ")
    return message


def numbers_of(result):
    """All of a result that may not depend on how it was run."""
    return {key: value for key, value in result.items() if key not in ("run", "warnings")}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)


class Running:
    """A run in the background."""

    def __init__(self, words, ranks, options):
        self.process = subprocess.Popen(command(words, ranks), **process_options(**options))
        self.launched = bool(ranks)

    def pids(self):
        """Of the optmc processes, in the order of their starting."""
        if not self.launched:
            return [self.process.pid]
        children = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError, IndexError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == self.process.pid:
                    children.append(int(stat.parent.name))
        return sorted(children)

    def wait_until(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, self.finish()

    def kill(self):
        """SIGKILL for every optmc process; mpirun is left to tidy up."""
        for pid in self.pids() if self.process.poll() is None else []:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def finish(self):
        output = self.process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(self.process.args, self.process.returncode, *output)


@contextmanager
def running(words, ranks=None, **options):
    started = Running(words, ranks, options)
    with started.process:
        try:
            yield started
        finally:
            started.kill()
            started.process.terminate()


def saving(checkpoint, **changes):
    """The words of a job that saves after every round."""
    return job(checkpoint=checkpoint, checkpoint_every=0.001, **changes)
