"""Set Graphviz's drawing on a page, under the game's title and a key."""

import html
import re
from collections.abc import Iterator, Sequence

from gbdsl.maps.captions import printable, shortened
from gbdsl.maps.sketch import ARROW_COLOURS, ARROW_MEANINGS, LOOKS, Sketch

MARGIN = 18
KEY_ROW = 20
NARROWEST = 420
STYLE = """\
text { font-family: Helvetica, Arial, "Liberation Sans", sans-serif }
.noted text:last-of-type { font-size: 10px; font-weight: normal }
.edge text { paint-order: stroke; stroke: white; stroke-width: 3px; stroke-linejoin: round }
.edge:hover path, .node:hover path, .node:hover polygon { stroke-width: 3px }"""


def framed(drawings: Sequence[str], sketch: Sketch) -> str:
    """The drawings stand one below another."""
    pieces = [_opened(drawing) for drawing in drawings]
    title = shortened(printable(sketch.title))
    page = max(NARROWEST, 2 * MARGIN + 13 * len(title), *(width for width, _, _ in pieces))
    key = []
    x, y = MARGIN, 56
    for sign, meaning in _key(sketch):
        length = 34 + 6 * len(meaning)
        if x + length > page:
            x, y = MARGIN, y + KEY_ROW
        words = f'<text x="23" y="4" font-size="11" fill="#475569">{meaning}</text>'
        key.append(f'<g transform="translate({x} {y})">{sign}{words}</g>\n')
        x += length

    placed = []
    bottom: float = y + KEY_ROW // 2
    for width, height, body in pieces:
        left = 0 if sketch.in_parts else (page - width) / 2
        placed.append(f'<g transform="translate({left:.0f} {bottom:.0f})">\n{body}</g>\n')
        bottom += height

    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{page:.0f}" height="{bottom:.0f}" '
        f'viewBox="0 0 {page:.0f} {bottom:.0f}">\n'
        "<!-- Made by gbdsl -->\n"
        f"<title>{html.escape(title)}</title>\n<style>\n{STYLE}\n</style>\n"
        '<rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="{MARGIN}" y="36" font-size="22" font-weight="bold" fill="#1f2937">'
        f"{html.escape(title)}</text>\n{''.join(key)}"
        f"{''.join(placed)}</svg>\n"
    )


def _opened(drawing: str) -> tuple[float, float, str]:
    """The width, the height, and the shapes, without remarks or ids that would repeat."""
    width, height = re.findall(r'(?:width|height)="([\d.]+)pt"', drawing)[:2]
    body = drawing[drawing.index("<g ") : drawing.rindex("</svg>")]
    remarks = r"<!--.*?-->\n?|<title>(stages|cluster_\d+)</title>\n?"
    body = re.sub(remarks, "", body, flags=re.DOTALL)
    return float(width), float(height), re.sub(r'<g id="[^"]*"', "<g", body)


def _key(sketch: Sketch) -> Iterator[tuple[str, str]]:
    """Only the signs that this map uses."""
    looks = {box.look for box in sketch.boxes.values()} - {"stage"}
    for name, look in LOOKS.items():
        if name in looks:
            dashes = ' stroke-dasharray="3 2"' if look.dashed else ""
            paint = f'fill="{look.fill}" stroke="{look.line}"{dashes}'
            yield f'<rect y="-6" width="18" height="12" rx="3" {paint}/>', look.meaning

    kinds = {arrow.kind for arrow in sketch.arrows}
    for kind, colour in ARROW_COLOURS.items():
        if kind in kinds:
            sign = f'<path d="M0 0h12v-2.5l6 2.5-6 2.5V0" fill="{colour}" stroke="{colour}"/>'
            yield sign, ARROW_MEANINGS[kind]
