"""What the end-to-end tests share. They find the program by the environment variable OPTMC."""

import os

import pytest
from program import result_of, run


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a CUDA GPU, and is skipped without one")
    config.addinivalue_line("markers", "many_paths: is left out of a build with sanitizers")
    if not os.environ.get("OPTMC"):
        raise pytest.UsageError("set OPTMC to the program's path, such as build/release/bin/optmc")


@pytest.fixture(scope="session")
def devices():
    return result_of(run(["devices", "--format", "json"]))


@pytest.fixture(autouse=True)
def skip_without_gpu(request, devices):
    if request.node.get_closest_marker("gpu") and not devices["gpus"]:
        pytest.skip("no GPU: " + devices["why_no_gpu"])


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write
