"""The use of a rule: the order to carry it out, and the words for how it turned out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, assert_never

from gbdsl.book import marks
from gbdsl.book.edition import anchor_of
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.expressions import (
    AnyDice,
    amount,
    dice_in,
    goes_without_saying,
    use_of,
    with_arguments,
)
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.placing import printed
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# What a rule gives back: true or false, a named value, or nothing.
Answer = bool | tree.Node | None
# The statements that change nothing.
Looking = nodes.If | nodes.Each | nodes.Let | nodes.Return | nodes.Say


class Call(NamedTuple):
    rule: decl.Rule
    arguments: tuple[nodes.Expr, ...]


def call_in(node: tree.Node, voice: Voice) -> Call | None:
    """The call that this statement or expression is, if it is one."""
    rule = voice.model.symbol_at(node.rule if isinstance(node, nodes.Do) else node)
    if not isinstance(rule, decl.Rule):
        return None
    return Call(rule, node.arguments if isinstance(node, nodes.Do | nodes.Call) else ())


def order(call: Call, voice: Voice) -> str:
    """ "Test your Luck", in the author's words if there are any."""
    who = names.you(voice)
    voice.explain("rules")
    if reading := _reading(call, voice):
        text = _linked(reading, call, voice)
        return text if who.is_you else voice.words("must", who=who.subject, order=text)
    key = "check" if _only_checks(call.rule, voice) else "follow"
    return voice.about(who, key, rule=use_of(*call, voice))


def repeated(call: Call, count: int | None, voice: Voice) -> str | None:
    """ "Make two damage rolls", or with no count, "fight rounds"."""
    reading = _reading(call, voice)
    if reading and call.arguments == call.rule.parameters[:1] and not voice.called:
        # Handed on under its own name, it goes without saying: not "rounds against the opponent".
        for argument in call.arguments:
            reading = voice.grammar.without_object(reading, amount(argument, voice))
    several = reading and names.you(voice).is_you and voice.grammar.counted(reading, count)
    if not several or any(map(dice_in, call.arguments)):
        return None
    voice.explain("rules")
    return _linked(several, call, voice)


def _reading(call: Call, voice: Voice) -> str | None:
    rule = call.rule
    if rule.reads is not None:
        return marks.lowered(phrase(rule.reads, _inside(call, voice)).removesuffix("."))
    # "Running out of time" is no order.
    is_an_end = voice.edition.survey.ways.never_comes_back(rule)
    if rule.label is None or _only_checks(rule, voice) or is_an_end:
        return None
    return voice.grammar.as_order(rule.label.plain)


def _only_checks(rule: decl.Rule, voice: Voice) -> bool:
    """Then its title is no order: "Losing a weapon" may lose none."""
    return not rule.outcomes and all(
        isinstance(statement, nodes.If)
        and statement.otherwise is None
        and not dice_in(statement.branches[0].condition)
        for statement in printed(voice.edition.survey.body(rule))
    )


def _linked(reading: str, call: Call, voice: Voice) -> str:
    rule = call.rule
    voice.edition.linked[id(rule)] = rule
    told = _shown_in([rule.reads] if rule.reads else [])
    if rule.reads is None:
        reading, told = _with_fighters(reading, call, voice)
    return with_arguments(marks.link(anchor_of(rule), marks.em(reading)), *call, voice, told)


def _with_fighters(reading: str, call: Call, voice: Voice) -> tuple[str, set[str]]:
    """ "Fight beside Bramble against the Gloom", and the parameters that this has spoken of."""
    given, words = list(voice.edition.placing.given(*call)), voice.words
    if _are_foes_in_order(given, voice) and words.has_any("fight_words", reading):
        foes = words.listed("and", [amount(argument, voice) for _, argument in given])
        return words("against", order=reading, who=foes), {name.key for name, _ in given}

    told = set()
    for parameter, argument in given:
        is_monster = voice.model.type_of(argument).kind is Kind.MONSTER
        if is_monster and not goes_without_saying(parameter, argument, call.rule, voice):
            role, who = names.bare(parameter), amount(argument, voice)
            if fuller := voice.grammar.with_fighter(reading, role, who):
                reading = fuller
                told.add(parameter.key)
    return reading, told


def _are_foes_in_order(given: list[tuple[nodes.Name, nodes.Expr]], voice: Voice) -> bool:
    """Monsters that the rule calls "first", "second" and so on need only be listed in turn."""
    ordinals = voice.words("ordinals").split()[: len(given)]
    return (
        len(given) > 1
        and [name.key for name, _ in given] == ordinals
        and all(voice.model.type_of(argument).kind is Kind.MONSTER for _, argument in given)
    )


def _shown_in(texts: Sequence[tree.Node]) -> set[str]:
    return {node.key for node in tree.walk(*texts) if isinstance(node, nodes.Name)}


def _inside(call: Call, voice: Voice) -> Voice:
    pairs = zip(call.rule.parameters, call.arguments, strict=True)
    return replace(voice, given={name.key: (value, voice) for name, value in pairs})


def phrase(text: nodes.Text, voice: Voice) -> str:
    """The author's words for a rule. Unlike the story, they name a value as rules do."""
    found = ""
    for part in text.parts:
        piece = _part(part, voice)
        before, space, last = found.rstrip().rpartition(" ")
        has_article = voice.words.starts_with_any("determiners", piece)
        if isinstance(part, nodes.Shown) and has_article and voice.words.has_any("articles", last):
            # Play shows an item's bare label, so the author has put an article of their own.
            found = before + space
        found += piece
    return found.strip()


def _part(part: nodes.TextPart, voice: Voice) -> str:
    match part:
        case str():
            return part
        case nodes.Emphasis(parts=parts):
            text = "".join(_part(each, voice) for each in parts)
            return marks.strong(text) if part.strong else marks.em(text)
        case nodes.Shown(value=value):
            return amount(value, voice)
        case nodes.Counted(value=value):
            count = amount(value, voice)
            things = phrase(part.one if count == "1" else part.many, voice)
            if marks.plain(count) == things:
                return voice.words("so_many", things=count)
            return f"{count} {things}"
        case nodes.OneOf(texts=texts):
            return phrase(texts[0], voice)
        case nodes.TextIf(condition=test):
            then, otherwise = (
                phrase(nodes.Text(part.span, parts), voice) for parts in (part.then, part.otherwise)
            )
            text = voice.words("provided", text=then, condition=voice.claim(test, voice))
            return voice.words("or_outer", first=text, last=otherwise) if otherwise else text
    assert_never(part)


def has_outcome(rule: decl.Rule, answer: Answer) -> bool:
    return _outcome(rule, answer) is not None or _is_a_test(rule, answer)


def _is_a_test(rule: decl.Rule, answer: Answer) -> bool:
    """A rule that names no outcomes succeeds or fails, unless its title asks for yes or no."""
    asks = rule.label is not None and rule.label.plain.endswith("?")
    return isinstance(answer, bool | nodes.Truth) and not rule.outcomes and not asks


def _test_outcome(rule: decl.Rule, answer: Answer, voice: Voice, as_statement: bool = False) -> str:
    succeeds = answer.value if isinstance(answer, nodes.Truth) else answer
    key = "succeeds" if succeeds else "succeeds_not"
    if rule.reads is None and not (rule.label and voice.grammar.as_order(rule.label.plain)):
        return voice.words(key)
    text = voice.words(f"{key}_you")
    return voice.grammar.as_statement(text) if as_statement else text


def outcome(call: Call, answer: Answer, voice: Voice) -> str:
    """A clause for "if": the rule has just given this answer, or with None, has just ended."""
    found = _outcome(call.rule, answer)
    if found is not None:
        return phrase(found.text, _inside(call, voice))
    if _is_a_test(call.rule, answer):
        return _test_outcome(call.rule, answer, voice)
    assert isinstance(answer, bool)
    return voice.words("answer_is" if answer else "answer_is_not")


def own_outcome(answer: Answer, voice: Voice) -> str | None:
    """The name that the rule being worded has for this answer, as a statement."""
    rule = voice.routine
    if not isinstance(rule, decl.Rule):
        return None
    if _is_a_test(rule, answer):
        return _test_outcome(rule, answer, voice, as_statement=True)
    found = _outcome(rule, answer)
    return voice.grammar.as_statement(phrase(found.text, voice)) if found else None


def _outcome(rule: decl.Rule, answer: Answer) -> decl.Outcome | None:
    if isinstance(answer, nodes.Truth):
        answer = answer.value
    unnamed = [each for each in rule.outcomes if each.name is None]
    if answer is None:
        return unnamed[0] if len(unnamed) == 1 else None
    if isinstance(answer, bool):
        return unnamed[not answer] if len(unnamed) == 2 else None
    return next((each for each in rule.outcomes if each.name == answer), None)


def is_a_question(call: Call, answer: Answer, voice: Voice) -> bool:
    """Whether the rule only looks at how things stand, so that its outcome says it all."""
    survey = voice.edition.survey
    inside = list(tree.walk(*survey.body(call.rule)))
    acts = [node for node in inside if isinstance(node, nodes.Statement | AnyDice)]
    only_looks = all(isinstance(node, Looking) for node in acts)
    is_named = _outcome(call.rule, answer) is not None
    return is_named and only_looks and not any(map(survey.called_by, inside))


def turns_out(call: Call, answer: bool | nodes.Expr, voice: Voice, holds: bool = True) -> str:
    """For the midst of a condition: "you are lucky when you test your Luck"."""
    words = voice.words
    if is_a_question(call, answer, voice):
        voice.edition.linked[id(call.rule)] = call.rule
        text = marks.link(anchor_of(call.rule), outcome(call, answer, voice))
        text = with_arguments(text, *call, voice, _shown_in(call.rule.outcomes))
        return text if holds else words("outcome_not", outcome=text)
    voice.explain("asking")
    if not has_outcome(call.rule, answer):
        return words("answers" if answer else "answers_not", rule=use_of(*call, voice))
    text = words("outcome_when", outcome=outcome(call, answer, voice), order=order(call, voice))
    return text if holds else words("outcome_not", outcome=text)
