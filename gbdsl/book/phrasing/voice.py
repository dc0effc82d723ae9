"""Where in the book a piece of wording stands, and whom it speaks to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from gbdsl.book.edition import Edition
from gbdsl.book.grammar import Grammar
from gbdsl.book.survey import Routine
from gbdsl.book.words import Words
from gbdsl.check.model import Model
from gbdsl.syntax import nodes


@dataclass(frozen=True, slots=True)
class Person:
    """A player or a monster, as the subject and as the object of a verb."""

    subject: str
    object: str
    is_you: bool = False
    # Named by a whole phrase, which cannot take a possessive ending.
    is_described: bool = False


@dataclass(frozen=True, slots=True)
class Voice:
    edition: Edition
    # Words a condition. An expression may hold one, as a condition holds expressions.
    claim: Callable[[nodes.Expr, "Voice"], str]
    # Of the section that is being worded.
    anchor: str = ""
    routine: Routine | None = None
    # Whom `you` and `foe` stand for, where the rule speaks of them in the third person.
    you: Person | None = None
    foe: Person | None = None
    # What the story calls the player whose turn it is, and their foe, where that is known.
    actor: str = ""
    rival: str = ""
    # An expression that the reader has just been told to roll: now "the result".
    rolled: nodes.Expr | None = None
    # The phrase for that.
    result: str = "result"
    # Whether an option is called by its name, where rules otherwise give its value.
    names_options: bool = False
    depth: int = 0
    in_a_row: bool = False
    # The phrase for a `reroll` here.
    reroll: str = "reroll"
    # In a rule that is printed in place: each parameter's argument, with the caller's voice.
    given: dict[str, tuple[nodes.Expr, "Voice"]] = field(default_factory=dict)
    # Words that stand for a picked name, such as "that item".
    called: dict[str, str] = field(default_factory=dict)
    # The section's blocks that lie too deep to print in place.
    parts: list[tuple[nodes.Block, "Voice"]] = field(default_factory=list)
    # The monsters that the section names, and whether it has shown each one's line yet.
    monsters: dict[str, bool] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.edition.model

    @property
    def words(self) -> Words:
        return self.edition.words

    @property
    def grammar(self) -> Grammar:
        return self.edition.grammar

    def resolved(self, expr: nodes.Expr) -> tuple[nodes.Expr, "Voice"]:
        """The argument that a parameter stands for here; anything else as it is."""
        if isinstance(expr, nodes.Name) and expr.key in self.given:
            argument, caller = self.given[expr.key]
            return caller.resolved(argument)
        return expr, self

    def in_place(self, call: nodes.Do) -> "Voice":
        """For the text of a rule that is printed where it is called."""
        placing = self.edition.placing
        given = placing.given(placing.rule_of(call), call.arguments)
        return replace(self, given={name.key: (value, self) for name, value in given}, called={})

    def calling(self, name: str, phrase: str) -> "Voice":
        return replace(self, called=self.called | {name: phrase})

    def explain(self, topic: str) -> None:
        """Have "How to play" give the general rule for something used here."""
        self.edition.topics.add(topic)

    def about(self, person: Person, key: str, /, **values: object) -> str:
        """A phrase whose verb agrees with `person`."""
        if person.is_you:
            return self.words(f"{key}_you", **values)
        return self.words(key, who=person.subject, **values)

    def owned(self, person: Person, thing: str) -> str:
        words, who = self.words, person.subject
        if whose := self.grammar.genitive(who):
            return words("owned_genitive", who=who, whose=whose, thing=thing)
        if person.is_described:
            return words("owned_by", who=who, thing=thing)
        if who[:1].isupper() and not words.starts_with_any("articles", who):
            return words("owned_by_name", who=who, thing=thing)
        return self.about(person, "owned", thing=thing)
