"""The block forms of Markdown, which typed books also use."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from gbdsl.importers.book import Book, Place, Remark
from gbdsl.importers.source import Source

HEADING = re.compile(r" {0,3}(#{1,6})\s*([^#\s].*)")
UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})")
RULE = re.compile(r"\s*(?:[-_*=~#•·—–─═+.]\s*){3,}")
BULLET = re.compile(r"\s*(?:[-*+]\s+|[•◦▪►▸➤]\s*)")
ITEM = re.compile(rf"{BULLET.pattern}|\s*(?:\||(?:[0-9]{{1,2}}[.)]|[a-hA-H]\))\s)")
FENCE = re.compile(r"\s*(?:```|~~~)[a-z]*")
ANCHOR = re.compile(r"\{#([^\s{}]+)[^{}]*\}|<a (?:id|name)=[\"']([^\"']*)[\"']\s*/?>(?:</a>)?")
# `[label](address)`, or a picture.
LINK = re.compile(r"(?<!\\)(!?)\[([^\[\]]*)\]\(([^()]*)\)")
RUNS_ON = re.compile(r"(?i)\b(?:to|at|the|an?|of|or|and|your|roll|section|paragraph|page|stage)$")
FIELD = re.compile(r"([\w-]+):\s*(.*)")


class Line(NamedTuple):
    place: Place
    text: str
    # It is known to go on with the line above.
    is_wrapped: bool = False


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


@dataclass
class Paragraph:
    """Hard-wrapped lines, joined."""

    lines: list[Line] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return " ".join(line.text.strip() for line in self.lines)

    @cached_property
    def line_ends(self) -> list[int]:
        return list(accumulate(len(line.text.strip()) + 1 for line in self.lines))

    def place_of(self, words: str) -> Place:
        """Where these words of the paragraph start."""
        return self.lines[bisect_right(self.line_ends, self.text.find(words[:30]))].place


class Body(NamedTuple):
    lines: list[Line]
    # The level of the headings that are sections, if the metadata names one.
    section_level: int | None


def read_body(sources: list[Source], book: Book) -> Body:
    """All the lines, but for metadata and comments, which go to the book."""
    lines: list[Line] = []
    level = None
    for source in sources:
        comments = _CommentMover(source.file, book)
        text = re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", comments, source.text)
        numbered = [Line(Place(source.file, n), each) for n, each in enumerate(text.split("\n"), 1)]
        body = _without_metadata(numbered, book)
        lines += [*body.lines, Line(numbered[-1].place, "")]
        level = level or body.section_level
    return Body(lines, level)


@dataclass
class _CommentMover:
    """Moves each comment to the foot of the book, and leaves the line numbers as they were."""

    file: str
    book: Book
    line: int = 1
    offset: int = 0

    def __call__(self, found: re.Match[str]) -> str:
        self.line += found.string.count("\n", self.offset, found.start())
        self.offset = found.start()
        place = Place(self.file, self.line)
        self.book.appendix.append(Remark(place, "notice", "a comment", found[0][4:-3].strip()))
        return "\n" * found[0].count("\n")


def _without_metadata(lines: list[Line], book: Book) -> Body:
    texts = [line.text for line in lines[:200]]
    end = next((n for n, text in enumerate(texts) if n and text in ("---", "...")), 0)
    if texts[0] != "---" or end < 2 or not FIELD.fullmatch(texts[1]):
        return Body(lines, None)

    others = []
    level = None
    for text in texts[1:end]:
        found = FIELD.fullmatch(text)
        name, value = (found[1].lower(), found[2].strip("\"'")) if found else ("", "")
        if name == "title" and value and not book.title:
            book.title = value
        elif name == "author" and value and not book.author:
            book.author = value
        elif name in ("lang", "language") and re.fullmatch(r"[a-z]{2,3}(-[A-Za-z]{2,4})?", value):
            book.language = value
        elif name == "gamebook-header-level" and re.fullmatch("[1-6]", value):
            level = int(value)
        else:
            others.append(text)
    if any(others):
        message = "settings that have no meaning here"
        book.remarks.append(Remark(lines[0].place, "untranslated", message, "\n".join(others)))
    return Body(lines[end + 1 :], level)


def heading_at(lines: list[Line], index: int) -> Heading | None:
    text = lines[index].text
    after_blank = index == 0 or not lines[index - 1].text
    below = lines[index + 1].text if index + 1 < len(lines) else ""
    if found := HEADING.fullmatch(text):
        level, text = len(found[1]), found[2].rstrip("# ")
    elif text and after_blank and UNDERLINE.fullmatch(below) and not RULE.fullmatch(text):
        level = 1 if "=" in below else 2
    else:
        return None
    anchor = ANCHOR.search(text)
    return Heading(
        level, ANCHOR.sub("", text).strip(), anchor[anchor.lastindex or 0] if anchor else ""
    )


def is_rule(text: str) -> bool:
    return bool(RULE.fullmatch(text) or UNDERLINE.fullmatch(text) or FENCE.fullmatch(text))


def paragraphs(lines: list[Line]) -> Iterator[Paragraph]:
    """A heading, a list item and a table's row each start a paragraph."""
    current = Paragraph()
    width = min(80, max((len(line.text) for line in lines), default=0))
    for place, text, is_wrapped in lines:
        if is_wrapped and current.lines:
            current.lines.append(Line(place, text))
            continue
        text = "" if is_rule(text) else ANCHOR.sub("", text)
        text = re.sub(r"^\s*(?:> ?)+", "", text).removesuffix("\\")
        heading = HEADING.fullmatch(text) if re.match(r"\s*#+\s", text) else None
        starts = heading or ITEM.match(text)
        if current.lines and text[:1].isdigit() and RUNS_ON.search(current.lines[-1].text[-12:]):
            starts = None
        if current.lines and (starts or _is_break(current.lines[-1].text, text, width)):
            yield current
            current = Paragraph()
        if heading:
            yield Paragraph([Line(place, f"**{heading[2].rstrip('# ')}**")])
        elif text.strip():
            current.lines.append(Line(place, text))
    if current.lines:
        yield current


def _is_break(above: str, text: str, width: int) -> bool:
    """A line that stops well short of the margin, before a capital, was not wrapped."""
    words = text.split()
    if not words:
        return True
    is_item = ITEM.match(above) and not text[0].isspace()
    is_short = len(above) + len(words[0]) < (50 if is_item else width * 0.6)
    return is_short and words[0][0].isupper() and not (RUNS_ON.search(above) or above[-1] == ",")


def outside_link(found: re.Match[str], place: Place) -> Remark:
    what = "a picture, to add with `picture`" if found[1] else "a link that leaves the book"
    return Remark(place, "untranslated", what, found[0])
