"""The choice of GPU profiler, and the reading of what ncu and gprof print."""

import re
from pathlib import Path

import pytest
from gprof import stage_seconds, stage_table
from gpu_profile import kernel_table, profile_with_first, report_from
from harness import ROOT, StepError

INSTALLED = {"ncu": "/bin/ncu", "nsys": "/bin/nsys", "nvprof": "/bin/nvprof"}

FLAT_PROFILE = """Flat profile:

Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 40.00      4.00     4.00   195521     0.00     0.00  void cpu::box_muller_normals<double>(int)
 20.00      6.00     2.00                             __ieee754_exp_fma
 10.00      7.00     1.00                             expf64
 10.00      8.00     1.00   195521     0.00     0.00  cpu::generator_mt19937(unsigned int*, int)
 10.00      9.00     1.00                             __sincos_fma
  5.00      9.50     0.50        1   500.00   500.00  cpu::statistics_tail(double*, int)
  5.00     10.00     0.50                             expected_paths(optmc::Job const&)
"""


def verdicts(programs: dict[str, str | None], capability: str, failing: str = "") -> list[str]:
    def profile(tool: str, _: str) -> str:
        if tool == failing:
            raise StepError("ERR_NVGPUCTRPERM")
        return f"summary of {tool}"

    return [text.strip() for text in profile_with_first(programs, capability, profile)]


def test_ncu_comes_first_and_the_others_are_explained() -> None:
    ncu, nsys, nvprof, summary = verdicts({**INSTALLED}, "10.0")
    assert ncu.startswith("ncu: used")
    assert "--tool nsys" in nsys
    assert "refuses compute capability 8.0" in nvprof
    assert summary == "summary of ncu"


def test_a_failing_profiler_gives_way_to_the_next() -> None:
    ncu, *_, summary = verdicts({**INSTALLED}, "9.0", failing="ncu")
    assert "ERR_NVGPUCTRPERM" in ncu
    assert summary == "summary of nsys"


def test_nvprof_serves_only_older_gpus() -> None:
    assert verdicts({**INSTALLED, "nsys": None}, "6.0")[-1] == "summary of nvprof"
    with pytest.raises(StepError, match="no profiler could run"):
        verdicts({**INSTALLED, "ncu": None, "nsys": None}, "8.0")


def test_an_old_report_is_not_taken_for_a_new_one(tmp_path: Path) -> None:
    report = tmp_path / "nsys.nsys-rep"
    report.touch()
    with pytest.raises(StepError, match="wrote no nsys"):
        report_from(["true"], report)


def test_ncus_launches_become_rows_with_bare_names() -> None:
    raw = (
        "==PROF== a message\n"
        '"ID","Kernel Name","gpu__time_duration.sum","launch__grid_size"\n'
        '"","","ns",""\n'
        '"0","void cuda::<unnamed>::simulate_paths<double, (bool)1>(Work)","950,000","1,056"\n'
    )
    _, row = kernel_table(raw).splitlines()
    assert row.split()[:5] == ["simulate_paths", "0.95", "ms", "1056", "-"]


def test_a_flat_profile_is_summed_by_stage() -> None:
    expected = {"generator": 1, "Box-Muller": 5, "path": 3, "statistics": 0.5, "other": 0.5}
    assert stage_seconds(FLAT_PROFILE) == expected


def test_every_cpu_stage_is_known_to_the_profile() -> None:
    table = (ROOT / "engine" / "cpu" / "stages.cpp").read_text().partition("precision_stages{")[2]
    functions = re.findall(r"\.\w+ = (?!precision_stages)(\w+)", table)
    assert len(functions) >= 7
    assert [name for name in functions if stage_seconds(f"100.0 1.0 1.0 {name}")["other"]] == []


def test_a_profile_with_no_samples_asks_for_more_paths() -> None:
    with pytest.raises(StepError, match="--paths"):
        stage_table({"optmc": stage_seconds("no time accumulated")})
