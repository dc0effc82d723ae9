"""How worded statements are folded into sentences, and sentences into paragraphs.

A condition reaches to the end of its paragraph, so only its own "otherwise" may follow it there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from gbdsl.book import marks
from gbdsl.book.document import Block, Indent, Paragraph
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.words import Words
from gbdsl.syntax import nodes

MOST_CLAUSES = 3
SHORT = 60
LONGEST_SENTENCE = 170
LONGEST_RUN_IN = 260
LONGEST_PARAGRAPH = 320


@dataclass(frozen=True, slots=True)
class Clause:
    """Something that can share a sentence with others: "you are now down"."""

    text: str


@dataclass(frozen=True, slots=True)
class Order(Clause):
    """A plain instruction, which "and" can join to another: "add 2 to your Gold"."""


@dataclass(frozen=True, slots=True)
class Cue(Clause):
    """A roll, or a rule to follow, whose outcome the next sentence speaks of."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Finished, so that no clause can be joined to it."""

    text: str
    is_cue: bool = False


@dataclass(frozen=True, slots=True)
class Conditional(Sentence):
    """With an "if", a case or a repetition, which would seem to govern whatever ran on after it."""


@dataclass(frozen=True, slots=True)
class Alternative(Conditional):
    """The other way of the condition before it, under a name: "If you are unlucky, …"."""


@dataclass(frozen=True, slots=True)
class Opening:
    """A clause such as "choose one", with the list or table that it introduces."""

    text: str
    block: Block


Step = Clause | Sentence | Opening | Block
# Words the body of a branch, a loop, a row or an option.
Writer = Callable[[nodes.Block, Voice], list[Step]]


def one_clause(steps: Sequence[Step], words: Words) -> str | None:
    """The steps as one clause, if they are few and simple enough."""
    texts = [step.text for step in steps if isinstance(step, Clause)]
    if len(texts) != len(steps) or len(texts) > MOST_CLAUSES:
        return None
    if len(texts) < 2:
        return texts[0] if texts else words("nothing")
    if sum(map(_length, texts)) > LONGEST_SENTENCE:
        return None
    if _are_plain_orders(steps, words):
        return words.listed("and", texts)
    are_orders = [words.starts_with_any("verbs", text) for text in texts]
    if all(are_orders) and not any(words("comma") in text for text in texts[:-1]):
        return words.listed("and_then", texts)
    clause = texts[0]
    for (was_order, is_order), text in zip(pairwise(are_orders), texts[1:], strict=True):
        key = ("and_then" if was_order else "and_so") if is_order else "and_also"
        clause = words(key, first=clause, last=text)
    return clause


def _are_plain_orders(steps: Sequence[Step], words: Words) -> bool:
    joiners = (words("and", first="", last=""), words("comma"))
    return all(
        isinstance(step, Order) and not any(joiner in step.text for joiner in joiners)
        for step in steps
    )


def run_in(steps: list[Step], words: Words) -> str | None:
    """The steps as one short paragraph, with the story in italics to tell it from the rules."""
    sentences = _sentences(steps, words)
    if any(_must_part(before, after, words) for before, after in pairwise(sentences)):
        return None
    pieces = []
    for step in sentences:
        if isinstance(step, Sentence):
            pieces.append(step.text)
        elif isinstance(step, Paragraph) and step.style == "story":
            pieces.append(marks.em(step.text))
        else:
            return None
    text = " ".join(pieces)
    return text if len(pieces) == 1 or _length(text) <= LONGEST_RUN_IN else None


def under(head: str, steps: list[Step], words: Words) -> list[Step]:
    """Steps that happen only as `head` says: in its sentence, in its paragraph, or indented."""
    clause = one_clause(steps, words)
    if clause is not None:
        return [Conditional(words.sentence(words.conditional(head, clause)))]

    last = steps[-1]
    if isinstance(last, Paragraph) and last.style == "story" and len(steps) > 1:
        clause = one_clause(steps[:-1], words)
        if clause is not None and _length(last.text) <= LONGEST_SENTENCE:
            sentence = words.sentence(words.conditional(head, clause))
            return [Paragraph(f"{sentence} {marks.em(last.text)}")]
    if isinstance(last, Opening):
        clause = one_clause([*steps[:-1], Clause(last.text)], words)
        if clause is not None:
            lead = words.lead(words.conditional(head, clause))
            return [Paragraph(lead, "lead"), last.block]
    return after_colon(head, steps, words)


def instead(head: str, steps: list[Step], words: Words) -> list[Step]:
    """As `under`, for the other way of the condition before."""
    first, *rest = under(head, steps, words)
    return [Alternative(first.text) if isinstance(first, Conditional) else first, *rest]


def maybe(clause: str | None) -> list[Step]:
    return [Cue(clause)] if clause else []


def after_colon(head: str, steps: list[Step], words: Words) -> list[Step]:
    has_conditions = any(isinstance(step, Conditional) for step in steps)
    text = None if has_conditions else run_in(steps, words)
    if text and _length(text) <= LONGEST_RUN_IN:
        return [Paragraph(f"{words.lead(head)} {text}")]
    return [Paragraph(words.lead(head), "lead"), Indent(blocks(steps, words))]


def compact(steps: list[Step], words: Words) -> list[Block]:
    """For a table's cell."""
    text = run_in(steps, words)
    if text:
        return [Paragraph(text)]
    first = steps[0]
    if isinstance(first, Paragraph) and first.style == "story" and _length(first.text) < SHORT * 2:
        steps = [Sentence(marks.em(first.text)), *steps[1:]]
    return blocks(steps, words)


def blocks(steps: list[Step], words: Words) -> list[Block]:
    """Sentences share paragraphs; a roll stays with the sentence that says what it does."""
    found: list[Block] = []
    pending = ""
    before: Step | None = None
    for step in _sentences(steps, words):
        if _must_part(before, step, words):
            found.append(Paragraph(pending))
            pending = ""
        is_cued = isinstance(before, Sentence) and before.is_cue
        may_join = is_cued or _length(pending) < SHORT
        before = step
        if isinstance(step, Sentence) and (may_join or _fits(pending, step, words)):
            pending = f"{pending} {step.text}".lstrip()
            continue

        if pending and may_join and isinstance(step, Paragraph) and step.style in ("lead", "rule"):
            step, pending = Paragraph(f"{pending} {step.text}", step.style), ""
        if pending:
            found.append(Paragraph(pending))
        pending = step.text if isinstance(step, Sentence) else ""
        if not isinstance(step, Sentence):
            found.append(step)
    return [*found, Paragraph(pending)] if pending else found


def _must_part(before: Step | None, after: Step, words: Words) -> bool:
    # A roll leads to a condition of its own, whose "otherwise" would be a second one.
    is_cue = isinstance(after, Sentence) and after.is_cue
    return isinstance(before, Conditional) and (is_cue or not is_otherwise(after, words))


def _length(text: str) -> int:
    return len(marks.plain(text))


def _fits(pending: str, sentence: Sentence, words: Words) -> bool:
    if is_otherwise(sentence, words):
        return _length(pending) <= LONGEST_PARAGRAPH
    return not sentence.is_cue and _length(pending + sentence.text) <= LONGEST_PARAGRAPH


def is_otherwise(step: Step, words: Words) -> bool:
    opening = marks.capitalised(words("otherwise"))
    return isinstance(step, Alternative) or (
        isinstance(step, Sentence | Paragraph) and step.text.startswith(opening)
    )


def _sentences(steps: list[Step], words: Words) -> list[Sentence | Block]:
    found: list[Sentence | Block] = []
    for are_clauses, run in groupby(steps, lambda step: isinstance(step, Clause)):
        group = list(run)
        if are_clauses and _are_plain_orders(group, words) and (text := one_clause(group, words)):
            group = [Clause(text)]
        for step in group:
            if isinstance(step, Clause):
                found.append(Sentence(words.sentence(step.text), is_cue=isinstance(step, Cue)))
            elif isinstance(step, Opening):
                found += [Paragraph(words.lead(step.text), "lead"), step.block]
            else:
                found.append(step)
    return found
