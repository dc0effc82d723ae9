"""Set a very long gamebook in parts, and join them into one PDF.

Typst holds about 450 bytes for each letter that it sets, until its process ends. So each part has
a process of its own. In a part, every link is a web address of the form `to:ANCHOR`, and every
anchor is marked by an empty link `at:ANCHOR`; joining turns them into real links.
"""

import io
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import ArrayObject, Fit, NameObject

SET_ONE_PART = """
import pathlib, sys, typst
folder = pathlib.Path(sys.argv[1])
sys.stdout.buffer.write(typst.compile(
    folder / "book.typ", font_paths=[folder], ignore_system_fonts=True, timestamp=0,
    sys_inputs={"book": sys.stdin.read()}, pdf_standards=["a-2b"], pdf_tags=False,
))
"""
# How far below the top margin, in points, a section's number stands if it opens the page.
OPENING_DEPTH = 25
POINTS_IN_A_MILLIMETRE = 72 / 25.4


def joined_parts(data: dict[str, Any], folder: Path, parts: int) -> bytes | None:
    """None if Typst refuses a part. The story must be the last chapter."""
    *front, story = data["chapters"]
    sections = story["sections"]
    size = -(-len(sections) // parts)
    writer: PdfWriter | None = None
    first = 0

    while first < len(sections):
        last = first + size if first + 1.2 * size < len(sections) else len(sections)
        chapter = {**story, "sections": sections[first:last]}
        pages_before = len(writer.pages) if writer else 0
        chapters = [chapter] if writer else [*front, chapter]
        reader = _set({**data, "chapters": chapters, "pages_before": pages_before}, folder)
        if reader is None:
            return None

        # A blank page may come first, to keep left and right as they are in the whole book.
        pages = reader.pages[pages_before % 2 :]
        if last < len(sections):
            kept, first = _clean_break(pages, data["paper"], sections, first, last)
        else:
            kept, first = len(pages), last

        if writer is None:
            writer = PdfWriter(clone_from=reader)
            while len(writer.pages) > kept:
                writer.remove_page(len(writer.pages) - 1)
        else:
            for page in pages[:kept]:
                writer.add_page(page)

    assert writer is not None
    _link(writer)
    joined = io.BytesIO()
    writer.write(joined)
    return joined.getvalue()


def _set(data: dict[str, Any], folder: Path) -> PdfReader | None:
    command = [sys.executable, "-P", "-c", SET_ONE_PART, str(folder)]
    done = subprocess.run(command, input=json.dumps(data).encode(), capture_output=True)
    return None if done.returncode else PdfReader(io.BytesIO(done.stdout))


def _clean_break(
    pages: Any, paper: dict[str, float], sections: list[dict[str, Any]], first: int, last: int
) -> tuple[int, int]:
    """How many pages to keep, and the section to go on with.

    The next part begins at the last page that a section opens, so no page is left half empty.
    """
    positions = {sections[at]["anchor"]: at for at in range((first + last) // 2 + 1, last)}
    top = (paper["height"] - paper["top"]) * POINTS_IN_A_MILLIMETRE
    for number in reversed(range(len(pages))):
        for anchor, mark in _links(pages[number], "at:"):
            if anchor in positions and top - mark["/Rect"][3] < OPENING_DEPTH:
                return number, positions[anchor]
    return len(pages), last


def _link(writer: PdfWriter) -> None:
    places = {
        anchor: (page.indirect_reference, Fit.xyz(top=mark["/Rect"][3] + OPENING_DEPTH))
        for page in writer.pages
        for anchor, mark in _links(page, "at:")
    }
    for page in writer.pages:
        marks = {id(mark) for _, mark in _links(page, "at:")}
        for anchor, link in _links(page, "to:"):
            target, view = places[anchor]
            del link["/A"]
            link.pop("/Contents", None)
            link[NameObject("/Dest")] = ArrayObject([target, view.fit_type, *view.fit_args])
        others = [each for each in page.annotations or () if id(each.get_object()) not in marks]
        page.annotations = ArrayObject(others)


def _links(page: PageObject, scheme: str) -> Iterator[tuple[str, Any]]:
    for each in page.annotations or ():
        link = each.get_object()
        address = link["/A"].get("/URI", "") if "/A" in link else ""
        if address.startswith(scheme):
            yield address.removeprefix(scheme), link
