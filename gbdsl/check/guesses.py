"""What an author probably meant by a name that nothing declares."""

import re
from typing import NamedTuple

from gbdsl.check.model import Model
from gbdsl.runtime.values import fold
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

NUMBER_WORDS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
)
WORDS_FOR_THE_HERO = ("hero", "name", "player", "reader")
DICE_BEFORE_A_MINUS = re.compile(r"(\d+d\d+)\s*-\s*$", re.IGNORECASE)
COMPUTED_DIE = re.compile(r"(\d*)d(.+)")


class Guess(NamedTuple):
    hint: str
    # What an editor may put in the name's place.
    replacement: str | None = None


def guess_value(model: Model, name: nodes.Name, known: list[str]) -> Guess | None:
    """These are surer than a likeness of spelling, so they are tried first."""
    key = name.key
    line, start, _ = name.span
    before = line.text[:start]

    if key in NUMBER_WORDS:
        digits = str(NUMBER_WORDS.index(key))
        return Guess(f"Write the number in digits: `{digits}`.", digits)
    if key in ("l", "h") and (dice := DICE_BEFORE_A_MINUS.search(before)):
        which = "lowest" if key == "l" else "highest"
        return Guess(f"To drop the {which} die, write `{dice[1]}d{key}1`.")
    if key in ("this", "section"):
        return Guess("For the number of this section, write `this section`.", "this section")
    if key in WORDS_FOR_THE_HERO and before.rstrip().endswith("{"):
        return Guess("To show the player's name, write `{you}`.", "you")
    if (die := COMPUTED_DIE.fullmatch(key)) and die[2] in known:
        written = f"{die[1]}d({die[2]})"
        return Guess(f"For a die with that many sides, write `{written}`.", written)
    return _by_label(model, name)


def guess_item(model: Model, name: nodes.Name) -> Guess | None:
    if name.key in ("all", "items"):
        return Guess("To drop every item, write `drop everything`.")
    return _by_label(model, name)


def _by_label(model: Model, name: nodes.Name) -> Guess | None:
    """Authors think of a thing by the words that readers see."""
    words = name.key.replace("_", " ")
    for declared in model.names.values():
        if isinstance(declared, decl.Stat | decl.Hand | decl.Group | decl.Monster | decl.Value):
            singular = declared.singular if isinstance(declared, decl.Stat) else None
            for label in filter(None, (declared.label, singular)):
                if words in (fold(label.plain), fold(label.plain).removeprefix("the ")):
                    written = declared.name.written
                    hint = f'Did you mean `{written}`? "{label.plain}" is only its label.'
                    return Guess(hint, written)
    return None
