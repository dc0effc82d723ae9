"""Plays a game in the terminal."""

import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from gbdsl.runtime.commands import find_answer, shown_to
from gbdsl.runtime.computer import Adviser, Computer
from gbdsl.runtime.game import Game
from gbdsl.runtime.keyboard import (
    is_typed_by_hand,
    labels_with,
    names_a_choice,
    read_choice,
    read_line,
)
from gbdsl.runtime.lines import Line, unmarked
from gbdsl.runtime.savefiles import fits_game, read_file, usual_file, write_file
from gbdsl.runtime.saves import LEVELS
from gbdsl.runtime.screen import BOLD, DIM, RED, Screen
from gbdsl.runtime.values import SettingError, fold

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
