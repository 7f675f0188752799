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
# mypy: disable-error-code=overload-overlap
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from os import PathLike
from typing import Any, Literal, overload

from ._results import (
    BatchResult, CalibrationResult, ImpliedResult, PriceArrays, PriceResult, Progress, RiskResult,
    StressResult
)
from ._tables import Array, Table
"""

# Of the calls that take arrays: the result with none, and with some.
RESULTS = {
    "price": ("PriceResult", "PriceArrays"),
    "closed_form": ("float", "Any"),
    "implied_vol": ("float", "Any"),
}


def declaration(function: Callable[..., Any]) -> str:
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    lines = [f"{p.name}: {p.annotation}," for p in parameters if p.default is p.empty]
    lines += ["*,"]
    lines += [f"{p.name}: {p.annotation} = None," for p in parameters if p.default is None]
    body = textwrap.indent("\n".join(lines), "    ")
    text = textwrap.indent(f'"""{function.__doc__}\n"""', "    ")

    def declared(keywords: str, result: str) -> str:
        return f"def {function.__name__}(\n{keywords}\n) -> {result}:\n{text}\n"

    if " | Array" not in body:
        return "\n" + declared(body, signature.return_annotation)
    of_one, of_arrays = RESULTS[function.__name__]
    overloads = [declared(body.replace(" | Array", ""), of_one), declared(body, of_arrays)]
    return "".join(f"\n@overload\n{one}" for one in overloads)


def main(package: Path) -> None:
    sys.path.insert(0, str(package.parent))
    optmc = importlib.import_module("optmc")
    calls = (getattr(optmc, name) for name in optmc.__all__)
    declarations = map(declaration, filter(inspect.isfunction, calls))
    (package / "_calls.pyi").write_text(HEAD + "".join(declarations), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
