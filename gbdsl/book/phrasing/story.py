"""The author's own text, with words in place of what play would fill in."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

from gbdsl.book import marks
from gbdsl.book.document import Paragraph
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import condition
from gbdsl.book.phrasing.expressions import amount, fixed, note_options
from gbdsl.book.phrasing.steps import Step, after_colon
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.words import WORD
from gbdsl.check.constants import constant
from gbdsl.check.model import Kind, Local
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

SENTENCE_START = re.compile(r"""(?:^|[.!?…]["'”’»]?\s)\s*["'“‘„«(]?$""")
SENTENCE_END = re.compile(r"""[.!?…。！？]["'”’“»)]?\s*$""")
AFTER_A_SENTENCE = re.compile(r"(?<=[.!?…] )|(?<=[。！？])")
CLAUSE_END = re.compile("[.,;:!?]")
QUOTE = re.compile('["“”„«»]')
WORDS_OF_A_VERB = 3
# A sentence with more conditions than this would need too many versions.
MOST_CONDITIONS = 2

Parts = tuple[nodes.TextPart, ...]


def story(text: nodes.Text, voice: Voice) -> str:
    return _words(_settled(text.parts, voice), voice, before="")


def label(text: nodes.Text, voice: Voice) -> str:
    """An option's label, which is as much rule as story: "Bank the Pot"."""
    parts = list(_settled(text.parts, voice))
    for position, part in enumerate(parts):
        if isinstance(part, nodes.Shown) and _is_open_number(part.value, voice):
            rest = parts[position + 1] if position + 1 < len(parts) else ""
            if isinstance(rest, str):
                before = _words(tuple(parts[:position]), voice, before="")
                parts[position : position + 2] = _number_in_label(before, part, rest, voice)
    return _words(tuple(parts), voice, before="").strip()


def _is_open_number(expr: nodes.Expr, voice: Voice) -> bool:
    return voice.model.type_of(expr).kind is Kind.NUMBER and _known(expr, voice) is None


def _number_in_label(before: str, part: nodes.Shown, rest: str, voice: Voice) -> Parts:
    """At the end of a clause its name can stand for it, and before a stat, "its price in Gold"."""
    if not CLAUSE_END.split(rest)[0].strip():
        stat = voice.model.symbol_at(part.value)
        # Not "Bid your Bid".
        is_echo = isinstance(stat, decl.Stat) and (
            before.strip().casefold() == voice.model.label(stat).casefold()
        )
        return voice.words("amount_on_sheet") if is_echo else amount(part.value, voice), rest
    for other in voice.model.names.values():
        if isinstance(other, decl.Stat):
            unit = f" {voice.model.label(other)}"
            if rest.casefold().startswith(unit.casefold()):
                value, unit = amount(part.value, voice), rest[1 : len(unit)]
                return voice.words("amount_in", value=value, unit=unit), rest[len(unit) + 1 :]
    return part, rest


def told(text: nodes.Text, voice: Voice) -> list[Step]:
    """Prose as paragraphs. A sentence that depends on a condition stands under that condition."""
    return _told(_settled(text.parts, voice), voice)


def _told(parts: Parts, voice: Voice) -> list[Step]:
    if all(isinstance(part, str | nodes.Emphasis) for part in parts):
        return _paragraph(parts, voice)
    steps: list[Step] = []
    plain: Parts = ()
    for sentence in _sentences(parts):
        inside = tree.walk(*(part for part in sentence if not isinstance(part, str)))
        conditions = sum(isinstance(node, nodes.TextIf) for node in inside)
        either = next((part for part in sentence if isinstance(part, nodes.TextIf)), None)
        if either is None or conditions > MOST_CONDITIONS or not _is_checked(either, voice):
            plain += () if _repeats_the_sheet(sentence, voice) else _without_counts(sentence, voice)
        else:
            steps += _paragraph(plain, voice) + _versions(sentence, either, voice)
            plain = ()
    return steps + _paragraph(plain, voice)


def _paragraph(parts: Parts, voice: Voice) -> list[Step]:
    text = _words(parts, voice, before="").strip()
    return [Paragraph(text, "story")] if text else []


def _sentences(parts: Parts) -> Iterator[Parts]:
    """A speech stays in one piece, so that no quotation mark loses its partner."""
    sentence: Parts = ()
    quotes = 0
    for part in parts:
        for piece in AFTER_A_SENTENCE.split(part) if isinstance(part, str) else [part]:
            sentence += (piece,) if piece else ()
            quotes += len(QUOTE.findall(piece)) if isinstance(piece, str) else 0
            if sentence and quotes % 2 == 0 and _ends_a_sentence((piece,)):
                yield sentence
                sentence = ()
    yield sentence


def _ends_a_sentence(parts: Parts) -> bool:
    match [part for part in parts if not isinstance(part, str) or part.strip()]:
        case [*_, str() as last]:
            return bool(SENTENCE_END.search(last))
        case [*_, nodes.Emphasis() as last]:
            return _ends_a_sentence(last.parts)
        case [*_, nodes.TextIf() as last]:
            return all(_ends_a_sentence(way) for way in (last.then, last.otherwise) if way)
    return False


def _versions(sentence: Parts, either: nodes.TextIf, voice: Voice) -> list[Step]:
    words = voice.words
    at = next(position for position, part in enumerate(sentence) if part is either)
    then, otherwise = (
        _told(_joined(sentence[:at] + _settled(way, voice) + sentence[at + 1 :]), voice)
        for way in (either.then, either.otherwise)
    )
    if not then and not otherwise:
        return []
    head = words("if", condition=condition(either.condition, voice, holds=bool(then)))
    steps = after_colon(head, then or otherwise, words)
    return (
        steps + after_colon(words("otherwise"), otherwise, words) if then and otherwise else steps
    )


def _repeats_the_sheet(sentence: Parts, voice: Voice) -> bool:
    """ "You have {gold} Gold." only reads out the sheet, which a reader on paper has at hand."""
    match sentence:
        case (str() as before, nodes.Shown() | nodes.Counted() as shown, str() as after):
            stat = voice.model.symbol_at(shown.value)
        case _:
            return False
    if not isinstance(stat, decl.Stat) or voice.model.type_of(stat).kind is not Kind.NUMBER:
        return False
    usual = f"{voice.words('report_words')} {voice.model.label(stat)} {stat.name.written}"
    known = set(WORD.findall(usual.casefold()))
    # The word after a bare number may be any name for the things.
    rest = WORD.findall(after.casefold())[isinstance(shown, nodes.Shown) :]
    said = WORD.findall(before.casefold()) + rest
    return bool(said) and known.issuperset(said) and not QUOTE.search(before + after)


def _without_counts(sentence: Parts, voice: Voice) -> Parts:
    """ "You set out {jars: jar | jars}" can do with "some jars": the number is on the sheet."""
    found: list[nodes.TextPart] = []
    for part, after in zip(sentence, (*sentence[1:], ""), strict=False):
        text = _count_in_words(part, after, voice) if isinstance(part, nodes.Counted) else None
        last = found[-1] if found and isinstance(found[-1], str) else ""
        # Not "all some jars".
        if text is None or voice.words.has_any("determiners", last.rstrip().rpartition(" ")[2]):
            found.append(part)
        else:
            is_first = all(isinstance(each, str) and not WORD.search(each) for each in found)
            found.append(marks.capitalised(text) if is_first else text)
    return tuple(found)


def _count_in_words(part: nodes.Counted, after: nodes.TextPart, voice: Voice) -> str | None:
    """Things that are not named like the stat can end a clause: "as many coins as your Gold"."""
    stat = voice.model.symbol_at(part.value)
    if not isinstance(stat, decl.Stat):
        return None
    things = story(part.many, voice)
    if things.casefold() in voice.model.label(stat).casefold():
        return voice.words("some_things", things=things)
    if not isinstance(after, str) or not CLAUSE_END.match(after):
        return None
    return voice.words("as_many_of", item=things, count=amount(part.value, voice))


def stage_title(stage: decl.Stage, voice: Voice) -> str:
    """A bare name is the author's own note: in a gamebook it would give the story away."""
    match stage.label:
        case nodes.Text(parts=(nodes.Shown(value=nodes.You()), str() as rest)) if (
            owned := re.fullmatch(r"['’]s (.*)", rest)
        ):
            return marks.capitalised(voice.words("owned_you", thing=owned[1]))
        case nodes.Text() as title:
            return marks.plain(story(title, voice))
    if voice.edition.gamebook or stage.name.key[0].isdigit():
        return ""
    return names.title(stage, voice.model)


def _settled(parts: Parts, voice: Voice) -> Parts:
    """With all that is the same in every game on paper turned into plain words."""
    found: list[nodes.TextPart] = []
    for part in parts:
        if isinstance(part, nodes.OneOf):
            found += _settled(part.texts[0].parts, voice)
        elif (
            isinstance(part, nodes.TextIf) and (holds := _known(part.condition, voice)) is not None
        ):
            found += _settled(part.then if holds else part.otherwise, voice)
        else:
            found.append(part)
    return _joined(_without_address(found, voice))


def _known(expr: nodes.Expr, voice: Voice) -> int | None:
    expr, voice = voice.resolved(expr)
    if voice.model.type_of(expr).kind in (Kind.UNKNOWN, Kind.ITEM):
        return None
    value = fixed(expr, voice)
    if value is None and (value := constant(voice.model, expr)) is not None:
        note_options(expr, voice)
    return value


def _without_address(parts: list[nodes.TextPart], voice: Voice) -> Parts:
    """ "Well, {you}, come in" needs no name, and a solo book has none to print."""
    if voice.model.most_players == 1 and voice.model.hero is None:
        for position in range(len(parts) - 2):
            match parts[position : position + 3]:
                case [str() as before, nodes.Shown(value=nodes.You()), str() as after] if (
                    before.endswith(", ") and CLAUSE_END.match(after)
                ):
                    parts[position : position + 2] = [before.removesuffix(", "), ""]
    return tuple(parts)


def _joined(parts: Parts) -> Parts:
    found: list[nodes.TextPart] = []
    for part in parts:
        if isinstance(part, str) and found and isinstance(last := found[-1], str):
            is_spaced_twice = last.endswith(" ") and re.match("[ .,;:!?]", part)
            found[-1] = (last.rstrip(" ") if is_spaced_twice else last) + part
        elif part != "":
            found.append(part)
    return tuple(found)


def _is_checked(part: nodes.Shown | nodes.Counted | nodes.TextIf, voice: Voice) -> bool:
    """Not so in a rule that play never uses."""
    expr = part.condition if isinstance(part, nodes.TextIf) else part.value
    return id(expr) in voice.model.types or isinstance(expr, nodes.Section)


def _words(parts: Parts, voice: Voice, before: str) -> str:
    pieces = []
    for part, following in zip(parts, (*parts[1:], ""), strict=False):
        piece = _piece(part, voice, before)
        if isinstance(part, nodes.Shown | nodes.Counted | nodes.TextIf):
            if isinstance(following, str) and _says_it_twice(piece, following, voice):
                piece = voice.words("story_name", who=piece)
                _warn_of_brackets(part, piece, voice)
            if SENTENCE_START.search(before):
                piece = marks.capitalised(piece)
        pieces.append(piece)
        before = (before + marks.plain(piece))[-8:]
    return "".join(pieces)


def _piece(part: nodes.TextPart, voice: Voice, before: str) -> str:
    match part:
        case str():
            return part
        case nodes.Emphasis():
            text = _words(_settled(part.parts, voice), voice, before)
            return marks.strong(text) if part.strong else marks.em(text)
        case nodes.OneOf():
            return story(part.texts[0], voice)
        case _ if not _is_checked(part, voice):
            return voice.words("unknown")
        case nodes.TextIf():
            return _either(part, voice, before)
        case nodes.Shown():
            return _shown(part, voice, before)
        case nodes.Counted():
            if _known(part.value, voice) == 1:
                return voice.words("one_thing", item=story(part.one, voice))
            return f"{_shown(part, voice, before)} {story(part.many, voice)}"
    assert_never(part)


def _says_it_twice(who: str, following: str, voice: Voice) -> bool:
    """As "the winner wins" would."""
    words = voice.words
    verb = " ".join(CLAUSE_END.split(following)[0].split()[:WORDS_OF_A_VERB])
    return who in (words("winner"), words("loser")) and words.has_any("outcome_words", verb)


def _either(part: nodes.TextIf, voice: Voice, before: str) -> str:
    voice.explain("text_if")
    then, otherwise = (
        _words(_settled(way, voice), voice, before).strip() for way in (part.then, part.otherwise)
    )
    key = "text_if_else" if then and otherwise else "text_if"
    when = condition(part.condition, voice, holds=bool(then))
    text = voice.words(key, condition=when, text=then or otherwise, otherwise=otherwise)
    _warn_of_brackets(part, text, voice)
    return text


def _thing(expr: nodes.Expr, voice: Voice, before: str) -> str:
    """Play shows an item's bare label, so the author may have put an article before it."""
    symbol = names.declared(expr, voice)
    if isinstance(symbol, decl.Stat):
        return voice.model.singular(symbol)
    has_article = voice.words.has_any("articles", before.rstrip().rpartition(" ")[2])
    if has_article and isinstance(symbol, Local | decl.Hand):
        return voice.model.label(symbol)
    return amount(expr, voice)


def _shown(part: nodes.Shown | nodes.Counted, voice: Voice, before: str) -> str:
    """Play shows a player by name, so the text around one is in the third person."""
    actor, rival = voice.actor, voice.rival
    if voice.model.type_of(part.value).kind in (Kind.ITEM, Kind.GROUP):
        return _thing(part.value, voice, before)
    expr, voice = voice.resolved(part.value)
    model, words = voice.model, voice.words
    symbol = model.symbol_at(expr)
    is_plain = isinstance(expr, nodes.Dice | nodes.Section) or _known(expr, voice) is not None
    if is_plain or isinstance(symbol, decl.NamedValue):
        return amount(expr, voice)

    if isinstance(expr, nodes.You) and model.most_players == 1:
        if hero := voice.model.hero:
            return hero.name.plain
        _warn_of_brackets(part, words("story_you_alone"), voice)
        return words("story_you_alone")
    if model.type_of(expr).kind in (Kind.PLAYER, Kind.MONSTER):
        you = names.third(actor or words("story_you"))
        foe = names.third(rival or words("story_foe"))
        return amount(expr, replace(voice, you=you, foe=foe, monsters={}))

    voice.explain("fill_in")
    value = model.label(symbol) if isinstance(symbol, Local) else amount(expr, voice)
    text = words("fill_in", value=value)
    _warn_of_brackets(part, text, voice)
    return text


def _warn_of_brackets(part: tree.Node, printed: str, voice: Voice) -> None:
    voice.edition.warn(
        "brackets-in-print",
        part.span,
        f"Paper cannot fill this in, so the book prints “{marks.plain(printed)}”.",
        'Word the sentence without it, or move it to `say "…"`, which only the screen shows.',
    )
