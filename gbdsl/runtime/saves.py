"""The format of a saved game. Everything is kept by name, so that a save outlives edits."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from typing import Any

from gbdsl.runtime.generator import MASK
from gbdsl.runtime.lines import LINE_KINDS
from gbdsl.runtime.opening import Opening, written_settings
from gbdsl.runtime.play import Play
from gbdsl.runtime.rules import Rules
from gbdsl.runtime.values import LARGEST

SAVE_FORMAT = "gbdsl-save"
SAVE_VERSION = 2
# What a save of version 1 does not say. An empty `now` is never compared.
NEW_IN_VERSION_2: Mapping[str, Callable[[], object]] = {
    "id": str,
    "computers": dict,
    "labels": dict,
    "now": list,
    "ending": str,
}
# How the names of the variables begin that hold whether an option has been used.
OPTION_VARIABLES = ("once:", "cooldown:")
LEVELS = ("easy", "strong")
# Emphasis marks aside, a saved line may hold nothing that could steer a terminal.
UNFIT_FOR_A_LINE = re.compile(r"[\x00\x05-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

Save = dict[str, Any]
# Each seat's stats by name, after the shared ones, as a save holds them.
SavedStats = list[dict[str, Any]]


class SaveError(ValueError):
    """A save is damaged, or does not fit this game."""


def save_refusal(rules: Rules, key: str, **blanks: object) -> SaveError:
    return SaveError(UNFIT_FOR_A_LINE.sub("", rules.phrase(key, **blanks)))


def write_save(opening: Opening, play: Play, computers: Mapping[str, str]) -> str:
    rules, entry = play.rules, play.entry
    stats, now = saved_stats(play, entry.seats), saved_stats(play, play.seats)
    save = {
        "format": SAVE_FORMAT,
        "version": SAVE_VERSION,
        "game": rules.title,
        "id": rules.identity,
        "edition": rules.edition,
        "seed": str(opening.seed),
        "options": written_settings(rules, play.settings),
        "names": list(opening.names),
        "computers": dict(sorted(computers.items())),
        "start": opening.start,
        "stage": entry.stage,
        "logic": rules.stages[entry.stage].logic,
        "generator": str(entry.generator),
        "stats": stats,
        "labels": _option_labels(rules, stats + now),
        "visited": list(islice(play.visited, entry.visited)),
        "said": play.lines[: entry.lines],
        "read": entry.read,
        "chosen": entry.chosen,
        "inputs": entry.inputs,
        "faces": entry.faces,
        "now": now,
        "ending": play.ending or "",
    }
    return json.dumps(save, separators=(",", ":"))


def saved_stats(play: Play, seats: Sequence[Mapping[str, int]]) -> SavedStats:
    return [
        {name: _saved_value(play.rules, name, value) for name, value in stats.items()}
        for stats in seats[: play.players + 1]
    ]


def _saved_value(rules: Rules, name: str, value: int) -> int | str:
    kind = rules.stats[name].kind
    if kind == "named" and 0 <= value < len(rules.values):
        return rules.values[value]
    return bool(value) if kind == "truth" else value


def _option_labels(rules: Rules, seats: SavedStats) -> dict[str, str]:
    """The label of each option that has been used, and of those with the same logic beside it."""
    flags = [name for name in rules.stats if name.startswith(OPTION_VARIABLES)]
    used = {name.rpartition(":")[0] for name in flags if any(each.get(name) for each in seats)}
    return {name: rules.stats[name].label for name in flags if name.rpartition(":")[0] in used}


def read_json(given: str | bytes) -> Any:
    """None for what is not JSON, or is nested so deeply that reading it could crash Python."""
    with suppress(ValueError, TypeError):
        text = given if isinstance(given, str) else str(given, "utf-8")
        brackets = re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[^][{}"]+', "", text)
        if all(depth < 20 for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
            return json.loads(text.lstrip("\ufeff"))
    return None


def read_save(rules: Rules, text: str | bytes) -> Save:
    """A save of any version, with the fields of the newest, each of the right shape."""
    save = read_json(text)
    if not isinstance(save, dict) or save.get("format") != SAVE_FORMAT:
        raise save_refusal(rules, "save_unreadable")
    if type(save.get("version")) is not int:
        raise save_refusal(rules, "save_damaged", part="version")
    if save["version"] == 1:
        save |= {name: empty() for name, empty in NEW_IN_VERSION_2.items()}
    elif save["version"] != SAVE_VERSION:
        raise save_refusal(rules, "save_version", version=save["version"], known=SAVE_VERSION)

    for name, fits in SAVE_FIELDS.items():
        if not fits(save.get(name)):
            raise save_refusal(rules, "save_damaged", part=name)
    if save["read"] > len(save["said"]):
        raise save_refusal(rules, "save_damaged", part="read")
    return save


def _is_text(value: Any) -> bool:
    return type(value) is str and not UNFIT_FOR_A_LINE.search(value)


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value <= LARGEST


def _is_bits(value: Any) -> bool:
    return type(value) is str and bool(re.fullmatch(r"[0-9]{1,20}", value)) and int(value) <= MASK


def _is_line(line: Any) -> bool:
    if type(line) is not list or len(line) != 3:
        return False
    kind, text, picture = line
    return _is_text(kind) and kind in LINE_KINDS and _is_text(text) and _is_text(picture or "")


def _is_input(given: Any) -> bool:
    if type(given) is not dict:
        return _is_count(given) or _is_line(given)
    numbers = (given.get("index"), given.get("seat"))
    return all(map(_is_count, numbers)) and _is_text(given.get("typed", ""))


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and all(map(fits, value))


def _record_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: (
        type(value) is dict and all(map(_is_text, value)) and all(map(fits, value.values()))
    )


_are_stats = _list_of(_record_of(lambda value: type(value) in (int, bool) or _is_text(value)))

SAVE_FIELDS: Mapping[str, Callable[[Any], bool]] = {
    "game": _is_text,
    "id": _is_text,
    "edition": _is_text,
    "seed": _is_bits,
    "options": _record_of(_is_text),
    "names": _list_of(_is_text),
    "computers": _record_of(lambda level: level in LEVELS),
    "start": _is_text,
    "stage": _is_text,
    "logic": _is_text,
    "generator": _is_bits,
    "stats": lambda value: _are_stats(value) and len(value) > 1,
    "labels": _record_of(_is_text),
    "visited": _list_of(_is_text),
    "said": _list_of(_is_line),
    "read": _is_count,
    "chosen": _is_count,
    "inputs": _list_of(_is_input),
    "faces": _list_of(lambda face: _is_count(face) and face > 0),
    "now": _are_stats,
    "ending": _is_text,
}
