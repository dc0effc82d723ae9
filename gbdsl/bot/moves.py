"""Reads what a player has typed as a move in their game."""

import re

from gbdsl.bot.match import Match
from gbdsl.bot.messages import Message, Refusal
from gbdsl.runtime.game import Game
from gbdsl.runtime.values import fold

NUMBER = re.compile(r"!(-?\d{1,15})")
ANSWER = re.compile(r"!answer\b(.*)", re.IGNORECASE)


def check_turn(game: Game, seat: str) -> None:
    if seat in game.waiting:
        return
    if int(seat.removeprefix("p")) in game.play.picks:
        raise Refusal("You have picked already.")
    if game.secret:
        raise Refusal("This pick is for the others.")
    raise Refusal(f"It is {game.names[game.player or seat]}'s turn.")


def make_move(match: Match, game: Game, seat: str, message: Message) -> None:
    """Raises Refusal, or whatever `Game.choose` raises."""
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
        game.choose(_aimed_at_a_seat(match, game, message), seat)


def _aimed_at_a_seat(match: Match, game: Game, message: Message) -> str:
    """The move, with its target written as a seat."""
    players = {name: player for name in game.names if (player := match.seat(name).player)}
    for mention, mentioned in message.mentions.items():
        if mention in message.text:
            for name, player in players.items():
                if player.id == mentioned.id:
                    return message.text.replace(mention, f"@{name}")
            raise Refusal(f"{mentioned.name} is not in this match.")

    move, _, target = message.text.partition("@")
    # The moves on offer are written with the game's names, so those come before any handle.
    seats = {fold(player.handle): name for name, player in players.items()}
    seats |= {fold(called): name for name, called in game.names.items()}
    seat = seats.get(fold(target.strip()))
    return f"{move}@{seat}" if seat else message.text
