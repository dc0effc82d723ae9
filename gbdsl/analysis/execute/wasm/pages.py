"""Advice to Linux about the pages of large arrays. Elsewhere nothing is done."""

import ctypes
import mmap
import sys
from typing import Any

from numpy.typing import NDArray

HUGE_PAGE = 2 << 20


def use_huge_pages(array: NDArray[Any]) -> None:
    """They are quicker to get, and spare most of the cost of reading at random."""
    if sys.platform == "linux":
        _advise(array, mmap.MADV_HUGEPAGE, HUGE_PAGE)


def give_back(array: NDArray[Any]) -> None:
    """What it holds is lost, and takes no more memory."""
    if sys.platform == "linux":
        _advise(array, mmap.MADV_DONTNEED, mmap.PAGESIZE)


def _advise(array: NDArray[Any], advice: int, page: int) -> None:
    if array.nbytes < HUGE_PAGE:
        return
    # Only whole pages, so that no neighbour is touched.
    first = -(-array.ctypes.data // page) * page
    end = (array.ctypes.data + array.nbytes) // page * page
    if first < end:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(first), ctypes.c_size_t(end - first), advice)
