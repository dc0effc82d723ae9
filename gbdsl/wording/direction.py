"""Which way a text runs."""

import unicodedata
from typing import Literal

Direction = Literal["ltr", "rtl"]

RIGHT_TO_LEFT_LANGUAGES = {"ar", "arc", "ckb", "dv", "fa", "he", "iw", "ks", "nqo", "ps", "sd"}
RIGHT_TO_LEFT_LANGUAGES |= {"syr", "ug", "ur", "yi"}
RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "rohg", "syrc", "thaa"}


def book_direction(language: str, title: str) -> Direction:
    """By the language tag. A book that names no language has English, so there the title tells."""
    code, *subtags = language.lower().replace("_", "-").split("-")
    scripts = [subtag for subtag in subtags if len(subtag) == 4 and subtag.isalpha()]
    if scripts:
        return "rtl" if scripts[0] in RIGHT_TO_LEFT_SCRIPTS else "ltr"
    if code == "en":
        return text_direction(title, "ltr")
    return "rtl" if code in RIGHT_TO_LEFT_LANGUAGES else "ltr"


def text_direction(text: str, otherwise: Direction) -> Direction:
    """That of the first letter, as Unicode decides it for a paragraph."""
    for letter in text:
        kind = unicodedata.bidirectional(letter)
        if kind in ("L", "R", "AL"):
            return "ltr" if kind == "L" else "rtl"
    return otherwise
