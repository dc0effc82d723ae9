"""The nodes for expressions and texts. Each can hold the other."""

from __future__ import annotations

from dataclasses import field
from fractions import Fraction
from typing import Literal

from gbdsl.dice.die import Die
from gbdsl.syntax.tree import Node, node

# Expressions


@node
class Name(Node):
    """Any name. `key` is normalised and case-folded; `written` is as the author typed it."""

    key: str
    written: str = field(compare=False)


@node
class Number(Node):
    value: int


@node
class Percent(Node):
    """A literal: `12.5%` has the value 25/2."""

    value: Fraction


@node
class AsPercent(Node):
    value: Expr


@node
class Truth(Node):
    value: bool


@node
class Seat(Node):
    number: int


@node
class You(Node):
    pass


@node
class Foe(Node):
    pass


@node
class Field(Node):
    """`owner.name`: a stat or value of a player or a monster."""

    owner: Expr
    name: Name


@node
class Dice(Node):
    count: Expr
    die: Die


@node
class SizedDice(Node):
    """`2d(size)`: plain dice with a computed number of sides."""

    count: Expr
    sides: Expr


@node
class Negative(Node):
    value: Expr


@node
class Arithmetic(Node):
    operator: Literal["+", "-", "*", "/"]
    left: Expr
    right: Expr


@node
class Comparison(Node):
    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expr
    right: Expr


@node
class Not(Node):
    value: Expr


@node
class Logic(Node):
    operator: Literal["and", "or"]
    left: Expr
    right: Expr


@node
class Member(Node):
    """One value after `in`, or a range if `high` is set."""

    low: Expr
    high: Expr | None


@node
class Membership(Node):
    value: Expr
    members: tuple[Member, ...]


@node
class Has(Node):
    owner: Expr | None
    item: Name


@node
class Visited(Node):
    stage: Name


@node
class FirstVisit(Node):
    pass


@node
class Call(Node):
    """`min`, `max`, `abs`, `full`, a grid, or a rule that answers."""

    name: Name
    arguments: tuple[Expr, ...]


@node
class Section(Node):
    """A stage's section number. `this section` has no `stage`."""

    stage: Name | None


@node
class Ask(Node):
    """The player picks a number. It stands only as the whole value of a `Let` or an `Assign`."""

    text: Text
    low: Expr
    high: Expr


Expr = (
    Name
    | Number
    | Percent
    | AsPercent
    | Truth
    | Seat
    | You
    | Foe
    | Field
    | Dice
    | SizedDice
    | Negative
    | Arithmetic
    | Comparison
    | Not
    | Logic
    | Membership
    | Has
    | Visited
    | FirstVisit
    | Call
    | Section
    | Ask
)


# Text


@node
class Shown(Node):
    value: Expr


@node
class Emphasis(Node):
    strong: bool
    parts: tuple[TextPart, ...]


@node
class TextIf(Node):
    condition: Expr
    then: tuple[TextPart, ...]
    otherwise: tuple[TextPart, ...]


@node
class OneOf(Node):
    """Flavour: one of the texts at random, without the game's dice."""

    texts: tuple[Text, ...]


@node
class Counted(Node):
    """The number, a space, and then the words that agree with it."""

    value: Expr
    one: Text
    many: Text


TextPart = str | Shown | Emphasis | TextIf | OneOf | Counted


@node
class Text(Node):
    parts: tuple[TextPart, ...]

    @property
    def plain(self) -> str:
        """The words without emphasis, and with what play fills in left as it was typed."""
        return _plain(self.parts)


def _plain(parts: tuple[TextPart, ...]) -> str:
    words = []
    for part in parts:
        if isinstance(part, str):
            words.append(part)
        elif isinstance(part, Emphasis):
            words.append(_plain(part.parts))
        else:
            words.append(part.span.text)
    return "".join(words)
