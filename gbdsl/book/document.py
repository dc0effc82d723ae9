"""The one document that every book format renders. Each `str` of text is a line with marks."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from gbdsl.diagnostics import Span


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A `lead` introduces the next block; a `case` is a row of a small table."""

    text: str
    style: Literal["story", "rule", "lead", "case", "stats"] = "rule"


@dataclass(frozen=True, slots=True)
class Indent:
    blocks: list[Block]


@dataclass(frozen=True, slots=True)
class Items:
    items: list[list[Block]]
    numbered: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """The first cell of a row heads it. `results` has two columns; a `grid` is centred."""

    head: list[str]
    rows: list[list[list[Block]]]
    style: Literal["results", "grid", "facts"]


@dataclass(frozen=True, slots=True)
class Image:
    # A safe file name, unique in the book.
    name: str
    media_type: str
    data: bytes
    description: str
    span: Span


@dataclass(frozen=True, slots=True)
class Box:
    """A place to write on a sheet: a small `field`, a `tick` box, or some `lines`."""

    label: str
    shape: Literal["field", "tick", "lines"]
    hint: str = ""


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    boxes: list[Box]


Block = Paragraph | Indent | Items | Table | Image | Sheet


@dataclass(frozen=True, slots=True)
class Section:
    anchor: str
    title: str
    blocks: list[Block]
    # Only a stage has a number.
    number: str = ""
    # Whether visits are ticked off, and whether a worked-out number may lead here.
    box: bool = False
    star: bool = False


@dataclass(frozen=True, slots=True)
class Chapter:
    anchor: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Book:
    title: str
    subtitle: str
    author: str
    language: str
    gamebook: bool
    cover: Image | None
    contents_title: str
    chapters: list[Chapter]
    images: list[Image]


def text_table(head: list[str], rows: list[list[str]], style: Literal["grid", "facts"]) -> Table:
    """A table of facts does without the columns that are empty."""
    if style == "facts":
        kept = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
        head, *rows = (list(row) for row in zip(*kept, strict=True))
    return Table(head, [[[Paragraph(cell)] if cell else [] for cell in row] for row in rows], style)
