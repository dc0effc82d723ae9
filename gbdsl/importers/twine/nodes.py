"""What a passage holds, whichever story format it is written in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from gbdsl.importers.book import Place


@dataclass(frozen=True)
class Constant:
    value: int | bool | str


@dataclass(frozen=True)
class Variable:
    # With its sign: `$gold`, `_temporary`. A field of an object is one too: `$hero.gold`.
    name: str


@dataclass(frozen=True)
class Call:
    """An operator, or a function such as `random`, `either`, `min` or `visited`."""

    name: str
    arguments: tuple["Expr", ...]


# None is an expression that could not be read.
Expr = Constant | Variable | Call | None


@dataclass
class Text:
    text: str


@dataclass
class Code:
    """Whatever came from code keeps its source, in case it cannot be translated."""

    source: str
    place: Place


@dataclass
class Comment(Code):
    pass


@dataclass
class Caveat(Code):
    """The code that follows is translated, but may not do quite the same."""

    message: str


@dataclass
class Unknown(Code):
    """Code that is not translated, and what it wraps."""

    body: list["Node"] = field(default_factory=list)
    # It only changes how its body looks, and no variable.
    harmless: bool = False
    what: str = ""


@dataclass
class Set(Code):
    name: str
    value: Expr


@dataclass
class Show(Code):
    value: Expr


@dataclass
class Clause(Code):
    condition: Expr
    body: list["Node"]
    is_else: bool = False


@dataclass
class If:
    clauses: list[Clause]


@dataclass
class Go(Code):
    """Go to a passage, or show it here. `BACK` and `UNDO` are the passage before."""

    target: Expr
    how: Literal["go", "include"] = "go"


@dataclass
class Link(Code):
    """Words to click. The body runs then, and may go to a passage."""

    label: list["Node"]
    body: list["Node"]
    # The words are part of the text already, somewhere else.
    is_elsewhere: bool = False
    repeats: bool = False


Node = Text | Comment | Caveat | Unknown | Set | Show | If | Go | Link
BACK = Call("back", ())
UNDO = Call("undo", ())
# Ends the name of the flag that says whether a variable has been set. As a field of that variable,
# it is translated only if the variable is.
IS_SET = ".is set"


def bodies(node: Node) -> list[list[Node]]:
    if isinstance(node, If):
        return [clause.body for clause in node.clauses]
    return [node.body] if isinstance(node, Unknown | Link) else []


def all_nodes(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for body in bodies(node):
            yield from all_nodes(body)


def expressions_of(node: Node) -> list[Expr]:
    if isinstance(node, If):
        return [clause.condition for clause in node.clauses]
    return [node.value] if isinstance(node, Set | Show) else []


def calls_in(expr: Expr) -> Iterator[Call]:
    if isinstance(expr, Call):
        yield expr
        for argument in expr.arguments:
            yield from calls_in(argument)


def variables_in(expr: Expr) -> set[str]:
    if isinstance(expr, Call):
        return set().union(*map(variables_in, expr.arguments))
    return {expr.name} if isinstance(expr, Variable) else set()


def name_of(expr: Expr) -> str | None:
    """The passage that an expression names outright."""
    return expr.value if isinstance(expr, Constant) and isinstance(expr.value, str) else None


def alternatives(expr: Expr) -> list[Expr]:
    """What `either` picks from."""
    if isinstance(expr, Call) and expr.name == "either" and expr.arguments:
        return list(expr.arguments)
    return [expr]


def list_of(expr: Expr) -> list[str] | None:
    """The texts of a list that is written out, such as `(a: "rope", "lamp")`."""
    if not (isinstance(expr, Call) and expr.name == "list"):
        return None
    texts = [text for each in expr.arguments if (text := name_of(each)) is not None]
    return texts if len(texts) == len(expr.arguments) else None


def passages_named(target: Expr) -> list[str]:
    return [name for each in alternatives(target) if (name := name_of(each)) is not None]
