"""Real play, one draw or pick at a time, so that a search can say how the dice fall."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from gbdsl.analysis.execute.playthrough import Playthrough, playthrough_of
from gbdsl.analysis.ir.blocks import DETAIL, Chance, Choose, Enter, Fault, Pass, Roll, Take
from gbdsl.analysis.ir.values import Value
from gbdsl.analysis.questions.goals import Goal, Witness, goals_on_arrival
from gbdsl.analysis.questions.layout import Layout
from gbdsl.analysis.questions.rolls import Rolls
from gbdsl.check.constants import OPERATIONS
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST

Reader = Callable[[Sequence[int]], int]
Outcome = tuple[int, ...]


class Trail(NamedTuple):
    """The last draw or pick of a game, at `block`, after those `before`."""

    before: "Trail | None"
    block: int
    outcome: Outcome

    def backwards(self) -> Iterator["Trail"]:
        step: Trail | None = self
        while step is not None:
            yield step
            step = step.before


class State(NamedTuple):
    """Play stands before the event of `block`."""

    block: int
    slots: list[int]
    trail: Trail | None


class _Code(NamedTuple):
    halts: bool
    row: core.Row | None
    stores: list[tuple[int, Reader | None, Reader]]
    value: Reader
    cuts: tuple[int, ...]
    targets: tuple[int, ...]
    # What the event reads: the count of dice, the odds, or each option's condition.
    inputs: list[Reader]


class _Overflow(Exception):
    """Its argument is the place of the operation."""


class Stepper:
    """Each goal that play comes to goes in `shown`, unless it is there already."""

    def __init__(self, layout: Layout, rolls: Rolls, shown: dict[Goal, Witness]) -> None:
        self.layout = layout
        self.rolls = rolls
        self.shown = shown
        self.start = State(0, [0] * layout.width, None)
        # Set whenever some results of a roll were left out.
        self.skipped = False
        self._code: dict[int, _Code] = {}

    def key_of(self, state: State) -> tuple[int, tuple[int, ...]]:
        pick = self.layout.picker(self.layout.kept[state.block].live)[1]
        return state.block, pick(state.slots)

    def outcomes(self, state: State) -> list[Outcome]:
        block, slots, trail = state
        event, inputs = self.layout.kept[block].event, self._code_of(block).inputs
        try:
            if isinstance(event, Roll):
                results = self.rolls.at(block, event, inputs[0](slots))
                self.skipped |= not results.complete
                return results.tried
            if isinstance(event, Chance):
                hits, cases = inputs[0](slots), inputs[1](slots)
                return [(hit,) for hit, can in ((1, hits > 0), (0, hits < cases)) if can]
            if not isinstance(event, Choose):
                return [(0,)]
            picks: list[Outcome] = [(index,) for index, test in enumerate(inputs) if test(slots)]
        except _Overflow as overflow:
            self._arrive(
                State(self.layout.plan.flat.overflows[overflow.args[0]].number, slots, trail)
            )
            return []

        for (index,) in picks:
            if event.statement.offers[index] not in self.shown:
                self._show(event.statement.offers[index], Trail(trail, block, (index,)))
        if not picks:
            self._arrive(State(event.empty.number, slots, trail))
        return picks

    def after(
        self, state: State, outcome: Outcome, passed: list[int] | None = None
    ) -> State | None:
        """Play on to the next event; None if the game stops first."""
        block, slots = state.block, state.slots.copy()
        trail = Trail(state.trail, block, outcome)
        event = self.layout.kept[block].event
        if isinstance(event, Roll):
            for slot, result in zip(event.slots, outcome, strict=True):
                slots[slot] = result
        elif isinstance(event, Chance | Choose):
            slots[event.slot] = outcome[0]

        code = self._code_of(block)
        try:
            while True:
                if passed is not None:
                    passed.append(block)
                _, row, stores, value, cuts, targets, _ = code
                if row is not None and row not in self.shown:
                    self._show(row, trail)
                for slot, seat, reader in stores:
                    slots[slot if seat is None else slot + seat(slots)] = reader(slots)
                block = targets[bisect_right(cuts, value(slots))]
                code = self._code.get(block) or self._code_of(block)
                if code.halts:
                    break
        except _Overflow as overflow:
            block = self.layout.plan.flat.overflows[overflow.args[0]].number
        return self._arrive(State(block, slots, trail))

    def playthrough(self, trail: Trail | None, goal: Goal | None = None) -> Playthrough:
        steps = list(trail.backwards()) if trail else []
        outcomes = [number for step in reversed(steps) for number in step.outcome]
        mark = goal if isinstance(goal, str | core.Row | core.Offer) else None
        return playthrough_of(self.layout.plan, outcomes, mark)

    def _arrive(self, state: State) -> State | None:
        event, detail = self.layout.kept[state.block].event, state.slots[DETAIL]
        is_final = state.block >= self.layout.first_final
        if is_final or isinstance(event, Enter):
            for goal in goals_on_arrival(event, range(detail, detail + 1)):
                if goal not in self.shown:
                    has_value = isinstance(goal, Fault) and goal.has_value
                    self._show(goal, state.trail, detail if has_value else None)
        return None if is_final else state

    def _show(self, goal: Goal, trail: Trail | None, value: int | None = None) -> None:
        self.shown[goal] = Witness(lambda: self.playthrough(trail, goal), value)

    def _code_of(self, block: int) -> _Code:
        if block in self._code:
            return self._code[block]

        kept = self.layout.kept[block]
        event = kept.event
        inputs: Sequence[Value] = ()
        if isinstance(event, Roll):
            inputs = [event.dice]
        elif isinstance(event, Chance):
            inputs = [event.hits, event.out_of]
        elif isinstance(event, Choose):
            inputs = event.conditions

        self._code[block] = _Code(
            block >= self.layout.first_final
            or isinstance(event, Enter | Pass | Choose | Roll | Chance),
            event.row if isinstance(event, Take) else None,
            [
                (
                    target.slot,
                    reader_of(target.parts[0]) if target.parts else None,
                    reader_of(value),
                )
                for target, value in kept.stores
            ],
            reader_of(kept.value),
            kept.cuts,
            kept.targets,
            [reader_of(each) for each in inputs],
        )
        return self._code[block]


def reader_of(value: Value) -> Reader:
    name, slot, number = value.operator, value.slot, value.low
    if name == "constant":
        return lambda slots: number
    if name == "slot" and not value.parts:
        return itemgetter(slot)

    first, *others = map(reader_of, value.parts)
    if name == "slot":
        return lambda slots: slots[slot + first(slots)]
    if name == "abs":
        return lambda slots: abs(first(slots))
    if name == "either":
        then, otherwise = others
        return lambda slots: then(slots) if first(slots) else otherwise(slots)

    work_out, second = OPERATIONS[name], others[0]
    if value.overflow is None:
        return lambda slots: work_out(first(slots), second(slots))

    def checked(slots: Sequence[int]) -> int:
        result = work_out(first(slots), second(slots))
        if not -LARGEST <= result <= LARGEST:
            raise _Overflow(value.overflow)
        return result

    return checked
