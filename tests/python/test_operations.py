"""Element-wise operations, primes, launch plans and devices."""

import math
from fractions import Fraction

import anyn
import numpy as np
import pytest
from samples import DTYPES, FLOATS, INTEGERS


def is_prime(n):
    return n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1))


def test_axpy_is_fused():
    x, y = np.random.default_rng(1).standard_normal((2, 4, 25))
    pairs = zip(x.flat, y.flat, strict=True)
    expected = [float(Fraction(0.1) * Fraction(a) + Fraction(b)) for a, b in pairs]
    assert anyn.axpy(0.1, x, y).ravel().tolist() == expected != (0.1 * x + y).ravel().tolist()
    assert anyn.axpy(0.1, x, y, out=y) is y
    assert y.ravel().tolist() == expected


@pytest.mark.parametrize("dtype", FLOATS[:4])
def test_add(dtype):
    x, y = np.random.default_rng(2).standard_normal((2, 5000)).astype(dtype)
    np.testing.assert_array_equal(anyn.add(x, y), x + y, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_fill_and_iota(dtype):
    out = np.zeros((1, 2), dtype)
    value = -0.3 if dtype in FLOATS else np.iinfo(dtype).max if dtype in INTEGERS else True
    assert anyn.fill(out, value) is out
    assert out.tobytes() == np.full(2, value, dtype).tobytes()
    assert anyn.fill(out, np.True_).astype(int).tolist() == [[1, 1]]
    assert anyn.iota(out).astype(int).tolist() == [[0, 1]]


@pytest.mark.parametrize("sign", [1, -1])
def test_fill_rounds_a_long_integer_once(sign):
    out = np.empty(1, np.float32)
    for kind, power in (int, 60), (np.int64, 60), (int, 100):
        low, step = 2**power, 2 ** (power - 23)
        for halves, nudge, steps in (1, -1, 0), (1, 0, 0), (1, 1, 1), (3, -1, 1), (3, 0, 2):
            value = sign * (low + halves * step // 2 + nudge)
            assert int(anyn.fill(out, kind(value))[0]) == sign * (low + steps * step)
    assert anyn.fill(out, np.array(sign * 2.0**60))[0] == sign * 2.0**60
    assert anyn.fill(np.empty(1), sign * (2**60 + 1))[0] == sign * 2.0**60


def test_primes():
    expected = list(filter(is_prime, range(1010)))
    assert anyn.primes(1009).tolist() == expected
    assert anyn.count_primes(1009) == len(expected)
    assert anyn.primes(3, 10**15, limit=4).tolist() == [3, 5, 7, 11]
    assert anyn.primes(10, 20, limit=9, like=np.empty(0)).tolist() == [11, 13, 17, 19]
    assert [anyn.primes(2, hi).tolist() for hi in (3, 5, 7)] == [expected[:n] for n in (2, 3, 4)]
    assert len(anyn.primes(2**18)) == 23_000
    assert anyn.primes(24, 28).tolist() == []
    assert anyn.primes(2**64 - 60, 2**64 - 1).tolist() == [2**64 - 59]
    assert anyn.count_primes(0, math.factorial(10)) == 258_689


@pytest.mark.parametrize("like", [None, np.empty(0)])
@pytest.mark.parametrize("room", [0, 24, 25, 26, 1000])
def test_a_list_is_whole_whatever_room_was_expected(monkeypatch, like, room):
    monkeypatch.setattr(anyn._primes, "ample_room", lambda _lo, _hi: room)
    expected = list(filter(is_prime, range(100)))
    for limit in None, 0, 24, 25, 26, 10**30:
        assert anyn.primes(100, limit=limit, like=like).tolist() == expected[:limit]


def test_a_list_shows_no_old_memory_in_its_spare_room(monkeypatch):
    monkeypatch.setattr(anyn._core, "unset_bytes", lambda count: bytearray(b"\xa5" * count))
    for lo, hi in (0, 100), (24, 28), (2**64 - 60, 2**64 - 1):
        found = anyn.primes(lo, hi)
        assert not any(found.obj[found.nbytes :])


def test_counting_methods():
    for method in "auto", "sieve", "combinatorial":
        assert anyn.count_primes(125, 10**7, method=method) == 664_549
        assert anyn.nth_prime(10**6, method=method) == 15_485_863
    assert anyn.count_primes(10**13) == 346_065_536_839
    assert anyn.nth_prime(1) == 2


def test_primality():
    numbers = np.arange(-20, 280, dtype=np.int16).reshape(3, 100)
    expected = np.vectorize(is_prime)(numbers)
    np.testing.assert_array_equal(anyn.is_prime(numbers), expected, strict=True)
    answers = [anyn.is_prime(n) for n in (-(10**30), -7, 2**64 - 59, 2**64 - 1, np.int8(7))]
    assert answers == [False, False, True, False, True]


def test_plans():
    plan = anyn.plan(50_000, block=256, arch="sm_90")
    assert (plan.ok, plan.grid, plan.block) == (True, (196, 1, 1), (256, 1, 1))
    short = anyn.plan(50_000, grid=48, block=(32, 32), arch=90)
    assert not short
    assert (short.findings[0].code, short.findings[0].severity) == ("not_covered", "error")
    assert short.findings[0].message in repr(short)
    assert anyn.plan(50_000, grid=48, block=1024, grid_stride=True, arch=90)


def test_gpu_calls_say_what_they_need():
    with pytest.raises(TypeError, match="PyTorch or CuPy array, not ndarray"):
        anyn.queued.sum(np.ones(3))
    with pytest.raises(anyn.GpuError, match=r"GPU|gpu"):
        anyn.sweep(print, 1000, device=f"gpu:{len(anyn.devices().gpus)}")


def test_devices():
    devices = anyn.devices()
    anyn.warm_up("cpu")
    assert devices.cpu.threads == 5
    assert devices.cpu.instruction_set in repr(devices)
    assert bool(devices.gpus) != bool(devices.why_no_gpu)
    with pytest.raises(anyn.GpuError, match=r"GPU|gpu"):
        anyn.max(np.ones(3), device=f"gpu:{len(devices.gpus)}")


def test_a_range_takes_in_the_values_that_were_stored_for_its_ends():
    for dtype in np.float32, np.float16:
        x = np.array([-0.1, 0.05, 0.1, 0.2], dtype)
        assert anyn.histogram(x, 2, (-0.1, 0.1))[0].tolist() == [1, 2]
    subnormal = np.array([1e-7], np.float16)  # stored as 1.19e-7
    assert anyn.histogram(subnormal, 1, (0, 1e-7))[0].tolist() == [1]
    times = 1_700_000_000 * 10**9 + np.array([200, 5000, 10**9 + 100])
    assert anyn.histogram(times, 2, (times.min(), int(times.max())))[0].tolist() == [2, 1]
    for edges in times, list(times):
        with pytest.raises(ValueError, match="cannot hold"):
            anyn.histogram(times, edges)
    with pytest.raises(ValueError, match="cannot cut"):
        anyn.histogram(2**60 + np.arange(9))


def test_numpy_scalars_give_new_arrays():
    assert anyn.add(np.float32(1), np.float32(2)) == 3
    assert anyn.histogram(np.float64(2), 1)[0].tolist() == [1]
