"""Lays blocks out in order, and carries what is known about the slots from one to the next."""

from collections.abc import Iterable, Sequence

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import DETAIL, Block, Event, Store
from gbdsl.analysis.ir.slots import Slots
from gbdsl.analysis.ir.values import FALSE, Value
from gbdsl.diagnostics import Span
from gbdsl.intervals import Interval, hull
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST


class Builder:
    """`current` is None where play cannot come; whatever is added there is left out."""

    def __init__(self, slots: Slots) -> None:
        self.slots = slots
        self.blocks: list[Block] = []
        self.current: Block | None = None
        self._arriving: dict[Block, dict[int, Interval]] = {}

    def open(self, block: Block, known: dict[int, Interval]) -> None:
        block.number = len(self.blocks)
        self.blocks.append(block)
        self.current = block
        self.slots.known = known

    def place(self, block: Block) -> bool:
        """Go on in `block`, if anything leads there."""
        self.jump(block)
        if block in self._arriving:
            self.open(block, self._arriving.pop(block))
        return self.current is not None

    def event(self, event: Event) -> None:
        self.place(Block(event))

    def say(self, statement: core.Say) -> None:
        if self.current is not None:
            self.current.says.append(statement)

    def jump(self, target: Block) -> None:
        self.branch(FALSE, (), (target,))

    def branch(self, value: Value, cuts: Sequence[int], targets: Sequence[Block]) -> None:
        if self.current is None:
            return
        ends = zip((-LARGEST, *cuts), (*cuts, LARGEST + 1), targets, strict=True)
        ways = [(cut, to) for low, cut, to in ends if low <= value.high and value.low < cut]
        self.current.value = value
        self.current.cuts = tuple(cut for cut, _ in ways[:-1])
        self.current.targets = tuple(to for _, to in ways)
        for target in self.current.targets:
            self._arrive(target, alone=len(ways) == 1)
        self.current = None

    def _arrive(self, target: Block, alone: bool) -> None:
        known = self.slots.known
        if target.number >= 0 or target.final:
            return
        if target not in self._arriving:
            self._arriving[target] = known if alone else dict(known)
            return
        self._arriving[target] = {
            slot: hull(interval, known[slot])
            for slot, interval in self._arriving[target].items()
            if slot in known
        }

    def leave_if(self, condition: Value, target: Block) -> None:
        if condition.known and not condition.low:
            return
        rest = Block()
        self.branch(values.truth(condition), (1,), (rest, target))
        self.place(rest)

    def leave_unless(self, condition: Value, target: Block) -> None:
        if condition.known and condition.low:
            return
        rest = Block()
        self.branch(values.truth(condition), (1,), (target, rest))
        self.place(rest)

    def value(self, expr: core.Expr) -> Value:
        value = self.slots.value(expr)
        self.add_checks()
        return value

    def add_checks(self) -> None:
        """A division by zero is a jump of its own, so it stays when nothing needs the quotient."""
        for condition, site in self.slots.zero_divisions:
            self.leave_if(condition, self.slots.fault("division-by-zero", site))
        self.slots.zero_divisions.clear()
        for value in self.slots.shown:
            self.store_in(DETAIL, value)
        self.slots.shown.clear()

    def store(self, target: Value, value: Value) -> None:
        if self.current is None:
            return
        self.current.stores.append(Store(target, value))
        if target.parts:
            self.forget(range(target.slot + 1, target.slot + 1 + self.slots.seats))
        elif value.may_fail:
            # If its range settled a later test, nothing would need it, and it could not fail.
            self.forget([target.slot])
        else:
            self.slots.known[target.slot] = value.interval

    def store_in(self, slot: int, value: Value) -> None:
        self.store(values.in_slot(slot), value)

    def forget(self, slots: Iterable[int]) -> None:
        for slot in slots:
            self.slots.known.pop(slot, None)

    def fail(self, code: str, site: Span, value: Value | None) -> None:
        if value is not None:
            self.store_in(DETAIL, value)
        self.jump(self.slots.fault(code, site, value is not None))
