"""Make steps of the sentences and rows of one section, or of one row."""

import re
from dataclasses import dataclass, field

from gbdsl.importers.book import (
    Branch,
    Choose,
    Ending,
    Jump,
    NoteKind,
    Place,
    Prose,
    Remark,
    Roll,
    Statement,
    Step,
    leaves,
)
from gbdsl.importers.text import plain, shortened
from gbdsl.importers.typed import wordings
from gbdsl.importers.typed.links import (
    THE_END,
    Way,
    as_sentence,
    capitalised,
    labelled_links,
    spelt_out,
    trimmed,
)
from gbdsl.importers.typed.play_order import Parts, Table
from gbdsl.importers.typed.rows import rows_from, shared_close
from gbdsl.importers.typed.sentences import Piece, Row, Sentence
from gbdsl.importers.typed.wordings import Dice

USUAL_DICE = (2, 3, 4, 6, 8, 10, 12, 20, 100)
SMALL_WORDS = frozenset(
    ["a", "an", "the", "you", "your", "is", "are", "and", "it", "of", "to", "win", "lose"]
)


@dataclass(frozen=True)
class Surroundings:
    """What a section needs to know of the book around it."""

    # "Stage 5" or "Section 5", and the words for an ending here.
    noun: str
    name: str
    titles: dict[str, str]
    following: str | None
    is_rulebook: bool
    # The roll that a section such as 2 asks for, if this is 2-A.
    dice: Dice | None = None
    # Rows that say "You win", which in a fight may mean only this round.
    maybe_endings: list[tuple[list[Step], Step]] = field(default_factory=list)


@dataclass(kw_only=True)
class SectionReader(Parts):
    """Reads the pieces in order."""

    surroundings: Surroundings
    in_row: bool = False
    sentences: list[str] = field(default_factory=list)
    # The last sentence of prose, while it could still be the label of the next link.
    spare: str = ""
    new_paragraph: bool = True

    def read(self, pieces: list[Piece]) -> "SectionReader":
        index = 0
        while index < len(pieces):
            piece = pieces[index]
            index += 1
            if isinstance(piece, Remark):
                self.steps.append(piece)
            elif isinstance(piece, Sentence):
                self.sentence(piece)
            else:
                rows, index = rows_from(pieces, index - 1)
                shared = shared_close(rows) if index == len(pieces) else []
                self.table(rows, has_sequel=index < len(pieces) or bool(shared))
                self.read(shared)
        return self

    def note(self, place: Place, kind: NoteKind, message: str) -> None:
        self.steps.append(Remark(place, kind, message))

    def say(self, text: str) -> None:
        self.spare = text
        last = self.steps[-1] if self.steps else None
        if not text:
            return
        if not isinstance(last, Prose):
            self.steps.append(Prose([text]))
        elif self.new_paragraph:
            last.paragraphs.append(text)
        else:
            last.paragraphs[-1] += f" {text}"
        self.new_paragraph = False

    # Sentences

    def sentence(self, sentence: Sentence) -> None:
        text, place = sentence.text, sentence.place
        self.new_paragraph |= sentence.starts_paragraph
        self.sentences.append(text)
        if wordings.is_plain(text):
            self.say(text)
            return
        text = spelt_out(text, self.in_row, self.surroundings.following)
        links = labelled_links(text)
        words_left = " ".join(label for label, _ in links) if links else text
        is_unread = wordings.VAGUE_LINK.search(text) or wordings.MENTION.search(words_left)
        if is_unread or wordings.CHANGE.search(text):
            self.flag(sentence)

        if roll := wordings.ROLL.search(text):
            words = links[0][0] if links else text
            if links and wordings.CONDITIONAL.search(text):
                if roll.end() <= len(words):
                    self.rolls.append((wordings.dice_of(roll), sentence))
            else:
                self.rolls.append(
                    (
                        wordings.dice_of(roll),
                        Sentence(as_sentence(words) if links else words, place),
                    )
                )
                self.say(as_sentence(words) if links else words)
                links = [("", keys) for _, keys in links[:1]] + links[1:]
                self.spare = ""
                if not links:
                    return
        if links:
            self.links(links, text, place)
        elif not (self.in_row and self.reroll(text)):
            self.prose(text, place)

    def flag(self, sentence: Sentence) -> None:
        message = f"only the reader can follow this: {shortened(sentence.text).rstrip(';,')}"
        self.remarks.append(Remark(sentence.place, "untranslated", message))

    def links(self, links: list[tuple[str, list[str]]], text: str, place: Place) -> None:
        optional = bool(wordings.CONDITIONAL.search(text) or wordings.OPTIONAL.search(text))
        gone_back_to = set(wordings.keys_gone_back_to(text))
        for label, keys in links:
            is_optional = optional and bool(label)
            if not label and _offers(self.spare) and self.unsay(self.spare):
                label, is_optional = self.spare, True
            elif not label and self.ways and self.unsay(self.spare):
                label = self.spare
            self.spare = ""
            if len(keys) > 1:
                self.say(as_sentence(label))
                label = self.spare = ""
            for key in keys:
                if key == THE_END:
                    ending = Ending(self.surroundings.name, place)
                    self.ways.append(Way(label, [ending], place, True, "The end"))
                    continue
                name = f"{self.surroundings.noun} {key.upper()}"
                if title := self.surroundings.titles.get(key):
                    name += f": {title}"
                elif len(keys) == 1 and key in gone_back_to:
                    name = "Go back"
                self.ways.append(Way(label, [Jump(key)], place, is_optional, name))

    def reroll(self, text: str) -> bool:
        free = wordings.FREE_PICK.search(text)
        found = free or wordings.REROLL.search(text)
        if found is None:
            return False
        before, after = text[: found.start()], text[found.end() :]
        picks = free is not None or found["pick"] is not None
        # "Your opponent must reroll" and "reroll once" are rules of their own.
        if re.search(r"(?i)\b(?:a|to|must|may|can|opponent|foe|them|one|free)\s*$", before):
            return False
        if not re.fullmatch(r"(?i)\W*(?:(?:the )?(?:die|dice|d[0-9]+))?\W*", after):
            if not picks:
                return False
            before = text
        self.say(as_sentence(trimmed(before)))
        self.ending = Statement("reroll or pick" if picks else "reroll")
        self.is_outright = True
        return True

    def prose(self, text: str, place: Place) -> None:
        mark = wordings.END_MARK.search(text)
        if not mark and not wordings.END_WORDS.search(plain(text)):
            if self.in_row and wordings.REROLL.search(text):
                self.flag(Sentence(text, place))
            self.say(text)
            return

        if mark:
            text = f"{trimmed(text[: mark.start()])} {trimmed(text[mark.end() :])}".strip()
        outcome = wordings.outcome_of(self.last_words())
        ending = Ending(self.ending_words(text), place, outcome)
        if not text and wordings.CONDITIONAL.match(self.spare) and self.unsay(self.spare):
            text = self.spare
        if wordings.CONDITIONAL.search(text):
            self.ways.append(Way(text, [ending], place, optional=True))
        else:
            self.say(text)
            self.ending = ending
            self.is_outright |= bool(mark)

    def last_words(self) -> str:
        return plain(" ".join(self.sentences[-3:]))

    def ending_words(self, text: str) -> str:
        if not self.in_row:
            return self.surroundings.name
        first = wordings.END_MARK.sub("", plain(self.sentences[0] or text))
        words = [word for word in re.findall(r"[\w'’]+", first) if word.lower() not in SMALL_WORDS]
        return " ".join(words[:3]) or self.surroundings.name

    # Tables

    def table(self, rows: list[Row], has_sequel: bool) -> None:
        place = rows[0].place
        caption = self.spare
        dice, asked = self.dice_for(rows)
        bodies = [
            SectionReader(surroundings=self.surroundings, in_row=dice is not None).read(row.pieces)
            for row in rows
        ]
        has_ways = any(body.ways or body.is_outright for body in bodies)
        if dice is None:
            if rows[0].indent is not None and (has_ways or wordings.PICK.search(caption)):
                self.menu(rows, bodies, caption)
            else:
                self.not_a_table(rows)
            return

        is_a_case = bool(caption) and (asked is None or bool(wordings.CONDITIONAL.match(caption)))
        or_pick = asked is not None and bool(wordings.OR_PICK.search(asked.text))
        if caption.startswith("|") and self.unsay(caption):
            self.remarks.append(Remark(place, "notice", "the table's column heads", caption))
        if asked is not None:
            self.drop_instruction(asked)
        branches = []
        missing = set(dice.results)
        for row, body in zip(rows, bodies, strict=True):
            results = wordings.results_of(row.results, dice)
            missing = {n for n in missing if not any(each.holds(n) for each in results)}
            steps = body.row_steps()
            if steps and isinstance(steps[0], Prose) and row.indent is None:
                steps[0].paragraphs[0] = capitalised(steps[0].paragraphs[0].rstrip(" ;,"))
            branches.append(Branch(", ".join(map(str, results)) or "else", steps))
        # "If you roll a 6, you slip." says that other results do nothing.
        is_exception = has_sequel or self.ways or not leaves([Roll("", branches)])
        if missing and rows[0].indent is None and rows[-1].results and is_exception:
            branches.append(Branch("else", []))

        roll = Roll(str(dice), branches, or_pick)
        self.tables.append(Table(roll, place, is_a_case))
        self.steps.append(roll)
        self.spare = ""

    def row_steps(self) -> list[Step]:
        is_open = not (self.ending or self.ways or self.tables)
        if self.in_row and self.rolls and is_open and wordings.AGAIN.search(self.rolls[-1][1].text):
            self.rolls.pop()
            self.ending, self.is_outright = Statement("reroll"), True
        steps = self.closed()
        is_doubtful = (
            self.surroundings.is_rulebook and wordings.outcome_of(self.last_words()) != "end"
        )
        if is_doubtful and not self.is_outright and steps and steps[-1] is self.ending:
            self.surroundings.maybe_endings.append((steps, steps.pop()))
        return steps

    def dice_for(self, rows: list[Row]) -> tuple[Dice | None, Sentence | None]:
        """The dice that these rows answer, and the sentence that asks for them."""
        results = [each for row in rows for each in wordings.results_of(row.results, Dice(1, 6))]
        edges = [edge for each in results for edge in each if edge is not None]
        top = max(edges, default=0)
        if self.rolls:
            fitting = [each for each in self.rolls if each[0].results[-1] == top]
            dice, asked = (fitting or self.rolls)[-1]
            if _is_changed(asked.text) and (top > dice.results[-1] or None in results[-1]):
                return None, None
            self.rolls.remove((dice, asked))
            if dice == Dice(1, 10) and (min(edges, default=1), top) == (0, 9):
                return Dice(1, 10, -1), asked
            return dice, asked

        recent = " ".join(self.sentences[-2:])
        bare = wordings.BARE_DICE.search(recent)
        if bare and (bare["sides"] or "roll" in recent.lower()):
            return wordings.dice_of(bare), None
        earlier = [each.step for each in self.tables if isinstance(each.step, Roll)]
        if len(rows) > 1 and (earlier or self.surroundings.dice) and top in USUAL_DICE:
            named = self.surroundings.dice
            if named is not None and named.results[-1] == top:
                return named, None
            if earlier and earlier[-1].dice == f"d{top}":
                return Dice(1, top), None

        has_ranges = any(not row.results.isdigit() for row in rows)
        says_roll = "roll" in f"{recent} {rows[0].lead}".lower()
        low = min(edges, default=0)
        if len(rows) > 1 and (has_ranges or says_roll) and None not in results[-1]:
            guess = Dice(2, 6) if (low, top) == (2, 12) else Dice(1, top)
            if (low == 1 and top in USUAL_DICE) or guess.many == 2:
                self.note(rows[0].place, "guess", f"no die is named, but the rows fit {guess}")
                return guess, None
        return None, None

    def drop_instruction(self, asked: Sentence) -> None:
        """The table says "Roll a d6" itself. Anything more in that sentence stays."""
        found = wordings.ROLL.search(asked.text)
        if found is None:
            return
        before, after = asked.text[: found.start()], asked.text[found.end() :]
        if wordings.PLAYERS.search(asked.text):
            message = f"rolled once, whoever is to roll: {shortened(asked.text)}"
            self.remarks.append(Remark(asked.place, "untranslated", message))
        elif _is_changed(asked.text):
            self.flag(asked)
        if not trimmed(before) and not trimmed(after) and not found["coin"]:
            self.unsay(asked.text)

    def menu(self, rows: list[Row], bodies: list["SectionReader"], caption: str) -> None:
        options = []
        for row, body in zip(rows, bodies, strict=True):
            steps = body.row_steps()
            label = row.lead
            if steps and isinstance(steps[0], Prose):
                label = " ".join(steps[0].paragraphs)
                del steps[0]
            elif len(steps) == 1 and isinstance(steps[0], Choose) and len(steps[0].options) == 1:
                label, steps = steps[0].options[0].head, steps[0].options[0].steps
            if not row.results.isdigit() and label != row.lead:
                label = f"{row.lead} {label}"
            options.append(Branch(label, steps))
        if not wordings.PICK.search(caption) and any(not row.results.isdigit() for row in rows):
            self.note(rows[0].place, "guess", "I cannot tell the dice, so these rows are a choice")
        self.tables.append(Table(Choose(options), rows[0].place))
        self.steps.append(self.tables[-1].step)

    def not_a_table(self, rows: list[Row]) -> None:
        for row in rows:
            first, *rest = row.pieces or [Sentence("", row.place)]
            if isinstance(first, Sentence):
                text = f"{row.lead} {first.text}".strip()
                self.read([Sentence(text, row.place, row.indent is not None), *rest])
            else:
                self.read([Sentence(row.lead, row.place, row.indent is not None), *row.pieces])


def _offers(text: str) -> bool:
    """Such as "Will you swim?" or "You may swim.", before a bare link."""
    return text.endswith("?") or bool(re.match(r"(?i)(?:if|or|otherwise|you (?:may|can))\b", text))


def _is_changed(text: str) -> bool:
    """As in "Roll two dice and add your SKILL", where the dice alone are not the result."""
    rest = wordings.ROLL.sub("", text)
    return bool(wordings.CHANGED_ROLL.search(rest)) and not re.search(r"(?i)them|together", rest)
