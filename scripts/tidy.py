"""Runs clang-tidy once on each C++ source, with its flags from the first build that compiles it.

Usage: tidy.py BUILD_FOLDER...

CUDA sources are left to nvcc's warnings, as this clang cannot read the toolkit's headers.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The analyzer's deep mode would take CI past half an hour on two cores.
CLANG_FLAGS = [
    "-Wno-unknown-warning-option",
    "-Xclang",
    "-analyzer-config",
    "-Xclang",
    "mode=shallow",
]


def tracked_sources() -> list[str]:
    listed = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True)
    return [str(ROOT / name) for name in listed.split()]


def compile_commands(builds: list[str]) -> list[dict[str, str]]:
    """One for each source; of a source compiled for several instruction sets, the AVX2 one."""
    chosen: dict[str, dict[str, str]] = {}
    for build in builds:
        database = Path(build) / "compile_commands.json"
        for entry in json.loads(database.read_text()) if database.exists() else []:
            if entry["file"] not in chosen or "-mavx2" in entry["command"]:
                chosen[entry["file"]] = entry
    for entry in chosen.values():  # g++'s precompiled headers are no use to clang
        entry["command"] = re.sub(r"-include \S*cmake_pch\.hxx", "", entry["command"])
    return [entry for name, entry in chosen.items() if name.endswith(".cpp")]


def passes(source: str, database: str) -> bool:
    command = ["clang-tidy-14", "--quiet", "-p", database]
    command += [f"--extra-arg={flag}" for flag in CLANG_FLAGS]
    run = subprocess.run([*command, source], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main(builds: list[str]) -> int:
    sources = tracked_sources()
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        (Path(database) / "compile_commands.json").write_text(json.dumps(compile_commands(builds)))
        failures = sum(not ok for ok in pool.map(lambda source: passes(source, database), sources))
    print(f"{len(sources)} sources, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
