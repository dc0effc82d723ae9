"""The Jinja environment of the HTML page and the e-book."""

import base64
import re
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from gbdsl.book import marks
from gbdsl.book.document import Book, Image
from gbdsl.wording.direction import Direction, book_direction

LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def environment(address: Callable[[str], str], source: Callable[[Image], str]) -> Environment:
    """`address` gives the link to an anchor, and `source` the one to a picture."""

    def line(text: str) -> Markup:
        pieces = []
        for run in marks.runs(marks.with_numbers_kept(text)):
            piece = str(escape(run.text))
            if run.em:
                piece = f"<em>{piece}</em>"
            if run.strong:
                piece = f"<strong>{piece}</strong>"
            if run.link:
                kind = ' class="turn"' if run.link.startswith("section-") else ""
                piece = f'<a{kind} href="{address(run.link)}">{piece}</a>'
            pieces.append(piece)
        return Markup("".join(pieces))

    found = Environment(
        loader=PackageLoader("gbdsl.book.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    found.filters |= {
        "line": line,
        "plain": marks.plain,
        "address": address,
        "source": source,
        "kind": lambda block: type(block).__name__,
        "language": language_tag,
        "direction": direction_of,
    }
    return found


def language_tag(language: str) -> str:
    tag = language.replace("_", "-")
    return tag if LANGUAGE_TAG.fullmatch(tag) else "en"


def direction_of(book: Book) -> Direction:
    return book_direction(book.language, marks.plain(book.title))


def data_address(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
