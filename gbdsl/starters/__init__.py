"""Small working games for an author to start from."""

import re
import secrets
from importlib.resources import files
from pathlib import Path
from typing import Literal


def starter(kind: Literal["book", "fight"], title: str) -> str:
    text = (files(__package__) / f"{kind}.gb").read_text(encoding="utf-8")
    return text.replace('game "TITLE"', headings(title))


def headings(title: str) -> str:
    """A new game's title, and an `id` that no other game is likely to have."""
    words = "-".join(re.findall(r"\w+", title.casefold())[:4])
    identity = f'id "{words}-{secrets.token_hex(3)}"'
    return f"game {quoted(title)}\n{identity}  # Saved games know the book by this, so keep it."


def title_for(file: Path) -> str:
    """`the_old_mill.gb` is "The Old Mill"."""
    words = file.stem.replace("_", " ").replace("-", " ").split()
    return " ".join(word[0].upper() + word[1:] for word in words) or "Untitled"


def quoted(text: str) -> str:
    """The text in quotes, to be read letter for letter."""
    return '"' + "".join(f"\\{mark}" if mark in '\\"“”{}*|' else mark for mark in text) + '"'
