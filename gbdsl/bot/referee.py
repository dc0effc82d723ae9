"""Hears each message, and stores its effect together with the posts that answer it."""

import logging
import re
import time
from collections.abc import Callable
from dataclasses import replace

from gbdsl.bot.games import Games
from gbdsl.bot.limits import LONGEST_MESSAGE, LONGEST_RUN, Limits, RateLimiter
from gbdsl.bot.lobby import Lobby
from gbdsl.bot.match import Match
from gbdsl.bot.messages import Message, Network, Player, Post, Refusal, Reply, one_line
from gbdsl.bot.queries import Queries, answer
from gbdsl.bot.results import call_off
from gbdsl.bot.store import Store
from gbdsl.bot.turns import Paused, Turns
from gbdsl.runtime.values import fold

log = logging.getLogger(__name__)

Command = Callable[[Message, list[str]], list[Reply]]
COMMAND = re.compile(r"!-?\w")
# Longer than any network takes to deliver a message again.
REMEMBERED_SECONDS = 24 * 3600


class Referee:
    """Call `hear` for each message and `tick` about once a second. Send the store's posts."""

    def __init__(
        self,
        games: Games,
        store: Store,
        network: Network,
        limits: Limits,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.store = store
        self._network = network
        self._clock = clock
        self._limiter = RateLimiter(limits)
        self._turns = Turns(games, store, network, limits, clock)
        self._lobby = lobby = Lobby(self._turns)
        self._timers_run_from = 0.0
        self._grace = limits.turn_seconds
        self._last_tended = 0

        queries = Queries(self._turns, lobby)
        self._commands: dict[str, Command] = {
            "fight": lobby.fight,
            "play": lobby.fight,
            "accept": lobby.accept,
            "join": lobby.accept,
            "decline": lobby.decline,
            "computer": lobby.computer,
            "set": lobby.set,
            "forfeit": self._forfeit,
            "end": self._end,
            "help": queries.help,
            "games": queries.games,
            "status": queries.status,
            "moves": queries.moves,
            "rules": queries.rules,
            "record": queries.record,
            "roll": queries.roll,
        }

    def connected(self) -> None:
        """No one loses for the time that the bot was away: all get a whole turn from now."""
        self._timers_run_from = self._clock() + self._grace

    def hear(self, message: Message) -> list[Post]:
        """The posts that answer it. They are in the store too, until they are marked as sent."""
        if not COMMAND.match(message.text.lstrip()):
            return []
        sender, now = message.sender.id, self._clock()
        if not self._limiter.allows(sender, self.store.waiting_for(sender), now):
            if not self._limiter.should_tell(sender):
                return []
            return self._refuse(message, "That is too fast for me. Wait a few seconds.")

        try:
            with self.store.transaction():
                if message.id and not self.store.is_new(message.id, now):
                    return []
                return self._queue(self._obey(message), sender)
        except Refusal as refusal:
            return self._refuse(message, str(refusal))
        except Exception:
            log.exception("A command failed.")
            return self._refuse(message, "Something went wrong in me. Nothing has changed.")

    def tick(self) -> None:
        now, began = self._clock(), time.thread_time()
        # Each takes its turn, even if the first would use up all the time at every tick.
        for number in sorted(self.store.due(now), key=lambda each: each <= self._last_tended):
            self._last_tended = number
            match = self.store.numbered(number)
            if match and (match.computer_to_move or now >= self._timers_run_from):
                self._tend(match)
            if time.thread_time() - began > LONGEST_RUN:
                break
        self._limiter.forget_the_quiet(now)
        self.store.forget_heard(now - REMEMBERED_SECONDS)

    def renamed(self, old_id: str, player: Player) -> None:
        """For a network that sees a player's identity change, as IRC does with a nick."""
        with self.store.transaction():
            self.store.move_results(old_id, player)
            match = self.store.match_of(old_id)
            if match and (old_id == player.id or not self.store.match_of(player.id)):
                for seat in match.seats:
                    if seat.player and seat.player.id == old_id:
                        seat.player = player
                self.store.keep(match)

    def _tend(self, match: Match) -> None:
        try:
            with self.store.transaction():
                tend = self._lobby.lapse if match.save is None else self._turns.tend
                self._queue(tend(match), "")
        except Exception:
            log.exception("Match %d failed.", match.number)
            # It is left as it was stored, for its players or the operator to look at.
            with self.store.transaction():
                if stored := self.store.numbered(match.number):
                    later = self._clock() + REMEMBERED_SECONDS
                    self.store.keep(replace(stored, computer_to_move=False, deadline=later))

    def _obey(self, message: Message) -> list[Reply]:
        if len(message.text) > LONGEST_MESSAGE:
            raise Refusal(f"A command may have at most {LONGEST_MESSAGE} characters.")
        message = replace(message, text=one_line(message.text))
        verb, *words = re.sub(r" ?= ?", "=", message.text[1:]).replace(", ", " ").split()
        command = self._commands.get(fold(verb))

        if message.turn is not None:
            number = message.turn.partition(".")[0]
            pressed = self.store.numbered(int(number)) if number.isdecimal() else None
            if pressed is None or pressed.stamp != message.turn:
                raise Refusal("That button is out of date.")
            if pressed.save is not None and not pressed.seat_of(message.sender):
                raise Refusal("That button is for the players of another match.")

        match = self.store.match_of(message.sender.id)
        if match is None or match.save is None:
            return command(message, words) if command else _hint(message, verb)
        if command and not self._is_a_move(match, message, verb):
            return command(message, words)
        if message.channel not in ("", match.channel):
            raise Refusal(f"Match {match.number} is played elsewhere.")
        return self._turns.move(match, self._turns.open(match), message)

    def _is_a_move(self, match: Match, message: Message, verb: str) -> bool:
        """A game's own `!fight` or `!accept` comes first, while it is on offer."""
        offered = self._turns.games.find(match.game)
        if not offered or fold(verb) not in {move.split()[0] for move in offered.Game.rules.moves}:
            return False
        try:
            game = self._turns.open(match)
        except Paused:
            return False
        seat = match.seat_of(message.sender) or ""
        choices = game.choices_for(seat) if seat in game.waiting else []
        return any(each.command and each.command.split()[0] == f"!{fold(verb)}" for each in choices)

    def _forfeit(self, message: Message, words: list[str]) -> list[Reply]:
        match = self.store.match_of(message.sender.id)
        if match is None:
            raise Refusal("You are in no match.")
        if match.save is None:
            return self._lobby.leave(match, message.sender)
        try:
            game = self._turns.open(match)
        except Paused:
            return call_off(self.store, match, f"{message.sender.name} stops waiting.")
        seat = match.seat_of(message.sender) or ""
        return self._turns.forfeit(match, game, [seat], f"{game.names[seat]} forfeits.")

    def _end(self, message: Message, words: list[str]) -> list[Reply]:
        if not message.is_operator:
            raise Refusal("Only my operator can end a match. You can leave yours with !forfeit.")
        match = self.store.numbered(int(words[0][:15])) if words and words[0].isdecimal() else None
        if match is None:
            raise Refusal("Give the number of a match that is running, as in !end 3.")
        return call_off(self.store, match, "The operator has stopped this.")

    def _refuse(self, message: Message, reason: str) -> list[Post]:
        with self.store.transaction():
            if message.id and not self.store.is_new(message.id, self._clock()):
                return []
            # On a slow network, copies of one refusal would hold up everyone's moves.
            reply, sender = answer(message, [reason]), message.sender.id
            if self.store.is_waiting(reply, self._network.texts(reply)[0], sender):
                return []
            return self._queue([reply], sender)

    def _queue(self, replies: list[Reply], cause: str) -> list[Post]:
        return [
            post
            for reply in replies
            for post in self.store.queue(reply, self._network.texts(reply), cause)
        ]


def _hint(message: Message, verb: str) -> list[Reply]:
    """An unknown command in a channel may be meant for another bot."""
    if verb.isdecimal() or message.is_private:
        raise Refusal("You are not playing just now. !help tells you how to start.")
    return []
