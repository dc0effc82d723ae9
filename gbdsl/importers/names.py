"""Legal, distinct names for whatever the source has named in its own way."""

import re
import unicodedata
from collections.abc import Iterable

from gbdsl.runtime.values import fold_stage
from gbdsl.syntax.tokens import RESERVED, SEATS, TOKEN

LONGEST = 40
# Legal names that would hide something ready-made, or be taken for a statement.
UNWISE = frozenset(["nobody", "players_left", "teams_left", "out", "team", "everything", "first"])


def is_word(text: str) -> bool:
    return bool(text) and f"a{text}".isidentifier()


def joined_words(text: str) -> str:
    """`The King's Road` is `the_kings_road`, however long. Names are matched in this form."""
    text = re.sub("['’]", "", unicodedata.normalize("NFC", text).lower())
    return "_".join("".join(letter if is_word(letter) else " " for letter in text).split())


def slug(text: str) -> str:
    """The start of a new name, which `Names` must still make distinct."""
    name = joined_words(text)
    return name if len(name) <= LONGEST else name[:LONGEST].rsplit("_", 1)[0]


class Names:
    """One name space. Names that differ only in letter case count as the same."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._tries: dict[str, int] = {}

    def is_free(self, name: str) -> bool:
        return fold_stage(name) not in self._taken

    def take(self, wanted: str) -> str:
        name = wanted
        while not self.is_free(name):
            self._tries[wanted] = self._tries.get(wanted, 1) + 1
            name = f"{wanted}_{self._tries[wanted]}"
        self._taken.add(fold_stage(name))
        return name

    def take_for_value(self, wanted: str) -> str:
        """Unlike a stage's name, this one may not be a reserved word, a number or dice."""
        name = wanted if is_word(wanted) else slug(wanted) or "unnamed"
        token = TOKEN.match(name)
        is_dice = token is not None and token.lastgroup == "dice"
        if is_dice or name[0].isdigit() or name.lower() in RESERVED | SEATS | UNWISE:
            name = f"the_{name}"
        return self.take(name)


def stage_names(keys: Iterable[str]) -> dict[str, str]:
    """Keys that are legal keep their names, so they are served first."""
    names = Names()
    distinct = list(dict.fromkeys(keys))
    given = {key: names.take(key) for key in distinct if is_word(key) and names.is_free(key)}
    for key in distinct:
        if key not in given:
            given[key] = names.take(slug(key) or "section")
    return given
