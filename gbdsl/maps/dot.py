"""A map in Graphviz's DOT language."""

from collections.abc import Iterable

from gbdsl.maps.captions import printable
from gbdsl.maps.sketch import ARROW_COLOURS, LOOKS, Arrow, Box, Sketch

PREAMBLE = """\
  graph [fontname="Helvetica-Bold", labeljust=l, pad=0.25, nodesep=0.25, ranksep=0.4];
  node [fontname="Helvetica-Bold", fontsize=13, shape=box, height=0.4];
  edge [fontname="Helvetica", fontsize=10, arrowsize=0.7];"""


def as_dot(sketch: Sketch, layout: str = "") -> str:
    """`layout` holds further attributes of the graph."""
    lines = ["digraph stages {", "  // Made by gbdsl", PREAMBLE]
    if layout:
        lines.append(f"  graph [{layout}];")
    lines += [f"  {_box(box)}" for box in sketch.boxes.values()]

    members: dict[str | None, list[str]] = {}
    for box in sketch.boxes.values():
        members.setdefault(box.chapter, []).append(_quoted([box.key]))
    for number, (file, heading) in enumerate(sketch.chapters.items()):
        lines += [
            f"  subgraph cluster_{number} {{",
            f'    graph [label={_quoted([heading])}, fontsize=24, fontcolor="#64748b",',
            '      style="filled,rounded", fillcolor="#f8fafc", color="#cbd5e1", margin=16];',
            *(f"    {key};" for key in members[file]),
            "  }",
        ]

    lines += [f"  {_arrow(arrow)}" for arrow in sketch.arrows]
    for above, below in _struts(sketch):
        lines.append(f"  {_quoted([above])} -> {_quoted([below])} [style=invis, minlen=2];")
    return "\n".join([*lines, "}", ""])


def _struts(sketch: Sketch) -> list[tuple[str, str]]:
    """Unseen arrows that set a chapter below the one before it, where no arrow leads back."""
    order: dict[str | None, int] = {}
    for box in sketch.boxes.values():
        order.setdefault(box.chapter, len(order))

    doors: dict[str | None, str] = {}
    returned_to, leading_on = set(), set()
    for arrow in sketch.arrows:
        source, target = (sketch.boxes[key].chapter for key in (arrow.source, arrow.target))
        if source == target:
            leading_on.add(arrow.source)
        elif source is not None and target is not None:
            if order[target] > order[source]:
                doors.setdefault(source, arrow.target)
            else:
                returned_to.add(target)

    return [
        (box.key, doors[box.chapter])
        for box in sketch.boxes.values()
        if box.chapter in doors and box.chapter not in returned_to and box.key not in leading_on
    ]


def _box(box: Box) -> str:
    look = LOOKS[box.look]
    label = _quoted([*box.lines, box.note] if box.note else box.lines)
    # Graphviz reckons bold letters too narrow.
    margin = 0.12 + 0.008 * max(map(len, box.lines), default=0)
    shape = "shape=octagon, margin=0.02, " if box.is_ending else f'margin="{margin:.2f},0.06", '
    style = "filled" + ("" if box.is_ending else ",rounded") + (",dashed" if look.dashed else "")
    return (
        f'{_quoted([box.key])} [label={label}, {shape}style="{style}", '
        f'fillcolor="{look.fill}", color="{look.line}", fontcolor="{look.ink}"'
        f"{', class=noted' if box.note else ''}];"
    )


def _arrow(arrow: Arrow) -> str:
    colour = ARROW_COLOURS[arrow.kind]
    # The spaces keep the words clear of the lines, and `\l` sets them flush left.
    words = "".join(f"  {_escaped(line)} \\l" for line in arrow.lines)
    label = f'label="{words}", fontcolor="{colour}", ' if words else ""
    heads = ", dir=both" if arrow.kind == "visit" else ""
    ends = f"{_quoted([arrow.source])} -> {_quoted([arrow.target])}"
    return f'{ends} [{label}color="{colour}"{heads}];'


def _quoted(lines: Iterable[str]) -> str:
    return '"' + "\\n".join(map(_escaped, lines)) + '"'


def _escaped(text: str) -> str:
    """Graphviz reads both backslashes and entities."""
    return printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
