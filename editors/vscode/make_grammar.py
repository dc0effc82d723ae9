"""Write syntaxes/gb.tmLanguage.json, from the keywords of the grammar. Run it when they change."""

import json
from pathlib import Path

from gbdsl import highlight as words
from gbdsl.highlight import DICE, END, GAP, NOT_A_LABEL, NOT_A_NAME, WORD

FILE = Path(__file__).parent / "syntaxes" / "gb.tmLanguage.json"

START = r"(?:^|(?<=[:;：；]))\s*"
PREFIXED = rf"{START}((?:{words.PREFIXES}{GAP})*)"

DECLARATION = "storage.type.gb"
KEYWORD = "keyword.control.gb"
LABEL = "entity.name.function.stage.gb"
NAME = "variable.other.gb"

Rule = dict[str, object]


def captures(*scopes: str) -> Rule:
    return {str(number): {"name": scope} for number, scope in enumerate(scopes, 1)}


def whole(pattern: str, scope: str) -> Rule:
    return {"match": f"(?i){pattern}", "name": scope}


def parts(pattern: str, *scopes: str) -> Rule:
    return {"match": f"(?i){pattern}", "captures": captures(*scopes)}


def included(*names: str) -> list[Rule]:
    return [{"include": f"#{name}"} for name in names]


def quoted(begin: str, end: str, scope: str) -> Rule:
    return {"begin": begin, "end": f"{end}|$", "name": scope, "patterns": included("markup")}


# Most words are keywords only where a statement starts.
STARTS = [
    {
        "begin": rf"{START}([>＞])",
        "beginCaptures": captures("punctuation.definition.quote.begin.markdown"),
        "end": "$",
        "contentName": "meta.prose.gb",
        "patterns": included("markup"),
    },
    parts(rf"{PREFIXED}({words.BEFORE_A_LABEL}){GAP}({WORD})", DECLARATION, KEYWORD, LABEL),
    parts(
        rf"{PREFIXED}({words.BEFORE_A_NAME}){GAP}(?!{DICE}{END})({WORD})",
        DECLARATION,
        DECLARATION,
        NAME,
    ),
    parts(rf"{PREFIXED}(!{WORD}(?:{GAP}{WORD})*)", DECLARATION, "entity.name.tag.move.gb"),
    parts(rf"{PREFIXED}({words.DECLARATIONS}){NOT_A_NAME}", DECLARATION, DECLARATION),
    parts(rf"{PREFIXED}({words.STATEMENTS}){NOT_A_NAME}", DECLARATION, KEYWORD),
]
LINE = [
    whole("[#＃].*", "comment.line.number-sign.gb"),
    quoted('"', '"', "string.quoted.double.gb"),
    quoted("[“„]", '[“”"]', "string.quoted.other.gb"),
    parts(rf"(->|→)\s*({WORD})", KEYWORD, LABEL),
    parts(rf"({words.INNER_BEFORE_A_LABEL}){GAP}{NOT_A_LABEL}({WORD})", KEYWORD, LABEL),
    whole(f"@{WORD}", "entity.name.tag.target.gb"),
    whole(f"{words.INNER_WORDS}{NOT_A_NAME}", KEYWORD),
]
EXPRESSION = [
    parts(rf"(visited|section){GAP}({WORD})", KEYWORD, LABEL),
    whole(words.OPERATOR_WORDS, KEYWORD),
    whole(words.any_of(["first visit", "this section"]), KEYWORD),
    whole(words.any_of(["true", "false"]), "constant.language.gb"),
    whole(words.any_of(["you", "foe", "p[1-8]"]), "variable.language.gb"),
    whole(f"{DICE}{END}", "constant.numeric.dice.gb"),
    whole(rf"[0-9]+(?:\.[0-9]+)?{END}%?", "constant.numeric.gb"),
    whole(WORD, NAME),
    whole(r"[-+*/=<>!%–−]+|\.\.", "keyword.operator.gb"),
]
MARKUP = [
    whole(r"\\.", "constant.character.escape.gb"),
    {
        "begin": r"(?i)(\{)((?:if|one\s+of)\b)?",
        "beginCaptures": captures("punctuation.definition.template-expression.begin.gb", KEYWORD),
        "end": '([}:：])|(?=")|$',
        "endCaptures": captures("punctuation.definition.template-expression.end.gb"),
        "name": "meta.template.expression.gb",
        "patterns": included("expression"),
    },
    whole(r'\*\*[^\s*"{][^*"{]*\*\*', "markup.bold.gb"),
    whole(r'\*[^\s*"{][^*"{]*\*', "markup.italic.gb"),
]


def grammar_text() -> str:
    groups = {"start": STARTS, "line": LINE, "expression": EXPRESSION, "markup": MARKUP}
    grammar = {
        "name": "Gamebook",
        "scopeName": "source.gb",
        "comment": "Written by make_grammar.py.",
        "patterns": included("start", "line", "expression"),
        "repository": {name: {"patterns": rules} for name, rules in groups.items()},
    }
    return json.dumps(grammar, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    FILE.write_text(grammar_text(), encoding="utf-8")
