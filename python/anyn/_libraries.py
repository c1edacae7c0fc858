"""How each array library lends its memory, and makes a new array beside one of its own.

None of them is imported here: whoever passes one of its arrays has done that.
"""

from __future__ import annotations

import sys

from . import _core
from ._dtypes import LETTERS, LONG_NAMES, NARROW_FLOATS, SHORT_NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._core import View

Shape = tuple[int, ...]

DLPACK_VERSION = 1, 3
DLPACK_GPUS = 2, 13  # CUDA's device memory, and managed
LEGACY_STREAM, NO_STREAM = 1, -1
NOT_DENSE = "anyn needs a dense tensor, not a sparse, nested or meta one"
MASKED = "a masked array cannot be read without its mask: pass its filled or compressed values"


def stream_for(x: Any) -> int | None:
    return LEGACY_STREAM if x.__dlpack_device__()[0] in DLPACK_GPUS else None


def numpy_dtype(dtype: str) -> Any:
    name = LONG_NAMES[dtype]
    return getattr(sys.modules["ml_dtypes"], name) if dtype in NARROW_FLOATS else name


class Buffers:
    """Whatever has the buffer protocol. New arrays are memoryviews."""

    def view(self, x: Any) -> View:
        try:
            return _core.view_buffer(x)
        except TypeError as error:
            if "bytes-like" not in str(error):
                raise
        raise TypeError(
            f"anyn needs an array with the buffer protocol or DLPack, not {type(x).__name__}"
        )

    def output(self, x: Any) -> View:
        """Of an array that the caller wants written."""
        return self.view(x)

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        import math
        import struct

        letter: Any = LETTERS.get(dtype)
        if not letter or (dtype == "f16" and sys.version_info < (3, 12)):
            raise TypeError(f"a memoryview cannot hold {dtype}: pass `out`")
        if 0 in shape and len(shape) > 1:
            raise TypeError("a memoryview cannot be empty in several dimensions: pass `out`")
        size = struct.calcsize(letter)
        if 0 in shape:
            return memoryview(bytearray()).cast(letter)
        return memoryview(_core.unset_bytes(math.prod(shape) * size)).cast(letter, shape)

    def new(self, like: Any, shape: Shape, dtype: str) -> tuple[Any, View]:
        """An array to be written, on the device of `like`, and its view."""
        array = self.empty(like, shape, dtype)
        return array, _core.view_of(array)


class DLPack(Buffers):
    """Whatever has __dlpack__. New arrays are its own if it follows the array API standard."""

    def view(self, x: Any) -> View:
        stream = stream_for(x)
        try:
            capsule = x.__dlpack__(stream=stream, max_version=DLPACK_VERSION)
        except TypeError:  # which is how the standard says to tell a producer before 1.0
            capsule = x.__dlpack__(stream=stream)
        return _core.view_capsule(capsule)

    def new(self, like: Any, shape: Shape, dtype: str) -> tuple[Any, View]:
        if not hasattr(like, "__array_namespace__"):
            return Buffers().new(like, shape, dtype)
        library = like.__array_namespace__()
        array = library.empty(shape, dtype=getattr(library, LONG_NAMES[dtype]), device=like.device)
        return array, self.view(array)


class NumPy(Buffers):
    """The extension reads plain arrays of NumPy's own types by itself. These are the rest."""

    def __init__(self) -> None:
        self.numpy = sys.modules["numpy"]
        self.dtypes = {name: self.numpy.dtype(LONG_NAMES[name]) for name in LETTERS}

    def view(self, x: Any) -> View:
        try:
            return _core.view_buffer(x)
        except ValueError:  # the protocol has no format for the type
            dtype = SHORT_NAMES.get(x.dtype.name)
        if dtype not in NARROW_FLOATS or not x.dtype.isnative:
            raise TypeError(f"anyn has no element type {x.dtype}")
        return _core.view_bits(x.view(f"u{x.itemsize}"), dtype)

    def new(self, like: Any, shape: Shape, dtype: str) -> tuple[Any, View]:
        array = self.numpy.empty(
            shape, self.dtypes[dtype] if dtype in LETTERS else numpy_dtype(dtype)
        )
        return array, _core.view_of(array)


class NumPyScalars(NumPy):
    """Some, such as dates, would lend their bytes as if those were the elements."""

    def view(self, x: Any) -> View:
        array = self.numpy.array(x)
        array.flags.writeable = False
        return super().view(array)


class Streamed(Buffers):
    """A library with a current stream for each GPU, and an allocator that follows it. Its views
    carry that stream, so work on them needs no event to stay in order."""

    def zeros(self, like: Any, count: int) -> Any:
        """Bytes."""
        raise NotImplementedError


class CuPy(Streamed):
    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def view(self, x: Any) -> View:
        # Given a stream, CuPy would order it after the current GPU's work, wherever the array is.
        stream = self.cupy.cuda.get_current_stream(x.device.id)
        return _core.view_capsule(x.__dlpack__(stream=NO_STREAM), stream.ptr)

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        with like.device:
            return self.cupy.empty(shape, numpy_dtype(dtype))

    def zeros(self, like: Any, count: int) -> Any:
        with like.device:
            return self.cupy.zeros(count, "uint8")


class Torch(Streamed):
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        # It needs no Python call, and gives the current stream.
        self.exchange = getattr(self.torch.Tensor, "__dlpack_c_exchange_api__", None)

    def view_memory(self, x: Any) -> View:
        if self.exchange is not None:
            return _core.view_exchange(self.exchange, x)
        x = x.detach().resolve_conj()
        if not x.is_cuda:
            return _core.view_capsule(x.__dlpack__())
        with self.torch.cuda.device_of(x):  # it exports only from the current GPU
            stream = self.torch.cuda.current_stream().cuda_stream or LEGACY_STREAM
            return _core.view_capsule(x.__dlpack__(stream=stream), stream)

    def view(self, x: Any) -> View:
        try:
            view = self.view_memory(x)
        except Exception:  # each question takes 0.1 us, so they are asked only now
            if x.layout is self.torch.strided and not x.is_nested and not x.is_meta:
                raise
            raise TypeError(NOT_DENSE) from None
        if x.is_neg() or (view.is_complex and x.is_conj()):  # its memory holds other values
            return self.view_memory(x.resolve_neg().resolve_conj())
        return view

    def output(self, x: Any) -> View:
        if x.is_neg():
            raise ValueError("the output is a negated view: pass its resolve_neg()")
        if x.requires_grad and self.torch.is_grad_enabled():
            raise ValueError("the output requires grad: write to it under torch.no_grad()")
        if not x.is_inference():  # so that autograd notices if it had saved the old values
            self.torch.autograd.graph.increment_version(x)
        return self.view(x)

    def zeros(self, like: Any, count: int) -> Any:
        return like.new_zeros(count, dtype=self.torch.uint8)

    def new(self, like: Any, shape: Shape, dtype: str) -> tuple[Any, View]:
        extents = shape or ((),)  # it takes 0.8 us longer to read them from a tuple
        array = like.new_empty(*extents, dtype=getattr(self.torch, LONG_NAMES[dtype]))
        return array, self.view_memory(array)


class Jax(DLPack):
    def output(self, x: Any) -> View:
        raise ValueError("the output array is read-only, as all of JAX's are")

    def new(self, like: Any, shape: Shape, dtype: str) -> tuple[Any, View]:
        jax = sys.modules["jax"]
        switches = (
            jax if hasattr(jax, "enable_x64") else __import__("jax.experimental").experimental
        )
        with switches.enable_x64(True):  # or else JAX would quietly make it 32 bits wide
            array = jax.numpy.zeros(shape, numpy_dtype(dtype), device=like.device)
        # Nobody else has seen it yet, and a capsule with no version has no read-only flag.
        return array, _core.view_capsule(array.__dlpack__(stream=stream_for(array)))


def derives(kind: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(kind, base)


def choose_library(kind: Any) -> Buffers:
    if derives(kind, "numpy", "ndarray"):
        if hasattr(kind, "mask"):
            raise TypeError(MASKED)
        if sys.modules["numpy"].__version__.startswith(("1.", "2.")):  # whose layout is known
            _core.meet_numpy(sys.modules["numpy"].ndarray)
        return NumPy()
    if derives(kind, "numpy", "generic"):
        return NumPyScalars()
    if derives(kind, "torch", "Tensor"):
        if derives(kind, "torch.masked", "MaskedTensor"):
            raise TypeError(MASKED)
        if kind.__torch_dispatch__ is not sys.modules["torch"].Tensor.__torch_dispatch__:
            raise TypeError(f"a {kind.__name__} does not hold its own values: pass a plain tensor")
        return Torch()
    if derives(kind, "cupy", "ndarray"):
        return CuPy()
    if derives(kind, "jax", "Array") or kind.__module__.startswith("jaxlib."):
        return Jax()
    return DLPack() if hasattr(kind, "__dlpack__") else Buffers()


class Libraries(dict[type, Buffers]):
    def __missing__(self, kind: type) -> Buffers:
        if len(self) >= 64:  # classes can be made without end
            self.clear()
        library = self[kind] = choose_library(kind)
        return library


libraries = Libraries()


def streamed_library(x: object) -> Streamed:
    library = libraries[type(x)]
    if not isinstance(library, Streamed):
        raise TypeError(f"a queued call needs a PyTorch or CuPy array, not {type(x).__name__}")
    return library
