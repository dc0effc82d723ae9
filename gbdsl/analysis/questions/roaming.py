"""Roams the game for witnesses, going on from the few states that hold the records at each stage.

Random play seldom lives to see the end of a long book. This keeps the state that has the most
items, the richest, the poorest and so on, and so carries each of them as far as it will go.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import compress
from operator import eq, gt, lt
from typing import NamedTuple

from gbdsl.analysis.ir.blocks import Choose, Enter
from gbdsl.analysis.ir.values import Value
from gbdsl.analysis.questions.goals import Budget, OverBudget
from gbdsl.analysis.questions.stepping import Outcome, Reader, State, Stepper, reader_of

# Within a stage, every way is tried the first times that play meets a draw or a choice.
DRAW_MEETINGS = 1
CHOICE_MEETINGS = 24
STEPS_A_STAGE = 100
SHORT_ROLL = 11
LONGEST_STAY = 1_000
# A run of luck, good or bad, lasts for this many draws.
STREAK = 30
# It gives up after this many steps with nothing new but larger numbers.
PATIENCE = 10_000
FEW_VALUES = 3
MOST_WISHES = 64
# Comparing this many values takes about as long as one step.
VALUES_A_STEP = 25

Scores = tuple[int, ...]
Group = tuple[int, ...]


class Wish(NamedTuple):
    """Things that are wanted together, with the slots that they read."""

    reads: int
    needs: list[Reader]


def roam(
    stepper: Stepper,
    budget: Budget,
    is_done: Callable[[], bool],
    *,
    wishes: Sequence[Wish] = (),
    group_of: Callable[[State], Group | None] | None = None,
) -> list[State]:
    """Gives the states that it kept, each at the entry of a stage.

    With `group_of`, each group has its own records, for numbers only. A state in none is dropped.
    """
    roamer = _Roamer(stepper, budget, wishes[:MOST_WISHES], group_of)
    with suppress(OverBudget):
        roamer.run(is_done)
    return roamer.kept


def wishes_for_options(stepper: Stepper) -> list[Wish]:
    """One for each unseen option that needs several things."""
    layout, wishes = stepper.layout, {}
    for kept in layout.kept.values():
        if isinstance(kept.event, Choose):
            for offer, test in zip(kept.event.statement.offers, kept.event.conditions, strict=True):
                needs = _needs_of(test)
                is_plain = not test.may_fail and not test.reads & layout.locals
                if len(needs) > 1 and is_plain and offer not in stepper.shown:
                    wishes[offer] = Wish(test.reads, [reader_of(need) for need in needs])
    return list(wishes.values())


def _needs_of(test: Value) -> list[Value]:
    if test.operator == "either" and test.parts[2].known and not test.parts[2].low:
        return _needs_of(test.parts[0]) + _needs_of(test.parts[1])
    return [test] if not _divides(test) else []


def _divides(value: Value) -> bool:
    """Away from its own place, nothing has checked the divisor."""
    return value.operator == "/" or any(map(_divides, value.parts))


class _Roamer:
    """A state's scores are its values, some sums, and for each wish how many needs it meets."""

    def __init__(
        self,
        stepper: Stepper,
        budget: Budget,
        wishes: Sequence[Wish],
        group_of: Callable[[State], Group | None] | None,
    ) -> None:
        self.stepper = stepper
        self.budget = budget
        self.wishes = wishes
        self.group_of = group_of or (lambda state: (state.block,))
        self.watched = stepper.layout.numbers if group_of else ~stepper.layout.locals
        self.is_grouped = group_of is not None
        self.kept: list[State] = []
        self.random = random.Random(0)
        self.records: dict[Group, tuple[Scores, Scores]] = {}
        self.steps = 0
        self.last_news = 0

    def run(self, is_done: Callable[[], bool]) -> None:
        shown, ranks = self.stepper.shown, self.stepper.layout.ranks
        arrivals: dict[Group, list[State]] = {(): [self.stepper.start]}
        waiting = [(0, ranks[0], group) for group in arrivals]
        found = len(shown)

        while waiting:
            lap, rank, group = heappop(waiting)
            for entry in self._record_holders(group, arrivals.pop(group)):
                self.kept.append(entry)
                for state in self._through_stage(entry):
                    if (joins := self.group_of(state)) is None:
                        continue
                    if joins not in arrivals:
                        onward = ranks[state.block]
                        heappush(waiting, (lap + (onward <= rank), onward, joins))
                    arrivals.setdefault(joins, []).append(state)

            if len(shown) > found:
                found, self.last_news = len(shown), self.steps
            if is_done() or self.steps - self.last_news > PATIENCE:
                return

    def _record_holders(self, group: Group, states: list[State]) -> Iterator[State]:
        """As few as between them hold every new record."""
        layout = self.stepper.layout
        live = layout.kept[states[0].block].live
        wishes = [needs for reads, needs in self.wishes if not reads & ~live]
        pick = layout.picker(live & self.watched)[1]
        distinct = {pick(state.slots): state for state in reversed(states)}
        scored = [
            ((*values, *self._sums(values), *(_met(each, state.slots) for each in wishes)), state)
            for values, state in distinct.items()
        ]
        size = len(scored[0][0])
        self.budget.spend(len(scored) * (size + 4 * len(wishes)) // VALUES_A_STEP)

        before = self.records.get(group)
        columns = list(zip(*(scores for scores, _ in scored), *(before or ()), strict=True))
        lows, highs = self.records[group] = tuple(map(min, columns)), tuple(map(max, columns))

        # A low is numbered by its place, and a high by that and `size`.
        ends, places = lows + highs, range(2 * size)
        if before is None:
            wanted = set(places)
        else:
            wanted = set(compress(places, [*map(lt, lows, before[0]), *map(gt, highs, before[1])]))
        wanted -= set(range(len(next(iter(distinct))), size))
        if any(highs[place % size] - lows[place % size] <= FEW_VALUES for place in wanted):
            self.last_news = self.steps

        held = [
            (set(compress(places, map(eq, scores + scores, ends))), sum(scores), state)
            for scores, state in scored
        ]
        while wanted:
            # Among equals, more of everything tends to live longer.
            records, _, state = max(held, key=lambda each: (len(each[0] & wanted), each[1]))
            if wanted.isdisjoint(records):
                return
            wanted -= records
            yield state

    def _sums(self, values: Scores) -> list[int]:
        """The poorest may not live long, so a group also keeps who is poor and yet well."""
        total = sum(values)
        return [total, *(total - 2 * value for value in values)] if self.is_grouped else [total]

    def _through_stage(self, entry: State) -> Iterator[State]:
        """Each result of a first long roll gets a full try, since just one of them may count."""
        long_roll: list[tuple[State, Outcome]] = []
        yield from self._onward(entry, (0,), long_roll)
        for state, outcome in long_roll:
            yield from self._onward(state, outcome, None)

    def _onward(
        self, first: State, outcome: Outcome, long_roll: list[tuple[State, Outcome]] | None
    ) -> Iterator[State]:
        stepper, kept = self.stepper, self.stepper.layout.kept
        began, has_left = self.steps, False
        ways = [(first, outcome)]
        meetings = Counter([first.block])
        luck: list[tuple[int, int]] = []
        while ways and self.steps - began < LONGEST_STAY:
            before, outcome = ways.pop()
            self.steps += 1
            self.budget.spend()
            state = stepper.after(before, outcome)
            if state is not None and isinstance(kept[state.block].event, Enter):
                yield state
                has_left = True
            elif state is not None and (outcomes := stepper.outcomes(state)):
                meetings[state.block] += 1
                is_pick = isinstance(kept[state.block].event, Choose)
                if long_roll == [] and not is_pick and len(outcomes) > SHORT_ROLL:
                    long_roll += [(state, each) for each in outcomes]
                elif meetings[state.block] <= (CHOICE_MEETINGS if is_pick else DRAW_MEETINGS):
                    ways += [(state, each) for each in reversed(outcomes)]
                else:
                    ways.append((state, self._by_luck(state.block, outcomes, luck)))
                continue

            luck.clear()
            if has_left and self.steps - began > STEPS_A_STAGE:
                return

    def _by_luck(self, block: int, outcomes: list[Outcome], luck: list[tuple[int, int]]) -> Outcome:
        """A roll that came out highest or lowest does so again, so a fight is soon over."""
        if len(luck) >= STREAK:
            return self.random.choice(outcomes)
        is_pick = isinstance(self.stepper.layout.kept[block].event, Choose)
        fresh = self.random.randrange(len(outcomes) if is_pick else 2)
        luck.append((block, dict(luck).get(block, fresh)))
        return outcomes[luck[-1][1] % len(outcomes)]


def _met(needs: list[Reader], slots: Sequence[int]) -> int:
    return sum([1 for need in needs if need(slots)])
