"""Turns a program and its settings into blocks.

A rule is copied to each place that calls it, so that its arguments fold and its locals die
there. Where copies would grow too fast, all callers share one, and leave their number in a slot.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import assert_never

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import (
    DETAIL,
    NO_PICK,
    Block,
    Calls,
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
from gbdsl.analysis.ir.lookups import looked_up, rows_by_key
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet
from gbdsl.analysis.ir.slots import Slots
from gbdsl.analysis.ir.values import TRUE, Value
from gbdsl.depth import deep_stack
from gbdsl.dice.die import MOST_DICE, Die, parse_die
from gbdsl.intervals import Interval, clamped, combine
from gbdsl.program import core
from gbdsl.runtime.values import Settings

# In statements, with those of the rules that it calls.
LARGEST_COPY = 3_000
MOST_COPIED = 100_000
# A menu can grow with the book, as that of `carry` does, and so can the places that use it.
MOST_OFFERS_COPIED = 2_000
DEEPEST_COPY = 20


@dataclass
class Frame:
    """The routine being flattened."""

    after: Block = field(default_factory=Block)
    result: int | None = None
    stage: str = ""
    calls: Calls = ()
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
        self.returns: dict[int, int] = {}
        self.copied = 0

        self.sizes: dict[str, int] = {}
        self.offers: dict[str, int] = {}
        self.writes: dict[str, set[core.Variable]] = {}
        for name, rule in program.rules.items():
            self.writes[name] = self.written_in(rule.body)
            self.offers[name] = sum(
                len(each.offers) for each in core.walk(rule.body) if isinstance(each, core.Choose)
            )
            self.sizes[name] = sum(
                1 + self.sizes[each.routine] if isinstance(each, core.Call) else 1
                for each in core.walk(rule.body)
            )
        routines = [*program.stages.values(), *program.rules.values()]
        self.callers = Counter(
            each.routine
            for routine in routines
            for each in core.walk(routine.body)
            if isinstance(each, core.Call)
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
            self.returns,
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
                self.frame = Frame(stage=name)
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
            written.update(_results_of(statement))
            if isinstance(statement, core.Call):
                written.update(
                    each for each in self.writes[statement.routine] if each.scope != "local"
                )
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
                out.say(statement)
            case core.Term(value=expr) | core.Total(expr):
                self.text((core.Show(expr, "number"),))
            case core.Assign(target, expr):
                out.store(self.slots.place(target), out.value(expr))
            case core.Roll():
                self.roll(statement)
            case core.Chance(target, hits, out_of):
                slot = self.slots.home(target)
                repeated = statement in self.repeated
                odds = out.value(hits), out.value(out_of)
                out.event(Chance(statement, slot, *odds, repeated, self.frame.calls))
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
                self.choose(self.menu(statement), out.value(core.Read(self.program.turn)))
            case core.ChooseSecretly():
                self.choose_secretly(statement)
            case core.GoTo(stage):
                out.jump(self.stage(stage))
            case core.End(winner=winner):
                out.store_in(DETAIL, out.value(winner))
                out.jump(self.endings.setdefault(statement, Block(End(statement))))
            case core.Fail(code, site, shown):
                out.fail(code, site, None if shown is None else out.value(shown))
            case _:
                assert_never(statement)

    def roll(self, roll: core.Roll) -> None:
        dice = self.out.value(roll.count)
        sides = None if roll.sides is None else self.out.value(roll.sides)
        if sides is not None:
            most = min(max(sides.high, 1), len(roll.die.faces))
            roll = replace(roll, die=parse_die(f"d{most}"))
            sides = None if sides.known else sides

        slots = tuple(map(self.slots.home, roll.targets))
        if sides is not None:
            # The roll may overwrite what these read.
            count = values.binary("max", dice, values.FALSE)
            self.out.store_in(DETAIL, sides if roll.sort else values.binary("*", count, sides))
        self.out.event(Roll(roll, slots, dice, sides, self.frame.calls))
        results = _interval_of(roll.die, dice, roll.sort)
        for slot in slots:
            if sides is not None:
                rolled = values.in_slot(slot, *results)
                self.out.store_in(slot, values.binary("min", rolled, values.in_slot(DETAIL, 0)))
            self.slots.known[slot] = results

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
        if self.frame.result is not None and (answer := looked_up(self.slots, (table,))):
            self.out.store_in(self.frame.result, answer)
            self.out.jump(self.frame.after)
            return

        value = self.out.value(table.value)
        rows = {row: Block(Take(table, row)) for row in table.rows}
        missing = Block()
        cuts, by_key = rows_by_key(table)
        self.out.branch(value, cuts, [rows[row] if row else missing for row in by_key])

        after = Block()
        for row, block in rows.items():
            if self.out.place(block):
                self.block(row.body)
                self.out.jump(after)
        if self.out.place(missing):
            self.out.fail("no-row", table.site, value)
        self.out.place(after)

    def loop(self, loop: core.Loop) -> None:
        busy = core.Roll | core.Chance | core.Choose | core.ChooseSecretly | core.Call | core.Loop
        draws = [each for each in core.walk(loop.body) if isinstance(each, busy)]
        if len(draws) == 1:
            self.repeated.add(draws[0])

        head, after = self.frame.loops[loop.label] = Block(Pass()), Block()
        self.forget(self.written_in(loop.body))
        self.out.place(head)
        self.block(loop.body)
        self.out.jump(head)
        self.out.place(after)

    def menu(self, choose: core.Choose) -> Choose:
        conditions = tuple(values.truth(self.out.value(each.condition)) for each in choose.offers)
        self.slots.check_text(choose.question)
        for offer, condition in zip(choose.offers, conditions, strict=True):
            self.slots.check_text(offer.label, condition)
        self.out.add_checks()

        slot, empty = self.slots.home(choose.result), self.slots.fault("no-choice", choose.site)
        return Choose(
            choose, slot, conditions, empty, self.frame.calls, self.frame.stage, self.slots.homes
        )

    def choose(self, menu: Choose, seat: Value) -> None:
        self.out.store_in(DETAIL, seat)
        self.out.event(menu)
        self.slots.known[menu.slot] = 0, max(len(menu.conditions) - 1, 0)

    def choose_secretly(self, statement: core.ChooseSecretly) -> None:
        unseen: SlotSet = NO_SLOTS
        recalled: SlotSet = NO_SLOTS
        for pick in statement.picks:
            slot = self.slots.home(pick.choose.result)
            self.out.store_in(slot, values.constant(NO_PICK))
            takes_part, after = self.out.value(pick.takes_part), Block()
            self.out.leave_unless(takes_part, after)
            menu = self.menu(pick.choose)._replace(secret=True, unseen=unseen, recalled=recalled)
            self.choose(menu, values.constant(pick.seat))
            self.out.place(after)

            unseen |= 1 << slot
            for value in (takes_part, *menu.conditions):
                recalled |= value.reads

    def call(self, call: core.Call) -> None:
        rule = self.program.rules[call.routine]
        arguments = [self.out.value(argument) for argument in call.arguments]
        result = None if call.result is None else self.slots.home(call.result)
        size = self.sizes[call.routine]
        offers = self.offers[call.routine] * (self.callers[call.routine] - 1)
        too_many = self.copied + size > MOST_COPIED or offers > MOST_OFFERS_COPIED
        if size > LARGEST_COPY or too_many or len(self.frame.calls) >= DEEPEST_COPY:
            self.call_shared(call.routine, arguments, result)
            return

        self.copied += 0 if self.frame.calls else size
        if self.out.current is not None:
            self.out.current.calls += 1
        for parameter, argument in zip(rule.parameters, arguments, strict=True):
            self.out.store_in(self.slots.home(parameter), argument)
        caller, self.frame = (
            self.frame,
            Frame(result=result, stage=self.frame.stage, calls=(*self.frame.calls, call)),
        )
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
        self.returns[self.out.current.number] = len(self.out.blocks)
        self.out.jump(shared.entry)

        shared.returns.append(Block(Pass()))
        self.out.open(shared.returns[-1], dict(self.slots.known))
        self.forget(self.writes[name])
        if result is not None and shared.frame.result is not None:
            self.out.store_in(result, values.in_slot(shared.frame.result))


def _results_of(statement: core.Statement) -> list[core.Variable]:
    """The variables that it sets itself, leaving out its blocks and the rule that it calls."""
    match statement:
        case core.Assign(target):
            return [target.variable]
        case core.Roll(targets):
            return list(targets)
        case core.Chance(variable) | core.Choose(variable):
            return [variable]
        case core.ChooseSecretly(picks):
            return [pick.choose.result for pick in picks]
        case core.Call(result=result):
            return [] if result is None else [result]
        case core.Say() | core.Term() | core.Total() | core.If() | core.Table() | core.Loop():
            return []
        case (
            core.Break() | core.Continue() | core.Return() | core.GoTo() | core.End() | core.Fail()
        ):
            return []
        case _:
            assert_never(statement)


def _interval_of(die: Die, dice: Value, single: bool) -> Interval:
    throws = (1, die.explode + 1)
    low = min(die.faces[0] * times for times in throws)
    high = max(die.faces[-1] * times for times in throws)
    if single:
        return min(low, 0), max(high, 0)
    if die.success is not None:
        low, high = 0, 1
    fewest, most = clamped(dice.interval, 0, MOST_DICE)
    return combine("*", (low, high), (die.kept(fewest), die.kept(most)))
