"""Gives each variable its slot, and rewrites the core's expressions over those."""

from typing import assert_never

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.blocks import DETAIL, Block, Fault
from gbdsl.analysis.ir.values import FALSE, TRUE, Value
from gbdsl.diagnostics import Span
from gbdsl.intervals import Interval
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST, Settings

# Larger values are rare, and a state's key has an escape for them.
USUAL_WIDTH = 11


class Slots:
    def __init__(self, program: core.Program, settings: Settings) -> None:
        self.seats = program.seats
        self.settings = settings
        self.widths = [USUAL_WIDTH]
        self.locals = 1 << DETAIL
        self.variables = {variable: self._new_variable(variable) for variable in program.variables}
        self.visited: dict[str, int] = {}
        self.first_visit = self.new_local()
        self.asked_first_visit = False

        # Stages never run at the same time, so their locals share slots.
        self.pool: list[int] = []
        self.pooled = True
        self.homes: dict[core.Variable, int] = {}

        # What is known at the place being flattened, and what is known all through play.
        self.known: dict[int, Interval] = {}
        self.fixed: dict[int, Interval] | None = None

        self.faults: dict[Fault, Block] = {}
        self.overflows: dict[Span, Block] = {}
        # When the expressions read since these were last taken would divide by zero.
        self.zero_divisions: list[tuple[Value, Span]] = []
        # And those that only a text shows, if they may overflow.
        self.shown: list[Value] = []

    def _new_variable(self, variable: core.Variable) -> int:
        most = 1 if variable.kind == "truth" else max(-variable.low, variable.high, 0)
        width = min((2 * most + 1).bit_length(), USUAL_WIDTH)
        first = len(self.widths)
        self.widths += [width] * (self.seats if variable.scope == "player" else 1)
        return first

    def new_local(self) -> int:
        self.locals |= 1 << len(self.widths)
        self.widths.append(USUAL_WIDTH)
        return len(self.widths) - 1

    def begin_routine(self, *, pooled: bool) -> None:
        self.homes = {}
        self.pooled = pooled
        self.asked_first_visit = False

    def home(self, variable: core.Variable) -> int:
        if variable.scope != "local":
            return self.variables[variable]
        if variable not in self.homes:
            if self.pooled and len(self.homes) == len(self.pool):
                self.pool.append(self.new_local())
            self.homes[variable] = self.pool[len(self.homes)] if self.pooled else self.new_local()
        return self.homes[variable]

    def all_of(self, variable: core.Variable) -> range:
        if variable.scope == "local":
            home = self.homes.get(variable)
            return range(0) if home is None else range(home, home + 1)
        first = self.variables[variable]
        return range(first, first + (self.seats if variable.scope == "player" else 1))

    def visited_slot(self, stage: str) -> int:
        if stage not in self.visited:
            self.visited[stage] = len(self.widths)
            self.widths.append(2)
        return self.visited[stage]

    def fault(self, code: str, site: Span, has_value: bool = False) -> Block:
        fault = Fault(code, site, has_value)
        if fault not in self.faults:
            self.faults[fault] = Block(fault)
        return self.faults[fault]

    def place(self, read: core.Read, asked: Value = TRUE) -> Value:
        variable = read.variable
        # Bounds hold only once the set-up is over.
        low, high = (-LARGEST, LARGEST) if self.fixed is None else (variable.low, variable.high)
        if read.seat is None:
            return values.in_slot(self.home(variable), low, high)
        seat = self.value(read.seat, asked)
        return values.at_seat(self.home(variable), self.seats, seat, low, high)

    def value(self, expr: core.Expr, asked: Value = TRUE) -> Value:
        """`asked` is the condition under which play works out this part at all."""
        match expr:
            case core.Constant(number):
                return values.constant(number)
            case core.Read():
                return self._narrowed(self.place(expr, asked))
            case core.Binary():
                return self._binary(expr, asked)
            case core.Unary("not", inner):
                return values.negated(self.value(inner, asked))
            case core.Unary("-", inner):
                return values.binary("-", FALSE, self.value(inner, asked))
            case core.Unary():
                return values.absolute(self.value(expr.value, asked))
            case core.Either(condition, then, otherwise):
                return self._either(self.value(condition, asked), then, otherwise, asked)
            case core.Option(name):
                return values.constant(self.settings.options[name])
            case core.Preset():
                return self._preset(expr, asked)
            case core.Visited(stage):
                return values.in_slot(self.visited_slot(stage), 0, 1)
            case core.FirstVisit():
                self.asked_first_visit = True
                return values.in_slot(self.first_visit, 0, 1)
            case _:
                assert_never(expr)

    def check_text(self, text: core.Text, asked: Value = TRUE) -> None:
        """All that matters of a text is whether working it out can fail."""
        for piece in text:
            match piece:
                case str():
                    pass
                case core.Show(expr):
                    self._only_shown(self.value(expr, asked), asked)
                case core.TextIf(test, then, otherwise):
                    condition = self.value(test, asked)
                    self._only_shown(condition, asked)
                    self.check_text(then, values.both(asked, condition))
                    self.check_text(otherwise, values.both(asked, values.negated(condition)))
                case core.OneOf(texts):
                    for each in texts:
                        self.check_text(each, asked)
                case _:
                    assert_never(piece)

    def _only_shown(self, value: Value, asked: Value) -> None:
        if value.may_fail:
            self.shown.append(values.either(asked, value, FALSE))

    def _narrowed(self, place: Value) -> Value:
        if place.parts:
            return place
        known = self.known.get(place.slot) or (self.fixed or {}).get(place.slot)
        low, high = known or (place.low, place.high)
        return values.constant(low) if low == high else values.in_slot(place.slot, low, high)

    def _binary(self, expr: core.Binary, asked: Value) -> Value:
        left = self.value(expr.left, asked)
        if expr.operator == "and":
            return self._either(left, expr.right, core.Constant(0), asked)
        if expr.operator == "or":
            return self._either(left, core.Constant(1), expr.right, asked)

        right = self.value(expr.right, asked)
        if expr.site is None:
            return values.binary(expr.operator, left, right)
        if expr.operator == "/":
            self.zero_divisions.append((values.both(asked, values.negated(right)), expr.site))
            return values.binary("/", left, right)
        self.overflows[expr.site] = self.fault("overflow", expr.site)
        return values.binary(expr.operator, left, right, expr.site)

    def _either(self, test: Value, then: core.Expr, otherwise: core.Expr, asked: Value) -> Value:
        if test.known:
            return self.value(then if test.low else otherwise, asked)
        return values.either(
            test,
            self.value(then, values.both(asked, test)),
            self.value(otherwise, values.both(asked, values.negated(test))),
        )

    def _preset(self, expr: core.Preset, asked: Value) -> Value:
        def answer(seat: int) -> Value:
            given = self.settings.preset(expr.variable.name, seat)
            return values.constant(int(given is not None) if expr.ask == "given" else given or 0)

        if expr.seat is None:
            return answer(0)
        seat = self.value(expr.seat, asked)
        found = answer(1)
        for other in range(2, self.seats + 1):
            is_it = values.binary("==", seat, values.constant(other))
            found = values.either(is_it, answer(other), found)
        return found
