"""Most lines of a gamebook are prose, or an option that only jumps. Read those without the tables.

A test holds that each gives just what the grammar would.
"""

import re

from gbdsl.diagnostics import Line, Span
from gbdsl.runtime.values import fold_stage
from gbdsl.syntax import nodes
from gbdsl.syntax.blocks import ProseLine
from gbdsl.syntax.line_parser import prose_pieces, text_in

PLAIN_OPTION = re.compile(r'("[^"\\]*") *(->) *([A-Za-z0-9_]+) *')


def common_line(line: Line, start: int, rule: str) -> list[ProseLine] | nodes.Option | None:
    """None if the line is of another kind. Raises GameError."""
    text = line.text
    if rule == "statement" and text[start] == ">":
        span = Span(line, start, len(text.rstrip()))
        return [ProseLine(span, prose_pieces(span))]

    if rule == "option" and (found := PLAIN_OPTION.fullmatch(text, start)):
        label = text_in(Span(line, start, found.end(1)))
        end = found.end(3)
        stage = nodes.Name(Span(line, found.start(3), end), fold_stage(found[3]), found[3])
        jump = nodes.GoTo(Span(line, found.start(2), end), stage)
        return nodes.Option(Span(line, start, end), None, None, label, False, None, None, (jump,))
    return None
