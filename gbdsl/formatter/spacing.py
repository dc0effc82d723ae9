"""Write the tokens of one line in their plain spelling, with regular spaces."""

import re
from itertools import pairwise

from gbdsl.syntax.tokens import PLAIN_TEXT, Token

TIGHT_BEFORE = frozenset([",", ":", ";", ")", ".", "..", "%"])
TIGHT_AFTER = frozenset(["(", ".", "..", "!", "@"])
OWN_WORDS = ("NAME", "LABEL")
DICE = ("DICE", "DICE_OF")
ENDS_A_VALUE = frozenset([")", "%", "you", "foe", "true", "false", "visit", "section"])


def spelled(tokens: list[Token]) -> list[str]:
    """Each token's text, with the space that goes before it."""
    keys = _row_keys(tokens)
    words = [_spelling(token) for token in tokens]
    if [token.type for token in tokens[1:3]] == ["NAME", "LABEL"]:
        # In `change Stage gate:` the grammar takes the kind for a name.
        words[1] = tokens[1].key

    for at, (left, right) in enumerate(pairwise(tokens), 1):
        signs_a_value = at not in keys and _is_sign(left) and not _ends_a_value(tokens[at - 2])
        joins_a_range = at in keys and (
            left.key == "-" or (_is_sign(right) and left.kind == "number")
        )
        if not (signs_a_value or joins_a_range or _tight(left, right)):
            words[at] = f" {words[at]}"
    return words


def _spelling(token: Token) -> str:
    if token.type in OWN_WORDS:
        return token.text
    if token.kind == "prose":
        return ">" + re.sub(r"^(?=\S)", " ", token.text[1:])
    if token.kind == "text":
        plain = f'"{token.text[1:-1]}"'
        return plain if PLAIN_TEXT.fullmatch(plain) else token.text
    if token.kind == "word" and token.type in DICE and token.key[0] == "d":
        # It may be a name after all.
        return token.text
    if token.type == "DICE":
        return "".join(token.key.split()).replace(",", ", ").replace("df", "dF")
    return token.key


def _tight(left: Token, right: Token) -> bool:
    if right.key == "%" and left.key == "d":
        # A stat named `d` must not turn into percentile dice.
        return False
    return (
        right.key in TIGHT_BEFORE
        or left.key in TIGHT_AFTER
        or (right.key == "(" and left.type in ("NAME", "DICE_OF", "FULL"))
        or (left.key == ")" and right.type in DICE)
    )


def _is_sign(token: Token) -> bool:
    return token.key in ("+", "-")


def _ends_a_value(token: Token) -> bool:
    return (
        token.type in OWN_WORDS
        or token.type in ("NUMBER", "DICE", "SEAT")
        or token.key in ENDS_A_VALUE
    )


def _row_keys(tokens: list[Token]) -> range:
    """Where the results of a row stand, since `1-2` there is no subtraction."""
    first = 0
    if tokens[0].type != "NAME" and tokens[0].key in ("add", "override", "remove", "columns"):
        first = 2 if tokens[0].key == "columns" else 1

    last = first
    while last < len(tokens) and (
        tokens[last].type in ("NAME", "NUMBER")
        or tokens[last].key in ("-", "+", "..", ",", "or", "more", "less")
    ):
        last += 1
    return range(first, last)
