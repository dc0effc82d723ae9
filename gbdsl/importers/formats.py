"""Tell a book's format from its content."""

import re
from pathlib import Path

from gbdsl.importers import markdown
from gbdsl.importers.book import Book, Place, Remark
from gbdsl.importers.pangamebook import Pangamebook
from gbdsl.importers.source import Source, refusal
from gbdsl.importers.text import printable
from gbdsl.importers.twine.archives import is_twine
from gbdsl.importers.twine.story import read_twine
from gbdsl.importers.typed.reader import read_typed
from gbdsl.importers.typed.wordings import LINK

FORMATS = (
    "I can read rulebooks with headings like `[STAGE 1]`, numbered sections with links like "
    "`turn to 12`, pangamebook Markdown, Twee 3, and Twine 2 HTML or JSON."
)
# Files that look a little like a book, each with what to do instead.
LOOKALIKES = [
    (
        r'(?ms)^game\s+".*^stage\s',
        "This is a .gb file already.",
        "Check it with `gbdsl lint`.",
    ),
    (
        r'<div[^<>]+id="store-?[aA]rea"',
        "This story was made with Twine 1.",
        "Export it as Twee source code, and import that.",
    ),
    (
        r"(?i)\A\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)",
        "This web page holds no Twine story.",
        "If it is a gamebook, save it as plain text, and import that.",
    ),
]


def read_book(sources: list[Source]) -> Book:
    """Raises GameError."""
    others = [source for source in sources if not is_twine(source)]
    for source in others:
        for pattern, message, hint in LOOKALIKES:
            if re.search(pattern, source.text[:100_000]):
                raise refusal("not-a-book", Place(source.file, 1), message, hint)
    if 0 < len(others) < len(sources):
        message = "This file is not part of a Twine story, as the others are."
        raise refusal("not-a-book", Place(others[0].file, 1), message, "Import it by itself.")

    first = Place(sources[0].file, 1)
    book = _read_text(sources) if others else read_twine(sources)
    if not book.stages:
        raise refusal("not-a-book", first, "I can find no sections of a game here.", FORMATS)

    book.remarks[:0] = [remark for source in sources for remark in source.remarks]
    if not book.title.strip():
        name = Path(first.file).stem.replace("_", " ").replace("-", " ")
        book.title = printable(name).strip().title() or "Untitled"
        book.remarks.append(Remark(first, "guess", "there is no title, so the file's name is used"))
    return book


def _read_text(sources: list[Source]) -> Book:
    book = Book("")
    lines, section_level = markdown.read_body(sources, book)
    named = Pangamebook(lines, section_level)
    links = named.links()

    # Where links lead to numbers, in words that it knows, the typed reader also gets the rolls.
    text = " ".join(line.text for line in lines) if links else ""
    worded = len(LINK.findall(text.replace("*", ""))) + text.count("](#")
    to_names = any(not key[0].isdigit() for key in set(links) & set(named.keys.values()))
    if not to_names and worded >= len(links):
        page_starts = {Place(each.file, line) for each in sources for line in each.page_starts}
        read_typed(lines, page_starts, book)
    if links and not book.stages:
        named.fill(book)
    return book
