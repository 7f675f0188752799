"""Real mpirun jobs over TCP, between hosts that share no folder. They print what they measure."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from network import network
from program import (
    ENDLESS,
    PATIENCE,
    job,
    mpirun,
    numbers_of,
    process_options,
    program,
    result_of,
    run,
    wait_until,
)

long = pytest.mark.long
EXAMPLES = Path(__file__).parents[2] / "examples"
DESK = "desk/desk.xlsx --market desk/desk.xlsx --valuation-date 2027-01-15 --report-currency USD"
BOOK = "book.csv --market market.csv --valuation-date 2027-01-15 --rate 4%"
JOBS = {
    "price": "price --config call.ini --paths 3e6 --greeks",
    "batch": f"batch {BOOK} --paths 2e5",
    "risk": f"risk {BOOK} --factors factors.csv --paths 1e5",
    "contract": "price --contract autocallable/step-down.contract --term coupon=2.2% --rate 4% "
    "--term knock_in=65% --underlyings ACME;BRIX;CORE --market autocallable --maturity 2 "
    "--steps 8 --paths 1e5",
    "exercise": "price --contract american/callable.contract --term coupon=2.5% --underlying ACME "
    "--expiry 2028-01-15 --frequency quarterly --market american/market "
    "--valuation-date 2027-01-15 --upper-bound --paths 2e4",
    "sensitivities": f"batch {DESK} --sensitivities true --paths 1e4",
}
SLOW_JOBS = {
    "stress": "stress exotics.csv --rate 4% --spot-shocks -10%,10% --paths 1e4",
    "tables": f"risk {DESK} --factors desk/factors.csv --paths 1e4 --table-paths 1024 --by desk",
}


@pytest.fixture
def work(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "work")
    shutil.copy(EXAMPLES.parent / "profiles/headline.ini", tmp_path / "work/call.ini")
    return tmp_path / "work"


def start(hosts, words, ranks_a_host=1, launch=()):
    launcher = [*hosts.mpirun(mpirun()[0], ranks_a_host), *launch]
    inside = [*hosts.hosts[0].enter, "env", "-C", hosts.folder / "work"]
    return subprocess.Popen(
        [*inside, *launcher, program(), *words, "--threads", "1"], **process_options()
    )


def finish(process):
    output = process.communicate(timeout=PATIENCE)
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


def busy_share(result):
    return result["run"]["rank_seconds"]["mean"] / result["run"]["seconds"]


@pytest.mark.parametrize(
    ("count", "ranks_a_host", "delay_ms", "jobs"),
    [
        (3, 1, 0, JOBS),
        (2, 6, 0, {"risk": JOBS["risk"]}),  # enough for a gather to pass through other ranks
        *(
            pytest.param(count, 1, delay_ms, JOBS | SLOW_JOBS, marks=long)
            for count, delay_ms in [(2, 0), (8, 0), (2, 1), (8, 1), (2, 20), (4, 20), (8, 20)]
        ),
    ],
)
def test_hosts_give_the_digest_of_one_process(work, count, ranks_a_host, delay_ms, jobs):
    with network(count, work.parent, delay_ms) as hosts:
        hosts.hosts[-1].run(f"test ! -e {work}/book.csv")
        for name, text in jobs.items():
            words = [*text.split(), "--format", "json"]
            found = result_of(finish(start(hosts, words, ranks_a_host)))
            assert found["run"]["ranks"] == count * ranks_a_host
            assert numbers_of(found) == numbers_of(result_of(run(words, cwd=work))), name
            print(f"{count} hosts, {delay_ms} ms, {name}: {found['run']['seconds']:.2f} s")


@long
@pytest.mark.parametrize("delay_ms", [0, 1, 20])
def test_a_long_job_keeps_its_digest_in_the_longer_rounds_of_a_slow_network(work, delay_ms):
    words = job(paths="2e10")
    with network(2, work.parent, delay_ms) as hosts:
        found = result_of(finish(start(hosts, words)))
    assert found["full_digest"] == result_of(run(words))["full_digest"]
    print(f"2 hosts, {delay_ms} ms: busy for {busy_share(found):.1%} of the time")


@long
def test_a_host_behind_a_narrow_link_is_not_taken_for_lost(work):
    strikes = "".join(f"{80 + i / 100}\n" for i in range(3000))
    (work / "many.csv").write_text("strike\n" + strikes)
    words = ["batch", "many.csv", *job(strike=None, quantity=-1, paths="3e5", host_timeout=6)[1:]]
    with network(2, work.parent) as hosts:
        hosts.hosts[1].run("tc qdisc add dev eth0 root tbf rate 5mbit burst 32k latency 50ms")
        assert result_of(finish(start(hosts, words)))["complete"]


@long
def test_keepalives_end_an_mpirun_that_optmc_cannot(work):
    launch = "--mca oob_tcp_keepalive_time 10 --mca oob_tcp_keepalive_intvl 2 "
    launch += "--mca oob_tcp_keepalive_probes 5 --nolocal -n 2"
    with network(3, work.parent) as hosts:
        process = start(hosts, job(paths=ENDLESS), launch=launch.split())
        process.stderr.readline()  # of progress
        began = time.monotonic()
        hosts.cut(2)
        done = finish(process)
    assert done.returncode != 0
    assert "host2" in done.stderr
    print(f"mpirun on a host with no rank ended after {time.monotonic() - began:.1f} s")


def ranks_on(host):
    return [pid for pid, name in host.processes().items() if name == Path(program()).name]


@contextmanager
def stopped(pids):
    def send(number):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    send(signal.SIGSTOP)
    yield
    send(signal.SIGCONT)


@long
def test_a_slow_host_is_not_taken_for_lost(work):
    words = job(paths="6e9", host_timeout=1)
    with network(2, work.parent) as hosts:
        process = start(hosts, words)
        wait_until(lambda: ranks_on(hosts.hosts[1]))
        slow = ranks_on(hosts.hosts[1])
        while process.poll() is None:
            with stopped(slow):
                time.sleep(0.015)
            time.sleep(0.005)
        found = result_of(finish(process))
    alone = result_of(run([*words, "--threads", "1"]))
    assert found["full_digest"] == alone["full_digest"]
    gain = alone["run"]["seconds"] / found["run"]["seconds"]
    print(f"a second host that runs a quarter of the time: {gain:.2f} times one host's speed")


@long
def test_a_job_that_is_suspended_as_a_whole_goes_on(work):
    with network(2, work.parent) as hosts:
        process = start(hosts, job(paths="2e9", host_timeout=1, checkpoint="saved"))
        wait_until((work / "saved").exists)
        with stopped([pid for host in hosts.hosts for pid in ranks_on(host)]):
            time.sleep(3)
        assert result_of(finish(process))["complete"]


@pytest.mark.parametrize(
    ("fault", "victim", "ranks_a_host"),
    [
        ("cut off", 1, 1),
        pytest.param("cut off", 0, 1, marks=long),
        pytest.param("cut off", 2, 2, marks=long),
        pytest.param("switched off", 1, 1, marks=long),
        pytest.param("crashed", 2, 1, marks=long),
    ],
)
def test_a_lost_host_ends_the_job_and_its_checkpoint_resumes(work, fault, victim, ranks_a_host):
    words = job(paths="1e9", checkpoint="saved", host_timeout=2)
    with network(3, work.parent) as hosts:
        process = start(hosts, words, ranks_a_host)
        wait_until((work / "saved").exists)
        began = time.monotonic()
        if fault != "crashed":
            hosts.cut(victim)
        if fault != "cut off":
            hosts.hosts[victim].crash()
        done = finish(process)
        ended = time.monotonic()
        wait_until(lambda: not any(map(ranks_on, hosts.hosts)))
        print(
            f"host{victim} {fault}: mpirun ended after {ended - began:.1f} s, "
            f"and the last rank after {time.monotonic() - began:.1f} s"
        )
    assert done.returncode not in (0, 2, 3)
    assert not done.stdout
    # The launcher itself sees a crash. The first host, if alone, misses the last.
    said = "host2" if fault == "crashed" else f"the host host{victim or 2} (rank"
    assert said in done.stderr
    resumed = result_of(run(words, cwd=work))
    assert resumed["run"]["resumed_paths"] > 0
    assert resumed["full_digest"] == result_of(run(job(paths="1e9")))["full_digest"]
