"""Finds what a save's stages and stats are called now, after the game has been edited.

Each function changes the save in place. What none of them can place is left as it was.
"""

import os
import re
from collections.abc import Container, Mapping

from gbdsl.runtime.commands import find_answer
from gbdsl.runtime.play import Play
from gbdsl.runtime.rules import PlayError, Rules
from gbdsl.runtime.saves import Save, saved_stats
from gbdsl.runtime.values import fold

# A contest's modifiers are kept as `CONTEST:+LABEL:LASTS`.
MODIFIER = re.compile(r"([^:]+:[-+]).*(:[^:]+)", re.DOTALL)


def titles_alike(one: str, other: str) -> bool:
    """The same but for a slip of the keys. A number is no slip: it may count volumes."""
    titles = [fold(one), fold(other)]
    for _ in ("head", "tail"):
        shared = len(os.path.commonprefix(titles))
        titles = [title[shared:][::-1] for title in titles]
    return all(len(slip) <= 2 and not any(map(str.isnumeric, slip)) for slip in titles)


def follow_former_names(rules: Rules, save: Save) -> None:
    """By the author's `was`."""
    stages, names = rules.former_stages, rules.former_names
    for field in ("start", "stage"):
        save[field] = _present_name(save[field], stages, rules.stages)
    save["visited"] = [_present_name(name, stages, rules.stages) for name in save["visited"]]

    def present_value(value: object) -> object:
        return _present_name(value, names, rules.values) if isinstance(value, str) else value

    for stats in save["stats"] + save["now"]:
        held = list(stats.items())
        stats.clear()
        stats |= {_present_name(name, names, rules.stats): present_value(it) for name, it in held}

    options, settings = {}, {setting.name for setting in rules.settings}
    for written, value in save["options"].items():
        seat, dot, name = written.rpartition(".")
        options[seat + dot + _present_name(name, names, settings)] = present_value(value)
    save["options"] = options


def _present_name(name: str, former: Mapping[str, str], known: Container[str]) -> str:
    """Names that the compiler makes, such as `hp:full`, begin with one of the author's."""
    own, colon, rest = name.partition(":")
    return name if name in known else former.get(own, own) + colon + rest


def follow_labels(rules: Rules, save: Save) -> None:
    """An option that may be picked once is known by its logic and its place, then by its label."""
    labels, moves = save["labels"], dict[str, str]()
    for old, label in labels.items():
        known = rules.stats.get(old)
        if known and known.label == label:
            continue
        # Its name is `once:ROUTINE:LOGIC:NUMBER`. If that is still known, its logic is too.
        stem = old.rsplit(":", 1 if known else 2)[0] + ":"
        for new, stat in rules.stats.items():
            is_free = labels.get(new) != label and new not in moves.values()
            if new.startswith(stem) and stat.label == label and is_free:
                moves[old] = new
                break
    _move_stats(rules, save, moves)


def _move_stats(rules: Rules, save: Save, moves: Mapping[str, str]) -> None:
    for stats in save["stats"] + save["now"]:
        held = {old: stats.pop(old) for old in moves if old in stats}
        for old, value in held.items():
            if old in rules.stats:
                stats[old] = False if isinstance(value, bool) else 0
        stats |= {moves[old]: value for old, value in held.items()}


def merge_modifiers(rules: Rules, save: Save) -> None:
    """Modifiers that differ only in their labels play alike, so one can take another's amount."""
    for stats in save["stats"] + save["now"]:
        for old in [name for name in stats if name not in rules.stats]:
            kind = _modifier_kind(old)
            alike = [name for name in rules.stats if kind and _modifier_kind(name) == kind]
            new = next((name for name in alike if name not in stats), alike[0] if alike else "")
            if new and type(stats[old]) is type(stats.get(new, 0)) is int:
                stats[new] = stats.get(new, 0) + stats.pop(old)


def _modifier_kind(name: str) -> str:
    found = MODIFIER.fullmatch(name)
    return found[1] + found[2] if found else ""


def follow_transcript(save: Save, play: Play, start: str) -> None:
    """Make all the reader's choices again, in a game that is yet to be set up.

    If that leads to the same dice, stage and stats, then whatever has another name was renamed.
    """
    if not _retrace(play, save, start):
        return
    rules, entry, stats = play.rules, play.entry, saved_stats(play, play.entry.seats)
    visited = list(play.visited)[: entry.visited]
    if (entry.stage, str(entry.generator)) != (save["stage"], save["generator"]):
        return
    if len(visited) != len(save["visited"]):
        return

    def values(seats: list[dict[str, object]], name: str) -> list[object]:
        return [each.get(name) for each in seats]

    held = {name: values(save["stats"], name) for each in save["stats"] for name in each}
    stages = zip(save["visited"], visited, strict=True)
    if any(old in rules.stages and old != new for old, new in stages):
        return
    if any(name in rules.stats and held[name] != values(stats, name) for name in held):
        return

    moves: dict[str, str] = {}
    unclaimed = [name for name in rules.stats if name not in held]
    for old in (name for name in held if name not in rules.stats):
        alike = [new for new in unclaimed if _same_stat(held[old], values(stats, new))]
        if alike:
            moves[old] = alike[0]
            unclaimed.remove(alike[0])
    save["visited"] = visited
    _move_stats(rules, save, moves)


def _same_stat(old: list[object], new: list[object]) -> bool:
    """To Python, true is 1."""
    return old == new and list(map(type, old)) == list(map(type, new))


def _retrace(play: Play, save: Save, start: str) -> bool:
    try:
        play.set_up()
        play.begin(start)
        return all(
            _choose_as_said(play, text) for kind, text, _ in save["said"] if kind == "choice"
        )
    except PlayError:
        return False


def _choose_as_said(play: Play, said: str) -> bool:
    seat = play.chooser
    menu = play.menus.get(seat, [])
    choice = next((each for each in menu if play.chose(seat, each.label) == said), None)
    if choice is None and play.question and play.question.kind == "riddle":
        choice = find_answer(play, seat, said.removeprefix(play.chose(seat, ""))) or menu[-1]
    if choice:
        play.pick(choice, seat)
    return choice is not None
