"""Arrays of every type and layout, and lenders that offer them in only one way."""

import os

import ml_dtypes
import numpy as np
import pytest
from hypothesis import strategies as st

INTEGERS = [np.dtype(f"{kind}{size}") for kind in "ui" for size in (1, 2, 4, 8)]
NARROW = list(map(np.dtype, (ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2)))
FLOATS = [np.dtype("f4"), np.dtype("f8"), np.dtype("f2"), *NARROW]
DTYPES = [*FLOATS, *INTEGERS, np.dtype(bool)]

slow = pytest.mark.skipif(bool(os.environ.get("ANYN_SANITIZE")), reason="too slow with sanitizers")
shapes = st.lists(st.sampled_from([3, 1, 2, 5, 7, 3, 2, 19, 0]), max_size=3).map(tuple)


def widened(x):
    """In a type of which NumPy makes exact Python numbers."""
    with np.errstate(invalid="ignore"):
        return x.astype(np.float64) if x.dtype in FLOATS else x


def values(seed, style, shape, dtype):
    random = np.random.default_rng(seed)
    if style == "ties" or dtype.kind == "b":
        return np.array(random.integers(0, 3, shape)).astype(dtype)
    count = int(np.prod(shape))
    x = np.frombuffer(random.bytes(count * dtype.itemsize), dtype).reshape(shape).copy()
    if dtype in FLOATS:
        x[~np.isfinite(widened(x))] = 1
        if style == "special":
            special = np.array([np.nan, np.inf, -np.inf, -0.0, 0.0]).astype(dtype)
            x = np.where(random.random(shape) < 0.2, random.choice(special, shape), x)
    return x


@st.composite
def arrays(draw, dtypes=DTYPES, shape=None):
    """Its axes are stored in any order, each with a stride that may be negative, gapped or zero."""
    shape = draw(shapes) if shape is None else shape
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3, 0])) for _ in shape]
    stored = [shape[axis] * abs(steps[axis]) if steps[axis] else 1 for axis in order]
    style = draw(st.sampled_from(["bits", "ties", "special"]))
    x = values(draw(st.integers(0, 999)), style, stored, draw(st.sampled_from(dtypes)))
    x = x.transpose(np.argsort(order))[(*(slice(None, None, step or 1) for step in steps), ...)]
    return np.broadcast_to(x, shape)


class Lender:
    """Offers an array by DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OldLender(Lender):
    """From before DLPack had versions."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)
