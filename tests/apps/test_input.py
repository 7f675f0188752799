"""Flags, config files and help: bad input gets one message, before any simulation."""

import re
import shlex

import pytest
from program import BASE, ENDLESS, error_of, flags, job, numbers_of, price, result_of, run

COMMANDS = ["price", "risk", "implied", "calibrate", "devices", "bench", "check"]


@pytest.mark.parametrize(
    ("changes", "parts"),
    [
        ({"spot": -3}, ["--spot", "-3", "above 0"]),
        ({"strike": "nan"}, ["--strike", "nan", "0 or more"]),
        ({"rate": "inf"}, ["--rate", "inf", "5%"]),
        ({"vol": -0.2}, ["--vol", "-0.2", "0 or more"]),
        ({"vol": 20}, ["--vol", "20%", "0.2", "--vol-unit"]),
        ({"rate": 5}, ["--rate", "5%", "0.05", "--rate-unit"]),
        ({"vol": None}, ["--vol", "missing"]),
        ({"paths": -1}, ["--paths", "-1", "1 to 1e15"]),
        ({"paths": 0}, ["--paths", "0", "1 to 1e15"]),
        ({"paths": "2e15"}, ["--paths", "2e15", "1 to 1e15"]),
        ({"seed": 2**64}, ["--seed", str(2**64), str(2**64 - 1)]),
        ({"steps": 100_001}, ["--steps", "100001", "100,000"]),
        ({"threads": 0}, ["--threads", "0", "from 1"]),
        ({"confidence": "1"}, ["--confidence", "'1'", "between 0 and 1"]),
        ({"confidence": ".1,.2,.3,.4,.5,.6,.7,.8,.9"}, ["--confidence", "at most 8"]),
        ({"exercise": "asian"}, ["--exercise", "asian", "european, american or bermudan"]),
        ({"exercise": "bermudan"}, ["--steps", "a bermudan may be exercised"]),
        ({"upper_bound": True}, ["--upper-bound", "would not be used"]),
        ({"exercise": "american", "training_paths": 1000}, ["--training-paths", "1,024"]),
        ({"method": "historical"}, ["--method", "monte-carlo or formula"]),
        ({"model": "black"}, ["--model", "'black'", "black76"]),
        ({"model": "black76", "foreign_rate": "1%"}, ["--foreign-rate", "1%", "black76"]),
        ({"days": 30}, ["--days", "maturity"]),
        ({"maturity": None, "expiry": "2027-06-18"}, ["--valuation-date", "missing"]),
        ({"format": "xml"}, ["--format", "xml", "table, json or csv"]),
        ({"quiet": True, "verbose": True}, ["--verbose", "quiet"]),
        ({"generator": "curand-mt19937", "backend": "cpu"}, ["--", "curand-mt19937"]),
        ({"type": "\x1b[2J"}, ["--type", r"\x1b[2J"]),
    ],
)
def test_a_bad_value_is_named_with_what_is_allowed(changes, parts):
    done = run(job(**{"paths": ENDLESS} | changes))
    assert done.stderr == error_of(done) + "\n"
    for part in parts:
        assert part in done.stderr


@pytest.mark.parametrize(
    ("words", "part"),
    [
        (["--stirke", "90"], "'--stirke' is not a flag of 'optmc price': did you mean --strike?"),
        (["--foreign_rate=1%"], "did you mean --foreign-rate?"),
        (["--div", "1%"], "did you mean --dividend?"),
        (["-seed", "2"], "did you mean --seed?"),
        (["\u2014seed", "2"], "did you mean --seed?"),
        (["--stratified"], "'--stratified' is not a flag"),
        (["--repeats", "2"], "'--repeats' is not a flag"),
        (["--spot", "90"], "--spot: given twice, as '100' and as '90'"),
        (["--seed"], "--seed: no value"),
        (["--seed="], "--seed: no value"),
        (["--id", "--greeks"], "--id: no value"),
        (["--greeks", "yes"], "'yes' belongs to no flag"),
        (["--seed", "1", "-2"], "'-2' belongs to no flag"),
        ([""], "'' belongs to no flag"),
        (["--=1"], "is not a flag"),
    ],
)
def test_no_word_is_guessed_or_dropped(words, part):
    assert part in error_of(run(job(paths=ENDLESS) + words))


def test_a_missing_or_misspelt_command_is_refused():
    assert "did you mean price?" in error_of(run(["prcie"]))
    assert "--help" in error_of(run([]))


def test_cuda_without_a_gpu_is_an_error_and_not_a_cpu_run():
    done = run(job(backend="cuda"), env={"CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode in (1, 2)
    assert "cuda" in error_of(done, done.returncode).lower()


def test_a_config_file_gives_what_its_flags_give_and_flags_win(tmp_path):
    config = tmp_path / "job.ini"
    lines = [f"{name} = {value}" for name, value in BASE.items()]
    config.write_text("\n".join(["# a call", *lines, "paths = 1k", "greeks = on", "format = json"]))
    plain = ["price", "--config", str(config)]
    assert numbers_of(result_of(run(plain))) == numbers_of(price(greeks=True))
    overridden = result_of(run([*plain, "--spot=90", "--days", "73", "--greeks=false"]))
    assert numbers_of(overridden) == numbers_of(price(spot=90, maturity=None, days=73))


def test_a_fault_in_a_config_file_is_named_with_its_line(tmp_path):
    config = tmp_path / "job.ini"
    config.write_text("# a call\nvol = 20\n")
    assert f"{config}, line 2: vol: 20 means" in error_of(run(job(vol=None, config=config)))


@pytest.mark.parametrize("name", ["absent.ini", ".", "/dev/zero", ""])
def test_a_config_that_cannot_be_read_is_refused(tmp_path, name):
    assert f"--config: '{name}'" in error_of(run(job(config=name), cwd=tmp_path)).replace(
        "cannot read ", ""
    )


def test_the_input_of_a_result_gives_that_result_again():
    result = price(type="put", dividend="1.3%", steps=3, quantity=-2.5, seed=2**60, greeks=True)
    fields = result["input"] | {"confidence": ",".join(map(str, result["input"]["confidence"]))}
    again = result_of(run(["price", *flags(format="json", **fields)]))
    assert numbers_of(again) == numbers_of(result)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_that_fits_the_screen(name):
    done = run([name, "--help"])
    assert (done.returncode, done.stderr) == (0, "")
    assert f"Example:\n  optmc {name}" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert f"\n  {name} " in run(["--help"]).stdout


def test_the_example_in_the_help_is_the_written_call():
    example = re.search(r"Example:\n(.*?)\n\n", run(["price", "-h"]).stdout, re.DOTALL)[1]
    words = shlex.split(example.replace("\\\n", "").replace("2e8", "1000"))[1:]
    assert result_of(run([*words, "--format", "json"]))["digest"] == price(quantity=-1)["digest"]


def test_the_reference_names_every_flag(request):
    docs = request.path.parents[2] / "docs"
    reference = "".join(page.read_text() for page in docs.glob("*.md"))
    for name in COMMANDS:
        for flag in re.findall(r"^  (--[a-z-]+)", run([name, "--help"]).stdout, re.MULTILINE):
            assert f"`{flag}" in reference


def test_the_version_says_what_was_built_in():
    lines = run(["--version"]).stdout.splitlines()
    assert lines[0] == "optmc " + price()["run"]["version"]
    assert {"commit", "CUDA", "MPI"} <= {line.split()[0] for line in lines}
