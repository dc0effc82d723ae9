"""Nest a file's lines by their indentation."""

import re
from dataclasses import dataclass, field

from gbdsl.diagnostics import Diagnostic, Line, Span, error

MOST_BLOCK_LEVELS = 100
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(slots=True)
class Entry:
    """A line that is neither blank nor a comment, with the lines indented under it."""

    line: Line
    indent: str
    after_blank: bool
    children: list["Entry"] = field(default_factory=list)
    # Its fault has been told already, so it is not parsed.
    faulty: bool = False

    @property
    def span(self) -> Span:
        return Span(self.line, len(self.indent), len(self.line.text.rstrip()))


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def outline(lines: list[Line], diagnostics: list[Diagnostic]) -> list[Entry]:
    top: list[Entry] = []
    # The blocks that are still open, outermost first, each with its indentation.
    blocks: list[tuple[str, list[Entry]]] = [("", top)]
    after_blank = False

    for line in lines:
        fault = None if line.text.isprintable() else _control_character(line)
        words = line.text.lstrip()
        if not words or words[0] in "#＃":
            line.comment = words.rstrip()
            after_blank = after_blank or not words
            diagnostics += [fault] if fault else []
            continue

        indent = line.text[: len(line.text) - len(words)]
        if indent.strip(" \t"):
            indent = re.sub(r"[^\t]", " ", indent)
        entry = Entry(line, indent, after_blank)
        after_blank = False

        misplaced = _place(entry, blocks)
        if fault := fault or misplaced:
            entry.faulty = True
            diagnostics.append(fault)
        if len(blocks) > MOST_BLOCK_LEVELS + 1:
            message = f"Blocks are nested more than {MOST_BLOCK_LEVELS} deep here."
            hint = "Move the inner part to a stage or a rule of its own."
            diagnostics.append(error("limit", entry.span, message, hint))
            top[-1].faulty = True
            top[-1].children.clear()
            break
    return top


def _place(entry: Entry, blocks: list[tuple[str, list[Entry]]]) -> Diagnostic | None:
    indent = entry.indent
    current, siblings = blocks[-1]

    if indent == current:
        siblings.append(entry)
        return None
    if indent.startswith(current) and siblings:
        blocks.append((indent, siblings[-1].children))
    elif any(indent == open_indent for open_indent, _ in blocks):
        while blocks[-1][0] != indent:
            blocks.pop()
    else:
        siblings.append(entry)
        return _bad_indent(entry, current)

    blocks[-1][1].append(entry)
    return None


def _bad_indent(entry: Entry, above: str) -> Diagnostic:
    if not above:
        message = "This line is indented, but there is nothing above it to belong to."
        return error("syntax", entry.span, message, "Move it to the left margin.")
    if not above.startswith(entry.indent):
        message = "Tabs and spaces are mixed here, so I cannot tell which block this line is in."
        hint = "Indent it with the same characters as the lines above."
        return error("syntax", entry.span, message, hint)
    message = "This line does not line up with any block above it."
    hint = "Indent it exactly as far as the lines that it belongs with."
    return error("syntax", entry.span, message, hint)


def _control_character(line: Line) -> Diagnostic | None:
    found = CONTROL.search(line.text)
    if found is None:
        return None
    message = f"There is an invisible control character here (U+{ord(found[0]):04X})."
    return error("syntax", Span(line, *found.span()), message, "Delete it.", replacement="")
