"""What a user of the package does."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build" / "ci"
DIGEST = "df6aded63c738c8c"
HEADLINE = ["price", "--config", ROOT / "profiles" / "headline.ini"]
MPIRUN = ["mpirun", "-np", "2", "--oversubscribe"]
MPIRUN += ["--allow-run-as-root"] if os.geteuid() == 0 else []


def attempt(*command, cwd=None, **environment):
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{done.args}\n{done.stdout}"
    return done.stdout


def built_example(name, prefix, folder, examples=ROOT / "examples"):
    source = shutil.copytree(examples / name, folder / name)
    strict = "-Wall -Wextra -Wpedantic -Werror -fvisibility=hidden"
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS={strict}"]
    run("cmake", "-S", source, "-B", source / "build", *flags, f"-DCMAKE_C_FLAGS={strict}")
    run("cmake", "--build", source / "build")
    return source / "build"


def exported(library):
    which = "--extern-only" if library.suffix == ".a" else "--dynamic"
    listed = run("nm", "--demangle", "--defined-only", which, library)
    return set(re.findall(r"^[0-9a-f]+ \w (.*)", listed, re.M))


def needed(binary):
    """The libraries that it needs beyond the C and C++ runtimes."""
    names = re.findall(r"NEEDED.*\[(\S+?)\.so", run("readelf", "--dynamic", binary))
    runtimes = r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)|ld-linux.*"
    return {name for name in names if not re.fullmatch(runtimes, name)}
