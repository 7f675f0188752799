"""What the profiling scripts share: their common flags, and running optmc and other programs."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

PROFILES = Path(__file__).resolve().parent
ROOT = PROFILES.parent
HEADLINE = PROFILES / "headline.ini"

Json = dict[str, Any]
Words = Sequence[str | Path]
T = TypeVar("T")


class StepError(Exception):
    """A program is missing or has failed; the message says which, and what it printed."""


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_script(main: Callable[[], None]) -> None:
    try:
        main()
    except (StepError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def count(text: str) -> int:
    """Reads a count such as 16 or 2e8."""
    value = float(text)
    if not (1 <= value <= 1e15 and value.is_integer()):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 1e15")
    return int(value)


def parser_for(
    name: str, description: str | None, runs_optmc: bool = True
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if runs_optmc:
        parser.add_argument(
            "--optmc", type=Path, metavar="PATH", help="a ready binary; else it builds"
        )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        default=ROOT / "build" / "profiles" / name,
        help=f"where the results go (default: build/profiles/{name})",
    )
    return parser


def require(program: str, package: str) -> str:
    found = shutil.which(program)
    if found is None:
        raise StepError(f"{program} is not on PATH: install {package}")
    return found


def run(
    command: Words,
    environment: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float | None = None,
) -> str:
    """Returns the command's standard output."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env={**os.environ, **(environment or {})},
            cwd=cwd,
            timeout=timeout,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StepError(str(error)) from error
    if done.returncode != 0:
        printed = done.stdout.splitlines()[-5:] + done.stderr.splitlines()[-10:]
        raise StepError("\n".join([f"exit {done.returncode} from {shlex.join(words)}", *printed]))
    return done.stdout


def median_run(measure: Callable[[], T], seconds: Callable[[T], float], budget: float) -> T:
    """Measures until `budget` seconds are spent, 1 to 21 times, and returns the median run."""
    deadline = time.perf_counter() + budget
    runs = [measure()]
    while len(runs) < 21 and time.perf_counter() < deadline:
        runs.append(measure())
    return sorted(runs, key=seconds)[(len(runs) - 1) // 2]


def mpirun() -> list[str]:
    """Open MPI's launcher, up to the number of ranks.

    It would otherwise refuse root, and more ranks than physical cores.
    """
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return [
        require("mpirun", "openmpi-bin"),
        *as_root,
        "--oversubscribe",
        "--bind-to",
        "none",
        "-n",
    ]


def flags(**settings: object) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


@dataclass(frozen=True)
class Optmc:
    """The program, and the hardware that it finds."""

    path: Path
    build: dict[str, str]  # the lines of --version
    cpu: Json
    gpus: list[Json]
    why_no_gpu: str | None

    @staticmethod
    def at(path: Path | None) -> "Optmc":
        """With no path, builds the release preset."""
        if path is None:
            note("building optmc")
            run([ROOT / "scripts" / "run.sh", "--version"])
            path = ROOT / "build" / "release" / "bin" / "optmc"
        path = path.resolve()
        lines = (line.partition("  ") for line in run([path, "--version"]).splitlines())
        build = {name: value.strip() for name, _, value in lines}
        found = json.loads(run([path, "devices", "--format=json"]))
        return Optmc(path, build, found["cpu"], found["gpus"], found["why_no_gpu"])

    @property
    def has_mpi(self) -> bool:
        return any(character.isdigit() for character in self.build.get("MPI", ""))

    @property
    def machine(self) -> str:
        parts = [self.cpu["name"], f"{self.cpu['cores']} cores"]
        parts += [gpu["name"] for gpu in self.gpus[:1]]
        return f"{', '.join(parts)}; commit {self.build.get('commit', 'unknown')}"

    def command(self, name: str, **settings: object) -> list[str]:
        """The headline job, changed by `settings`."""
        return [str(self.path), name, *flags(config=HEADLINE, format="json", **settings)]

    def price(self, launcher: Words = (), **settings: object) -> Json:
        result: Json = json.loads(run([*launcher, *self.command("price", **settings)]))
        return result

    def bench(self, **settings: object) -> list[Json]:
        results: list[Json] = json.loads(run(self.command("bench", **settings)))["results"]
        return results
