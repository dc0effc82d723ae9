"""Apply one line of a `change` block to the declaration that it is for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

from gbdsl.diagnostics import GameError, Span, error
from gbdsl.diagnostics.phrases import closest, listed
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree
from gbdsl.syntax.dice_words import with_hundred

Routine = decl.Stage | decl.Rule | decl.Anytime


def key_of(entry: decl.Entry) -> object:
    """What an edit finds an entry by."""
    match entry:
        case nodes.Row():
            return entry.keys
        case nodes.Option():
            return f"!{entry.command}" if entry.command else entry.label.plain.casefold()
        case nodes.Card():
            return entry.text.plain.casefold() if entry.text else ""
        case decl.NamedValue() | decl.MonsterStat() | decl.Column():
            return entry.name.key
        case decl.TableDice():
            return decl.TableDice
        case _:
            assert_never(entry)


def edited(old: decl.Declaration, change: decl.Change, edit: decl.Edit) -> decl.Declaration:
    """Raises GameError."""
    match old:
        case decl.Stage() | decl.Rule() | decl.Anytime():
            if isinstance(edit.entry, decl.TableDice):
                return _with_other_dice(old, edit.entry)
            return _with_row_or_option(old, edit)
        case decl.Stat(values=[_, *_]) | decl.GameOption(values=[_, *_]):
            return _with_listed(old, "values", "named value", edit)
        case decl.Stat(word="item"):
            return _with_listed(old, "properties", "property", edit)
        case decl.Hand():
            return _with_listed(old, "empty", "property", edit)
        case decl.Monster():
            return _with_listed(old, "stats", "stat", edit)
        case decl.Deck():
            return _with_listed(old, "cards", "card", edit)
        case decl.Group():
            members = [decl.NamedValue(name.span, name, None) for name in old.members]
            members = _applied(old, members, "member", edit)
            return replace(old, members=tuple(each.name for each in members))
        case decl.ValueBy():
            return _with_column(old, edit)
    message = f"`{change.name.written}` has no parts that can be changed one by one."
    hint = f"Write `override {change.word} {change.name.written} …`."
    raise _refusal(change.span, message, hint, old)


def _refusal(span: Span, message: str, hint: str, declared: tree.Node) -> GameError:
    place = ((declared.span, "declared here"),)
    return GameError(error("bad-variant", span, message, hint, related=place))


# Lists of names, stats and cards


def _with_listed(old: decl.Named, field: str, what: str, edit: decl.Edit) -> decl.Declaration:
    entries: Any = {field: tuple(_applied(old, list(getattr(old, field)), what, edit))}
    return replace(old, **entries)


def _applied(old: decl.Named, entries: list[Any], what: str, edit: decl.Edit) -> list[Any]:
    key, name = key_of(edit.entry), old.name.written
    keys = [key_of(each) for each in entries]
    if edit.action == "add":
        if key in keys and key != "":
            hint = "To replace it, write `override` in place of `add`."
            raise _refusal(edit.entry.span, f"`{name}` already has this {what}.", hint, old)
        return [*entries, edit.entry]

    if key not in keys:
        near = closest(str(key), [str(each) for each in keys])
        hint = f"Did you mean `{near}`?" if near else "For a new one, write `add`."
        raise _refusal(edit.entry.span, f"`{name}` has no such {what} to {edit.action}.", hint, old)
    at = keys.index(key)
    others = list(entries)
    others[at : at + 1] = [edit.entry] if edit.action == "override" else []
    if not others and what != "property":
        hint = "Put an `add` line above this one, or remove the whole declaration."
        raise _refusal(edit.entry.span, f"This leaves `{name}` with no {what} at all.", hint, old)
    return others


# Columns


def by_table(
    key: nodes.Name, edit: decl.Edit, values: list[decl.ValueBy]
) -> Iterator[tuple[decl.ValueBy, decl.Edit]]:
    """An edit to a column, as one edit for each of the values that it touches."""
    assert isinstance(edit.entry, decl.Column)
    tables = {each.name.key: each for each in values if each.key.key == key.key}
    if not tables:
        near = closest(key.key, [each.key.key for each in values])
        hint = f"Did you mean `{near}`?" if near else "Check the name in the file that you extend."
        message = f"There are no `values by {key.written}` to change."
        raise GameError(error("bad-variant", key.span, message, hint))

    cells = {cell.name.key: cell for cell in edit.entry.cells}
    names = listed([f"`{each.name.written}`" for each in tables.values()], "and")
    for cell in edit.entry.cells:
        if cell.name.key not in tables or cells[cell.name.key] is not cell:
            message = f"`{cell.name.written}` is not one of the values by `{key.written}`."
            if cell.name.key in tables:
                message = f"`{cell.name.written}` is given twice."
            raise GameError(error("bad-variant", cell.name.span, message, f"There are {names}."))

    for name, table in tables.items():
        if name in cells or edit.action == "remove":
            own = (cells[name],) if name in cells else ()
            yield table, replace(edit, entry=replace(edit.entry, cells=own))
        elif edit.action == "add":
            message = f"This column has no value for `{table.name.written}`."
            raise _refusal(edit.span, message, f"Give one each for {names}.", table)


def _with_column(old: decl.ValueBy, edit: decl.Edit) -> decl.Declaration:
    columns = [
        decl.Column(name.span, name, (decl.MonsterStat(cell.span, old.name, cell),))
        for name, cell in zip(old.columns, old.cells, strict=True)
    ]
    columns = _applied(old, columns, "column", edit)
    names = tuple(each.name for each in columns)
    return replace(old, columns=names, cells=tuple(each.cells[0].start for each in columns))


# Tables and choices


def _with_other_dice(old: Routine, dice: decl.TableDice) -> Routine:
    tables = next(filter(None, _holders_by_depth(old, nodes.Roll)), [])
    if len(tables) != 1:
        message = (
            f"`{old.name.written}` has {'more than one' if tables else 'no'} table to roll on."
        )
        hint = "Give the one that you mean a name of its own with `table`, or override the whole."
        raise _refusal(dice.span, message, hint, old)
    return _substituted(old, tables[0], replace(tables[0], value=dice.value))


def _with_row_or_option(old: Routine, edit: decl.Edit) -> decl.Declaration:
    edit = _as_meant(old, edit)
    holder, found = _find(old, edit)
    entries: list[Any] = list(_entries(holder))
    if found is None:
        has_else = bool(entries) and key_of(entries[-1]) == ()
        entries.insert(-1 if has_else else len(entries), edit.entry)
    else:
        at = next(at for at, each in enumerate(entries) if each is found)
        entries[at : at + 1] = [edit.entry] if edit.action == "override" else []

    if isinstance(holder, nodes.Choose):
        return _substituted(old, holder, replace(holder, options=tuple(entries)))
    rows = with_hundred(holder.value, tuple(entries))
    rows = _in_number_order(rows) if edit.action == "add" else rows
    return _substituted(old, holder, replace(holder, rows=rows))


def _as_meant(old: Routine, edit: decl.Edit) -> decl.Edit:
    """Two kinds of line can be read only with the declaration in view."""
    parts = list(tree.walk(*old.body))
    keys = [key for part in parts if isinstance(part, nodes.Row) for key in part.keys]
    match edit.entry:
        case nodes.Row(span, [nodes.Name(key="hidden") as key], nodes.Text() as label, body):
            if key not in keys and any(isinstance(part, nodes.Choose) for part in parts):
                option = nodes.Option(span, None, None, label, False, None, None, body, hidden=True)
                return replace(edit, entry=option)
        case nodes.Row(keys=[key]) as row if key.span.text == "00":
            written_alike = tuple(each for each in keys if each.span.text == "00")
            return replace(edit, entry=replace(row, keys=written_alike[:1] or row.keys))
    return edit


def _entries(holder: nodes.Roll | nodes.Choose) -> tuple[nodes.Row | nodes.Option, ...]:
    return holder.rows if isinstance(holder, nodes.Roll) else holder.options


def _holders_by_depth(declared: Routine, kind: type) -> Iterator[list[Any]]:
    """Its tables or its choices, the outermost first."""
    level: list[tree.Node] = list(declared.body)
    while level:
        yield [each for each in level if isinstance(each, kind)]
        level = [child for each in level for child in tree.children(each)]


def _in_number_order(rows: tuple[nodes.Row, ...]) -> tuple[nodes.Row, ...]:
    def first_result(row: nodes.Row) -> float:
        match row:
            case nodes.Row(keys=[nodes.Range(low=low), *_]):
                return float("-inf") if low is None else low
        return float("inf")

    return tuple(sorted(rows, key=first_result))


def _find(
    declared: Routine, edit: decl.Edit
) -> tuple[nodes.Roll | nodes.Choose, decl.Entry | None]:
    """The table or menu that the edit is for, and the entry that it names. The outermost wins."""
    is_row = isinstance(edit.entry, nodes.Row)
    what, holder_word = ("row", "table") if is_row else ("option", "`choose`")
    name = declared.name.written
    related = ((declared.span, "declared here"),)

    for holders in _holders_by_depth(declared, nodes.Roll if is_row else nodes.Choose):
        matches = [
            (holder, entry)
            for holder in holders
            for entry in _entries(holder)
            if key_of(entry) == key_of(edit.entry)
        ]
        if edit.action == "add" and len(holders) == 1:
            if matches:
                message = f"`{name}` already has this {what}."
                place = ((matches[0][1].span, "it is here"),)
                hint = "To replace it, write `override` in place of `add`."
                raise GameError(error("bad-variant", edit.span, message, hint, related=place))
            return holders[0], None
        if edit.action != "add" and len(matches) == 1:
            return matches[0]
        if matches or (holders and edit.action == "add"):
            message = f"`{name}` has more than one {holder_word} that this could mean."
            hint = "Give that one a name of its own with `table` or `menu`, or override the whole."
            raise GameError(error("bad-variant", edit.span, message, hint, related=related))

    if edit.action == "add":
        message = f"`{name}` has no {holder_word} to add this {what} to."
    else:
        message = f"`{name}` has no such {what} to {edit.action}."
    hint = "Name a row by exactly its results, a move by its command, an option by its label."
    label = edit.entry.label if isinstance(edit.entry, nodes.Option) else None
    for each in tree.walk(*declared.body):
        if isinstance(each, nodes.Option) and each.command and each.label == label:
            hint = f"It is a move, so name it by its command: `{edit.action} !{each.command}`."
    raise GameError(error("bad-variant", edit.span, message, hint, related=related))


def _substituted(within: Routine, old: tree.Node, new: tree.Node) -> Routine:
    return tree.rewritten(within, lambda node: new if node is old else None)
