"""`do`: an order to follow a rule, or the rule itself in its place."""

from dataclasses import replace

from gbdsl.book.phrasing import (
    calls,
    gear,
    loops,
    names,
)
from gbdsl.book.phrasing.expressions import amount, rolling
from gbdsl.book.phrasing.steps import (
    Clause,
    Cue,
    Opening,
    Step,
    Writer,
)
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.phrasing.worded import worded
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def do(statement: nodes.Do, voice: Voice, write: Writer) -> list[Step]:
    edition = voice.edition
    rule = edition.placing.rule_of(statement)
    if not edition.placing.is_in_place(statement):
        if prices := _as_price_list(rule, statement, voice):
            return prices
        order = calls.order(calls.Call(rule, statement.arguments), voice)
        if tables := gear.shown_for(rule, statement.arguments, voice):
            return [Opening(order, tables[0]), *tables[1:]]
        return [Clause(order)]

    if sentence := edition.placing.sentence_of(rule):
        throw, voice = _long_roll_first(statement.arguments, voice)
        is_alone = edition.survey.call_counts[id(rule)] == 1 and rule.reads is None
        return throw + worded(sentence, voice.in_place(statement), write, refers=is_alone)
    return write(edition.survey.body(rule), voice.in_place(statement))


def _long_roll_first(arguments: tuple[nodes.Expr, ...], voice: Voice) -> tuple[list[Step], Voice]:
    """ "Lose 2d6 Stamina" reads well, but not with dice that take a phrase to describe."""
    match arguments:
        case (nodes.Dice() as dice,) if " " in amount(dice, voice):
            return [Cue(rolling(dice, voice))], replace(voice, rolled=dice, result="that_much")
    return [], voice


def _as_price_list(rule: decl.Rule, call: nodes.Do, voice: Voice) -> list[Step]:
    """A shop's rule needs no heading of its own where the list of its wares says it all."""
    stocks = [names.declared(each, voice) for each in call.arguments]
    if not stocks or not all(isinstance(each, decl.Group) for each in stocks):
        return []
    prices = loops.shop(voice.edition.survey.body(rule), voice.in_place(call))
    if prices:
        voice.edition.price_lists.add(id(rule))
    return prices
