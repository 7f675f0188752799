"""Which launches are joined. The environments are those of SLURM 22.05 and Open MPI 4.1."""

import json
import os
import pty
import shlex

import pytest
from program import (
    command,
    error_of,
    job,
    mpirun,
    price,
    result_of,
    run,
    run_command,
)

NO_MPI = {"OMPI_MCA_pml": "absent"}  # a process that starts MPI then dies
STEP = {
    "SLURM_JOB_ID": "4",
    "SLURM_STEP_ID": "0",
    "SLURM_NTASKS": "2",
    "SLURM_STEP_NUM_TASKS": "2",
    "SLURM_PROCID": "0",
}
PTY = STEP | {"SLURM_PTY_PORT": "34343"}
PMIX = {"PMIX_NAMESPACE": "slurm.pmix.4.0", "PMIX_RANK": "0"}
SALLOC = PTY | {"SLURM_STEP_ID": "4294967290", "SLURM_STEP_NUM_TASKS": "1"}
AS_TASK = "export SLURM_TASK_PID=$$; "


def line(words):
    return shlex.join(command(words))


def script_on(ranks, script, **options):
    return run_command([*mpirun(), "-np", str(ranks), "sh", "-c", script], **options)


def assert_ran_alone(done):
    assert result_of(done)["run"]["ranks"] == 1


@pytest.mark.parametrize("start", ["", AS_TASK], ids=["task unseen", "task seen"])
@pytest.mark.parametrize("inherited", [STEP, PTY], ids=["login shell", "pty shell"])
def test_a_step_with_pmix_is_joined_whatever_shell_started_it(inherited, start):
    # mpirun serves PMIx in srun's place.
    exports = " ".join(f"{name}={value}" for name, value in inherited.items())
    script = (
        f"export {exports} SLURM_PROCID=$OMPI_COMM_WORLD_RANK; "
        f"unset OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_RANK; {start} exec {line(job())}"
    )
    result = result_of(script_on(2, script))
    assert (result["run"]["ranks"], result["digest"]) == (2, price()["digest"])


@pytest.mark.parametrize("inherited", [{}, PMIX], ids=["none", "the shell's pmix"])
@pytest.mark.parametrize("prefix", ["exec", "true &&"], ids=["itself", "in a script"])
def test_a_step_without_pmi_is_refused_even_from_a_pty_shell(inherited, prefix):
    environment = PTY | inherited | NO_MPI | {"SLURM_STEP_ID": "2"}
    script = f"{AS_TASK} {prefix} {line(job())}; exit $?"
    message = error_of(run_command(["sh", "-c", script], env=environment, start_new_session=True))
    assert "srun started 2 tasks" in message
    assert "--mpi off" in message


def test_only_task_0_can_be_a_pty_shell():
    assert "srun started 2 tasks" in error_of(run(job(), env=PTY | {"SLURM_PROCID": "1"}))


@pytest.mark.parametrize("shell", [PTY, PTY | PMIX, SALLOC], ids=["pty", "pty pmix", "salloc"])
def test_a_command_typed_in_an_interactive_shell_runs_alone(shell):
    screen, terminal = pty.openpty()
    words = ["setsid", "--ctty", "--wait", "bash", "-mc", f"{AS_TASK} {line(job())}; exit $?"]
    assert_ran_alone(run_command(words, env=shell | NO_MPI, stdin=terminal, stderr=terminal))
    os.close(terminal)
    os.close(screen)


@pytest.mark.parametrize("shell", [STEP, PTY, PTY | PMIX, SALLOC])
def test_a_batch_script_submitted_from_a_step_runs_alone(tmp_path, shell):
    script = tmp_path / "slurm_script"
    script.write_text(f"{AS_TASK} {line(job())}; exit $?")
    environment = shell | NO_MPI | {"SLURM_JOB_ID": "5"}
    assert_ran_alone(run_command(["sh", script], env=environment, start_new_session=True))


def test_a_script_of_one_rank_may_run_several_jobs():
    script = "; ".join(line(job(seed=seed, format="csv")) for seed in (1, 2, 3))
    done = script_on(1, script)
    assert done.returncode == 0, done.stderr
    assert all(price(seed=seed)["digest"] in done.stdout for seed in (1, 2, 3))


def test_a_second_job_on_the_same_ranks_says_why_mpi_may_fail():
    done = script_on(2, f"{line(job())}; echo between >&2; {line(job())}")
    assert "--mpi off" in done.stderr.partition("between")[2]
    assert "--mpi off" not in done.stderr.partition("between")[0]


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("words", [["--version"], ["risk", "--help"], ["devices"]], ids=str)
def test_one_rank_may_ask_a_question_before_the_job(tmp_path, words, rank):
    ask = f"if [ $OMPI_COMM_WORLD_RANK = {rank} ]; then {line(words)} > answer; fi"
    assert result_of(script_on(2, f"{ask}; {line(job())}", cwd=tmp_path))["run"]["ranks"] == 2
    assert (tmp_path / "answer").read_text()[:20] == run(words).stdout[:20]


@pytest.mark.parametrize("words", [["--version"], ["--help"], ["devices", "--format=csv"]], ids=str)
def test_a_question_to_every_rank_is_answered_once_without_mpi(words):
    done = run(words, ranks=2, env=NO_MPI)
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == len(run(words).stdout.splitlines())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "--mpi off"),
        ("OPTMC_MPI=off", ""),
        ("", "--config off.ini"),
        ("cat off.ini |", "--config -"),
    ],
)
def test_a_farm_of_tasks_runs_its_own_jobs_one_after_another(tmp_path, before, after):
    (tmp_path / "off.ini").write_text("mpi = off\nquantity = -1\n")
    own = "--seed $n$OMPI_COMM_WORLD_RANK --output $n$OMPI_COMM_WORLD_RANK.json"
    script = f"for n in 1 2; do {before} {line(job())} {own} {after} || exit; done"
    done = script_on(2, script, cwd=tmp_path, env=NO_MPI)
    assert (done.returncode, done.stderr) == (0, "")
    for seed in (10, 11, 20, 21):
        result = json.loads((tmp_path / f"{seed}.json").read_text())
        quantity = -1 if "config" in after else 1
        assert result["digest"] == price(seed=seed, quantity=quantity)["digest"]


@pytest.mark.parametrize(
    ("flag", "key", "variable", "off"),
    [
        ("off", "auto", "auto", True),
        ("auto", "off", "off", False),
        (None, "off", "auto", True),
        (None, "auto", "off", False),
        (None, None, "off", True),
        (None, None, "", False),
    ],
)
def test_the_flag_beats_the_config_which_beats_the_variable(flag, key, variable, off):
    config = f"mpi = {key}" if key else ""
    done = run(job(mpi=flag, config="-"), env=STEP | {"OPTMC_MPI": variable}, input=config)
    assert done.returncode == (0 if off else 2), done.stderr


@pytest.mark.parametrize("name", ["price", "batch", "risk", "devices", "bench", "check"])
def test_every_command_takes_mpi_and_refuses_a_bad_value(name):
    assert "--mpi " in run([name, "--help"]).stdout
    assert "--mpi: 'no' is not allowed" in error_of(run([name, "--mpi=no"]))
    assert "OPTMC_MPI: '0' is not allowed" in error_of(run([name], env={"OPTMC_MPI": "0"}))
    assert "'--oops' is not a flag" in error_of(run([name, "--oops", "--mpi", "off"], env=STEP))


@pytest.mark.parametrize("name", ["SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK"])
def test_slurms_variables_alone_limit_the_threads(devices, name):
    for value, cores in [
        ("1", 1),
        ("4000", devices["cpu"]["cores"]),
        ("", devices["cpu"]["cores"]),
    ]:
        granted = {name: value}
        assert result_of(run(job(backend="cpu"), env=granted))["run"]["threads"] == cores
        assert result_of(run(["devices", "--format=json"], env=granted))["cpu"]["cores"] == cores
