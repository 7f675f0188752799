"""Input that is too large, too little memory, and a driver that is too old."""

import re
import resource

import pytest
from program import error_of, job, price, result_of, run
from stand_ins import shared_library

TERMS = ["--type=call", "--spot=100", "--maturity=1", "--rate=5%", "--vol=20%", "--paths=100"]
SMALL = ["--threads=1", "--backend=cpu"]


def within(megabytes):
    """Options that limit the heap. A sanitizer cannot start under them."""

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))

    if run(["--version"], preexec_fn=limit).returncode != 0:
        pytest.skip("this build cannot start in so little memory")
    return {"preexec_fn": limit}


@pytest.mark.parametrize("megabytes", [8, 20, 50])
def test_running_out_of_memory_names_what_was_too_large(tmp_path, megabytes):
    (tmp_path / "big.csv").write_text("strike\n" + "100.00000000000000\n" * 100_000)
    done = run(["batch", "big.csv", *TERMS, *SMALL], cwd=tmp_path, **within(megabytes))
    assert done.returncode == 1
    assert re.search("error: out of memory for .*(big.csv|100000 positions)", done.stderr)


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("[", ","), ('{"rows": [', ",")])
def test_json_past_the_row_limit_is_refused_before_it_is_parsed(start, end):
    options = within(200)  # the rows of a table would take 320 MB
    done = run(["batch", "-", *TERMS], input=start + ("{}" + end) * 10_000_001, **options)
    assert done.returncode == 2
    assert "over the limit of 10,000,000 positions" in done.stderr


def test_a_driver_older_than_the_toolkit_is_named_with_both_versions(tmp_path):
    toolkit = re.search(r"CUDA +(\d+\.\d+)", run(["--version"]).stdout)
    if not toolkit:
        pytest.skip("built without CUDA")
    source = 'extern "C" int cuDriverGetVersion(int* version) { *version = 11040; return 0; }'
    old = {"LD_LIBRARY_PATH": str(shared_library(tmp_path / "libcuda.so.1", source).parent)}
    result = result_of(run(job(block_size=128), env=old))  # that flag asks for a GPU
    assert (result["run"]["backend"], result["digest"]) == ("cpu", price()["digest"])
    for message in (
        result["warnings"][0],
        error_of(run(job(backend="cuda"), env=old), code=1),
        result_of(run(["devices", "--format=json"], env=old))["why_no_gpu"],
    ):
        assert "CUDA 11.4" in message
        assert f"CUDA {toolkit[1]}" in message
