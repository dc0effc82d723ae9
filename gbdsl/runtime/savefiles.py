"""Saved games as files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from gbdsl.runtime.game import Game
from gbdsl.runtime.loading import SaveReader
from gbdsl.runtime.rules import PlayError, Rules
from gbdsl.runtime.saves import SAVE_FORMAT, SaveError, read_save
from gbdsl.runtime.values import fold


def usual_file(rules: Rules) -> str:
    return (re.sub(r"\W+", "_", fold(rules.title)).strip("_") or "game")[:60] + ".save"


def read_file(rules: Rules, name: str) -> bytes:
    path = Path(os.path.expanduser(name))
    try:
        if not path.is_file():
            raise ValueError(rules.phrase("no_save", file=name))
        return path.read_bytes()
    except OSError as error:
        raise ValueError(rules.phrase("file_failed", file=name, reason=error.strerror)) from None


def write_file(game: Game, name: str, was_named: bool) -> Path:
    """Replaces nothing but a save, and another game's only if the player named that file."""
    phrase, path = game.rules.phrase, Path(os.path.expanduser(name))
    draft = path.parent / f"{path.name}.{os.getpid()}.part"
    try:
        if path.exists() and not (path.is_file() and _is_save(path)):
            raise ValueError(phrase("not_overwritten", file=path))
        if path.exists() and not was_named and not fits_game(game.rules, path.read_bytes()):
            raise ValueError(phrase("other_save_kept", file=path))
        draft.write_text(game.save(), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise ValueError(phrase("file_failed", file=path, reason=error.strerror)) from None
    return path


def _is_save(path: Path) -> bool:
    with path.open("rb") as file:
        return f'"{SAVE_FORMAT}"'.encode() in file.read(64)


def fits_game(rules: Rules, save: bytes) -> bool:
    with suppress(SaveError, PlayError):
        SaveReader(rules, read_save(rules, save), None)
        return True
    return False
