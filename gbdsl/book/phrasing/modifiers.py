"""Modifiers to a contest."""

from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.effects import with_value
from gbdsl.book.phrasing.expressions import (
    amount,
)
from gbdsl.book.phrasing.steps import Clause, Step, under
from gbdsl.book.phrasing.voice import Voice
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def modifier(statement: nodes.Modifier, voice: Voice) -> list[Step]:
    voice.explain("modifiers")
    words = voice.words
    target = statement.target
    contest = voice.model.symbol_at(target)
    assert isinstance(contest, decl.NamedContest) and not isinstance(target, nodes.Foe)

    if statement.effect in ("+", "-") and statement.amount:
        key = "add" if statement.effect == "+" else "subtract"
        text = with_value(key, statement.amount, voice, place=names.place(target, voice))
    else:
        voice.explain("forced" if statement.effect == "reroll" else statement.effect)
        count = amount(statement.amount, voice) if statement.amount else ""
        name = names.title(contest, voice.model)
        owner = names.owner_of(target, voice)
        text = voice.about(owner, f"gets_{statement.effect}", contest=name, count=count)

    if statement.lasts != 1:
        key = "for_good" if statement.lasts is None else "for_contests"
        text = words(key, text=text, count=statement.lasts)
    if not statement.against:
        return [Clause(text)]
    values = [names.value_label(name.key, voice.model) for name in statement.against]
    when = voice.about(names.foe(voice), "is", what=words.listed("or", values))
    return under(words("if", condition=when), [Clause(text)], words)
