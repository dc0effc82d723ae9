"""The checked game: its declarations, what each name means, and each expression's type."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar, cast

from gbdsl import wording
from gbdsl.diagnostics import Diagnostic, Span
from gbdsl.runtime.values import Setting, ValueKind
from gbdsl.sources.merged import Merged
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


class Kind(Enum):
    """Each value is how a message names the kind."""

    NUMBER = "a number"
    TRUTH = "true or false"
    PERCENT = "a percentage"
    NAMED = "a named value"
    PLAYER = "a player"
    MONSTER = "a monster"
    # An item, codeword or flag itself, rather than whether it is carried. It may be `nothing`.
    ITEM = "an item"
    GROUP = "a group"
    NOTHING = "nothing"
    # After an error, or in a rule that is never used: fits anywhere, so a fault is told once.
    UNKNOWN = "something unknown"


SORTS_OF_THING = ("item", "codeword", "flag")

VALUE_KINDS: dict[Kind, ValueKind] = {
    Kind.NUMBER: "number",
    Kind.TRUTH: "truth",
    Kind.PERCENT: "percent",
    Kind.NAMED: "named",
    Kind.PLAYER: "player",
    Kind.ITEM: "named",
}


class Type(NamedTuple):
    kind: Kind
    # The named values that it may take, the monsters that it may be, or the one group that it is.
    values: tuple[str, ...] = ()
    # A local that was given a value which several lists share.
    loose: bool = False


@dataclass(eq=False)
class Local:
    """A `let`, a parameter, a move's target, or the member in an `each`."""

    name: nodes.Name
    type: Type
    word: Literal["let", "parameter", "target", "member"]
    # The `let`'s expression, as long as nothing assigns to the local.
    value: nodes.Expr | None = None
    reads: int = 0


class Builtin(Enum):
    """Names that mean something unless the author declares them."""

    NOBODY = "nobody"
    OUT = "out"
    TEAM = "team"
    TEAMS_LEFT = "teams_left"
    PLAYERS_LEFT = "players_left"
    EVERYTHING = "everything"
    MIN = "min"
    MAX = "max"
    ABS = "abs"
    FULL = "full"
    COUNT = "count"
    NOTHING = "nothing"
    CONTINUED = "continued"
    # The property that tells an item with a number from one that is carried or not.
    COUNTED = "counted"


Symbol = decl.Named | decl.NamedValue | decl.MonsterStat | Local | Builtin
Declared = TypeVar("Declared", bound=decl.Declaration)


@dataclass(eq=False, repr=False)
class Model:
    """Only a model without errors that stop play may be lowered or printed.

    Every dictionary is keyed by `Name.key`, in the order of the source.
    """

    source: Merged
    diagnostics: list[Diagnostic] = field(default_factory=list)

    headings: dict[str, decl.Heading] = field(default_factory=dict)
    setup: dict[str, decl.Setup] = field(default_factory=dict)
    about: list[decl.About] = field(default_factory=list)
    expectations: list[decl.Expectation] = field(default_factory=list)

    hero: decl.Hero | None = None
    # The `continues` line; the first book; and each stat, item and hand that it hands on.
    continues: decl.Continues | None = None
    prequel: "Model | None" = None
    carried: list[decl.Stat | decl.Hand] = field(default_factory=list)

    whens: list[decl.When] = field(default_factory=list)
    anytimes: list[decl.Anytime] = field(default_factory=list)
    # By the `id` of a stage or rule: its hooks in running order, and what is not offered in it.
    hooks: dict[int, list[decl.Hook]] = field(default_factory=dict)
    not_during: dict[int, list[decl.Anytime]] = field(default_factory=dict)

    start: str = ""
    stages: dict[str, decl.Stage] = field(default_factory=dict)
    tables: dict[str, decl.Rule] = field(default_factory=dict)
    # Every other declaration: options, stats, values, monsters, contests, rules, menus.
    names: dict[str, decl.Named] = field(default_factory=dict)
    # Named values and bands, each by its first declaration (or its first with a label).
    values: dict[str, decl.NamedValue] = field(default_factory=dict)
    endings: dict[str, list[nodes.Ending]] = field(default_factory=dict)

    # Each option's current value, as the core holds it: see `gbdsl.runtime.values`.
    options: dict[str, int] = field(default_factory=dict)
    # What each option may be set to. Its `default` is the file's own.
    settings: dict[str, Setting] = field(default_factory=dict)
    # How many play at the options' current values, and the fewest and the most that may.
    players: int = 1
    fewest_players: int = 1
    most_players: int = 1
    # Each seat's team, at the options' current values.
    teams: tuple[int, ...] = (1,)
    own_wording: wording.Catalogue = field(default_factory=dict)
    # For a misspelt stage, the one that was probably meant.
    likely_stages: dict[str, str] = field(default_factory=dict)

    # By the `id` of a node.
    meanings: dict[int, Symbol] = field(default_factory=dict)
    types: dict[int, Type] = field(default_factory=dict)
    destinations: dict[int, list[str]] = field(default_factory=dict)
    # For a hidden option, the stage that it leads to.
    hidden_jumps: dict[int, str] = field(default_factory=dict)
    # For a `go back`, the visits that it may end; and the visits that play may come to again.
    visits_ended: dict[int, set[int]] = field(default_factory=dict)
    visits_that_may_repeat: set[int] = field(default_factory=set)
    # Every name in the source with what it means, for an editor. Endings are not among them.
    references: list[tuple[nodes.Name, Symbol]] = field(default_factory=list)
    # What a stage, rule, table or menu calls directly, with its hooks and the decks that it
    # draws from: the `id` of one to its rules. A `when` or `anytime` block has an entry too.
    calls: dict[int, list[decl.Rule]] = field(default_factory=dict)
    modifiers: list[nodes.Modifier] = field(default_factory=list)
    pictures: list[nodes.Picture] = field(default_factory=list)
    # The kinds of statement and expression, and the builtins, that the game uses anywhere.
    uses: set[type[tree.Node] | Builtin] = field(default_factory=set)
    has_secrets: bool = False
    has_item_values: bool = False
    # Whether names and types are all in order, so that the model can be lowered and explored.
    sound: bool = False

    @property
    def title(self) -> str:
        return self.heading("game") or ""

    @property
    def span(self) -> Span:
        """Where to point when a fault concerns the whole game."""
        game = self.headings.get("game")
        return game.span if game else Span.of_file(self.source.file)

    @property
    def language(self) -> str:
        return self.heading("language") or "en"

    @property
    def is_duel(self) -> bool:
        return self.fewest_players == self.most_players == 2

    @cached_property
    def value_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.values)}

    @cached_property
    def has_answers(self) -> bool:
        """Whether any rule answers, and so may be used within an expression."""
        rules = [each for each in self.names.values() if isinstance(each, decl.Rule)]
        return any(self.type_of(rule).kind is not Kind.NOTHING for rule in rules)

    @cached_property
    def things(self) -> list[decl.Stat]:
        """All that an item value may be: the items, codewords and flags."""
        stats = [each for each in self.names.values() if isinstance(each, decl.Stat)]
        return [stat for stat in stats if stat.word in SORTS_OF_THING]

    @property
    def endings_continued(self) -> list[str]:
        """The endings of the first book after which this one goes on."""
        if not (self.continues and self.prequel):
            return []
        wins = [
            key
            for key, places in self.prequel.endings.items()
            if any(ending.outcome == "win" for ending in places)
        ]
        return [name.key for name in self.continues.endings] or wins

    def declared(self, kind: type[Declared]) -> list[Declared]:
        return cast(list[Declared], self._by_kind.get(kind, []))

    def with_called(self, routine: decl.Stage | decl.Rule) -> list[decl.Stage | decl.Rule]:
        """The routine, and each rule that it uses, itself or through others."""
        found = {id(routine): routine}
        waiting = [routine]
        while waiting:
            for rule in self.calls.get(id(waiting.pop()), ()):
                if id(rule) not in found:
                    found[id(rule)] = rule
                    waiting.append(rule)
        return list(found.values())

    @cached_property
    def _by_kind(self) -> dict[type, list[decl.Declaration]]:
        found: dict[type, list[decl.Declaration]] = {}
        for each in self.source.declarations:
            found.setdefault(type(each), []).append(each)
        return found

    def members_of(self, group: decl.Group) -> list[decl.Stat | decl.Monster]:
        """All things, or all monsters."""
        found = [self.names.get(name.key) for name in group.members]
        return [each for each in found if isinstance(each, decl.Stat | decl.Monster)]

    def group_of(self, hand: decl.Hand) -> decl.Group:
        group = self.names[hand.group.key]
        assert isinstance(group, decl.Group)
        return group

    def property_of(self, owner: decl.Stat | decl.Hand, key: str) -> nodes.Expr | None:
        """A constant; None stands for 0. A hand's properties are those for when it is empty."""
        properties = owner.properties if isinstance(owner, decl.Stat) else owner.empty
        return next((each.start for each in properties if each.name.key == key), None)

    def body_of(self, routine: decl.Stage | decl.Rule | decl.When | decl.Anytime) -> nodes.Block:
        """With its `before` hooks in front."""
        return self.before(routine) + routine.body if self.hooks else routine.body

    def before(self, routine: tree.Node) -> nodes.Block:
        return self._hooked(routine, "before")

    def after(self, routine: tree.Node) -> nodes.Block:
        """What runs when the rule ends or returns."""
        return self._hooked(routine, "after") if self.hooks else ()

    def _hooked(self, routine: tree.Node, moment: str) -> nodes.Block:
        hooks = self.hooks.get(id(routine), ())
        return tuple(line for hook in hooks if hook.moment == moment for line in hook.body)

    def phrases(self, part: str) -> dict[str, str]:
        """One part of the wording catalogue, in the game's language."""
        return wording.phrases(part, self.language, self.own_wording)

    def symbol_at(self, node: tree.Node) -> Symbol | None:
        """What a name, `owner.name` or `name(…)` refers to; for `section`, the stage."""
        name = node.name if isinstance(node, nodes.Field | nodes.Call) else node
        return self.meanings.get(id(name))

    def holders_of(self, value: str) -> list[decl.Stat | decl.Bands]:
        """The stats and bands by which a player may be that named value."""
        return [
            each
            for each in self.names.values()
            if isinstance(each, decl.Bands) or (isinstance(each, decl.Stat) and not each.shared)
            if value
            in [
                one.name.key
                for one in (each.bands if isinstance(each, decl.Bands) else each.values)
            ]
        ]

    def heading(self, word: str) -> str | None:
        return self.headings[word].value if word in self.headings else None

    def meaning(self, name: nodes.Name) -> Symbol:
        """For a `RollOn`'s table this is the table, or the stat that picks one."""
        return self.meanings[id(name)]

    def type_of(self, node: tree.Node) -> Type:
        """Of an expression, of a stat, option or value, or of what a rule or grid answers."""
        return self.types.get(id(node), Type(Kind.UNKNOWN))

    def tables_of(self, roll: nodes.RollOn) -> list[decl.Rule]:
        """The one table named, or a table for each value of the stat named."""
        found = self.meanings.get(id(roll.table))
        if isinstance(found, decl.Rule):
            return [found]
        values = self.type_of(roll.table).values
        return [self.tables[value] for value in values if value in self.tables]

    def destinations_of(self, turn: nodes.TurnTo) -> list[str]:
        """The numbered stages that a `turn to` may lead to."""
        return self.destinations.get(id(turn), [])

    def label(self, symbol: decl.Named | decl.NamedValue | decl.MonsterStat | Local) -> str:
        """The author's label, or else the name with spaces for underscores."""
        if isinstance(symbol, decl.MonsterStat) and symbol.name.key in self.names:
            return self.label(self.names[symbol.name.key])
        if isinstance(symbol, decl.MonsterStat | Local) or symbol.label is None:
            return symbol.name.written.replace("_", " ").strip() or symbol.name.written
        return symbol.label.plain

    def singular(self, stat: decl.Stat) -> str:
        """The label for just one."""
        return stat.singular.plain if stat.singular else self.label(stat)
