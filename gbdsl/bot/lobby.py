"""Before a match starts: challenges, open seats, and agreeing on the settings."""

from gbdsl.bot import telling
from gbdsl.bot.games import Offered
from gbdsl.bot.limits import CHALLENGE_SECONDS
from gbdsl.bot.match import Match, Seat
from gbdsl.bot.messages import Button, Message, Player, Refusal, Reply
from gbdsl.bot.results import call_off
from gbdsl.bot.turns import Turns
from gbdsl.diagnostics.phrases import counted, listed
from gbdsl.runtime.opening import Opening, open_play
from gbdsl.runtime.values import fold

COMPUTERS = {"computer": "strong", "computer:strong": "strong", "computer:easy": "easy"}


class Lobby:
    def __init__(self, turns: Turns) -> None:
        self.turns = turns
        self.games, self.store = turns.games, turns.store

    def fight(self, message: Message, words: list[str]) -> list[Reply]:
        self._check_free(message.sender)
        if self.store.count() >= self.turns.limits.matches:
            raise Refusal("I have as many matches as I can referee. Try again when one has ended.")

        offered, settings, seats = None, {}, [Seat(message.sender)]
        for word in words:
            name, equals, value = word.partition("=")
            if equals:
                settings[fold(name)] = value
            elif not offered and (game := self.games.find(word)):
                offered = game
            else:
                seats += [_seat_for(each, message) for each in _names_in(word)]
        offered = offered or self.games.named(self.games.all[0].name)

        invited = [seat.invited for seat in seats if seat.invited]
        if any(_is_for(seat, message.sender) for seat in seats):
            raise Refusal("You cannot challenge yourself. Try !fight computer.")
        if len(set(invited)) < len(invited):
            raise Refusal("Name each player only once.")

        option = offered.players_option
        if option and option not in settings and len(seats) > _players(offered, settings):
            settings[option] = str(len(seats))
        match = Match(offered.name, message.channel, seats, settings)
        self._fit_seats(match, offered)
        if not message.channel and not all(seat.is_taken for seat in match.seats):
            raise Refusal("A match with other people must be played in a channel.")
        return self._changed(match)

    def accept(self, message: Message, words: list[str]) -> list[Reply]:
        """Takes the seat that is kept for the sender, or else an open one."""
        self._check_free(message.sender)
        challenges = self.store.challenges(message.channel)
        kept = [each for each in challenges if _kept_seat(each, message.sender)]
        free = [each for each in challenges if any(seat.is_open for seat in each.seats)]
        match = _the_one(kept + free if words else kept or free, message, words)

        seat = _kept_seat(match, message.sender) or next(s for s in match.seats if s.is_open)
        seat.player, seat.invited, seat.invited_name = message.sender, "", ""
        return self._changed(match)

    def decline(self, message: Message, words: list[str]) -> list[Reply]:
        challenges = self.store.challenges(message.channel)
        match = _the_one([c for c in challenges if _kept_seat(c, message.sender)], message, words)
        self.store.remove(match)
        return [telling.to_match(match, [f"{message.sender.name} declines the challenge."])]

    def leave(self, match: Match, player: Player) -> list[Reply]:
        seat = match.seat_of(player) or ""
        if seat == "p1":
            self.store.remove(match)
            return [telling.to_match(match, [f"{player.name} withdraws the challenge."])]
        match.seat(seat).player = None
        return self._changed(match)

    def computer(self, message: Message, words: list[str]) -> list[Reply]:
        match = self._own_challenge(message.sender)
        level = fold(words[0]) if words else "strong"
        if level not in COMPUTERS.values():
            raise Refusal("Type !computer, or !computer easy.")
        seat = next((seat for seat in match.seats if seat.is_open), None)
        if seat is None:
            raise Refusal("No seat is open. Use !forfeit to withdraw the challenge.")
        seat.computer = level
        return self._changed(match)

    def set(self, message: Message, words: list[str]) -> list[Reply]:
        match = self._own_challenge(message.sender)
        if not words or not all("=" in word for word in words):
            raise Refusal("Write each setting as NAME=VALUE. !rules lists them.")
        for word in words:
            name, _, value = word.partition("=")
            match.settings[fold(name)] = value

        # No one is held to settings that they have not seen.
        for seat in match.seats[1:]:
            if seat.player:
                seat.invited, seat.invited_name, seat.player = (
                    seat.player.id,
                    seat.player.name,
                    None,
                )
        match.turn += 1
        self._fit_seats(match, self.games.named(match.game))
        return self._changed(match)

    def lapse(self, match: Match) -> list[Reply]:
        self.store.remove(match)
        return [telling.to_match(match, [f"{match.people[0].name}'s challenge has lapsed."])]

    def standing(self, match: Match) -> Reply:
        offered = self.games.find(match.game)
        settings = ", ".join(f"{name}={value}" for name, value in match.settings.items())
        game = (offered.title if offered else match.game) + (f" ({settings})" if settings else "")
        host, *others = match.seats
        named = [
            s.player.name if s.player else s.invited_name or "the computer"
            for s in others
            if not s.is_open
        ]
        challenger = host.player.name if host.player else ""
        verb = f"challenges {listed(named)} to" if named else "wants to play"
        lines, buttons = [f"{challenger} {verb} {game}."], []

        if invited := [seat.invited_name for seat in others if seat.invited]:
            lines.append(f"{listed(invited)}: !accept or !decline.")
            buttons += [
                Button(word.title(), f"!{word} {match.number}") for word in ("accept", "decline")
            ]
        if free := sum(seat.is_open for seat in others):
            lines.append(
                f"{counted(free, 'seat')} open: !join, or {challenger} can type !computer."
            )
            buttons.append(Button("Join", f"!join {match.number}"))
        return telling.to_match(match, [" ".join(lines)], buttons)

    def _changed(self, match: Match) -> list[Reply]:
        # The game may have been edited, or taken away, since the challenge was made.
        offered = self.games.find(match.game)
        if offered is None:
            return call_off(self.store, match, f"I am not running {match.game} any more.")
        try:
            self._fit_seats(match, offered)
        except Refusal as misfit:
            return call_off(self.store, match, f"The game's file has changed. {misfit}")

        match.deadline = self.turns.clock() + CHALLENGE_SECONDS
        self.store.keep(match)
        if all(seat.is_taken for seat in match.seats):
            return self.turns.start(match, offered)
        return [self.standing(match)]

    def _fit_seats(self, match: Match, offered: Offered) -> None:
        players = _players(offered, match.settings)
        if any(not seat.is_open for seat in match.seats[players:]):
            size = counted(players, "player")
            raise Refusal(f"{offered.title} is for {size}. !games lists the games.")
        match.seats = [*match.seats, *(Seat() for _ in range(players))][:players]

    def _check_free(self, player: Player) -> None:
        if match := self.store.match_of(player.id):
            raise Refusal(f"You are in match {match.number}. Finish it first, or !forfeit.")

    def _own_challenge(self, player: Player) -> Match:
        match = self.store.match_of(player.id)
        if match and match.save is not None:
            raise Refusal("The match has started, so its seats and settings are fixed.")
        if match is None or match.seat_of(player) != "p1":
            raise Refusal("Only the player who made a challenge can change it.")
        return match


def _players(offered: Offered, settings: dict[str, str]) -> int:
    rules = offered.Game.rules
    try:
        return open_play(
            rules, Opening(0, offered.settings | settings, [], rules.start), None
        ).players
    except ValueError as wrong:
        raise Refusal(str(wrong)) from None


def _names_in(word: str) -> list[str]:
    """People write `Bo,Cy and Di`, and IRC clients complete a nick with a colon."""
    return [name for name in word.rstrip(":").split(",") if name and fold(name) != "and"]


def _seat_for(word: str, message: Message) -> Seat:
    if player := message.mentions.get(word):
        return Seat(invited=player.id, invited_name=player.name)
    if fold(word) in COMPUTERS:
        return Seat(computer=COMPUTERS[fold(word)])
    if fold(word).startswith("computer:"):
        raise Refusal("Type computer, or computer:easy.")
    handle = word.removeprefix("@")
    if not handle:
        raise Refusal("Write the player's name right after the @.")
    return Seat(invited=f"@{fold(handle)}", invited_name=handle[:32])


def _is_for(seat: Seat, player: Player) -> bool:
    return seat.invited in (player.id, f"@{fold(player.handle)}")


def _kept_seat(match: Match, player: Player) -> Seat | None:
    return next((seat for seat in match.seats if _is_for(seat, player)), None)


def _the_one(challenges: list[Match], message: Message, words: list[str]) -> Match:
    """The only challenge, or the one that the words name by its number or its challenger."""
    found = {each.number: each for each in challenges}
    if words:
        mentioned = message.mentions.get(words[0])
        wanted = fold(mentioned.handle if mentioned else words[0].lstrip("@#"))
        found = {n: c for n, c in found.items() if wanted in (str(n), fold(c.people[0].handle))}
    if not found:
        raise Refusal("There is no such challenge for you here. Start one with !fight.")
    if len(found) > 1:
        choices = [f"{each.number} ({each.people[0].name})" for each in found.values()]
        raise Refusal(f"Add the number of the one that you mean: {', '.join(choices[:8])}.")
    return next(iter(found.values()))
