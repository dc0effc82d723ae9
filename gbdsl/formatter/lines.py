"""Lay out a file's lines: their indentation, their comments and the blank lines between them."""

from collections.abc import Iterator
from dataclasses import dataclass

from gbdsl.diagnostics import Line
from gbdsl.formatter.columns import aligned, has_columns
from gbdsl.formatter.spacing import spelled
from gbdsl.syntax.layout import Entry, outline
from gbdsl.syntax.tokens import Token

INDENT = "  "


@dataclass(slots=True)
class Output:
    """One line of the result. A comment on a line of its own has no `entry`."""

    depth: int
    text: str
    entry: Entry | None = None
    after_blank: bool = False


def laid_out(lines: list[Line], tokens: dict[int, list[Token]]) -> list[str]:
    code = {
        output.entry.line.number: output
        for output in _code(outline(lines, []), 0, tokens)
        if output.entry
    }
    outputs = _with_comments(lines, code)
    _space_blocks(outputs)

    result = []
    for output in outputs:
        if output.after_blank:
            result.append("")
        result.append(INDENT * output.depth + output.text)
    return result


def _code(
    entries: list[Entry], depth: int, tokens: dict[int, list[Token]], in_columns: bool = False
) -> Iterator[Output]:
    rows = [tokens[entry.line.number] for entry in entries]
    texts = aligned(rows) if in_columns else ["".join(spelled(row)) for row in rows]
    for entry, row, text in zip(entries, rows, texts, strict=True):
        comment = entry.line.comment
        yield Output(depth, f"{text}  {comment}" if comment else text, entry)
        if entry.children:
            yield from _code(entry.children, depth + 1, tokens, depth == 0 and has_columns(row))


def _with_comments(lines: list[Line], code: dict[int, Output]) -> list[Output]:
    outputs: list[Output] = []
    comments: list[Output] = []
    # How far each block that is still open was indented, outermost first.
    open_blocks = [0]
    after_blank = False

    for line in lines:
        if not line.text.strip():
            after_blank = True
            continue
        indent = len(line.text) - len(line.text.lstrip())
        if output := code.get(line.number):
            # A comment belongs to the line below, unless it is indented into a block that ends.
            for comment in comments:
                comment.depth = max(comment.depth, output.depth)
            comments = []
            open_blocks[output.depth :] = [indent]
        else:
            output = Output(sum(each <= indent for each in open_blocks) - 1, line.comment)
            comments.append(output)
        output.after_blank, after_blank = after_blank, False
        outputs.append(output)
    return outputs


def _space_blocks(outputs: list[Output]) -> None:
    """One blank line stands around each top-level block, and none right below a colon."""
    for at, output in enumerate(outputs):
        above = outputs[at - 1] if at else None
        if above and above.entry and above.entry.children:
            output.after_blank = False
        elif above and above.depth > 0 and output.depth == 0:
            output.after_blank = True

        if output.depth == 0 and output.entry and output.entry.children:
            first = at
            while first and not outputs[first].after_blank and not outputs[first - 1].entry:
                first -= 1
            outputs[first].after_blank = True

    if outputs:
        outputs[0].after_blank = False
