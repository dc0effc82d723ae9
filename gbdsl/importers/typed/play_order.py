"""Put a section's prose, tables and ways on into the order in which they are played."""

from dataclasses import dataclass, field

from gbdsl.importers.book import (
    Branch,
    Choose,
    Contest,
    Ending,
    Place,
    Prose,
    Remark,
    Roll,
    Step,
    leaves,
    targets,
)
from gbdsl.importers.text import has_words, plain, shortened
from gbdsl.importers.typed import wordings
from gbdsl.importers.typed.links import Way, as_sentence, capitalised
from gbdsl.importers.typed.sentences import Sentence

LONGEST_CAPTION = 100


@dataclass
class Table:
    step: Roll | Choose
    place: Place
    # The words above it name a case, such as "Knight:" or "If you ride, roll a d6".
    is_a_case: bool = False


@dataclass
class Parts:
    """What has been read of a section or a row. The ways on wait here for its end."""

    steps: list[Step] = field(default_factory=list)
    ways: list[Way] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    remarks: list[Step] = field(default_factory=list)
    # The rolls that have been asked for and have no table yet.
    rolls: list[tuple[wordings.Dice, Sentence]] = field(default_factory=list)
    # An ending or a reroll. It is outright if it reads "THE END", and not "the fight is over".
    ending: Step | None = None
    is_outright: bool = False

    def unsay(self, text: str) -> bool:
        """Take back the last words of prose, if these are they."""
        last = self.steps[-1] if self.steps else None
        if not (text and isinstance(last, Prose) and last.paragraphs[-1].endswith(text)):
            return False
        last.paragraphs[-1] = last.paragraphs[-1].removesuffix(text).rstrip()
        if not last.paragraphs[-1]:
            last.paragraphs.pop()
        if not last.paragraphs:
            self.steps.pop()
        return True

    def closed(self) -> list[Step]:
        ways = self._distinct_ways()
        last = self._contest(ways) or self._table_of(ways)
        steps = self._with_cases()
        remarks = list(self.remarks)
        for _, asked in self.rolls:
            message = f"this roll has no table that I can read: {shortened(asked.text)}"
            remarks.append(Remark(asked.place, "untranslated", message))
        at = 1 if steps and isinstance(steps[0], Prose) else 0
        steps[at:at] = remarks

        steps = _with_prose_in_reach(steps)
        if last:
            return steps + last
        if not ways:
            return steps + ([self.ending] if self.ending and not leaves(steps) else [])
        if leaves(steps):
            return _instead_of_table(steps, ways)
        restarts = any(wordings.AGAIN.search(way.label) for way in ways)
        if self.ending and (self.is_outright or restarts):
            name = "The end" if isinstance(self.ending, Ending) else "Roll again"
            ways.append(Way("", [self.ending], ways[-1].place, fallback=name))
        if len(ways) == 1 and not ways[0].optional:
            return _followed_by(steps, as_sentence(ways[0].label)) + ways[0].steps
        return steps + _menu(ways)

    def _distinct_ways(self) -> list[Way]:
        distinct = {(way.label, tuple(targets(way.steps))): way for way in self.ways}
        return list(distinct.values())

    def _contest(self, ways: list[Way]) -> list[Step]:
        """Both players roll, and a tie leads one way and a win the other."""
        opposed = [roll for roll in self.rolls if wordings.EVERYONE.search(roll[1].text)]
        ties = [way for way in ways if wordings.TIE.search(way.label)]
        if not opposed or len(ways) != 2 or len(ties) != 1:
            return []
        dice, asked = opposed[-1]
        self.rolls.remove(opposed[-1])
        won = ways[ways[0] is ties[0]]
        outcomes = [Branch("winner", won.steps), Branch("tie", ties[0].steps)]
        kept = "; ".join(way.label for way in ways if way.label)
        message = f"read as a contest of {dice} between two players, with no modifiers"
        return [Remark(asked.place, "guess", message, kept), Contest(str(dice), outcomes)]

    def _table_of(self, ways: list[Way]) -> list[Step]:
        """As in "Turn to 5 if you roll 1-3", where the results come last."""
        outcomes = [wordings.OUTCOME.fullmatch(way.label.rstrip(".") + ",") for way in ways]
        if len(ways) < 2 or not self.rolls or wordings.CHANGED_ROLL.search(self.rolls[-1][1].text):
            return []
        dice = self.rolls[-1][0]
        rows = [
            Branch(", ".join(map(str, wordings.results_of(found["results"], dice))), way.steps)
            for found, way in zip(outcomes, ways, strict=True)
            if found
        ]
        if len(rows) < len(ways):
            return []
        asked = self.rolls.pop()[1].text
        if not has_words(wordings.ROLL.sub("", asked)):
            self.unsay(asked)
        return [Roll(str(dice), rows)]

    def _with_cases(self) -> list[Step]:
        """Of several tables, only one is rolled if each is for a case or none can be passed."""
        tables = self.tables
        if len(tables) < 2 or not (
            all(each.is_a_case for each in tables[1:])
            or all(leaves([each.step]) for each in tables[:-1])
        ):
            return list(self.steps)

        places = {id(step): index for index, step in enumerate(self.steps)}
        edges = [0, *(places[id(each.step)] + 1 for each in tables)]
        before: list[Step] = []
        options = []
        for number, (start, end) in enumerate(zip(edges, edges[1:], strict=False), 1):
            *above, table = self.steps[start:end]
            caption = _take_caption(above) or f"Table {number}"
            if number == 1:
                before, above = above, []
            options.append(Branch(caption, [*above, table]))
        remark = Remark(tables[0].place, "guess", "the player picks one of these tables")
        return [*before, remark, Choose(options), *self.steps[edges[-1] :]]


def _with_prose_in_reach(steps: list[Step]) -> list[Step]:
    """A reader sees the words below a table, though every row leaves; so they go above it."""
    at = next((index for index, step in enumerate(steps) if leaves([step])), len(steps))
    below = steps[at + 1 :]
    if not all(isinstance(step, Prose | Remark) for step in below):
        return steps
    return steps[:at] + below + steps[at : at + 1]


def _take_caption(steps: list[Step]) -> str:
    prose = next((step for step in reversed(steps) if isinstance(step, Prose)), None)
    if prose is None or len(prose.paragraphs[-1]) > LONGEST_CAPTION:
        return ""
    caption = prose.paragraphs.pop()
    if not prose.paragraphs:
        steps.remove(prose)
    return plain(caption).rstrip(":")


def _followed_by(steps: list[Step], text: str) -> list[Step]:
    if text and steps and isinstance(steps[-1], Prose):
        steps[-1].paragraphs[-1] += f" {text}"
    elif text:
        steps.append(Prose([capitalised(text)]))
    return steps


def _instead_of_table(steps: list[Step], ways: list[Way]) -> list[Step]:
    """Every row leaves, so the other ways on can only be taken in place of the roll."""
    at = next(index for index, step in enumerate(steps) if leaves([step]))
    table = steps[at]
    # "Go to Stage 3 or 4" may only sum up the rows.
    summed_up = set(targets([table]))
    ways = [way for way in ways if way.label or not summed_up.issuperset(targets(way.steps))]
    if not ways:
        return steps
    label = f"Roll {table.dice}" if isinstance(table, Roll) else "Go on"
    remark = Remark(ways[0].place, "guess", "this way on is offered in place of the table")
    menu = _menu([*ways, Way(label, [table], ways[0].place)])
    return [*steps[:at], *steps[at + 1 :], remark, *menu]


def _menu(ways: list[Way]) -> list[Step]:
    remarks: list[Step] = [
        Remark(way.place, "untranslated", f"offered to every player: {shortened(way.label)}")
        for way in ways
        if wordings.TESTED.search(way.label) or (way.label and not targets(way.steps))
    ]
    options = [Branch(capitalised(way.label) or way.fallback, way.steps) for way in ways]
    return [*remarks, Choose(options)]
