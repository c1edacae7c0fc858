"""Making array files, and working out their figures independently."""

import itertools
import math
import struct
from fractions import Fraction

# anyn's name for a type: NumPy's, and the struct module's.
TYPES = {
    "bool": ("b1", "?"),
    "u8": ("u1", "B"),
    "u16": ("u2", "H"),
    "u32": ("u4", "I"),
    "u64": ("u8", "Q"),
    "i8": ("i1", "b"),
    "i16": ("i2", "h"),
    "i32": ("i4", "i"),
    "i64": ("i8", "q"),
    "f16": ("f2", "e"),
    "f32": ("f4", "f"),
    "f64": ("f8", "d"),
}


def pack(values, dtype, order="<"):
    return struct.pack(f"{order}{len(values)}{TYPES[dtype][1]}", *values)


def with_header(text, data=b"", version=1):
    header = text.encode() + b"\n"
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + data


def npy_of_bytes(descr, shape, data, fortran=False, version=1):
    header = {"descr": descr, "fortran_order": fortran, "shape": tuple(shape)}
    return with_header(repr(header), data, version)


def npy(values, dtype="f32", shape=None, order="<", **header):
    """`values` are in storage order."""
    shape = [len(values)] if shape is None else shape
    return npy_of_bytes(order + TYPES[dtype][0], shape, pack(values, dtype, order), **header)


def in_fortran_order(values, shape):
    """The storage order of `values`, which are in C order."""
    steps = [
        [i * math.prod(shape[axis + 1 :]) for i in range(extent)]
        for axis, extent in enumerate(shape)
    ]
    return [values[sum(offsets)] for offsets in itertools.product(*reversed(steps))]


def figures(values):
    """What `stats` must report for integers, or for floats that are finite or NaN."""
    nans = [i for i, value in enumerate(values) if value != value]
    numbers = [value for value in values if value == value]
    kind = type(numbers[0])
    total = sum(map(Fraction, numbers)) if kind is float else sum(numbers)
    return {
        "count": len(values),
        "nan_count": len(nans),
        "first_nan": nans[0] if nans else None,
        "min": min(numbers),
        "argmin": values.index(min(numbers)),
        "max": max(numbers),
        "argmax": values.index(max(numbers)),
        "sum": kind(total),
        "mean": float(Fraction(total, len(numbers))),
    }
