"""A Pygments lexer for `.gb` files. It colours broken and half-typed lines too."""

# mypy: allow-untyped-calls

import re
from collections.abc import Iterable

from pygments.lexer import RegexLexer, bygroups, default, include
from pygments.token import (
    Comment,
    Generic,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Text,
    Whitespace,
)

from gbdsl.syntax.keywords import keywords

GAP = r"[^\S\n]+"
# Combining marks belong to their word, and `\w` leaves them out.
LETTER = r"[^\s!-/:-@\[-^`{-~“”„–−→、。！-／：-＠［-＾｀｛-～]"
WORD = rf"{LETTER}+"
END = rf"(?!{LETTER})"
DICE = (
    r"[0-9]*d(?:[0-9]+|%|\[[^\]\n]*\]|(?<=[0-9]d)f|(?=\())"
    r"(?:r[or][0-9]+)?(?:![0-9]+)?(?:[kd][hl]?[0-9]*)?(?:s[0-9]+)?"
)
# Any word is a name if it is being assigned to or compared.
NOT_A_NAME = r"(?![^\S\n]*(?:[-+!]?=|[.<)*/]))"


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the phrases. The longest one wins."""
    ordered = sorted(phrases, key=lambda phrase: (-phrase.count(" "), phrase))
    return f"(?:{'|'.join(phrase.replace(' ', GAP) for phrase in ordered)}){END}"


KEYWORDS = keywords()
# After one of these, the line goes on as if it started anew.
PREFIXES = any_of(["override", "remove", "change", "add", "hidden", "shared"])
BEFORE_A_LABEL = any_of(KEYWORDS.declaring.before_a_label | KEYWORDS.opening.before_a_label)
BEFORE_A_NAME = any_of(KEYWORDS.declaring.before_a_name)
DECLARATIONS = any_of(KEYWORDS.declaring.all)
STATEMENTS = any_of(KEYWORDS.opening.all)
INNER_WORDS = any_of(KEYWORDS.inner.all)
INNER_BEFORE_A_LABEL = any_of(KEYWORDS.inner.before_a_label)
OPERATOR_WORDS = any_of(["and", "or", "not", "in", "has"])
NOT_A_LABEL = rf"(?!{INNER_WORDS}|{OPERATOR_WORDS}|[0-9.]+%)"


class GamebookLexer(RegexLexer):
    name = "Gamebook"
    aliases = ["gb", "gbdsl"]
    filenames = ["*.gb", "*.GB"]
    flags = re.IGNORECASE | re.MULTILINE

    tokens = {
        # Most words are keywords only where a statement starts.
        "root": [
            (r"\s+", Whitespace),
            (r"[>＞]", Punctuation, "prose"),
            (rf"{PREFIXES}{NOT_A_NAME}", Keyword.Declaration),
            (rf"({BEFORE_A_NAME})({GAP})(?!{DICE}{END})({WORD})",
             bygroups(Keyword.Declaration, Whitespace, Name.Variable), "line"),
            (rf"({BEFORE_A_LABEL})({GAP})({WORD})",
             bygroups(Keyword, Whitespace, Name.Label), "line"),
            (rf"{DECLARATIONS}{NOT_A_NAME}", Keyword.Declaration, "line"),
            (rf"{STATEMENTS}{NOT_A_NAME}", Keyword, "line"),
            (rf"!{WORD}(?:{GAP}{WORD})*", Name.Tag, "line"),
            default("line"),
        ],
        "line": [
            (r"\n", Whitespace, "#pop"),
            (r"[:;：；]", Punctuation, "#pop"),
            (r"[#＃].*", Comment.Single),
            (r'"', String, "quoted"),
            (r"[“„]", String, "curly"),
            (rf"(->|→)([^\S\n]*)({WORD})", bygroups(Keyword, Whitespace, Name.Label)),
            (rf"({INNER_BEFORE_A_LABEL})({GAP}){NOT_A_LABEL}({WORD})",
             bygroups(Keyword, Whitespace, Name.Label)),
            (rf"@{WORD}", Name.Tag),
            (rf"{INNER_WORDS}{NOT_A_NAME}", Keyword),
            include("expression"),
        ],
        "expression": [
            (GAP, Whitespace),
            (rf"(visited)({GAP})({WORD})", bygroups(Keyword, Whitespace, Name.Label)),
            (OPERATOR_WORDS, Operator.Word),
            (any_of(["true", "false"]), Keyword.Constant),
            (any_of(["you", "foe", "p[1-8]"]), Name.Builtin),
            (rf"{DICE}{END}", Number),
            (rf"[0-9]+(?:\.[0-9]+)?{END}%?", Number),
            (WORD, Name),
            (r"[-+*/=<>!%–−]+|\.\.", Operator),
            (r".", Punctuation),
        ],
        "prose": [(r"\n", Whitespace, "#pop"), include("markup"), (r"[^\\{*\n]+|.", Text)],
        "quoted": [(r'"|$', String, "#pop"), include("markup"), (r'[^\\{*"\n]+|.', String)],
        "curly": [(r'[“”"]|$', String, "#pop"), include("markup"), (r'[^\\{*“”"\n]+|.', String)],
        "markup": [
            (r"\\.", String.Escape),
            (rf"(\{{)((?:if|one{GAP}of){END})", bygroups(String.Interpol, Keyword), "shown"),
            (r"\{", String.Interpol, "shown"),
            (r'\*\*[^\s*"{][^*"{\n]*\*\*', Generic.Strong),
            (r'\*[^\s*"{][^*"{\n]*\*', Generic.Emph),
        ],
        "shown": [
            (r"[}:：]", String.Interpol, "#pop"),
            (r'(?=["\n])', Text, "#pop"),
            (any_of(["first visit", "this section", "section"]), Keyword),
            include("expression"),
        ],
    }  # fmt: skip
