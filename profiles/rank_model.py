#!/usr/bin/env python3
"""What to expect of many ranks, from the messages and bytes that a few are measured to send.

It needs the Python module and mpi4py. Writes traffic.csv, which is measured, and model.csv.
"""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from harness import PROFILES, count, mpirun, note, parser_for, run, run_script
from tables import duration, read_csv, scientific, table, write_csv

# Positions, the paths of each, and whether each has a tail.
JOBS = [(1, 10**13, True)]
JOBS += [(10_000, paths, tails) for paths in (10**9, 10**6) for tails in (False, True)]

# As in engine/mpi/mpi_ranks.cpp, engine/run/driver.cpp and engine/run/schedule.cpp.
FAN_IN = 8
ROUND_SECONDS = 0.2
MOST_MEMBERS, MOST_KEPT_BYTES = 16_384, 3e7 * 8


@dataclass(frozen=True)
class Traffic:
    """A job's totals on rank 0. A tree is a broadcast or a reduction."""

    job: str
    ranks: int
    rounds: int
    positions: int
    paths: int
    seconds: float
    simulating: float
    trees: int
    tree_bytes: int
    gathers: int
    gathered_bytes: int


@dataclass(frozen=True)
class Costs:
    """What the model takes from the measurements."""

    trees: float  # in a round
    gathers: float
    job_trees: float  # at a job's start and end
    job_gathers: float
    round_bytes: float
    bytes_a_rank: float  # in a round
    bytes_a_position: float
    score_bytes: float  # of a position's tail, over the square root of its paths
    seconds_a_position: float  # of rank 0's own work
    seconds_a_score_byte: float
    option_speed: float  # paths a second on one rank
    book_speed: float


@dataclass(frozen=True)
class Forecast:
    positions: int
    paths: int
    tails: bool
    ranks: int
    rounds: int
    simulating: float  # these four are seconds, and add up to the job's
    messages: float
    sending: float
    rank_0_alone: float
    gathered_bytes: float
    held_bytes: float
    growing_share: float  # of the job's time, in the steps that grow with the ranks
    efficiency: float


def costs_of(rows: Sequence[Traffic]) -> Costs:
    """Times come from one rank, as several here would share its cores."""
    alone = {row.job: row for row in rows if row.ranks == 1}
    most = {row.job: row for row in sorted(rows, key=lambda row: row.ranks)}
    steady = [row for row in rows if row.job == "option" and row.ranks > 1]
    bytes_a_rank, round_bytes = np.polyfit(
        [row.ranks for row in steady],
        [(row.tree_bytes + row.gathered_bytes) / row.rounds for row in steady],
        1,
    )
    option, book, tails = most["option"], most["book"], most["book with tails"]
    scores = tails.gathered_bytes / (1 - 1 / tails.ranks)  # rank 0 sends none to itself
    serial = {job: row.seconds - row.simulating for job, row in alone.items()}
    speed = {job: row.positions * row.paths / row.simulating for job, row in alone.items()}
    return Costs(
        trees=option.trees / option.rounds + 1,  # a tail adds one reduction
        gathers=option.gathers / option.rounds,
        job_trees=book.trees - book.rounds * option.trees / option.rounds,
        job_gathers=book.gathers - book.rounds * option.gathers / option.rounds,
        round_bytes=round_bytes,
        bytes_a_rank=bytes_a_rank,
        bytes_a_position=tails.tree_bytes / tails.positions,
        score_bytes=scores / tails.positions / math.sqrt(tails.paths),
        seconds_a_position=serial["book"] / tails.positions,
        seconds_a_score_byte=max(serial["book with tails"] - serial["book"], 0) / scores,
        option_speed=speed["option"],
        book_speed=speed["book with tails"],
    )


def forecast(
    costs: Costs,
    positions: int,
    paths: int,
    tails: bool,
    ranks: int,
    latency: float,
    bandwidth: float,
) -> Forecast:
    """Every byte crosses a link twice, as in a pipelined tree, and nothing overlaps."""
    speed = costs.option_speed if positions == 1 else costs.book_speed
    simulating = positions * paths / speed / ranks
    scores = costs.score_bytes * math.sqrt(paths) if tails else 0
    members = max(min(positions, MOST_MEMBERS, MOST_KEPT_BYTES // max(scores, 1)), 1)
    waves = math.ceil(positions / members)
    rounds_a_wave = math.ceil(simulating / waves / ROUND_SECONDS)
    rounds = waves * rounds_a_wave

    # Round k has a bracket from k - 1 rounds, so the rounds' scores add up to twice the last's.
    gathered = positions * scores * (1 if rounds_a_wave == 1 else 2)
    senders = (FAN_IN - 1) * math.ceil(math.log(ranks, FAN_IN))
    trees = costs.job_trees + rounds * costs.trees
    gathers = costs.job_gathers + rounds * costs.gathers
    messages = (trees * math.ceil(math.log2(ranks)) + gathers * 2 * senders) * latency
    by_rank = rounds * costs.bytes_a_rank * ranks
    sent = by_rank + rounds * (costs.round_bytes + members * costs.bytes_a_position) + gathered
    sending = 2 * sent / bandwidth
    alone = positions * costs.seconds_a_position + gathered * costs.seconds_a_score_byte
    seconds = simulating + messages + sending + alone
    return Forecast(
        *(positions, paths, tails, ranks, rounds, simulating, messages, sending, alone),
        gathered_bytes=gathered + by_rank,
        held_bytes=members * scores + positions * costs.bytes_a_position,
        growing_share=(messages + 2 * by_rank / bandwidth) / seconds,
        efficiency=simulating / seconds,
    )


def summary(costs: Costs, forecasts: Sequence[Forecast]) -> str:
    measured = table(["measured", ""], ([k, f"{v:.3g}"] for k, v in asdict(costs).items()))
    header = ["modelled", "tails", "rounds", "simulating", "messages", "sending", "rank 0 alone"]
    header += ["gathers, MB", "holds, MB", "grows with ranks", "efficiency"]
    rows = (
        [
            f"{one.positions:,} of {scientific(one.paths)} paths",
            "yes" if one.tails else "no",
            one.rounds,
        ]
        + [duration(s) for s in (one.simulating, one.messages, one.sending, one.rank_0_alone)]
        + [f"{size / 1e6:,.0f}" for size in (one.gathered_bytes, one.held_bytes)]
        + [f"{share:.1%}" for share in (one.growing_share, one.efficiency)]
        for one in forecasts
    )
    return f"{measured}\n\n{table(header, rows)}"


def main() -> None:
    parser = parser_for("ranks", __doc__, runs_optmc=False)
    add = parser.add_argument
    add("--ranks", type=count, default=1024, metavar="N", help="to model; default: 1024")
    add("--latency", type=float, default=20, metavar="US", help="of a message; default: 20")
    add("--bandwidth", type=float, default=25, metavar="GBIT", help="a second; default: 25")
    add("--redraw", action="store_true", help="only model again from traffic.csv in --out")
    options = parser.parse_args()
    if not (options.latency >= 0 and options.bandwidth > 0):
        parser.error("use a --latency of 0 or more, and a --bandwidth above 0")

    if not options.redraw:
        lines = []
        for ranks in (1, 2, 4, 8, 16):
            note(f"counting on {ranks} rank(s)")
            command = [*mpirun(), str(ranks), sys.executable, str(PROFILES / "rank_traffic.py")]
            lines += run(command).splitlines()
        write_csv(options.out / "traffic.csv", [json.loads(line) for line in lines])
    costs = costs_of(read_csv(options.out / "traffic.csv", Traffic))
    network = (options.latency * 1e-6, options.bandwidth * 1e9 / 8)
    forecasts = [forecast(costs, *job, options.ranks, *network) for job in JOBS]
    write_csv(options.out / "model.csv", [asdict(one) for one in forecasts])
    print(summary(costs, forecasts))


if __name__ == "__main__":
    run_script(main)
