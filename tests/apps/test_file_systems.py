"""Outputs and checkpoints among a user's own files, on mounts, and where there are no locks."""

import fcntl
import json
import os
import shlex
import shutil
import subprocess

import pytest
from program import (
    ENDLESS,
    command,
    error_of,
    flags,
    job,
    price,
    result_of,
    run,
    run_command,
    running,
)
from stand_ins import shared_library


def stop_once(folder, **changes):
    words = job(checkpoint="run", paths=ENDLESS, time_limit=0.01, **changes)
    return result_of(run(words, cwd=folder), code=3)


def names_in(folder):
    return {file.name for file in folder.iterdir()}


@pytest.mark.parametrize("content", ["", "mine\n"])
def test_a_checkpoint_leaves_the_users_files_beside_it(tmp_path, content):
    own = ["run.lock", "run.prev", "run.bad"]
    for name in own:
        (tmp_path / name).write_text(content)
    first = stop_once(tmp_path)
    stop_once(tmp_path)
    (tmp_path / "run").write_bytes(damaged := (tmp_path / "run").read_bytes()[:-1])
    assert stop_once(tmp_path)["run"]["resumed_paths"] >= first["paths"]
    assert [(tmp_path / name).read_text() for name in own] == [content] * 3
    assert (tmp_path / "run.bad2").read_bytes() == damaged
    assert names_in(tmp_path) == {*own, "run", "run.bad2", "run.optmc-prev"}


def test_another_jobs_checkpoint_that_the_user_kept_as_prev_stays(tmp_path):
    stop_once(tmp_path, seed=2)
    kept = (tmp_path / "run").rename(tmp_path / "run.prev").read_bytes()
    stop_once(tmp_path)
    stop_once(tmp_path)
    assert (tmp_path / "run.prev").read_bytes() == kept


def test_folders_with_the_names_of_a_checkpoints_side_files_do_no_harm(tmp_path):
    for name in ("run.lock", "run.prev"):
        (tmp_path / name).mkdir()
    assert stop_once(tmp_path)["paths"] == stop_once(tmp_path)["run"]["resumed_paths"]
    assert (tmp_path / "run.lock").is_dir()
    assert (tmp_path / "run.prev").is_dir()


@pytest.mark.parametrize("content", ["", "type,strike\ncall,100\n", "\0" * 200_000], ids=len)
def test_another_kind_of_file_is_not_called_damaged(tmp_path, content):
    (tmp_path / "book.csv").write_text(content)
    message = error_of(run(job(checkpoint="book.csv"), cwd=tmp_path))
    assert "book.csv is not a checkpoint" in message
    assert names_in(tmp_path) == {"book.csv"}
    assert (tmp_path / "book.csv").read_text() == content


def test_the_lock_of_release_0_1_is_respected(tmp_path):
    with (tmp_path / "run.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "held by a live run" in error_of(run(job(checkpoint="run"), cwd=tmp_path))


@pytest.mark.parametrize("code", [524, 38, 37, 22, 5])
def test_a_file_system_without_locks_runs_unguarded(tmp_path, tmp_path_factory, code):
    source = f'#include <cerrno>\nextern "C" int flock(int, int) {{ errno = {code}; return -1; }}'
    library = shared_library(tmp_path_factory.mktemp("library") / "no_locks.so", source)
    environment = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    done = run(job(checkpoint="run", output="out.json"), cwd=tmp_path, env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    assert names_in(tmp_path) == {"run", "out.json"}


def test_an_output_is_written_where_every_lock_seems_held(tmp_path, tmp_path_factory):
    # Past a few calls the process is ended, so that a fault here cannot fill the folder.
    source = """#include <cerrno>
#include <cstdlib>
extern "C" int flock(int, int) {
    static int calls = 0;
    if (++calls > 100) std::_Exit(9);
    errno = EWOULDBLOCK;
    return -1;
}"""
    library = shared_library(tmp_path_factory.mktemp("library") / "all_held.so", source)
    environment = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert run(job(output="out.json"), cwd=tmp_path, env=environment).returncode == 0
    assert names_in(tmp_path) == {"out.json"}


def run_with_mounts(folder, mounts, words):
    """In a mount namespace of its own."""
    start = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or run_command([*start, mounts], cwd=folder).returncode != 0:
        pytest.skip("may not mount in a namespace")
    return run_command([*start, f"{mounts} && {shlex.join(command(words))}"], cwd=folder)


@pytest.mark.parametrize("first", ["true", "mount --bind box box && mount -o remount,bind,ro box"])
def test_outputs_that_are_mounted_alone_are_written_in_place(tmp_path, first):
    (tmp_path / "box").mkdir()
    mounts = first
    for name in ("a.json", "a.html"):
        (tmp_path / name).write_text("old\n" * 100_000)
        (tmp_path / "box" / name).touch()
        mounts += f" && mount --bind {name} box/{name}"
    done = run_with_mounts(tmp_path, mounts, job(output="box/a.json", report="box/a.html"))
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "a.json").read_text())["digest"] == price()["digest"]
    assert (tmp_path / "a.html").read_text().rstrip().endswith("</html>")
    assert names_in(tmp_path / "box") == {"a.json", "a.html"}


def test_a_checkpoint_that_is_mounted_alone_is_saved_in_place(tmp_path):
    stop_once(tmp_path)
    (tmp_path / "inside").touch()
    words = job(checkpoint="inside", paths=ENDLESS, time_limit=0.01)
    result = result_of(run_with_mounts(tmp_path, "mount --bind run inside", words), code=3)
    assert stop_once(tmp_path)["run"]["resumed_paths"] == result["paths"]


def drafts_in(folder):
    return {name for name in names_in(folder) if name.startswith(".optmc-")}


def test_a_killed_runs_draft_is_removed_and_a_live_ones_is_not(tmp_path):
    (tmp_path / "book").write_text("underlying,type,spot,quantity\nACME,stock,100,1\n")
    os.mkfifo(tmp_path / "unread")  # holds the run after its scenarios, and before they are renamed
    files = flags(scenarios="losses.csv", output="unread")
    words = ["risk", "book", "--factor-vol", "20%", "--paths", "20000", *files]
    with running(words, cwd=tmp_path) as started:
        started.wait_until(lambda: written_drafts(tmp_path))
        live = drafts_in(tmp_path)
        assert run(job(output="a.json"), cwd=tmp_path).returncode == 0
        assert drafts_in(tmp_path) == live
        started.kill()
        started.finish()
    assert drafts_in(tmp_path) == live
    assert run(job(output="a.json"), cwd=tmp_path).returncode == 0
    assert not drafts_in(tmp_path)


def written_drafts(folder):
    try:
        return [name for name in drafts_in(folder) if (folder / name).stat().st_size > 0]
    except FileNotFoundError:  # the empty one that tests the folder
        return []


def test_drafts_of_release_0_1_and_of_other_nodes_go_only_when_surely_stale(tmp_path):
    with subprocess.Popen(["true"]) as ended:
        pass
    stale = {f".optmc-{ended.pid}-0.tmp", ".optmc-7-0-elsewhere.tmp"}
    kept = {f".optmc-{os.getpid()}-0.tmp", ".optmc-8-0-elsewhere.tmp", ".optmc-notes.tmp"}
    for name in stale | kept:
        (tmp_path / name).touch()
    for name in (".optmc-7-0-elsewhere.tmp", ".optmc-notes.tmp"):
        os.utime(tmp_path / name, (0, 0))
    assert run(job(output="a.json"), cwd=tmp_path).returncode == 0
    assert drafts_in(tmp_path) == kept
