"""The module on a GPU, beside PyTorch and across a fork. Each case has a process of its own."""

import importlib.util
import os
import subprocess
import sys

import pytest

PROBE = (
    "import optmc; optmc.price(type='call', spot=1, strike=1, maturity=1, rate=0, vol=0.2, "
    "backend='cuda')"
)
# This asks the driver itself, so that a module without CUDA cannot hide a GPU.
COUNT_GPUS = """
import ctypes
driver, count = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
assert driver.cuInit(0) == driver.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value > 0
"""

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")


def attempt(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


@pytest.fixture(scope="module", autouse=True)
def gpu():
    """Under OPTMC_TEST_BACKEND=cuda, a GPU that the module cannot use is a failure."""
    if attempt(COUNT_GPUS).returncode != 0:
        pytest.skip("no GPU is present")
    probe = attempt(PROBE)
    if probe.returncode != 0 and os.environ.get("OPTMC_TEST_BACKEND") != "cuda":
        pytest.skip(probe.stderr.splitlines()[-1])
    assert probe.returncode == 0, probe.stderr


@needs_torch
@pytest.mark.parametrize("first", ["torch", "optmc"])
def test_pytorch_and_the_module_share_a_process(script, first):
    script(f"""
        job = dict(CALL, quantity=-1, paths=2e8, backend="cuda")
        if {first!r} == "optmc":
            optmc.price(**job)
        import torch
        last = torch.cuda.device_count() - 1
        torch.cuda.set_device(last)
        ones = torch.ones(2048, 2048, device="cuda")
        for _ in range(3):
            product = ones @ ones  # still running while we price
            result = optmc.price(**job, gpus=[0])
            assert (result.digest, result.run.backend) == ("df6aded63c738c8c", "cuda")
            assert torch.cuda.current_device() == last
            assert (product == 2048).all()
        assert result.run.startup_seconds < result.run.seconds  # the context was kept
    """)


def test_the_calling_thread_keeps_its_context_or_its_lack_of_one(script):
    script("""
        import ctypes
        driver = ctypes.CDLL("libcuda.so.1")
        def current():
            context = ctypes.c_void_p()
            assert driver.cuCtxGetCurrent(ctypes.byref(context)) == 0
            return context.value
        digest = optmc.price(**CALL, backend="cuda").digest
        assert current() is None

        own = ctypes.c_void_p()
        assert driver.cuCtxCreate_v2(ctypes.byref(own), 0, 0) == 0
        assert optmc.price(**CALL, backend="cuda").digest == digest
        optmc.price(**CALL, paths=1e9, backend="cuda")  # for which the buffers grow
        optmc.risk({"strike": [90]}, **CALL | {"strike": None}, factor_vol=0.2, backend="cuda")
        assert current() == own.value

        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(8) as pool:
            found = pool.map(lambda _: optmc.price(**CALL, backend="cuda").digest, range(32))
            assert set(found) == {digest}
    """)


@pytest.mark.parametrize(
    "start",
    [
        "optmc.price(**CALL, backend='cuda')",
        pytest.param("import torch; torch.ones(1, device='cuda')", marks=needs_torch),
    ],
)
def test_after_a_fork_auto_takes_the_cpu_and_cuda_is_an_error(script, start):
    script(f"""
        {start}
        def work():
            # In single precision auto takes any GPU that is usable.
            with warnings.catch_warnings(record=True) as given:
                assert optmc.price(**CALL, precision="single").run.backend == "cpu"
            assert all("the CPU did the work" in str(one.message) for one in given)
            raises(optmc.RunError, "forked", lambda: optmc.price(**CALL, backend="cuda"))
        assert in_child(work)
        assert optmc.price(**CALL, precision="single").run.backend == "cuda"
    """)


def test_a_child_of_a_parent_that_kept_to_the_cpu_can_use_the_gpu(script):
    script("""
        optmc.price(**CALL, paths=1000)
        assert in_child(lambda: optmc.price(**CALL, backend="cuda"))
    """)
