"""Stages and rules as functions; those that can come to a choice are generators."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import assert_never

from gbdsl.dice.die import Die
from gbdsl.emit.dialects import Dialect
from gbdsl.emit.expressions import Expressions, Names
from gbdsl.emit.flow import Branch, Flow
from gbdsl.emit.offers import OfferWriter, move_of
from gbdsl.program import core, formulas
from gbdsl.program.frames import Waiting, frames_of
from gbdsl.runtime.values import LARGEST


class Routines:
    """The code of a whole program, and what was learnt in writing it."""

    def __init__(
        self,
        program: core.Program,
        dialect: Dialect,
        whole_paths: bool = False,
        keeps_frames: bool = False,
    ) -> None:
        self.program = program
        self.dialect = dialect
        self.whole_paths = whole_paths
        # Only the strong computer needs to know through which calls play came to a choice.
        self.frames = frames_of(program) if keeps_frames else {}
        self.rule_names = Names("rule")
        self.stage_names = Names("stage")
        self.choosing: set[str] = set()
        self.depths: dict[str, int] = {}
        self.depth = 0
        # Each move, with the titles of the menus that offer it.
        self.moves: dict[str, set[str]] = {}
        self.dice: dict[str, Die] = {}
        self.on_sheet = {entry.variable for entry in program.sheet}
        self.pictures = _picture_names(program.pictures)

        self.functions: list[str] = []
        self._offering: dict[tuple[core.Offer, ...], str | None] = {}
        for name, rule in program.rules.items():
            writer = self._write(rule, self.rule_names.of(name, name))
            self.depths[name] = writer.calls
            if writer.chooses:
                self.choosing.add(name)
        self._write(program.setup, "set_up")
        for name, stage in program.stages.items():
            self._write(stage, self.stage_names.of(name, name), is_stage=True)
        self.about = [f"about_{number}" for number in range(len(program.about))]
        for name, section in zip(self.about, program.about, strict=True):
            self._write(section, name)

    def expressions(self) -> Expressions:
        return Expressions(self.program, self.dialect, self.whole_paths)

    def offering(self, offers: tuple[core.Offer, ...]) -> str | None:
        """The function that makes these offers, which many choices share, if they read no local.

        It takes the index of the first one.
        """
        if offers not in self._offering:
            name, writer = f"offer_{len(self._offering)}", Writer(self, is_stage=False)
            code = writer.offering(offers, name)
            self._offering[offers] = name if code else None
            self.functions += [code] if code else []
        return self._offering[offers]

    def _write(self, routine: core.Routine, name: str, is_stage: bool = False) -> "Writer":
        writer = Writer(self, is_stage)
        self.functions.append(writer.routine(routine, name))
        self.depth = max(self.depth, writer.calls)
        return writer


class Writer(Flow):
    """Writes the statements of one routine."""

    def __init__(self, whole: Routines, is_stage: bool) -> None:
        super().__init__(whole.expressions(), whole.choosing)
        self.whole = whole
        self.is_stage = is_stage

    def routine(self, routine: core.Routine, name: str) -> str:
        parameters = [self.expr.local(parameter) for parameter in routine.parameters]
        title = routine.title
        if self.is_stage and (number := self.whole.program.sections.get(routine.name)):
            title = (f"{number}. ", *title) if title else (number,)
        if title:
            self.do(f'g.say({self.expr.text(title)}, "title")')
        return self.function(name, parameters, routine.body)

    def offering(self, offers: Sequence[core.Offer], name: str) -> str | None:
        self._offer_each(offers, "first + ")
        return None if self.expr.locals.given else self.function(name, ["first"], ())

    def _statements(self, block: core.Block) -> None:
        for statement in block:
            self._statement(statement)

    def _statement(self, statement: core.Statement) -> None:
        expr, quote = self.expr, self.quote
        match statement:
            case core.Say(text, kind, picture):
                more = [] if kind == "prose" else [quote(kind)]
                if picture is not None:
                    more.append(quote(self.whole.pictures[picture]))
                self.do(f"g.say({', '.join([expr.text(text), *more])})")
            case core.GoTo(stage):
                direct = self.is_stage and not self.level
                self.do(f"return {quote(stage)}" if direct else f"g.jump({quote(stage)})")
            case core.Assign(target, value, tell):
                self._assign(target, expr.value(value), tell)
            case core.If(branches, otherwise):
                self._branches(
                    [(expr.condition(test), partial(self._block, body)) for test, body in branches],
                    partial(self._block, otherwise) if otherwise else None,
                )
            case core.Choose():
                self._choose(statement)
            case core.ChooseSecretly():
                self._choose_secretly(statement)
            case core.Table():
                self._table(statement)
            case core.Roll():
                self._roll(statement)
            case core.Chance(target, hits, out_of):
                self._store(target, f"g.chance({expr.value(hits)}, {expr.value(out_of)})")
            case core.Term(label, value):
                self.do(f"g.term({quote(label)}, {expr.value(value)})")
            case core.Total(value, roller):
                by = f", {quote(roller)}" if roller else ""
                self.do(f"g.total({expr.value(value)}{by})")
            case core.Loop(label):
                self._loop(label, partial(self._counted, statement))
            case core.Break(label):
                self._leave(("break", label))
            case core.Continue(label):
                self._leave(("continue", label))
            case core.Call():
                self._call(statement)
            case core.Return(value):
                self._return("0" if value is None else expr.value(value), value is not None)
            case core.End(ending, winner):
                self.do(f"g.end({quote(ending)}, {expr.value(winner)})")
            case core.Fail(code, site, value):
                shown = "" if value is None else f", {expr.value(value)}"
                self.do(f"g.fail({quote(code)}, {expr.place(site)}{shown})")
            case _:
                assert_never(statement)

    def _assign(self, target: core.Read, code: str, tell: bool = False) -> None:
        variable = target.variable
        if variable is self.whole.program.turn:
            self.do(f"g.activate({code})")
        elif tell and variable in self.whole.on_sheet:
            self.do(f"g.change({self.expr.seat(target.seat)}, {self.quote(variable.name)}, {code})")
        else:
            self.do(f"{self.expr.value(target)} = {code}")

    def _store(self, variable: core.Variable, code: str) -> None:
        self._assign(core.Read(variable), code)

    def _roll(self, roll: core.Roll) -> None:
        if roll.sides is None:
            self.whole.dice[roll.die.notation] = roll.die
            notation = self.quote(roll.die.notation)
        else:
            notation = self.expr.text(("d", core.Show(roll.sides, "number")))
        dice = f"{self.expr.value(roll.count)}, {notation}"
        if roll.quiet:
            self._store(roll.targets[0], f"g.draw({dice})")
        elif roll.sort:
            targets = ", ".join(self.expr.value(core.Read(target)) for target in roll.targets)
            self.do(self.dialect.unpack.format(targets, f"g.pool({dice}, {len(roll.targets)})"))
        else:
            sign = f", {self.quote(roll.sign)}" if roll.sign else ""
            self._store(roll.targets[0], f"g.roll({dice}{sign})")

    def _call(self, call: core.Call) -> None:
        whole = self.whole
        arguments = ", ".join(["g", *map(self.expr.value, call.arguments)])
        code = f"{whole.rule_names.of(call.routine, call.routine)}({arguments})"
        if call.routine in whole.choosing:
            self.chooses = True
            code = self.dialect.delegate.format(code)
        self.calls = max(self.calls, self.level + 1 + whole.depths[call.routine])

        self.do(f"g.step({self.expr.place(call.site)})")
        with self._waiting_at(call):
            if call.result is None:
                self.do(code)
            else:
                self._store(call.result, code)

    @contextmanager
    def _waiting_at(self, statement: Waiting) -> Iterator[None]:
        if frame := self._frame(statement):
            self.do(f"g.push({frame})")
        yield
        if frame:
            self.do("g.pop()")

    def _frame(self, statement: Waiting) -> str:
        if (frame := self.whole.frames.get(statement)) is None:
            return ""
        names = [self.expr.local(each) for each in frame.locals]
        self.declared.update(names)
        return f"{frame.number}, [{', '.join(names)}]"

    def _table(self, table: core.Table) -> None:
        value = self.expr.value(table.value)
        if not value.isidentifier():
            self.do(f"{self._helper('result')} = {value}")
            value = "result"

        shown = f"g.show({self.quote(table.kind)}, {value})"
        otherwise = partial(self.do, f'g.fail("no-row", {self.expr.place(table.site)}, {shown})')
        either = f" {self.dialect.words.get('or', 'or')} "
        branches: list[Branch] = []
        for row in table.rows:
            if row.ranges:
                test = either.join(self._within(value, low, high) for low, high in row.ranges)
                branches.append((test, partial(self._block, row.body)))
            else:
                otherwise = partial(self._block, row.body)
        self._branches(branches, otherwise)

    def _within(self, value: str, low: int, high: int) -> str:
        if low == high:
            return f"{value} {self.dialect.words.get('==', '==')} {low}"
        if low <= -LARGEST:
            return f"{value} <= {high}"
        if high >= LARGEST:
            return f"{value} >= {low}"
        return self.dialect.within.format(low=low, value=value, high=high)

    def _choose(self, choose: core.Choose) -> None:
        if choose.highest and choose.offers and (lowest := choose.offers[0].number):
            self.do(f"g.numbers({self.expr.value(lowest)}, {self.expr.value(choose.highest)})")
        else:
            self._offers(choose)
        if choose.kind != "options":
            self.do(f"g.ask({self.quote(choose.kind)}, {self.expr.text(choose.question)})")
        self.chooses = True
        with self._waiting_at(choose):
            self._store(choose.result, f"yield {self.expr.place(choose.site)}")

    def _choose_secretly(self, secret: core.ChooseSecretly) -> None:
        def offer_to(pick: core.SecretPick) -> None:
            frame = self._frame(pick.choose)
            self.do(f"g.secretly({pick.seat}{', ' if frame else ''}{frame})")
            self._offers(pick.choose)

        for pick in secret.picks:
            self.when(pick.takes_part, partial(offer_to, pick))
        self.chooses = True
        anyone = formulas.joined("or", [pick.takes_part for pick in secret.picks])
        self.when(anyone, partial(self.do, f"yield {self.expr.place(secret.site)}"))
        for pick in secret.picks:
            store = partial(self._store, pick.choose.result, f"g.picked({pick.seat})")
            self.when(pick.takes_part, store)

    def _offers(self, choose: core.Choose) -> None:
        anytime = tuple(offer for offer in choose.offers if offer.anytime)
        own = len(choose.offers) - len(anytime)
        if anytime and (function := self.whole.offering(anytime)):
            self._offer_each(choose.offers[:own])
            self.do(f"{function}(g, {own})")
        else:
            self._offer_each(choose.offers)

    def _offer_each(self, offers: Sequence[core.Offer], offset: str = "") -> None:
        for offer in offers:
            if offer.command:
                self.whole.moves.setdefault(move_of(offer), set()).add(offer.menu)
        OfferWriter(self, self.whole.program.words["anytime"]).write(offers, offset)


def _picture_names(paths: Sequence[str]) -> list[str]:
    """File names, numbered where two folders hold the same one."""
    names: dict[str, None] = {}
    for path in paths:
        name = Path(path).name
        names[f"{len(names)}/{name}" if name in names else name] = None
    return list(names)
