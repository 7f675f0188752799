#!/usr/bin/env python3
"""Takes gprof's flat profile of each rank, and sets it beside that of a textbook loop.

--optmc must be a build of the gprof preset. Flags after -- go to optmc price:
  gprof.py --ranks 2 -- --isa scalar
"""

import re
import resource
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness import (
    ROOT,
    Optmc,
    StepError,
    Words,
    count,
    mpirun,
    note,
    parser_for,
    require,
    run,
    run_script,
)
from peer_builds import build_cpu_peers
from tables import table

# Each stage's functions: ours, and then those that the textbook loop calls. glibc has many names
# for each function, and the loop's memset clears the payoffs that it keeps for the quantile.
LIBM = r"^_*(ieee754_)?({})(f64|f32x)?(_|$)"
STAGES = {
    "generator": "generator_|sobol_|mersenne_twister",
    "Box-Muller": "box_muller_|" + LIBM.format("log|sin|cos|sincos"),
    "path": "path_(payoffs|program)|reverse_|risk_(moves|losses|contract)|" + LIBM.format("exp"),
    "statistics": "statistics_|tree_sum|ExactSum|__intro|Moments::|loss_quantile|^__memset",
}
OTHER = "other"
FLAT_LINE = re.compile(r"\s*[\d.]+\s+[\d.]+\s+([\d.]+)\s+(?:\d+\s+[\d.]+\s+[\d.]+\s+)?(\S.*)")
# glibc appends the process id to this prefix, which would not tell the ranks apart.
NAME_BY_RANK = ["sh", "-c", 'GMON_OUT_PREFIX="rank${OMPI_COMM_WORLD_RANK:-0}" exec "$@"', "sh"]


def stage_seconds(flat_profile: str) -> dict[str, float]:
    seconds = dict.fromkeys([*STAGES, OTHER], 0.0)
    for line in filter(None, map(FLAT_LINE.fullmatch, flat_profile.splitlines())):
        stages = (stage for stage, pattern in STAGES.items() if re.search(pattern, line[2]))
        seconds[next(stages, OTHER)] += float(line[1])
    return seconds


def stage_table(profiles: Mapping[str, Mapping[str, float]]) -> str:
    totals = {name: sum(seconds.values()) for name, seconds in profiles.items()}
    if empty := [name for name, total in totals.items() if total == 0]:
        raise StepError(f"{empty[0]} ended before gprof took a sample: give it more --paths")
    rows = [
        [stage, *(f"{profiles[name][stage] / total:.1%}" for name, total in totals.items())]
        for stage in [*STAGES, OTHER]
    ]
    rows.append(["seconds sampled", *(f"{total:.2f}" for total in totals.values())])
    return table(["", *profiles], rows)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def profile(program: Path, command: Words, name: str, out: Path) -> dict[str, dict[str, float]]:
    """Leaves each rank's samples and flat profile in `out`, and returns its seconds by stage."""
    profiles = {}
    with tempfile.TemporaryDirectory() as folder:
        before = children_seconds()
        run(command, cwd=Path(folder))
        spent = children_seconds() - before
        files = sorted(Path(folder).glob("rank*"), key=lambda f: int(f.stem.removeprefix("rank")))
        if not files:
            raise StepError(f"{program} wrote no profile: build it with the gprof preset")
        for file in files:
            label = f"{name}-{file.stem}" if files[1:] else name
            flat = run(["gprof", "--brief", "--flat-profile", program, file])
            (out / f"{label}.txt").write_text(flat, encoding="utf-8")
            shutil.copy(file, out / f"{label}.gmon")
            profiles[label] = stage_seconds(flat)
    sampled = sum(sum(seconds.values()) for seconds in profiles.values())
    print(f"{name}: gprof saw {sampled:.2f} of {spent:.2f} CPU seconds")
    return profiles


def build() -> Path:
    note("building the gprof preset")
    cmake = require("cmake", "it and the other build tools by running scripts/run.sh")
    run([cmake, "--preset", "gprof"], cwd=ROOT)
    run([cmake, "--build", "--preset", "gprof"], cwd=ROOT)
    return ROOT / "build" / "gprof" / "bin" / "optmc"


def main() -> None:
    parser = parser_for("gprof", __doc__)
    add = parser.add_argument
    add("--ranks", type=count, default=1, metavar="N", help="of one thread each; default: 1")
    add("--paths", type=count, default=4 * 10**9, metavar="N", help="default: 4e9")
    add("job", nargs="*", metavar="FLAG", help="of optmc price, after --")
    options = parser.parse_args()

    require("gprof", "binutils")
    launcher = [*mpirun(), str(options.ranks)] if options.ranks > 1 else []
    optmc = Optmc.at(options.optmc or build())
    options.out.mkdir(parents=True, exist_ok=True)
    print(f"{optmc.machine}; profiles go to {options.out}")

    # gprof's counters are not safe across threads.
    job = optmc.command("price", paths=options.paths, backend="cpu", threads=1) + options.job
    profiles = profile(optmc.path, [*launcher, *NAME_BY_RANK, *job], "optmc", options.out)
    with tempfile.TemporaryDirectory() as folder:
        # Linked statically, or gprof would not see libm.
        peer = build_cpu_peers(optmc, Path(folder), [], ["-pg", "-static", "-DFOR_GPROF"])
        paths = min(max(options.paths // 20, 2), 200_000_000)  # it keeps 8 bytes a path
        command: Words = [*NAME_BY_RANK, peer, "textbook", str(paths)]
        profiles |= profile(peer, command, "textbook", options.out)
    print(f"\n{stage_table(profiles)}")


if __name__ == "__main__":
    run_script(main)
