#!/usr/bin/env python3
"""Profiles the headline job on the GPU with ncu, nsys or nvprof, and says which and why.

Flags after -- go to optmc price:  gpu_profile.py -- --precision single --generator philox
"""

import csv
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from harness import Optmc, StepError, Words, count, parser_for, run, run_script
from tables import duration, table

# In order of preference, with what each shows.
PURPOSES = {
    "ncu": "Nsight Compute shows what limits each kernel, by source line",
    "nsys": "Nsight Systems shows the timeline of NVTX ranges, kernels and copies",
    "nvprof": "it times kernels, copies and NVTX ranges on GPUs before compute capability 8.0",
}
TOOLKIT_FOLDERS = [
    "usr/local/cuda/bin",
    "usr/local/cuda-*/bin",
    "opt/nvidia/nsight-compute/*",
    "opt/nvidia/nsight-systems*/*/bin",
]
PERCENTAGES = {
    "issue %": "smsp__issue_active.avg.pct_of_peak_sustained_active",
    "FP64 %": "sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_active",
    "ALU %": "sm__inst_executed_pipe_alu.avg.pct_of_peak_sustained_active",
    "XU %": "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active",
    "occupancy %": "sm__warps_active.avg.pct_of_peak_sustained_active",
}


def locate(tool: str) -> str | None:
    folders = [os.environ.get("PATH", "")]
    folders += [f"{os.environ[name]}/bin" for name in ("CUDA_HOME", "CUDA_PATH") if os.getenv(name)]
    for pattern in TOOLKIT_FOLDERS:
        folders += map(str, sorted(Path("/").glob(pattern), reverse=True))
    return shutil.which(tool, path=os.pathsep.join(folders))


def obstacle(tool: str, program: str | None, compute_capability: str) -> str | None:
    """Why the tool cannot be tried, if it cannot."""
    major = int(compute_capability.split(".")[0])
    if tool == "nvprof" and major >= 8:
        return f"it refuses compute capability 8.0 and up, and this GPU is {compute_capability}"
    if tool == "ncu" and major < 7:
        return f"it needs compute capability 7.0 or more, and this GPU is {compute_capability}"
    return None if program else "it is not on PATH or in the CUDA toolkit's folders"


def profile_with_first(
    programs: Mapping[str, str | None], compute_capability: str, profile: Callable[[str, str], str]
) -> Iterator[str]:
    """Yields a verdict on each tool, and then the summary from the first that worked."""
    chosen, summary = None, ""
    for tool, program in programs.items():
        if reason := obstacle(tool, program, compute_capability):
            yield f"{tool}: not used: {reason}"
        elif chosen:
            yield f"{tool}: not tried, as {chosen} worked; ask for it with --tool {tool}"
        else:
            try:
                summary = profile(tool, str(program))
                chosen = tool
                yield f"{tool}: used ({program}): {PURPOSES[tool]}"
            except StepError as error:
                yield f"{tool}: failed: {error}"
    if not chosen:
        raise StepError("no profiler could run; optmc bench still times the GPU by CUDA events")
    yield f"\n{summary}"


def kernel_row(launch: Mapping[str, str]) -> list[str]:
    def metric(name: str, show: Callable[[float], str]) -> str:
        try:
            return show(float(launch[name].replace(",", "")))
        except (KeyError, ValueError):
            return "-"

    bare_name = re.search(r"\w+(?=[<(])", launch["Kernel Name"])
    return [
        bare_name[0] if bare_name else launch["Kernel Name"],
        metric("gpu__time_duration.sum", lambda nanoseconds: duration(nanoseconds / 1e9)),
        metric("launch__grid_size", "{:.0f}".format),
        metric("launch__block_size", "{:.0f}".format),
        metric("launch__registers_per_thread", "{:.0f}".format),
        metric("smsp__inst_executed.sum", "{:.4g}".format),
        *(metric(key, "{:.1f}".format) for key in PERCENTAGES.values()),
    ]


def kernel_table(raw_csv: str) -> str:
    """From ncu's raw page in base units: a header, a row of units, and a row per launch."""
    lines = [line for line in raw_csv.splitlines() if line.startswith('"')]
    rows = [kernel_row(launch) for launch in list(csv.DictReader(lines))[1:]]
    if not rows:
        raise StepError("its report holds no kernel")
    return table(["kernel", "time", "grid", "block", "regs", "warp instr.", *PERCENTAGES], rows)


def report_from(command: Words, report: Path) -> None:
    """A profiler can exit with 0 and leave no report."""
    report.unlink(missing_ok=True)
    printed = run(command)
    if not report.exists():
        raise StepError("\n".join([f"it wrote no {report.name}", *printed.splitlines()[-5:]]))


def with_ncu(program: str, job: Sequence[str], out: Path, launches: int) -> str:
    report = out / "ncu.ncu-rep"
    # By default ncu would lock the GPU's clocks, for every user of it.
    options = [
        "--clock-control",
        "none",
        "--set",
        "full",
        "--nvtx",
        "--launch-count",
        str(launches),
    ]
    report_from([program, *options, "--export", report, *job], report)
    read: Words = [program, "--import", report, "--page"]
    (out / "ncu.txt").write_text(run([*read, "details"]), encoding="utf-8")
    return kernel_table(run([*read, "raw", "--csv", "--print-units", "base"]))


def with_nsys(program: str, job: Sequence[str], out: Path) -> str:
    report = out / "nsys.nsys-rep"
    options = ["--trace=cuda,nvtx", "--sample=none", "--cpuctxsw=none", "--force-overwrite=true"]
    report_from([program, "profile", *options, f"--output={out / 'nsys'}", *job], report)
    reports = ["--report=nvtx_sum", "--report=cuda_gpu_kern_sum", "--force-export=true"]
    summary = run([program, "stats", *reports, report])
    report.with_suffix(".sqlite").unlink(missing_ok=True)
    (out / "nsys.txt").write_text(summary, encoding="utf-8")
    return summary


def with_nvprof(program: str, job: Sequence[str], out: Path) -> str:
    report = out / "nvprof.txt"
    report_from([program, "--log-file", report, *job], report)
    summary = report.read_text(encoding="utf-8")
    if "GPU activities" not in summary:
        raise StepError(f"it saw no GPU activity:\n{summary}")
    return summary


def main() -> None:
    parser = parser_for("gpu", __doc__)
    add = parser.add_argument
    add("--tool", choices=list(PURPOSES), help="default: the first of them that works")
    add("--launches", type=count, default=6, metavar="N", help="most for ncu to study; default: 6")
    add("job", nargs="*", metavar="FLAG", help="of optmc price, after --")
    options = parser.parse_args()

    optmc = Optmc.at(options.optmc)
    if not optmc.gpus:
        raise StepError(f"there is no GPU to profile: {optmc.why_no_gpu}")
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    job = [*optmc.command("price", backend="cuda"), *options.job]
    run(job)  # so that a bad flag is not blamed on a profiler

    def profile(tool: str, program: str) -> str:
        if tool == "ncu":
            return with_ncu(program, job, out, options.launches)
        return (with_nsys if tool == "nsys" else with_nvprof)(program, job, out)

    print(f"{optmc.machine}; reports go to {out}")
    programs = {tool: locate(tool) for tool in ([options.tool] if options.tool else PURPOSES)}
    for text in profile_with_first(programs, optmc.gpus[0]["compute_capability"], profile):
        print(text, flush=True)


if __name__ == "__main__":
    run_script(main)
