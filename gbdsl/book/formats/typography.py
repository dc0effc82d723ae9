"""Set typed quotes, dashes and dots as a printer would, in the manner of the book's language."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from gbdsl.book import marks
from gbdsl.book.document import Book

# The opening and closing mark for a typed ", and then for a typed '.
QUOTES = {
    ("“", "”", "‘", "’"): "en ko nl pt tr zh",
    ("„", "“", "‚", "‘"): "de bg cs et is lt sk sl",
    ("„", "”", "‚", "’"): "hr hu pl ro sr",
    ("«\u00a0", "\u00a0»", "“", "”"): "fr",
    ("«", "»", "“", "”"): "ca el es it pt-pt",
    ("«", "»", "„", "“"): "be ru uk",
    ("«", "»", "‹", "›"): "ar fa de-ch",
    ("«", "»", "‘", "’"): "nb nn no",
    ("»", "«", "›", "‹"): "da",
    ("”", "”", "’", "’"): "fi he sv",
    ("「", "」", "『", "』"): "ja zh-hant zh-hk zh-tw",
}
QUOTES_BY_LANGUAGE = {tag: signs for signs, tags in QUOTES.items() for tag in tags.split()}
# These part a sentence with the long dash, and the others with the short one.
LONG_DASH = {"be", "es", "ja", "ru", "uk", "zh"}

# Every other field of the document holds lines of text, or parts that do.
NOT_TEXT = {"anchor", "data", "language", "media_type", "name", "number", "shape", "span", "style"}

# An anchor is matched only to be passed over. Longer runs of a sign are drawings or code.
TYPED = re.compile(
    "\x05[^\x06]*\x06"
    r'|(?<!")"(?!")|(?<!\')\'(?!\')|(?<!\.)\.\.\.(?!\.)|(?<![-<!])---?(?![->])|(?<=\S )-(?= \S)'
)
ELISION = re.compile(r"'(?:tis|twas|twill|em|ere|til|cause|n|[0-9]0s)\b", re.IGNORECASE)
OPENERS = "([{—–-/“‘„‚«\"'"


def typeset(book: Book) -> Book:
    done: Book = Typography(book.language).of(book)
    return done


class Typography:
    def __init__(self, language: str) -> None:
        subtags = language.lower().replace("_", "-").split("-")
        tags = ["-".join(subtags[:2]), subtags[0], "en"]
        self.quotes = next(QUOTES_BY_LANGUAGE[tag] for tag in tags if tag in QUOTES_BY_LANGUAGE)
        self.code = subtags[0]

    def of(self, part: Any) -> Any:
        """Any part of the document, with all its lines set."""
        if isinstance(part, str):
            return self.line(part)
        if isinstance(part, list):
            return [self.of(each) for each in part]
        if is_dataclass(part) and not isinstance(part, type):
            names = (field.name for field in fields(part) if field.name not in NOT_TEXT)
            return replace(part, **{name: self.of(getattr(part, name)) for name in names})
        return part

    def line(self, line: str) -> str:
        opened: set[str] = set()

        def set_sign(found: re.Match[str]) -> str:
            sign = found[0]
            if sign.startswith(marks.LINK_ON):
                return sign
            if sign == "...":
                return "…"
            if ELISION.match(line, found.start()):
                return "’"

            before = marks.plain(line[: found.start()][-200:])[-1:]
            after = marks.plain(line[found.end() :][:200])[:1]
            if sign.startswith("-"):
                return self._dash(sign, before, after)
            closes_later = sign in re.sub(r"(?<=\w)'(?=\w)", "", line[found.end() :])
            return self._quote(sign, before, after, opened, closes_later)

        return TYPED.sub(set_sign, line)

    def _dash(self, sign: str, before: str, after: str) -> str:
        if sign == "---":
            return "—"
        if before.isdigit() and after.isdigit():
            return "–"
        closed_up = self.code == "en" and not before.isspace()
        return "—" if closed_up or self.code in LONG_DASH else "–"

    def _quote(
        self, sign: str, before: str, after: str, opened: set[str], closes_later: bool
    ) -> str:
        opening, closing = self.quotes[:2] if sign == '"' else self.quotes[2:]
        space_before = not before.strip()
        if space_before and not after.strip():
            return sign
        if sign == "'" and before.isalnum() and after.isalnum() and _has_case(before + after):
            return "’"

        if sign in opened and not space_before:
            opened.remove(sign)
            return closing
        # Scripts that have no spaces tell an opening mark only by the one that closes it.
        may_open = space_before or before in OPENERS or (closes_later and not _has_case(before))
        # A speech may run on into the next paragraph, but a lone ' stands for lost letters.
        if may_open and after.strip() and not before.isdigit() and (sign == '"' or closes_later):
            opened.add(sign)
            return opening

        if before.isdigit():
            # Feet or inches.
            return sign
        return closing if sign == '"' else "’"


def _has_case(letters: str) -> bool:
    return letters.upper() != letters.lower()
