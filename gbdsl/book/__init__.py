"""The printed book: a checked model becomes one document, which each format then renders."""

from collections.abc import Sequence
from pathlib import Path

from gbdsl.book.compose import compose
from gbdsl.book.formats.paper import paper_named
from gbdsl.book.formats.typography import typeset
from gbdsl.book.survey import Survey
from gbdsl.check.model import Model
from gbdsl.check.numbers import Warn, keep_numbers, section_numbers
from gbdsl.extras import require

__all__ = ["TARGETS", "render_book"]

TARGETS = ("html", "markdown", "pdf", "epub", "docx")


def render_book(
    model: Model,
    target: str,
    *,
    paper: str = "a5",
    fonts: Sequence[Path] = (),
    numbers: Path | None = None,
    warn: Warn | None = None,
) -> bytes:
    """The book of a playable model, as the contents of one file.

    `paper` is for a PDF or a Word file, and `fonts` for a PDF. `numbers` is the file that keeps a
    gamebook's section numbers steady: it is read, and brought up to date once the book is made.
    Without it, the file beside the game is read if there is one, and nothing is written. If the
    first such file cannot be made, `warn` is told; without `warn`, that is an error.
    """
    if target not in TARGETS:
        raise ValueError(f"The target must be one of {', '.join(TARGETS)}, not `{target}`.")
    page = paper_named(paper)

    survey = Survey(model)
    numbered = section_numbers(model, numbers)
    book = typeset(compose(survey, numbered, warn))

    if target == "html":
        from gbdsl.book.formats.html import html_page

        data = html_page(book).encode()
    elif target == "markdown":
        from gbdsl.book.formats.markdown import markdown

        data = markdown(book).encode()
    elif target == "epub":
        from gbdsl.book.formats.epub import epub

        data = epub(book)
    elif target == "docx":
        require("docx", "python-docx", "To make a Word file", model.span)
        from gbdsl.book.formats.word import word_file

        data = word_file(book, page)
    else:
        from gbdsl.book.formats.pdf import pdf

        data = pdf(book, model, page, [Path(font) for font in fonts], warn)

    if numbers is not None:
        keep_numbers(model, numbered, numbers, warn)
    return data
