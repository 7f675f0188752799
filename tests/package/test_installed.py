"""The installed package, CPack's archives and FetchContent."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from users import DIGEST, HEADLINE, MPIRUN, ROOT, attempt, built_example, exported, needed, run


@pytest.fixture(params=["installed", "installed_static"])
def prefix(request):
    return request.getfixturevalue(request.param)


def library(prefix, name):
    (found,) = [*prefix.rglob(f"lib{name}.so"), *prefix.rglob(f"lib{name}.a")]
    return found


def test_the_installed_program_gives_the_digest_and_needs_only_mpi(installed):
    assert DIGEST in run(installed / "bin/optmc", *HEADLINE)
    assert needed(installed / "bin/optmc") <= {"libmpi"}


def test_fetch_content_gives_the_digest_and_builds_only_what_is_linked(fetched):
    assert DIGEST in run(fetched / "desk")
    assert {path.name for path in fetched.glob("optmc/build/wheel/[bl]i[nb]/*")} <= {
        "liboptmc.a",
        "liboptmc_c.a",
    }


def test_the_cpp_example(prefix, tmp_path):
    output = run(built_example("cpp", prefix, tmp_path) / "desk")
    assert DIGEST in output
    assert "refused: spot" in output  # the library's exception is the header's


def test_the_c_example_by_cmake_and_by_pkg_config(prefix, tmp_path):
    by_cmake = run(built_example("c", prefix, tmp_path) / "desk")
    assert DIGEST in by_cmake
    folder = library(prefix, "optmc_c").parent
    flags = run("pkg-config", "--cflags", "--libs", "optmc", PKG_CONFIG_PATH=folder / "pkgconfig")
    run("cc", "-std=c99", "desk.c", *flags.split(), cwd=tmp_path / "c")
    assert run(tmp_path / "c/a.out", LD_LIBRARY_PATH=folder) == by_cmake


def test_the_mpi_example(installed, tmp_path):
    output = run(*MPIRUN, built_example("mpi", installed, tmp_path) / "cluster")
    assert f"on 2 ranks, digest {DIGEST}" in output


def test_a_package_without_mpi_says_so(installed_static, tmp_path):
    prefix = f"-DCMAKE_PREFIX_PATH={installed_static}"
    done = attempt("cmake", "-S", ROOT / "examples/mpi", "-B", tmp_path, prefix)
    assert done.returncode != 0
    assert "There is no optmc::mpi" in done.stdout


def test_the_libraries_export_their_api_and_nothing_else(prefix):
    headers = prefix / "include/optmc"
    c_functions = set(re.findall(r"\b(optmc_\w+)\(", (headers / "optmc.h").read_text()))
    assert exported(library(prefix, "optmc_c")) == c_functions

    text = "".join(path.read_text() for path in headers.glob("*.hpp"))
    declared = set(re.findall(r"OPTMC_API [^(;{]*?(~?\w+=?)\(", text))
    declared |= set(re.findall(r"class OPTMC_API (\w+)", text))
    names = {re.sub(r"\[abi:\w+]|\(.*", "", name) for name in exported(library(prefix, "optmc"))}
    assert all(re.match(r"((typeinfo( name)?|vtable) for )?optmc::", name) for name in names)
    found = {name.rpartition("::")[2] for name in names if not name.startswith("optmc::names<")}
    assert found == declared - {"mpi_ranks"}


def test_the_shared_libraries_have_versions_and_need_nothing_of_ours(installed):
    major, minor = re.search(
        r"(\d+)\.(\d+)\.\d+", run(installed / "bin/optmc", "--version")
    ).groups()
    for name, version, others in [
        ("optmc", f"{major}.{minor}", set()),
        ("optmc_c", "0", set()),
        ("optmc_mpi", f"{major}.{minor}", {"libmpi"}),
    ]:
        assert f"[lib{name}.so.{version}]" in run("readelf", "-d", library(installed, name))
        assert needed(library(installed, name)) == others


def test_a_cuda_build_prices_where_there_is_no_driver(installed, tmp_path):
    refusal = attempt(installed / "bin/optmc", *HEADLINE, "--backend", "cuda").stdout
    if "no NVIDIA driver" not in refusal:
        pytest.skip("needs a build with CUDA, on a machine with no driver")
    (tmp_path / "single.c").write_text(
        """#include <optmc/optmc.h>
        int main(void) {
            const char* fields[] = {"type", "call", "spot", "1", "strike", "1", "maturity", "1",
                                    "rate", "0", "vol", "0.2", "precision", "single", 0};
            optmc_engine* engine = optmc_engine_new();
            optmc_job* job = optmc_job_new();
            for (const char** at = fields; *at; at += 2) optmc_set_text(job, at[0], at[1]);
            if (optmc_price(engine, job) != OPTMC_OK) return 1; /* auto looks for a GPU */
            optmc_set_text(job, "backend", "cuda");
            return optmc_price(engine, job) != OPTMC_FAILED;
        }"""
    )
    shared = library(installed, "optmc_c")
    run("cc", "single.c", f"-I{installed}/include", shared, cwd=tmp_path)
    run(tmp_path / "a.out", LD_LIBRARY_PATH=shared.parent)


def test_each_header_compiles_alone(installed):
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{installed}/include"]
    mpi = [f"-isystem{folder}" for folder in run("mpicxx", "--showme:incdirs").split()]
    languages = [("*.h*", compiler, "c++", "c++20") for compiler in ("g++", "clang++-14")]
    languages += [("*.h", compiler, "c", "c99") for compiler in ("gcc", "clang-14")]
    commands = [
        [compiler, f"-std={standard}", *flags, *(mpi if header.stem == "mpi" else [])]
        + ["-include", header, "-include", "stddef.h", "-x", language, "/dev/null"]
        for pattern, compiler, language, standard in languages
        for header in (installed / "include/optmc").glob(pattern)
    ]
    assert len(commands) > 20
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: run(*command), commands))


def test_the_tar_and_the_deb_hold_what_is_installed(installed, packages, tmp_path):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}

    (tar,), (deb,) = packages.glob("*.tar.gz"), packages.glob("*.deb")
    (tmp_path / "tar").mkdir()
    run("tar", "-xf", tar, "-C", tmp_path / "tar", "--strip-components=1")
    run("dpkg-deb", "--extract", deb, tmp_path / "deb")
    for prefix in (tmp_path / "tar", tmp_path / "deb/usr"):
        assert files(prefix) == files(installed)
        assert DIGEST in run(prefix / "bin/optmc", *HEADLINE)
    assert DIGEST in run(built_example("c", tmp_path / "deb/usr", tmp_path) / "desk")
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert "libstdc++6" in depends
    assert not re.search("fmt|boost|cuda", depends)


def test_a_build_without_the_libraries_says_what_to_install(work, tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "nlohmann_json")]
    done = attempt("cmake", "-S", ROOT, "-B", tmp_path, *hidden)
    assert done.returncode != 0
    assert "apt-get install libfmt-dev nlohmann-json3-dev\n" in done.stdout
