"""Holds today's program to each release's recorded answers. README.md says how they were made."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from recording import SURVEYS, answer_of, columns_of, digests_of, figures_of, flags_of, keys_of

PROGRAM = Path(os.environ["OPTMC"]).resolve()
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/jobs.tsv"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def names(release):
    recorded = json.loads((release / "names.json").read_text())
    return {kind: {k: v.split() for k, v in found.items()} for kind, found in recorded.items()}


@pytest.fixture(scope="module")
def jobs(release):
    return [line.split("\t") for line in (release / "jobs.tsv").read_text().splitlines()]


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def answers(request, release, jobs):
    devices = dict(answer_of(PROGRAM, release, "devices"))
    if request.param == "cuda" and devices["why_no_gpu"]:
        pytest.skip("no GPU: " + devices["why_no_gpu"])
    asked = [f"{words} --backend {request.param}" for _, _, words in jobs]
    with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        return list(pool.map(lambda words: answer_of(PROGRAM, release, words), asked))


def test_every_job_has_its_digests_and_its_figures(release, names, jobs, answers):
    assert len(jobs) >= 300
    changed = {}
    for line, ((figures, digests, words), answer) in enumerate(zip(jobs, answers, strict=True), 1):
        if digests_of(answer) != digests:
            changed[line] = "digests"
        elif figures_of(answer, set(names["keys"][words.split()[0]])) != figures:
            changed[line] = "figures"
    rows = [row.split("\t") for row in (release / "corrected.tsv").read_text().splitlines()[1:]]
    assert changed == {int(line): what for line, what, _ in rows}


def test_a_corrected_job_that_the_release_began_finishes_as_it_began(release, names, tmp_path):
    rows = [row.split("\t") for row in (release / "checkpoints.tsv").read_text().splitlines()[1:]]
    assert rows
    for file, correction, figures, digests, words in rows:
        keys = set(names["keys"][words.split()[0]])
        saved = shutil.copy(release.parents[1] / "data/checkpoints" / file, tmp_path)
        resumed = answer_of(PROGRAM, release, f"{words} --checkpoint {saved}")
        assert dict(resumed)["run.resumed_paths"] > 0
        assert (figures_of(resumed, keys), digests_of(resumed)) == (figures, digests), file
        lacking = [text for key, text in resumed if key == "warnings[]" and "as it began" in text]
        assert any(correction in text for text in lacking), file
        assert figures_of(answer_of(PROGRAM, release, words), keys) != figures, file


def test_every_json_key_is_still_written(release, names, jobs, answers):
    written = {command: set() for command in names["keys"]}
    for (_, _, words), answer in zip(jobs, answers, strict=True):
        written[words.split()[0]].update(keys_of(answer))
    for words in SURVEYS:
        written[words.split()[0]].update(keys_of(answer_of(PROGRAM, release, words)))
    for command, keys in names["keys"].items():
        assert [key for key in keys if key not in written[command]] == [], command


def test_every_csv_column_is_in_its_place(release, names):
    for words, columns in names["columns"].items():
        assert columns_of(PROGRAM, release, words)[: len(columns)] == columns, words


def test_every_flag_is_still_offered(release, names):
    for command, flags in names["flags"].items():
        assert flags
        assert set(flags) - set(flags_of(PROGRAM, release, command)) == set(), command
