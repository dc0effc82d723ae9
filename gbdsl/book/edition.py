"""What all parts of one book share while it is being worded."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from gbdsl.book.document import Block
from gbdsl.book.grammar import Grammar
from gbdsl.book.pictures import Pictures
from gbdsl.book.placing import Placing
from gbdsl.book.survey import Survey
from gbdsl.book.words import Words
from gbdsl.check.answers import Key, keys_to_riddles
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, Span, warning
from gbdsl.syntax import declarations as decl


@dataclass
class Edition:
    model: Model
    survey: Survey
    placing: Placing
    words: Words
    numbers: dict[str, str]
    gamebook: bool
    pictures: Pictures
    # Each stage's title as it is printed, if it is.
    titles: dict[str, str] = field(default_factory=dict)

    # Gathered as the rules are worded, so that the front of the book tells only what is needed.
    topics: set[str] = field(default_factory=set)
    # By section number: the marks by which a right guess can be told from a wrong one.
    guess_marks: dict[str, list[str]] = field(default_factory=dict)
    # By section number: what follows on a riddle's answer that leads to no stage of that number.
    answers: dict[str, list[Block]] = field(default_factory=dict)
    # The most dice of each number of sides that are rolled at once.
    dice: dict[int, int] = field(default_factory=dict)
    # The stats, values and groups that printed rules name, and the author's own sentences,
    # which may name others.
    named: set[str] = field(default_factory=set)
    sentences: list[str] = field(default_factory=list)
    # The values by bands that a rule gives case by case, in place of their names.
    spelled_out: set[str] = field(default_factory=set)
    # The properties of items that a reader must look up.
    properties: set[str] = field(default_factory=set)
    # For each option, the anchors of the sections that give its value.
    option_uses: dict[str, list[str]] = field(default_factory=dict)
    # A link to each section that is not a stage, by its anchor.
    places: dict[str, str] = field(default_factory=dict)
    warnings: list[Diagnostic] = field(default_factory=list)
    # By `id`: the label of each option that can be picked only once, and its section's anchor.
    once: dict[int, tuple[str, str]] = field(default_factory=dict)
    # The monsters whose line stands in some section.
    shown_monsters: set[str] = field(default_factory=set)
    # The `id` of each rule that is printed as a price list where it is used.
    price_lists: set[int] = field(default_factory=set)
    # By `id`: the rules that printed text links to.
    linked: dict[int, decl.Rule] = field(default_factory=dict)
    # The titled rules that end a game or a section, though no printed rule sends the reader there.
    unprompted: list[decl.Rule] = field(default_factory=list)

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.words)

    @cached_property
    def riddles(self) -> dict[int, Key]:
        numbers = self.numbers.items()
        holders = {int(number): key for key, number in numbers if number.isdecimal()}
        return keys_to_riddles(self.model, holders)

    @cached_property
    def stages_by_anchor(self) -> dict[str, str]:
        return {self.stage_anchor(key): key for key in self.numbers}

    def is_named(self, declaration: decl.Named) -> bool:
        """Whether a printed rule or one of the author's own sentences speaks of it."""
        label = self.model.label(declaration).casefold()
        return declaration.name.key in self.named or any(
            label in sentence.casefold() for sentence in self.sentences
        )

    def warn(self, code: str, span: Span, message: str, hint: str) -> None:
        """Only of what the author can mend: not of a base game or the library."""
        source = self.model.source
        if span.file not in source.borrowed and span.file not in source.inherited:
            self.warnings.append(warning(code, span, message, hint))

    def need_dice(self, sides: int, count: int = 1) -> None:
        self.dice[sides] = max(count, self.dice.get(sides, 0))

    def stage_anchor(self, key: str) -> str:
        return anchor("section", self.numbers[key])


def anchor(kind: str, key: str) -> str:
    """Safe as an id in every format, and different for different keys."""
    return f"{kind}-" + re.sub(r"[^a-z0-9_]", lambda found: f"-{ord(found[0]):x}-", key)


def anchor_of(declaration: decl.Named) -> str:
    if isinstance(declaration, decl.Value):
        return "terms"
    if isinstance(declaration, decl.ValueBy):
        return anchor("value", declaration.key.key)
    if isinstance(declaration, decl.Rule):
        return anchor(declaration.word, declaration.name.key)
    is_rule = isinstance(declaration, decl.Deck | decl.Anytime)
    return anchor("rule" if is_rule else "value", declaration.name.key)
