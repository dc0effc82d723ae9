"""Make top-level nodes as the grammar's rules are reduced. Each method is named for its rule."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any, cast

from gbdsl.diagnostics import Span
from gbdsl.diagnostics.phrases import counted
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes
from gbdsl.syntax.blocks import RuleLine
from gbdsl.syntax.build_expressions import name_of, refuse
from gbdsl.syntax.build_statements import StatementBuilder, text_of
from gbdsl.syntax.declarations import TopLevel
from gbdsl.syntax.nodes import Block, Expr, Name, Text
from gbdsl.syntax.tokens import Token

Bounds = tuple[Expr, Expr] | None
Names = tuple[Name, ...] | None
Parameter = tuple[str | None, Name]
Edits = tuple[decl.Edit, ...]
Likelihood = tuple[Fraction | None, Fraction | None] | None


@dataclass(frozen=True)
class ValueRow:
    span: Span
    name: Name
    label: Text | None
    cells: tuple[Expr, ...]


@dataclass(frozen=True)
class Columns:
    span: Span
    keys: tuple[nodes.Key, ...]


def _on_any_lines(listed: Token | tuple[Any, ...]) -> tuple[Any, ...]:
    """A list that stands on its declaration's line, or on the lines under it."""
    return tuple(chain(*listed.value)) if isinstance(listed, Token) else listed


def _many_and_one(
    name: Token, label: Text | None, agreement: tuple[str, Text] | None
) -> tuple[Text | None, Text | None]:
    """Whichever way round they were written, a stat's label is the plural."""
    if agreement is None:
        return label, None
    word, text = agreement
    if word == "singular":
        return label, text
    return text, label or Text(name.span, (name.text.replace("_", " "),))


def _require_cells(span: Span, cells: int, columns: int) -> None:
    if cells != columns:
        message = f"This row has {counted(cells, 'value')} for {counted(columns, 'column')}."
        raise refuse(span, message, "Give one value for each column, with commas between them.")


class Builder(StatementBuilder):
    # The game

    def heading(self, word: Token, *rest: Token) -> TopLevel:
        value = rest[-1]
        if word.key == "id" and not value.value.strip():
            raise refuse(value.span, "This `id` is empty.", 'Write one like `id "toll-bridge"`.')
        written = value.value.plain if value.type == "TEXT" else value.value or value.key
        return decl.Heading(self.here, cast(Any, word.key), written)

    def setup(self, word: Token, *rest: Any) -> TopLevel:
        if word.key != "teams" and len(rest[-1]) > 1:
            raise refuse(self.here, f"`{word.key}` takes one number.", f"Write `{word.key} 4`.")
        return decl.Setup(self.here, cast(Any, word.key), rest[-1])

    def start_at(self, stage: Token) -> TopLevel:
        return decl.Start(self.here, name_of(stage))

    def about(self, title: Token, body: Block) -> TopLevel:
        return decl.About(self.here, title.value, body)

    def hero(self, name: Token, question: Token | None) -> TopLevel:
        return decl.Hero(self.here, name.value, text_of(question))

    def continues(self, file: Token, endings: Names, carried: Any) -> TopLevel:
        path, bundled = file.value or file.key, file.type == "NAME"
        return decl.Continues(self.here, path, bundled, endings or (), carried)

    def game_option(self, name: Token, label: Token, value: Expr, bounds: Bounds) -> TopLevel:
        low, high = bounds or (None, None)
        return decl.GameOption(self.here, name_of(name), text_of(label), value, low, high, ())

    def named_option(self, name: Token, label: Token, values: Any) -> TopLevel:
        return decl.GameOption(self.here, name_of(name), text_of(label), None, None, None, values)

    # The character sheet

    def sharing(self, hidden: Token | None, shared: Token | None) -> dict[str, bool]:
        return {"hidden": hidden is not None, "shared": shared is not None}

    def stat_word(self, word: Token) -> str:
        return word.key

    def stat(
        self,
        sharing: Any,
        word: Any,
        name: Token,
        label: Token | None,
        agreement: tuple[str, Text] | None,
        was: Names,
        starts: tuple[Expr, ...] | None,
        bounds: Bounds,
        properties: tuple[decl.MonsterStat, ...] | None,
    ) -> decl.Stat:
        if word in ("stat", "bar") and starts is None:
            message = f"`{name.text}` needs a starting value."
            raise refuse(self.here, message, f"Write `{word} {name.text} = 10`.")
        if properties and word not in ("item", "codeword", "flag"):
            message = f"A `{word}` has no properties; only an item, a codeword or a flag has."
            raise refuse(self.here, message, "Take away the colon and what follows it.")
        low, high = bounds or (None, None)
        many, one = _many_and_one(name, text_of(label), agreement)
        return decl.Stat(
            self.here,
            word,
            name_of(name),
            many,
            starts or (),
            low,
            high,
            shared=sharing["shared"] or word == "role",
            hidden=sharing["hidden"],
            singular=one,
            properties=properties or (),
            was=was or (),
        )

    def named_stat(self, sharing: Any, word: Any, name: Token, *rest: Any) -> TopLevel:
        if word != "stat":
            message = "Only a `stat` can have named values."
            raise refuse(self.here, message, f"Write `stat` in place of `{word}`.")
        label, agreement, was, values = rest
        stat = self.stat(sharing, word, name, label, agreement, was, (), None, None)
        return replace(stat, values=values)

    def agreement(self, word: Token, text: Token) -> tuple[str, Text]:
        return word.key, text.value

    def was(self, names: Names) -> Names:
        return names

    def group(self, name: Token, label: Token, limit: Expr | None, members: Any) -> TopLevel:
        return decl.Group(self.here, name_of(name), text_of(label), limit, members)

    def hand(
        self, name: Token, label: Token, was: Names, group: Token, start: Token | None, empty: Any
    ) -> TopLevel:
        held = name_of(start) if start else None
        return decl.Hand(
            self.here, name_of(name), text_of(label), name_of(group), held, empty or (), was or ()
        )

    def guard(self, stat: Token, rule: Token) -> TopLevel:
        return decl.Guard(self.here, name_of(stat), name_of(rule))

    def named_values(self, *values: decl.NamedValue) -> tuple[decl.NamedValue, ...]:
        return values

    def named_value(self, name: Token, label: Token | None) -> decl.NamedValue:
        return decl.NamedValue(self.here, name_of(name), text_of(label))

    def value_list(self, values: Any) -> tuple[Any, ...]:
        return _on_any_lines(values)

    name_list = stat_list = value_list

    def monster(self, name: Token, label: Token | None, was: Names, stats: Any) -> TopLevel:
        return decl.Monster(self.here, name_of(name), text_of(label), stats, was or ())

    def monster_stats(self, *stats: decl.MonsterStat) -> tuple[decl.MonsterStat, ...]:
        return stats

    def monster_stat(self, name: Token, start: Expr) -> decl.MonsterStat:
        return decl.MonsterStat(self.here, name_of(name), start)

    def named_contest(self, name: Token, label: Token | None, roll: Expr) -> TopLevel:
        return decl.NamedContest(self.here, name_of(name), text_of(label), roll)

    # Values, bands and grids

    def value(self, name: Token, label: Token | None, value: Expr) -> TopLevel:
        return decl.Value(self.here, name_of(name), text_of(label), value)

    def value_row(self, name: Token, label: Token | None, cells: tuple[Expr, ...]) -> ValueRow:
        return ValueRow(self.here, name_of(name), text_of(label), cells)

    def values_by(self, key: Token, columns: tuple[Name, ...], rows: Token) -> list[decl.ValueBy]:
        for row in rows.value:
            _require_cells(row.span, len(row.cells), len(columns))
        by = name_of(key)
        return [decl.ValueBy(r.span, r.name, r.label, by, columns, r.cells) for r in rows.value]

    def bands(self, name: Token, label: Token | None, bar: Token, bands: Token) -> TopLevel:
        return decl.Bands(self.here, name_of(name), text_of(label), name_of(bar), bands.value)

    def band(self, name: Token, label: Token, low: decl.Edge, high: decl.Edge) -> decl.Band:
        return decl.Band(self.here, name_of(name), text_of(label), low, high)

    def low_edge(self, word: Token, *rest: Any) -> decl.Edge:
        return decl.Edge(self.here, rest[-1], included=word.key in ("from", "up"))

    high_edge = low_edge

    def grid_columns(self, keys: tuple[nodes.Key, ...]) -> Columns:
        return Columns(self.here, keys)

    def grid_row(self, key: nodes.Key, cells: tuple[Expr, ...]) -> decl.GridRow:
        return decl.GridRow(self.here, key, cells)

    def grid(self, name: Token, down: Token, across: Token, label: Token, lines: Token) -> TopLevel:
        columns, *rows = lines.value or [None]
        if not (isinstance(columns, Columns) and rows) or Columns in map(type, rows):
            message = "A grid has one `columns:` line first, and then its rows."
            raise refuse(self.here, message, "Write `columns: 1, 2, 3+`, then `1-3: 0, 1, 2`.")
        for row in rows:
            _require_cells(row.span, len(row.cells), len(columns.keys))
        axes = name_of(down), name_of(across)
        return decl.Grid(self.here, name_of(name), text_of(label), axes, columns.keys, tuple(rows))

    # Stages and rules

    def stage(self, name: Token, label: Token, was: Names, between: Names, body: Block) -> TopLevel:
        return decl.Stage(self.here, name_of(name), text_of(label), body, between or (), was or ())

    def stages(self, *names: Token) -> Names:
        return self.names(*names)

    def parameters(self, *parameters: Parameter) -> tuple[Parameter, ...]:
        return parameters

    def parameter(self, kind: Token | None, name: Token) -> Parameter:
        return kind.key if kind else None, name_of(name)

    def rule(self, name: Token, parameters: Any, label: Token, was: Names, lines: Any) -> TopLevel:
        printing: dict[str, Any] = {}
        for line in lines:
            if isinstance(line, RuleLine):
                if line.word in printing:
                    message = f"This rule already has a `{line.word}` line."
                    raise refuse(line.span, message, "Keep only one of the two.")
                printing[line.word] = line.value
        body = tuple(line for line in lines if not isinstance(line, RuleLine))
        return replace(self._rule("rule", name, parameters, label, was, body), **printing)

    def table(self, name: Token, parameters: Any, label: Token, was: Names, *roll: Any) -> TopLevel:
        return self._rule("table", name, parameters, label, was, (self.roll(False, *roll),))

    def menu(
        self, name: Token, parameters: Any, label: Token, was: Names, options: Token
    ) -> TopLevel:
        return self._rule("menu", name, parameters, label, was, (self.choose(None, options),))

    def _rule(
        self, word: Any, name: Token, parameters: Any, label: Token, was: Names, body: Block
    ) -> decl.Rule:
        names = tuple(each for _, each in parameters)
        kinds = tuple(kind for kind, _ in parameters)
        kinds = kinds if any(kinds) else ()
        return decl.Rule(
            self.here, word, name_of(name), text_of(label), names, body, kinds, was=was or ()
        )

    def deck(self, name: Token, label: Token | None, was: Names, cards: Token) -> TopLevel:
        return decl.Deck(self.here, name_of(name), text_of(label), cards.value, was or ())

    def anytime(
        self, name: Token, label: Token, was: Names, excepted: Names, options: Token
    ) -> TopLevel:
        body = (self.choose(None, options),)
        return decl.Anytime(
            self.here, name_of(name), text_of(label), excepted or (), body, was or ()
        )

    def when(self, condition: Expr, body: Block) -> TopLevel:
        return decl.When(self.here, condition, body)

    def hook(self, moment: Any, word: Any, target: Token, body: Block) -> TopLevel:
        return decl.Hook(self.here, moment.key, word.key, name_of(target), body)

    # Variants

    def extends(self, file: Token) -> TopLevel:
        return decl.Use(self.here, True, file.value or file.key, file.type == "NAME")

    def include(self, file: Token) -> TopLevel:
        return decl.Use(self.here, False, file.value or file.key, file.type == "NAME")

    def override(self, declared: decl.Declaration | list[decl.ValueBy]) -> list[decl.Override]:
        if isinstance(declared, list):
            return [decl.Override(row.span, row) for row in declared]
        return [decl.Override(self.here, declared)]

    def remove(self, word: Token, name: Token) -> TopLevel:
        return decl.Remove(self.here, word.key, name_of(name))

    def override_about(self, old_title: Token, title: Token, body: Block) -> TopLevel:
        return decl.Override(self.here, decl.About(self.here, title.value, body), old_title.value)

    def remove_about(self, title: Token) -> TopLevel:
        return decl.Remove(self.here, "about", Name(title.span, title.value.plain, title.text))

    def change(self, _: Token, word: Token, *rest: Token) -> TopLevel:
        *_rest, name, _colon, lines = rest
        return decl.Change(self.here, word.key, name_of(name), _on_any_lines(lines))

    # Each line under `change` gives a tuple of edits.

    def edit(self, action: Any, *entries: decl.Entry) -> Edits:
        return tuple(decl.Edit(self.here, action.key, entry) for entry in entries)

    card_edit = edit

    def name_edit(self, action: Token, entries: tuple[decl.Entry, ...]) -> Edits:
        return self.edit(action, *entries)

    stat_edit = name_edit

    def column_edit(self, action: Token, name: Token, *rest: Any) -> Edits:
        return self.edit(action, decl.Column(self.here, name_of(name), rest[-1] if rest else ()))

    def override_dice(self, action: Token, _: Token, dice: Expr) -> Edits:
        return self.edit(action, decl.TableDice(self.here, dice))

    def remove_move(self, action: Token, command: str) -> Edits:
        move = nodes.Option(self.here, command, None, Text(self.here, ()), False, None, None, ())
        return self.edit(action, move)

    def remove_stats(self, action: Token, names: tuple[Name, ...]) -> Edits:
        return self.edit(action, *(decl.MonsterStat(name.span, name, name) for name in names))

    def remove_card(self, action: Token, text: Token) -> Edits:
        return self.edit(action, nodes.Card(self.here, nodes.Number(self.here, 0), text.value, ()))

    # Expectations

    def likelihood(self, low: Fraction, high: Fraction) -> Likelihood:
        if not low <= high <= 100:
            message = "No chance can lie in this range."
            raise refuse(self.here, message, "Put the lower one first, and stay within 100%.")
        return low, high

    def at_least(self, low: Fraction) -> Likelihood:
        return low, None

    def at_most(self, high: Fraction) -> Likelihood:
        return None, high

    def best_play(self) -> bool:
        return True

    def expect_ending(self, name: Token, likelihood: Likelihood, best: bool | None) -> TopLevel:
        low, high = likelihood or (None, None)
        return decl.Expectation(self.here, "ending", name_of(name), None, low, high, bool(best))

    def expect_wins(self, seat: Token, likelihood: Likelihood, best: bool | None) -> TopLevel:
        low, high = likelihood or (None, None)
        return decl.Expectation(self.here, "wins", None, int(seat.key[1]), low, high, bool(best))

    def expect_reachable(self, stage: Token) -> TopLevel:
        return decl.Expectation(self.here, "reachable", name_of(stage))

    def expect_winnable(self) -> TopLevel:
        return decl.Expectation(self.here, "winnable")
