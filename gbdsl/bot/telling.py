"""A game in a few lines of chat: what happened, the bars, and what can be done next."""

from collections.abc import Iterable, Sequence

from gbdsl.bot.limits import LONGEST_TURN
from gbdsl.bot.match import Match
from gbdsl.bot.messages import Button, Reply
from gbdsl.runtime.choices import Choice, short_command, short_label
from gbdsl.runtime.game import Game
from gbdsl.runtime.lines import SHORT_KINDS, Line
from gbdsl.runtime.sheet import SheetLine

DOT = " · "
SHORT_LINE = 80
# Lines of the sheet that are only worth telling when they are there.
HELD_OR_NOT = ("flag", "item", "codeword")


def to_match(match: Match, lines: Sequence[str], buttons: Sequence[Button] = ()) -> Reply:
    players = [seat.player for seat in match.seats if seat.player]
    handles = [player.handle for player in players] + [seat.invited_name for seat in match.seats]
    alone = None if match.channel else players[0]
    prefix = f"[{match.number}] "
    return Reply(_shortened(lines), match.channel, alone, prefix, buttons, match.stamp, handles)


def _shortened(lines: Sequence[str]) -> Sequence[str]:
    whole = "\n".join(lines)
    if len(whole) <= LONGEST_TURN:
        return lines
    half = LONGEST_TURN // 2
    return f"{whole[:half]}…\n(Too much to tell here.)\n…{whole[-half:]}".split("\n")


def story(lines: Iterable[Line]) -> list[str]:
    """Rolls, changes and short sentences that follow each other share a line."""
    told: list[str] = []
    after_short = False
    # The referee announces the end in its own words.
    for line in (line for line in lines if line.kind != "ending"):
        short = line.kind in SHORT_KINDS or (line.kind != "title" and len(line.text) <= SHORT_LINE)
        text = f"(Picture: {line.text})" if line.kind == "picture" else line.text
        if short and after_short:
            told[-1] += DOT + text
        else:
            told.append(text)
        after_short = short
    return told


def bars(game: Game) -> list[str]:
    """A game with no bars shows its stats, if they are few."""
    sheet = game.sheet
    shown = [line for line in sheet if line.style == "bar"]
    stats = [line for line in sheet if line.style == "stat"]
    owners = _by_owner(game, shown or (stats if len(stats) <= 3 * len(game.names) else []))
    return [DOT.join(owners)] if owners else []


def sheets(game: Game) -> list[str]:
    return _by_owner(game, [x for x in game.sheet if x.value or x.style not in HELD_OR_NOT])


def _by_owner(game: Game, lines: Sequence[SheetLine]) -> list[str]:
    names = game.names if len(game.names) > 1 else {}
    entries: dict[str | None, list[str]] = {}
    for line in lines:
        text = f"{line.label} {line.text}" + (f"/{line.full}" if line.full is not None else "")
        entries.setdefault(line.seat, []).append(line.label if line.value is True else text)
    return [
        (f"{names[seat]}: " if seat in names else "") + ", ".join(texts)
        for seat, texts in entries.items()
    ]


def prompt(game: Game, seat: str, in_full: bool = False) -> tuple[list[str], list[Button]]:
    """What the seat can do. Options that are there at any time are listed only `in_full`."""
    name = game.names[seat]
    if question := game.question:
        if question.kind == "riddle":
            return [f"{name}, type !answer and your answer."], []
        return [f"{name}, type ! and a number from {question.low} to {question.high}."], []

    offers, buttons = [], []
    position = 1
    for group in game.menu(seat):
        if in_full or not group[0].anytime:
            offers.append(_offer(group, position, in_full))
        if len(group) == 1:
            buttons.append(Button(group[0].label, f"!{position}"))
        position += len(group)

    if len(offers) < len(game.menu(seat)):
        offers.append("!moves for more")
    if in_full and game.rules.has_hidden_jumps:
        offers.append("!answer and a number turns to a section that you have worked out")
    return [f"{name} to choose: {DOT.join(offers)}"], buttons


def _offer(group: list[Choice], position: int, in_full: bool) -> str:
    command = short_command(group)
    if command and not in_full:
        return command
    numbers = f"!{position}" + (f"..{position + len(group) - 1}" if len(group) > 1 else "")
    return f"{numbers} {short_label(group)}" + (f" ({command})" if command else "")


def duration(seconds: float) -> str:
    return f"{seconds / 60:g} minutes" if seconds >= 120 and not seconds % 30 else f"{seconds:g} s"
