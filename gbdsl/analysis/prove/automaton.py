"""A pruned program as a control-flow automaton: locations, and edges that each do one thing.

Each block starts at the location with its number. A goal is a set of locations.
"""

from bisect import bisect_right
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple, assert_never

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import (
    DETAIL,
    Chance,
    Choose,
    End,
    Enter,
    Fault,
    Pass,
    Roll,
    Store,
    Take,
)
from gbdsl.analysis.ir.plan import Plan, RollKind
from gbdsl.analysis.ir.prune import Kept
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet, slot_set, slots_in
from gbdsl.analysis.ir.values import Value
from gbdsl.analysis.search.goals import Goal, Won
from gbdsl.analysis.search.order import reverse_postorder
from gbdsl.intervals import Interval
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST


class Assume(NamedTuple):
    """Play goes this way if the value is within these."""

    value: Value
    low: int = 1
    high: int = 1


class Draw(NamedTuple):
    roll: Roll
    kind: RollKind


Operation = Assume | Store | Draw
ALWAYS = Assume(values.TRUE)


class Edge(NamedTuple):
    source: int
    operation: Operation
    target: int

    @property
    def ends(self) -> tuple[int, int]:
        return self.source, self.target


class Call(NamedTuple):
    """A call of a shared rule, summed up: the heads at which it can end, and what it may change."""

    exits: set[int]
    written: SlotSet


def may_be_empty(choice: Choose) -> bool:
    return not (choice.statement.never_empty or any(each.low for each in choice.conditions))


def written_by(operation: Operation) -> SlotSet:
    if isinstance(operation, Draw):
        return slot_set(operation.roll.slots)
    return operation.target.may_be if isinstance(operation, Store) else NO_SLOTS


def read_by(operation: Operation) -> SlotSet:
    return operation.roll.dice.reads if isinstance(operation, Draw) else operation.value.reads


class Automaton:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.turn = plan.flat.variables[plan.program.turn]
        self.variables: dict[core.Variable, SlotSet] = {
            each: slot_set(
                range(first, first + (plan.program.seats if each.scope == "player" else 1))
            )
            for each, first in plan.flat.variables.items()
        }
        size = len(plan.flat.blocks)
        self.out: list[list[Edge]] = [[] for _ in range(size)]
        self.into: list[list[Edge]] = [[] for _ in range(size)]
        # The block that each location is part of.
        self.blocks = list(range(size))
        self.goals: dict[Goal, list[int]] = defaultdict(list)
        self.stages = {entry.number: name for name, entry in plan.flat.stages.items()}
        # Every cycle has one of these: the entry of a stage, or the head of a loop.
        self.heads: set[int] = set()
        # Where a pick or a chance decides among the edges that are open.
        self.free: set[int] = set()
        self.menus: set[int] = set()
        for number, kept in plan.kept.items():
            self._add_block(number, kept)

        # By the source and the target of an edge: those into shared rules, and those out of them.
        self.calls: dict[tuple[int, int], Call] = {}
        self.returns: set[tuple[int, int]] = set()
        # Pruning drops a call's own block if it need not come back. Edges alone are sound too.
        if plan.flat.returns.keys() <= plan.kept.keys():
            self._add_calls()

    def live_at(self, location: int) -> SlotSet:
        """At the start of its block."""
        return self.plan.kept[self.blocks[location]].live

    @cached_property
    def declared(self) -> list[Interval]:
        """What each slot stays within, once the game is set up."""
        limits = [(-LARGEST, LARGEST)] * len(self.plan.flat.widths)
        for variable, own in self.variables.items():
            for slot in slots_in(own):
                limits[slot] = variable.low, variable.high
        return limits

    def stages_of(self, location: int) -> set[str]:
        """The stage that it is part of; or, in a shared rule, all that use the rule."""
        found, seen = [location], {location}
        for each in found:
            if each not in self.stages:
                sources = {edge.source for edge in self.into[each]} - seen
                seen |= sources
                found += sources
        return {self.stages[each] for each in found if each in self.stages}

    @cached_property
    def order(self) -> dict[int, int]:
        """Each location's place in the reverse postorder."""
        locations = reverse_postorder(
            lambda at: [edge.target for edge in self.out[at]], self.stages
        )
        return {location: place for place, location in enumerate(locations)}

    def _link(self, source: int, operation: Operation, target: int | None = None) -> int:
        if target is None:
            target = len(self.out)
            self.out.append([])
            self.into.append([])
            self.blocks.append(self.blocks[source])
        edge = Edge(source, operation, target)
        self.out[source].append(edge)
        self.into[target].append(edge)
        return target

    def _add_block(self, at: int, kept: Kept) -> None:
        match event := kept.event:
            case None:
                self._add_rest(at, kept)
            case Enter() | Pass():
                self.heads.add(at)
                if isinstance(event, Enter):
                    self.goals[event.stage].append(at)
                self._add_rest(at, kept)
            case Take():
                self.goals[event.row].append(at)
                self._add_rest(at, kept)
            case Roll():
                kind = self.plan.kinds[self.plan.kind_of[at]]
                self._add_rest(self._link(at, Draw(event, kind)), kept)
            case Chance():
                self.free.add(at)
                misses = values.binary("<", event.hits, event.out_of)
                for hit, can in ((1, values.truth(event.hits)), (0, misses)):
                    self._add_pick(self._link(at, Assume(can)), kept, event.slot, hit)
            case Choose():
                self._add_choice(at, kept, event)
            case End():
                self.goals[event.statement].append(at)
                for seat in range(1, self.plan.program.seats + 1):
                    is_winner = Assume(values.in_slot(DETAIL), seat, seat)
                    self.goals[Won(seat)].append(self._link(at, is_winner))
            case Fault():
                self.goals[event].append(at)
            case _:
                assert_never(event)

    def _add_choice(self, at: int, kept: Kept, choice: Choose) -> None:
        if may_be_empty(choice):
            # Two ways part here: to the options, and past each of them to the fault.
            empty, at = at, self._link(at, ALWAYS)
            for condition in choice.conditions:
                empty = self._link(empty, Assume(condition, 0, 0))
            self._link(empty, ALWAYS, choice.empty.number)

        self.free.add(at)
        self.menus.add(at)
        for index, condition in enumerate(choice.conditions):
            offered = self._link(at, Assume(condition))
            self.goals[choice.statement.offers[index]].append(offered)
            self._add_pick(offered, kept, choice.slot, index)

    def _add_pick(self, at: int, kept: Kept, slot: int, pick: int) -> None:
        """Goes straight to the pick's own lines, so that they know that its condition held."""
        store = Store(values.in_slot(slot), values.constant(pick))
        target = None
        while kept.value.reads in (NO_SLOTS, 1 << slot) and not kept.stores:
            if (result := _value_of(kept.value, pick)) is None:
                break
            target = kept.targets[bisect_right(kept.cuts, result)]
            kept = self.plan.kept[target]
            if kept.event is not None:
                break
        if target is None:
            self._add_rest(self._link(at, store), kept)
        else:
            self._link(at, store, target)

    def _add_calls(self) -> None:
        flat = self.plan.flat
        comebacks = set(flat.returns.values())

        @cache
        def summary(entry: int) -> Call:
            exits, written, inside = set(), NO_SLOTS, [entry]
            seen = {entry}
            for location in inside:
                for source, operation, target in self.out[location]:
                    written |= written_by(operation)
                    if inner := call_along(source, target):
                        exits |= inner.exits & self.stages.keys()
                        written |= inner.written
                        target = flat.returns[self.blocks[source]]
                    elif target in comebacks or target in self.stages:
                        self.returns.add((source, target))
                        exits |= {target} & self.stages.keys()
                        continue
                    if target not in seen:
                        seen.add(target)
                        inside.append(target)
            return Call(exits, written)

        def call_along(source: int, target: int) -> Call | None:
            block = self.blocks[source]
            if block not in flat.returns or target != flat.blocks[block].targets[0].number:
                return None
            exits, written = summary(target)
            return Call(exits | {flat.returns[block]}, written)

        for block in flat.returns:
            for source, _, target in self.into[flat.blocks[block].targets[0].number]:
                if self.blocks[source] == block and (call := call_along(source, target)):
                    self.calls[source, target] = call

    def _add_rest(self, at: int, kept: Kept) -> None:
        for earlier, store in zip([None, *kept.stores], kept.stores, strict=False):
            at = self._link(at, _spelt_out(store, earlier) if earlier else store)
        if not kept.cuts:
            self._link(at, ALWAYS, kept.targets[0])
            return
        lows, ends = (-LARGEST, *kept.cuts), (*kept.cuts, LARGEST + 1)
        for low, end, target in zip(lows, ends, kept.targets, strict=True):
            self._link(at, Assume(kept.value, low, end - 1), target)


def _spelt_out(store: Store, earlier: Store) -> Store:
    """`t = x - 1; x = max(t, 0)` shows that `x` falls only once it is said without `t`."""
    temporary, meaning = earlier
    reads_itself = meaning.reads & store.target.may_be
    if temporary.parts or not reads_itself or meaning.reads & temporary.may_be:
        return store

    def spelt(value: Value) -> Value:
        if not value.reads & temporary.may_be:
            return value
        if not value.parts:
            return meaning
        parts = tuple(map(spelt, value.parts))
        return value._replace(parts=parts, reads=value.reads | meaning.reads)

    return Store(store.target, spelt(store.value))


def _value_of(value: Value, pick: int) -> int | None:
    """For the tests by which a pick finds its lines; None for any other."""
    if value.known:
        return value.low
    if value.operator == "slot":
        return pick
    if value.operator in ("==", "<=") and value.parts[0].operator == "slot":
        limit = value.parts[1]
        if limit.known:
            return int(pick == limit.low or (value.operator == "<=" and pick < limit.low))
    return None
