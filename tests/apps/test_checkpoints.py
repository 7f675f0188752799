"""Checkpoints as a user meets them."""

import os
import random
import signal
import time

import pytest
from program import (
    ENDLESS,
    error_of,
    job,
    mpirun,
    numbers_of,
    price,
    result_of,
    run,
    running,
    saving,
)

SLOWLY = {"backend": "cpu", "isa": "scalar"}


def paths_lasting(seconds):
    """At least, on the slowest instruction set; the fastest then finishes the job quickly."""
    trial = run(job(paths=ENDLESS, time_limit=0.3, threads=3, **SLOWLY))
    return int(seconds * result_of(trial, code=3)["run"]["paths_per_second"])


def stamp(checkpoint):
    try:
        return checkpoint.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def wait_for_a_save(started, checkpoint, before):
    started.wait_until(lambda: stamp(checkpoint) not in (before, None))


def stopped_once(checkpoint, **changes):
    done = run(job(checkpoint=checkpoint, paths=ENDLESS, time_limit=0.01, **changes))
    return result_of(done, code=3)


def damage(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    return bytes(content)


@pytest.mark.many_paths
@pytest.mark.parametrize("rank_counts", [[None], [None, 2, 3]], ids=["threads", "ranks"])
def test_twenty_kills_at_random_moments_change_no_bit(tmp_path, rank_counts):
    if any(rank_counts):
        mpirun()
    checkpoint = tmp_path / "run"
    changes = {"paths": paths_lasting(10), "quantity": -1, "confidence": "0.95,0.999"}
    chance = random.Random(1)
    for kill in range(20):
        ranks = chance.choice(rank_counts)
        before = stamp(checkpoint)
        words = saving(checkpoint, threads=chance.randint(1, 3), **SLOWLY, **changes)
        with running(words, ranks) as started:
            if ranks or kill == 0:
                wait_for_a_save(started, checkpoint, before)
            time.sleep(chance.uniform(0, 0.3))
            started.kill()
            assert started.finish().returncode in (-signal.SIGKILL, 128 + signal.SIGKILL)
    resumed = price(checkpoint=checkpoint, **changes)
    assert 0 < resumed["run"]["resumed_paths"] < resumed["paths"]
    assert numbers_of(resumed) == numbers_of(price(**changes))


def test_a_killed_rank_ends_the_job_and_the_job_resumes(tmp_path):
    checkpoint = tmp_path / "run"
    changes = {"paths": paths_lasting(2), "quantity": -1}
    with running(saving(checkpoint, **SLOWLY, **changes), ranks=3) as started:
        wait_for_a_save(started, checkpoint, None)
        os.kill(started.pids()[-1], signal.SIGKILL)
        assert started.finish().returncode != 0
    resumed = price(ranks=2, checkpoint=checkpoint, **changes)
    assert resumed["run"]["resumed_paths"] > 0
    assert numbers_of(resumed) == numbers_of(price(**changes))


def test_a_finished_checkpoint_gives_its_result_again(tmp_path):
    first = price(checkpoint=tmp_path / "run", greeks=True)
    again = price(checkpoint=tmp_path / "run", greeks=True)
    assert numbers_of(again) == numbers_of(first)
    assert again["run"]["resumed_paths"] == again["paths"]


def test_a_damaged_checkpoint_is_set_aside_for_the_one_before(tmp_path):
    checkpoint = tmp_path / "run"
    stopped_once(checkpoint)
    latest = stopped_once(checkpoint)
    damaged = damage(checkpoint)
    result = stopped_once(checkpoint)
    assert 0 < result["run"]["resumed_paths"] <= latest["paths"]
    assert any("run.bad" in warning for warning in result["warnings"])
    assert (tmp_path / "run.bad").read_bytes() == damaged


def test_a_file_that_is_no_checkpoint_is_refused_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("my only copy\n")
    assert "--checkpoint: " in error_of(run(job(checkpoint=notes)))
    assert notes.read_text() == "my only copy\n"


@pytest.mark.parametrize("changes", [{"strike": 101}, {"seed": 2}, {"generator": "philox"}])
def test_another_jobs_checkpoint_is_refused_by_the_field_that_differs(tmp_path, changes):
    checkpoint = tmp_path / "run"
    price(checkpoint=checkpoint)
    saved = checkpoint.read_bytes()
    [name] = changes
    assert name in error_of(run(job(checkpoint=checkpoint.name, **changes), cwd=tmp_path))
    assert checkpoint.read_bytes() == saved


def test_a_checkpoint_held_by_a_live_run_is_refused(tmp_path):
    checkpoint = tmp_path / "run"
    with running(saving(checkpoint, paths=ENDLESS, threads=1)) as started:
        wait_for_a_save(started, checkpoint, None)
        assert "--checkpoint: " in error_of(run(saving(checkpoint, paths=ENDLESS)))
        assert started.process.poll() is None


def test_an_unwritable_checkpoint_is_refused_before_any_simulation(tmp_path):
    done = run(job(paths=ENDLESS, checkpoint=tmp_path / "absent" / "run"))
    assert "--checkpoint: " in error_of(done)
