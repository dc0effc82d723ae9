"""The state of a game, and all that compiled stages and rules can do to it."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, NoReturn

from gbdsl.dice.die import Die, parse_die
from gbdsl.runtime.choices import Choice, Question
from gbdsl.runtime.generator import SplitMix64, chance_die
from gbdsl.runtime.lines import Said, unmarked
from gbdsl.runtime.rules import PlayError, Rules
from gbdsl.runtime.values import LARGEST, STEP_LIMIT, Settings, ValueKind, write_value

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
