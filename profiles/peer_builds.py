"""Compiles the peers with whichever of their libraries this machine has."""

import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

from harness import PROFILES, Optmc, StepError, Words, note, require, run

PEERS = PROFILES / "peers"
MKL_LIBRARIES = ["libmkl_intel_lp64.a", "libmkl_sequential.a", "libmkl_core.a"]


def compiler() -> str:
    return require(os.environ.get("CXX", "g++"), "g++, or name a compiler in CXX")


def compile_cpp(source: Path, folder: Path, options: Words = ()) -> Path:
    program = folder / source.stem
    run([compiler(), "-std=c++20", "-O3", source, "-o", program, *options])
    return program


def mkl_options() -> list[str]:
    for prefix in filter(None, [os.getenv("MKLROOT"), os.getenv("CONDA_PREFIX"), sys.prefix]):
        for folder in (Path(prefix, "lib"), Path(prefix, "lib", "intel64")):
            archives = [str(folder / name) for name in MKL_LIBRARIES]
            if all(map(os.path.exists, archives)):
                group = ["-Wl,--start-group", *archives, "-Wl,--end-group"]
                return ["-DWITH_MKL", f"-I{prefix}/include", *group, "-lpthread", "-ldl"]
    return []


def quantlib_options() -> list[str]:
    try:
        run([compiler(), "-E", "-x", "c++", "-include", "ql/version.hpp", os.devnull])
    except StepError:
        return []
    return ["-DWITH_QUANTLIB", "-lQuantLib"]


def build_cpu_peers(
    optmc: Optmc, folder: Path, peers: Collection[str], options: Words = ()
) -> Path:
    note("building the CPU peers")
    chosen = ["-fopenmp-simd", *options]
    chosen += ["-march=x86-64-v3"] if "avx2" in optmc.cpu["isas"] else []
    chosen += mkl_options() if "mkl" in peers else []
    chosen += quantlib_options() if "quantlib" in peers else []
    return compile_cpp(PEERS / "cpu_peers.cpp", folder, chosen)


def build_gpu_peers(optmc: Optmc, folder: Path) -> Path:
    return compile_cuda(optmc, PEERS / "gpu_peers.cu", folder, ["-lcurand"])


def compile_cuda(optmc: Optmc, source: Path, folder: Path, options: Words = ()) -> Path:
    nvcc = shutil.which("/usr/local/cuda/bin/nvcc") if not shutil.which("nvcc") else "nvcc"
    if nvcc is None:
        raise StepError("nvcc is not on PATH: install the CUDA toolkit")
    note("building the GPU peers")
    program = folder / source.stem
    architecture = "-arch=sm_" + str(optmc.gpus[0]["compute_capability"]).replace(".", "")
    run([nvcc, "-std=c++20", "-O3", architecture, source, "-o", program, *options])
    return program
