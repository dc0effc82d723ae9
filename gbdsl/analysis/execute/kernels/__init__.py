"""The inner loops, in a small part of Python that `wasm.translate` turns into WebAssembly.

They are never run as Python. They may use functions, `if`, `while`, `for` over a `range`,
arithmetic, and `min`, `max`, `abs`, `int`, `float` and `sqrt`. An `int` has 64 bits and wraps
around, and `>>` fills with zeros; `//` and `%` round down, as in Python. At the top of a file, a
name in capitals is a constant, and any other is a number or an array that the caller can reach
through `wasm.machine.Machine`. Nothing checks an index: the caller makes room first.
"""

from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

Item = TypeVar("Item", int, float)
Function = TypeVar("Function", bound=Callable[..., object])


class Array(Generic[Item]):
    dtype: ClassVar[str]

    def __getitem__(self, index: int) -> Item:
        raise NotImplementedError

    def __setitem__(self, index: int, item: Item) -> None:
        raise NotImplementedError


class Bytes(Array[int]):
    dtype = "uint8"


class Int32s(Array[int]):
    dtype = "int32"


class Int64s(Array[int]):
    dtype = "int64"


class Floats(Array[float]):
    dtype = "float64"


class Floats32(Array[float]):
    """They take half the room. Arithmetic on them still has 64 bits."""

    dtype = "float32"


def inline(function: Function) -> Function:
    """Its body is copied into each caller."""
    return function


def from_game(function: Function) -> Function:
    """Its body comes from the code that is written for each game."""
    return function
