"""Load `grammar/gb.lark` as an LALR parser that builds our nodes."""

import hashlib
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import lark
import platformdirs

from gbdsl.files import data_folder
from gbdsl.syntax.build_declarations import Builder


@dataclass(frozen=True)
class Grammar:
    parser: lark.Lark
    builder: Builder
    # Each keyword and mark, with the name of its terminal.
    terminals: dict[str, str]
    # Each terminal for a run of indented lines, with the rule by which each of those is read.
    blocks: dict[str, str]


@cache
def grammar() -> Grammar:
    source = (data_folder("grammar") / "gb.lark").read_text(encoding="utf-8")
    blocks = {f"{rule}_LINES": rule.lower() for rule in re.findall(r"(\w+)_LINES", source)}
    builder = Builder()
    parser = lark.Lark(
        source,
        parser="lalr",
        lexer="basic",
        start=["declaration", "shown", *blocks.values()],
        transformer=builder,
        cache=_cache_file(source),
    )
    terminals = {each.pattern.value: each.name for each in parser.terminals}
    return Grammar(parser, builder, terminals, blocks)


def _cache_file(source: str) -> str | bool:
    """The tables are a pickle, so they are kept where only this user can write."""
    digest = hashlib.sha256(f"{source}{lark.__version__}{sys.version}".encode()).hexdigest()
    with suppress(OSError):
        folder = platformdirs.user_cache_path("gbdsl", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return str(folder / f"grammar-{digest[:16]}")
    return False
