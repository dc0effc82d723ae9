"""Counts the words of a game's texts."""

import re
from typing import assert_never

from gbdsl.analysis.ir.plan import Plan
from gbdsl.program import core

# Chinese and Japanese put no spaces between words, and count each character as one.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]*[^\W{UNSPACED}][^\s{UNSPACED}]*")


class Texts:
    """The different texts of a plan. A rule that is lowered twice says the same things twice."""

    def __init__(self, plan: Plan) -> None:
        found: dict[tuple[str, int], int] = {}
        # For each of `plan.texts`, which of these it is.
        self.numbers: list[int] = []
        for say in plan.texts:
            fixed = "".join(piece for piece in say.text if isinstance(piece, str))
            words = 0 if say.kind == "picture" else round(words_in(say.text))
            self.numbers.append(found.setdefault((fixed, words), len(found)))
        self.words = [words for _, words in found]


def words_in(text: core.Text) -> float:
    """Where play picks one of several wordings, their mean."""
    fixed, varying = "", 0.0
    for piece in text:
        match piece:
            case str():
                fixed += piece
            case core.Show():
                fixed += "x"
            case core.TextIf(_, then, otherwise):
                varying += (words_in(then) + words_in(otherwise)) / 2
            case core.OneOf(texts):
                varying += sum(map(words_in, texts)) / len(texts)
            case _:
                assert_never(piece)
    return len(WORD.findall(fixed)) + varying
