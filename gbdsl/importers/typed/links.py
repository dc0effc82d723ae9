"""The ways on that one sentence offers."""

import itertools
import re
from dataclasses import dataclass

from gbdsl.importers.book import Place, Step
from gbdsl.importers.text import has_words, squeezed
from gbdsl.importers.typed import wordings

# Words that only join a link to the rest of its sentence.
JOINERS = r"(?:and|or|then|now|so|please|by|finally|afterwards?|next|you\s+(?:must|should))"
LEADING = re.compile(r"^(?:[\s,;:.)\]/|]|[-–—]\s|(?:or|and|but)\b)+", re.IGNORECASE)
LEADS_WITH_LINK = re.compile(r"\(?(?:if|to|unless|should|for|when)\b", re.IGNORECASE)
ALTERNATIVE = re.compile(
    r"(?:[,;]\s*(?:or|but|and)\b|\s+or$|[,;]\s*(?=otherwise))\s*", re.IGNORECASE
)
SEVERAL_WAYS = re.compile(r"\b(?:(?:or|and|otherwise),? to|end|over)\b", re.IGNORECASE)
# Stands in for "THE END" where that is one of several ways on in a sentence.
THE_END = "999999"
TRAILING = re.compile(rf"(?:[\s,;:(\[|–—-]|\b{JOINERS})+$", re.IGNORECASE)


@dataclass
class Way:
    label: str
    steps: list[Step]
    place: Place
    # It says "if", or "you may": something else can happen.
    optional: bool = False
    # What to call it if it has no words of its own.
    fallback: str = "Continue"


def trimmed(text: str) -> str:
    """What is left of a sentence once an instruction has been taken from its end."""
    text = squeezed(re.sub(r"[(\[]\s*[)\]]", "", text))
    text = text[:-80] + TRAILING.sub("", text[-80:])
    return text if has_words(text) else ""


def as_sentence(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def spelt_out(text: str, in_row: bool, following: str | None) -> str:
    """Put the links that are only implied into the usual words."""
    if in_row and wordings.ONLY_A_NAME.fullmatch(text):
        return f"go to {text}"
    if following and "next" in text.lower():
        text = wordings.NEXT.sub(f"go to {following}", text)
    if wordings.SPELT_KEY.search(text):
        digits = wordings.SPELT_KEY.sub(lambda key: f"{key[1]} {wordings.number_of(key[2])}", text)
        text = digits if wordings.LINK.search(digits) else text
    first = wordings.LINK.search(text) if SEVERAL_WAYS.search(text) else None
    if first is None:
        return text
    if re.search(r"(?i)\b(?:or|if|otherwise)\b", text):
        text = wordings.END_MARK.sub(f" go to {THE_END} ", text)
        first = wordings.LINK.search(text) or first
    return text[: first.end()] + wordings.SECOND_LINK.sub(r"\1 turn ", text[first.end() :])


def labelled_links(text: str) -> list[tuple[str, list[str]]]:
    """Each link's targets, with the words that belong to it."""
    links = list(wordings.LINK.finditer(text))
    if not links:
        return []
    edges = [0, *(edge for link in links for edge in link.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    gaps[1:] = [LEADING.sub("", gap) for gap in gaps[1:]]
    words = [trimmed(gap) for gap in gaps]

    if not words[0] and LEADS_WITH_LINK.match(words[1]):
        # "Turn to 5 if you run, or turn to 6 to hide."
        halves = [[*ALTERNATIVE.split(each, 1), ""] for each in words[1:]]
        labels = [halves[0][0]]
        labels += [f"{above[1]} {own[0]}".strip() for above, own in itertools.pairwise(halves)]
        labels[-1] = labels[-1].removesuffix(halves[-1][0]) + words[-1]
    else:
        labels = words[:-1]
        if words[-1]:
            labels[-1] = f"{labels[-1]} {words[-1]}".strip()
    return [(label, wordings.link_keys(link)) for label, link in zip(labels, links, strict=True)]
