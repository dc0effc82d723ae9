"""The forms inside prose and quotes: `{values}`, `{if …}`, emphasis and escapes."""

import re
import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.syntax import nodes
from gbdsl.syntax.tokens import QUOTES

MOST_TEXT_LEVELS = 20
# Each branch starts with one fixed character, which lets `re` skip quickly over the rest.
MARK = re.compile(rf"\\[{re.escape(string.punctuation)}{QUOTES}]|\*\**|\{{|\}}|\||｜")
HEAD = re.compile(
    r"\{\s*(?:(?P<one_of>one\s+of\s*)|(?P<if>if\b)?(?P<value>[^:：{}]*))[:：]", re.IGNORECASE
)
# Thai, Lao, Myanmar and Khmer; then Chinese and Japanese, with their punctuation. Not Korean.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff"
    "\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff]"
)


@dataclass(frozen=True, slots=True)
class Stars:
    """A run of stars that may turn out to be emphasis, once its paragraph is whole."""

    span: Span


Piece = nodes.TextPart | Stars
ReadExpression = Callable[[Span], nodes.Expr]


def pieces_of(span: Span, read: ReadExpression) -> list[Piece]:
    line, start, end = span
    return _read(line, start, end, read, 0, "")[0]


def space_between(above: list[Piece], below: list[Piece]) -> str:
    """What joins two lines of a paragraph. Some scripts put no spaces between their words."""
    edges = _edge(above[::-1], -1), _edge(below, 0)
    if edges[0].isascii() and edges[1].isascii():
        return " "
    unspaced = [bool(re.match(UNSPACED, edge)) for edge in edges]
    beside_mark = any(unicodedata.category(edge)[0] == "P" for edge in edges)
    return "" if all(unspaced) or (any(unspaced) and beside_mark) else " "


def _edge(pieces: list[Piece], at: int) -> str:
    """The outermost character of a line, looking past its stars and braces."""
    for piece in pieces:
        if isinstance(piece, str) and piece:
            return piece[at]
    return " "


def _read(
    line: Line, start: int, end: int, read: ReadExpression, level: int, stops: str
) -> tuple[list[Piece], int]:
    """Gives the pieces up to the first mark that is in `stops`, and where that mark is."""
    pieces: list[Piece] = []
    while mark := MARK.search(line.text, start, end):
        pieces.append(line.text[start : mark.start()])
        start = mark.end()
        if mark[0] == "{":
            part, start = _braces(Span(line, mark.start(), end), read, level)
            pieces.append(part)
        elif mark[0][0] == "*":
            pieces.append(Stars(Span(line, *mark.span())))
        elif mark[0] in stops:
            return pieces, mark.start()
        else:
            pieces.append(mark[0][-1])
    pieces.append(line.text[start:end])
    return pieces, end


def _braces(rest: Span, read: ReadExpression, level: int) -> tuple[nodes.TextPart, int]:
    line, start, end = rest
    brace = Span(line, start, start + 1)

    head = HEAD.match(line.text, start, end)
    if head is None:
        close = line.text.find("}", start, end)
        if close < 0 or not line.text[start + 1 : close].strip():
            message = "A `{` starts a value to show, such as `{gold}`, but none is closed here."
            hint = "To print a brace, write `\\{`."
            raise GameError(error("syntax", brace, message, hint, replacement="\\{"))
        value = read(Span(line, start + 1, close))
        return nodes.Shown(Span(line, start, close + 1), value), close + 1

    if level >= MOST_TEXT_LEVELS:
        message = f"Conditions are nested more than {MOST_TEXT_LEVELS} deep in this text."
        raise GameError(error("limit", brace, message, "Use `if` statements around the prose."))
    tested = None if head["one_of"] else read(Span(line, *head.span("value")))
    texts, close = _alternatives(Span(line, head.end() - 1, end), read, level + 1)
    span = Span(line, start, close + 1)

    if head["if"] and tested:
        if 1 <= len(texts) <= 2:
            otherwise = texts[1].parts if len(texts) == 2 else ()
            return nodes.TextIf(span, tested, texts[0].parts, otherwise), close + 1
        message = "This `{if` needs a closing `}` on the same line."
        hint = "Write it like `{if has rope: You climb. | You wait.}`."
    elif tested:
        if len(texts) == 2:
            return nodes.Counted(span, tested, *texts), close + 1
        message = "After a number and a colon come the words for one, a `|`, and those for many."
        hint = (
            "Write it like `{coins: coin | coins}`, or `{one of: Rain. | Sun.}` for a random text."
        )
    else:
        if len(texts) >= 2:
            return nodes.OneOf(span, tuple(texts)), close + 1
        message = "This `{one of` needs two or more texts, and a closing `}` on the same line."
        hint = "Write it like `{one of: A gull laughs. | A cart rattles by.}`."
    raise GameError(error("syntax", brace, message, hint))


def _alternatives(rest: Span, read: ReadExpression, level: int) -> tuple[list[nodes.Text], int]:
    """The texts from a colon to its `}`, and where that is. There are none if it is missing."""
    line, at, end = rest
    # A full-width bar is just text, unless the colon is full-width too.
    stops = "|}" if line.text[at] == ":" else "|｜}"
    texts = []
    while at < end and line.text[at] != "}":
        pieces, close = _read(line, at + 1, end, read, level, stops)
        texts.append(nodes.Text(Span(line, at + 1, close), _trimmed(pieces)))
        at = close
    return texts if at < end else [], at


def _trimmed(pieces: list[Piece]) -> tuple[nodes.TextPart, ...]:
    if pieces and isinstance(pieces[0], str):
        pieces[0] = pieces[0].lstrip()
    if pieces and isinstance(pieces[-1], str):
        pieces[-1] = pieces[-1].rstrip()
    return parts_of(pieces)


def parts_of(pieces: list[Piece]) -> tuple[nodes.TextPart, ...]:
    """Pair the stars. Those with no partner stay stars."""
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return (unicodedata.normalize("NFC", pieces[0]),) if pieces[0] else ()
    if Stars not in map(type, pieces):
        return _joined(cast(list[nodes.TextPart], [piece for piece in pieces if piece != ""]))
    pieces = [piece for piece in pieces if piece != ""]
    done: list[nodes.TextPart] = []
    # For one star and for two: where in `done` the open emphasis starts.
    opened: dict[int, int] = {}

    for index, piece in enumerate(pieces):
        if not isinstance(piece, Stars):
            done.append(piece)
            continue
        stars = len(piece.span.text)
        if stars <= 3 and index > 0 and not _is_space(pieces[index - 1], -1):
            for width in reversed(list(opened)):
                if stars in (width, 3) and opened[width] < len(done) - 1:
                    first = opened[width]
                    done[first:] = [
                        nodes.Emphasis(piece.span, width == 2, _joined(done[first + 1 :]))
                    ]
                    opened = {other: at for other, at in opened.items() if at < first}
                    stars -= width
        if stars <= 3 and index + 1 < len(pieces) and not _is_space(pieces[index + 1], 0):
            for width in (2, 1):
                if stars in (width, 3) and width not in opened:
                    opened[width] = len(done)
                    done.append("*" * width)
                    stars -= width
        if stars:
            done.append("*" * stars)
    return _joined(done)


def _is_space(piece: Piece, at: int) -> bool:
    return isinstance(piece, str) and piece[at].isspace()


def _joined(parts: list[nodes.TextPart]) -> tuple[nodes.TextPart, ...]:
    joined: list[nodes.TextPart] = []
    words: list[str] = []
    for part in [*parts, None]:
        if isinstance(part, str):
            words.append(part)
            continue
        if words:
            joined.append(unicodedata.normalize("NFC", "".join(words)))
            words = []
        if part is not None:
            joined.append(part)
    return tuple(joined)
