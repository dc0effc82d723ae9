"""A long array that is gathered in pieces, so that it is never in memory twice."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbdsl.analysis.execute.wasm.pages import give_back

FIRST_PIECE = 1 << 12
LARGEST_PIECE = 1 << 21


class Pieces:
    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = dtype
        self._pieces: list[NDArray[Any]] = []
        self._length = 0
        # What is not yet used of the last piece.
        self._room = np.empty(0, dtype)

    def __len__(self) -> int:
        return self._length

    def append(self, items: NDArray[Any]) -> None:
        while len(items):
            if len(self._room) == 0:
                size = min(max(self._length, len(items), FIRST_PIECE), LARGEST_PIECE)
                self._room = np.empty(size, self._dtype)
                self._pieces.append(self._room)
            count = min(len(items), len(self._room))
            self._room[:count] = items[:count]
            self._room, items = self._room[count:], items[count:]
            self._length += count

    def pour(self, into: NDArray[Any]) -> None:
        """Move all the items to the start of that array."""
        at = 0
        while self._pieces:
            piece = self._pieces.pop(0)[: self._length - at]
            into[at : at + len(piece)] = piece
            at += len(piece)
            give_back(piece)

    def joined(self) -> NDArray[Any]:
        whole = np.empty(self._length, self._dtype)
        self.pour(whole)
        return whole
