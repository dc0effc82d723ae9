"""Load the tables for `grammar/gb.lark`. Making them is slow, so they are kept between runs."""

import marshal
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from gbdsl.files import data_folder
from gbdsl.syntax.lalr_tables import Tables, make_tables

# Raise it when `Tables` changes its form.
FORMAT = 1


@cache
def grammar() -> Tables:
    source = (data_folder("grammar") / "gb.lark").read_text(encoding="utf-8")
    made_from = f"{FORMAT} {sys.version} {source}"
    folder = platformdirs.user_cache_path("gbdsl", appauthor=False)
    file = folder / f"tables-{zlib.crc32(made_from.encode()):08x}"

    with suppress(OSError, EOFError, ValueError, TypeError):
        kept_from, *parts = marshal.loads(file.read_bytes())
        if kept_from == made_from:
            return Tables(*parts)

    tables = make_tables(source)
    with suppress(OSError):
        _keep(file, marshal.dumps((made_from, *tables)))
    return tables


def _keep(file: Path, data: bytes) -> None:
    """Where only this user can write, and so that another run never reads half of it."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_bytes(data)
    draft.replace(file)
