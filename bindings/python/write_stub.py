"""Writes _calls.pyi, the keywords of the package's calls, from the built module's own fields.

Usage: write_stub.py PACKAGE_FOLDER
"""

import importlib
import inspect
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

HEAD = """\
# Written by write_stub.py from the table of fields.
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from os import PathLike
from typing import Any, Literal

from ._results import BatchResult, PriceResult, Progress, RiskResult
from ._tables import Table
"""


def declaration(function: Callable[..., Any]) -> str:
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    lines = [f"{p.name}: {p.annotation}," for p in parameters if p.default is p.empty]
    lines += ["*,"]
    lines += [f"{p.name}: {p.annotation} = None," for p in parameters if p.default is None]
    body = textwrap.indent("\n".join(lines), "    ")
    text = textwrap.indent(f'"""{function.__doc__}\n"""', "    ")
    return f"\ndef {function.__name__}(\n{body}\n) -> {signature.return_annotation}:\n{text}\n"


def main(package: Path) -> None:
    sys.path.insert(0, str(package.parent))
    optmc = importlib.import_module("optmc")
    declarations = map(declaration, (optmc.price, optmc.batch, optmc.risk, optmc.paths))
    (package / "_calls.pyi").write_text(HEAD + "".join(declarations), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
