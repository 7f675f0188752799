"""Runs clang-tidy on every C++ source, with the flags that a build gives it.

Usage: tidy.py BUILD_FOLDER

Nearly all of clang-tidy's time goes on system headers, so it reads the build's unity groups. Some
checks look only at the main file, so a group's sources are pasted into one file, not included.

CUDA sources are left to nvcc's warnings, as this clang cannot read the toolkit's headers.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The analyzer's deep mode would take half an hour on two cores. Shadowing is left to g++. A
# template is read where it is used, which spares most of those in the system's headers.
CLANG_FLAGS = (
    "-Wno-unknown-warning-option -Wno-shadow -fdelayed-template-parsing "
    "-Xclang -analyzer-config -Xclang mode=shallow,max-nodes=10000"
)
# A macro makes readability-duplicate-include forget what has been included.
FENCE = ["#define NEXT_SOURCE", "#undef NEXT_SOURCE"]

Group = tuple[Path, ...]


def groups_of(build: str) -> dict[Group, list[str]]:
    """The flags of each group. A source that is built for several instruction sets gets AVX2's."""
    groups: dict[Group, list[str]] = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        file = Path(entry["file"])
        included = re.findall(r'#include "(/.*)"', file.read_text())
        group = tuple(map(Path, included)) if file.parent.name == "Unity" else (file,)
        # g++'s precompiled header is of no use to clang.
        command = re.sub(r"-include \S*cmake_pch\.hxx", "", entry["command"].split(" -o ")[0])
        if group not in groups or "-mavx2" in command:
            groups[group] = shlex.split(command)[1:]
    return groups


def findings_in(group: Group, flags: list[str]) -> str:
    lines, places = [], []
    for source in group:
        for number, line in enumerate(source.read_text().splitlines() + FENCE, 1):
            lines.append(line)
            places.append(f"{source}:{number}:")
    # The pasted file lies beside its sources, so that the same .clang-tidy files apply. Its suffix
    # keeps it out of any build that is running.
    with tempfile.NamedTemporaryFile("w", dir=group[0].parent, prefix=".", suffix=".cc") as pasted:
        print(*lines, sep="\n", file=pasted, flush=True)
        command = ["clang-tidy-14", "--quiet", pasted.name, "--", *flags, *CLANG_FLAGS.split()]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode == 0:
        return ""
    output = run.stdout or run.stderr or f"{group[0]}: clang-tidy died"
    return re.sub(re.escape(pasted.name) + r":(\d+):", lambda at: places[int(at[1]) - 1], output)


def main(build: str) -> int:
    listed = subprocess.check_output(
        ["git", "ls-files", "*.cpp", ":!tests/release/*/*"], cwd=ROOT, text=True
    )
    tracked = {ROOT / name for name in listed.split()}
    groups = {group: flags for group, flags in groups_of(build).items() if tracked & set(group)}
    # A source that the build leaves out, such as a backend's absent twin, needs no special flags.
    for source in tracked.difference(*groups):
        groups[source,] = ["-std=c++20", f"-I{ROOT}", f"-I{ROOT}/include"]

    largest_first = sorted(groups, key=lambda group: -sum(file.stat().st_size for file in group))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = [
            *filter(None, pool.map(lambda one: findings_in(one, groups[one]), largest_first))
        ]
    print(*findings, sep="\n")
    print(f"{len(tracked)} sources in {len(groups)} groups, {len(findings)} with findings")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
