"""Page numbers and running heads, which a book that was copied from print has in its text."""

import re
from collections import Counter

from gbdsl.importers.book import Place, Remark
from gbdsl.importers.markdown import Line
from gbdsl.importers.text import shortened
from gbdsl.importers.typed import wordings
from gbdsl.importers.typed.headings import SENTENCE_OVER, Layout

LONGEST = 70
# The most lines that a page break takes, on each side.
WIDEST_GAP = 12


def without_running_heads(
    lines: list[Line], layout: Layout, page_starts: set[Place]
) -> tuple[list[Line], list[Remark]]:
    """Each heading keeps its index, and a sentence that a page break has cut is whole again."""
    left_out = {*layout.page_numbers, *_running_heads(lines, layout, page_starts)}
    remarks = []
    kept = list(lines)
    for index in sorted(left_out):
        place, text, _ = lines[index]
        message = f"left out as a page number or heading: {shortened(text, LONGEST)}"
        remarks.append(Remark(place, "guess", message))
        kept[index] = Line(place, "")

    headings = {each.index for each in layout.headings}
    breaks = left_out | {index for index, line in enumerate(lines) if line.place in page_starts}
    for index in sorted(breaks):
        above = next(
            (n for n in reversed(range(max(0, index - WIDEST_GAP), index)) if kept[n].text), None
        )
        below = next((n for n in range(index, len(kept))[:WIDEST_GAP] if kept[n].text), None)
        if above is None or below is None or headings & {above, below}:
            continue
        if not SENTENCE_OVER.search(kept[above].text[-20:]):
            # The rest of the paragraph moves up, and the blank lines go below it.
            end = below
            while end < len(kept) and kept[end].text and end not in headings:
                end += 1
            kept[above + 1 : end] = kept[below:end] + kept[above + 1 : below]
    return kept, remarks


def _running_heads(lines: list[Line], layout: Layout, page_starts: set[Place]) -> list[int]:
    """Short lines that are no sentences, and come again and again at a page's edge."""
    edges = {
        *layout.page_numbers,
        *(n for n, line in enumerate(lines) if line.place in page_starts),
    }
    title = next(line.text for line in lines if line.text).strip("# ").lower()
    headings = {each.index for each in layout.headings}

    shapes = {}
    for index in range(layout.headings[0].index, len(lines)):
        text = lines[index].text.strip()
        at_edge = not edges.isdisjoint(range(index - 2, index + 3))
        if not (at_edge or title in text.lower()) or len(text) > LONGEST or index in headings:
            continue
        shape = re.sub(r"(?i)\bpage\b|[0-9]+", "", text).strip(" -–—|·•").lower()
        if not shape or text[-1] in '.!?:,"”':
            continue
        if (at_edge or shape == title) and not _is_instruction(text):
            shapes[index] = shape
    counts = Counter(shapes.values())
    return [index for index, shape in shapes.items() if counts[shape] + (shape == title) >= 2]


def _is_instruction(text: str) -> bool:
    return any(each.search(text) for each in (wordings.LINK, wordings.END_MARK, wordings.ROLL))
