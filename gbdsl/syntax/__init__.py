"""Text to a tree of nodes, by the grammar in `grammar/gb.lark`."""

from gbdsl.syntax.parser import Parsed, parse, parse_expression

__all__ = ["Parsed", "parse", "parse_expression"]
