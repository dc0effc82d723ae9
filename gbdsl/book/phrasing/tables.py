"""Roll tables."""

from dataclasses import replace

from gbdsl.book import marks
from gbdsl.book.document import Block, Paragraph, Table
from gbdsl.book.phrasing import calls, names
from gbdsl.book.phrasing.expressions import (
    amount,
    dice_in,
    is_roll,
    roll,
    rolling,
    use_of,
    with_arguments,
)
from gbdsl.book.phrasing.steps import (
    Clause,
    Conditional,
    Cue,
    Opening,
    Step,
    Writer,
    compact,
    instead,
    one_clause,
    run_in,
    under,
)
from gbdsl.book.phrasing.story import told
from gbdsl.book.phrasing.voice import Voice
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

MOST_SMALL_ROWS = 3
LONGEST_CASES = 130


def table(statement: nodes.Roll, voice: Voice, write: Writer) -> list[Step]:
    words, value, who = voice.words, statement.value, names.you(voice)
    call = calls.call_in(value, voice)
    if call and all(
        calls.has_outcome(call.rule, key) for row in statement.rows for key in row.keys
    ):
        return _by_outcome(call, statement.rows, voice, write)
    if is_roll(value):
        heading = _dice_heading(value, voice)
        opening = (
            rolling(value, voice)
            if who.is_you
            else voice.about(who, "roll", dice=roll(value, voice))
        )
    else:
        heading = words("heading_result" if dice_in(value) else "heading_value")
        opening = voice.about(who, "look_up", value=amount(value, voice))
    if statement.may_pick:
        has_else = any(not row.keys for row in statement.rows)
        opening = voice.about(who, "or_pick_named" if has_else else "or_pick", text=opening)

    is_unclear = any(rerolls_among_rolls(row.body, voice) for row in statement.rows)
    again = "reroll_table" if is_unclear else "reroll"
    inner = replace(voice, you=None, foe=None, in_a_row=True, reroll=again)
    bodies = [row_steps(row, inner, write) for row in statement.rows]
    if any(isinstance(each, nodes.Reroll) for row in statement.rows for each in row.body):
        voice.explain("reroll")
    if (
        voice.depth > 0
        and len(bodies) <= MOST_SMALL_ROWS
        and not (statement.may_pick or is_unclear)
    ):
        small = _small_table(opening, statement.rows, bodies, voice)
        if small:
            return small

    rows: list[list[list[Block]]] = [
        [[Paragraph(row_results(row, voice))], compact(body or [Clause(words("nothing"))], words)]
        for row, body in zip(statement.rows, bodies, strict=True)
    ]
    head = [heading, words("heading_outcome")]
    return [Opening(opening, Table(head, rows, "results"))]


def _by_outcome(
    call: calls.Call, rows: tuple[nodes.Row, ...], voice: Voice, write: Writer
) -> list[Step]:
    """ "Fight the boar. If you win, turn to 3. If you escape, turn to 9." """
    words = voice.words
    steps: list[Step] = [Cue(calls.order(call, voice))]
    for row in rows:
        when = words.listed("or", [calls.outcome(call, key, voice) for key in row.keys])
        head = words("if", condition=when) if when else words("otherwise")
        body = row_steps(row, voice, write) or [Clause(words("read_on"))]
        steps += (under if row is rows[0] else instead)(head, body, words)
    return steps


def rerolls_among_rolls(body: nodes.Block, voice: Voice) -> bool:
    """Whether a plain "roll again" could be taken for some other roll that this block makes."""
    inside = list(tree.walk(*body))
    return any(isinstance(node, nodes.Reroll) for node in inside) and any(
        isinstance(node, nodes.Dice | nodes.Odds | nodes.Contest)
        or voice.edition.survey.called_by(node)
        for node in inside
    )


def _dice_heading(value: nodes.Expr, voice: Voice) -> str:
    text = marks.plain(amount(value, voice))
    return voice.words("heading_result") if " " in text else text


def row_results(row: nodes.Row, voice: Voice) -> str:
    if not row.keys:
        return voice.words("heading_else")
    return marks.capitalised(voice.words("comma").join(names.results(row.keys, voice)))


def row_steps(row: nodes.Row | nodes.Card, voice: Voice, write: Writer) -> list[Step]:
    return (told(row.text, voice) if row.text else []) + write(row.body, voice)


def _small_table(
    opening: str, rows: tuple[nodes.Row, ...], bodies: list[list[Step]], voice: Voice
) -> list[Step]:
    """Within a row or a branch it reads better as "on 1–2, …; on 3–4, …"."""
    words = voice.words
    is_named = any(isinstance(key, nodes.Name) for row in rows for key in row.keys)
    key = "on_values" if is_named else "on_results"
    heads = [
        words(key, results=words.listed("or", names.results(row.keys, voice)))
        if row.keys
        else words("on_any_other")
        for row in rows
    ]
    clauses = [clause for body in bodies if (clause := one_clause(body, words))]
    if len(clauses) == len(bodies):
        cases = (words.conditional(h, c) for h, c in zip(heads, clauses, strict=True))
        text = words("semicolon").join(cases)
        if len(marks.plain(text)) <= LONGEST_CASES:
            return [Conditional(words.sentence(f"{words.lead(opening)} {text}"))]

    texts = [run_in(body or [Clause(words("nothing"))], words) for body in bodies]
    if None in texts or not voice.in_a_row:
        return []
    lines = (f"{marks.strong(words.lead(h))} {text}" for h, text in zip(heads, texts, strict=True))
    return [Conditional(words.sentence(opening)), *(Paragraph(line, "case") for line in lines)]


def roll_on(statement: nodes.RollOn, voice: Voice) -> list[Step]:
    words, who = voice.words, names.you(voice)
    voice.explain("rules")
    found = voice.model.meaning(statement.table)
    if isinstance(found, decl.Rule):
        name = use_of(found, statement.arguments, voice)
    else:
        tables = voice.model.tables_of(statement)
        links = words.listed("or", [names.reference(each, voice) for each in tables])
        if who.is_you or not isinstance(found, decl.Stat) or found.shared:
            picker = amount(statement.table, voice)
        else:
            picker = words("their", thing=names.title(found, voice.model))
        name = words("table_for", value=picker, tables=links)
        name = with_arguments(name, tables[0], statement.arguments, voice)

    text = voice.about(who, "roll_on", table=name)
    return [Clause(voice.about(who, "or_pick_on", text=text) if statement.may_pick else text)]
