"""The nodes for a file's top-level lines."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from gbdsl.syntax.nodes import Block, Card, Expr, Key, Name, Option, Row, Text
from gbdsl.syntax.tree import Node, node


@node
class Heading(Node):
    """A fact about the book. `wording` and `cover` are paths, relative to the file of `span`."""

    word: Literal["game", "author", "language", "wording", "cover", "layout", "choices", "id"]
    value: str


@node
class Setup(Node):
    """`players 2`, `teams of 2, 1`, `carry 6`."""

    word: Literal["players", "teams", "carry"]
    values: tuple[Expr, ...]


@node
class Start(Node):
    stage: Name


@node
class About(Node):
    """Front matter: prose and pictures under a heading."""

    title: Text
    body: Block


@node
class Hero(Node):
    """The reader names the hero before play. `name` is for one who does not."""

    name: Text
    question: Text | None


@node
class Continues(Node):
    """The book before this one, which of its endings lead here, and what carries over.

    With no `endings`, every win does.
    """

    path: str
    bundled: bool
    endings: tuple[Name, ...]
    carried: tuple[Name, ...]


@node
class NamedValue(Node):
    name: Name
    label: Text | None


@node
class GameOption(Node):
    """Has a `value`, perhaps with bounds, or else named `values`."""

    name: Name
    label: Text | None
    value: Expr | None
    low: Expr | None
    high: Expr | None
    values: tuple[NamedValue, ...]


@node
class MonsterStat(Node):
    """A monster's stat, or an item's property."""

    name: Name
    start: Expr


@node
class Stat(Node):
    """Anything on a character sheet. `starts` goes seat by seat, and its last value repeats."""

    word: Literal["stat", "bar", "flag", "item", "codeword", "role"]
    name: Name
    label: Text | None
    starts: tuple[Expr, ...] = ()
    low: Expr | None = None
    high: Expr | None = None
    values: tuple[NamedValue, ...] = ()
    shared: bool = False
    hidden: bool = False
    # The label for exactly one of them.
    singular: Text | None = None
    properties: tuple[MonsterStat, ...] = ()
    # The names that it had in earlier editions, newest first.
    was: tuple[Name, ...] = ()


@node
class Group(Node):
    """Items or monsters under one name. `limit` counts each unit of a counted item."""

    name: Name
    label: Text | None
    limit: Expr | None
    members: tuple[Name, ...]


@node
class Hand(Node):
    """Holds one carried member of `group`, or nothing. `empty` are its properties then."""

    name: Name
    label: Text | None
    group: Name
    start: Name | None
    empty: tuple[MonsterStat, ...] = ()
    was: tuple[Name, ...] = ()


@node
class Guard(Node):
    """Only `rule` should lower `stat`."""

    stat: Name
    rule: Name


@node
class Value(Node):
    """Worked out for a player whenever it is read."""

    name: Name
    label: Text | None
    value: Expr


@node
class ValueBy(Node):
    """One row of a `values by KEY in COLUMNS` table."""

    name: Name
    label: Text | None
    key: Name
    columns: tuple[Name, ...]
    cells: tuple[Expr, ...]


@node
class Edge(Node):
    percent: Fraction
    included: bool


@node
class Band(Node):
    name: Name
    label: Text | None
    low: Edge | None
    high: Edge | None


@node
class Bands(Node):
    name: Name
    label: Text | None
    bar: Name
    bands: tuple[Band, ...]


@node
class GridRow(Node):
    key: Key
    cells: tuple[Expr, ...]


@node
class Grid(Node):
    """Read as `name(row, column)`. `axes` are the two words that head its sides in print."""

    name: Name
    label: Text | None
    axes: tuple[Name, Name]
    columns: tuple[Key, ...]
    rows: tuple[GridRow, ...]


@node
class Monster(Node):
    name: Name
    label: Text | None
    stats: tuple[MonsterStat, ...]
    was: tuple[Name, ...] = ()


@node
class NamedContest(Node):
    name: Name
    label: Text | None
    roll: Expr


@node
class Stage(Node):
    """`between` is empty, or the two stages. Merging has sent the jumps here already."""

    name: Name
    label: Text | None
    body: Block
    between: tuple[Name, ...] = ()
    was: tuple[Name, ...] = ()


@node
class Outcome(Node):
    """How a rule can turn out, as a clause that may follow "if".

    Without names, two outcomes stand for true and false, and one for the rule's plain end.
    """

    name: Name | None
    text: Text


@node
class Rule(Node):
    """A table's body is one `Roll`, and a menu's is one `Choose`."""

    word: Literal["rule", "table", "menu"]
    name: Name
    label: Text | None
    parameters: tuple[Name, ...]
    body: Block
    # What each parameter takes. It is empty if none is marked.
    kinds: tuple[Literal["item", "group"] | None, ...] = ()
    # How a call is printed: its words, its outcomes, and the parameters whose stats it sets out.
    reads: Text | None = None
    outcomes: tuple[Outcome, ...] = ()
    shows: tuple[Name, ...] = ()
    was: tuple[Name, ...] = ()


@node
class Deck(Node):
    name: Name
    label: Text | None
    cards: tuple[Card, ...]
    was: tuple[Name, ...] = ()


@node
class Anytime(Node):
    """Options that follow those of every choice. Like a menu's, its body is one `Choose`."""

    name: Name
    label: Text | None
    except_during: tuple[Name, ...]
    body: Block
    was: tuple[Name, ...] = ()


@node
class When(Node):
    """A standing rule: the block runs whenever the condition turns true."""

    condition: Expr
    body: Block


@node
class Hook(Node):
    """Runs before or after a rule, table or menu, or before a stage."""

    moment: Literal["before", "after"]
    word: Literal["rule", "table", "menu", "stage"]
    target: Name
    body: Block


@node
class Expectation(Node):
    """`name` is set for `ending` and `reachable`, `seat` for `wins`. Bounds are percentages."""

    subject: Literal["ending", "wins", "reachable", "winnable"]
    name: Name | None = None
    seat: int | None = None
    low: Fraction | None = None
    high: Fraction | None = None
    best: bool = False


@node
class Use(Node):
    """`extends` or `include`, of a path or of a bundled file's name."""

    extends: bool
    path: str
    bundled: bool


@node
class Override(Node):
    """`old_title` is set where an `about` text gets a new heading."""

    declaration: Declaration
    old_title: Text | None = None


@node
class Remove(Node):
    word: str
    name: Name


@node
class Column(Node):
    """One column of the `values by` tables: each value's name, with its cell."""

    name: Name
    cells: tuple[MonsterStat, ...]


@node
class TableDice(Node):
    """What a table is rolled with."""

    value: Expr


Entry = Row | Option | Card | NamedValue | MonsterStat | Column | TableDice


@node
class Edit(Node):
    """For `remove`, only what names `entry` matters: its keys, command, label or name."""

    action: Literal["add", "override", "remove"]
    entry: Entry


@node
class Change(Node):
    word: str
    name: Name
    edits: tuple[Edit, ...]


Named = (
    GameOption
    | Stat
    | Group
    | Hand
    | Value
    | ValueBy
    | Bands
    | Grid
    | Monster
    | NamedContest
    | Stage
    | Rule
    | Deck
    | Anytime
)
Declaration = (
    Named | Heading | Setup | Start | About | Hero | Continues | Guard | When | Hook | Expectation
)
TopLevel = Declaration | Use | Override | Remove | Change
