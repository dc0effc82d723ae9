"""The exact chance of each result of a roll.

Chances are counted as whole numbers of equally likely ways, and divided only at the end.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb, gcd
from typing import TypeVar

from gbdsl.dice.die import Die

MOST_OUTCOMES = 1_000_000
# In additions of small numbers: a second or two.
MOST_WORK = 6_000_000

Ways = dict[int, int]
# What is known of the dice that are kept: their sum, or each one of them.
Kept = TypeVar("Kept", int, tuple[int, ...])


class TooManyOutcomes(Exception):
    """The roll can be made, but its results are too many to work out one by one."""


@lru_cache(maxsize=512)
def distribution(die: Die, count: int) -> dict[int, Fraction]:
    """Each possible result of `count` dice, lowest first. The answer is shared: do not alter it."""
    kept = die.kept(count)
    if kept < 1:
        return {0: Fraction(1)}

    effort = _Effort(die, count)
    single = _single_die(die, effort)
    if die.success is not None:
        # A higher die never scores less, so it is all one whether we keep or score first.
        hits = sum(ways for shown, ways in single.items() if shown >= die.success)
        scores = {0: sum(single.values()) - hits, 1: hits}
        single = {score: ways for score, ways in scores.items() if ways}

    if kept == count:
        return _chances(_sum_of(single, count, effort), effort)
    ranked = sorted(single.items(), reverse=not die.keep_lowest)
    return _chances(_best_of(ranked, count, kept, effort), effort)


@lru_cache(maxsize=512)
def sorted_pool(die: Die, count: int, take: int) -> dict[tuple[int, ...], Fraction]:
    """The `take` highest of `count` single dice, highest first, and 0 where there are too few.

    Dice explode, but none is dropped or scored. The answer is shared: do not alter it.
    """
    there = max(0, min(count, take))
    missing = (0,) * (take - there)
    if there == 0:
        return {missing: Fraction(1)}

    effort = _Effort(die, count)
    single = _single_die(die, effort)
    effort.hold(comb(len(single) + there - 1, there) * (1 + take // 8))
    ranked = [((shown,), single[shown]) for shown in sorted(single, reverse=True)]
    pools: dict[tuple[int, ...], int] = _best_of(ranked, count, there, effort)
    return _chances({pool + missing: ways for pool, ways in pools.items()}, effort)


class _Effort:
    """Refuses work before it is done, by a count that is the same on every machine."""

    def __init__(self, die: Die, count: int) -> None:
        self.roll = f"{count}{die.notation}"
        self.bits = count * (die.explode + 1) * (len(die.faces) - 1).bit_length()
        self.spent = 0

    def add(self, times: int) -> None:
        self._spend(times * (1 + self.bits // 1000))

    def multiply(self, times: int) -> None:
        self._spend(times * (1 + self.bits // 200 + (self.bits // 600) ** 2))

    def hold(self, outcomes: int) -> None:
        if outcomes > MOST_OUTCOMES:
            self._refuse()

    def _spend(self, work: int) -> None:
        self.spent += work
        if self.spent > MOST_WORK:
            self._refuse()

    def _refuse(self) -> None:
        raise TooManyOutcomes(f"`{self.roll}` can fall in too many ways to work them all out.")


def _chances(counted: dict[Kept, int], effort: _Effort) -> dict[Kept, Fraction]:
    effort.hold(len(counted))
    distinct = set(counted.values())
    effort.multiply(len(distinct))
    total = sum(counted.values())
    chance = {ways: Fraction(ways, total) for ways in distinct}
    return {result: chance[counted[result]] for result in sorted(counted)}


def _single_die(die: Die, effort: _Effort) -> Ways:
    faces = Counter(die.faces)
    effort.hold(len(faces) * (die.explode + 1))
    top = die.faces[-1]

    shown: Ways = defaultdict(int)
    for explosions in range(die.explode + 1):
        unrolled = die.explode - explosions
        share = faces[top] ** explosions * len(die.faces) ** unrolled
        for face, ways in faces.items():
            if face != top or not unrolled:
                shown[explosions * top + face] += ways * share
    return shown


def _sum_of(single: Ways, count: int, effort: _Effort) -> Ways:
    if count == 1:
        return single

    lowest = min(single)
    stride = gcd(*(shown - lowest for shown in single)) or 1
    steps = {(shown - lowest) // stride: ways for shown, ways in single.items()}

    # Faces that lie far apart leave most totals between them impossible.
    totals = max(steps) * count + 1
    if comb(len(steps) + count - 1, count) * count < totals:
        sums = _sum_die_by_die(steps, count, effort)
    else:
        effort.hold(totals)
        sums = _power(steps, count, effort)
    return {count * lowest + step * stride: ways for step, ways in sums.items()}


def _sum_die_by_die(single: Ways, count: int, effort: _Effort) -> Ways:
    sums = {0: 1}
    for _ in range(count):
        effort.add(len(sums) * len(single))
        sums = _product(sums, single)
    return sums


def _power(single: Ways, count: int, effort: _Effort) -> Ways:
    """Read the die as a polynomial P, and find Q = P^count term by term from P Q' = count P' Q.

    Multiplying both sides by (1 - x)^2 cancels each run of equally likely faces down to its
    two ends, so that a d100 costs no more for each total than a d6.
    """
    left = single
    right = {step: count * step * ways for step, ways in single.items()}
    flat_left, flat_right = (_product(side, {0: 1, 1: -2, 2: 1}) for side in (left, right))
    if len(flat_left | flat_right) < len(left):
        left, right = flat_left, flat_right
    terms = [(back, left.get(back, 0), right.get(back, 0)) for back in left | right if back]

    highest = max(single) * count
    effort.add(highest * len(terms))
    sums = [single[0] ** count]
    for total in range(1, highest + 1):
        ways = 0
        for back, on_left, on_right in terms:
            if back <= total:
                ways += (on_right - on_left * (total - back)) * sums[total - back]
        sums.append(ways // (single[0] * total))
    return {total: ways for total, ways in enumerate(sums) if ways}


def _product(first: Ways, second: Ways) -> Ways:
    product: Ways = defaultdict(int)
    for one, one_ways in first.items():
        for other, other_ways in second.items():
            product[one + other] += one_ways * other_ways
    return {total: ways for total, ways in product.items() if ways}


def _best_of(
    ranked: Sequence[tuple[Kept, int]], count: int, keep: int, effort: _Effort
) -> dict[Kept, int]:
    """Go through the faces from best to worst, deciding how many of the dice show each."""
    nothing = ranked[0][0] * 0
    # By how many dice show a better face than the current one.
    started: list[dict[Kept, int]] = [defaultdict(int) for _ in range(keep)]
    started[0][nothing] = 1
    finished: dict[Kept, int] = defaultdict(int)
    worse = sum(ways for _, ways in ranked)

    def extend(found: dict[Kept, int], into: dict[Kept, int], more: Kept, ways: int) -> None:
        effort.add(len(found))
        for kept, before in found.items():
            into[kept + more] += before * ways

    for face, ways in ranked:
        worse -= ways
        for placed in reversed(range(keep)):
            if not started[placed]:
                continue
            left, wanted = count - placed, keep - placed
            short = range(wanted if worse else 0)
            effort.multiply(1 + len(short))

            enough = (ways + worse) ** left
            for times in short:
                these = comb(left, times) * ways**times
                enough -= these * worse ** (left - times)
                if times:
                    extend(started[placed], started[placed + times], face * times, these)
            extend(started[placed], finished, face * wanted, enough)
    return finished
