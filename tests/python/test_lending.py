"""The ways in which an array reaches anyn, and its results come back."""

import array
import ctypes
import sys
from types import SimpleNamespace

import anyn
import numpy as np
import pytest
from hypothesis import given
from samples import DTYPES, NARROW, Lender, OldLender, arrays

DLPACK_CODES = {"bfloat16": 4, "float8_e4m3fn": 10, "float8_e5m2": 12}


class Tensor(ctypes.Structure):
    """The start of DLPack's DLTensor."""

    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device", ctypes.c_int32 * 2),
        ("axes", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class Edited(OldLender):
    """Lends what NumPy cannot, by changing fields of a tensor that it can."""

    def __init__(self, array, **fields):
        self.array, self.fields = array, fields

    def __dlpack__(self, stream=None):
        capsule = super().__dlpack__(stream)
        signature = ctypes.PYFUNCTYPE(ctypes.POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)
        tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        for name, value in self.fields.items():
            setattr(tensor.contents, name, value)
        return capsule


@given(arrays([dtype for dtype in DTYPES if dtype not in NARROW]))
def test_dlpack_and_buffers_agree(x):
    assert repr(anyn.stats(Lender(x))) == repr(anyn.stats(x)) == repr(anyn.stats(memoryview(x)))
    assert anyn.compare(OldLender(x.copy()), x, bitwise=True)


@pytest.mark.parametrize("dtype", NARROW)
def test_narrow_floats_by_dlpack(dtype):
    x = np.array([1.5, -3, 0.25]).astype(dtype)
    stats = anyn.stats(Edited(x.view(f"u{x.itemsize}"), code=DLPACK_CODES[dtype.name]))
    assert (stats.min, stats.max, stats.sum) == (-3, 1.5, -1.25)


def test_dlpack_offset_and_missing_strides():
    x = np.arange(7.0)
    lender = Edited(x[:6].reshape(2, 3), byte_offset=8, strides=None)
    assert anyn.sum(lender, axis=0).tolist() == [5, 7, 9]


@pytest.mark.parametrize("fields", [{"lanes": 2}, {"code": 11, "bits": 8}, {"device": (8, 0)}])
def test_foreign_tensors_are_refused_and_given_back(fields):
    x = np.ones(4)
    references = sys.getrefcount(x)
    with pytest.raises(TypeError, match="DLPack's"):
        anyn.sum(Edited(x, **fields))
    assert sys.getrefcount(x) == references


def test_plain_buffers():
    assert anyn.sum(b"\x01\xff") == 256
    assert anyn.min(array.array("l", [4, -(2**40)])) == -(2**40)
    assert anyn.argmax(((ctypes.c_float * 2) * 2)((1, 2), (5, 3))) == 2
    assert anyn.max(np.frombuffer(b"\0" + np.arange(9.0).tobytes(), offset=1)) == 8
    sums = anyn.sum(memoryview(bytes(range(6))).cast("B", (2, 3)), axis=1, keepdims=True)
    assert isinstance(sums, memoryview)
    assert sums.tolist() == [[3], [12]]


def test_results_are_the_lender_s_own_kind():
    class Standard(Lender):
        device = "cpu"

        def __array_namespace__(self):
            return np

    assert isinstance(anyn.max(Standard(np.eye(2)), axis=0), np.ndarray)


def test_outputs_are_written_in_place():
    x = np.zeros(3)
    anyn.iota(Lender(x), 5)
    assert x.tolist() == [5, 6, 7]


def test_a_copy_is_read_but_never_written():
    class Copier(Lender):
        def __dlpack__(self, **options):
            return super().__dlpack__(**options, copy=True)

    assert anyn.sum(Copier(np.ones(3))) == 3
    with pytest.raises(ValueError, match="copy"):
        anyn.iota(Copier(np.zeros(3)), 5)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_a_broadcast_array_is_never_written():
    wide, _ = np.broadcast_arrays(np.zeros(1), np.zeros(3))
    with pytest.raises(ValueError, match="read-only"):
        anyn.fill(wide, 1)


def test_cupy_is_asked_for_the_stream_of_the_array_s_own_gpu(monkeypatch):
    """Asked to order a stream itself, CuPy would follow the current GPU's."""
    asked = []

    class Array(Lender):
        device = SimpleNamespace(id=3)

        def __dlpack__(self, stream):
            asked.append(("order before", stream))
            return self.array.__dlpack__()

    def get_current_stream(gpu):
        asked.append(("stream of", gpu))
        return SimpleNamespace(ptr=0)

    cuda = SimpleNamespace(get_current_stream=get_current_stream)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=Array, cuda=cuda))
    assert anyn.sum(Array(np.ones(4))) == 4
    assert asked == [("stream of", 3), ("order before", -1)]
