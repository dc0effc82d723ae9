"""What a name means at one place, and what may be written there."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from gbdsl.check.guesses import Guess, guess_item, guess_value
from gbdsl.check.model import SORTS_OF_THING, Builtin, Kind, Local, Model, Symbol, Type
from gbdsl.check.names import duplicate
from gbdsl.diagnostics import Span, error
from gbdsl.diagnostics.phrases import closest, listed
from gbdsl.sources.bundled import library_with
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

NUMBER = Type(Kind.NUMBER)
TRUTH = Type(Kind.TRUTH)
PERCENT = Type(Kind.PERCENT)
PLAYER = Type(Kind.PLAYER)
ITEM = Type(Kind.ITEM)
NOTHING = Type(Kind.NOTHING)
UNKNOWN = Type(Kind.UNKNOWN)

BUILTINS = {builtin.value: builtin for builtin in Builtin}
# Suggestions search every name, so a file full of mistakes gets only so many.
MOST_SUGGESTIONS = 100
FIXES = {
    (Kind.NUMBER, Kind.TRUTH): "Compare it with something, as in `{} > 0`.",
    (Kind.NAMED, Kind.TRUTH): "Compare it with one of its values, using `==` or `in`.",
    (Kind.NUMBER, Kind.PERCENT): "Write a percentage, as in `60%` or `(skill * 5)%`, or `1 in 6`.",
    (Kind.ITEM, Kind.TRUTH): "To ask whether it is carried, write `has {}`.",
    (Kind.GROUP, Kind.TRUTH): "To ask whether any of them is carried, write `has {}`.",
    (Kind.ITEM, Kind.NUMBER): "Name a property, as in `{}.PROPERTY`, or write `count({})`.",
    (Kind.GROUP, Kind.MONSTER): "Name one member, or take them in turn with `each one in {}:`.",
    (Kind.ITEM, Kind.GROUP): "Put it in a group, as in `group stall: {}`, and name that.",
    (Kind.GROUP, Kind.NUMBER): "For how many of them are carried, write `count({})`.",
}


@dataclass(eq=False, repr=False)
class Scope:
    # The stage or declaration that this is part of.
    within: decl.Declaration
    locals: ChainMap[str, Local] = field(default_factory=ChainMap)
    # Where dice, or rules, are not allowed: how a message names such a place.
    no_dice: str | None = None
    no_rules: str | None = None
    # For a starting value: the stats and monsters above it, which are all that it may read.
    above: set[str] | None = None
    has_you: bool = True
    in_loop: bool = False
    # What `reroll` would roll again.
    table: nodes.Roll | nodes.Contest | decl.Deck | None = None
    in_after_hook: bool = False

    def inner(self, **changes: Any) -> "Scope":
        return replace(self, locals=self.locals.new_child(), **changes)

    def still(self, place: str) -> "Scope":
        """For an expression that may neither roll nor use a rule."""
        return replace(self, no_dice=place, no_rules=place)


class Resolver(ABC):
    """What the checks of each family of constructs need from the whole checker."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.references: dict[int, tuple[nodes.Name, Symbol]] = {}
        self.past_locals: dict[tuple[int, str], Local] = {}
        self.suggestions = 0
        self.foe_is_picked = False
        # The counts of turns after `for` and `cooldown`.
        self.timers: list[nodes.Expr] = []

    @abstractmethod
    def expression(self, value: nodes.Expr, scope: Scope) -> Type: ...

    @abstractmethod
    def text(self, text: nodes.Text | None, scope: Scope) -> None: ...

    @abstractmethod
    def block(self, body: nodes.Block | None, scope: Scope) -> None: ...

    def expect(self, value: nodes.Expr, wanted: Type, scope: Scope, place: str) -> Type:
        given = self.expression(value, scope)
        if wanted.kind is Kind.ITEM:
            given = self.as_thing(value, given)
        self.require(value, given, wanted, place)
        return given

    def as_thing(self, value: nodes.Expr, given: Type) -> Type:
        """Where an item is wanted, its bare name means itself, not whether it is carried."""
        symbol = self.model.symbol_at(value) if isinstance(value, nodes.Name) else None
        if isinstance(symbol, decl.Stat) and symbol.word in SORTS_OF_THING:
            given = self.model.types[id(value)] = ITEM
            self.model.has_item_values = True
        return given

    def require(self, value: tree.Node, given: Type, wanted: Type, place: str) -> None:
        if not fits(given, wanted):
            message = (
                f"{quoted(value)} is {described(given)}, but {place} needs {described(wanted)}."
            )
            hint = FIXES.get((given.kind, wanted.kind), f"Put {described(wanted)} here.")
            self.mismatch(value.span, message, hint.replace("{}", value.span.text[:40]))

    def fault(self, code: str, span: Span, message: str, hint: str | None, **more: Any) -> Type:
        self.model.diagnostics.append(error(code, span, message, hint, **more))
        return UNKNOWN

    def mismatch(self, span: Span, message: str, hint: str | None) -> Type:
        return self.fault("type-mismatch", span, message, hint)

    def bind(self, name: nodes.Name, symbol: Symbol) -> None:
        self.model.meanings[id(name)] = symbol
        self.references[id(name)] = name, symbol
        if isinstance(symbol, Builtin):
            self.model.uses.add(symbol)

    def find(self, key: str, scope: Scope | None) -> Symbol | None:
        local = scope.locals.get(key) if scope else None
        return local or self.model.names.get(key) or self.model.values.get(key) or BUILTINS.get(key)

    def resolve(
        self, name: nodes.Name, scope: Scope, what: str, declare: str, other_cure: str = ""
    ) -> Symbol | None:
        """`declare` is the line that would declare it, with `{}` for the name."""
        if symbol := self.find(name.key, scope):
            self.bind(name, symbol)
            return symbol

        if past := self.past_locals.get((id(scope.within), name.key)):
            message = (
                f"`{name.written}` is no longer known here: a `let` lasts to the end of its block."
            )
            hint = "Move the `let` above the block, or make it a `stat`."
            self.fault(
                "unknown-name", name.span, message, hint, related=((past.name.span, "named here"),)
            )
        elif name.key == "df":
            self.fault(
                "unknown-name", name.span, "Fudge dice need a count.", "Write `1dF` or `4dF`."
            )
        else:
            known = [*scope.locals, *self.model.names, *self.model.values]
            hint = f"Declare it at the left margin: `{declare.format(name.written)}`."
            hint = f"{hint} {other_cure}".strip()
            if name.key in ("opponent", "enemy", "me") and self.model.most_players > 1:
                hint = "The player whose turn it is, is `you`, and their opponent is `foe`."
            elif name.key in self.model.stages:
                hint = f"It is a stage: write `-> {name.written}`, or `visited {name.written}`."
            elif what.startswith("rule") and (offering := library_with(name.key)):
                hint = f"The standard library has one: add `include {offering}` at the left margin."
            elif name.key in self.model.tables:
                hint = f"It is a table: write `roll on {name.written}`."
            self.unknown("unknown-name", name, what, known, hint, self._guess(name, what, known))
        return None

    def _guess(self, name: nodes.Name, what: str, known: list[str]) -> Guess | None:
        if self.suggestions >= MOST_SUGGESTIONS or name.key in self.model.stages:
            return None
        if what.startswith("stat"):
            return guess_value(self.model, name, known)
        return guess_item(self.model, name) if what.startswith(("item", "group")) else None

    def stage(self, name: nodes.Name) -> None:
        if stage := self.model.stages.get(name.key):
            self.bind(name, stage)
            return

        hint = f"Write it, starting with `stage {name.written}:`."
        if name.key in self.model.names:
            hint += f" To use a rule, write `do {name.written}`."
        elif name.key in ("win", "lose", "end"):
            hint = f"To end the game, write `{name.key} NAME` after a colon, with no arrow."
        elif name.key in ("back", "return"):
            hint = "To return from a `visit`, write `go back`, with no arrow."
        # One section number is no misspelling of another.
        known = [] if name.key.isdigit() else self.model.stages
        if near := self.unknown("unknown-stage", name, "stage", known, hint):
            self.model.likely_stages[name.key] = near

    def unknown(
        self,
        code: str,
        name: nodes.Name,
        what: str,
        known: Iterable[str],
        hint: str,
        guess: Guess | None = None,
    ) -> str | None:
        if name.key in self.model.source.unread_words:
            return None
        self.suggestions += 1
        if not guess and self.suggestions <= MOST_SUGGESTIONS:
            near = closest(name.key, known)
            guess = Guess(f"Did you mean `{near}`?", near) if near else None
        hint, replacement = guess or Guess(hint)
        message = f"There is no {what} called `{name.written}`."
        self.fault(code, name.span, message, hint, replacement=replacement)
        return replacement

    def declare(self, local: Local, scope: Scope) -> None:
        taken = self.find(local.name.key, scope)
        if taken and not isinstance(taken, Builtin) and not self._is_unforeseen(taken, local):
            hint = f"Pick another name. To change that one, write `{local.name.written} = …`."
            self.model.diagnostics.append(duplicate(local.name, taken.name.span, hint))
        scope.locals[local.name.key] = self.past_locals[id(scope.within), local.name.key] = local
        self.bind(local.name, local)

    def _is_unforeseen(self, taken: tree.Node | Local, local: Local) -> bool:
        """A library or a base game cannot know the names that its users will pick."""
        theirs = self.model.source.borrowed | self.model.source.inherited
        file = local.name.span.file
        return not isinstance(taken, Local) and file in theirs and taken.span.file != file


def fits(given: Type, wanted: Type) -> bool:
    if Kind.UNKNOWN in (given.kind, wanted.kind):
        return True
    if given.kind is not wanted.kind:
        return False
    if given.kind is not Kind.NAMED or not wanted.values:
        return True
    if given.loose or wanted.loose:
        return not set(given.values).isdisjoint(wanted.values)
    return set(given.values) <= set(wanted.values)


def described(kind: Type) -> str:
    if kind.kind is Kind.NAMED and kind.values:
        values = listed([f"`{value}`" for value in kind.values], "or")
        return f"the named value {values}" if len(kind.values) == 1 else f"one of {values}"
    return kind.kind.value


def quoted(node: tree.Node) -> str:
    text = node.span.text
    return f"`{text}`" if len(text) <= 40 else "This"
