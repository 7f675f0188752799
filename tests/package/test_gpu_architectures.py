"""Which GPUs a build compiles for. A stand-in for nvidia-smi says which are present."""

import os
import shutil

import pytest
from users import ROOT, attempt, run

NVCC = shutil.which("nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
pytestmark = pytest.mark.skipif(not NVCC, reason="needs nvcc")


@pytest.mark.parametrize(
    ("gpus", "listed", "architectures"),
    [
        ("present", "echo 9.0", "90"),
        ("present", "echo 8.6; echo 9.0; echo 8.6", "86;90"),
        ("present", "echo 99.0", "75-virtual"),  # newer than this nvcc
        ("present", "echo No devices were found; exit 6", "75-virtual"),
        ("all", "echo 9.0", "75-virtual;80-real;90-real"),
    ],
)
def test_the_choice(tmp_path, gpus, listed, architectures):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{listed}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    options = [f"-DOPTMC_GPUS={gpus}", f"-DCUDAToolkit_NVCC_EXECUTABLE={NVCC}"]
    script = ROOT / "cmake/gpu_architectures.cmake"
    path = f"{tmp_path}:{os.environ['PATH']}"
    output = run("env", "-u", "CUDAARCHS", "cmake", *options, "-P", script, PATH=path)
    assert output == f"-- optmc: GPU architectures {architectures}\n"


def test_a_build_for_this_machine_is_not_packed_until_it_is_for_all(work, tmp_path):
    configure = ["env", "-u", "CUDAARCHS", "cmake", "-S", ROOT, "-B", tmp_path, "--preset=release"]
    run(*configure, "-DOPTMC_GPUS=present", "-DOPTMC_TESTS=OFF", "-DOPTMC_MPI=OFF")
    refusal = attempt("cpack", "--config", tmp_path / "CPackConfig.cmake", cwd=tmp_path)
    assert refusal.returncode != 0
    assert "only for this machine's GPUs" in refusal.stdout

    run(*configure)
    commands = (tmp_path / "compile_commands.json").read_text()
    assert all(code in commands for code in ("[compute_75]", "[sm_80]", "[sm_90]"))
    assert 'THIS_MACHINE "ON"' not in (tmp_path / "CPackConfig.cmake").read_text()
