"""The module as a guest: threads, Ctrl-C, fork, memory and MPI."""

import importlib.util
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import optmc

CALL = dict(type="call", spot=100, strike=100, maturity=1, rate=0.05, vol=0.2)
HOLD_THE_ENGINE = """
        holding, done = threading.Event(), threading.Event()
        def hold(progress):
            holding.set()
            return not done.is_set()
        warnings.simplefilter("ignore", optmc.OptmcWarning)
        holder = threading.Thread(
            target=lambda: optmc.price(**CALL, paths=1e15, threads=2, on_progress=hold), daemon=True
        )
        holder.start()
        holding.wait()
"""


def test_eight_threads_get_the_serial_results():
    def digest(seed):
        return optmc.price(**CALL, paths=100_000, seed=seed).digest

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(digest, range(32))) == list(map(digest, range(32)))


def test_progress_stops_a_run_at_a_prefix_and_its_exception_is_raised():
    seen = []
    with pytest.warns(optmc.OptmcWarning, match="partial"):
        result = optmc.price(
            **CALL, paths=1e15, on_progress=lambda now: seen.append(now) if not seen else False
        )
    assert not result.complete
    assert 0 < seen[0].paths < result.paths
    assert seen[0].price == pytest.approx(10.4506, abs=6 * seen[0].std_error)
    assert result.digest == optmc.price(**CALL, paths=result.paths).digest
    with pytest.raises(ZeroDivisionError):
        optmc.price(**CALL, paths=1e15, on_progress=lambda _: 1 / 0)
    with pytest.raises(optmc.RunError, match="from within"):
        optmc.price(**CALL, paths=1e15, on_progress=lambda _: optmc.price(**CALL))


def test_the_gil_is_released_and_ctrl_c_saves_the_checkpoint(script, tmp_path):
    # The watcher can run only while the GIL is free: there is no callback, and no end to the run.
    script(f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        checkpoint = {str(tmp_path / "run.ckpt")!r}
        def watch():
            while not os.path.exists(checkpoint):
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=watch).start()
        job = dict(CALL, paths=1e12, checkpoint=checkpoint, checkpoint_every=0)
        raises(KeyboardInterrupt, "", lambda: optmc.price(**job))
        warnings.simplefilter("ignore")
        assert optmc.price(**job, time_limit=0.01).run["resumed_paths"] > 0
    """)


def test_ctrl_c_ends_the_wait_for_another_threads_run(script):
    script(f"""{HOLD_THE_ENGINE}
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        raises(KeyboardInterrupt, "", lambda: optmc.price(**CALL))
        assert holder.is_alive()
        done.set()
        assert optmc.price(**CALL).complete
    """)


def test_a_child_forked_during_another_threads_run_can_price(script):
    script(f"""
        digest = optmc.price(**CALL, threads=2).digest
        {HOLD_THE_ENGINE}
        def work():
            assert optmc.price(**CALL, threads=2).digest == digest
        assert in_child(work)
    """)


def test_python_can_end_while_a_daemon_thread_prices(script):
    script(f"""{HOLD_THE_ENGINE}
        class SlowToGo:  # so that the run asks for the GIL during the shutdown
            def __del__(self, sleep=time.sleep):
                sleep(1)
        sys.slow = SlowToGo()
    """)


def test_results_and_errors_come_back_from_a_pool_of_processes(script):
    script("""
        import multiprocessing
        def job(vol):
            return optmc.price(**CALL | {"vol": vol}, threads=2)
        here = job(0.3)
        warnings.simplefilter("ignore", DeprecationWarning)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.apply(job, [0.3]).tails == here.tails
            raises(optmc.InputError, "vol", lambda: pool.apply(job, [-1]))
    """)


def test_import_and_calls_leave_the_process_alone_and_leak_nothing(script):
    script("""
        import ctypes, gc, locale
        assert not {"numpy", "pandas", "matplotlib", "mpi4py"} & set(sys.modules)
        class Heap(ctypes.Structure):
            _fields_ = [("sizes", ctypes.c_size_t * 10)]
        mallinfo = ctypes.CDLL(None).mallinfo2
        mallinfo.restype = Heap
        def held_after(calls):
            for seed in range(calls):
                optmc.price(**CALL, paths=10, seed=seed, confidence="none").price
                raises(ValueError, "spot", lambda: optmc.price(**CALL | {"spot": -1}))
            gc.collect()
            return mallinfo().sizes[7], sys.getallocatedblocks()
        warnings.simplefilter("ignore")
        warm, later = held_after(200), held_after(2000)
        assert later[0] - warm[0] < 8000 and later[1] - warm[1] < 500, (warm, later)
        maps = open("/proc/self/maps").read()
        assert not any(name in maps for name in ("libmpi", "libfmt", "libcudart", "libcuda."))
    """)


@pytest.mark.skipif(
    not (shutil.which("mpirun") and importlib.util.find_spec("mpi4py")), reason="needs mpi4py"
)
def test_ranks_of_a_communicator_share_a_job_and_its_errors(script):
    launcher = ["mpirun", "-np", "3", "--oversubscribe"]
    launcher += ["--allow-run-as-root"] if os.geteuid() == 0 else []
    script(
        """
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        signal.signal(signal.SIGINT, signal.default_int_handler)
        warnings.simplefilter("ignore")
        book = {"strike": [90, 110]}
        terms = dict(CALL, strike=None, paths=100_000)
        for call in (
            lambda **more: optmc.price(**CALL, **more),
            lambda **more: optmc.batch(book, **terms, **more),
            lambda **more: optmc.risk(book, **terms, factor_vol=0.2, **more),
        ):
            shared, alone = call(comm=world).to_dict(), call().to_dict()
            assert (shared.pop("run")["ranks"], alone.pop("run")["ranks"]) == (3, 1)
            del shared["warnings"], alone["warnings"]
            assert shared == alone

        part = world.Split(world.rank % 2)
        assert optmc.price(**CALL, seed=world.rank % 2, comm=part).run.ranks == part.size
        part.Free()

        bad = CALL | {"spot": -1 if world.rank == 2 else 100}
        raises(ValueError, "on rank 2", lambda: optmc.price(**bad, comm=world))
        bad = CALL | {"seed": [1, 2] if world.rank == 1 else 1}
        raises(ValueError, "seed: a list", lambda: optmc.price(**bad, comm=world))
        other = {"strike": [90, 110 + world.rank]}
        raises(ValueError, "not rank 0's", lambda: optmc.batch(other, **terms, comm=world))

        endless = lambda: optmc.price(**CALL, paths=1e15, comm=world)
        if world.rank == 1:
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
            raises(KeyboardInterrupt, "", endless)
        else:
            assert endless().run.ending == "cancelled"
        """,
        launcher,
    )
