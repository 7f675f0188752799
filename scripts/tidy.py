"""Runs clang-tidy on each C++ source, with its flags from the first build that compiles it.

Usage: tidy.py BUILD_FOLDER...

Nearly all of clang-tidy's time goes on system headers. So sources with the same flags and checks
are pasted into one file, where the checks that look only at the main file still see them all. A
source with a finding there is linted again alone, and only that counts.

CUDA sources are left to nvcc's warnings, as this clang cannot read the toolkit's headers.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batches import batches_of

ROOT = Path(__file__).resolve().parents[1]
# The analyzer's deep mode would take CI past half an hour on two cores.
CLANG_FLAGS = [
    "-Wno-unknown-warning-option",
    "-Xclang",
    "-analyzer-config",
    "-Xclang",
    "mode=shallow",
]
LEADING_INCLUDES = re.compile(r"(?:(?:#include .*|//.*)?\n)*")
FINDING = re.compile(r"^(/\S+):(\d+):\d+: (?:error|warning): .*$", re.MULTILINE)

Entry = dict[str, str]


def tracked_sources() -> list[Path]:
    listed = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True)
    return [ROOT / name for name in listed.split()]


def compile_commands(builds: list[str]) -> dict[Path, Entry]:
    """One for each source; of a source compiled for several instruction sets, the AVX2 one."""
    chosen: dict[Path, Entry] = {}
    for build in builds:
        database = Path(build) / "compile_commands.json"
        for entry in json.loads(database.read_text()) if database.exists() else []:
            if Path(entry["file"]) not in chosen or "-mavx2" in entry["command"]:
                chosen[Path(entry["file"])] = entry
    for entry in chosen.values():  # g++'s precompiled headers are no use to clang
        entry["command"] = re.sub(r"-include \S*cmake_pch\.hxx", "", entry["command"])
    return {source: entry for source, entry in chosen.items() if source.suffix == ".cpp"}


def configs_of(source: Path) -> tuple[Path, ...]:
    """The .clang-tidy files above it, from the outermost."""
    above = (folder / ".clang-tidy" for folder in reversed(source.parents))
    return tuple(config for config in above if config.is_relative_to(ROOT) and config.exists())


def alike_batches(sources: list[Path], commands: dict[Path, Entry]) -> list[tuple[str, list[Path]]]:
    """Each with the compiler's flags, the largest first. A source of no build stays alone."""
    alike: dict[tuple[str, tuple[Path, ...]], list[Path]] = defaultdict(list)
    for source in sources:
        flags = commands[source]["command"].split(" -o ")[0] if source in commands else str(source)
        alike[flags, configs_of(source)].append(source)
    batches = [(flags, batch) for (flags, _), group in alike.items() for batch in batches_of(group)]
    return sorted(batches, key=lambda batch: -len(batch[1]))


def pasted(sources: list[Path]) -> tuple[str, list[int]]:
    """The text, with every header before any source, and the line at which each source starts."""
    texts = [source.read_text() for source in sources]
    # A macro makes readability-duplicate-include forget what has been included.
    fence = "\n#define NEXT_SOURCE\n#undef NEXT_SOURCE\n"
    whole = "".join(LEADING_INCLUDES.findall(text)[0] + fence for text in texts)
    starts = []
    for text in texts:
        starts.append(whole.count("\n") + 1)
        whole += text + fence
    return whole, starts


def tidy(source: Path, entries: list[Entry]) -> str:
    """Its findings, or nothing."""
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(entries))
        command = ["clang-tidy-14", "--quiet", "-p", database, str(source)]
        command += [f"--extra-arg={flag}" for flag in CLANG_FLAGS]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if run.returncode == 0 else run.stdout or run.stderr or f"{source}: clang-tidy died"


def tidy_together(flags: str, sources: list[Path]) -> tuple[str, set[Path | None]]:
    """The findings, and the sources that they lie in; None stands for anywhere else."""
    text, starts = pasted(sources)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for config in configs_of(sources[0]):  # nested, as one may inherit from another
            (folder := folder / "in").mkdir()
            shutil.copy(config, folder)
        whole = folder / "batch.cpp"
        whole.write_text(text)
        # A name would seem to shadow those of other sources; g++ checks each source for that.
        command = f"{flags} -Wno-error -Wno-shadow -ferror-limit=0 -c {whole}"
        output = tidy(whole, [{"directory": name, "file": str(whole), "command": command}])
    owners = [None, *sources]
    return output, {
        owners[bisect_right(starts, int(line))] if Path(file) == whole else None
        for file, line in FINDING.findall(output)
    }


def findings_in(flags: str, sources: list[Path], entries: list[Entry]) -> Iterator[str]:
    if len(sources) < 2:
        yield from filter(None, (tidy(source, entries) for source in sources))
        return
    output, places = tidy_together(flags, sources)
    if not output:
        return
    compiled = bool(places) and "[clang-diagnostic-error]" not in output
    if compiled and None in places:  # pasting changes no header, so this is a true finding
        yield (
            "\n".join(m[0] for m in FINDING.finditer(output) if Path(m[1]).name != "batch.cpp")
            or output
        )
        places.remove(None)
        if not places:
            return
    if not places or None in places:
        again = [sources[::2], sources[1::2]]
    else:
        again = [[source] for source in sources if source in places]
        if not compiled:  # the analyzer has then not run on the rest
            again.append([source for source in sources if source not in places])
    for fewer in again:
        yield from findings_in(flags, fewer, entries)


def main(builds: list[str]) -> int:
    sources = tracked_sources()
    commands = compile_commands(builds)

    def passes(flags: str, batch: list[Path]) -> bool:
        findings = list(findings_in(flags, batch, list(commands.values())))
        if findings:
            print(*findings, sep="\n", flush=True)
        return not findings

    batches = alike_batches(sources, commands)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(not ok for ok in pool.map(lambda batch: passes(*batch), batches))
    print(f"{len(sources)} sources in {len(batches)} batches, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
