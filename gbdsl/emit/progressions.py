"""Finds the offers that can be written as one loop.

The core has an offer for each number that `@stake in 1..coins` may ever take, up to 1,000. They
are mostly the same but for constants that rise by equal steps.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gbdsl.program import core, formulas

SHORTEST_LOOP = 8
# In the offer of a loop: how many came before it.
STEP = core.Variable("step", "local")

EXPRESSIONS = (core.Read, core.Binary, core.Unary, core.Either)
TREES = (core.Offer, core.Show, core.TextIf, core.OneOf, *EXPRESSIONS)


class Progression(NamedTuple):
    """`length` offers from the position `start`. If there are several, `offer` reads `STEP`."""

    start: int
    length: int
    offer: core.Offer


def progressions(offers: Sequence[core.Offer]) -> Iterator[Progression]:
    start = 0
    while start < len(offers):
        offer, length = offers[start], _length(offers, start)
        if length >= SHORTEST_LOOP:
            yield Progression(start, length, _stepping(offer, offers[start + 1]))
            start += length
        else:
            yield Progression(start, 1, offer)
            start += 1


def _length(offers: Sequence[core.Offer], start: int) -> int:
    """How many offers have the shape of this one, with constants that rise by equal steps."""
    if offers[start].number is None:
        return 1
    first: list[int] = []
    shape = _shape(offers[start], first)
    steps: list[int] = []
    for count in range(1, len(offers) - start):
        constants: list[int] = []
        if _shape(offers[start + count], constants) != shape:
            return count
        rises = [later - earlier for earlier, later in zip(first, constants, strict=True)]
        steps = steps or rises
        if rises != [count * step for step in steps]:
            return count
    return len(offers) - start


def _shape(part: object, constants: list[int]) -> object:
    """All of it but its constants, which are added to the list."""
    if isinstance(part, core.Constant):
        constants.append(part.value)
        return core.Constant
    if isinstance(part, core.Option):
        return core.Option, part.name
    if isinstance(part, core.Visited):
        return core.Visited, part.stage
    if isinstance(part, core.FirstVisit):
        return core.FirstVisit
    if type(part) is tuple:
        return [_shape(each, constants) for each in part]
    if isinstance(part, TREES):
        return type(part), [_shape(each, constants) for each in vars(part).values()]
    return part


def _stepping(first: Any, second: Any) -> Any:
    """What gives `first` when `STEP` is 0, and `second`, of the same shape, when it is 1."""
    if isinstance(first, core.Constant) and first.value != second.value:
        rise, step = second.value - first.value, core.Read(STEP)
        return formulas.binary("+", first, step if rise == 1 else formulas.binary("*", step, rise))
    if type(first) is tuple:
        return tuple(map(_stepping, first, second))
    if isinstance(first, TREES):
        return type(first)(*map(_stepping, vars(first).values(), vars(second).values()))
    return first
