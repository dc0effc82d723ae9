"""What is looked up: monsters, values, grids and groups of things."""

import math
from fractions import Fraction

from gbdsl.book import marks
from gbdsl.book.chapters.setup import starting_value
from gbdsl.book.document import Block, Chapter, Paragraph, Section, text_table
from gbdsl.book.edition import Edition, anchor
from gbdsl.book.phrasing import gear, names
from gbdsl.book.phrasing.conditions import condition, is_obvious, voice_for
from gbdsl.book.phrasing.expressions import amount
from gbdsl.book.phrasing.sums import spelled_out
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# Beyond this, a table of values by a named stat is turned on its side.
MOST_COLUMNS = 5


def monsters(edition: Edition) -> Chapter:
    model, words = edition.model, edition.words
    voice = voice_for(edition)
    found = [each for each in model.names.values() if isinstance(each, decl.Monster)]
    if edition.gamebook:
        # A list of them all would give the story away.
        found = [each for each in found if each.name.key not in edition.shown_monsters]
    if not found:
        return Chapter("monsters", "")

    columns = {stat.name.key: names.title(stat, model) for each in found for stat in each.stats}
    rows = []
    for monster in found:
        starts = {stat.name.key: starting_value(stat.start, voice) for stat in monster.stats}
        name = marks.capitalised(model.label(monster))
        rows.append([name, *(starts.get(key, "") for key in columns)])
    table = text_table(["", *columns.values()], rows, "grid")
    return Chapter("monsters", words("monsters_title"), [table])


def values(edition: Edition) -> Chapter:
    model, words = edition.model, edition.words
    # Terms come first, since they may name groups.
    terms = _terms(voice_for(edition, "terms"))
    by_key: dict[str, list[decl.ValueBy]] = {}
    for each in model.names.values():
        if isinstance(each, decl.ValueBy) and _is_looked_up(each, edition):
            by_key.setdefault(each.key.key, []).append(each)

    sections = []
    groups = _groups(edition)
    for key, each in model.names.items():
        voice = voice_for(edition, anchor("value", key))
        if isinstance(each, decl.Group) and key in groups:
            blocks = [gear.properties_table(groups[key], voice)]
        elif isinstance(each, decl.Bands):
            blocks = _bands(each, by_key.get(key, []), voice)
        elif isinstance(each, decl.Grid):
            blocks = _grid(each, voice)
        elif key in by_key:
            blocks = [_by_value(by_key[key], voice)]
        else:
            continue
        title = marks.capitalised(names.title(each, model))
        sections.append(Section(voice.anchor, title, blocks))

    listed = {id(thing) for things in groups.values() for thing in things}
    others = [
        thing
        for thing in model.things
        if id(thing) not in listed
        and any(p.name.key in edition.properties for p in thing.properties)
    ]
    if others:
        table = gear.properties_table(others, voice_for(edition, "equipment"))
        sections.append(Section("equipment", words("equipment_title"), [table]))
    if terms:
        sections.append(Section("terms", words("terms_title"), terms))
    for section in sections:
        edition.places[section.anchor] = marks.link(section.anchor, marks.em(section.title))

    has_values = terms or by_key or model.declared(decl.Bands)
    intro: list[Block] = [Paragraph(words("values_intro"))] if has_values else []
    return Chapter("values", words("values_title"), intro, sections)


def _is_looked_up(row: decl.ValueBy, edition: Edition) -> bool:
    return row.name.key not in edition.spelled_out or edition.is_named(row)


def _groups(edition: Edition) -> dict[str, list[decl.Stat | decl.Hand]]:
    """The groups of things that the reader must know, each with its members and its hands."""
    model = edition.model
    found: dict[str, list[decl.Stat | decl.Hand]] = {}
    for group in model.declared(decl.Group):
        things = [each for each in model.members_of(group) if isinstance(each, decl.Stat)]
        hands = [hand for hand in model.declared(decl.Hand) if hand.group == group.name]
        if things and (hands or group.limit or edition.is_named(group)):
            found[group.name.key] = [*things, *hands]
    return found


def _terms(voice: Voice) -> list[Block]:
    """The values that the book speaks of. One may speak of another."""
    values = voice.model.declared(decl.Value)
    cells = [cell for row in voice.model.declared(decl.ValueBy) for cell in row.cells]
    inside = tree.walk(*cells, *voice.model.declared(decl.Grid))
    voice.edition.named.update(node.key for node in inside if isinstance(node, nodes.Name))
    worded: dict[int, Block] = {}
    while waiting := [v for v in values if id(v) not in worded and _is_needed(v, voice)]:
        worded |= {id(value): _value(value, voice) for value in waiting}
    return [worded[id(value)] for value in values if id(value) in worded]


def _is_needed(value: decl.Value, voice: Voice) -> bool:
    return voice.edition.is_named(value) and not is_obvious(value, voice)


def _value(value: decl.Value, voice: Voice) -> Block:
    words = voice.words
    name = names.title(value, voice.model)
    if voice.model.type_of(value).kind is not Kind.TRUTH:
        shown = marks.strong(name)
        counted = words("number_of", item=shown) if words.is_plural(name) else shown
        if names.is_everyones(value, voice.model):
            subject = words.definite(counted)
        else:
            subject = voice.owned(names.you(voice), counted)
        text = words("value_is", name=subject, value=spelled_out(value.value, voice))
    else:
        state = names.state(value, voice)
        key = "value_state" if state else "value_applies"
        text = words(key, name=name, condition=condition(value.value, voice))
    return Paragraph(words.sentence(text))


def _value_rows(rows: list[decl.ValueBy], keys: list[str], voice: Voice) -> list[list[str]]:
    found = []
    for row in rows:
        cells = {name.key: cell for name, cell in zip(row.columns, row.cells, strict=True)}
        title = marks.capitalised(names.title(row, voice.model))
        found.append([title, *(amount(cells[key], voice) if key in cells else "" for key in keys)])
    return found


def _by_value(rows: list[decl.ValueBy], voice: Voice) -> Block:
    keys = list(dict.fromkeys(name.key for row in rows for name in row.columns))
    head = ["", *(marks.capitalised(names.value_label(key, voice.model)) for key in keys)]
    table = [head, *_value_rows(rows, keys, voice)]
    if len(keys) > MOST_COLUMNS and len(keys) > len(rows):
        table = [list(column) for column in zip(*table, strict=True)]
    return text_table(table[0], table[1:], "grid")


def _bands(bands: decl.Bands, rows: list[decl.ValueBy], voice: Voice) -> list[Block]:
    model, words = voice.model, voice.words
    bar = model.names[bands.bar.key]
    assert isinstance(bar, decl.Stat)
    by_key = {band.name.key: band for band in bands.bands}
    keys = [name.key for name in rows[0].columns] if rows else list(by_key)
    ordered = [by_key[key] for key in keys]
    stat = names.title(bar, model)

    table = [[words("band_share", stat=stat), *(_share(band, voice) for band in ordered)]]
    for start in _fixed_starts(bar, voice):
        heading = words("band_points", stat=stat, start=start)
        table.append([heading, *(_points(band, start, voice) for band in ordered)])
    head = ["", *(marks.capitalised(names.value_label(key, model)) for key in keys)]
    intro = words("bands_intro", name=names.title(bands, model), stat=stat)
    table = [[marks.capitalised(heading), *cells] for heading, *cells in table]
    return [
        Paragraph(intro, "lead"),
        text_table(head, table + _value_rows(rows, keys, voice), "grid"),
    ]


def _share(band: decl.Band, voice: Voice) -> str:
    edges = [
        voice.words(keys[edge.included], share=names.percent(edge.percent, voice))
        for edge, keys in ((band.low, ("over", "from")), (band.high, ("under", "up_to")))
        if edge is not None
    ]
    return voice.words("comma").join(edges) or voice.words("any")


def _fixed_starts(bar: decl.Stat, voice: Voice) -> list[int]:
    """The bar's starting values, where no roll decides them: these spare the reader the sums."""
    starts = dict.fromkeys(constant(voice.model, start) for start in bar.starts)
    return [start for start in starts if start is not None and start > 0]


def _points(band: decl.Band, start: int, voice: Voice) -> str:
    low = high = None
    if band.low is not None:
        edge = band.low.percent * Fraction(start, 100)
        low = math.ceil(edge) if band.low.included else math.floor(edge) + 1
    if band.high is not None:
        edge = band.high.percent * Fraction(start, 100)
        high = math.floor(edge) if band.high.included else math.ceil(edge) - 1
    if low is None and high is None:
        return voice.words("any")
    is_empty = low is not None and high is not None and low > high
    return "" if is_empty else names.between(low, high, voice)


def _grid(grid: decl.Grid, voice: Voice) -> list[Block]:
    down, across = (marks.em(names.bare(axis)) for axis in grid.axes)
    head = [down, *names.results(grid.columns, voice)]
    rows = [
        [*names.results((row.key,), voice), *(amount(cell, voice) for cell in row.cells)]
        for row in grid.rows
    ]
    intro = voice.words("grid_intro", row_name=down, column_name=across)
    return [Paragraph(intro, "lead"), text_table(head, rows, "grid")]
