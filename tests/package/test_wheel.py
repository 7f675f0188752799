"""A wheel built here, and pip install from a git URL. Neither has CUDA or MPI."""

import shutil
import zipfile

import pytest
from users import DIGEST, HEADLINE, MPIRUN, ROOT, exported, needed, run

HEADLINE_IN_PYTHON = """
import importlib.metadata, optmc
assert optmc.__version__ == importlib.metadata.version("optmc")
print(optmc.price(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2, quantity=-1,
                  paths=2e8))
"""


@pytest.mark.parametrize("way", ["from_wheel", "from_git"])
def test_the_module_and_the_command_give_the_digest(request, way, tmp_path):
    scripts = request.getfixturevalue(way)
    assert DIGEST in run(scripts / "python", "-c", HEADLINE_IN_PYTHON, cwd=tmp_path)
    assert DIGEST in run(scripts / "optmc", *HEADLINE)


def test_the_wheel_is_typed_and_self_contained(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    sources = {file.name for file in (ROOT / "bindings/python/optmc").iterdir() if file.is_file()}
    assert {file.name for file in (tmp_path / "optmc").iterdir()} >= sources | {"_calls.pyi"}
    assert not [*tmp_path.rglob("*.a"), *tmp_path.rglob("*.hpp")]
    (module,), (program,) = tmp_path.glob("optmc/*.so"), tmp_path.glob("*.data/scripts/optmc")
    assert exported(module) == {"PyInit__core"}
    assert needed(module) == needed(program) == set()


def test_the_python_examples(from_wheel, tmp_path):
    folder = shutil.copytree(ROOT / "examples/python", tmp_path / "python")
    assert DIGEST in run(from_wheel / "python", "-W", "error::UserWarning", "desk.py", cwd=folder)
    assert (folder / "risk.png").exists()
    output = run(*MPIRUN, from_wheel / "python", "cluster.py", cwd=folder)
    assert DIGEST in output
    assert "on 2 ranks" in output
