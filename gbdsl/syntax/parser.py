"""Parse a whole file. A line with a mistake is reported and left out; the rest is kept."""

import re
from dataclasses import dataclass, field
from typing import Any

from gbdsl.diagnostics import Diagnostic, GameError, Line, Span, error
from gbdsl.runtime.values import fold_stage
from gbdsl.syntax import mistakes, nodes
from gbdsl.syntax.blocks import join_statements
from gbdsl.syntax.common_lines import common_line
from gbdsl.syntax.declarations import TopLevel
from gbdsl.syntax.dice_words import with_dice
from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.lalr import Reading
from gbdsl.syntax.lalr_tables import END
from gbdsl.syntax.layout import Entry, outline, split_lines
from gbdsl.syntax.line_parser import accepted, limit_depth, read_expression, read_line
from gbdsl.syntax.tokens import LETTER, Token, declaring_word, scan

MOST_MISTAKES = 100
# Without one of their lines, these blocks would only draw false complaints.
WHOLE_LISTS = ("band", "grid_row", "names", "named_values", "monster_stats", "answer")


@dataclass
class Parsed:
    lines: list[Line] = field(default_factory=list)
    declarations: list[TopLevel] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # The words of the lines that were left out. They may have declared any of them.
    unread_words: set[str] = field(default_factory=set)
    # Whether there were so many mistakes that the rest was not read.
    gave_up: bool = False


@dataclass
class ParseCache:
    """Lets an editor parse again only the top-level blocks that changed.

    A block that is used again has its lines renumbered, in earlier results too.
    """

    blocks: dict[str, dict[tuple[str, ...], Parsed]] = field(default_factory=dict)


def parse(text: str, file: str, cache: ParseCache | None = None) -> Parsed:
    earlier = cache.blocks.get(file, {}) if cache else {}
    current = {}
    whole = Parsed()

    for texts in _top_level_blocks(split_lines(text)):
        first = len(whole.lines) + 1
        if block := earlier.pop(texts, None):
            for number, line in enumerate(block.lines, first):
                line.number = number
        else:
            lines = [Line(file, number, each) for number, each in enumerate(texts, first)]
            block = _BlockParser(lines, MOST_MISTAKES - len(whole.diagnostics)).parse()
        if not block.diagnostics:
            current[texts] = block

        whole.lines += block.lines
        whole.declarations += block.declarations
        whole.diagnostics += block.diagnostics
        whole.unread_words |= block.unread_words

    whole.gave_up = len(whole.diagnostics) >= MOST_MISTAKES
    del whole.diagnostics[MOST_MISTAKES:]
    if cache:
        cache.blocks[file] = current
    return whole


def parse_expression(text: str, file: str = "<expression>") -> nodes.Expr:
    """Raises GameError."""
    return with_dice(read_expression(Span(Line(file, 1, text), 0, len(text))), set())


def classified_tokens(text: str, file: str) -> dict[int, list[Token]]:
    """By line number; each token's `type` is the terminal that the parser took it for."""
    lines = [Line(file, number, each) for number, each in enumerate(split_lines(text), 1)]
    tokens: dict[int, list[Token]] = {}
    _BlockParser(lines, MOST_MISTAKES, tokens).parse()
    return tokens


def _top_level_blocks(texts: list[str]) -> list[tuple[str, ...]]:
    starts = [0]
    starts += [at for at, text in enumerate(texts) if at and _is_at_margin(text)]
    return [tuple(texts[a:b]) for a, b in zip(starts, [*starts[1:], len(texts)], strict=True)]


def _is_at_margin(text: str) -> bool:
    """Blank lines and comments stay with the block above them."""
    return text[:1].strip() not in ("", "#", "＃")


class _BlockParser:
    def __init__(
        self, lines: list[Line], most_mistakes: int, tokens: dict[int, list[Token]] | None = None
    ) -> None:
        self.parsed = Parsed(lines)
        self.diagnostics = self.parsed.diagnostics
        self.most_mistakes = most_mistakes
        # If given, it gets the tokens of every line.
        self.tokens = tokens

    def parse(self) -> Parsed:
        for entry in outline(self.parsed.lines, self.diagnostics):
            read = self._entry(entry, "declaration")
            if read is not None:
                self.parsed.declarations += read if isinstance(read, list) else [read]
        return self.parsed

    def _entry(self, entry: Entry, rule: str) -> Any:
        if len(self.diagnostics) >= self.most_mistakes:
            return None
        # If the line is left out, these are still searched for mistakes.
        children = entry.children
        try:
            if not entry.faulty:
                may_skip = not children and self.tokens is None
                if may_skip and (common := common_line(entry.line, len(entry.indent), rule)):
                    return common
                tokens = scan(entry.line)
                if self.tokens is not None:
                    self.tokens[entry.line.number] = tokens
                reading, read = read_line(entry.line, tokens, rule)
                if read is None:
                    children = []
                    read = self._with_block(reading, tokens, entry.children, rule)
                elif children:
                    after = accepted([each.type for each in tokens], rule)
                    raise GameError(mistakes.unasked_block(tokens, after, children[0].span, rule))
                if read is not None:
                    limit_depth(read, tokens)
                    return read
        except GameError as mistake:
            self.diagnostics += mistake.diagnostics
        self._leave_out(entry, children, rule)
        return None

    def _with_block(
        self, reading: Reading, tokens: list[Token], children: list[Entry], rule: str
    ) -> Any:
        """Finish a line that ends in a colon, with the lines under it."""
        terminal = reading.awaited_block() or ""
        inner = grammar().blocks[terminal]
        if not children:
            raise GameError(mistakes.empty_block(tokens, inner))
        in_rule = rule == "declaration" and declaring_word(tokens) == "rule"
        lines = self._block(children, inner, in_rule)
        if lines is None:
            return None
        reading.feed_mark(terminal, lines)
        return reading.feed_mark(END)

    def _leave_out(self, entry: Entry, unread: list[Entry], rule: str) -> None:
        """Note the words of a line with a mistake, and look for more mistakes under it."""
        self.parsed.unread_words.update(map(fold_stage, re.findall(f"{LETTER}+", entry.line.text)))
        if unread:
            inner = mistakes.guess_block(entry.line.text, unread[0].line.text, rule)
            self._block(unread, inner, in_rule=True)
            for child in unread:
                self.parsed.unread_words.update(map(fold_stage, child.line.text.split()[:2]))

    def _block(self, entries: list[Entry], rule: str, in_rule: bool) -> tuple[Any, ...] | None:
        """None if what is left could only mislead."""
        lines = [(self._entry(entry, rule), entry.after_blank) for entry in entries]
        if rule == "statement":
            return join_statements(lines, self.diagnostics, in_rule)

        read = tuple(each for each, _ in lines if each is not None)
        if rule == "row":
            for row in read[:-1]:
                if not row.keys:
                    message = "`else` must be the last row of its table."
                    self.diagnostics.append(error("syntax", row.span, message, "Move it down."))
        if rule in WHOLE_LISTS and len(read) < len(lines):
            for entry in entries:
                self.parsed.unread_words.update(map(fold_stage, entry.line.text.split()[:1]))
            return None
        return read
