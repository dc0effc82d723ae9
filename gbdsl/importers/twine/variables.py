"""Spell a story's variables and expressions in `.gb`."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gbdsl.importers.book import Branch, Clauses, Statement, Step
from gbdsl.importers.names import Names, slug
from gbdsl.importers.text import quoted
from gbdsl.importers.twine.expressions import COMPARISONS
from gbdsl.importers.twine.nodes import (
    IS_SET,
    Call,
    Constant,
    Expr,
    If,
    Variable,
    alternatives,
    list_of,
    name_of,
)

Kind = Literal["number", "flag", "words", "list"]
# How tightly each form binds, as in `.gb`.
OR, AND, NOT, COMPARISON, SUM, PRODUCT, ATOM = range(7)
OPPOSITES = dict(zip(COMPARISONS, ("!=", "==", ">=", ">", "<=", "<"), strict=True))
TESTS = ("and", "or", "not", "visited", "history", "contains", *COMPARISONS)
MOST_CLAUSES = 100
MOST_FACES = 1_000_000


class Translation(NamedTuple):
    code: str
    kind: Kind
    binds: int = ATOM
    # The same comparison, turned round.
    opposite: str = ""

    def within(self, level: int) -> str:
        return self.code if self.binds >= level else f"({self.code})"


class Copy(NamedTuple):
    """A second variable, which keeps the value of another for a while."""

    declarations: list[str]
    saving: list[Step]
    restoring: list[Step]


def negated(condition: Translation) -> Translation:
    if condition.opposite:
        return Translation(condition.opposite, "flag", COMPARISON, condition.code)
    if condition.binds == NOT:
        inner = condition.code.removeprefix("not ")
        return Translation(inner, "flag", ATOM)
    return Translation(f"not {condition.within(ATOM)}", "flag", NOT)


def compared(left: str, operator: str, right: str) -> Translation:
    return Translation(
        f"{left} {operator} {right}", "flag", COMPARISON, f"{left} {OPPOSITES[operator]} {right}"
    )


def all_of(conditions: list[Translation]) -> Translation:
    if len(conditions) == 1:
        return conditions[0]
    return Translation(" and ".join(each.within(AND) for each in conditions), "flag", AND)


def any_of(conditions: list[Translation]) -> Translation:
    if len(conditions) == 1:
        return conditions[0]
    return Translation(" or ".join(each.within(AND) for each in conditions), "flag", OR)


def rolls(expr: Expr) -> bool:
    if not isinstance(expr, Call):
        return False
    return expr.name in ("random", "either") or any(map(rolls, expr.arguments))


@dataclass
class Variables:
    # For each passage that is a stage, as `visited` needs them.
    stage_names: dict[str, str]
    names: Names = field(default_factory=Names)
    kinds: dict[str, Kind] = field(default_factory=dict)
    given: dict[str, str] = field(default_factory=dict)
    # For a variable that holds words, or a list of them: all that it can hold.
    texts: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    text_names: dict[str, str] = field(default_factory=dict)
    # The lists that are asked what they contain.
    searched: set[str] = field(default_factory=set)

    def guess_kind(self, name: str, value: Expr) -> None:
        for each in alternatives(value):
            change = each.arguments[-1] if isinstance(each, Call) and each.name in "+-" else each
            if (things := list_of(change)) is not None:
                self.kinds.setdefault(name, "list")
                self.texts[name].update(dict.fromkeys(things))
            elif isinstance(each, Constant) and isinstance(each.value, str):
                self.kinds.setdefault(name, "words")
                self.texts[name][each.value] = None
            elif isinstance(each, Constant):
                self.kinds.setdefault(name, "flag" if isinstance(each.value, bool) else "number")
            elif isinstance(each, Call):
                self.kinds.setdefault(name, "flag" if each.name in TESTS else "number")
            elif isinstance(each, Variable) and self.kinds.get(each.name) in ("number", "flag"):
                self.kinds.setdefault(name, self.kinds[each.name])

    def guess_from_test(self, test: Expr) -> None:
        """A variable that is never set still has a kind, and keeps its first value."""
        match test:
            case Variable(name) if "." not in name.removesuffix(IS_SET):
                self.kinds.setdefault(name, "flag")
            case Call("contains", (Variable(name), Constant(str(thing)))):
                if self.kinds.get(name) == "list":
                    self.texts[name][thing] = None
                    self.searched.add(name)
            case Call("and" | "or" | "not", arguments):
                for each in arguments:
                    self.guess_from_test(each)
            case Call(operator, (Variable(name), Constant() as value)) if operator in COMPARISONS:
                if name in self.kinds or "." not in name:
                    self.guess_kind(name, value)

    def start_naming(self) -> None:
        """Once it is known which variables stay, they get the first pick of the names."""
        self.names, self.given, self.text_names = Names(), {}, {}
        for variable, kind in self.kinds.items():
            if kind != "list":
                self.name(variable)

    def name(self, variable: str) -> str:
        if variable not in self.given:
            self.given[variable] = self.names.take_for_value(variable.lstrip("$_#") or "unnamed")
        return self.given[variable]

    def text_name(self, text: str) -> str:
        if text not in self.text_names:
            self.text_names[text] = self.names.take_for_value(slug(text) or "nothing")
        return self.text_names[text]

    def item(self, variable: str, thing: str) -> str:
        key = f"{variable} {thing}"
        if key not in self.given:
            self.given[key] = self.names.take_for_value(slug(thing) or "thing")
        return self.given[key]

    def declared(self, variable: str, start: Expr) -> list[str]:
        """A list of texts becomes an item for each."""
        if self.kinds[variable] != "list":
            return [self.declaration(variable, start)]
        lines = []
        for thing in self.texts[variable]:
            line = f"item {_labelled(self.item(variable, thing), thing)}"
            lines.append(line + " = true" * (thing in (list_of(start) or [])))
        return lines

    def list_change(self, variable: str, value: Expr) -> str | None:
        match value:
            case Call("+" | "-" as sign, (Variable(name), change)) if name == variable:
                things = list_of(change)
                changes = dict.fromkeys(things or [], "gain" if sign == "+" else "drop")
            case _:
                things = list_of(value)
                changes = dict.fromkeys(self.texts[variable], "drop")
                changes |= dict.fromkeys(things or [], "gain")
        steps = [f"{verb} {self.item(variable, thing)}" for thing, verb in changes.items()]
        return None if things is None else "; ".join(steps)

    def declaration(self, variable: str, start: Expr) -> str:
        name, kind = self.name(variable), self.kinds[variable]
        # A name that starts with `#` is the story format's own.
        hidden = "hidden " * (variable.startswith(("_", "#")) or variable.endswith(IS_SET))
        if kind == "words":
            first = start.value if isinstance(start, Constant) else ""
            values = self.texts[variable] = dict.fromkeys([str(first), *self.texts[variable]])
            listed = (_labelled(self.text_name(each), each) for each in values)
            return f"{hidden}stat {name} in {', '.join(listed)}"
        value = self.translated(start) if start else None
        if kind == "flag":
            return f"{hidden}flag {name}" + " = true" * (start == Constant(True))
        return f"{hidden}stat {name} = {value.code if value else 0}"

    def copy_of(self, variable: str, suffix: str) -> Copy:
        if self.kinds[variable] != "list":
            name = self.name(variable)
            kept = self.names.take_for_value(f"{name}_{suffix}")
            # Two stats can take each other's values only if they list the same ones.
            first = next((Constant(text) for text in self.texts[variable]), None)
            original = self.declaration(
                variable, first if self.kinds[variable] == "words" else None
            )
            word, _, *rest = original.removeprefix("hidden ").split(" ", 2)
            declaration = " ".join(["hidden", word, kept, *rest])
            return Copy(
                [declaration], [Statement(f"{kept} = {name}")], [Statement(f"{name} = {kept}")]
            )

        copy = Copy([], [], [])
        for thing in self.texts[variable]:
            item = self.item(variable, thing)
            kept = self.names.take_for_value(f"{item}_{suffix}")
            copy.declarations.append(f"hidden flag {kept}")
            copy.saving.append(Statement(f"{kept} = has {item}"))
            gained = Branch(f"if {kept}", [Statement(f"gain {item}")])
            copy.restoring.append(Clauses([gained, Branch("else", [Statement(f"drop {item}")])]))
        return copy

    def assignment(self, variable: str, value: Expr) -> str | None:
        kind = self.kinds.get(variable)
        if kind == "list":
            return self.list_change(variable, value)
        if kind == "words":
            text = name_of(value)
            return None if text is None else f"{self.name(variable)} = {self.text_name(text)}"
        translation = self.translated(value)
        if translation is None or translation.kind != kind:
            return None
        match value:
            case Call("+" | "-" as sign, (Variable(name), change)) if name == variable:
                return (
                    f"{self.name(variable)} {sign}= {(self.translated(change) or translation).code}"
                )
        return f"{self.name(variable)} = {translation.code}"

    def can_test(self, node: If) -> bool:
        tests = [each.condition for each in node.clauses if not each.is_else]
        return len(tests) <= MOST_CLAUSES and all(map(self.condition, tests))

    def condition(self, expr: Expr) -> Translation | None:
        translation = self.translated(expr)
        if translation and translation.kind == "number" and isinstance(expr, Variable):
            return compared(translation.code, "!=", "0")
        return translation if translation and translation.kind == "flag" else None

    def translated(self, expr: Expr) -> Translation | None:
        match expr:
            case Constant(bool(value)):
                return Translation(str(value).lower(), "flag")
            case Constant(int(value)):
                return Translation(str(value), "number", ATOM if value >= 0 else PRODUCT)
            case Call("contains", (Variable(name), Constant(str(thing)))):
                is_known = self.kinds.get(name) == "list" and thing in self.texts[name]
                return Translation(f"has {self.item(name, thing)}", "flag") if is_known else None
            case Variable(name) if self.kinds.get(name, "list") != "list":
                return Translation(self.name(name), self.kinds[name])
            case Call("and" | "or" | "not" as name, arguments):
                tests = [test for each in arguments if (test := self.condition(each))]
                if len(tests) < len(arguments):
                    return None
                return (
                    negated(tests[0])
                    if name == "not"
                    else (all_of if name == "and" else any_of)(tests)
                )
            case Call("visited" | "history", (Constant(str(passage)),)):
                stage = self.stage_names.get(passage)
                return Translation(f"visited {stage}", "flag") if stage else None
            case Call(name, (left, right)) if name in COMPARISONS:
                return self.comparison(name, left, right)
            case Call("floor", (Call("/", (left, Constant(int(divisor)))),)) if divisor > 0:
                return self.arithmetic("/", (left, Constant(divisor)))
            case Call(name, arguments) if name != "/":
                return self.arithmetic(name, arguments)
        return None

    def comparison(self, operator: str, left: Expr, right: Expr) -> Translation | None:
        if isinstance(left, Call) and left.name == "visited" and isinstance(right, Constant):
            # A count of visits: to this passage it is at least 1, and to another at least 0.
            if not left.arguments:
                return _at_least(negated(Translation("first visit", "flag")), 2, operator, right)
            if type(right.value) is int:
                return _at_least(self.translated(left), 1, operator, right)

        match left:
            case Call("length", (Variable(name),)) if self.kinds.get(name) == "list":
                things = [
                    Translation(f"has {self.item(name, each)}", "flag") for each in self.texts[name]
                ]
                return (
                    _at_least(any_of(things), 1, operator, right) if 0 < len(things) < 30 else None
                )

        one = self.translated(left)
        if one and one.kind == "words" and isinstance(left, Variable):
            known = isinstance(right, Constant) and right.value in self.texts[left.name]
            if not (known and isinstance(right, Constant) and operator in ("==", "!=")):
                return None
            return compared(one.code, operator, self.text_name(str(right.value)))

        other = self.translated(right)
        if one is None or other is None or one.kind != other.kind:
            return None
        if one.kind == "flag":
            if operator not in ("==", "!=") or not isinstance(right, Constant):
                return None
            return one if (operator == "==") == right.value else negated(one)
        return compared(one.within(SUM), operator, other.within(SUM))

    def arithmetic(self, name: str, arguments: tuple[Expr, ...]) -> Translation | None:
        parts = [
            part for each in arguments if (part := self.translated(each)) and part.kind == "number"
        ]
        if not parts or len(parts) < len(arguments):
            return None
        codes = [part.code for part in parts]
        is_fixed = all(re.fullmatch(r"-?[0-9]{1,6}", code) for code in codes)
        match name, parts:
            case "+" | "-", [left, right]:
                return Translation(
                    f"{left.within(SUM)} {name} {right.within(PRODUCT)}", "number", SUM
                )
            case "*" | "/", [left, right]:
                return Translation(
                    f"{left.within(PRODUCT)} {name} {right.within(ATOM)}", "number", PRODUCT
                )
            case "negative", [only]:
                return Translation(f"-{only.within(ATOM)}", "number", PRODUCT)
            case ("min" | "max", [_, _, *_]) | ("abs", [_]):
                return Translation(f"{name}({', '.join(codes)})", "number")
            case "clamp", [_, _, _]:
                return Translation(f"min(max({codes[0]}, {codes[1]}), {codes[2]})", "number")
            case "either", _ if is_fixed:
                return Translation(
                    f"d[{', '.join(codes)}]" if codes[1:] else codes[0], "number", PRODUCT
                )
            case "random", [_] | [_, _] if is_fixed:
                return _random(*sorted(map(int, ["0", *codes][-2:])))
        return None


def _labelled(name: str, text: str) -> str:
    return name if name == text else f"{name} {quoted(text)}"


def _at_least(
    test: Translation | None, least: int, operator: str, right: Expr
) -> Translation | None:
    """Compare a count of which `test` tells only whether it is `least` or more, or one less."""
    if test is None or not isinstance(right, Constant) or type(right.value) is not int:
        return None
    if (operator, right.value) in [(">", least - 1), (">=", least), ("!=", least - 1)]:
        return test
    if (operator, right.value) in [("==", least - 1), ("<=", least - 1), ("<", least)]:
        return negated(test)
    return None


def _random(low: int, high: int) -> Translation | None:
    faces = high - low + 1
    if faces == 1:
        return Translation(str(low), "number", PRODUCT)
    if faces > MOST_FACES:
        return None
    code = even_die(faces)
    if low != 1:
        code += f" {'+' if low > 1 else '-'} {abs(low - 1)}"
    return Translation(code, "number", SUM if " " in code else ATOM)


def even_die(faces: int) -> str:
    """`d66` would be tens and units."""
    return "(d2 - 1) * 33 + d33" if faces == 66 else f"d{faces}"
