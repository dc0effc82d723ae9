"""Feed one line's tokens to Lark, deciding as we go which words are keywords."""

import threading
from collections.abc import Container
from contextlib import suppress
from functools import cache
from typing import Any, cast, get_args

from lark.exceptions import UnexpectedToken
from lark.lexer import LexerThread
from lark.parsers.lalr_interactive_parser import InteractiveParser
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.syntax import mistakes, nodes, tree
from gbdsl.syntax.build_expressions import Cursor
from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.texts import parts_of, pieces_of
from gbdsl.syntax.tokens import DICE_OF, DICE_WORD, RESERVED, Token, scan

MOST_EXPRESSION_LEVELS = 200
MOST_READINGS = 300
BY_KIND = {
    "number": "NUMBER",
    "decimal": "DECIMAL",
    "dice": "DICE",
    "seat": "SEAT",
    "prose": "PROSE",
}
# After these, a word that may be a keyword or a name is likelier to be the keyword.
BEFORE_KEYWORDS = frozenset([":", ";", "choose", "chooses", "change"])
EXPRESSIONS = frozenset(get_args(nodes.Expr))

# There is one builder, and it follows one line at a time.
_building = threading.RLock()


@cache
def _tables(rule: str) -> ParseConf[Any]:
    return grammar().parser.parse_interactive(start=rule).parser_state.parse_conf


class Reading:
    """One attempt to read a line."""

    def __init__(self, line: Line, rule: str) -> None:
        self.grammar = grammar()
        self.state: ParserState[Any] = ParserState(_tables(rule), cast(Any, None))
        self.cursor = Cursor(line, self.state.value_stack)

    def choices(self) -> Container[str]:
        """The terminals that the tables have an action for; LALR may still refuse some."""
        return self.state.parse_conf.states[self.state.position]

    def feed(self, token: Token) -> Any:
        cursor = self.cursor
        cursor.starts[len(cursor.stack)] = token.span.start
        with _building:
            self.grammar.builder.cursor = cursor
            result = self.state.feed_token(cast(Any, token), token.type == "$END")
        cursor.starts[len(cursor.stack) - 1] = token.span.start
        if token.kind != "block":
            cursor.end = token.span.end
        return result

    def feed_mark(self, terminal: str, value: object = None) -> Any:
        end = self.cursor.end
        return self.feed(Token("block", "", Span(self.cursor.line, end, end), terminal, value))

    def awaited_block(self) -> str | None:
        choices = self.choices()
        return next((terminal for terminal in self.grammar.blocks if terminal in choices), None)


def read_line(line: Line, tokens: list[Token], rule: str) -> tuple[Reading, Any]:
    """Gives the line's node, or None if the reading now awaits a block.

    Where a word could be a keyword or a name, the likelier is tried first, then the other.
    """
    _limit_brackets(tokens)
    flipped: list[int] = []
    furthest: list[str] | None = None

    for _ in range(MOST_READINGS):
        reading = Reading(line, rule)
        doubtful: list[int] = []
        index = 0
        try:
            for index, token in enumerate(tokens):
                options = _terminals(tokens, index, reading.choices())
                if len(options) > 1:
                    doubtful.append(index)
                token.type = options[-1] if index in flipped else options[0]
                token.value = _value(token)
                reading.feed(token)
            index = len(tokens)
            if tokens and tokens[-1].key == ":" and reading.awaited_block():
                return reading, None
            return reading, reading.feed_mark("$END")
        except UnexpectedToken:
            if furthest is None or index > len(furthest):
                furthest = [token.type for token in tokens[:index]]

        untried = [at for at in doubtful if at not in flipped]
        if not untried:
            break
        flipped = [at for at in flipped if at < untried[-1]] + [untried[-1]]

    taken = furthest or []
    raise GameError(mistakes.explain(tokens, len(taken), accepted(line, tokens, taken, rule), rule))


def accepted(line: Line, tokens: list[Token], taken: list[str], rule: str) -> set[str]:
    """The keywords, marks and terminals that could follow the first tokens, read as `taken`."""
    reading = _read_as(line, tokens, taken, rule)
    spelling = {name: word for word, name in reading.grammar.terminals.items()}
    no_lexer = LexerThread(cast(Any, None), None)
    parser = InteractiveParser(reading.grammar.parser, reading.state, no_lexer)
    return {spelling.get(name, name) for name in parser.accepts()}


def continuations(line: Line, tokens: list[Token], rule: str) -> set[str]:
    """What may follow the start of a line, by the reading with the most keywords. For an editor."""
    readings: list[list[str]] = [[]]
    for index in range(len(tokens)):
        longer = []
        for taken in readings[:4]:
            choices = _read_as(line, tokens, taken, rule).choices()
            for terminal in _terminals(tokens, index, choices):
                with suppress(UnexpectedToken, GameError):
                    _read_as(line, tokens, [*taken, terminal], rule)
                    longer.append([*taken, terminal])
        readings = sorted(longer, key=lambda taken: taken.count("NAME"))
    return accepted(line, tokens, readings[0], rule) if readings else set()


def _read_as(line: Line, tokens: list[Token], taken: list[str], rule: str) -> Reading:
    reading = Reading(line, rule)
    for token, terminal in zip(tokens, taken, strict=False):
        token.type = terminal
        token.value = _value(token)
        reading.feed(token)
    return reading


def _terminals(tokens: list[Token], index: int, choices: Container[str]) -> tuple[str, ...]:
    token = tokens[index]
    if token.kind == "text":
        return ("PATH" if "PATH" in choices else "TEXT",)
    if "LABEL" in choices and token.kind != "mark" and token.key.replace("_", "a").isalnum():
        return ("LABEL",)
    if token.kind in BY_KIND:
        return (BY_KIND[token.kind],)

    if token.kind == "word" and "d" in token.key:
        if "DICE" in choices and DICE_WORD.fullmatch(token.key):
            return ("DICE",) if token.key[0] != "d" else ("DICE", "NAME")
        bracket = token.span.source.text[token.span.end : token.span.end + 1] in ("(", "（")
        if "DICE_OF" in choices and bracket and DICE_OF.fullmatch(token.key):
            return ("DICE_OF",) if token.key != "d" else ("DICE_OF", "NAME")

    keyword = grammar().terminals.get(token.key, "UNKNOWN")
    if token.kind == "word" and "LABEL" in choices:
        return ("LABEL",)
    if token.kind == "mark" or token.key in RESERVED or token.key[0] in "0123456789":
        return (keyword,)
    if keyword not in choices:
        return ("NAME",)
    if "NAME" not in choices:
        return (keyword,)

    if index > 0 and tokens[index - 1].key not in BEFORE_KEYWORDS:
        return ("NAME", keyword)
    if index + 1 < len(tokens) and tokens[index + 1].key in ("=", "+=", "-=", "."):
        return ("NAME",)
    return (keyword, "NAME")


def _value(token: Token) -> object:
    line, start, end = token.span
    if token.type == "TEXT":
        pieces = pieces_of(Span(line, start + 1, end - 1), read_expression)
        return nodes.Text(token.span, parts_of(pieces))
    if token.type == "PATH":
        return token.text[1:-1]
    if token.type == "PROSE":
        return pieces_of(Span(line, end - len(token.text[1:].lstrip()), end), read_expression)
    return None


def read_expression(span: Span) -> nodes.Expr:
    tokens = scan(span.source, span.start, span.end)
    if not tokens:
        raise GameError(error("syntax", span, "A value is missing here.", "Write one, as in `d6`."))
    _, value = read_line(span.source, tokens, "shown")
    limit_depth(value, tokens)
    return cast(nodes.Expr, value)


def _limit_brackets(tokens: list[Token]) -> None:
    depth = 0
    for token in tokens if len(tokens) > MOST_EXPRESSION_LEVELS else ():
        depth += {"(": 1, ")": -1}.get(token.key, 0)
        if depth > MOST_EXPRESSION_LEVELS:
            raise _too_deep(token.span)


def limit_depth(read: object, tokens: list[Token]) -> None:
    """Later phases recurse over expressions, so their depth is bounded here."""
    if len(tokens) <= MOST_EXPRESSION_LEVELS:
        return
    line = tokens[0].span.source
    waiting = [(read, 0)]
    while waiting:
        held, depth = waiting.pop()
        if isinstance(held, list | tuple):
            waiting += [(each, depth) for each in held]
        elif isinstance(held, tree.Node):
            if depth > MOST_EXPRESSION_LEVELS:
                raise _too_deep(held.span)
            deeper = depth + (type(held) in EXPRESSIONS)
            waiting += [(each, deeper) for each in tree.children(held) if each.span.source is line]
        else:
            waiting += [
                (getattr(held, part), depth) for part in ("body", "cells") if hasattr(held, part)
            ]


def _too_deep(span: Span) -> GameError:
    message = f"This expression is more than {MOST_EXPRESSION_LEVELS} levels deep."
    return GameError(error("limit", span, message, "Work it out in steps, with `let`."))
