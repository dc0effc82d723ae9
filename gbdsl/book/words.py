"""The book's catalogue of phrases, and how they are filled in and joined."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from gbdsl.book import marks

PLACEHOLDER = re.compile(r"\{(\w+)\}")
STRONG = re.compile(r"\*\*(\S(?:.*?\S)?)\*\*")
EM = re.compile(r"\*([^\s*](?:[^*]*[^\s*])?)\*")
WORD = re.compile(r"\w+")
CONTROL = re.compile("[\x00-\x1f]")


class Words:
    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._pieces = {key: PLACEHOLDER.split(_marked(text)) for key, text in phrases.items()}
        self._lists: dict[str, frozenset[str]] = {}

    def __call__(self, key: str, /, **values: object) -> str:
        """The phrase, filled in. What is filled in is never read as a phrase itself."""
        pieces = self._pieces[key].copy()
        for position in range(1, len(pieces), 2):
            name = pieces[position]
            pieces[position] = str(values.get(name, f"{{{name}}}"))
        return "".join(pieces)

    def listed(self, key: str, items: Sequence[str]) -> str:
        """Commas between the items, and the phrase `key` between the last two."""
        if len(items) < 2:
            return "".join(items)
        return self(key, first=self("comma").join(items[:-1]), last=items[-1])

    def chained(self, key: str, items: Sequence[str]) -> str:
        """The phrase `key` between each two items."""
        return self(key, first="", last="").join(items)

    def before(self, key: str, text: str, /, **values: object) -> str:
        """A phrase that leads into `text`. It has a twin for when that is an instruction."""
        is_order = self.starts_with_any("verbs", text)
        return self(f"{key}_order" if is_order else key, text=text, **values)

    def conditional(self, head: str, text: str) -> str:
        is_clause = self.has_any("clause_words", marks.plain(head))
        return self.before("conditional" if is_clause else "adverbial", text, head=head)

    def filling(self, key: str, text: str) -> str | None:
        """What was put into a phrase with one placeholder, if the text is that phrase."""
        found = list(self.fillings(key, text).values())
        return found[0] if len(found) == 1 else None

    def fillings(self, key: str, text: str) -> dict[str, str]:
        """What was put into each placeholder, if the text is that phrase."""
        pieces = self._pieces[key]
        found = re.fullmatch("(.*?)".join(map(re.escape, pieces[::2])), text, re.DOTALL)
        return dict(zip(pieces[1::2], found.groups(), strict=True)) if found else {}

    def sentence(self, clause: str) -> str:
        return marks.capitalised(self("sentence", text=clause))

    def lead(self, clause: str) -> str:
        return marks.capitalised(self("lead", text=clause))

    def word_list(self, key: str) -> frozenset[str]:
        if key not in self._lists:
            self._lists[key] = frozenset(self(key).casefold().split())
        return self._lists[key]

    def starts_with_any(self, key: str, text: str) -> bool:
        first = WORD.match(marks.plain(text))
        return first is not None and first[0].casefold() in self.word_list(key)

    def has_any(self, key: str, text: str) -> bool:
        """Whether the text has one of the words that `key` lists."""
        return not self.word_list(key).isdisjoint(WORD.findall(text.casefold()))

    def is_plural(self, name: str) -> bool:
        """Judged by the ending of its noun, as in "Feathers" and "attempts to stand"."""
        parts = marks.plain(name).split()
        head = list(takewhile(lambda part: not self.has_any("prepositions", part), parts))
        plural, singular = (tuple(self(f"{key}_endings").split()) for key in ("plural", "singular"))
        return bool(head) and head[-1].endswith(plural) and not head[-1].endswith(singular)

    def definite(self, name: str) -> str:
        """With "the" in front, unless the author has given the name an article."""
        first, _, rest = marks.plain(name).partition(" ")
        has_article = rest and first.casefold() in self.word_list("articles")
        return name if has_article else self("the", name=name)


def _marked(phrase: str) -> str:
    phrase = STRONG.sub(lambda found: marks.strong(found[1]), CONTROL.sub(" ", phrase))
    return EM.sub(lambda found: marks.em(found[1]), phrase)
