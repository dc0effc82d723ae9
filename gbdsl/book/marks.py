"""A line of the book: a string in which control characters mark emphasis and links.

No source file may hold a control character, so an author's text is never taken for a mark.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

EM_ON, EM_OFF, STRONG_ON, STRONG_OFF = "\x01", "\x02", "\x03", "\x04"
LINK_ON, LINK_TEXT, LINK_OFF = "\x05", "\x06", "\x07"

MARK = re.compile("([\x01-\x04\x07]|\x05[^\x06]*\x06)")
LEADING_MARKS = re.compile("(?:[\x01\x03\\[]|\x05[^\x06]*\x06)*")
NUMBER_AND_SPACE = re.compile("(\x05section-[^\x06]*\x06[^ \x07]*) ")
# What XML forbids, and what would break a line in two.
UNPRINTABLE = re.compile("[\x00\x08-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    """A stretch of text that is all set alike. `link` is an anchor, or empty."""

    text: str
    em: bool = False
    strong: bool = False
    link: str = ""


def em(text: str) -> str:
    return f"{EM_ON}{text}{EM_OFF}"


def strong(text: str) -> str:
    return f"{STRONG_ON}{text}{STRONG_OFF}"


def link(anchor: str, text: str) -> str:
    return f"{LINK_ON}{anchor}{LINK_TEXT}{text}{LINK_OFF}"


def plain(line: str) -> str:
    return UNPRINTABLE.sub(" ", MARK.sub("", line))


def capitalised(line: str) -> str:
    return _with_first_letter(line, str.title)


def lowered(line: str) -> str:
    return _with_first_letter(line, str.lower)


def _with_first_letter(line: str, change: Callable[[str], str]) -> str:
    marks = LEADING_MARKS.match(line)
    first = marks.end() if marks else 0
    return line[:first] + change(line[first : first + 1]) + line[first + 1 :]


def with_numbers_kept(line: str) -> str:
    """With no line break between a section's number and its title."""
    return NUMBER_AND_SPACE.sub("\\1\u00a0", line)


def runs(line: str) -> list[Run]:
    found = []
    italic = False
    bold = 0
    links = [""]
    for position, piece in enumerate(MARK.split(line)):
        if position % 2 == 0:
            if piece:
                found.append(Run(UNPRINTABLE.sub(" ", piece), italic, bold > 0, links[-1]))
        elif piece in (EM_ON, EM_OFF):
            # Emphasis within emphasis is set upright.
            italic = not italic
        elif piece in (STRONG_ON, STRONG_OFF):
            bold += 1 if piece == STRONG_ON else -1
        elif piece == LINK_OFF:
            links.pop()
        else:
            links.append(piece[1:-1])
    return found
