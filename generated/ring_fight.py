"""A game compiled by gbdsl. To change it, edit the .gb file and compile that again.

Run this file to play in the terminal, or import it:

    game = Game(seed=7)
    while not game.over:
        print(game.text, [choice.label for choice in game.choices])
        game.choose(0)

The runtime comes first. The game's own rules and stages follow, under "The game".
"""

import sys

# This file, or one beside it, may be named like a module of Python's own, such as token.py.
if __name__ == "__main__" and not sys.flags.safe_path:
    del sys.path[0]

import argparse
import getpass
import json
import math
import os
import re
import shutil
import textwrap
import time
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Container, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from itertools import accumulate, groupby, islice
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, NoReturn, NotRequired, Protocol, TypeVar, TypedDict
from weakref import WeakKeyDictionary

__all__ = [
    "Choice",
    "Computer",
    "Game",
    "Line",
    "PlayError",
    "Question",
    "SaveError",
    "SettingError",
    "SheetLine",
]


# --------------------------------------------------------------------------------------------------
# How values are held in play, and how `--set` and `options=` are read.
#
# Every value is a whole number: false and true are 0 and 1, a percentage counts in `PERCENT`s,
# a named value is its index in the game's list of them, and a player is a seat, or 0 for nobody.


ValueKind = Literal["number", "truth", "percent", "named", "player"]

LARGEST = 2**53 - 1
PERCENT_PLACES = 10
PERCENT: int = 10**PERCENT_PLACES
STEP_LIMIT = 1_000_000

# No source file may hold a control character, so these can mark emphasis within a line.
EM_ON, EM_OFF, STRONG_ON, STRONG_OFF = "\x01", "\x02", "\x03", "\x04"


class Setting(NamedTuple):
    """An option, or a starting value of the whole game or of each player."""

    name: str
    scope: Literal["option", "shared", "player"]
    kind: ValueKind
    default: int = 0
    low: int = -LARGEST
    high: int = LARGEST
    # For a named value: the numbers of those allowed.
    values: tuple[int, ...] = ()
    label: str = ""


@dataclass
class Settings:
    """Every option's value, and the starting values given, by name and seat (0 for everyone)."""

    options: dict[str, int]
    presets: dict[tuple[str, int], int] = field(default_factory=dict)

    def preset(self, name: str, seat: int) -> int | None:
        return self.presets.get((name, seat), self.presets.get((name, 0)))


class SettingError(ValueError):
    """An unknown name or an ill-typed value among a game's options."""


def fold(name: str) -> str:
    """The form in which names are compared."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def fold_stage(name: str) -> str:
    """As `fold`, and `007` is `7`."""
    return re.sub(r"^0+(?=[0-9])", "", fold(name)) if name.startswith("0") else fold(name)


def fold_answer(typed: str) -> str:
    """The form in which a riddle's answers are compared: no case, spaces or punctuation.

    A number keeps its minus sign, and loses its leading zeros.
    """
    text = fold(unicodedata.normalize("NFKC", typed)).strip().replace("\u2212", "-")
    kept = "".join(each for each in text if unicodedata.category(each)[0] in "LMNS")
    if not re.fullmatch("[0-9]+", kept):
        return kept
    return ("-" if re.match(r"-\s*0*[1-9]", text) else "") + (kept.lstrip("0") or "0")


def suggestion(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, known, 1)
    if close:
        return f" Did you mean `{close[0]}`?"
    return f" There are: {', '.join(known)}." if 0 < len(known) <= 20 else ""


def read_settings(
    known: Sequence[Setting], values: Sequence[str], given: Mapping[str, object]
) -> Settings:
    by_name = {setting.name: setting for setting in known}
    settings = Settings({each.name: each.default for each in known if each.scope == "option"})

    for written, value in given.items():
        owner, _, name = fold(str(written).strip()).rpartition(".")
        if name not in by_name:
            hint = suggestion(name, list(by_name))
            raise SettingError(f"There is no option or stat `{name}` to set.{hint}")
        setting = by_name[name]
        if owner and setting.scope != "player":
            raise SettingError(f"`{name}` is one for the whole game. Set it without `{owner}.`.")
        if owner and not re.fullmatch(r"p[1-8]", owner):
            raise SettingError(f"`{owner}` is not a seat. Write it like `p1.{name}`.")

        number = read_value(setting, values, value)
        if setting.scope == "option":
            settings.options[name] = number
        else:
            settings.presets[name, int(owner[1:] or 0)] = number
    return settings


def check_seats(settings: Settings, players: int) -> None:
    for name, seat in settings.presets:
        if seat > players:
            raise SettingError(f"`p{seat}.{name}` cannot be set: the last seat is p{players}.")


def read_value(setting: Setting, values: Sequence[str], value: object) -> int:
    text = fold(str(value).strip()).replace("\u2212", "-")
    number = None

    if setting.kind == "number":
        wanted = "a whole number"
        number = int(text) if re.fullmatch(r"[-+]?[0-9]{1,20}", text) else None
    elif setting.kind == "percent":
        wanted = "a percentage such as 60%"
        found = re.fullmatch(rf"(-?[0-9]{{1,3}})(?:\.([0-9]{{1,{PERCENT_PLACES}}}))?\s*%", text)
        number = int(found[1] + (found[2] or "").ljust(PERCENT_PLACES, "0")) if found else None
    elif setting.kind == "truth":
        wanted = "true or false"
        number = {"true": 1, "false": 0}.get(text)
    else:
        words = [write_value(setting.kind, values, each) for each in setting.values]
        wanted = "one of " + ", ".join(words)
        number = setting.values[words.index(text)] if text in words else None

    if number is None:
        raise SettingError(f"`{setting.name}` must be {wanted}, not `{value}`.")
    if not setting.low <= number <= setting.high:
        low, high = (write_value(setting.kind, values, end) for end in (setting.low, setting.high))
        raise SettingError(f"`{setting.name}` must be from {low} to {high}, not `{value}`.")
    return number


def write_value(kind: ValueKind, values: Sequence[str], number: int) -> str:
    """The text that `read_value` reads back as `number`."""
    if kind == "percent":
        whole, rest = divmod(abs(number), PERCENT)
        digits = f"{whole}.{rest:0{PERCENT_PLACES}}".rstrip("0").rstrip(".")
        return f"{'-' if number < 0 else ''}{digits}%"
    if kind == "truth":
        return "true" if number else "false"
    if kind == "named":
        return values[number]
    if kind == "player":
        return f"p{number}" if number else "nobody"
    return str(number)


# --------------------------------------------------------------------------------------------------
# A kind of die with its way of being read, such as `d6`, `d20kh1` or `d10!2s7`.


MOST_DICE = 1_000
MOST_FACES = 1_000_000
MOST_REROLLED_FACES = 1_000
MOST_EXPLOSIONS = 20

DIE_NOTATION = re.compile(
    r"d(?P<faces>[0-9]+|%|f|\[[^\]]*\])"
    r"(?:r(?P<often>[or]?)(?P<reroll>[0-9]+))?"
    r"(?:!(?P<explode>[0-9]*))?"
    r"(?:(?P<verb>[kd])(?P<end>[hl]?)(?P<some>[0-9]*))?"
    r"(?:s(?P<success>[0-9]+))?"
)


@dataclass(frozen=True)
class Die:
    """Each die explodes first; then some are kept; then they are added up or counted."""

    notation: str
    # Equally likely, from lowest to highest; a listed face may stand more than once.
    faces: Sequence[int]
    # How many times at most the highest face is rolled again and added.
    explode: int = 0
    keep: int | None = None
    keep_lowest: bool = False
    # If set, the result is how many dice show this or more.
    success: int | None = None
    # With a computed count, in place of `keep`: how many of the dice are not kept.
    drop: int = 0
    # The face that is rolled again, once or until it is gone. `faces` allows for that already.
    reroll: int | None = None
    reroll_once: bool = False

    @property
    def plain(self) -> "Die":
        """The die that a reader picks up, with nothing rerolled, kept or counted."""
        found = DIE_NOTATION.match(self.notation.lower())
        return parse_die(f"d{found['faces']}") if found else self

    def kept(self, count: int) -> int:
        """How many of `count` dice are read."""
        return max(0, min(count - self.drop, self.keep or count))

    def throw(self, count: int, roll: Callable[[int], int]) -> list[int]:
        """What each of `count` dice shows, where `roll(n)` gives 1 to n."""
        faces = self.faces
        sides = len(faces)
        shown = []
        for _ in range(count):
            total = face = faces[roll(sides) - 1]
            explosions = 0
            while explosions < self.explode and face == faces[-1]:
                face = faces[roll(sides) - 1]
                total += face
                explosions += 1
            shown.append(total)
        return shown

    def read(self, shown: list[int]) -> int:
        if self.keep is not None or self.drop:
            shown = sorted(shown, reverse=not self.keep_lowest)[: self.kept(len(shown))]
        if self.success is not None:
            return sum(face >= self.success for face in shown)
        return sum(shown)


@lru_cache(maxsize=1024)
def parse_die(notation: str, count: int | None = None) -> Die:
    """Read dice notation without its count. A ValueError says what is wrong with it.

    Where `count` is known, dropping some dice is read as keeping the others.
    """
    notation = "".join(notation.lower().split())
    found = DIE_NOTATION.fullmatch(notation)
    if found is None or re.search(r"[0-9]{17}", notation):
        raise ValueError("I cannot read these dice.")

    explode = found["explode"]
    if explode is not None and not 1 <= int(explode or 0) <= MOST_EXPLOSIONS:
        raise ValueError(
            f"Say how often a die may explode, from 1 to {MOST_EXPLOSIONS}, as in `d6!3`."
        )

    verb, some = found["verb"], int(found["some"] or 1)
    keep_lowest = f"{verb}{found['end']}" in ("kl", "dh")
    if verb == "d" and count is not None:
        verb, some = "k", count - some
    if verb == "k" and some < 1:
        raise ValueError("At least one die must be kept.")
    if verb == "k":
        start, end = found.start("verb"), found.end("some")
        notation = f"{notation[:start]}k{'l' if keep_lowest else 'h'}{some}{notation[end:]}"

    faces = _die_faces(found["faces"])
    reroll = None if found["reroll"] is None else int(found["reroll"])
    if reroll is not None:
        if explode and reroll == faces[-1]:
            raise ValueError("The highest face cannot both explode and be rerolled.")
        faces = _rerolled(faces, reroll, found["often"])

    return Die(
        notation=notation.replace("df", "dF"),
        faces=faces,
        explode=int(explode or 0),
        keep=some if verb == "k" else None,
        keep_lowest=keep_lowest,
        success=None if found["success"] is None else int(found["success"]),
        drop=some if verb == "d" else 0,
        reroll=reroll,
        reroll_once=found["often"] == "o",
    )


def _rerolled(faces: Sequence[int], unwanted: int, often: str) -> Sequence[int]:
    """The faces of a die that gives, in one throw, what rerolling would."""
    if not often:
        raise ValueError(
            f"`r{unwanted}` means different things in different games: write `ro{unwanted}` to"
            f" reroll once, or `rr{unwanted}` to reroll until it is not {unwanted}."
        )
    if len(faces) > MOST_REROLLED_FACES:
        raise ValueError(f"A die that is rerolled has at most {MOST_REROLLED_FACES:,} faces.")
    others = [face for face in faces if face != unwanted]
    if len(others) == len(faces):
        raise ValueError(f"This die has no {unwanted} to reroll.")
    if not others:
        raise ValueError(f"This die shows nothing but {unwanted}, so rerolling cannot help.")
    if often == "r":
        return tuple(others)
    return tuple(sorted(others * len(faces) + list(faces) * (len(faces) - len(others))))


def _die_faces(written: str) -> Sequence[int]:
    if written == "%":
        return range(1, 101)
    if written == "f":
        return range(-1, 2)
    if written == "66":
        return tuple(10 * tens + units for tens in range(1, 7) for units in range(1, 7))
    if written.startswith("["):
        faces = written[1:-1].split(",")
        if not all(re.fullmatch(r"-?[0-9]{1,9}", face) for face in faces):
            raise ValueError("List the faces as whole numbers with commas, as in `d[0, 0, 1, 2]`.")
        return tuple(sorted(map(int, faces)))
    if not 1 <= int(written) <= MOST_FACES:
        raise ValueError(f"A die has from 1 to {MOST_FACES:,} faces.")
    return range(1, int(written) + 1)


# --------------------------------------------------------------------------------------------------
# The random numbers behind every roll.


MASK = 2**64 - 1


class SplitMix64:
    """Steele, Lea and Flood's generator: its whole state is one 64-bit number."""

    __slots__ = ("state",)

    def __init__(self, seed: int) -> None:
        self.state = seed & MASK

    def roll(self, sides: int) -> int:
        """One of 1 to `sides`, all equally likely."""
        while True:
            self.state = bits = (self.state + 0x9E3779B97F4A7C15) & MASK
            bits = ((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9) & MASK
            bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & MASK
            bits ^= bits >> 31
            face = bits % sides
            # A last, incomplete run of faces would favour the low ones.
            if bits - face + sides <= MASK + 1:
                return face + 1

    def branch(self, number: int) -> "SplitMix64":
        """Another generator, which leaves this one as it is and gives nothing of it away."""
        return SplitMix64(SplitMix64(~self.state).roll(2**64) + number)


def chance_die(hits: int, out_of: int) -> tuple[int, int]:
    """The highest face that succeeds, and the die: 60% is 60 or less on a d100."""
    while out_of > 100 and out_of % 10 == 0 and hits % 10 == 0:
        hits //= 10
        out_of //= 10
    return hits, out_of


# --------------------------------------------------------------------------------------------------
# What a game says, and the phrases that it says it with.


MARKS = re.compile(f"[{EM_ON}{EM_OFF}{STRONG_ON}{STRONG_OFF}]")

# Lines of these kinds follow each other without a gap.
SHORT_KINDS = frozenset({"note", "roll", "change", "aside"})
LINE_KINDS = SHORT_KINDS | {"title", "prose", "picture", "question", "choice", "ending", "notice"}

# A line as it is kept in play: its kind, its marked text and its picture.
Said = tuple[str, str, str | None]


class Line(NamedTuple):
    """A paragraph or a short line. `marked` has the emphasis marks that `text` lacks."""

    kind: str
    marked: str
    picture: str | None = None

    @property
    def text(self) -> str:
        return unmarked(self.marked)


def unmarked(text: str) -> str:
    return MARKS.sub("", text)


def as_text(lines: Iterable[Said]) -> str:
    pieces: list[str] = []
    after_short = False
    for kind, text, _ in lines:
        short = kind in SHORT_KINDS
        pieces += ("\n" if short and after_short else "\n\n", text)
        after_short = short
    return unmarked("".join(pieces[1:]))


class Blanks(dict[str, object]):
    def __missing__(self, name: str) -> str:
        return "{" + name + "}"


class Phrases:
    """Fills in the wording catalogue. An author may have written it, so it is never code."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self._patterns = {
            key: re.sub(r"\{([a-z_]+)\}", r"%(\1)s", text.replace("%", "%%"))
            for key, text in words.items()
        }

    def __call__(self, key: str, /, **blanks: object) -> str:
        try:
            return self._patterns[key] % blanks
        except KeyError:
            return self._patterns[key] % Blanks(blanks)


# --------------------------------------------------------------------------------------------------
# What is put to a player: choices and questions.


NUMBER = r"-?[0-9]+"


class ChoiceFields(NamedTuple):
    label: str
    command: str | None
    index: int  # type: ignore[assignment]
    # The seat that a move is aimed at.
    target: str | None = None


class Choice(ChoiceFields):
    """An option on offer. `index` is its place among all the options of its menu.

    Programs unpack a choice as four fields, so whatever else it has is an attribute.
    """

    # The title of the `anytime` block that it comes from.
    anytime: str = ""
    # For one of a run of numbers: its own, and the index of the first offer of that run.
    number: int | None = None
    run: int | None = None
    # A choice with answers is never shown. It is picked by typing one of them.
    answers: tuple[str, ...] = ()


class Question(NamedTuple):
    """Something to type an answer to. `low` and `high` bound a number."""

    text: str
    kind: Literal["number", "riddle"]
    low: int | None = None
    high: int | None = None


def grouped(choices: Iterable[Choice]) -> list[list[Choice]]:
    """Each run of numbers as one list, and each other choice as a list of its own."""
    groups = groupby(choices, lambda choice: choice.index if choice.run is None else choice.run)
    return [list(group) for _, group in groups]


def short_label(group: list[Choice]) -> str:
    """`Bid 1..9 coins` for a run of numbers, or else its first label and its last."""
    first, last = group[0], group[-1]
    if first is last:
        return first.label
    firsts, lasts = (re.findall(NUMBER, each.label) for each in (first, last))
    if (firsts, lasts) == ([str(first.number)], [str(last.number)]):
        return re.sub(NUMBER, f"{first.number}..{last.number}", last.label)
    return f"{first.label} ... {last.label}"


def short_command(group: list[Choice]) -> str | None:
    """`!bid 1..9` for a run of numbers."""
    command = group[0].command
    return f"{command}..{group[-1].number}" if command and len(group) > 1 else command


# --------------------------------------------------------------------------------------------------
# The description of one game, which the compiler fills in.


# Compiled code. It takes the `Play`; if it can come to a choice, it is a generator.
Code = Callable[..., Any]


class PlayError(Exception):
    """Play cannot go on, because of a fault in the game at `file` and `line`."""

    def __init__(self, code: str, file: str, line: int, message: str) -> None:
        super().__init__(code, file, line, message)
        self.code = code
        self.file = file
        self.line = line
        self.message = message
        # The stopped game, even if it stopped while it was being made.
        self.game: Any = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message} [{self.code}]"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args


class Stat(NamedTuple):
    """Anything that the game keeps from stage to stage."""

    shared: bool
    kind: ValueKind
    low: int
    high: int
    # What a reader calls it.
    label: str = ""


class SheetRow(NamedTuple):
    """A line of the character sheet: a stat, or a value that `work_out` gives for a seat."""

    name: str
    label: str
    style: str
    kind: ValueKind
    shared: bool
    full: str | None = None
    work_out: Code | None = None
    # For a bar with bounds: each gives one of them for a seat.
    low: Code | None = None
    high: Code | None = None
    singular: str = ""
    group: str = ""


class Stage(NamedTuple):
    play: Code
    logic: str
    place: str
    # For the rest of a stage, which `go back` returns to: that stage.
    resumes: str | None = None


class Hero(NamedTuple):
    name: str
    question: str


class Prequel(NamedTuple):
    """The book that this one continues, and the settings that a finished game of it fills."""

    title: str
    identity: str
    endings: Sequence[str]
    carried: Sequence[str]
    flag: str


@dataclass
class Rules:
    title: str
    author: str | None
    # The author's `id`, or "".
    identity: str
    # A digest of the stats and settings: a save that has the same one must fit them exactly.
    edition: str
    seats: int
    players: Code
    teams: Code
    turn: str
    settings: Sequence[Setting]
    values: Sequence[str]
    value_labels: Sequence[str]
    stats: Mapping[str, Stat]
    sheet: Sequence[SheetRow]
    # Each move, with the titles of the menus that offer it; "" for one with no title.
    moves: Mapping[str, Sequence[str]]
    set_up: Code
    start: str
    stages: Mapping[str, Stage]
    # The most calls that can be open at once.
    depth: int
    phrase: Phrases
    about: Sequence[Code]
    hero: Hero | None
    prequel: Prequel | None
    # Whether a reader may turn to a section that no option names.
    has_hidden_jumps: bool
    # From a former name to the present one.
    former_stages: Mapping[str, str]
    former_names: Mapping[str, str]
    # What the strong computer has learned, if the game was compiled with it.
    skill: str | None
    rows: dict[str, SheetRow] = field(init=False)

    def __post_init__(self) -> None:
        self.rows = {row.name: row for row in self.sheet}


# --------------------------------------------------------------------------------------------------
# The state of a game, and all that compiled stages and rules can do to it.


MOST_DICE_SHOWN = 20
# Reading the clock at every step would slow play down.
STEPS_UNTIMED = 64
KEEP_OR_DROP = re.compile(r"[kd][hl]?[0-9]*$")

# A statement at which play waits, by its number, with the locals that it may still read.
Frame = tuple[int, list[int]]


class Term(NamedTuple):
    """Part of a sum that is being shown. Dice read otherwise if they turn out to be all of it."""

    text: str
    alone: str = ""
    result: int = 0


class Withheld(NamedTuple):
    """A move that is not on offer to a seat, with the author's reason."""

    seat: int
    move: str
    target: int
    reason: Callable[[], str]


class Jump(Exception):
    """Leaves any rules for a stage, or for the end of the game."""

    def __init__(self, stage: str | None) -> None:
        self.stage = stage


class Scene:
    """Compiled code knows this as `g`. A place is written `FILE:LINE`."""

    def __init__(self, rules: Rules, settings: Settings, names: Sequence[str], seed: int) -> None:
        self.rules = rules
        self.phrase = rules.phrase
        self.settings = settings
        self.options = settings.options
        self.players: int = rules.players(self)
        self.names = [self.phrase("nobody"), *names]
        if rules.hero and not names:
            self.names.append(rules.hero.name)
        for seat in range(len(self.names), rules.seats + 1):
            self.names.append(self.phrase("player", number=seat))

        # Each seat's stats by name. Seat 0 holds the shared ones.
        own = {name: 0 for name, stat in rules.stats.items() if not stat.shared}
        self.shared = {name: 0 for name, stat in rules.stats.items() if stat.shared}
        self.seats = [self.shared, *(own.copy() for _ in range(rules.seats))]
        self.turn = 0
        self.you = self.shared
        self.visited: dict[str, None] = {}
        self.first = True
        self.ending: str | None = None
        self.winners: list[int] = []

        self.generator = SplitMix64(seed)
        self.roll_die: Callable[[int], int] = self.generator.roll
        self.steps = 0
        self.time_limit: float | None = None
        self._began = 0.0
        self.events: list[int] = []
        self.lines: list[Said] = []
        self.terms: list[Term] = []
        # The calls that lead to the open choice, which the strong computer reads.
        self.frames: list[Frame] = []
        # The index that each seat picked at the last secret choice.
        self.revealed: dict[int, int] = {}
        self.close_choice()

    # Values

    def activate(self, seat: int) -> None:
        self.turn = self.shared[self.rules.turn] = seat
        self.you = self.seats[seat]

    def seen(self, stage: str) -> bool:
        return stage in self.visited

    def preset(self, name: str, seat: int) -> int:
        return self.settings.preset(name, seat) or 0

    def given(self, name: str, seat: int) -> bool:
        return self.settings.preset(name, seat) is not None

    def checked(self, value: int, place: str) -> int:
        if not -LARGEST <= value <= LARGEST:
            self.fail("overflow", place)
        return value

    def divide(self, value: int, by: int, place: str) -> int:
        if by == 0:
            self.fail("division-by-zero", place)
        return value // by

    def change(self, seat: int, name: str, value: int) -> None:
        """Set a stat that is on the sheet, and note what became of it."""
        stats = self.seats[seat]
        before = stats[name]
        # No stage is visited while the game is being set up.
        if value == before and self.visited:
            return
        stats[name] = value

        row = self.rules.rows[name]
        if not self.visited:
            key = "starts"
        elif row.kind == "number":
            key = "changed"
        elif row.style in ("item", "codeword"):
            key = f"{row.style}_{'gained' if value else 'lost'}"
        else:
            key = "became"
        text = self.phrase(
            key + "_named" if seat and self.players > 1 else key,
            name=self.names[seat],
            label=row.label,
            change=f"{value - before:+}",
            value=self.show(row.kind, value),
        )
        self.lines.append(("change", text, None))

    # Text

    def say(self, text: str, kind: str = "prose", picture: str | None = None) -> None:
        if picture or text.strip(" "):
            self.lines.append((kind, text, picture))

    def join(self, *parts: object) -> str:
        return "".join(map(str, parts))

    def vary(self, site: int, *texts: str) -> str:
        """One of the texts, the same on a replay. The game's own dice do not move."""
        generator = self.generator.branch(-2 - site - (len(self.lines) << 20))
        return texts[generator.roll(len(texts)) - 1]

    def show(self, kind: ValueKind, value: int) -> str:
        if kind == "number":
            return str(value)
        if kind == "player":
            return self.names[value]
        if kind == "named":
            return self.rules.value_labels[value]
        if kind == "truth":
            return self.phrase("yes" if value else "no")
        return write_value(kind, (), value)

    # Dice

    def roll(self, count: int, notation: str, sign: str = "") -> int:
        die = parse_die(notation)
        shown = die.throw(count, self.roll_die)
        result = die.read(shown)
        self.events.append(result)
        if not shown:
            return result

        dice = self._named(die, count)
        alone = f"{dice}: {result}{'' if shown == [result] else listed_faces(shown)}"
        if sign:
            text = f"{dice} {result}" if shown == [result] else alone
            self.terms.append(Term(f" {sign} {text}", alone, result))
        else:
            self._rolled(alone)
        return result

    def _named(self, die: Die, count: int) -> str:
        dice = self._written("" if count == 1 and die.notation != "dF" else count, die.notation)
        if die.success is not None or (die.keep is None and not die.drop):
            return dice
        keep = die.keep or die.kept(count)
        key = ("lowest" if die.keep_lowest else "highest") + ("" if keep == 1 else "_few")
        return self.phrase(key, dice=KEEP_OR_DROP.sub("", dice), keep=keep)

    def _written(self, count: int | str, notation: str) -> str:
        """With the language's letter for a die: 2W6 in German."""
        return f"{count}{self.phrase('die')}{notation[1:]}"

    def draw(self, count: int, notation: str) -> int:
        """A roll that the transcript does not show."""
        die = parse_die(notation)
        self.events.append(die.read(die.throw(count, self.roll_die)))
        return self.events[-1]

    def pool(self, count: int, notation: str, wanted: int) -> list[int]:
        shown = sorted(parse_die(notation).throw(count, self.roll_die), reverse=True)
        if shown:
            faces = ", ".join(map(str, shown[: max(wanted, MOST_DICE_SHOWN)]))
            self._rolled(f"{self._written(count, notation)}: {faces}")
        results = (shown + [0] * wanted)[:wanted]
        self.events += results
        return results

    def chance(self, hits: int, out_of: int) -> int:
        hits, sides = chance_die(hits, out_of)
        face = self.roll_die(sides)
        hit = 1 if face <= hits else 0
        self.events.append(hit)
        key = "chance_hit" if hit else "chance_missed"
        self._rolled(self.phrase(key, die=self._written("", f"d{sides}"), result=face, most=hits))
        return hit

    def term(self, label: str, value: int) -> None:
        if value and label:
            self.terms.append(Term(f", {label} {value:+}"))
        elif value:
            self.terms.append(Term(f" {'-' if value < 0 else '+'} {abs(value)}"))

    def total(self, value: int, roller: str = "") -> None:
        if len(self.terms) == 1 and self.terms[0].alone and self.terms[0].result == value:
            self._rolled(self.terms.pop().alone, roller)
        elif self.terms:
            self._rolled(f"{self._take_terms()} = {value}", roller)

    def _take_terms(self) -> str:
        terms, self.terms = self.terms, []
        return "".join(term.text for term in terms).lstrip(",+ ")

    def _rolled(self, dice: str, roller: str = "") -> None:
        key = "rolled_named" if roller or (self.turn and self.players > 1) else "rolled"
        name = roller or self.names[self.turn]
        self.lines.append(("roll", self.phrase(key, name=name, dice=dice), None))

    # Choices

    def close_choice(self) -> None:
        self.offers: list[Choice] = []
        self.withheld: list[Withheld] = []
        # The titles of the menus whose moves this choice puts, on offer or not.
        self.open_menus: set[str] = set()
        self.question: Question | None = None
        # At a secret choice: each seat's offers and frame, and the picks that are in.
        self.secret_offers: dict[int, list[Choice]] = {}
        self.secret_frames: dict[int, Frame] = {}
        self.picks: dict[int, Choice] = {}

    def offer(
        self,
        index: int,
        label: str,
        move: str | None = None,
        target: int = 0,
        attributes: Mapping[str, object] | None = None,
    ) -> None:
        if not label.isprintable():
            label = unmarked(label)
        command = move and f"!{move}"
        if move and target and self.players > 2:
            command = f"!{move} @{self.names[target]}"
        choice = Choice(label, command, index, f"p{target}" if target else None)
        if attributes:
            vars(choice).update(attributes)
            choice.answers = tuple(choice.answers)
        self.offers.append(choice)

    def each_step(self, count: int, action: Callable[[int], None]) -> None:
        for step in range(count):
            action(step)

    def numbers(self, low: int, high: int) -> None:
        for index, number in enumerate(range(low, high + 1)):
            self.offer(index, str(number), None, 0, {"number": number, "run": 0})

    def ask(self, kind: Literal["number", "riddle"], text: str) -> None:
        """Make a question of the offers so far."""
        self.say(text, "question")
        if kind == "riddle" and self.offers:
            self.offers[-1] = self.offers[-1]._replace(label=self.phrase("no_answer"))
        numbers = [choice.number for choice in self.offers] or [None]
        self.question = Question(unmarked(text), kind, numbers[0], numbers[-1])

    def secretly(self, seat: int, frame: int = -1, values: Sequence[int] = ()) -> None:
        """The offers that follow are this seat's part in a secret choice."""
        self.offers = self.secret_offers[seat] = []
        self.secret_frames[seat] = (frame, list(values))

    def picked(self, seat: int) -> int:
        return self.revealed[seat]

    def aimed(self, label: str, target: int) -> str:
        return self.phrase("aimed", label=label, name=self.names[target])

    def open_menu(self, title: str) -> None:
        self.open_menus.add(title)

    def withhold(self, move: str, target: int, reason: Callable[[], str]) -> None:
        seat = next(reversed(self.secret_offers), self.turn)
        self.withheld.append(Withheld(seat, move, target, reason))

    # Going on and stopping

    def push(self, frame: int, values: list[int]) -> None:
        self.frames.append((frame, values))

    def pop(self) -> None:
        self.frames.pop()

    def step(self, place: str) -> None:
        self.steps += 1
        if self.steps > STEP_LIMIT:
            self.fail("step-limit", place)
        if self.time_limit is not None and self.steps % STEPS_UNTIMED == 0:
            if self.steps == STEPS_UNTIMED:
                self._began = time.thread_time()
            elif time.thread_time() - self._began > self.time_limit:
                self.fail("step-limit", place, key="error_time_limit")

    def jump(self, stage: str) -> NoReturn:
        raise Jump(stage)

    def end(self, ending: str, winner: int) -> NoReturn:
        self.ending = ending
        key = "end"
        if winner:
            teams = self.rules.teams(self)[: self.players]
            mates = [seat for seat, team in enumerate(teams, 1) if team == teams[winner - 1]]
            self.winners = [winner, *(seat for seat in mates if seat != winner)]
            key = "end_won" if self.players == 1 else "end_team" if mates[1:] else "end_won_named"
        names = self.phrase("and").join(self.names[seat] for seat in sorted(self.winners))
        self.say(self.phrase(key, name=names), "ending")
        raise Jump(None)

    def fail(self, code: str, place: str, value: object = "", key: str = "") -> NoReturn:
        if self.terms:
            self._rolled(self._take_terms())
        file, _, line = place.rpartition(":")
        message = self.phrase(key or "error_" + code.replace("-", "_"), value=value)
        raise PlayError(code, file, int(line), message)


def listed_faces(shown: Sequence[int]) -> str:
    return f" ({', '.join(map(str, shown))})" if len(shown) <= MOST_DICE_SHOWN else ""


# --------------------------------------------------------------------------------------------------
# Runs the stages, and keeps what it takes to go back to any choice.
#
# No rule is under way when a stage is entered. So the state at that moment, with the inputs
# since, stands for any later moment in the stage: both undo and saves rest on that.


# Gives the face that a die with so many sides shows, or None to leave it to the generator.
Dice = Callable[[int], int | None]


class Pick(TypedDict):
    """A choice that takes more than its index to make again."""

    index: int
    seat: int
    typed: NotRequired[str]


# The index of a choice, a `Pick`, or a line that was said outside the rules.
Input = int | Pick | Said


@dataclass(slots=True)
class Entry:
    """The game just before a stage was entered, and the inputs since."""

    stage: str
    seats: list[dict[str, int]]
    generator: int
    # How many there were of each.
    visited: int
    lines: int
    read: int
    chosen: int
    inputs: list[Input]
    # Faces, kept only when they may not be the generator's.
    faces: list[int]


class Misfit(ValueError):
    """The inputs to be repeated do not fit the rules."""


class Play(Scene):
    def __init__(
        self, rules: Rules, settings: Settings, names: Sequence[str], seed: int, dice: Dice | None
    ) -> None:
        super().__init__(rules, settings, names, seed)
        # All that is open to each seat that has yet to choose, in seat order.
        self.menus: dict[int, list[Choice]] = {}
        self.error: PlayError | None = None
        # How many lines were said before the last choice, and how many choices there have been.
        self.read = 0
        self.chosen = 0
        self.entry = self._entry(rules.start)
        self.history: list[tuple[Entry, int]] = []

        self._dice = dice
        self._repeating = False
        self._old_faces: list[int] = []
        if dice is not None:
            self.roll_die = self._roll_given

    @property
    def chooser(self) -> int:
        """The first seat that has yet to choose, or 0 when play has stopped."""
        return next(iter(self.menus), 0)

    def frames_of(self, seat: int) -> list[Frame]:
        own = self.secret_frames.get(seat)
        return [*self.frames, own] if own else self.frames

    def set_up(self) -> None:
        try:
            self.rules.set_up(self)
        except PlayError as error:
            self.error = error
            raise

    def begin(self, stage: str) -> None:
        self._running = self._run(stage)
        self._advance(None)

    def pick(self, choice: Choice, seat: int, typed: str = "") -> None:
        """`typed` is the answer to a riddle, which the transcript shows in place of a label."""
        inputs = self.entry.inputs
        self.history.append((self.entry, len(inputs)))
        self.chosen += 1
        if self.secret_offers:
            inputs.append({"index": choice.index, "seat": seat})
            self._pick_secretly(choice, seat)
            return

        inputs.append(
            {"index": choice.index, "seat": seat, "typed": typed} if typed else choice.index
        )
        self.events.append(choice.index)
        self.lines.append(("choice", self.chose(seat, typed or choice.label), None))
        self.read = len(self.lines)
        self._advance(choice.index)

    def _pick_secretly(self, choice: Choice, seat: int) -> None:
        self.picks[seat] = choice
        del self.menus[seat]
        if self.menus:
            return

        self.read = len(self.lines)
        self.revealed = {}
        for each, picked in sorted(self.picks.items()):
            self.revealed[each] = picked.index
            self.events.append(picked.index)
            self.lines.append(("choice", self.chose(each, picked.label), None))
        self._advance(None)

    def chose(self, seat: int, label: str) -> str:
        """The line by which the transcript shows a choice."""
        key = "chose_named" if self.players > 1 else "chose"
        return self.phrase(key, name=self.names[seat], label=label)

    def remark(self, kind: str, text: str) -> None:
        line = (kind, text, None)
        self.entry.inputs.append(line)
        self.lines.append(line)

    def undo(self) -> None:
        entry, inputs = self.history[-1]
        self.repeat(entry, entry.inputs[:inputs], entry.faces)

    def repeat(self, entry: Entry, inputs: Sequence[Input], faces: Sequence[int]) -> None:
        """Go back to a stage's entry, and give it these inputs again."""
        self._restore(entry)
        self._old_faces = list(reversed(faces))
        if faces:
            self.roll_die = self._roll_given
        self._repeating = True
        try:
            self.begin(entry.stage)
            for given in inputs:
                if isinstance(given, int):
                    self._pick_again(given, self.chooser)
                elif isinstance(given, dict):
                    self._pick_again(given["index"], given["seat"], given.get("typed", ""))
                else:
                    self.remark(given[0], given[1])
        finally:
            self._repeating = False
            self._old_faces = []

    def _pick_again(self, index: int, seat: int, typed: str = "") -> None:
        fitting = [choice for choice in self.menus.get(seat, ()) if choice.index == index]
        if not fitting:
            raise Misfit
        self.pick(fitting[0], seat, typed)

    def _restore(self, entry: Entry) -> None:
        self.seats = [stats.copy() for stats in entry.seats]
        self.shared = self.seats[0]
        self.activate(self.shared[self.rules.turn])
        self.generator.state = entry.generator
        self.visited = dict.fromkeys(islice(self.visited, entry.visited))
        del self.lines[entry.lines :]
        del self.history[max(0, len(self.history) - (self.chosen - entry.chosen)) :]
        self.read = entry.read
        self.chosen = entry.chosen
        self.ending = self.error = None
        self.winners = []

    def _entry(self, stage: str) -> Entry:
        return Entry(
            stage,
            [stats.copy() for stats in self.seats],
            self.generator.state,
            len(self.visited),
            len(self.lines),
            self.read,
            self.chosen,
            [],
            [],
        )

    def _run(self, stage: str | None) -> Generator[str, int | None, None]:
        """Yields the place of each choice. A stage answers with the name of the next."""
        while stage is not None:
            self.entry = self._entry(stage)
            self.events = []
            self.terms = []
            self.frames = []
            self.first = stage not in self.visited
            self.visited[stage] = None

            play, _, place, _ = self.rules.stages[stage]
            self.step(place)
            try:
                outcome = play(self)
                stage = outcome if isinstance(outcome, str) else (yield from outcome)
            except Jump as jump:
                stage = jump.stage

    def _advance(self, index: int | None) -> None:
        self.steps = 0
        self.menus = {}
        self.close_choice()
        try:
            place = self._running.send(index)
            menus = self.secret_offers or {self.turn: self.offers}
            if not all(menus.values()):
                self.fail("no-choice", place)
            self.menus = dict(menus)
        except StopIteration:
            pass
        except PlayError as error:
            self.error = error
            raise

    def _roll_given(self, sides: int) -> int:
        # The generator moves on regardless, so that it is in step whichever dice come later.
        face = self.generator.roll(sides)
        if self._old_faces:
            face = self._old_faces.pop()
            if face > sides:
                raise Misfit
        elif self._dice is not None and not self._repeating:
            given = self._dice(sides)
            if given is not None:
                if type(given) is not int or not 1 <= given <= sides:
                    raise ValueError(self.phrase("bad_face", sides=sides, face=given))
                face = given
        self.entry.faces.append(face)
        return face


# --------------------------------------------------------------------------------------------------
# What is settled before play starts: the seed, the options, the names and the first stage.


LONGEST_NAME = 40
UNFIT_FOR_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
SPARE_FRAMES = 800


class Opening(NamedTuple):
    seed: int
    options: Mapping[str, object]
    names: Sequence[str]
    start: str


def open_play(rules: Rules, opening: Opening, dice: Dice | None) -> Play:
    """A game that is yet to be set up. Raises `SettingError`."""
    if rules.depth + SPARE_FRAMES > sys.getrecursionlimit():
        sys.setrecursionlimit(rules.depth + SPARE_FRAMES)

    settings = read_settings(rules.settings, rules.values, opening.options)
    play = Play(rules, settings, opening.names, opening.seed, dice)
    check_seats(settings, play.players)
    if len(opening.names) > play.players:
        raise SettingError(rules.phrase("too_many_names", players=play.players))

    # No name may be taken for another's, or for another's seat.
    taken = {f"p{seat}": seat for seat in range(1, play.players + 1)}
    for seat, name in enumerate(play.names[1 : play.players + 1], 1):
        if taken.setdefault(fold(name), seat) != seat:
            raise SettingError(rules.phrase("name_taken", name=name))
    return play


def tidy_names(rules: Rules, names: Sequence[str]) -> list[str]:
    if isinstance(names, str) or not all(isinstance(name, str) for name in names):
        raise SettingError('Give the names as a list, like ["Ada", "Bo"].')
    tidy = [" ".join(name.split()).lstrip("@ ") for name in names]
    if any(not 0 < len(name) <= LONGEST_NAME or UNFIT_FOR_A_NAME.search(name) for name in tidy):
        raise SettingError(rules.phrase("bad_name", most=LONGEST_NAME))
    return tidy


def first_stage(rules: Rules, start: str | None) -> str:
    if start is None:
        return rules.start
    name = fold_stage(str(start).strip())
    known = [key for key, stage in rules.stages.items() if not stage.resumes]
    if name not in known:
        hint = suggestion(name, known)
        raise SettingError(f"There is no stage `{start}` to start at.{hint}")
    return name


def written_settings(rules: Rules, settings: Settings) -> dict[str, str]:
    """Every option and every starting value that was given, as `--set` takes them."""
    kinds = {setting.name: setting.kind for setting in rules.settings}
    given = {(name, 0): value for name, value in settings.options.items()} | settings.presets
    return {
        f"p{seat}.{name}" if seat else name: write_value(kinds[name], rules.values, value)
        for (name, seat), value in given.items()
    }


# --------------------------------------------------------------------------------------------------
# The format of a saved game. Everything is kept by name, so that a save outlives edits.


SAVE_FORMAT = "gbdsl-save"
SAVE_VERSION = 2
# What a save of version 1 does not say. An empty `now` is never compared.
NEW_IN_VERSION_2: Mapping[str, Callable[[], object]] = {
    "id": str,
    "computers": dict,
    "labels": dict,
    "now": list,
    "ending": str,
}
# How the names of the variables begin that hold whether an option has been used.
OPTION_VARIABLES = ("once:", "cooldown:")
LEVELS = ("easy", "strong")
# Emphasis marks aside, a saved line may hold nothing that could steer a terminal.
UNFIT_FOR_A_LINE = re.compile(r"[\x00\x05-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

Save = dict[str, Any]
# Each seat's stats by name, after the shared ones, as a save holds them.
SavedStats = list[dict[str, Any]]


class SaveError(ValueError):
    """A save is damaged, or does not fit this game."""


def save_refusal(rules: Rules, key: str, **blanks: object) -> SaveError:
    return SaveError(UNFIT_FOR_A_LINE.sub("", rules.phrase(key, **blanks)))


def write_save(opening: Opening, play: Play, computers: Mapping[str, str]) -> str:
    rules, entry = play.rules, play.entry
    stats, now = saved_stats(play, entry.seats), saved_stats(play, play.seats)
    save = {
        "format": SAVE_FORMAT,
        "version": SAVE_VERSION,
        "game": rules.title,
        "id": rules.identity,
        "edition": rules.edition,
        "seed": str(opening.seed),
        "options": written_settings(rules, play.settings),
        "names": list(opening.names),
        "computers": dict(sorted(computers.items())),
        "start": opening.start,
        "stage": entry.stage,
        "logic": rules.stages[entry.stage].logic,
        "generator": str(entry.generator),
        "stats": stats,
        "labels": _option_labels(rules, stats + now),
        "visited": list(islice(play.visited, entry.visited)),
        "said": play.lines[: entry.lines],
        "read": entry.read,
        "chosen": entry.chosen,
        "inputs": entry.inputs,
        "faces": entry.faces,
        "now": now,
        "ending": play.ending or "",
    }
    return json.dumps(save, separators=(",", ":"))


def saved_stats(play: Play, seats: Sequence[Mapping[str, int]]) -> SavedStats:
    return [
        {name: _saved_value(play.rules, name, value) for name, value in stats.items()}
        for stats in seats[: play.players + 1]
    ]


def _saved_value(rules: Rules, name: str, value: int) -> int | str:
    kind = rules.stats[name].kind
    if kind == "named" and 0 <= value < len(rules.values):
        return rules.values[value]
    return bool(value) if kind == "truth" else value


def _option_labels(rules: Rules, seats: SavedStats) -> dict[str, str]:
    """The label of each option that has been used, and of those with the same logic beside it."""
    flags = [name for name in rules.stats if name.startswith(OPTION_VARIABLES)]
    used = {name.rpartition(":")[0] for name in flags if any(each.get(name) for each in seats)}
    return {name: rules.stats[name].label for name in flags if name.rpartition(":")[0] in used}


def read_json(given: str | bytes) -> Any:
    """None for what is not JSON, or is nested so deeply that reading it could crash Python."""
    with suppress(ValueError, TypeError):
        text = given if isinstance(given, str) else str(given, "utf-8")
        brackets = re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[^][{}"]+', "", text)
        if all(depth < 20 for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
            return json.loads(text.lstrip("\ufeff"))
    return None


def read_save(rules: Rules, text: str | bytes) -> Save:
    """A save of any version, with the fields of the newest, each of the right shape."""
    save = read_json(text)
    if not isinstance(save, dict) or save.get("format") != SAVE_FORMAT:
        raise save_refusal(rules, "save_unreadable")
    if type(save.get("version")) is not int:
        raise save_refusal(rules, "save_damaged", part="version")
    if save["version"] == 1:
        save |= {name: empty() for name, empty in NEW_IN_VERSION_2.items()}
    elif save["version"] != SAVE_VERSION:
        raise save_refusal(rules, "save_version", version=save["version"], known=SAVE_VERSION)

    for name, fits in SAVE_FIELDS.items():
        if not fits(save.get(name)):
            raise save_refusal(rules, "save_damaged", part=name)
    if save["read"] > len(save["said"]):
        raise save_refusal(rules, "save_damaged", part="read")
    return save


def _is_text(value: Any) -> bool:
    return type(value) is str and not UNFIT_FOR_A_LINE.search(value)


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value <= LARGEST


def _is_bits(value: Any) -> bool:
    return type(value) is str and bool(re.fullmatch(r"[0-9]{1,20}", value)) and int(value) <= MASK


def _is_line(line: Any) -> bool:
    if type(line) is not list or len(line) != 3:
        return False
    kind, text, picture = line
    return _is_text(kind) and kind in LINE_KINDS and _is_text(text) and _is_text(picture or "")


def _is_input(given: Any) -> bool:
    if type(given) is not dict:
        return _is_count(given) or _is_line(given)
    numbers = (given.get("index"), given.get("seat"))
    return all(map(_is_count, numbers)) and _is_text(given.get("typed", ""))


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and all(map(fits, value))


def _record_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: (
        type(value) is dict and all(map(_is_text, value)) and all(map(fits, value.values()))
    )


_are_stats = _list_of(_record_of(lambda value: type(value) in (int, bool) or _is_text(value)))

SAVE_FIELDS: Mapping[str, Callable[[Any], bool]] = {
    "game": _is_text,
    "id": _is_text,
    "edition": _is_text,
    "seed": _is_bits,
    "options": _record_of(_is_text),
    "names": _list_of(_is_text),
    "computers": _record_of(lambda level: level in LEVELS),
    "start": _is_text,
    "stage": _is_text,
    "logic": _is_text,
    "generator": _is_bits,
    "stats": lambda value: _are_stats(value) and len(value) > 1,
    "labels": _record_of(_is_text),
    "visited": _list_of(_is_text),
    "said": _list_of(_is_line),
    "read": _is_count,
    "chosen": _is_count,
    "inputs": _list_of(_is_input),
    "faces": _list_of(lambda face: _is_count(face) and face > 0),
    "now": _are_stats,
    "ending": _is_text,
}


# --------------------------------------------------------------------------------------------------
# What players type: moves such as `!punch @Ada`, and `!roll` and `!set`.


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


# --------------------------------------------------------------------------------------------------
# Finds what a save's stages and stats are called now, after the game has been edited.
#
# Each function changes the save in place. What none of them can place is left as it was.


# A contest's modifiers are kept as `CONTEST:+LABEL:LASTS`.
MODIFIER = re.compile(r"([^:]+:[-+]).*(:[^:]+)", re.DOTALL)


def titles_alike(one: str, other: str) -> bool:
    """The same but for a slip of the keys. A number is no slip: it may count volumes."""
    titles = [fold(one), fold(other)]
    for _ in ("head", "tail"):
        shared = len(os.path.commonprefix(titles))
        titles = [title[shared:][::-1] for title in titles]
    return all(len(slip) <= 2 and not any(map(str.isnumeric, slip)) for slip in titles)


def follow_former_names(rules: Rules, save: Save) -> None:
    """By the author's `was`."""
    stages, names = rules.former_stages, rules.former_names
    for field in ("start", "stage"):
        save[field] = _present_name(save[field], stages, rules.stages)
    save["visited"] = [_present_name(name, stages, rules.stages) for name in save["visited"]]

    def present_value(value: object) -> object:
        return _present_name(value, names, rules.values) if isinstance(value, str) else value

    for stats in save["stats"] + save["now"]:
        held = list(stats.items())
        stats.clear()
        stats |= {_present_name(name, names, rules.stats): present_value(it) for name, it in held}

    options, settings = {}, {setting.name for setting in rules.settings}
    for written, value in save["options"].items():
        seat, dot, name = written.rpartition(".")
        options[seat + dot + _present_name(name, names, settings)] = present_value(value)
    save["options"] = options


def _present_name(name: str, former: Mapping[str, str], known: Container[str]) -> str:
    """Names that the compiler makes, such as `hp:full`, begin with one of the author's."""
    own, colon, rest = name.partition(":")
    return name if name in known else former.get(own, own) + colon + rest


def follow_labels(rules: Rules, save: Save) -> None:
    """An option that may be picked once is known by its logic and its place, then by its label."""
    labels, moves = save["labels"], dict[str, str]()
    for old, label in labels.items():
        known = rules.stats.get(old)
        if known and known.label == label:
            continue
        # Its name is `once:ROUTINE:LOGIC:NUMBER`. If that is still known, its logic is too.
        stem = old.rsplit(":", 1 if known else 2)[0] + ":"
        for new, stat in rules.stats.items():
            is_free = labels.get(new) != label and new not in moves.values()
            if new.startswith(stem) and stat.label == label and is_free:
                moves[old] = new
                break
    _move_stats(rules, save, moves)


def _move_stats(rules: Rules, save: Save, moves: Mapping[str, str]) -> None:
    for stats in save["stats"] + save["now"]:
        held = {old: stats.pop(old) for old in moves if old in stats}
        for old, value in held.items():
            if old in rules.stats:
                stats[old] = False if isinstance(value, bool) else 0
        stats |= {moves[old]: value for old, value in held.items()}


def merge_modifiers(rules: Rules, save: Save) -> None:
    """Modifiers that differ only in their labels play alike, so one can take another's amount."""
    for stats in save["stats"] + save["now"]:
        for old in [name for name in stats if name not in rules.stats]:
            kind = _modifier_kind(old)
            alike = [name for name in rules.stats if kind and _modifier_kind(name) == kind]
            new = next((name for name in alike if name not in stats), alike[0] if alike else "")
            if new and type(stats[old]) is type(stats.get(new, 0)) is int:
                stats[new] = stats.get(new, 0) + stats.pop(old)


def _modifier_kind(name: str) -> str:
    found = MODIFIER.fullmatch(name)
    return found[1] + found[2] if found else ""


def follow_transcript(save: Save, play: Play, start: str) -> None:
    """Make all the reader's choices again, in a game that is yet to be set up.

    If that leads to the same dice, stage and stats, then whatever has another name was renamed.
    """
    if not _retrace(play, save, start):
        return
    rules, entry, stats = play.rules, play.entry, saved_stats(play, play.entry.seats)
    visited = list(play.visited)[: entry.visited]
    if (entry.stage, str(entry.generator)) != (save["stage"], save["generator"]):
        return
    if len(visited) != len(save["visited"]):
        return

    def values(seats: list[dict[str, object]], name: str) -> list[object]:
        return [each.get(name) for each in seats]

    held = {name: values(save["stats"], name) for each in save["stats"] for name in each}
    stages = zip(save["visited"], visited, strict=True)
    if any(old in rules.stages and old != new for old, new in stages):
        return
    if any(name in rules.stats and held[name] != values(stats, name) for name in held):
        return

    moves: dict[str, str] = {}
    unclaimed = [name for name in rules.stats if name not in held]
    for old in (name for name in held if name not in rules.stats):
        alike = [new for new in unclaimed if _same_stat(held[old], values(stats, new))]
        if alike:
            moves[old] = alike[0]
            unclaimed.remove(alike[0])
    save["visited"] = visited
    _move_stats(rules, save, moves)


def _same_stat(old: list[object], new: list[object]) -> bool:
    """To Python, true is 1."""
    return old == new and list(map(type, old)) == list(map(type, new))


def _retrace(play: Play, save: Save, start: str) -> bool:
    try:
        play.set_up()
        play.begin(start)
        return all(
            _choose_as_said(play, text) for kind, text, _ in save["said"] if kind == "choice"
        )
    except PlayError:
        return False


def _choose_as_said(play: Play, said: str) -> bool:
    seat = play.chooser
    menu = play.menus.get(seat, [])
    choice = next((each for each in menu if play.chose(seat, each.label) == said), None)
    if choice is None and play.question and play.question.kind == "riddle":
        choice = find_answer(play, seat, said.removeprefix(play.chose(seat, ""))) or menu[-1]
    if choice:
        play.pick(choice, seat)
    return choice is not None


# --------------------------------------------------------------------------------------------------
# Goes on from a save, and tells the reader of whatever an edit to the game has taken from it.


MOST_LOSSES_LISTED = 12
# Flags and counts with such names hold nothing while they are 0.
COMPILERS_OWN = re.compile(r":|[^:]*:[^:]*:")


class SaveReader:
    """Fits a save to the game. `resume` then plays it on from where it was."""

    def __init__(
        self, rules: Rules, save: Save, dice: Dice | None, time_limit: float | None = None
    ) -> None:
        self.rules, self.save = rules, save
        # Only if the game's stats have been edited since may they differ from the save's.
        self.edited = save["edition"] != rules.edition
        # What the save holds and the game cannot take as it was, in the reader's words.
        self.lost: list[str] = []

        follow_former_names(rules, save)
        self._check_game()
        try:
            self.opening = self._opening()
            self.play = open_play(rules, self.opening, dice)
        except SettingError as fault:
            raise save_refusal(rules, "save_unfit", reason=fault) from None
        self.play.time_limit = time_limit
        if len(save["stats"]) != self.play.players + 1:
            raise save_refusal(rules, "save_players", players=len(save["stats"]) - 1)
        seats = [f"p{seat}" for seat in range(1, self.play.players + 1)]
        self._require(all(seat in seats for seat in save["computers"]), "computers")

        follow_labels(rules, save)
        merge_modifiers(rules, save)
        if self._stages_gone() or self._stats_gone():
            follow_transcript(save, self._fresh_play(), self.opening.start)
        self.lost += self._stages_gone() + self._stats_gone()
        self.entry = self._entry()

    def resume(self) -> None:
        play, entry, phrase = self.play, self.entry, self.rules.phrase
        if not self._repeat():
            del play.lines[entry.lines :]
            restarted = ("notice", phrase("stage_restarted"), None)
            if play.lines[-1:] != [restarted]:
                play.lines.append(restarted)
            entry.lines = len(play.lines)
            play.repeat(entry, [], [])
        elif not self.lost and self._came_out_otherwise():
            play.remark("notice", phrase("save_otherwise"))

        if self.lost:
            lost = list(dict.fromkeys(self.lost))
            listed = lost[:MOST_LOSSES_LISTED] + (["…"] if lost[MOST_LOSSES_LISTED:] else [])
            play.remark("notice", phrase("save_lost", list=", ".join(listed)))

    def _repeat(self) -> bool:
        entry = self.entry
        if self.save["logic"] != self.rules.stages[entry.stage].logic:
            return False
        try:
            self.play.repeat(entry, entry.inputs, entry.faces)
        except Misfit:
            self._require(self.edited, "inputs")
            return False
        return True

    def _came_out_otherwise(self) -> bool:
        """An edit outside the stage, such as to a monster, may change what its choices lead to."""
        seats = zip(self.save["now"], saved_stats(self.play, self.play.seats), strict=False)
        return any(now.get(name, was[name]) != was[name] for was, now in seats for name in was)

    def _fresh_play(self) -> Play:
        play = open_play(self.rules, self.opening, None)
        play.time_limit = self.play.time_limit
        return play

    def _require(self, holds: bool, part: str) -> None:
        if not holds:
            raise save_refusal(self.rules, "save_damaged", part=part)

    def _check_game(self) -> None:
        rules, save = self.rules, self.save
        stage = rules.stages.get(save["stage"])
        if save["id"] and rules.identity:
            is_own = save["id"] == rules.identity
        else:
            # A game may have been given a new title, if that is not all that tells it apart.
            same_logic = stage is not None and stage.logic == save["logic"] and not self.edited
            is_own = titles_alike(save["game"], rules.title) or same_logic
        if not is_own:
            raise save_refusal(rules, "save_other_game", game=save["game"])
        if stage is None:
            raise save_refusal(rules, "save_stage_gone", stage=save["stage"].partition(":")[0])

    def _opening(self) -> Opening:
        rules, save = self.rules, self.save
        options = {}
        for name, value in save["options"].items():
            try:
                read_settings(rules.settings, rules.values, {name: value})
                options[name] = value
            except SettingError:
                self._require(self.edited, "options")
                self.lost.append(f"{name} = {value}")
        needed = (setting.name for setting in rules.settings if setting.scope == "option")
        self._require(self.edited or all(name in options for name in needed), "options")

        start = save["start"] if save["start"] in rules.stages else rules.start
        return Opening(int(save["seed"]), options, tidy_names(rules, save["names"]), start)

    def _stages_gone(self) -> list[str]:
        """They stay in the save, for the author may yet say what became of them."""
        rules, save = self.rules, self.save
        lines = save["said"] + [each for each in save["inputs"] if isinstance(each, list)]
        told = " ".join(text for kind, text, _ in lines if kind == "notice")
        gone = [name for name in save["visited"] if name not in rules.stages and ":" not in name]
        return [rules.phrase("lost_stage", stage=name) for name in gone if f"`{name}`" not in told]

    def _stats_gone(self) -> list[str]:
        return [
            self._described(name, value)
            for stats in self.save["stats"]
            for name, value in stats.items()
            if name not in self.rules.stats and (value or not COMPILERS_OWN.match(name))
        ]

    def _described(self, name: str, value: object) -> str:
        if name.startswith(OPTION_VARIABLES):
            label = self.save["labels"].get(name)
            return self.rules.phrase("lost_option" if label else "lost_some_option", label=label)
        if isinstance(value, bool):
            value = self.rules.phrase("yes" if value else "no")
        return f"{name.replace(':', ' ').strip()} = {value}"

    def _entry(self) -> Entry:
        save, play = self.save, self.play
        # What the save lacks keeps its starting value.
        fresh = self._fresh_play()
        fresh.set_up()
        for stats, saved in zip(fresh.seats, save["stats"], strict=False):
            self._require(self.edited or saved.keys() == stats.keys(), "stats")
            self._read_stats(stats, saved)
        self._require(fresh.shared[self.rules.turn] > 0, "stats")

        play.visited = dict.fromkeys(save["visited"])
        play.lines = [(kind, text, picture) for kind, text, picture in save["said"]]
        play.chosen = save["chosen"]
        return Entry(
            save["stage"],
            fresh.seats,
            int(save["generator"]),
            len(play.visited),
            len(play.lines),
            save["read"],
            save["chosen"],
            save["inputs"],
            save["faces"],
        )

    def _read_stats(self, stats: dict[str, int], saved: Mapping[str, Any]) -> None:
        for name in (name for name in saved if name in self.rules.stats):
            stat = self.rules.stats[name]
            # A stat may have been shared and be each player's now, or the other way round.
            value = self._read_value(stat, saved[name]) if name in stats else None
            fits = value is not None and stat.low <= value <= stat.high
            self._require(fits or self.edited, "stats")
            if not fits:
                self.lost.append(self._described(name, saved[name]))
            if value is not None and (fits or stat.kind == "number"):
                stats[name] = max(stat.low, min(stat.high, value))

    def _read_value(self, stat: Stat, saved: object) -> int | None:
        if stat.kind == "truth":
            return int(saved) if type(saved) is bool else None
        if stat.kind == "named":
            return self.rules.values.index(saved) if saved in self.rules.values else None
        if type(saved) is not int:
            return None
        return saved if stat.kind != "player" or 0 <= saved <= self.play.players else None


# --------------------------------------------------------------------------------------------------
# Begins a book with what a finished game of the book before it hands on.


def is_of_prequel(rules: Rules, save: Save) -> bool:
    prequel = rules.prequel
    if prequel is None:
        return False
    if save["id"] and prequel.identity:
        return bool(save["id"] == prequel.identity)
    return bool(save["game"] == prequel.title != rules.title)


def handed_on(rules: Rules, save: Save) -> tuple[dict[str, str], list[str]]:
    """The settings that the save fills, and what it holds that this book cannot take."""
    prequel = rules.prequel
    if prequel is None or not is_of_prequel(rules, save):
        raise save_refusal(rules, "save_other_game", game=save["game"])
    if save["version"] == 1:
        raise save_refusal(rules, "prequel_old_save", game=prequel.title)
    if not save["ending"]:
        raise save_refusal(rules, "prequel_unfinished", game=prequel.title)
    if save["ending"] not in prequel.endings:
        raise save_refusal(rules, "prequel_wrong_ending", game=prequel.title)

    kinds = {setting.name: setting.kind for setting in rules.settings}
    options, lost = {prequel.flag: "true"}, []
    for seat, stats in enumerate(save["now"]):
        for name in (name for name in prequel.carried if name in stats):
            key, value = f"p{seat}.{name}" if seat else name, stats[name]
            is_plain = isinstance(value, str) or kinds[name] == "named"
            written = str(value) if is_plain else write_value(kinds[name], (), int(value))
            try:
                read_settings(rules.settings, rules.values, {key: written})
                options[key] = written
            except SettingError:
                lost.append(f"{name} = {written}")
    return options, lost


# --------------------------------------------------------------------------------------------------
# Reads the character sheet out of a game in play.


# A number, true or false, the name of a value, a percentage such as "60%", or a seat or None.
Value = int | bool | str | None


class SheetFields(NamedTuple):
    seat: str | None
    name: str
    label: str
    style: str
    value: Value
    text: str
    full: int | None


class SheetLine(SheetFields):
    """`seat` is None for what the whole game shares. A bar is drawn from `low` to `full`.

    Programs unpack a line as seven fields, so whatever else it has is an attribute.
    """

    low: int = 0
    # The title of the group that an item is listed under.
    group: str = ""


def read_sheet(play: Play) -> list[SheetLine]:
    lines = []
    for seat in (*range(1, play.players + 1), 0):
        for row in play.rules.sheet:
            number = read_row(play, row, seat) if row.shared == (seat == 0) else None
            if number is not None:
                lines.append(_sheet_line(play, row, seat, number))
    return lines


def _sheet_line(play: Play, row: SheetRow, seat: int, number: int) -> SheetLine:
    full = _work_out(play, row.high, seat)
    if full is None and row.full:
        full = play.seats[seat][row.full]
    line = SheetLine(
        f"p{seat}" if seat else None,
        row.name,
        row.singular if row.singular and number == 1 and row.style == "item" else row.label,
        row.style,
        as_value(play, row.kind, number),
        play.show(row.kind, number),
        full,
    )
    line.low, line.group = _work_out(play, row.low, seat) or 0, row.group
    return line


def read_row(play: Play, row: SheetRow, seat: int) -> int | None:
    return _work_out(play, row.work_out, seat) if row.work_out else play.seats[seat][row.name]


def _work_out(play: Play, code: Code | None, seat: int) -> int | None:
    """None for a value that cannot be worked out just now, such as one that needs a foe."""
    if code is None:
        return None
    turn, steps = play.turn, play.steps
    try:
        play.steps = 0
        return int(code(play, seat or turn))
    except PlayError:
        return None
    finally:
        play.activate(turn)
        play.steps = steps


def as_value(play: Play, kind: ValueKind, number: int) -> Value:
    if kind == "number":
        return number
    if kind == "truth":
        return bool(number)
    if kind == "player" and not number:
        return None
    return write_value(kind, play.rules.values, number)


# --------------------------------------------------------------------------------------------------
# The game as programs see it.


AnyGame = TypeVar("AnyGame", bound="Game")


class Position(NamedTuple):
    """Where play stands, in the compiler's own terms: this is what an adviser reads."""

    settings: Settings
    start: str
    stage: str
    # Before this stage was entered.
    visited: frozenset[str]
    # Each variable at the stage's entry and now; a player's has a value for each seat.
    entry: dict[str, int | tuple[int, ...]]
    now: dict[str, int | tuple[int, ...]]
    # Since the entry: the results of rolls and chances, and the index of each choice.
    events: tuple[int, ...]


class Game:
    """One playthrough. It runs on by itself until there is a choice to make, or it is over.

    `options` are whatever `--set` takes. `dice(sides)` may give each die's face in place of the
    seeded generator. `after` is a finished save of the book that this one continues.
    A seat is written "p1"; wherever one is asked for, a name will do.
    """

    rules: ClassVar[Rules]
    # The CPU seconds after which a run to the next choice stops with `step-limit`.
    time_limit: ClassVar[float | None] = None
    # The state of play, in the compiler's own terms. It may change in any release.
    play: Play
    # The version of the save that this game was loaded from.
    save_version = SAVE_VERSION

    def __init__(
        self,
        seed: int | None = None,
        options: Mapping[str, object] | None = None,
        start: str | None = None,
        names: Sequence[str] = (),
        dice: Dice | None = None,
        *,
        after: str | bytes | None = None,
        allow_set: bool = True,
    ) -> None:
        if seed is None:
            seed = fresh_seed()
        if isinstance(seed, bool) or not hasattr(seed, "__index__"):
            raise SettingError(f"The seed must be a whole number, not {seed!r}.")
        self._equip(dice, allow_set)

        options, lost = dict(options or {}), list[str]()
        if after is not None:
            save = read_save(self.rules, after)
            carried, lost = handed_on(self.rules, save)
            options, names = carried | options, names or save["names"]
        names, start = tidy_names(self.rules, names), first_stage(self.rules, start)
        self._open(Opening(int(seed) & MASK, options, names, start))
        if lost:
            self.play.remark("notice", self.rules.phrase("prequel_lost", list=", ".join(lost)))

    def _equip(self, dice: Dice | None, allow_set: bool) -> None:
        self._dice = dice
        self.allow_set = allow_set
        # From a seat to "easy" or "strong".
        self.computers: dict[str, str] = {}
        # From the number in a mention such as `<@123>` to a seat.
        self.mentions: dict[str, str] = {}

    # What has been said

    @property
    def text(self) -> str:
        """What has been said since the last choice."""
        return as_text(self.play.lines[self.play.read :])

    @property
    def transcript(self) -> str:
        """All the text so far, with the choices that were made."""
        return as_text(self.play.lines)

    @property
    def lines(self) -> list[Line]:
        """`text`, line by line, with kinds and emphasis."""
        return [Line(*line) for line in self.play.lines[self.play.read :]]

    @property
    def about(self) -> list[Line]:
        """The book's front matter."""
        play = self.play
        story, play.lines = play.lines, []
        try:
            for section in self.rules.about:
                section(play)
            return [Line(*line) for line in play.lines]
        finally:
            play.lines = story

    # Where play stands

    @property
    def choices(self) -> list[Choice]:
        """What is on offer to `player`. The answers to a riddle and hidden options are left out."""
        return shown_to(self.play, self.play.chooser)

    def choices_for(self, player: str) -> list[Choice]:
        return shown_to(self.play, self._seat(player))

    def menu(self, player: str | None = None) -> list[list[Choice]]:
        """The choices in lists: one for each run of numbers, and one for each other choice."""
        return grouped(shown_to(self.play, self._seat(player)))

    @property
    def question(self) -> Question | None:
        return self.play.question if self.play.menus else None

    @property
    def secret(self) -> bool:
        """Whether a secret choice is open."""
        return bool(self.play.menus and self.play.secret_offers)

    @property
    def waiting(self) -> tuple[str, ...]:
        """The seats that have yet to choose."""
        return tuple(f"p{seat}" for seat in self.play.menus)

    @property
    def over(self) -> bool:
        """True after an ending, and after a `PlayError`."""
        return not self.play.menus

    @property
    def ending(self) -> str | None:
        return self.play.ending

    @property
    def winner(self) -> str | None:
        return f"p{self.play.winners[0]}" if self.play.winners else None

    @property
    def winners(self) -> tuple[str, ...]:
        """The winner's whole team."""
        return tuple(f"p{seat}" for seat in sorted(self.play.winners))

    @property
    def player(self) -> str | None:
        """The first seat that has yet to choose."""
        return None if self.over else f"p{self.play.chooser}"

    @property
    def stage(self) -> str:
        stage = self.play.entry.stage
        return self.rules.stages[stage].resumes or stage

    @property
    def seed(self) -> int:
        return self._opening.seed

    @property
    def options(self) -> dict[str, str]:
        """Every option, and each starting value that was set."""
        return written_settings(self.rules, self.play.settings)

    @property
    def names(self) -> dict[str, str]:
        """Each seat's name."""
        return {f"p{seat}": self.play.names[seat] for seat in range(1, self.play.players + 1)}

    @property
    def teams(self) -> dict[str, int]:
        """Each seat's team, counted from 1."""
        return dict(zip(self.names, self.rules.teams(self.play), strict=False))

    @property
    def sheet(self) -> list[SheetLine]:
        """All that is not hidden: each player's lines, and then the shared ones."""
        return read_sheet(self.play)

    @property
    def position(self) -> Position:
        play = self.play

        def by_name(seats: list[dict[str, int]]) -> dict[str, int | tuple[int, ...]]:
            return seats[0] | {name: tuple(s[name] for s in seats[1:]) for name in seats[1]}

        return Position(
            play.settings,
            self._opening.start,
            play.entry.stage,
            frozenset(islice(play.visited, play.entry.visited)),
            by_name(play.entry.seats),
            by_name(play.seats),
            tuple(play.events),
        )

    def stat(self, name: str, player: str | None = None) -> Value:
        """Read a stat, flag, item, role or value: by default, of the player who has the turn."""
        play, name = self.play, fold(name)
        seat = play.turn if player is None else self._seat(player)
        if stat := self.rules.stats.get(name):
            return as_value(play, stat.kind, play.seats[0 if stat.shared else seat][name])
        if row := self.rules.rows.get(name):
            number = read_row(play, row, seat)
            return None if number is None else as_value(play, row.kind, number)
        raise ValueError(f"There is no stat `{name}`.{suggestion(name, list(self.rules.rows))}")

    # Going on

    def choose(self, choice: int | str | Choice, player: str | None = None) -> str:
        """Pick one of `choices`, or its position, label or command, and get the text that follows.

        `player` is who asks. What is not on offer to them raises `ValueError`, with the reason,
        and changes nothing.
        """
        play, seat = self.play, self._seat(player)
        if isinstance(choice, str):
            choice = self._with_seats(choice)
            words, name = read_command(choice)
            verb, _, rest = words.partition(" ")
            if choice.lstrip().startswith("!") and verb in ("roll", "set"):
                seat = (seat or play.turn) if name is None else find_seat(play, name)
                return self._roll(rest, seat) if verb == "roll" else self._set(rest, seat)

        self._check_turn(seat)
        if isinstance(choice, str):
            return self._choose_typed(choice, seat)
        if isinstance(choice, Choice):
            if choice in play.menus[seat]:
                return self._pick(choice, seat)
        elif _is_index(choice, len(shown := shown_to(play, seat))):
            return self._pick(shown[choice], seat)
        raise refusal(play, seat, play.phrase("no_such_choice", choice=repr(choice)))

    def answer(self, typed: str, player: str | None = None) -> str:
        """Answer a question, or turn to a section that no option names. Otherwise as `choose`."""
        play, seat, typed = self.play, self._seat(player), tidy_typed(str(typed))
        self._check_turn(seat)
        choice = find_answer(play, seat, typed)
        if typed and play.question and play.question.kind == "riddle":
            return self._pick(choice or play.menus[seat][-1], seat, typed)
        if choice:
            return self._pick(choice, seat)
        if play.question:
            raise ValueError(how_to_answer(play))
        raise ValueError(play.phrase("no_way_there", number=typed))

    def let_computer_play(self, player: str, level: str = "strong") -> None:
        """Mark a seat as the computer's. Saves keep that; `Computer` makes its choices."""
        if level not in LEVELS:
            raise SettingError(self.rules.phrase("bad_level", level=level))
        self.computers[f"p{self._seat(player)}"] = level

    def undo(self) -> None:
        """Take back the last choice. A loaded game goes back as far as its stage's entry."""
        if not self.play.history:
            raise ValueError(self.rules.phrase("nothing_to_undo"))
        self.play.undo()

    def save(self) -> str:
        return write_save(self._opening, self.play, self.computers)

    @classmethod
    def load(
        cls: type[AnyGame], save: str | bytes, dice: Dice | None = None, *, allow_set: bool = True
    ) -> AnyGame:
        """Go on from a save. Raises `ValueError` if it is damaged or does not fit.

        A finished save of the book that this one continues begins this one.
        """
        fields = read_save(cls.rules, save)
        if is_of_prequel(cls.rules, fields):
            return cls(dice=dice, after=save, allow_set=allow_set)
        reader = SaveReader(cls.rules, fields, dice, cls.time_limit)
        game = cls.__new__(cls)
        game._equip(dice, allow_set)
        game._opening, game.play = reader.opening, reader.play
        game.computers, game.save_version = fields["computers"], fields["version"]
        game._run(reader.resume)
        return game

    def _seat(self, player: str | None) -> int:
        if player is None:
            return self.play.chooser
        return find_seat(self.play, self._with_seats(str(player)))

    def _with_seats(self, text: str) -> str:
        """The text with each known mention written as `@p2`."""
        for mention in MENTION.finditer(text):
            if seat := self.mentions.get(mention[1]):
                text = text.replace(mention[0], f"@{seat}")
        return text

    def _check_turn(self, seat: int) -> None:
        play = self.play
        if not play.menus:
            raise ValueError(play.phrase("game_over"))
        if seat in play.menus:
            return
        reason = play.phrase(
            "has_chosen" if seat in play.picks else "not_your_turn", name=play.names[seat]
        )
        # What is open to another seat at a secret choice is not this one's to see.
        raise ValueError(reason) if self.secret else refusal(play, play.chooser, reason)

    def _choose_typed(self, typed: str, seat: int) -> str:
        play, is_move = self.play, typed.lstrip().startswith("!")
        if play.question and not is_move:
            return self.answer(typed, f"p{seat}")
        if choice := find_choice(play, seat, typed) or find_answer(play, seat, typed):
            return self._pick(choice, seat)
        raise refusal(play, seat, play.phrase("unknown_move", move=f"!{read_command(typed).words}"))

    def _pick(self, choice: Choice, seat: int, typed: str = "") -> str:
        play = self.play
        try:
            play.pick(choice, seat, typed)
        except PlayError as error:
            error.game = self
            raise
        except BaseException:
            # The caller's dice failed, or someone pressed Ctrl-C.
            play.undo()
            raise
        return play.phrase("has_chosen", name=play.names[seat]) if play.picks else self.text

    def _open(self, opening: Opening) -> None:
        self.play = open_play(self.rules, opening, self._dice)
        self.play.time_limit = self.time_limit
        self._opening = opening
        self._run(self.play.set_up)
        self._run(lambda: self.play.begin(opening.start))

    def _run(self, action: Callable[[], None]) -> None:
        try:
            action()
        except PlayError as error:
            error.game = self
            raise

    def _roll(self, notation: str, seat: int) -> str:
        play = self.play
        key = "rolled_named" if play.players > 1 else "rolled"
        dice = roll_typed(notation, play.generator.branch(len(play.lines)), play.phrase)
        text = play.phrase(key, name=play.names[seat], dice=dice)
        play.remark("aside", text)
        return text

    def _set(self, words: str, seat: int) -> str:
        play, opening = self.play, self._opening
        if not self.allow_set:
            raise ValueError(play.phrase("set_is_off"))
        if play.chosen or self.over:
            raise ValueError(play.phrase("set_too_late"))
        bar, value = find_bar(play, words)
        options = self.options | {bar.name if bar.shared else f"p{seat}.{bar.name}": value}
        try:
            self._open(opening._replace(options=options))
        except BaseException:
            self.play, self._opening = play, opening
            raise

        # Its bounds may have held the bar to less than was asked for.
        stats = self.play.seats[0 if bar.shared else seat]
        key = "starts_named" if play.players > 1 and not bar.shared else "starts"
        start = stats[bar.full or bar.name]
        text = play.phrase(key, name=play.names[seat], label=bar.label, value=start)
        if ("change", text, None) not in self.play.lines:
            self.play.remark("aside", text)
        return self.text


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(8), "big") % 10**9


def _is_index(choice: object, count: int) -> bool:
    whole = hasattr(choice, "__index__") and not isinstance(choice, bool)
    return whole and choice in range(count)


# --------------------------------------------------------------------------------------------------
# The strong computer player: it plays by a policy that gbdsl has learned for the game.
#
# Each of a choice's tables reads a few values, and has a row of weights for each combination of
# their knots. The weights add up to a score for each option: the log-odds of winning after it.


WEIGHT_UNIT = 1 / 1024
# Numbers on offer are ranked from the lowest to the highest in this many steps.
RANKS = 16
# To get out of loops, an option that was picked before in a situation that looks the same has some
# of its chance taken off. That rises steeply to a quarter and then slowly, so that what is clearly
# best is still tried many times.
REPEAT_COST = 1 / 2048
STEEP_REPEATS = 512
FINEST_ROLL = 1_000_000

# Gives a number from 1 to its argument.
ComputerDice = Callable[[int], int]


class StrongPlayer:
    """It remembers its picks in each game, so as to get out of loops.

    Its answers are about `play.menus[seat]`, and are None at a choice that it has no policy for.
    """

    def __init__(self, skill: str) -> None:
        self._skill = json.loads(skill)
        self._repeats: WeakKeyDictionary[Play, Counter[object]] = WeakKeyDictionary()

    def fits(self, play: Play) -> bool:
        """Whether it was learned for these settings. With others it plays less well."""
        presets = {
            f"p{seat}.{name}" if seat else name: value
            for (name, seat), value in play.settings.presets.items()
        }
        return bool(self._skill["settings"] == [dict(play.settings.options), presets])

    def chances(self, play: Play, seat: int) -> list[float] | None:
        """Its own guess at the chance to win after each option."""
        policy = self._policy(play, seat)
        if policy is None:
            return None
        scores = _option_scores(policy, _input_values(policy, play, seat), _on_offer(play, seat))
        return [_chance_of(score) for score in scores]

    def pick(self, play: Play, seat: int, roll: ComputerDice) -> int | None:
        offered = _on_offer(play, seat)
        if len(offered) == 1:
            return 0
        policy = self._policy(play, seat)
        if policy is None:
            return None

        values = _input_values(policy, play, seat)
        scores = _option_scores(policy, values, offered)
        # Only a secret choice has a temperature, by which its picks are mixed.
        if temperature := policy["temperature"] * WEIGHT_UNIT:
            highest = max(scores)
            mix = [math.exp((score - highest) / temperature) for score in scores]
            return pick_by_weight(mix, roll)

        situation = id(policy), tuple(_all_places(policy, values))
        repeats = self._repeats.setdefault(play, Counter())
        leanings = [
            _chance_of(score) - _repeat_cost(repeats[situation, option])
            for option, score in zip(offered, scores, strict=True)
        ]
        best = leanings.index(max(leanings))
        repeats[situation, offered[best]] += 1
        return best

    def _policy(self, play: Play, seat: int) -> Any:
        """A rule that the engine did not copy to its callers is known by its own frames alone."""
        numbers = [str(number) for number, _ in play.frames_of(seat)]
        keys = [" ".join([str(seat), play.entry.stage, *numbers])]
        keys += [" ".join([str(seat), "", *numbers[at:]]) for at in range(len(numbers))]
        choices = self._skill["choices"]
        return next((choices[key] for key in keys if key in choices), None)


class StrongAdviser:
    """A `StrongPlayer` as the terminal's adviser."""

    policy = "skilled"

    def __init__(self, skill: str) -> None:
        self._player = StrongPlayer(skill)

    def __call__(self, game: Game, seat: int) -> list[float] | None:
        return self._player.chances(game.play, seat)

    def pick(self, game: Game, seat: int, roll: ComputerDice) -> int | None:
        return self._player.pick(game.play, seat, roll)

    def fits(self, game: Game) -> bool:
        return self._player.fits(game.play)


def pick_by_weight(weights: Sequence[float], roll: ComputerDice) -> int:
    left = (roll(FINEST_ROLL) - 0.5) / FINEST_ROLL * sum(weights)
    for position, weight in enumerate(weights):
        left -= weight
        if left < 0:
            return position
    return len(weights) - 1


def _chance_of(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2


def _repeat_cost(times: int) -> float:
    return REPEAT_COST * min(times * times, STEEP_REPEATS + times)


def _on_offer(play: Play, seat: int) -> list[int]:
    return [choice.index for choice in play.menus[seat]]


def _input_values(policy: Any, play: Play, seat: int) -> list[int]:
    frames = dict(play.frames_of(seat))
    values = []
    for kind, name, place in policy["inputs"]:
        if kind == "variable":
            values.append(play.seats[place][name])
        elif kind == "local":
            values.append(frames[name][place])
        else:
            values.append(int(name in play.visited))
    return values


def _all_places(policy: Any, values: list[int]) -> list[int]:
    return [_place(knots, values[each]) for axes, _ in policy["tables"] for each, knots in axes]


def _place(knots: list[int], value: int) -> int:
    return max(bisect_right(knots, value) - 1, 0)


def _row_shares(axes: Any, values: list[int]) -> list[tuple[int, float]]:
    """Between knots, these are the corners of the simplex that the values lie in."""
    row, stride, between = 0, 1, []
    for each, knots in reversed(axes):
        place = _place(knots, values[each])
        row += stride * place
        if knots[0] < values[each] < knots[-1]:
            part = (values[each] - knots[place]) / (knots[place + 1] - knots[place])
            between.append((part, stride))
        stride *= len(knots)

    shares, left = [], 1.0
    for part, stride in sorted(between, reverse=True):
        shares.append((row, left - part))
        row, left = row + stride, part
    return [*shares, (row, left)]


def _option_scores(policy: Any, values: list[int], offered: list[int]) -> list[float]:
    width = policy["width"]
    totals = [0.0] * width
    for axes, weights in policy["tables"]:
        for row, share in _row_shares(axes, values):
            for column in range(width):
                totals[column] += share * weights[row * width + column]

    scores = {
        option: totals[0] + totals[policy["columns"][option]] + policy["biases"][option]
        for option in offered
    }
    ranked = [option for option in offered if option in range(*policy["ranked"])]
    for place, option in enumerate(ranked):
        scores[option] += totals[width - RANKS + _rank(place, len(ranked))]
    return [score * WEIGHT_UNIT for score in scores.values()]


def _rank(place: int, count: int) -> int:
    """The lowest and the highest number on offer each have a rank to themselves."""
    if place == count - 1:
        return RANKS - 1
    return 1 + place * (RANKS - 2) // (count - 1) if place else 0


# --------------------------------------------------------------------------------------------------
# The computer players. The easy one picks at random; the strong one follows an adviser.


class Adviser(Protocol):
    """Knows good play. Its answers follow `game.play.menus[seat]`; None means it cannot tell."""

    @property
    def policy(self) -> str:
        """Either "best" or "skilled"."""

    def __call__(self, game: Game, seat: int) -> Sequence[float] | None:
        """The seat's chance to win after each choice."""

    def pick(self, game: Game, seat: int, roll: Callable[[int], int]) -> int | None: ...

    def fits(self, game: Game) -> bool:
        """Whether it was made for the settings of this game."""


class Computer:
    """Plays the seats in `game.computers`, with dice of its own.

    With no adviser, it uses what the game was compiled with. Each game needs one of its own.
    """

    def __init__(self, adviser: Adviser | None = None, seed: int | None = None) -> None:
        self._adviser = adviser
        self._notices: list[str] = []
        self._generator = SplitMix64(fresh_seed() if seed is None else seed).branch(-1)
        self._told: set[str] = set()

    def choose(self, game: Game, player: str | None = None) -> str:
        """Make the choice for a seat, and get the text that follows."""
        return game.choose(self.pick(game, player), player)

    def pick(self, game: Game, player: str | None = None) -> Choice:
        """A seat that is not the computer's gets a random choice."""
        play = game.play
        seat = play.chooser if player is None else find_seat(play, player)
        if seat not in play.menus:
            raise ValueError(play.phrase("not_your_turn", name=play.names[seat]))
        menu, level = play.menus[seat], game.computers.get(f"p{seat}")

        adviser, position = self.adviser(game), None
        if level == "easy":
            self._tell(game, seat, "computer_easy")
        elif level and adviser is None:
            self._tell(game, seat, "computer_not_carried")
        elif level and adviser and len(menu) > 1:
            position = self._advised(adviser, game, seat)
        return menu[self._generator.roll(len(menu)) - 1 if position is None else position]

    def take_notices(self) -> list[str]:
        """What people should know about how it has played since the last call, each thing once."""
        notices, self._notices = self._notices, []
        return notices

    def adviser(self, game: Game) -> Adviser | None:
        if self._adviser is None and game.rules.skill:
            self._adviser = StrongAdviser(game.rules.skill)
        return self._adviser

    def _advised(self, adviser: Adviser, game: Game, seat: int) -> int | None:
        position = adviser.pick(game, seat, self._generator.roll)
        self._tell(game, seat, f"computer_{adviser.policy}")
        if not adviser.fits(game):
            self._tell(game, seat, "computer_other_settings")
        if position is None:
            self._tell(game, seat, "computer_at_a_loss")
        return position

    def _tell(self, game: Game, seat: int, key: str) -> None:
        notice = game.rules.phrase(key, name=game.play.names[seat])
        if notice not in self._told:
            self._told.add(notice)
            self._notices.append(notice)


# --------------------------------------------------------------------------------------------------
# Saved games as files.


def usual_file(rules: Rules) -> str:
    return (re.sub(r"\W+", "_", fold(rules.title)).strip("_") or "game")[:60] + ".save"


def read_file(rules: Rules, name: str) -> bytes:
    path = Path(os.path.expanduser(name))
    try:
        if not path.is_file():
            raise ValueError(rules.phrase("no_save", file=name))
        return path.read_bytes()
    except OSError as error:
        raise ValueError(rules.phrase("file_failed", file=name, reason=error.strerror)) from None


def write_file(game: Game, name: str, was_named: bool) -> Path:
    """Replaces nothing but a save, and another game's only if the player named that file."""
    phrase, path = game.rules.phrase, Path(os.path.expanduser(name))
    draft = path.parent / f"{path.name}.{os.getpid()}.part"
    try:
        if path.exists() and not (path.is_file() and _is_save(path)):
            raise ValueError(phrase("not_overwritten", file=path))
        if path.exists() and not was_named and not fits_game(game.rules, path.read_bytes()):
            raise ValueError(phrase("other_save_kept", file=path))
        draft.write_text(game.save(), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise ValueError(phrase("file_failed", file=path, reason=error.strerror)) from None
    return path


def _is_save(path: Path) -> bool:
    with path.open("rb") as file:
        return f'"{SAVE_FORMAT}"'.encode() in file.read(64)


def fits_game(rules: Rules, save: bytes) -> bool:
    with suppress(SaveError, PlayError):
        SaveReader(rules, read_save(rules, save), None)
        return True
    return False


# --------------------------------------------------------------------------------------------------
# Reads a line in the terminal, and finds the choice that it stands for.


# Of a label, to pick it by.
FEWEST_LETTERS = 3


def is_typed_by_hand() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_line(prompt: str, unseen: bool = False) -> str | None:
    """None at the end of the input."""
    by_hand = is_typed_by_hand()
    try:
        typed = (getpass.getpass(prompt) if unseen and by_hand else input(prompt)).strip()
    except (EOFError, RuntimeError):  # the second, if there is no standard input at all
        print()
        return None
    if not by_hand:
        print("" if unseen else typed)
    return typed


def read_choice(game: Game, typed: str, unseen: bool) -> Choice | str:
    """What to give `Game.choose` for a menu's number, a move, a label or a part of one."""
    groups = game.menu()
    found = re.fullmatch(r"([0-9]{1,9})\.?(?: +(\S+))?", typed)
    if not typed and len(groups) == 1:
        return _with_number(game, groups[0], None, unseen)
    if found and 1 <= int(found[1]) <= len(groups):
        group = groups[int(found[1]) - 1]
        if found[2] is None or group[0].number is not None:
            return _with_number(game, group, found[2], unseen)
    elif typed.startswith("!") or names_a_choice(game, typed):
        return typed
    elif hidden := find_answer(game.play, game.play.chooser, typed):
        return hidden
    elif len(fitting := labels_with(game, typed)) == 1:
        return _with_number(game, fitting[0], None, unseen)
    raise ValueError(game.rules.phrase("type_a_number", most=len(groups)))


def _with_number(game: Game, group: list[Choice], number: str | None, unseen: bool) -> Choice:
    """One choice of a run of numbers. If no number was typed, it is asked for."""
    if len(group) == 1 and number is None:
        return group[0]
    wanted = game.rules.phrase("answer_a_number", low=group[0].number, high=group[-1].number)
    if number is None:
        # To ask for the number would show which option was picked.
        number = "" if unseen else read_line(f"{wanted} ")
    for choice in group:
        if str(choice.number) == number:
            return choice
    raise ValueError(wanted)


def names_a_choice(game: Game, typed: str) -> bool:
    """Whether it is a whole label on offer, or any move of the game."""
    if fold(typed) in (fold(choice.label) for choice in game.choices):
        return True
    return move_in(game.play, read_command(typed).words) is not None


def labels_with(game: Game, typed: str) -> list[list[Choice]]:
    """The options in whose label a word begins with what was typed."""
    if sum(map(str.isalpha, typed)) < FEWEST_LETTERS:
        return []
    part = re.compile(rf"(?<!\w){re.escape(fold(typed))}")
    return [group for group in game.menu() if part.search(fold(group[0].label))]


# --------------------------------------------------------------------------------------------------
# Draws text, menus, bars and character sheets in a terminal.


WIDEST_TEXT = 88
BAR_CELLS = 20
WINDOWS_STDOUT, WINDOWS_ESCAPE_CODES = -11, 0x4
BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
KIND_STYLES = {
    "title": BOLD,
    "ending": BOLD,
    "question": BOLD,
    "roll": CYAN,
    "aside": CYAN,
    "change": YELLOW,
    "notice": YELLOW,
    "choice": DIM,
    "picture": DIM,
}
EMPHASIS = str.maketrans(
    {EM_ON: "\x1b[3m", EM_OFF: "\x1b[23m", STRONG_ON: "\x1b[1m", STRONG_OFF: "\x1b[22m"}
)


def switch_colours_on() -> bool:
    """Whether the terminal obeys escape codes. A Windows console must be asked to."""
    if sys.platform != "win32":
        return True
    import ctypes

    console, mode = ctypes.windll.kernel32, ctypes.c_ulong()
    console.GetStdHandle.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(console.GetStdHandle(WINDOWS_STDOUT))
    if not console.GetConsoleMode(handle, ctypes.pointer(mode)):
        return False
    return bool(console.SetConsoleMode(handle, mode.value | WINDOWS_ESCAPE_CODES))


class Screen:
    """Wraps and colours only on a terminal, so that piped output is plain text."""

    def __init__(self, phrase: Phrases) -> None:
        self.phrase = phrase
        self.on_terminal = sys.stdout.isatty()
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self.colours = self.on_terminal and not plain and switch_colours_on()
        unicode = re.match("utf", sys.stdout.encoding or "", re.IGNORECASE)
        self.cells = "█░" if unicode else "#."

    def write(self, text: str = "", style: str = "", indent: str = "", hang: int = 0) -> None:
        if self.on_terminal:
            width = max(20, min(WIDEST_TEXT, shutil.get_terminal_size().columns - 1))
            later = indent + " " * hang
            text = textwrap.fill(text, width, initial_indent=indent, subsequent_indent=later)
        else:
            text = indent + text
        print(self._styled(text.translate(EMPHASIS) if self.colours else unmarked(text), style))

    def lines(self, lines: Iterable[Line]) -> None:
        after_short = False
        for kind, text, _ in lines:
            short = kind in SHORT_KINDS
            if not (short and after_short):
                self.write()
            if kind == "picture":
                text = self.phrase("picture", text=text)
            self.write(text, KIND_STYLES.get(kind, ""), "  " if short else "")
            after_short = short

    def menu(self, game: Game, chances: Mapping[Choice, float] | None = None) -> None:
        """A run of numbers takes one line, and any-time options stand apart under their title."""
        self.write()
        if game.question:
            self.write(how_to_answer(game.play), DIM, "  ")
            return

        groups, title = game.menu(), ""
        digits = len(str(len(groups)))
        for number, group in enumerate(groups, 1):
            first = group[0]
            if first.anytime != title:
                title = first.anytime
                self.write(title, DIM, "  ")
            text = f"{number:{digits}}. {short_label(group)}"
            if first.command:
                text += f"  ({short_command(group)})"
            if chances:
                best = max(group, key=chances.__getitem__)
                chance = f"{chances[best]:.1%}"
                if len(group) > 1:
                    chance = self.phrase("hint_with", chance=chance, number=best.number)
                text += f"  {chance}"
            self.write(text, indent="  ", hang=digits + 2)

    def bars(self, game: Game) -> None:
        bars = [line for line in game.sheet if line.style == "bar"]
        names = game.names if len(game.names) > 1 else {}
        captions = [
            unmarked(f"{names.get(bar.seat or '', '')} {bar.label}").strip() for bar in bars
        ]
        width = max(map(len, captions), default=0)
        if bars:
            self.write()
        for caption, bar in zip(captions, bars, strict=True):
            print(f"  {caption:{width}} {self._bar(bar)}")

    def sheet(self, game: Game) -> None:
        sheet = game.sheet
        if not sheet:
            self.write(self.phrase("sheet_empty"))
        owners = [*game.names.items(), (None, self.phrase("sheet_shared"))]
        for seat, name in owners:
            own = [line for line in sheet if line.seat == seat]
            if own:
                self.write()
                if seat is None or len(owners) > 2 or game.rules.hero:
                    self.write(name, BOLD)
                self._sheet_of(own)

    def _sheet_of(self, own: list[SheetLine]) -> None:
        stats = [line for line in own if line.style in ("stat", "bar", "role")]
        width = max((len(unmarked(line.label)) for line in stats), default=0)
        for line in stats:
            value = self._bar(line) if line.style == "bar" else unmarked(line.text)
            print(f"  {unmarked(line.label):{width}}  {value}")

        for style in ("item", "codeword", "flag"):
            lines = [line for line in own if line.style == style]
            for group in dict.fromkeys(line.group for line in lines):
                held = ", ".join(
                    line.label if line.value is True else f"{line.label} ({line.text})"
                    for line in lines
                    if line.value and line.group == group
                )
                if held or (style == "item" and not group):
                    key, listed = f"sheet_{style}s", held or self.phrase("sheet_nothing")
                    text = self.phrase("sheet_group" if group else key, group=group, list=listed)
                    self.write(text, indent="  ", hang=2)

    def _bar(self, line: SheetLine) -> str:
        value, full = int(line.value or 0) - line.low, (line.full or 0) - line.low
        # Rounded up: whoever has anything left shows something.
        filled = max(0, min(BAR_CELLS, -(-value * BAR_CELLS // max(full, 1))))
        colour = GREEN if 2 * value > full else YELLOW if 4 * value > full else RED
        cells = self._styled(self.cells[0] * filled, colour)
        empty = self._styled(self.cells[1] * (BAR_CELLS - filled), DIM)
        return f"{cells}{empty} {line.value}/{line.full or 0}"

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colours and style and text else text


# --------------------------------------------------------------------------------------------------
# Plays a game in the terminal.


MOST_COMPUTER_CHOICES = 100_000
MOST_NUMBERS_HINTED = 5


class Terminal:
    """`computers` names seats, as `p2` or `p2:easy`, in place of those that the game has.

    `save_to` is a file in which to save the game when play stops.
    """

    def __init__(
        self,
        game: Game,
        computers: Iterable[str] = (),
        auto: bool = False,
        adviser: Adviser | None = None,
        save_to: str | None = None,
    ) -> None:
        self.game = game
        self.phrase = game.rules.phrase
        self.screen = Screen(self.phrase)
        self._seat_computers(list(computers))
        self.auto = auto
        self.computer = Computer(adviser, game.seed)
        self.save_to = save_to
        self.save_file = save_to or usual_file(game.rules)
        self.playing = True
        # Until a person has chosen, `!set` may start again from here, whatever computers have done.
        self.unplayed: str | None = game.save()
        self.commands: dict[str, Callable[[str], None]] = {
            "stats": lambda _: self.screen.sheet(self.game),
            "undo": self._undo,
            "hint": self._hint,
            "save": self._save,
            "load": self._load,
            "look": lambda _: self._show(),
        }
        if game.rules.about:
            self.commands["about"] = lambda _: self.screen.lines(self.game.about)
        if game.rules.has_hidden_jumps:
            self.commands["turn"] = self._turn_to
        if game.play.players > 1:
            self.commands["computer"] = lambda seats: self._seat_computers(seats.split())
        self.commands |= {"help": self._help, "quit": self._quit}

    def run(self, earlier: str = "") -> int:
        """Play to the end, and give the exit status. `earlier` is text to show first."""
        rules = self.game.rules
        self.screen.write(rules.title, BOLD)
        if rules.author:
            self.screen.write(self.phrase("by", author=rules.author))
        self.screen.write(self.phrase("seed" if self.auto else "welcome", seed=self.game.seed), DIM)
        if rules.about and not self.auto:
            self.screen.write(self.phrase("has_about"), DIM)
        self._note_unknown_seats()
        if earlier:
            print(f"\n{earlier}")
        self._show()

        unattended = 0
        while self.playing:
            if self.game.over:
                self._ask_after_the_end()
            elif self._waits_for_a_person():
                unattended = 0
                self._ask()
            elif unattended < MOST_COMPUTER_CHOICES:
                unattended += 1
                self._let_computer_choose()
            else:
                print(self.phrase("endless", choices=unattended), file=sys.stderr)
                return 1
        return self._save_at_last(self.save_to) if self.save_to else 0

    def _save_at_last(self, name: str) -> int:
        try:
            self._save(name)
        except ValueError as refused:
            print(refused, file=sys.stderr)
            return 1
        return 0

    def _seat_computers(self, given: list[str]) -> None:
        if given:
            seats = [self._computer_seat(each) for each in given if fold(each) != "none"]
            self.game.computers = dict(seats)

    def _computer_seat(self, given: str) -> tuple[str, str]:
        name, _, level = given.rpartition(":")
        if not name or fold(level) not in LEVELS:
            name, level = given, "strong"
        for seat, known in self.game.names.items():
            if fold(name) in (seat, seat[1:], fold(known)):
                return seat, fold(level)
        known = ", ".join(self.game.names)
        raise SettingError(self.phrase("unknown_player", name=name, known=known))

    def _note_unknown_seats(self) -> None:
        game = self.game
        if game.save_version == 1 and len(game.names) > 1 and not (game.computers or self.auto):
            self.screen.lines([Line("notice", self.phrase("seats_unknown"))])

    def _waits_for_a_person(self) -> bool:
        return not (self.auto or self.game.over or self.game.player in self.game.computers)

    def _is_watched(self) -> bool:
        """Whether someone at this screen must not see what is typed."""
        people = [seat for seat in self.game.waiting if seat not in self.game.computers]
        return self.game.secret and len(people) > 1

    def _show(self) -> None:
        self.screen.lines(self.game.lines)
        self._show_choice()

    def _show_news(self) -> None:
        """A secret pick brings no new text until the last one is in."""
        if self.game.play.picks:
            self._show_choice()
        else:
            self._show()

    def _show_choice(self) -> None:
        game = self.game
        if game.over:
            self.screen.bars(game)
        elif self._waits_for_a_person():
            self.screen.bars(game)
            self.screen.menu(game)
            if game.secret:
                key = "pick_secretly" if self._is_watched() else "pick_at_once"
                self.screen.write(self.phrase(key, name=game.names[game.player or ""]), DIM)

    def _let_computer_choose(self) -> None:
        game = self.game
        choice = self.computer.pick(game)
        self.screen.lines(Line("notice", text) for text in self.computer.take_notices())
        if not game.secret:
            self.screen.lines([Line("choice", game.play.chose(game.play.chooser, choice.label))])
        game.choose(choice)
        self._show_news()

    def _ask(self) -> None:
        names, is_watched = self.game.names, self._is_watched()
        prompt = f"\n{names[self.game.player or '']}> " if len(names) > 1 else "\n> "
        self._answer(read_line(prompt, is_watched), is_watched)

    def _ask_after_the_end(self) -> None:
        """A person may still save for a sequel, or undo. A program is not kept waiting."""
        typed = None
        if is_typed_by_hand() and not self.auto and self.game.names.keys() - self.game.computers:
            self.screen.write()
            self.screen.write(self.phrase("after_the_end"), DIM)
            typed = read_line("> ")
        self._answer(typed or None, is_watched=False)

    def _answer(self, typed: str | None, is_watched: bool) -> None:
        if typed is None:
            self.playing = False
            return
        try:
            if not self._obey_command(typed):
                self._choose(typed, is_watched)
        except ValueError as refused:
            self.screen.write(unmarked(str(refused)), RED)

    def _obey_command(self, typed: str) -> bool:
        game = self.game
        word, _, rest = typed.partition(" ")
        verb, has_mark = fold(word).removeprefix("!"), word.startswith("!")
        if has_mark and any(verb == move.split()[0] for move in game.rules.moves):
            return False
        # The answer to a riddle may be "help", and a label may begin with "Turn" or "Look".
        if not has_mark and game.question and find_answer(game.play, game.play.chooser, typed):
            return False
        if not has_mark and rest and (names_a_choice(game, typed) or labels_with(game, typed)):
            return False

        for name, command in self.commands.items():
            if verb in (name, fold(self.phrase(f"command_{name}"))):
                command(rest.strip())
                return True
        if verb == "roll" and (has_mark or re.search(r"d[0-9%fF\[]", rest)):
            self.screen.lines([Line("aside", game.choose(f"!roll {rest}", game.player))])
            return True
        if verb == "set" and has_mark:
            self._set(typed)
            return True
        return False

    def _choose(self, typed: str, is_watched: bool) -> None:
        game = self.game
        try:
            if game.over or (game.question and not typed.startswith("!")):
                game.answer(typed)
            else:
                game.choose(read_choice(game, typed, is_watched))
        except ValueError:
            if is_watched:
                # The reason would name the move.
                raise ValueError(self.phrase("secret_refused")) from None
            raise
        self.unplayed = None
        self._show_news()

    def _turn_to(self, words: str) -> None:
        number = re.search(r"\d\w*", words)
        if number is None:
            raise ValueError(self.phrase("turn_usage"))
        self.game.answer(number[0])
        self.unplayed = None
        self._show_news()

    def _set(self, typed: str) -> None:
        game = type(self.game).load(self.unplayed) if self.unplayed else self.game
        game.choose(typed, self.game.player)
        game.computers = self.game.computers
        self.game, self.unplayed = game, game.save()
        self._show()

    def _undo(self, _: str) -> None:
        self.game.undo()
        # The computer would only choose again, so its choices are taken back too.
        with suppress(ValueError):
            while not self._waits_for_a_person():
                self.game.undo()
        self.screen.write(self.phrase("undone"), DIM)
        self._show()

    def _hint(self, _: str) -> None:
        game, adviser = self.game, self.computer.adviser(self.game)
        play, seat = game.play, game.play.chooser
        if game.over:
            raise ValueError(self.phrase("game_over"))
        if game.question and game.question.kind == "riddle":
            raise ValueError(self.phrase("no_riddle_hint"))
        chances = adviser(game, seat) if adviser else None
        if not (adviser and chances):
            self.screen.write(self.phrase("hint_at_a_loss" if adviser else "no_hint"))
            return

        self.screen.write(self.phrase("hint" if adviser.policy == "best" else "hint_skilled"))
        by_choice = dict(zip(play.menus[seat], chances, strict=True))
        if game.question:
            best = sorted(shown_to(play, seat), key=lambda choice: -by_choice[choice])
            for choice in best[:MOST_NUMBERS_HINTED]:
                self.screen.write(f"{choice.label}  {by_choice[choice]:.1%}", indent="  ")
        else:
            self.screen.menu(game, by_choice)

    def _save(self, name: str) -> None:
        self.save_file = str(write_file(self.game, name or self.save_file, bool(name)))
        self.screen.write(self.phrase("saved", file=self.save_file))

    def _load(self, name: str) -> None:
        rules, name = self.game.rules, name or self.save_file
        save = read_file(rules, name)
        self.game, self.unplayed = type(self.game).load(save), None
        # A sequel is not to be saved over the game that it began from.
        if fits_game(rules, save):
            self.save_file = name
        self.screen.write(self.phrase("loaded", file=name), DIM)
        self._note_unknown_seats()
        self._show()

    def _help(self, _: str) -> None:
        self.screen.write(self.phrase("help_choose"))
        rows = {self.phrase(f"command_{n}"): self.phrase(f"help_{n}") for n in self.commands}
        rows["!roll 2d6"] = self.phrase("help_roll")
        if any(row.style == "bar" for row in self.game.rules.sheet):
            rows["!set 80"] = self.phrase("help_set")
        width = max(map(len, rows)) + 2
        for command, text in rows.items():
            self.screen.write(f"{command:{width}}{text}", indent="  ", hang=width)

    def _quit(self, _: str) -> None:
        self.playing = False


# --------------------------------------------------------------------------------------------------
# The command line of a game's module, and what `gbdsl play` shares with it.


LAST_LINES = 40


def begin_game(
    game_class: type[Game],
    seed: int | None,
    options: Mapping[str, object],
    start: str | None,
    names: Sequence[str],
    *,
    after: str | None,
    auto: bool,
) -> Game:
    """`after` names the file of a finished save, which brings the hero's name with it."""
    rules = game_class.rules
    finished = read_file(rules, after) if after else None
    if not (names or auto or after):
        names = _ask_for_name(rules)
    return game_class(seed, options, start, names, after=finished)


def _ask_for_name(rules: Rules) -> list[str]:
    """The hero's name, if the book lets the reader give one and they do."""
    while rules.hero and rules.hero.question:
        typed = read_line(
            rules.phrase("ask_name", question=rules.hero.question, name=rules.hero.name)
        )
        try:
            names = tidy_names(rules, [typed] if typed else [])
        except SettingError as refused:
            print(refused)
        else:
            print()
            return names
    return []


def show_last_words(error: PlayError) -> None:
    """What was said on the way to a fault. An endless loop may have said a great deal."""
    if error.game is not None:
        Screen(error.game.rules.phrase).lines(error.game.lines[-LAST_LINES:])
        print(flush=True)


def forgive_encodings() -> None:
    """A character that the terminal lacks is no reason to stop a game."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    if is_typed_by_hand():
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` its line editing)


def main(game_class: type[Game], arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=game_class.rules.title.replace("%(", "% ("))
    add = parser.add_argument
    add("--seed", type=int, help="the same seed and choices give the same game")
    add("--auto", action="store_true", help="make every choice at random")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="set an option or stat")
    add("--start", metavar="STAGE", help="start at this stage")
    add("--name", action="append", default=[], help="a player's name; repeat for each seat")
    add("--computer", action="append", default=[], metavar="SEAT", help="p2, or p2:easy")
    add("--load", metavar="SAVE", help="go on from a saved game")
    add("--save", metavar="FILE", help="save the game there when play stops")
    if game_class.rules.prequel:
        add("--after", metavar="SAVE", help="begin from a finished save of the book before")
    parser.set_defaults(after=None)
    forgive_encodings()
    given = parser.parse_args(arguments)

    if not all("=" in setting for setting in given.set):
        parser.error("write --set as NAME=VALUE")
    if given.load and (
        given.seed is not None or given.set or given.start or given.name or given.after
    ):
        parser.error("a saved game has its own seed, settings, start and names")
    try:
        if given.load:
            game = game_class.load(read_file(game_class.rules, given.load))
        else:
            options = dict(setting.split("=", 1) for setting in given.set)
            opening = given.seed, options, given.start, given.name
            game = begin_game(game_class, *opening, after=given.after, auto=given.auto)
        return Terminal(game, given.computer, given.auto, save_to=given.save).run()
    except SettingError as error:
        parser.error(str(error))
    except (PlayError, ValueError) as error:
        if isinstance(error, PlayError):
            show_last_words(error)
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print()
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


# --------------------------------------------------------------------------------------------------
# The game. Each stage answers with the name of the next, and yields at a choice.


def rule_condition(g, v_owner):
    if g.checked(g.seats[v_owner]["hp"] * 100, "ring_fight.gb:30") <= g.checked(g.seats[v_owner]["hp:full"] * 33, "ring_fight.gb:30"):
        return 2
    elif g.checked(g.seats[v_owner]["hp"] * 25, "ring_fight.gb:29") <= g.checked(g.seats[v_owner]["hp:full"] * 19, "ring_fight.gb:29"):
        return 1
    else:
        return 0


def rule_stands(g, v_owner):
    g.step("ring_fight.gb:32")
    v_condition = rule_condition(g, v_owner)
    if v_condition == 0:
        return 3
    elif v_condition == 1:
        return 2
    elif v_condition == 2:
        return 1
    else:
        g.fail("no-row", "ring_fight.gb:36", g.show("named", v_condition))


def rule_count_out(g):
    g.say(g.join("Eight, nine, ten! ", g.show("player", g.turn), " is counted out."))
    g.end("counted_out", 3 - g.turn)


def rule_getting_up(g):
    g.open_menu("Getting up")
    g.offer(0, "Stand up", "stand")
    v_choice = yield "ring_fight.gb:59"
    g.step("ring_fight.gb:61")
    v_stands = rule_stands(g, g.turn)
    v_tries = max(v_stands, 0)
    v_odds = max(min(g.options["stand_chance"], 1000000000000), 0)
    v_successes = 0
    v_left = v_tries
    while True:
        g.step("ring_fight.gb:61")
        if v_left < 1:
            break
        v_left = v_left - 1
        v_happens = g.chance(v_odds, 1000000000000)
        if v_happens:
            v_successes = v_successes + 1
    g.say(g.join(v_successes, " of ", v_tries, " succeed, with ", 1, " needed."), "note")
    if v_successes >= 1:
        g.you["down"] = 0
        g.say(g.join(g.show("player", g.turn), " climbs the ropes, one at a time, and is up!"))
    else:
        g.step("ring_fight.gb:64")
        rule_count_out(g)


def rule_held(g, v_owner):
    return int(g.seats[v_owner]["holder"] != 0)


def rule_escapes(g, v_owner):
    g.step("ring_fight.gb:32")
    v_condition = rule_condition(g, v_owner)
    if v_condition == 0:
        return 3
    elif v_condition == 1:
        return 2
    elif v_condition == 2:
        return 1
    else:
        g.fail("no-row", "ring_fight.gb:34", g.show("named", v_condition))


def rule_reverses(g, v_owner):
    g.step("ring_fight.gb:32")
    v_condition = rule_condition(g, v_owner)
    if v_condition == 0:
        return 2
    elif v_condition == 1:
        return 1
    elif v_condition == 2:
        return 0
    else:
        g.fail("no-row", "ring_fight.gb:35", g.show("named", v_condition))


def rule_take_hold(g, v_victim):
    if v_victim == 0:
        g.fail("no-player", "ring_fight.gb:117")
    g.seats[v_victim]["holder"] = g.turn
    g.you["holder"] = 0
    g.say(g.join(g.show("player", g.turn), " has ", g.show("player", v_victim), " tied up like a parcel!"))


def rule_breaking_free(g):
    g.step("ring_fight.gb:72")
    v_condition = rule_condition(g, g.turn)
    g.open_menu("Breaking free")
    g.offer(0, "Escape", "escape")
    if v_condition != 2:
        g.offer(1, "Reverse the hold", "reverse")
    else:
        g.withhold("reverse", 0, lambda: "You are too spent to reverse a hold.")
    v_choice = yield "ring_fight.gb:66"
    if v_choice == 0:
        g.step("ring_fight.gb:68")
        v_escapes = rule_escapes(g, g.turn)
        v_tries = max(v_escapes, 0)
        v_odds = max(min(g.options["escape_chance"], 1000000000000), 0)
        v_successes = 0
        v_left = v_tries
        while True:
            g.step("ring_fight.gb:68")
            if v_left < 1:
                break
            v_left = v_left - 1
            v_happens = g.chance(v_odds, 1000000000000)
            if v_happens:
                v_successes = v_successes + 1
        g.say(g.join(v_successes, " of ", v_tries, " succeed, with ", 1, " needed."), "note")
        if v_successes >= 1:
            g.you["holder"] = 0
            g.say(g.join(g.show("player", g.turn), " wriggles out like a wet bar of soap!"))
        else:
            g.say(g.join(g.show("player", g.turn), " kicks and heaves, but the hold is locked in."))
    else:
        g.step("ring_fight.gb:73")
        v_reverses = rule_reverses(g, g.turn)
        v_tries_2 = max(v_reverses, 0)
        v_odds_2 = max(min(g.options["reverse_chance"], 1000000000000), 0)
        v_successes_2 = 0
        v_left_2 = v_tries_2
        while True:
            g.step("ring_fight.gb:73")
            if v_left_2 < 1:
                break
            v_left_2 = v_left_2 - 1
            v_happens_2 = g.chance(v_odds_2, 1000000000000)
            if v_happens_2:
                v_successes_2 = v_successes_2 + 1
        g.say(g.join(v_successes_2, " of ", v_tries_2, " succeed, with ", 1, " needed."), "note")
        if v_successes_2 >= 1:
            g.say("What a reversal!")
            g.step("ring_fight.gb:75")
            rule_take_hold(g, g.you["holder"])
        else:
            g.say(g.join(g.show("player", g.turn), " twists the wrong way, and stays put."))


def rule_holding(g, v_owner):
    return int(g.seats[3 - v_owner]["holder"] == v_owner)


def rule_knockout(g):
    g.say(g.join(g.show("player", 3 - g.turn), " is seeing stars. It is a knockout, and ", g.show("player", g.turn), " takes the match!"))
    g.end("knockout", g.turn)


def rule_damage_roll(g):
    v_roll = g.roll(2, "d6")
    v_damage = v_roll
    g.change(3 - g.turn, "hp", g.checked(g.seats[3 - g.turn]["hp"] - v_damage, "ring_fight.gb:124"))
    if g.seats[3 - g.turn]["hp"] <= 0:
        g.step("ring_fight.gb:125")
        rule_knockout(g)
    elif v_damage == 12:
        g.seats[3 - g.turn]["down"] = 1
        g.say(g.join(g.show("player", 3 - g.turn), " is down! The referee starts to count."))


def rule_hold_actions(g):
    g.open_menu("Hold actions")
    g.offer(0, "Tighten the hold", "damage")
    v_choice = yield "ring_fight.gb:78"
    g.say(g.join(g.show("player", g.turn), " leans on the hold, and the front row winces."))
    g.step("ring_fight.gb:81")
    rule_damage_roll(g)


def rule_strike(g, v_kicking):
    v_happens = g.chance(max(min(g.options["strike_chance"], 1000000000000), 0), 1000000000000)
    if v_happens:
        g.say(g.join("A flying boot" if v_kicking else "A big swing", " from ", g.show("player", g.turn), ", and it lands!"))
        g.you["wide_open"] = 0
        g.step("ring_fight.gb:106")
        rule_damage_roll(g)
    else:
        g.say(g.join(g.show("player", 3 - g.turn), " ", "hops over the kick" if v_kicking else "ducks under the punch", "."))


def rule_next_strike(g):
    g.open_menu("Later strikes")
    g.offer(0, g.join("Punch ", g.show("player", 3 - g.turn), " again"), "punch", 3 - g.turn)
    g.offer(1, g.join("Kick ", g.show("player", 3 - g.turn), " again"), "kick", 3 - g.turn)
    v_choice = yield "ring_fight.gb:97"
    if v_choice == 0:
        g.step("ring_fight.gb:98")
        rule_strike(g, 0)
    else:
        g.step("ring_fight.gb:99")
        rule_strike(g, 1)


def rule_flurry(g, v_kicking):
    v_strikes = 2
    if g.seats[3 - g.turn]["wide_open"]:
        v_strikes = 3
    g.you["wide_open"] = 1
    g.step("ring_fight.gb:93")
    rule_strike(g, v_kicking)
    v_left = g.checked(v_strikes - 1, "ring_fight.gb:94")
    while True:
        g.step("ring_fight.gb:94")
        if v_left < 1:
            break
        v_left = v_left - 1
        g.step("ring_fight.gb:94")
        yield from rule_next_strike(g)
    if g.you["wide_open"]:
        g.say(g.join("Nothing but air! ", g.show("player", g.turn), " is wide open."))


def rule_holds_needed(g, v_owner):
    g.step("ring_fight.gb:32")
    v_condition = rule_condition(g, v_owner)
    if v_condition == 0:
        return 2
    elif v_condition == 1:
        return 1
    elif v_condition == 2:
        return 1
    else:
        g.fail("no-row", "ring_fight.gb:33", g.show("named", v_condition))


def rule_grapple(g):
    v_odds = max(min(g.options["hold_chance"], 1000000000000), 0)
    g.step("ring_fight.gb:110")
    v_holds_needed = rule_holds_needed(g, 3 - g.turn)
    v_successes = 0
    v_left = 2
    while True:
        g.step("ring_fight.gb:110")
        if v_left < 1:
            break
        v_left = v_left - 1
        v_happens = g.chance(v_odds, 1000000000000)
        if v_happens:
            v_successes = v_successes + 1
    g.say(g.join(v_successes, " of ", 2, " succeed, with ", v_holds_needed, " needed."), "note")
    if v_successes >= v_holds_needed:
        g.step("ring_fight.gb:111")
        rule_take_hold(g, 3 - g.turn)
        g.step("ring_fight.gb:112")
        yield from rule_hold_actions(g)
    else:
        g.say(g.join(g.show("player", g.turn), " grabs, and ", g.show("player", 3 - g.turn), " slips away."))


def rule_attacks(g):
    g.open_menu("Attacks")
    g.offer(0, g.join("Punch ", g.show("player", 3 - g.turn)), "punch", 3 - g.turn)
    g.offer(1, g.join("Kick ", g.show("player", 3 - g.turn)), "kick", 3 - g.turn)
    g.offer(2, g.join("Take a hold on ", g.show("player", 3 - g.turn)), "hold", 3 - g.turn)
    v_choice = yield "ring_fight.gb:83"
    if v_choice == 0:
        g.step("ring_fight.gb:84")
        yield from rule_flurry(g, 0)
    elif v_choice == 1:
        g.step("ring_fight.gb:85")
        yield from rule_flurry(g, 1)
    else:
        g.step("ring_fight.gb:86")
        yield from rule_grapple(g)


def set_up(g):
    g.activate(1)
    g.seats[1]["hp:full"] = g.preset("hp", 1) if g.given("hp", 1) else g.options["p1_hp"]
    g.seats[1]["hp"] = g.seats[1]["hp:full"]
    g.seats[2]["hp:full"] = g.preset("hp", 2) if g.given("hp", 2) else g.options["p2_hp"]
    g.seats[2]["hp"] = g.seats[2]["hp:full"]
    g.seats[1]["down"] = g.preset("down", 1) if g.given("down", 1) else 0
    g.seats[2]["down"] = g.preset("down", 2) if g.given("down", 2) else 0
    g.seats[1]["wide_open"] = g.preset("wide_open", 1) if g.given("wide_open", 1) else 0
    g.seats[2]["wide_open"] = g.preset("wide_open", 2) if g.given("wide_open", 2) else 0
    g.seats[1]["holder"] = g.preset("holder", 1) if g.given("holder", 1) else 0
    g.seats[2]["holder"] = g.preset("holder", 2) if g.given("holder", 2) else 0
    g.activate(1)


def stage_bell(g):
    g.say("The Opening Bell", "title")
    g.say("Good evening, fight fans! The ropes are tight, the seats are full, and here comes the bell!")
    while True:
        g.step("ring_fight.gb:43")
        v_had_turn = g.turn
        g.activate(1)
        v_roll = g.roll(5, "d10", "+")
        v_total = v_roll
        g.total(v_total)
        g.activate(2)
        v_roll_2 = g.roll(5, "d10", "+")
        v_total_2 = v_roll_2
        g.total(v_total_2)
        g.activate(v_had_turn)
        v_winner = 1 if v_total > v_total_2 else 2 if v_total_2 > v_total else 0
        if v_winner != 0:
            g.say(g.join(g.show("player", v_winner), " wins the contest."), "note")
            v_had_turn_2 = g.turn
            g.activate(v_winner)
            return "turn"
        else:
            g.say("It is a tie.", "note")
            continue
    g.fail("dead-end", "ring_fight.gb:41")


def stage_turn(g):
    g.say(g.join(g.show("player", g.turn), "'s turn"), "title")
    g.you["wide_open"] = 0
    if g.you["down"]:
        g.step("ring_fight.gb:49")
        yield from rule_getting_up(g)
    g.step("ring_fight.gb:50")
    v_held = rule_held(g, g.turn)
    if v_held:
        g.step("ring_fight.gb:50")
        yield from rule_breaking_free(g)
    g.step("ring_fight.gb:51")
    v_holding = rule_holding(g, g.turn)
    if v_holding:
        g.step("ring_fight.gb:51")
        yield from rule_hold_actions(g)
    else:
        g.step("ring_fight.gb:52")
        v_held_2 = rule_held(g, g.turn)
        if not v_held_2:
            g.step("ring_fight.gb:52")
            yield from rule_attacks(g)
    return "next_turn"


def stage_next_turn(g):
    g.activate(3 - g.turn)
    return "turn"


def about_0(g):
    g.say("The Match", "title")
    g.say("Two fighters, one ring, and a commentator who has had too much coffee. Wear your opponent down with strikes and holds. You win by a knockout, or when they are down and cannot stand.")
    g.say("The chances to hold, escape, reverse and stand are this edition's own defaults. Change them to suit your league.")


RULES = Rules(
    title="Ring Fight",
    author=None,
    identity="",
    edition="c137194c8427",
    seats=2,
    players=lambda g: 2,
    teams=lambda g: [1, 2],
    turn=":turn",
    settings=[
        Setting("p1_hp", "option", "number", 100, -9007199254740991, 9007199254740991, (), "starting HP of player 1"),
        Setting("p2_hp", "option", "number", 100, -9007199254740991, 9007199254740991, (), "starting HP of player 2"),
        Setting("strike_chance", "option", "percent", 600000000000, -9007199254740991, 9007199254740991, (), "chance to land a strike"),
        Setting("hold_chance", "option", "percent", 500000000000, -9007199254740991, 9007199254740991, (), "chance to take a hold"),
        Setting("escape_chance", "option", "percent", 500000000000, -9007199254740991, 9007199254740991, (), "chance to escape"),
        Setting("reverse_chance", "option", "percent", 250000000000, -9007199254740991, 9007199254740991, (), "chance to reverse"),
        Setting("stand_chance", "option", "percent", 500000000000, -9007199254740991, 9007199254740991, (), "chance to stand"),
        Setting("hp", "player", "number", 0, -9007199254740991, 9007199254740991, (), "HP"),
        Setting("down", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "down"),
        Setting("wide_open", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "wide open"),
        Setting("holder", "player", "player", 0, -9007199254740991, 9007199254740991, (0, 1, 2), "Held by"),
    ],
    values=["fresh", "worn", "spent"],
    value_labels=["fresh", "worn", "spent"],
    stats={
        ":turn": Stat(True, "player", 1, 2, ""),
        "hp": Stat(False, "number", -9007199254740991, 9007199254740991, "HP"),
        "hp:full": Stat(False, "number", -9007199254740991, 9007199254740991, "HP"),
        "down": Stat(False, "truth", 0, 1, "down"),
        "wide_open": Stat(False, "truth", 0, 1, "wide open"),
        "holder": Stat(False, "player", 0, 2, "Held by"),
    },
    sheet=[
        SheetRow("hp", "HP", "bar", "number", False, "hp:full", None, None, None, "", ""),
        SheetRow("down", "Down", "flag", "truth", False, None, None, None, None, "", ""),
        SheetRow("wide_open", "Wide open", "flag", "truth", False, None, None, None, None, "", ""),
        SheetRow("holder", "Held by", "stat", "player", False, None, None, None, None, "", ""),
        SheetRow("condition", "Condition", "stat", "named", False, None, rule_condition, None, None, "", ""),
    ],
    moves={
        "damage": ["Hold actions"],
        "escape": ["Breaking free"],
        "hold": ["Attacks"],
        "kick": ["Attacks", "Later strikes"],
        "punch": ["Attacks", "Later strikes"],
        "reverse": ["Breaking free"],
        "stand": ["Getting up"],
    },
    set_up=set_up,
    start="bell",
    stages={
        "bell": Stage(stage_bell, "0f84d8e04f31", "ring_fight.gb:41"),
        "turn": Stage(stage_turn, "0c6aa9ec869a", "ring_fight.gb:47"),
        "next_turn": Stage(stage_next_turn, "c5201b90bf69", "ring_fight.gb:55"),
    },
    depth=7,
    about=[about_0],
    hero=None,
    prequel=None,
    has_hidden_jumps=False,
    former_stages={},
    former_names={},
    skill=None,
    phrase=Phrases({
        "player": "Player {number}",
        "nobody": "nobody",
        "yes": "yes",
        "no": "no",
        "and": " and ",
        "die": "d",
        "rolled": "You roll {dice}",
        "rolled_named": "{name} rolls {dice}",
        "highest": "the highest of {dice}",
        "highest_few": "the highest {keep} of {dice}",
        "lowest": "the lowest of {dice}",
        "lowest_few": "the lowest {keep} of {dice}",
        "chance_hit": "{die}: {result}, needing {most} or less: success",
        "chance_missed": "{die}: {result}, needing {most} or less: failure",
        "starts": "{label} starts at {value}",
        "starts_named": "{name}: {label} starts at {value}",
        "changed": "{label} {change}, now {value}",
        "changed_named": "{name}: {label} {change}, now {value}",
        "became": "{label} is now {value}",
        "became_named": "{name}: {label} is now {value}",
        "item_gained": "You gain: {label}",
        "item_gained_named": "{name} gains: {label}",
        "item_lost": "You no longer have: {label}",
        "item_lost_named": "{name} no longer has: {label}",
        "codeword_gained": "You gain the codeword: {label}",
        "codeword_gained_named": "{name} gains the codeword: {label}",
        "codeword_lost": "You lose the codeword: {label}",
        "codeword_lost_named": "{name} loses the codeword: {label}",
        "aimed": "{label}: {name}",
        "chose": "> {label}",
        "chose_named": "{name}> {label}",
        "has_chosen": "{name} has chosen.",
        "anytime": "At any time",
        "no_answer": "Give no answer",
        "end": "The end.",
        "end_won": "The end. You win!",
        "end_won_named": "The end. {name} wins!",
        "end_team": "The end. {name} win!",
        "allowed": "You can choose: {choices}",
        "allowed_named": "{name} can choose: {choices}",
        "game_over": "The game is over.",
        "no_such_choice": "There is no choice {choice}.",
        "not_your_turn": "It is not your turn, {name}.",
        "unknown_move": "This game has no move {move}.",
        "other_menu": "{move} belongs to another point in the game: {menus}.",
        "not_now": "{move} is not allowed just now.",
        "needs_target": "Say who {move} is aimed at.",
        "bad_target": "{move} cannot be aimed at {name} just now.",
        "needs_more": "{move} needs a name after it.",
        "needs_number": "{move} needs a number from {low} to {high} after it.",
        "answer_a_number": "Type a number from {low} to {high}.",
        "answer_in_words": "Type your answer.",
        "no_way_there": "You cannot turn to {number} from here.",
        "bad_level": "The computer plays `easy` or `strong`, not `{level}`.",
        "unknown_player": "No player is called {name}. The players are: {known}.",
        "nothing_to_undo": "There is no choice to take back.",
        "bad_face": "A die with {sides} sides cannot show {face}.",
        "bad_setting": "{name} cannot be {value}.",
        "bad_name": "A name needs from 1 to {most} characters, and no control characters.",
        "name_taken": "Two players cannot both be called {name}.",
        "too_many_names": "There are more names than players: this game has {players}.",
        "roll_usage": "Say which dice to roll, like !roll 2d6 or !roll d20+3, and no more than {most}.",
        "set_usage": "Give a starting value of 1 or more, like !set 80. You may name a bar first: {bars}.",
        "set_no_bars": "This game has no bar to set.",
        "set_too_late": "!set works only before the first choice.",
        "set_is_off": "!set is switched off here.",
        "stage_restarted": "This part of the game has changed since you saved, so it starts again.",
        "save_unreadable": "This is not a saved game, or it has been damaged.",
        "save_damaged": "This saved game is damaged: its `{part}` cannot be right.",
        "save_version": "This save has format version {version}, but this game reads version {known}. Compile the game with a newer gbdsl.",
        "save_other_game": "This save belongs to another game: {game}.",
        "save_stage_gone": "This game was saved at the stage `{stage}`, which is gone: the game no longer has it.",
        "save_players": "This save does not fit the game's number of players: it has {players}.",
        "save_unfit": "This save does not fit the game. {reason}",
        "save_lost": "The game has changed since you saved, and play may go differently. It cannot keep these as they were: {list}.",
        "save_otherwise": "The rules have changed since you saved, so your last choices have come out differently.",
        "lost_stage": "your visit to `{stage}`",
        "lost_option": "that you have picked “{label}”",
        "lost_some_option": "that you have used an option that is offered only once",
        "prequel_unfinished": "This game of {game} is not over yet. Play it to its end, and save it then.",
        "prequel_wrong_ending": "The story does not go on from that ending of {game}.",
        "prequel_old_save": "This save does not say how {game} ended. Load it in the newest edition of that book, and save it again.",
        "prequel_lost": "This book cannot take over: {list}.",
        "computer_easy": "{name} is the easy computer, which picks at random.",
        "computer_best": "{name} is the strong computer, with best play.",
        "computer_skilled": "{name} is the strong computer. It has learned this game, so best play may beat it.",
        "computer_not_carried": "{name} picks at random: this game was compiled without the strong computer (gbdsl compile --strong).",
        "computer_other_settings": "{name} learned this game with other settings, and may play less well.",
        "computer_at_a_loss": "{name} has come to a choice that it never learned, and picks at random there.",
        "error_division_by_zero": "This divides by zero.",
        "error_overflow": "This number is too large: the limit is 9,007,199,254,740,991.",
        "error_no_row": "This table has no row for {value}.",
        "error_dead_end": "Play ran off the last line of this stage. It must go to a stage, or end the game.",
        "error_no_choice": "There is a choice to make here, but no option is on offer.",
        "error_no_player": "This needs a player, but there is nobody.",
        "error_no_stage": "There is no stage {value} to turn to.",
        "error_too_many_dice": "This would roll {value} dice. The limit is 1,000.",
        "error_too_many_faces": "This would roll a die with {value} sides. A die has from 1 to a million.",
        "error_too_many_numbers": "This would offer {value} numbers. The limit is 1,000.",
        "error_too_many_turns": "This would last for {value} turns, which is more than the game can count.",
        "error_no_visit": "There is no visit to go back from.",
        "error_repeated_visit": "This visit is made again before play has gone back from it.",
        "error_step_limit": "Play has gone on for a million steps with no choice and no ending.",
        "error_time_limit": "Play has gone on for too long with no choice and no ending.",
        "by": "by {author}",
        "seed": "Seed {seed}.",
        "welcome": "Seed {seed}. Type a number to choose, or help.",
        "type_a_number": "Type a number from 1 to {most}, or help.",
        "has_about": "Type about to read the introduction.",
        "ask_name": "{question} [{name}] ",
        "pick_secretly": "{name} picks in secret: what you type is not shown. Then hand over.",
        "pick_at_once": "{name} picks in secret. All the picks are shown together.",
        "secret_refused": "That is not on offer. Type an option's number, and after it the number that it needs, if any.",
        "turn_usage": "Say which section, like turn to 12.",
        "seats_unknown": "This save does not say which seats are the computer's. To give it one, type computer p2.",
        "picture": "[Picture: {text}]",
        "undone": "Taken back.",
        "after_the_end": "Press Enter to leave, or type save to keep this ending, or undo.",
        "hint": "Your chance to win after each choice, with best play:",
        "hint_with": "{chance} with {number}",
        "hint_skilled": "Your chance to win after each choice, as the strong computer judges it. It has learned this game, and may be wrong:",
        "hint_at_a_loss": "There is no hint for this choice: the computer has not learned it.",
        "no_riddle_hint": "There are no hints for riddles.",
        "thinking": "working out how to play",
        "no_hint": "There is no hint: hints need `gbdsl play`, or a game that was compiled with --strong.",
        "endless": "Stopped: {choices} choices by the computer have not ended the game.",
        "saved": "Saved in {file}.",
        "loaded": "Loaded {file}.",
        "no_save": "There is no saved game {file}.",
        "not_overwritten": "{file} is not a saved game, so it is left as it is. Give another name.",
        "other_save_kept": "{file} holds a game that this one cannot open, so it is left as it is. Give a file name.",
        "file_failed": "Cannot use {file}: {reason}.",
        "sheet_empty": "This game has no character sheet.",
        "sheet_shared": "Shared",
        "sheet_items": "Carrying: {list}",
        "sheet_codewords": "Codewords: {list}",
        "sheet_flags": "Marked: {list}",
        "sheet_group": "{group}: {list}",
        "sheet_nothing": "nothing",
        "command_stats": "stats",
        "command_undo": "undo",
        "command_hint": "hint",
        "command_save": "save",
        "command_load": "load",
        "command_look": "look",
        "command_about": "about",
        "command_turn": "turn",
        "command_computer": "computer",
        "command_help": "help",
        "command_quit": "quit",
        "help_choose": "Type the number of a choice, or its move if it has one. You can also type:",
        "help_stats": "show the character sheets",
        "help_undo": "take back your last choice",
        "help_hint": "show your chance to win after each choice",
        "help_save": "save the game; a file name may follow",
        "help_load": "go on from a saved game; a file name may follow",
        "help_look": "show the text and the choices again",
        "help_about": "read the introduction",
        "help_turn": "turn to a section that you have worked out yourself, like turn to 12",
        "help_computer": "say which seats the computer plays, like computer p2, computer p2:easy or computer none",
        "help_help": "show this list",
        "help_quit": "stop playing",
        "help_roll": "roll any dice, outside the game",
        "help_set": "before the first choice, set where your bar starts; add @name for another's",
    }),
)
Game.rules = RULES

if __name__ == "__main__":
    sys.exit(main(Game))
