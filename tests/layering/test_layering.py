"""The layers of docs/architecture.md include only what lies below them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# From the bottom. "optmc" is the public headers, in include/.
LAYERS = [["optmc"], ["rng"], ["pricing"], ["engine"], ["io"], ["commands"], ["apps", "bindings"]]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
# A library's headers, and the only files that may include them.
CONFINED = {
    r"<(cuda|curand|cub/|nvtx)": r"engine/cuda/",
    r"<mpi\.h>": r"engine/mpi/|apps/(mpi_runtime|host_watch)\.|include/optmc/mpi\.hpp",
    r"<nanobind/|<Python\.h>": r"bindings/python/",
    r"<(thread|fstream|iostream)>": r"(?!pricing/|rng/)",
    # Copies of a surface share its fits, and a user's threads may each hold one.
    r"<mutex>": r"(?!pricing/|rng/)|pricing/smile/surface\.cpp",
}


def layer_of(path):
    return path.removeprefix("include/").split("/")[0]


def faults_in(path, text):
    layer = layer_of(path)
    for header in re.findall(r'^\s*#\s*include "(.*/.*)"', text, re.M):
        other = layer_of(header)
        if other != layer and HEIGHT.get(other, len(LAYERS)) >= HEIGHT[layer]:
            yield f"{path} includes {header}"
    for library, users in CONFINED.items():
        if re.search(rf"#\s*include (?:{library})", text) and not re.match(users, path):
            yield f"{path} includes {library}"
    if layer == "engine" and re.search(r"\b(Model|Payoff)::|pricing/(models|payoffs)/", text):
        yield f"{path} names a model or a payoff"


@pytest.mark.parametrize("layer", HEIGHT)
def test_a_layer_keeps_to_its_place(layer):
    folder = ROOT / ("include/optmc" if layer == "optmc" else layer)
    sources = [
        path for path in folder.rglob("*") if re.fullmatch(r"\.(c|h|cu)(pp|h)?", path.suffix)
    ]
    assert sources
    faults = [
        fault
        for path in sources
        for fault in faults_in(str(path.relative_to(ROOT)), path.read_text())
    ]
    assert faults == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pricing/a.cpp", '#include "engine/run/wave.hpp"'),
        ("include/optmc/a.hpp", '#include "rng/sobol.hpp"'),
        ("bindings/a.cpp", '#include "apps/flags.hpp"'),
        ("io/a.cpp", '#include "tests/support/backend.hpp"'),
        ("io/a.cpp", '#include "../apps/flags.hpp"'),
        ("engine/run/a.cpp", "#include <cuda_runtime_api.h>"),
        ("commands/a.cpp", "#include <mpi.h>"),
        ("pricing/a.cpp", "#include <thread>"),
        ("engine/a.cpp", "if (payoff == Payoff::digital) {}"),
    ],
)
def test_a_breach_is_found(path, text):
    assert list(faults_in(path, text))


def test_the_engine_has_no_loose_files():
    loose = {path.name for path in (ROOT / "engine").iterdir() if path.is_file()}
    assert loose == {"CMakeLists.txt", "engine.cpp"}
