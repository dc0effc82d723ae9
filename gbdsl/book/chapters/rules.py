"""What is written once and used from many places: rules, tables, menus, decks, standing rules."""

from dataclasses import replace

from gbdsl.book import marks
from gbdsl.book.document import Block, Chapter, Items, Paragraph, Section, Table
from gbdsl.book.edition import Edition, anchor_of
from gbdsl.book.phrasing import calls, choices, gear, names, tables
from gbdsl.book.phrasing.conditions import condition, voice_for
from gbdsl.book.phrasing.expressions import note_options
from gbdsl.book.phrasing.statements import deep_parts, section_blocks, write
from gbdsl.book.phrasing.steps import Clause, Step, blocks, compact, under
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.constants import constant
from gbdsl.check.dependencies import is_about_players
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

STANDING = "standing"


def standing(edition: Edition) -> Chapter:
    """The rules that no section points to, and that the reader must keep in mind."""
    model, words = edition.model, edition.words
    intro = [words("whens_intro")]
    if len(model.whens) > 1:
        intro.append(words("whens_order"))
    if model.most_players > 1 and any(is_about_players(model, w.condition) for w in model.whens):
        intro.append(words("whens_anyone"))
    found: list[Block] = [Paragraph(" ".join(intro))] if model.whens else []
    for when in model.whens:
        found += _when(when, voice_for(edition, STANDING, when))
    edition.places[STANDING] = marks.link(STANDING, marks.em(words("standing_title")))
    sections = [_anytime(each, edition) for each in model.anytimes]
    return Chapter(STANDING, words("standing_title"), found, sections)


def _when(when: decl.When, voice: Voice) -> list[Block]:
    words = voice.words
    body = write(when.body, voice)
    if not body:
        return []
    head = words("when", condition=condition(when.condition, voice))
    return _whole(under(head, body, words), voice)


def _whole(steps: list[Step], voice: Voice) -> list[Block]:
    """With the lines of the monsters that they name, and the parts that lie too deep."""
    parts = deep_parts(voice)
    return blocks(gear.monster_lines(voice) + steps, voice.words) + parts


def _anytime(anytime: decl.Anytime, edition: Edition) -> Section:
    model, words = edition.model, edition.words
    voice = voice_for(edition, anchor_of(anytime), anytime)
    barred = [
        routine
        for routine in edition.survey.routines
        if any(each is anytime for each in model.not_during.get(id(routine), ()))
    ]
    stages = [names.stage_reference(s.name.key, voice) for s in barred if isinstance(s, decl.Stage)]
    rules = [names.reference(each, voice) for each in barred if isinstance(each, decl.Rule)]
    times = [words("in_section", section=words.listed("or", stages))] if stages else []
    times += [words("during_rule", rule=words.listed("or", rules))] if rules else []

    intro = words("anytime_intro")
    if times:
        intro += " " + words("anytime_except", times=words.listed("or", times))
    if not model.uses.isdisjoint((nodes.Ask, nodes.Riddle)):
        intro += " " + words("anytime_not_asked")
    options = [o for each in anytime.body if isinstance(each, nodes.Choose) for o in each.options]
    listed = Items(choices.items(options, voice, write))
    return _section(anytime, _whole([Paragraph(intro, "lead"), listed], voice), voice)


def named(edition: Edition) -> tuple[Chapter, Chapter]:
    """The menus of moves, and the other rules: those with a title, and those that are linked."""
    model = edition.model
    worded = {
        id(deck): _deck(deck, voice_for(edition, anchor_of(deck), deck))
        for deck in model.declared(decl.Deck)
    }
    # A rule may prove to be a price list only once the rule that uses it has been worded.
    titled = {}
    for key, rule in edition.survey.rules.items():
        if edition.placing.has_a_heading(rule) and key not in edition.price_lists:
            titled[key] = rule
        while waiting := [r for r in (edition.linked | titled).values() if id(r) not in worded]:
            for each in waiting:
                worded[id(each)] = _rule(each, voice_for(edition, anchor_of(each), each))
    edition.unprompted = [
        rule
        for key, rule in titled.items()
        if key not in edition.linked and edition.survey.ways.never_comes_back(rule)
    ]

    listed = [each for each in model.source.declarations if id(each) in worded]
    moves = [worded[id(each)] for each in listed if choices.is_menu_of_moves(each)]
    others = [worded[id(each)] for each in listed if not choices.is_menu_of_moves(each)]
    return (
        Chapter("moves", edition.words("moves_title"), sections=moves),
        Chapter("rules", edition.words("rules_title"), sections=others),
    )


def _rule(rule: decl.Rule, voice: Voice) -> Section:
    model, words, survey = voice.model, voice.words, voice.edition.survey
    found = section_blocks(survey.body(rule), voice, numbered=True)
    if model.after(rule) and survey.returns(rule):
        after = replace(voice, parts=[])
        if steps := write(model.after(rule), after):
            found += _whole(under(words("after_rule"), steps, words), after)

    # A call does not say which of the rule's names it fills in. Only a lone monster is plain.
    shown = [n for n in tree.walk(rule.reads) if n in rule.parameters] if rule.reads else []
    is_unclear = len(shown) > 1 or any(model.type_of(n).kind is not Kind.MONSTER for n in shown)
    order = calls.phrase(rule.reads, voice).removesuffix(".") if rule.reads and is_unclear else ""
    if voice.grammar.starts_with_verb(order):
        lead = words.lead(words("when_told", order=marks.lowered(order)))
        found.insert(0, Paragraph(lead, "lead"))
    return _section(rule, found or [Paragraph(words.sentence(words("nothing")))], voice)


def _deck(deck: decl.Deck, voice: Voice) -> Section:
    words = voice.words
    voice.explain("decks")
    inner = replace(voice, in_a_row=True, reroll="draw_again")
    rows: list[list[list[Block]]] = []
    total = 0
    for card in deck.cards:
        note_options(card.count, voice)
        if (count := constant(voice.model, card.count) or 0) > 0:
            steps = tables.row_steps(card, inner, write) or [Clause(words("nothing"))]
            numbers = names.between(total + 1, total + count, voice)
            rows.append([[Paragraph(numbers)], compact(steps, words)])
            total += count
    intro = Paragraph(words("deck_intro", count=total), "lead")
    table = Table([words("heading_card"), words("heading_outcome")], rows, "results")
    return _section(deck, _whole([intro, table], voice), voice)


def _section(routine: decl.Named, found: list[Block], voice: Voice) -> Section:
    title = marks.capitalised(names.title(routine, voice.model))
    voice.edition.places[voice.anchor] = marks.link(voice.anchor, marks.em(title))
    return Section(voice.anchor, title, found)
