"""Primes below 2^64. Every answer is certain, and ranges include both ends."""

from __future__ import annotations

from operator import index

from . import _core
from ._core import destination, view_of
from ._dtypes import is_float

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

METHODS = "auto", "sieve", "combinatorial"  # in the order of their codes


def ends(lo: int, hi: int | None) -> tuple[int, int]:
    return (0, index(lo)) if hi is None else (index(lo), index(hi))


def method_code(method: str) -> int:
    if method not in METHODS:
        raise ValueError(f"{method!r} is no method: use 'auto', 'sieve' or 'combinatorial'")
    return METHODS.index(method)


def count_primes(
    lo: int,
    hi: int | None = None,
    /,
    *,
    method: str = "auto",
    device: str | None = None,
    threads: int = 0,
) -> int:
    """How many primes there are from `lo` to `hi`; or, given one number, up to that.

    The method is "sieve" or "combinatorial"; by default, whichever is cheaper.
    """
    return _core.primes_count(*ends(lo, hi), method_code(method), device, threads)


def nth_prime(
    n: int, /, *, method: str = "auto", device: str | None = None, threads: int = 0
) -> int:
    """The n-th prime: the first is 2. One past 2^64 raises OverflowError."""
    return _core.primes_nth(n, method_code(method), device, threads)


def ample_room(lo: int, hi: int) -> int:
    """A few percent more than the primes that a range is likely to have. To count them would take
    as long as to list them."""
    import math

    if (lo | hi) >> 64:
        raise ValueError(f"{lo if lo >> 64 else hi} is not from 0 to 2^64 - 1")
    likely = max(hi - lo, 0) / max(math.log(hi + 1) - 1.1, 1)
    return int(likely + 4 * math.sqrt(likely)) + 8


def primes(
    lo: int,
    hi: int | None = None,
    /,
    *,
    limit: int | None = None,
    like: object = None,
    device: str | None = None,
    threads: int = 0,
) -> Any:
    """The primes from `lo` to `hi`, or up to one number; with `limit`, only the first so many.

    They come as a memoryview, or as an array of like's own kind on like's device. Its type is i64,
    or u64 if `hi` is past 2^63.
    """
    lo, hi = ends(lo, hi)
    if limit is not None and index(limit) < 0:
        raise ValueError(f"`limit` is {limit}, but cannot be negative")
    dtype = "i64" if hi < 1 << 63 else "u64"
    most = 1 << 64 if limit is None else limit
    # A memoryview is sliced to fit. Another library would save a slice with all that it was cut
    # from, or narrow it to 32 bits, so its array must be made at the right length.
    if like is not None:
        view_of(like)  # refuses what is no array
        most = count_primes(lo, hi, device=device, threads=threads) if limit is None else limit
    room = min(most, ample_room(lo, hi))
    while True:
        result, target = destination(None, like, (room,), dtype)
        found = _core.primes_list(lo, hi, target, device, threads)
        if found == most:
            return result
        if found < room and like is None:
            _core.fill(result[found:], 0)  # the slice's `obj` would show what the room last held
            return result[:found]
        total = found if found < room else count_primes(lo, hi, device=device, threads=threads)
        room = most = min(most, total)


def is_prime(x: Any, *, out: object = None, device: str | None = None, threads: int = 0) -> Any:
    """A bool for an integer; for a contiguous array of them, an array like it, or `out`."""
    if isinstance(x, int):
        if x >> 64 > 0:
            raise ValueError(f"{x} is past 2^64 - 1")
        x = memoryview(max(x, 0).to_bytes(8, "little")).cast("Q", ())
    numbers = view_of(x)
    if is_float(numbers.dtype) or numbers.dtype == "bool":
        raise TypeError(f"only integers can be prime, and these numbers are {numbers.dtype}")
    is_number = not numbers.shape and out is None
    result, flags = destination(out, None if is_number else x, numbers.shape, "bool")
    found = _core.primes_test(numbers, flags, device, threads)
    return found == 1 if is_number else result
