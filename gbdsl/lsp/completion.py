"""What may be typed at the cursor: the parser says which words fit, and the game which names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from gbdsl.check.model import Builtin
from gbdsl.diagnostics import GameError, Line, Span
from gbdsl.lsp.books import Book
from gbdsl.lsp.mentions import Mention, word_for
from gbdsl.lsp.places import lines_around
from gbdsl.sources.bundled import bundled_games, library
from gbdsl.syntax.forms import DECLARATION_FORMS, STATEMENT_FORMS
from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.line_parser import continuations, read_line
from gbdsl.syntax.tokens import LETTER, Token, scan

WORD = re.compile(f"{LETTER}*")
OPEN_BRACE = re.compile(r"(?<!\\)\{(?:\s*if\s)?([^{}:|]*)$", re.IGNORECASE)

ON_A_SHEET = {
    "stat",
    "bar",
    "flag",
    "item",
    "codeword",
    "role",
    "value",
    "bands",
    "contest",
    "hand",
}
IN_EXPRESSIONS = ON_A_SHEET | {"option", "named value", "grid", "monster", "group", "rule", "local"}
ITEMS = {"item", "codeword", "group", "hand", "local"}
MEMBERS = {"item", "codeword", "flag", "monster"}
ROUTINES = {"menu", "table", "stage", "rule"}
# The kinds of name that can follow each keyword, where that is not any value.
KINDS_AFTER = {
    **dict.fromkeys(["gain", "drop", "give", "take", "has"], ITEMS),
    **dict.fromkeys(["win", "lose", "end", "wins", "loses", "ending"], {"ending"}),
    **dict.fromkeys(
        ["->", "visited", "start", "reachable", "visit", "section", "between", "among"], {"stage"}
    ),
    **dict.fromkeys(["let", "!", "@", "remove", "change", "was", "each"], set[str]()),
    "do": {"rule"},
    "shuffle": {"deck"},
    "during": ROUTINES,
    "shows": {"local"},
    "guard": {"stat", "bar"},
    "on": {"table", "stat"},
    "reset": {"monster", "contest"},
    "against": {"named value"},
    ".": ON_A_SHEET,
}
# The kinds of name that can follow `from`, `with` and the like, by the line's first keyword.
KINDS_IN_LINE = {
    ("draw", "from"): {"deck"},
    ("choose", "from"): {"menu"},
    ("chooses", "from"): {"menu"},
    ("drop", "from"): {"group", "local"},
    ("hand", "from"): {"group"},
    ("hand", "="): {"item"},
    ("each", "in"): {"group", "local"},
    ("guard", "with"): {"rule"},
    ("stage", "and"): {"stage"},
    ("turn", ","): {"stage"},
    ("anytime", ","): ROUTINES,
    **dict.fromkeys([("group", ":"), ("group", ",")], MEMBERS),
    **dict.fromkeys([("continues", ":"), ("continues", ",")], ON_A_SHEET | {"group"}),
}
KINDS_AT_START = {
    "statement": {"stat", "bar", "flag", "item", "role", "contest", "monster", "hand", "local"},
    "names": MEMBERS | ON_A_SHEET,
    "row": {"named value"},
    "grid_row": {"named value"},
}
BEFORE_OLD_NAMES = ("override", "remove", "change", "before", "after")
DECLARED_KINDS = IN_EXPRESSIONS - {"named value", "local"} | ROUTINES | {"deck", "anytime"}


@dataclass(frozen=True)
class Suggestion:
    text: str
    # "keyword", or the author's word for the thing: "stage", "item".
    kind: str
    detail: str = ""


def word_at(cursor: Span) -> Span:
    """The part of a word that has been typed before the cursor."""
    backwards = WORD.match(cursor.source.text[: cursor.start][::-1])
    return Span(cursor.source, cursor.start - (backwards.end() if backwards else 0), cursor.start)


def suggestions(book: Book, cursor: Span) -> list[Suggestion]:
    heads = lines_around(cursor.source, book.parsed[book.path_of(cursor)].lines)
    typed = cursor.source.text[: word_at(cursor).start]
    rule = _rule_below(heads)

    tokens = _code_tokens(typed)
    if tokens is None and (brace := OPEN_BRACE.search(typed)):
        rule, tokens = "shown", _code_tokens(brace[1])
    if tokens is None:
        return []

    fitting = continuations(tokens, rule)
    found = list(_keywords(fitting, tokens, rule))
    if fitting & {"NAME", "LABEL"}:
        found += _names(book, cursor, heads, tokens, rule)
    return list({each.text: each for each in found}.values())


def _code_tokens(typed: str) -> list[Token] | None:
    """None if the cursor is in prose, in quotes or in a comment."""
    line = Line("", 1, typed)
    try:
        tokens = scan(line)
    except GameError:
        return None
    return None if line.comment or (tokens and tokens[-1].kind == "prose") else tokens


def _rule_below(heads: list[Line]) -> str:
    rule = "declaration"
    for head in heads:
        line, above, rule = Line("", 1, head.text), rule, "statement"
        with suppress(GameError):
            reading, read = read_line(line, scan(line), above)
            if read is None:
                rule = grammar().blocks[reading.awaited_block() or "STATEMENT_LINES"]
    return rule


def _keywords(fitting: set[str], tokens: list[Token], rule: str) -> Iterator[Suggestion]:
    forms = DECLARATION_FORMS if rule == "declaration" else STATEMENT_FORMS
    starts = not tokens or tokens[-1].key in (":", ";", "override")
    for word in sorted(fitting):
        if word.isalpha() and word.islower():
            yield Suggestion(word, "keyword", forms.get(word, "") if starts else "")


def _names(
    book: Book, cursor: Span, heads: list[Line], tokens: list[Token], rule: str
) -> Iterator[Suggestion]:
    words = [token.key if token.type not in ("NAME", "LABEL") else "" for token in tokens]
    if words in (["include"], ["extends"], ["continues"]):
        bundled = library() if words == ["include"] else bundled_games()
        yield from (Suggestion(name, "file") for name in bundled)
    elif words in (["remove"], ["change"]) and rule == "declaration":
        kinds = DECLARED_KINDS if words == ["remove"] else ROUTINES | {"anytime"}
        yield from (Suggestion(kind, "keyword") for kind in sorted(kinds))
    elif words == ["stage"]:
        yield from _unwritten_stages(book)
    else:
        kinds = _kinds(tokens, words, rule)
        home = heads[0] if heads else cursor.source
        for each in book.mentions:
            if each.declares and word_for(each) in kinds and _in_sight(each, home, cursor):
                yield Suggestion(each.span.text, word_for(each), _detail(each))
        if kinds == IN_EXPRESSIONS:
            builtins = (each for each in Builtin if each is not Builtin.EVERYTHING)
            yield from (Suggestion(each.value, "keyword") for each in builtins)
        elif words[-1:] == ["drop"]:
            yield Suggestion(Builtin.EVERYTHING.value, "keyword")


def _kinds(tokens: list[Token], words: list[str], rule: str) -> set[str]:
    if rule == "declaration" and tokens and tokens[-1].key in DECLARED_KINDS and len(words) <= 3:
        # After `override stat` comes a name that exists, but after `stat` a new one.
        return {tokens[-1].key} if words[0] in BEFORE_OLD_NAMES else set()
    if rule == "shown" and not words:
        return IN_EXPRESSIONS
    for word in words:
        if (word, words[-1]) in KINDS_IN_LINE:
            return KINDS_IN_LINE[word, words[-1]]
    if not words or words[-1] in (":", ";"):
        return KINDS_AT_START.get("statement" if words else rule, set())
    if tokens[-1].kind in ("number", "dice") or words[-1] == ")":
        return ITEMS
    return KINDS_AFTER.get(words[-1], IN_EXPRESSIONS)


def _in_sight(mention: Mention, home: Line, cursor: Span) -> bool:
    if mention.span.source is cursor.source and mention.span.end >= cursor.start:
        return False
    local_to = mention.identity.home
    return local_to is None or (local_to is home and mention.span.line <= cursor.line)


def _detail(mention: Mention) -> str:
    label = None if mention.identity.home else getattr(mention.holder, "label", None)
    return f"{word_for(mention)}: {label.plain}" if label else word_for(mention)


def _unwritten_stages(book: Book) -> list[Suggestion]:
    stages = [each for each in book.mentions if each.identity.space == "stage"]
    written = {each.identity for each in stages if each.declares}
    return [
        Suggestion(each.span.text, "stage", "not written yet")
        for each in stages
        if each.identity not in written
    ]
