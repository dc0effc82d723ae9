"""The results of a roll: all of them where they are few, and else those that tests single out."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from gbdsl.analysis.execute.faces import extremes
from gbdsl.analysis.ir.blocks import Roll
from gbdsl.analysis.ir.values import Range
from gbdsl.analysis.questions.layout import Layout, landmarks_in
from gbdsl.dice.die import MOST_DICE
from gbdsl.dice.distribution import TooManyOutcomes, distribution, sorted_pool

FEW = 40
MOST_POOLS = 300
# How far past a roll to look for tests of its result.
NEARBY_BLOCKS = 24
# Beyond this many faces times dice, listing the results takes too long.
MOST_LISTED = 2_000


class Results(NamedTuple):
    # Each can really come up. The highest and the lowest stand first.
    tried: list[tuple[int, ...]]
    # Between them these hold every result, and each holds at least one.
    groups: list[tuple[Range, ...]]
    # Whether `tried` leaves out nothing that could make a difference.
    complete: bool


class Rolls:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._known: dict[tuple[int, int], Results] = {}

    def at(self, block: int, throw: Roll, count: int) -> Results:
        count = min(max(count, 0), MOST_DICE)
        if (block, count) not in self._known:
            work_out = self._pools if throw.statement.sort else self._totals
            self._known[block, count] = work_out(block, throw, count)
        return self._known[block, count]

    def _pools(self, block: int, throw: Roll, count: int) -> Results:
        die = throw.statement.die
        try:
            pools = list(sorted_pool(die, count, len(throw.slots)))
        except TooManyOutcomes:
            return _ends_only(throw, count)
        if len(pools) > MOST_POOLS:
            spread = pools[:: len(pools) // FEW]
            return _ends_only(throw, count)._replace(tried=_ends_first([*spread, pools[-1]]))
        return Results(_ends_first(pools), [tuple((n, n) for n in pool) for pool in pools], True)

    def _totals(self, block: int, throw: Roll, count: int) -> Results:
        totals = _all_totals(throw, count)
        if totals is None:
            return _ends_only(throw, count)

        plan = self.layout.plan
        cuts = plan.kinds[plan.kind_of[block]].cuts
        if cuts is not None:
            starts = {0, *(bisect_left(totals, cut) for cut in cuts)}
        elif len(totals) <= FEW:
            starts = set(range(len(totals)))
        else:
            starts = {0, 1, len(totals) - 1, *range(0, len(totals), len(totals) // 8)}
            for number in self._tested_near(block, throw.slots[0]):
                starts.update(bisect_left(totals, number + step) for step in (-1, 0, 1, 2))

        edges = sorted({*starts, len(totals)})
        groups = [
            (totals[first], totals[end - 1]) for first, end in zip(edges, edges[1:], strict=False)
        ]
        return Results(
            _ends_first([(low,) for low, _ in groups]),
            [(group,) for group in groups],
            cuts is not None or len(groups) == len(totals),
        )

    def _tested_near(self, block: int, slot: int) -> set[int]:
        """The result may have been copied to a local on the way."""
        kept = self.layout.kept
        nearby, numbers = [block], set()
        for number in nearby:
            tests = landmarks_in(kept[number])
            numbers |= {n for of, n in tests if of == slot or self.layout.locals >> of & 1}
            if len(nearby) < NEARBY_BLOCKS:
                nearby += [each for each in kept[number].targets if each not in nearby]
        return numbers


def reach_of(throw: Roll, counts: Range) -> tuple[Range, ...]:
    """One range for each result, that holds for any number of dice in `counts`."""
    ends = [end for count in counts for end in _ends(throw, min(max(count, 0), MOST_DICE))]
    return tuple((min(column), max(column)) for column in zip(*ends, strict=True))


def _ends(throw: Roll, count: int) -> list[tuple[int, ...]]:
    die, wanted = throw.statement.die, len(throw.slots)
    if throw.statement.sort:
        return [tuple(([face] * count + [0] * wanted)[:wanted]) for face in extremes(die)]
    return [(die.read([face] * count),) for face in extremes(die)]


def _ends_only(throw: Roll, count: int) -> Results:
    return Results(_ends_first(_ends(throw, count)), [reach_of(throw, (count, count))], False)


def _ends_first(results: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    return list(dict.fromkeys([max(results), min(results), *results]))


def _all_totals(throw: Roll, count: int) -> Sequence[int] | None:
    die = throw.statement.die
    if isinstance(die.faces, range) and not die.explode:
        (low,), (high,) = _ends(throw, count)
        return range(low, high + 1)
    if count > 1 and len(die.faces) * (die.explode + 1) * count > MOST_LISTED:
        return None
    try:
        return list(distribution(die, count))
    except TooManyOutcomes:
        return None
