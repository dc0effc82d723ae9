"""Plays a script of dice and choices, such as the witness of a fault that lint found."""

from collections.abc import Mapping
from typing import Any

from gbdsl.runtime.game import AnyGame


def replay(game_class: type[AnyGame], script: Mapping[str, Any], **opening: Any) -> AnyGame:
    """The game after the script; from there on the seeded generator rolls.

    `dice` lists each die's face, and `choices` what `Game.choose` is given, though a position
    counts hidden choices too. The script's `options` and `start` go before those in `opening`.
    Raises `ValueError` if it does not fit the game.
    """
    dice, choices = script.get("dice", []), script.get("choices", [])
    options = script.get("options") or {}
    if not (isinstance(dice, list) and isinstance(choices, list) and isinstance(options, dict)):
        raise ValueError("A replay has a list of `dice`, a list of `choices`, and maybe `options`.")

    faces = iter(dice)
    opening["options"] = {**(opening.get("options") or {}), **options}
    opening["start"] = script.get("start") or opening.get("start")
    game = game_class(dice=lambda sides: next(faces, None), **opening)
    for choice in choices:
        menu = game.play.menus.get(game.play.chooser, [])
        game.choose(menu[choice] if type(choice) is int and 0 <= choice < len(menu) else choice)
    return game
