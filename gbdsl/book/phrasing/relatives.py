"""Conditions that only narrow down a pick, as relative clauses: "an opponent who is not held"."""

from typing import NamedTuple

from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import condition, without_not
from gbdsl.book.phrasing.expressions import dice_in
from gbdsl.book.phrasing.voice import Voice
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


class Narrowed(NamedTuple):
    text: str
    # What is left of the condition, to be said in full.
    rest: list[nodes.Expr]


def all_of(test: nodes.Expr | None) -> list[nodes.Expr]:
    """The parts that must all hold."""
    if isinstance(test, nodes.Logic) and test.operator == "and":
        return all_of(test.left) + all_of(test.right)
    return [] if test is None else [test]


def can_be_narrowed(group: nodes.Expr, voice: Voice) -> bool:
    """A clause after "the wolf and the bear" would seem to speak of the bear alone."""
    found = names.declared(group, voice)
    return not (isinstance(found, decl.Group) and names.meet(found, voice))


def narrowed(
    things: str, name: str, tests: list[nodes.Expr], voice: Voice, is_player: bool = False
) -> Narrowed:
    """`things`, with what the tests say of the one that they call `name`."""
    clauses, rest = [], []
    for test in tests:
        if clause := _relative(name, test, voice, is_player):
            clauses.append(clause)
        else:
            rest.append(test)
    if clauses:
        things = voice.words("such_as", things=things, clause=voice.words.listed("and", clauses))
    return Narrowed(things, rest)


def _relative(name: str, test: nodes.Expr, voice: Voice, is_player: bool) -> str | None:
    words = voice.words
    acts = dice_in(test) or any(map(voice.edition.survey.called_by, tree.walk(test)))
    if acts or isinstance(without_not(test)[0], nodes.Logic):
        return None
    text = condition(test, voice)
    if text == words("has_you", item=name):
        return words("that_you_have")
    if is_player and text.startswith(f"{name} "):
        return words("who", text=text.removeprefix(f"{name} "))
    owner = words("owned", who=name, thing="")
    return words("whose", text=text.removeprefix(owner)) if text.startswith(owner) else None


def joined(tests: list[nodes.Expr]) -> nodes.Expr | None:
    """The opposite of `all_of`."""
    if len(tests) < 2:
        return tests[0] if tests else None
    first = joined(tests[:-1])
    assert first is not None
    return nodes.Logic(first.span, "and", first, tests[-1])
