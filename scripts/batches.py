"""Sorts C++ sources into batches that can each be read as one file, to parse the headers only once.

Usage: batches.py SOURCE... prints the number of each source's batch, as a CMake list.
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

MOST_IN_A_BATCH = 24

# clang-format starts a line with a name only at namespace scope.
DECLARED = re.compile(
    r"^(?:struct|class|enum class) (\w+)|^\w.*?(?<!:)\b(\w+)(?:\(|\{| =)", re.MULTILINE
)
NOT_NAMES = {"", "TEST_CASE", "TEST_CASE_TEMPLATE", "static_assert"}
# A macro would reach the sources after it, and a header beside a source is found only from there.
STANDS_ALONE = re.compile(r'^#define|^#include "[^/]*"', re.MULTILINE)


def batches_of(sources: Iterable[Path]) -> list[list[Path]]:
    """No two sources of a batch declare the same name."""
    batches: list[tuple[list[Path], set[str]]] = []
    alone = []
    for source in sources:
        text = source.read_text(encoding="utf-8")
        if STANDS_ALONE.search(text):
            alone.append([source])
            continue
        names = {kind or other for kind, other in DECLARED.findall(text)} - NOT_NAMES
        for members, taken in batches:
            if len(members) < MOST_IN_A_BATCH and not names & taken:
                members.append(source)
                taken.update(names)
                break
        else:
            batches.append(([source], names))
    return [members for members, _ in batches] + alone


if __name__ == "__main__":
    given = [Path(name) for name in sys.argv[1:]]
    numbers = {source: n for n, batch in enumerate(batches_of(given)) for source in batch}
    print(";".join(str(numbers[source]) for source in given), end="")
