"""A match in play: its moves, the computer's, the timer and forfeits."""

import secrets
import time
from collections.abc import Callable
from dataclasses import replace

from gbdsl.bot import results, telling
from gbdsl.bot.games import Games, Offered
from gbdsl.bot.limits import (
    COMPUTER_MOVES_AT_ONCE,
    LONGEST_RUN,
    LOOK_AGAIN_SECONDS,
    MOST_COMPUTER_MOVES,
    SOLO_SECONDS,
    Limits,
)
from gbdsl.bot.match import Match
from gbdsl.bot.messages import Button, Message, Network, Refusal, Reply
from gbdsl.bot.moves import check_turn, make_move
from gbdsl.bot.opponents import Opponents, StillLearning
from gbdsl.bot.store import Store
from gbdsl.diagnostics.phrases import listed
from gbdsl.runtime.computer import Computer
from gbdsl.runtime.game import Game
from gbdsl.runtime.rules import PlayError


class Paused(Refusal):
    """The match's save does not fit its game as that is now. Nothing of it is lost."""


class Turns:
    def __init__(
        self,
        games: Games,
        store: Store,
        network: Network,
        limits: Limits,
        clock: Callable[[], float],
    ) -> None:
        self.games = games
        self.store = store
        self.network = network
        self.limits = limits
        self.clock = clock
        self.opponents = Opponents()

    def start(self, match: Match, offered: Offered) -> list[Reply]:
        # A short seed could be worked out from the rolls.
        seed, options = secrets.randbits(64), offered.settings | match.settings
        try:
            game = offered.Game(seed, options, names=match.seat_names(), allow_set=False)
        except PlayError as fault:
            return results.break_off(self.store, match, [], fault)
        except ValueError as wrong:
            raise Refusal(str(wrong)) from None
        for number, seat in enumerate(match.seats, 1):
            if seat.computer:
                game.let_computer_play(f"p{number}", seat.computer)
        match.revision = offered.revision

        teams: dict[int, list[str]] = {}
        for name, team in game.teams.items():
            teams.setdefault(team, []).append(game.names[name])
        opening = f"{offered.title}: {' against '.join(map(listed, teams.values()))}."
        if self.limits.turn_seconds and len(match.people) > 1:
            opening += f" You have {telling.duration(self.limits.turn_seconds)} for each move."
        return self._go_on(match, game, [opening, *telling.story(game.lines)])

    def open(self, match: Match) -> Game:
        offered = self.games.find(match.game)
        try:
            if offered is None:
                raise ValueError("I am not running its game just now.")
            return offered.Game.load(match.save or "", allow_set=False)
        except (ValueError, PlayError) as why:
            raise Paused(
                f"Match {match.number} cannot go on: {why} It is kept until the game is put back, "
                "or until a player ends it with !forfeit."
            ) from None

    def move(self, match: Match, game: Game, message: Message) -> list[Reply]:
        if changed := self._after_a_change(match, game):
            return changed
        seat = match.seat_of(message.sender) or ""
        check_turn(game, seat)

        how = self.network.how_to_pick_in_secret
        if game.secret and how and not message.is_private and len(match.people) > 1:
            raise Refusal(f"Everyone can read that, so it does not count. {how}")
        try:
            make_move(match, game, seat, message)
        except PlayError as fault:
            return results.break_off(self.store, match, telling.story(game.lines), fault)
        except ValueError as wrong:
            raise Refusal(str(wrong)) from None

        match.computer_moves = 0
        return self._go_on(match, game, self._after_a_pick(match, game, seat))

    def _after_a_pick(self, match: Match, game: Game, seat: str) -> list[str]:
        if game.play.picks:
            return [f"{game.names[seat]} has picked."]
        match.turn += 1
        return telling.story(game.lines)

    def _after_a_change(self, match: Match, game: Game) -> list[Reply]:
        """If an edit of the game has moved the match, a move typed before it must not count."""
        revision = self.games.named(match.game).revision
        changed, match.revision = match.revision != revision, revision
        if not changed or not any(line.kind == "notice" for line in game.lines):
            return []
        match.turn += 1
        lines = ["The game's file has changed, so please look again.", *telling.story(game.lines)]
        return self._go_on(match, game, lines)

    def tend(self, match: Match) -> list[Reply]:
        """The computer is to move, or the time is up."""
        try:
            game = self.open(match)
        except Paused:
            # When the game is back, the players are asked again and get a whole turn's time.
            match.computer_to_move, match.asked = False, -1
            match.deadline = self.clock() + LOOK_AGAIN_SECONDS
            self.store.keep(match)
            return []
        if changed := self._after_a_change(match, game):
            return changed

        late = [seat for seat in game.waiting if not match.seat(seat).computer]
        if match.computer_to_move or match.asked != match.turn:
            return self._go_on(match, game, [])
        if not late or not self.limits.turn_seconds:
            self._wind_timer(match)
            return self._go_on(match, game, [])
        names = listed([game.names[seat] for seat in late])
        return self.forfeit(match, game, late, f"Time is up for {names}.")

    def forfeit(self, match: Match, game: Game, seats: list[str], why: str) -> list[Reply]:
        for name in seats:
            match.seat(name).computer = "easy"
            game.let_computer_play(name, "easy")
        if (winners := results.winners_by_forfeit(match, game)) is not None:
            return results.finish(self.store, match, game, [why], winners, self.clock())

        match.turn += 1
        return self._go_on(match, game, [f"{why} The computer plays on in that place."])

    def what_next(self, match: Match, game: Game) -> tuple[list[str], list[Button]]:
        waiting = [seat for seat in game.waiting if not match.seat(seat).computer]
        if not waiting:
            return [], []
        how = self.network.how_to_pick_in_secret
        if game.secret and how and len(match.people) > 1:
            names = listed([game.names[seat] for seat in waiting])
            ask = f"{names}: pick in secret. {how}"
            return [ask], [Button("Pick in secret", "!moves")]
        prompts = [telling.prompt(game, seat) for seat in waiting]
        return [line for lines, _ in prompts for line in lines], prompts[0][1]

    def _go_on(self, match: Match, game: Game, lines: list[str]) -> list[Reply]:
        """Let the computer move, keep the match, and say where it stands."""
        try:
            lines += self._computers_moves(match, game)
        except PlayError as fault:
            return results.break_off(self.store, match, lines + telling.story(game.lines), fault)
        if game.over:
            lines += telling.bars(game)
            return results.finish(self.store, match, game, lines, list(game.winners), self.clock())
        if match.computer_moves >= MOST_COMPUTER_MOVES:
            return results.call_off(self.store, match, "The computer's moves have no end.")

        match.save = game.save()
        if match.computer_to_move or match.asked == match.turn:
            replies = [telling.to_match(match, lines)] if lines else []
        else:
            replies = self._ask(match, game, lines)
        self.store.keep(match)
        return replies

    def _ask(self, match: Match, game: Game, lines: list[str]) -> list[Reply]:
        """The players' time runs from here, however long the computer took before."""
        match.asked = match.turn
        self._wind_timer(match)
        ask, buttons = self.what_next(match, game)
        reply = telling.to_match(match, [*lines, *telling.bars(game), *ask], buttons)
        return [reply, *self._secret_menus(match, game)]

    def _secret_menus(self, match: Match, game: Game) -> list[Reply]:
        """Where there are no buttons to ask with, each player is sent their own options."""
        if not game.secret or not self.network.sends_secret_menus or len(match.people) < 2:
            return []
        return [
            replace(telling.to_match(match, *telling.prompt(game, seat)), channel="", to=person)
            for seat in game.waiting
            if (person := match.seat(seat).person)
        ]

    def _computers_moves(self, match: Match, game: Game) -> list[str]:
        lines: list[str] = []
        began = time.thread_time()
        for made in range(COMPUTER_MOVES_AT_ONCE + 1):
            seat = next((each for each in game.waiting if match.seat(each).computer), None)
            match.computer_to_move = seat is not None
            has_time = made < COMPUTER_MOVES_AT_ONCE and time.thread_time() - began < LONGEST_RUN
            if seat is None or not has_time:
                break

            try:
                computer = self._computer(match, game, seat)
            except StillLearning:
                return lines + _once(match, "The computer is studying this game. One moment.")
            choice, was_secret = computer.pick(game, seat), game.secret
            game.choose(choice, seat)
            match.computer_moves += 1
            lines += [said for notice in computer.take_notices() for said in _once(match, notice)]
            lines += [] if was_secret else [f"{game.names[seat]}: {choice.label}"]
            lines += self._after_a_pick(match, game, seat)
        return lines

    def _computer(self, match: Match, game: Game, seat: str) -> Computer:
        if match.seat(seat).computer == "easy":
            return Computer(seed=secrets.randbits(64))
        adviser = self.opponents.strong(self.games.named(match.game), game.options)
        return Computer(adviser, secrets.randbits(64))

    def _wind_timer(self, match: Match) -> None:
        # With no timer there is still a deadline, since the bot may be started again with one.
        seconds = self.limits.turn_seconds or LOOK_AGAIN_SECONDS
        match.deadline = self.clock() + (seconds if len(match.people) > 1 else SOLO_SECONDS)


def _once(match: Match, notice: str) -> list[str]:
    if notice in match.notices:
        return []
    match.notices.append(notice)
    return [notice]
