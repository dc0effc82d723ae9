"""How a match ends: who has won, what goes on the record, and the last words."""

from gbdsl.bot import telling
from gbdsl.bot.match import Match
from gbdsl.bot.messages import Reply
from gbdsl.bot.store import Store
from gbdsl.diagnostics.phrases import listed
from gbdsl.runtime.game import Game
from gbdsl.runtime.rules import PlayError


def winners_by_forfeit(match: Match, game: Game) -> list[str] | None:
    """None if the match can go on, with the computer in the empty seats."""
    teams = game.teams
    stayed = [name for name in game.names if not match.seat(name).has_forfeited]
    standing = [name for name in stayed if not _is_out(game, name)]
    sides = {teams[name] for name in standing or stayed}

    # Where all are on one team, there is no one to win against.
    if len(sides) == 1 and len(set(teams.values())) > 1:
        return [name for name in stayed if teams[name] in sides]
    return None if match.people else []


def _is_out(game: Game, name: str) -> bool:
    """Only a game with `knock out` has this variable."""
    return bool(game.play.seats[int(name.removeprefix("p"))].get(":out"))


def finish(
    store: Store, match: Match, game: Game, lines: list[str], winners: list[str], now: float
) -> list[Reply]:
    for name in game.names:
        if player := match.seat(name).player:
            store.record(match, player, _outcome(match, name, winners), now)
    store.remove(match)
    return [telling.to_match(match, [*lines, _result(match, game, winners)])]


def _outcome(match: Match, name: str, winners: list[str]) -> str:
    if match.seat(name).has_forfeited:
        return "lost"
    if name in winners:
        return "won"
    # To end a solo game with no win is to lose it.
    return "lost" if winners or len(match.seats) == 1 else "drawn"


def _result(match: Match, game: Game, winners: list[str]) -> str:
    """Whoever has forfeited is not named as a winner, however their seat has fared."""
    if names := [game.names[name] for name in winners if not match.seat(name).has_forfeited]:
        return f"{listed(names)} {'wins' if len(names) == 1 else 'win'}."
    if winners:
        return "The computer wins."
    return "The game is over." if len(match.seats) == 1 else "No one wins."


def call_off(store: Store, match: Match, why: str) -> list[Reply]:
    store.remove(match)
    return [telling.to_match(match, f"{why} The match is off, with no result.".split("\n"))]


def break_off(store: Store, match: Match, lines: list[str], fault: PlayError) -> list[Reply]:
    why = f"The game has a fault at line {fault.line}: {fault.message}"
    return call_off(store, match, "\n".join([*lines, why]))
