"""Reads a line in the terminal, and finds the choice that it stands for."""

import getpass
import re
import sys

from gbdsl.runtime.choices import Choice
from gbdsl.runtime.commands import find_answer, move_in, read_command
from gbdsl.runtime.game import Game
from gbdsl.runtime.values import fold

# Of a label, to pick it by.
FEWEST_LETTERS = 3


def is_typed_by_hand() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_line(prompt: str, unseen: bool = False) -> str | None:
    """None at the end of the input."""
    by_hand = is_typed_by_hand()
    try:
        typed = (getpass.getpass(prompt) if unseen and by_hand else input(prompt)).strip()
    except (EOFError, RuntimeError):  # the second, if there is no standard input at all
        print()
        return None
    if not by_hand:
        print("" if unseen else typed)
    return typed


def read_choice(game: Game, typed: str, unseen: bool) -> Choice | str:
    """What to give `Game.choose` for a menu's number, a move, a label or a part of one."""
    groups = game.menu()
    found = re.fullmatch(r"([0-9]{1,9})\.?(?: +(\S+))?", typed)
    if not typed and len(groups) == 1:
        return _with_number(game, groups[0], None, unseen)
    if found and 1 <= int(found[1]) <= len(groups):
        group = groups[int(found[1]) - 1]
        if found[2] is None or group[0].number is not None:
            return _with_number(game, group, found[2], unseen)
    elif typed.startswith("!") or names_a_choice(game, typed):
        return typed
    elif hidden := find_answer(game.play, game.play.chooser, typed):
        return hidden
    elif len(fitting := labels_with(game, typed)) == 1:
        return _with_number(game, fitting[0], None, unseen)
    raise ValueError(game.rules.phrase("type_a_number", most=len(groups)))


def _with_number(game: Game, group: list[Choice], number: str | None, unseen: bool) -> Choice:
    """One choice of a run of numbers. If no number was typed, it is asked for."""
    if len(group) == 1 and number is None:
        return group[0]
    wanted = game.rules.phrase("answer_a_number", low=group[0].number, high=group[-1].number)
    if number is None:
        # To ask for the number would show which option was picked.
        number = "" if unseen else read_line(f"{wanted} ")
    for choice in group:
        if str(choice.number) == number:
            return choice
    raise ValueError(wanted)


def names_a_choice(game: Game, typed: str) -> bool:
    """Whether it is a whole label on offer, or any move of the game."""
    if fold(typed) in (fold(choice.label) for choice in game.choices):
        return True
    return move_in(game.play, read_command(typed).words) is not None


def labels_with(game: Game, typed: str) -> list[list[Choice]]:
    """The options in whose label a word begins with what was typed."""
    if sum(map(str.isalpha, typed)) < FEWEST_LETTERS:
        return []
    part = re.compile(rf"(?<!\w){re.escape(fold(typed))}")
    return [group for group in game.menu() if part.search(fold(group[0].label))]
