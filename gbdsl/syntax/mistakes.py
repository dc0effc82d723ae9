"""Say what is wrong with a line that the grammar refused, in the author's terms."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from gbdsl.diagnostics import Diagnostic, Span, error
from gbdsl.diagnostics.phrases import closest, listed
from gbdsl.syntax.forms import BLOCK_FORMS, DECLARATION_FORMS, STATEMENT_FORMS
from gbdsl.syntax.slips import known_slip
from gbdsl.syntax.tokens import QUOTES, RESERVED, Token

COMPARERS = {"==", "!=", "<", "<=", ">", ">="}
# What people type from other languages or from English, and what it is here.
MEANT = {
    "=": ["=="],
    "==": ["="],
    "is": ["==", "="],
    "equals": ["=="],
    "=>": [">=", "->"],
    "=<": ["<="],
    "<>": ["!="],
    "&&": ["and"],
    "&": ["and"],
    "||": ["or"],
    "!": ["not"],
    "then": [":"],
    ";": [":"],
    "-": [".."],
    "to": [".."],
    "x": ["*"],
    "have": ["has"],
}
# How lines of these rules start, as no statement does.
LINE_SHAPES = {
    "option": rf"(hidden\s+)?[!@{QUOTES}]",
    "card": r"\S+\s+cards?\b",
    "row": r"-?[0-9]|else\b",
    "answer": rf"[{QUOTES}0-9]|else\b",
}
BLOCKS_BY_OPENING = {
    "bands": "band",
    "values": "value_row",
    "grid": "grid_row",
    "deck": "card",
    "change": "edit",
    "change values": "column_edit",
    "change deck": "card_edit",
    **dict.fromkeys(["change stat", "change option", "change group"], "name_edit"),
    **dict.fromkeys(["change monster", "change item", "change hand"], "stat_edit"),
    **dict.fromkeys(["monster", "item", "hand"], "monster_stats"),
    **dict.fromkeys(["stat", "option"], "named_values"),
    **dict.fromkeys(["group", "continues"], "names"),
}
DESCRIPTIONS = {
    "NAME": "a name",
    "LABEL": "a name",
    "NUMBER": "a number",
    "TEXT": "a text in quotes",
    "PATH": "a file name in quotes",
    "SEAT": "a player",
    "$END": "the end of the line",
}


@dataclass(frozen=True)
class Refusal:
    """Where the parser stopped in a line, and what it would have accepted there."""

    tokens: list[Token]
    index: int
    accepted: set[str]
    rule: str

    @property
    def found(self) -> Token | None:
        return self.tokens[self.index] if self.index < len(self.tokens) else None

    @property
    def span(self) -> Span:
        if self.found:
            return self.found.span
        line, _, end = self.tokens[-1].span
        return Span(line, end, end)

    @property
    def opening(self) -> int:
        """Where the statement starts in which the parser stopped."""
        if self.rule == "shown" or self.is_listing:
            return 0
        marks = [at for at in range(self.index) if self.tokens[at].key in (":", ";")]
        return marks[-1] + 1 if marks and marks[-1] + 1 < len(self.tokens) else 0

    @property
    def is_listing(self) -> bool:
        """Whether a colon in this line leads to names or values, and not to statements."""
        if self.rule != "declaration":
            return self.rule in ("grid_row", "column_edit")
        words = [token.key for token in self.tokens]
        word = next((each for each in words if each not in ("override", "hidden", "shared")), "")
        return word in BLOCKS_BY_OPENING

    @property
    def in_statement(self) -> bool:
        return self.rule == "statement" or self.opening > 0


def explain(tokens: list[Token], index: int, accepted: set[str], rule: str) -> Diagnostic:
    if slip := known_slip(tokens, rule):
        return slip
    refusal = Refusal(tokens, index, accepted, rule)
    explainers: list[Callable[[Refusal], Diagnostic | None]] = [
        _misplaced_line,
        _unknown_opening,
        _missing_at_end,
        _wrong_mark,
        _bad_name,
    ]
    for explainer in explainers:
        if diagnostic := explainer(refusal):
            return diagnostic
    return _unexpected(refusal)


def _syntax(span: Span, message: str, hint: str | None, fix: str | None = None) -> Diagnostic:
    return error("syntax", span, message, hint, replacement=fix)


def _misplaced_line(refusal: Refusal) -> Diagnostic | None:
    first = refusal.tokens[refusal.opening]
    whole = first.span.to(refusal.tokens[-1].span)
    early = refusal.index <= refusal.opening + 1
    if not early or refusal.rule == "shown":
        return None

    if refusal.in_statement:
        if first.kind == "text":
            hint = "An option belongs under `choose:`. Prose starts with `>` and needs no quotes."
            return _syntax(whole, "A quoted text cannot stand by itself here.", hint)
        if first.kind == "number" and not refusal.opening:
            hint = "Indent it under a line such as `roll d6:`. If it is prose, start it with `>`."
            return _syntax(whole, "This looks like a table's row, but it is in no table.", hint)
        if first.key in DECLARATION_FORMS and first.key not in STATEMENT_FORMS:
            hint = "Move it to the left margin. If it is prose, start it with `>`."
            return _syntax(first.span, f"`{first.text}` cannot stand inside a block.", hint)
        if refusal.opening and first.key in STATEMENT_FORMS and refusal.found is first:
            message = f"`{first.text}` has a block of its own, so it needs a line of its own."
            return _syntax(first.span, message, "Move it to the next line, and indent it.")
    elif refusal.rule == "declaration":
        statement = first.key in STATEMENT_FORMS and first.key not in DECLARATION_FORMS
        if statement or first.kind == "prose":
            hint = "Indent it under a line such as `stage start:`."
            return _syntax(whole, "This line belongs inside a stage.", hint)
    elif refusal.index == 0 or (first.type == "NAME" and refusal.rule == "row"):
        what, example = BLOCK_FORMS[refusal.rule]
        hint = f"Write it like `{example}`, or indent it to match the block that it belongs to."
        return _syntax(whole, f"Each line here must be {what}.", hint)
    return None


def _unknown_opening(refusal: Refusal) -> Diagnostic | None:
    first, *rest = refusal.tokens[refusal.opening :]
    top = refusal.rule == "declaration" and not refusal.in_statement
    forms = DECLARATION_FORMS if top else STATEMENT_FORMS
    if not (top or refusal.in_statement) or refusal.index > refusal.opening + 1:
        return None
    if first.key == "else" and rest and rest[0].key == "if":
        return _syntax(
            first.span.to(rest[0].span), "`else if` is one word.", "Type `elif`.", "elif"
        )

    whole = first.span.to(refusal.tokens[-1].span)
    wordy = len(rest) >= 2 and all(token.kind == "word" for token in rest[:2])
    if first.key in forms:
        return None
    if not top and first.key in ("goto", "go", "jump", "=>") and 1 <= len(rest) <= 3:
        fix = f"-> {rest[-1].text}"
        return _syntax(whole, "A jump is written with an arrow.", f"Type `{fix}`.", fix)
    if first.kind == "word" and (meant := closest(first.key, forms)) and not wordy:
        message = f"I do not know a line that starts with `{first.text}`."
        return _syntax(first.span, message, f"Did you mean `{meant}`?", meant)
    if top:
        message = f"I do not know a declaration that starts with `{first.text}`."
        hint = "Lines at the left margin start with a word such as `game`, `stat` or `stage`."
        return _syntax(first.span, message, hint)
    if rest and rest[0].key in ("+", "-", "*", "/", "=="):
        hint = (
            f"To change it, write `{first.text} = …`, `{first.text} += …` or `{first.text} -= …`."
        )
        return _syntax(rest[0].span, f"This does not change `{first.text}`.", hint)
    if first.kind == "word" and rest and (len(rest) == 1 or rest[0].key == "("):
        call = whole.text if rest[0].key == "(" else f"{first.text}({rest[0].text})"
        hint = f"To use a rule, write `do {call}`. If it is prose, start it with `>`."
    else:
        hint = "If it is prose, start it with `>`. To use a rule, start it with `do`."
    return _syntax(whole, "I do not understand this line.", hint, f"> {whole.text}")


def _missing_at_end(refusal: Refusal) -> Diagnostic | None:
    if ")" in refusal.accepted and (refusal.found is None or refusal.found.key in (":", "->")):
        return _syntax(refusal.span, "A bracket is still open here.", "Close it with `)`.")
    if ":" in refusal.accepted and refusal.found is None:
        return _missing_colon(refusal.span)
    return None


def _missing_colon(span: Span) -> Diagnostic:
    hint = "Type `:` here, and indent the lines that belong under it."
    return _syntax(span, "This line needs a colon at its end.", hint, ":")


def _wrong_mark(refusal: Refusal) -> Diagnostic | None:
    found, accepted = refusal.found, refusal.accepted
    if found is None:
        return None
    for meant in MEANT.get(found.key, []):
        if meant in accepted:
            message = f"`{found.text}` is written `{meant}` here."
            return _syntax(found.span, message, f"Type `{meant}`.", meant)
    if found.key in COMPARERS and any(t.key in COMPARERS for t in refusal.tokens[: refusal.index]):
        hint = "Write `1 < x and x < 5`, or `x in 2..4`."
        return _syntax(found.span, "Comparisons cannot be chained.", hint)
    if found.key == "'":
        return _syntax(found.span, "Text goes in double quotes.", 'Type `"` at both ends.')
    if refusal.index and refusal.tokens[refusal.index - 1].kind == "decimal":
        return None
    if found.kind == "word" and (meant_word := closest(found.key, _keywords(accepted))):
        message = f"`{found.text}` cannot stand here."
        return _syntax(found.span, message, f"Did you mean `{meant_word}`?", meant_word)
    return None


def _bad_name(refusal: Refusal) -> Diagnostic | None:
    found = refusal.found
    before = refusal.tokens[refusal.index - 1] if refusal.index else None
    if before and before.kind == "decimal":
        hint = "Only a percentage may have a decimal point. For a half, write `x / 2`."
        return _syntax(before.span, "Numbers must be whole.", hint)
    if found is None:
        return None

    if refusal.accepted == {"NAME"} and found.kind not in ("mark", "text"):
        if found.key in RESERVED or found.kind in ("seat", "dice"):
            message = f"`{found.text}` has a meaning of its own, so it cannot be a name."
        else:
            message = "A name cannot start with a digit."
        return _syntax(found.span, message, f"Pick another, such as `my_{found.key}`.")
    goes_on = found.kind in ("word", "number") or found.key == "-"
    if goes_on and before and before.type in ("LABEL", "NAME") and "TEXT" in refusal.accepted:
        hint = "Join the words with `_`, or put a title or text in quotes after the name."
        return _syntax(before.span.to(found.span), "A name must be a single word.", hint)
    return None


def _unexpected(refusal: Refusal) -> Diagnostic:
    found = "the line ends" if refusal.found is None else f"found `{refusal.found.text[:40]}`"
    if refusal.rule == "shown":
        found = found.replace("line", "expression")
    message = f"I expected {_describe(refusal.accepted)} here, but {found}."

    first = refusal.tokens[refusal.opening].key
    forms = STATEMENT_FORMS if refusal.in_statement else DECLARATION_FORMS
    if refusal.rule == "shown":
        hint = "Write a value such as `gold` or `skill + 2`. To print a brace, write `\\{`."
    elif refusal.in_statement or refusal.rule == "declaration":
        hint = f"Write it like `{forms.get(first, 'gold += 2')}`."
        hint += " If it is prose, start it with `>`." if refusal.in_statement else ""
    else:
        hint = f"Write it like `{BLOCK_FORMS[refusal.rule][1]}`."
    return _syntax(refusal.span, message, hint)


def _keywords(accepted: set[str]) -> list[str]:
    return sorted(word for word in accepted if word.islower() and len(word) > 2)


def _describe(accepted: set[str]) -> str:
    if "PROSE" in accepted:
        return "a statement"
    if {"NUMBER", "true"} <= accepted:
        return "a value"
    if {"NAME", "SEAT"} <= accepted:
        return "a name or a player"

    continues = "*" in accepted
    operators = {*COMPARERS, "+", "-", "*", "/", "%", "(", ".", "and", "or", "not", "in", "has"}
    shown = accepted - {";"} - (operators if continues else set())
    words = [f"`{each}`" for each in sorted(shown) if not each.isupper()]
    words += sorted({DESCRIPTIONS[each] for each in shown if each in DESCRIPTIONS})
    words += ["a sign such as `+`"] if continues else []
    return listed(words, "or") or "the end of the line"


def empty_block(tokens: list[Token], rule: str) -> Diagnostic:
    what = f"{rule}s" if rule in ("row", "option", "answer", "card") else "lines"
    hint = f"Write its {what} below it, indented further than this line."
    return _syntax(tokens[0].span.to(tokens[-1].span), "Nothing is indented under this line.", hint)


def unasked_block(
    tokens: list[Token], accepted: set[str], first_child: Span, rule: str
) -> Diagnostic:
    if rule in LINE_SHAPES and re.match(LINE_SHAPES[rule], first_child.text.lower()):
        message = f"This {rule} is indented further than the {rule} above it."
        return _syntax(first_child, message, "Line it up with the line above.")
    word = first_child.text.lower().partition(" ")[0]
    opens_block = tokens[0].key in ("change", "stage", "rule", "before", "after", "when")
    if rule == "declaration" and word in DECLARATION_FORMS and not opens_block:
        line, start, _ = first_child
        message = "A declaration starts at the left margin, but this one is indented."
        return _syntax(Span(line, 0, start), message, "Take away the spaces in front of it.", "")
    if ":" in accepted:
        line, _, end = tokens[-1].span
        return _missing_colon(Span(line, end, end))
    if len(tokens) > 2 and tokens[-2].key == "->":
        message = "This line has jumped away already, so nothing can be indented under it."
        hint = (
            f"End it with a colon instead, and make `-> {tokens[-1].text}` the block's last line."
        )
        return _syntax(first_child, message, hint)
    message = "This line is indented further than the one above, which opens no block."
    return _syntax(first_child, message, "Line it up with the line above.")


def guess_block(header: str, first_child: str, rule: str) -> str:
    """How to read the lines under a line that could not be read, to find their mistakes too."""
    opening = re.sub(r"^\s*(override\s+)?", "", header.lower()).partition(" ")[0]
    if rule == "declaration":
        second = " ".join(header.lower().split()[:2])
        if guess := BLOCKS_BY_OPENING.get(second) or BLOCKS_BY_OPENING.get(opening):
            return guess
    if opening == "ask":
        return "answer"

    child = first_child.strip().lower()
    if rule == "declaration" and child.partition(" ")[0] in DECLARATION_FORMS:
        return rule
    if re.match(LINE_SHAPES["option"], child):
        return "option"
    if re.match(LINE_SHAPES["row"], child) or opening == "look":
        return "row"
    return "outcome" if re.match(r"(winner|tie)\s*(:|->)", child) else "statement"
