"""Core expressions and texts as source code."""

import re
from collections.abc import Hashable
from typing import assert_never

from gbdsl.diagnostics import Span
from gbdsl.emit.dialects import Dialect
from gbdsl.emit.progressions import STEP
from gbdsl.program import core

# How tightly each form binds. `not` is loose in Python and tight in JavaScript, so it counts
# as loose itself, while its operand must be tight.
EITHER, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)
BINDING = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}


class Names:
    """Gives each thing an identifier of its own, which only resembles the author's name."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.given: dict[Hashable, str] = {}
        self._uses: dict[str, int] = {}

    def of(self, thing: Hashable, name: str) -> str:
        if thing not in self.given:
            stem = "_".join([self.prefix, *re.findall(r"[a-z0-9]+", name.lower()[:60])])
            self._uses[stem] = uses = self._uses.get(stem, 0) + 1
            # No stem has two underscores in a row.
            self.given[thing] = stem if uses == 1 else f"{stem}__{uses}"
        return self.given[thing]


class Expressions:
    """Writes the expressions of one routine."""

    def __init__(self, program: core.Program, dialect: Dialect, whole_paths: bool) -> None:
        self.turn = program.turn
        self.dialect = dialect
        self.quote = dialect.quote
        self.whole_paths = whole_paths
        self.locals = Names("v")
        self._varied = 0

    def place(self, site: Span) -> str:
        return self.quote(place_of(site, self.whole_paths))

    def local(self, variable: core.Variable) -> str:
        return self.locals.of(variable, variable.name)

    def value(self, expr: core.Expr, binding: int = EITHER) -> str:
        """Code that gives a number, never a boolean."""
        if _is_test(expr):
            return self.dialect.as_number.format(self.condition(expr))
        return self.condition(expr, binding)

    def condition(self, expr: core.Expr, binding: int = EITHER) -> str:
        code, own = self._code(expr)
        return code if own >= binding else f"({code})"

    def seat(self, seat: core.Expr | None) -> str:
        return "0" if seat is None else self.value(seat)

    def text(self, text: core.Text) -> str:
        if all(isinstance(part, str) for part in text):
            return self.quote("".join(map(str, text)))
        return f"g.join({', '.join(map(self._text_part, text))})"

    def _text_part(self, part: str | core.Show | core.TextIf | core.OneOf) -> str:
        match part:
            case core.Show(value, "number"):
                return self.value(value)
            case core.Show(value, kind):
                return f"g.show({self.quote(kind)}, {self.value(value)})"
            case core.TextIf(condition, then, otherwise):
                return self.either(condition, self.text(then), self.text(otherwise))
            case core.OneOf(texts):
                self._varied += 1
                return f"g.vary({self._varied}, {', '.join(map(self.text, texts))})"
            case str():
                return self.quote(part)
            case _:
                assert_never(part)

    def either(self, condition: core.Expr, then: str, otherwise: str) -> str:
        test = self.condition(condition, OR)
        return self.dialect.either.format(condition=test, then=then, otherwise=otherwise)

    def _code(self, expr: core.Expr) -> tuple[str, int]:
        words = self.dialect.words
        match expr:
            case core.Constant(value):
                return str(int(value)), ATOM if value >= 0 else SIGN
            case core.Read():
                return self._read(expr), ATOM
            case core.Binary():
                return self._binary(expr)
            case core.Option(name):
                return f"g.options[{self.quote(name)}]", ATOM
            case core.Preset(variable, seat, ask):
                method = "preset" if ask == "value" else "given"
                return f"g.{method}({self.quote(variable.name)}, {self.seat(seat)})", ATOM
            case core.Visited(stage):
                return f"g.seen({self.quote(stage)})", ATOM
            case core.FirstVisit():
                return "g.first", ATOM
            case core.Unary("not", operand):
                return words["not"] + self.condition(operand, ATOM), NOT
            case core.Unary("-", operand):
                return "-" + self.value(operand, ATOM), SIGN
            case core.Unary(_, operand):
                return f"{words.get('abs', 'abs')}({self.value(operand)})", ATOM
            case core.Either(condition, then, otherwise):
                return self.either(condition, self.value(then, OR), self.value(otherwise)), EITHER
            case _:
                assert_never(expr)

    def _read(self, read: core.Read) -> str:
        variable, seat = read.variable, read.seat
        if variable is STEP:
            return "step"
        if variable.scope == "local":
            return self.local(variable)
        if variable is self.turn:
            return "g.turn"
        if seat is None:
            owner = "g.shared"
        elif isinstance(seat, core.Read) and seat.variable is self.turn:
            owner = "g.you"
        else:
            owner = f"g.seats[{self.value(seat)}]"
        return f"{owner}[{self.quote(variable.name)}]"

    def _binary(self, expr: core.Binary) -> tuple[str, int]:
        operator, left, right, site = expr.operator, expr.left, expr.right, expr.site
        word = self.dialect.words.get(operator, operator)
        if operator in ("min", "max"):
            return f"{word}({self.value(left)}, {self.value(right)})", ATOM
        if operator in COMPARISONS:
            return f"{self.value(left, SUM)} {word} {self.value(right, SUM)}", COMPARISON

        binding = BINDING[operator]
        if operator in ("and", "or"):
            sides = self.condition(left, binding), self.condition(right, binding)
            return f" {word} ".join(sides), binding
        if operator == "/" and (site or word == "/"):
            place = f", {self.place(site)}" if site else ""
            return f"g.divide({self.value(left)}, {self.value(right)}{place})", ATOM
        code = f"{self.value(left, binding)} {word} {self.value(right, binding + 1)}"
        return (f"g.checked({code}, {self.place(site)})", ATOM) if site else (code, binding)


def place_of(site: Span, whole_path: bool) -> str:
    """A file that is handed to readers says nothing of the author's folders."""
    file = site.file if whole_path else site.file.replace("\\", "/").rpartition("/")[2]
    return f"{file}:{site.line}"


def _is_test(expr: core.Expr) -> bool:
    match expr:
        case core.Binary(operator):
            return operator in COMPARISONS or operator in ("and", "or")
        case core.Unary("not") | core.Preset(ask="given") | core.Visited() | core.FirstVisit():
            return True
    return False
