"""Cut one line into words, numbers, dice, texts and marks."""

import re
import string
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.dice.die import DIE_NOTATION
from gbdsl.runtime.values import fold

RESERVED = frozenset(
    ["and", "or", "not", "in", "if", "has", "visited", "true", "false", "you", "foe"]
)

DIGITS = "0123456789０１２３４５６７８９"
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"
QUOTES = '"\u201c\u201d\u201e'
PLAIN_MARKS = str.maketrans({**dict.fromkeys(DASHES, "-"), "\u2192": "->"})
# Chinese and Japanese keyboards type these. The wide `_` is a letter, and stays one.
FULL_WIDTH = str.maketrans(
    {chr(ord(mark) + 0xFEE0): mark for mark in string.punctuation if mark != "_"}
    | {"、": ",", "。": "."}
)

# `\w` leaves out combining marks, which many scripts need in every word.
LETTER = rf"(?:\w|[^\x00-\x7f\s{DASHES}{QUOTES}\u2192])"
DASH = f"[-{DASHES}]"
TOKEN = re.compile(
    rf"""\s*(?:
        (?P<dice>[0-9]*d(?:[0-9]+|%|\[[^\]]*\]|(?<=[0-9]d)f)
            (?:r[or]?[0-9]+)?(?:!(?!=)[0-9]*)?(?:[kd][hl]?[0-9]*)?(?:s[0-9]+)?(?!{LETTER}))
      | (?P<decimal>[0-9]+\.[0-9]+)
      | (?P<word>{LETTER}+)
      | (?P<text>[{QUOTES}])
      | (?P<comment>\#)
      | (?P<mark>{DASH}[>=]|[+=!<>]=|\.\.|=[<>]|<>|&&|\|\||\S)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
PLAIN_TEXT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|＂[^＂\\]*(?:\\.[^＂\\]*)*＂')
# Only these dice are reserved. Other words that are shaped like dice may be declared as names.
RESERVED_DICE = re.compile(r"[0-9]*d(?:[0-9]+|f)(?:k[hl][0-9]+)?(?:s[0-9]+)?|.*[%!\[].*")
DICE_WORD = re.compile(rf"[0-9]*(?!df){DIE_NOTATION.pattern}|[0-9]+df.*")
DICE_OF = re.compile(r"[0-9]*d")

TokenKind = Literal["word", "number", "decimal", "dice", "seat", "text", "prose", "mark", "block"]
SEATS = frozenset(f"p{number}" for number in range(1, 9))


@dataclass(slots=True)
class Token:
    kind: TokenKind
    # A word folded, or a mark in its plain form.
    key: str
    span: Span
    # The grammar's terminal that the parser took it for, and what it then stands for.
    type: str = ""
    value: Any = None

    @property
    def text(self) -> str:
        return self.span.text


def scan(line: Line, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of a whole line, or of the part between a text's braces."""
    text = line.text if line.text.isascii() else line.text.translate(FULL_WIDTH)
    whole = end is None
    end = len(text.rstrip()) if end is None else end
    tokens: list[Token] = []

    while start < end and (found := TOKEN.match(text, start, end)):
        group = found.lastgroup or ""
        first, start = found.span(group)
        if group == "comment" and whole:
            line.comment = line.text[first:end]
            break
        if group == "text":
            start = _closing_quote(line, first, end)
            tokens.append(Token("text", '"', Span(line, first, start)))
        elif text[first] == ">" and whole and (not tokens or tokens[-1].key in (":", ";")):
            tokens.append(Token("prose", "> ", Span(line, first, end)))
            break
        else:
            tokens.append(_token(group, found[group], Span(line, first, start)))
    return tokens


def declaring_word(tokens: list[Token]) -> str:
    """The first word of a line at the left margin, past any `override`."""
    return tokens[1].key if tokens[0].key == "override" else tokens[0].key


def _token(group: str, written: str, span: Span) -> Token:
    if group == "dice":
        key = written.lower().translate(PLAIN_MARKS)
        return Token("dice" if RESERVED_DICE.fullmatch(key) else "word", key, span)
    if group == "decimal":
        return Token("decimal", written, span)
    if group != "word":
        return Token("mark", written.translate(PLAIN_MARKS), span)

    if not written.isascii():
        _check_letters(span)
    key = fold(written)
    if not key.strip(DIGITS):
        return Token("number", key, span)
    return Token("seat" if key in SEATS else "word", key, span)


def _check_letters(span: Span) -> None:
    for column, letter in enumerate(span.text, span.start):
        # Persian and the Indic scripts need the two joiners within words.
        if f"a{letter}".isidentifier() or letter in "\u200c\u200d":
            continue
        name = unicodedata.name(letter, f"U+{ord(letter):04X}").lower()
        plain = {"×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!=", "…": ".."}
        fix = plain.get(letter, '"' if letter in "‘’«»" else None)
        hint = f"Type `{fix}` in its place." if fix else "Delete it, or move it into the prose."
        message = f"The character `{letter}` ({name}) can only stand in prose or in quotes."
        place = Span(span.source, column, column + 1)
        raise GameError(error("syntax", place, message, hint, replacement=fix))


def _closing_quote(line: Line, start: int, end: int) -> int:
    text = line.text
    if found := PLAIN_TEXT.match(text, start, end):
        return found.end()

    # Curly quotes may nest; a word processor may also have curled only one of the two.
    opening = text[start]
    depth = 0
    fallback = None
    for mark in re.compile(rf"\\.|[{QUOTES}]").finditer(text, start + 1, end):
        if mark[0] == opening == "\u201c":
            depth += 1
        elif mark[0] == "\u201d" or (mark[0] == "\u201c" and opening == "\u201e"):
            if depth == 0:
                return mark.end()
            depth -= 1
        if len(mark[0]) == 1:
            fallback = mark.end()
    if fallback is not None:
        return fallback

    message = "This text has no closing quote."
    hint = 'End it with `"` on the same line. For long text, use prose lines that start with `>`.'
    raise GameError(error("syntax", Span(line, start, end), message, hint))
