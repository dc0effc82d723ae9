"""A match in play: its moves, the computer's, the timer, forfeits and the result."""

import re
import secrets
import time
from collections.abc import Callable
from dataclasses import replace

from gbdsl.bot import telling
from gbdsl.bot.games import Games, Offered
from gbdsl.bot.limits import (
    COMPUTER_MOVES_AT_ONCE,
    LONGEST_RUN,
    MOST_COMPUTER_MOVES,
    SOLO_SECONDS,
    Limits,
)
from gbdsl.bot.match import Match
from gbdsl.bot.messages import Button, Message, Network, Refusal, Reply, one_line
from gbdsl.bot.opponents import Opponents, StillLearning
from gbdsl.bot.store import Store
from gbdsl.diagnostics.phrases import listed
from gbdsl.runtime.computer import Computer
from gbdsl.runtime.game import Game
from gbdsl.runtime.opening import LONGEST_NAME
from gbdsl.runtime.rules import PlayError
from gbdsl.runtime.values import fold

NEVER = 1e18
NUMBER = re.compile(r"!\s*(-?\d{1,15})")
ANSWER = re.compile(r"!\s*answer\b(.*)", re.IGNORECASE)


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
            game = offered.Game(seed, options, names=_seat_names(match), allow_set=False)
        except PlayError as fault:
            return self._broken(match, [], fault)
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
        self._wind_timer(match)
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
        if seat not in game.waiting:
            if game.secret:
                raise Refusal("You have picked already.")
            raise Refusal(f"It is {game.names[game.player or seat]}'s turn.")

        was_secret = game.secret
        how = self.network.how_to_pick_in_secret
        if was_secret and how and not message.is_private and len(match.people) > 1:
            raise Refusal(f"Everyone can read that, so it does not count. {how}")
        try:
            self._choose(match, game, seat, message)
        except PlayError as fault:
            return self._broken(match, telling.story(game.lines), fault)
        except ValueError as wrong:
            raise Refusal(str(wrong)) from None

        match.computer_moves = 0
        return self._go_on(match, game, self._after_a_pick(match, game, seat))

    def _choose(self, match: Match, game: Game, seat: str, message: Message) -> None:
        text, choices = message.text, game.choices_for(seat)
        answer = ANSWER.fullmatch(text)
        if answer and not any(choice.command == fold(text) for choice in choices):
            if not answer[1].strip():
                raise Refusal("Type your answer after !answer.")
            game.answer(answer[1], seat)
        elif number := NUMBER.fullmatch(text):
            if game.question:
                game.answer(number[1], seat)
            elif 1 <= int(number[1]) <= len(choices):
                game.choose(int(number[1]) - 1, seat)
            else:
                raise Refusal(f"Pick a number from 1 to {len(choices)}.")
        else:
            game.choose(_with_seats(match, message), seat)

    def _after_a_pick(self, match: Match, game: Game, seat: str) -> list[str]:
        if game.play.picks:
            return [f"{game.names[seat]} has picked."]
        match.turn += 1
        self._wind_timer(match)
        return telling.story(game.lines)

    def _after_a_change(self, match: Match, game: Game) -> list[Reply]:
        """If an edit of the game has moved the match, a move typed before it must not count."""
        revision = self.games.named(match.game).revision
        changed, match.revision = match.revision != revision, revision
        if not changed or not any(line.kind == "notice" for line in game.lines):
            return []
        match.turn += 1
        self._wind_timer(match)
        lines = ["The game's file has changed, so please look again.", *telling.story(game.lines)]
        return self._go_on(match, game, lines)

    def tend(self, match: Match) -> list[Reply]:
        """The computer is to move, or the time is up."""
        try:
            game = self.open(match)
        except Paused:
            match.computer_to_move = False
            self._wind_timer(match)
            self.store.keep(match)
            return []
        if changed := self._after_a_change(match, game):
            return changed
        if match.computer_to_move or match.deadline > self.clock():
            return self._go_on(match, game, [])

        late = [seat for seat in game.waiting if not match.seat(seat).computer]
        if not late:
            self._wind_timer(match)
            return self._go_on(match, game, [])
        names = listed([game.names[seat] for seat in late])
        return self.forfeit(match, game, late, f"Time is up for {names}.")

    def forfeit(self, match: Match, game: Game, seats: list[str], why: str) -> list[Reply]:
        """While two sides still have someone in them, the computer plays the empty seats."""
        for name in seats:
            match.seat(name).computer = "easy"
            game.let_computer_play(name, "easy")
        playing = [name for name in game.names if not _has_forfeited(match, name)]
        sides = {game.teams[name] for name in playing}
        if len(sides) < 2 or not match.people:
            return self._finish(match, game, [why], playing if len(sides) == 1 else [])

        self._wind_timer(match)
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
            return self._broken(match, lines + telling.story(game.lines), fault)
        if game.over:
            return self._finish(match, game, lines + telling.bars(game), list(game.winners))
        if match.computer_moves >= MOST_COMPUTER_MOVES:
            return self.call_off(match, "The computer's moves have no end.")

        match.save = game.save()
        replies = []
        if lines and game.play.picks and match.asked == match.turn:
            replies.append(telling.to_match(match, lines))
        elif lines or (match.asked != match.turn and not match.computer_to_move):
            ask, buttons = ([], []) if match.computer_to_move else self.what_next(match, game)
            shown = telling.bars(game) if ask else []
            match.asked = match.turn if ask else match.asked
            replies.append(telling.to_match(match, [*lines, *shown, *ask], buttons))
            replies += self._secret_menus(match, game) if ask else []
        self.store.keep(match)
        return replies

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

    def _finish(
        self, match: Match, game: Game, lines: list[str], winners: list[str]
    ) -> list[Reply]:
        for name in game.names:
            if player := match.seat(name).player:
                outcome = "won" if name in winners else "lost" if winners else "drawn"
                # To end a solo game with no win is to lose it.
                if _has_forfeited(match, name) or (len(match.seats) == 1 and not winners):
                    outcome = "lost"
                self.store.record(match, player, outcome, self.clock())
        self.store.remove(match)

        last = telling.result([game.names[name] for name in winners])
        if len(match.seats) == 1 and not winners:
            last = "The game is over."
        return [telling.to_match(match, [*lines, last])]

    def _broken(self, match: Match, lines: list[str], fault: PlayError) -> list[Reply]:
        self.store.remove(match)
        why = f"The game has a fault at line {fault.line}: {fault.message}"
        return [telling.to_match(match, [*lines, f"{why} The match is off, with no result."])]

    def call_off(self, match: Match, why: str) -> list[Reply]:
        self.store.remove(match)
        return [telling.to_match(match, [f"{why} The match is off, with no result."])]

    def _wind_timer(self, match: Match) -> None:
        seconds = self.limits.turn_seconds if len(match.people) > 1 else SOLO_SECONDS
        match.deadline = self.clock() + seconds if self.limits.turn_seconds else NEVER


def _has_forfeited(match: Match, name: str) -> bool:
    seat = match.seat(name)
    return bool(seat.player and seat.computer)


def _once(match: Match, notice: str) -> list[str]:
    if notice in match.notices:
        return []
    match.notices.append(notice)
    return [notice]


def _seat_names(match: Match) -> list[str]:
    """All different, and none that could be taken for a seat."""
    names: list[str] = []
    for number, seat in enumerate(match.seats, 1):
        name = one_line(seat.player.name) if seat.player else "Computer"
        name = name[: LONGEST_NAME - 8].lstrip("@ ").strip() or "Player"
        while re.fullmatch(r"p\d", fold(name)) or fold(name) in map(fold, names):
            name += f" ({number})"
        names.append(name)
    return names


def _with_seats(match: Match, message: Message) -> str:
    """The move, with a target that is mentioned or called by handle written as a seat."""
    text = message.text
    for mention, player in message.mentions.items():
        text = text.replace(mention, f"@{player.handle}")

    move, at, target = text.partition("@")
    for number, seat in enumerate(match.seats, 1):
        if at and seat.player and fold(target.strip()) == fold(seat.player.handle):
            return f"{move}@p{number}"
    return text
