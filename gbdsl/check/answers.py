"""The numbers that a riddle's answers have on paper, where they are the sections to turn to."""

import itertools
import unicodedata
from typing import NamedTuple

from gbdsl.check.model import Model
from gbdsl.runtime.values import fold_answer
from gbdsl.syntax import nodes, tree

# What a reader is told to add is a multiple of this.
ROUND_NUMBER = 10


class Key(NamedTuple):
    """How a reader turns an answer into a section's number, and where that leads."""

    # Whether each letter is multiplied by its place, because plain sums would be the same.
    weighted: bool
    added: int
    rows: dict[int, nodes.Answer]
    # The rows that no number leads to.
    lost: list[nodes.Answer]


def keys_to_riddles(model: Model, holders: dict[int, str]) -> dict[int, Key]:
    """By the `id` of each riddle. `holders` are the stages that have their numbers already."""
    if nodes.Riddle not in model.uses:
        return {}
    alphabet = model.phrases("book")["alphabet"].casefold()
    taken: dict[int, str | None] = dict(holders)
    keys = {}
    for riddle in tree.walk(*model.source.declarations):
        if isinstance(riddle, nodes.Riddle):
            key = keys[id(riddle)] = _key(riddle, alphabet, taken)
            taken |= {number: only_jump(row) for number, row in key.rows.items()}
    return keys


def only_jump(row: nodes.Answer) -> str | None:
    """The stage that a row leads to, if it does nothing else."""
    match row.body:
        case (nodes.GoTo(stage=stage),):
            return stage.key
    return None


def _key(riddle: nodes.Riddle, alphabet: str, taken: dict[int, str | None]) -> Key:
    plain, weighted = (_sums(riddle, alphabet, each) for each in (False, True))
    is_weighted = _clashes(plain) > _clashes(weighted)
    rows: dict[int, nodes.Answer] = {}
    for number, row in weighted if is_weighted else plain:
        rows.setdefault(number, row)

    def is_free(number: int, row: nodes.Answer) -> bool:
        if number not in taken:
            return number > 0
        return taken[number] is not None and taken[number] == only_jump(row)

    least = max(0, -min(rows, default=0)) // ROUND_NUMBER * ROUND_NUMBER
    added = next(
        added
        for added in itertools.count(least, ROUND_NUMBER)
        if all(is_free(number + added, row) for number, row in rows.items())
    )
    lost = [row for row in riddle.answers if not any(row is each for each in rows.values())]
    return Key(is_weighted, added, {number + added: row for number, row in rows.items()}, lost)


def _clashes(sums: list[tuple[int, nodes.Answer]]) -> int:
    return len({(number, id(row)) for number, row in sums}) - len({number for number, _ in sums})


def _sums(riddle: nodes.Riddle, alphabet: str, weighted: bool) -> list[tuple[int, nodes.Answer]]:
    found = []
    for row in riddle.answers:
        for answer in row.words:
            if (number := as_number(answer)) is not None:
                found.append((number, row))
                continue
            letters = unicodedata.normalize("NFD", fold_answer(str(answer)))
            values = [alphabet.index(letter) + 1 for letter in letters if letter in alphabet]
            if values:
                weights = itertools.count(1) if weighted else itertools.repeat(1)
                found.append((sum(v * w for v, w in zip(values, weights, strict=False)), row))
    return found


def as_number(answer: str | int) -> int | None:
    text = fold_answer(str(answer))
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 17 else None
