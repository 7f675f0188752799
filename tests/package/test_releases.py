"""Each release's examples, unchanged, against today's libraries and module."""

import shutil

import pytest
from users import DIGEST, MPIRUN, ROOT, built_example, run

RELEASES = [path.parent.name for path in sorted(ROOT.glob("tests/release/*/examples"))]


@pytest.fixture(params=RELEASES)
def examples(request):
    return ROOT / "tests/release" / request.param / "examples"


@pytest.mark.parametrize(
    ("name", "launcher", "program"),
    [("cpp", [], "desk"), ("c", [], "desk"), ("mpi", MPIRUN, "cluster")],
)
def test_a_compiled_example(examples, installed, tmp_path, name, launcher, program):
    asked = f"find_package(optmc {examples.parent.name} REQUIRED"
    assert asked in (examples / name / "CMakeLists.txt").read_text()
    assert DIGEST in run(*launcher, built_example(name, installed, tmp_path, examples) / program)


def test_the_python_examples(examples, from_wheel, tmp_path):
    folder = shutil.copytree(examples / "python", tmp_path / "python")
    assert DIGEST in run(from_wheel / "python", "-W", "error::UserWarning", "desk.py", cwd=folder)
    assert DIGEST in run(*MPIRUN, from_wheel / "python", "cluster.py", cwd=folder)
