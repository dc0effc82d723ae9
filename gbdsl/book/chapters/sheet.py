"""The character sheets, to fill in."""

from collections import Counter

from gbdsl.book import marks
from gbdsl.book.document import Block, Box, Chapter, Sheet
from gbdsl.book.edition import Edition
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import voice_for
from gbdsl.book.phrasing.expressions import amount
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Model
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

SHAPES = ("field", "tick", "lines")


def sheets(edition: Edition) -> Chapter:
    model, words = edition.model, edition.words
    voice = voice_for(edition)
    stats = entries(voice)
    own = [Box(words("sheet_name"), "field")] if model.hero else []
    own += _boxes([stat for stat in stats if not stat.shared], voice) + _player_boxes(voice)
    shared = _boxes([stat for stat in stats if stat.shared], voice) + _game_boxes(voice)

    if model.most_players == 1:
        pages = [("", own + shared)]
    else:
        seats = [names.seat(number, voice) for number in range(1, model.most_players + 1)]
        pages = [(marks.capitalised(seat), own) for seat in seats]
        pages.append((words("sheet_shared"), shared))

    blocks: list[Block] = [
        Sheet(title, sorted(boxes, key=lambda box: SHAPES.index(box.shape)))
        for title, boxes in pages
        if boxes
    ]
    return Chapter("sheet", words("sheet_title"), blocks)


def entries(voice: Voice) -> list[decl.Stat]:
    """Without the hidden stats and the flags that only serve blocks which the author has worded."""
    return [
        stat
        for stat in voice.model.declared(decl.Stat)
        if voice.edition.is_named(stat)
        or not (stat.hidden or (stat.word == "flag" and not stat.starts))
    ]


def is_in_the_pack(stat: decl.Stat, model: Model) -> bool:
    """Whether it is written on a line among the items, where it counts towards any limit."""
    if stat.word != "item":
        return False
    is_limited = "carry" in model.setup or bool(_limited_groups(stat, model))
    return is_limited or not names.is_counted(stat, model)


def _limited_groups(stat: decl.Stat, model: Model) -> list[decl.Group]:
    return [g for g in model.declared(decl.Group) if g.limit is not None and stat.name in g.members]


def _boxes(stats: list[decl.Stat], voice: Voice) -> list[Box]:
    """Items and code words get empty lines: a list of them would give the story away."""
    model, words = voice.model, voice.words
    carry = model.setup.get("carry")
    boxes = []
    lines: dict[str, str] = {}
    for stat in stats:
        if stat.word == "codeword":
            lines[words("sheet_codewords")] = ""
        elif not is_in_the_pack(stat, model):
            boxes.append(_box(stat, voice))
        elif carry and not stat.shared:
            lines[words("sheet_items")] = words("sheet_kinds", limit=amount(carry.values[0], voice))
        elif not _limited_groups(stat, model):
            lines.setdefault(words("sheet_items"), "")
        for group in _limited_groups(stat, model):
            assert group.limit is not None
            label = marks.capitalised(names.title(group, model))
            lines[label] = words("sheet_limit", limit=amount(group.limit, voice))
    return boxes + [Box(label, "lines", hint) for label, hint in lines.items()]


def _box(stat: decl.Stat, voice: Voice) -> Box:
    model, words = voice.model, voice.words
    label = marks.capitalised(names.title(stat, model))
    if stat.hidden:
        label = words("remark", text=label, remark=words("sheet_hidden"))
    if model.type_of(stat).kind is Kind.TRUTH:
        return Box(label, "tick")
    return Box(label, "field", words("sheet_start") if _needs_its_start(stat, model) else "")


def _needs_its_start(stat: decl.Stat, model: Model) -> bool:
    """Whether it is a bar whose start is rolled, or is asked for by some rule."""
    if stat.word != "bar":
        return False
    return (
        any(constant(model, start) is None for start in stat.starts)
        or any(bands.bar.key == stat.name.key for bands in model.declared(decl.Bands))
        or (Builtin.FULL in model.uses and _start_is_read(stat, model))
    )


def _start_is_read(bar: decl.Stat, model: Model) -> bool:
    return any(
        isinstance(node, nodes.Call)
        and model.symbol_at(node) is Builtin.FULL
        and model.symbol_at(node.arguments[0]) is bar
        for node in tree.walk(*model.source.declarations)
    )


def _player_boxes(voice: Voice) -> list[Box]:
    model, words = voice.model, voice.words
    boxes = [
        Box(marks.capitalised(names.title(hand, model)), "field")
        for hand in model.declared(decl.Hand)
    ]
    if not voice.edition.topics.isdisjoint(("lasting", "cooldowns", "for_a_while")):
        boxes.append(Box(words("sheet_lasting"), "lines"))
    if Builtin.CONTINUED in model.uses:
        boxes.append(Box(words("sheet_continued"), "tick"))
    if model.most_players > 2 and nodes.Foe in model.uses:
        boxes.append(Box(words("sheet_foe"), "field"))
    if "teams" in model.setup or Builtin.TEAM in model.uses:
        boxes.append(Box(marks.capitalised(words("team")), "field"))
    if nodes.KnockOut in model.uses:
        boxes.append(Box(marks.capitalised(words("out")), "tick"))

    boxes += [Box(name, "field", words("sheet_modifiers")) for name in modified_contests(model)]
    return boxes + _once_boxes(voice) if model.most_players > 1 else boxes


def modified_contests(model: Model) -> list[str]:
    targets = (model.symbol_at(modifier.target) for modifier in model.modifiers)
    contests = {id(each): each for each in targets if isinstance(each, decl.NamedContest)}
    return [names.title(contest, model) for contest in contests.values()]


def _once_boxes(voice: Voice) -> list[Box]:
    """Options that share a label are told apart by where they stand."""
    edition, words = voice.edition, voice.words
    counts = Counter(label for label, _ in edition.once.values())
    boxes = []
    for label, place in edition.once.values():
        text = words("sheet_used", option=label)
        if counts[label] > 1 and (link := names.section_at(place, voice)):
            text = words("remark", text=text, remark=link)
        boxes.append(Box(text, "tick"))
    return boxes


def _game_boxes(voice: Voice) -> list[Box]:
    edition, words = voice.edition, voice.words
    asked = {"sheet_visited": edition.survey.ticked, "sheet_revisited": edition.survey.revisited}
    boxes = [
        Box(words(phrase, section=names.stage_reference(key, voice)), "tick")
        for key in edition.numbers
        for phrase, stages in asked.items()
        if key in stages
    ]
    if any(isinstance(each, decl.Monster) for each in edition.model.names.values()):
        boxes.append(Box(words("monsters_title"), "lines"))
    if "visits_away" in edition.topics:
        boxes.append(Box(words("sheet_bookmarks"), "field"))
    if edition.gamebook:
        boxes.append(Box(words("sheet_notes"), "lines"))
    return boxes
