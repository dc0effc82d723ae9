"""The grammar's keywords, sorted by where they stand. Highlighters are made from these."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.lalr_tables import Rule
from gbdsl.syntax.tokens import RESERVED


@dataclass
class Phrases:
    """Runs of keywords, such as "look up", by what comes after them."""

    before_a_label: set[str] = field(default_factory=set)
    before_a_name: set[str] = field(default_factory=set)
    others: set[str] = field(default_factory=set)

    @property
    def all(self) -> set[str]:
        return self.before_a_label | self.before_a_name | self.others


@dataclass
class Keywords:
    # Those that start a line at the left margin, those that start another line, and the rest.
    declaring: Phrases = field(default_factory=Phrases)
    opening: Phrases = field(default_factory=Phrases)
    inner: Phrases = field(default_factory=Phrases)


@cache
def keywords() -> Keywords:
    tables = grammar()
    rules = _Rules([Rule(*each) for each in tables.rules])
    words = {name: word for word, name in tables.terminals.items() if word.isalpha()}
    declaring = rules.leading({"declaration"})
    opening = rules.leading(set(tables.blocks.values()))

    found = Keywords()
    for rule in rules.all:
        at = 0
        for is_keyword, run in groupby(rule.symbols, words.__contains__):
            symbols = list(run)
            starts_line = all(map(rules.may_be_empty, rule.symbols[:at]))
            at += len(symbols)
            phrase = " ".join(words.get(each, "") for each in symbols)
            if not is_keyword or (phrase in RESERVED and phrase != "if"):
                continue

            place = found.inner
            if starts_line and rule.name in declaring:
                place = found.declaring
            elif starts_line and rule.name in opening:
                place = found.opening
            following = rules.following(rule, at)
            if following == {"LABEL"}:
                place.before_a_label.add(phrase)
            elif following == {"NAME"}:
                place.before_a_name.add(phrase)
            else:
                place.others.add(phrase)
    return found


class _Rules:
    def __init__(self, rules: list[Rule]) -> None:
        self.all = rules
        self.named: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            self.named[rule.name].append(rule)

    def may_be_empty(self, symbol: str) -> bool:
        return any(not rule.symbols for rule in self.named[symbol])

    def leading(self, symbols: set[str]) -> set[str]:
        """These symbols, and all that can stand at the very start of one of them."""
        found, waiting = set(), list(symbols)
        while waiting:
            if (symbol := waiting.pop()) not in found:
                found.add(symbol)
                waiting += [each for rule in self.named[symbol] for each in self._first(rule)]
        return found

    def _first(self, rule: Rule) -> Iterator[str]:
        for symbol in rule.symbols:
            yield symbol
            if not self.may_be_empty(symbol):
                return

    def following(self, rule: Rule, at: int) -> set[str]:
        """The terminals that can come at this place. Past the rule's end, one rule further out."""
        symbols = set(rule.symbols[at : at + 1]) or {
            after
            for outer in self.all
            for symbol, after in zip(outer.symbols, (*outer.symbols[1:], "END"), strict=False)
            if symbol == rule.name
        }
        return {each for each in self.leading(symbols) if each.isupper()}
