"""Read the plain part of Harlowe's and JavaScript's expressions. Nothing is ever run."""

import re

from gbdsl.importers.twine.nodes import BACK, IS_SET, Call, Constant, Expr, Variable

STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
TOKEN = re.compile(
    rf"""\s*(\(history:\s*\)'s\s+last|(?<![\w)])(?:{STRING})|\([\w-]+:|[0-9]+(?:\.[0-9]+)?
    |is\s+(?:not\s+)?in\b|is\s+not\b|does\s+not\s+contain\b|[$\w]+(?:(?:\.|'s\s+)\w+)*|[=!]==?|[<>]=|&&|\|\||\S)""",
    re.VERBOSE,
)
NAME = r"[$_]?[^\W\d]\w*(?:\.\w+)*"
MOST_TOKENS = 150
SPELLINGS = {
    "||": "or",
    "&&": "and",
    "!": "not",
    **dict.fromkeys(["is", "eq", "==="], "=="),
    **dict.fromkeys(["is not", "isnot", "neq", "!=="], "!="),
    "lt": "<",
    "lte": "<=",
    "gt": ">",
    "gte": ">=",
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
MEMBERSHIPS = ("contains", "does not contain", "is in", "is not in")
LEVELS = [("or",), ("and",), (*COMPARISONS, *MEMBERSHIPS), ("+", "-"), ("*", "/", "%")]
FUNCTIONS = {
    **{name: name for name in ("random", "either", "min", "max", "abs", "floor", "history")},
    **{f"math.{name}": name for name in ("min", "max", "abs", "floor", "clamp")},
    **dict.fromkeys(["visited", "hasvisited"], "visited"),
    **dict.fromkeys(["a", "array", "ds", "dataset"], "list"),
    "previous": "back",
}


class _Unreadable(Exception):
    pass


def read_expression(text: str, harlowe: bool = False, it: str | None = None) -> Expr:
    """`it` is the variable that Harlowe's word `it` stands for."""
    tokens = TOKEN.findall(text)
    if len(tokens) > MOST_TOKENS:
        return None
    reader = _Reader(tokens, harlowe, it)
    try:
        found = reader.level(0)
    except _Unreadable:
        return None
    return None if reader.tokens else found


def split_arguments(text: str, marks: str = ",") -> list[str]:
    """Cut at the marks that are in no string and no brackets."""
    parts = []
    depth = start = 0
    for found in re.finditer(rf"(?<![\w)])(?:{STRING})|[()\[\]{{}}{marks}]", text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] in marks and depth == 0:
            parts.append(text[start : found.start()])
            start = found.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], text[1:-1])


class _Reader:
    def __init__(self, tokens: list[str], harlowe: bool, it: str | None) -> None:
        self.tokens = tokens[::-1]
        self.harlowe = harlowe
        self.comparison = ""
        self.it: Expr = Variable(it) if it else None

    def peek(self) -> str:
        word = " ".join(self.tokens[-1].split()) if self.tokens else ""
        return SPELLINGS.get(word, word)

    def take(self, wanted: str | None = None) -> str:
        if not self.tokens or wanted not in (None, self.peek()):
            raise _Unreadable
        return self.tokens.pop()

    def level(self, level: int) -> Expr:
        if level == len(LEVELS):
            return self.atom()
        # Harlowe's `$a > 1 and < 5` leaves out an `it`.
        is_elided = self.harlowe and level == 2 and self.peek() in COMPARISONS
        left = self.it if is_elided else self.level(level + 1)
        while (operator := self.peek()) in LEVELS[level]:
            self.take()
            if level == 2:
                self.it = self.it if is_elided else left
            bracketed = self.peek() == "("
            right = self.level(level + 1)
            if level == 2:
                self.comparison = operator
            # Harlowe reads `$a is 1 or 2` as two comparisons.
            is_value = isinstance(right, Constant) and not isinstance(right.value, bool)
            if self.harlowe and level < 2 and is_value and self.comparison == "==":
                right = Call("==", (self.it, right))
            # Harlowe gives `and` no precedence over `or`.
            is_mixed = operator == "or" and isinstance(right, Call) and right.name == "and"
            if self.harlowe and is_mixed and not bracketed:
                raise _Unreadable
            left = _joined(operator, left, right)
        return left

    def atom(self) -> Expr:
        word = self.peek()
        token = self.take()
        if word in ("not", "-"):
            operand = self.atom()
            if word == "-" and isinstance(operand, Constant) and type(operand.value) is int:
                return Constant(-operand.value)
            return Call("not" if word == "not" else "negative", (operand,))
        if word in ("def", "ndef") and not self.harlowe:
            return _is_set(self.atom(), word == "def")
        if word == "(":
            inner = self.level(0)
            self.take(")")
            return inner
        if word == "[":
            return Call("list", self.arguments("]"))
        if token.startswith("(history") and token.endswith("last"):
            return BACK
        if token[0] == "(":
            return self.call(token[1:-1].replace("-", ""))
        if token[0] in "\"'" and len(token) > 1:
            return Constant(unquoted(token))
        if token.isascii() and token.isdigit() and len(token) < 13:
            return Constant(int(token))
        if self.peek() == "(" and not self.harlowe:
            self.take()
            return self.call(token)
        return self.word(token)

    def word(self, token: str) -> Expr:
        if token in ("true", "false"):
            return Constant(token == "true")
        if self.harlowe and token in ("it", "visits", "visit"):
            return self.it if token == "it" else Call("visited", ())
        name = re.sub(r"'s\s+", ".", token)
        if name.endswith(".length"):
            return Call("length", (Variable(name.removesuffix(".length")),))
        if re.fullmatch(NAME, name):
            return Variable(name)
        raise _Unreadable

    def arguments(self, close: str) -> tuple[Expr, ...]:
        arguments = []
        while self.peek() != close:
            arguments.append(self.level(0))
            if self.peek() != close:
                self.take(",")
        self.take()
        return tuple(arguments)

    def call(self, name: str) -> Expr:
        arguments = self.arguments(")")
        owner, _, method = name.rpartition(".")
        if method in ("includes", "contains") and len(arguments) == 1:
            return Call("contains", (Variable(owner), *arguments))
        if name.lower() not in FUNCTIONS:
            raise _Unreadable
        return Call(FUNCTIONS[name.lower()], arguments)


def _is_set(operand: Expr, wanted: bool) -> Expr:
    if not isinstance(operand, Variable):
        raise _Unreadable
    flag = Variable(operand.name + IS_SET)
    return flag if wanted else Call("not", (flag,))


def _joined(operator: str, left: Expr, right: Expr) -> Expr:
    if operator in ("==", "!=") and right == Variable("undefined"):
        return _is_set(left, operator == "!=")
    if operator in MEMBERSHIPS[1:]:
        test = _joined("contains", *((right, left) if operator.endswith(" in") else (left, right)))
        return Call("not", (test,)) if "not" in operator else test
    if operator == "contains" and left == Call("history", ()):
        return Call("history", (right,))
    return Call(operator, (left, right))
