"""When the requeueing job file requeues, with srun and scontrol replaced by scripts."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import PROFILES, ROOT

# Sends the batch shell SLURM's warning, and exits as told when the signal is passed back.
WARNED = "trap 'exit {}' USR1; kill -USR1 $PPID; for _ in $(seq 200); do sleep 0.05; done; exit 9"


@pytest.mark.parametrize(
    ("srun", "status", "requeued"),
    [
        (WARNED.format(3), 3, True),
        (WARNED.format(0), 0, False),
        (WARNED.format(1), 1, False),
        ("exit 3", 3, False),
        ("exit 0", 0, False),
    ],
)
def test_only_a_run_stopped_by_the_warning_is_requeued(
    tmp_path: Path, srun: str, status: int, requeued: bool
) -> None:
    for name, body in (("srun", srun), ("scontrol", 'echo "$@"')):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", PROFILES / "slurm" / "requeue.sbatch"],
        env={"PATH": path, "OPTMC": str(tmp_path / "srun"), "SLURM_JOB_ID": "7"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (status, "requeue 7\n" if requeued else "")
