"""The ratios of the comparison with the peers, and its CSV files."""

from dataclasses import asdict
from pathlib import Path

import pytest
from compare_report import CORE, GPU, Timing, leads, ratio_to_optmc
from harness import StepError
from tables import duration, read_csv, scientific, write_csv


def timing(name: str, seconds: float, device: str = CORE, precision: str = "double") -> Timing:
    program, _, variant = name.partition(" ")
    statistics = "mean" if variant.endswith("-mean") else "all"
    return Timing(
        device, precision, program, variant, statistics, 100, 100, seconds, 10.45, None, "a, b"
    )


TIMINGS = {
    "textbook": timing("textbook textbook", 12),
    "mkl": timing("mkl mkl", 6),
    "mkl-mean": timing("mkl mkl-mean", 1.5),
    "scalar": timing("optmc scalar", 3),
    "avx2": timing("optmc avx2", 0.5),
    "avx2 single": timing("optmc avx2", 0.25, precision="single"),
    "mt19937": timing("optmc mt19937", 0.001, GPU),
    "philox": timing("optmc philox", 0.0005, GPU),
    "torch": timing("torch torch", 0.014, GPU),
}
ALL = list(TIMINGS.values())


def test_a_ratio_is_to_optmcs_default_on_the_same_device() -> None:
    assert ratio_to_optmc(TIMINGS["mkl"], ALL) == 12
    assert ratio_to_optmc(TIMINGS["torch"], ALL) == pytest.approx(14)
    assert ratio_to_optmc(TIMINGS["mkl"], ALL[:3]) is None


def test_leads_are_over_the_fastest_peers_of_the_same_precision() -> None:
    assert leads(TIMINGS["avx2"], ALL) == [3, 12, 24, None]
    assert leads(TIMINGS["avx2 single"], ALL) == [None, None, None, 2]


def test_rows_survive_a_csv_file_with_extra_columns(tmp_path: Path) -> None:
    write_csv(tmp_path / "peers.csv", [asdict(row) | {"extra": 1} for row in ALL])
    assert read_csv(tmp_path / "peers.csv", Timing) == ALL


def test_a_foreign_csv_file_is_refused_by_name(tmp_path: Path) -> None:
    write_csv(tmp_path / "peers.csv", [{"device": CORE}])
    with pytest.raises(StepError, match=r"peers\.csv.*precision"):
        read_csv(tmp_path / "peers.csv", Timing)


def test_figures_keep_their_form_when_rounding_carries() -> None:
    assert [duration(s) for s in (0.00095, 0.9996, 1500)] == ["0.95 ms", "1 s", "1500 s"]
    assert [scientific(n) for n in (2e8, 2.46e5, 9.99e6)] == ["2e8", "2.5e5", "1e7"]
