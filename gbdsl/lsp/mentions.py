"""Every place where a name is written.

This reads the tree and not the checked model, so it also knows a game that has errors, and the
parts of a base game that a variant replaces.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from gbdsl.diagnostics import Line, Span
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

Space = Literal["stage", "ending", "table", "name"]

DECLARING = (
    decl.GameOption,
    decl.Stat,
    decl.Group,
    decl.Hand,
    decl.Deck,
    decl.Anytime,
    decl.Outcome,
    decl.Value,
    decl.ValueBy,
    decl.Bands,
    decl.Band,
    decl.Grid,
    decl.Monster,
    decl.MonsterStat,
    decl.NamedContest,
    decl.NamedValue,
    decl.Stage,
    decl.Rule,
    nodes.Ending,
)


class Identity(NamedTuple):
    """Two mentions with the same identity mean the same thing."""

    space: Space
    key: str
    # For a local, the first line of the stage or rule that it lives in.
    home: Line | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    identity: Identity
    span: Span
    # The node that holds the name.
    holder: tree.Node
    declares: bool


def mentions_in(declarations: list[decl.TopLevel]) -> list[Mention]:
    hookable: dict[tuple[str, str], decl.Rule] = {
        (it.word, it.name.key): it for it in declarations if isinstance(it, decl.Rule)
    }
    # The rows of a `values by` table all share the names in its heading.
    found = {mention.span: mention for top in declarations for mention in _within(top, hookable)}
    tables = {each.identity.key for each in found.values() if _declares_a_table(each)}
    rules = {each.identity.key for each in found.values() if _declares_a_rule(each)}

    def placed(mention: Mention) -> Mention:
        key, holder = mention.identity.key, mention.holder
        is_excepted = isinstance(holder, decl.Anytime) and not mention.declares
        if (_rolls_on(mention) or is_excepted) and key in tables:
            return replace(mention, identity=Identity("table", key))
        if is_excepted and key not in rules:
            return replace(mention, identity=Identity("stage", key))
        return mention

    return [placed(each) for each in found.values()]


def _within(top: decl.TopLevel, hookable: Mapping[tuple[str, str], decl.Rule]) -> Iterator[Mention]:
    held = [(node, child) for node in tree.walk(top) for child in tree.children(node)]
    names = [(node, child) for node, child in held if isinstance(child, nodes.Name)]
    homes = {name.key: top.span.source for node, name in names if _declares_a_local(node, name)}
    if isinstance(top, decl.Hook) and (rule := hookable.get((top.word, top.target.key))):
        homes |= {name.key: rule.span.source for name in rule.parameters}

    # These look like a monster's stats or named values, but name what is declared elsewhere.
    cells = {id(child) for node, child in held if _only_refers(top, node)}

    for node, name in names:
        if any(name is each for each in _names_of_nothing(node)):
            continue
        space = _space(node, name)
        is_field = isinstance(node, nodes.Field) and name is node.name
        is_own = isinstance(node, DECLARING) and name is node.name and id(node) not in cells
        may_be_local = space == "name" and not is_field and not is_own
        identity = Identity(space, name.key, homes.get(name.key) if may_be_local else None)
        yield Mention(identity, name.span, node, is_own or _declares_a_local(node, name))

    for node, child in held:
        if isinstance(node, nodes.TurnTo) and isinstance(child, nodes.Number):
            yield Mention(Identity("stage", str(child.value)), child.span, node, False)


def _names_of_nothing(node: tree.Node) -> tuple[nodes.Name, ...]:
    """Words that stand for nothing in this game as it is now."""
    match node:
        case decl.Grid():
            return node.axes
        case decl.Continues():
            return node.endings
        case decl.Remove(word="about"):
            return (node.name,)
    return getattr(node, "was", ())


def _only_refers(top: decl.TopLevel, holder: tree.Node) -> bool:
    if isinstance(holder, decl.Edit):
        return holder.action != "add" or (isinstance(top, decl.Change) and top.word == "group")
    return isinstance(holder, decl.Column)


def _space(node: tree.Node, name: nodes.Name) -> Space:
    match node:
        case nodes.GoTo() | nodes.Visited() | decl.Start() | decl.Stage():
            return "stage"
        case nodes.Visit() | nodes.Section() | decl.Hook(word="stage"):
            return "stage"
        case nodes.TurnTo() if name is not node.number:
            return "stage"
        case decl.Expectation(subject="reachable"):
            return "stage"
        case decl.Remove(word="stage") | decl.Change(word="stage"):
            return "stage"
        case nodes.Ending() | decl.Expectation():
            return "ending"
        case decl.Remove(word="table") | decl.Change(word="table") | decl.Hook(word="table"):
            return "table"
        case decl.Rule(word="table") if name is node.name:
            return "table"
    return "name"


def _declares_a_local(node: tree.Node, name: nodes.Name) -> bool:
    match node:
        case nodes.Let() | nodes.Each():
            return name is node.name
        case nodes.LetSorted():
            return name is not node.pool
        case nodes.Option():
            return name is node.target
        case decl.Rule():
            return any(name is each for each in node.parameters)
    return False


def _declares_a_table(mention: Mention) -> bool:
    return mention.declares and mention.identity.space == "table"


def _declares_a_rule(mention: Mention) -> bool:
    return mention.declares and isinstance(mention.holder, decl.Rule)


def _rolls_on(mention: Mention) -> bool:
    """`roll on NAME` means the table of that name if there is one, and else a stat."""
    return isinstance(mention.holder, nodes.RollOn) and mention.span == mention.holder.table.span


def word_for(mention: Mention) -> str:
    """What the author calls the thing that is declared here."""
    holder = mention.holder
    if mention.identity.home:
        return "local"
    if isinstance(holder, decl.Stat | decl.Rule):
        return holder.word
    words: dict[type, str] = {
        decl.GameOption: "option",
        decl.ValueBy: "value",
        decl.Band: "named value",
        decl.NamedValue: "named value",
        decl.Outcome: "named value",
        decl.MonsterStat: "stat",
        decl.NamedContest: "contest",
    }
    return words.get(type(holder), type(holder).__name__.lower())
