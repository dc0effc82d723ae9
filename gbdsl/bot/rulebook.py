"""The printed book's rules as lines of chat, so that the bot tells the same ones."""

from collections.abc import Iterator
from typing import assert_never

from gbdsl.book.compose import compose
from gbdsl.book.document import Block, Image, Indent, Items, Paragraph, Sheet, Table
from gbdsl.book.marks import plain
from gbdsl.book.survey import Survey
from gbdsl.check.model import Model
from gbdsl.check.numbers import section_numbers


def topics_of(model: Model) -> dict[str, list[str]]:
    """By title, with the author's introduction first. A gamebook's story is not given away."""
    book = compose(Survey(model), section_numbers(model))
    topics = {}
    for chapter in sorted(book.chapters, key=lambda each: not each.anchor.startswith("about")):
        topics[plain(chapter.title)] = list(_lines(chapter.blocks))
        for section in chapter.sections:
            if not (book.gamebook and section.number):
                topics[plain(section.title)] = list(_lines(section.blocks))
    return {title: lines for title, lines in topics.items() if lines}


def _lines(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text=text):
                yield plain(text)
            case Indent(blocks=inside):
                yield f"({' '.join(_lines(inside))})"
            case Items(items=items):
                yield from (f"• {' '.join(_lines(item))}" for item in items)
            case Table(head=head, rows=rows):
                yield " / ".join(map(plain, head))
                yield from (" / ".join(" ".join(_lines(cell)) for cell in row) for row in rows)
            case Image() | Sheet():
                pass
            case _:
                assert_never(block)
