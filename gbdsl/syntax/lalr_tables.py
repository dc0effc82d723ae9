"""Have Lark turn the grammar into LALR tables, as plain data that can be kept on disk."""

import re
from typing import Any, NamedTuple

END = "$END"


class Rule(NamedTuple):
    """One alternative of a grammar rule."""

    name: str
    symbols: tuple[str, ...]
    # The builder's method, or "" where the one child stands for the rule.
    builder: str
    # Which children the builder gets: None for a part left out, `~n` for all that n repeats.
    picks: tuple[int | None, ...]


class Tables(NamedTuple):
    # For each state and symbol: the next state, or `~n` to reduce by rule n.
    actions: list[dict[str, int]]
    rules: list[tuple[Any, ...]]
    # For each rule that can read a line: its first state and its last.
    starts: dict[str, tuple[int, int]]
    # Each keyword and mark, with the name of its terminal.
    terminals: dict[str, str]
    # Each terminal for a run of indented lines, with the rule by which each of those is read.
    blocks: dict[str, str]


def make_tables(source: str) -> Tables:
    import lark
    from lark.parsers.lalr_analysis import Shift

    blocks = {f"{rule}_LINES": rule.lower() for rule in re.findall(r"(\w+)_LINES", source)}
    line_rules = ["declaration", "shown", *blocks.values()]
    parser = lark.Lark(source, parser="lalr", lexer="basic", start=line_rules)
    confs = {
        rule: parser.parse_interactive(start=rule).parser_state.parse_conf for rule in line_rules
    }
    conf: Any = confs["declaration"]

    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    actions = [
        {
            str(symbol): target if action is Shift else ~numbers[target]
            for symbol, (action, target) in conf.states[state].items()
        }
        for state in range(len(conf.states))
    ]
    return Tables(
        actions,
        [tuple(_rule(each, conf.callbacks[each])) for each in parser.rules],
        {rule: (each.start_state, each.end_state) for rule, each in confs.items()},
        {str(each.pattern.value): str(each.name) for each in parser.terminals},
        blocks,
    )


def is_repetition(symbol: str) -> bool:
    """Lark makes such a rule of each `*` and `+`."""
    return symbol.startswith("__") and not symbol.isupper()


def _rule(rule: Any, make_tree: Any) -> Rule:
    """Lark's own way with `?`, `!` and `[…]` is seen by letting it make a tree of numbers."""
    from lark import Tree

    name = str(rule.origin.name)
    symbols = tuple(str(each.name) for each in rule.expansion)
    children = [Tree(each, [~at]) if is_repetition(each) else at for at, each in enumerate(symbols)]
    tree = make_tree(children)
    if not isinstance(tree, Tree):
        return Rule(name, symbols, "", (tree,))
    picks: tuple[Any, ...] = tuple(tree.children)
    if not is_repetition(name):
        return Rule(name, symbols, str(tree.data), picks)
    if symbols[0] == name:
        return Rule(name, symbols, "repeated_again", (0, *picks[1:]))
    return Rule(name, symbols, "repeated", picks)
