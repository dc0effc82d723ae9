"""Arrays that hold rows of different lengths one after another, as a graph holds its edges."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]


def counting(lengths: NDArray[Any]) -> Indexes:
    """Each item's place in its row."""
    starts: Indexes = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.arange(len(starts)) - starts


def edges_from(first_edge: NDArray[Any], nodes: NDArray[Any]) -> tuple[Indexes, Indexes]:
    """The edges of these nodes in order, and how many each has."""
    starts = first_edge[nodes].astype(np.intp)
    degrees = first_edge[nodes + 1] - starts
    return np.repeat(starts, degrees) + counting(degrees), degrees
