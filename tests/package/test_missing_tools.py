"""What a build says when a part of the CUDA toolkit, or a packaging tool, is missing."""

import shutil

import pytest
from users import ROOT, attempt

CMAKE = shutil.which("cmake")
HEADERS = ["curand.h", "nvtx3/nvToolsExt.h", "cccl/cub/block/block_scan.cuh"]


@pytest.mark.parametrize(
    ("absent", "package"),
    [(None, ""), *zip(HEADERS, ["libcurand-dev", "nvtx", "cccl"], strict=True)],
)
def test_a_toolkit_without_a_header_is_refused_with_its_package(tmp_path, absent, package):
    for header in set(HEADERS) - {absent}:
        (tmp_path / header).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / header).touch()
    script = ROOT / "cmake/cuda_headers.cmake"
    done = attempt(CMAKE, f"-DCUDAToolkit_INCLUDE_DIRS={tmp_path}", "-P", script, PATH="")
    assert (done.returncode != 0) == bool(absent)
    assert package in done.stdout


@pytest.mark.parametrize(("generator", "refused"), [("DEB", True), ("TGZ", False)])
def test_only_a_deb_needs_the_program_file(generator, refused):
    script = ROOT / "cmake/check_package.cmake"
    done = attempt(CMAKE, f"-DCPACK_GENERATOR={generator}", "-P", script, PATH="")
    assert (done.returncode != 0) == refused
    assert ("apt-get install file" in done.stdout) == refused
