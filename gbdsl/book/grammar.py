"""Bends the author's own words to fit a sentence, as far as the catalogue's word lists allow.

Each method gives None where it cannot be sure, and the book then uses a plainer phrase.
"""

import re
from functools import cached_property

from gbdsl.book import marks
from gbdsl.book.words import Words

INNER_STOP = re.compile(r"[.!?:;…]")
# An article and a noun's ending, and what they become: "der-er:des-ers".
GENITIVE = re.compile(r"(\w+)-(\w*):(\w+)-(\w*)")
# The lists of words that cannot be names.
LOWER_CASE = ("verbs", "small_words", "articles")
SIDES = ("foe_words", "ally_words")


class Grammar:
    def __init__(self, words: Words) -> None:
        self.words = words

    def number(self, count: int) -> str:
        """A small count in words."""
        spelled = self.words("number_words").split()
        return spelled[count - 1] if 1 <= count <= len(spelled) else str(count)

    def singular(self, name: str) -> str | None:
        """ "Flasks of oil" gives "flask of oil"."""
        noun, rest = self._noun(name)
        suffix = self.words("plural_suffix")
        is_regular = suffix and not noun.endswith(tuple(self.words.word_list("irregular_plurals")))
        if is_regular and self.words.is_plural(name) and noun.endswith(suffix):
            return noun.removesuffix(suffix) + rest
        return None

    def several(self, name: str) -> str:
        """ "Jab card" gives "Jab cards", but "Gold" stays as it is."""
        noun = self._noun(name)[0].rpartition(" ")[2].casefold()
        return (noun in self.words.word_list("counted_nouns") and self._plural(name)) or name

    def _plural(self, name: str) -> str | None:
        noun, rest = self._noun(name)
        suffix = self.words("plural_suffix")
        is_regular = suffix and not noun.endswith(
            tuple(self.words.word_list("irregular_singulars"))
        )
        return noun + suffix + rest if is_regular and noun[-1:].isalpha() else None

    def _noun(self, name: str) -> tuple[str, str]:
        """The name up to its first preposition, and the rest."""
        parts = name.split(" ")
        for position, part in enumerate(parts):
            if position and self.words.has_any("prepositions", part):
                noun = " ".join(parts[:position])
                return noun, name[len(noun) :]
        return name, ""

    def one(self, noun: str) -> str:
        """ "A coin", "an arrow", and "one hourglass" where the sound is in doubt."""
        start = marks.plain(noun).casefold()
        if start.partition(" ")[0] in self.words.word_list("articles"):
            return noun
        if not start[:1].isalpha() or start.startswith(
            tuple(self.words.word_list("doubtful_sounds"))
        ):
            return self.words("one_thing", item=noun)
        is_vowel = start.startswith(tuple(self.words.word_list("vowels")))
        return self.words("an_thing" if is_vowel else "a_thing", item=noun)

    def counted(self, order: str, count: int | None) -> str | None:
        """ "Make a roll" gives "make two rolls", or with no count, "make rolls"."""
        verb, article, name = (*order.split(" ", 2), "", "")[:3]
        if (
            article not in self.words.word_list("indefinite_articles")
            or self.words("comma") in name
        ):
            return None
        things = name if count == 1 else self._plural(name)
        if things is None or len(self._noun(name)[0].split()) > 2:
            return None
        return " ".join([verb, things] if count is None else [verb, self.number(count), things])

    def without_object(self, order: str, thing: str) -> str:
        """ "Make a roll against the wolf" gives "make a roll"."""
        rest, _, last = order.removesuffix(f" {thing}").rpartition(" ")
        is_object = order.endswith(f" {thing}") and self.words.has_any("prepositions", last)
        return rest if is_object else order

    def with_fighter(self, order: str, role: str, who: str) -> str | None:
        """ "Hold off a foe" gives "hold off the Wolf", if his `role` is a word for a foe too."""
        words = self.words
        side = next((key for key in SIDES if role.casefold() in words.word_list(key)), None)
        if side is None:
            return None
        parts = order.split(" ")
        if parts[-1].casefold() in words.word_list(side):
            # The article may have an adjective after it.
            for length in (2, 3):
                if len(parts) > length and words.has_any("indefinite_articles", parts[-length]):
                    return " ".join([*parts[:-length], who])
        elif side == "foe_words" and words.has_any("fight_words", order):
            is_taken = words("against", order="", who="").strip() in parts
            return None if is_taken else words("against", order=order, who=who)
        return None

    def genitive(self, name: str) -> str | None:
        """ "Der Gegner" gives "des Gegners". Only of an article and one noun."""
        article, _, noun = name.partition(" ")
        for before, ending, after, new_ending in GENITIVE.findall(self.words("genitives")):
            if article.casefold() == before and noun.isalpha() and noun.endswith(ending):
                return f"{after} {noun.removesuffix(ending)}{new_ending}"
        return None

    def starts_with_verb(self, text: str) -> bool:
        return self.words.starts_with_any("verbs", text)

    def in_sentence(self, text: str) -> str:
        """Without the capital that it has only for standing first."""
        is_common = any(self.words.starts_with_any(key, text) for key in LOWER_CASE)
        return marks.lowered(text) if is_common else text

    def as_clause(self, sentence: str) -> str | None:
        """A short sentence, ready to be a part of another."""
        clause = sentence.removesuffix(".")
        if clause == sentence or INNER_STOP.search(marks.plain(clause)):
            return None
        lowered = self.in_sentence(clause)
        return lowered if lowered != clause else None

    def as_statement(self, clause: str) -> str:
        """From the word order that follows "if": "du Glück hast" gives "du hast Glück"."""
        subject, *rest = clause.split(" ")
        if rest and subject in self.words.word_list("verb_last_after"):
            return " ".join([subject, rest[-1], *rest[:-1]])
        return self.words("outcome_is", outcome=clause)

    def as_wish(self, label: str) -> str | None:
        """An option's label, if it can follow "you may" or "if you wish to"."""
        plain = marks.plain(label)
        if not plain or INNER_STOP.search(plain):
            return None
        if endings := tuple(self.words.word_list("infinitive_endings")):
            *others, last = plain.split()
            if not last.endswith(endings) or (others and not last.islower()):
                return None
            return self.in_sentence(label) if others else marks.lowered(label)
        return marks.lowered(label) if self.starts_with_verb(plain) else None

    def as_order(self, title: str) -> str | None:
        """ "Drawing a card" gives "draw a card", and "A round" gives "resolve a round"."""
        first, space, rest = title.partition(" ")
        if rest and first.casefold() in self.words.word_list("indefinite_articles"):
            return self.words("resolve", thing=marks.lowered(title))
        verb = self._gerunds.get(first.casefold())
        return verb and verb + space + rest

    @cached_property
    def _gerunds(self) -> dict[str, str]:
        ending = self.words("gerund_ending")
        verbs = sorted(self.words.word_list("verbs")) if ending else []
        doubled = {verb + verb[-1] + ending: verb for verb in verbs}
        shortened = {verb[:-1] + ending: verb for verb in verbs if verb.endswith("e")}
        return doubled | shortened | {verb + ending: verb for verb in verbs}
