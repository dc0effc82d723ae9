"""The results of a roll that are worth trying, when one may say how the dice fall."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from gbdsl.analysis.execute.faces import extremes
from gbdsl.analysis.ir.plan import RollKind
from gbdsl.dice.die import MOST_DICE
from gbdsl.dice.distribution import TooManyOutcomes, distribution, sorted_pool
from gbdsl.intervals import Interval

# One number for a total, and several for single dice.
Outcome = tuple[int, ...]

# A roll with more results than this is not tried in full.
MOST_OUTCOMES = 128


def ends_of(kind: RollKind, count: int) -> list[Outcome]:
    """With every die at its highest, and at its lowest."""
    count = min(max(count, 0), MOST_DICE)
    throws = [[face] * count for face in reversed(extremes(kind.die))]
    if kind.singles:
        return [tuple((shown + [0] * kind.singles)[: kind.singles]) for shown in throws]
    return [(kind.die.read(shown),) for shown in throws]


def around(outcomes: Iterable[Outcome]) -> list[Interval]:
    """For each number of an outcome, the interval that holds it in all of them."""
    return [(min(column), max(column)) for column in zip(*outcomes, strict=True)]


@cache
def every_outcome(kind: RollKind, count: int) -> Sequence[Outcome] | None:
    """From the lowest up. None if they are too many to work out quickly."""
    die, count = kind.die, min(max(count, 0), MOST_DICE)
    if count > 1 and len(die.faces) * (die.explode + 1) * count > MOST_OUTCOMES**2 // 8:
        return None
    try:
        if kind.singles:
            return sorted(sorted_pool(die, count, kind.singles))
        return None if len(die.faces) > MOST_DICE else [(n,) for n in distribution(die, count)]
    except TooManyOutcomes:
        return None


def outcomes_to_try(
    kind: RollKind, count: int, thresholds: Callable[[], Iterable[int]] = tuple
) -> list[Outcome]:
    """The highest comes first, and the lowest second.

    Of a roll with many results, half are of every size, and half those that tests single out.
    """
    highest, lowest = ends_of(kind, count)
    totals: Sequence[int]
    if isinstance(kind.die.faces, range) and not kind.die.explode and not kind.singles:
        totals = range(lowest[0], highest[0] + 1)
    elif kind.singles:
        pools = every_outcome(kind, count) or []
        return [highest, lowest, *pools[1 : -1 : len(pools) // MOST_OUTCOMES**2 + 1]]
    else:
        totals = [total for (total,) in every_outcome(kind, count) or []]

    places = list(range(0, len(totals), len(totals) // MOST_OUTCOMES + 1))
    if len(places) < len(totals):
        tested = sorted({bisect_left(totals, number) for number in thresholds()})
        places += tested * max(MOST_OUTCOMES // max(len(tested), 1), 1)
    return [highest, lowest, *((totals[at],) for at in places if 0 < at < len(totals) - 1)]
