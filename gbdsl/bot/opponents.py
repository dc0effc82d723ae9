"""Strong computer players, learned beside the matches so that no one waits for another's."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Mapping

from gbdsl.bot.games import Offered
from gbdsl.program import settings_for
from gbdsl.runtime.computer import Adviser
from gbdsl.runtime.strong import StrongAdviser

log = logging.getLogger(__name__)

MOST_KEPT = 16
Key = tuple[str, frozenset[tuple[str, str]]]


class StillLearning(Exception):
    pass


class Opponents:
    def __init__(self) -> None:
        self._learned: OrderedDict[Key, Adviser | None] = OrderedDict()
        self._learning: threading.Thread | None = None

    def strong(self, game: Offered, settings: Mapping[str, str]) -> Adviser | None:
        """None if learning has failed. Raises StillLearning; one game is learned at a time."""
        key = (game.revision, frozenset(settings.items()))
        if key in self._learned:
            self._learned.move_to_end(key)
            return self._learned[key]

        if not (self._learning and self._learning.is_alive()):
            while len(self._learned) >= MOST_KEPT:
                self._learned.popitem(last=False)
            self._learning = threading.Thread(
                target=self._learn, args=(key, game, settings), daemon=True
            )
            self._learning.start()
        raise StillLearning

    def _learn(self, key: Key, game: Offered, settings: Mapping[str, str]) -> None:
        try:
            self._learned[key] = _skilled(game, settings)
        except Exception:
            log.exception("The strong computer could not learn %s.", game.file)
            self._learned[key] = None


def _skilled(game: Offered, settings: Mapping[str, str]) -> Adviser:
    """Skilled and not best play: solving a game can take more memory than all the matches."""
    from gbdsl.analysis.learn.policies import strong_player

    program = game.program
    return StrongAdviser(strong_player(program, settings_for(program, settings), program.start))
