"""Each way of getting optmc, once for all the tests. scripts/test_package.sh runs them.

Everything happens outside the checkout. What is built from source is its last commit.
"""

import os
import sys
from pathlib import Path

import pytest
from users import BUILD, ROOT, run

# The three builds from source are one build to the compiler cache, as make runs the compiler in the
# same place within the sources each time. The hot code asks for -O3 itself.
CHEAP = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_FLAGS_RELEASE=-O0 -DNDEBUG -DOPTMC_NARROW_FORMULAS",
    "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON",
    "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
    "-DOPTMC_CUDA=OFF",
    "-DOPTMC_MPI=OFF",
]
PIP_CHEAP = ["--config-settings=build-dir=build/wheel"]
PIP_CHEAP += [f"--config-settings=cmake.args={';'.join(CHEAP)}"]


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    os.environ.setdefault("CCACHE_DIR", str(folder / "ccache"))
    os.environ.setdefault("CXX", "g++")  # or pip and CMake would each have their own name for it
    os.environ.update(
        TMPDIR=str(folder),
        CCACHE_BASEDIR=str(folder),
        CMAKE_GENERATOR="Unix Makefiles",
        CMAKE_BUILD_PARALLEL_LEVEL=str(len(os.sched_getaffinity(0))),
        PIP_DISABLE_PIP_VERSION_CHECK="1",
        MPLBACKEND="agg",
    )
    return folder


@pytest.fixture(scope="session")
def repository(work):
    run("git", "clone", "--quiet", ROOT, work / "repository")
    return work / "repository"


@pytest.fixture(scope="session")
def installed(work):
    """The optimised build, with CUDA and MPI where this machine has them. It is then moved."""
    run("cmake", "--install", BUILD, "--prefix", work / "first")
    return (work / "first").rename(work / "installed")


@pytest.fixture(scope="session")
def packages(work):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", work / "packages", cwd=work)
    return work / "packages"


@pytest.fixture(scope="session")
def fetched(work, repository):
    build = work / "fetched"
    commit = run("git", "rev-parse", "HEAD", cwd=repository).strip()
    source = [f"-DREPOSITORY=file://{repository}", f"-DCOMMIT={commit}"]
    run("cmake", "-S", repository / "tests/package/fetch", "-B", build, *source, *CHEAP)
    run("cmake", "--build", build)
    return build


@pytest.fixture(scope="session")
def installed_static(work, fetched):
    run("cmake", fetched, "-DOPTMC_INSTALL=ON", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON")
    run("cmake", "--build", fetched)
    run("cmake", "--install", fetched, "--prefix", work / "static")
    return work / "static"


def environment(folder: Path, *options: str) -> Path:
    """With the system's pip, and its NumPy, pandas, matplotlib and mpi4py where they are seen."""
    run(sys.executable, "-m", "venv", "--without-pip", *options, folder)
    return folder / "bin"


def pip_install(scripts: Path, *what: object) -> None:
    run(sys.executable, "-m", "pip", "--python", scripts / "python", "install", *what)


@pytest.fixture(scope="session")
def wheel(work, repository):
    run(sys.executable, "-m", "pip", "wheel", "-w", work / "wheels", *PIP_CHEAP, repository)
    (built,) = (work / "wheels").iterdir()
    return built


@pytest.fixture(scope="session")
def from_wheel(work, wheel):
    scripts = environment(work / "from_wheel", "--system-site-packages")
    pip_install(scripts, wheel)
    return scripts


@pytest.fixture(scope="session")
def from_git(work, repository):
    scripts = environment(work / "from_git")
    pip_install(scripts, *PIP_CHEAP, f"git+file://{repository}")
    return scripts
