"""Turns a program and its settings into blocks.

A rule is copied to each place that calls it, so that its arguments fold and its locals die
there. Where copies would grow too fast, all callers share one, and leave their number in a slot.
"""

from dataclasses import dataclass, field

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import (
    DETAIL,
    Block,
    Chance,
    Choose,
    End,
    Enter,
    Flat,
    Pass,
    Roll,
    Store,
    Take,
)
from gbdsl.analysis.ir.builder import Builder
from gbdsl.analysis.ir.slots import Slots
from gbdsl.analysis.ir.values import TRUE, Range, Value
from gbdsl.depth import deep_stack
from gbdsl.dice.die import MOST_DICE, Die
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST, Settings

# In statements, with those of the rules that it calls.
LARGEST_COPY = 3_000
MOST_COPIED = 100_000
DEEPEST_COPY = 20


@dataclass
class Frame:
    """The routine being flattened."""

    after: Block = field(default_factory=Block)
    result: int | None = None
    depth: int = 0
    # For each label: the loop's head, and what follows the loop.
    loops: dict[int, tuple[Block, Block]] = field(default_factory=dict)


@dataclass
class SharedRule:
    rule: core.Routine
    entry: Block
    parameters: list[int]
    caller: int
    frame: Frame
    returns: list[Block] = field(default_factory=list)


def flatten(program: core.Program, settings: Settings, start: str) -> Flat:
    with deep_stack():
        return Flattener(program, settings).flatten(start)


class Flattener:
    def __init__(self, program: core.Program, settings: Settings) -> None:
        self.program = program
        self.slots = Slots(program, settings)
        self.out = Builder(self.slots)
        self.frame = Frame()
        self.stages: dict[str, Block] = {}
        self.waiting_stages: list[str] = []
        self.shared: dict[str, SharedRule] = {}
        self.endings: dict[core.End, Block] = {}
        self.repeated: set[core.Statement] = set()
        self.copied = 0

        self.sizes: dict[str, int] = {}
        self.writes: dict[str, set[core.Variable]] = {}
        for name, rule in program.rules.items():
            self.writes[name] = self.written_in(rule.body)
            self.sizes[name] = sum(
                1 + self.sizes[each.routine] if isinstance(each, core.Call) else 1
                for each in core.walk(rule.body)
            )

    def flatten(self, start: str) -> Flat:
        self.set_up(start)
        asked_first_visit = self.flatten_stages_and_shared_rules()
        for name, entry in self.stages.items():
            entry.stores[:0] = self.notes_of_visit(name, name in asked_first_visit)

        slots = self.slots
        for final in (*self.endings.values(), *slots.faults.values()):
            self.out.open(final, {})
        return Flat(
            self.out.blocks,
            self.stages,
            slots.widths,
            slots.variables,
            slots.visited,
            slots.locals,
            slots.overflows,
        )

    def set_up(self, start: str) -> None:
        slots = self.slots
        zeros = {slot: (0, 0) for variable in slots.variables for slot in slots.all_of(variable)}
        self.out.open(Block(Pass()), zeros)
        self.block(self.program.setup.body)
        self.out.place(self.frame.after)
        known = dict(slots.known)
        self.out.jump(self.stage(start))
        self.flatten_shared_rules()

        changing: set[core.Variable] = set()
        for stage in self.program.stages.values():
            changing |= self.written_in(stage.body)
        slots.fixed = {
            slot: known[slot]
            for variable in slots.variables.keys() - changing
            for slot in slots.all_of(variable)
            if slot in known
        }

    def flatten_stages_and_shared_rules(self) -> set[str]:
        """Gives the stages in which `first visit` may be asked."""
        asking: set[str] = set()
        shared_rule_asks = False
        done: set[str] = set()
        while self.waiting_stages:
            while self.waiting_stages:
                name = self.waiting_stages.pop()
                self.slots.begin_routine(pooled=True)
                self.frame = Frame()
                self.out.open(self.stages[name], {})
                self.text(self.program.stages[name].title)
                self.block(self.program.stages[name].body)
                self.out.fail("dead-end", self.program.stages[name].site, None)
                if self.slots.asked_first_visit:
                    asking.add(name)
                done.add(name)
            shared_rule_asks |= self.flatten_shared_rules()
        return done if shared_rule_asks else asking

    def flatten_shared_rules(self) -> bool:
        asked_first_visit = False
        # Callers come first, so each rule's callers are all known when its turn comes.
        for name in reversed(self.program.rules) if self.shared else ():
            shared = self.shared.pop(name, None)
            if shared is None:
                continue
            self.slots.begin_routine(pooled=False)
            self.slots.homes.update(zip(shared.rule.parameters, shared.parameters, strict=True))
            self.frame = shared.frame
            self.out.open(shared.entry, {})
            self.block(shared.rule.body)
            self.out.place(shared.frame.after)
            cuts = range(1, len(shared.returns))
            self.out.branch(values.in_slot(shared.caller), cuts, shared.returns)
            asked_first_visit |= self.slots.asked_first_visit
        return asked_first_visit

    def notes_of_visit(self, name: str, asks_if_first: bool) -> list[Store]:
        if not asks_if_first and name not in self.slots.visited:
            return []
        visited = values.in_slot(self.slots.visited_slot(name), 0, 1)
        first = Store(values.in_slot(self.slots.first_visit), values.negated(visited))
        return [first, Store(visited, TRUE)] if asks_if_first else [Store(visited, TRUE)]

    def stage(self, name: str) -> Block:
        if name not in self.stages:
            self.stages[name] = Block(Enter(name))
            self.waiting_stages.append(name)
        return self.stages[name]

    def written_in(self, block: core.Block) -> set[core.Variable]:
        written: set[core.Variable] = set()
        for statement in core.walk(block):
            match statement:
                case core.Assign(target):
                    written.add(target.variable)
                case core.Roll(targets):
                    written.update(targets)
                case core.Chance(variable) | core.Choose(variable):
                    written.add(variable)
                case core.Call(routine, _, result):
                    written.update(each for each in self.writes[routine] if each.scope != "local")
                    written.update([result] if result else [])
        return written

    def forget(self, variables: set[core.Variable]) -> None:
        for variable in variables:
            self.out.forget(self.slots.all_of(variable))

    def text(self, text: core.Text) -> None:
        self.slots.check_text(text)
        self.out.add_checks()

    def block(self, block: core.Block) -> None:
        for statement in block:
            if self.out.current is None:
                return
            self.statement(statement)

    def statement(self, statement: core.Statement) -> None:
        out = self.out
        match statement:
            case core.Say(text):
                self.text(text)
            case core.Term(value=expr) | core.Total(expr):
                self.text((core.Show(expr, "number"),))
            case core.Assign(target, expr):
                out.store(self.slots.place(target), out.value(expr))
            case core.Roll():
                self.roll(statement)
            case core.Chance(target, hits, out_of):
                slot = self.slots.home(target)
                repeated = statement in self.repeated
                out.event(Chance(statement, slot, out.value(hits), out.value(out_of), repeated))
                self.slots.known[slot] = 0, 1
            case core.If():
                self.branches(statement)
            case core.Table():
                self.table(statement)
            case core.Loop():
                self.loop(statement)
            case core.Continue(label):
                out.jump(self.frame.loops[label][0])
            case core.Break(label):
                out.jump(self.frame.loops[label][1])
            case core.Call():
                self.call(statement)
            case core.Return(answer):
                value = None if answer is None else out.value(answer)
                if value is not None and self.frame.result is not None:
                    out.store_in(self.frame.result, value)
                out.jump(self.frame.after)
            case core.Choose():
                self.choose(statement)
            case core.GoTo(stage):
                out.jump(self.stage(stage))
            case core.End(winner=winner):
                out.store_in(DETAIL, out.value(winner))
                out.jump(self.endings.setdefault(statement, Block(End(statement))))
            case core.Fail(code, site, shown):
                out.fail(code, site, None if shown is None else out.value(shown))

    def roll(self, roll: core.Roll) -> None:
        dice = self.out.value(roll.count)
        slots = tuple(map(self.slots.home, roll.targets))
        self.out.event(Roll(roll, slots, dice))
        for slot in slots:
            self.slots.known[slot] = _results_of(roll.die, dice, roll.sort)

    def branches(self, statement: core.If) -> None:
        after = Block()
        for condition, body in statement.branches:
            if self.out.current is None:
                break
            otherwise = Block()
            self.out.leave_unless(self.out.value(condition), otherwise)
            self.block(body)
            self.out.jump(after)
            self.out.place(otherwise)
        self.block(statement.otherwise)
        self.out.place(after)

    def table(self, table: core.Table) -> None:
        value = self.out.value(table.value)
        rows = {row: Block(Take(table, row)) for row in table.rows}
        missing = Block()
        other = next((block for row, block in rows.items() if not row.ranges), missing)

        cuts: list[int] = []
        targets = []
        ranges = [(low, high, block) for row, block in rows.items() for low, high in row.ranges]
        for low, high, block in sorted(ranges, key=lambda each: each[:2]):
            reached = cuts[-1] if cuts else -LARGEST
            if low > reached:
                cuts.append(low)
                targets.append(other)
            if high >= reached:
                cuts.append(high + 1)
                targets.append(block)
        self.out.branch(value, cuts, [*targets, other])

        after = Block()
        for row, block in rows.items():
            if self.out.place(block):
                self.block(row.body)
                self.out.jump(after)
        if self.out.place(missing):
            self.out.fail("no-row", table.site, value)
        self.out.place(after)

    def loop(self, loop: core.Loop) -> None:
        busy = core.Roll | core.Chance | core.Choose | core.Call | core.Loop
        draws = [each for each in core.walk(loop.body) if isinstance(each, busy)]
        if len(draws) == 1:
            self.repeated.add(draws[0])

        head, after = self.frame.loops[loop.label] = Block(Pass()), Block()
        self.forget(self.written_in(loop.body))
        self.out.place(head)
        self.block(loop.body)
        self.out.jump(head)
        self.out.place(after)

    def choose(self, choose: core.Choose) -> None:
        conditions = tuple(values.truth(self.out.value(each.condition)) for each in choose.offers)
        for offer, condition in zip(choose.offers, conditions, strict=True):
            self.slots.check_text(offer.label, condition)
        self.out.store_in(DETAIL, self.out.value(core.Read(self.program.turn)))

        slot = self.slots.home(choose.result)
        self.out.event(Choose(choose, slot, conditions, self.slots.fault("no-choice", choose.site)))
        self.slots.known[slot] = 0, max(len(conditions) - 1, 0)

    def call(self, call: core.Call) -> None:
        rule = self.program.rules[call.routine]
        arguments = [self.out.value(argument) for argument in call.arguments]
        result = None if call.result is None else self.slots.home(call.result)
        size = self.sizes[call.routine]
        too_many = self.copied + size > MOST_COPIED
        if size > LARGEST_COPY or too_many or self.frame.depth >= DEEPEST_COPY:
            self.call_shared(call.routine, arguments, result)
            return

        self.copied += 0 if self.frame.depth else size
        if self.out.current is not None:
            self.out.current.calls += 1
        for parameter, argument in zip(rule.parameters, arguments, strict=True):
            self.out.store_in(self.slots.home(parameter), argument)
        caller, self.frame = self.frame, Frame(result=result, depth=self.frame.depth + 1)
        self.block(rule.body)
        self.out.place(self.frame.after)
        self.frame = caller

    def call_shared(self, name: str, arguments: list[Value], result: int | None) -> None:
        if self.out.current is None:
            return
        if name not in self.shared:
            rule, new = self.program.rules[name], self.slots.new_local
            parameters = [new() for _ in rule.parameters]
            self.shared[name] = SharedRule(
                rule, Block(Pass()), parameters, new(), Frame(result=new())
            )
        shared = self.shared[name]

        for slot, argument in zip(shared.parameters, arguments, strict=True):
            self.out.store_in(slot, argument)
        self.out.store_in(shared.caller, values.constant(len(shared.returns)))
        self.out.jump(shared.entry)

        shared.returns.append(Block(Pass()))
        self.out.open(shared.returns[-1], dict(self.slots.known))
        self.forget(self.writes[name])
        if result is not None and shared.frame.result is not None:
            self.out.store_in(result, values.in_slot(shared.frame.result))


def _results_of(die: Die, dice: Value, single: bool) -> Range:
    throws = (1, die.explode + 1)
    low = min(die.faces[0] * times for times in throws)
    high = max(die.faces[-1] * times for times in throws)
    if single:
        return min(low, 0), max(high, 0)
    if die.success is not None:
        low, high = 0, 1
    counts = [min(max(count, 0), die.keep or MOST_DICE) for count in (dice.low, dice.high)]
    return min(low * count for count in counts), max(high * count for count in counts)
