"""Records what a release's program answers, so that every later one can be held to it.

Usage: recording.py PROGRAM FOLDER. The folder must already hold the release's examples/.
"""

import hashlib
import json
import random
import re
import subprocess
import sys
from pathlib import Path

CALL = "--type call --spot 100 --strike 100 --maturity 1 --rate 5% --vol 20%"
BOOK = "book.csv --market market.csv --valuation-date 2027-01-15 --rate 4%"
SURVEYS = [
    "devices",
    "check",
    "bench --paths 1000 --repeats 1 --backend cpu",
]
TABLES = [
    f"price {CALL} --paths 1000",
    f"price {CALL} --paths 1000 --greeks --confidence 90%,99%",
    f"batch {BOOK} --paths 1000",
    "batch exotics.csv --paths 1000 --greeks --confidence 90%,99%",
    f"risk {BOOK} --factors factors.csv --paths 1000 --confidence 90%,99%",
    "bench --paths 1000 --repeats 1 --backend cpu",
]
COMMANDS = ["price", "batch", "risk", "devices", "bench", "check"]
# These depend on the machine, on its libm or on the clock.
NOT_REPRODUCIBLE = re.compile(r"^run\.|closed_form|z_score")


def output_of(program, folder, words):
    done = subprocess.run(
        [program, *words.split()], cwd=folder / "examples", capture_output=True, text=True
    )
    assert done.returncode in (0, 3), f"{words}: {done.stderr}"
    return done.stdout


def leaves(value, path=""):
    """Every (key path, value) of some JSON, in order. All of a list's elements share one path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, path + "[]")
    else:
        yield path, value


def answer_of(program, folder, words):
    return list(leaves(json.loads(output_of(program, folder, words + " --format json"))))


def keys_of(answer):
    return list(dict.fromkeys(path for path, _ in answer))


def digests_of(answer):
    return ",".join(value for path, value in answer if path.split(".")[-1] == "digest" and value)


def figures_of(answer, keys):
    """A hash of the numbers under the release's keys: prices, errors, Greeks and contributions."""
    numbers = [
        f"{path}={float(value).hex()}"
        for path, value in answer
        if type(value) in (int, float) and path in keys and not NOT_REPRODUCIBLE.search(path)
    ]
    return hashlib.sha256(" ".join(numbers).encode()).hexdigest()[:16]


def columns_of(program, folder, words):
    return output_of(program, folder, words + " --format csv").splitlines()[0].split(",")


def flags_of(program, folder, command):
    return re.findall(
        r"^ +(?:-\w, )?(--[\w-]+)", output_of(program, folder, command + " --help"), re.M
    )


def random_position(pick):
    def number(low, high):
        return f"{pick.uniform(low, high):.4g}"

    def price():
        return f"{spot * pick.uniform(0.7, 1.3):.5g}"

    models = ["black-scholes", "garman-kohlhagen", "black76", "bachelier", "heston", "merton"]
    model = pick.choice(models)
    payoffs = ["vanilla", "vanilla", "digital", "asian", "barrier", "lookback"]
    payoff = pick.choice(payoffs + ([] if model == "bachelier" else ["asian-geometric"]))
    spot = pick.choice([0.012, 1.1, 100, 4200])
    terms = {"type": pick.choice(["call", "put"]), "model": model, "payoff": payoff, "spot": spot}
    terms |= {"rate": number(-0.01, 0.08), "quantity": pick.choice([1, -1, 25, -3.5])}
    terms |= pick.choice(
        [
            {"maturity": number(0.02, 3)},
            {"maturity": number(0.02, 3), "multiplier": 100, "premium": f"{spot / 10:.4g}"},
            {"days": pick.choice([0, 7, 91, 400])},
            {"expiry": "2027-10-31", "valuation-date": "2027-01-31", "day-count": "30/360"},
        ]
    )
    if payoff != "lookback":
        terms["strike"] = price()
    if payoff == "barrier":
        side = pick.choice(["up-in", "up-out", "down-in", "down-out"])
        terms |= {"barrier": price(), "barrier-type": side}
    if payoff in ("barrier", "lookback"):
        continuous = model != "merton" and pick.random() < 0.5
        terms["monitoring"] = "continuous" if continuous else "discrete"
    if "asian" in payoff or terms.get("monitoring") == "discrete" or pick.random() < 0.3:
        terms["steps"] = pick.choice([1, 3, 12, 52])
    if model == "heston":
        terms |= {"v0": number(0.01, 0.1), "kappa": number(0.3, 4), "theta": number(0.01, 0.1)}
        terms |= {"xi": number(0.1, 1), "rho": number(-0.9, 0.3)}
    else:
        scale = spot if model == "bachelier" else 1
        terms["vol"] = 0 if pick.random() < 0.04 else number(0.05 * scale, 0.7 * scale)
    if model == "merton":
        terms |= {"jump-intensity": number(0.1, 4), "jump-mean": number(-0.2, 0.1)}
        terms["jump-vol"] = number(0.02, 0.3)
    if model == "garman-kohlhagen":
        terms["foreign-rate"] = number(-0.01, 0.06)
    if model in ("black-scholes", "heston", "merton") and pick.random() < 0.5:
        terms["dividend"] = number(0, 0.04)
    return " ".join(f"--{name}={value}" for name, value in terms.items())


def random_settings(pick, generators):
    levels = pick.choice(["95%", "0.5,0.99", "none", "90%,97.5%,99.9%"])
    words = f"--seed {pick.getrandbits(pick.choice([8, 64]))} --confidence {levels}"
    return f"{words} --generator {pick.choice(generators)} --paths {pick.choice([2, 778, 20_002])}"


def random_method(pick):
    words = random_settings(pick, ["mt19937", "philox", "sobol"])
    switches = ["--greeks", "--control-variate", "--target-error=0.05"]
    switches += [] if "sobol" in words else ["--antithetic"]
    return " ".join([words, *(switch for switch in switches if pick.random() < 0.3)])


def varied_jobs():
    pick = random.Random(1)
    for _ in range(280):
        yield f"price {random_position(pick)} {random_method(pick)}"
    for book in [BOOK, "exotics.csv"] * 6:
        yield f"batch {book} {random_method(pick)}"
    for moves in ["--factors factors.csv", "--history history.csv"] * 12:
        settings = random_settings(pick, ["mt19937", "philox"])
        yield f"risk {BOOK} {moves} --horizon-days {pick.choice([1, 10, 250])} {settings}"
    for days in (1, 2, 5, 10):
        yield f"risk {BOOK} --history history.csv --method historical --horizon-days {days}"


def record(program, folder):
    answers = {words: answer_of(program, folder, words) for words in varied_jobs()}
    keys = {command: {} for command in COMMANDS}
    for words, answer in answers.items():
        keys[words.split()[0]] |= dict.fromkeys(keys_of(answer))
    for words in SURVEYS:
        keys[words.split()[0]] |= dict.fromkeys(keys_of(answer_of(program, folder, words)))

    with open(folder / "jobs.tsv", "w") as jobs:
        for words, answer in answers.items():
            figures = figures_of(answer, keys[words.split()[0]])
            print(figures, digests_of(answer), words, sep="\t", file=jobs)
    names = {
        "keys": {command: " ".join(found) for command, found in keys.items()},
        "columns": {words: " ".join(columns_of(program, folder, words)) for words in TABLES},
        "flags": {command: " ".join(flags_of(program, folder, command)) for command in COMMANDS},
    }
    (folder / "names.json").write_text(json.dumps(names, indent=1) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
