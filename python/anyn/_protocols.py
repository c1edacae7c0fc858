"""The signatures that the reductions share. Only type checkers import this."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypedDict, TypeVar, Unpack, overload

Number = TypeVar("Number", covariant=True)
Axis = int | Sequence[int] | None


class Options(TypedDict, total=False):
    dtype: object
    skip_nan: bool
    ddof: int
    device: str | None
    threads: int


class Reduction(Protocol[Number]):
    @overload
    def __call__(
        self,
        x: object,
        axis: None = None,
        *,
        keepdims: Literal[False] = False,
        out: None = None,
        **options: Unpack[Options],
    ) -> Number: ...
    @overload
    def __call__(
        self,
        x: object,
        axis: Axis = None,
        *,
        keepdims: bool = False,
        out: object = None,
        **options: Unpack[Options],
    ) -> Any: ...
