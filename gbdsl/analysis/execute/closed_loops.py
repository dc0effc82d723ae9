"""Finds the loops of a graph that play cannot leave."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.kernels import components
from gbdsl.analysis.execute.wasm.machine import Code, Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels

# The arrays of the `components` kernel that have one item for each node.
SEARCH_ARRAYS = [
    "order",
    "position",
    "is_head",
    "rank",
    "on_path",
    "is_root",
    "path",
    "path_edges",
    "unplaced",
]


@cache
def _code() -> Code:
    return compile_code(Kernels(components))


def closed_loops(
    first_edge: NDArray[np.int32],
    targets: NDArray[np.int32],
    taken: NDArray[np.bool_] | None = None,
) -> list[list[int]]:
    """The nodes of each. With `taken`, play follows only those edges."""
    nodes = len(first_edge) - 1
    if taken is not None:
        first_edge = np.concatenate([[0], np.cumsum(taken)])[first_edge]
        targets = targets[taken]
    machine = Machine(_code())
    machine.allocate(**dict.fromkeys(SEARCH_ARRAYS, nodes), bounds=nodes + 1)
    machine.put(first_edge=first_edge, targets=targets)
    total = machine.call("find_components", nodes, nodes)
    bounds, order = machine.view("bounds")[: total + 1], machine.view("order")

    component_of = np.empty(nodes, np.int32)
    component_of[order] = np.repeat(np.arange(total), np.diff(bounds))
    sources = np.repeat(component_of, np.diff(first_edge))
    closed = np.zeros(total, bool)
    closed[sources] = True
    closed[sources[sources != component_of[targets]]] = False
    loops = (order[bounds[each] : bounds[each + 1]] for each in np.flatnonzero(closed))
    return sorted(sorted(loop.tolist()) for loop in loops)
