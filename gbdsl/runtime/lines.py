"""What a game says, and the phrases that it says it with."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gbdsl.runtime.values import EM_OFF, EM_ON, STRONG_OFF, STRONG_ON

MARKS = re.compile(f"[{EM_ON}{EM_OFF}{STRONG_ON}{STRONG_OFF}]")

# Lines of these kinds follow each other without a gap.
SHORT_KINDS = frozenset({"note", "roll", "change", "aside"})
LINE_KINDS = SHORT_KINDS | {"title", "prose", "picture", "question", "choice", "ending", "notice"}

# A line as it is kept in play: its kind, its marked text and its picture.
Said = tuple[str, str, str | None]


class Line(NamedTuple):
    """A paragraph or a short line. `marked` has the emphasis marks that `text` lacks."""

    kind: str
    marked: str
    picture: str | None = None

    @property
    def text(self) -> str:
        return unmarked(self.marked)


def unmarked(text: str) -> str:
    return MARKS.sub("", text)


def as_text(lines: Iterable[Said]) -> str:
    pieces: list[str] = []
    after_short = False
    for kind, text, _ in lines:
        short = kind in SHORT_KINDS
        pieces += ("\n" if short and after_short else "\n\n", text)
        after_short = short
    return unmarked("".join(pieces[1:]))


class Blanks(dict[str, object]):
    def __missing__(self, name: str) -> str:
        return "{" + name + "}"


class Phrases:
    """Fills in the wording catalogue. An author may have written it, so it is never code."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self._patterns = {
            key: re.sub(r"\{([a-z_]+)\}", r"%(\1)s", text.replace("%", "%%"))
            for key, text in words.items()
        }

    def __call__(self, key: str, /, **blanks: object) -> str:
        try:
            return self._patterns[key] % blanks
        except KeyError:
            return self._patterns[key] % Blanks(blanks)
