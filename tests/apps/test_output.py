"""The table, JSON and CSV, and the places that they are written to."""

import csv
import io
import json
import os
import random
import re
import resource

import pytest
from program import ENDLESS, error_of, job, price, result_of, run, running


def table(**changes):
    done = run(job(format=None, **changes))
    assert done.returncode == 0, done.stderr
    return done.stdout


def prose(text):
    return " ".join(text.split())


def csv_row(**changes):
    [row] = csv.DictReader(io.StringIO(run(job(format="csv", **changes)).stdout))
    return row


def test_json_has_the_documented_keys():
    result = price(confidence="99%,95%")
    assert list(result) == [
        *("price", "std_error", "price_interval", "closed_form", "z_score", "paths", "complete"),
        *("payoff", "loss", "tails", "digest", "full_digest", "warnings", "method"),
        *("input", "run"),
    ]
    assert list(result["payoff"]) == ["min", "max", "mean", "stdev"]
    assert list(result["loss"]) == ["min", "max", "mean"]
    assert [tail["confidence"] for tail in result["tails"]] == [0.99, 0.95]
    assert list(result["tails"][0]) == ["confidence", "var", "var_interval", "es", "es_std_error"]
    assert re.fullmatch("[0-9a-f]{16}", result["digest"])
    assert set(result["run"]) >= {
        *("version", "backend", "isa", "threads", "ranks", "gpus", "seconds", "startup_seconds"),
        *("paths_per_second", "rank_seconds", "retries"),
    }
    assert price(confidence="none")["tails"] == []


def test_csv_has_the_same_bits_as_json():
    changes = {"quantity": -3, "multiplier": 100, "confidence": "0.975", "greeks": True}
    row, result = csv_row(**changes), price(**changes)
    assert float(row["price"]) == result["price"]
    assert float(row["position_value"]) == -300 * result["price"]
    assert float(row["var_97.5"]) == result["tails"][0]["var"]
    assert float(row["delta_std_error"]) == result["greeks"]["delta"]["std_error"]
    assert (row["digest"], row["complete"]) == (result["digest"], "true")
    assert row["full_digest"] == result["full_digest"]
    assert ",".join(row).endswith(",full_digest,rate,forward,vol,cash_delta,cash_gamma,method")


def test_a_label_stays_text_in_every_format():
    label = '=cmd|"x",\x1b[2J Z\u00fcrich'
    assert price(id=label)["input"]["id"] == label
    assert csv_row(id=label)["id"] == "'" + label.replace("\x1b", r"\x1b")
    assert "\x1b" not in table(id=label, underlying=label)
    assert price(id=os.fsdecode(b"Z\xfcrich"))["input"]["id"] == "Z\ufffdrich"


def test_the_table_says_what_the_loss_is_and_draws_it():
    text = table(quantity=-1, paths="100k")
    assert "payoff that you owe, less the premium" in prose(text)
    assert "first 65,536 paths" in text
    assert "tie" not in text
    shares = [float(share) for share in re.findall(r"([\d.]+)%  #", text)]
    assert sum(shares) == pytest.approx(100, abs=0.05 * len(shares))
    assert len(text.splitlines()) <= 28


def test_the_table_explains_a_quantile_on_a_tie():
    assert "VaR and shortfall both equal the premium" in prose(table())
    assert "VaR is a gain of the whole premium" in prose(table(quantity=-1, strike=150))


def test_the_table_shows_greeks_with_their_closed_forms():
    assert re.search(r"Closed form +0.636831 +0.018762 +37.524 ", table(greeks=True))


def test_any_table_fits_the_screen_and_rounds_the_price_to_its_error():
    chance = random.Random(1)
    for _ in range(25):
        spot = float(f"{10 ** chance.uniform(-4, 7):.4g}")
        changes = {
            "type": chance.choice(["call", "put"]),
            "spot": spot,
            "strike": f"{spot * chance.uniform(0.9, 1.1):.4g}",
            "quantity": chance.choice([-1000, -1, 1, 25]),
            "paths": chance.choice([100, 1000, 30_000]),
            "greeks": chance.choice([None, True]),
        }
        text, result = table(**changes), price(**changes)
        assert max(map(len, text.splitlines())) <= 80, text
        assert len(text.partition("Warning: ")[0].splitlines()) <= 36, text
        value, error = re.search(
            r"Price per unit +(\S+) \+/- (\S+)", text.replace(",", "")
        ).groups()
        assert float(error) == float(f"{result['std_error']:.1e}"), text
        assert abs(float(value) - result["price"]) <= 0.05 * float(error), text
        assert len(value.split("e")[0].replace(".", "").strip("0")) <= 5, text


@pytest.mark.parametrize("changes", [{"paths": 1}, {"vol": 0}, {"strike": 900}, {"quantity": 0}])
def test_a_table_with_nothing_to_draw_has_no_histogram(changes):
    text = table(**changes)
    assert "Price per unit" in text
    assert not re.search("#|nan|inf", text)


def test_the_table_never_shows_a_bare_zero_for_a_price_too_small_to_see():
    assert re.search("Price per unit +0, as no path paid", table(strike=300))


def test_quiet_moves_warnings_into_the_table_and_verbose_adds_phases():
    quiet = run(job(vol=2.5, quiet=True, format=None))
    assert quiet.stderr == ""
    assert "Warning: vol 2.5 means 250%" in quiet.stdout
    assert run(job()).stderr == ""
    assert "simulation" in run(job(verbose=True)).stderr


@pytest.mark.parametrize(
    ("name", "given", "start"),
    [
        ("a.json", None, "{"),
        ("a.CSV", None, "id,"),
        ("a.txt", None, "Long"),
        ("a.csv", "json", "{"),
    ],
)
def test_the_extension_sets_the_format_unless_it_is_given(tmp_path, name, given, start):
    done = run(job(format=given, output=name), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / name).read_text().startswith(start)
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["absent/a.json", ".", "a/", "", "/proc/a.json", "a" * 300])
def test_an_unwritable_output_is_refused_before_any_simulation(tmp_path, name):
    assert "--output: " in error_of(run(job(paths=ENDLESS, output=name), cwd=tmp_path))


@pytest.mark.parametrize("name", ["run.prev", "run.bad", "run.lock"])
def test_a_checkpoints_side_files_may_not_replace_an_input(tmp_path, name):
    (tmp_path / name).write_text("seed = 2\n")
    message = error_of(run(job(config=name, checkpoint="run"), cwd=tmp_path))
    assert f"checkpoint: '{name}' is also the config file" in message
    assert (tmp_path / name).read_text() == "seed = 2\n"


def test_the_output_may_not_replace_the_config_or_the_checkpoint(tmp_path):
    (tmp_path / "a").write_text("seed = 2")
    assert "config" in error_of(run(job(config="a", output="./a"), cwd=tmp_path))
    assert "checkpoint" in error_of(run(job(checkpoint="b", output="./b"), cwd=tmp_path))


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to("target")
    assert run(job(output=link)).returncode == 0
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert json.loads(target.read_text())["complete"]


def test_dev_stdout_appends_to_the_log_that_it_leads_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        assert run(job(output="/dev/stdout"), stdout=stream).returncode == 0
    assert log.read_text().startswith("earlier\n{")


def test_a_fifo_is_written_and_not_replaced(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    assert run(job(output=fifo)).returncode == 0
    with os.fdopen(reader) as stream:
        assert json.load(stream)["complete"]
    assert fifo.is_fifo()


def test_a_result_is_not_lost_when_its_write_fails():
    done = run(job(output="/dev/full"))
    assert result_of(done, code=1)["complete"]
    assert "No space left" in done.stderr
    with open("/dev/full", "w") as full:
        done = run(job(), stdout=full)
    assert "standard output" in error_of(done, code=1)
    assert '"digest"' in done.stderr


def test_a_write_that_fails_half_way_leaves_the_old_file(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (tmp_path / "a.json").write_text("old")
    done = run(job(output="a.json"), cwd=tmp_path, preexec_fn=limit_file_size)
    assert result_of(done, code=1)["complete"]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_killed_run_leaves_no_output(tmp_path):
    with running(job(paths=ENDLESS, output="a.json"), cwd=tmp_path) as started:
        assert "paths/s" in started.process.stderr.readline()
    assert not list(tmp_path.iterdir())


def test_a_closed_standard_output_is_a_failure():
    assert "standard output" in error_of(run(job(), preexec_fn=lambda: os.close(1)), code=1)
    reader, writer = os.pipe()
    os.close(reader)
    done = run(job(), stdout=writer)
    os.close(writer)
    assert "Broken pipe" in error_of(done, code=1)
