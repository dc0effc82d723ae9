"""The command line of a game's module, and what `gbdsl play` shares with it."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gbdsl.runtime.game import Game
from gbdsl.runtime.keyboard import is_typed_by_hand, read_line
from gbdsl.runtime.opening import tidy_names
from gbdsl.runtime.rules import PlayError, Rules
from gbdsl.runtime.savefiles import read_file
from gbdsl.runtime.screen import Screen
from gbdsl.runtime.terminal import Terminal
from gbdsl.runtime.values import SettingError

LAST_LINES = 40


def begin_game(
    game_class: type[Game],
    seed: int | None,
    options: Mapping[str, object],
    start: str | None,
    names: Sequence[str],
    *,
    after: str | None,
    auto: bool,
) -> Game:
    """`after` names the file of a finished save, which brings the hero's name with it."""
    rules = game_class.rules
    finished = read_file(rules, after) if after else None
    if not (names or auto or after):
        names = _ask_for_name(rules)
    return game_class(seed, options, start, names, after=finished)


def _ask_for_name(rules: Rules) -> list[str]:
    """The hero's name, if the book lets the reader give one and they do."""
    while rules.hero and rules.hero.question:
        typed = read_line(
            rules.phrase("ask_name", question=rules.hero.question, name=rules.hero.name)
        )
        try:
            names = tidy_names(rules, [typed] if typed else [])
        except SettingError as refused:
            print(refused)
        else:
            print()
            return names
    return []


def show_last_words(error: PlayError) -> None:
    """What was said on the way to a fault. An endless loop may have said a great deal."""
    if error.game is not None:
        Screen(error.game.rules.phrase).lines(error.game.lines[-LAST_LINES:])
        print(flush=True)


def forgive_encodings() -> None:
    """A character that the terminal lacks is no reason to stop a game."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    if is_typed_by_hand():
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` its line editing)


def main(game_class: type[Game], arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=game_class.rules.title.replace("%(", "% ("))
    add = parser.add_argument
    add("--seed", type=int, help="the same seed and choices give the same game")
    add("--auto", action="store_true", help="make every choice at random")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="set an option or stat")
    add("--start", metavar="STAGE", help="start at this stage")
    add("--name", action="append", default=[], help="a player's name; repeat for each seat")
    add("--computer", action="append", default=[], metavar="SEAT", help="p2, or p2:easy")
    add("--load", metavar="SAVE", help="go on from a saved game")
    add("--save", metavar="FILE", help="save the game there when play stops")
    if game_class.rules.prequel:
        add("--after", metavar="SAVE", help="begin from a finished save of the book before")
    parser.set_defaults(after=None)
    forgive_encodings()
    given = parser.parse_args(arguments)

    if not all("=" in setting for setting in given.set):
        parser.error("write --set as NAME=VALUE")
    if given.load and (
        given.seed is not None or given.set or given.start or given.name or given.after
    ):
        parser.error("a saved game has its own seed, settings, start and names")
    try:
        if given.load:
            game = game_class.load(read_file(game_class.rules, given.load))
        else:
            options = dict(setting.split("=", 1) for setting in given.set)
            opening = given.seed, options, given.start, given.name
            game = begin_game(game_class, *opening, after=given.after, auto=given.auto)
        return Terminal(game, given.computer, given.auto, save_to=given.save).run()
    except SettingError as error:
        parser.error(str(error))
    except (PlayError, ValueError) as error:
        if isinstance(error, PlayError):
            show_last_words(error)
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print()
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
