"""The nodes for statements, and for their rows, options and branches."""

from __future__ import annotations

from typing import Literal

from gbdsl.syntax.nodes.expressions import Call, Expr, Field, Foe, Member, Name, Text
from gbdsl.syntax.tree import Node, node


@node
class Prose(Node):
    """One paragraph."""

    text: Text


@node
class Say(Node):
    """Commentary: shown in play, left out of the book."""

    text: Text


@node
class Worded(Node):
    """The book prints `text` in place of `body`; play runs `body`."""

    text: Text
    body: Block


@node
class Picture(Node):
    """`path` is relative to the file of `span`."""

    path: str
    description: Text


@node
class GoTo(Node):
    stage: Name


@node
class TurnTo(Node):
    """With `among`, only those stages count as being there."""

    number: Expr
    otherwise: Block | None = None
    among: tuple[Name, ...] = ()


@node
class Visit(Node):
    stage: Name


@node
class GoBack(Node):
    pass


@node
class Range(Node):
    """Both ends count; a missing end is open."""

    low: int | None
    high: int | None


Key = Range | Name


@node
class Row(Node):
    """An `else` row has no keys."""

    keys: tuple[Key, ...]
    text: Text | None
    body: Block


@node
class Roll(Node):
    """A table, written with `roll`, `roll or pick` or `look up`."""

    value: Expr
    rows: tuple[Row, ...]
    may_pick: bool = False


@node
class RollOn(Node):
    """`table` names a table, or a stat whose named values each have one."""

    table: Name
    arguments: tuple[Expr, ...]
    may_pick: bool


@node
class Reroll(Node):
    may_pick: bool


@node
class Card(Node):
    """A row of a deck, and how many cards bear it."""

    count: Expr
    text: Text | None
    body: Block


@node
class Draw(Node):
    deck: Name


@node
class Shuffle(Node):
    deck: Name


@node
class Option(Node):
    """An option of a `choose`; with a command, such as "damage guard", it is a move.

    With `among`, the target is not a player: it is each number of a range, or each member of a
    group, whose name is then `among.low`.
    """

    command: str | None
    target: Name | Foe | None
    label: Text
    once: bool
    condition: Expr | None
    refusal: Text | None
    body: Block
    among: Member | None = None
    cooldown: Expr | None = None
    # Taken by typing the number of the section that it leads to.
    hidden: bool = False


@node
class Choose(Node):
    options: tuple[Option, ...]
    count: Expr | None = None
    secretly: bool = False


@node
class ChooseFrom(Node):
    menu: Name
    arguments: tuple[Expr, ...]
    count: Expr | None = None
    secretly: bool = False


@node
class Answer(Node):
    """A row of a riddle. `words` are the answers that lead to it, as the author wrote them."""

    words: tuple[str | int, ...]
    body: Block


@node
class Riddle(Node):
    text: Text
    answers: tuple[Answer, ...]
    otherwise: Block


@node
class Branch(Node):
    condition: Expr
    body: Block


@node
class If(Node):
    branches: tuple[Branch, ...]
    otherwise: Block | None = None


@node
class Odds(Node):
    """A percentage, or `value in out_of`."""

    value: Expr
    out_of: Expr | None


@node
class Chance(Node):
    odds: Odds
    body: Block
    otherwise: Block | None = None


@node
class Attempt(Node):
    """Without `needed`, one success is enough."""

    tries: Expr
    odds: Odds
    needed: Expr | None
    body: Block
    otherwise: Block | None = None


Place = Name | Field | Foe


@node
class Assign(Node):
    """A `Call` as the target is `full(BAR)`. With `turns`, the change wears off."""

    target: Place | Call
    operator: Literal["=", "+=", "-="]
    value: Expr
    turns: Expr | None = None


@node
class With(Node):
    """The changes are taken back however play leaves the block."""

    changes: tuple[Assign, ...]
    body: Block


@node
class Swap(Node):
    first: Place
    second: Place


@node
class Let(Node):
    name: Name
    value: Expr


@node
class LetSorted(Node):
    """One roll of a pool, highest die first."""

    names: tuple[Name, ...]
    pool: Expr


@node
class Gain(Node):
    amount: Expr | None
    item: Name


@node
class Drop(Node):
    amount: Expr | None
    item: Name


@node
class DropAny(Node):
    """The player picks what to drop, from the group or from all their items."""

    amount: Expr
    group: Name | None


@node
class Give(Node):
    """From you to `other`, or, if `take`, the other way."""

    amount: Expr | None
    item: Name
    other: Expr
    take: bool


@node
class Do(Node):
    rule: Name
    arguments: tuple[Expr, ...]


@node
class Return(Node):
    value: Expr | None


@node
class Repeat(Node):
    count: Expr
    body: Block


@node
class While(Node):
    condition: Expr
    body: Block


@node
class Stop(Node):
    pass


@node
class Pass(Node):
    to: Expr | None


@node
class Ending(Node):
    outcome: Literal["win", "lose", "end"]
    name: Name
    text: Text | None


@node
class As(Node):
    """`as leader:`; also `leader rolls`, `leader chooses`, `leader wins` and `leader loses`."""

    player: Expr
    body: Block


@node
class EachPlayer(Node):
    body: Block


@node
class Each(Node):
    """Runs the block for every member of a group, under `name`."""

    name: Name
    group: Name
    body: Block


@node
class KnockOut(Node):
    player: Expr
    back: bool


@node
class Modifier(Node):
    """`amount` is set for `+`, `-` and `best`. `lasts` counts contests; None is for good."""

    target: Place
    effect: Literal["+", "-", "best", "block", "reroll"]
    amount: Expr | None
    label: Text | None
    against: tuple[Name, ...]
    lasts: int | None


@node
class Contest(Node):
    """`roll` is dice, or the name of a declared contest. The winner is `you` in `winner`."""

    roll: Expr
    winner: Block
    tie: Block


@node
class Reset(Node):
    """Put a contest's modifiers away, or give a monster its starting stats."""

    name: Name


Statement = (
    Prose
    | Say
    | Worded
    | Picture
    | GoTo
    | TurnTo
    | Roll
    | RollOn
    | Reroll
    | Choose
    | ChooseFrom
    | If
    | Chance
    | Attempt
    | Assign
    | Swap
    | Let
    | LetSorted
    | Gain
    | Drop
    | Give
    | Do
    | Return
    | Repeat
    | While
    | Stop
    | Pass
    | Ending
    | As
    | EachPlayer
    | KnockOut
    | Modifier
    | Contest
    | Reset
    | Visit
    | GoBack
    | Draw
    | Shuffle
    | Riddle
    | With
    | DropAny
    | Each
)
Block = tuple[Statement, ...]
