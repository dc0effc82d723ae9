"""Feed one line's tokens to the parser, deciding as we go which words are keywords."""

from collections.abc import Container
from typing import Any, cast, get_args

from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.syntax import mistakes, nodes, tree
from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.lalr import Reading, Refused, next_terminals
from gbdsl.syntax.lalr_tables import END
from gbdsl.syntax.texts import Piece, parts_of, pieces_of
from gbdsl.syntax.tokens import DICE_OF, DICE_WORD, RESERVED, Token, scan

MOST_EXPRESSION_LEVELS = 200
MOST_READINGS = 300
# How many readings of an unfinished line are followed side by side.
MOST_OPEN_READINGS = 4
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


def read_line(line: Line, tokens: list[Token], rule: str) -> tuple[Reading, Any]:
    """Gives the line's node, or None if the reading now awaits a block.

    Where a word could be a keyword or a name, the likelier is tried first, then the other.
    """
    if len(tokens) > MOST_EXPRESSION_LEVELS:
        _limit_brackets(tokens)
    # The places of the words that are taken in their less likely sense.
    flipped: list[int] = []
    # The terminals of the reading that got furthest: a mistake is explained from there.
    furthest: list[str] | None = None

    for _ in range(MOST_READINGS):
        reading = Reading(line, rule)
        actions, states = reading.actions, reading.states
        doubtful: list[int] = []
        index = 0
        try:
            for index, token in enumerate(tokens):
                options = _terminals(tokens, index, actions[states[-1]])
                token.type = options[0]
                if len(options) > 1:
                    doubtful.append(index)
                    token.type = options[1] if index in flipped else options[0]
                token.value = _value(token) if token.kind in ("text", "prose") else None
                reading.feed(token)
            index = len(tokens)
            if tokens and tokens[-1].key == ":" and reading.awaited_block():
                return reading, None
            return reading, reading.feed_mark(END)
        except Refused:
            if furthest is None or index > len(furthest):
                furthest = [token.type for token in tokens[:index]]

        # Backtrack: flip the last doubtful word, and unflip those after it.
        untried = [at for at in doubtful if at not in flipped]
        if not untried:
            break
        flipped = [at for at in flipped if at < untried[-1]] + [untried[-1]]

    taken = furthest or []
    raise GameError(mistakes.explain(tokens, len(taken), accepted(taken, rule), rule))


def accepted(taken: list[str], rule: str) -> set[str]:
    """The keywords, marks and terminals that could follow the terminals taken."""
    spelling = {name: word for word, name in grammar().terminals.items()}
    return {spelling.get(name, name) for name in next_terminals(rule, taken)}


def continuations(tokens: list[Token], rule: str) -> set[str]:
    """What may follow the start of a line, by the reading with the most keywords. For an editor."""
    readings: list[list[str]] = [[]]
    for index in range(len(tokens)):
        longer = []
        for taken in readings[:MOST_OPEN_READINGS]:
            choices = next_terminals(rule, taken)
            fitting = [each for each in _terminals(tokens, index, choices) if each in choices]
            longer += [[*taken, terminal] for terminal in fitting]
        readings = sorted(longer, key=lambda taken: taken.count("NAME"))
    for token, terminal in zip(tokens, readings[0] if readings else [], strict=False):
        token.type = terminal
    return accepted(readings[0], rule) if readings else set()


def _terminals(tokens: list[Token], index: int, choices: Container[str]) -> tuple[str, ...]:
    """The one or two terminals that a token may be here, the likelier first."""
    token = tokens[index]
    if token.kind == "text":
        return ("PATH" if "PATH" in choices else "TEXT",)
    if token.kind == "mark":
        return (grammar().terminals.get(token.key, "UNKNOWN"),)
    if "LABEL" in choices and (token.kind == "word" or token.key.isalnum()):
        return ("LABEL",)
    if token.kind in BY_KIND:
        return (BY_KIND[token.kind],)

    if "d" in token.key:
        if "DICE" in choices and DICE_WORD.fullmatch(token.key):
            return ("DICE",) if token.key[0] != "d" else ("DICE", "NAME")
        bracket = index + 1 < len(tokens) and tokens[index + 1].key == "("
        if "DICE_OF" in choices and bracket and DICE_OF.fullmatch(token.key):
            return ("DICE_OF",) if token.key != "d" else ("DICE_OF", "NAME")

    keyword = grammar().terminals.get(token.key, "UNKNOWN")
    if token.key in RESERVED or token.key[0] in "0123456789":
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
    if token.type == "TEXT":
        return text_in(token.span)
    return token.text[1:-1] if token.type == "PATH" else prose_pieces(token.span)


def text_in(quotes: Span) -> nodes.Text:
    line, start, end = quotes
    return nodes.Text(quotes, parts_of(pieces_of(Span(line, start + 1, end - 1), read_expression)))


def prose_pieces(prose: Span) -> list[Piece]:
    """The text of a line of prose, which starts with its `>`."""
    line, start, end = prose
    words = line.text[start + 1 : end].lstrip()
    return pieces_of(Span(line, end - len(words), end), read_expression)


def read_expression(span: Span) -> nodes.Expr:
    tokens = scan(span.source, span.start, span.end)
    if not tokens:
        raise GameError(error("syntax", span, "A value is missing here.", "Write one, as in `d6`."))
    _, value = read_line(span.source, tokens, "shown")
    limit_depth(value, tokens)
    return cast(nodes.Expr, value)


def _limit_brackets(tokens: list[Token]) -> None:
    depth = 0
    for token in tokens:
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
