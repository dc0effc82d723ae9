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


def rule_lucky(g):
    v_roll = g.roll(2, "d6")
    v_luck_held = int(v_roll <= g.you["luck"])
    g.say(g.join("You are lucky." if v_luck_held else "You are unlucky."))
    g.change(g.turn, "luck", max(g.you["luck"] - 1, 0))
    return v_luck_held


def rule_beaten(g):
    g.jump("run_down")


def rule_hurt(g, v_stamina_lost):
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] - v_stamina_lost, "skill_combat.gb:64"), g.you["stamina:full"]), 0))
    if g.you["stamina"] <= 0:
        g.step("skill_combat.gb:65")
        rule_beaten(g)


def rule_make_room(g, v_owner):
    v_had_turn = g.turn
    g.activate(v_owner)
    while True:
        g.step("thirteenth_hour.gb:37")
        if (1 if g.you["minutes"] > 0 else 0) + (1 if g.you["buns"] > 0 else 0) + (1 if g.you["lantern"] else 0) + ((1 if g.you["umbrella"] else 0) + (1 if g.you["banana"] else 0)) + ((1 if g.you["oil"] else 0) + (1 if g.you["fork"] else 0) + ((1 if g.you["stitch"] else 0) + (1 if g.you["ticket"] else 0))) <= 6:
            break
        g.say("That is too much to carry.", "note")
        if g.you["minutes"] > 0:
            g.offer(0, "Leave behind: spare minutes")
        if g.you["buns"] > 0:
            g.offer(1, "Leave behind: currant buns")
        if g.you["lantern"]:
            g.offer(2, "Leave behind: lantern")
        if g.you["umbrella"]:
            g.offer(3, "Leave behind: umbrella")
        if g.you["banana"]:
            g.offer(4, "Leave behind: banana")
        if g.you["oil"]:
            g.offer(5, "Leave behind: oil can")
        if g.you["fork"]:
            g.offer(6, "Leave behind: tuning fork")
        if g.you["stitch"]:
            g.offer(7, "Leave behind: stitch in time")
        if g.you["ticket"]:
            g.offer(8, "Leave behind: coach ticket")
        v_choice = yield "thirteenth_hour.gb:37"
        if v_choice == 0:
            g.change(g.turn, "minutes", 0)
        elif v_choice == 1:
            g.change(g.turn, "buns", 0)
        elif v_choice == 2:
            g.change(g.turn, "lantern", 0)
        elif v_choice == 3:
            g.change(g.turn, "umbrella", 0)
        elif v_choice == 4:
            g.change(g.turn, "banana", 0)
        elif v_choice == 5:
            g.change(g.turn, "oil", 0)
        elif v_choice == 6:
            g.change(g.turn, "fork", 0)
        elif v_choice == 7:
            g.change(g.turn, "stitch", 0)
        else:
            g.change(g.turn, "ticket", 0)
    g.activate(v_had_turn)


def rule_fight_round_watchdog(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["watchdog:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["watchdog:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Watchdog")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["watchdog:stamina"] = g.checked(g.shared["watchdog:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Watchdog", ": ", "Stamina", " now ", g.shared["watchdog:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["watchdog:stamina"] = g.checked(g.shared["watchdog:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Watchdog", ": ", "Stamina", " now ", g.shared["watchdog:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_watchdog(g):
    g.say(g.join("You face the Watchdog: Skill ", g.shared["watchdog:skill"], ", Stamina ", g.shared["watchdog:stamina"], "."))
    while True:
        g.step("skill_combat.gb:25")
        if g.shared["watchdog:stamina"] <= 0:
            break
        g.step("skill_combat.gb:26")
        yield from rule_fight_round_watchdog(g)
    g.say("You have beaten the Watchdog.")


def rule_fight_round_beetle(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["beetle:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["beetle:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Deathwatch Beetle")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["beetle:stamina"] = g.checked(g.shared["beetle:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Deathwatch Beetle", ": ", "Stamina", " now ", g.shared["beetle:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["beetle:stamina"] = g.checked(g.shared["beetle:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Deathwatch Beetle", ": ", "Stamina", " now ", g.shared["beetle:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_or_flee_beetle(g):
    g.say(g.join("You face the Deathwatch Beetle: Skill ", g.shared["beetle:skill"], ", Stamina ", g.shared["beetle:stamina"], "."))
    while True:
        g.step("skill_combat.gb:33")
        if g.shared["beetle:stamina"] <= 0:
            break
        g.offer(0, "Stand your ground")
        g.offer(1, "Run for it")
        v_choice = yield "skill_combat.gb:34"
        if v_choice == 0:
            g.step("skill_combat.gb:35")
            yield from rule_fight_round_beetle(g)
        else:
            g.step("skill_combat.gb:37")
            rule_hurt(g, 2)
            return 0
    g.say("You have beaten the Deathwatch Beetle.")
    return 1


def rule_fight_round_mean_time(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["mean_time:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["mean_time:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Mean Time")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["mean_time:stamina"] = g.checked(g.shared["mean_time:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Mean Time", ": ", "Stamina", " now ", g.shared["mean_time:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["mean_time:stamina"] = g.checked(g.shared["mean_time:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Mean Time", ": ", "Stamina", " now ", g.shared["mean_time:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_or_flee_mean_time(g):
    g.say(g.join("You face the Mean Time: Skill ", g.shared["mean_time:skill"], ", Stamina ", g.shared["mean_time:stamina"], "."))
    while True:
        g.step("skill_combat.gb:33")
        if g.shared["mean_time:stamina"] <= 0:
            break
        g.offer(0, "Stand your ground")
        g.offer(1, "Run for it")
        v_choice = yield "skill_combat.gb:34"
        if v_choice == 0:
            g.step("skill_combat.gb:35")
            yield from rule_fight_round_mean_time(g)
        else:
            g.step("skill_combat.gb:37")
            rule_hurt(g, 2)
            return 0
    g.say("You have beaten the Mean Time.")
    return 1


def rule_rest(g):
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 3, "thirteenth_hour.gb:62"), g.you["stamina:full"]), 0))
    while True:
        g.step("thirteenth_hour.gb:63")
        if g.you["buns"] <= 0:
            break
        g.offer(0, "Eat a currant bun")
        g.offer(1, "Save the rest for later")
        v_choice = yield "thirteenth_hour.gb:64"
        if v_choice == 0:
            g.change(g.turn, "buns", max(g.you["buns"] - 1, 0))
            g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 4, "thirteenth_hour.gb:67"), g.you["stamina:full"]), 0))
        else:
            break


def rule_fight_round_flies(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["flies:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["flies:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Time Flies")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["flies:stamina"] = g.checked(g.shared["flies:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Time Flies", ": ", "Stamina", " now ", g.shared["flies:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["flies:stamina"] = g.checked(g.shared["flies:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Time Flies", ": ", "Stamina", " now ", g.shared["flies:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_flies(g):
    g.say(g.join("You face the Time Flies: Skill ", g.shared["flies:skill"], ", Stamina ", g.shared["flies:stamina"], "."))
    while True:
        g.step("skill_combat.gb:25")
        if g.shared["flies:stamina"] <= 0:
            break
        g.step("skill_combat.gb:26")
        yield from rule_fight_round_flies(g)
    g.say("You have beaten the Time Flies.")


def rule_fight_round_grandfather(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["grandfather:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["grandfather:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Grandfather")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["grandfather:stamina"] = g.checked(g.shared["grandfather:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Grandfather", ": ", "Stamina", " now ", g.shared["grandfather:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["grandfather:stamina"] = g.checked(g.shared["grandfather:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Grandfather", ": ", "Stamina", " now ", g.shared["grandfather:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_grandfather(g):
    g.say(g.join("You face the Grandfather: Skill ", g.shared["grandfather:skill"], ", Stamina ", g.shared["grandfather:stamina"], "."))
    while True:
        g.step("skill_combat.gb:25")
        if g.shared["grandfather:stamina"] <= 0:
            break
        g.step("skill_combat.gb:26")
        yield from rule_fight_round_grandfather(g)
    g.say("You have beaten the Grandfather.")


def rule_fight_round_second(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["second:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["second:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Split Second")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["second:stamina"] = g.checked(g.shared["second:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Split Second", ": ", "Stamina", " now ", g.shared["second:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["second:stamina"] = g.checked(g.shared["second:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Split Second", ": ", "Stamina", " now ", g.shared["second:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_second(g):
    g.say(g.join("You face the Split Second: Skill ", g.shared["second:skill"], ", Stamina ", g.shared["second:stamina"], "."))
    while True:
        g.step("skill_combat.gb:25")
        if g.shared["second:stamina"] <= 0:
            break
        g.step("skill_combat.gb:26")
        yield from rule_fight_round_second(g)
    g.say("You have beaten the Split Second.")


def rule_fight_round_duke(g):
    v_roll = g.roll(2, "d6", "+")
    g.term("Skill", g.you["skill"])
    v_total = g.checked(v_roll + g.you["skill"], "skill_combat.gb:44")
    g.total(v_total)
    v_your_attack = v_total
    v_roll_2 = g.roll(2, "d6", "+")
    g.term("Skill", g.shared["duke:skill"])
    v_total_2 = g.checked(v_roll_2 + g.shared["duke:skill"], "skill_combat.gb:45")
    g.total(v_total_2, "The Duke of Later")
    v_their_attack = v_total_2
    if v_your_attack > v_their_attack:
        g.say("You see an opening.")
        g.offer(0, "Strike")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky strike")
        v_choice = yield "skill_combat.gb:48"
        if v_choice == 0:
            g.shared["duke:stamina"] = g.checked(g.shared["duke:stamina"] - 2, "skill_combat.gb:49")
            g.say(g.join("The Duke of Later", ": ", "Stamina", " now ", g.shared["duke:stamina"]), "note")
        else:
            g.step("skill_combat.gb:51")
            v_lucky = rule_lucky(g)
            if v_lucky:
                g.shared["duke:stamina"] = g.checked(g.shared["duke:stamina"] - 5, "skill_combat.gb:51")
                g.say(g.join("The Duke of Later", ": ", "Stamina", " now ", g.shared["duke:stamina"]), "note")
    elif v_your_attack < v_their_attack:
        g.say("You are too slow, and a blow is coming.")
        g.offer(0, "Take the blow")
        if g.you["luck"] >= 2:
            g.offer(1, "Try a lucky dodge")
        v_choice_2 = yield "skill_combat.gb:54"
        if v_choice_2 == 0:
            g.step("skill_combat.gb:55")
            rule_hurt(g, 2)
        else:
            g.step("skill_combat.gb:57")
            v_lucky_2 = rule_lucky(g)
            if not v_lucky_2:
                g.step("skill_combat.gb:57")
                rule_hurt(g, 3)
    else:
        g.say("Neither of you finds an opening.")


def rule_fight_duke(g):
    g.say(g.join("You face the Duke of Later: Skill ", g.shared["duke:skill"], ", Stamina ", g.shared["duke:stamina"], "."))
    while True:
        g.step("skill_combat.gb:25")
        if g.shared["duke:stamina"] <= 0:
            break
        g.step("skill_combat.gb:26")
        yield from rule_fight_round_duke(g)
    g.say("You have beaten the Duke of Later.")


def rule_stamina_low(g, v_owner):
    return 0


def rule_stamina_high(g, v_owner):
    return g.seats[v_owner]["stamina:full"]


def set_up(g):
    g.activate(1)
    if g.given("skill", 1):
        v_skill = g.preset("skill", 1)
    else:
        v_roll = g.roll(2, "d6kh1", "+")
        g.term("", 3)
        v_total = v_roll + 3
        g.total(v_total)
        v_skill = v_total
    g.change(1, "skill", v_skill)
    if g.given("stamina", 1):
        v_stamina = g.preset("stamina", 1)
    else:
        v_roll_2 = g.roll(1, "d6", "+")
        g.term("", 14)
        v_total_2 = v_roll_2 + 14
        g.total(v_total_2)
        v_stamina = v_total_2
    g.seats[1]["stamina:full"] = v_stamina
    g.change(1, "stamina", max(min(g.seats[1]["stamina:full"], g.seats[1]["stamina:full"]), 0))
    g.seats[1]["stamina:full"] = g.seats[1]["stamina"]
    if g.given("luck", 1):
        v_luck = g.preset("luck", 1)
    else:
        v_roll_3 = g.roll(2, "d6kh1", "+")
        g.term("", 4)
        v_total_3 = v_roll_3 + 4
        g.total(v_total_3)
        v_luck = v_total_3
    g.change(1, "luck", max(min(v_luck, 12), 0))
    if g.given("gold", 1):
        v_gold = g.preset("gold", 1)
    else:
        v_roll_4 = g.roll(1, "d6", "+")
        g.term("", 6)
        v_total_4 = v_roll_4 + 6
        g.total(v_total_4)
        v_gold = v_total_4
    g.change(1, "gold", max(min(v_gold, 20), 0))
    g.seats[1]["minutes"] = max(g.preset("minutes", 1) if g.given("minutes", 1) else 2, 0)
    g.seats[1]["buns"] = max(g.preset("buns", 1) if g.given("buns", 1) else 0, 0)
    g.seats[1]["lantern"] = g.preset("lantern", 1) if g.given("lantern", 1) else 0
    g.seats[1]["umbrella"] = g.preset("umbrella", 1) if g.given("umbrella", 1) else 0
    g.seats[1]["banana"] = g.preset("banana", 1) if g.given("banana", 1) else 0
    g.seats[1]["oil"] = g.preset("oil", 1) if g.given("oil", 1) else 0
    g.seats[1]["fork"] = g.preset("fork", 1) if g.given("fork", 1) else 0
    g.seats[1]["stitch"] = g.preset("stitch", 1) if g.given("stitch", 1) else 0
    g.seats[1]["ticket"] = g.preset("ticket", 1) if g.given("ticket", 1) else 0
    g.seats[1]["ledger"] = g.preset("ledger", 1) if g.given("ledger", 1) else 0
    g.seats[1]["wick"] = g.preset("wick", 1) if g.given("wick", 1) else 0
    g.seats[1]["thimble"] = g.preset("thimble", 1) if g.given("thimble", 1) else 0
    g.seats[1]["candour"] = g.preset("candour", 1) if g.given("candour", 1) else 0
    g.shared["watchdog:skill"] = 5
    g.shared["watchdog:stamina"] = 6
    g.shared["beetle:skill"] = 6
    g.shared["beetle:stamina"] = 8
    g.shared["mean_time:skill"] = 7
    g.shared["mean_time:stamina"] = 8
    g.shared["flies:skill"] = 7
    g.shared["flies:stamina"] = 6
    g.shared["grandfather:skill"] = 7
    g.shared["grandfather:stamina"] = 10
    g.shared["second:skill"] = 7
    g.shared["second:stamina"] = 6
    g.shared["duke:skill"] = 8
    g.shared["duke:stamina"] = 10


def stage_thirteen(g):
    g.say("The Clock Tower", "title")
    g.say("You are inside the Great Clock, lying on your back with a rag. Mistress Quill sent you in after supper to polish the back of the pendulum, which nobody has ever seen, and told you not to come out until after midnight.")
    g.say("The clock strikes the hours and nothing else, but from in here that is plenty. You felt nine in your teeth. You felt ten and eleven in your boots. Now the hammer draws back for midnight, and you count along: ten, eleven, twelve…")
    g.say("\x01Thirteen.\x02")
    g.say("The pendulum swings out to the left and stays there. No bird sings. You crawl out of the case and look through the window, and the snow is hanging in the air like a bead curtain.")
    g.offer(0, "Climb up to the bird’s cage")
    g.offer(1, "Run downstairs for Mistress Quill")
    v_choice = yield "tower.gb:16"
    if v_choice == 0:
        return "cage"
    else:
        return "workshop"


def stage_cage(g):
    g.say("Tomorrow lives in a brass cage behind the clock face, on a shelf about level with your eyebrows. The cage is empty. Its door has been taken off and leaned against the wall.")
    g.say("An empty birdcage on a shelf. Four screws stand in a row beside it, and a stool stands below.", "picture", "cage.svg")
    g.offer(0, "Look closely before you touch anything")
    g.offer(1, "Lean out through the clock face and look for the thief")
    v_choice = yield "tower.gb:24"
    if v_choice == 0:
        return "screws"
    else:
        return "clock_face"


def stage_screws(g):
    g.say("Nothing is bent and nothing is scratched. The four screws from the hinges are standing on their heads in a row, in the order they came out. Somebody has dragged the stool over, to reach. There is a faint smell of peppermint.")
    g.say("It is the tidiest crime you have ever seen. You feel the better for having noticed.")
    g.change(g.turn, "luck", min(g.you["luck"] + 1, 12))
    g.offer(0, "Lean out through the clock face")
    g.offer(1, "Go down to the workshop")
    v_choice = yield "tower.gb:35"
    if v_choice == 0:
        return "clock_face"
    else:
        return "workshop"


def stage_clock_face(g):
    g.say("You put your head out of the little door under the XII. Far below, one line of footprints runs across the snow from the foot of the tower to the sundial in the square.")
    g.say("Just out of reach, the clock’s old minute hand is lying in the gutter, where it fell in the great gale. It is a yard of good steel with a point on the end. The ledge is very icy.")
    g.offer(0, "Edge out and get it")
    g.offer(1, "Go sensibly down to the workshop")
    v_choice = yield "tower.gb:45"
    if v_choice == 0:
        g.step("tower.gb:47")
        v_lucky = rule_lucky(g)
        if v_lucky:
            return "minute_hand"
        return "slip"
    else:
        return "workshop"


def stage_minute_hand(g):
    g.say("You shuffle out, hook it with your foot and shuffle back. It balances beautifully. You stick it through your belt, where it takes up no room in your bag and makes you feel like somebody in a book.")
    g.change(g.turn, "skill", g.checked(g.you["skill"] + 1, "tower.gb:54"))
    return "workshop"


def stage_slip(g):
    g.say("Your feet go one way and the rest of you another. Luckily the snow is not falling, so you are able to bump down it, flake by flake, as if it were a very bad staircase, and in at a lower window.")
    g.step("tower.gb:60")
    rule_hurt(g, 3)
    return "workshop"


def stage_workshop(g):
    g.say("Mistress Quill is not in the workshop. Her chair is pushed back and her coat is gone from its low peg. On the bench stand \x01two\x02 mugs of cocoa, with the steam stuck above them, and a draughts board set out for a game. She has never in seven years had time for draughts.")
    g.say("Has she been carried off? Has she gone after the thief? You take her Sunday watch from its hook. She keeps spare minutes in it, saved up by being early for things, and one of those should wake a stopped person for just long enough to be questioned.")
    g.offer(0, "Read the letters on her spike")
    g.offer(1, "Search the cupboard for anything useful")
    v_choice = yield "tower.gb:71"
    if v_choice == 0:
        return "letters"
    else:
        return "cupboard"


def stage_letters(g):
    g.say("Three people wrote this week, and all of them wanted the same thing.")
    g.say("\x01Could Friday be put off? The Auditor is coming. Not that there is anything to audit.\x02 That is Mayor Bulstrode.")
    g.say("\x01I cannot possibly sing on Friday. I would do ANYTHING.\x02 That is Madame Trill, of the Opera House.")
    g.say("\x01They switch on the electric lamps on Friday, and then I shall not be wanted. I only mention it.\x02 That is Mr Pell, the lamplighter.")
    g.say("Today is Thursday. Across each letter Mistress Quill has written NO, though on the last her pen seems to have stopped for a while and made a blot. The Mayor’s has a bribe pinned to it, which you borrow.")
    g.change(g.turn, "gold", min(g.you["gold"] + 3, 20))
    return "front_door"


def stage_cupboard(g):
    g.say("The cupboard holds an oil can, a currant bun, and eleven empty paper bags from the sweet shop, each smoothed flat and folded in four. At the back is a new toolbox with your initials on it. It has been wrapped up, unwrapped and wrapped up again so often that the paper has gone soft.")
    g.say("You leave that where it is.")
    g.change(g.turn, "oil", 1)
    g.step("tower.gb:98")
    yield from rule_make_room(g, g.turn)
    g.change(g.turn, "buns", g.checked(g.you["buns"] + 1, "tower.gb:99"))
    g.step("tower.gb:99")
    yield from rule_make_room(g, g.turn)
    return "front_door"


def stage_front_door(g):
    g.say("Between you and the street lies the Watchdog. Mistress Quill built him out of a mangle. He runs on his own spring, so the stopping of the world has not troubled him, and he goes off like a fire bell at anyone who does not live here. He has not made a sound all night.")
    g.say("But the thirteenth stroke has shaken something loose. He gets up, with his jaw squeaking and his eyes going round in different directions.")
    if g.you["oil"]:
        g.offer(0, "Oil him")
    g.offer(1, "Dive for the key on his back")
    g.offer(2, "Defend yourself")
    v_choice = yield "tower.gb:109"
    if v_choice == 0:
        return "good_dog"
    elif v_choice == 1:
        g.step("tower.gb:112")
        v_lucky = rule_lucky(g)
        if v_lucky:
            return "good_dog"
        return "bad_dog"
    else:
        return "bad_dog"


def stage_good_dog(g):
    g.say("Something inside him goes \x01tink\x02. His eyes come round to the front, he recognises you, and he is so ashamed that he brings you everything he has ever buried under the mat.")
    g.change(g.turn, "gold", min(g.you["gold"] + 2, 20))
    return "first_steps"


def stage_bad_dog(g):
    g.say("He comes at you across the tiles with a noise like a dropped tray.")
    g.step("tower.gb:124")
    yield from rule_fight_watchdog(g)
    g.say("He sits down with a bump and unwinds. You will mend him tomorrow, if there is one.")
    return "first_steps"


def stage_first_steps(g):
    g.say("Outside, you have to push the snowflakes aside with your hands. They leave a tunnel behind you in the shape of an apprentice. A cat is halfway between a wall and a dustbin. The whole of Nether Tolling is as quiet as the inside of a drawer.")
    g.say("It was being in the clock that saved you, of course. What a piece of luck that you were sent in there, tonight of all nights.")
    return "square"


def stage_square(g):
    g.say("The Square", "title")
    g.say("You stand in the town square. The Town Hall is to the north and the Opera House to the east, and Wick Lane, where the lamplighter finishes his round, goes off to the west. In one shop window a candle is actually flickering. In the middle of it all stands the old sundial; you have a feeling that once you go there you will not be coming back for some time.")
    g.say("A map of the square: the Town Hall to the north, the Opera House to the east, Wick Lane to the west, the tower and the shop to the south, and the sundial in the middle.", "picture", "town.svg")
    if not g.you["once:stage square:686485330644:1"]:
        g.offer(0, "Call on the Mayor")
    if not g.you["once:stage square:6e6a48ffcf64:1"]:
        g.offer(1, "Call on Madame Trill")
    if not g.you["once:stage square:db7297c98177:1"]:
        g.offer(2, "Look for Mr Pell")
    if not g.you["once:stage square:408da01a600d:1"]:
        g.offer(3, "Try the shop")
    g.offer(4, "Go to the sundial")
    v_choice = yield "town.gb:9"
    if v_choice == 0:
        g.you["once:stage square:686485330644:1"] = 1
        return "town_hall"
    elif v_choice == 1:
        g.you["once:stage square:6e6a48ffcf64:1"] = 1
        return "opera"
    elif v_choice == 2:
        g.you["once:stage square:db7297c98177:1"] = 1
        return "wick_lane"
    elif v_choice == 3:
        g.you["once:stage square:408da01a600d:1"] = 1
        return "shop"
    else:
        return "sundial"


def stage_town_hall(g):
    g.say("Mayor Bulstrode is on his knees in his office, stopped in the act of pushing an account book into the stove. He is an enormous man. He has tried to get the stove door off with a screwdriver, and is holding it by the wrong end.")
    if g.you["minutes"] > 0:
        g.offer(0, "Spend a minute to wake him")
    g.offer(1, "Read the account book")
    g.offer(2, "Leave him to it")
    v_choice = yield "town.gb:22"
    if v_choice == 0:
        g.change(g.turn, "minutes", max(g.you["minutes"] - 1, 0))
        return "mayor_wakes"
    elif v_choice == 1:
        return "accounts"
    else:
        return "square"


def stage_mayor_wakes(g):
    g.say("“…keeping it warm!” says the Mayor. “The book. It looked cold.” He sees the flames standing still in the stove, and a dreadful hope dawns on his face. “Do you mean Friday \x01isn’t coming\x02?”")
    g.say("You have about forty seconds left.")
    g.offer(0, "Accuse him of stealing the bird")
    g.offer(1, "Ask what he is so afraid of")
    v_choice = yield "town.gb:34"
    if v_choice == 0:
        return "mayor_blusters"
    else:
        return "mayor_confesses"


def stage_mayor_blusters(g):
    g.say("“Would I be burning the accounts if I thought there’d be no Friday?” he roars. “Not that I am!” He spends the rest of the minute on his rights, his chain of office and his late mother, and stops with one finger in the air.")
    g.say("It is annoying, but he has a point.")
    return "square"


def stage_mayor_confesses(g):
    g.say("He sags. “I spent the drains money on a heated pond for the ducks. They looked so \x01wretched\x02.” You tell him that auditors may like ducks too, and slowly he pulls the book out of the stove.")
    g.say("“Everybody wants something put off,” he sighs. “Why, your own mistress was in here on Monday, asking if the coach road mightn’t be closed for repairs. Nothing wrong with it. Here, take this.” He stamps your hand OFFICIAL BUSINESS, and stops.")
    g.change(g.turn, "ledger", 1)
    return "square"


def stage_accounts(g):
    g.say("You ease the book out of his fingers. \x01Drains, nothing. Ducks, 400. Drains, nothing. Small scarves for ducks, 35.\x02 You have got as far as October when something that has been eating its way through the town’s papers for a century comes out of the panelling to see who is touching its dinner. It is as big as a footstool, and it ticks.")
    g.step("town.gb:61")
    v_fight_or_flee = yield from rule_fight_or_flee_beetle(g)
    if v_fight_or_flee:
        return "beetle_nest"
    return "square"


def stage_beetle_nest(g):
    g.say("The Deathwatch Beetle rolls on its back and pretends to be furniture. In its hole you find some coins, and all the minutes of the last council meeting. Most have been wasted, but one is as good as new.")
    g.change(g.turn, "gold", min(g.you["gold"] + 3, 20))
    g.change(g.turn, "minutes", g.checked(g.you["minutes"] + 1, "town.gb:69"))
    g.step("town.gb:69")
    yield from rule_make_room(g, g.turn)
    return "square"


def stage_opera(g):
    g.say("The Opera House is dark. A poster says FRIDAY ONLY: MADAME TRILL ATTEMPTS THE HIGH C. The stage door is locked, but a window is open above it, at the top of a drainpipe. The front door has a slot marked \x01Late Arrivals, 2 Gold\x02.")
    if g.you["gold"] >= 2:
        g.offer(0, "Pay at the front")
    g.offer(1, "Climb the drainpipe")
    g.offer(2, "Go back to the square")
    v_choice = yield "town.gb:78"
    if v_choice == 0:
        g.change(g.turn, "gold", max(g.you["gold"] - 2, 0))
        return "dressing_room"
    elif v_choice == 1:
        return "drainpipe"
    else:
        return "square"


def stage_drainpipe(g):
    g.say("The window lets you in high above the stage, among the ropes. You pick one and slide.")
    v_roll = g.roll(1, "d6")
    if 1 <= v_roll <= 2:
        g.say("It is attached to the thunder. So, shortly, are you.")
        g.step("town.gb:88")
        rule_hurt(g, 3)
    elif 3 <= v_roll <= 4:
        g.say("It is attached to a cardboard swan, which lowers you with great dignity.")
    elif 5 <= v_roll <= 6:
        g.say("It is attached to the fairy queen’s moon, and some of the glitter stays with you.")
        g.change(g.turn, "luck", min(g.you["luck"] + 1, 12))
    else:
        g.fail("no-row", "town.gb:87", g.show("number", v_roll))
    return "dressing_room"


def stage_dressing_room(g):
    g.say("Madame Trill stands at her window, which looks over the square. She is six feet tall without the helmet, and she has been stopped in mid-gargle. A packed suitcase is on the sofa, with a false beard on top.")
    if g.you["minutes"] > 0:
        g.offer(0, "Spend a minute to wake her")
    g.offer(1, "Look in the suitcase")
    g.offer(2, "Tiptoe out")
    v_choice = yield "town.gb:97"
    if v_choice == 0:
        g.change(g.turn, "minutes", max(g.you["minutes"] - 1, 0))
        return "trill_wakes"
    elif v_choice == 1:
        return "suitcase"
    else:
        return "square"


def stage_trill_wakes(g):
    g.say("“…\x01gle\x02,” says Madame Trill, and swallows. “Steal a bird? Darling, I cannot even work a hatpin. No, I was simply going to run away to sea. It’s the top note. I reach for it and there is nothing there, like a stair in the dark.”")
    g.offer(0, "Ask her to try it now, while nobody can hear")
    g.offer(1, "Ask what she saw from the window")
    v_choice = yield "town.gb:108"
    if v_choice == 0:
        return "high_c"
    else:
        return "trill_saw"


def stage_high_c(g):
    g.say("“Nobody at all?” she says. She shuts her eyes and lets it go, and it is like being inside a diamond. Every snowflake in the square rings.")
    g.say("“Oh,” says Madame Trill. “It was only the \x01people\x02.” She presses her tuning fork into your hand. “I have put the note in that. It would get anyone out of bed.” She stops, smiling.")
    g.change(g.turn, "fork", 1)
    g.step("town.gb:118")
    yield from rule_make_room(g, g.turn)
    return "square"


def stage_trill_saw(g):
    g.say("“Somebody went over to the sundial at five to twelve. A little person, all alone, with a lump under their coat. They stopped twice and turned round, and I thought they would go back. Then they blew their nose and went on. I remember thinking, that’s how I should play the last act.”")
    g.say("She gives you a throat sweet, which is like swallowing a small bonfire, and stops.")
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 3, "town.gb:127"), g.you["stamina:full"]), 0))
    g.change(g.turn, "luck", min(g.you["luck"] + 1, 12))
    return "square"


def stage_suitcase(g):
    g.say("The suitcase holds a sailor suit, a book called \x01Knots for Beginners\x02, a banana, and a timetable with Friday’s first boat ringed in red. So she was expecting Friday to come. The banana will not survive a sea voyage, and you take it for its own good.")
    g.change(g.turn, "banana", 1)
    g.step("town.gb:135")
    yield from rule_make_room(g, g.turn)
    return "square"


def stage_wick_lane(g):
    g.say("Halfway down Wick Lane, somebody walks into you. This is so surprising, in a town where nothing moves, that it takes you a moment to notice that your purse is lighter. A thin boy in a coat made of calendar pages is strolling away rather fast.")
    g.change(g.turn, "gold", max(g.you["gold"] - 3, 0))
    g.offer(0, "Chase him")
    g.offer(1, "Shout that he only had to ask")
    g.offer(2, "Let him go, and find Mr Pell")
    v_choice = yield "town.gb:145"
    if v_choice == 0:
        g.step("town.gb:147")
        v_lucky = rule_lucky(g)
        if v_lucky:
            return "nick_caught"
        return "nick_gone"
    elif v_choice == 1:
        return "nick_asks"
    else:
        return "pell"


def stage_nick_caught(g):
    g.say("You get him by the second week of March. “All right, all right! Nick’s the name. Nick of Time. I only take what people won’t miss till later.” He gives you back your money, and adds a short length of silver thread. “Stitch in time. Saves nine. Keep it for when you’re really coming apart.”")
    g.change(g.turn, "gold", min(g.you["gold"] + 3, 20))
    g.change(g.turn, "stitch", 1)
    g.step("town.gb:157")
    yield from rule_make_room(g, g.turn)
    return "nick_talks"


def stage_nick_gone(g):
    g.say("He goes round a corner just before you would have caught him. You get the feeling that he does everything just before. You, on the other hand, go round it just in time to meet a stopped pigeon.")
    g.step("town.gb:163")
    rule_hurt(g, 2)
    return "pell"


def stage_nick_asks(g):
    g.say("He stops dead. “Did I?” he says. “Nobody’s ever said.” He comes back, and although he does not go so far as to return the money, he gives you a spare minute that was somebody else’s. His name is Nick, and he comes from Downstairs, where the time goes.")
    g.change(g.turn, "minutes", g.checked(g.you["minutes"] + 1, "town.gb:170"))
    g.step("town.gb:170")
    yield from rule_make_room(g, g.turn)
    return "nick_talks"


def stage_nick_talks(g):
    g.say("You ask if he took the bird. “Not me. It wasn’t nicked at all, it was \x01handed in\x02. The Duke of Later’s got it now, down under the sundial. If you’re going after it, don’t sit down in his Waiting Room, whatever you do. And you know what they say about time flies? Well, it’s the banana they like really.”")
    g.say("He is gone a moment before you think of your next question.")
    return "pell"


def stage_pell(g):
    g.say("Mr Pell is at the last lamp in the lane. He is so tall that he has never owned a ladder. He has lit the lamp, and polished it, and been stopped while giving it a small pat.")
    if g.you["minutes"] > 0:
        g.offer(0, "Spend a minute to wake him")
    g.offer(1, "Borrow the lantern at his feet")
    g.offer(2, "Leave him in peace")
    v_choice = yield "town.gb:185"
    if v_choice == 0:
        g.change(g.turn, "minutes", max(g.you["minutes"] - 1, 0))
        return "pell_wakes"
    elif v_choice == 1:
        return "pell_lantern"
    else:
        return "square"


def stage_pell_wakes(g):
    g.say("“Stopped, has it?” says Mr Pell. “No, I wouldn’t want that. It’s a poor sort of evening that doesn’t lead to a morning. I was in sight of your tower from dusk, and I can tell you nobody went \x01in\x02.”")
    g.say("You ask how he has borne it: four hundred lamps, every night for fifty years.")
    g.say("“Bless you, I never lit four hundred lamps. Nobody could. I only ever lit the next one.” He hands you his lantern. “You remember that. It comes in useful.”")
    g.change(g.turn, "lantern", 1)
    g.step("town.gb:201")
    yield from rule_make_room(g, g.turn)
    g.change(g.turn, "wick", 1)
    return "square"


def stage_pell_lantern(g):
    g.say("It has \x01Fifty Years’ Faithful Service\x02 on the side, and they have spelled his name wrong. You need it more than he does just now, but you do not feel that fortune is smiling on you as you walk away.")
    g.change(g.turn, "lantern", 1)
    g.step("town.gb:208")
    yield from rule_make_room(g, g.turn)
    g.change(g.turn, "luck", max(g.you["luck"] - 1, 0))
    return "square"


def stage_shop(g):
    g.say("The sign says MRS ALLSOP, OPEN ALL HOURS, and it turns out that she means it.")
    g.say("“We don’t get much trade in this one,” says Mrs Allsop. “The last was in my grandmother’s day. You’ll be going Downstairs, I expect? It’s dark on the steps and it’s coming down heavily in the Sands. No, I’ve sold nothing to any thief. I’ve had nobody in all day but your mistress, for her usual.”")
    return "counter"


def stage_counter(g):
    g.say("Mrs Allsop waits, with her hands on the counter.")
    if g.you["gold"] >= 2:
        g.offer(0, "Buy a currant bun for 2 Gold")
    if g.you["gold"] >= 1 and not g.you["banana"]:
        g.offer(1, "Buy a banana for 1 Gold")
    if g.you["gold"] >= 3 and not g.you["umbrella"]:
        g.offer(2, "Buy an umbrella for 3 Gold")
    if g.you["gold"] >= 3 and not g.you["lantern"]:
        g.offer(3, "Buy a lantern for 3 Gold")
    if g.you["gold"] >= 4:
        g.offer(4, "Buy a spare minute for 4 Gold")
    g.offer(5, "Say good night")
    v_choice = yield "town.gb:224"
    if v_choice == 0:
        g.change(g.turn, "gold", max(g.you["gold"] - 2, 0))
        g.change(g.turn, "buns", g.checked(g.you["buns"] + 1, "town.gb:227"))
        g.step("town.gb:227")
        yield from rule_make_room(g, g.turn)
        return "counter"
    elif v_choice == 1:
        g.change(g.turn, "gold", max(g.you["gold"] - 1, 0))
        g.change(g.turn, "banana", 1)
        g.step("town.gb:231")
        yield from rule_make_room(g, g.turn)
        return "counter"
    elif v_choice == 2:
        g.change(g.turn, "gold", max(g.you["gold"] - 3, 0))
        g.change(g.turn, "umbrella", 1)
        g.step("town.gb:235")
        yield from rule_make_room(g, g.turn)
        return "counter"
    elif v_choice == 3:
        g.change(g.turn, "gold", max(g.you["gold"] - 3, 0))
        g.change(g.turn, "lantern", 1)
        g.step("town.gb:239")
        yield from rule_make_room(g, g.turn)
        return "counter"
    elif v_choice == 4:
        g.change(g.turn, "gold", max(g.you["gold"] - 4, 0))
        g.change(g.turn, "minutes", g.checked(g.you["minutes"] + 1, "town.gb:243"))
        g.step("town.gb:243")
        yield from rule_make_room(g, g.turn)
        return "counter"
    else:
        return "shop_door"


def stage_shop_door(g):
    g.say("“Keep a few coins for the bridge,” she calls after you. “And if you see your mistress, tell her she left her change. It’s not like her. Nor’s three bags in one week.”")
    g.say("Behind her on the shelf, the big jar of peppermints is nearly empty.")
    return "square"


def stage_sundial(g):
    g.say("The Sundial", "title")
    g.say("A line of small footprints leads up to the sundial, and none leads away. You walk round it twice before you see the door in its base. It has no keyhole, only two brass dials, each numbered from 1 to 6, and a verse:")
    g.say("\x01Count every stroke the Clock has struck since half past eight tonight. Set tens, then ones, and try your luck. I open when you’re right.\x02")
    return "dials"


def stage_dials(g):
    g.say("You blow on your fingers, and think back over the evening, hour by hour, to the moment when everything stopped. How many strokes has the clock struck since half past eight?")
    g.offer(0, "Give up, and look for another way down")
    g.offer(1, "Set the dials")
    v_choice = yield "door.gb:16"
    if v_choice == 0:
        return "well"
    else:
        v_answer = 0
        g.say("First the tens.")
        g.offer(0, "Ten")
        g.offer(1, "Twenty")
        g.offer(2, "Thirty")
        g.offer(3, "Forty")
        g.offer(4, "Fifty")
        g.offer(5, "Sixty")
        v_choice_2 = yield "door.gb:22"
        if v_choice_2 == 0:
            v_answer = 10
        elif v_choice_2 == 1:
            v_answer = 20
        elif v_choice_2 == 2:
            v_answer = 30
        elif v_choice_2 == 3:
            v_answer = 40
        elif v_choice_2 == 4:
            v_answer = 50
        else:
            v_answer = 60
        g.say("Now the ones.")
        g.offer(0, g.join(g.checked(v_answer + 1, "door.gb:31")))
        g.offer(1, g.join(g.checked(v_answer + 2, "door.gb:32")))
        g.offer(2, g.join(g.checked(v_answer + 3, "door.gb:33")))
        g.offer(3, g.join(g.checked(v_answer + 4, "door.gb:34")))
        g.offer(4, g.join(g.checked(v_answer + 5, "door.gb:35")))
        g.offer(5, g.join(g.checked(v_answer + 6, "door.gb:36")))
        v_choice_3 = yield "door.gb:30"
        if v_choice_3 == 0:
            v_answer = g.checked(v_answer + 1, "door.gb:31")
        elif v_choice_3 == 1:
            v_answer = g.checked(v_answer + 2, "door.gb:32")
        elif v_choice_3 == 2:
            v_answer = g.checked(v_answer + 3, "door.gb:33")
        elif v_choice_3 == 3:
            v_answer = g.checked(v_answer + 4, "door.gb:34")
        elif v_choice_3 == 4:
            v_answer = g.checked(v_answer + 5, "door.gb:35")
        else:
            v_answer = g.checked(v_answer + 6, "door.gb:36")
        v_section = v_answer
        if v_section == 42:
            return "42"
        elif v_section == 55:
            return "55"
        elif v_section == 43:
            return "43"
        else:
            g.say("Nothing clicks.")
        return "wrong_number"


def stage_wrong_number(g):
    g.say("A small brass hand comes out of the door and raps you over the knuckles. It seems to have been made by the same person who taught you arithmetic. The clock strikes only the hours, you remind yourself, and the first after half past eight is nine.")
    g.step("door.gb:45")
    rule_hurt(g, 1)
    return "dials"


def stage_42(g):
    g.say("\x01Click\x02, goes the first dial, and the second very nearly does. Nine, ten, eleven and twelve: on any other night of your life you would have been right.")
    return "dials"


def stage_55(g):
    g.say("\x01Click\x02, says the door, but in the way that people click their tongues. You have counted midnight twice. The clock did not strike twelve and then thirteen; it struck the one instead of the other.")
    return "dials"


def stage_43(g):
    g.say("\x01Click!\x02 Nine, ten, eleven and thirteen. The sundial turns on its base and shows you a spiral stair, and a warm draught comes up it, smelling of old summers. A little drawer slides out with a prize in it, for the lock was built by somebody who believed in encouraging mathematics.")
    g.change(g.turn, "minutes", g.checked(g.you["minutes"] + 1, "door.gb:62"))
    g.step("door.gb:62")
    yield from rule_make_room(g, g.turn)
    g.change(g.turn, "luck", min(g.you["luck"] + 1, 12))
    return "stairs"


def stage_well(g):
    g.say("The same warm draught that leaks round the door is coming up the town well. You climb into the bucket. It does not fall, of course; nothing does. You have to haul yourself down the rope, hand under hand, until you cross some sort of boundary and everything starts working again at once.")
    g.step("door.gb:70")
    rule_hurt(g, 4)
    return "landing"


def stage_stairs(g):
    g.say("The steps go down and down. They are numbered backwards, like years in a history book. After the second turn there is no light at all.")
    if g.you["lantern"]:
        return "stairs_lit"
    g.step("door.gb:77")
    v_lucky = rule_lucky(g)
    if v_lucky:
        return "landing"
    return "stairs_fall"


def stage_stairs_lit(g):
    g.say("By the light of your lantern you see that every fourth step is a leap year, and leap it.")
    g.say("Halfway down, somebody has sat for a while. There are two dents in the dust, where a small person put their elbows on the step behind, a few grains of birdseed, and a paper bag folded in four. A coin has rolled into the corner.")
    g.change(g.turn, "gold", min(g.you["gold"] + 1, 20))
    return "landing"


def stage_stairs_fall(g):
    g.say("Every fourth step turns out to be a leap year. You find this out by not leaping, and pass through most of the Middle Ages on your back.")
    g.step("door.gb:92")
    rule_hurt(g, 3)
    return "landing"


def stage_landing(g):
    g.say("Downstairs", "title")
    g.say("So this is where the time goes. You are on a hillside under a sky of slowly turning cogs. Lost weekends lie about in drifts. A whole wet afternoon that you remember from when you were six is caught in a tree. Far off, beyond a river, stands a palace with scaffolding all over it.")
    g.say("From behind a rock comes the sound of several very small people trying not to cry.")
    g.offer(0, "Look behind the rock")
    g.offer(1, "Press on to the river")
    v_choice = yield "underclock.gb:9"
    if v_choice == 0:
        return "small_hours"
    else:
        return "river"


def stage_small_hours(g):
    g.say("There are four of them, in nightshirts, none higher than your knee. “We’re the Small Hours,” says One. “We come after midnight. Only now there isn’t any after.”")
    g.say("“And Four’s going out,” says Two. It is true: you can see the grass through him. “He just needs a minute,” says Three. “Or something to eat. He’s never been anybody’s favourite.”")
    if g.you["minutes"] > 0:
        g.offer(0, "Give him a spare minute")
    if g.you["buns"] > 0:
        g.offer(1, "Give him a currant bun")
    g.offer(2, "Wrap him in your own coat")
    g.offer(3, "Say you are sorry, and go on")
    v_choice = yield "underclock.gb:19"
    if v_choice == 0:
        g.change(g.turn, "minutes", max(g.you["minutes"] - 1, 0))
        return "four_saved"
    elif v_choice == 1:
        g.change(g.turn, "buns", max(g.you["buns"] - 1, 0))
        return "four_saved"
    elif v_choice == 2:
        return "four_coat"
    else:
        return "river"


def stage_four_coat(g):
    g.say("It is bitterly cold without it. You sit with him on your lap, shivering, and tell him that you were awake at four once, with toothache, and heard a blackbird start; and that you have always thought it was the best thing you ever heard.")
    g.step("underclock.gb:33")
    rule_hurt(g, 3)
    return "four_saved"


def stage_four_saved(g):
    g.say("Four fills in slowly from the feet up, and sneezes. The others hug your shins.")
    g.say("“If you ever want anything done overnight,” says One, “just whistle. We’re when all the work really gets finished.”")
    g.say("“Go by the Sands if you’ve an umbrella,” says Two. “And be polite to Grandfather,” says Three. “Let him get to the end.”")
    g.change(g.turn, "thimble", 1)
    return "river"


def stage_river(g):
    g.say("The river is time, naturally, and there is a good deal of it under the bridge. On the bridge sits something like a heap of wet Mondays, with a club.")
    g.say("“I’m the Mean Time,” it says. “Four Gold. It was three, but then I saw you had a nice face.”")
    if g.you["gold"] >= 4:
        g.offer(0, "Pay")
    if g.you["ledger"]:
        g.offer(1, "Show him the back of your hand")
    g.offer(2, "Fight your way across")
    g.offer(3, "Swim")
    v_choice = yield "underclock.gb:52"
    if v_choice == 0:
        g.change(g.turn, "gold", max(g.you["gold"] - 4, 0))
        return "toll_paid"
    elif v_choice == 1:
        return "official"
    elif v_choice == 2:
        return "bridge_fight"
    else:
        return "swim"


def stage_toll_paid(g):
    g.say("He bites each coin, in case it has any feelings. You ask who else has crossed tonight.")
    g.say("“Just the one. Told me my club wanted sanding and I should sit up straight.” He broods. You notice that he \x01is\x02 sitting up straight.")
    return "far_bank"


def stage_official(g):
    g.say("He spells out OFFICIAL BUSINESS with one finger, and turns pale. “Is it about the drains?” he whispers. You say that you are not at liberty to discuss it. He carries you across himself, and gives you his sandwich.")
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 3, "underclock.gb:71"), g.you["stamina:full"]), 0))
    return "far_bank"


def stage_bridge_fight(g):
    g.say("“Oh, good,” says the Mean Time, and stands on your foot.")
    g.step("underclock.gb:76")
    v_fight_or_flee = yield from rule_fight_or_flee_mean_time(g)
    if v_fight_or_flee:
        return "bridge_won"
    return "swim"


def stage_bridge_won(g):
    g.say("He goes over the rail and is carried away towards last week, complaining. In the meantime, you help yourself from his hat.")
    g.change(g.turn, "gold", min(g.you["gold"] + 5, 20))
    return "far_bank"


def stage_swim(g):
    g.say("You jump. The water is every temperature that it has ever been.")
    v_roll = g.roll(1, "d6")
    if 1 <= v_roll <= 2:
        g.say("You are swept downstream, and crawl out feeling about ninety. Most of it wears off.")
        g.step("underclock.gb:89")
        rule_hurt(g, 5)
    elif 3 <= v_roll <= 5:
        g.say("You are rolled through a number of hard winters.")
        g.step("underclock.gb:90")
        rule_hurt(g, 3)
    elif v_roll == 6:
        g.say("An eddy takes you through your fifth birthday, and you come out full of cake.")
        g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 2, "underclock.gb:91"), g.you["stamina:full"]), 0))
    else:
        g.fail("no-row", "underclock.gb:87", g.show("number", v_roll))
    return "far_bank"


def stage_far_bank(g):
    g.say("On the far bank is a bench, put there in memory of the Good Old Days.")
    g.step("underclock.gb:96")
    yield from rule_rest(g)
    g.say("Two roads lead to the palace. One crosses a desert, under a sky shaped like a funnel. The other goes into a wood, where all the trees are tall and square and have faces.")
    g.offer(0, "Cross the Sands")
    g.offer(1, "Go through the wood")
    v_choice = yield "underclock.gb:99"
    if v_choice == 0:
        return "sands"
    else:
        return "wood"


def stage_sands(g):
    g.say("You are in the bottom half of an hourglass ten miles wide, and it is coming down heavily.")
    if g.you["umbrella"]:
        return "sands_dry"
    g.say("You pull your shirt over your head and run. It is like being scolded by a beach.")
    g.step("underclock.gb:109")
    rule_hurt(g, 3)
    return "oasis"


def stage_sands_dry(g):
    g.say("You stroll along with the sand hissing off your umbrella, and so you are able to keep your eyes open. That is how you come to spot a golden moment, lying on a dune where somebody let it slip. You hold it until it melts. It is somebody’s first go on a bicycle.")
    g.change(g.turn, "luck", min(g.you["luck"] + 2, 12))
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 2, "underclock.gb:117"), g.you["stamina:full"]), 0))
    return "oasis"


def stage_oasis(g):
    g.say("At the edge of the Sands is a pool with date palms round it: the third of May, the ninth of June. You are just beginning to enjoy yourself, and that, of course, is what attracts them. They come over the trees in a whining cloud, each with a tiny arrowhead for a nose.")
    if g.you["banana"]:
        g.offer(0, "Throw them your banana")
    g.offer(1, "Try to have no fun whatever")
    g.offer(2, "Swat them")
    v_choice = yield "underclock.gb:124"
    if v_choice == 0:
        g.change(g.turn, "banana", 0)
        return "flies_fed"
    elif v_choice == 1:
        return "no_fun"
    else:
        return "flies_fight"


def stage_flies_fed(g):
    g.say("The whole swarm turns in the air and follows the banana into a bush. You have the pool to yourself, and you bathe your feet and eat a couple of Tuesdays.")
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 3, "underclock.gb:134"), g.you["stamina:full"]), 0))
    return "lost_property"


def stage_no_fun(g):
    g.say("Time flies when you are having fun. You stand quite still and think about long division, and damp socks, and the Mayor’s speech on Founders’ Day. The swarm slows down and begins to droop. If only you can keep from remembering the part where his chair collapsed…")
    g.step("underclock.gb:141")
    v_lucky = rule_lucky(g)
    if v_lucky:
        return "lost_property"
    return "flies_fight"


def stage_flies_fight(g):
    g.say("They are on you before you know where the afternoon has gone.")
    g.step("underclock.gb:146")
    yield from rule_fight_flies(g)
    g.say("The survivors make off, to spoil somebody’s holiday.")
    return "lost_property"


def stage_wood(g):
    g.say("The trees are all long-case clocks, growing wild. The oldest stands across the path, with moss on his dial and two iron weights hanging down like fists.")
    g.say("“Ah,” says the Grandfather. “A young person. That reminds me of something that happened in the year of the great turnip. Or was it the year after? It was a Wednesday. No, I tell a lie…”")
    g.offer(0, "Listen")
    if g.you["oil"]:
        g.offer(1, "Offer to oil his works")
    g.offer(2, "Push past")
    v_choice = yield "underclock.gb:158"
    if v_choice == 0:
        return "long_story"
    elif v_choice == 1:
        return "grandfather_oiled"
    else:
        return "grandfather_fight"


def stage_long_story(g):
    g.say("It was not, in the end, a Wednesday. He goes into who was there, and who they married, and what they would have had to eat if there had been any. Your left leg goes to sleep, and you envy it.")
    g.say("“Which brings me,” he says, “to the \x01first\x02 part.”")
    g.step("underclock.gb:168")
    rule_hurt(g, 2)
    g.offer(0, "Go on listening")
    g.offer(1, "Say that you really must be going")
    v_choice = yield "underclock.gb:169"
    if v_choice == 0:
        return "story_end"
    else:
        return "grandfather_fight"


def stage_story_end(g):
    g.say("“…and so I never saw her again,” says the Grandfather. “I had all those years to say \x01I shall miss you\x02, and I said \x01mind how you go\x02. People do the silliest things sooner than say it. Do you know, you’re the first that ever heard the end?”")
    g.say("He opens his case, and gives you a length of silver thread from among the cobwebs.")
    g.change(g.turn, "stitch", 1)
    g.step("underclock.gb:179")
    yield from rule_make_room(g, g.turn)
    g.change(g.turn, "luck", min(g.you["luck"] + 2, 12))
    return "lost_property"


def stage_grandfather_oiled(g):
    g.say("You give him a drop on every pivot. He speeds up wonderfully, gets through the whole story in eleven seconds, and is so pleased that he teaches you the swing with which he once felled a cuckoo clock.")
    g.change(g.turn, "skill", g.checked(g.you["skill"] + 1, "underclock.gb:187"))
    return "lost_property"


def stage_grandfather_fight(g):
    g.say("“\x01In my day\x02,” booms the Grandfather, “children were seen and not \x01late\x02!” He strikes, and being a clock he is good at it.")
    g.step("underclock.gb:193")
    yield from rule_fight_grandfather(g)
    g.say("He topples into the bracken, still talking.")
    return "lost_property"


def stage_lost_property(g):
    g.say("The roads meet at the palace gate, beside a hut marked LOST PROPERTY. The clerk is a tortoise.")
    g.say("“Lost time, lost tempers, lost threads of conversations,” she says. “One claim each. Searches are free, but I do them myself. Express service is 2 Gold.”")
    g.offer(0, "Ask if anything of yours has been handed in")
    if g.you["gold"] >= 2:
        g.offer(1, "Pay for the express service, and ask for your lost strength")
    g.offer(2, "Ask about a golden bird")
    v_choice = yield "underclock.gb:204"
    if v_choice == 0:
        return "own_property"
    elif v_choice == 1:
        g.change(g.turn, "gold", max(g.you["gold"] - 2, 0))
        return "lost_strength"
    else:
        return "bird_form"


def stage_own_property(g):
    g.say("In due course she comes back with your coach ticket. It has been folded in four, and smells of peppermint.")
    g.say("“Strictly speaking it shouldn’t be here,” she says. “It came down the chute for things lost \x01on purpose\x02. But it’s been taken out and put back so often that it’s hard to say.”")
    g.change(g.turn, "ticket", 1)
    g.step("underclock.gb:217")
    yield from rule_make_room(g, g.turn)
    return "waiting_room"


def stage_lost_strength(g):
    g.say("She puts on a roller skate. In no time she is back with a jar that has your name on it, and you drink it on the spot. It tastes like the first morning of the holidays.")
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 8, "underclock.gb:223"), g.you["stamina:full"]), 0))
    return "waiting_room"


def stage_bird_form(g):
    g.say("“That’s not lost, that’s \x01put off\x02. It went straight up to the Duke. The depositor only wanted it kept for an hour; something about a game of draughts. But he never gives anything back.” She leans closer, which takes a while. “He has to, mind, if you can name who left it. That’s the rule. They can’t ask for themselves unless they own up, and you’d be surprised how many would rather wait.”")
    g.change(g.turn, "luck", min(g.you["luck"] + 1, 12))
    return "waiting_room"


def stage_waiting_room(g):
    g.say("The Waiting Room", "title")
    g.say("The Waiting Room is a mile long and full of armchairs, and in nearly every one is a gentle mound of dust. A sign says PLEASE TAKE A SEAT. YOU WILL BE SEEN SHORTLY. The nearest chair is exactly your size, and you have been up all night.")
    g.say("Far down the room, one small figure is standing bolt upright.")
    g.offer(0, "Take a seat, just for a moment")
    g.offer(1, "Keep walking")
    v_choice = yield "underclock.gb:240"
    if v_choice == 0:
        return "armchair"
    else:
        return "quill"


def stage_armchair(g):
    g.say("Oh, it is a good chair. There is a magazine with half a story in it. You will get up directly. You will get up as soon as you have finished this page. Something soft is settling on your eyelashes.")
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 2, "underclock.gb:247"), g.you["stamina:full"]), 0))
    if g.you["minutes"] > 0:
        g.offer(0, "Use a spare minute to pull yourself together")
    if g.you["fork"]:
        g.offer(1, "Strike the tuning fork")
    g.offer(2, "Try to stand up by yourself")
    v_choice = yield "underclock.gb:248"
    if v_choice == 0:
        g.change(g.turn, "minutes", max(g.you["minutes"] - 1, 0))
        return "quill"
    elif v_choice == 1:
        return "quill"
    else:
        g.step("underclock.gb:254")
        v_lucky = rule_lucky(g)
        if v_lucky:
            return "quill"
        return "waiting"


def stage_waiting(g):
    g.say("They will be calling your name any time now. It would be silly to leave, when you have waited so long already. And really, it is very comfortable; and the dust keeps you warm.")
    g.say("You will be seen shortly.")
    g.end("waiting", 0)


def stage_quill(g):
    g.say("It is Mistress Quill, all four feet ten of her, with her coat buttoned wrong. You have never seen her with anything buttoned wrong.")
    g.say("“You were to stay in the clock,” she says. You ask if she saw the thief. “I was never more than a step from that bird the whole way down,” she says, looking at the wall. “The Duke has it through there. I have been about to go in for some time.”")
    g.say("She takes out a paper bag, finds it empty, and folds it up. Then she looks you over, and makes you stand still while she sees to your scrapes.")
    g.step("underclock.gb:272")
    yield from rule_rest(g)
    if g.you["stitch"]:
        g.offer(0, "Have her sew you up with the stitch in time")
    g.offer(1, "Go straight in")
    v_choice = yield "underclock.gb:273"
    if v_choice == 0:
        g.change(g.turn, "stitch", 0)
        g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 9, "underclock.gb:276"), g.you["stamina:full"]), 0))
        return "great_door"
    else:
        return "great_door"


def stage_great_door(g):
    g.say("The door of the throne room is guarded by a slim person in fencing clothes, who is standing on both sides of it at once.")
    g.say("“I am the Duke’s Second,” he says. “The Split Second. His Grace will see you—” “—later,” he says, from the other side.")
    if g.you["minutes"] > 0:
        g.offer(0, "Set a spare minute on him")
    g.offer(1, "Ask which of him is the first Second")
    g.offer(2, "Put up your guard")
    v_choice = yield "palace.gb:9"
    if v_choice == 0:
        g.change(g.turn, "minutes", max(g.you["minutes"] - 1, 0))
        return "outnumbered"
    elif v_choice == 1:
        return "quarrel"
    else:
        return "duel"


def stage_outnumbered(g):
    g.say("You open the watch and let the minute out. It is sixty to one. They carry him off down the corridor, ticking, like ants with a crumb.")
    return "throne"


def stage_quarrel(g):
    g.say("“I am,” he says. “I think you’ll find that I am,” he says. He turns and gives himself a cold look. It could go either way.")
    g.step("palace.gb:24")
    v_lucky = rule_lucky(g)
    if v_lucky:
        return "seconds_out"
    return "duel"


def stage_seconds_out(g):
    g.say("He slaps himself with a glove. He accepts. When you slip through the door, he is pacing away from himself in both directions, and arguing about who is to be whose second.")
    return "throne"


def stage_duel(g):
    g.say("He pulls himself together and salutes. He is extremely quick, but he does not look as if he would last long.")
    g.step("palace.gb:35")
    yield from rule_fight_second(g)
    g.say("“Is that the time?” he gasps, and passes.")
    return "throne"


def stage_throne(g):
    g.say("The Duke of Later", "title")
    g.say("The throne has not been put together yet, so the Duke of Later is lying on the box. He is a vast, soft, worried man in a dressing gown. All round him, up to the roof, are heaps of unanswered letters and unwashed cups. On the tallest heap, under a cheese cover, sits Tomorrow.")
    g.say("“Deposits can be released only in the name of the depositor,” he says. “One guess. I don’t suppose you know, so shall we leave it for now?”")
    g.say("Beside you, Mistress Quill has gone very still. Who took the bird?")
    g.offer(0, "Mayor Bulstrode")
    g.offer(1, "Madame Trill")
    g.offer(2, "Mr Pell")
    g.offer(3, "Mistress Quill")
    g.offer(4, "The Duke himself")
    v_choice = yield "palace.gb:48"
    if v_choice == 0:
        return "not_mayor"
    elif v_choice == 1:
        return "not_trill"
    elif v_choice == 2:
        return "not_pell"
    elif v_choice == 3:
        return "truth"
    else:
        return "not_duke"


def stage_not_mayor(g):
    g.say("“A big man?” says the Duke. “Oh, no.” And now that you think of it, would the Mayor have been burning his accounts for a Friday that he knew would never come? Could he have undone a screw?")
    return "wrong_name"


def stage_not_trill(g):
    g.say("“The singer? I wish it had been. I’ve been meaning to go and hear her.” And now that you think of it, she would hardly have needed to pack for Friday’s boat, or to stand on a stool.")
    return "wrong_name"


def stage_not_pell(g):
    g.say("“That man has never put off a thing in his life,” says the Duke, with a shudder. And now that you think of it, those were very small footprints, and Mr Pell has feet like canoes.")
    return "wrong_name"


def stage_not_duke(g):
    g.say("“\x01Me?\x02 Go all the way up those stairs?” He is quite right. You have only to look at him. He has never gone out and taken anything; he merely keeps what comes.")
    return "wrong_name"


def stage_wrong_name(g):
    g.say("Mistress Quill opens her mouth, and shuts it again.")
    g.say("“So that’s that,” says the Duke. He claps his hands, and a great slab of tiredness falls on you from the ceiling. “Do stay. There’s a bed made up, or there will be.”")
    g.step("palace.gb:80")
    rule_hurt(g, 3)
    if g.you["fork"]:
        g.offer(0, "Strike the tuning fork")
    g.offer(1, "Take the bird by force")
    g.offer(2, "Admit that it can wait")
    v_choice = yield "palace.gb:81"
    if v_choice == 0:
        return "alarm"
    elif v_choice == 1:
        return "duke_fight"
    else:
        return "thursday"


def stage_truth(g):
    g.say("You say it quietly. Nobody went into the tower, and the dog never barked. It was somebody small and tidy, who took care to put you in the one place where you would not be stopped.")
    g.say("“I wanted an hour,” says Mistress Quill. “Seven years, and I was always too busy, and then it was Thursday. I thought we might have a game of draughts, and I might think how to say… I meant to put it straight back.” She is glaring at the floor as though it were running slow.")
    g.offer(0, "Take her hand")
    g.offer(1, "Tell her that she might have stopped the world for ever")
    v_choice = yield "palace.gb:93"
    if v_choice == 0:
        return "forgiven"
    else:
        return "scolded"


def stage_forgiven(g):
    g.say("Her hand is small and rough and holds on very hard.")
    g.say("“I shall miss you,” she says. “There. Four words. I can’t think why it needed all this.” She blows her nose, and buttons her coat up properly, and you feel that you could fight a bear.")
    g.change(g.turn, "candour", 1)
    g.change(g.turn, "stamina", max(min(g.checked(g.you["stamina"] + 4, "palace.gb:103"), g.you["stamina:full"]), 0))
    return "duke_refuses"


def stage_scolded(g):
    g.say("“Yes,” she says. “That is perfectly correct.” She puts her hands in her pockets. You have never won an argument with her before, and you had always supposed that it would feel nicer.")
    g.offer(0, "Take her hand after all")
    g.offer(1, "Turn to the Duke")
    v_choice = yield "palace.gb:109"
    if v_choice == 0:
        return "forgiven"
    else:
        return "duke_refuses"


def stage_duke_refuses(g):
    g.say("“That’s the name,” says the Duke. “But you can’t have it. You \x01can’t\x02.” He has wrapped both arms round the cheese cover, and his chins are trembling. “Look at all this! Nine million, four hundred thousand and six things, and do you know when I’ve promised to do them? Every one?”")
    g.say("You look at the little golden bird, and you think you can guess.")
    if g.you["wick"]:
        g.offer(0, "Tell him what Mr Pell told you")
    if g.you["thimble"]:
        g.offer(1, "Whistle for the Small Hours")
    if g.you["fork"]:
        g.offer(2, "Strike the tuning fork")
    g.offer(3, "Tell him to pull himself together")
    v_choice = yield "palace.gb:119"
    if v_choice == 0:
        return "one_thing"
    elif v_choice == 1:
        return "overnight"
    elif v_choice == 2:
        return "alarm"
    else:
        return "duke_fight"


def stage_one_thing(g):
    g.say("“Nobody could do nine million things,” you say. “You only have to do the next one.” You pick a letter off the nearest heap, and find him a pen. It is to thank his aunt for a rattle.")
    g.say("It takes him four minutes. He stares at it. “Is that \x01all\x02 it was?” he says. “I’ve been dreading that since the Bronze Age.” He reaches for another, and to do so he has to let go of the bird.")
    return "offer"


def stage_overnight(g):
    g.say("They come in under the door with their sleeves rolled up. One sorts, Two washes, Three licks the stamps, and Four, who turns out to be a demon for work, puts the throne together with no pieces left over. A patch of carpet appears.")
    g.say("“I’d forgotten it was blue,” whispers the Duke. He gets up to look, and leaves the bird behind.")
    return "offer"


def stage_offer(g):
    g.say("“I don’t suppose you’d stay?” says the Duke shyly. “There’s all the lost time in the world down here, and nobody to mend it and send it back. It needs a clockmaker. You could have a hat.”")
    g.offer(0, "Accept the post")
    g.offer(1, "Thank him, and take Tomorrow home")
    v_choice = yield "palace.gb:144"
    if v_choice == 0:
        return "keeper"
    else:
        return "climb"


def stage_alarm(g):
    g.say("You rap the fork on the floor, and Madame Trill’s high C goes through the palace like a hot wire. It is every alarm clock that has ever been ignored. The Duke leaps up, shouting “I’m awake! I was just coming!” and runs head first into four centuries of ironing. He comes out dazed, and very cross.")
    g.shared["duke:stamina"] = g.checked(g.shared["duke:stamina"] - 6, "palace.gb:152")
    g.say(g.join("The Duke of Later", ": ", "Stamina", " now ", g.shared["duke:stamina"]), "note")
    g.shared["duke:skill"] = g.checked(g.shared["duke:skill"] - 2, "palace.gb:153")
    g.say(g.join("The Duke of Later", ": ", "Skill", " now ", g.shared["duke:skill"]), "note")
    return "duke_fight"


def stage_duke_fight(g):
    g.say("The Duke rolls towards you with a bolster in each hand. It is like being attacked by a Sunday afternoon.")
    g.step("palace.gb:159")
    yield from rule_fight_duke(g)
    return "duke_beaten"


def stage_duke_beaten(g):
    g.say("“I’ll get you for this,” mumbles the Duke, sinking into the laundry. “Not now, obviously.” He begins to snore. You climb the heap and lift the cheese cover, and Tomorrow steps on to your finger. It weighs nothing at all, and it is warm, and it might be anything.")
    return "climb"


def stage_climb(g):
    g.say("You carry the bird back over the river and up the long stair, through the hanging snow, to the top of the tower. Mistress Quill puts in the four screws, and hands you the screwdriver for the last turn. All that is needed now is a push on the pendulum.")
    if g.you["candour"]:
        return "draughts"
    return "morning"


def stage_draughts(g):
    g.say("“It has waited this long,” you say, and you go downstairs and drink the cocoa, which is still hot. She beats you at draughts three times. Then you push the pendulum together; and the snow falls, and the cat lands, and over your heads a small voice sings in Friday.")
    g.say("At seven the coach is standing in the square. The Mayor is showing the Auditor the ducks.")
    if g.you["ticket"]:
        g.offer(0, "Hand up your ticket")
    if not g.you["ticket"]:
        g.offer(1, "Ask her whether she has seen your ticket")
    g.offer(2, "Tell her that you would rather stay")
    v_choice = yield "palace.gb:181"
    if v_choice == 0:
        return "coach"
    elif v_choice == 1:
        return "fare"
    else:
        return "partners"


def stage_fare(g):
    g.say("She turns pink. Then she marches up to the driver and buys you another, inside, facing the horses, and tells him that his near wheel wants greasing.")
    return "coach"


def stage_coach(g):
    g.say("She has brought a parcel, in paper that has gone quite soft. It is a toolbox, with your initials on it and a bag of peppermints in the top tray.")
    g.say("“Mind how you go,” she says. “And the other thing. What I said.”")
    g.say("You wave until the tower is out of sight. You will be the finest clockmaker of your age, and every winter you will come home for the holidays and lose at draughts. But that is all to come. For now there is a white road, and the sun getting up, and a whole day that nobody has used.")
    g.say("It is tomorrow, and you are on your way.")
    g.end("coach", g.turn)


def stage_partners(g):
    g.say("“Not on my account,” she says sharply. You say no: on account of there being a country under the sundial that no college has ever heard of, and only one person who can teach you about it.")
    g.say("By spring there are two names over the door. You take on Mr Pell to light the stairs. The shop shuts at four on Thursdays, whoever is waiting, and anyone who looks through the window can see two people with their heads bent over a board, having all the time in the world.")
    g.say("You have found where you belong.")
    g.end("partners", g.turn)


def stage_keeper(g):
    g.say("Mistress Quill carries Tomorrow home, and you hear it singing, far overhead, as you try on the hat.")
    g.say("It is good work. You clean up lost afternoons and send them back to people who need them. Whenever somebody finds that the train has been held, or that there are ten more minutes before the alarm, that is you. And every Thursday at midnight a small, upright person comes down the stairs with a draughts board, and the clock, very discreetly, strikes thirteen.")
    g.say("You are the Keeper of Lost Time.")
    g.end("keeper", g.turn)


def stage_morning(g):
    g.say("You push. The snow falls, the cat lands, and a small voice sings in Friday. Nobody in Nether Tolling will ever know that you saved it.")
    g.say("At seven Mistress Quill walks you to the coach, and tells the driver his business. She seems about to say something. “Mind how you go,” she says. You are ten miles down the road when you find the peppermints in your pocket; and you look at them for a long time, and then get out a pencil and begin a letter.")
    g.say("You have brought back Tomorrow, though something was left unsaid.")
    g.end("morning", g.turn)


def stage_thursday(g):
    g.say("After all, what was so special about Friday? Nobody will be audited, or lose their job, or miss a note. Nobody will go away on a coach. You and Mistress Quill find a draughts board in one of the heaps, with most of the pieces, and she says that there is something she must tell you, after this game. Or perhaps the next.")
    g.say("It is Thursday. It is always going to be Thursday.")
    g.end("thursday", 0)


def stage_run_down(g):
    g.say("You run down, as a watch does: a little slower, a little slower, and then between one step and the next you find that there is no particular hurry. It does not hurt. You have one foot in the air and a rather determined expression, and you will have them until somebody else comes to put things right.")
    g.say("Perhaps that somebody is you, starting again from the beginning.")
    g.end("stopped", 0)


def about_0(g):
    g.say("Before the clock strikes", "title")
    g.say("You are apprentice to Mistress Quill, who keeps the Great Clock of Nether Tolling. She took you in seven years ago, and has since taught you everything she knows and praised you twice.")
    g.say("It is an unusual clock. Others tell the time; this one tells it \x01what to do\x02. Every midnight a small golden bird called Tomorrow comes out and sings, and the next day begins. People in other towns believe that this happens by itself.")
    g.say("Tonight is your last night. In the morning the coach will take you to the city, to study at the College of Horology. You have packed everything but your ticket, which you cannot find.")


def about_1(g):
    g.say("A word of advice", "title")
    g.say("There is a mystery in this book, and you will be asked for the answer. All the clues are there to be found, though perhaps not on one journey. Notice small things. Be kind when you can afford it. Do not sit down in anything that looks too comfortable.")
    g.say("Keep an eye on your Stamina: if it ever falls to 0, the rules say where to turn, and you will not like it.")
    g.say("Four of the endings are happy, and you may decide for yourself which is the happiest.")


RULES = Rules(
    title="The Thirteenth Hour",
    author="The gbdsl project",
    identity="",
    edition="2999bfb131ff",
    seats=1,
    players=lambda g: 1,
    teams=lambda g: [1],
    turn=":turn",
    settings=[
        Setting("skill", "player", "number", 0, -9007199254740991, 9007199254740991, (), "Skill"),
        Setting("stamina", "player", "number", 0, -9007199254740991, 9007199254740991, (), "Stamina"),
        Setting("luck", "player", "number", 0, -9007199254740991, 9007199254740991, (), "Luck"),
        Setting("gold", "player", "number", 0, -9007199254740991, 9007199254740991, (), "Gold"),
        Setting("minutes", "player", "number", 0, -9007199254740991, 9007199254740991, (), "spare minutes"),
        Setting("buns", "player", "number", 0, -9007199254740991, 9007199254740991, (), "currant buns"),
        Setting("lantern", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "lantern"),
        Setting("umbrella", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "umbrella"),
        Setting("banana", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "banana"),
        Setting("oil", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "oil can"),
        Setting("fork", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "tuning fork"),
        Setting("stitch", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "stitch in time"),
        Setting("ticket", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "coach ticket"),
        Setting("ledger", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "ledger"),
        Setting("wick", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "wick"),
        Setting("thimble", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "thimble"),
        Setting("candour", "player", "truth", 0, -9007199254740991, 9007199254740991, (), "candour"),
    ],
    values=[],
    value_labels=[],
    stats={
        ":turn": Stat(True, "player", 1, 1, ""),
        "skill": Stat(False, "number", -9007199254740991, 9007199254740991, "Skill"),
        "stamina": Stat(False, "number", 0, 9007199254740991, "Stamina"),
        "stamina:full": Stat(False, "number", -9007199254740991, 9007199254740991, "Stamina"),
        "luck": Stat(False, "number", 0, 12, "Luck"),
        "gold": Stat(False, "number", 0, 20, "Gold"),
        "minutes": Stat(False, "number", 0, 9007199254740991, "spare minutes"),
        "buns": Stat(False, "number", 0, 9007199254740991, "currant buns"),
        "lantern": Stat(False, "truth", 0, 1, "lantern"),
        "umbrella": Stat(False, "truth", 0, 1, "umbrella"),
        "banana": Stat(False, "truth", 0, 1, "banana"),
        "oil": Stat(False, "truth", 0, 1, "oil can"),
        "fork": Stat(False, "truth", 0, 1, "tuning fork"),
        "stitch": Stat(False, "truth", 0, 1, "stitch in time"),
        "ticket": Stat(False, "truth", 0, 1, "coach ticket"),
        "ledger": Stat(False, "truth", 0, 1, "ledger"),
        "wick": Stat(False, "truth", 0, 1, "wick"),
        "thimble": Stat(False, "truth", 0, 1, "thimble"),
        "candour": Stat(False, "truth", 0, 1, "candour"),
        "watchdog:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Watchdog"),
        "watchdog:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Watchdog"),
        "beetle:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Deathwatch Beetle"),
        "beetle:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Deathwatch Beetle"),
        "mean_time:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Mean Time"),
        "mean_time:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Mean Time"),
        "flies:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Time Flies"),
        "flies:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Time Flies"),
        "grandfather:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Grandfather"),
        "grandfather:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Grandfather"),
        "second:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Split Second"),
        "second:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Split Second"),
        "duke:skill": Stat(True, "number", -9007199254740991, 9007199254740991, "the Duke of Later"),
        "duke:stamina": Stat(True, "number", -9007199254740991, 9007199254740991, "the Duke of Later"),
        "once:stage square:686485330644:1": Stat(False, "truth", 0, 1, "Call on the Mayor"),
        "once:stage square:6e6a48ffcf64:1": Stat(False, "truth", 0, 1, "Call on Madame Trill"),
        "once:stage square:db7297c98177:1": Stat(False, "truth", 0, 1, "Look for Mr Pell"),
        "once:stage square:408da01a600d:1": Stat(False, "truth", 0, 1, "Try the shop"),
    },
    sheet=[
        SheetRow("skill", "Skill", "stat", "number", False, None, None, None, None, "", ""),
        SheetRow("stamina", "Stamina", "bar", "number", False, "stamina:full", None, rule_stamina_low, rule_stamina_high, "", ""),
        SheetRow("luck", "Luck", "stat", "number", False, None, None, None, None, "", ""),
        SheetRow("gold", "Gold", "stat", "number", False, None, None, None, None, "", ""),
        SheetRow("minutes", "Spare minutes", "item", "number", False, None, None, None, None, "", ""),
        SheetRow("buns", "Currant buns", "item", "number", False, None, None, None, None, "", ""),
        SheetRow("lantern", "lantern", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("umbrella", "umbrella", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("banana", "banana", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("oil", "oil can", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("fork", "tuning fork", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("stitch", "stitch in time", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("ticket", "coach ticket", "item", "truth", False, None, None, None, None, "", ""),
        SheetRow("ledger", "ledger", "codeword", "truth", False, None, None, None, None, "", ""),
        SheetRow("wick", "wick", "codeword", "truth", False, None, None, None, None, "", ""),
        SheetRow("thimble", "thimble", "codeword", "truth", False, None, None, None, None, "", ""),
        SheetRow("candour", "candour", "codeword", "truth", False, None, None, None, None, "", ""),
    ],
    moves={
    },
    set_up=set_up,
    start="thirteen",
    stages={
        "thirteen": Stage(stage_thirteen, "72c038028724", "tower.gb:3"),
        "cage": Stage(stage_cage, "d11d6a3a34b7", "tower.gb:20"),
        "screws": Stage(stage_screws, "29f36f685e79", "tower.gb:28"),
        "clock_face": Stage(stage_clock_face, "b96a09c5b05d", "tower.gb:39"),
        "minute_hand": Stage(stage_minute_hand, "40de4990c51e", "tower.gb:51"),
        "slip": Stage(stage_slip, "45e765aa58a1", "tower.gb:57"),
        "workshop": Stage(stage_workshop, "399fd4eeaa93", "tower.gb:63"),
        "letters": Stage(stage_letters, "a8349ed61028", "tower.gb:75"),
        "cupboard": Stage(stage_cupboard, "1555f4eca24f", "tower.gb:92"),
        "front_door": Stage(stage_front_door, "bf1ad27b5191", "tower.gb:102"),
        "good_dog": Stage(stage_good_dog, "d5ab822aa70d", "tower.gb:116"),
        "bad_dog": Stage(stage_bad_dog, "944c9c9bdd07", "tower.gb:122"),
        "first_steps": Stage(stage_first_steps, "659173534d2f", "tower.gb:128"),
        "square": Stage(stage_square, "7465bfcf7d58", "town.gb:3"),
        "town_hall": Stage(stage_town_hall, "97072e308439", "town.gb:18"),
        "mayor_wakes": Stage(stage_mayor_wakes, "dd6f0a0bb881", "town.gb:29"),
        "mayor_blusters": Stage(stage_mayor_blusters, "659173534d2f", "town.gb:38"),
        "mayor_confesses": Stage(stage_mayor_confesses, "96ec52d6e2cb", "town.gb:46"),
        "accounts": Stage(stage_accounts, "a33d6a3ddbfe", "town.gb:56"),
        "beetle_nest": Stage(stage_beetle_nest, "e268f3c571fe", "town.gb:64"),
        "opera": Stage(stage_opera, "9205d23b146e", "town.gb:74"),
        "drainpipe": Stage(stage_drainpipe, "85bf92cd737c", "town.gb:85"),
        "dressing_room": Stage(stage_dressing_room, "9136e0854700", "town.gb:93"),
        "trill_wakes": Stage(stage_trill_wakes, "f99642c8b60e", "town.gb:104"),
        "high_c": Stage(stage_high_c, "951bbdc490fb", "town.gb:112"),
        "trill_saw": Stage(stage_trill_saw, "f52ac6b0615f", "town.gb:121"),
        "suitcase": Stage(stage_suitcase, "4609a152216f", "town.gb:131"),
        "wick_lane": Stage(stage_wick_lane, "e7d5723b5685", "town.gb:140"),
        "nick_caught": Stage(stage_nick_caught, "a45645344434", "town.gb:152"),
        "nick_gone": Stage(stage_nick_gone, "6d2c213fbb8e", "town.gb:160"),
        "nick_asks": Stage(stage_nick_asks, "48845d378092", "town.gb:166"),
        "nick_talks": Stage(stage_nick_talks, "59650c316b3e", "town.gb:173"),
        "pell": Stage(stage_pell, "873dfc131c14", "town.gb:182"),
        "pell_wakes": Stage(stage_pell_wakes, "3cb7d330a6a2", "town.gb:192"),
        "pell_lantern": Stage(stage_pell_lantern, "7f69ab2106ce", "town.gb:205"),
        "shop": Stage(stage_shop, "d086eff6afa5", "town.gb:214"),
        "counter": Stage(stage_counter, "335217973ac6", "town.gb:222"),
        "shop_door": Stage(stage_shop_door, "659173534d2f", "town.gb:247"),
        "sundial": Stage(stage_sundial, "64cd7771fcb4", "door.gb:4"),
        "dials": Stage(stage_dials, "0e52c52fe276", "door.gb:13"),
        "wrong_number": Stage(stage_wrong_number, "4e2001f67d41", "door.gb:41"),
        "42": Stage(stage_42, "64cd7771fcb4", "door.gb:48"),
        "55": Stage(stage_55, "64cd7771fcb4", "door.gb:53"),
        "43": Stage(stage_43, "98cbd9464541", "door.gb:58"),
        "well": Stage(stage_well, "09305f5ae9df", "door.gb:66"),
        "stairs": Stage(stage_stairs, "8897c25d83a7", "door.gb:73"),
        "stairs_lit": Stage(stage_stairs_lit, "961ea4b19ad6", "door.gb:80"),
        "stairs_fall": Stage(stage_stairs_fall, "e0ba2841d712", "door.gb:89"),
        "landing": Stage(stage_landing, "bbbcc219a36d", "underclock.gb:3"),
        "small_hours": Stage(stage_small_hours, "a13abf5fcbaf", "underclock.gb:13"),
        "four_coat": Stage(stage_four_coat, "d5da0d19c70c", "underclock.gb:29"),
        "four_saved": Stage(stage_four_saved, "180b3f165334", "underclock.gb:36"),
        "river": Stage(stage_river, "2f9849fe2b5d", "underclock.gb:47"),
        "toll_paid": Stage(stage_toll_paid, "e1963d6d75a7", "underclock.gb:60"),
        "official": Stage(stage_official, "616f27fb28b0", "underclock.gb:67"),
        "bridge_fight": Stage(stage_bridge_fight, "567f06477ade", "underclock.gb:74"),
        "bridge_won": Stage(stage_bridge_won, "7aee9f3967b5", "underclock.gb:79"),
        "swim": Stage(stage_swim, "a716f97f1fc4", "underclock.gb:85"),
        "far_bank": Stage(stage_far_bank, "4ea7076d08c7", "underclock.gb:94"),
        "sands": Stage(stage_sands, "a17e2915bc06", "underclock.gb:105"),
        "sands_dry": Stage(stage_sands_dry, "0656a78ca4eb", "underclock.gb:112"),
        "oasis": Stage(stage_oasis, "f2959524613b", "underclock.gb:120"),
        "flies_fed": Stage(stage_flies_fed, "0f81c5c7a829", "underclock.gb:131"),
        "no_fun": Stage(stage_no_fun, "4bed7ea5fd4e", "underclock.gb:137"),
        "flies_fight": Stage(stage_flies_fight, "39dafec98a76", "underclock.gb:144"),
        "wood": Stage(stage_wood, "8917309b569a", "underclock.gb:152"),
        "long_story": Stage(stage_long_story, "ae984c1ba633", "underclock.gb:163"),
        "story_end": Stage(stage_story_end, "026abeed699a", "underclock.gb:173"),
        "grandfather_oiled": Stage(stage_grandfather_oiled, "939ddf80f608", "underclock.gb:183"),
        "grandfather_fight": Stage(stage_grandfather_fight, "c59cd313a369", "underclock.gb:190"),
        "lost_property": Stage(stage_lost_property, "17cf08245b1a", "underclock.gb:199"),
        "own_property": Stage(stage_own_property, "a829a253a334", "underclock.gb:211"),
        "lost_strength": Stage(stage_lost_strength, "7a88f5976645", "underclock.gb:220"),
        "bird_form": Stage(stage_bird_form, "3aa66d64457d", "underclock.gb:226"),
        "waiting_room": Stage(stage_waiting_room, "371e7764ff6c", "underclock.gb:234"),
        "armchair": Stage(stage_armchair, "a019485423a2", "underclock.gb:244"),
        "waiting": Stage(stage_waiting, "185c9f269900", "underclock.gb:257"),
        "quill": Stage(stage_quill, "bf2659525041", "underclock.gb:262"),
        "great_door": Stage(stage_great_door, "311ea493168a", "palace.gb:3"),
        "outnumbered": Stage(stage_outnumbered, "33e8fadc5848", "palace.gb:16"),
        "quarrel": Stage(stage_quarrel, "aa10a6fad7f3", "palace.gb:21"),
        "seconds_out": Stage(stage_seconds_out, "33e8fadc5848", "palace.gb:27"),
        "duel": Stage(stage_duel, "e4ae021a6eab", "palace.gb:32"),
        "throne": Stage(stage_throne, "f95c25cd9d57", "palace.gb:39"),
        "not_mayor": Stage(stage_not_mayor, "5b26158d70eb", "palace.gb:55"),
        "not_trill": Stage(stage_not_trill, "5b26158d70eb", "palace.gb:60"),
        "not_pell": Stage(stage_not_pell, "5b26158d70eb", "palace.gb:65"),
        "not_duke": Stage(stage_not_duke, "5b26158d70eb", "palace.gb:70"),
        "wrong_name": Stage(stage_wrong_name, "95f55c8f3c78", "palace.gb:75"),
        "truth": Stage(stage_truth, "495b3a498421", "palace.gb:86"),
        "forgiven": Stage(stage_forgiven, "3f1504ce8259", "palace.gb:97"),
        "scolded": Stage(stage_scolded, "36138008423d", "palace.gb:106"),
        "duke_refuses": Stage(stage_duke_refuses, "d2054498daae", "palace.gb:113"),
        "one_thing": Stage(stage_one_thing, "e9863e628385", "palace.gb:125"),
        "overnight": Stage(stage_overnight, "e9863e628385", "palace.gb:133"),
        "offer": Stage(stage_offer, "3d9ccf2ee0b2", "palace.gb:141"),
        "alarm": Stage(stage_alarm, "a418505cf8b0", "palace.gb:148"),
        "duke_fight": Stage(stage_duke_fight, "0be20d12f452", "palace.gb:156"),
        "duke_beaten": Stage(stage_duke_beaten, "fbb1da711367", "palace.gb:162"),
        "climb": Stage(stage_climb, "66e4843cbd1c", "palace.gb:168"),
        "draughts": Stage(stage_draughts, "e7692d4cc6c2", "palace.gb:175"),
        "fare": Stage(stage_fare, "894031cee1cb", "palace.gb:186"),
        "coach": Stage(stage_coach, "25e7e2914659", "palace.gb:191"),
        "partners": Stage(stage_partners, "65023aaf8cc2", "palace.gb:202"),
        "keeper": Stage(stage_keeper, "466f63ab00d0", "palace.gb:211"),
        "morning": Stage(stage_morning, "bcb9485acd09", "palace.gb:220"),
        "thursday": Stage(stage_thursday, "149e09ffe02e", "palace.gb:230"),
        "run_down": Stage(stage_run_down, "35953ccdcf6b", "thirteenth_hour.gb:73"),
    },
    depth=5,
    about=[about_0, about_1],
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
