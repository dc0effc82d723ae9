"""The games on offer. Each is compiled again when one of its files changes."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from gbdsl.bot.limits import LONGEST_RUN
from gbdsl.bot.messages import Refusal
from gbdsl.check import load_playable
from gbdsl.diagnostics import GameError
from gbdsl.diagnostics.phrases import closest
from gbdsl.emit.python import game_class
from gbdsl.program import core, lower
from gbdsl.runtime.values import SettingError, fold, read_settings, write_value

log = logging.getLogger(__name__)


class Offered:
    """One game, as its files stood when it was compiled."""

    def __init__(self, file: str, allow_outside: bool) -> None:
        self.file = file
        self.name = "_".join(fold(Path(file).stem).split())
        self.model = load_playable(file, allow_outside=allow_outside)
        self.times = self.times_now()
        sources = b"".join(path.read_bytes() for path in self.model.source.files.values())
        self.revision = hashlib.sha256(sources).hexdigest()[:16]

        self.program = lower(self.model)
        self.Game = game_class(self.program)
        self.Game.time_limit = LONGEST_RUN
        self.title = self.Game.rules.title
        # What the operator has set.
        self.settings: dict[str, str] = {}

    def times_now(self) -> list[int]:
        paths = self.model.source.files.values()
        return [path.stat().st_mtime_ns if path.exists() else 0 for path in paths]

    @property
    def players_option(self) -> str | None:
        players = self.program.players
        return players.name if isinstance(players, core.Option) else None

    @property
    def options(self) -> dict[str, str]:
        program = self.program
        options = (each for each in program.settings if each.scope == "option")
        defaults = {o.name: write_value(o.kind, program.values, o.default) for o in options}
        return defaults | self.settings

    def has_setting(self, name: str) -> bool:
        return fold(name.rpartition(".")[2]) in {each.name for each in self.program.settings}

    @cached_property
    def topics(self) -> dict[str, list[str]]:
        from gbdsl.bot.rulebook import topics_of

        return topics_of(self.model)


class Games:
    def __init__(
        self, files: Sequence[str], settings: Mapping[str, str], allow_outside: bool = False
    ) -> None:
        """Each setting goes to the games that have it. Raises GameError or SettingError."""
        self._allow_outside = allow_outside
        self._games: dict[str, Offered] = {}
        for file in dict.fromkeys(files):
            game = Offered(file, allow_outside)
            if other := self._games.get(game.name):
                raise SettingError(f"{other.file} and {file} have the same name. Rename one.")
            self._games[game.name] = game

        for name, value in settings.items():
            # Where no game has it, the first one says so.
            for game in [each for each in self.all if each.has_setting(name)] or self.all:
                read_settings(game.program.settings, game.program.values, {name: value})
                game.settings[name] = value

    @property
    def all(self) -> list[Offered]:
        return list(self._games.values())

    def find(self, name: str) -> Offered | None:
        """As its files stand now. While they have errors, the last good version is played."""
        game = self._games.get(fold(name))
        if game is None or (times := game.times_now()) == game.times:
            return game

        game.times = times
        try:
            fresh = Offered(game.file, self._allow_outside)
        except (GameError, OSError):
            log.warning("%s has errors, so its last good version is played. Lint it.", game.file)
            return game
        fresh.settings = {k: value for k, value in game.settings.items() if fresh.has_setting(k)}
        self._games[game.name] = fresh
        return fresh

    def named(self, name: str) -> Offered:
        if game := self.find(name):
            return game
        near = closest(name, self._games)
        raise Refusal(
            f"I do not have that game. {f'Did you mean {near}?' if near else 'See !games.'}"
        )
