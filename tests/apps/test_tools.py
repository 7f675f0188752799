"""optmc devices, bench and check."""

import csv
import io
import itertools
import os
import sys
from pathlib import Path

import pytest
from program import error_of, flags, price, program, result_of, run, run_command


def bench(ranks=None, **fields):
    return result_of(run(["bench", *flags(**{"format": "json", "repeats": 1} | fields)], ranks))


def test_devices_lists_the_cores_granted_and_what_auto_picks(devices):
    assert devices["cpu"]["isas"][0] == "scalar"
    assert devices["cpu"]["isas"][-1] == price(backend="cpu")["run"]["isa"]
    one_core = {min(os.sched_getaffinity(0))}
    done = run(["devices", "--format=json"], preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert result_of(done)["cpu"]["cores"] == 1


def test_devices_agrees_with_itself_in_every_format(devices):
    names = [device["name"] for device in [devices["cpu"], *devices["gpus"]]]
    rows = csv.DictReader(io.StringIO(run(["devices", "--format", "csv"]).stdout))
    assert [row["name"] for row in rows] == names
    table = run(["devices"]).stdout
    assert all(name in table for name in names)
    assert ("No GPU" in table) == (not devices["gpus"])


def test_bench_runs_every_combination_of_the_written_call():
    lists = {
        "paths": [1000, 20_000],
        "steps": [1, 3],
        "generator": ["mt19937", "philox"],
        "precision": ["double", "single"],
    }
    report = bench(backend="cpu", **{k: ",".join(map(str, v)) for k, v in lists.items()})
    for row, values in zip(report["results"], itertools.product(*lists.values()), strict=True):
        fields = dict(zip(lists, values, strict=True))
        assert {name: row[name] for name in lists} == fields
        alone = price(quantity=-1, backend="cpu", **fields)
        assert (row["digest"], row["full_digest"]) == (alone["digest"], alone["full_digest"])
    assert report["machine"]["commit"] == price()["run"]["commit"]


def test_bench_sweeps_hardware_to_one_digest(devices):
    isas = devices["cpu"]["isas"]
    report = bench(paths="50k", backend="cpu", isa=",".join(isas), threads="1,2", repeats=3)
    rows = report["results"]
    assert [(row["isa"], row["threads"]) for row in rows] == list(itertools.product(isas, [1, 2]))
    assert report["digests_agree"]
    assert len({row["digest"] for row in rows}) == 1
    for row, kind in itertools.product(rows, ["cold", "warm"]):
        times = [row[f"{kind}_{figure}_seconds"] for figure in ("min", "median", "max")]
        assert times == sorted(times)
        assert row["paths_per_second"] == 50_000 / row["warm_median_seconds"]


def test_bench_skips_a_backend_that_is_absent_unless_it_is_the_only_one():
    words, no_gpu = ["bench", "--paths", "1000", "--format", "json"], {"CUDA_VISIBLE_DEVICES": ""}
    done = run([*words, "--backend", "cuda,cpu"], env=no_gpu)
    assert [row["backend"] for row in result_of(done)["results"]] == ["cpu"]
    assert "warning: --backend: skipped 1 job on cuda: " in done.stderr
    assert run([*words, "--backend", "cuda"], env=no_gpu).returncode != 0


def test_bench_takes_another_position():
    [row] = bench(paths=1000, type="put", days=73, confidence="0.9,0.99")["results"]
    same = price(type="put", maturity=0.2, quantity=-1, confidence="0.9,0.99")
    assert row["digest"] == same["digest"]


def test_bench_shows_the_machine_and_digest_in_every_format(devices):
    words = ["bench", "--paths", "1000", "--repeats", "2"]
    digest = price(quantity=-1)["digest"]
    [row] = csv.DictReader(io.StringIO(run([*words, "--format", "csv"]).stdout))
    assert (row["digest"], row["cpu"]) == (digest, devices["cpu"]["name"])
    assert list(row)[-1] == "full_digest"
    table = run(words).stdout
    assert all(part in table for part in [digest, row["commit"], "warm", "cold", "selection"])
    assert max(map(len, table.splitlines())) <= 80


def test_bench_runs_under_mpirun():
    rows = bench(ranks=2, paths="100k", threads="1,2")["results"]
    digest = price(paths="100k", quantity=-1)["digest"]
    assert [(row["ranks"], row["digest"]) for row in rows] == [(2, digest)] * 2


@pytest.mark.parametrize(
    ("fields", "part"),
    [
        ({"paths": "200,000,000"}, "commas only separate values"),
        ({"paths": "1e15", "threads": "1,0"}, "--threads: '0'"),
        ({"paths": "1e15", "precision": "double,"}, "--precision: ''"),
        ({"paths": "1e15", "checkpoint": "run"}, "'--checkpoint' is not a flag of 'optmc bench'"),
    ],
)
def test_bench_refuses_a_bad_list_before_timing_anything(fields, part):
    assert part in error_of(run(["bench", *flags(**fields)]))


def test_bench_refuses_an_absent_instruction_set_before_timing_anything(devices):
    absent = "avx2" if "neon" in devices["cpu"]["isas"] else "neon"
    assert "--isa" in error_of(run(["bench", "--paths", "1e15", "--isa", f"scalar,{absent}"]))


def places_on(devices):
    cpus = [f"CPU {isa}" for isa in devices["cpu"]["isas"]]
    return cpus + [f"GPU {gpu['number']}" for gpu in devices["gpus"]]


def test_check_passes_on_every_device(devices):
    done = run(["check"])
    assert done.returncode == 0, done.stdout
    for place in places_on(devices):
        assert f"pass  {place} " in done.stdout


def test_check_fails_when_a_digest_is_not_the_known_one(tmp_path, devices):
    digest = price(quantity=-1, paths=300_007)["digest"]
    known, binary = int(digest, 16).to_bytes(8, sys.byteorder), Path(program()).read_bytes()
    assert known in binary
    altered = tmp_path / "optmc"
    altered.write_bytes(binary.replace(known, bytes(8)))
    altered.chmod(0o700)
    done = run_command([altered, "check"])
    assert done.returncode == 1
    assert done.stdout.count("FAIL") >= len(places_on(devices))
    assert f"mt19937, 1 step: digest {digest}, not 0000000000000000" in done.stdout


def test_check_passes_on_every_rank_and_on_all_together(devices):
    report = result_of(run(["check", "--format", "json"], ranks=2))
    passed = {check["place"] for check in report["checks"] if check["passed"]}
    assert report["passed"]
    assert passed >= {f"rank {rank}, {place}" for rank in (0, 1) for place in places_on(devices)}
    assert "all 2 ranks on CPUs" in passed
