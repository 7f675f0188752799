"""Real ranks under mpirun, and launchers whose tasks cannot be joined."""

import os

import pytest
from program import (
    ENDLESS,
    command,
    error_of,
    job,
    mpirun,
    numbers_of,
    price,
    result_of,
    run,
    run_command,
)


def run_on_two_ranks(first, second):
    return run_command([*mpirun(), "-np", "1", *command(first), ":", "-np", "1", *command(second)])


@pytest.mark.parametrize(
    ("ranks", "paths"),
    [(1, 1_000_003), (2, 1_000_003), (3, 1_000_003), (7, 1_000_003), (2, 1), (2, 3), (7, 1001)],
)
def test_any_number_of_ranks_gives_the_same_bits_once(ranks, paths):
    changes = {"paths": paths, "quantity": -1, "confidence": "0.95,0.99", "greeks": True}
    result = price(ranks, **changes)
    assert numbers_of(result) == numbers_of(price(**changes))
    assert (result["paths"], result["run"]["ranks"]) == (paths, ranks)
    assert result["run"]["startup_seconds"] > 0
    times = result["run"]["rank_seconds"]
    assert times["min"] <= times["mean"] <= times["max"]


@pytest.mark.parametrize(
    "changes", [{"vol": -1}, {"stirke": 1}, {"output": "/absent/a"}, {"config": "/absent/a"}]
)
def test_bad_input_gives_one_message(changes):
    [name] = changes
    assert f"--{name}" in error_of(run(job(paths=ENDLESS, **changes), ranks=3))


def test_one_ranks_failure_ends_the_job_with_its_message():
    first, second = job(paths=ENDLESS), job(paths=ENDLESS, threads=0)
    assert "--threads: '0'" in error_of(run_on_two_ranks(first, second))
    done = run_on_two_ranks(first, job(paths=ENDLESS, gpus=999, backend="cuda"))
    assert done.returncode in (1, 2)
    assert error_of(done, done.returncode)


@pytest.mark.parametrize("second", [job(seed=2), ["check"]])
def test_ranks_with_different_jobs_are_refused(second):
    assert "rank 1 was given another job" in error_of(run_on_two_ranks(job(), second))


def test_a_failed_write_on_rank_0_fails_the_job():
    assert result_of(run(job(output="/dev/full"), ranks=2), code=1)["complete"]


def test_only_rank_0_needs_the_config_file():
    done = run(job(config="-"), ranks=2, input="seed = 7\n")
    assert result_of(done)["digest"] == price(seed=7)["digest"]


@pytest.mark.parametrize(
    "environment",
    [
        {},
        {"SLURM_JOB_ID": "1", "SLURM_NTASKS": "4", "SLURM_PROCID": "0"},  # a batch script
        {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0"},
    ],
)
def test_a_process_on_its_own_never_starts_mpi(environment):
    result = result_of(run(job(backend="cpu"), env=environment | {"OMPI_MCA_pml": "absent"}))
    assert (result["run"]["ranks"], result["run"]["startup_seconds"]) == (1, 0)


def test_tasks_of_srun_that_cannot_join_refuse_to_run_as_copies():
    step = {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "srun started 4 tasks" in error_of(run(job(), env=step))


def test_a_build_without_mpi_refuses_several_ranks():
    if os.environ.get("OPTMC_MPIRUN"):
        pytest.skip("built with MPI")
    ranks = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": "0"}
    assert "built without MPI" in error_of(run(job(), env=ranks))
