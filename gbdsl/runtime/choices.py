"""What is put to a player: choices and questions."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

NUMBER = r"-?[0-9]+"


class ChoiceFields(NamedTuple):
    label: str
    command: str | None
    index: int  # type: ignore[assignment]
    # The seat that a move is aimed at.
    target: str | None = None


class Choice(ChoiceFields):
    """An option on offer. `index` is its place among all the options of its menu.

    Programs unpack a choice as four fields, so whatever else it has is an attribute.
    """

    # The title of the `anytime` block that it comes from.
    anytime: str = ""
    # For one of a run of numbers: its own, and the index of the first offer of that run.
    number: int | None = None
    run: int | None = None
    # A choice with answers is never shown. It is picked by typing one of them.
    answers: tuple[str, ...] = ()


class Question(NamedTuple):
    """Something to type an answer to. `low` and `high` bound a number."""

    text: str
    kind: Literal["number", "riddle"]
    low: int | None = None
    high: int | None = None


def grouped(choices: Iterable[Choice]) -> list[list[Choice]]:
    """Each run of numbers as one list, and each other choice as a list of its own."""
    groups = groupby(choices, lambda choice: choice.index if choice.run is None else choice.run)
    return [list(group) for _, group in groups]


def short_label(group: list[Choice]) -> str:
    """`Bid 1..9 coins` for a run of numbers, or else its first label and its last."""
    first, last = group[0], group[-1]
    if first is last:
        return first.label
    firsts, lasts = (re.findall(NUMBER, each.label) for each in (first, last))
    if (firsts, lasts) == ([str(first.number)], [str(last.number)]):
        return re.sub(NUMBER, f"{first.number}..{last.number}", last.label)
    return f"{first.label} ... {last.label}"


def short_command(group: list[Choice]) -> str | None:
    """`!bid 1..9` for a run of numbers."""
    command = group[0].command
    return f"{command}..{group[-1].number}" if command and len(group) > 1 else command
