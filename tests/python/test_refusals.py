"""What cannot be done right raises an exception that says why."""

import anyn
import ml_dtypes
import numpy as np
import pytest
from samples import Lender

X = np.ones((2, 3))
FROZEN = np.zeros(3)
FROZEN.flags.writeable = False
MASKED = np.ma.array([1.0, 9.0], mask=[False, True])

REFUSALS = [
    (TypeError, "masked", lambda: anyn.max(MASKED)),
    (TypeError, "masked", lambda: anyn.assert_close(MASKED, MASKED)),
    (TypeError, "masked", lambda: anyn.sum(X, 1, out=MASKED)),
    (TypeError, "not list", lambda: anyn.sum([1, 2])),
    (TypeError, "not str", lambda: anyn.assert_close("a", "a")),
    (TypeError, "complex", lambda: anyn.sum(X * 1j)),
    (TypeError, "complex", lambda: anyn.max(Lender(X * 1j), axis=0)),
    (TypeError, "complex", lambda: anyn.count_unequal(X * 1j, X * 1j)),
    (TypeError, "big-endian", lambda: anyn.sum(X.astype(">f4"))),
    (TypeError, "datetime64", lambda: anyn.max(np.zeros(2, "M8[s]"))),
    (TypeError, "datetime64", lambda: anyn.max(np.datetime64("2001-01-01"))),
    (TypeError, "e4m3fnuz", lambda: anyn.max(np.zeros(2, ml_dtypes.float8_e4m3fnuz))),
    *[
        (TypeError, "no element type", lambda dtype=dtype: anyn.max(np.zeros(2, dtype)))
        for dtype in ("O", "U1", "S1", "V2", "f4,f4", np.longdouble)
    ],
    (ValueError, "read-only", lambda: anyn.sum(X, 0, out=FROZEN)),
    (ValueError, "read-only", lambda: anyn.fill(Lender(FROZEN), 1)),
    (ValueError, "read-only", lambda: anyn.iota(b"abc")),
    (ValueError, "read-only", lambda: anyn.iota(np.float32(1))),
    (ValueError, "contiguous", lambda: anyn.fill(X.T, 1)),
    (ValueError, "overlaps", lambda: anyn.sum(X, 0, out=X[0])),
    (ValueError, "overlaps", lambda: anyn.add(X[0, :2], X[1, :2], out=X[0, 1:])),
    (ValueError, "shape", lambda: anyn.sum(X, 0, out=np.zeros(2))),
    (ValueError, "shapes differ", lambda: anyn.compare(X, X.T)),
    (ValueError, "shapes differ", lambda: anyn.add(X, X.ravel())),
    (TypeError, "must be f64 or f32", lambda: anyn.mean(X, 0, out=np.zeros(3, int))),
    (TypeError, "not f16", lambda: anyn.sum(X, dtype=np.float16)),
    (TypeError, "types differ", lambda: anyn.add(X, X.astype("f4"))),
    (TypeError, "only integers", lambda: anyn.is_prime(X)),
    (TypeError, "integer", lambda: anyn.sum(X, axis=1.0)),
    (TypeError, "integer", lambda: anyn.fill(np.zeros(1, int), 1.5)),
    (ValueError, "no axis 2", lambda: anyn.sum(X, 2)),
    (ValueError, "twice", lambda: anyn.sum(X, (1, -1))),
    (ValueError, "-1 is not from 0", lambda: anyn.var(X, ddof=-1)),
    (ValueError, "is not from 0", lambda: anyn.count_primes(2**64)),
    (ValueError, "is not from 0", lambda: anyn.primes(2**64)),
    (ValueError, "-1 is not from 0", lambda: anyn.primes(-1, 9)),
    (TypeError, "not type", lambda: anyn.primes(9, like=np.ndarray)),
    (MemoryError, r"needs \d+ bytes", lambda: anyn.primes(2**64 - 1)),
    (ValueError, "no method: use 'auto'", lambda: anyn.count_primes(9, method="guess")),
    (ValueError, "is number 1", lambda: anyn.nth_prime(0)),
    (OverflowError, "past 2", lambda: anyn.nth_prime(10**18)),
    (ValueError, "past 2", lambda: anyn.is_prime(2**64)),
    (ValueError, "no device", lambda: anyn.sum(X, device="gpu:x")),
    (ValueError, "no device", lambda: anyn.sum(X, device="cpu\0x")),
    (ValueError, "rtol", lambda: anyn.compare(X, X, rtol=-1)),
    (ValueError, "rtol", lambda: anyn.RunningComparison(rtol=-1)),
    (ValueError, "no tolerance", lambda: anyn.RunningComparison(ulps=1, bitwise=True)),
    (ValueError, "both rtol and atol", lambda: anyn.assert_close(X, X, rtol=1)),
    (ValueError, "finite", lambda: anyn.histogram(X * np.inf)),
    (ValueError, "rising", lambda: anyn.histogram(X, 2, (1, 0))),
    (ValueError, "bins, not 0", lambda: anyn.histogram(X, 0)),
    (ValueError, "two edges", lambda: anyn.histogram(X, [1])),
    (ValueError, "only be 'auto'", lambda: anyn.compare(X, X, tol=1e-3)),
    (ValueError, "edge", lambda: anyn.histogram(X, [2, 1])),
    (OverflowError, "256 does not fit u8", lambda: anyn.fill(bytearray(1), 256)),
    (OverflowError, "does not fit i64", lambda: anyn.fill(np.zeros(1, "i8"), -(2**63) - 1)),
    (OverflowError, "does not fit u64", lambda: anyn.fill(np.zeros(1, "u8"), 2**64)),
    (OverflowError, "does not fit f16", lambda: anyn.fill(np.zeros(1, "f2"), 1e5)),
    (OverflowError, "fit", lambda: anyn.iota(bytearray(300))),
]


@pytest.mark.parametrize(("kind", "words", "call"), REFUSALS)
def test_refusal(kind, words, call):
    with pytest.raises(kind, match=words):
        call()
    assert not FROZEN.any()
    assert (X == 1).all()
