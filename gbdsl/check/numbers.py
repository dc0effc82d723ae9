"""Section numbers, and the file that keeps them steady from one edition to the next."""

import hashlib
import itertools
import json
import re
from collections.abc import Callable
from pathlib import Path

from gbdsl.check.answers import keys_to_riddles, only_jump
from gbdsl.check.model import Model
from gbdsl.check.order import order_of_play
from gbdsl.diagnostics import Diagnostic, GameError, Span, error, warning
from gbdsl.files import write_file
from gbdsl.syntax import nodes, tree

FORMAT = "gbdsl section numbers"
VERSION = 1
SUFFIX = ".numbers.json"
NUMBERED = re.compile(r"([0-9]+)(.*)")
LARGEST = 10**9
MOST_BRACKETS = 100

# Linked sections lie at least this far apart, in a book that is long enough.
APART = 6
SWAPS_TRIED = 60

Warn = Callable[[Diagnostic], None]


def is_gamebook(model: Model) -> bool:
    layout = model.heading("layout")
    return layout.lower() == "gamebook" if layout else model.most_players == 1


def section_numbers(model: Model, path: Path | None = None) -> dict[str, str]:
    """Each stage's printed number, in the order of the book. Nothing is written.

    `path` is the number file; by default, the one beside the game.
    """
    named = _named(model)
    own = {key: key for key in model.stages if NUMBERED.match(key)}
    taken = {whole_part(key) for key in own}

    if not is_gamebook(model):
        taken.update(_answers(model, {key: whole_part(key) for key in own}))
        free = (number for number in itertools.count(1) if number not in taken)
        return {key: own.get(key) or str(next(free)) for key in order_of_play(model)}

    given = {model.start: 1} if model.start not in own and 1 not in taken else {}
    taken.update(given.values())
    stored = _read(path or _beside(model)) if named else {}
    for key in named:
        if key not in given and key in stored and stored[key] not in taken:
            given[key] = stored[key]
            taken.add(stored[key])

    for number, stage in _answers(model, given | {key: whole_part(key) for key in own}).items():
        if stage and stage not in given and stage not in own and number <= LARGEST:
            given[stage] = number
        taken.add(number)

    new = sorted((key for key in named if key not in given), key=_scrambled)
    free = (number for number in itertools.count(1) if number not in taken)
    given |= dict(zip(new, free, strict=False))
    places = given | {key: whole_part(key) for key in own}
    _spread(model, places, new)

    order = sorted(places, key=lambda key: (places[key], key))
    return {key: own.get(key) or str(places[key]) for key in order}


def _answers(model: Model, places: dict[str, int]) -> dict[int, str | None]:
    """The numbers that riddles need, each with the stage that may have it."""
    holders = {
        number: key for key, number in places.items() if not NUMBERED.match(key) or key.isdecimal()
    }
    keys = keys_to_riddles(model, holders)
    return {number: only_jump(row) for key in keys.values() for number, row in key.rows.items()}


def keep_numbers(model: Model, numbers: dict[str, str], path: Path, warn: Warn | None) -> None:
    """Write the number file, if the book has shuffled numbers and they have changed."""
    sections = {key: int(numbers[key]) for key in sorted(_named(model))}
    if not sections or not is_gamebook(model) or sections == (stored := _read(path)):
        return
    record = {"format": FORMAT, "version": VERSION, "sections": sections}
    text = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
    try:
        write_file(path, text.encode(), inputs=list(model.source.files.values()))
    except GameError as problem:
        # Nothing is lost if the file has every number already; the start needs no keeping.
        kept = {model.start: 1} | stored
        if sections.items() <= kept.items():
            return
        if stored or warn is None:
            raise GameError(_unkept(path, problem, is_printed=False)) from None
        warn(_unkept(path, problem, is_printed=True))


def _unkept(path: Path, problem: GameError, is_printed: bool) -> Diagnostic:
    outcome = (
        "without it they may move when you change the book."
        if is_printed
        else "this book has new ones, so I have not printed it."
    )
    return (warning if is_printed else error)(
        "cannot-write",
        Span.of_file(str(path)),
        f"{problem.diagnostics[0].message} That file keeps the section numbers the same in "
        f"every edition, and {outcome}",
        "Allow writing in the game's folder, or copy that folder to a place where you may "
        "write and print the copy.",
    )


def _named(model: Model) -> list[str]:
    return [key for key in model.stages if not NUMBERED.match(key)]


def whole_part(key: str) -> int:
    found = NUMBERED.match(key)
    return int(found[1][:18]) if found else 0


def _scrambled(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def _spread(model: Model, places: dict[str, int], movable: list[str]) -> None:
    """Swap the numbers of `movable` stages until none lies close to a stage it is linked with."""
    if not movable:
        return
    linked: dict[str, set[str]] = {key: set() for key in places}
    last_stages = set()
    for key, stage in model.stages.items():
        for node in tree.walk(*stage.body):
            if isinstance(node, nodes.Ending):
                last_stages.add(key)
            elif isinstance(node, nodes.GoTo) and key != node.stage.key in linked:
                linked[key].add(node.stage.key)
                linked[node.stage.key].add(key)
    apart = max(2, min(APART, len(places) // 12))
    at = {place: key for key, place in places.items()}

    def crowding(key: str) -> int:
        if key in last_stages and places[key] <= apart:
            # Every reader sees what stands beside section 1.
            return apart * apart
        near = range(1 - apart, apart)
        return sum(apart - abs(step) for step in near if at.get(places[key] + step) in linked[key])

    def swap(one: str, other: str) -> None:
        places[one], places[other] = places[other], places[one]
        at[places[one]], at[places[other]] = one, other

    for key in movable * 3:
        for attempt in range(SWAPS_TRIED):
            if not crowding(key):
                break
            other = movable[int.from_bytes(_scrambled(f"{key} {attempt}")) % len(movable)]
            before = crowding(key) + crowding(other)
            swap(key, other)
            if crowding(key) + crowding(other) >= before:
                swap(key, other)


def _beside(model: Model) -> Path | None:
    game = model.source.files.get(model.source.file)
    return game.with_suffix(SUFFIX) if game else None


def _read(path: Path | None) -> dict[str, int]:
    if path is None or not path.exists():
        return {}
    if not path.is_file():
        raise _damaged(path, "it is not a regular file")
    try:
        data = path.read_bytes()
        # Python's parser can overflow the stack on brackets that nest without end.
        if data.count(b"[") + data.count(b"{") > MOST_BRACKETS:
            raise _damaged(path, "it is damaged")
        record = json.loads(data)
    except OSError as fault:
        raise _damaged(path, f"it cannot be opened ({fault.strerror})") from None
    except json.JSONDecodeError as fault:
        raise _damaged(path, "it is damaged or cut short here", fault.lineno) from None
    except ValueError:
        raise _damaged(path, "it is damaged") from None

    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise _damaged(path, "it is some other kind of file")
    if record.get("version") != VERSION:
        raise _damaged(path, f"it is not of version {VERSION}; a newer gbdsl may have written it")
    sections = record.get("sections")
    if not isinstance(sections, dict):
        raise _damaged(path, "its list of sections is missing")

    holders: dict[int, str] = {}
    for key, number in sections.items():
        if type(number) is not int or not 1 <= number <= LARGEST:
            raise _damaged(path, f"`{key}` does not have a whole number from 1 to {LARGEST:,}")
        if holders.setdefault(number, key) != key:
            raise _damaged(path, f"`{holders[number]}` and `{key}` both have the number {number}")
    return sections


def _damaged(path: Path, why: str, line: int = 1) -> GameError:
    return GameError(
        error(
            "bad-number-file",
            Span.of_file(str(path), line),
            f"I cannot use this file of section numbers: {why}.",
            "Mend it or bring back an older copy. If you delete it, the book is numbered afresh.",
        )
    )
