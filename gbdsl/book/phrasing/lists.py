"""Choices that a person would set out as a list: wares with their prices, or things to tick."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gbdsl.book import marks
from gbdsl.book.document import Paragraph, text_table
from gbdsl.book.phrasing import names, story
from gbdsl.book.phrasing.conditions import condition, without_not
from gbdsl.book.phrasing.expressions import fixed
from gbdsl.book.phrasing.steps import Sentence, Step
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.placing import printed
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

FEWEST_LISTED = 2

Story = nodes.Prose | nodes.Picture
# A statement or an option, with the voice in which its names have their meaning.
Line = tuple[nodes.Statement, Voice]
Offer = tuple[nodes.Option, Voice]


class Terms(NamedTuple):
    """What all the wares of one price list have in common."""

    buying: bool
    money: decl.Stat
    # The stage that each purchase leads to, if any.
    then: str | None


class Ware(NamedTuple):
    terms: Terms
    thing: decl.Stat
    pieces: int
    price: int
    provisos: list[str]


class Prices(NamedTuple):
    steps: list[Step]
    others: list[nodes.Option]
    # Whether the other options are still there after a purchase.
    come_back: bool


def _offers(option: nodes.Option, voice: Voice) -> list[Offer]:
    """One for each member of a group that the book knows here; else the option as it is."""
    group = option.among and names.declared(option.among.low, voice)
    if not isinstance(group, decl.Group) or not isinstance(option.target, nodes.Name):
        return [(option, voice)]
    single = replace(option, target=None, among=None)
    return [
        (single, replace(voice, given=voice.given | {option.target.key: (member, voice)}))
        for member in group.members
    ]


def _lines(body: nodes.Block, voice: Voice) -> Iterator[Line]:
    """With each rule that is printed in place written out."""
    placing = voice.edition.placing
    for statement in printed(body):
        if isinstance(statement, nodes.Do) and placing.is_in_place(statement):
            rule = placing.rule_of(statement)
            yield from _lines(voice.edition.survey.body(rule), voice.in_place(statement))
        else:
            yield statement, voice


def has_remarks(option: nodes.Option) -> bool:
    """Whether there is more to tell of it than its label, its condition and its block."""
    return any((option.command, option.target, option.once, option.cooldown, option.hidden))


def picks(choice: nodes.Choose, count: int, voice: Voice) -> list[Step]:
    """ "Choose five of these ten, and tick them on your sheet: …"."""
    words = voice.words
    offers = [offer for option in choice.options for offer in _offers(option, voice)]
    is_repeated = choice.count is None and count > 1
    things = [_picked(*offer, is_guarded=is_repeated) for offer in offers]
    kinds = {thing and (thing.word, thing.shared) for thing in things}
    if len(kinds) > 1 or None in kinds or not 0 < count < len(offers) or voice.you:
        return []
    labels = []
    for thing, (option, inner) in zip(things, offers, strict=True):
        assert thing is not None
        label = story.label(option.label, inner)
        if voice.model.label(thing).casefold() not in marks.plain(label).casefold():
            return []
        voice.edition.named.add(thing.name.key)
        labels.append(label)

    number = voice.grammar.number
    key = "pick_to_tick" if things[0] and things[0].word == "flag" else "pick_to_note"
    key += "_one" if count == 1 else ""
    text = words(
        key, count=number(count), total=number(len(offers)), things=words.listed("and", labels)
    )
    return [Sentence(words.sentence(text))]


def _picked(option: nodes.Option, voice: Voice, is_guarded: bool) -> decl.Stat | None:
    """The one thing that the option gives. If `is_guarded`, it must not be offered twice."""
    match list(_lines(option.body, voice)):
        case [(nodes.Assign(target=name, value=nodes.Truth(value=True), turns=None), inner)]:
            thing = _own(name, inner)
        case [(nodes.Gain(item=name, amount=None), inner)]:
            thing = _own(name, inner)
        case _:
            return None
    if thing is None or names.is_counted(thing, voice.model) or has_remarks(option):
        return None
    if option.condition is None:
        return None if is_guarded else thing
    return thing if _tests_for(option.condition, thing, voice) is False else None


def _own(expr: nodes.Expr, voice: Voice) -> decl.Stat | None:
    stat = names.declared(expr, voice)
    return stat if isinstance(stat, decl.Stat) else None


def _tests_for(test: nodes.Expr, thing: decl.Stat, voice: Voice) -> bool | None:
    """True if this asks whether you have the thing, and False if whether you lack it."""
    bare, holds = without_not(test)
    if isinstance(bare, nodes.Has) and bare.owner is None:
        bare = bare.item
    return holds if _own(bare, voice) is thing else None


def prices(options: Sequence[nodes.Option], voice: Voice, repeats: bool = False) -> Prices:
    """Price lists for the options that buy or sell, and the options that are left."""
    lists: dict[Terms, list[Ware]] = {}
    listed: dict[int, Terms] = {}
    for option in options:
        wares = [_ware(*offer) for offer in _offers(option, voice)]
        if wares and wares[0] and all(ware and ware.terms == wares[0].terms for ware in wares):
            lists.setdefault(wares[0].terms, []).extend(filter(None, wares))
            listed[id(option)] = wares[0].terms

    lists = {terms: wares for terms, wares in lists.items() if len(wares) >= FEWEST_LISTED}
    if len(lists) > 1 and not all(repeats or _comes_back(terms, voice) for terms in lists):
        # Two lists would seem to allow two picks.
        lists = dict([next(iter(lists.items()))])
    steps = [step for wares in lists.values() for step in _price_list(wares, voice, repeats)]
    others = [option for option in options if listed.get(id(option)) not in lists]
    return Prices(steps, others, all(_comes_back(terms, voice) for terms in lists))


def _ware(option: nodes.Option, voice: Voice) -> Ware | None:
    if has_remarks(option) or option.condition is None:
        return None
    lines = list(_lines(option.body, voice))
    then = None
    if lines and isinstance(jump := lines[-1][0], nodes.GoTo):
        then, lines = jump.stage.key, lines[:-1]
    changes = [change for line in lines if (change := _change(*line))]
    if len(changes) != 2 or len(lines) != 2 or changes[0][1] * changes[1][1] > 0:
        return None

    # Money may be a counted item too. It is then the one that the label gives a price in.
    (thing, count), (money, paid) = sorted(
        changes, key=lambda each: _is_money(each[0], option, voice)
    )
    if (
        thing.word != "item"
        or not count
        or not voice.words.has_any("trade_words", option.label.plain)
    ):
        return None
    buying = count > 0
    needed = (money, -paid) if buying else (thing, -count)
    tests = _left_open(option.condition, voice)
    rest = [test for test in tests if not _asks_for_enough(test, *needed, voice)]
    if len(rest) == len(tests):
        return None
    if buying and not names.is_counted(thing, voice.model):
        # The list says "unless you have one" instead.
        rest = [test for test in rest if _tests_for(test, thing, voice) is not False]
    provisos = [condition(test, voice) for test in rest]
    return Ware(Terms(buying, money, then), thing, abs(count), abs(paid), provisos)


def _is_money(stat: decl.Stat, option: nodes.Option, voice: Voice) -> tuple[bool, int]:
    name = (names.singular(stat, voice) or names.plural(stat, voice)).casefold()
    return stat.word != "item", option.label.plain.casefold().rfind(name)


def _change(statement: nodes.Statement, voice: Voice) -> tuple[decl.Stat, int] | None:
    """What a statement adds to or takes from your own sheet, and how much."""
    match statement:
        case nodes.Assign(operator="+=" | "-=", turns=None):
            stat, count = _own(statement.target, voice), fixed(statement.value, voice)
            is_gain = statement.operator == "+="
        case nodes.Gain() | nodes.Drop():
            stat = _own(statement.item, voice)
            count = fixed(statement.amount, voice) if statement.amount else 1
            is_gain = isinstance(statement, nodes.Gain)
        case _:
            return None
    if stat is None or count is None or voice.model.type_of(stat).kind is Kind.PERCENT:
        return None
    return stat, count if is_gain else -count


def _left_open(test: nodes.Expr, voice: Voice) -> list[nodes.Expr]:
    """What must all hold, without what the book can settle for this ware."""
    if not isinstance(test, nodes.Logic):
        return [] if fixed(test, voice) else [test]
    if test.operator == "and":
        return _left_open(test.left, voice) + _left_open(test.right, voice)
    for one, other in ((test.left, test.right), (test.right, test.left)):
        if (holds := fixed(one, voice)) is not None:
            return [] if holds else _left_open(other, voice)
    return [test]


def _asks_for_enough(test: nodes.Expr, stat: decl.Stat, needed: int, voice: Voice) -> bool:
    if isinstance(test, nodes.Comparison) and _own(test.left, voice) is stat:
        return (test.operator, fixed(test.right, voice)) in ((">=", needed), (">", needed - 1))
    return needed == 1 and _tests_for(test, stat, voice) is True


def _comes_back(terms: Terms, voice: Voice) -> bool:
    """Whether a purchase leads straight to this choice again."""
    stage, survey = voice.routine, voice.edition.survey
    if not isinstance(stage, decl.Stage) or terms.then != stage.name.key or voice.depth:
        return False
    rules = [each for each in printed(survey.body(stage)) if not isinstance(each, Story)]
    return terms.then not in survey.revisited and isinstance(rules[0], nodes.Choose)


def _price_list(wares: list[Ware], voice: Voice, repeats: bool) -> list[Step]:
    words, terms = voice.words, wares[0].terms
    verb = "buy" if terms.buying else "sell"
    is_free = (repeats and terms.then is None) or _comes_back(terms, voice)
    lead = words(f"{verb}_any" if is_free else f"{verb}_one")
    if not is_free:
        section = terms.then and names.stage_reference(terms.then, voice)
        after = words("turn", section=section) if section else words("read_past")
        lead = words("and_then", first=lead, last=after)

    rows = []
    for ware in wares:
        name = names.singular(ware.thing, voice) or names.plural(ware.thing, voice)
        if ware.pieces > 1:
            name = names.so_many(ware.pieces, ware.thing, voice)
        if terms.buying and is_free and not names.is_counted(ware.thing, voice.model):
            name = words("remark", text=name, remark=words("one_only"))
        rows.append(
            [marks.capitalised(name), _price(ware, voice), words.listed("and", ware.provisos)]
        )
    head = [words("heading_ware"), words(f"heading_{verb}"), words("heading_only_if")]
    return [Paragraph(words.lead(lead), "lead"), text_table(head, rows, "facts")]


def _price(ware: Ware, voice: Voice) -> str:
    money = ware.terms.money
    unit = names.singular(money, voice) if ware.price == 1 else None
    return voice.words("some_of", count=ware.price, item=unit or names.plural(money, voice))
