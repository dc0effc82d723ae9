"""Join the lines of a block: prose into paragraphs, `elif` and `else` on to what they follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from gbdsl.diagnostics import Diagnostic, Span, error
from gbdsl.syntax import nodes
from gbdsl.syntax.texts import Piece, parts_of, space_between


@dataclass(frozen=True, slots=True)
class ProseLine:
    span: Span
    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class Else:
    span: Span
    body: nodes.Block


@dataclass(frozen=True, slots=True)
class Outcome:
    span: Span
    word: str
    body: nodes.Block


@dataclass(frozen=True, slots=True)
class RuleLine:
    """A `reads`, `outcomes` or `shows` line. Its rule takes it out of the block."""

    span: Span
    word: str
    value: object


Step = nodes.Statement | nodes.Branch | ProseLine | Else | RuleLine
# What a line holds, or None if it could not be read; and whether a blank line stands above it.
ReadLine = tuple[Step | list[Step] | None, bool]

TAKES_ELSE = (nodes.If, nodes.Chance, nodes.Attempt, nodes.TurnTo)


def join_statements(
    lines: list[ReadLine], diagnostics: list[Diagnostic], in_rule: bool = False
) -> nodes.Block:
    block: list[Any] = []
    elifs: list[nodes.Branch] = []
    after_fault = False

    for step in _with_paragraphs(lines):
        last = block[-1] if block else None
        if isinstance(step, nodes.Branch) and isinstance(last, nodes.If) and last.otherwise is None:
            elifs.append(step)
            continue
        if elifs and isinstance(last, nodes.If):
            last = block[-1] = replace(last, branches=(*last.branches, *elifs))
            elifs = []

        if isinstance(step, Else) and isinstance(last, TAKES_ELSE) and last.otherwise is None:
            block[-1] = replace(last, otherwise=step.body)
        elif isinstance(step, Else | nodes.Branch):
            if not after_fault:
                diagnostics.append(_stray(step))
        elif isinstance(step, RuleLine) and not in_rule:
            message = f"`{step.word}` says how a rule is printed, so it cannot stand here."
            hint = "Put it right under a `rule` line. If it is prose, start it with `>`."
            diagnostics.append(error("syntax", step.span, message, hint))
        else:
            after_fault = step is None
            block += [] if step is None else [step]
    return tuple(block)


def _with_paragraphs(
    lines: list[ReadLine],
) -> Iterator[nodes.Statement | nodes.Branch | Else | RuleLine | None]:
    """Ends with a None, as it does for a line that could not be read."""
    paragraph: list[ProseLine] = []
    for held, after_blank in [*lines, (None, True)]:
        for step in held if isinstance(held, list) else [held]:
            has_words = isinstance(step, ProseLine) and step.pieces != [""]
            if paragraph and (after_blank or not has_words):
                yield _paragraph(paragraph)
                paragraph = []
            if not isinstance(step, ProseLine):
                yield step
            elif has_words:
                paragraph.append(step)


def _paragraph(lines: list[ProseLine]) -> nodes.Prose:
    pieces = list(lines[0].pieces)
    for above, line in pairwise(lines):
        pieces += [space_between(above.pieces, line.pieces), *line.pieces]
    return nodes.Prose(lines[0].span, nodes.Text(lines[0].span, parts_of(pieces)))


def _stray(step: Else | nodes.Branch) -> Diagnostic:
    if isinstance(step, Else):
        message = "This `else` does not follow an `if`, a `chance`, a `try` or a `turn to`."
    else:
        message = "This `elif` does not follow an `if`."
    hint = "Put it right below the block that it belongs to, lined up with that block's first line."
    return error("syntax", step.span, message, hint)
