"""The commands that only ask, and change nothing."""

import secrets
from dataclasses import replace

from gbdsl.bot import telling
from gbdsl.bot.lobby import Lobby
from gbdsl.bot.messages import Message, Refusal, Reply
from gbdsl.bot.moves import check_turn
from gbdsl.bot.turns import Turns
from gbdsl.runtime.commands import roll_typed
from gbdsl.runtime.generator import SplitMix64
from gbdsl.runtime.values import fold

MOST_LISTED = 10
LONGEST_RULE = 1_500
HELP = [
    "!fight NAME challenges, !fight alone opens seats, and !fight computer plays me. "
    "Add a game (see !games) or settings (NAME=VALUE). Answer with !accept, !decline or !join.",
    "A move is its command or its number, such as !1. "
    "Also: !status, !moves, !rules, !forfeit, !record, !roll 2d6.",
]


def answer(message: Message, lines: list[str]) -> Reply:
    sender = message.sender
    if message.is_private:
        return Reply(lines, to=sender)
    return Reply(lines, message.channel, prefix=f"{sender.name}: ", handles=[sender.handle])


class Queries:
    def __init__(self, turns: Turns, lobby: Lobby) -> None:
        self.turns, self.lobby = turns, lobby
        self.store = turns.store

    def help(self, message: Message, words: list[str]) -> list[Reply]:
        return [answer(message, HELP)]

    def games(self, message: Message, words: list[str]) -> list[Reply]:
        games = [f"{game.name} ({game.title})" for game in self.turns.games.all]
        return [answer(message, [f"{telling.DOT.join(games)}. !fight plays the first by default."])]

    def status(self, message: Message, words: list[str]) -> list[Reply]:
        match = self.store.match_of(message.sender.id)
        if words and words[0].isdecimal() and not (match and words[0] == str(match.number)):
            match = self.store.numbered(int(words[0][:15]))
            if match is None or match.channel != message.channel or not match.channel:
                raise Refusal("There is no match of that number here.")
        if match is None:
            return [answer(message, [self._matches_in(message.channel)])]

        if match.save is None:
            reply = self.lobby.standing(match)
        else:
            game = self.turns.open(match)
            ask, buttons = self.turns.what_next(match, game)
            reply = telling.to_match(match, [*telling.sheets(game), *ask] or ["In play."], buttons)
        return [_for_the_asker(reply, message)]

    def _matches_in(self, channel: str) -> str:
        matches = self.store.in_channel(channel, MOST_LISTED) if channel else []
        listed = [
            f"[{match.number}] {match.game}: {', '.join(each.name for each in match.people)}"
            for match in matches
        ]
        return telling.DOT.join(listed) or "No match is running here. Start one with !fight."

    def moves(self, message: Message, words: list[str]) -> list[Reply]:
        match = self.store.match_of(message.sender.id)
        if match is None or match.save is None:
            raise Refusal("You are not playing just now.")
        game, seat = self.turns.open(match), match.seat_of(message.sender) or ""
        if game.secret:
            check_turn(game, seat)

        seat = seat if game.secret else game.player or seat
        reply = telling.to_match(match, *telling.prompt(game, seat, in_full=True))
        if game.secret:
            return [replace(reply, channel="", to=message.sender)]
        return [_for_the_asker(reply, message)]

    def rules(self, message: Message, words: list[str]) -> list[Reply]:
        games, match = self.turns.games, self.store.match_of(message.sender.id)
        if words and (offered := games.find(words[0])):
            words = words[1:]
        else:
            offered = games.named(match.game if match else games.all[0].name)

        topics, wanted = offered.topics, fold(" ".join(words)).lstrip("!")
        fitting = sorted((title for title in topics if wanted in fold(title)), key=len)
        fitting += [title for title in topics if f"!{wanted}" in fold(" ".join(topics[title]))]
        if wanted and fitting:
            return [answer(message, _cut([f"{fitting[0]}:", *topics[fitting[0]]]))]

        lines = [] if wanted else [f"{offered.title}.", *next(iter(topics.values()), [])[:1]]
        lines.append(f"Ask for more with !rules and one of: {', '.join(topics)}.")
        settings = [f"{name}={value}" for name, value in offered.options.items()]
        lines += [f"Settings: {', '.join(settings)}."] if settings and not wanted else []
        return [answer(message, _cut(lines))]

    def record(self, message: Message, words: list[str]) -> list[Reply]:
        player_id: str | None = message.sender.id
        if words and (mentioned := message.mentions.get(words[0])):
            player_id = mentioned.id
        elif words:
            player_id = self.store.last_called("_".join(words).removeprefix("@"))

        lines = [
            f"{each.game}: {each.won} won, {each.lost} lost, {each.drawn} drawn"
            for each in self.store.tallies(player_id or "")[:MOST_LISTED]
        ]
        return [answer(message, [telling.DOT.join(lines) or "No results yet."])]

    def roll(self, message: Message, words: list[str]) -> list[Reply]:
        phrases = self.turns.games.all[0].Game.rules.phrase
        try:
            rolled = roll_typed(fold("".join(words)), SplitMix64(secrets.randbits(64)), phrases)
        except ValueError as wrong:
            raise Refusal(str(wrong)) from None
        return [answer(message, [rolled])]


def _for_the_asker(reply: Reply, message: Message) -> Reply:
    if message.is_private:
        return replace(reply, channel="", to=message.sender)
    return replace(reply, channel=message.channel, to=None)


def _cut(lines: list[str]) -> list[str]:
    whole = "\n".join(lines)
    if len(whole) > LONGEST_RULE:
        whole = whole[:LONGEST_RULE].rpartition(" ")[0] + "… The printed rulebook has the rest."
    return whole.split("\n")
