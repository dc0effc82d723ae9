"""A count that depends on a band or a named value, given case by case in the rule that uses it."""

from gbdsl.book import marks
from gbdsl.book.edition import anchor_of
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.expressions import fixed
from gbdsl.book.phrasing.voice import Voice
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

MOST_CASES = 4


def by_cases(expr: nodes.Expr, unit: str, voice: Voice) -> str | None:
    """ "2 tries if you are fresh, and 1 if worn or spent".

    `unit` names the phrases for one and for several of what is counted.
    """
    model, words = voice.model, voice.words
    expr, voice = voice.resolved(expr)
    row = model.symbol_at(expr)
    if isinstance(row, decl.Value) and isinstance(row.value, nodes.Name):
        row = model.symbol_at(row.value)
    if not isinstance(row, decl.ValueBy) or len(row.cells) > MOST_CASES:
        return None
    key = model.names[row.key.key]
    counts = [fixed(cell, voice) for cell in row.cells]
    stat = model.names[key.bar.key] if isinstance(key, decl.Bands) else key
    if not isinstance(stat, decl.Stat) or stat.shared:
        return None

    cases: dict[int, list[str]] = {}
    for column, count in zip(row.columns, counts, strict=True):
        if count is None:
            return None
        cases.setdefault(max(count, 0), []).append(names.value_label(column.key, model))
    texts: list[str] = []
    for count, labels in cases.items():
        what = words.listed("or", labels)
        if texts:
            texts.append(words("case_again", count=count or words("none"), what=what))
        else:
            owner = names.owner_of(expr, voice)
            if isinstance(key, decl.Bands):
                when = voice.about(owner, "is", what=marks.link(anchor_of(row), what))
            else:
                voice.edition.named.add(stat.name.key)
                when = words("equal", left=voice.owned(owner, names.title(stat, model)), right=what)
            texts.append(words("provided", text=in_units(count, unit, voice), condition=when))
    voice.edition.spelled_out.add(row.name.key)
    return words.listed("and_last", texts)


def in_units(count: int, unit: str, voice: Voice) -> str:
    return voice.words(f"one_{unit}" if count == 1 else f"some_{unit}", count=count)
