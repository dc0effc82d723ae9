"""A variant's opening chapter: what its book says that the book of its base does not.

The two books are compared as printed, so a change counts wherever, and only where, a reader
would notice it.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace

from gbdsl.book import marks
from gbdsl.book.chapters import general
from gbdsl.book.document import Block, Chapter, Image, Indent, Items, Paragraph, Section, Table
from gbdsl.book.edition import Edition, anchor_of
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import voice_for

SECTION_LINK = re.compile(f"{marks.LINK_ON}(section-[^{marks.LINK_TEXT}]*).*?{marks.LINK_OFF}")
OPTION_LABEL = re.compile(r".+?(?= \(|: |\. |\.?$)")
COMPARED_CHAPTERS = ("setup", "sections", "standing", "moves", "rules", "values", "monsters")
# The rules themselves show the dice and the options' values.
UNCOMPARED_SECTIONS = ("dice", "options")
# Each paragraph of these stands by itself.
COLLECTIONS = ("starting", "standing", "terms")


class Printing:
    """One of the two books."""

    def __init__(self, edition: Edition, chapters: list[Chapter]) -> None:
        self.edition = edition
        self.stages = edition.stages_by_anchor
        self.sections = {
            self.identity(section.anchor): section
            for chapter in chapters
            if chapter.anchor in COMPARED_CHAPTERS
            for section in [
                Section(chapter.anchor, chapter.title, chapter.blocks),
                *chapter.sections,
            ]
            if section.blocks and section.anchor not in UNCOMPARED_SECTIONS
        }

    def identity(self, anchor: str) -> str:
        """A stage may have another number in the other book."""
        return f"stage {self.stages[anchor]}" if anchor in self.stages else anchor

    def gist(self, part: object) -> Hashable:
        """Equal for parts of the two books that say the same."""
        match part:
            case str():
                # The number of players changes these words, but not the rule.
                words = self.edition.words
                part = words.filling("each_the_same", part) or part
                part = part.replace(words("higher_wins")[1:], words("highest_wins")[1:])
                return SECTION_LINK.sub(lambda found: self.identity(found[1]), part)
            case list():
                return tuple(map(self.gist, part))
            case Paragraph(text=inside) | Image(description=inside):
                return self.gist(inside)
            case Indent(blocks=blocks):
                return self.gist(blocks)
            case Items(items=items):
                return self.gist(items)
            case Table(head=head, rows=rows):
                return self.gist(head), self.gist(rows)
        return None


def between(
    base: Edition, base_chapters: list[Chapter], edition: Edition, chapters: list[Chapter]
) -> Chapter:
    words = edition.words
    old, new = Printing(base, base_chapters), Printing(edition, chapters)
    found = list(_general_rules(old, new))

    unprinted = []
    for key, section in new.sections.items():
        before = old.sections.get(key)
        if before and old.gist(before.blocks) == new.gist(section.blocks):
            continue
        if section.number and edition.gamebook:
            # In full, it would give the story away.
            unprinted.append(_link(section, new))
        elif changed := _changes(old, before, new, section) if before else section.blocks:
            lead = words("differs_changed" if before else "differs_new", place=_link(section, new))
            found += [Paragraph(lead, "lead"), Indent(changed)]
    if unprinted:
        found.append(Paragraph(words("differs_sections", places=words.listed("and", unprinted))))

    gone = [
        marks.em(section.title or section.number)
        for key, section in old.sections.items()
        if key not in new.sections and _is_gone(key, new)
    ]
    if gone:
        found.append(Paragraph(words("differs_gone", things=words.listed("and", gone))))

    title = base.model.title
    intro = words("differences_intro" if found else "differences_none", base=marks.em(title))
    return Chapter(
        "differences", words("differences_title", base=title), [Paragraph(intro), *found]
    )


def _is_gone(key: str, new: Printing) -> bool:
    """A rule that has lost its heading may still be printed where it is used."""
    rules = new.edition.survey.rules.values()
    return key not in COLLECTIONS and not any(anchor_of(rule) == key for rule in rules)


def _general_rules(old: Printing, new: Printing) -> Iterator[Block]:
    before = {old.gist(text) for text in general.explanations(old.edition).values()}
    texts = [
        text
        for topic, text in general.explanations(new.edition).items()
        if topic not in general.WAYS_OF_READING and new.gist(text) not in before
    ]
    if texts:
        words = new.edition.words
        place = marks.link("how-to-play", marks.em(words("how_title")))
        yield Paragraph(words("differs_changed", place=place), "lead")
        yield Indent([Paragraph(" ".join(texts))])


def _link(section: Section, book: Printing) -> str:
    if section.anchor in book.stages:
        return names.stage_reference(book.stages[section.anchor], voice_for(book.edition))
    return marks.link(section.anchor, marks.em(section.title or section.number))


def _changes(old: Printing, before: Section, new: Printing, after: Section) -> list[Block]:
    """Only the options, rows or paragraphs that differ, where those can be read by themselves."""
    known = {old.gist(block) for block in before.blocks}
    kept = {new.gist(block) for block in after.blocks}
    added = [block for block in after.blocks if new.gist(block) not in known]
    removed = [block for block in before.blocks if old.gist(block) not in kept]
    is_collection = after.anchor in COLLECTIONS
    lists = [[block for block in each if _is_list(block)] for each in (removed, added)]
    is_one_list = all(len(each) == 1 for each in lists) and (
        is_collection or all(_is_list(block) or _is_lead(block) for block in added + removed)
    )

    if is_one_list and (entries := _entries(old, lists[0][0], new, lists[1][0])) is not None:
        # "Choose one:" comes and goes with the number of options.
        told = added if is_collection or any(map(_is_lead, removed)) else lists[1]
        return [part for block in told for part in (entries if _is_list(block) else [block])]
    if is_collection and added:
        return added

    # A rule is given whole, but not the story and the tables that stand in it unchanged.
    found: list[Block] = []
    gap = Paragraph(new.edition.words("as_before"), "story")
    for block, following in zip(after.blocks, [*after.blocks[1:], None], strict=True):
        long = following if _is_lead(block) and following else block
        is_long = _is_list(long) or isinstance(long, Image) or _has_style(long, "story")
        if not is_long or block in added or long in added:
            found.append(_changed_steps(old, removed, new, block, gap) if block in added else block)
        elif found[-1:] != [gap]:
            found.append(gap)
    return found


def _changed_steps(
    old: Printing, removed: list[Block], new: Printing, block: Block, gap: Block
) -> Block:
    """Where numbered steps keep their numbers, those that are the same need no words."""
    if not isinstance(block, Items) or not block.numbered:
        return block
    for before in removed:
        if isinstance(before, Items) and before.numbered and len(before.items) == len(block.items):
            pairs = zip(before.items, block.items, strict=True)
            steps = [[gap] if old.gist(was) == new.gist(step) else step for was, step in pairs]
            return replace(block, items=steps)
    return block


def _is_list(block: Block) -> bool:
    return isinstance(block, Table) or (isinstance(block, Items) and not block.numbered)


def _is_lead(block: Block) -> bool:
    return _has_style(block, "lead")


def _has_style(block: Block, style: str) -> bool:
    return isinstance(block, Paragraph) and block.style == style


def _entries(old: Printing, before: Block, new: Printing, after: Block) -> list[Block] | None:
    """The options or rows that are new, and the names of those that are gone."""
    found: list[Block]
    if isinstance(before, Items) and isinstance(after, Items):
        known = set(map(old.gist, before.items))
        items = [item for item in after.items if new.gist(item) not in known]
        found = [Items(items)] if items else []
        old_names, new_names = ([_name(item) for item in each.items] for each in (before, after))
    elif isinstance(before, Table) and isinstance(after, Table):
        if after.style == "grid" and before.head != after.head:
            return None
        known = {old.gist([cell for cell in row if cell]) for row in before.rows}
        rows = [row for row in after.rows if new.gist([cell for cell in row if cell]) not in known]
        found = [replace(after, rows=rows)] if rows else []
        old_names, new_names = ([_name(row[0]) for row in each.rows] for each in (before, after))
    else:
        return None

    words = new.edition.words
    if gone := [marks.em(name) for name in old_names if name not in new_names]:
        found.append(Paragraph(words("differs_gone", things=words.listed("and", gone))))
    return found


def _name(blocks: list[Block]) -> str:
    text = marks.plain(blocks[0].text) if blocks and isinstance(blocks[0], Paragraph) else ""
    label = OPTION_LABEL.match(text)
    return label[0] if label else text
