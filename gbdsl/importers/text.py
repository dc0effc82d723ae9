"""An author's text on its way from one notation to another.

In between it is plain text with a few marks. They are control characters, which no source may
hold, so nothing that an author types can be mistaken for one.
"""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

EM = "\x01"
STRONG = "\x02"
# Around a `{value}` that is `.gb` already.
CODE = "\x03"

MARKS = re.compile(f"[{EM}{STRONG}]")
MARKS_OF_TAGS = {"em": EM, "strong": STRONG}
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def from_markdown(text: str) -> str:
    """Emphasis becomes marks; escapes and entities become what they stand for."""
    if not re.search(r"[*_\\&]", text):
        return text
    tokens = _markdown().parseInline(text)[0].children or []
    return "".join(MARKS_OF_TAGS.get(token.tag, token.content) for token in tokens)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "escape", "entity"])


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


def plain(text: str) -> str:
    return MARKS.sub("", text)


def squeezed(text: str) -> str:
    return " ".join(text.split())


def has_words(text: str) -> bool:
    return any(letter.isalnum() for letter in text)


def shortened(text: str, most: int = 60) -> str:
    """For quoting in a note."""
    text = squeezed(plain(text).replace(CODE, ""))
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."


def as_gb(text: str, also: str = "") -> str:
    """The text as `.gb` prose. `also` holds more characters to escape."""
    parts = squeezed(unicodedata.normalize("NFC", text)).split(CODE)
    special = re.compile(f"[\\\\{{*{also}]")
    parts[::2] = [special.sub(r"\\\g<0>", part) for part in parts[::2]]
    text = "".join(parts)
    if MARKS.search(text):
        text = squeezed(_starred(_starred(text, EM, "*"), STRONG, "**"))
    return text


def quoted(text: str) -> str:
    return '"' + as_gb(text, '"') + '"'


def _starred(text: str, mark: str, stars: str) -> str:
    """A mark whose partner was left in another text is dropped."""
    parts = text.replace(mark * 2, "").split(mark)
    for index in range(1, len(parts) - 1, 2):
        if has_words(words := parts[index].strip()):
            parts[index] = parts[index].replace(words, stars + words + stars, 1)
    return "".join(parts)
