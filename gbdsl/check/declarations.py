"""Check every declaration. Rules and values are checked at their first use, which types them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import assert_never

from gbdsl.check import changes, gear, guards, standing
from gbdsl.check.constants import constant
from gbdsl.check.dependencies import WORKED_OUT
from gbdsl.check.expressions import grid_keys
from gbdsl.check.model import Kind, Local, Model, Type
from gbdsl.check.names import duplicate, named_values_of
from gbdsl.check.options import settle_options
from gbdsl.check.scope import ITEM, NOTHING, NUMBER, PLAYER, TRUTH, UNKNOWN, Scope, quoted
from gbdsl.check.statements import StatementChecker
from gbdsl.diagnostics.phrases import counted, listed
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree
from gbdsl.syntax.nodes import Expr

MOST_CALL_LEVELS = 200
MOST_CARDS = 1_000
# A rule is checked, and lowered, anew for each of these that it is handed.
FIXED_KINDS = (Kind.MONSTER, Kind.GROUP)
STARTS = {
    "stat": (NUMBER, PLAYER),
    "bar": (NUMBER,),
    "flag": (TRUTH,),
    "codeword": (TRUTH,),
    "item": (TRUTH, NUMBER),
    "role": (PLAYER,),
}


class DeclarationChecker(StatementChecker):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.under_way: list[decl.Named] = []
        self.parameters: dict[int, list[Type]] = {}
        self.checked: set[tuple[int, tuple[tuple[str, ...], ...]]] = set()
        self.call_levels: dict[int, int] = {}
        self.too_deep = False
        # The rules, each after all that it calls.
        self.finished: list[decl.Rule] = []

    def check_game(self, options: Mapping[str, object]) -> None:
        model = self.model
        for named in model.names.values():
            keys = [value.name.key for value in named_values_of(named)]
            for key in keys:
                known = self.lists.get(key)
                self.lists[key] = list(dict.fromkeys(known + keys)) if known else keys
        settle_options(self, options)
        standing.attach_hooks(self)

        above: set[str] = set()
        for declared in model.source.declarations:
            if isinstance(declared, decl.Stat | decl.Monster):
                self._starting_values(declared, above)
            if isinstance(declared, decl.Stat | decl.Monster | decl.Hand):
                above.add(declared.name.key)
        for declared in model.source.declarations:
            self._declaration(declared)
        for deck in model.declared(decl.Deck):
            self.use_deck(deck, deck.name, Scope(deck))
        for declared in model.source.declarations:
            if isinstance(declared, decl.Rule) and id(declared) not in self.parameters:
                self.parameters[id(declared)] = [UNKNOWN] * len(declared.parameters)
                self._rule(declared, declared.name, self.parameters[id(declared)])

        self._gather()
        changes.check_time_passes(self)
        for expectation in model.expectations:
            self._expectation(expectation)

    def _declaration(self, declared: decl.Declaration) -> None:
        scope = Scope(declared)
        match declared:
            case decl.Stage():
                self.text(declared.label, scope)
                self._body(declared, scope)
            case decl.Start():
                self.stage(declared.stage)
            case decl.Stat():
                self._bounds(declared)
                gear.check_properties(self, declared, declared.properties)
            case decl.Group():
                gear.check_group(self, declared)
            case decl.Hand():
                self.model.types[id(declared)] = ITEM
                self.model.has_item_values = True
                gear.check_hand(self, declared)
            case decl.When():
                standing.check_when(self, declared)
            case decl.Anytime():
                standing.check_anytime(self, declared)
            case decl.Guard():
                guards.check_guard(self, declared)
            case decl.Value() | decl.ValueBy() | decl.Bands() | decl.Grid():
                self.declared_type(declared, declared.name)
            case decl.NamedContest():
                scope = replace(scope, no_rules="a contest's roll")
                self.expect(declared.roll, NUMBER, scope, "a contest")
            case decl.Setup(word="carry"):
                self.expect(declared.values[0], NUMBER, scope.still("a limit"), "`carry`")
            case decl.About():
                for statement in declared.body:
                    if not isinstance(statement, nodes.Prose | nodes.Picture):
                        message = "Front matter holds only prose and pictures."
                        self.fault("misplaced", statement.span, message, "Move this into a stage.")
                self.block(declared.body, scope)
            case decl.Hero() if self.model.most_players > 1:
                message = "A game for several players has no one hero."
                hint = "Remove this line. The players give their names when a game starts."
                self.fault("misplaced", declared.span, message, hint)
            case (
                decl.Heading()
                | decl.Setup()
                | decl.GameOption()
                | decl.Monster()
                | decl.Rule()
                | decl.Deck()
                | decl.Hook()
                | decl.Hero()
                | decl.Continues()
                | decl.Expectation()
            ):
                # These have been checked by now, or are when they are used.
                pass
            case _:
                assert_never(declared)

    def _body(self, routine: decl.Stage | decl.Rule, scope: Scope) -> None:
        hooks = self.model.hooks.get(id(routine), ())
        self.block(routine.body, scope)
        for hook in hooks:
            self.block(hook.body, replace(scope, in_after_hook=hook.moment == "after"))

    def _gather(self) -> None:
        model = self.model
        model.references = list(self.references.values())
        for node in sorted(self.noted.values(), key=self._source_order):
            if isinstance(node, nodes.Ending):
                model.endings.setdefault(node.name.key, []).append(node)
            elif isinstance(node, nodes.Modifier):
                model.modifiers.append(node)
            else:
                model.pictures.append(node)

        if self.foes and model.most_players > 2 and not self.foe_is_picked:
            message = "With more than two players, I cannot tell who `foe` is."
            hint = "Let players pick one with a move such as `!hit @foe`, or set it: `foe = p2`."
            if model.source.whole:
                self.fault("unknown-name", self.foes[0].span, message, hint)

    @staticmethod
    def _source_order(node: tree.Node) -> tuple[str, int, int]:
        return node.span.file.replace("\\", "/").rpartition("/")[2], node.span.line, node.span.start

    # The character sheet

    def _starting_values(self, declared: decl.Stat | decl.Monster, above: set[str]) -> None:
        is_shared = isinstance(declared, decl.Monster) or declared.shared
        scope = Scope(declared, no_rules="a starting value", above=above, has_you=not is_shared)
        if isinstance(declared, decl.Monster):
            seen: dict[str, decl.MonsterStat] = {}
            for stat in declared.stats:
                self.expect(stat.start, NUMBER, scope, "a monster's stat")
                if (first := seen.setdefault(stat.name.key, stat)) is not stat:
                    self.model.diagnostics.append(duplicate(stat.name, first.name.span))
            return

        allowed = STARTS[declared.word]
        held = allowed[0]
        if declared.values:
            held = Type(Kind.NAMED, tuple(value.name.key for value in declared.values))
        for start in declared.starts:
            given = self.expression(start, scope)
            if start is declared.starts[0] and given in allowed:
                held = given
            elif given == TRUTH and declared.word == "stat":
                hint = f"Write `flag {declared.name.written} = {start.span.text[:40]}`."
                held = self.mismatch(
                    start.span, "A stat is a whole number, not true or false.", hint
                )
            else:
                self.require(start, given, held, f"a {declared.word}")
        self.model.types[id(declared)] = held

        seats = 1 if declared.shared else self.model.most_players
        if len(declared.starts) > seats:
            message = f"There is room for only {counted(seats, 'starting value')} here."
            hint = "Give one value, or one for each player. Write a thousand as `1000`."
            self.mismatch(declared.starts[seats].span, message, hint)

    def _bounds(self, stat: decl.Stat) -> None:
        if not (stat.low and stat.high):
            return
        scope = Scope(stat, has_you=not stat.shared).still("bounds")
        if self.model.type_of(stat) not in (NUMBER, UNKNOWN):
            self.mismatch(stat.low.span, "Only a number can have bounds.", "Leave them out.")
        self.expect(stat.low, NUMBER, scope, "a bound")
        self.expect(stat.high, NUMBER, scope, "a bound")

        low, high = constant(self.model, stat.low), constant(self.model, stat.high)
        if low is not None and high is not None and low > high:
            message = f"No number lies from {low} up to {high}."
            self.fault(
                "bad-bounds", stat.low.span.to(stat.high.span), message, "Put the lower one first."
            )

    # Values, bands and grids

    def declared_type(self, declared: decl.Named, use: nodes.Name) -> Type:
        if id(declared) not in self.model.types and self._enter(declared, use):
            found = self._worked_out(declared) if isinstance(declared, WORKED_OUT) else UNKNOWN
            self.model.types[id(declared)] = found
            self.under_way.pop()
        self._count_level(declared, use)
        return self.model.type_of(declared)

    def _worked_out(self, declared: decl.Value | decl.ValueBy | decl.Bands | decl.Grid) -> Type:
        scope = Scope(declared).still("a value that is looked up")
        match declared:
            case decl.Value():
                return self._cells([declared.value], scope)
            case decl.ValueBy():
                self._columns(declared, scope)
                return self._cells(list(declared.cells), scope)
            case decl.Grid():
                for keys in grid_keys(declared):
                    wanted = Type(Kind.NAMED) if isinstance(keys[0], nodes.Name) else NUMBER
                    for key in keys:
                        self.key(key, wanted, scope)
                return self._cells([cell for row in declared.rows for cell in row.cells], scope)
            case decl.Bands():
                bar = self.resolve(declared.bar, scope, "bar", "bar {} = 100")
                if bar and not (isinstance(bar, decl.Stat) and bar.word == "bar"):
                    hint = (
                        "Declare it with `bar` in place of `stat`, so that it remembers its start."
                    )
                    self.mismatch(declared.bar.span, "Bands are shares of a bar.", hint)
                return Type(Kind.NAMED, tuple(band.name.key for band in declared.bands))
            case _:
                assert_never(declared)

    def _cells(self, cells: list[Expr], scope: Scope) -> Type:
        types = [self.expression(cell, scope) for cell in cells]
        first = types[0]
        if first.kind is Kind.MONSTER:
            return self.mismatch(
                cells[0].span, "A monster cannot be a value.", "Name one of its stats."
            )
        if first.kind is Kind.GROUP:
            hint = f"For how many of them are carried, write `count({cells[0].span.text})`."
            return self.mismatch(cells[0].span, "A group cannot be a value.", hint)
        if first.kind is Kind.NAMED:
            values = tuple(
                dict.fromkeys(v for each in types if each.kind is Kind.NAMED for v in each.values)
            )
            first = Type(Kind.NAMED, values)
        for cell, given in zip(cells, types, strict=True):
            self.require(cell, given, first, "this table")
        return first

    def _columns(self, row: decl.ValueBy, scope: Scope) -> None:
        key = self.expect(row.key, Type(Kind.NAMED), scope, "`values by`")
        if key.kind is not Kind.NAMED:
            return
        seen: dict[str, nodes.Name] = {}
        for column in row.columns:
            self.key(column, key, scope)
            if (first := seen.setdefault(column.key, column)) is not column:
                self.model.diagnostics.append(
                    duplicate(column, first.span, "List each value once.")
                )
        missing = [f"`{value}`" for value in key.values if value not in seen]
        if missing and set(seen) <= set(key.values):
            message = f"There is no column for {listed(missing)}."
            self.fault("range-gap", row.key.span, message, "Add it here, and a value to each row.")

    # Rules

    def use_rule(
        self, rule: decl.Rule, name: nodes.Name, arguments: tuple[Expr, ...], scope: Scope
    ) -> Type:
        self.model.calls.setdefault(id(scope.within), []).append(rule)
        given = [self.expression(argument, scope) for argument in arguments]
        if not self.count_arguments(name, arguments, len(rule.parameters)):
            return UNKNOWN

        kinds = rule.kinds or (None,) * len(given)
        given = [self._argument(*each) for each in zip(arguments, given, kinds, strict=True)]
        typed = len(self.parameters)
        wanted = self.parameters.setdefault(id(rule), [self.widened(each) for each in given])
        types = []
        for argument, kind, first, parameter in zip(
            arguments, given, wanted, rule.parameters, strict=True
        ):
            place = f"`{parameter.written}`, as it is used elsewhere,"
            if rule.span.file in self.model.source.borrowed:
                place = f"`{name.written}`"
            self.require(argument, kind, first._replace(loose=first.kind is Kind.NAMED), place)
            if kind.kind is first.kind is Kind.GROUP and not gear.same_sort(self, kind, first):
                message = f"`{parameter.written}` is given monsters in one place, items in another."
                kind = self.mismatch(argument.span, message, "Write a rule for each.")
            types.append(kind if kind.kind is first.kind in FIXED_KINDS else first)
        told = len(self.model.diagnostics)
        self._rule(rule, name, types)
        if self._blame_the_use(name, arguments, told):
            # A wrong use must not settle what these rules take, or right ones would be blamed.
            self.parameters = dict(list(self.parameters.items())[:typed])
        return self.model.type_of(rule)

    def _blame_the_use(self, use: nodes.Name, arguments: tuple[Expr, ...], told: int) -> bool:
        """Errors within the library are told once, at the author's own line that led to them."""
        diagnostics, borrowed = self.model.diagnostics, self.model.source.borrowed
        errors = [each for each in diagnostics[told:] if each.severity == "error"]
        first = next((each for each in errors if each.span.file in borrowed), None)
        if first is None or use.span.file in borrowed:
            return False

        diagnostics[told:] = [
            each
            for each in diagnostics[told:]
            if each.span.file not in borrowed
            and not any(span.file in borrowed for span, _ in each.related)
        ]
        given = f" with {listed([quoted(each) for each in arguments])}" if arguments else " here"
        message = f"The library's `{use.written}` cannot work{given}. {first.message}"
        self.fault(
            first.code, use.span, message, first.hint, related=((first.span, "needed here"),)
        )
        return True

    def _argument(self, argument: Expr, given: Type, kind: str | None) -> Type:
        """`kind` is the word before the parameter, if it has one."""
        if kind is None:
            return given
        wanted = ITEM if kind == "item" else Type(Kind.GROUP)
        given = self.as_thing(argument, given)
        self.require(argument, given, wanted, "this parameter")
        return given if given.kind is wanted.kind else UNKNOWN

    def _rule(self, rule: decl.Rule, use: nodes.Name, types: list[Type]) -> None:
        fixed = tuple(each.values for each in types if each.kind in FIXED_KINDS)
        if (id(rule), fixed) not in self.checked and self._enter(rule, use):
            scope = Scope(rule)
            for name, kind in zip(rule.parameters, types, strict=True):
                self.declare(Local(name, kind, "parameter"), scope)
            self._reading(rule, scope)
            self._body(rule, scope)
            self.under_way.pop()

            self.checked.add((id(rule), fixed))
            if id(rule) not in self.model.types:
                self.finished.append(rule)
            self.model.types[id(rule)] = self.answers.get(id(rule), NOTHING)
        self._count_level(rule, use)

    def _reading(self, rule: decl.Rule, scope: Scope) -> None:
        """The lines that say how a call of the rule is printed."""
        for text in (rule.reads, *(outcome.text for outcome in rule.outcomes)):
            self.text(text, scope)
        for name in rule.shows:
            shown = self.expression(name, scope)
            if shown.kind not in (*FIXED_KINDS, Kind.ITEM, Kind.UNKNOWN):
                hint = "Name a parameter that takes a monster, an item or a group."
                self.mismatch(name.span, f"`{name.written}` has no stats to show.", hint)

        names = tuple(outcome.name.key for outcome in rule.outcomes if outcome.name)
        if len(names) == len(rule.outcomes) > 0:
            self.answers[id(rule)] = Type(Kind.NAMED, names)
        elif names or len(rule.outcomes) > 2:
            message = "I cannot tell which answer each of these outcomes stands for."
            hint = 'Give two, for true and false, or name each: `outcomes won "you win", …`.'
            self.mismatch(rule.outcomes[0].span, message, hint)
        elif rule.outcomes:
            self.answers[id(rule)] = TRUTH if len(rule.outcomes) == 2 else NOTHING

    def use_deck(self, deck: decl.Deck, name: nodes.Name, scope: Scope) -> None:
        model = self.model
        if any(other is deck for other in self.under_way):
            message = f"{quoted(name)} is drawn from while one of its own cards is being played."
            hint = "To draw another card in place of this one, end the card with `reroll`."
            self.fault("recursion", name.span, message, hint)
        elif (id(deck), ()) not in self.checked and self._enter(deck, name):
            self._cards(deck)
            self.under_way.pop()
            self.checked.add((id(deck), ()))
        if scope.within is not deck:
            model.calls.setdefault(id(scope.within), []).extend(model.calls.get(id(deck), ()))
        self._count_level(deck, name)

    def _cards(self, deck: decl.Deck) -> None:
        scope = Scope(deck, table=deck)
        for card in deck.cards:
            given = self.expect(card.count, NUMBER, scope, "a count of cards")
            count = constant(self.model, card.count)
            if given == NUMBER and count is None:
                hint = "Write a number, or the name of an option."
                self.mismatch(card.count.span, "This must be known before play starts.", hint)
            elif not 0 <= (count or 0) <= MOST_CARDS:
                message = f"A row of a deck has up to {MOST_CARDS:,} cards."
                self.fault("limit", card.count.span, message, "Pick a number in that range.")
            self.text(card.text, scope)
            self.block(card.body, scope)
        if all(constant(self.model, card.count) == 0 for card in deck.cards):
            self.fault("limit", deck.name.span, "This deck has no cards.", "Give it at least one.")

    def _enter(self, declared: decl.Named, use: nodes.Name) -> bool:
        for at, other in enumerate(self.under_way):
            if other is declared:
                chain = " -> ".join(each.name.written for each in [*self.under_way[at:], declared])
                hint = (
                    "To do something again, use `repeat`, `while` or a stage that jumps to itself."
                )
                self.fault("recursion", use.span, f"{quoted(use)} uses itself: {chain}.", hint)
                return False
        if len(self.under_way) >= MOST_CALL_LEVELS:
            self._refuse_depth(use)
            return False
        self.under_way.append(declared)
        return True

    def _count_level(self, declared: decl.Named, use: nodes.Name) -> None:
        if self.under_way and not isinstance(declared, decl.Stat | decl.GameOption):
            caller = id(self.under_way[-1])
            levels = self.call_levels.get(id(declared), 1) + 1
            self.call_levels[caller] = max(self.call_levels.get(caller, 1), levels)
            if levels > MOST_CALL_LEVELS:
                self._refuse_depth(use)

    def _refuse_depth(self, use: nodes.Name) -> None:
        if not self.too_deep:
            message = f"Rules use each other more than {MOST_CALL_LEVELS} deep here."
            self.fault("limit", use.span, message, "Turn some of them into stages.")
        self.too_deep = True

    def _expectation(self, it: decl.Expectation) -> None:
        if it.subject == "reachable" and it.name:
            self.stage(it.name)
        elif it.name and it.name.key not in self.model.endings:
            hint = "Use a name that follows `win`, `lose` or `end` somewhere."
            self.unknown("unknown-name", it.name, "ending", self.model.endings, hint)
        elif it.seat and it.seat > self.model.most_players:
            self.fault(
                "unknown-name", it.span, f"There is no `p{it.seat}`.", "Name a seat that plays."
            )
