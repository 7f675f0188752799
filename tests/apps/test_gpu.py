"""The GPU gives the CPU's bits, however it is launched."""

import pytest
from program import BASE_PRICE, ENDLESS, error_of, flags, job, numbers_of, price, result_of, run

pytestmark = pytest.mark.gpu

WORK = {"paths": "3,000,017", "quantity": -1, "confidence": "0.95,0.99"}


@pytest.mark.parametrize("generator", ["mt19937", "philox"])
@pytest.mark.parametrize("changes", [{}, {"steps": 7, "type": "put", "greeks": True}])
def test_the_gpu_gives_the_bits_of_the_cpu(generator, changes):
    on_gpu = price(backend="cuda", generator=generator, **WORK, **changes)
    on_cpu = price(backend="cpu", generator=generator, **WORK, **changes)
    assert (on_gpu["run"]["backend"], on_gpu["run"]["retries"]) == ("cuda", 0)
    assert numbers_of(on_gpu) == numbers_of(on_cpu)


@pytest.mark.parametrize(
    "hardware",
    [
        {"gpus": "0,0"},
        {"block_size": 32, "grid_size": 1},
        {"block_size": 96, "grid_size": 7},
        {"block_size": 256, "grid_size": 5000},
        {"verify": True},
        {"ranks": 2},
        {"ranks": 3, "gpus": "0,0"},
    ],
    ids=str,
)
def test_no_way_of_using_the_gpu_changes_a_bit(hardware):
    on_gpu = price(backend="cuda", **WORK, **hardware)
    assert numbers_of(on_gpu) == numbers_of(price(backend="cpu", **WORK))


def test_what_the_gpu_cannot_do_is_refused_with_its_limit(devices):
    limit = devices["gpus"][0]["max_block_size"]
    message = error_of(run(job(backend="cuda", block_size=limit + 32)))
    assert "--block-size" in message
    assert str(limit) in message.replace(",", "")
    assert "--gpus" in error_of(run(job(backend="cuda", gpus=len(devices["gpus"]))))


def test_a_large_book_names_the_gpu_though_its_last_rows_need_none(tmp_path):
    book = tmp_path / "book.csv"
    book.write_text("strike,vol\n" + "100,0.2\n" * 65_536 + "100,0\n")
    terms = flags(type="call", spot=100, maturity=1, rate=0.05, paths=2e7, format="json")
    assert result_of(run(["batch", str(book), *terms]))["run"]["backend"] == "cuda"


def test_more_paths_than_32_bits_can_count():
    result = price(backend="cuda", paths="5e9")
    assert result["paths"] == 5_000_000_000
    assert result["std_error"] == pytest.approx(0.000208, abs=5e-7)
    assert abs(result["price"] - BASE_PRICE) < 4 * result["std_error"]


def test_a_checkpoint_goes_from_gpu_to_cpu_and_back(tmp_path):
    speed = result_of(run(job(backend="cuda", paths=ENDLESS, time_limit=0.5)), code=3)
    work = WORK | {"paths": 4 * speed["paths"]}
    paths = 0
    for backend in ["cuda", "cpu"]:
        done = run(job(backend=backend, checkpoint=tmp_path / "run", time_limit=0.01, **work))
        part = result_of(done, code=3)
        assert part["paths"] > part["run"]["resumed_paths"] == paths
        paths = part["paths"]
    resumed = price(backend="cuda", checkpoint=tmp_path / "run", **work)
    assert resumed["run"]["resumed_paths"] == paths
    assert numbers_of(resumed) == numbers_of(price(backend="cuda", **work))


def test_curands_own_twister_prices_and_repeats(tmp_path):
    result = price(generator="curand-mt19937", **WORK)
    assert abs(result["price"] - BASE_PRICE) < 4 * result["std_error"]
    assert result["digest"] == price(generator="curand-mt19937", **WORK)["digest"]
    assert result["digest"] != price(generator="mt19937", **WORK)["digest"]
    refused = run(job(generator="curand-mt19937", checkpoint=tmp_path / "run"))
    assert "curand-mt19937" in error_of(refused)


def test_bench_names_the_fastest_launch_shape():
    sweep = flags(paths="1e7", backend="cpu,cuda", threads=2, block_size="64,128", format="json")
    on_cpu, *on_gpu = result_of(run(["bench", *sweep]))["results"]
    assert [row["block_size"] for row in on_gpu] == [64, 128]
    assert all(row["digest"] == on_cpu["digest"] and row["gpu_event_seconds"] for row in on_gpu)
    assert min(on_gpu, key=lambda row: row["warm_median_seconds"])["fastest_shape"]
