"""The catalogue of all generated wording: English, then a language, then the author's own."""

import re
import tomllib
from functools import cache
from pathlib import Path

from gbdsl.diagnostics import Diagnostic, GameError, Line, Span, error
from gbdsl.diagnostics.phrases import closest, listed
from gbdsl.wording.former import RETIRED, SUCCESSORS

FOLDER = Path(__file__).parent
# In a text of the library, the words that agree with a number may follow its colon.
PLACEHOLDER = re.compile(r"\{([^{}:]*:?)(?:(?<=:)[^{}]*)?\}")

# The part in which each key is a text of the standard library, in English.
LIBRARY = "library"

Catalogue = dict[str, dict[str, str]]


def languages() -> list[str]:
    return sorted({path.parent.name for path in FOLDER.glob("*/*.toml")})


def base_language(tag: str) -> str:
    """`de` for `de-AT`."""
    return tag.lower().replace("_", "-").partition("-")[0]


def phrases(part: str, language: str = "en", own: Catalogue | None = None) -> dict[str, str]:
    known = base_language(language) if base_language(language) in languages() else "en"
    mine = (own or {}).get(part, {})
    if part == "book":
        mine = {new: mine[old] for new, old in SUCCESSORS.items() if old in mine} | mine
    return {**_shipped("en", part), **_shipped(known, part), **mine}


@cache
def _shipped(language: str, part: str) -> dict[str, str]:
    path = FOLDER / language / f"{part}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def read_own(text: str, file: str) -> Catalogue:
    """Read an author's wording file. Raises GameError."""
    lines = [Line(file, number, each) for number, each in enumerate(text.splitlines(), 1)]

    def fault(key: str, message: str, hint: str) -> Diagnostic:
        start = re.compile(rf"\s*\[?\"?{re.escape(key)}\"?\s*[=\]]")
        line = next((each for each in lines if start.match(each.text)), Line(file, 1, ""))
        return error("bad-wording", Span(line, 0, len(line.text)), message, hint)

    try:
        own = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as problem:
        line = re.search(r"at line (\d+)", str(problem))
        span = Span.of_file(file, int(line[1]) if line else 1)
        hint = 'Write `[book]` on a line, and under it lines such as `key = "words"`.'
        raise GameError(
            error("bad-wording", span, f"I cannot read this: {problem}.", hint)
        ) from None

    parts = sorted([LIBRARY, *(path.stem for path in FOLDER.glob("en/*.toml"))])
    faults = []
    for part, table in own.items():
        if part not in parts or not isinstance(table, dict):
            hint = f"Put each phrase under {listed([f'`[{each}]`' for each in parts], 'or')}."
            faults.append(fault(part, f"The wording has no part `{part}`.", hint))
            continue
        english = {key: key for key in table} if part == LIBRARY else _shipped("en", part)
        for key, phrase in table.items():
            if part == "book" and key in RETIRED:
                continue
            if problem_with := _problem(english, key, phrase):
                faults.append(fault(key, *problem_with))
    if faults:
        raise GameError(*faults)
    return own


def _problem(english: dict[str, str], key: str, phrase: object) -> tuple[str, str] | None:
    if key not in english:
        near = closest(key, english)
        hint = f"Did you mean `{near}`?" if near else "Check it against the English wording."
        return f"There is no phrase `{key}`.", hint
    if not isinstance(phrase, str) or re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", phrase):
        return f"`{key}` must be plain text in quotes.", f'In English it is "{english[key]}".'

    allowed = set(PLACEHOLDER.findall(english[key]))
    rest = PLACEHOLDER.sub(lambda found: "" if found[1] in allowed else found[0], phrase)
    if "{" in rest or "}" in rest:
        return (
            f"`{key}` has a brace that cannot be filled in.",
            f'In English it is "{english[key]}".',
        )
    return None
