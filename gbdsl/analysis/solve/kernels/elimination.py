"""Reduces one component to its heads, and eliminates those one by one.

This is the method of Grassmann, Taksar and Heyman. A pivot is the sum of the ways out of a node,
never one less the way back. Nothing is subtracted, so a chance of 2^-60 is as exact as any other.
"""

from gbdsl.analysis.execute.kernels import Floats, Int32s, inline
from gbdsl.analysis.execute.kernels.components import (
    first_edge,
    is_head,
    order,
    position,
    targets,
    weights,
)

# Each node of the component has a row: the chance that each head is the next that play meets,
# the chance that it leaves first, and what it gains by leaving.
rows = Floats()
row_room = 0
heads = Int32s()
head_number = Int32s()
pivots = Floats()

# The worth of each node.
values = Floats()


def list_heads(first: int, end: int) -> int:
    count = 0
    for at in range(first, end):
        if is_head[order[at]] == 1:
            heads[count] = order[at]
            head_number[order[at]] = count
            count += 1
    return count


def elimination_cost(first: int, end: int, count: int) -> int:
    """In multiplications, roughly; or -1 if there is no room for the rows."""
    if (end - first) * (count + 2) > row_room:
        return -1
    return 4 * (end - first) * count + count * count * count // 3


@inline
def row_of(node: int, first: int, count: int) -> int:
    return (position[node] - first) * (count + 2)


@inline
def add_row(row: int, other: int, factor: float, column: int, end: int) -> None:
    for each in range(column, end):
        rows[row + each] += factor * rows[other + each]


def fill_rows(first: int, end: int, count: int) -> None:
    for at in range(first, end):
        node = order[at]
        row = row_of(node, first, count)
        for column in range(count + 2):
            rows[row + column] = 0.0

        leaving = 0.0
        gain = 0.0
        for edge in range(first_edge[node], first_edge[node + 1]):
            weight = weights[edge]
            target = targets[edge]
            if weight <= 0.0:
                continue
            if position[target] < first:
                leaving += weight
                gain += weight * values[target]
            elif is_head[target] == 1:
                rows[row + head_number[target]] += weight
            else:
                add_row(row, row_of(target, first, count), weight, 0, count + 2)
        rows[row + count] += leaving
        rows[row + count + 1] += gain


def eliminate(first: int, end: int, count: int) -> float:
    """Gives the least pivot. A head that play cannot leave becomes a way out that gains nothing."""
    fill_rows(first, end, count)
    least = 1.0
    for head in range(count):
        row = row_of(heads[head], first, count)
        pivot = 0.0
        for column in range(head + 1, count + 1):
            pivot += rows[row + column]
        least = min(least, pivot)
        if pivot == 0.0:
            pivot = 1.0
            rows[row + count] = 1.0
        pivots[head] = pivot
        for column in range(head + 1, count + 2):
            rows[row + column] /= pivot

        for later in range(head + 1, count):
            other = row_of(heads[later], first, count)
            if rows[other + head] != 0.0:
                add_row(other, row, rows[other + head], head + 1, count + 2)
    return least
