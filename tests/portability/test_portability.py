"""One binary runs on any x86-64, and an Arm build gives the same bits. Uses qemu-user."""

import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROBE = os.environ["OPTMC_PROBE"]
PROBE_SOURCES = [
    "tests/portability/probe.cpp",
    "engine/cpu/chunk.cpp",
    "engine/cpu/dispatch.cpp",
    "engine/stats/exact_sum.cpp",
    "engine/stats/tallies.cpp",
    "pricing/analytic/black.cpp",
    "pricing/market/correlation.cpp",
    "pricing/paths/assets.cpp",
    "pricing/paths/catalogue.cpp",
    "pricing/paths/controls.cpp",
    "pricing/paths/walks.cpp",
    "pricing/position/bumps.cpp",
    "pricing/position/certain.cpp",
    "pricing/position/forward.cpp",
    "pricing/position/prepare.cpp",
    "pricing/position/prepare_walks.cpp",
    "pricing/position/rare_paths.cpp",
    "pricing/position/steps.cpp",
    "pricing/position/walk.cpp",
    "pricing/program/evaluate.cpp",
    "pricing/program/recorder.cpp",
    "pricing/program/registers.cpp",
    "pricing/program/simplify.cpp",
    "pricing/program/traced.cpp",
    "rng/sobol.cpp",
]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout


def hashes(*command):
    return dict(line.split() for line in output_of(*command).splitlines())


def needs(*tools):
    usable = platform.machine() == "x86_64" and all(map(shutil.which, tools))
    return pytest.mark.skipif(not usable, reason=f"needs x86-64 with {', '.join(tools)}")


@pytest.mark.parametrize(
    "stages", os.environ["OPTMC_STAGES"].split(":"), ids=lambda path: Path(path).parts[-3]
)
def test_code_for_one_instruction_set_exports_only_its_table(stages):
    exported = output_of("nm", "--demangle", "--defined-only", "--extern-only", stages)
    symbols = [line.split(maxsplit=2)[1:] for line in exported.splitlines()]
    assert [name for kind, name in symbols if kind in "TWi"] == []
    assert sum(name.endswith("_stages") for _, name in symbols) == 1


@needs("qemu-x86_64")
def test_a_cpu_with_neither_avx_nor_fma_gives_the_same_bits():
    assert hashes("qemu-x86_64", "-cpu", "qemu64", PROBE) == {"scalar": hashes(PROBE)["scalar"]}


@needs("qemu-aarch64", "aarch64-linux-gnu-g++")
def test_arm_gives_the_same_bits_with_and_without_neon(tmp_path):
    compiler = [
        "aarch64-linux-gnu-g++",
        "-std=c++20",
        "-O0",
        "-ffp-contract=off",
        "-I.",
        "-Iinclude",
        "-idirafter/usr/include",  # for Boost's headers
    ]
    unity = tmp_path / "unity.cpp"
    unity.write_text("".join(f'#include "{source}"\n' for source in PROBE_SOURCES))
    units = [
        [unity],
        ["engine/cpu/stages.cpp", "-O1", "-DOPTMC_STAGES=portable_stages"],
        [
            "engine/cpu/stages.cpp",
            "-O1",
            "-DOPTMC_STAGES=neon_stages",
            "-DOPTMC_SIMD",
            "-DOPTMC_NARROW_FORMULAS",
        ],
    ]
    objects = [tmp_path / f"{number}.o" for number in range(len(units))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(
            pool.map(lambda unit, out: output_of(*compiler, "-c", *unit, "-o", out), units, objects)
        )
    output_of(*compiler, "-static", *objects, "-o", tmp_path / "probe")

    native = hashes(PROBE)["scalar"]
    assert hashes("qemu-aarch64", tmp_path / "probe") == {"scalar": native, "neon": native}
