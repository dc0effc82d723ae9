"""What players type: moves such as `!punch @Ada`, and `!roll` and `!set`."""

import re
from contextlib import suppress
from typing import NamedTuple

from gbdsl.dice.die import DIE_NOTATION, MOST_DICE, MOST_EXPLOSIONS, parse_die
from gbdsl.runtime.choices import Choice, grouped, short_command, short_label
from gbdsl.runtime.generator import SplitMix64
from gbdsl.runtime.lines import Phrases, unmarked
from gbdsl.runtime.opening import UNFIT_FOR_A_NAME
from gbdsl.runtime.play import Play
from gbdsl.runtime.rules import PlayError, SheetRow
from gbdsl.runtime.scene import listed_faces
from gbdsl.runtime.values import fold, fold_answer

LONGEST_COMMAND = 200
DICE_TERM = re.compile(
    rf"(?P<sign>[-+])(?:(?P<count>[0-9]{{0,4}})(?P<die>{DIE_NOTATION.pattern})|(?P<flat>[0-9]{{1,9}}))"
)
# How Discord writes a user's name in a message.
MENTION = re.compile(r"<@!?([0-9]+)>")


class Command(NamedTuple):
    # Folded, and without the `!`.
    words: str
    # Whatever follows the `@`.
    name: str | None


def tidy_typed(typed: str) -> str:
    return " ".join(UNFIT_FOR_A_NAME.sub(" ", typed[:LONGEST_COMMAND]).split())


def read_command(typed: str) -> Command:
    words, at, name = MENTION.sub(r"@\1", tidy_typed(typed)).partition("@")
    return Command(fold(words.removeprefix("!").strip()), name.strip() if at else None)


def find_seat(play: Play, name: str) -> int:
    """The seat of a player who is given by name, or as `p1`."""
    wanted = _bare(str(name))
    seats = range(1, play.players + 1)
    for seat in seats:
        if wanted in (f"p{seat}", _bare(play.names[seat])):
            return seat
    known = ", ".join(play.names[seat] for seat in seats)
    raise ValueError(play.phrase("unknown_player", name=name, known=known))


def _bare(name: str) -> str:
    return fold(" ".join(MENTION.sub(r"\1", name).split()).lstrip("@ "))


def shown_to(play: Play, seat: int) -> list[Choice]:
    return [choice for choice in play.menus.get(seat, ()) if not choice.answers]


def refusal(play: Play, seat: int, reason: str) -> ValueError:
    """Says why not, and what that seat can do instead."""
    if play.question:
        return ValueError(f"{reason} {how_to_answer(play)}")
    groups = grouped(shown_to(play, seat))
    allowed = ", ".join(short_command(group) or f'"{short_label(group)}"' for group in groups)
    key = "allowed_named" if play.players > 1 else "allowed"
    return ValueError(f"{reason} {play.phrase(key, name=play.names[seat], choices=allowed)}")


def how_to_answer(play: Play) -> str:
    question = play.question
    if question and question.kind == "number":
        return play.phrase("answer_a_number", low=question.low, high=question.high)
    return play.phrase("answer_in_words")


def find_answer(play: Play, seat: int, typed: str) -> Choice | None:
    """The number, the riddle's row or the hidden option that has just this answer."""
    wanted = fold_answer(typed)
    # Without its punctuation, 1.5 would be 15.
    is_whole = bool(re.fullmatch(r"[-+\u2212]?\d+\.?", typed))
    for choice in play.menus[seat]:
        if wanted in map(fold_answer, choice.answers):
            return choice
        if play.question and is_whole and wanted == str(choice.number):
            return choice
    return None


def find_choice(play: Play, seat: int, typed: str) -> Choice | None:
    """The choice that a move or a label stands for. None if it is neither."""
    choices = shown_to(play, seat)
    for choice in choices:
        if choice.command == typed:
            return choice

    words, name = read_command(typed)
    offered = [c for c in choices if c.command and _same_move(read_command(c.command).words, words)]
    if not offered:
        for choice in choices:
            if fold(choice.label) == fold(typed.strip()):
                return choice
        if move_in(play, words) is None:
            return None

    try:
        target = 0 if name is None else find_seat(play, name)
    except ValueError as unknown:
        raise refusal(play, seat, str(unknown)) from None
    fitting = [c for c in offered if not target or c.target in (None, f"p{target}")]
    if len({choice.target for choice in fitting}) > 1:
        raise refusal(play, seat, play.phrase("needs_target", move=f"!{words}"))
    if not fitting:
        raise refusal(play, seat, _why_not(play, seat, words, target, bool(offered)))
    return fitting[0]


def _same_move(words: str, typed: str) -> bool:
    return words.replace("_", " ") == typed.replace("_", " ")


def move_in(play: Play, words: str) -> str | None:
    """The move of this game that the words begin with: `bid` in `bid 7`."""
    moves = (move for move in play.rules.moves if f"{words} ".startswith(f"{move} "))
    return max(moves, key=len, default=None)


def _why_not(play: Play, seat: int, words: str, target: int, is_offered: bool) -> str:
    move = move_in(play, words) or words
    same_move = [
        choice
        for choice in play.menus[seat]
        if choice.command and move_in(play, read_command(choice.command).words) == move
    ]
    withheld = [w for w in play.withheld if w.seat == seat and move_in(play, w.move) == move]
    # Where no number or thing is on offer, the reason for one will do for whichever was typed.
    fitting = [w for w in withheld if _same_move(w.move, words)] or ([] if same_move else withheld)
    for each in fitting:
        if not target or each.target in (0, target):
            # The reason may speak of someone who is not there.
            with suppress(PlayError):
                if why := unmarked(each.reason()):
                    return why
    if is_offered:
        return play.phrase("bad_target", move=f"!{words}", name=play.names[target])

    numbers = [choice.number for choice in same_move if choice.number is not None]
    if numbers and not _is_within(words.removeprefix(move).strip(), numbers):
        return play.phrase("needs_number", move=f"!{move}", low=min(numbers), high=max(numbers))
    if same_move and words == move:
        return play.phrase("needs_more", move=f"!{move}")
    menus = play.rules.moves[move]
    if all(menus) and play.open_menus.isdisjoint(menus):
        return play.phrase("other_menu", move=f"!{move}", menus=", ".join(menus))
    return play.phrase("not_now", move=f"!{words}")


def _is_within(typed: str, numbers: list[int]) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+", typed)) and min(numbers) <= int(typed) <= max(numbers)


def roll_typed(notation: str, generator: SplitMix64, phrase: Phrases) -> str:
    """Roll dice such as `2d6+1` that are no part of a game, and say how they fell."""
    written = "".join(notation.split())
    signed = (written if written.startswith(("+", "-")) else "+" + written).lower()
    terms = list(DICE_TERM.finditer(signed))
    wrong = ValueError(phrase("roll_usage", most=MOST_DICE))
    if "".join(term[0] for term in terms) != signed or "d" not in signed:
        raise wrong

    total = 0
    faces: list[int] = []
    for sign, count, dice, number in (term.group("sign", "count", "die", "flat") for term in terms):
        if dice:
            # A game must say how often a die may explode, but people type a bare `!`.
            bounded = re.sub(r"!(?![0-9])", f"!{MOST_EXPLOSIONS}", dice)
            try:
                die = parse_die(bounded, int(count or 1))
            except ValueError:
                raise wrong from None
            if not 1 <= int(count or 1) <= MOST_DICE - len(faces):
                raise wrong
            shown = die.throw(int(count or 1), generator.roll)
            faces += shown
        value = die.read(shown) if dice else int(number)
        total += -value if sign == "-" else value
    return f"{written}: {total}{'' if faces == [total] else listed_faces(faces)}"


def find_bar(play: Play, words: str) -> tuple[SheetRow, int]:
    """The bar and the starting value in what follows `!set`."""
    settable = {setting.name for setting in play.rules.settings if setting.scope != "option"}
    bars = [row for row in play.rules.sheet if row.style == "bar" and row.name in settable]
    if not bars:
        raise ValueError(play.phrase("set_no_bars"))

    name, _, number = words.rpartition(" ")
    fitting = [bar for bar in bars if name in ("", bar.name, fold(bar.label))]
    if not fitting or not re.fullmatch(r"[0-9]{1,15}", number) or int(number) < 1:
        raise ValueError(play.phrase("set_usage", bars=", ".join(bar.name for bar in bars)))
    return fitting[0], int(number)
