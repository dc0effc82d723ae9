"""What is settled before play starts: the seed, the options, the names and the first stage."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gbdsl.runtime.play import Dice, Play
from gbdsl.runtime.rules import Rules
from gbdsl.runtime.values import (
    SettingError,
    Settings,
    check_seats,
    fold,
    fold_stage,
    read_settings,
    suggestion,
    write_value,
)

LONGEST_NAME = 40
UNFIT_FOR_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
SPARE_FRAMES = 800


class Opening(NamedTuple):
    seed: int
    options: Mapping[str, object]
    names: Sequence[str]
    start: str


def open_play(rules: Rules, opening: Opening, dice: Dice | None) -> Play:
    """A game that is yet to be set up. Raises `SettingError`."""
    if rules.depth + SPARE_FRAMES > sys.getrecursionlimit():
        sys.setrecursionlimit(rules.depth + SPARE_FRAMES)

    settings = read_settings(rules.settings, rules.values, opening.options)
    play = Play(rules, settings, opening.names, opening.seed, dice)
    check_seats(settings, play.players)
    if len(opening.names) > play.players:
        raise SettingError(rules.phrase("too_many_names", players=play.players))

    # No name may be taken for another's, or for another's seat.
    taken = {f"p{seat}": seat for seat in range(1, play.players + 1)}
    for seat, name in enumerate(play.names[1 : play.players + 1], 1):
        if taken.setdefault(fold(name), seat) != seat:
            raise SettingError(rules.phrase("name_taken", name=name))
    return play


def tidy_names(rules: Rules, names: Sequence[str]) -> list[str]:
    if isinstance(names, str) or not all(isinstance(name, str) for name in names):
        raise SettingError('Give the names as a list, like ["Ada", "Bo"].')
    tidy = [" ".join(name.split()).lstrip("@ ") for name in names]
    if any(not 0 < len(name) <= LONGEST_NAME or UNFIT_FOR_A_NAME.search(name) for name in tidy):
        raise SettingError(rules.phrase("bad_name", most=LONGEST_NAME))
    return tidy


def first_stage(rules: Rules, start: str | None) -> str:
    if start is None:
        return rules.start
    name = fold_stage(str(start).strip())
    known = [key for key, stage in rules.stages.items() if not stage.resumes]
    if name not in known:
        hint = suggestion(name, known)
        raise SettingError(f"There is no stage `{start}` to start at.{hint}")
    return name


def written_settings(rules: Rules, settings: Settings) -> dict[str, str]:
    """Every option and every starting value that was given, as `--set` takes them."""
    kinds = {setting.name: setting.kind for setting in rules.settings}
    given = {(name, 0): value for name, value in settings.options.items()} | settings.presets
    return {
        f"p{seat}.{name}" if seat else name: write_value(kinds[name], rules.values, value)
        for (name, seat), value in given.items()
    }
