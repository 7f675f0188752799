"""Runs the examples of docs/contracts.md, against values that are worked out here."""

import math
import re
import shlex
from pathlib import Path
from statistics import NormalDist

import pytest
from program import program, result_of, run

PAGE = (Path(__file__).parents[2] / "docs/contracts.md").read_text(encoding="utf-8")
TEXTS = dict(re.findall(r"`([\w-]+\.contract)`[^`]*:\n\n```\n(.*?)```", PAGE, re.S))
COMMANDS = {
    name: shlex.split(words)
    for words, name in re.findall(
        r"^    optmc (price --contract (\S+) .*)", PAGE.replace("\\\n", ""), re.M
    )
}

SPOT, RATE, VOL = 100, 0.05, 0.2
DRIFT = RATE - VOL**2 / 2
NORMAL = NormalDist()


def chance_above(level, years, spot=SPOT, drift=DRIFT):
    return NORMAL.cdf((math.log(spot / level) + drift * years) / (VOL * math.sqrt(years)))


def call(strike, spot=SPOT):
    """For one year."""
    shares = chance_above(strike, 1, spot, DRIFT + VOL**2)
    return spot * shares - strike * math.exp(-RATE) * chance_above(strike, 1, spot)


def range_accrual():
    chances = [
        chance_above(90, month / 12) - chance_above(115, month / 12) for month in range(1, 13)
    ]
    return 0.08 * math.exp(-RATE) * sum(chances) / 12


def step_down():
    def if_not_called(spot):
        called = math.exp(-RATE) * chance_above(90, 1, spot)
        return 1.12 * called + (spot - call(90, spot) - 90 * called) / SPOT

    early, parts = chance_above(SPOT, 1), 2000
    moves = [NORMAL.inv_cdf((1 - early) * (part + 0.5) / parts) for part in range(parts)]
    late = sum(if_not_called(SPOT * math.exp(DRIFT + VOL * move)) for move in moves) / parts
    return math.exp(-RATE) * (1.06 * early + (1 - early) * late)


def no_touch():
    def survives(years):
        mirrored = chance_above(85, years, 85**2 / SPOT)
        return chance_above(85, years) - (85 / SPOT) ** (2 * DRIFT / VOL**2) * mirrored

    return sum(3 * math.exp(-RATE * years) * survives(years) for years in (0.5, 1))


VALUES = {
    "capped.contract": call(100) - call(120),
    "range.contract": range_accrual(),
    "step-down.contract": step_down(),
    "no-touch.contract": no_touch(),
    "bermudan.contract": 4.47781,  # the first case of Longstaff and Schwartz, by quadrature
}


@pytest.fixture(autouse=True)
def in_folder_of_examples(tmp_path, monkeypatch):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.setenv("OPTMC", program())
    monkeypatch.chdir(tmp_path)


def test_every_example_is_tested():
    assert set(TEXTS) == set(COMMANDS) == {*VALUES, "typo.contract"}


@pytest.mark.parametrize("name", VALUES)
def test_an_example_has_the_value_that_its_words_describe(name):
    result = result_of(run([*COMMANDS[name], "--paths", "100000", "--format", "json"]))
    assert abs(result["price"] - VALUES[name]) < 4 * result["std_error"]


def test_the_mistake_is_reported_as_shown():
    assert re.search(r"```text\n(.*?)```", PAGE, re.S)[1] in run(COMMANDS["typo.contract"]).stderr


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("spot[1] - spot[2]", -20),
        ("min(spot / initial)", 0.8),
        ("sum(weights * spot)", 90),
        ("max(spot - strike, 0)", 15),
        ("sum(1 if spot > initial else 0)", 1),
    ],
)
def test_a_formula_on_lists_gives_what_its_row_says(expression, value):
    assert f"| `{expression}` |" in PAGE
    Path("market.csv").write_text("underlying,spot,vol\nA,80,0\nB,100,0\n")
    Path("list.contract").write_text(f"on expiry: pay sum({expression})")
    words = "price --contract list.contract --market market.csv --underlyings A;B --initial 100;50"
    words += " --correlation 0 --maturity 1 --rate 0 --paths 10 --format json"
    strike = ["--strike", "85"] if "strike" in expression else []
    assert result_of(run([*words.split(), *strike]))["price"] == pytest.approx(value)
