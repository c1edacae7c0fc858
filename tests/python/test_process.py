"""How the module lives in a process: importing, threads, signals, forks and memory."""

import contextlib
import gc
import multiprocessing
import signal
import subprocess
import sys
import threading
from pathlib import Path

import anyn
import numpy as np
import pytest
from samples import Lender, OldLender, slow

# Hours of work, in 1 MiB: the rows overlap, so that none repeats another.
ENDLESS = np.lib.stride_tricks.sliding_window_view(np.arange(2**21, dtype=np.float32), 2**20)
ZEROS = np.zeros((3000, 3000), np.uint8)
LONG_WORK = {
    "primes": lambda: anyn.count_primes(10**18, device="cpu"),
    "sum": lambda: anyn.sum(ENDLESS),
    "axis": lambda: anyn.max(ENDLESS, axis=1),
    "one line": lambda: anyn.sum(ENDLESS, keepdims=True),
    "compare": lambda: anyn.count_unequal(ENDLESS, ENDLESS),
    "find": lambda: anyn.find_map(ZEROS[:1500, :1500], ZEROS, "sad", device="cpu"),
    "histogram": lambda: anyn.histogram(ENDLESS, [0, 1]),
}


def test_import_loads_nothing_heavy():
    program = "import sys, anyn; print(*sys.modules, open('/proc/self/maps').read())"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", program], text=True)
    assert not {"numpy", "typing", "re", "dataclasses"} & set(loaded.split())
    assert "libcuda" not in loaded


@pytest.mark.parametrize(
    "name", [name if name == "primes" else pytest.param(name, marks=slow) for name in LONG_WORK]
)
def test_long_work_lets_other_threads_run_and_hears_ctrl_c(name):
    main = threading.get_ident()
    timer = threading.Timer(0.05, signal.pthread_kill, (main, signal.SIGINT))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        LONG_WORK[name]()
    signal.signal(signal.SIGINT, earlier)
    assert anyn.count_primes(100) == 25


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fork_after_a_threaded_call():
    x = np.ones(2**20, np.float32)
    assert anyn.sum(x) == 2**20
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(anyn.sum, [x, 2 * x]) == [2**20, 2**21]


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


@slow
def test_a_million_calls_leak_nothing():
    x, y, out = np.arange(6.0).reshape(2, 3), np.ones((2, 3)), np.zeros(3)
    huge, strings = np.full(3, 2**63, np.uint64), np.zeros(1, "S1")

    def work(rounds):
        for _ in range(rounds):
            for _ in range(980):
                anyn.argmax(x)
            anyn.sum(Lender(x)), anyn.sum(OldLender(x)), anyn.sum(huge), anyn.stats(x)
            anyn.sum(x, 0, out=out), anyn.max(x, 1), anyn.histogram(x, 2), anyn.compare(x, y)
            anyn.count_unequal(x, y), anyn.assert_close(x, x), anyn.axpy(2, x, y)
            anyn.fill(out, 1), anyn.iota(out), anyn.is_prime(huge), anyn.plan(9, arch=90)
            anyn.RunningStats().add(x).add(y.T).result(), anyn.assert_close(1j, 1e-9 + 1j)
            anyn.RunningComparison().add(x, y).add(x.T, y.T).result(), anyn.max(x.T, threads=1)
            for bad in strings, x[:0], x * 1j, None, Lender(x * 1j):
                with contextlib.suppress(TypeError, ValueError):
                    anyn.max(bad)

    def census():
        gc.collect()
        watched = x, y, out, huge, strings, anyn._core.View
        return [*map(sys.getrefcount, watched)], sys.getallocatedblocks(), resident_bytes()

    work(20)
    references, blocks, resident = census()
    work(1000)
    later = census()
    assert later[0] == references
    assert later[1] - blocks < 500  # one object a round would be 1000
    assert later[2] - resident < 1 << 20
