"""The game as programs see it."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import ClassVar, NamedTuple, TypeVar

from gbdsl.runtime.choices import Choice, Question, grouped
from gbdsl.runtime.commands import (
    MENTION,
    find_answer,
    find_bar,
    find_choice,
    find_seat,
    how_to_answer,
    read_command,
    refusal,
    roll_typed,
    shown_to,
    tidy_typed,
)
from gbdsl.runtime.generator import MASK
from gbdsl.runtime.lines import Line, as_text
from gbdsl.runtime.loading import SaveReader
from gbdsl.runtime.opening import Opening, first_stage, open_play, tidy_names, written_settings
from gbdsl.runtime.play import Dice, Play
from gbdsl.runtime.rules import PlayError, Rules
from gbdsl.runtime.saves import LEVELS, SAVE_VERSION, read_save, write_save
from gbdsl.runtime.sequels import handed_on, is_of_prequel
from gbdsl.runtime.sheet import SheetLine, Value, as_value, read_row, read_sheet
from gbdsl.runtime.values import SettingError, Settings, fold, suggestion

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
